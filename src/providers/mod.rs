//! Opt-in embedders and language models. This is the only code that makes outbound connections, and it
//! takes only `Redacted` text. It knows nothing of the store.

mod claude_cli;
mod codex_cli;
mod command;
mod completion;
mod embedder;
mod embedding_api;
mod http;
mod language_model;
#[cfg(feature = "local-model")]
mod local;
#[cfg(not(feature = "local-model"))]
#[path = "local/absent.rs"]
mod local;
mod program;
mod service;

pub use completion::ModelRequest;
pub use embedder::{Embedder, embed_cue};
pub use language_model::{Access, LanguageModel};
pub use local::fetch as fetch_local_model;
