#!/bin/sh
# Packs this machine's binaries as an archive and as an npm package, and writes their checksums. It publishes nothing.
# Usage: scripts/package.sh [BINARIES [OUTPUT]]. By default it makes a release build and writes to target/dist.
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)

[ $# -gt 0 ] || cargo build --release --locked --manifest-path "$root/Cargo.toml" --target-dir "$root/target"
binaries=${1:-$root/target/release}
mkdir -p "${2:-$root/target/dist}"
output=$(cd "${2:-$root/target/dist}" && pwd)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT

case $(rustc --print host-tuple) in
*-windows-*) ending=.exe ;;
*) ending= ;;
esac

engram() {
    env -i HOME="$stage" USERPROFILE="$stage" SYSTEMROOT="${SYSTEMROOT:-}" "$binaries/engram$ending" "$@"
}

copy_programs() {
    mkdir -p "$1"
    cp "$binaries/engram$ending" "$binaries/engram-hook$ending" "$binaries/engram-mcp$ending" "$1"
}

version=$(engram --version | cut -d ' ' -f 2)
name="engram-$version-$(rustc --print host-tuple)"
share="$stage/$name/share"
copy_programs "$stage/$name/bin"
mkdir -p "$share/bash-completion/completions" "$share/zsh/site-functions" "$share/fish/vendor_completions.d" "$share/doc/engram"
engram completions bash >"$share/bash-completion/completions/engram"
engram completions zsh >"$share/zsh/site-functions/_engram"
engram completions fish >"$share/fish/vendor_completions.d/engram.fish"
engram man "$share/man/man1"
cp -R "$root/README.md" "$root/LICENSE" "$root/docs" "$share/doc/engram"
tar -czf "$output/$name.tar.gz" -C "$stage" "$name"

cp -R "$root/integrations/npm" "$stage/npm"
cp "$root/README.md" "$root/LICENSE" "$stage/npm"
copy_programs "$stage/npm/native/$(node -p 'process.platform + "-" + process.arch')"
cd "$stage/npm"
# With these, npm refuses the package on a machine for which it has no programs.
npm pkg set "version=$version" "os[0]=$(node -p process.platform)" "cpu[0]=$(node -p process.arch)"
wrapper=$(npm pack --loglevel error --pack-destination "$output")

cd "$output"
# macOS has only the one, and Git Bash may have only the other.
if command -v shasum >/dev/null; then set -- shasum -a 256; else set -- sha256sum; fi
"$@" "$name.tar.gz" "$wrapper" | tee SHA256SUMS
