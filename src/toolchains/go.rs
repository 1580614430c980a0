//! Go: the go command and golangci-lint.

use super::Harm::*;
use super::List::*;
use super::Nature::{Compile, Format, Lint, Missing, Other, Test};
use super::{Toolchain, rows};

pub const TOOLCHAIN: Toolchain = Toolchain {
    lists: &[
        (CosmeticFlags, &["-count"]),
        (Testers, &["gotestsum"]),
        (Linters, &["golangci-lint", "staticcheck"]),
        (Formatters, &["gofmt", "gofumpt", "goimports"]),
        (WithSubcommands, &["go"]),
        (FilterFlags, &["-run", "-skip", "-short"]),
        (AlsoWords, &["go"]),
        (Installers, &["go"]),
        (RunsNothing, &["go -list"]),
        (SubcommandGroups, &["mod"]),
        (FormatOnlyWhenTold, &["gofmt", "gofumpt", "goimports"]),
        (BuildTools, &["mockgen", "mockery", "wire", "stringer"]),
        (RunByAddress, &["go run"]),
        (LintFiles, &["golangci"]),
        (TaskRunners, &["mage"]),
    ],
    hazards: &[(SkipsCheck, &["go test -skip*,--skip*,-vet=off"])],
    passed: &["ok  \t"],
    failed: &["FAIL\t", "--- FAIL"],
    epilogue: &["too many errors"],
    rows: rows! {
        "go", Missing, ["go: ", "missing go.sum", "no required module"], r"(?:^go: (?:updates to go\.mod needed|go\.mod file not found|cannot find main module|inconsistent vendoring)|missing go\.sum entry|no required module provides package (?<subject>[^\s;]+)).*",
            "go: updates to go.mod needed; to update it:\n\tgo mod tidy" => "go: updates to go.mod needed; to update it:";
        "golangci-lint", Format, ["File is not "], r"^(?<file>\S+\.go):(?<line>\d+)(?::\d+)?: (?<error>File is not .*\((?<lint>\w+)\))$",
            "a.go:3:1: File is not properly formatted (gofmt)" => "File is not properly formatted (gofmt)";
        "go", Compile, [" (typecheck)"], r"^(?<file>\S+\.go):(?<line>\d+):\d+: (?<error>(?:undefined: (?<subject>\S+))|[^:\n].*?) \(typecheck\)$",
            "a.go:9:2: undefined: errors (typecheck)" => "undefined: errors";
        "golangci-lint", Lint, [".go:"], r"^(?<file>\S+\.go):(?<line>\d+)(?::\d+)?: (?<error>(?:(?<check>[\w-]+): )?[^:\n].* \((?<lint>[a-z][a-z0-9_]+|[A-Z]+\d+)\))$",
            "db/a.go:24:6: G104: Errors unhandled (gosec)" => "G104: Errors unhandled (gosec)";
        "golangci-lint", Lint, ["occurrences"], r"^(?<file>\S+\.go):(?<line>\d+):\d+: (?<error>string `[^`]*` has \d+ occurrences.* \((?<lint>\w+)\))$",
            "a.go:4:7: string `two\nlines` has 3 occurrences, make it a constant (goconst)" => "string `two lines` has 3 occurrences, make it a constant (goconst)";
        "go", Compile, [".go:"], r"^(?:vet: )?(?<file>\S+\.go):(?<line>\d+):\d+: (?<error>undefined: (?<subject>\S+)|[^:\n].*)",
            "./a.go:5:2: \"os\" imported and not used" => "\"os\" imported and not used";
        "go", Test, ["--- FAIL: "], r"^--- FAIL: (?<subject>[^\s/]+)",
            "--- FAIL: TestOpen (0.00s)\n    db_test.go:9: got 1, want 2" => "--- FAIL: TestOpen";
    },
    last_resort: rows! {
        "go", Other, ["panic: "], r"^panic: .+",
            "panic: assignment to entry in nil map\n\ngoroutine 1" => "panic: assignment to entry in nil map";
    },
    ..Toolchain::EMPTY
};
