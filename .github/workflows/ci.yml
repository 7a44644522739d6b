name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version-file: .python-version
          cache: pip
          cache-dependency-path: constraints.txt
      - run: .ci/run
        env:
          # torch's build without CUDA, which is several GB smaller.
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu
