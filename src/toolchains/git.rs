//! Git, its hooks and the GitHub CLI.

use super::Harm::*;
use super::List::*;
use super::Nature::{Lint, Missing, Other, Path, Usage};
use super::{Toolchain, rows};

pub const TOOLCHAIN: Toolchain = Toolchain {
    lists: &[
        (WithSubcommands, &["git", "gh"]),
        (
            GitReads,
            &[
                "status", "diff", "log", "show", "grep", "blame", "rev-parse", "rev-list", "ls-files", "ls-tree",
                "ls-remote", "cat-file", "describe", "shortlog", "reflog", "merge-base", "check-ignore", "show-ref",
                "for-each-ref", "diff-tree", "fsck", "name-rev",
            ],
        ),
        (GitHubReads, &["view", "list", "diff", "checks", "status", "search", "watch"]),
        (
            MoveTheTree,
            &[
                "stash", "checkout", "switch", "reset", "restore", "pull", "merge", "rebase", "revert", "cherry-pick",
                "apply", "worktree",
            ],
        ),
        (Everyday, &["jj"]),
        (ClusterFlags, &["git"]),
        (LeadingOptions, &["git", "gh"]),
        (SignIn, &["gh", "glab"]),
    ],
    spellings: &[
        (
            &["git"],
            "add",
            &[("-A", "--all"), ("-f", "--force"), ("-u", "--update"), ("-p", "--patch"), ("-n", "--dry-run")],
        ),
        (
            &["git"],
            "commit",
            &[("-n", "--no-verify"), ("-a", "--all"), ("-s", "--signoff"), ("-S", "--gpg-sign"), ("-m", "--message")],
        ),
        (&["git"], "push", &[("-f", "--force"), ("-d", "--delete"), ("-u", "--set-upstream"), ("-n", "--dry-run")]),
        (&["git"], "clean", &[("-f", "--force"), ("-n", "--dry-run")]),
        (&["git"], "checkout", &[("-f", "--force")]),
        (&["git"], "rebase", &[("-i", "--interactive")]),
        (&["git"], "stash", &[("-u", "--include-untracked")]),
        (&["git"], "branch", &[("-d", "--delete"), ("-f", "--force")]),
        (
            &["gh"],
            "pr",
            &[("-B", "--base"), ("-d", "--draft"), ("-s", "--squash"), ("-r", "--rebase"), ("-m", "--merge")],
        ),
    ],
    hazards: &[
        (
            Credentials,
            &[
                "gh auth refresh,switch,logout,--show-token",
                "gh secret,secrets,secretsmanager,kv,--with-decryption !list",
                "git config,-c credential*",
                "git credential*",
                "git add .env,.env.local,.env.prod*",
            ],
        ),
        (
            SkipsCheck,
            &[
                "git commit -n",
                "git add -f",
                "git update-index --assume-unchanged,--skip-worktree",
                "git config,-c core.hooksPath*,core.hookspath*,safe.directory*,alias.*,core.sshCommand*,core.fsmonitor*",
                "git merge,rebase,pull,checkout,cherry-pick -Xtheirs,-Xours,theirs,ours,--theirs,--ours,--skip,--strategy*",
                "husky,lefthook uninstall",
            ],
        ),
        (
            Destroys,
            &[
                "git push -f,-d,+*,:*,--prune",
                "git reset --hard,--merge,HEAD~*,HEAD^*,origin/* !--soft",
                "git clean !-n !--dry-run",
                "git checkout .,--,-f,-B",
                "git checkout HEAD,HEAD~*,HEAD^* !-b",
                "git switch -f,-C,--discard-changes",
                "git restore !--staged",
                "git restore --worktree",
                "git stash drop,clear",
                "git branch -D,-f,-M",
                "git tag -d,-f",
                "git commit --amend",
                "git rebase -i,--root,--onto",
                "git rm !--cached",
                "git worktree,submodule remove,deinit -f",
                "git remote remove,rm",
                "git reflog expire,delete",
                "git gc --prune*",
                "git filter-branch,filter-repo,update-ref,prune !remote !worktree",
                "bfg",
            ],
        ),
        (StopsProcesses, &["gh run cancel"]),
        (
            Outside,
            &[
                "git config --global,--system !user.name !user.email !init.defaultBranch !--get !--list !-l !pull.rebase !push.autoSetupRemote",
            ],
        ),
        (
            Publishes,
            &[
                "gh pr merge,close,--approve", "gh repo edit,archive,--public", "gh gist,release create,upload",
                "gh api DELETE,PUT,-XDELETE,-XPUT", "git push --all,--tags,*:main,*:master",
            ],
        ),
    ],
    rows: rows! {
        "commitlint", Lint, ["✖  "], r"^✖ +(?<error>.+ \[(?<lint>[\w-]+)\])$",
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
