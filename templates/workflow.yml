name: pitfalls

on: [push, pull_request, merge_group]

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    defaults:
      run:
        working-directory: "."
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: make lint-pitfalls
      - name: Show the reviewer what changes
        if: ${{ !cancelled() && github.event_name == 'pull_request' }}
        run: sh scripts/pitfalls diff "origin/$GITHUB_BASE_REF" HEAD >> "$GITHUB_STEP_SUMMARY"
