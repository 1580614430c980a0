//! Recognises errors that no toolchain row matches, by common habits: a program puts its own name first, or prints
//! little else, and says "usage" when the command line is at fault.

use super::signature::{Located, Nature, Signature, is_epilogue};
use super::{Call, Role, Simple, programs};
use crate::text::{has_private_text, mentions, opens_with};
use crate::toolchains::{BACKTICKS, List, UNSPLIT, lists};

pub(super) const SHELL_PREFIXES: &[&str] =
    &["zsh:", "(eval):", "bash: ", "/bin/bash: ", "/usr/bin/bash: ", "sh: ", "/bin/sh: "];
const SHORT_LINES: usize = 12;

/// The lines of a probe's output that may be complaints rather than what it was asked to show.
pub fn own_lines(output: &str, calls: &[Call], exit: Option<i32>) -> String {
    const MAX_LINES: usize = 2000;
    const MAX_COMPLAINTS: usize = 8;
    if has_private_text(output) {
        return String::new();
    }
    let programs: Vec<&str> = calls.iter().map(Call::program).collect();
    let failed = exit.is_some_and(|code| code != 0);
    let mut lines = output.lines().take(MAX_LINES).filter(|line| !line.trim().is_empty());
    let is_brief = output.len() < 1000 && (failed || opens_with(output, &["error: ", "Error: ", "fatal: "]));
    if is_brief || (output.len() < 4000 && shows_usage(output) && !calls.iter().any(|call| call.has_word("--help"))) {
        return lines.by_ref().take(SHORT_LINES).collect::<Vec<_>>().join("\n");
    }
    let is_own =
        |line: &&str| opens_with(line, SHELL_PREFIXES) || speaker(line).is_some_and(|it| programs.contains(&it));
    lines.filter(is_own).take(MAX_COMPLAINTS).collect::<Vec<_>>().join("\n")
}

fn shows_usage(text: &str) -> bool {
    text.lines().take(SHORT_LINES).any(|line| opens_with(line, &["Usage:", "usage:"]))
}

/// The program that a line names as its source, as `ls` in "ls: cannot access …". "fatal: …" counts as git.
pub(super) fn speaker(line: &str) -> Option<&str> {
    let name = line.get(..line.bytes().take(40).position(|byte| byte == b':')?)?;
    line[name.len()..].starts_with(": ").then(|| if name == "fatal" { "git" } else { programs::program_name(name) })
}

/// Adds the errors in lines that start with a call's own program name, where no toolchain row has matched.
pub fn add_own(errors: &mut Vec<Located>, text: &str, calls: &[Call], exit: Option<i32>) {
    const MAX_ADDED: usize = 3;
    let programs: Vec<&str> = calls.iter().map(Call::program).collect();
    let offset = |line: &str| line.as_ptr().addr() - text.as_ptr().addr();
    let spoken = text.lines().filter_map(|line| Some((line, speaker(line)?)));
    for (line, program) in spoken.filter(|(_, program)| programs.contains(program)).take(MAX_ADDED) {
        let is_in_line = |error: &Located| (offset(line)..=offset(line) + line.len()).contains(&error.offset);
        if errors.iter().any(|error| is_in_line(error) && error.signature.is_conclusive()) || is_epilogue(line) {
            continue;
        }
        let mut error = classified(Located::line(text, line), text);
        let own = || calls.iter().enumerate().filter(|(_, call)| call.program() == program);
        let named = own().find_map(|(at, call)| Some((at, named_word(line, call)?)));
        let Some(at) = named.map(|(at, _)| at).or(own().next().map(|(at, _)| at)) else { continue };
        let is_trouble = match error.signature.nature {
            Nature::Path => named.is_some() && !lists([List::AskIfItExists], program),
            Nature::Usage => true,
            _ if line.contains(": warning: ") || lists([List::AskIfItExists], program) => false,
            _ => sounds_like_trouble(line) || (calls[at].role == Role::Probe && exit.is_some_and(|code| code != 0)),
        };
        if is_trouble {
            let signature = &mut error.signature;
            (signature.tool, signature.call) = (program.into(), Some(at));
            signature.subject = named.filter(|_| signature.nature <= Nature::Path).map(|(_, word)| word.into());
            errors.retain(|error| !is_in_line(error));
            errors.push(error);
        }
    }
    if let Some(line) = nothing_matched(text).filter(|_| errors.is_empty())
        && let Some(at) = calls.iter().position(|call| call.role.is_check())
    {
        let signature = Signature { call: Some(at), ..Signature::new(Nature::Other, calls[at].program(), line, None) };
        errors.push(Located { signature, offset: offset(line) });
    }
}

/// The errors that the shell caused by reading the command line otherwise than it was meant. Their own words
/// blame something else: a command that does not exist, or a file with a very long name.
pub fn misread_by_the_shell(commands: &[Simple], output: &str) -> Option<Signature> {
    let is_a_command = |name: &str| commands.iter().any(|command| command.is(programs::program_name(name)));
    let ran_prose = || {
        let from_shell = output.lines().filter(|line| opens_with(line, SHELL_PREFIXES));
        from_shell.filter_map(|line| line.split_once("command not found: ")).any(|(_, name)| !is_a_command(name))
    };
    let was_one_word = |(name, value): (&str, &str)| {
        let is_bare = |command: &Simple| {
            command.words.iter().any(|word| word.strip_prefix('$') == Some(name) && !command.quoted.contains(word))
        };
        let is_used = commands.iter().any(is_bare);
        let start = &value[..value.floor_char_boundary(value.find(' ').map_or(0, |at| at + 3))];
        let is_missing = || mentions(output, &["o such file", "does not exist", "command not found"]);
        is_used && start.contains(' ') && output.contains(start) && is_missing()
    };
    let assigned = commands.iter().filter(|command| command.words.is_empty()).flat_map(|command| &command.env);
    let line = if commands.iter().any(|command| command.has_backticks) && ran_prose() {
        BACKTICKS
    } else if assigned
        .filter_map(|pair| pair.split_once('='))
        .filter(|(_, value)| !value.contains('$'))
        .any(was_one_word)
    {
        UNSPLIT
    } else {
        return None;
    };
    Some(Signature::new(Nature::Quoting, "shell", line, None))
}

/// The argument that an error line quotes.
fn named_word<'a>(line: &str, call: &'a Call) -> Option<&'a str> {
    let message = line.split_once(": ")?.1;
    let quoted: Vec<&str> = message.split(|c: char| c.is_whitespace() || ":'\"`‘’".contains(c)).collect();
    call.arguments().into_iter().find(|word| word.len() > 1 && quoted.contains(word))
}

/// Classifies an unrecognised error as a path or usage error, if its wording shows that.
pub fn classified(mut error: Located, text: &str) -> Located {
    const NO_SUCH_PATH: &[&str] =
        &["no such file or directory", "is a directory", "did not match any file", "path not in the working tree"];
    const MISUSE: &[&str] = &[
        "unknown ", "unrecogni", "invalid ", "illegal ", "unexpected ", "unsupported ", "too many ", "at most ",
        "requires ", "required",
    ];
    let line = error.signature.line.to_lowercase();
    if mentions(&line, NO_SUCH_PATH) && speaker(&line).is_some() {
        error.signature.nature = Nature::Path;
    } else if shows_usage(&text[error.offset..])
        || (mentions(&line, MISUSE) && mentions(&line, &[" flag", " option", " argument", " arg(s)", " subcommand"]))
    {
        error.signature.nature = Nature::Usage;
    }
    error
}

/// The line in which a check says that it found nothing to check, if that is about all that it says.
pub fn nothing_matched(text: &str) -> Option<&str> {
    const MAX_BYTES: usize = 600;
    let says_so = |line: &&str| {
        let found_none = opens_with(line, &["No ", "no "]) && mentions(line, &[" matched", " found"])
            || line.contains(" matched no ");
        found_none
            && mentions(line, &["test", "project", "package", "file", "target"])
            && !mentions(line, &["rror", "issue", "problem", "fix"])
    };
    if text.len() > MAX_BYTES { None } else { text.lines().find(says_so) }
}

/// Whether a short output opens a line with "error", as a program does that gave up at once.
pub fn is_only_an_error(text: &str) -> bool {
    text.lines().nth(SHORT_LINES).is_none() && text.lines().any(opens_with_error)
}

pub(super) fn opens_with_error(line: &str) -> bool {
    let label = line.split(':').next().unwrap_or(line).to_ascii_lowercase();
    label.len() < line.len() && label.split(' ').count() <= 2 && (label.ends_with("error") || label == "fatal")
}

pub fn ends_in_trouble(text: &str) -> bool {
    text.lines().rev().filter(|line| !line.trim().is_empty()).take(4).any(sounds_like_trouble)
}

pub fn sounds_like_trouble(line: &str) -> bool {
    const WORDS: &[&str] = &[
        "error", "fatal", "panic", "fail", "failed", "failure", "cannot", "can't", "couldn't", "unable", "invalid",
        "illegal", "denied", "refused", "usage",
    ];
    let line = line.to_ascii_lowercase();
    line.split(|c: char| !c.is_ascii_alphanumeric() && !"_'-/.".contains(c)).any(|word| WORDS.contains(&word))
        || mentions(&line, &["not found", "not permitted", "no such", "could not", "is not "])
}
