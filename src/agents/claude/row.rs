//! A row of Claude Code's transcripts. Most of one is results that Engram has no use for, so it is read
//! in a single pass that keeps little.

use std::borrow::Cow;
use std::fmt;

use serde::de::value::SeqAccessDeserializer;
use serde::de::{IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use super::hooks::RESPONSE_FIELDS;

const BOOKKEEPING: &[&str] = &[
    "attachment", "system", "progress", "summary", "file-history-snapshot", "file-history-delta",
    "attribution-snapshot", "queue-operation", "last-prompt", "tools-used", "call-started", "cost-state", "atis-latch",
    "api-request", "api-request-route", "api-request-shape", "api-request-blob", "custom-title", "ai-title",
    "agent-name", "mode", "permission-mode", "pr-link",
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Row<'a> {
    #[serde(borrow, default)]
    pub r#type: Cow<'a, str>,
    pub uuid: Option<IgnoredAny>,
    pub session_id: Option<IgnoredAny>,
    pub timestamp: Option<String>,
    pub cwd: Option<String>,
    pub git_branch: Option<String>,
    pub prompt_id: Option<String>,
    #[serde(borrow)]
    pub entrypoint: Option<Cow<'a, str>>,
    pub prompt_source: Option<String>,
    pub origin: Option<Origin>,
    #[serde(borrow)]
    pub attachment: Option<Attachment<'a>>,
    pub is_sidechain: Option<bool>,
    pub is_meta: Option<bool>,
    pub is_compact_summary: Option<bool>,
    pub is_api_error_message: Option<bool>,
    pub tool_denial_kind: Option<IgnoredAny>,
    #[serde(borrow)]
    pub message: Option<Message<'a>>,
    pub tool_use_result: Option<Response>,
}

impl<'a> Row<'a> {
    /// Takes out what it says, if it is a message. One that came in mid-turn is kept only as an attachment.
    pub fn take_blocks(&mut self) -> serde_json::Result<Option<Vec<Block<'a>>>> {
        let content = match (&*self.r#type, self.attachment.take()) {
            ("user" | "assistant", _) => self.message.take().and_then(|message| message.content),
            (_, Some(queued)) if queued.r#type == "queued_command" => {
                (self.origin, self.is_meta) = (queued.origin, queued.is_meta);
                queued.prompt.map(|prompt| serde_json::from_str(prompt.get())).transpose()?
            }
            _ => None,
        };
        Ok(content.map(|Content(blocks)| blocks))
    }

    /// Besides the listed types there are dozens that note a setting of the session, outside its chain of messages.
    pub fn is_bookkeeping(&self) -> bool {
        BOOKKEEPING.contains(&self.r#type.as_ref())
            || (self.session_id.is_some() && self.uuid.is_none() && self.message.is_none())
    }

    /// Whether a timer, a hook or another agent sent this prompt.
    pub fn is_from_program(&self) -> bool {
        self.prompt_source.as_deref() == Some("system") || self.origin.as_ref().is_some_and(|it| it.kind != "human")
    }
}

/// Who sent a prompt.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Origin {
    pub kind: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Attachment<'a> {
    #[serde(borrow, default)]
    pub r#type: Cow<'a, str>,
    #[serde(borrow)]
    pub prompt: Option<&'a RawValue>,
    pub origin: Option<Origin>,
    pub is_meta: Option<bool>,
}

#[derive(Deserialize)]
pub struct Message<'a> {
    #[serde(borrow)]
    pub content: Option<Content<'a>>,
}

/// A plain string counts as one block of text.
pub struct Content<'a>(pub Vec<Block<'a>>);

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Block<'a> {
    pub r#type: String,
    pub text: String,
    pub id: String,
    pub name: String,
    pub input: Value,
    pub tool_use_id: String,
    pub is_error: Option<bool>,
    #[serde(borrow)]
    pub content: Option<&'a RawValue>,
}

/// What a hook is given as the tool's response, with only the fields that are read.
pub struct Response(pub Value);

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("text or a list of blocks")
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Content(vec![Block { text: text.to_owned(), ..Block::default() }]))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, blocks: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(blocks)).map(Content)
    }
}

impl<'de> Deserialize<'de> for Response {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ResponseVisitor).map(Self)
    }
}

struct ResponseVisitor;

impl<'de> Visitor<'de> for ResponseVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a tool's response")
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, blocks: A) -> Result<Value, A::Error> {
        IgnoredAny.visit_seq(blocks).map(|_| Value::Null)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Value, A::Error> {
        let mut kept = Map::new();
        while let Some(name) = fields.next_key::<String>()? {
            if RESPONSE_FIELDS.contains(&name.as_str()) {
                kept.insert(name, fields.next_value()?);
            } else {
                fields.next_value::<IgnoredAny>()?;
            }
        }
        Ok(kept.into())
    }
}
