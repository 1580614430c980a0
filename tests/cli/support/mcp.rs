//! A minimal MCP client for the real server.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use super::World;

pub const MCP: &str = env!("CARGO_BIN_EXE_engram-mcp");

pub struct Client {
    server: Child,
    replies: BufReader<ChildStdout>,
    /// The URLs of its open folders, if it offers to list them.
    pub roots: Option<Vec<String>>,
}

impl World {
    pub fn mcp(&self) -> Client {
        Client::start(&mut self.command(MCP)).initialised("2025-11-25").0
    }
}

impl Client {
    pub fn start(command: &mut Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { replies: BufReader::new(server.stdout.take().unwrap()), server, roots: None }
    }

    pub fn initialised(mut self, version: &str) -> (Self, Value) {
        let capabilities = if self.roots.is_some() { json!({"roots": {}}) } else { json!({}) };
        let result = self.request(
            "initialize",
            json!({"protocolVersion": version, "capabilities": capabilities, "clientInfo": {"name": "test", "version": "1"}}),
        );
        self.send(&json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        (self, result)
    }

    /// The result, or else the error.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(&json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        self.reply()
    }

    pub fn request_in_bytes(&mut self, line: &[u8]) -> Value {
        self.server.stdin.as_ref().unwrap().write_all(&[line, b"\n"].concat()).unwrap();
        self.reply()
    }

    fn reply(&mut self) -> Value {
        loop {
            let mut line = String::new();
            self.replies.read_line(&mut line).unwrap();
            let reply: Value = serde_json::from_str(&line).unwrap();
            if reply["method"] != "roots/list" {
                return reply.get("result").unwrap_or(&reply["error"]).clone();
            }
            let roots: Vec<Value> = self.roots.iter().flatten().map(|uri| json!({"uri": uri})).collect();
            self.send(&json!({"jsonrpc": "2.0", "id": reply["id"], "result": {"roots": roots}}));
        }
    }

    pub fn try_call(&mut self, tool: &str, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": format!("engram_{tool}"), "arguments": arguments}))
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let result = self.try_call(tool, arguments);
        result.get("structuredContent").unwrap_or_else(|| panic!("{result}")).clone()
    }

    /// Closes the server's input and returns whether it then ended well.
    pub fn close(mut self) -> bool {
        drop(self.server.stdin.take());
        self.server.wait().unwrap().success()
    }

    fn send(&mut self, message: &Value) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{message}").unwrap();
    }
}
