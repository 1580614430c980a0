//! Text that is safe to keep. The store accepts no other kind.

mod assignments;
mod entropy;
mod flags;
mod judge;
mod likeness;
mod lookalikes;
mod names;
mod shapes;
mod tables;
#[cfg(test)]
mod tests;
mod tokens;
mod value;

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::ops::{Deref, Range};

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Haystack;

/// What stands in the place of a secret.
pub const MARK: &str = "[redacted]";
/// No secret, with the name or prefix that gives it away, is shorter.
const SHORTEST_SECRET: usize = 5;

thread_local! {
    static IS_READING_STORE: Cell<bool> = const { Cell::new(false) };
}

/// Text with secrets, `<private>` passages and Engram's own packets taken out.
///
/// Every way to make one redacts, deserialising included, except those for text that is Engram's own already.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String")]
#[schemars(inline, description = "")]
pub struct Redacted(String);

impl Redacted {
    pub fn new(text: &str) -> Self {
        if text.len() < SHORTEST_SECRET || IS_READING_STORE.get() {
            return Self(text.to_owned());
        }
        let text = super::fence::strip(text);
        let text = without_private(&text);
        Self(masked(&text, find_secrets(&text)))
    }

    /// Also without any string that looks generated or like a password, whatever it is called. For text that leaves
    /// this machine.
    pub fn strict(text: &str) -> Self {
        let Self(text) = Self::new(text);
        Self(masked(&text, entropy::find(&text).into_iter().chain(lookalikes::find_strictly(&text)).collect()))
    }

    /// For text that the store hands back, which was redacted on its way in.
    pub fn from_store(text: String) -> Self {
        Self(text)
    }

    /// For words that are written into Engram itself.
    pub fn literal(text: &'static str) -> Self {
        Self(text.to_owned())
    }

    /// For Engram's own reply, which is made of stored text. Redaction would strip it, as it strips every packet.
    pub fn own_reply(text: &str) -> Self {
        Self(text.to_owned())
    }

    /// For JSON from the store, with any amount of text in it. Redacting that again would be half of a hook's work.
    pub fn json_from_store<T: DeserializeOwned>(json: &str) -> serde_json::Result<T> {
        struct StoreRead;
        impl Drop for StoreRead {
            fn drop(&mut self) {
                IS_READING_STORE.set(false);
            }
        }
        IS_READING_STORE.set(true);
        let _until_done = StoreRead;
        serde_json::from_str(json)
    }

    /// Cuts it to `max_chars`. Text is cut only after redaction, since half a secret might not be recognised.
    pub fn clip(&self, max_chars: usize) -> Self {
        Self(super::clip(&self.0, max_chars))
    }

    /// Its lines, without their indentation.
    pub fn trimmed_lines(&self) -> impl Iterator<Item = Self> {
        self.lines().map(|line| Self(line.trim().to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

/// Where the secrets in a text are, in no order. The ranges may overlap.
pub fn find_secrets(text: &str) -> Vec<Range<usize>> {
    let lower = text.to_ascii_lowercase();
    let lower = Haystack::new(&lower);
    let names = names::find(text, &lower);
    let mut secrets = shapes::find(text, &lower);
    secrets.extend(assignments::find(text, &names));
    secrets.extend(lookalikes::find(text, &names));
    secrets.extend(tables::find(text, &names));
    secrets.extend(tokens::find(text));
    secrets.extend(flags::find(text));
    secrets.extend(repeats(text, &secrets));
    secrets
}

/// The other places of a secret that has been found, as where an error message echoes it.
fn repeats(text: &str, secrets: &[Range<usize>]) -> Vec<Range<usize>> {
    const MOST: usize = 8;
    let mut found: Vec<&str> = secrets.iter().take(4 * MOST).map(|secret| &text[secret.clone()]).collect();
    found.sort_unstable();
    found.dedup();
    let distinct = found.into_iter().filter(|secret| may_be_secret(secret)).take(MOST);
    distinct.flat_map(|secret| text.match_indices(secret).map(|(at, _)| at..at + secret.len())).collect()
}

/// Whether a word could be a password or a token, by its look alone. A file's name and a code such as `TS2345` are not.
pub fn may_be_secret(word: &str) -> bool {
    let is_code = word.len() < 8 && !word.contains(char::is_lowercase);
    let is_mixed = entropy::has_stray_digit(word) && !is_code && super::path::extension(word).is_none();
    word.len() >= 6 && (is_mixed || entropy::has_random_part(word))
}

fn masked(text: &str, mut secrets: Vec<Range<usize>>) -> String {
    secrets.sort_by_key(|secret| secret.start);
    let mut kept = String::with_capacity(text.len());
    let mut done = 0;
    for secret in secrets.into_iter().filter(|secret| !secret.is_empty()) {
        if secret.start >= done {
            kept.push_str(&text[done..secret.start]);
            kept.push_str(MARK);
        }
        done = done.max(secret.end);
    }
    kept + &text[done..]
}

/// Whether a text has a `<private>` passage, from which no single line may be taken before it is redacted.
pub fn has_private_text(text: &str) -> bool {
    matches!(without_private(text), Cow::Owned(_))
}

/// Removes `<private>` passages. An unclosed tag hides everything after it.
fn without_private(text: &str) -> Cow<'_, str> {
    const OPEN: &str = "<private>";
    const CLOSE: &str = "</private>";
    let is_tag = |at: usize, tag: &str| text.get(at..at + tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag));
    let (mut kept, mut done, mut depth) = (String::new(), 0, 0_usize);
    for at in memchr::memchr_iter(b'<', text.as_bytes()) {
        if is_tag(at, OPEN) {
            if depth == 0 {
                kept.push_str(&text[done..at]);
            }
            depth += 1;
        } else if depth > 0 && is_tag(at, CLOSE) {
            depth -= 1;
            done = at + CLOSE.len();
        }
    }
    match (depth, done) {
        (0, 0) => Cow::Borrowed(text),
        (0, _) => Cow::Owned(kept + &text[done..]),
        _ => Cow::Owned(kept),
    }
}

impl From<String> for Redacted {
    fn from(text: String) -> Self {
        if IS_READING_STORE.get() { Self(text) } else { Self::new(&text) }
    }
}

impl From<&str> for Redacted {
    fn from(text: &str) -> Self {
        Self::new(text)
    }
}

impl Deref for Redacted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Redacted {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl std::borrow::Borrow<str> for Redacted {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
