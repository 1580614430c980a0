//! One question to a language model, through the Anthropic API, an OpenAI-compatible endpoint or the `claude` CLI.

use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::claude_cli;
use super::completion::{ModelAnswer, ModelRequest, Usage};
use super::service::{RetryPolicy, Service, Vendor};
use crate::config::{Consolidation, ModelProvider};
use crate::error::{ErrorKind, Result};

const ANTHROPIC: Vendor = Vendor {
    name: "the Anthropic API",
    url: "https://api.anthropic.com",
    key_env: Some("ANTHROPIC_API_KEY"),
    key_header: ("x-api-key", ""),
    headers: &[("anthropic-version", "2023-06-01")],
    if_not_found: "Check the model's name, and give the address without /v1.",
    ..Vendor::OPENAI
};

pub struct LanguageModel {
    route: Route,
    policy: RetryPolicy,
    pub narrative_model: String,
    pub extraction_model: String,
}

enum Route {
    Anthropic(Service),
    Openai(Service),
    ClaudeCli,
}

impl LanguageModel {
    /// Nothing while consolidation is off.
    pub fn new(settings: &Consolidation) -> Result<Option<Self>> {
        let service = |vendor| Service::new(vendor, &settings.url, &settings.key_env);
        let (route, small, large) = match settings.provider {
            ModelProvider::Off => return Ok(None),
            ModelProvider::Anthropic => {
                (Route::Anthropic(service(&ANTHROPIC)?), "claude-haiku-5-5", "claude-sonnet-5-6")
            }
            ModelProvider::Openai => (Route::Openai(service(&Vendor::OPENAI)?), "gpt-5.4-mini", "gpt-5.4-mini"),
            ModelProvider::Claude => (Route::ClaudeCli, "haiku", "sonnet"),
        };
        let chosen = |set: &str, usual: &str| if set.is_empty() { usual } else { set }.to_owned();
        Ok(Some(Self {
            route,
            policy: RetryPolicy { timeout: Duration::from_secs(settings.timeout_s), retries: 3 },
            narrative_model: chosen(&settings.narrative_model, small),
            extraction_model: chosen(&settings.extraction_model, large),
        }))
    }

    /// Asks each model something that costs next to nothing.
    pub fn probe(&self) -> Result<()> {
        let mut models = vec![&self.narrative_model, &self.extraction_model];
        models.dedup();
        models.into_iter().try_for_each(|model| {
            self.ask(&ModelRequest {
                model,
                instructions: "Answer in one word.",
                text: &"Ready?".into(),
                max_tokens: 256,
            })
            .map(drop)
        })
    }

    /// The error is `Invalid` when the service refused this question, and another might do.
    pub fn ask(&self, question: &ModelRequest) -> Result<ModelAnswer> {
        match &self.route {
            Route::Anthropic(service) => message(service, question, self.policy),
            Route::Openai(service) => chat_completion(service, question, self.policy),
            Route::ClaudeCli => claude_cli::ask(question, self.policy.timeout),
        }
    }
}

fn message(service: &Service, question: &ModelRequest, policy: RetryPolicy) -> Result<ModelAnswer> {
    #[derive(Deserialize)]
    struct Message {
        content: Vec<Block>,
        stop_reason: Option<String>,
        usage: Option<Usage>,
    }
    /// A block of thinking has no text.
    #[derive(Deserialize)]
    struct Block {
        text: Option<String>,
    }
    let ModelRequest { model, instructions, text, max_tokens } = question;
    let body = json!({
        "model": model, "max_tokens": max_tokens, "system": instructions, "messages": [{"role": "user", "content": text}],
    });
    let message: Message = service.post("/v1/messages", &body, policy)?;
    Ok(ModelAnswer {
        text: service.without_key(&message.content.into_iter().filter_map(|block| block.text).collect::<String>()),
        tokens: message.usage.and_then(Usage::total),
        cut_short: message.stop_reason.filter(|reason| reason != "end_turn"),
    })
}

fn chat_completion(service: &Service, question: &ModelRequest, policy: RetryPolicy) -> Result<ModelAnswer> {
    #[derive(Deserialize)]
    struct Completion {
        choices: (Choice,),
        usage: Option<Usage>,
    }
    #[derive(Deserialize)]
    struct Choice {
        message: Said,
        finish_reason: Option<String>,
    }
    #[derive(Deserialize)]
    struct Said {
        content: Option<String>,
    }
    // OpenAI's reasoning models refuse the older name, and some compatible servers ignore the newer.
    const LIMIT: &str = "max_completion_tokens";
    let ModelRequest { model, instructions, text, max_tokens } = question;
    let post = |limit: &str| {
        let messages = json!([{"role": "system", "content": instructions}, {"role": "user", "content": text}]);
        service.post("/chat/completions", &json!({"model": model, "messages": messages, limit: max_tokens}), policy)
    };
    let Completion { choices: (choice,), usage } =
        match post(if service.is_vendors_own() { LIMIT } else { "max_tokens" }) {
            Err(error) if error.kind == ErrorKind::Invalid && error.cause.contains(LIMIT) => post(LIMIT),
            answer => answer,
        }?;
    Ok(ModelAnswer {
        text: service.without_key(&choice.message.content.unwrap_or_default()),
        tokens: usage.and_then(Usage::total),
        cut_short: choice.finish_reason.filter(|reason| reason != "stop"),
    })
}
