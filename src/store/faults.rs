//! The trace that a hook leaves when it fails open. It is a plain file, since the store may be the fault.

use std::io::Write;
use std::path::{Path, PathBuf};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::files;
use crate::config::Timestamp;
use crate::text::{Fingerprint, Redacted};

const MAX_LOG_BYTES: u64 = 256 * 1024;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Fault {
    pub at: Timestamp,
    /// The agent and event, as far as they were known.
    pub hook: Redacted,
    pub cause: Redacted,
    pub next_step: Redacted,
}

/// The two places of the fault log: beside the store, and in the temporary folder in case that is read-only or full.
fn logs(store: &Path) -> [PathBuf; 2] {
    let name = format!("engram-{}.faults", Fingerprint::of([store.to_string_lossy()]));
    [files::sibling(store, ".faults"), std::env::temp_dir().join(name)]
}

/// Appends a fault to the first log that can be written. Errors are ignored, since there is nowhere to report them.
pub fn record(store: &Path, fault: &Fault) {
    let Ok(line) = serde_json::to_string(fault) else { return };
    logs(store).iter().any(|log| {
        match log.symlink_metadata() {
            // Anyone can plant a link in a shared temporary folder.
            Ok(found) if !found.is_file() => return false,
            Ok(found) if found.len() > MAX_LOG_BYTES => drop(std::fs::rename(log, files::sibling(log, ".old"))),
            _ => {}
        }
        files::open_private(log).and_then(|mut file| file.write_all(format!("{line}\n").as_bytes())).is_ok()
    });
}

/// Oldest first.
pub fn all(store: &Path) -> Vec<Fault> {
    let texts = logs(store)
        .into_iter()
        .flat_map(|log| [files::sibling(&log, ".old"), log])
        .filter_map(|log| std::fs::read(log).ok());
    let parse = |text: Vec<u8>| {
        text.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok()).collect::<Vec<Fault>>()
    };
    let mut faults: Vec<Fault> = texts.flat_map(parse).collect();
    faults.sort_by_key(|fault| fault.at);
    faults
}
