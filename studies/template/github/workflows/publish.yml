# Scores every run afresh and publishes the site. Only the last job can write, and it reads no submission.
name: Publish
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
    environment: scoring
    steps:
      - uses: actions/checkout@v7
        with:
          path: board
          persist-credentials: false
      # Beside the board and not in it, so that no manifest of the board can name its files.
      - name: Check out the private truth
        if: vars.TRUTH_REPOSITORY
        uses: actions/checkout@v7
        with:
          repository: ${{ vars.TRUTH_REPOSITORY }}
          ssh-key: ${{ secrets.TRUTH_DEPLOY_KEY }}
          path: truth
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install -r board/requirements.txt
      - name: Score and build
        env:
          TITLE: ${{ vars.BOARD_TITLE || github.event.repository.name }}
        run: |
          mkdir -p truth
          taxbench import truth board
          taxbench check
          taxbench site build --out public --title "$TITLE"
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
