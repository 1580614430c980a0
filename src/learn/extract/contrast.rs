//! The smallest difference between a call that failed and one that went through.

use super::retry::shares_an_operand;
use crate::model::{Change, Part};
use crate::shell::{Call, Nature, Signature, instead_of_gnu_option};
use crate::text::{Redacted, mentions, path};

/// A longer command is not told whole, since most of it will be arguments that no later session has.
const RECIPE_CHARS: usize = 140;

/// The change that the error alone implies, with no retry to compare. "unknown flag: --stat" implies dropping `--stat`.
pub fn implied(wrong: &Call, error: &Signature) -> Option<Change> {
    if error.nature == Nature::Quoting {
        return Some(Change::new(Part::Quoting, wrong, &[], &[]));
    }
    let (subject, flag) = (error.subject.as_deref()?, named_flag(wrong, error));
    let (part, dropped) = match error.nature {
        _ if took_text_for_a_flag(wrong, error) => return None,
        Nature::Usage if error.line.contains(".gitignore") && wrong.program() == "git" => (Part::Arguments, subject),
        Nature::Usage => (Part::Arguments, flag.as_deref().or(named_field(wrong, subject))?),
        Nature::Path if wrong.has_word(subject) && wrong.program() != "git" => (Part::Arguments, subject),
        _ if error.missing_program().is_some()
            && [wrong.wrapper.as_deref(), Some(wrong.first_word())].contains(&Some(subject)) =>
        {
            (Part::Program, subject)
        }
        _ => return None,
    };
    Some(Change::new(part, wrong, &[dropped], &[]))
}

/// The change that turns the failed call `wrong` into `right`. `None` if they differ only in files, names or messages.
/// `was_gradual` says that other errors came between them, so several changes were needed together.
pub fn between(wrong: &Call, right: &Call, error: &Signature, was_gradual: bool) -> Option<Change> {
    let change = match error.nature {
        _ if took_text_for_a_flag(wrong, error) => None,
        Nature::Quoting => implied(wrong, error),
        Nature::Path if error.subject.is_some() => of_path(wrong, right, error),
        Nature::Path => of_one_place(wrong, right, error),
        _ => {
            let mut changes: Vec<Change> = [
                of_program(wrong, right, error),
                of_variables(wrong, right),
                of_one_place(wrong, right, error).or_else(|| of_arguments(wrong, right, error)),
                of_directory(wrong, right, error),
            ]
            .into_iter()
            .flatten()
            .collect();
            // With the same folder, a `cd` can matter only where the shell's own is not known.
            if changes.len() > 1 && wrong.dir == right.dir {
                changes.retain(|change| change.part != Part::Directory);
            }
            choose(changes, wrong, right, error, was_gradual)
        }
    }?;
    let is_known_whole = !change.dropped.iter().chain(&change.added).any(|word| word.contains('…'));
    is_known_whole.then(|| Change { right: right.with_dir().into(), ..change })
}

/// Picks one of several differences: the one that the error names, or else the whole new command (a "recipe").
fn choose(
    mut changes: Vec<Change>,
    wrong: &Call,
    right: &Call,
    error: &Signature,
    was_gradual: bool,
) -> Option<Change> {
    if changes.len() <= 1 {
        return changes.pop();
    }
    let form_changes = changes.iter().filter(|change| change.part != Part::Arguments).count();
    // A retry that drops a flag gives no recipe: `cd web && pnpm test` for `pnpm --filter web test` suits one package.
    let keeps_flags = wrong.flags().iter().all(|flag| wrong.is_cosmetic(flag) || right.has_word(flag));
    let can_be_told = form_changes > 1 && keeps_flags && right.with_dir().len() <= RECIPE_CHARS && !right.is_abridged();
    let recipe = can_be_told.then(|| Change::new(Part::Whole, wrong, &[], &[]));
    let named = changes.into_iter().find(|change| is_named(change, wrong, error));
    if was_gradual { recipe.or(named) } else { named.or(recipe) }
}

/// Whether the error itself points at what changed.
pub fn is_named(change: &Change, wrong: &Call, error: &Signature) -> bool {
    let subject = error.subject.as_deref().unwrap_or_default();
    match change.part {
        Part::Program => change.dropped.iter().any(|name| name.split(' ').any(|word| word == subject)),
        Part::Variable => change
            .added
            .iter()
            .filter_map(|pair| pair.split('=').next())
            .any(|name| error.line.contains(name) || (name.ends_with("PATH") && error.nature == Nature::Missing)),
        Part::Arguments => implied(wrong, error).is_some_and(|implied| implied.dropped == change.dropped),
        Part::Quoting | Part::Arity | Part::Whole => true,
        Part::Directory => error.nature == Nature::Path,
    }
}

/// The change that fixed a missing path: running from another folder, giving the file's real place, or else leaving the
/// path out.
fn of_path(wrong: &Call, right: &Call, error: &Signature) -> Option<Change> {
    let subject = error.subject.as_deref()?;
    let is_same_file = |word: &&str| *word != subject && path::file_name(word) == path::file_name(subject);
    let found = right.operands().into_iter().find(is_same_file);
    let was_elsewhere = if wrong.has_word(subject) {
        let has_moved = right.after_cd || right.dir != wrong.dir || right.has_word("-C");
        // After `cd web`, `web/a.ts` is missing and `a.ts` is found.
        let lacks_a_folder = |word: &str| subject.strip_suffix(word).is_some_and(|folder| !word.starts_with(folder));
        (has_moved && right.has_word(subject)) || found.is_some_and(lacks_a_folder)
    } else {
        !right.after_cd || right.dir.ends_with(subject)
    };
    if was_elsewhere && !path::is_outside(subject) {
        return Some(Change::of_directory(wrong, &wrong.dir, &[]));
    }
    let left_out = implied(wrong, error)
        .filter(|_| !right.has_word(subject) && (found.is_some() || !path::is_outside(subject)))?;
    Some(Change { added: found.map(Redacted::new).into_iter().collect(), ..left_out })
}

/// A change of folder, unless the error is about a path on the command line, which may simply have been wrong.
fn of_directory(wrong: &Call, right: &Call, error: &Signature) -> Option<Change> {
    let mut paths =
        wrong.operands().into_iter().filter(|word| word.contains('/')).map(|it| it.trim_matches(['.', '/']));
    let names_a_path = paths.any(|path| !path.is_empty() && error.line.contains(path));
    // Git works alike in every folder of a repository, so a pass elsewhere was in another one, such as a submodule's.
    let has_moved =
        !names_a_path && wrong.program() != "git" && (wrong.dir != right.dir || (right.after_cd && !wrong.after_cd));
    let target: &[&str] = if right.dir.is_empty() || path::is_outside(&right.dir) { &[] } else { &[&right.dir] };
    has_moved.then(|| Change::of_directory(wrong, &wrong.dir, target))
}

fn of_program(wrong: &Call, right: &Call, error: &Signature) -> Option<Change> {
    if let Some(wrapper) = wrong.wrapper.as_deref().filter(|wrapper| error.missing_program() == Some(wrapper)) {
        let other: Vec<&str> = right.wrapper.as_deref().into_iter().collect();
        return Some(Change::new(Part::Program, wrong, &[wrapper], &other));
    }
    let is_wrapped = right.words.len() > wrong.words.len();
    let keeps_the_rest = right.words.ends_with(&wrong.words[1..]) && (is_wrapped || error.missing_program().is_some());
    // The leading words that identify the program. With equal heads, these are the launcher and the program.
    let start = |call: &Call| match call.words.len().checked_sub(wrong.words.len()) {
        // `bun test` and `bun run test` have one head, and are two programs.
        _ if wrong.head() == right.head() && wrong.name() != right.name() => call.typed_head().join(" "),
        _ if wrong.head() == right.head() => call.words[..=call.launcher().len()].join(" "),
        Some(extra) if keeps_the_rest => call.words[..=extra].join(" "),
        _ if right.words.last().is_some_and(|word| **word == *wrong.words.join(" ")) => call.to_string(),
        _ => call.launcher().iter().map(Redacted::to_string).chain([call.name()]).collect::<Vec<_>>().join(" "),
    };
    let (old, new) = (start(wrong), start(right));
    if old == new {
        return None;
    }
    // `python -m pytest` became `python3 -m pytest`: only the first word is the mistake.
    match old.split_once(' ').zip(new.split_once(' ')) {
        Some(((old, rest), (new, same))) if rest == same && error.missing_program().is_some() => {
            Some(Change::new(Part::Program, wrong, &[old], &[new]))
        }
        _ => Some(Change::new(Part::Program, wrong, &[&old], &[&new])),
    }
}

fn of_variables(wrong: &Call, right: &Call) -> Option<Change> {
    let added: Vec<&str> = right.env.iter().filter(|pair| !wrong.env.contains(pair)).map(Redacted::as_str).collect();
    (!added.is_empty()).then(|| Change::new(Part::Variable, wrong, &[], &added))
}

/// A change of the arguments that looks like another job, were it not the only difference: a flag with a file
/// (`docker build -f deploy/Dockerfile`), the project to build (`dotnet build Shop.sln`), or another target.
fn of_one_place(wrong: &Call, right: &Call, error: &Signature) -> Option<Change> {
    if wrong.head() != right.head() || wrong.is_a_plain_look_up() || implied(wrong, error).is_some() {
        return None;
    }
    let is_plain = |word: &str| !word.starts_with('-') && !Call::is_free_text(word);
    let without_digits = |word: &str| word.replace(|c: char| c.is_ascii_digit(), "");
    let (before, dropped, added) = wrong.difference(right);
    let with_flag = |call: &Call, word: &str| match before.last().filter(|flag| flag.starts_with('-')) {
        Some(flag) => format!("{flag} {}", call.spelled(word)),
        None => call.spelled(word),
    };
    let (dropped, added) = match (dropped, added) {
        ([], [flag, value]) if flag.starts_with('-') && !right.is_cosmetic(flag) && is_plain(value) => {
            (None, format!("{flag} {}", right.spelled(value)))
        }
        ([], [word]) if is_plain(word) && (word.starts_with('+') || error.is_about_the_folder()) => {
            (None, right.spelled(word))
        }
        ([old], [new]) if wrong.role.is_check() && !old.starts_with('-') && !new.starts_with('-') => {
            let is_a_value = before.last().is_some_and(|flag| flag.starts_with('-'));
            let is_meant = error.quotes(old) || (is_a_value && without_digits(old) == without_digits(new));
            is_meant.then(|| (Some(with_flag(wrong, old)), with_flag(right, new)))?
        }
        _ => return None,
    };
    Some(Change::new(Part::Arguments, wrong, dropped.as_deref().as_slice(), &[&added]))
}

fn of_arguments(wrong: &Call, right: &Call, error: &Signature) -> Option<Change> {
    if wrong.head() != right.head() {
        return None;
    }
    let (dropped, added) = (only_in(wrong, right), only_in(right, wrong));
    let is_flag = |word: &&str| word.starts_with('-');
    let [dropped, added] = [&dropped, &added].map(|words| words.iter().map(String::as_str).collect::<Vec<_>>());
    let [dropped_flags, added_flags] =
        [&dropped, &added].map(|words| words.iter().copied().filter(is_flag).collect::<Vec<_>>());
    if let Some(implied) = implied(wrong, error).filter(|implied| implied.part == Part::Arguments) {
        let named = implied.dropped[0].as_str();
        if named_flag(right, error).is_some() || (named_field(right, named).is_some()) {
            return None;
        }
        // Name a replacement only if exactly one new flag appeared. With several, it is unknown which one replaced it.
        let (old, mut new) = (wrong.flags(), right.flags());
        let others_stayed = old.iter().all(|flag| flag == named || new.contains(flag));
        new.retain(|flag| !old.contains(flag) && !right.is_cosmetic(flag));
        let is_one_cluster = new.len() == 1 || (added_flags.len() == 1 && new.len() <= 3);
        let replacement = match &new[..] {
            _ if !(named.starts_with('-') && others_stayed && is_one_cluster) => None,
            // A later search for something else has flags of its own.
            _ if wrong.is_a_plain_look_up() && !shares_an_operand(wrong, right) => None,
            _ if instead_of_gnu_option(|| wrong.program().to_owned(), named).is_some() => None,
            [] => None,
            // The value of `--glob=*.rs` for `--include=*.rs` is the caller's. That of `-Doptimize=Safe` for `-Dsafe` is
            // part of the fix.
            [flag] if dropped == [named] => {
                added_flags.iter().copied().find(|word| word.starts_with(&format!("{flag}="))).or(Some(flag))
            }
            [flag] => Some(flag.as_str()),
            _ => added_flags.first().copied(),
        };
        return Some(Change { added: replacement.map(Redacted::new).into_iter().collect(), ..implied });
    }
    let has_too_many = error.nature == Nature::Usage
        && mentions(&error.line, &["unexpected argument", "at most", "too many"])
        && positionals(right) == 1
        && positionals(wrong) > 1
        && right.full_name() == right.name()
        && !added_flags.contains(&"--");
    if has_too_many {
        return Some(Change::new(Part::Arity, wrong, &[], &[]));
    }
    // If operands changed too, they may be the fix of an unclassified error, or the reason why a flag was left out. More
    // than two changed flags make it a different command.
    let has_other_operands = dropped.len() > dropped_flags.len() || added.len() > added_flags.len();
    let is_one_change = (1..=2).contains(&dropped_flags.len().max(added_flags.len()));
    (is_one_change && !(has_other_operands && (error.nature == Nature::Other || added_flags.is_empty())))
        .then(|| Change::new(Part::Arguments, wrong, &dropped_flags, &added_flags))
}

/// The arguments of `call` that `other` lacks. A new value comes with the flag before it, and prose is left out.
fn only_in(call: &Call, other: &Call) -> Vec<String> {
    let (own, theirs) = (call.arguments(), other.arguments());
    let is_new = |word: &str| !theirs.contains(&word) && !call.is_cosmetic(word) && !Call::is_free_text(word);
    let mut found: Vec<String> = Vec::new();
    for (at, word) in own.iter().enumerate().filter(|(_, word)| is_new(word)) {
        let flag =
            at.checked_sub(1).map(|before| own[before]).filter(|before| before.starts_with('-') && *before != "--");
        let is_a_file = word.contains('/') && !word.starts_with('@')
            || path::extension(word).is_some() && !matches!(flag.unwrap_or_default(), "-c" | "--config" | "-p");
        // What follows a search tool's short flag is its pattern.
        let takes_value = |flag: &&str| {
            !flag.contains('=')
                && !call.is_cosmetic(flag)
                && (!call.is_a_plain_look_up() || flag.starts_with("--") || word.is_empty())
        };
        match flag.filter(takes_value).filter(|_| !word.starts_with('-') && !is_a_file) {
            Some(flag) => {
                found.retain(|earlier| earlier != flag);
                found.push(format!("{flag} {}", call.spelled(word)));
            }
            None => found.push(call.spelled(word)),
        }
    }
    found
}

/// How many arguments are neither a flag nor the value of a short one, as `shop` is in `-p shop`.
fn positionals(call: &Call) -> usize {
    let arguments = call.arguments();
    let follows_a_flag = |at: usize| at > 0 && arguments[at - 1].len() == 2 && arguments[at - 1].starts_with('-');
    (0..arguments.len()).filter(|at| !arguments[*at].starts_with('-') && !follows_a_flag(*at)).count()
}

fn named_flag(call: &Call, error: &Signature) -> Option<String> {
    call.flags().into_iter().find(|flag| error.names(flag))
}

/// Whether quoted text was parsed as a flag, as in `grep "--force"`. The agent did not think that such a flag exists.
fn took_text_for_a_flag(call: &Call, error: &Signature) -> bool {
    let Some(refused) = error.subject.as_deref().filter(|_| error.nature == Nature::Usage) else { return false };
    let mut texts = call.quoted.iter().filter(|word| word.starts_with('-') && !word.contains('='));
    texts.any(|text| text.trim_start_matches('-').starts_with(refused.trim_start_matches('-')))
}

/// Finds `subject` among the comma-separated values of a long flag, such as `body` in `--json title,body`.
fn named_field<'a>(call: &'a Call, subject: &str) -> Option<&'a str> {
    let values =
        call.words.array_windows().filter(|[flag, _]| flag.starts_with("--") && flag.len() > 2 && !flag.contains('='));
    values.flat_map(|[_, value]| value.split(',')).find(|field| *field == subject)
}
