//! Finds the lines in a project's instruction files that `promote` wrote and that the store no longer stands behind.

use schemars::JsonSchema;
use serde::Serialize;

use super::outbound;
use crate::error::Result;
use crate::model::{Action, Evidence, Id, Memory, ScopeId, named_enum};
use crate::repo::{Repo, instructions};
use crate::setup::promoted;
use crate::shell::Place;
use crate::store::{Filter, Store, Writer};
use crate::text::{Fingerprint, Redacted};

const LINES_NAMED: usize = 3;

named_enum! {
    pub enum Outdated {
        Corrected,
        Forgotten,
        /// Archived, replaced or shown not to hold.
        Stale,
    }
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct OutdatedLine {
    /// Within the repository.
    pub file: &'static str,
    pub id: Id,
    pub why: Outdated,
}

/// Whether an instruction file should no longer tell it.
pub fn is_stale(memory: &Memory, place: &Place) -> bool {
    !memory.is_live() || memory.is_discredited() || crate::repo::named::is_stale(memory, place.root.as_ref())
}

/// Whether a rule is the user's own, still holds, and did not come from an instruction file.
pub fn is_users_word(rule: &Memory, place: &Place) -> bool {
    let is_users = rule.evidence == Evidence::UserStated || rule.is_users_own_rule();
    is_users && !is_stale(rule, place) && rule.rule().is_none_or(|rule| rule.written_in.is_none())
}

/// The runs that a lesson's failure has cost. A session that never got past it lost at least one.
pub fn runs_lost(card: &Memory) -> u32 {
    let standing = &card.standing;
    standing.steps_lost.saturating_add(standing.sessions.saturating_sub(standing.proofs)).max(standing.sessions)
}

/// The words with which an instruction file tells it.
pub fn line_of(memory: &Memory, place: &Place) -> Option<Redacted> {
    outbound::screened(&memory.advice().map_or_else(|| memory.content.clone(), Redacted::from), place)
}

pub fn outdated(store: &Store, repo: &Repo, place: &Place) -> Result<Vec<OutdatedLine>> {
    without_hand_edits(store, differing(store, repo, place))
}

/// What to tell the user at a session's start. The same lines are told of once.
pub fn news(store: &Writer, scope: ScopeId, repo: &Repo, place: &Place) -> Result<Option<String>> {
    let differing = differing(store, repo, place);
    let keys = differing.iter().flat_map(|(line, memory)| [line.file, line.why.into(), memory.content.as_str()]);
    let mark = format!("outdated {} {}", scope.0, Fingerprint::of(keys));
    if differing.is_empty() || store.mark(&mark)? != 0 {
        return Ok(None);
    }
    store.set_mark(&mark, 1)?;
    Ok(notice(&without_hand_edits(store, differing)?))
}

pub fn notice(lines: &[OutdatedLine]) -> Option<String> {
    let (mut files, mut named): (Vec<&str>, Vec<String>) = Default::default();
    for OutdatedLine { file, id, why } in lines {
        let name = format!("{} ({why})", id.short());
        files.extend((!files.contains(file)).then_some(file));
        named.extend((!named.contains(&name)).then_some(name));
    }
    let more = if named.len() > LINES_NAMED { " and more" } else { "" };
    named.truncate(LINES_NAMED);
    (!lines.is_empty()).then(|| {
        format!(
            "Agents still read the old words of {}{more} in {}. Run `engram promote --update --apply` to bring that up to date.",
            named.join(", "),
            files.join(" and ")
        )
    })
}

fn differing(store: &Store, repo: &Repo, place: &Place) -> Vec<(OutdatedLine, Memory)> {
    let mut found = Vec::new();
    for file in instructions::FILES {
        let text = instructions::read(&repo.root.join(file)).unwrap_or_default();
        for line in promoted::lines_in(&text) {
            // An id that this store does not know is a teammate's.
            let Ok(memory) = store.memory(line.id) else { continue };
            // A learned lesson's words drift as it is met again, which is no correction.
            let is_persons = memory.lesson().is_none_or(|lesson| lesson.reworded_fix.is_some());
            let has_other_words =
                || !line.says(&memory.content) && line_of(&memory, place).is_some_and(|it| !line.says(&it));
            let why = match memory.forgotten {
                true => Outdated::Forgotten,
                false if is_stale(&memory, place) => Outdated::Stale,
                false if is_persons && has_other_words() => Outdated::Corrected,
                false => continue,
            };
            found.push((OutdatedLine { file, id: memory.id.clone(), why }, memory));
        }
    }
    found
}

/// If a memory was never edited, it is the file that somebody has changed.
fn without_hand_edits(store: &Store, differing: Vec<(OutdatedLine, Memory)>) -> Result<Vec<OutdatedLine>> {
    let mut lines = Vec::new();
    for (line, _) in differing {
        let trail = || store.audit(&Filter::default(), Some(&line.id));
        if line.why != Outdated::Corrected || trail()?.iter().any(|entry| entry.action == Action::Edit) {
            lines.push(line);
        }
    }
    Ok(lines)
}
