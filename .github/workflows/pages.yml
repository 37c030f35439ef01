# Publishes the standard suite as a board: the classifiers of .github/classifiers.toml, the novel-taxa study
# (Orsholm et al. 2025) and submissions/. Calls are cached between builds, and scored afresh in each.
name: Pages
on:
  push:
    branches: [main]
  schedule:
    - cron: "17 3 * * 1,4" # GitHub drops a cache that is not used for a week.
  workflow_dispatch:
    inputs:
      retry:
        description: Run again the classifiers that failed
        type: boolean
permissions:
  contents: read
concurrency:
  group: pages
defaults:
  run:
    shell: bash
jobs:
  plan:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    outputs:
      jobs: ${{ steps.plan.outputs.jobs }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v9.0.0
      - uses: actions/cache/restore@v5
        with:
          path: results
          key: results-
          restore-keys: results-
      - id: plan
        env:
          RETRY: ${{ inputs.retry || '' }}
        run: |
          uv sync --locked --no-dev
          jobs=$(.venv/bin/python .github/board.py plan ${RETRY:+--retry})
          echo "jobs=$jobs" >> "$GITHUB_OUTPUT"

  classify:
    name: ${{ matrix.classifier }} on ${{ matrix.benchmark }}
    needs: plan
    if: needs.plan.outputs.jobs != '[]'
    runs-on: ubuntu-latest
    timeout-minutes: 360
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.jobs) }}
    container:
      image: debian:12
      # A tool that needs more is stopped and recorded as failed, instead of taking the runner down.
      options: --memory 14g
    env:
      FOLDER: ${{ matrix.folder }}
    steps:
      - name: Install from Debian
        env:
          PACKAGES: ${{ matrix.apt }}
          DEBIAN_FRONTEND: noninteractive
        run: |
          read -ra packages <<< "$PACKAGES"
          apt-get update -qq
          apt-get install -y -qq ca-certificates git "${packages[@]}"
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v9.0.0
      - run: uv sync --locked --no-dev --compile-bytecode
      - name: Install from PyPI
        if: matrix.pip
        env:
          PACKAGES: ${{ matrix.pip }}
        run: |
          uv venv --no-project /opt/tools
          tr ';' '\n' <<< "$PACKAGES" | xargs -L 1 uv pip install --no-config --python /opt/tools
          echo /opt/tools/bin >> "$GITHUB_PATH"
      - name: Install from Bioconda
        if: matrix.conda
        uses: mamba-org/setup-micromamba@v2
        with:
          environment-name: tools
          create-args: --channel conda-forge --channel bioconda ${{ matrix.conda }}
          init-shell: none
      - if: matrix.conda
        run: echo "$MAMBA_ROOT_PREFIX/envs/tools/bin" >> "$GITHUB_PATH"
      - run: .venv/bin/python .github/board.py run "$FOLDER"
      - uses: actions/upload-artifact@v6
        with:
          name: result-${{ matrix.folder }}
          path: new
          overwrite: true
          retention-days: 7

  # Apart from the build, so that neither its failure nor a cancellation loses finished work.
  keep:
    needs: [plan, classify]
    if: always() && needs.plan.result == 'success' && needs.classify.result != 'skipped'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v9.0.0
      - uses: actions/cache/restore@v5
        with:
          path: results
          key: results-
          restore-keys: results-
      - uses: actions/download-artifact@v7
        with:
          pattern: result-*
          path: new
          merge-multiple: true
      - run: uv run --locked --no-dev python .github/board.py gather
      - uses: actions/cache/save@v5
        with:
          path: results
          key: results-${{ github.run_id }}-${{ github.run_attempt }}

  build:
    needs: [plan, keep]
    if: ${{ !cancelled() && needs.plan.result == 'success' && needs.keep.result != 'failure' }}
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          repository: jorsholm/taxclass
          path: build/taxclass
          fetch-depth: 0
          filter: blob:none
          persist-credentials: false
      - name: Go to the commit that the study's scores were checked against
        run: git -C build/taxclass checkout --detach 8a75ea7
      - uses: astral-sh/setup-uv@v9.0.0
      - run: uv sync --locked --no-dev && echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - uses: actions/cache/restore@v5
        with:
          path: results
          key: results-
          restore-keys: results-
      - uses: actions/cache@v5
        with:
          path: ~/.cache/taxbench/suite
          key: downloads-${{ hashFiles('studies/suite/manifests/*') }}
          restore-keys: downloads-
      - name: Score the study and the suite
        run: |
          taxbench import taxclass build/taxclass
          python .github/board.py gather
          python .github/board.py add
          python .github/board.py import results --replace
      - name: Keep the registry, for the check of submissions
        uses: actions/cache/save@v5
        with:
          path: taxbench.duckdb
          key: registry-${{ hashFiles('results/**', 'studies/suite/manifests/*', 'registry/**/*.sql') }}
      - name: Score the submissions, and build
        run: |
          python .github/board.py import submissions
          taxbench check
          taxbench site build --out public
      - uses: actions/upload-pages-artifact@v5
        with:
          path: public

  deploy:
    needs: build
    if: ${{ !cancelled() && needs.build.result == 'success' }}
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
