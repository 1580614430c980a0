//! A lesson as it travels: the words that a person reads, and the cases by which Engram matches it.
//! Where the two disagree the words win, so a hand edit takes effect.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::wire::{WireCase, failed_call};
use crate::config::Timestamp;
use crate::error::Result;
use crate::learn::Author;
use crate::learn::imported::{self, Adoption, Trust};
use crate::model::{Attempt, Case, Fix, Lesson, Memory, ScopeId, Wording};
use crate::repo::{Repo, named};
use crate::shell::{Call, Place, Signature, signatures_in};
use crate::text::{Fingerprint, Redacted, json_strings, one_line};
use crate::transfer::outbound::screened;
use crate::transfer::text_file::printable;

const MAX_CHARS: usize = 2000;
const MAX_CASES: usize = 8;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Card {
    #[serde(deserialize_with = "said")]
    pub failure: Redacted,
    #[serde(default)]
    pub trigger: Option<Redacted>,
    #[serde(default)]
    pub wrong_approach: Option<Redacted>,
    #[serde(deserialize_with = "said")]
    pub fix: Redacted,
    #[serde(default)]
    pub proof_tests: Vec<Redacted>,
    #[serde(default)]
    pub cases: Vec<WireCase>,
}

fn said<'de, D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Redacted, D::Error> {
    let text = Redacted::deserialize(deserializer)?;
    if text.trim().is_empty() {
        Err(serde::de::Error::custom("a lesson's failure and fix cannot be empty"))
    } else {
        Ok(text)
    }
}

fn tidy(text: &str) -> Redacted {
    Redacted::new(&one_line(&printable(text))).clip(MAX_CHARS)
}

/// Without characters that a model would read and a reviewer would not see.
fn visible(case: &WireCase) -> WireCase {
    let mut json = serde_json::to_value(case).unwrap_or_default();
    for text in json_strings(&mut json) {
        *text = printable(text).into_owned();
    }
    serde_json::from_value(json).unwrap_or_default()
}

impl Card {
    /// Without times, counts, ids, the agent's explanation or any absolute path.
    pub fn of(lesson: &Lesson, place: &Place) -> Self {
        let portable = |case: &Case| screened(&WireCase::from(case.clone()), place).unwrap_or_default();
        let mut cases: Vec<WireCase> = lesson.cases.iter().map(portable).collect();
        if let Some(wording) = &lesson.wording {
            cases[0].set_worded_by(wording.by.clone());
        }
        let mut card = Self::wording(&cases[0].clone().into_case(Timestamp(0)));
        if let Some(reworded) = lesson.own_words() {
            card.fix = tidy(&screened(reworded, place).unwrap_or_default());
        }
        Self { cases, ..card }
    }

    fn wording(case: &Case) -> Self {
        Self {
            failure: tidy(&case.failure()),
            trigger: case.trigger.as_ref().map(Call::with_dir).map(|command| tidy(&command)),
            wrong_approach: case.wrong_approach().map(|wrong| tidy(&wrong)),
            fix: tidy(&case.describe_fix()),
            proof_tests: case.proof.iter().map(|proof| tidy(proof)).collect(),
            cases: Vec::new(),
        }
    }

    /// The same however its file was saved.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of([serde_json::to_string(self).unwrap_or_default()])
    }

    pub fn lesson(&self, at: Timestamp) -> Lesson {
        let (failure, fix) = (tidy(&self.failure), tidy(&self.fix));
        let mut cases: Vec<Case> = self.cases.iter().take(MAX_CASES).map(|case| visible(case).into_case(at)).collect();
        if cases.is_empty() {
            let error =
                signatures_in(&self.failure).into_iter().next().unwrap_or_else(|| Signature::described(&failure));
            let fix = Fix { told: Some(fix.clone()), ..Fix::default() };
            cases.push(Case { error, fix, ..WireCase::default().into_case(at) });
        }
        let lead = &mut cases[0];
        let implied = Self::wording(lead);
        let given = |text: &Option<Redacted>| text.as_deref().map(tidy).filter(|text| !text.is_empty());
        if failure != implied.failure {
            (lead.error.line, lead.error.detail) = (failure, None);
        }
        if given(&self.trigger) != implied.trigger {
            lead.trigger = given(&self.trigger).as_ref().and_then(failed_call);
        }
        if given(&self.wrong_approach) != implied.wrong_approach {
            lead.wrong = given(&self.wrong_approach).map(Attempt::Told).into_iter().collect();
        }
        lead.proof = self.proof_tests.iter().take(MAX_CASES).map(|proof| tidy(proof)).collect();
        // Somebody chose to share it and somebody will approve it, which counts as much as a second session.
        let lesson = Lesson { held: 2, ..Lesson::new(cases) };
        match self.cases.first().and_then(WireCase::worded_by) {
            Some(by) => {
                Lesson { wording: Some(Wording { text: fix, by: tidy(by), odds: None, has_missed: false }), ..lesson }
            }
            None => Lesson { reworded_fix: (fix != implied.fix).then_some(fix), ..lesson },
        }
    }

    /// The lesson, resting on what it names at `place` if that is a work tree of `scope`.
    pub fn lesson_in(&self, author: &Author, scope: ScopeId, place: &Place) -> Result<Lesson> {
        let (lesson, root) = (self.lesson(author.now), Path::new(&place.root));
        let names = if root.is_dir() { named::named_by(&lesson, root) } else { Vec::new() };
        let is_own = !names.is_empty() && author.store.find_scope(&Repo::around(root).aliases())?.id == scope;
        Ok(if is_own { Lesson { names, ..lesson } } else { lesson })
    }

    /// A card that already has this fix for this error is a duplicate.
    pub fn adopt(
        &self,
        author: &Author,
        scope: ScopeId,
        place: &Place,
        trust: Trust,
    ) -> Result<(Adoption, Option<Memory>)> {
        let lesson = self.lesson_in(author, scope, place)?;
        let (identity, fix) = (lesson.lead().error.identity(), tidy(&self.fix));
        let is_same = |known: &Lesson| {
            known.cases.iter().filter(|case| case.error.identity() == identity).any(|case| {
                let alone = Lesson { cases: vec![case.clone()], ..known.clone() };
                Self::of(&alone, place).fix == fix || tidy(&known.fix_of(case)) == fix
            })
        };
        imported::adopt_lesson(author, scope, lesson, trust, is_same)
    }
}
