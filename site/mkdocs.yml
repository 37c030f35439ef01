# The board's MkDocs configuration, filled in for each build. It uses no plugin but Material's own.
site_name: {{ quote(title|e) }}
docs_dir: pages
site_dir: built
use_directory_urls: false

theme:
  name: material
  custom_dir: {{ quote(theme) }}
  font: false
  favicon: assets/icon.svg
  icon:
    logo: material/barcode
  features:
    - navigation.tabs
    - search.suggest
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle:
        icon: material/weather-night
        name: Switch to the dark theme
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle:
        icon: material/weather-sunny
        name: Switch to the light theme

plugins:
  - material/search:
      separator: '[\s\-,:/()]+'
      pipeline: []  # The default drops English stop words, and with them ITS.
  - material/offline

extra:
  generator: false
  polyfills:
    - assets/iframe-worker.js
extra_css:
  - assets/site.css
  - assets/figures.css
extra_javascript:
  - assets/search.js

nav:
  - Home: index.md
{% if "overall" in paths %}
  - Overall: overall.md
{% endif %}
  - Benchmarks: benchmarks/index.md
  - Classifiers: classifiers/index.md
  - Methods: methods.md
  - Submit: submit.md
  - Downloads: downloads.md
  - SQL: sql.md

validation:
  nav:
    omitted_files: ignore
