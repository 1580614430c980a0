//! A service on a loopback port of its own. It holds each request to the service's contract, and plays mishaps.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Instant;

use serde_json::Value;

use super::contracts;

/// Of no shape that redaction knows, so only Engram's care for keys can keep it out of things.
pub const KEY: &str = "quartz-lantern-meadow";

#[derive(Clone)]
pub struct Request {
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
    pub at: Instant,
}

#[derive(Clone)]
pub enum Reply {
    /// What the contract says.
    Usual,
    /// A status, header lines and a body.
    Raw(u16, &'static str, String),
    /// A model's answer, in the service's envelope.
    Says(String),
    HangUp,
    /// Nothing, until the client gives up.
    Silence,
}

#[derive(Default)]
pub struct State {
    pub requests: Vec<Request>,
    pub script: VecDeque<Reply>,
    /// For every request after the script.
    pub then: Option<Reply>,
    /// A server that is only compatible may refuse longer texts.
    pub max_text_bytes: Option<usize>,
    /// Runs while the next request waits for its answer.
    pub meanwhile: Option<Box<dyn FnOnce() + Send>>,
    breaches: Vec<String>,
}

pub struct Mock {
    pub provider: &'static str,
    pub url: String,
    state: Arc<Mutex<State>>,
}

impl Mock {
    pub fn start(provider: &'static str) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let base = if matches!(provider, "openai" | "voyage") { "/v1" } else { "" };
        let mock =
            Self { provider, url: format!("http://{}{base}", listener.local_addr().unwrap()), state: Arc::default() };
        let state = Arc::clone(&mock.state);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = Arc::clone(&state);
                std::thread::spawn(move || serve(provider, &stream, &state));
            }
        });
        mock
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    pub fn play(&self, replies: impl IntoIterator<Item = Reply>) {
        self.state().script.extend(replies);
    }

    /// Those since the last call.
    pub fn requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state().requests)
    }

    /// The texts that were sent to be embedded since the last call.
    pub fn texts(&self) -> Vec<String> {
        let texts = |request: Request| serde_json::from_value::<Vec<String>>(request.body["input"].clone()).unwrap();
        self.requests().into_iter().flat_map(texts).collect()
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        assert!(std::thread::panicking() || self.state().breaches.is_empty(), "{:?}", self.state().breaches);
    }
}

fn serve(provider: &str, mut stream: &TcpStream, state: &Mutex<State>) -> Option<()> {
    let request = read(stream)?;
    let (reply, max_text_bytes, meanwhile) = {
        let mut state = state.lock().unwrap();
        state.requests.push(request.clone());
        state.breaches.extend(contracts::check(provider, &request).err());
        let reply = state.script.pop_front().or(state.then.clone()).unwrap_or(Reply::Usual);
        (reply, state.max_text_bytes, state.meanwhile.take())
    };
    meanwhile.into_iter().for_each(|act| act());
    let (status, headers, body) = match reply {
        Reply::Usual => contracts::answer(provider, &request, None, max_text_bytes),
        Reply::Says(text) => contracts::answer(provider, &request, Some(text), None),
        Reply::Raw(status, headers, body) => (status, headers, body),
        Reply::HangUp => return None,
        Reply::Silence => return stream.read_to_end(&mut Vec::new()).ok().map(drop),
    };
    let head = format!("HTTP/1.1 {status} Status\r\n{headers}connection: close\r\ncontent-length: {}", body.len());
    stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).ok()
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = (&mut reader).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |line: &String| line.split_once(": ").map(|(name, value)| (name.to_lowercase(), value.to_owned()));
    let headers: HashMap<String, String> = head.iter().filter_map(header).collect();
    let mut body = vec![0; headers.get("content-length")?.parse().ok()?];
    reader.read_exact(&mut body).ok()?;
    let path = head[0].strip_prefix("POST ")?.split(' ').next()?.to_owned();
    Some(Request { path, headers, body: serde_json::from_slice(&body).ok()?, at: Instant::now() })
}
