#!/bin/sh
# Installs the ten pinned agent clients and runs tests/clients against them. Arguments go to the test binary.
# Needs Linux, micromamba, Python 3.10 and `unshare`. ENGRAM_TEST_CLIENTS moves the 3 GB installation.
set -eu
cd "$(dirname "$0")/.."

system=linux-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/')
clients="@anthropic-ai/claude-code@2.1.358 @openai/codex@0.177.3 opencode-ai@1.19.5 @opencode/cli-$system@2.2.5
cline@3.0.76 @google/gemini-cli@0.72.0 @github/copilot-$system@1.0.102 @kilocode/cli-$system@7.7.9
@qwen-code/qwen-code@0.24.4 @earendil-works/pi-coding-agent@1.10.0"
export ENGRAM_TEST_CLIENTS="${ENGRAM_TEST_CLIENTS:-$PWD/target/clients}"

. scripts/tools.sh
install_tools "$ENGRAM_TEST_CLIENTS" "" "$clients"
# Qwen Code and Pi need this release of Node.js, and Claude Code has a tool for PowerShell.
install_programs "$ENGRAM_TEST_CLIENTS/programs" "nodejs=22 powershell=7.6.6"
PATH="$ENGRAM_TEST_CLIENTS/programs/bin:$PATH" cargo test --test clients -- --ignored "$@"
