//! Elixir: Mix and ExUnit.

use super::{Toolchain, rows};
use crate::shell::Nature::Test;

pub const TOOLCHAIN: Toolchain = Toolchain {
    with_subcommands: &["mix"],
    rows: rows! {
        "mix", Test, [") test ", ") doctest "], r"^ +\d+\) (?<error>(?:doc)?test (?<subject>.+) \([\w.]+\))\n +(?<file>\S+\.exs):(?<line>\d+)",
            "  1) test adds tax (CartTest)\n     test/cart_test.exs:3\n     Assertion with == failed" => "test adds tax (CartTest)";
    },
    ..Toolchain::EMPTY
};
