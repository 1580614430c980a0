# Tests and packages Engram on each system. This workflow has never been run: it has only been checked with actionlint.
name: Systems

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test-and-package:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-24.04, macos-15, windows-2025]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: rustup toolchain install 1.95.0 --profile minimal && rustup default 1.95.0

      - name: Allow the user namespaces that some tests make
        if: runner.os == 'Linux'
        run: sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0
      # On Windows these are the unit tests alone.
      - run: cargo test --locked

      - run: scripts/package.sh
      - name: Wire the runner's own home, and try the hooks through this system's shell
        run: |
          for agent in claude codex copilot cursor gemini qwen; do
            target/release/engram setup "$agent" --apply
          done
          target/release/engram doctor
          target/release/engram uninstall --apply

      - uses: actions/upload-artifact@v4
        with:
          name: engram-${{ matrix.system }}
          path: target/dist
