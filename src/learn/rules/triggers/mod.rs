//! Reads what triggers a rule from its words. Pure.
//!
//! A ban gets a trigger only if all of its words are understood, since an unknown word may narrow it, as in "never use
//! sed to edit files". A ban with a condition gives a reminder at its command, and does not forbid it.

mod commands;
mod content;
mod git;
#[cfg(test)]
mod tests;

use super::phrases::is_negative;
use super::words::{self, Word, clauses, find, remove, skip};
use crate::learn::sentences::{self, Sentence};
use crate::model::stance::{EVERYWHERE, FROM_NOW_ON, HERE};
use crate::model::{Act, Command, Rule, Tag, TagKind, Trigger};
use crate::text::Redacted;

/// The version of this parser. Raise it when the same text would give other triggers, so stored rules are read again.
pub const READING: u32 = 2;
const MAX_TRIGGERS: usize = 16;

const AGAINST: &[&str] = &[
    "never", "don't", "dont", "do not", "not", "no", "no longer", "no more", "mustn't", "shouldn't", "avoid", "stop",
    "quit", "instead of", "rather than",
];
const CONDITIONS: &[&str] =
    &["without", "unless", "before", "after", "until", "when", "whenever", "if", "except", "while", "during", "once"];
/// Words that stress a rule and leave its reach as it is.
const EMPHASIS: &[&str] = &[
    "ever again", "ever", "next time", "at all", "anymore", "any more", "again", "please", "anywhere", "here",
    "for anything", "by hand", "manually", "yourself", "under any circumstances", "for any reason", "no matter what",
];
/// What may come before "never" without making someone else its subject.
const ADDRESS: &[&str] = &[
    "you", "we", "i", "should", "must", "can", "do", "and", "but", "also", "so", "just", "ok", "okay", "no", "hey",
    "remember", "note", "important", "critical", "rule", "that", "to", "told", "said", "agents", "claude", "let's",
    "always", "absolutely",
];
const FOR: &[&str] =
    &["use", "uses", "using", "run", "prefer", "pass", "are on", "switch to", "stick to", "stick with"];

/// Sets the rule's triggers from its text, or from the commands and files that were given with it.
pub fn read(rule: &mut Rule, text: &str) {
    let mut found = Parsed::default();
    let has_exception = Sentence::new(text).says(&["unless", "except", "only if", "only when"]);
    for sentence in text.lines().flat_map(sentences::split_line) {
        found.read_sentence(&sentence.replace('’', "'"), has_exception);
    }
    if !found.names_banned_tool {
        found.add(commands::rivals_of(&found.sole_choices), true);
    }
    if !rule.given.is_empty() {
        found.take_given(&rule.given, text);
    }
    found.triggers.truncate(MAX_TRIGGERS);
    (rule.reading, rule.triggers, rule.asks_for) = (READING, found.triggers, found.asks_for);
    rule.harm = super::harm::of(rule, text);
}

#[derive(Default)]
struct Parsed {
    triggers: Vec<Trigger>,
    asks_for: Vec<Redacted>,
    /// Programs that are asked for with no condition or purpose.
    sole_choices: Vec<Redacted>,
    /// Whether it bans a tool by name, in which case it implies no other ban.
    names_banned_tool: bool,
}

impl Parsed {
    fn add(&mut self, acts: Vec<Act>, forbids: bool) {
        for trigger in acts.into_iter().map(|act| Trigger { act, forbids }) {
            if !self.triggers.contains(&trigger) {
                self.triggers.push(trigger);
            }
        }
    }

    fn read_sentence(&mut self, sentence: &str, has_exception: bool) {
        let mut clauses: Vec<Vec<Word>> = clauses(sentence).into_iter().map(|clause| clause.words).collect();
        for clause in &mut clauses {
            for phrases in [FROM_NOW_ON, HERE, EVERYWHERE, EMPHASIS] {
                remove(clause, phrases);
            }
        }
        clauses.retain(|clause| clause.first().is_some_and(|first| !first.is(&["because", "since"])));
        // "In the frontend, never use pnpm" and "If it fails, don't push" reach less far than their main clause.
        let narrows = |clause: &Vec<Word>| {
            clause[0].is(&["in", "for", "on", "inside", "under", "within", "only"]) && find(clause, FOR).is_none()
                || words::opening(clause, CONDITIONS).is_some()
        };
        let is_firm = !has_exception && !clauses.iter().any(narrows);
        for clause in &clauses {
            self.read_clause(&in_active_voice(clause), is_firm);
        }
    }

    fn read_clause(&mut self, clause: &[Word], is_firm: bool) {
        let prefers = || find(clause, &["prefer"]).and_then(|_| find(clause, &["over"]));
        let Some((start, end)) = find(clause, AGAINST).or_else(prefers) else {
            self.read_wish(clause, is_firm);
            return;
        };
        let before = skip(&clause[..start], ADDRESS);
        if before.is_empty() {
            self.read_ban(&clause[end..], is_firm);
        } else if let Some(is_plain) = self.read_wish(before, is_firm) {
            self.read_ban(&clause[end..], is_firm && is_plain);
        }
    }

    fn read_ban(&mut self, words: &[Word], is_firm: bool) {
        // "Never use npm and always use pnpm", "no sudo and no curl"
        let turn = (1..words.len()).find(|at| {
            words[at - 1].is(&["and"])
                && words[*at].is(&["always", "never", "don't", "dont", "do", "no", "use", "only"])
        });
        if let Some(at) = turn {
            self.read_ban(&words[..at - 1], is_firm);
            return self.read_clause(&words[at..], is_firm);
        }
        let (banned, condition) = words.split_at(find(words, CONDITIONS).map_or(words.len(), |(at, _)| at));
        self.names_banned_tool |= banned.iter().any(|word| word.is_tool() || word.is_program());
        let mut acts = acts_named(banned);
        let required = match condition {
            [without, rest @ ..] if without.is(&["without"]) => commands::only_a_flag(rest),
            _ => None,
        };
        let is_flag_when_running = match (&acts[..], condition) {
            ([Act::Run(flag)], [when, rest @ ..]) => {
                flag.words.starts_with('-') && when.is(&["when", "while"]) && !acts_named(rest).is_empty()
            }
            _ => false,
        };
        for act in &mut acts {
            if let Act::Run(command) = act {
                command.lacking.clone_from(&required);
            }
        }
        self.add(acts, is_firm && (condition.is_empty() || required.is_some() || is_flag_when_running));
    }

    /// Reads what a clause asks for. Returns whether it does so plainly, or nothing if it asks for no command.
    fn read_wish(&mut self, clause: &[Word], is_firm: bool) -> Option<bool> {
        let (wish, condition) = clause.split_at(find(clause, CONDITIONS).map_or(clause.len(), |(at, _)| at));
        if let Some(act) = commands::without_required_flag(skip(wish, ADDRESS), condition) {
            self.add(vec![act], is_firm);
            return Some(false);
        }
        if let [_, occasion @ ..] = condition {
            self.add(acts_named(skip(occasion, &["you", "we", "every", "each", "a", "any"])), false);
        }
        let is_unconditional = is_firm && condition.is_empty();
        let is_always = is_unconditional && wish.iter().any(|word| word.is(&["always", "must", "only"]));
        if is_always {
            self.add(git::requirement(skip(wish, ADDRESS)).into_iter().collect(), true);
        }
        let named = match find(wish, FOR) {
            Some((start, end))
                if skip(skip(&wish[..start], ADDRESS), &["this", "the", "project", "repo", "only"]).is_empty() =>
            {
                &wish[end..]
            }
            Some(_) => return None,
            None if is_always && git::subcommand(skip(wish, ADDRESS)).is_some() => skip(wish, ADDRESS),
            None => Some(wish).filter(|wish| wish.first().is_some_and(Word::is_tool))?,
        };
        let (asked, rest) = commands::leading(named);
        let is_plain = commands::is_general_purpose(rest);
        for command in &asked {
            self.asks_for.push(command.words.clone());
            if is_unconditional && is_plain && asked.len() == 1 {
                self.sole_choices.push(command.words.clone());
                self.add(if is_always { commands::without_its_flags(command) } else { Vec::new() }, true);
            }
        }
        // "Use tabs, not spaces" names no command, and is plain all the same.
        Some(condition.is_empty() && (is_plain || asked.is_empty() && named.len() <= 2))
    }

    fn take_given(&mut self, given: &[Tag], text: &str) {
        let sentence = Sentence::new(text);
        let is_given = |command: &Redacted| given.iter().any(|tag| tag.value == *command);
        let is_asked_for = self.asks_for.iter().any(is_given) && !self.asks_for.iter().any(|it| !is_given(it));
        let names_alternative = self.asks_for.iter().any(|asked| !is_given(asked));
        let forbids = (is_negative(text) || names_alternative) && !is_asked_for && !sentence.says(CONDITIONS);
        self.asks_for.retain(|asked| !is_given(asked));
        self.triggers.clear();
        let act = |tag: &Tag| match tag.kind {
            TagKind::Command => Some(Act::Run(Command::new(&crate::text::one_line(&tag.value)))),
            TagKind::File => Some(Act::Edit(tag.value.clone())),
            _ => None,
        };
        self.add(given.iter().filter_map(act).collect(), forbids);
    }
}

/// The acts that the words name, if all of the words are understood.
fn acts_named(words: &[Word]) -> Vec<Act> {
    let readers = [content::in_message, git::acts, content::files, content::code, commands::acts];
    readers.into_iter().find_map(|read| read(words)).unwrap_or_default()
}

/// "`npm` is forbidden" and "gen/ must never be edited" as "never use `npm`" and "never edit gen/".
fn in_active_voice(clause: &[Word]) -> Vec<Word> {
    const PASSIVE: &[&str] = &[
        "must never be", "must not be", "should never be", "should not be", "shouldn't be", "is not", "are not", "is",
        "are",
    ];
    let Some((start, end)) = find(clause, PASSIVE) else { return clause.to_vec() };
    let verb = match (&clause[end..], end - start > 1) {
        ([last], true) if last.is(&["used", "run", "allowed"]) => "use",
        ([last], true) if last.is(&["edited", "modified", "changed", "touched", "updated"]) => "edit",
        ([last], true) if last.is(&["committed"]) => "commit",
        ([last], false) if last.is(&["banned", "forbidden", "prohibited"]) => "use",
        _ => return clause.to_vec(),
    };
    ["never", verb].into_iter().map(Word::plain).chain(clause[..start].iter().cloned()).collect()
}
