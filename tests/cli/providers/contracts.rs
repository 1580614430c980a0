//! What each service takes and answers, from its API reference and its own client library.
//! A limit in tokens is enforced in bytes, which no tokenizer exceeds.

use serde_json::{Value, json};

use super::mock::{KEY, Request};

/// The mock's whole understanding: one dimension for each of these topics, and one for anything else.
const TOPICS: [&[&str]; 3] = [&["invoice", "bill"], &["deploy", "shipping"], &["cache", "stale"]];

/// A request that the real service would refuse for its shape or size.
pub fn check(provider: &str, request: &Request) -> Result<(), String> {
    let Request { path, headers, body, .. } = request;
    let require = |holds: bool, rule: &str| holds.then_some(()).ok_or_else(|| format!("{provider} {path}: {rule}"));
    let fields: &[&str] = match (provider, path.as_str()) {
        ("ollama", "/api/embed") => &["model", "input", "truncate", "options", "keep_alive", "dimensions"],
        ("openai", "/v1/embeddings") => &["model", "input", "encoding_format", "dimensions", "user"],
        ("voyage", "/v1/embeddings") => {
            &["model", "input", "input_type", "truncation", "output_dimension", "output_dtype"]
        }
        ("openai", "/v1/chat/completions") => &["model", "messages", "max_tokens", "max_completion_tokens"],
        ("anthropic", "/v1/messages") => &["model", "messages", "max_tokens", "system"],
        _ => return require(false, "no such route"),
    };
    require(headers.get("content-type").is_some_and(|kind| kind == "application/json"), "the body must be JSON")?;
    require(body.as_object().unwrap().keys().all(|field| fields.contains(&field.as_str())), "unknown field")?;
    require(body["model"].as_str().is_some_and(|model| !model.is_empty()), "model is required")?;
    if let Some(messages) = body["messages"].as_array() {
        let roles: Vec<&Value> = messages.iter().map(|message| &message["role"]).collect();
        require(
            messages.iter().all(|message| message["content"].as_str().is_some_and(|text| !text.is_empty())),
            "empty",
        )?;
        require(body["max_tokens"].is_u64() != body["max_completion_tokens"].is_u64(), "one limit on the answer")?;
        return match provider {
            "anthropic" => {
                require(headers.get("anthropic-version").is_some_and(|it| it == "2023-06-01"), "anthropic-version")?;
                require(roles == ["user"], "the system prompt is a field, not a role")
            }
            _ => require(roles == ["system", "user"], "roles"),
        };
    }
    let lengths: Vec<usize> =
        body["input"].as_array().unwrap().iter().map(|text| text.as_str().unwrap().len()).collect();
    let (most_texts, longest, most_in_all) = match provider {
        "openai" => (2048, 8192, 300_000),
        "voyage" => (1000, usize::MAX, 120_000),
        _ => (usize::MAX, usize::MAX, usize::MAX),
    };
    require((1..=most_texts).contains(&lengths.len()), "too many texts, or none")?;
    require(lengths.iter().all(|length| (1..=longest).contains(length)), "a text is empty or too long")?;
    require(lengths.iter().sum::<usize>() <= most_in_all, "too many tokens in all")?;
    require(provider != "voyage" || body["input_type"] == "query" || body["input_type"] == "document", "input_type")
}

pub fn error_body(provider: &str, code: &str, message: &str) -> String {
    match provider {
        "ollama" => json!({"error": message}),
        "voyage" => json!({"detail": message}),
        "anthropic" => json!({"type": "error", "error": {"type": code, "message": message}}),
        _ => json!({"error": {"message": message, "type": code, "param": null, "code": code}}),
    }
    .to_string()
}

pub fn answer(
    provider: &str,
    request: &Request,
    says: Option<String>,
    max_text_bytes: Option<usize>,
) -> (u16, &'static str, String) {
    let (header, expected) = if provider == "anthropic" {
        ("x-api-key", KEY.to_owned())
    } else {
        ("authorization", format!("Bearer {KEY}"))
    };
    let given = request.headers.get(header).cloned().unwrap_or_default();
    if provider != "ollama" && given != expected {
        return (
            401,
            "",
            error_body(provider, "authentication_error", &format!("Incorrect API key provided: {given}")),
        );
    }
    if request.body["model"] == "missing" {
        return (404, "", error_body(provider, "not_found_error", "model \"missing\" not found"));
    }
    let Ok(texts) = serde_json::from_value::<Vec<String>>(request.body["input"].clone()) else {
        return (200, "", completion(provider, &says.unwrap_or_else(|| usual_words(request))).to_string());
    };
    if texts.iter().any(|text| max_text_bytes.is_some_and(|most| text.len() > most)) {
        return (400, "", error_body(provider, "invalid_request_error", "the input exceeds the context length"));
    }
    let vectors = texts.iter().map(|text| meaning(text));
    // Only `index` says which text a vector is for.
    let item = |(index, embedding)| json!({"object": "embedding", "index": index, "embedding": embedding});
    let body = match provider {
        "ollama" => json!({"model": request.body["model"], "embeddings": vectors.collect::<Vec<_>>()}),
        _ => json!({"object": "list", "data": vectors.enumerate().map(item).rev().collect::<Vec<_>>()}),
    };
    (200, "", body.to_string())
}

fn meaning(text: &str) -> Vec<f32> {
    let topics = TOPICS.map(|words| words.iter().any(|word| text.to_lowercase().contains(word)));
    topics.into_iter().chain([!topics.contains(&true)]).map(f32::from).collect()
}

fn usual_words(request: &Request) -> String {
    let wants_json = request.body.to_string().contains("one JSON object");
    if wants_json { r#"{"episodes": [], "decisions": [], "patterns": [], "graph": []}"# } else { "Work was done." }
        .to_owned()
}

/// Every answer counts as 1,000 tokens.
pub fn completion(provider: &str, text: &str) -> Value {
    match provider {
        "anthropic" => json!({
            "type": "message", "role": "assistant", "stop_reason": "end_turn",
            "content": [{"type": "thinking", "thinking": "Hm.", "signature": "s"}, {"type": "text", "text": text}],
            "usage": {"input_tokens": 700, "cache_read_input_tokens": 200, "cache_creation_input_tokens": null, "output_tokens": 100},
        }),
        _ => json!({
            "object": "chat.completion",
            "choices": [{"index": 0, "message": {"role": "assistant", "content": text}, "finish_reason": "stop"}],
            "usage": {"prompt_tokens": 900, "completion_tokens": 100, "total_tokens": 1000},
        }),
    }
}
