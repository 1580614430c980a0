//! Embedding providers and consolidation, against loopback mocks. No test uses a service's own address.

#[cfg(unix)]
mod claude_cli;
mod consolidation;
mod contracts;
mod embeddings;
mod failures;
mod local;
mod meaning;
mod mock;

use serde_json::Value;

use self::mock::{KEY, Mock};
use crate::support::{ENGRAM, Output, World, run};

impl World {
    /// Runs `engram` with the mocks' key in `SERVICE_KEY`.
    fn keyed(&self, arguments: &[&str]) -> Output {
        run(self.command(ENGRAM).env("SERVICE_KEY", KEY).args(arguments), b"")
    }

    /// `what` is `embeddings` or `consolidation`.
    fn enable(&self, what: &str, mock: &Mock) -> Output {
        let key: &[&str] = if mock.provider == "ollama" { &[] } else { &["--key-env", "SERVICE_KEY"] };
        self.keyed(&[&[what, "enable", mock.provider, "--url", &mock.url], key].concat())
    }

    /// Each vector's provider, model and dimensions, in the order of the memories.
    fn vectors(&self) -> Vec<String> {
        let sql = self.sql();
        let mut query =
            sql.prepare("SELECT provider || ' ' || model || ' ' || dimensions FROM vectors ORDER BY memory").unwrap();
        query.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
    }

    fn import_notes(&self, notes: impl IntoIterator<Item = String>) {
        let lines: String =
            notes.into_iter().map(|note| format!("{}\n", serde_json::json!({"content": note}))).collect();
        self.file("notes.jsonl", &lines);
        self.json(&["import", "notes.jsonl", "--apply", "--trusted"]);
    }

    fn inbox_items(&self) -> Vec<Value> {
        self.json(&["inbox"])["items"].as_array().unwrap().clone()
    }
}
