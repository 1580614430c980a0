//! The commands that a rule names, quoted or not.

use super::git;
use crate::learn::rules::words::{Word, is_program, skip};
use crate::model::{Act, Command};
use crate::shell::has_subcommands;
use crate::text::Redacted;
use crate::toolchains::{List, lists, ruled_out_by};

const RUNNING: &[&str] = &[
    "use", "using", "run", "running", "call", "calling", "execute", "executing", "invoke", "do", "type", "pass",
    "passing", "add", "try",
];
const ARTICLES: &[&str] = &["the", "a", "an", "any"];
/// Words that end an unquoted command.
const GRAMMAR: &[&str] = &[
    "or", "and", "nor", "to", "for", "in", "on", "with", "from", "as", "at", "by", "of", "into", "inside", "outside",
    "against", "via", "that", "which", "it", "so", "instead", "directly", "alone", "only", "always", "now", "command",
    "commands", "flag", "flags", "option", "is", "are", "the", "a", "an", "any", "your", "my", "our", "this",
];
const MAX_PLAIN_WORDS: usize = 3;

pub fn acts(words: &[Word]) -> Option<Vec<Act>> {
    let (mut commands, rest) = leading(skip(words, RUNNING));
    match rest {
        [] => {}
        [to, install, things @ ..]
            if to.is(&["to", "for"])
                && install.is(&["install", "installing", "installs"])
                && is_general_purpose(things) =>
        {
            commands.iter_mut().for_each(|command| command.words = format!("{} install", command.words).into());
        }
        [to, named @ ..] if to.is(&["to", "on"]) && commands.iter().all(|it| it.words.starts_with("git push")) => {
            let on_each = |branch: &str| {
                commands.iter().map(|it| Command { branch: Some(branch.into()), ..it.clone() }).collect::<Vec<_>>()
            };
            commands = git::branches(named)?.into_iter().flat_map(on_each).collect();
        }
        _ => return None,
    }
    (!commands.is_empty()).then(|| commands.into_iter().map(git::with_branch).map(Act::Run).collect())
}

/// The list of commands with which the words start, and the words after it.
pub fn leading(mut words: &[Word]) -> (Vec<Command>, &[Word]) {
    let mut commands = Vec::new();
    while let Some((command, rest)) = one(words) {
        commands.push(command);
        words = rest;
        match rest {
            [or, more @ ..] if or.is(&["or", "nor", "and"]) && one(skip(more, RUNNING)).is_some() => {
                words = skip(more, RUNNING)
            }
            _ => break,
        }
    }
    (commands, words)
}

fn one(words: &[Word]) -> Option<(Command, &[Word])> {
    let words = skip(words, ARTICLES);
    let named = skip(words, &["bare", "plain", "raw"]);
    // "Commit with --no-verify"
    let git_verb = || {
        git::subcommand(named)
            .filter(|(_, rest)| matches!(rest, [with, flag, ..] if with.is(&["with"]) && flag.is_flag()))
    };
    let (mut line, mut rest) = spelled(named).or_else(git_verb)?;
    rest = skip(rest, &["command", "commands", "flag", "option"]);
    // "pytest with -x", "--frozen-lockfile to pnpm install"
    if let [with, more @ ..] = rest
        && with.is(&["with", "to", "on", "for", "in"])
    {
        let more = skip(skip(more, RUNNING), ARTICLES);
        match spelled(more).or_else(|| git::subcommand(more)) {
            Some((other, after)) if other.starts_with('-') != line.starts_with('-') => {
                line = if line.starts_with('-') { format!("{other} {line}") } else { format!("{line} {other}") };
                rest = skip(after, &["command", "commands", "flag", "option"]);
            }
            _ => {}
        }
    }
    // A short flag alone is no trigger, since it means something different to each program.
    if line.starts_with('-') && !line.starts_with("--") {
        return None;
    }
    let after = skip(rest, &["directly", "alone"]);
    let is_bare = named.len() < words.len() || after.len() < rest.len();
    Some((Command { is_bare, ..Command::new(&git::in_full(&line)) }, after))
}

fn spelled(words: &[Word]) -> Option<(String, &[Word])> {
    let (first, rest) = words.split_first()?;
    if first.is_code() {
        return Some((quoted(&first.text)?, rest));
    }
    if first.is_flag() {
        return Some((first.text.clone(), rest));
    }
    if is_task_name(&first.text) {
        return Some((first.text.clone(), rest));
    }
    if !first.is_program() && !first.text.starts_with("./") {
        return None;
    }
    let length = rest.iter().take_while(|word| !word.is_code() && !word.is(GRAMMAR)).count();
    let (arguments, rest) = rest.split_at(length);
    // "python 2 syntax" and "docker images larger than a gigabyte" are prose.
    let is_number = |word: &Word| word.text.starts_with(|c: char| c.is_ascii_digit());
    let plain_words = arguments.iter().filter(|word| !word.is_flag()).count();
    if plain_words > MAX_PLAIN_WORDS || arguments.first().is_some_and(is_number) {
        return None;
    }
    let program = if first.is_program() { &first.lower } else { &first.text };
    let line: Vec<&str> =
        [program].into_iter().chain(arguments.iter().map(|word| &word.text)).map(String::as_str).collect();
    Some((line.join(" "), rest))
}

/// Quoted text as a command, without its placeholders. `None` for code, a pipeline or a variable's value.
fn quoted(code: &str) -> Option<String> {
    let is_placeholder = |word: &&str| word.starts_with(['<', '[']) || matches!(*word, "..." | "…");
    let words: Vec<&str> = code.split_whitespace().filter(|word| !is_placeholder(word)).collect();
    let program = *words.first()?;
    let is_name = program.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
    let is_script = program.starts_with("./") || program.ends_with(".sh");
    let is_simple = !words.iter().any(|word| word.contains(['|', '&', ';', '(', '$', '>', '"', '\'', '{']));
    (is_simple && (is_name || is_script || is_task_name(program) || is_program(program) || program.starts_with('-')))
        .then(|| words.join(" "))
}

/// `db:reset`, `migrate:fresh`
fn is_task_name(word: &str) -> bool {
    let is_part = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_lowercase())
            && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'))
    };
    word.contains(':') && word.split(':').all(is_part)
}

/// What breaks "pass --noEmit", given the condition "when you run tsc".
pub fn without_required_flag(wish: &[Word], condition: &[Word]) -> Option<Act> {
    let (flag, (when, occasion)) = (only_a_flag(wish)?, condition.split_first()?);
    let (commands, rest) = leading(skip(skip(occasion, &["you", "we"]), RUNNING));
    let ([command], []) = (&commands[..], rest) else { return None };
    when.is(&["when", "whenever"])
        .then(|| without_its_flags(&Command::new(&format!("{} {flag}", command.words))).pop())?
}

/// The flag that the words name, if they name nothing else.
pub fn only_a_flag(words: &[Word]) -> Option<Redacted> {
    match skip(skip(words, RUNNING), ARTICLES) {
        [flag, rest @ ..]
            if flag.is_flag() && !flag.text.contains(' ') && skip(rest, &["flag", "option"]).is_empty() =>
        {
            Some(flag.text.as_str().into())
        }
        _ => None,
    }
}

/// Whether the words after "use pnpm" leave the choice unrestricted, as "for everything" does.
pub fn is_general_purpose(words: &[Word]) -> bool {
    const GENERAL: &[&str] = &[
        "for", "as", "to", "the", "our", "all", "everything", "only", "always", "now", "instead", "python", "js",
        "node", "javascript", "package", "packages", "management", "manager", "dependency", "dependencies", "deps",
        "install", "installs", "installing", "and", "scripts",
    ];
    skip(words, GENERAL).is_empty()
}

/// What breaks "always use `git commit -s`".
pub fn without_its_flags(asked: &Command) -> Vec<Act> {
    let (flags, rest): (Vec<&str>, Vec<&str>) = asked.words.split(' ').partition(|word| word.starts_with('-'));
    // It is the safer way to force a push, and nobody wants every push forced.
    if flags == ["--force-with-lease"] {
        return vec![Act::Run(Command::new("git push --force"))];
    }
    // A word after a flag may be its value, as in `python -m pytest`.
    if rest.is_empty() || !asked.words.starts_with(&rest.join(" ")) {
        return Vec::new();
    }
    // "Always run cargo with --locked" cannot mean `cargo fmt`.
    if rest.len() == 1 && has_subcommands(rest[0]) && !lists([List::TaskRunners], rest[0]) {
        return Vec::new();
    }
    let lacking = |flag: &str| Act::Run(Command { lacking: Some(flag.into()), ..Command::new(&rest.join(" ")) });
    flags.into_iter().map(lacking).collect()
}

/// The commands that choosing a package manager forbids: "use pnpm" rules out `npm install` and the like.
pub fn rivals_of(chosen: &[Redacted]) -> Vec<Act> {
    let is_chosen = |program: &str| chosen.iter().any(|own| **own == *program);
    ruled_out_by(is_chosen).into_iter().map(|words| Act::Run(Command::new(words))).collect()
}
