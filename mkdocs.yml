# The manual. A leaderboard's own configuration is a template in site/.
site_name: taxbench
site_dir: build/manual  # The default, site/, holds our templates, and MkDocs would erase it.
use_directory_urls: false
strict: true
theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: teal
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: teal
markdown_extensions:
  - pymdownx.superfences
  - tables
  - toc:
      permalink: true
