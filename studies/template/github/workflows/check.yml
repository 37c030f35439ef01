# Validates a pull request and shows what it does to the board. It has no secret and cannot write.
name: Check
on:
  pull_request:
    types: [opened, reopened, synchronize, labeled, unlabeled]
permissions:
  contents: read
concurrency:
  group: check-${{ github.ref }}
  cancel-in-progress: true
jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v7
        with:
          path: proposed
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - name: Install the taxbench that the board uses now
        run: |
          git -C proposed show HEAD^:requirements.txt > requirements.txt
          pip install -r requirements.txt
      - name: Validate and score
        shell: bash
        env:
          # Only the adding of this label approves, and only the commit that it was added to.
          # After a push or any other label, remove it and add it again.
          APPROVED: ${{ github.event.action == 'labeled' && github.event.label.name == 'approved change' || '' }}
        run: taxbench preview proposed --base HEAD^ ${APPROVED:+--replace} | tee -a "$GITHUB_STEP_SUMMARY"
