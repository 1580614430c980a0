//! The few forms in which an English clause tells the agent how to work. Pure.

use super::words::{Word, find, opening, skip};

/// Verbs that are about the agent's work whatever their object.
const WORKING_VERBS: &[&str] = &[
    "use", "prefer", "run", "commit", "push", "force", "force-push", "merge", "rebase", "amend", "squash", "stage",
    "stash", "edit", "modify", "touch", "install", "mock", "hardcode", "deploy", "publish", "lint", "test", "rebuild",
    "recompile", "regenerate", "refactor", "activate", "branch", "answer", "reply", "speak", "explain", "ask",
    "assume", "guess", "skip", "bypass",
];
/// Verbs that may as well describe the product: "always add a changelog entry", but "always add a close button".
const EVERYDAY_VERBS: &[&str] = &[
    "add", "put", "keep", "change", "call", "pass", "import", "delete", "remove", "format", "bump", "create", "sign",
    "include", "follow", "release", "document", "pin", "prefix", "review", "verify", "write", "open", "update", "pull",
    "check", "build", "compile", "name", "mention", "respond", "work", "start", "restart", "kill", "disable", "ignore",
    "suppress", "leave", "make", "do", "try", "read", "track", "store", "introduce", "duplicate", "rewrite",
    "overwrite", "revert", "cite", "tell", "wait", "confirm", "plan", "fix", "implement", "log", "wrap",
];
const PREAMBLES: &[&str] = &[
    "please", "pls", "also", "and", "ok", "okay", "oh", "btw", "so", "just", "can you", "could you", "i told you to",
    "i want you to", "make sure to", "make sure you", "be sure to", "remember to",
];
const ABSOLUTES: &[&str] = &[
    "always", "never", "never ever", "don't ever", "dont ever", "do not ever", "you should always", "you must always",
    "you should never", "you must never",
];
const DO_NOT: &[&str] = &[
    "don't", "dont", "do not", "you should not", "you shouldn't", "you must not", "we should not", "we shouldn't",
    "we must not",
];
const US: &[&str] = &["we", "we should", "we must", "i", "this project", "this repo", "our team"];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// "Always …", "never …"
    Absolute,
    /// "Don't …", "stop …ing"
    Ban,
    /// "We use …", "we never …", "I prefer …", which may only describe how things are.
    Custom,
    /// A bare imperative, which is most often the task itself.
    Order,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verb {
    Unknown,
    Everyday,
    Working,
    /// "Use" or "prefer".
    Choice,
}

#[derive(Clone, Copy)]
pub struct Directive<'a> {
    pub form: Form,
    pub verb: Verb,
    /// What follows the verb, or the subject of a passive.
    pub object: &'a [Word],
}

pub fn read(clause: &[Word]) -> Option<Directive<'_>> {
    let mut rest = clause;
    let mut take = |phrases: &[&str]| opening(rest, phrases).inspect(|length| rest = &rest[*length..]).is_some();
    while take(PREAMBLES) {}
    let mut form = [(ABSOLUTES, Form::Absolute), (DO_NOT, Form::Ban), (US, Form::Custom)]
        .into_iter()
        .find_map(|(phrases, form)| take(phrases).then_some(form));
    let is_habit = form == Some(Form::Custom) && take(&["always", "never", "don't", "dont", "do not", "only"]);
    let wants_gerund = form.is_none() && take(&["stop", "quit", "avoid"]);
    form = form.or(wants_gerund.then_some(Form::Ban));
    take(&["only"]);
    let (verb, object) = rest.split_first()?;
    // "Stop the server" bans nothing, and "always getting errors" asks for nothing.
    if wants_gerund != (verb.lower.len() > 4 && verb.lower.ends_with("ing")) {
        return None;
    }
    let (form, verb) = (form.unwrap_or(Form::Order), verb_of(&verb.lower));
    let is_directive = match form {
        Form::Absolute | Form::Ban => true,
        Form::Custom => verb == Verb::Choice || (verb == Verb::Working && is_habit),
        Form::Order => verb != Verb::Unknown,
    };
    is_directive.then_some(Directive { form, verb, object }).or_else(|| passive(clause))
}

/// Reads a passive directive, such as "The schema should never be edited".
fn passive(clause: &[Word]) -> Option<Directive<'_>> {
    let (start, end) =
        find(clause, &["should never be", "must never be"]).filter(|(start, _)| (1..=6).contains(start))?;
    let is_about_work = clause
        .get(end)?
        .is(&["edited", "modified", "committed", "pushed", "merged", "touched", "run", "used", "mocked"]);
    is_about_work.then(|| Directive { form: Form::Absolute, verb: Verb::Working, object: &clause[..start] })
}

fn verb_of(word: &str) -> Verb {
    let stem = word.strip_suffix("ing").filter(|stem| stem.len() > 1 && stem.is_ascii());
    let forms = stem.map(|stem| [stem.to_owned(), format!("{stem}e"), stem[..stem.len() - 1].to_owned()]);
    let is_among =
        |verbs: &[&str]| verbs.contains(&word) || forms.iter().flatten().any(|form| verbs.contains(&form.as_str()));
    let kinds = [
        (&["use", "uses", "prefer"][..], Verb::Choice),
        (WORKING_VERBS, Verb::Working),
        (EVERYDAY_VERBS, Verb::Everyday),
    ];
    kinds.into_iter().find(|(verbs, _)| is_among(verbs)).map_or(Verb::Unknown, |(_, verb)| verb)
}

impl Directive<'_> {
    /// Whether its object is "this", "it" or the like, which no later session could make sense of.
    pub fn points_at_something(&self) -> bool {
        let end = find(self.object, &["before", "after", "when", "if", "unless", "so", "and"])
            .map_or(self.object.len(), |(at, _)| at);
        let is_relative = |at: usize| self.object[at].is(&["that"]) && at > 0 && at + 1 < end;
        (0..end).any(|at| {
            self.object[at].is(&["this", "that", "these", "those", "there", "it", "them", "above", "below"])
                && !is_relative(at)
        })
    }

    /// Whether the object is as general as in "don't change any code", which asks for a review or a plan and is no
    /// rule.
    pub fn means_any_change(&self) -> bool {
        skip(
            self.object,
            &[
                "any", "anything", "the", "code", "files", "file", "changes", "edits", "else", "more", "other",
                "further",
            ],
        )
        .is_empty()
    }
}
