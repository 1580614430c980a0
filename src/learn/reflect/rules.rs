//! Stores a rule that a model worded. If the model is unsure, the rule waits until the user says it again.

use super::answer::RuleClaim;
use crate::error::Result;
use crate::learn::rules::grounding::{self, Wording};
use crate::learn::rules::{draft, is_for_all_projects};
use crate::learn::{Admitted, Author, admit};
use crate::model::{Action, Body, Detail, Event, Evidence, Kind, Memory, Reason, State};
use crate::store::Reach;
use crate::text::{Redacted, one_line, terms};

const MAX_CHARS: usize = 300;
const SIMILAR: usize = 8;
/// The share of their terms that two wordings must have in common to be the same wish.
const ALIKE: f64 = 0.4;

/// Stores a model's rule. Returns `None` if the user did not type its quotation in `prompt`, if it was purged, or if it
/// is unsure and a similar rule is known.
pub fn file(author: &Author, claim: &RuleClaim, prompt: &Event) -> Result<Option<Admitted>> {
    let Body::Prompt { text: typed, by_user: true } = &prompt.body else { return Ok(None) };
    let (text, quote) = (Redacted::new(&one_line(&claim.text)), Redacted::new(&claim.quote));
    if !(1..=MAX_CHARS).contains(&text.chars().count()) || !grounding::is_typed_in(&quote, typed) {
        return Ok(None);
    }
    let mut rule = draft(author, prompt.scope, text.clone(), Evidence::AgentInferred, &[]);
    let alike = alike(author, &rule)?;
    let is_from_elsewhere = |known: &Memory| {
        known.source.session_id != author.source.session_id
            || known.rule().and_then(|rule| rule.quote.as_ref()) != Some(&quote)
    };
    let mut waiting: Vec<Memory> =
        alike.iter().filter(|known| is_unsure(known) && is_from_elsewhere(known)).cloned().collect();
    let kept = if claim.sure || !waiting.is_empty() {
        let is_for_all_projects = is_for_all_projects(&text);
        let wording = Wording { text, quote: Some(quote), tags: Vec::new(), scope: prompt.scope, is_for_all_projects };
        grounding::keep(author, wording, Some(typed))?
    } else if alike.is_empty() {
        if let Detail::Rule(detail) = &mut rule.detail {
            detail.quote = Some(quote.clip(MAX_CHARS));
        }
        rule.hold_for_review(Reason::Unsure);
        admit::keep(author, rule)?
    } else {
        None
    };
    if let Some(Admitted { memory, .. }) = &kept {
        author.store.add_sources(memory, &[prompt.seq])?;
        waiting.retain(|known| known.row != memory.row && memory.is_live());
        waiting =
            waiting.iter().filter_map(|known| author.store.memory_at(known.row).transpose()).collect::<Result<_>>()?;
        waiting.retain(is_unsure);
        author.displace(memory, &mut waiting, Action::Merge)?;
    }
    Ok(kept)
}

fn is_unsure(rule: &Memory) -> bool {
    rule.state == State::Raw && !rule.forgotten && rule.reason == Some(Reason::Unsure)
}

/// The rules, in any state, with similar wording. Similarity is used only to confirm a rule, never to end one.
fn alike(author: &Author, rule: &Memory) -> Result<Vec<Memory>> {
    let own = terms::distinct(&rule.content);
    author.store.flush_postings()?;
    let mut found = Vec::new();
    for hit in author.store.rank(&rule.scope.with_global(), Reach::Everything, &own, SIMILAR)?.hits {
        found.extend(author.store.memory_at(hit.row)?);
    }
    found.retain(|known| {
        known.kind == Kind::Preference && terms::overlap(&own, &terms::distinct(&known.content)) >= ALIKE
    });
    Ok(found)
}
