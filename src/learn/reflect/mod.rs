//! Reflection: a model words the lessons and rules of a session, and Engram checks them.
//!
//! [`unread`] chooses a session's failures and prompts, [`question`] numbers them for the model, [`check`] holds each
//! line of its answer against the steps that it cites, and [`lessons`] and [`rules`] file what is left. A session is
//! marked as read in the transaction that files its answer, so a kill or an outage loses nothing.

mod answer;
mod cases;
mod check;
mod excerpt;
pub mod in_session;
mod lessons;
mod question;
mod reader;
mod rules;
pub mod schedule;
mod unread;

use std::collections::VecDeque;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use self::answer::{Answer, LessonClaim};
use self::check::{Claim, Flaw};
use self::question::Question;
pub use self::reader::Reader;
use self::schedule::Record;
use self::unread::Unread;
use super::risk::Risk;
use super::{Admitted, Author};
use crate::config::Config;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Channel, Event, Id, Kind, ScopeId, Session, Source};
use crate::store::{Store, Writer};
use crate::text::{Redacted, one_line};

/// Sessions are added to a question until it has this many bytes.
const FULL_QUESTION_BYTES: usize = 16_000;
/// A session is left for the user to retry after this many answers that could not be used.
const MAX_BAD_ANSWERS: u32 = 3;
/// A run stops after this many unusable answers in a row, since the model is then the likely cause.
const MAX_BAD_IN_A_ROW: usize = 4;

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Reflected {
    pub sessions_read: usize,
    pub calls: usize,
    /// Sent and received. It is an estimate where the provider does not say.
    pub tokens: usize,
    /// What was learned, or found again, and is in use.
    pub lessons: Vec<Learned>,
    pub rules: Vec<Learned>,
    /// What waits in the inbox.
    pub held: Vec<Learned>,
    /// Each line that did not pass the check, after the reason.
    pub dropped: Vec<String>,
    /// Sessions that are left for the next run.
    pub sessions_left: usize,
    /// Whether the daily cap or a recent failure ended the run.
    pub held_back: bool,
    /// What the provider failed to do. The next run takes it up again.
    pub problems: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Learned {
    pub id: Id,
    pub text: Redacted,
}

/// Who started a run. The daily cap and the wait after a failure apply only to runs that a hook started.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StartedBy {
    User,
    Hook,
}

/// The queue of unread sessions, which are handed out in batches as questions.
struct Queue<'a> {
    store: &'a Store,
    config: &'a Config,
    sessions: VecDeque<i64>,
    max_bad_answers: u32,
}

impl<'a> Queue<'a> {
    fn new(store: &'a Store, config: &'a Config, only: Option<ScopeId>, started_by: StartedBy) -> Result<Self> {
        let max_bad_answers = if started_by == StartedBy::User { u32::MAX } else { MAX_BAD_ANSWERS };
        Ok(Self { store, config, sessions: store.unread_sessions(only)?.into(), max_bad_answers })
    }

    /// Builds the next question. A session that got a bad answer before is asked about alone, so it blocks no other.
    fn next(&mut self) -> Result<Option<Question>> {
        let mut question = Question::default();
        while question.len() < FULL_QUESTION_BYTES
            && let Some(row) = self.sessions.pop_front()
        {
            let is_due = |session: &Session| {
                session.reflection.is_waiting() && session.reflection.bad_answers < self.max_bad_answers
            };
            let Some(session) = self.store.session_at(row)?.filter(is_due) else { continue };
            let is_suspect = session.reflection.bad_answers > 0;
            if is_suspect && !question.parts.is_empty() {
                self.sessions.push_front(row);
                break;
            }
            let asked: Vec<_> = question.parts.iter().flat_map(|part| part.asked.iter().copied()).collect();
            question.add(Unread::of(self.store, session, &asked, self.config.now(), &self.config.home)?);
            if is_suspect {
                break;
            }
        }
        Ok((!question.parts.is_empty()).then_some(question))
    }
}

/// Gives `show` each prompt that a run would send now, and changes nothing. A run sends less, since it does not ask
/// again about a problem that it has just had a lesson for.
pub fn preview(store: &Store, config: &Config, only: Option<ScopeId>, mut show: impl FnMut(String)) -> Result<()> {
    let mut queue = Queue::new(store, config, only, StartedBy::User)?;
    while let Some(question) = queue.next()? {
        if !question.is_blank() {
            show(format!("{}\n{}", question::INSTRUCTIONS, question.text()));
        }
    }
    Ok(())
}

/// Asks the model about every unread session and stores what it finds. `advance` receives the number left.
pub fn reflect(
    store: &Store,
    config: &Config,
    reader: &Reader,
    only: Option<ScopeId>,
    started_by: StartedBy,
    advance: impl Fn(usize),
) -> Result<Reflected> {
    store.exclusively("reflection", config.now(), || {
        let mut run = Run { store, config, reader, started_by, done: Reflected::default(), tried: Vec::new() };
        let mut queue = Queue::new(store, config, only, started_by)?;
        // Repeat, since long sessions are read in parts, and a session that ends meanwhile cannot take the lock itself.
        while run.read_all(&mut queue, &advance)? {
            queue.sessions = store.unread_sessions(only)?.into();
            queue.sessions.retain(|row| !run.tried.contains(row));
        }
        Ok(Reflected { sessions_left: store.unread_sessions(only)?.len(), ..run.done })
    })
}

struct Run<'a> {
    store: &'a Store,
    config: &'a Config,
    reader: &'a Reader,
    started_by: StartedBy,
    done: Reflected,
    /// Sessions that this run has gone as far with as it can.
    tried: Vec<i64>,
}

impl Run<'_> {
    /// Asks every question in the queue. Returns whether another round may find more.
    fn read_all(&mut self, queue: &mut Queue, advance: &impl Fn(usize)) -> Result<bool> {
        let (mut has_asked, mut bad_in_a_row) = (false, 0);
        while let Some(question) = queue.next()? {
            if self.started_by == StartedBy::Hook
                && !Record::read(self.store)?.may_run(&self.config.settings.reflect, self.config.now())
            {
                self.done.held_back = true;
                return Ok(false);
            }
            has_asked = true;
            match self.ask(&question) {
                Ok(answer) => {
                    bad_in_a_row = if question.is_blank() { bad_in_a_row } else { 0 };
                    self.store.write(|store| self.file(store, &question, &answer))?;
                }
                Err(error) => {
                    bad_in_a_row += 1;
                    let is_outage = error.kind != ErrorKind::Invalid || bad_in_a_row == MAX_BAD_IN_A_ROW;
                    self.store.write(|store| self.note_failure(store, &question, &error))?;
                    if (is_outage || question.parts.len() == 1) && !self.done.problems.contains(&error.to_string()) {
                        self.done.problems.push(error.to_string());
                    }
                    if is_outage {
                        return Ok(false);
                    }
                }
            }
            advance(queue.sessions.len());
        }
        Ok(has_asked)
    }

    fn ask(&mut self, question: &Question) -> Result<Answer> {
        if question.is_blank() {
            return Ok(Answer::default());
        }
        let (tokens, answer) = self.reader.ask(question)?;
        (self.done.calls, self.done.tokens) = (self.done.calls + 1, self.done.tokens.saturating_add(tokens));
        self.store.write(|store| schedule::note_call(store, tokens, self.config.now()))?;
        answer
    }

    fn note_failure(&mut self, store: &Writer, question: &Question, error: &Error) -> Result<()> {
        for part in question.parts.iter().filter(|_| error.kind == ErrorKind::Invalid) {
            let Some(mut session) = store.session_at(part.session.row)? else { continue };
            session.reflection.bad_answers += 1;
            store.save_session(&mut session)?;
            self.tried.extend((question.parts.len() == 1).then_some(session.row));
        }
        // A session's first bad answer does not start the back-off. A repeated one, or any other error, does.
        let is_first_bad_answer = error.kind == ErrorKind::Invalid
            && question.parts.iter().all(|part| part.session.reflection.bad_answers == 0);
        if is_first_bad_answer { Ok(()) } else { schedule::note_outcome(store, Some(error), self.config.now()) }
    }

    fn file(&mut self, store: &Writer, question: &Question, answer: &Answer) -> Result<()> {
        let shown = question
            .parts
            .iter()
            .flat_map(|part| part.steps.iter().flatten().map(|step| &step.event).chain(&part.prompts));
        // Events were purged while the model read them, so drop the answer. The next run asks again without them.
        if store.has_lost_any(&shown.map(|event| event.seq).collect::<Vec<_>>())? {
            self.tried.extend(question.parts.iter().map(|part| part.session.row));
            return Ok(());
        }
        self.done.dropped.extend(std::iter::repeat_n("it is not of the form asked for".to_owned(), answer.malformed));
        for claim in &answer.lessons {
            self.file_lesson(store, question, claim)?;
        }
        for claim in &answer.rules {
            let cited = question.prompt(claim.prompt);
            match cited
                .map(|(part, prompt)| rules::file(&self.author(store, &part.session, prompt), claim, prompt))
                .transpose()?
                .flatten()
            {
                Some(kept) => self.done.note(kept),
                None => self.done.dropped.push("a rule was known, or its quotation was not typed".to_owned()),
            }
        }
        for part in &question.parts {
            for met @ (scope, problem) in part.met.keys() {
                store.note_problem(*scope, *problem, part.session.row, part.asked.contains(met))?;
            }
            // It is read afresh, since a hook may have changed it meanwhile.
            let Some(mut session) = store.session_at(part.session.row)? else { continue };
            let has_advanced = part.until > session.reflection.read;
            (session.reflection.read, session.reflection.bad_answers) = (part.until.max(session.reflection.read), 0);
            store.save_session(&mut session)?;
            self.done.sessions_read += usize::from(has_advanced && !session.reflection.is_waiting());
            self.tried.extend((!has_advanced || part.is_cut_short).then_some(session.row));
        }
        if question.is_blank() { Ok(()) } else { schedule::note_outcome(store, None, self.config.now()) }
    }

    /// Checks and stores one lesson, which may cite several sessions. It must pass the full check in the first. Each
    /// other session whose cited steps are valid counts as a sighting.
    fn file_lesson(&mut self, store: &Writer, question: &Question, given: &LessonClaim) -> Result<()> {
        let text = one_line(&Redacted::new(&given.text));
        let (claims, mut flaw) = match claims_by_session(question, given, &text) {
            Ok(claims) => (claims, None),
            Err(flaw) => (Vec::new(), Some(flaw)),
        };
        let mut checked: Option<Option<Risk>> = None;
        for (part, claim) in claims {
            let risk = match checked.map_or_else(|| claim.check(), |risk| claim.check_steps().map(|()| risk)) {
                Ok(risk) => risk.or((given.risky == Some(true)).then_some(Risk::JudgedRisky)),
                Err(found) if checked.is_none() => {
                    flaw = Some(found);
                    break;
                }
                Err(_) => continue,
            };
            checked = Some(risk);
            let Some((last, _)) = claim.step(claim.proof.unwrap_or(claim.failed[0])) else { continue };
            let work_tree = store.paths_of(last.event.scope)?.into_iter().map(PathBuf::from).find(|path| path.is_dir());
            let author = self.author(store, &part.session, &last.event);
            if let Some(kept) = lessons::file(&author, &claim, risk, work_tree.as_deref())? {
                self.done.note(kept);
            }
        }
        self.done.dropped.extend(flaw.map(|flaw| format!("{flaw}: {}", crate::text::clip(&text, check::MAX_CHARS))));
        Ok(())
    }

    /// The author of what is learned from `event`. It has the event's time, so that an old history does not look fresh.
    fn author<'a>(&self, store: &'a Writer<'a>, session: &Session, event: &Event) -> Author<'a> {
        let source = Source::new(Channel::Upkeep, self.reader.name().into()).in_session(Some(session));
        Author { store, source, now: event.at }
    }
}

/// The claim about each session that a line cites, the one with its proof first.
fn claims_by_session<'a>(
    question: &'a Question,
    given: &LessonClaim,
    text: &'a str,
) -> std::result::Result<Vec<(&'a Unread, Claim<'a>)>, Flaw> {
    let failed: Option<Vec<_>> = given.failed.iter().map(|n| question.step(*n)).collect();
    let failed = failed.filter(|failed| !failed.is_empty()).ok_or(Flaw::NoSuchFailure)?;
    let proof = given.proof.map(|n| question.step(n).ok_or(Flaw::NoProof)).transpose()?;
    let mut claims = Vec::new();
    for part in &question.parts {
        let own = |(cited, place): &(&Unread, usize)| std::ptr::eq(*cited, part).then_some(*place);
        let claim = Claim {
            text,
            steps: &part.steps,
            odds: given.odds.map(|odds| odds.clamp(0.0, 100.0).round() as u8),
            failed: failed.iter().filter_map(own).collect(),
            proof: proof.as_ref().and_then(own),
        };
        claims.extend((!claim.failed.is_empty()).then_some((part, claim)));
    }
    claims.sort_by_key(|(_, claim)| claim.proof.is_none());
    if proof.is_some() && claims[0].1.proof.is_none() { Err(Flaw::NoProof) } else { Ok(claims) }
}

impl Reflected {
    fn note(&mut self, Admitted { memory, .. }: Admitted) {
        let list = match memory.kind {
            _ if memory.state == crate::model::State::Raw => &mut self.held,
            _ if !memory.is_live() => return,
            Kind::Lesson => &mut self.lessons,
            _ => &mut self.rules,
        };
        list.retain(|known| known.id != memory.id);
        list.push(Learned { text: memory.wording(), id: memory.id });
    }
}
