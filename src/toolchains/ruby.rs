//! Ruby: Bundler, its test runners and RuboCop.

use super::Harm::*;
use super::List::*;
use super::Nature::{Lint, Missing, Other, Test};
use super::{Toolchain, rows};

pub const TOOLCHAIN: Toolchain = Toolchain {
    lists: &[
        (Testers, &["rspec"]),
        (Linters, &["rubocop"]),
        (Interpreters, &["ruby"]),
        (WithSubcommands, &["rake", "rails"]),
        (PackageManagers, &["bundle", "gem"]),
        (Setup, &["rbenv"]),
        (AlsoWords, &["gem", "bundle", "rake", "rails"]),
        (TaskRunners, &["rake", "rails"]),
        (InstallByDefault, &["bundle"]),
        (Installers, &["rbenv"]),
        (LintFiles, &["rubocop"]),
    ],
    launchers: &["bundle exec", "rbenv exec"],
    wrappers: &["bundle x"],
    hazards: &[(Destroys, &["rake,rails db:schema:load,db:setup"]), (Publishes, &["gem push"])],
    task_files: &[(&["rake"], &["Rakefile"])],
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
        "rubocop", Lint, [".rb:"], r"^(?<file>\S+\.rb):(?<line>\d+):\d+: [CWEF]: (?:\[Correctable\] )?(?<error>(?<lint>\w+/\w+): .+)",
            "a.rb:1:1: C: [Correctable] Style/StringLiterals: Prefer single quotes." => "Style/StringLiterals: Prefer single quotes.";
    },
    ..Toolchain::EMPTY
};
