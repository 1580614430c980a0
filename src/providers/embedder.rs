//! Turns text into embeddings through the provider that the settings name, patiently or within a deadline.

use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use super::embedding_api::EmbeddingApi;
use super::embedding_api::Purpose;
use super::local;
use super::service::RetryPolicy;
use crate::config::{EmbeddingProvider, Embeddings};
use crate::error::{Error, Result};
use crate::model::{Embedding, Space};
use crate::text::Redacted;

/// A token is at least a byte, and OpenAI refuses a text of over 8,192 tokens.
const MAX_TEXT_BYTES: usize = 8000;
/// Ollama may have to load the model first.
const PATIENT: RetryPolicy = RetryPolicy { timeout: Duration::from_secs(120), retries: 3 };
const PROBING: RetryPolicy = RetryPolicy { timeout: Duration::from_secs(30), retries: 1 };

/// Making one reads no file and opens no connection.
#[derive(Clone)]
pub struct Embedder {
    settings: Embeddings,
    space: Space,
}

/// A cue's embedding, or why it was not there in time. Nothing, at no cost, when no provider is set.
pub fn embed_cue(settings: &Embeddings, cue: &str, deadline: Duration) -> Result<Option<Embedding>> {
    let Some(embedder) = Embedder::new(settings).filter(|_| !cue.trim().is_empty()) else { return Ok(None) };
    Ok(embedder.within(vec![Redacted::new(cue)], Purpose::Query, deadline)?.pop())
}

impl Embedder {
    /// Nothing when no provider is set.
    pub fn new(settings: &Embeddings) -> Option<Self> {
        let usual = match settings.provider {
            EmbeddingProvider::Hashed => return None,
            EmbeddingProvider::Local => "sentence-transformers/all-MiniLM-L6-v2",
            EmbeddingProvider::Ollama => "all-minilm",
            EmbeddingProvider::Openai => "text-embedding-3-small",
            EmbeddingProvider::Voyage => "voyage-4-lite",
        };
        let model = if settings.model.is_empty() { usual } else { &settings.model }.to_owned();
        Some(Self { settings: settings.clone(), space: Space { provider: settings.provider.to_string(), model } })
    }

    pub fn space(&self) -> &Space {
        &self.space
    }

    /// How many texts take about as long as one.
    pub fn texts_at_once(&self) -> usize {
        if self.settings.provider == EmbeddingProvider::Local { 1 } else { usize::MAX }
    }

    /// Embeds a fixed sentence, and returns how many dimensions it got.
    pub fn probe(&self) -> Result<usize> {
        let answer = self.embed(&["Does this model answer?".into()], Purpose::Document, PROBING)?;
        Ok(answer.first().map_or(0, |embedding| embedding.data.len()))
    }

    pub fn documents(&self, texts: &[Redacted]) -> Result<Vec<Embedding>> {
        self.embed(texts, Purpose::Document, PATIENT)
    }

    pub fn documents_within(&self, texts: Vec<Redacted>, deadline: Duration) -> Result<Vec<Embedding>> {
        self.within(texts, Purpose::Document, deadline)
    }

    /// On a thread of its own, since neither a name lookup nor the local model can be interrupted.
    fn within(&self, texts: Vec<Redacted>, purpose: Purpose, deadline: Duration) -> Result<Vec<Embedding>> {
        let ((answer, answered), embedder) = (mpsc::channel(), self.clone());
        let policy = RetryPolicy { timeout: deadline.saturating_mul(2), retries: 0 };
        // If no thread can be started, the channel closes and that reads as no answer.
        let _ = std::thread::Builder::new().spawn(move || answer.send(embedder.embed(&texts, purpose, policy)));
        answered.recv_timeout(deadline).unwrap_or_else(|_| {
            Err(Error::unavailable(
                format!("the {} embeddings did not come within {} ms", self.space.provider, deadline.as_millis()),
                "If this recurs in hooks, raise embeddings.deadline_ms with `engram config set`.",
            ))
        })
    }

    fn embed(&self, texts: &[Redacted], purpose: Purpose, policy: RetryPolicy) -> Result<Vec<Embedding>> {
        let texts: Vec<&str> = texts.iter().map(|text| sendable(text)).collect();
        let vectors = match self.settings.provider {
            EmbeddingProvider::Local => local::embed(Path::new(&self.settings.folder), &texts)?,
            _ => EmbeddingApi::new(&self.settings, &self.space.model)?.embed(&texts, purpose, policy)?,
        };
        let are_alike = vectors.windows(2).all(|pair| pair[0].len() == pair[1].len());
        let embeddings: Option<Vec<Embedding>> =
            vectors.iter().map(|numbers| Embedding::quantised(self.space.clone(), numbers)).collect();
        embeddings.filter(|_| are_alike).ok_or_else(|| {
            Error::unavailable(
                format!("{} gave vectors that are empty, not finite or of unequal length", self.space.model),
                "Check that it is an embedding model.",
            )
        })
    }
}

/// Services refuse an empty text, and redaction can leave one.
fn sendable(text: &str) -> &str {
    let text = text.trim();
    if text.is_empty() { "." } else { &text[..text.floor_char_boundary(MAX_TEXT_BYTES)] }
}
