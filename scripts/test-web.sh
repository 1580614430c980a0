#!/bin/sh
# Checks the TypeScript client, the inspector and the HTTP API against the binaries in target/debug.
# It installs what it needs: pinned npm and PyPI tools and, with apt, Chromium.
# With --update it only writes the client's types again, from the OpenAPI document.
set -eu
cd "$(dirname "$0")/.."

. scripts/tools.sh
schemathesis="schemathesis==4.32.5"
tools="$PWD/target/web"
export ENGRAM_BINARIES="${ENGRAM_BINARIES:-$PWD/target/debug}"
[ -x "$ENGRAM_BINARIES/engram" ] || cargo build --locked

mkdir -p "$tools"
cd integrations
PATH="$PWD/node_modules/.bin:$PATH"
if ! cmp -s package-lock.json node_modules/installed; then
    npm ci --ignore-scripts --no-audit --no-fund --loglevel error
    cp package-lock.json node_modules/installed
fi

env -i HOME="$tools" "$ENGRAM_BINARIES/engram" serve --openapi >"$tools/openapi.json"
openapi-typescript "$tools/openapi.json" --default-non-nullable=false --output "$tools/schema.ts"
if [ "${1:-}" = --update ]; then
    exec cp "$tools/schema.ts" typescript/src/schema.ts
fi
if ! diff -u typescript/src/schema.ts "$tools/schema.ts"; then
    echo "The client's types are out of date. Run scripts/test-web.sh --update." >&2
    exit 1
fi

install_chromium() {
    [ -n "${CHROMIUM:-}" ] || command -v chromium >/dev/null || command -v chromium-browser >/dev/null ||
        { apt-get update -qq && apt-get install -qq --no-install-recommends chromium fonts-dejavu-core >/dev/null; }
}

fuzz() {
    install_tools "$tools/python" "$schemathesis" ""
    # One check is left out, since input can fit the schema and still name no known agent. Speed is for the benchmark.
    node test/fuzz.js "$tools/python/bin/schemathesis" \
        --checks all --exclude-checks positive_data_acceptance --max-response-time 120 \
        --phases coverage,fuzzing --max-examples "${EXAMPLES:-10}" --seed "${SEED:-1}" --no-color
}

fuzz >"$tools/fuzz.log" 2>&1 &
fuzzing=$!
trap wait EXIT

install_chromium
tsc --project typescript
tsc --project .
eslint typescript/src
prettier --check "{inspector,npm,test}/**/*.js" typescript/src/index.ts
node --test --test-concurrency=1 --test-reporter=spec test/*.test.js

status=0
wait "$fuzzing" || status=$?
cat "$tools/fuzz.log"
exit "$status"
