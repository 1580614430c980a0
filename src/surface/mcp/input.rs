//! Mends the client's lines before the protocol reads them, since it drops an unreadable request without an answer.

use rmcp::model::ClientJsonRpcMessage;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWriteExt, BufReader, DuplexStream};

use crate::agents::payload::without_half_characters;

/// The method that takes the place of a request that cannot be mended. Its parameter `cause` says why.
pub const UNREADABLE: &str = "engram/unreadable";
/// The protocol refuses a longer line by itself.
const MAX_LINE_BYTES: u64 = 16 << 20;
/// Each read is handed to another thread, so small ones would take seconds to get past an oversized request.
const BUFFER_BYTES: usize = 256 << 10;

pub fn mended_stdin() -> impl AsyncRead {
    let (reader, writer) = tokio::io::duplex(BUFFER_BYTES);
    tokio::spawn(relay(writer));
    BufReader::with_capacity(BUFFER_BYTES, reader)
}

async fn relay(mut to: DuplexStream) -> std::io::Result<()> {
    let mut from = BufReader::with_capacity(BUFFER_BYTES, tokio::io::stdin());
    let mut starts_line = true;
    loop {
        let mut line = Vec::new();
        if (&mut from).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await? == 0 {
            return Ok(());
        }
        let ends_line = line.ends_with(b"\n");
        to.write_all(&if starts_line && ends_line { mended(&line).into_bytes() } else { line }).await?;
        starts_line = ends_line;
    }
}

fn mended(line: &[u8]) -> String {
    /// Skipping the parameters takes no recursion, however deep they are.
    #[derive(Deserialize)]
    struct Envelope {
        id: Value,
        #[serde(rename = "method")]
        _method: IgnoredAny,
    }
    let line = without_half_characters(String::from_utf8_lossy(line).trim_start_matches('\u{feff}'));
    let Err(error) = serde_json::from_str::<ClientJsonRpcMessage>(&line) else { return line };
    let Ok(Envelope { id, .. }) = serde_json::from_str(&line) else { return line };
    format!("{}\n", json!({"jsonrpc": "2.0", "id": id, "method": UNREADABLE, "params": {"cause": error.to_string()}}))
}
