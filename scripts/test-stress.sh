#!/bin/sh
# Runs the quick form of the stress gate on the debug build. It installs strace on Debian if that is missing.
set -eu
cd "$(dirname "$0")/.."

command -v strace >/dev/null || { apt-get update -qq && apt-get install -qq --yes strace; } >/dev/null
cargo build --locked
scripts/stress.py --quick --binaries target/debug "$@"
