//! Work sessions that are reported by hand or over MCP. What an agent reports waits in the inbox
//! until its session succeeds.

use super::cards::{self, NewLesson};
use super::risk::{self, Risk};
use super::sentences::Sentence;
use super::{Author, admit, rules};
use crate::error::{Error, Result};
use crate::model::{
    Action, Attempt, Body, Case, Detail, Event, Evidence, Fix, Kind, Memory, Moment, NewEvent, Reason, Report,
    ReportKind, Session, SessionStatus, State, Tag, TagKind,
};
use crate::shell::{Call, Place, Script, Signature, signatures_in};
use crate::text::Redacted;

const UNWANTED: &[&str] = &[
    "user does not want", "user doesn't want", "user did not want", "user prefers", "user wants", "user asked",
    "user said", "user rejected", "user declined", "user vetoed", "not wanted", "team does not want", "team prefers",
];
const MAX_ATTEMPTS: usize = 3;
const MAX_CASES: usize = 4;
const FIX_CHARS: usize = 600;

pub struct Ending {
    pub outcome: Redacted,
    pub is_success: bool,
    pub remaining_risk: Option<Redacted>,
    pub tags: Vec<Tag>,
}

#[derive(Default)]
pub struct Finished {
    pub card: Option<Memory>,
    /// Reports that are now in use.
    pub confirmed: Vec<Memory>,
    /// Memories that the session had been told.
    pub credited: Vec<Memory>,
}

pub fn add_event(author: &Author, session: &mut Session, body: Body) -> Result<Event> {
    must_be_open(session)?;
    author.store.scope(session.scope)?.must_be_running()?;
    (session.last_at, session.status) = (session.last_at.max(author.now), SessionStatus::Open);
    author.store.mark_working(session)?;
    author.store.save_session(session)?;
    let event = author.store.add_event(
        session.scope,
        &session.context(&Redacted::default()),
        &NewEvent::unkeyed(author.now, body),
    )?;
    event.ok_or_else(|| Error::conflict("the event clashed with an earlier one", "Try again."))
}

/// Returns the memory that the report became, if it is a claim.
pub fn report(author: &Author, session: &mut Session, report: Report, ceiling: Evidence) -> Result<Option<Memory>> {
    let event = add_event(author, session, Body::Report(report.clone()))?;
    let (kind, evidence) = match report.kind {
        ReportKind::CommandFailed | ReportKind::TestFailed => {
            let case = failure_case(&report, author);
            author.store.add_failure(
                &event,
                &case.error,
                &case.trigger.map(|call| call.head()).unwrap_or_default().into(),
            )?;
            return Ok(None);
        }
        ReportKind::Decision => (Kind::Decision, Evidence::AgentInferred),
        ReportKind::ApproachRejected => (Kind::RejectedApproach, Evidence::AgentInferred),
        ReportKind::Note => (Kind::Note, Evidence::AgentInferred),
        ReportKind::UserCorrection => (Kind::Correction, ceiling),
        ReportKind::OpenLoop => (Kind::OpenLoop, ceiling),
        ReportKind::PlanProposed | ReportKind::TestPassed | ReportKind::FileReferenced | ReportKind::Checkpoint => {
            return Ok(None);
        }
    };
    let mut claim = rules::claim(author, session.scope, kind, report.text.clone(), evidence, &[]);
    claim.add_tags(report.tags);
    if !claim.is_live() && kind != Kind::Note {
        claim.hold_for_review(Reason::AwaitsSuccess);
    }
    let memory = admit::admit(author, claim)?.map(|admitted| admitted.memory).filter(|memory| !memory.forgotten);
    memory.iter().try_for_each(|memory| author.store.add_sources(memory, &[event.seq]))?;
    Ok(memory)
}

pub fn finish(author: &Author, session: &mut Session, ending: &Ending) -> Result<Finished> {
    must_be_open(session)?;
    author.store.scope(session.scope)?.must_be_running()?;
    let mut events = author.store.session_events(session.row)?;
    events.retain(|event| event.seq > session.settled_seq);
    let mut finished = Finished { credited: credit(author, session, ending.is_success)?, ..Finished::default() };
    if ending.is_success {
        let (hook_cards, claims): (Vec<Memory>, Vec<Memory>) =
            author.store.memories_from(session)?.into_iter().partition(|memory| memory.kind == Kind::Lesson);
        finished.confirmed = confirm(author, claims)?;
        finished.card = card(author, session, &events, ending, hook_cards.into_iter().next_back())?;
    }
    session.status = if ending.is_success { SessionStatus::Succeeded } else { SessionStatus::Failed };
    (session.outcome, session.remaining_risk) = (Some(ending.outcome.clone()), ending.remaining_risk.clone());
    (session.last_at, session.settled_seq) =
        (session.last_at.max(author.now), events.last().map_or(session.settled_seq, |event| event.seq));
    author.store.save_session(session)?;
    Ok(finished)
}

fn must_be_open(session: &Session) -> Result<()> {
    if session.status.is_finished() {
        return Err(Error::conflict(
            format!("session {} is already finished", session.id.short()),
            "Start another with `engram work start GOAL`.",
        ));
    }
    Ok(())
}

/// Credits the session's outcome to the memories that it asked for or followed, and returns them.
fn credit(author: &Author, session: &Session, is_success: bool) -> Result<Vec<Memory>> {
    let mut credited: Vec<Memory> = Vec::new();
    for delivery in author.store.session_deliveries(session.row)? {
        let was_relied_on = delivery.moment == Moment::Think || (delivery.followed && is_success);
        let memory = author.store.memory_at(delivery.memory)?.filter(|memory| was_relied_on && memory.is_live());
        let Some(mut memory) = memory.filter(|memory| credited.iter().all(|done| done.row != memory.row)) else {
            continue;
        };
        *if is_success { &mut memory.standing.used } else { &mut memory.standing.ignored } += 1;
        author.change(
            &mut memory,
            Action::Outcome,
            Some(if is_success { "a session that recalled it succeeded" } else { "a session that recalled it failed" }),
        )?;
        credited.push(memory);
    }
    Ok(credited)
}

fn confirm(author: &Author, claims: Vec<Memory>) -> Result<Vec<Memory>> {
    let mut confirmed = Vec::new();
    for mut claim in
        claims.into_iter().filter(|claim| claim.state == State::Raw && claim.reason == Some(Reason::AwaitsSuccess))
    {
        claim.evidence = Evidence::OutcomeConfirmed;
        // A rejected approach may name a dangerous command without advising it.
        if let Some(risk) =
            risk::of_text(&claim.content, "").map(Risk::reason).filter(|_| claim.kind != Kind::RejectedApproach)
        {
            claim.hold_for_review(risk);
            author.change(&mut claim, Action::Outcome, Some(risk))?;
            continue;
        }
        author.change(&mut claim, Action::Approve, Some("its session succeeded"))?;
        admit::displace_older(author, &claim)?;
        confirmed.push(claim);
    }
    Ok(confirmed)
}

/// Makes the lesson card of a successful session. If hooks made one already, the session's account is added to that.
fn card(
    author: &Author,
    session: &Session,
    events: &[Event],
    ending: &Ending,
    seen_by_hooks: Option<Memory>,
) -> Result<Option<Memory>> {
    let reports: Vec<(i64, &Report)> = events
        .iter()
        .filter_map(|event| if let Body::Report(report) = &event.body { Some((event.seq, report)) } else { None })
        .collect();
    let of_kind = |kinds: &'static [ReportKind]| {
        reports.iter().map(|(_, report)| *report).filter(move |report| kinds.contains(&report.kind))
    };
    // An approach that was dropped because someone did not want it has not been shown to fail.
    let was_tried = |report: &&Report| !Sentence::new(&report.text).says(UNWANTED);
    let wrong: Vec<Attempt> = of_kind(&[ReportKind::ApproachRejected])
        .filter(was_tried)
        .take(MAX_ATTEMPTS)
        .map(|report| Attempt::Told(report.text.clip(FIX_CHARS)))
        .collect();
    let was_seen = seen_by_hooks.is_some();
    let card = match seen_by_hooks {
        Some(card) => Some(card),
        None => {
            let mut cases: Vec<Case> = of_kind(&[ReportKind::TestFailed, ReportKind::CommandFailed])
                .take(MAX_CASES)
                .map(|report| failure_case(report, author))
                .collect();
            cases.dedup_by_key(|case| case.error.exact);
            let passes = of_kind(&[ReportKind::TestPassed]).flat_map(|report| {
                let named: Vec<Redacted> = checks(&report.tags).collect();
                if named.is_empty() { vec![report.text.clip(FIX_CHARS / 4)] } else { named }
            });
            let mut proof: Vec<Redacted> = Vec::new();
            for check in checks(&ending.tags).chain(passes) {
                if !proof.contains(&check) {
                    proof.push(check);
                }
            }
            let known: String = cases.iter().filter_map(|case| case.trigger.as_ref()).map(Call::to_string).collect();
            let risk = proof.iter().chain([&ending.outcome]).find_map(|text| risk::of_text(text, &known));
            let fix = Fix { told: Some(ending.outcome.clip(FIX_CHARS)), ..Fix::default() };
            let sources: Vec<i64> = reports.iter().map(|(seq, _)| *seq).collect();
            let mended = |case: Case| Case { wrong: wrong.clone(), fix: fix.clone(), proof: proof.clone(), ..case };
            let cases: Vec<Case> = cases.into_iter().map(mended).collect();
            if cases.is_empty() {
                None
            } else {
                let (screening, cost) = (risk::Screening { risk, needs_judging: false }, Default::default());
                let found = NewLesson { cases, evidence: Evidence::OutcomeConfirmed, screening, cost, sources };
                cards::file(author, session.scope, found, None)?
            }
        }
    };
    let Some(mut card) = card else { return Ok(None) };
    if let Detail::Lesson(mut lesson) = std::mem::take(&mut card.detail) {
        lesson.goal = session.goal.clone().filter(|_| !was_seen).or(lesson.goal);
        lesson.remaining_risk = ending.remaining_risk.clone().or(lesson.remaining_risk);
        if was_seen {
            lesson.explanation = Some(ending.outcome.clip(FIX_CHARS));
            if lesson.cases[0].wrong.is_empty() {
                lesson.cases[0].wrong = wrong;
            }
        }
        card.set_lesson(lesson);
    }
    let edited = events
        .iter()
        .filter_map(|event| event.body.changed_file())
        .filter(|_| !was_seen)
        .map(|file| Tag::new(TagKind::File, file));
    card.add_tags(ending.tags.iter().chain(reports.iter().flat_map(|(_, report)| &report.tags)).cloned().chain(edited));
    card.source.project = card.source.project.take().or(session.project.clone());
    author.change(&mut card, Action::Edit, Some("the session's own account was attached"))?;
    Ok(Some(card))
}

fn checks(tags: &[Tag]) -> impl Iterator<Item = Redacted> {
    tags.iter().filter(|tag| matches!(tag.kind, TagKind::Test | TagKind::Command)).map(|tag| tag.value.clone())
}

/// Builds a case from a reported failure. The text is parsed as tool output, so that a hook recognises the same error.
fn failure_case(report: &Report, author: &Author) -> Case {
    let printed = signatures_in(&report.text).into_iter().next();
    let mut error = printed.map_or_else(|| Signature::described(&report.text), |error| error.for_keeping());
    if report.text.lines().count() == 1 {
        (error.line, error.detail) = (report.text.clip(FIX_CHARS / 2), None);
    }
    error.file =
        error.file.or_else(|| report.tags.iter().find(|tag| tag.kind == TagKind::File).map(|tag| tag.value.clone()));
    let command = report
        .tags
        .iter()
        .find(|tag| tag.kind == TagKind::Command || (tag.kind == TagKind::Test && tag.value.contains(' ')));
    let trigger = command.and_then(|tag| Script::read(&tag.value, &Place::default()).calls.pop());
    Case::new(&error, trigger, author.now)
}
