//! Ruby: Bundler, its test runners and RuboCop.

use super::{Toolchain, rows};
use crate::shell::Nature::{Lint, Missing, Other, Test};

pub const TOOLCHAIN: Toolchain = Toolchain {
    task_files: &[(&["rake"], &["Rakefile"])],
    testers: &["rspec"],
    linters: &["rubocop"],
    interpreters: &["ruby"],
    with_subcommands: &["rake", "rails"],
    package_managers: &["bundle", "gem"],
    setup: &["rbenv"],
    launchers: &["bundle exec"],
    epilogue: &["rake aborted", "(See full trace", "failed with status ("],
    rows: rows! {
        "minitest", Test, ["#test"], r"^(?<error>[A-Z][\w:]*#(?<subject>test\w*))(?: \[(?<file>[^\s:]+):(?<line>\d+)\])?:$",
            "  1) Failure:\nCartTest#test_total [cart_test.rb:4]:\nExpected: 3" => "CartTest#test_total";
        "rspec", Test, ["rspec ./"], r"^rspec (?<file>\./[^\s:\[]+)\S* # (?<error>(?<subject>.+))",
            "rspec ./spec/cart_spec.rb:4 # Cart adds tax" => "Cart adds tax";
        "ruby", Missing, ["cannot load such file", "Could not find gem"], r"(?:cannot load such file -- |Could not find gem ')(?<subject>[\w/-]+)'?",
            "a.rb:1:in 'require': cannot load such file -- rack (LoadError)" => "cannot load such file -- rack";
        "ruby", Other, [":in '", ":in `"], r"^(?<file>[^\s:]+):(?<line>\d+):in [`'].*?': (?<error>.+ \([\w:]+\))$",
            "a.rb:1:in '<main>': undefined method 'upcase' for nil (NoMethodError)" => "undefined method 'upcase' for nil (NoMethodError)";
        "rubocop", Lint, [".rb:"], r"^(?<file>\S+\.rb):(?<line>\d+):\d+: [CWEF]: (?:\[Correctable\] )?(?<error>(?<rule>\w+/\w+): .+)",
            "a.rb:1:1: C: [Correctable] Style/StringLiterals: Prefer single quotes." => "Style/StringLiterals: Prefer single quotes.";
    },
    ..Toolchain::EMPTY
};
