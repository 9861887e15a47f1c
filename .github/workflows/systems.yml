name: Systems

on: [push, pull_request]

permissions:
  contents: read

jobs:
  everyday:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install .
      - run: python .ci/everyday.py everyday arena
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}
          path: everyday/export.jsonl

  same-export:
    needs: everyday
    runs-on: ubuntu-latest
    steps:
      - uses: actions/download-artifact@v4
      - run: cmp ubuntu-latest/export.jsonl macos-latest/export.jsonl
      - run: cmp ubuntu-latest/export.jsonl windows-latest/export.jsonl

  tests:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install -e '.[test]'
      - run: pytest

  wheels:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: pipx run cibuildwheel
      - uses: actions/upload-artifact@v4
        with:
          name: wheels-${{ matrix.system }}
          path: wheelhouse/*.whl
