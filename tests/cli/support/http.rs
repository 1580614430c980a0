//! `engram serve` on a free loopback port, and a client that can send any header.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use super::{ENGRAM, World};

pub struct Server {
    pub process: Child,
    /// `127.0.0.1:PORT`
    pub address: String,
    pub token: String,
    pub link: String,
}

pub struct Answer {
    pub status: u16,
    /// In lower case.
    pub headers: String,
    pub body: String,
}

impl World {
    /// With nothing on its `PATH`, so that `setup` and `doctor` find no real agent.
    pub fn serving(&self) -> Command {
        let mut command = self.command(ENGRAM);
        command.args(["serve", "--port", "0"]).env("PATH", self.root.join("tmp"));
        command
    }

    pub fn server(&self) -> Server {
        Server::start(&mut self.serving())
    }
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let mut line = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut line).unwrap();
        let announced: Value = serde_json::from_str(&line).unwrap();
        let text = |key: &str| announced[key].as_str().unwrap().to_owned();
        Self { process, address: text("url").replace("http://", ""), token: text("token"), link: text("inspector") }
    }

    /// Sends the head of a request such as `GET /v1/inbox`. `Host` is the server's own unless it is given.
    pub fn begin(&self, request: &str, headers: &[&str], body_bytes: usize) -> TcpStream {
        let host = format!("Host: {}", self.address);
        let host = (!headers.iter().any(|header| header.starts_with("Host:"))).then_some(host.as_str());
        let headers: String = headers.iter().copied().chain(host).map(|header| format!("{header}\r\n")).collect();
        let mut stream = TcpStream::connect(&self.address).unwrap();
        write!(stream, "{request} HTTP/1.1\r\n{headers}Connection: close\r\nContent-Length: {body_bytes}\r\n\r\n")
            .unwrap();
        stream
    }

    pub fn send(&self, request: &str, headers: &[&str], body: &str) -> Answer {
        Answer::to(self.begin(request, headers, body.len()), body)
    }

    pub fn authorization(&self) -> String {
        format!("Authorization: Bearer {}", self.token)
    }

    /// With the token. A null body is left out.
    pub fn try_call(&self, request: &str, body: &Value) -> Answer {
        self.send(request, &[&self.authorization()], &if body.is_null() { String::new() } else { body.to_string() })
    }

    /// The result of a request that must succeed.
    #[track_caller]
    pub fn call(&self, request: &str, body: &Value) -> Value {
        let answer = self.try_call(request, body);
        assert_eq!(answer.status, 200, "{request}: {}", answer.body);
        serde_json::from_str(&answer.body).unwrap()
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.call(&format!("GET /v1/{path}"), &Value::Null)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

impl Answer {
    /// Completes a request that was begun.
    pub fn to(mut stream: TcpStream, body: &str) -> Self {
        // A refusal may close the connection before the body has been read.
        let _ = stream.write_all(body.as_bytes());
        let mut bytes = Vec::new();
        let _ = stream.read_to_end(&mut bytes);
        let text = String::from_utf8(bytes).unwrap();
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Self { status: head[9..12].parse().unwrap(), headers: head.to_lowercase(), body: body.to_owned() }
    }

    /// Checks the status and the one shape that errors have.
    #[track_caller]
    pub fn assert_refused(&self, status: u16, cause: &str) {
        assert_eq!(self.status, status, "{}", self.body);
        let error = serde_json::from_str::<Value>(&self.body).unwrap()["error"].take();
        assert_eq!(error.as_object().unwrap().keys().collect::<Vec<_>>(), ["kind", "cause", "next_step"]);
        super::assert_says(error["cause"].as_str().unwrap(), &[cause]);
        super::assert_says(&self.headers, &["content-type: application/json", "cache-control: no-store"]);
    }
}
