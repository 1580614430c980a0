//! Fills a packet up to its budget, noting why each candidate was kept or dropped.

use crate::model::{Candidate, Memory, Moment, Packet, Told};
use crate::text::tokens::Profile;
use crate::text::{Redacted, fence};

/// Above about 10,000 bytes, clients show only a preview of a packet.
const MAX_BYTES: usize = 9000;
const MAX_CANDIDATES: usize = 40;

pub struct Selection {
    packet: Packet,
    moment: Moment,
    profile: Profile,
    /// The budget, less the frame.
    room: usize,
    tokens_left: usize,
    bytes_left: usize,
}

impl Selection {
    pub fn new(moment: Moment, budget: usize, profile: Profile) -> Self {
        let tokens_left = budget.saturating_sub(profile.estimate(&fence::wrap(&[""])));
        let bytes_left = if moment == Moment::Think { usize::MAX } else { MAX_BYTES };
        Self { packet: Packet::default(), moment, profile, room: tokens_left, tokens_left, bytes_left }
    }

    /// Keeps the first wording that fits. Returns whether one did.
    pub fn offer(
        &mut self,
        memory: &Memory,
        score: f64,
        why: &'static str,
        wordings: impl IntoIterator<Item = String>,
    ) -> bool {
        self.add(None, memory, score, why, wordings.into_iter().collect())
    }

    /// The same for an item that shares a line with others under this heading.
    pub fn offer_under(
        &mut self,
        heading: &'static str,
        memory: &Memory,
        score: f64,
        why: &'static str,
        wordings: Vec<String>,
    ) {
        self.add(Some(heading), memory, score, why, wordings);
    }

    fn add(
        &mut self,
        heading: Option<&'static str>,
        memory: &Memory,
        score: f64,
        why: &'static str,
        mut wordings: Vec<String>,
    ) -> bool {
        let last = self.packet.items.last().and_then(|item| item.heading);
        let opening = heading.filter(|_| heading != last).map_or(0, |heading| self.profile.estimate(heading));
        let left_before = self.tokens_left;
        self.tokens_left = left_before.saturating_sub(opening);
        // A person's wording was short enough when it was saved, and is told whatever the budget.
        let is_reworded =
            memory.lesson().is_some_and(|lesson| lesson.reworded_fix.is_some()) && self.moment != Moment::Think;
        let fitting = match self.reserve(wordings.iter().cloned()) {
            None if is_reworded => wordings.pop().map(|text| (text.clone(), self.profile.estimate(&text))),
            fitting => fitting,
        };
        let Some((text, tokens)) = fitting else {
            let why =
                if wordings.is_empty() { "nothing useful can be said of it" } else { "it did not fit the budget" };
            self.tokens_left = left_before;
            self.pass_over(memory, score, why);
            return false;
        };
        self.packet.items.push(Told {
            memory: memory.row,
            id: memory.id.clone(),
            moment: self.moment,
            heading,
            text,
            tokens: tokens + opening,
        });
        self.note(memory, score, true, why);
        true
    }

    /// Keeps the room of an item that was told earlier, so that a resumed session is not given the next best instead.
    pub fn keep_room(&mut self, wordings: Vec<String>) {
        if self.moment == Moment::Start {
            self.reserve(wordings);
        }
    }

    /// Takes room for the first wording that fits, without saying it.
    pub fn reserve(&mut self, wordings: impl IntoIterator<Item = String>) -> Option<(String, usize)> {
        let costed = wordings.into_iter().map(|text| (self.profile.estimate(&format!("- {text}\n")), text));
        let (tokens, text) =
            costed.into_iter().find(|(tokens, text)| *tokens <= self.tokens_left && text.len() < self.bytes_left)?;
        self.tokens_left -= tokens;
        self.bytes_left = self.bytes_left.saturating_sub(text.len() + 3);
        Some((text, tokens))
    }

    pub fn has_room_for(&self, lines: &[String]) -> bool {
        let tokens: usize = lines.iter().map(|text| self.profile.estimate(&format!("- {text}\n"))).sum();
        tokens <= self.tokens_left && lines.iter().map(|text| text.len() + 3).sum::<usize>() < self.bytes_left
    }

    pub fn say_what_was_left_out(&mut self, line: String) {
        self.packet.left_out = Some(line);
    }

    pub fn pass_over(&mut self, memory: &Memory, score: f64, why: &'static str) {
        if self.packet.candidates.len() < MAX_CANDIDATES {
            self.note(memory, score, false, why);
        }
    }

    /// The line that the trace has on a memory.
    pub fn candidate(&mut self, memory: &Memory) -> Option<&mut Candidate> {
        self.packet.candidates.iter_mut().find(|candidate| candidate.id == memory.id)
    }

    pub fn has_considered(&self, memory: &Memory) -> bool {
        self.packet.candidates.iter().any(|candidate| candidate.id == memory.id)
    }

    pub fn tokens_used(&self) -> usize {
        self.room - self.tokens_left
    }

    pub fn len(&self) -> usize {
        self.packet.items.len()
    }

    pub fn finish(self) -> Packet {
        self.packet
    }

    fn note(&mut self, memory: &Memory, score: f64, kept: bool, why: &'static str) {
        let score = (score * 1000.0).round() / 1000.0;
        let (id, reason) = (memory.id.clone(), Redacted::literal(why));
        self.packet.candidates.push(Candidate { id, score, kept, reason, case: None, path: Vec::new() });
    }
}
