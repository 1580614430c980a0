//! Estimates of how many tokens a model will count. No tokenizer is loaded.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Whose tokenizer to approximate.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Profile {
    Claude,
    Codex,
    Cline,
    Opencode,
    Openai,
    #[default]
    Generic,
}

impl Profile {
    /// Characters outside ASCII count as a token each, which errs on the safe side of a budget.
    pub fn estimate(self, text: &str) -> usize {
        let characters_per_ten_tokens = match self {
            Self::Claude | Self::Cline => 35,
            Self::Opencode => 38,
            Self::Codex | Self::Openai | Self::Generic => 40,
        };
        let ascii = text.bytes().filter(u8::is_ascii).count();
        (ascii * 10).div_ceil(characters_per_ten_tokens) + (text.chars().count() - ascii)
    }
}
