//! The difference between a command that failed and the one that worked, reduced to what recurs
//! when the same mistake is made with other arguments.

use serde::{Deserialize, Serialize};

use crate::shell::{Call, Nature, Role, Signature};
use crate::text::Redacted;

/// Stands among the dropped words for a `cd` to where the shell already was.
const CD: &str = "cd";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The command that worked.
    pub right: Redacted,
    /// How the wrong form starts.
    pub start: Vec<Redacted>,
    /// What the wrong form has.
    pub dropped: Vec<Redacted>,
    /// What the wrong form lacks.
    pub added: Vec<Redacted>,
    /// Where the wrong form ran, if the fix was to run it elsewhere.
    pub wrong_dir: Option<Redacted>,
}

impl Change {
    /// Nothing if the two differ only in how much they cover.
    pub fn between(wrong: &Call, right: &Call, error: &Signature) -> Option<Self> {
        let only_in = |one: &Call, other: &Call| -> Vec<Redacted> {
            let theirs = other.tokens();
            one.tokens()
                .into_iter()
                .filter(|token| !theirs.contains(token) && !Call::is_free_text(token))
                .map(Redacted::new)
                .collect()
        };
        let (mut dropped, mut added) = (only_in(wrong, right), only_in(right, wrong));
        let is_subject =
            |token: &Redacted| error.subject.as_deref().is_some_and(|subject| token.split('=').next() == Some(subject));
        let shapes = |call: &Call, token: &Redacted| {
            token.starts_with('-') || call.env.contains(token) || call.typed_head().contains(token)
        };
        let moved = (wrong.dir != right.dir && !right.covers(wrong))
            || (right.after_cd && !wrong.after_cd && error.is_about_invocation());
        let already_there = wrong.after_cd
            && !right.after_cd
            && error.subject.as_ref().is_some_and(|dir| wrong.dir.ends_with(dir.as_str()));
        if already_there {
            (dropped, added) = (vec![CD.into()], Vec::new());
        } else if dropped.iter().any(is_subject) {
            dropped.retain(is_subject);
            added.retain(|token| shapes(right, token));
        } else if dropped.iter().any(|token| shapes(wrong, token)) || added.iter().any(|token| shapes(right, token)) {
            dropped.retain(|token| shapes(wrong, token));
            added.retain(|token| shapes(right, token));
        } else if moved {
            (dropped, added) = Default::default();
        } else if right.covers(wrong) {
            return None;
        }
        // Code that does not compile or a test that fails is not mended by asking for less.
        if matches!(error.nature, Nature::Compile | Nature::Test) && !dropped.is_empty() {
            return None;
        }
        if added.is_empty() && !error.is_about_invocation() && right.covers(wrong) && wrong.is_narrower_than(right) {
            return None;
        }

        // A compiler's flags belong to its files; other tools need theirs whatever they are given.
        let head = if wrong.role == Role::Build && !error.is_about_invocation() && dropped.is_empty() {
            &wrong.words
        } else {
            wrong.typed_head()
        };
        let start = head.iter().position(is_subject).map_or(head, |at| &head[..=at]).to_vec();
        let wrong_dir = (moved && dropped.is_empty() && added.is_empty()).then(|| wrong.dir.clone());
        let right = match (&wrong_dir, right.dir.as_str()) {
            (Some(_), "") => format!("cd \"$(git rev-parse --show-toplevel)\" && {right}"),
            (Some(_), dir) => format!("cd {dir} && {right}"),
            (None, _) => right.to_string(),
        };
        (wrong_dir.is_some() || !dropped.is_empty() || !added.is_empty()).then(|| Self {
            right: right.into(),
            start,
            dropped,
            added,
            wrong_dir,
        })
    }

    /// Whether the wrong form is wrong whatever state the project is in.
    pub fn is_habit(&self, wrong: &Call, error: &Signature) -> bool {
        let is_about_form = self.dropped.iter().chain(&self.added).any(|token| {
            token.starts_with('-')
                || token.contains('=')
                || self.start.contains(token)
                || self.right.starts_with(token.as_str())
        });
        is_about_form && self.wrong_dir.is_none() && (error.is_about_invocation() || wrong.role.is_check())
    }

    pub fn drops_only_cd(&self) -> bool {
        matches!(&self.dropped[..], [dropped] if dropped.as_str() == CD)
    }

    /// A word that every command with this mistake has.
    pub fn wrong_word(&self) -> Option<&str> {
        self.dropped.first().filter(|_| !self.drops_only_cd()).map(Redacted::as_str)
    }

    /// Whether `call` makes the same mistake.
    pub fn is_needed_by(&self, call: &Call) -> bool {
        let in_wrong_dir = |dir: &Redacted| call.dir == *dir && !(dir.is_empty() && call.after_cd);
        call.words.starts_with(&self.start)
            && self.dropped.iter().all(|token| has(call, token))
            && (!self.dropped.is_empty() || self.added.is_empty() || !self.added.iter().all(|token| has(call, token)))
            && self.wrong_dir.as_ref().is_none_or(in_wrong_dir)
    }

    /// Whether `call` is the right form of `wrong`.
    pub fn is_applied_in(&self, call: &Call, wrong: &Call) -> bool {
        let same_job = call.head() == wrong.head() || call.to_string() == *self.right;
        same_job && !self.is_needed_by(call) && self.added.iter().all(|token| has(call, token))
    }
}

/// A flag or variable counts as present whatever its value.
fn has(call: &Call, token: &str) -> bool {
    fn name(token: &str) -> Option<&str> {
        token.split('=').next()
    }
    (token == CD && call.after_cd) || call.tokens().into_iter().any(|own| name(own) == name(token))
}
