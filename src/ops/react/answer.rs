//! Chooses what a hook says, and whether it stops the call. It only reads.

use super::Incoming;
use super::this_once::{self, Exception};
use crate::config::Config;
use crate::error::Result;
use crate::learn::{Intended, RecallRequest, Recorded};
use crate::model::{Body, Context, Packet, ToolCall, Visibility};
use crate::recall::{Objection, RaisedRule, Recall};
use crate::repo::Repo;
use crate::store::Store;
use crate::text::{Fingerprint, path};

#[derive(Default)]
pub(super) struct Answer {
    pub packet: Packet,
    pub denial: Option<Denial>,
    /// What the client is to ask the user before it makes the call.
    pub question: Option<String>,
}

/// Why a call is stopped.
#[derive(Clone, PartialEq, Eq)]
pub(super) enum Denial {
    /// With the way forward.
    Rule(String),
    Lesson,
    Unbriefed,
}

impl Denial {
    pub fn way_forward(&self) -> &str {
        match self {
            Self::Rule(way_forward) => way_forward,
            Self::Lesson => "Engram stopped this call. Use the fix, or send the same call again to run it as it is.",
            Self::Unbriefed => {
                "Engram stopped this once because the session had not been briefed. It is now; carry on."
            }
        }
    }
}

impl Incoming {
    pub(super) fn answer(
        &self,
        store: &Store,
        config: &Config,
        recorded: Option<Recorded>,
        enforces: bool,
    ) -> Result<Answer> {
        let batch = self.batch();
        // An event that arrives twice, through two sets of hooks, is answered once.
        let is_new = recorded.as_ref().is_none_or(|recorded| !recorded.events.is_empty());
        let failure = batch
            .events
            .iter()
            .filter_map(|event| event.body.as_run())
            .rfind(|run| run.verdict.errors().next().is_some());
        let failure = failure.filter(|_| is_new && self.visibility == Visibility::Everything);
        if self.visibility == Visibility::Nothing
            || (self.captured.questions.is_empty() && failure.is_none() && !enforces)
        {
            return Ok(Answer::default());
        }
        let (scope, session) = match recorded {
            Some(Recorded { scope, session, .. }) => (scope, Some(session)),
            None => (store.find_scope(&batch.scope)?, store.agent_session(&batch.agent, &batch.session)?),
        };
        if scope.paused {
            return Ok(Answer::default());
        }
        let context = &session.as_ref().map(|session| session.context(&batch.thread)).unwrap_or_default();
        let is_unbriefed = enforces && self.is_work() && !session.is_some_and(|session| session.prepared);
        let recall =
            Recall::new(store, scope.id, self.has_work_tree.then_some(&self.repo), &config.settings, config.now());
        let recall = recall.for_agent(&batch.agent, &config.home).within(context)?;
        if is_unbriefed {
            return Ok(Answer { packet: recall.briefing()?, denial: Some(Denial::Unbriefed), question: None });
        }
        let mut answer = Answer::default();
        for question in &self.captured.questions {
            match question {
                RecallRequest::Start => answer.packet.append(recall.briefing()?),
                RecallRequest::Prompt(_) if self.visibility == Visibility::OnlyDenials => {}
                RecallRequest::Prompt(prompt) => answer.packet.append(recall.on_prompt(prompt)?),
                RecallRequest::Action(action) => {
                    answer = self.before_action(store, &recall, context, action, enforces)?
                }
            }
        }
        if let Some(run) = failure {
            answer.packet.append(recall.after_failure(&run.verdict)?);
        }
        Ok(if self.visibility == Visibility::OnlyDenials && answer.denial.is_none() && answer.question.is_none() {
            Answer::default()
        } else {
            answer
        })
    }

    /// Whether this is a tool or stop event. Engram's own commands must always get through.
    fn is_work(&self) -> bool {
        let is_tool_or_stop =
            |body: &Body| matches!(body, Body::Run(_) | Body::Edit(_) | Body::Touch { .. } | Body::Answer { .. });
        let is_foreign = |question: &RecallRequest| matches!(question, RecallRequest::Action(action) if !action.calls.iter().any(|call| call.program() == "engram"));
        self.batch().events.iter().any(|event| is_tool_or_stop(&event.body))
            || self.captured.questions.iter().any(is_foreign)
    }

    fn before_action(
        &self,
        store: &Store,
        recall: &Recall,
        context: &Context,
        action: &Intended,
        enforces: bool,
    ) -> Result<Answer> {
        let branch_in = |dir: &str| {
            let dir = self.repo.root.join(path::join(&action.dir, dir));
            dir.is_dir().then(|| Repo::around(&dir).git_state()?.branch).flatten()
        };
        let call =
            ToolCall { commands: &action.commands, edits: &action.edits, reads: &action.reads, branch_in: &branch_in };
        let Some(RaisedRule { packet, may_deny, broken }) = recall.raise_rule(&call, enforces)? else {
            return by_lessons(store, recall, context, action, enforces);
        };
        if !may_deny {
            let mut answer = by_lessons(store, recall, context, action, enforces)?;
            answer.packet.append(packet);
            return Ok(answer);
        }
        if !enforces {
            return Ok(Answer { packet, ..Answer::default() });
        }
        let using = |key| Answer { packet: Packet { once: vec![key], ..Packet::default() }, ..Answer::default() };
        Ok(match this_once::exception(store, context, &broken, action.subject(), self.can_ask)? {
            Some(Exception::Allowed(key)) => using(key),
            Some(Exception::Ask(key)) => Answer { question: Some(this_once::question(store, &broken)?), ..using(key) },
            None => {
                let denial = Denial::Rule(this_once::way_forward(&broken, self.can_ask));
                Answer { packet, denial: Some(denial), question: None }
            }
        })
    }
}

fn by_lessons(store: &Store, recall: &Recall, context: &Context, action: &Intended, enforces: bool) -> Result<Answer> {
    let call = Fingerprint::of(action.calls.iter().map(|call| call.with_dir()));
    Ok(match recall.guard(&action.calls, &action.edits, enforces)? {
        Some((Objection::ProvenWrong, _)) if enforces && store.is_done(context.session, call)? => Answer::default(),
        Some((Objection::ProvenWrong, packet)) if enforces => {
            Answer { packet: Packet { once: vec![call], ..packet }, denial: Some(Denial::Lesson), question: None }
        }
        Some((_, packet)) => Answer { packet, ..Answer::default() },
        None => Answer { packet: recall.touch(&action.calls, &action.edits, &action.reads)?, ..Answer::default() },
    })
}
