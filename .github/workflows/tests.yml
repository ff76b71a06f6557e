name: Tests

on:
  push:
  pull_request:
  workflow_dispatch:
  schedule:
    - cron: "17 5 * * 5" # Fridays, so that a new release is caught before Monday's lecture

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        python: ["3.14", "3.15"]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - uses: mamba-org/setup-micromamba@v3 # For the test of Binder's environment.
        with:
          init-shell: none
      # Nothing is cached or pinned, so every run installs the newest packages.
      - name: Lint, and run every test
        run: bash .ci/run

  # These jobs have never been run. They follow the route without make in docs/install.md.
  other-systems:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    env:
      FORBID_SKIPS: "1"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - run: python -m pip install --prefer-binary --editable ".[test,torch]"
      - run: python -m playwright install chromium
      - run: python -m pytest -n 2 --dist loadfile -m "not slow"
