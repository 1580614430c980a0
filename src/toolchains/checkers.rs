//! Any linter that prints a place, a message and a lint code.

use super::List::*;
use super::Nature::Lint;
use super::{Toolchain, rows};

pub const TOOLCHAIN: Toolchain = Toolchain {
    lists: &[(Linters, &["hadolint", "actionlint"])],
    rows: rows! {
        "lint", Lint, [")", "]"], r"^(?<file>[^\s:]+\.\w+):(?<line>\d+)(?::\d+(?::| -)?|:?(?: (?:error|warning|note|info|style):?| \[(?:error|warning)\])) (?:\[?(?:error|warning)\]?:? )?(?<error>\S.* [(\[](?<lint>[a-z]\w*[\w/.:,-]{2,}|[A-Z]+\d+|[A-Z]\w+/[\w/-]+)[)\]])$",
            "App.kt:4:1: Needless blank line (standard/no-blank)" => "Needless blank line (standard/no-blank)";
        "lint", Lint, [":1", ":2", ":3", ":4", ":5", ":6", ":7", ":8", ":9"], r"^(?<file>[^\s:]+):(?<line>\d+)(?::\d+)?:? (?<error>(?<lint>[A-Z]{1,4}\d{3,4}):? \w.+)",
            "Dockerfile:3 DL3008 warning: Pin versions in apt get install" => "DL3008 warning: Pin versions in apt get install";
    },
    ..Toolchain::EMPTY
};
