//! Parses the answer of consolidation's second pass, and keeps the findings that the session's events support.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::log::Line;
use crate::model::{Kind, Tag, TagKind};
use crate::text::{Redacted, one_line};

/// The answer's lists, what an item of each is called, and what it becomes.
const SORTS: [(&str, &str, Kind); 4] = [
    ("episodes", "episode", Kind::Note),
    ("decisions", "decision", Kind::Decision),
    ("patterns", "pattern", Kind::Fact),
    ("graph", "relation", Kind::Fact),
];
/// The most findings kept from each list, so that one batch cannot flood the inbox.
const MAX_PER_SORT: usize = 5;
const MAX_CHARS: usize = 600;

pub struct Proposal {
    pub sort: &'static str,
    pub kind: Kind,
    pub text: Redacted,
    /// The tags that link the memory into the graph once it is approved. For a relation, they are its two ends.
    pub tags: Vec<Tag>,
    pub events: Vec<i64>,
}

#[derive(Deserialize)]
struct Item {
    events: Vec<i64>,
    #[serde(flatten)]
    claim: Claim,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Claim {
    Relation {
        from: Tag,
        relation: String,
        to: Tag,
    },
    Statement {
        text: String,
        #[serde(default)]
        about: Vec<Tag>,
    },
}

/// The findings and how many more were discarded, or nothing if the answer holds none of the lists.
pub fn parse(answer: &str, batch: &[Line]) -> Option<(Vec<Proposal>, usize)> {
    // Models wrap JSON in fences and remarks.
    let lists = answer.match_indices('{').find_map(|(start, _)| {
        let object =
            serde_json::Deserializer::from_str(&answer[start..]).into_iter::<Map<String, Value>>().next()?.ok()?;
        SORTS.iter().any(|(list, ..)| object.get(*list).is_some_and(Value::is_array)).then_some(object)
    })?;
    let (mut findings, mut offered) = (Vec::new(), 0);
    for (list, sort, kind) in SORTS {
        let items = lists.get(list).and_then(Value::as_array).map_or(&[][..], Vec::as_slice);
        offered += items.len();
        let sound = items.iter().filter_map(|item| backed(Item::deserialize(item).ok()?, sort, kind, batch));
        findings.extend(sound.take(MAX_PER_SORT));
    }
    let discarded = offered - findings.len();
    Some((findings, discarded))
}

/// Validates one finding. It must cite an event that the model was shown, and keeps only tags that occur in the batch.
fn backed(item: Item, sort: &'static str, kind: Kind, batch: &[Line]) -> Option<Proposal> {
    let events: Vec<i64> = batch.iter().map(|line| line.seq).filter(|seq| item.events.contains(seq)).collect();
    let occurs = |tag: &Tag| {
        tag.kind != TagKind::Label && !tag.value.is_empty() && batch.iter().any(|line| line.text.contains(&*tag.value))
    };
    let (text, tags) = match item.claim {
        Claim::Statement { text, about } => (text, about.into_iter().filter(occurs).collect()),
        Claim::Relation { from, relation, to } if occurs(&from) && occurs(&to) && from != to => {
            (format!("`{}` {relation} `{}`.", from.value, to.value), vec![from, to])
        }
        Claim::Relation { .. } => return None,
    };
    let text = Redacted::new(&one_line(&text)).clip(MAX_CHARS);
    (!events.is_empty() && !text.is_empty()).then_some(Proposal { sort, kind, text, tags, events })
}
