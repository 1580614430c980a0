//! The model that reflection asks.

use super::answer::Answer;
use super::question::{INSTRUCTIONS, Question};
use crate::config::{Config, ModelProvider};
use crate::error::{Error, Result};
use crate::learn::language_model::{self, Job};
use crate::providers::{LanguageModel, ModelRequest};
use crate::text::{Redacted, one_line};

/// The most tokens in an answer, including any reasoning before it.
const MAX_TOKENS: usize = 6000;
const QUOTED_CHARS: usize = 120;
const TEST_QUESTION: &str = "\n== Session 1\nThis one has no steps and no prompts.\n";

pub struct Reader {
    model: LanguageModel,
    provider: ModelProvider,
    /// Empty where the provider's program chooses.
    pub model_name: String,
}

impl Reader {
    /// Returns `None` if reflection is off.
    pub fn new(config: &Config) -> Result<Option<Self>> {
        let settings = &config.settings.reflect;
        Ok(language_model::for_job(Job::Reflection, config)?.map(|model| {
            let model_name = if settings.model.is_empty() { model.capable } else { &settings.model }.to_owned();
            Self { model, provider: settings.provider, model_name }
        }))
    }

    /// Gives `answer` to every question, which is then checked like a model's.
    pub fn canned(answer: &'static str) -> Self {
        Self { model: LanguageModel::canned(answer), provider: ModelProvider::Command, model_name: "canned".to_owned() }
    }

    /// Who a lesson is said to be worded by, as in "claude (sonnet)".
    pub fn name(&self) -> String {
        match self.model_name.as_str() {
            "" => self.provider.to_string(),
            model => format!("{} ({model})", self.provider),
        }
    }

    /// Asks a question that holds nothing of the user's, and fails unless the answer has the right form.
    pub fn probe(&self) -> Result<()> {
        self.send(&TEST_QUESTION.into(), &Question::default())?.1.map(drop)
    }

    /// Asks a question, and returns the tokens used and the answer. An unusable answer is an inner `Invalid` error.
    pub(super) fn ask(&self, question: &Question) -> Result<(usize, Result<Answer>)> {
        self.send(&question.text(), question)
    }

    fn send(&self, text: &Redacted, question: &Question) -> Result<(usize, Result<Answer>)> {
        let (model, envelope) = (self.model_name.as_str(), &question.envelope());
        let request =
            ModelRequest { model, instructions: INSTRUCTIONS, text, max_tokens: MAX_TOKENS, envelope: Some(envelope) };
        let reply = self.model.ask(&request)?;
        let tokens = reply.tokens.unwrap_or((INSTRUCTIONS.len() + text.len() + reply.text.len()).div_ceil(4));
        let answer = Answer::parse(&reply.text).ok_or_else(|| {
            let why = match &reply.cut_short {
                Some(reason) => format!("it stopped early ({reason})"),
                None => format!(
                    "it is not the JSON that was asked for: \"{}\"",
                    crate::text::clip(&one_line(&reply.text), QUOTED_CHARS)
                ),
            };
            Error::invalid(
                format!("the answer of {} cannot be used: {why}", self.name()),
                "If this recurs, choose a more capable model.",
            )
        });
        Ok((tokens, answer))
    }
}
