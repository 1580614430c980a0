//! Elixir: Mix and ExUnit.

use super::List::*;
use super::Nature::Test;
use super::{Toolchain, rows};

pub const TOOLCHAIN: Toolchain = Toolchain {
    lists: &[(WithSubcommands, &["mix"]), (AlsoWords, &["mix"]), (TaskRunners, &["mix"]), (Installers, &["mix"])],
    rows: rows! {
        "mix", Test, [") test ", ") doctest "], r"^ +\d+\) (?<error>(?:doc)?test (?<subject>.+) \([\w.]+\))\n +(?<file>\S+\.exs):(?<line>\d+)",
            "  1) test adds tax (CartTest)\n     test/cart_test.exs:3\n     Assertion with == failed" => "test adds tax (CartTest)";
    },
    ..Toolchain::EMPTY
};
