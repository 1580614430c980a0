//! Git, its hooks and the GitHub CLI.

use super::{Toolchain, rows};
use crate::shell::Nature::{Lint, Missing, Other, Path, Usage};

pub const TOOLCHAIN: Toolchain = Toolchain {
    with_subcommands: &["git", "gh"],
    rows: rows! {
        "commitlint", Lint, ["✖  "], r"^✖ +(?<error>.+ \[(?<rule>[\w-]+)\])$",
            "✖   subject may not be empty [subject-empty]" => "subject may not be empty [subject-empty]";
        "git", Path, ["did not match any file"], r"^(?:fatal|error): pathspec '(?<subject>[^'\n]+)' did not match any files$",
            "fatal: pathspec 'web/a.ts' did not match any files" => "fatal: pathspec 'web/a.ts' did not match any files";
        "git add", Usage, ["paths are ignored"], r"^(?<error>The following paths are ignored by one of your \.gitignore files):\n(?<subject>\S+)",
            "The following paths are ignored by one of your .gitignore files:\ndist" => "The following paths are ignored by one of your .gitignore files dist";
        "git push", Other, ["[rejected]"], r"\[rejected\].*\n(?:.*\n)??(?<error>error: failed to push some refs)",
            " ! [rejected]  main -> main (fetch first)\nerror: failed to push some refs to 'origin'" => "error: failed to push some refs";
        "git", Missing, ["has no upstream", "index.lock", "Please tell me who", "not a git repo", "dubious ownership", "divergent branches", "would be overwritten", "failed to sign"],
            r"^(?:fatal: |error: |\*\*\* ).*(?:has no upstream|index\.lock|Please tell me who|not a git repo|dubious ownership|divergent branches|would be overwritten|failed to sign).*",
            "fatal: The current branch x has no upstream branch." => "fatal: The current branch x has no upstream branch.";
        "git", Other, ["CONFLICT ("], r"^CONFLICT \(.+\): Merge conflict in (?<file>\S+)",
            "CONFLICT (content): Merge conflict in a.rs" => "CONFLICT (content): Merge conflict in a.rs";
    },
    ..Toolchain::EMPTY
};
