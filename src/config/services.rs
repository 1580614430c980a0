//! The settings of the opt-in services. They name the variable that holds a key, and never hold one.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EmbeddingProvider {
    #[default]
    Hashed,
    Local,
    Ollama,
    Openai,
    Voyage,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Embeddings {
    /// Who makes vectors: hashed (no model), local, ollama, openai or voyage.
    pub provider: EmbeddingProvider,
    /// The embedding model; if empty, the provider's usual one.
    pub model: String,
    /// Where the local model's files are.
    pub folder: String,
    /// The service's base address; if empty, its usual one.
    pub url: BaseUrl,
    /// The environment variable that holds the service's key.
    pub key_env: VariableName,
    /// Milliseconds that a hook waits for the provider before it goes by words alone.
    pub deadline_ms: u64,
}

impl Default for Embeddings {
    fn default() -> Self {
        Self {
            provider: EmbeddingProvider::Hashed,
            model: String::new(),
            folder: String::new(),
            url: BaseUrl::default(),
            key_env: VariableName::default(),
            deadline_ms: 500,
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ModelProvider {
    #[default]
    Off,
    Anthropic,
    Openai,
    Claude,
    Codex,
    Command,
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Reflection {
    /// Whose model words lessons and rules: off, claude, codex, anthropic, openai or command.
    pub provider: ModelProvider,
    /// The model; if empty, a capable one of the provider's.
    pub model: String,
    /// The service's base address; if empty, its usual one.
    pub url: BaseUrl,
    /// The environment variable that holds the service's key.
    pub key_env: VariableName,
    /// The command provider's line. It reads a question on standard input and prints the answer.
    pub command: String,
    /// Whether hooks start it after a session.
    pub background: bool,
    /// Whether `setup` has asked about it, which it does only once.
    pub was_offered: bool,
    /// Tokens, sent and received, after which it does not start by itself again that day.
    pub daily_tokens: usize,
    /// Seconds to wait for one answer.
    pub timeout_s: u64,
}

impl Reflection {
    pub fn is_on(&self) -> bool {
        self.provider != ModelProvider::Off
    }
}

impl Default for Reflection {
    fn default() -> Self {
        Self {
            provider: ModelProvider::Off,
            model: String::new(),
            url: BaseUrl::default(),
            key_env: VariableName::default(),
            command: String::new(),
            background: true,
            was_offered: false,
            daily_tokens: 150_000,
            timeout_s: 180,
        }
    }
}

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Consolidation {
    /// Whose model reads past events in `sleep`: off, claude, codex, anthropic, openai or command.
    pub provider: ModelProvider,
    /// The model that tells events as narratives; if empty, the provider's usual one.
    pub narrative_model: String,
    /// The model that extracts memories from narratives; if empty, the provider's usual one.
    pub extraction_model: String,
    /// The service's base address; if empty, its usual one.
    pub url: BaseUrl,
    /// The environment variable that holds the service's key.
    pub key_env: VariableName,
    /// The command provider's line.
    pub command: String,
    /// Tokens, sent and received, that one `sleep` may spend.
    pub token_cap: usize,
    /// Seconds to wait for one answer.
    pub timeout_s: u64,
}

impl Default for Consolidation {
    fn default() -> Self {
        Self {
            provider: ModelProvider::Off,
            narrative_model: String::new(),
            extraction_model: String::new(),
            url: BaseUrl::default(),
            key_env: VariableName::default(),
            command: String::new(),
            token_cap: 100_000,
            timeout_s: 120,
        }
    }
}

/// An HTTP address with no room for a credential, or nothing. A refusal does not repeat the value.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, description = "")]
pub struct BaseUrl(String);

impl BaseUrl {
    pub fn get(&self) -> Option<&str> {
        Some(self.0.as_str()).filter(|url| !url.is_empty())
    }
}

impl TryFrom<String> for BaseUrl {
    type Error = &'static str;

    fn try_from(url: String) -> Result<Self, Self::Error> {
        let url = url.trim_end_matches('/');
        if !(url.is_empty() || url.starts_with("http://") || url.starts_with("https://")) {
            return Err("an address starts with http:// or https://");
        }
        if url.contains(['@', '?', '#', ' ']) {
            return Err("an address takes no password, query or space; a key goes in the variable that key_env names");
        }
        Ok(Self(url.to_owned()))
    }
}

/// The name of an environment variable, or nothing. A key that is pasted in its place is refused, and not repeated.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline, description = "")]
pub struct VariableName(String);

impl VariableName {
    pub fn get(&self) -> Option<&str> {
        Some(self.0.as_str()).filter(|name| !name.is_empty())
    }
}

impl TryFrom<String> for VariableName {
    type Error = &'static str;

    fn try_from(name: String) -> Result<Self, Self::Error> {
        const LONGEST_WORD: usize = 19;
        let is_word = |word: &str| {
            word.len() <= LONGEST_WORD && word.bytes().all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())
        };
        if name.split('_').all(is_word) {
            return Ok(Self(name));
        }
        Err("key_env takes the name of an environment variable in capitals, such as OPENAI_API_KEY, and not the key")
    }
}
