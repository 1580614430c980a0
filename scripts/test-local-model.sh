#!/bin/sh
# Lints the build with the local model, and tests it with the real all-MiniLM-L6-v2 (91 MB from the model hub).
# HF_ENDPOINT, HF_HUB_*, SSL_CERT_FILE and the proxy variables reach the download. Arguments go to the test binary.
set -eu
cd "$(dirname "$0")/.."

cargo clippy --locked --all-targets --features local-model -- -D warnings
cargo test --locked --features local-model --test cli providers::local -- --include-ignored "$@"
