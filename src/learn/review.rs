//! Rulings on what waits in the inbox, and taking one back.

use super::{Author, admit};
use crate::error::{Error, Result};
use crate::model::{Action, AuditEntry, Detail, Memory, State};
use crate::store::Filter;

/// Lets an approved claim displace those that it restates or denies, unless one of them was stated after it.
pub(super) fn settle_rivals(author: &Author, approved: &mut Memory) -> Result<()> {
    author.store.flush_postings()?;
    let rivals = admit::displaced_by(author, approved)?;
    let stated = |memory: &Memory| (memory.standing.seen.last().copied().unwrap_or(memory.created_at), memory.row);
    match rivals.iter().find(|(_, rival)| stated(rival) > stated(approved)) {
        Some((action, newer)) => author.displace(newer, std::slice::from_mut(approved), *action),
        None => admit::displace_older(author, approved),
    }
}

/// Puts a memory back in the inbox, and restores what its approval displaced.
pub fn undo(author: &Author, memory: &mut Memory) -> Result<()> {
    let id = memory.id.short();
    if author.source.channel.is_agent() {
        return Err(Error::users_only("undo a ruling", &format!("inbox undo {id}")));
    }
    let trail = author.store.audit(&Filter::default(), Some(&memory.id))?;
    let is_own = |entry: &&AuditEntry| entry.memory_id == memory.id;
    let since_ruling: Vec<&AuditEntry> = trail.iter().filter(is_own).collect();
    let ruling = since_ruling.iter().enumerate().find_map(|(at, entry)| Some((at, entry.detail.waited.clone()?)));
    let Some((at, waiting)) = ruling.filter(|_| memory.state != State::Raw) else {
        let cause = format!("{id} has no ruling to undo");
        return Err(Error::conflict(cause, format!("Run `engram memory {id}` to see its history.")));
    };
    (memory.evidence, memory.confirmed_at) = (waiting.evidence, waiting.confirmed_at);
    if let Detail::Rule(rule) = &mut memory.detail {
        rule.is_approved = false;
    }
    author.change_for(memory, Action::Undo, waiting.reason)?;
    for displaced in since_ruling[..at].iter().flat_map(|entry| &entry.affected_ids) {
        let is_still_out = |older: &Memory| {
            matches!(older.state, State::Superseded | State::Contradicted)
                || (older.state == State::Archived && memory.dispute().is_some())
        };
        if let Some(older) = author.store.remembered(displaced)?.filter(is_still_out) {
            restore(author, older, &id)?;
        }
    }
    Ok(())
}

fn restore(author: &Author, mut older: Memory, ruled_on: &str) -> Result<()> {
    let trail = author.store.audit(&Filter::default(), Some(&older.id))?;
    let mut own = trail.iter().filter(|entry| entry.memory_id == older.id).map(|entry| entry.action);
    let was_pinned = own.find(|action| matches!(action, Action::Pin | Action::Unpin)) == Some(Action::Pin);
    author.change(&mut older, Action::Restore, Some(&format!("the ruling on {ruled_on} was undone")))?;
    if was_pinned { author.change(&mut older, Action::Pin, None) } else { Ok(()) }
}
