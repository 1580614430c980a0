//! Notes that an agent followed a lesson, and that it avoided the trap. `overview` reports both, and neither counts as
//! proof of the lesson.

use super::Author;
use crate::error::Result;
use crate::model::{Action, Context, Cue, Edit, Event, Lesson, Moment, Tag, TagKind};
use crate::shell::{Call, Outcome};

/// A trap is avoided when the session has done as the lesson says, and the job that used to fail has then passed.
/// One call avoids one trap at most, even if two lessons advised it.
pub fn after_call(author: &Author, context: &Context, event: &Event, call: &Call) -> Result<()> {
    if call.runs_nothing() {
        return Ok(());
    }
    let mut has_avoided_one = false;
    for delivery in author.store.open_deliveries(context, event.scope, Cue::Remedy(call.program()))? {
        let Some(mut card) = author.store.memory_at(delivery.memory)? else { continue };
        let Some(lesson) = card.lesson() else { continue };
        let follows = lesson.is_followed_by(call);
        if !follows && !delivery.followed {
            continue;
        }
        let was_met = author.source.session_id.as_ref().is_some_and(|session| card.standing.was_seen_in(session));
        let is_in_time = !was_met && !delivery.failed_anyway && delivery.moment != Moment::Failure;
        let avoids =
            is_in_time && !has_avoided_one && call.outcome == Outcome::Passed && does_the_job(lesson, call, follows);
        let is_new = avoids && !author.store.has_avoided(context.session, card.row)?;
        if avoids || !delivery.followed {
            author.store.note_followed(context, card.row, avoids)?;
        }
        if is_new {
            card.standing.avoid(author.now);
            author.change(&mut card, Action::Outcome, Some("it was followed, and what used to fail passed"))?;
        }
        has_avoided_one |= avoids;
    }
    Ok(())
}

/// Marks the told lessons whose fix this edit makes as followed.
pub fn after_edit(author: &Author, context: &Context, event: &Event, edit: &Edit) -> Result<()> {
    let file = Tag::new(TagKind::File, &edit.path);
    for delivery in author.store.open_deliveries(context, event.scope, Cue::Tag(&file))? {
        let is_made = |lesson: &Lesson| {
            lesson.reworded_fix.is_none() && lesson.cases.iter().any(|case| case.fix.is_made_by(edit))
        };
        if !delivery.followed
            && author.store.memory_at(delivery.memory)?.is_some_and(|card| card.lesson().is_some_and(is_made))
        {
            author.store.note_followed(context, delivery.memory, false)?;
        }
    }
    Ok(())
}

/// Whether a call is the job that used to fail: the changed command itself, or the old one after the steps.
fn does_the_job(lesson: &Lesson, call: &Call, follows: bool) -> bool {
    lesson.cases.iter().any(|case| match &case.fix.change {
        Some(_) => follows,
        None => case.trigger.as_ref().is_some_and(|wrong| wrong.head() == call.head()),
    })
}
