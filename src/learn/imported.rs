//! Takes in memories that were made elsewhere: notes, other people's lessons and git history.
//!
//! Importing a memory again is not evidence for it, so nothing here reinforces one.

use super::risk::{self, Risk};
use super::{Author, cards, govern, rules};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Action, Cue, Detail, Evidence, Kind, Lesson, Memory, Reason, Rule, ScopeId, State, Tag};
use crate::text::{Fingerprint, Redacted};

const CARDS_PER_ERROR: usize = 32;
const WITHDRAWN: &str = "the team deleted it";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Trust {
    Unreviewed,
    /// The user vouches for where it comes from. A risky fix still waits.
    Source,
    /// The user approved these very words.
    Text,
}

impl Trust {
    pub fn of_source(is_trusted: bool) -> Self {
        if is_trusted { Self::Source } else { Self::Unreviewed }
    }

    fn evidence(self) -> Evidence {
        if self == Self::Unreviewed { Evidence::AgentInferred } else { Evidence::SystemConfigured }
    }

    /// Why a lesson with this much trust must wait, if it must.
    fn objection(self, lesson: &Lesson) -> Option<Reason> {
        match self {
            Self::Unreviewed => Some(Reason::Unreviewed),
            Self::Source => risk_of(lesson).map(Reason::from),
            Self::Text => None,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Adoption {
    Active,
    Waiting,
    /// It was already there, or was forgotten or purged.
    Known,
}

impl Adoption {
    pub fn of(memory: &Memory) -> Self {
        if memory.is_live() { Self::Active } else { Self::Waiting }
    }
}

pub struct Note {
    pub kind: Kind,
    pub content: Redacted,
    pub tags: Vec<Tag>,
    pub created_at: Option<Timestamp>,
}

pub fn adopt_note(author: &Author, scope: ScopeId, note: Note, trust: Trust) -> Result<Adoption> {
    let mut memory = author.draft(scope, note.kind, note.content, trust.evidence());
    if let Some(mut known) = author.store.with_key(scope, memory.key)?.into_iter().max_by_key(|known| known.forgotten) {
        // Approve only what an earlier import left waiting. A memory that Engram held for another reason stays held.
        if trust == Trust::Unreviewed || !is_waiting(&known) {
            return Ok(Adoption::Known);
        }
        known.evidence = known.evidence.max(trust.evidence());
        author.change(&mut known, Action::Approve, Some("it was imported as trusted"))?;
        return Ok(Adoption::Active);
    }
    if author.store.tombstone(scope, memory.key)?.is_some() {
        return Ok(Adoption::Known);
    }
    memory.created_at = note.created_at.unwrap_or(author.now).min(author.now);
    memory.add_tags(note.tags);
    if note.kind == Kind::Preference {
        memory.detail = Detail::Rule(rules::read(&memory.content, &[]));
    }
    if trust == Trust::Unreviewed {
        memory.hold_for_review(Reason::Unreviewed);
    }
    author.create(&mut memory)?;
    Ok(Adoption::of(&memory))
}

/// Imports a ban from one of the project's instruction files. It is approved at once if the file is trusted.
pub fn adopt_ban(author: &Author, scope: ScopeId, text: Redacted, file: &str, trust: Trust) -> Result<Adoption> {
    let is_approved = trust != Trust::Unreviewed;
    let mut ban = author.draft(scope, Kind::Preference, text, Evidence::AgentInferred);
    ban.detail = Detail::Rule(Rule { written_in: Some(file.into()), ..rules::read(&ban.content, &[]) });
    let known = rules::stored_as(author, &ban)?;
    if known.is_none() && author.store.tombstone(scope, ban.key)?.is_none() {
        ban.hold_for_review(format!("{file} says so; approve it to have it raised at a call that breaks it"));
        author.create(&mut ban)?;
    } else {
        match known.filter(|known| is_approved && known.state == State::Raw && !known.forgotten) {
            Some(waiting) => ban = waiting,
            None => return Ok(Adoption::Known),
        }
    }
    if is_approved {
        govern::act(author, &mut ban, Action::Approve, Some("it was imported as trusted"))?;
    }
    Ok(Adoption::of(&ban))
}

/// Imports a lesson. `is_same` says whether an existing card for the same error is this lesson. No card is returned if
/// the lesson was purged.
pub fn adopt_lesson(
    author: &Author,
    scope: ScopeId,
    lesson: Lesson,
    trust: Trust,
    is_same: impl Fn(&Lesson) -> bool,
) -> Result<(Adoption, Option<Memory>)> {
    let key = lesson.lead().remedy();
    let mut known = author.store.cued_in_any_state(scope, &[Cue::Error(lesson.lead().problem())], CARDS_PER_ERROR)?;
    known.retain(|card| card.lesson().is_some_and(&is_same));
    if let Some(mut card) = known.into_iter().next() {
        if !is_waiting(&card) || trust.objection(&lesson).is_some() {
            return Ok((Adoption::Known, Some(card)));
        }
        revise_lesson(author, &mut card, lesson, trust)?;
        return Ok((Adoption::Active, Some(card)));
    }
    if cards::purged_at(author, scope, lesson.lead())?.is_some() {
        return Ok((Adoption::Known, None));
    }
    let objection = trust.objection(&lesson);
    let mut card = Memory { key, ..author.draft(scope, Kind::Lesson, Redacted::default(), trust.evidence()) };
    card.set_lesson(lesson);
    if let Some(why) = objection {
        card.hold_for_review(why);
    }
    author.create(&mut card)?;
    Ok((Adoption::of(&card), Some(card)))
}

/// Replaces a card's lesson with an imported one. An earlier approval covered the old text, so it is checked again.
pub fn revise_lesson(author: &Author, card: &mut Memory, lesson: Lesson, trust: Trust) -> Result<()> {
    let (before, objection) = (card.state, trust.objection(&lesson));
    card.set_lesson(lesson);
    card.confirmed_at = card.confirmed_at.max(author.now);
    match objection {
        Some(why) => {
            card.pinned = false;
            card.hold_for_review(if why == Reason::Unreviewed { Reason::Changed } else { why });
        }
        None if before.is_live() => {}
        None => (card.state, card.reason, card.evidence) = (State::Active, None, card.evidence.max(trust.evidence())),
    }
    author.store.save_memory(card)?;
    author.audit(card, Action::Edit, Some(before), Some("its text was taken from a file".into()), Vec::new())
}

/// Whether a memory is in the inbox only because its source is not trusted.
pub fn is_waiting(memory: &Memory) -> bool {
    memory.state == State::Raw
        && !memory.forgotten
        && matches!(memory.reason, Some(Reason::Unreviewed | Reason::Changed))
}

/// Archives a card that the team has deleted. Returns whether that changed anything.
pub fn withdraw(author: &Author, card: &mut Memory) -> Result<bool> {
    let is_in_use = !card.forgotten && card.state != State::Archived;
    if is_in_use {
        author.change(card, Action::Archive, Some(WITHDRAWN))?;
    }
    Ok(is_in_use)
}

/// The worst risk in an imported lesson. Its failed command comes from the file too, so that excuses no risk.
fn risk_of(lesson: &Lesson) -> Option<&'static str> {
    let mut texts = lesson.all_advice();
    let mut risks = Vec::new();
    for case in &lesson.cases {
        texts.push(lesson.fix_of(case));
        texts.extend(case.wrong_approach());
        texts.extend(case.proof.iter().map(|proof| format!("`{proof}`")));
        risks.extend(case.fix.steps.iter().filter_map(|step| risk::of_step(step, "")));
        risks.extend(case.fix.edits.iter().filter_map(|it| risk::of_edit(&it.file, &it.hunk.removed, &it.hunk.added)));
    }
    risks.extend(texts.iter().filter_map(|text| risk::of_text(text, "")));
    risks.into_iter().min().map(Risk::reason)
}

/// Stores a finding from git history. `key` identifies the finding, so that a later run updates its text.
pub fn note_history(
    author: &Author,
    scope: ScopeId,
    key: Fingerprint,
    note: Note,
) -> Result<(Adoption, Option<Memory>)> {
    let at = note.created_at.unwrap_or(author.now).min(author.now);
    if let Some(mut known) = author.store.with_key(scope, key)?.into_iter().next() {
        let is_news = known.is_live() && known.content != note.content && at > known.confirmed_at;
        if is_news {
            (known.content, known.confirmed_at) = (note.content, at);
            author.change(&mut known, Action::Edit, Some("git history has grown"))?;
        }
        return Ok((if is_news { Adoption::Active } else { Adoption::Known }, Some(known)));
    }
    if author.store.tombstone(scope, key)?.is_some() {
        return Ok((Adoption::Known, None));
    }
    let mut memory = Memory {
        key,
        ..Memory::new(scope, note.kind, note.content, Evidence::ToolObserved, author.source.clone(), at)
    };
    memory.add_tags(note.tags);
    // The text comes from commits, which any contributor could have written, so screen it.
    if let Some(risk) = risk::of_text(&memory.content, "") {
        memory.hold_for_review(risk.reason());
    }
    author.create(&mut memory)?;
    Ok((Adoption::of(&memory), Some(memory)))
}
