#!/bin/sh
# Runs the tests that need real toolchains, zsh, PowerShell and the official MCP client, installing those under target/.
# Needs cargo with rustfmt, gcc, micromamba, Python 3.10 and Node.js 20.
set -eu
cd "$(dirname "$0")/.."

python_tools="clang-format==21.1.2 pytest==8.4.2 ruff==0.17.8"
node_tools="@modelcontextprotocol/sdk@1.32.3 prettier@3.6.2"
tools="$PWD/target/toolchains"

. scripts/tools.sh
install_tools "$tools" "$python_tools" "$node_tools"
install_programs "$tools/shells" "powershell=7.6.6 zsh=5.9"
PATH="$tools/shells/bin:$tools/bin:$tools/node_modules/.bin:$PATH" NODE_PATH="$tools/node_modules" \
    cargo test --lib --test cli -- --ignored toolchains real_shells "$@"
