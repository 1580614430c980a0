//! A memory system in another process: one line of JSON to it, one line back. `docs/comparisons.md` gives the protocol.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::{Item, Recalled, System};
use crate::error::{Error, Result};
use crate::text::clip;

const MEM0: &str = include_str!("../../scripts/mem0_adapter.py");
const QUOTED_CHARS: usize = 200;
/// For an adapter to clean up once its input has ended.
const FAREWELL: Duration = Duration::from_secs(10);

pub struct Adapter {
    name: String,
    limit: usize,
    timeout: Duration,
    child: Child,
    requests: Option<Sender<Value>>,
    replies: Receiver<String>,
    items: Vec<Item>,
}

#[derive(Deserialize)]
struct Reply {
    error: Option<String>,
    ids: Option<Vec<String>>,
    text: Option<String>,
}

impl Adapter {
    pub fn mem0(python: &str, limit: usize, timeout: Duration) -> Result<Self> {
        Self::start("mem0", Command::new(python).args(["-I", "-c", MEM0]), limit, timeout)
    }

    /// It has answered once by the time that this returns.
    pub fn start(name: &str, command: &mut Command, limit: usize, timeout: Duration) -> Result<Self> {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().map_err(|error| {
            let cause = format!("cannot run {} for `{name}`: {error}", command.get_program().display());
            Error::unavailable(cause, "Check the command.")
        })?;
        let ((requests, to_send), (received, replies)) = (mpsc::channel::<Value>(), mpsc::channel());
        // Either pipe can block for good, so each has a thread.
        if let Some((mut input, output)) = child.stdin.take().zip(child.stdout.take()) {
            std::thread::spawn(move || {
                to_send.iter().try_for_each(|request| input.write_all(format!("{request}\n").as_bytes()))
            });
            std::thread::spawn(move || {
                BufReader::new(output).lines().map_while(|line| line.ok()).try_for_each(|line| received.send(line))
            });
        }
        let mut adapter =
            Self { name: name.to_owned(), limit, timeout, child, requests: Some(requests), replies, items: Vec::new() };
        adapter.reset().map(|()| adapter)
    }

    fn ask(&mut self, request: Value) -> Result<Reply> {
        let operation = request["op"].clone();
        // An adapter that has gone shows in the missing reply.
        let _ = self.requests.as_ref().map(|requests| requests.send(request));
        let line = self.replies.recv_timeout(self.timeout).map_err(|error| match error {
            RecvTimeoutError::Timeout => {
                let _ = self.child.kill();
                self.failure(&format!("did not answer {operation} within {} s", self.timeout.as_secs()))
            }
            RecvTimeoutError::Disconnected => self.failure(&format!("ended before it answered {operation}")),
        })?;
        match serde_json::from_str(&line) {
            Ok(Reply { error: Some(error), .. }) => Err(self.failure(&format!("failed at {operation}: {error}"))),
            Ok(reply) => Ok(reply),
            Err(_) => Err(self.failure(&format!("answered {operation} with `{}`", clip(&line, QUOTED_CHARS)))),
        }
    }

    fn failure(&self, what: &str) -> Error {
        Error::unavailable(
            format!("the adapter `{}` {what}", self.name),
            "See what it printed above, and the protocol in docs/comparisons.md.",
        )
    }
}

impl System for Adapter {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn reset(&mut self) -> Result<()> {
        self.items.clear();
        self.ask(json!({"op": "reset"})).map(drop)
    }

    fn remember(&mut self, item: &Item) -> Result<()> {
        self.items.push(item.clone());
        self.ask(json!({"op": "remember", "id": item.id, "at": item.at, "text": item.text, "files": item.files}))
            .map(drop)
    }

    fn recall(&mut self, prompt: &str) -> Result<Recalled> {
        let reply = self.ask(json!({"op": "recall", "prompt": prompt, "limit": self.limit}))?;
        let mut ids = reply.ids.ok_or_else(|| self.failure("answered \"recall\" without `ids`"))?;
        // Naming an item twice must not count twice.
        let mut seen = HashSet::new();
        ids.retain(|id| seen.insert(id.clone()));
        let whole_items = || self.items.iter().filter(|item| seen.contains(&item.id)).collect::<Recalled>().text;
        Ok(Recalled { text: reply.text.unwrap_or_else(whole_items), ids })
    }
}

impl Drop for Adapter {
    fn drop(&mut self) {
        self.requests = None;
        // Its output closes when it ends.
        let _ = self.replies.recv_timeout(FAREWELL);
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
