# Scores a pull request's calls, and shows what they do to the board. It runs main's code, has no secret,
# and cannot write.
name: Submission
on:
  pull_request:
    types: [opened, reopened, synchronize, labeled, unlabeled]
    paths: ["submissions/**"]
permissions:
  contents: read
concurrency:
  group: submission-${{ github.ref }}
  cancel-in-progress: true
defaults:
  run:
    shell: bash
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.base_ref }}
          persist-credentials: false
      - uses: actions/checkout@v7
        with:
          path: build/proposed
          fetch-depth: 2
          persist-credentials: false
      - uses: astral-sh/setup-uv@v9.0.0
      - run: uv sync --locked --no-dev && echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - name: Get the published results, which the Pages workflow keeps
        uses: actions/cache/restore@v5
        with:
          path: taxbench.duckdb
          key: registry-
          restore-keys: registry-
      - run: taxbench suite add
      - name: Validate and score
        env:
          # Only the adding of this label approves, and only the commit that it was added to.
          APPROVED: ${{ github.event.action == 'labeled' && github.event.label.name == 'approved change' || '' }}
        run: |
          taxbench preview build/proposed/submissions --base HEAD^ --onto taxbench.duckdb ${APPROVED:+--replace} |
            tee -a "$GITHUB_STEP_SUMMARY"
