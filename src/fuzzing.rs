//! The bodies of the fuzz targets in `fuzz/`, which are built only for fuzzing and tests. None may panic.

use std::path::Path;

use crate::agents::{self, history};
use crate::config::Config;
use crate::learn;
use crate::model::Observation;
use crate::repo::Repo;
use crate::setup::format_properties;
use crate::shell::{self, Place, Script};
use crate::store::Store;
use crate::text::{Redacted, fence, terms};
use crate::transfer::lessons::{markdown, pack::Pack};
use crate::transfer::{TextFile, notes};

const NOWHERE: &str = "/nonexistent/project";

/// Any text that is stored, searched for or put into a packet.
pub fn text(text: &str) {
    let redacted = Redacted::new(text);
    terms::terms(&redacted);
    assert_eq!(fence::strip(&fence::wrap(&[redacted.as_str()])), "", "stored text broke the fence");
}

/// A command line, a form feed, and its output.
pub fn command(input: &str) {
    let (line, output) = input.split_once('\x0c').unwrap_or((input, input));
    shell::patch::changes(line);
    for exit in [None, Some(0), Some(1)] {
        let verdict = shell::judge(Script::read(&line.into(), &Place::default()), exit, output, Redacted::new);
        assert!(verdict.signatures.iter().flat_map(|error| error.call).all(|at| at < verdict.calls.len()));
    }
}

/// Hook payloads, one to a line, as each agent would be understood to mean them.
pub fn payloads(lines: &str) {
    let decoded = agents::AGENTS.iter().flat_map(|agent| lines.lines().filter_map(|line| agent.decode("", line).ok()));
    learn_from(decoded.map(|decoded| decoded.observation));
}

pub fn transcript(rows: &str) {
    let file = tempfile::Builder::new().suffix(".jsonl").tempfile().expect("a temporary file");
    std::fs::write(&file, rows).expect("room for it");
    let mut observations = Vec::new();
    for transcript in history::open(file.path()) {
        transcript.read(&mut |observation| observations.push(observation)).expect("a readable file");
    }
    learn_from(observations.into_iter());
}

/// Notes, a pack or a lesson file.
pub fn shared_file(text: &str) {
    let Ok(file) = TextFile::new("file".to_owned(), text) else { return };
    let _ = (notes::read(&file, None, "file"), Pack::read(&file));
    if let Ok(Some(card)) = markdown::parse(&file) {
        markdown::render(&card);
    }
}

/// An agent's settings or instructions.
pub fn config(text: &str) {
    for content in format_properties::contents() {
        format_properties::round_trip(text, &content);
    }
}

fn learn_from(observations: impl Iterator<Item = Observation>) {
    let nowhere = Path::new(NOWHERE);
    let (config, repo) = (Config::scratch(nowhere, nowhere), Repo::around(nowhere));
    let mut batches = observations.map(|seen| learn::capture(seen, &repo, &config, |_| None).batch).peekable();
    if batches.peek().is_some() {
        let in_memory = Store::open_to_read(&nowhere.join("store")).expect("an empty store");
        let stored =
            in_memory.write(|store| batches.try_for_each(|batch| learn::record(store, &batch, config.now()).map(drop)));
        stored.expect("whatever is captured can be stored");
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each folder holds a target's seeds, and the inputs that once made it panic.
    #[test]
    fn the_seeds_pass() {
        let targets = [
            ("text", text as fn(&str)),
            ("command", command),
            ("payloads", payloads),
            ("transcript", transcript),
            ("shared_file", shared_file),
            ("config", config),
        ];
        for (name, target) in targets {
            for seed in std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("fuzz/seeds").join(name)).unwrap()
            {
                target(&std::fs::read_to_string(seed.unwrap().path()).unwrap());
            }
        }
    }
}
