# This file has never run on GitHub: it has only been checked with actionlint. Expect its first run to need mending.
name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  ubuntu:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      # Ubuntu has no firefox-esr, and its own Firefox and Chromium are snaps. The runner comes with Google Chrome.
      - name: Add the Mozilla team's packages
        run: sudo add-apt-repository --yes ppa:mozillateam/ppa
      - name: Run the linters and the tests
        run: scripts/test
        env:
          PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu # Spares 3 GB of CUDA libraries.

  windows:
    runs-on: windows-2025
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install
        run: python -m pip install --constraint constraints.txt . pytest hypothesis markdown-it-py
      # tests/windows is left out: it plays the person from outside Wine, with xdotool.
      - name: Run the tests that need no X display
        shell: bash
        run: python -m pytest tests/desktop/test_windows_*.py tests/store tests/datasets/test_importing.py
      - name: Try capture, input, recording and UI Automation on the real desktop
        if: ${{ !cancelled() }}
        run: pcagent doctor
