//! Questions made from a scope's own memories: does each come back when a prompt is about it?

use super::{Item, Question, Trial};
use crate::model::{Memory, State};

pub const PROVENANCE: &str = "Each lesson is asked for by its error and each other memory by half of its words, which is \
    easier than a real prompt. The unrelated prompts are model-written.";

/// `memories` may be in any state. Those that were replaced must stay silent, and the inbox is left out.
pub fn trial(memories: &[Memory], unrelated: Vec<Question>) -> Trial {
    let item = |memory: &Memory| Item {
        id: memory.id.short(),
        at: memory.created_at,
        text: memory.content.to_string(),
        files: Vec::new(),
        story: None,
    };
    let live: Vec<&Memory> = memories.iter().filter(|memory| memory.is_live()).collect();
    let mut questions = Vec::new();
    for memory in &live {
        let text = prompt_for(memory);
        // Any lesson for the same error is a right answer.
        let expected = live.iter().filter(|other| prompt_for(other) == text).map(|other| other.id.short()).collect();
        questions.push(Question { text, group: memory.kind.to_string(), expected, ..Question::default() });
    }
    for replaced in memories.iter().filter(|memory| matches!(memory.state, State::Superseded | State::Contradicted)) {
        let text = prompt_for(replaced);
        for question in questions.iter_mut().filter(|question| question.text == text) {
            question.stale.push(replaced.id.short());
        }
    }
    questions.extend(unrelated);
    Trial { items: memories.iter().map(item).collect(), questions }
}

fn prompt_for(memory: &Memory) -> String {
    const FEWEST_WORDS: usize = 6;
    if let Some(lesson) = memory.lesson() {
        return lesson.lead().failure();
    }
    let words: Vec<&str> = memory.content.split_whitespace().collect();
    words[..words.len().div_ceil(2).max(FEWEST_WORDS).min(words.len())].join(" ")
}
