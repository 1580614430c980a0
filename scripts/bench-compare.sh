#!/bin/sh
# Makes the tables of docs/comparisons.md: every system as it comes, and Mem0 with a floor.
# It installs Mem0 under target/ (some 6 GB with PyTorch) and downloads all-MiniLM-L6-v2.
# ENGRAM names a build, and MEM0_PYTHON a Python with Mem0, if you have them already.
set -eu
cd "$(dirname "$0")/.."

packages="mem0ai==2.2.1 sentence-transformers==6.3.0"
# The best of 0.25, 0.3, 0.35 and 0.4 on the dev part, by the sum of recall and silence.
floor=0.35
results="$PWD/target/comparison"
adapter="$PWD/scripts/mem0_adapter.py"

if [ -z "${ENGRAM:-}" ]; then
    cargo build --release --locked --bin engram
    ENGRAM="${CARGO_TARGET_DIR:-$PWD/target}/release/engram"
fi
if [ -z "${MEM0_PYTHON:-}" ]; then
    MEM0_PYTHON="$PWD/target/mem0/bin/python"
    python3 -m venv target/mem0
    # shellcheck disable=SC2086 # one word for each package
    "$MEM0_PYTHON" -m pip install --quiet --disable-pip-version-check $packages
fi

home=$(mktemp -d)
trap 'rm -rf "$home"' EXIT
cd "$home"

# Runs Engram with a throwaway home, and only the variables that a download needs.
engram() {
    set -- "$ENGRAM" "$@" --format table
    for name in HF_ENDPOINT HF_HUB_DISABLE_XET HF_HUB_DOWNLOAD_TIMEOUT HF_HUB_ETAG_TIMEOUT \
        SSL_CERT_FILE REQUESTS_CA_BUNDLE HTTPS_PROXY https_proxy; do
        if value=$(printenv "$name"); then set -- "$name=$value" "$@"; fi
    done
    env -i HOME="$home" PATH=/usr/bin:/bin COLUMNS=140 "$@"
}

engram bench compare --system all --python "$MEM0_PYTHON" --output "$results" \
    --adapter-name "mem0, floor $floor" --adapter-command "'$MEM0_PYTHON' '$adapter' --threshold $floor"
