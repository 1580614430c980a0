//! Lessons about the machine and not a project: its shell, and which tools it has in which dialect.
//! Once two repositories have learned the same one, a copy without details of either goes into the global scope.

use super::Author;
use crate::error::Result;
use crate::model::{Case, Change, Fix, Kind, Lesson, Memory, Part, ScopeId};
use crate::shell::{Call, Nature, Role};
use crate::text::{Redacted, opens_with};

/// Copies a card into the global scope if it is about the machine and another repository has it too.
pub fn share(author: &Author, card: &Memory) -> Result<()> {
    let Some(case) = card.lesson().filter(|_| card.is_live()).and_then(|lesson| anonymous(lesson.lead())) else {
        return Ok(());
    };
    let (store, key) = (author.store, card.key);
    if !store.with_key(ScopeId::GLOBAL, key)?.is_empty() || store.tombstone(ScopeId::GLOBAL, key)?.is_some() {
        return Ok(());
    }
    let twins = store.live_in_any_scope(card.key)?;
    if twins.iter().all(|twin| twin.scope == card.scope) {
        return Ok(());
    }
    let mut shared = Memory { key, ..author.draft(ScopeId::GLOBAL, Kind::Lesson, Redacted::default(), card.evidence) };
    (shared.source.session_id, shared.source.project) = (None, None);
    shared.standing = card.standing.clone();
    twins.iter().filter(|twin| twin.row != card.row).for_each(|twin| shared.standing.absorb(&twin.standing));
    let held = twins.iter().filter_map(Memory::lesson).map(|lesson| lesson.held).sum();
    shared.set_lesson(Lesson { held, ..Lesson::new(vec![case]) });
    author.create(&mut shared)
}

pub fn is_about_the_machine(case: &Case) -> bool {
    anonymous(case).is_some()
}

/// The case with only a program's name and its flags in it, if it is about the machine.
fn anonymous(case: &Case) -> Option<Case> {
    const SYSTEM_FOLDERS: &[&str] = &["/usr/", "/bin/", "/opt/", "/Library/", "/Applications/"];
    let (change, wrong) = case.fix.change.as_ref().zip(case.trigger.as_ref())?;
    let is_general_tool =
        !wrong.first_word().contains('/') && (wrong.role == Role::Probe || matches!(wrong.program(), "git" | "gh"));
    let is_bare_flag = |word: &Redacted| word.starts_with('-') && !word.trim_end_matches(" ''").contains([' ', '=']);
    let is_bare_program =
        |name: &Redacted| !name.contains(' ') && (!name.contains('/') || opens_with(name, SYSTEM_FOLDERS));
    let mut words = change.dropped.iter().chain(&change.added);
    let command = match change.part {
        Part::Quoting => String::new(),
        Part::Program if case.error.missing_program().is_some() && words.all(is_bare_program) => {
            change.dropped.join(" ")
        }
        Part::Arguments if is_general_tool && case.error.nature != Nature::Path && words.all(is_bare_flag) => {
            format!("{} {}", wrong.name(), change.dropped.join(" "))
        }
        _ => return None,
    };
    let trigger = (!command.is_empty()).then(|| Call::of_words(command.split_whitespace()));
    let start = trigger.as_ref().map(|call| call.typed_head().to_vec()).unwrap_or_default();
    let change = Change { right: Redacted::default(), start, wrong_dir: None, ..change.clone() };
    Some(Case {
        fix: Fix { change: Some(change), ..Fix::default() },
        proof: case.proof.iter().map(|_| "the corrected command".into()).collect(),
        ..Case::new(&case.error.anonymous(), trigger, case.at)
    })
}
