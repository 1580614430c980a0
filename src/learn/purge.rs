//! Chooses the texts to erase with a purged memory. The user does not say which word is the secret, so every word that
//! could be one is erased.

use super::Author;
use crate::config::Timestamp;
use crate::error::Result;
use crate::model::{Action, Memory};
use crate::shell::is_known_program;
use crate::store::Erasure;
use crate::text::{json_strings, may_be_secret};

/// Shorter texts are not erased elsewhere, since they also occur in unrelated events.
const DISTINCT_CHARS: usize = 16;

pub struct Purged {
    pub erasure: Erasure,
    pub texts: Vec<String>,
    /// Everyday commands of the memory that other events still hold.
    pub kept_commands: Vec<String>,
}

pub fn purge(author: &Author, memory: &Memory) -> Result<Purged> {
    let mut whole = serde_json::json!([memory.content, memory.detail, memory.tags]);
    let (mut texts, mut commands) = (vec![memory.content.to_string()], Vec::new());
    for text in json_strings(&mut whole).into_iter().filter(|text| !is_bookkeeping(text)) {
        texts.extend(telling_words(text).map(str::to_owned));
        if text.len() >= DISTINCT_CHARS && text.contains(' ') {
            let is_command = text.split(' ').next().is_some_and(is_known_program);
            if is_command { &mut commands } else { &mut texts }.push(text.clone());
        }
    }
    for list in [&mut texts, &mut commands] {
        list.sort();
        list.dedup();
    }
    super::rules::rivals::erase_questions(author, memory)?;
    let erasure = author.store.erase(memory, &texts, author.now)?;
    author.audit(memory, Action::Purge, Some(memory.state), None, Vec::new())?;
    let mut kept_commands = Vec::new();
    for command in commands {
        if author.store.has_event_with(&command)? {
            kept_commands.push(command);
        }
    }
    Ok(Purged { erasure, texts, kept_commands })
}

/// A time, or one of Engram's own ids.
fn is_bookkeeping(text: &str) -> bool {
    let is_id = text.split_once('_').is_some_and(|(_, id)| ulid::Ulid::from_string(id).is_ok());
    is_id || Timestamp::parse(text).is_some()
}

/// Each `NAME=value`, and each word that could be a secret by itself.
fn telling_words(text: &str) -> impl Iterator<Item = &str> {
    const SHORTEST_VALUE: usize = 6;
    let words = text.split(|c: char| c.is_whitespace() || "'\"`,;()[]{}<>".contains(c));
    let sets_value = |word: &&str| word.split_once('=').is_some_and(|(_, value)| value.len() >= SHORTEST_VALUE);
    let parts = words.clone().flat_map(|word| word.split(['=', ':', '/', '&', '?'])).map(|part| part.trim_matches('.'));
    words.filter(sets_value).chain(parts.filter(|part| may_be_secret(part) && !is_known_program(part)))
}
