#!/bin/sh
# Type-checks the crate and its tests for macOS on Arm and for Windows. Nothing is linked or run.
# Needs Linux and micromamba. The compiler is conda-forge's, since its standard libraries fit no other.
set -eu
cd "$(dirname "$0")/.."

release=1.96.0
rust="${ENGRAM_CROSS_RUST:-$PWD/target/cross/rust}"

. scripts/tools.sh
install_programs "$rust" "rust=$release rust-std-aarch64-apple-darwin=$release rust-std-x86_64-pc-windows-msvc=$release"

# SQLite and ring compile C in their build scripts. A type check never reads the result, so a script that only creates
# the files that it is asked for takes the place of each system's compiler and SDK.
stand_in="$PWD/target/cross/no-compiler"
mkdir -p target/cross
cat >"$stand_in" <<'END'
#!/bin/sh
for word; do
    case $word in
    -out:* | -Fo*) : >"$(echo "$word" | sed 's/^-out://; s/^-Fo//')" ;;
    *.a) : >"$word" ;;
    esac
done
END
chmod +x "$stand_in"

for target in x86_64-pc-windows-msvc aarch64-apple-darwin; do
    env RUSTC="$rust/bin/rustc" SDKROOT="$PWD/target/cross" \
        "CC_$target=$stand_in" "AR_$target=$stand_in" \
        cargo check --locked --all-targets --target "$target" --target-dir target/cross "$@"
done
