//! A request to a language model and its answer, whichever way the model is reached.

use serde::Deserialize;

use crate::text::Redacted;

pub struct ModelRequest<'a> {
    pub model: &'a str,
    pub instructions: &'static str,
    pub text: &'a Redacted,
    /// Of the answer, with whatever thinking comes before it.
    pub max_tokens: usize,
    /// What the `command` provider is given beside the prompt.
    pub envelope: Option<&'a serde_json::Map<String, serde_json::Value>>,
}

pub struct ModelAnswer {
    pub text: Redacted,
    /// Sent and received, if the service says.
    pub tokens: Option<usize>,
    /// Why the model stopped, if it was not because it had finished.
    pub cut_short: Option<String>,
}

/// The services' names for what they count. Each sends only its own.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Usage {
    #[serde(alias = "prompt_tokens")]
    input_tokens: Option<usize>,
    #[serde(alias = "completion_tokens")]
    output_tokens: Option<usize>,
    cache_creation_input_tokens: Option<usize>,
    cache_read_input_tokens: Option<usize>,
}

impl Usage {
    pub(super) fn total(self) -> Option<usize> {
        let counts =
            [self.input_tokens, self.output_tokens, self.cache_creation_input_tokens, self.cache_read_input_tokens];
        counts.into_iter().flatten().reduce(usize::saturating_add).filter(|total| *total > 0)
    }
}
