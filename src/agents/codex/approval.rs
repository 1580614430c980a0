//! Codex's record of which hooks the user has approved. It is keyed by position and holds a hash of the definition.

use std::path::Path;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::agents::wiring::hook_words;

const DEFAULT_TIMEOUT: u64 = 600;

/// The events whose Engram hook Codex would skip. `hooks` is what `file` holds, and `config` the user's `config.toml`.
pub fn unapproved(file: &Path, hooks: &Value, config: &Value) -> Vec<String> {
    let mut skipped = Vec::new();
    for (event, groups) in hooks["hooks"].as_object().into_iter().flatten() {
        for (group_at, group) in groups.as_array().into_iter().flatten().enumerate() {
            for (handler_at, handler) in group["hooks"].as_array().into_iter().flatten().enumerate() {
                let key = format!("{}:{}:{group_at}:{handler_at}", file.display(), snake_case(event));
                let state = &config["hooks"]["state"][key];
                let is_approved = state["trusted_hash"] == hash(event, group, handler) && state["enabled"] != false;
                if hook_words(handler).is_some() && !is_approved {
                    skipped.push(event.clone());
                }
            }
        }
    }
    skipped
}

fn snake_case(event: &str) -> String {
    let spaced = event.chars().flat_map(|c| [c.is_ascii_uppercase().then_some('_'), Some(c.to_ascii_lowercase())]);
    spaced.flatten().skip(1).collect()
}

fn hash(event: &str, group: &Value, handler: &Value) -> String {
    let mut handler = handler.as_object().cloned().unwrap_or_default();
    handler.entry("async").or_insert(false.into());
    handler.entry("timeout").or_insert(DEFAULT_TIMEOUT.into());
    let mut identity = json!({"event_name": snake_case(event), "hooks": [handler]});
    if let Some(matcher) = group.get("matcher") {
        identity["matcher"] = matcher.clone();
    }
    identity.sort_all_objects();
    let digest = Sha256::digest(identity.to_string());
    digest.iter().fold("sha256:".to_owned(), |text, byte| format!("{text}{byte:02x}"))
}
