//! One question to a language model, through an API, the user's own client, or any command.

use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::completion::{ModelAnswer, ModelRequest, Usage};
use super::service::{RetryPolicy, Service, Vendor};
use super::{claude_cli, codex_cli, command};
use crate::config::{BaseUrl, ModelProvider, VariableName};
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

/// Which provider to reach, and how.
pub struct Access<'a> {
    pub provider: ModelProvider,
    pub url: &'a BaseUrl,
    pub key_env: &'a VariableName,
    pub command: &'a str,
    pub timeout_s: u64,
    /// Where Codex keeps its login.
    pub codex_home: PathBuf,
}

pub struct LanguageModel {
    route: Route,
    policy: RetryPolicy,
    /// The provider's usual models. They are empty where the program itself chooses.
    pub small: &'static str,
    pub capable: &'static str,
}

enum Route {
    Anthropic(Service),
    Openai(Service),
    ClaudeCli,
    CodexCli {
        home: PathBuf,
    },
    Command(Vec<String>),
    /// Always gives this answer. `engram demo` uses it, so that it needs no model.
    Canned(&'static str),
}

impl LanguageModel {
    /// Nothing if the provider is `off`.
    pub fn new(access: Access) -> Result<Option<Self>> {
        let service = |vendor| Service::new(vendor, access.url, access.key_env);
        let (route, small, capable) = match access.provider {
            ModelProvider::Off => return Ok(None),
            ModelProvider::Anthropic => {
                (Route::Anthropic(service(&ANTHROPIC)?), "claude-haiku-5-5", "claude-sonnet-5-6")
            }
            ModelProvider::Openai => (Route::Openai(service(&Vendor::OPENAI)?), "gpt-5.4-mini", "gpt-5.4"),
            ModelProvider::Claude => (Route::ClaudeCli, "haiku", "sonnet"),
            ModelProvider::Codex => (Route::CodexCli { home: access.codex_home }, "", ""),
            ModelProvider::Command => (Route::Command(command::words(access.command)?), "", ""),
        };
        let policy = RetryPolicy { timeout: Duration::from_secs(access.timeout_s), retries: 3 };
        Ok(Some(Self { route, policy, small, capable }))
    }

    pub fn canned(answer: &'static str) -> Self {
        let policy = RetryPolicy { timeout: Duration::ZERO, retries: 0 };
        Self { route: Route::Canned(answer), policy, small: "", capable: "" }
    }

    /// The error is `Invalid` when the service refused this question, and another might do.
    pub fn ask(&self, question: &ModelRequest) -> Result<ModelAnswer> {
        match &self.route {
            Route::Anthropic(service) => message(service, question, self.policy),
            Route::Openai(service) => chat_completion(service, question, self.policy),
            Route::ClaudeCli => claude_cli::ask(question, self.policy.timeout),
            Route::CodexCli { home } => codex_cli::ask(question, home, self.policy.timeout),
            Route::Command(words) => command::ask(question, words, self.policy.timeout),
            Route::Canned(answer) => Ok(ModelAnswer { text: (*answer).into(), tokens: None, cut_short: None }),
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
    let ModelRequest { model, instructions, text, max_tokens, .. } = question;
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
    let ModelRequest { model, instructions, text, max_tokens, .. } = question;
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
