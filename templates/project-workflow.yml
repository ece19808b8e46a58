name: pitfalls

on: pull_request

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install --prefer-binary -r .lessons/scripts/requirements.txt
      - run: pitfalls lint --format github
      - run: pitfalls check --strict --format github --base "origin/$GITHUB_BASE_REF"
      - name: Show the reviewer what agents will now be told
        if: ${{ !cancelled() }}
        run: pitfalls diff "origin/$GITHUB_BASE_REF" HEAD >> "$GITHUB_STEP_SUMMARY"
