//! A JSON service behind a key: its address, its retry rules, and errors that never repeat the key.

use std::time::Duration;

use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::HeaderMap;

use super::http;
use crate::config::{BaseUrl, VariableName, var};
use crate::error::{Error, Result};
use crate::text::{Redacted, mentions, one_line};

const MAX_ANSWER_BYTES: u64 = 64 << 20;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A service that asks for a longer pause is left for another run.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const QUOTED_CHARS: usize = 240;

/// What is fixed about a service.
pub struct Vendor {
    pub name: &'static str,
    pub url: &'static str,
    /// Read only for the vendor's own address, so that its key never goes to another host unasked.
    pub key_env: Option<&'static str>,
    /// The header that carries the key, and what comes before the key in it.
    pub key_header: (&'static str, &'static str),
    pub headers: &'static [(&'static str, &'static str)],
    pub if_unreachable: &'static str,
    pub if_not_found: &'static str,
}

impl Vendor {
    pub const OPENAI: Self = Self {
        name: "the OpenAI-compatible service",
        url: "https://api.openai.com/v1",
        key_env: Some("OPENAI_API_KEY"),
        key_header: ("authorization", "Bearer "),
        headers: &[],
        if_unreachable: "Check the address and the network.",
        if_not_found: "Check the model's name, and that the address ends in /v1.",
    };
}

#[derive(Debug, Clone, Copy)]
pub struct RetryPolicy {
    /// For each attempt.
    pub timeout: Duration,
    pub retries: u32,
}

pub struct Service {
    vendor: &'static Vendor,
    url: String,
    /// The variable's name, and its value.
    key: Option<(String, String)>,
    client: ureq::Agent,
}

struct Failure {
    error: Error,
    may_pass: bool,
    pause_asked: Option<Duration>,
}

impl Service {
    pub fn new(vendor: &'static Vendor, url: &BaseUrl, key_env: &VariableName) -> Result<Self> {
        let url = url.get().unwrap_or(vendor.url);
        let read_key = |name: &str| {
            let key = var(name).map(|key| key.trim().to_owned()).filter(|key| !key.is_empty());
            key.map(|key| (name.to_owned(), key)).ok_or_else(|| {
                Error::unavailable(
                    format!("{name} is not set"),
                    format!("Export the key for {} as {name}, also where your agents start.", vendor.name),
                )
            })
        };
        let key = key_env.get().or(vendor.key_env.filter(|_| url == vendor.url)).map(read_key).transpose()?;
        // A redirect would take the text, and maybe the key, somewhere that the user did not name.
        let client = http::client(url)?.max_redirects(0).build().new_agent();
        Ok(Self { vendor, url: url.to_owned(), key, client })
    }

    /// The error is `Invalid` when the service refused this request, and another might do.
    pub fn post<T: DeserializeOwned>(&self, path: &str, body: &Value, policy: RetryPolicy) -> Result<T> {
        let (body, mut retries) = (body.to_string(), 0);
        loop {
            match self.attempt(path, &body, policy.timeout) {
                Ok(answer) => {
                    return serde_json::from_slice(&answer).map_err(|error| self.nonsense(&error.to_string()));
                }
                Err(Failure { error, may_pass, pause_asked }) => {
                    let pause = pause_asked.unwrap_or(FIRST_PAUSE * (1 << retries));
                    if !may_pass || retries == policy.retries || pause > LONGEST_PAUSE {
                        return Err(error);
                    }
                    std::thread::sleep(pause);
                    retries += 1;
                }
            }
        }
    }

    pub fn is_vendors_own(&self) -> bool {
        self.url == self.vendor.url
    }

    pub fn nonsense(&self, what: &str) -> Error {
        self.error(
            &format!("gave an answer that makes no sense: {}", self.quote(what)),
            "Check the address and the model.",
        )
    }

    fn attempt(&self, path: &str, body: &str, timeout: Duration) -> std::result::Result<Vec<u8>, Failure> {
        let mut request = self.client.post(format!("{}{path}", self.url)).content_type("application/json");
        for (name, value) in self.vendor.headers {
            request = request.header(*name, *value);
        }
        if let Some((_, key)) = &self.key {
            let (name, scheme) = self.vendor.key_header;
            request = request.header(name, format!("{scheme}{key}"));
        }
        let broken = |error| self.broken(&error, timeout);
        let mut response = request.config().timeout_global(Some(timeout)).build().send(body).map_err(broken)?;
        let answer = response.body_mut().with_config().limit(MAX_ANSWER_BYTES).read_to_vec().map_err(broken)?;
        if response.status().is_success() {
            return Ok(answer);
        }
        Err(self.refused(response.status().as_u16(), response.headers(), &String::from_utf8_lossy(&answer)))
    }

    /// A request that timed out may have been served and billed, so only a dropped connection is tried again.
    fn broken(&self, error: &ureq::Error, timeout: Duration) -> Failure {
        use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
        let may_pass = matches!(error, ureq::Error::Io(error)
            if matches!(error.kind(), BrokenPipe | ConnectionAborted | ConnectionReset | UnexpectedEof));
        let error = match error {
            ureq::Error::Timeout(_) => {
                self.error(&format!("did not answer within {} ms", timeout.as_millis()), "Try again later.")
            }
            _ => {
                self.error(&format!("does not answer: {}", self.quote(&error.to_string())), self.vendor.if_unreachable)
            }
        };
        Failure { error, may_pass, pause_asked: None }
    }

    fn refused(&self, status: u16, headers: &HeaderMap, answer: &str) -> Failure {
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let pause =
            |name, unit: f64| Duration::try_from_secs_f64(header(name)?.trim().parse::<f64>().ok()? * unit).ok();
        // OpenAI and Anthropic both say that the money has run out with a 429.
        let is_spent = status == 402 || mentions(answer, &["insufficient_quota", "spend_limit_reached"]);
        let may_pass =
            matches!(status, 408 | 409 | 429 | 500..) && !is_spent && header("x-should-retry") != Some("false");
        let said = format!("answered {status}: {}", self.quote(&message(answer)));
        let error = match (status, &self.key) {
            // Such an answer may quote a part of the key.
            (401 | 403, Some((name, _))) => {
                self.error(&format!("refused the key ({status})"), &format!("Check the key in {name}."))
            }
            (401 | 403, None) => self.error(&said, "Name the variable that holds its key with --key-env."),
            _ if is_spent => self.error(&said, "Check the account's credit and spending limit."),
            (300..400, _) => self.error(&format!("redirects ({status})"), "Give the address that it redirects to."),
            (404, _) => self.error(&said, self.vendor.if_not_found),
            (400 | 413 | 422, _) => Error::invalid(self.error(&said, "").cause, "Check the model's name."),
            _ => self.error(&said, "Try again later."),
        };
        Failure { error, may_pass, pause_asked: pause("retry-after-ms", 0.001).or(pause("retry-after", 1.0)) }
    }

    fn error(&self, what: &str, next_step: &str) -> Error {
        Error::unavailable(format!("{} at {} {what}", self.vendor.name, self.url), next_step)
    }

    /// Whatever a service says may hold the key, so it passes through here before it is shown or kept.
    pub fn without_key(&self, text: &str) -> Redacted {
        self.key.as_ref().map_or_else(|| text.into(), |(_, key)| text.replace(key, "[redacted]").into())
    }

    fn quote(&self, text: &str) -> Redacted {
        self.without_key(&one_line(text)).clip(QUOTED_CHARS)
    }
}

/// Where OpenAI and Anthropic, Ollama, and Voyage put their explanations.
fn message(answer: &str) -> String {
    let json: Value = serde_json::from_str(answer).unwrap_or_default();
    let found = ["/error/message", "/error", "/detail"].into_iter().find_map(|place| json.pointer(place)?.as_str());
    found.unwrap_or(answer).to_owned()
}
