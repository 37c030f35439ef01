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
exclude_docs: "*.py"
nav:
  - index.md
  - Guides:
      - guides/assign.md
      - guides/browse.md
      - guides/choose.md
      - guides/submit.md
      - guides/sql.md
      - guides/figures.md
      - guides/benchmark-my-library.md
      - guides/mocks.md
      - guides/host-a-board.md
      - guides/add-a-format.md
  - Reference:
      - metrics.md
      - commands.md
      - views.md
      - formats.md
      - limits.md
      - novelty.md
      - splits.md
      - running.md
      - aligned.md
      - suite.md
      - manifests.md
      - registry.md
  - Measurements:
      - validation/suite.md
      - validation/novelty.md
      - validation/assign.md
      - validation/recipes.md
      - validation/thresholds.md
      - studies/pollen.md
      - performance.md
  - architecture.md
markdown_extensions:
  - pymdownx.superfences
  - tables
  - toc:
      permalink: true
