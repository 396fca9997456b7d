name: Catalog on the newest vLLM

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:
    inputs:
      builds:
        description: A release or a range, such as 0.35.0..latest
        default: latest

permissions:
  contents: read

jobs:
  matrix:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make setup
      - name: Run the catalog, and compare it with the published matrix
        shell: bash  # named, so that a failure is not lost in the pipe
        env:
          BUILDS: ${{ inputs.builds || 'latest' }}
        run: >-
          .venv/bin/python scripts/matrix.py results/newest --builds "$BUILDS"
          --against results/published/verdicts.csv | tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: newest-release
          path: results/newest
