//! The commands that a command line starts through another program, such as `docker compose exec app …`,
//! `nix develop -c …` or `ssh host '…'`.
//!
//! Most launchers are unknown, so they are recognised by the word that hands over to the command, such as `exec`.

use crate::shell::{Place, Script, has_subcommands, is_known_program, launched, program_name};
use crate::toolchains::{List, lists};

const MOST_NESTED: usize = 3;
const MOST_STARTS: usize = 8;
/// Programs whose arguments are text or file names, and are never run.
const READERS: &[&str] = &[
    "echo", "printf", "grep", "egrep", "rg", "ag", "ack", "man", "engram", "cat", "ls", "head", "tail", "which",
    "type", "command", "git", "gh",
];
const HAND_OVERS: &[&str] = &["run", "--", "-c", "-lc", "--command", "--run", "-exec"];
const WITH_VALUE: &[&str] = &[
    "-e", "-u", "-w", "-v", "-p", "-n", "-o", "--env", "--env-file", "--user", "--workdir", "--volume", "--name",
    "--network", "--platform",
];

/// The words of every command that `words` may run: itself first, then those behind each launcher.
pub(super) fn commands_in(words: &[String]) -> Vec<Vec<String>> {
    let mut found = Vec::new();
    collect(words, MOST_NESTED, &mut found);
    found
}

fn collect(words: &[String], depth: usize, found: &mut Vec<Vec<String>>) {
    // `sudo`, `npx` and `uv run` are known launchers, and a rule may be about them or about what they start.
    let inner = launched(words);
    found.extend((0..=words.len() - inner.len()).map(|start| words[start..].to_vec()));
    let Some(mut rest) = handed_over(inner).filter(|_| depth > 0) else { return };
    let mut skips_target = lists([List::RunElsewhere], program_name(&inner[0]));
    while let [word, later @ ..] = rest
        && found.len() < MOST_NESTED * MOST_STARTS
    {
        if word.starts_with('-') {
            rest = later.get(usize::from(WITH_VALUE.contains(&word.as_str()))..).unwrap_or_default();
            continue;
        }
        let program = program_name(word);
        if std::mem::take(&mut skips_target) {
            rest = later;
        } else if word.contains(' ') {
            let line = Script::read(&word.as_str().into(), &Place::default());
            return line.commands.iter().for_each(|command| collect(&command.words, depth - 1, found));
        } else if is_known_program(program) || READERS.contains(&program) || runs_its_operand(program_name(&inner[0])) {
            return collect(rest, depth - 1, found);
        } else {
            // It may be the program, or an argument of the launcher, as in `aws-vault exec prod terraform apply`.
            found.push(rest.to_vec());
            rest = later;
        }
    }
}

/// Whether a program runs its operand, with no word between.
fn runs_its_operand(program: &str) -> bool {
    matches!(program, "ssh" | "xargs" | "watch") || (lists([List::Interpreters], program) && !has_subcommands(program))
}

/// The words after the one with which a launcher hands over, if the command is one.
fn handed_over(words: &[String]) -> Option<&[String]> {
    let (first, rest) = words.split_first()?;
    let program = program_name(first);
    if READERS.contains(&program) {
        return None;
    }
    if runs_its_operand(program) {
        // `python -c` and `node -e` are given code in their own language.
        let is_given_code = !["ssh", "xargs", "sh", "bash", "zsh"].contains(&program) && rest.first()?.starts_with('-');
        return (!is_given_code).then_some(rest);
    }
    // To a known program, `run` and `--` mean something of its own: `cargo run -- npm` starts no npm.
    let may_launch = !is_known_program(program) || lists([List::RunElsewhere], program);
    let at = rest.iter().position(|word| word == "exec" || (may_launch && HAND_OVERS.contains(&word.as_str())))?;
    Some(&rest[at + 1..])
}
