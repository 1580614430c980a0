#!/bin/sh
# Installs the five pinned agent clients and runs tests/clients against them. Arguments go to the test binary.
# Needs Linux, Node.js 20, Python 3.10 and `unshare`. ENGRAM_TEST_CLIENTS moves the 1.7 GB installation.
set -eu
cd "$(dirname "$0")/.."

clients="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 opencode-ai@1.19.5 cline@3.0.76 @google/gemini-cli@0.72.0"
export ENGRAM_TEST_CLIENTS="${ENGRAM_TEST_CLIENTS:-$PWD/target/clients}"

. scripts/tools.sh
install_tools "$ENGRAM_TEST_CLIENTS" "" "$clients"
cargo test --test clients -- --ignored "$@"
