#!/bin/sh
# Installs each package outside the checkout and runs the learn-and-recall loop with it, in a throwaway home.
# The two cargo installs are debug builds that reuse the dependencies in target/; the others pack what cargo installed.
set -eu
cd "$(dirname "$0")/.."
root=$PWD
scratch=$(cd "$(mktemp -d)" && pwd -P)
trap 'rm -rf "$scratch"' EXIT

check() {
    echo "-- $1"
    shift
    python3 "$root/scripts/check_install.py" "$@"
}

# The programs land in the scratch folder, so that those in target/debug stay as they are.
cargo_install() {
    CARGO_BUILD_BUILD_DIR="$root/target" cargo install --quiet --debug --locked --target-dir "$scratch/target" "$@"
}

# A repository of the work tree as it is now, committed or not.
mkdir "$scratch/repository"
git ls-files -z --cached --others --exclude-standard | tar -cf - --null --ignore-failed-read -T - | tar -xf - -C "$scratch/repository"
git -C "$scratch/repository" init --quiet
git -C "$scratch/repository" add --all
git -C "$scratch/repository" -c user.name=Test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet -m Snapshot

cargo package --quiet --locked --allow-dirty --no-verify --target-dir "$scratch/target"
tar -xzf "$scratch"/target/package/engram-*.crate -C "$scratch"
if tar -tzf "$scratch"/target/package/engram-*.crate | grep -E '^[^/]+/(tests|docs|target)/|node_modules'; then
    echo "The crate holds files that no build needs." >&2
    exit 1
fi

cd "$scratch"
cargo_install --root from-git --git "file://$scratch/repository" engram
check "cargo install from a git URL" from-git/bin

cargo_install --root from-crate --path engram-*/
check "cargo install from the packaged crate" from-crate/bin

strip from-crate/bin/*
"$root/scripts/package.sh" from-crate/bin dist >/dev/null
(cd dist && shasum -a 256 --check --quiet SHA256SUMS)
mkdir from-archive
tar -xzf dist/engram-*.tar.gz -C from-archive --strip-components 1
check "the archive" from-archive/bin
grep -q '^\.TH engram 1' from-archive/share/man/man1/engram.1
bash -c '. from-archive/share/bash-completion/completions/engram
    COMP_WORDS=(engram serv) COMP_CWORD=1; _engram engram serv engram; [ "${COMPREPLY[*]}" = serve ]'

npm_install() {
    npm install --global --offline --no-audit --no-fund --loglevel error "$@" ./dist/engram-memory-*.tgz >/dev/null
}
npm_install --prefix "$scratch/from-npm"
check "the npm package" from-npm/bin
npm_install --prefix "$scratch/from-npm-bare" --ignore-scripts
check "the npm package, without its install script" from-npm-bare/bin --node "$(node -p process.execPath)"
