//! Rust: cargo, rustc, clippy and rustfmt.

use super::Harm::*;
use super::List::*;
use super::Nature::{Compile, Format, Lint, Missing, Other, Test};
use super::{Toolchain, rows};

pub const TOOLCHAIN: Toolchain = Toolchain {
    lists: &[
        (CosmeticFlags, &["--nocapture", "--no-fail-fast", "--message-format"]),
        (Formatters, &["rustfmt"]),
        (Compilers, &["rustc"]),
        (WithSubcommands, &["cargo"]),
        (Setup, &["rustup"]),
        (
            FilterFlags,
            &["-p", "--package", "--test", "--tests", "--bin", "--lib", "--doc", "--example", "--skip", "-E"],
        ),
        (Installers, &["cargo", "rustup"]),
        (RunsNothing, &["cargo --no-run", "cargo --list"]),
        (SubcommandGroups, &["nextest"]),
        (FilterByName, &["cargo"]),
        (ForceOnlyRedoes, &["cargo install"]),
        (LintFiles, &["clippy"]),
        (SignIn, &["cargo"]),
    ],
    wrappers: &["rustup run _"],
    spellings: &[(&["cargo"], "", &[("-r", "--release"), ("-p", "--package")])],
    hazards: &[(SkipsCheck, &["cargo test -skip*,--skip*,-vet=off", "cargo clippy,rustc -A,--allow,-Awarnings"])],
    passed: &["Finished `"],
    failed: &["error: could not compile", "error: test failed"],
    epilogue: &[
        "could not compile", "aborting due to", "test failed, to rerun", "build failed, waiting", "targets failed",
        "target failed",
    ],
    rows: rows! {
        "cargo", Lint, ["clippy"], r"^(?<error>(?:error|warning): .+)\n *--> (?<file>[^\s:]+):(?<line>\d+).*\n(?:.+\n)*?.*rust-clippy/\S*#(?<lint>\w+)",
            "error: unneeded `return` statement\n --> src/a.rs:2:5\n  |\n  = help: see https://rust-lang.github.io/rust-clippy/master/index.html#needless_return"
            => "needless_return: error: unneeded `return` statement";
        "cargo", Lint, ["`-D ", "`-W ", "#[deny(", "#[forbid("], r"^(?<error>(?:error|warning): .+)\n *--> (?<file>[^\s:]+):(?<line>\d+).*\n(?:.+\n)*?.*?(?:`-[DW] |#\[(?:deny|forbid)\()(?:clippy::)?(?<lint>[\w:-]+)",
            "error: unused import: `fs`\n --> src/a.rs:1:5\n  |\n  = note: `-D unused-imports` implied by `-D warnings`" => "unused-imports: error: unused import: `fs`";
        "cargo", Missing, ["unresolved import", "unlinked crate", "undeclared crate"], r"^(?<error>error\[E043[23]\]: (?:unresolved import|.*(?:unlinked crate|undeclared crate or module)) `(?<subject>\w+)`)\n *--> (?<file>[^\s:]+):(?<line>\d+)",
            "error[E0432]: unresolved import `rand`\n --> src/a.rs:1:5" => "error[E0432]: unresolved import `rand`";
        "cargo", Compile, ["--> "], r"^(?<error>error(?:\[E\d+\])?: .+)\n *--> (?<file>[^\s:]+):(?<line>\d+)",
            "error[E0425]: cannot find value `totl` in this scope\n --> src/a.rs:4:5" => "error[E0425]: cannot find value `totl` in this scope";
        "cargo", Format, ["Diff in "], r"^(?<error>(?<lint>Diff in) (?<file>[^\s:]+)):? ?(?:at line )?(?<line>\d+):",
            "Diff in src/a.rs:3:\n-fn  a(){}" => "Diff in src/a.rs";
        "cargo", Test, ["... FAILED"], r"^test (?<subject>\S+) \.\.\. FAILED",
            "test math::adds ... FAILED" => "test math::adds ... FAILED";
        "cargo", Test, [" FAIL ["], r"^ +FAIL \[[ \d.]+s\] (?:\([ \d/]+\) )?\S+ (?<error>(?<subject>\S+))$",
            "        FAIL [   0.004s] shop math::adds" => "math::adds";
        "cargo", Other, ["'main' "], r"^thread 'main' (?:\(\d+\) )?panicked at (?<file>[^\s:]+):(?<line>\d+):\d+:\n(?<error>.+)",
            "thread 'main' panicked at build.rs:3:5:\nPROTO_DIR must be set" => "PROTO_DIR must be set";
        "cargo", Test, ["panicked at "], r"^(?<error>thread '(?<subject>[^'\n]+)' (?:\(\d+\) )?panicked) at (?<file>[^\s:]+):(?<line>\d+):\d+:\n(?<detail>.*(?:\n +left: .*\n +right: .*)?)",
            "thread 'adds' (45) panicked at src/a.rs:7:5:\nassertion `left == right` failed" => "thread 'adds' (45) panicked";
    },
    ..Toolchain::EMPTY
};
