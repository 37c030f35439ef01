# Publishes the novel-taxa study (Orsholm et al. 2025) as a board.
name: Pages
on:
  push:
    branches: [main]
  workflow_dispatch:
permissions:
  contents: read
concurrency:
  group: pages
jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          path: taxbench
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          repository: jorsholm/taxclass
          path: taxclass
          fetch-depth: 0
          filter: blob:none
          persist-credentials: false
      - name: Go to the commit that the scores were checked against
        run: git -C taxclass checkout --detach 8a75ea7
      - uses: astral-sh/setup-uv@v9.0.0
      - name: Score and build
        working-directory: taxbench
        run: |
          uv sync --locked --no-dev
          uv run --no-sync taxbench import taxclass ../taxclass
          uv run --no-sync taxbench check
          uv run --no-sync taxbench site build --out ../public
      - uses: actions/upload-pages-artifact@v5
        with:
          path: public
  deploy:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
