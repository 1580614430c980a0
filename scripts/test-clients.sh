#!/bin/sh
# Installs the five pinned agent clients and runs tests/clients against them. Arguments go to the test binary.
# Needs Linux, Node.js 20, Python 3.10 and `unshare`. ENGRAM_TEST_CLIENTS moves the 1.7 GB installation.
set -eu
cd "$(dirname "$0")/.."

clients="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 opencode-ai@1.19.5 cline@3.0.76 @google/gemini-cli@0.72.0"
export ENGRAM_TEST_CLIENTS="${ENGRAM_TEST_CLIENTS:-$PWD/target/clients}"
stamp="$ENGRAM_TEST_CLIENTS/installed"

if [ "$(cat "$stamp" 2>/dev/null)" != "$clients" ]; then
    mkdir -p "$ENGRAM_TEST_CLIENTS"
    # shellcheck disable=SC2086 # one word for each client
    npm install --prefix "$ENGRAM_TEST_CLIENTS" --ignore-scripts --no-audit --no-fund --loglevel error $clients
    echo "$clients" >"$stamp"
fi
cargo test --test clients -- --ignored "$@"
