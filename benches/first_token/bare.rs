//! Claude Code or Codex with nothing in between, and the least that its protocol asks for.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tandem_fixtures::Sandbox;
use tandem_protocol::Provider;

const CLAUDE_ARGUMENTS: &str = "-p --input-format stream-json --output-format stream-json --verbose \
    --include-partial-messages --permission-mode default --permission-prompt-tool stdio";

pub struct Bare<'a> {
    sandbox: &'a Sandbox,
    provider: Provider,
    process: Option<Process>,
}

struct Process {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
    thread: Value,
}

impl<'a> Bare<'a> {
    pub fn new(sandbox: &'a Sandbox, provider: Provider) -> Self {
        Self { sandbox, provider, process: None }
    }

    /// The first call includes starting the process. Returns when the turn has ended.
    pub fn first_token(&mut self, text: &str) -> Duration {
        let started = Instant::now();
        let process = self.process.get_or_insert_with(|| Process::start(self.sandbox, self.provider));
        process.write(match self.provider {
            Provider::Claude => json!({"type": "user", "message": {"role": "user", "content": text}}),
            _ => {
                let params = json!({"threadId": process.thread, "input": [{"type": "text", "text": text}]});
                json!({"id": 3, "method": "turn/start", "params": params})
            }
        });
        process.read_until(|frame| {
            frame["event"]["delta"]["type"] == "text_delta" || frame["method"] == "item/agentMessage/delta"
        });
        let took = started.elapsed();
        process.read_until(|frame| frame["type"] == "result" || frame["method"] == "turn/completed");
        took
    }
}

impl Process {
    fn start(sandbox: &Sandbox, provider: Provider) -> Self {
        let arguments = match provider {
            Provider::Claude => CLAUDE_ARGUMENTS,
            _ => "app-server",
        };
        let mut command = sandbox.command(provider.name());
        command.args(arguments.split_whitespace()).current_dir(sandbox.folder("project"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.take().unwrap()).lines();
        let mut process = Self { child, lines, thread: Value::Null };
        if provider == Provider::Codex {
            process.write(
                json!({"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "bare", "version": "1"}}}),
            );
            process.read_until(|frame| frame["id"] == 1);
            process.write(json!({"id": 2, "method": "thread/start", "params": {}}));
            process.thread = process.read_until(|frame| frame["id"] == 2)["result"]["thread"]["id"].take();
        }
        process
    }

    fn write(&mut self, frame: Value) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{frame}\n").as_bytes()).unwrap();
    }

    fn read_until(&mut self, is_wanted: impl Fn(&Value) -> bool) -> Value {
        self.lines.by_ref().map(|line| serde_json::from_str(&line.unwrap()).unwrap()).find(is_wanted).unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Waiting closes its input, which ends an idle agent.
        let _ = self.child.wait();
    }
}
