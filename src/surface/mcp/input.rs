//! Stands between the client and the protocol library, which drops a line that it cannot read without an answer.

use std::sync::Arc;

use rmcp::model::{ClientJsonRpcMessage, ErrorCode};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream, Stdout};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;

use crate::agents::payload::without_half_characters;

/// The method that takes the place of a request that cannot be mended. Its parameter `cause` says why.
pub const UNREADABLE: &str = "engram/unreadable";
/// The protocol refuses a longer line by itself.
const MAX_LINE_BYTES: u64 = 16 << 20;
/// Each read is handed to another thread, so small ones would take seconds to get past an oversized request.
const BUFFER_BYTES: usize = 256 << 10;

/// Locked for a whole line, since both the library's answers and the parse errors go there.
type Output = Arc<Mutex<Stdout>>;

/// The library's input and output, and the task that ends once all of that output is written.
pub fn streams() -> ((impl AsyncRead, DuplexStream), JoinHandle<std::io::Result<()>>) {
    let output = Arc::new(Mutex::new(tokio::io::stdout()));
    let (requests, to_library) = tokio::io::duplex(BUFFER_BYTES);
    let (answers, from_library) = tokio::io::duplex(BUFFER_BYTES);
    tokio::spawn(relay_input(to_library, Arc::clone(&output)));
    ((BufReader::with_capacity(BUFFER_BYTES, requests), answers), tokio::spawn(relay_output(from_library, output)))
}

async fn relay_input(mut to: DuplexStream, output: Output) -> std::io::Result<()> {
    let mut from = BufReader::with_capacity(BUFFER_BYTES, tokio::io::stdin());
    let mut starts_line = true;
    loop {
        let mut line = Vec::new();
        let length = (&mut from).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await?;
        if length == 0 {
            return Ok(());
        }
        let ends_line = (length as u64) < MAX_LINE_BYTES || line.ends_with(b"\n");
        match (starts_line && ends_line).then(|| mended(&line)) {
            Some(Ok(message)) => to.write_all(message.as_bytes()).await?,
            Some(Err(answer)) => write_line(&output, format!("{answer}\n").as_bytes()).await?,
            None => to.write_all(&line).await?,
        }
        starts_line = ends_line;
    }
}

async fn relay_output(from: DuplexStream, output: Output) -> std::io::Result<()> {
    let (mut from, mut line) = (BufReader::new(from), Vec::new());
    while from.read_until(b'\n', &mut line).await? > 0 {
        write_line(&output, &line).await?;
        line.clear();
    }
    Ok(())
}

async fn write_line(output: &Output, line: &[u8]) -> std::io::Result<()> {
    let mut output = output.lock().await;
    output.write_all(line).await?;
    output.flush().await
}

/// The line for the library to read, or else the answer to a line that is no message.
fn mended(line: &[u8]) -> Result<String, Value> {
    /// Skipping the parameters takes no recursion, however deep they are.
    #[derive(Deserialize)]
    struct Envelope {
        id: Option<Value>,
        method: Option<IgnoredAny>,
        result: Option<IgnoredAny>,
        error: Option<IgnoredAny>,
    }
    let line = without_half_characters(&encoding_rs::UTF_8.decode(line).0);
    let Err(error) = serde_json::from_str::<ClientJsonRpcMessage>(&line) else { return Ok(line) };
    let refusal = |id: Option<Value>, code: ErrorCode, message: String| {
        Err(json!({"jsonrpc": "2.0", "id": id, "error": {"code": code, "message": message}}))
    };
    if let Err(error) = serde_json::from_str::<IgnoredAny>(&line) {
        let message = format!("the line is not JSON ({error}); send one JSON-RPC message on each line");
        return if line.trim().is_empty() { Ok(line) } else { refusal(None, ErrorCode::PARSE_ERROR, message) };
    }
    match serde_json::from_str(&line).ok().filter(|_| line.trim_start().starts_with('{')) {
        Some(Envelope { id: Some(id), method: Some(_), .. }) => {
            let params = json!({"cause": error.to_string()});
            Ok(format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": UNREADABLE, "params": params})))
        }
        // Notifications and the client's own answers are never answered.
        Some(Envelope { method: Some(_), .. } | Envelope { result: Some(_), .. } | Envelope { error: Some(_), .. }) => {
            Ok(line)
        }
        other => {
            let message = "the line is not a JSON-RPC request; send one object with a `method`".to_owned();
            refusal(other.and_then(|envelope| envelope.id), ErrorCode::INVALID_REQUEST, message)
        }
    }
}
