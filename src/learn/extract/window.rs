//! The events around one failure: those just before it, and those from it to the present.

use super::{Failure, steps};
use crate::model::{Began, Body, Cost, Edit, Event, Run};
use crate::shell::{Call, Outcome, Role};

pub struct Window<'a> {
    pub failure: &'a Failure,
    pub events: &'a [Event],
    /// The run that last showed the error.
    pub failed: &'a Run,
}

/// What happened between two runs.
#[derive(Default)]
pub struct Between<'a> {
    pub edits: Vec<&'a Edit>,
    /// Each call that did not fail, with its whole command line.
    pub calls: Vec<(&'a Call, &'a Run)>,
    /// Whether an event was lost.
    pub has_gap: bool,
}

impl<'a> Window<'a> {
    /// Nothing if the failure is older than these events.
    pub fn new(failure: &'a Failure, events: &'a [Event]) -> Option<Self> {
        let failed = events.iter().find(|event| event.seq == failure.last)?.body.as_run()?;
        Some(Self { failure, events, failed })
    }

    pub fn present(&self) -> &'a Event {
        &self.events[self.events.len() - 1]
    }

    pub fn present_calls(&self) -> &'a [Call] {
        self.present().body.as_run().map_or(&[], |run| &run.verdict.calls)
    }

    pub fn before(&self) -> &'a [Event] {
        &self.events[..self.events.partition_point(|event| event.seq < self.failure.first)]
    }

    /// The runs and the time from the first failure to the present.
    pub fn cost(&self) -> Cost {
        let since = &self.events[self.before().len()..];
        let runs = since.iter().skip(1).filter(|event| event.body.as_run().is_some()).count();
        Cost::new(runs, since.first().unwrap_or(self.present()).at, self.present().at)
    }

    /// The events that a lesson rests on: every run and edit from the first failure on.
    pub fn sources(&self) -> Vec<i64> {
        const MAX_SOURCES: usize = 16;
        let matters = |event: &&Event| match &event.body {
            Body::Run(run) => {
                [self.failure.first, self.failure.last, self.present().seq].contains(&event.seq)
                    || run.verdict.calls.iter().any(|call| call.role.does_work())
            }
            body => body.as_edit().is_some(),
        };
        let mut seqs: Vec<i64> = self.events[self.before().len()..].iter().filter(matters).map(|it| it.seq).collect();
        seqs.drain(1.min(seqs.len())..seqs.len().saturating_sub(MAX_SOURCES).max(1.min(seqs.len())));
        seqs
    }

    /// From the last failure to the run that got past it, or else to the present. `retry` is that run's call.
    pub fn until_gone(&self, retry: Option<usize>) -> Between<'a> {
        match self.failure.cleared {
            Some(cleared) => self.between(self.failure.last, cleared, None),
            None => self.between(self.failure.last, self.present().seq, retry),
        }
    }

    /// From the last failure to the present.
    pub fn until_now(&self, retry: Option<usize>) -> Between<'a> {
        self.between(self.failure.last, self.present().seq, retry)
    }

    /// Collects the edits and calls between events `from` and `to`. A background run counts from when it began, since
    /// it saw nothing that happened later.
    pub fn between(&self, from: i64, to: i64, retry: Option<usize>) -> Between<'a> {
        let began = |seq: i64| {
            let run = self.events.iter().find(|event| event.seq == seq).and_then(|event| event.body.as_run());
            run.and_then(|run| run.began).unwrap_or(Began::With(seq))
        };
        let (start, end) = (began(from), began(to));
        let mut between = Between::default();
        for event in self.events.iter().filter(|event| event.seq != from && event.seq <= to && start.is_before(event)) {
            match &event.body {
                Body::Run(run) if event.seq == to => {
                    let calls = &run.verdict.calls;
                    let is_retry = |call: &Call| call.head() == self.failure.call.head();
                    let earlier = retry.or_else(|| calls.iter().rposition(is_retry)).unwrap_or(calls.len());
                    between.add_calls(&calls[..earlier], run);
                }
                _ if end.is_before(event) => {}
                Body::Run(run) => between.add_calls(&run.verdict.calls, run),
                Body::Edit(edit) => between.edits.push(edit),
                Body::Erased | Body::Gap => between.has_gap = true,
                _ => {}
            }
        }
        between
    }

    /// All edits since the error first showed.
    pub fn all_edits(&self) -> Vec<&'a Edit> {
        self.events[self.before().len()..].iter().filter_map(|event| event.body.as_edit()).collect()
    }
}

impl<'a> Between<'a> {
    /// Whether the agent did nothing but look around.
    pub fn is_idle(&self) -> bool {
        self.edits.is_empty() && self.calls.iter().all(|(call, _)| !call.role.does_work())
    }

    /// Whether a one-off script ran, which may have edited files unseen.
    pub fn ran_throwaway(&self) -> bool {
        self.calls.iter().any(|(call, _)| steps::runs_throwaway(call, &self.edits))
    }

    fn add_calls(&mut self, calls: &'a [Call], run: &'a Run) {
        let is_blamed = |call: &Call| call.outcome == Outcome::Failed && call.role != Role::Format;
        self.calls.extend(calls.iter().filter(|call| !is_blamed(call)).map(|call| (call, run)));
    }
}
