//! Words that look like a password or a key, in text that speaks of credentials.
//!
//! This needs no knowledge of the syntax between the two, so it finds `page.fill("#password", "…")` and "log in as
//! deploy / …" alike. The less a word looks like a secret, the nearer and plainer the cue must be.

use std::ops::Range;

use super::likeness::{Likeness, candidates};
use super::names::{ABOUT_A_SECRET, Kind, Name};
use super::value::{ahead, behind};
use crate::text::opens_with;
use crate::text::terms::{identifier_parts, is_stop_word};

/// How words about signing in and about using a key begin.
const TOPICS: &[&str] = &[
    "passw", "passphr", "token", "login", "logon", "signin", "auth", "credent", "secret", "admin", "superuser",
    "unlock", "decrypt", "encrypt", "crypt", "bcrypt", "argon", "scrypt", "hmac", "cipher", "jwt", "vault", "keychain",
    "wifi", "cookie", "clave",
];
/// These are common in other senses, so they count only close by.
const LOOSE_TOPICS: &[&str] = &[
    "key", "keys", "user", "username", "account", "root", "connect", "connection", "sign", "log", "api", "basic",
    "hash", "seed", "codes", "ssh", "ftp", "sftp", "smtp", "imap", "ldap", "vpn", "aes", "keystore", "truststore",
];
/// How many bytes before and after a word, on its line, are close by.
const CLOSE: (usize, usize) = (60, 40);

pub fn find(text: &str, names: &[Name]) -> Vec<Range<usize>> {
    let has_cue =
        |(word, likeness): &(Range<usize>, Likeness)| Setting::of(text, word.clone(), names).gives_away(*likeness);
    candidates(text).filter(has_cue).map(|(word, _)| word).collect()
}

/// Whether the text has a word about signing in or using a key, as `security unlock-keychain` has.
pub fn speaks_of_credentials(text: &str) -> bool {
    text.split(|c: char| !c.is_ascii_alphabetic()).any(is_topic)
}

fn is_topic(word: &str) -> bool {
    opens_with(word, TOPICS) && !["author", "authors", "authored", "tokens", "tokenizer"].contains(&word)
}

/// Finds lookalikes in text that leaves the machine. A word that looks like a chosen password needs no cue, and a faint
/// one only a distant cue. A name with a version, such as `Postgres17`, stays.
pub fn find_strictly(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_version = |word: &str| word.bytes().filter(|byte| !byte.is_ascii_alphabetic() && *byte != b'-').count() <= 2;
    candidates(text).filter_map(move |(word, likeness)| match likeness {
        Likeness::Unmistakable => Some(word),
        Likeness::Chosen => Some(word).filter(|word| !is_version(&text[word.clone()])),
        Likeness::Faint => {
            let setting = Setting::of(text, word.clone(), &[]);
            let is_spoken_of = setting.has_topic(&setting.around, false) || setting.has_topic(&setting.close, true);
            let is_plain = !text[word.clone()].contains(['-', '_']) || !is_version(&text[word.clone()]);
            (is_spoken_of && is_plain).then_some(word)
        }
        Likeness::Uuid | Likeness::Generated => None,
    })
}

/// A word and what stands around it.
struct Setting<'a> {
    text: &'a str,
    names: &'a [Name<'a>],
    word: Range<usize>,
    /// Three widening ranges around the word: close by, its whole line, and the surrounding text.
    close: Range<usize>,
    line: Range<usize>,
    around: Range<usize>,
}

impl<'a> Setting<'a> {
    fn of(text: &'a str, word: Range<usize>, names: &'a [Name]) -> Self {
        let (before, after) = (behind(text, word.start), ahead(text, word.end));
        let with = |before: &str, after: &str| word.start - before.len()..word.end + after.len();
        let (left, right) = (before.rsplit('\n').next().unwrap_or(before), after.split('\n').next().unwrap_or(after));
        let close = with(
            &left[left.ceil_char_boundary(left.len().saturating_sub(CLOSE.0))..],
            &right[..right.floor_char_boundary(CLOSE.1)],
        );
        Self { text, names, close, line: with(left, right), around: with(before, after), word }
    }

    fn gives_away(&self, likeness: Likeness) -> bool {
        let Self { text, word, close, line, around, .. } = self;
        let (before, after) = (&text[around.start..word.start], &text[word.end..line.end]);
        let above = &(around.start..line.end);
        let (label, link) = self.label();
        // `"node_id": "…"` and `--name …` say that it is something else.
        let is_about = |last: &String| last == "uuid" || ABOUT_A_SECRET.contains(&last.as_str());
        let is_labelled = (link.contains([':', '=']) && link != ":") || label.starts_with("--");
        if is_labelled && likeness != Likeness::Unmistakable && identifier_parts(label).last().is_some_and(is_about) {
            return false;
        }
        let follows_address =
            label.split_once('@').is_some_and(|(_, host)| host.contains('.')) && link.contains(['/', ',', ':']);
        let is_alone = text[line.clone()].trim().len() <= word.len() + 2;
        let is_announced = is_alone && before.trim_end().ends_with(':') && self.has_name(above, Kind::Ambiguous);
        let is_quoted = before.ends_with(['"', '\'']) && after.starts_with(['"', '\'', '\\']);
        let ends_phrase = !after.trim_start().starts_with(char::is_alphabetic);
        match likeness {
            Likeness::Uuid => is_announced || self.has_name(&(close.start..word.start), Kind::Secret),
            _ if is_announced || follows_address || self.has_name(close, Kind::Secret) => true,
            Likeness::Faint => {
                let is_named = || self.has_name(close, Kind::Likely) || self.has_name(above, Kind::Password);
                // `node-20` and `retry_10` are the names of things.
                let word = &text[word.clone()];
                let is_odd = !word.contains(['-', '_']) || word.bytes().filter(u8::is_ascii_digit).count() > 3;
                let ends_line = after.trim().is_empty();
                (ends_phrase && (is_named() || self.has_topic(close, is_odd && (is_quoted || ends_line))))
                    || (is_odd && self.has_name(close, Kind::Likely))
                    || ((is_alone || (is_odd && ends_line)) && self.has_topic(above, false))
            }
            Likeness::Generated => {
                self.has_name(line, Kind::Likely)
                    || self.has_name(above, if is_alone { Kind::Likely } else { Kind::Password })
                    || self.has_topic(close, true)
                    || (after.trim().is_empty() && self.has_topic(above, false))
            }
            Likeness::Unmistakable if ends_phrase => true,
            Likeness::Chosen | Likeness::Unmistakable
                if label.eq_ignore_ascii_case("-p") && !before.contains("mkdir") =>
            {
                true
            }
            Likeness::Chosen | Likeness::Unmistakable => {
                self.has_name(around, Kind::Likely) || self.has_topic(around, false) || self.has_topic(close, true)
            }
        }
    }

    /// The word before it on its line, and the punctuation between them.
    fn label(&self) -> (&str, &str) {
        let left = &self.text[self.line.start..self.word.start];
        let lead = left.trim_end_matches([' ', '"', '\'', '\\', '`', '/', ',', ':', '=', '(']);
        (lead.rsplit([' ', '"', '\'', '(', '{', ',', '|']).next().unwrap_or(lead), &left[lead.len()..])
    }

    fn has_name(&self, within: &Range<usize>, least: Kind) -> bool {
        let first = self.names.partition_point(|name| name.range.end <= within.start);
        let names = self.names[first..].iter().take_while(|name| name.range.start < within.end);
        // As in "the tests pass on python312".
        let is_verb = |name: &Name| {
            let next = self.text[name.range.end..].strip_prefix(' ').and_then(|rest| ahead(rest, 0).split(' ').next());
            name.text.eq_ignore_ascii_case("pass")
                && next.is_some_and(|word| word.starts_with('-') || is_stop_word(word))
        };
        names.filter(|name| !self.word.contains(&name.range.start)).any(|name| name.kind >= least && !is_verb(name))
    }

    fn has_topic(&self, within: &Range<usize>, loose_counts: bool) -> bool {
        let sides = [&self.text[within.start..self.word.start], &self.text[self.word.end..within.end]];
        let words = sides.into_iter().flat_map(|side| side.split(|c: char| !c.is_ascii_alphanumeric() && c != '/'));
        // A path says where something is, and not what is spoken of.
        words
            .filter(|word| word.len() > 2 && !word.contains('/'))
            .flat_map(identifier_parts)
            .any(|part| is_topic(&part) || (loose_counts && LOOSE_TOPICS.contains(&part.as_str())))
    }
}
