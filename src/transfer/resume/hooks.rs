//! The little that hooks do for a later hand-over. Neither part starts git.

use super::{files, narrative};
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Anchors, Event, Session};
use crate::repo::Repo;
use crate::shell::{Outcome, Role};
use crate::store::{Store, Writer};
use crate::text::{Redacted, clip, path};

const WORTH_RESUMING_DAYS: u32 = 2;
const LAST_EVENTS: usize = 16;
const COMMAND_CHARS: usize = 40;

/// Notes the git state and the hashes of the edited files, as the agent ends a turn.
pub fn note_anchors(writer: &Writer, session: &mut Session, repo: &Repo, now: Timestamp) -> Result<()> {
    let (seen, earlier) = session.left.take().map(|left| (left.seq, left.files)).unwrap_or_default();
    let mut edited = writer.edited_files(session.row, seen, files::MAX_FILES)?;
    edited.retain(|file| !path::is_outside(file));
    for (file, _) in earlier {
        if edited.len() < files::MAX_FILES && !edited.contains(&file) {
            edited.push(file);
        }
    }
    let files = edited.into_iter().map(|file| (file.clone(), files::hash(&repo.root.join(file.as_str())))).collect();
    session.left = Some(Anchors { at: now, seq: writer.last_rows()?.0, git: repo.git_state(), files });
    writer.save_session(session)
}

/// One line, if the very last session was recent, on this branch, and its last check failed. That session
/// may still be running, so the line does not say that it stopped.
pub fn unfinished_work(store: &Store, last: &Session, repo: &Repo, now: Timestamp) -> Result<Option<String>> {
    if !last.worked || last.status.is_finished() || last.last_at < now.minus_days(WORTH_RESUMING_DAYS) {
        return Ok(None);
    }
    let has_check = |event: &Event| {
        event.body.as_run().is_some_and(|run| run.verdict.calls.iter().any(|call| call.role.is_check()))
    };
    let events =
        store.thread_events_back_to(&last.context(&Redacted::default()), 0..=i64::MAX, LAST_EVENTS, has_check)?;
    // A fixer may have mended it, and whoever commits is done.
    let after_check = events.iter().rev().filter_map(|event| event.body.as_run());
    let mut later = after_check.flat_map(|run| run.verdict.calls.iter().rev()).take_while(|call| !call.role.is_check());
    if later.any(|call| call.outcome != Outcome::Failed && (call.role == Role::Format || call.has_word("commit"))) {
        return Ok(None);
    }
    let events: Vec<_> = events.into_iter().map(|event| (event.at, event.body)).collect();
    let last_check = narrative::last_checks(&events).into_iter().find(|run| run.call.role.is_check());
    let Some(run) = last_check.filter(|run| run.outcome == Outcome::Failed) else { return Ok(None) };
    let has_passed_since = store.passes(last.scope, &run.call)?.last_at > run.at;
    let then = last.left.as_ref().map_or(&last.git, |left| &left.git).as_ref();
    let is_here = || then.is_none_or(|then| repo.git_state().is_some_and(|now| now.branch == then.branch));
    Ok((!has_passed_since && is_here()).then(|| {
        let (age, command) = (last.last_at.age(now), clip(&run.command, COMMAND_CHARS));
        format!(
            "The last session was active {age}, with `{command}` failing. If asked to resume it, run `engram continue`."
        )
    }))
}
