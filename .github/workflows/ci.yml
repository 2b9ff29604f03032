# This workflow has not yet run on GitHub, and Sayso has not yet run on macOS or Windows.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Let bubblewrap make user namespaces
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: bash .ci/run
        env:
          WITHOUT_RECORDINGS: "1" # They are not in the repository.

  install:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, windows-2025]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@v7
        with:
          python-version: ${{ matrix.python }}
      - name: Install from wheels alone
        run: |
          uv build --wheel
          uv tool install --no-build dist/*.whl
          uv tool dir --bin >> "$GITHUB_PATH"
      - name: Ask aloud, and get an answer
        working-directory: ${{ runner.temp }}
        run: |
          sayso say "Set a timer for five minutes." -o question.wav
          sayso talk --input question.wav --output answer.wav | tee transcript.txt
          grep -i "^sayso: .*minutes" transcript.txt
      - name: Test the parts that need no system programs
        # With CI set, the few that need bubblewrap or ffmpeg would fail and not skip.
        run: env -u CI uv run pytest tests/config tests/core tests/guard
