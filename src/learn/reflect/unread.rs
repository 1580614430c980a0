//! Chooses what a model is shown of one session: the failures that are worth a question, and the prompts that were
//! typed.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::excerpt::{self, Episode};
use crate::agents::history;
use crate::config::Timestamp;
use crate::error::Result;
use crate::learn::capture::source_key_of;
use crate::learn::cards::CARDS_PER_ERROR;
use crate::model::{Body, Cue, Event, Memory, Run, ScopeId, Session, SessionStatus};
use crate::repo::Repo;
use crate::shell::{Call, Signature, is_an_answer};
use crate::store::{Store, ThreadEvent};
use crate::text::{Fingerprint, Redacted, one_line};

/// A longer session is read in several parts.
const MAX_EVENTS: usize = 2000;
const MAX_PROMPTS: usize = 40;
/// How many steps and edits of one part are shown. The failures that do not fit are asked about if they come again.
const MAX_SHOWN: usize = 100;
/// How often one problem may be asked about.
const MAX_ASKINGS: usize = 6;
/// An open session that has been silent for this long may have crashed, and is read to its end.
const QUIET_MINUTES: u32 = 30;
const SHORTEST_PROMPT_BYTES: usize = 12;
const REMARK_CHARS: usize = 170;

/// The part of a session that one question covers.
pub struct Unread {
    pub session: Session,
    /// The last event that it covers.
    pub until: i64,
    /// Whether it stops before a failure that the agent is still working on.
    pub is_cut_short: bool,
    /// The steps to show, in order. `None` stands where some are left out.
    pub steps: Vec<Option<Step>>,
    pub prompts: Vec<Event>,
    /// The problems that the question asks about.
    pub asked: Vec<(ScopeId, Fingerprint)>,
    /// Every problem in this part, with the number of sessions that have met it.
    pub met: HashMap<(ScopeId, Fingerprint), usize>,
    /// The lines of the lessons that have missed on these problems.
    pub missed: Vec<Redacted>,
}

/// A run or an edit.
pub struct Step {
    pub event: Event,
    /// The agent's words before it.
    pub remark: Option<Redacted>,
}

impl Unread {
    /// `asked` holds the problems that the same question asks about already.
    pub fn of(
        store: &Store,
        session: Session,
        asked: &[(ScopeId, Fingerprint)],
        now: Timestamp,
        home: &Path,
    ) -> Result<Self> {
        let mut events = store.steps_after(session.row, session.reflection.read, MAX_EVENTS)?;
        let is_whole = events.len() < MAX_EVENTS;
        let mut until = if is_whole { i64::MAX } else { events[MAX_EVENTS - 1].event.seq };
        if let Some(overflow) = events.iter().filter(|it| is_typed(&it.event)).nth(MAX_PROMPTS) {
            until = overflow.event.seq - 1;
        }
        let is_over = session.status != SessionStatus::Open || session.last_at < now.minus_minutes(QUIET_MINUTES);
        let mut unread = Self {
            session,
            until,
            is_cut_short: false,
            steps: Vec::new(),
            prompts: Vec::new(),
            asked: Vec::new(),
            met: HashMap::new(),
            missed: Vec::new(),
        };
        let episodes = unread.choose(store, &events, asked, is_over || !is_whole)?;
        let shown = excerpt::joined(&events, &episodes);
        let mut remarks = remarks(&unread.session, shown.iter().flatten().map(|it| it.source_key).collect(), home);
        let mut step = |it: &ThreadEvent| Step { event: it.event.clone(), remark: remarks.remove(&it.source_key) };
        unread.steps = shown.into_iter().map(|it| it.map(&mut step)).collect();
        unread.until =
            unread.until.min(events.last().map_or(0, |last| last.event.seq).max(unread.session.reflection.noticed));
        events.retain(|it| it.event.seq <= unread.until && is_typed(&it.event));
        unread.prompts = events.into_iter().map(|it| it.event).collect();
        Ok(unread)
    }

    /// The episodes to show: the first of each problem that is worth a question, recurring ones and those outside the
    /// code first. In a session that goes on, it stops before a failure that the agent is still working on.
    fn choose(
        &mut self,
        store: &Store,
        events: &[ThreadEvent],
        asked: &[(ScopeId, Fingerprint)],
        is_over: bool,
    ) -> Result<Vec<Episode>> {
        let mut candidates = Vec::new();
        for (at, ThreadEvent { event, .. }) in
            events.iter().enumerate().take_while(|(_, it)| it.event.seq <= self.until)
        {
            let Some(run) = event.body.as_run() else { continue };
            let mut problems = Vec::new();
            for error in excerpt::errors_of(run).into_iter().filter(|error| !excerpt::needs_no_wording(error)) {
                let key = excerpt::problem_key(&error, run.verdict.call_of(&error));
                let Entry::Vacant(new) = self.met.entry((event.scope, key)) else { continue };
                // An imported history is not read in order, so the table of failures may know of more sessions.
                let head = run.verdict.call_of(&error).map(Call::head).filter(|_| key != error.identity());
                let sightings = store.sightings(event.scope, error.identity(), head.as_deref())?.len();
                let sessions = sightings.max(1 + store.other_sessions_with(event.scope, key, self.session.row)?);
                new.insert(sessions);
                if !asked.contains(&(event.scope, key)) && (sessions > 1 || !is_an_answer(&error)) {
                    problems.extend(Problem::if_open(store, event.scope, key, sessions, run, &error)?);
                }
            }
            if problems.is_empty() {
                continue;
            }
            let episode = excerpt::episode(events, at);
            if !episode.is_settled && !is_over {
                candidates.push((episode, Vec::new(), event.scope));
                break;
            }
            candidates.push((episode, problems, event.scope));
        }
        if let Some((unsettled, ..)) = candidates.pop_if(|(_, problems, _)| problems.is_empty()) {
            (self.until, self.is_cut_short) = (events[unsettled.at].event.seq - 1, true);
        }
        candidates.sort_by_key(|(_, problems, _)| std::cmp::Reverse(problems.iter().map(|problem| problem.rank).max()));
        let (mut shown, mut episodes) = (HashSet::new(), Vec::new());
        for (episode, problems, scope) in candidates {
            if shown.len() + episode.shown.iter().filter(|place| !shown.contains(*place)).count() <= MAX_SHOWN {
                shown.extend(episode.shown.iter().copied());
                self.asked.extend(problems.iter().map(|problem| (scope, problem.key)));
                self.missed.extend(problems.into_iter().filter_map(|problem| problem.missed));
                episodes.push(episode);
            }
        }
        self.missed.dedup();
        Ok(episodes)
    }
}

/// A problem that is worth a question.
struct Problem {
    key: Fingerprint,
    /// The sort key: whether it has recurred, whether it lies outside the code, and whether it is surely an error.
    rank: (bool, bool, bool),
    missed: Option<Redacted>,
}

impl Problem {
    /// The problem, if a model should be asked about it. `None` if it has a worded lesson that has not missed, if a
    /// person has dealt with its lesson, or if it is not due. A problem that gave no lesson is due again in its 2nd, 3rd,
    /// 5th, 9th and 17th session, since a model that took it for a slip may see a trap once it keeps coming.
    fn if_open(
        store: &Store,
        scope: ScopeId,
        key: Fingerprint,
        sessions: usize,
        run: &Run,
        error: &Signature,
    ) -> Result<Option<Self>> {
        let mut cards = store.cued_in_any_state(scope, &Cue::of_error(error), CARDS_PER_ERROR)?;
        cards.retain(|card| {
            card.lesson().is_some_and(|lesson| lesson.case_for(error, run.verdict.call_of(error)).is_some())
        });
        let wording = |card: &Memory| card.lesson().and_then(|lesson| lesson.wording.clone());
        let is_settled = |card: &Memory| {
            let is_standing = card.state.is_live() || card.state == crate::model::State::Raw || card.forgotten;
            (card.is_users_choice() && card.is_live())
                || (is_standing && wording(card).is_some_and(|it| !it.has_missed))
        };
        let missed = cards.iter().filter_map(wording).find(|it| it.has_missed).map(|it| it.text);
        let asked = store.times_asked(scope, key)?;
        let is_due = asked < MAX_ASKINGS && (missed.is_some() || sessions > (1 << asked) / 2);
        let rank = (sessions > 1, !error.is_in_the_code(), !run.verdict.signatures.is_empty());
        Ok((is_due && !cards.iter().any(is_settled)).then_some(Self { key, rank, missed }))
    }
}

fn is_typed(event: &Event) -> bool {
    matches!(&event.body, Body::Prompt { text, by_user: true } if text.len() >= SHORTEST_PROMPT_BYTES)
}

/// The agent's words before these steps, from its transcript. A session with purged text gives none, since its
/// transcript still holds that text.
fn remarks(session: &Session, wanted: HashSet<Fingerprint>, home: &Path) -> HashMap<Fingerprint, Redacted> {
    let mut remarks = HashMap::new();
    let Some(file) = session.transcript.as_deref().filter(|_| !wanted.is_empty() && !session.purged) else {
        return remarks;
    };
    let mut transcripts = history::open(Path::new(file));
    transcripts.retain(|found| Some(found.header.session.as_str()) == session.external_id.as_deref());
    for transcript in transcripts {
        let place = Repo::around(&transcript.header.cwd).place(home);
        // Remarks are optional, so an unreadable transcript is ignored.
        let _ = transcript.read(&mut |observation| {
            for fact in &observation.facts {
                if let Some((key, words)) =
                    source_key_of(fact).filter(|key| wanted.contains(key)).zip(fact.remark.as_ref())
                {
                    let words = Redacted::new(&place.localise(words));
                    remarks.insert(key, Redacted::new(&one_line(&words)).clip(REMARK_CHARS));
                }
            }
        });
    }
    remarks
}
