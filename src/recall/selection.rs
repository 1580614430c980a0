//! Fills a packet up to its budget, noting why each candidate was kept or dropped.

use crate::model::{Candidate, Memory, Moment, Packet, Told};
use crate::text::fence;
use crate::text::tokens::Profile;

/// Above about 10,000 bytes, clients show only a preview of a packet.
const MAX_BYTES: usize = 9000;
const MAX_CANDIDATES: usize = 40;

pub struct Selection {
    packet: Packet,
    moment: Moment,
    profile: Profile,
    tokens_left: usize,
    bytes_left: usize,
}

impl Selection {
    pub fn new(moment: Moment, budget: usize, profile: Profile) -> Self {
        let tokens_left = budget.saturating_sub(profile.estimate(&fence::wrap(&[""])));
        let bytes_left = if moment == Moment::Think { usize::MAX } else { MAX_BYTES };
        Self { packet: Packet::default(), moment, profile, tokens_left, bytes_left }
    }

    /// Keeps the first wording that fits. Returns whether one did.
    pub fn offer(
        &mut self,
        memory: &Memory,
        score: f64,
        why: &str,
        wordings: impl IntoIterator<Item = String>,
    ) -> bool {
        let Some((text, tokens)) = self.reserve(wordings) else {
            self.pass_over(memory, score, "it did not fit the budget");
            return false;
        };
        self.packet.items.push(Told { memory: memory.row, moment: self.moment, text, tokens });
        self.note(memory, score, true, why);
        true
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

    pub fn pass_over(&mut self, memory: &Memory, score: f64, why: &str) {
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

    pub fn len(&self) -> usize {
        self.packet.items.len()
    }

    pub fn finish(self) -> Packet {
        self.packet
    }

    fn note(&mut self, memory: &Memory, score: f64, kept: bool, why: &str) {
        let score = (score * 1000.0).round() / 1000.0;
        let (id, reason) = (memory.id.clone(), why.into());
        self.packet.candidates.push(Candidate { id, score, kept, reason, case: None, path: Vec::new() });
    }
}
