//! Enters a hook's answer in the ledger, in the words in which it is about to be given.

use super::Incoming;
use super::answer::{Answer, Denial};
use crate::config::Timestamp;
use crate::error::Result;
use crate::learn::{self, RecallRequest};
use crate::model::{Batch, Body, Id, Moment, Prefix, Telling, Told};
use crate::store::{Trace, Writer};

pub(super) const CALL_CHARS: usize = 300;

impl Incoming {
    /// First takes out of the answer what a parallel hook has said meanwhile.
    pub(super) fn enter(
        &self,
        writer: &Writer,
        answer: &mut Answer,
        notice: Option<&str>,
        now: Timestamp,
    ) -> Result<Telling> {
        let Batch { scope, agent, session, thread, .. } = self.batch();
        let scope = writer.ensure_scope(scope)?;
        let mut session = learn::agent_session(writer, scope.id, agent, session, now)?;
        if answer.denial == Some(Denial::Unbriefed) {
            session.prepared = true;
            writer.save_session(&mut session)?;
        }
        let context = session.context(thread);
        let may_repeat = |item: &Told| matches!(item.moment, Moment::Failure | Moment::Action);
        if !answer.packet.items.iter().all(may_repeat) {
            let heard = writer.deliveries(&context)?;
            answer.packet.items.retain(|item| may_repeat(item) || heard.iter().all(|it| it.memory != item.memory));
        }
        let (telling, packet) = (self.telling(answer, notice, now), &answer.packet);
        for key in &packet.once {
            writer.mark_done(session.row, *key)?;
        }
        if telling.tokens > 0 || telling.notice.is_some() {
            writer.add_telling(&context, &telling, packet)?;
        }
        if let Some(first) = packet.items.first() {
            let trace = Trace {
                id: Id::new(Prefix::Trace),
                at: now,
                moment: first.moment,
                session_id: Some(session.id),
                workspace_id: None,
                goal: None,
                items: Vec::new(),
                candidates: packet.candidates.clone(),
                fallback: packet.fallback.as_ref().map(|error| error.to_string().into()),
            };
            writer.add_trace(scope.id, &trace)?;
        }
        Ok(telling)
    }

    pub(super) fn telling(&self, answer: &Answer, notice: Option<&str>, now: Timestamp) -> Telling {
        let mut words = answer.packet.text();
        if let Some(denial) = &answer.denial {
            words = format!("{words}\n{}", denial.way_forward()).trim_start().to_owned();
        }
        let call = self.captured.questions.iter().find_map(|question| match question {
            RecallRequest::Action(action) => action.subject(),
            _ => None,
        });
        Telling {
            denied: answer.denial.is_some(),
            call: call.map(|call| call.clip(CALL_CHARS)),
            ..Telling::new(now, self.moment(answer), &answer.packet, &words).with_notice(notice)
        }
    }

    fn moment(&self, answer: &Answer) -> Moment {
        let is_touch = answer.packet.items.first().is_some_and(|item| item.moment == Moment::Touch);
        match (self.captured.questions.first(), self.batch().events.last().map(|event| &event.body)) {
            (Some(RecallRequest::Start), _) => Moment::Start,
            (Some(RecallRequest::Prompt(_)), _) => Moment::Prompt,
            (Some(RecallRequest::Action(_)), _) if is_touch => Moment::Touch,
            (Some(RecallRequest::Action(_)), _) => Moment::Action,
            (None, Some(Body::Run(run))) if run.verdict.errors().next().is_some() => Moment::Failure,
            (None, Some(Body::Answer { .. })) => Moment::TurnEnd,
            (None, _) => Moment::Command,
        }
    }
}
