//! Tells the user when a prompt has put one of their rules out of use.

use crate::error::Result;
use crate::learn::Recorded;
use crate::store::Writer;
use crate::text::{Fingerprint, clip, one_line};

const LATEST_CHANGES: usize = 64;
const SHOWN_CHARS: usize = 160;

/// A sentence on each rule that has ended during this session, once, with the command that brings it back.
pub(super) fn notice(store: &Writer, recorded: &Recorded) -> Result<Option<String>> {
    let (session, mut sentences) = (&recorded.session, Vec::new());
    for rule in store.ended_rules(recorded.scope.id, session.started_at, LATEST_CHANGES)? {
        let key = Fingerprint::of(["ended", rule.id.as_str(), &rule.confirmed_at.0.to_string()]);
        if !store.is_done(session.row, key)? {
            store.mark_done(session.row, key)?;
            let (text, id) = (clip(&one_line(&rule.content), SHOWN_CHARS), rule.id.short());
            sentences.push(format!("Engram ended the rule \"{text}\". Undo: `engram restore {id}`."));
        }
    }
    Ok((!sentences.is_empty()).then(|| sentences.join(" ")))
}
