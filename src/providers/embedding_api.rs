//! The embedding requests of Ollama, OpenAI and Voyage, kept within the limits of all three.

use serde::Deserialize;
use serde_json::json;

use super::service::{RetryPolicy, Service, Vendor};
use crate::config::{EmbeddingProvider, Embeddings};
use crate::error::{ErrorKind, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    Query,
    Document,
}

/// A token is at least a byte, and Voyage's larger models take 120,000 tokens a request.
const MAX_REQUEST_BYTES: usize = 100_000;
/// Voyage takes 1,000 texts and OpenAI 2,048.
const MAX_REQUEST_TEXTS: usize = 128;
/// A text this short was not refused for its length.
const SHORT_TEXT_BYTES: usize = 256;

const OLLAMA: Vendor = Vendor {
    name: "Ollama",
    url: "http://localhost:11434",
    key_env: None,
    if_unreachable: "Start it with `ollama serve`, or give its address with --url.",
    if_not_found: "Fetch the model with `ollama pull`, and give the address without /api or /v1.",
    ..Vendor::OPENAI
};

const VOYAGE: Vendor =
    Vendor { name: "Voyage", url: "https://api.voyageai.com/v1", key_env: Some("VOYAGE_API_KEY"), ..Vendor::OPENAI };

#[derive(Deserialize)]
struct InOrder {
    embeddings: Vec<Vec<f32>>,
}

#[derive(Deserialize)]
struct Indexed {
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

pub struct EmbeddingApi {
    provider: EmbeddingProvider,
    model: String,
    service: Service,
}

impl EmbeddingApi {
    pub fn new(settings: &Embeddings, model: &str) -> Result<Self> {
        let vendor = match settings.provider {
            EmbeddingProvider::Ollama => &OLLAMA,
            EmbeddingProvider::Voyage => &VOYAGE,
            _ => &Vendor::OPENAI,
        };
        let service = Service::new(vendor, &settings.url, &settings.key_env)?;
        Ok(Self { provider: settings.provider, model: model.to_owned(), service })
    }

    /// Compatible servers have limits of their own, so what is refused is asked again in halves.
    pub fn embed(&self, texts: &[&str], purpose: Purpose, policy: RetryPolicy) -> Result<Vec<Vec<f32>>> {
        let in_halves = || {
            let (first, second) = texts.split_at(texts.len() / 2);
            Ok([self.embed(first, purpose, policy)?, self.embed(second, purpose, policy)?].concat())
        };
        let bytes: usize = texts.iter().map(|text| text.len()).sum();
        if texts.len() > 1 && (texts.len() > MAX_REQUEST_TEXTS || bytes > MAX_REQUEST_BYTES) {
            return in_halves();
        }
        match (self.request(texts, purpose, policy), texts) {
            (Err(error), [_, _, ..]) if error.kind == ErrorKind::Invalid => in_halves(),
            (Err(error), [text]) if error.kind == ErrorKind::Invalid && bytes > SHORT_TEXT_BYTES => {
                self.embed(&[&text[..text.floor_char_boundary(bytes / 2)]], purpose, policy)
            }
            (answer, _) => answer,
        }
    }

    fn request(&self, texts: &[&str], purpose: Purpose, policy: RetryPolicy) -> Result<Vec<Vec<f32>>> {
        let mut body = json!({"model": self.model, "input": texts});
        match self.provider {
            EmbeddingProvider::Ollama => body["truncate"] = true.into(),
            EmbeddingProvider::Voyage => {
                body["input_type"] = if purpose == Purpose::Query { "query" } else { "document" }.into();
                body["truncation"] = true.into();
            }
            _ => body["encoding_format"] = "float".into(),
        }
        let vectors = if self.provider == EmbeddingProvider::Ollama {
            self.service.post::<InOrder>("/api/embed", &body, policy)?.embeddings
        } else {
            let mut items = self.service.post::<Indexed>("/embeddings", &body, policy)?.data;
            items.sort_by_key(|item| item.index);
            if items.iter().enumerate().any(|(place, item)| item.index != place) {
                return Err(self.service.nonsense("its vectors are not numbered like the texts"));
            }
            items.into_iter().map(|item| item.embedding).collect()
        };
        if vectors.len() != texts.len() {
            return Err(self.service.nonsense(&format!("{} vectors for {} texts", vectors.len(), texts.len())));
        }
        Ok(vectors)
    }
}
