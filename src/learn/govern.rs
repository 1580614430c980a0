//! What people and agents do to a memory on purpose: review it, correct it, judge it, forget it.

use super::rules::rivals;
use super::{Author, admit, review, rules};
use crate::error::{Error, Result};
use crate::model::{Action, Detail, Evidence, Kind, Memory, Rule, ScopeId, State, named_enum};
use crate::repo::{Repo, named};
use crate::text::Redacted;

const MAX_REWORDING_CHARS: usize = 400;
/// Part of the reason of a lesson that a report has suspended.
pub const SUSPENDED: &str = "reported it as";

named_enum! {
    pub enum Signal {
        Used,
        Helpful,
        Ignored,
        Harmful,
    }
}

/// Any action that needs nothing but the memory itself.
pub fn act(author: &Author, memory: &mut Memory, action: Action, reason: Option<&str>) -> Result<()> {
    let was_live = memory.is_live();
    // An agent may undo a forget, but every other way into use is the user's decision.
    let puts_into_use = action == Action::Approve || (action == Action::Restore && !memory.forgotten);
    if author.source.channel.is_agent() && puts_into_use {
        let command = if action == Action::Approve { "inbox approve" } else { "restore" };
        return Err(Error::users_only(&format!("{action} this memory"), &format!("{command} {}", memory.id.short())));
    }
    if let Some(dispute) = memory.dispute().cloned().filter(|_| puts_into_use) {
        return rivals::answer(author, memory, &dispute, action);
    }
    if let (Action::Approve, Detail::Rule(rule)) = (action, &mut memory.detail) {
        let was_approved = std::mem::replace(&mut rule.is_approved, true);
        if rule.written_in.is_some() || rule.quote.is_some() {
            memory.evidence = Evidence::UserStated;
        }
        // An agent's wording is in use before the user has read it.
        if was_live && !was_approved {
            return author.change(memory, Action::Edit, Some("the user approved its wording"));
        }
    }
    // The user has now read the remedy, and any report against it.
    if let (Action::Approve, Detail::Lesson(lesson)) = (action, &mut memory.detail) {
        (lesson.needs_judging, memory.standing.harmful) = (false, 0);
    }
    author.change(memory, action, reason)?;
    match action {
        _ if was_live && !memory.is_live() && memory.is_binding() => rivals::close_questions(author, memory),
        _ if was_live => Ok(()),
        Action::Approve => review::settle_rivals(author, memory),
        _ => admit::displace_older(author, memory),
    }
}

/// Marks a rule as the project's, or as the user's alone.
pub fn share(author: &Author, memory: &mut Memory, is_shared: bool) -> Result<()> {
    if is_shared && memory.scope == ScopeId::GLOBAL {
        let cause = format!("{} holds in all your projects, so it is not one project's", memory.id.short());
        return Err(Error::conflict(cause, "State it for this project with `engram remember TEXT --share`."));
    }
    if let Detail::Rule(rule) = &mut memory.detail {
        rule.is_shared = is_shared;
    }
    author.change(memory, Action::Edit, Some(if is_shared { "marked as the project's" } else { "no longer shared" }))
}

/// Puts `older` out of use in favour of `newer`.
pub fn replace(author: &Author, older: &mut Memory, newer: &Memory, action: Action) -> Result<()> {
    if newer.row == older.row || !newer.is_live() {
        let cause = format!("{} cannot take the place of {}", newer.id.short(), older.id.short());
        return Err(Error::conflict(cause, "Name another memory, one that is in use."));
    }
    author.displace(newer, std::slice::from_mut(older), action)?;
    if older.is_binding() { rivals::close_questions(author, older) } else { Ok(()) }
}

/// Rewords a memory, or a lesson's fix. The lesson then rests on what the new words name in `work_tree`.
pub fn edit(
    author: &Author,
    memory: &mut Memory,
    text: Redacted,
    reason: Option<&str>,
    work_tree: Option<&Repo>,
) -> Result<()> {
    if author.source.channel.is_agent() && (memory.state != State::Raw || memory.evidence != Evidence::AgentInferred) {
        return Err(Error::users_only("reword a reviewed memory", &format!("memory {} edit TEXT", memory.id.short())));
    }
    if memory.lesson().is_some() && text.chars().count() > MAX_REWORDING_CHARS {
        let cause = format!(
            "a lesson's fix is told whole, so it can have at most {MAX_REWORDING_CHARS} characters, not {}",
            text.chars().count()
        );
        return Err(Error::invalid(cause, "Shorten it, or put the details in a file and name that."));
    }
    match std::mem::take(&mut memory.detail) {
        Detail::Lesson(mut lesson) => {
            lesson.reworded_fix = Some(text);
            lesson.names = work_tree.map(|repo| named::named_by(&lesson, &repo.root)).unwrap_or_default();
            memory.set_lesson(lesson);
        }
        detail => {
            memory.detail = detail;
            rules::reword(memory, text);
            if let Detail::Rule(rule) = &mut memory.detail {
                rule.is_approved = !author.source.channel.is_agent();
            }
        }
    }
    author.change(memory, Action::Edit, reason)?;
    if memory.is_binding() { rivals::after_rewording(author, memory) } else { Ok(()) }
}

/// Changes a memory's kind. If the new kind can be broken, as a rule can, triggers are read from its text.
pub fn change_kind(author: &Author, memory: &mut Memory, kind: Kind) -> Result<()> {
    let id = memory.id.short();
    if author.source.channel.is_agent() {
        return Err(Error::users_only("change a memory's kind", &format!("memory {id} edit --kind {kind}")));
    }
    if kind == memory.kind {
        return Ok(());
    }
    if kind == Kind::Lesson || !matches!(memory.detail, Detail::Plain | Detail::Rule(_)) {
        let cause = format!("{id} cannot become a {kind}: only a failure makes a lesson, and it stays one");
        return Err(Error::conflict(cause, "Keep the text with `engram remember TEXT` or `engram retain TEXT`."));
    }
    let was = std::mem::replace(&mut memory.kind, kind);
    memory.detail = match std::mem::take(&mut memory.detail) {
        _ if !kind.can_be_broken() => Detail::Plain,
        Detail::Plain => Detail::Rule(Rule { is_approved: memory.is_live(), ..rules::read(&memory.content, &[]) }),
        rule => rule,
    };
    author.change(memory, Action::Edit, Some(&format!("its kind was changed from {was} to {kind}")))
}

/// Counts the signal. A lesson that is reported as harmful is not told again until the user approves it.
pub fn feedback(author: &Author, memory: &mut Memory, signal: Signal, reason: Option<&str>) -> Result<()> {
    let standing = &mut memory.standing;
    *match signal {
        Signal::Used => &mut standing.used,
        Signal::Helpful => &mut standing.helpful,
        Signal::Ignored => &mut standing.ignored,
        Signal::Harmful => &mut standing.harmful,
    } += 1;
    let note = reason.map_or(signal.to_string(), |reason| format!("{signal}: {reason}"));
    author.change(memory, Action::Feedback, Some(&note))?;
    if signal == Signal::Harmful && memory.is_live() && memory.lesson().is_some() && !memory.is_users_choice() {
        author.change(memory, Action::Suspend, Some(&format!("{} {SUSPENDED} {note}", author.source.actor)))?;
    }
    Ok(())
}
