//! Finds the user's standing rules in prompts, and the actions that would break them.
//!
//! Nearly every "never" or "don't" in a prompt is a one-off request, a question or pasted text, so a
//! rule needs words that reach beyond the task at hand. A doubtful one goes to the inbox.

use super::sentences::{self, Sentence};
use super::{Author, admit};
use crate::error::Result;
use crate::model::{Detail, Event, Evidence, Kind, Trigger};
use crate::shell::is_known_program;
use crate::text::{Redacted, listed, opens_with, path};

/// A longer prompt is a plan or a paste, whose "always" belongs to its task.
const TYPED_PROMPT_CHARS: usize = 600;
const RULE_CHARS: usize = 240;
const RULES_PER_PROMPT: usize = 3;

const LASTING: &str = "from now on|from here on|going forward|in the future|in future|for future reference|as a rule|henceforth|\
    in this repo|in this repository|in this project|in this codebase|for this repo|for this project|ever again";
const PASSING: &str = "for now|this time|today|yet|right now|this session|this task|this pr|this branch|this change|never mind|\
    maybe|might|i think|i wonder|i guess";
pub const CONDITIONS: &str = "without|unless|before|after|until|when|whenever|if|except";
/// Verbs about how to work. "Always show the title" is about the product.
const WORKING_VERBS: &str = "use run commit push force force-push merge rebase amend squash edit modify touch change write add put keep prefer \
    ask call install import delete remove format lint test mock skip bump create sign include follow avoid stop \
    hardcode log deploy release publish document pin prefix review verify regenerate";

#[derive(Debug, PartialEq, Eq)]
enum Reading {
    Standing,
    Doubtful,
}

pub fn learn(author: &Author, event: &Event, prompt: &Redacted) -> Result<()> {
    let is_typed = prompt.len() <= TYPED_PROMPT_CHARS;
    let read =
        sentences::split(prompt).into_iter().filter_map(|sentence| Some((reading(&sentence, is_typed)?, sentence)));
    for (reading, sentence) in read.take(RULES_PER_PROMPT) {
        let mut rule = author.draft(event.scope, Kind::Preference, sentence.text.as_str().into(), Evidence::UserStated);
        rule.detail = Detail::Rule(trigger(&sentence));
        if reading == Reading::Doubtful {
            rule.hold_for_review("it may have been meant for one task only");
        }
        if let Some(admitted) = admit::admit(author, rule)? {
            author.store.add_sources(&admitted.memory, &[event.seq])?;
        }
    }
    Ok(())
}

fn reading(sentence: &Sentence, is_typed: bool) -> Option<Reading> {
    if sentence.text.len() > RULE_CHARS || sentence.is_question() || sentence.says(PASSING) {
        return None;
    }
    // In the middle of a sentence, "in the future" is about the product.
    let is_at_an_edge =
        |(start, end): &(usize, usize)| *start <= 24 || !sentence.lower[*end..].contains(char::is_alphanumeric);
    let lasting = sentence.find(LASTING).filter(|marker| is_at_an_edge(marker) || sentence.says("from now on"));
    let bare = lasting.map_or(sentence.lower.clone(), |(start, end)| {
        format!("{} {}", &sentence.lower[..start], &sentence.lower[end..])
    });
    let filler = |word: &&str| {
        listed(
            "please also and but ok okay no oh btw so remember to that note important rule new just you should must",
            word,
        )
    };
    let words: Vec<&str> =
        bare.split([' ', ',', ':', '!']).filter(|word| !word.is_empty()).skip_while(filler).collect();
    let (by_us, words) = if let ["we", rest @ ..] = &words[..] { (true, rest) } else { (false, &words[..]) };
    let (is_absolute, verb) = match words {
        ["always" | "never", "ever", verb, _, ..]
        | ["always" | "never", verb, _, ..]
        | ["don't" | "dont", "ever", verb, _, ..]
        | ["do", "not", "ever", verb, _, ..] => (true, *verb),
        ["don't" | "dont" | "only", verb, _, ..] | ["do", "not", verb, _, ..] | [verb, _, ..] => (false, *verb),
        _ => return None,
    };
    let is_about_work = listed(WORKING_VERBS, verb);
    if !is_about_work && lasting.is_none() && !by_us {
        return None;
    }
    let points_at_something = lasting.is_none() && sentence.says("this|these|those|here|there|it|them")
        || words.last().is_some_and(|word| opens_with(word, "that|this"));
    let trigger = trigger(sentence);
    let swaps_tools = trigger.forbids && trigger.instead.is_some();
    let is_firm = (lasting.is_some() && (is_about_work || is_absolute))
        || (is_absolute && is_about_work && (!by_us || trigger.forbids))
        || (by_us && swaps_tools);
    match (is_firm, is_typed) {
        (true, true) if !points_at_something => Some(Reading::Standing),
        (true, true) => Some(Reading::Doubtful),
        (true, false) => lasting.map(|_| Reading::Doubtful),
        (false, _) => {
            let looks_ahead = lasting.is_some() && sentence.says("from now on|from here on|going forward|henceforth");
            (is_typed && (looks_ahead || (is_about_work && swaps_tools))).then_some(Reading::Doubtful)
        }
    }
}

/// The commands and files that a rule is about.
pub fn trigger(sentence: &Sentence) -> Trigger {
    const AGAINST: &str =
        "never|don't|dont|do not|not|instead of|rather than|stop using|stop running|avoid|over|no longer|no more";
    let text = sentence.text.as_str();
    let Some((start, end)) = sentence.find(AGAINST) else {
        let occasion = sentence.find(CONDITIONS).map(|(_, end)| commands_in(&text[end..])).unwrap_or_default();
        return Trigger {
            instead: commands_in(text).into_iter().find(|asked| !occasion.contains(asked)),
            commands: occasion,
            ..Trigger::default()
        };
    };
    let rest = Sentence::new(&text[end..]);
    let separator = [", ", "; ", ": ", " - ", " — "]
        .iter()
        .filter_map(|mark| rest.lower.find(mark))
        .chain(rest.find("but").map(|(at, _)| at))
        .min();
    let (banned, remainder) = rest.text.split_at(separator.unwrap_or(rest.text.len()));
    let banned = Sentence::new(banned);
    let condition = banned.find(CONDITIONS).map(|(at, _)| at);
    let action = &banned.text[..condition.unwrap_or(banned.text.len())];
    let is_about_editing = banned.says("edit|modify|touch|change|write|editing|modifying");
    let files: Vec<Redacted> = if is_about_editing { files_in(action) } else { Vec::new() };
    let commands = if files.is_empty() { commands_in(action) } else { Vec::new() };
    // "Never use npm for publishing" bans less than every npm command.
    let is_narrowed = sentence.find(LASTING).is_none() && banned.says("for|in|inside") && files.is_empty();
    Trigger {
        forbids: condition.is_none() && !is_narrowed && !(commands.is_empty() && files.is_empty()),
        instead: commands_in(&text[..start]).into_iter().chain(commands_in(remainder)).next(),
        commands,
        files,
    }
}

pub fn commands_in(clause: &str) -> Vec<Redacted> {
    let is_command = |code: &&str| {
        code.starts_with("--")
            || code.split(' ').next().is_some_and(|program| {
                is_known_program(program)
                    || program.starts_with("./")
                    || (code.contains(' ') && program.bytes().all(|byte| byte.is_ascii_lowercase()))
            })
    };
    let quoted: Vec<Redacted> = clause.split('`').skip(1).step_by(2).filter(is_command).map(Redacted::new).collect();
    if !quoted.is_empty() {
        return quoted;
    }
    let lower = clause.to_ascii_lowercase().replace("force-push", "force push");
    let words: Vec<&str> = lower
        .split(' ')
        .map(|word| word.trim_matches(|c: char| ".,;:!\"'()".contains(c)))
        .filter(|word| !word.is_empty())
        .collect();
    let mut commands = Vec::new();
    for (at, word) in words.iter().enumerate() {
        let follows_verb = at == 0 || listed("use using run running call with or and plain bare", words[at - 1]);
        if (is_known_program(word) && (follows_verb || !listed("go make just task node", word)))
            || (word.starts_with("--") && commands.is_empty())
        {
            let is_part = |word: &&&str| {
                word.starts_with('-')
                    || listed(
                        "install add test run build push commit reset rebase stash clean publish update fmt ci",
                        word,
                    )
            };
            let parts = words[at + 1..].iter().take_while(is_part).copied();
            commands.push([*word].into_iter().chain(parts).collect::<Vec<_>>().join(" ").into());
        }
    }
    if commands.is_empty() {
        commands.extend(
            match words[..] {
                ["force", "push", ..] => Some("git push --force".to_owned()),
                ["push", .., "to", branch] if listed("main master develop", branch) => {
                    Some(format!("git push {branch}"))
                }
                ["push" | "pushing"] | ["you", "push"] => Some("git push".to_owned()),
                ["commit" | "committing"] | ["you" | "every" | "each" | "a", "commit"] => Some("git commit".to_owned()),
                _ => None,
            }
            .map(Redacted::from),
        );
    }
    commands
}

fn files_in(clause: &str) -> Vec<Redacted> {
    let words =
        clause.split(' ').map(|word| word.trim_matches(|c: char| "`,;:!\"'()".contains(c)).trim_end_matches('.'));
    words
        .filter(|word| word.contains(['/', '*']) || word.starts_with('.') || path::extension(word).is_some())
        .map(|word| word.trim_start_matches("./").into())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(prompt: &str) -> Option<Reading> {
        sentences::split(prompt).iter().find_map(|sentence| reading(sentence, true))
    }

    #[test]
    fn standing_rules_reach_beyond_the_task() {
        for prompt in [
            "from now on use pnpm, not npm",
            "Thanks. Going forward, don't add comments to tests.",
            "Never force push.",
            "Please always run `cargo fmt` before committing",
            "We use uv, not pip.",
            "In this repo we never edit files under gen/",
        ] {
            assert_eq!(read(prompt), Some(Reading::Standing), "{prompt}");
        }
    }

    #[test]
    fn doubtful_rules_wait() {
        for prompt in ["use yarn instead of npm", "always use the cached value here", "From now on errors are wrapped"]
        {
            assert_eq!(read(prompt), Some(Reading::Doubtful), "{prompt}");
        }
    }

    #[test]
    fn requests_questions_and_pastes_are_no_rules() {
        for prompt in [
            "don't commit yet",
            "don't touch the tests, just fix the parser",
            "never mind, commit and push",
            "should we always use pnpm?",
            "the hook never runs on merge",
            "always show the title in bold",
            "we might want to improve this in future",
            "The log says:\n```\nAlways run as root.\n```",
            "> Never use tabs.",
            "It printed \"Done. Never use tabs. Bye\" twice",
        ] {
            assert_eq!(read(prompt), None, "{prompt}");
        }
    }

    #[test]
    fn triggers_name_what_is_banned() {
        for (rule, commands, files, instead, forbids) in [
            ("from now on use pnpm, not npm", "npm", "", Some("pnpm"), true),
            ("Never run plain `npx tsc`; use `npx tsc --noEmit`.", "npx tsc", "", Some("npx tsc --noEmit"), true),
            ("Never use npm or yarn", "npm,yarn", "", None, true),
            ("never force-push", "git push --force", "", None, true),
            ("Never use --no-verify", "--no-verify", "", None, true),
            ("Never edit files in gen/ by hand", "", "gen/", None, true),
            ("Never commit without asking", "git commit", "", None, false),
            ("Always run `cargo fmt` before committing", "git commit", "", Some("cargo fmt"), false),
            ("Never commit secrets", "", "", None, false),
        ] {
            let trigger = trigger(&Sentence::new(rule));
            let found =
                (trigger.commands.join(","), trigger.files.join(","), trigger.instead.as_deref(), trigger.forbids);
            assert_eq!(found, (commands.to_owned(), files.to_owned(), instead, forbids), "{rule}");
        }
    }
}
