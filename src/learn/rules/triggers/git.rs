//! Git in the words that people use for it: "push to main", "amend commits", "open PRs against release".

use crate::learn::rules::words::{Word, find, opening, skip};
use crate::model::{Act, Command};

/// Phrases for a git action, each with the commands that perform it.
const VERBS: [(&[&str], &str); 12] = [
    (
        &[
            "force push", "force-push", "force pushing", "force-pushing", "force pushes", "force-pushes",
            "use force push", "git push force",
        ],
        "git push --force,git push --force-with-lease",
    ),
    (&["push", "pushing", "pushes"], "git push"),
    (&["commit", "committing", "commits", "make commits"], "git commit"),
    (&["amend", "amending"], "git commit --amend"),
    (&["rebase", "rebasing"], "git rebase"),
    (&["stash", "stashing"], "git stash"),
    (&["hard reset", "reset hard"], "git reset --hard"),
    (&["merge prs", "merge pull requests", "merge a pr", "merge the pr", "merging prs"], "gh pr merge"),
    (&["merge", "merging"], "git merge"),
    (
        &[
            "open prs", "open a pr", "open pull requests", "open a pull request", "opening a pr", "opening prs",
            "create prs", "create a pr", "create pull requests", "create a pull request", "creating a pr",
            "creating prs",
        ],
        "gh pr create",
    ),
    (
        &[
            "skip hooks", "skip the hooks", "skip git hooks", "skip pre-commit hooks", "skip the pre-commit hook",
            "bypass hooks", "bypass the hooks", "bypass git hooks", "bypass pre-commit hooks",
            "bypass the pre-commit hook",
        ],
        "--no-verify",
    ),
    (&["use worktrees", "create worktrees"], "git worktree add"),
];
const USUAL_BRANCHES: &[&str] =
    &["main", "master", "develop", "dev", "trunk", "release", "production", "prod", "staging", "stable"];
/// Objects and adverbs that leave the verb's meaning whole.
const IDLE: &[&str] = &["directly", "straight", "anything", "any", "changes", "code", "commits", "work"];

pub fn acts(words: &[Word]) -> Option<Vec<Act>> {
    let (mut lines, mut rest) = (Vec::new(), skip(words, &["direct", "directly"]));
    loop {
        let (length, commands) = verb(rest)?;
        lines.extend(commands.split(','));
        rest = skip(&rest[length..], IDLE);
        match rest {
            [or, more @ ..] if or.is(&["or", "nor"]) => rest = more,
            _ => break,
        }
    }
    let mut acts = Vec::new();
    match rest {
        [with, flag] if with.is(&["with"]) && lines == [flag.text.as_str()] => acts.push(Command::new(&flag.text)),
        [] => acts.extend(lines.iter().map(|line| Command::new(line))),
        [file] if lines == ["git commit"] && file.is_path() => {
            acts.push(Command::new(&format!("git add {}", file.text)))
        }
        // Rebasing onto a branch does not change that branch.
        [to, named @ ..] if to.is(&["to", "on", "into", "onto", "against"]) && !lines.contains(&"git rebase") => {
            for branch in branches(named)? {
                acts.extend(lines.iter().map(|line| Command { branch: Some(branch.into()), ..Command::new(line) }));
            }
        }
        _ => return None,
    }
    Some(acts.into_iter().map(Act::Run).collect())
}

fn verb(words: &[Word]) -> Option<(usize, &'static str)> {
    VERBS.into_iter().find_map(|(phrases, commands)| Some((opening(words, phrases)?, commands)))
}

pub fn branches(words: &[Word]) -> Option<Vec<&str>> {
    let is_called_a_branch = words.iter().any(|word| word.is(&["branch", "branches"]));
    let mut names = Vec::new();
    for word in words.iter().filter(|word| !word.is(&["the", "or", "and", "branch", "branches", "directly"])) {
        let text = if word.is_code() { &word.text } else { &word.lower };
        let name = text.trim_start_matches("origin/");
        if name.split('/').all(|part| USUAL_BRANCHES.contains(&part)) {
            names.extend(name.split('/'));
        } else if word.is_code() && (is_called_a_branch || !matches!(name, "origin" | "upstream")) {
            names.push(name);
        } else {
            return None;
        }
    }
    (!names.is_empty()).then_some(names)
}

/// The git command that the first words stand for, and the words after them.
pub fn subcommand(words: &[Word]) -> Option<(String, &[Word])> {
    let (length, command) = verb(words).filter(|(_, commands)| !commands.contains(','))?;
    Some((command.to_owned(), &words[length..]))
}

/// Expands shorthand such as "git amend" into the real command.
pub fn in_full(line: &str) -> String {
    match line {
        "git amend" => "git commit --amend",
        "git force push" | "git force-push" => "git push --force",
        _ => line,
    }
    .to_owned()
}

/// Turns `git push origin main` into a trigger on any push to `main`, however it is spelled.
pub fn with_branch(command: Command) -> Command {
    match command.words.split(' ').collect::<Vec<_>>()[..] {
        ["git", "push", "origin", branch] if !branch.starts_with('-') => {
            Command { branch: Some(branch.into()), ..Command::new("git push") }
        }
        _ => command,
    }
}

/// What breaks "always sign off commits" or "always open PRs as drafts".
pub fn requirement(words: &[Word]) -> Option<Act> {
    const FLAGS: [(&[&str], &str, &str); 2] = [
        (
            &["sign off commits", "sign off your commits", "sign off on commits", "sign-off commits"],
            "git commit",
            "--signoff",
        ),
        (&["open prs as drafts", "open prs as draft", "open draft prs", "create draft prs"], "gh pr create", "--draft"),
    ];
    let (_, command, flag) = FLAGS.into_iter().find(|(phrases, ..)| find(words, phrases) == Some((0, words.len())))?;
    Some(Act::Run(Command { lacking: Some(flag.into()), ..Command::new(command) }))
}
