use std::process::{Command, Output};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;
use serde_json::Value;
use tandem_fixtures::Sandbox;

/// Only a failing test waits this long.
const DEADLINE: Duration = Duration::from_secs(120);

/// The real binary in a sandbox. Its hub is stopped when it is dropped.
pub struct Tandem {
    pub sandbox: Sandbox,
}

impl Tandem {
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = self.sandbox.command(env!("CARGO_BIN_EXE_tandem"));
        command.args(arguments);
        command
    }

    pub fn output(&self, arguments: &[&str]) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// Runs a command that has to succeed.
    #[track_caller]
    pub fn run(&self, arguments: &[&str]) -> Value {
        let output = self.output(&[&["--json"], arguments].concat());
        let printed = [output.stdout.as_slice(), &output.stderr].map(String::from_utf8_lossy);
        assert!(output.status.success(), "{arguments:?} failed: {printed:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Runs a command that has to be refused, and returns why.
    #[track_caller]
    pub fn refusal(&self, arguments: &[&str]) -> String {
        let output = self.output(arguments);
        assert_eq!(output.status.code(), Some(1), "{arguments:?}: {output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    pub fn actor(&self, name: &str) -> Value {
        self.run(&["status"])["actors"].as_array().unwrap().iter().find(|actor| actor["name"] == name).unwrap().clone()
    }

    /// Does something to an actor, and waits until it has been restarted for it.
    #[track_caller]
    pub fn expect_restart(&self, actor: &str, cause: impl FnOnce(&Value)) {
        let before = self.actor(actor);
        cause(&before);
        eventually(&format!("{actor} restarts"), || {
            let now = self.actor(actor);
            now["state"] == "running" && now["restarts"] == before["restarts"].as_u64().unwrap() + 1
        });
    }
}

#[cfg(feature = "end-to-end")]
impl Tandem {
    pub fn with_agents() -> Self {
        Self { sandbox: Sandbox::with_agents() }
    }

    /// Makes an agent called Ada in the sandbox's folder `project`.
    pub fn add_agent(self, provider: &str) -> Self {
        self.sandbox.folder("project");
        self.run(&["agent", "new", "Ada", "--provider", provider, "--folder", "project"]);
        self
    }

    /// Starts a turn that goes on until the model is released.
    pub fn holding_an_answer(self) -> Self {
        self.send("hold the answer");
        eventually("the answer starts", || {
            self.thread().last().is_some_and(|item| item.trim_end() == "assistant: The first half,")
        });
        self
    }

    pub fn send(&self, text: &str) {
        self.run(&["agent", "send", "ada", text]);
    }

    /// The exit code of `agent wait`.
    pub fn wait(&self) -> i32 {
        self.output(&["agent", "wait", "ada", "--timeout", &DEADLINE.as_secs().to_string()]).status.code().unwrap()
    }

    /// Ada's thread, as "role: text".
    pub fn thread(&self) -> Vec<String> {
        let line = |item: &Value| format!("{}: {}", item["role"].as_str().unwrap(), item["text"].as_str().unwrap());
        self.run(&["agent", "read", "ada"]).as_array().unwrap().iter().map(line).collect()
    }

    #[track_caller]
    pub fn await_item(&self, start: &str) {
        eventually(start, || self.thread().iter().any(|item| item.starts_with(start)));
    }

    /// Sends a message, and returns the last item of the turn that it completes.
    #[track_caller]
    pub fn exchange(&self, text: &str) -> String {
        self.send(text);
        assert_eq!(self.wait(), 0, "{:?}", self.thread());
        self.thread().pop().unwrap()
    }
}

impl Drop for Tandem {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let ledger = std::fs::read_dir(self.sandbox.path("data/ledger")).into_iter().flatten().flatten();
            for file in ledger.map(|entry| entry.path()).chain([self.sandbox.path("data/logs/hub.log")]) {
                eprintln!("{}", std::fs::read_to_string(file).unwrap_or_default());
            }
        }
        self.output(&["quit"]);
    }
}

/// For what other processes do, which can only be looked for.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let started = Instant::now();
    while !holds() {
        assert!(started.elapsed() < DEADLINE, "never happened: {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}

/// Sends a signal, or with `None` only asks. Returns whether the process was there.
pub fn signal(pid: &Value, signal: Option<Signal>) -> bool {
    kill(Pid::from_raw(pid.as_i64().unwrap() as i32), signal).is_ok()
}

/// Makes a test of a function for each provider.
#[cfg(feature = "end-to-end")]
macro_rules! for_each_provider {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn claude() {
                super::$test("claude");
            }

            #[test]
            fn codex() {
                super::$test("codex");
            }

            #[test]
            fn grok() {
                super::$test("grok");
            }
        }
    )*};
}
#[cfg(feature = "end-to-end")]
pub(crate) use for_each_provider;
