//! The graph's nodes and edges beside memories: the things that memories are about, and the links between memories.

use super::{Tag, TagKind, named_enum};
use crate::text::{Fingerprint, path, terms};

named_enum! {
    /// From a newer memory to an older one.
    pub enum LinkKind {
        /// The older one was put out of use for it.
        Supersedes,
        Contradicts,
        /// For a like failure, the older lesson's fix is what did not help.
        Replaces,
        /// They have most of their words in common.
        Resembles,
        /// The same session taught both.
        Accompanies,
        /// Git history ties them.
        Related,
    }
}

impl Tag {
    /// What near-identical tags share: `parse_header` and `parseHeader`, or one error at two line numbers.
    /// Files share it by their name alone, which `is_same_entity` then checks. A label is no entity.
    pub fn entity(&self) -> Option<Fingerprint> {
        let words = terms::identifiers(&self.value);
        let (sort, name): (&str, String) = match self.kind {
            TagKind::Label => return None,
            TagKind::File => ("file", path::file_name(&self.value).to_lowercase()),
            TagKind::Symbol | TagKind::Test => ("name", words.flat_map(terms::identifier_parts).collect()),
            TagKind::Command | TagKind::Error => {
                let steady = words.filter(|word| !word.starts_with(|c: char| c.is_ascii_digit()));
                (self.kind.into(), steady.map(str::to_lowercase).collect())
            }
        };
        (!name.is_empty()).then(|| Fingerprint::of(["entity", sort, &name]))
    }

    pub fn is_same_entity(&self, other: &Self) -> bool {
        match (self.kind, other.kind) {
            (TagKind::File, TagKind::File) => path::same_file(&self.value.to_lowercase(), &other.value.to_lowercase()),
            (TagKind::File, _) | (_, TagKind::File) => false,
            _ => self.entity().is_some_and(|own| Some(own) == other.entity()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_identical_tags_are_one_entity() {
        for (one, other, is_same) in [
            ("symbol:parseHTTPHeader", "test:parse_http_header", true),
            ("symbol:parse_header", "symbol:parse_headers_once", false),
            ("file:./src/DB.rs", "file:db.rs", true),
            ("file:api/mod.rs", "file:store/mod.rs", false),
            ("error:Timed out after 30 s", "error:timed out after 45 s.", true),
            ("error:E0382: moved", "error:E0505: moved", false),
            ("command:cargo test", "command:cargo build", false),
            ("ops", "ops", false),
        ] {
            assert_eq!(Tag::parse(one).is_same_entity(&Tag::parse(other)), is_same, "{one} {other}");
        }
    }
}
