//! The client's half of JSON-RPC, which Codex and ACP agents both speak.

use std::collections::HashMap;
use std::io;

use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Split};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};

use crate::dialect::Loose;

/// Our unanswered calls, each with what it was for.
pub struct Calls<Purpose> {
    last_id: u64,
    open: HashMap<u64, Purpose>,
}

pub enum Incoming<'a, Purpose> {
    /// An error has `code`, `message` and perhaps `data`.
    Answer(Purpose, Result<&'a Value, &'a Value>),
    Request {
        id: &'a Value,
        method: &'a str,
        params: &'a Value,
    },
    Notification {
        method: &'a str,
        params: &'a Value,
    },
}

impl<Purpose> Calls<Purpose> {
    pub fn new() -> Self {
        Self { last_id: 0, open: HashMap::new() }
    }

    pub fn call(&mut self, purpose: Purpose, method: &str, params: Value) -> Value {
        self.last_id += 1;
        self.open.insert(self.last_id, purpose);
        let mut call = notification(method, params);
        call["id"] = self.last_id.into();
        call
    }

    /// The two sides' ids overlap, so it is `method` that tells a request from an answer.
    pub fn sort<'a>(&mut self, frame: &'a Value) -> Option<Incoming<'a, Purpose>> {
        let params = &frame["params"];
        match (frame["method"].as_str(), frame.get("id")) {
            (Some(method), Some(id)) => Some(Incoming::Request { id, method, params }),
            (Some(method), None) => Some(Incoming::Notification { method, params }),
            (None, id) => {
                let purpose = self.open.remove(&id?.as_u64()?)?;
                Some(Incoming::Answer(purpose, frame.get("error").map_or(Ok(&frame["result"]), Err)))
            }
        }
    }
}

pub fn notification(method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "method": method, "params": params})
}

pub fn answer(id: &Value, result: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "result": result})
}

pub fn unsupported(id: &Value, method: &str) -> Value {
    let error = json!({"code": -32601, "message": format!("Tandem does not support {method}")});
    json!({"jsonrpc": "2.0", "id": id, "error": error})
}

/// A short-lived server, for questions that need no agent. Dropping it ends its process group.
pub struct Server {
    process: Child,
    stdin: ChildStdin,
    stdout: Split<BufReader<ChildStdout>>,
    calls: Calls<()>,
}

impl Server {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        let mut process = command.process_group(0).spawn()?;
        let (stdin, stdout) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
        Ok(Self { process, stdin, stdout: BufReader::new(stdout).split(b'\n'), calls: Calls::new() })
    }

    pub async fn call(&mut self, method: &str, params: Value) -> io::Result<Value> {
        self.call_hearing(method, params, |_, _| {}).await
    }

    /// `heard` gets the method and the parameters of each notification that comes before the answer.
    pub async fn call_hearing(
        &mut self,
        method: &str,
        params: Value,
        mut heard: impl FnMut(&str, &Value),
    ) -> io::Result<Value> {
        let call = self.calls.call((), method, params);
        self.write(&call).await?;
        while let Some(line) = self.stdout.next_segment().await? {
            let frame = crate::dialect::parse(&line).unwrap_or_default();
            match self.calls.sort(&frame) {
                Some(Incoming::Answer((), result)) => {
                    return result.cloned().map_err(|error| io::Error::other(error["message"].text()));
                }
                Some(Incoming::Notification { method, params }) => heard(method, params),
                Some(Incoming::Request { id, method, .. }) => self.write(&unsupported(id, method)).await?,
                None => {}
            }
        }
        Err(io::Error::other("it exited"))
    }

    async fn write(&mut self, frame: &Value) -> io::Result<()> {
        self.stdin.write_all(format!("{frame}\n").as_bytes()).await
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some(group) = self.process.id() {
            let _ = killpg(Pid::from_raw(group.cast_signed()), Signal::SIGKILL);
        }
    }
}
