//! An agent's process: its pipes on one side, its dialect on the other. Each has a thread of its own, so that a huge
//! frame holds up no other agent.

use std::collections::VecDeque;
use std::path::Path;

use serde_json::Value;
use tandem_protocol::{Explain, Outcome, Problem, Provider, remedy};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Split};
use tokio::process::{Child, ChildStdin, ChildStdout};
use tokio::sync::mpsc;

use crate::dialect::{Dialect, Output};
use crate::keeper::{self, Lifeline, Report};
use crate::{Event, Exit, Launch, Request, TurnEnd, check_launch, program};

/// How many of the last lines on standard error are kept, to explain an exit.
const LAST_WORDS: usize = 4;
/// Past this many events that the session has not taken, the agent is left to wait.
const BACKLOG: usize = 256;
const READ_BUFFER_BYTES: usize = 64 << 10;

/// Starts the agent. Dropping the sender ends its whole process tree.
pub fn connect(launch: Launch) -> Outcome<(mpsc::UnboundedSender<Request>, mpsc::Receiver<Event>)> {
    let (provider, agent) = (launch.profile.provider, check_launch(&launch.program, &launch.profile)?);
    crate::acp::check_trust(provider, &launch.profile.folder, launch.trusted)?;
    let (requests, pending) = mpsc::unbounded_channel();
    let (reported, events) = mpsc::channel(BACKLOG);
    let started = tokio::runtime::Builder::new_current_thread().enable_all().build().and_then(|runtime| {
        let run = move || runtime.block_on(run(&launch, &agent, pending, reported));
        std::thread::Builder::new().name(provider.name().to_owned()).spawn(run)
    });
    started.explain(format_args!("Could not start {provider}"), remedy::RETRY)?;
    Ok((requests, events))
}

async fn run(launch: &Launch, agent: &Path, requests: mpsc::UnboundedReceiver<Request>, events: mpsc::Sender<Event>) {
    let (mut connection, mut keeper) = match Connection::start(launch, agent, requests) {
        Ok(started) => started,
        Err(problem) => return drop(events.send(Event::Exited(Exit::Refused(problem))).await),
    };
    while let Some(mut event) = connection.next().await {
        if let (Event::TurnEnded(TurnEnd::Failed(failure, problem)), Some(brain)) = (&mut event, &launch.profile.brain)
        {
            failure.point_at_brain(problem, launch.profile.provider, brain);
        }
        let last = matches!(event, Event::Exited(_));
        if events.send(event).await.is_err() || last {
            break;
        }
    }
    // The agent's output stays open until it has gone, so that it can finish writing its history.
    connection.lifeline = None;
    let _ = keeper.wait().await;
}

struct Connection {
    provider: Provider,
    dialect: Box<dyn Dialect>,
    requests: mpsc::UnboundedReceiver<Request>,
    stdin: mpsc::UnboundedSender<Value>,
    stdout: Option<Split<BufReader<ChildStdout>>>,
    lifeline: Option<Lifeline>,
    events: VecDeque<Event>,
    last_words: VecDeque<String>,
    exit_code: Option<i32>,
    ready: bool,
}

impl Connection {
    fn start(launch: &Launch, agent: &Path, requests: mpsc::UnboundedReceiver<Request>) -> Outcome<(Self, Child)> {
        let provider = launch.profile.provider;
        let dialect = by_provider!(provider, module => module::dialect(launch));
        let started = keeper::spawn(launch, agent, |command| dialect.prepare(command));
        let (mut keeper, lifeline) = started.explain(format_args!("Could not start {provider}"), remedy::RETRY)?;
        let (stdin, stdout) = keeper.stdin.take().zip(keeper.stdout.take()).expect("both are piped");
        let mut connection = Self {
            provider,
            dialect,
            requests,
            stdin: write_in_background(stdin),
            stdout: Some(BufReader::with_capacity(READ_BUFFER_BYTES, stdout).split(b'\n')),
            lifeline: Some(lifeline),
            events: VecDeque::new(),
            last_words: VecDeque::new(),
            exit_code: None,
            ready: false,
        };
        connection.step(|dialect, out| dialect.open(out));
        Ok((connection, keeper))
    }

    /// `None` once the sender of requests is gone.
    async fn next(&mut self) -> Option<Event> {
        while !self.requests.is_closed() {
            if let Some(event) = self.events.pop_front() {
                self.ready |= event == Event::Ready;
                return Some(event);
            }
            if self.stdout.is_none() && self.lifeline.is_none() {
                return Some(Event::Exited(self.exit()));
            }
            tokio::select! {
                biased;
                request = self.requests.recv() => {
                    let request = request?;
                    self.step(|dialect, out| dialect.request(request, out));
                }
                Some(report) = async { Some(self.lifeline.as_mut()?.next().await) } => self.note(report),
                Some(line) = async { Some(self.stdout.as_mut()?.next_segment().await) } => match line {
                    Ok(Some(line)) => match crate::dialect::parse(&line) {
                        Ok(frame) => self.step(|dialect, out| dialect.receive(&frame, out)),
                        Err(error) => tracing::warn!("{} wrote a line that is not JSON: {error}", self.provider),
                    },
                    Ok(None) | Err(_) => self.stdout = None,
                },
            }
        }
        None
    }

    fn step(&mut self, step: impl FnOnce(&mut dyn Dialect, &mut Output)) {
        let mut out = Output::default();
        step(self.dialect.as_mut(), &mut out);
        for frame in out.frames {
            // A closed pipe is reported by the exit that follows.
            let _ = self.stdin.send(frame);
        }
        self.events.extend(out.events);
    }

    fn note(&mut self, report: Option<Report>) {
        match report {
            Some(Report::Spawned(pid)) => self.events.push_back(Event::Spawned { pid }),
            Some(Report::Said(line)) => {
                tracing::info!("{}: {line}", self.provider);
                self.last_words.push_back(line);
                self.last_words.drain(..self.last_words.len().saturating_sub(LAST_WORDS));
            }
            Some(Report::Exited(code)) => self.exit_code = Some(code),
            None => self.lifeline = None,
        }
    }

    fn exit(&mut self) -> Exit {
        let provider = self.provider;
        let words = self.last_words.make_contiguous().join(" ");
        // Codes past 128 are how a launcher script passes on a signal.
        match self.exit_code {
            Some(code @ ..=128) if !self.ready => {
                let why = if words.is_empty() { format!("it exited with code {code}") } else { words };
                Exit::Refused(Problem::new(
                    format!("{provider} would not start: {}.", why.trim_end_matches('.')),
                    format!(
                        "Mend what it reports, or start an agent with other options. {}",
                        program::reinstall_remedy(provider)
                    ),
                ))
            }
            Some(code) => Exit::Crashed(format!("{provider} exited with code {code}")),
            None => Exit::Crashed(format!("{provider} was killed")),
        }
    }
}

/// A long message must not stop us reading while the agent is slow to take it.
fn write_in_background(mut stdin: ChildStdin) -> mpsc::UnboundedSender<Value> {
    let (frames, mut pending) = mpsc::unbounded_channel::<Value>();
    tokio::spawn(async move {
        while let Some(frame) = pending.recv().await
            && stdin.write_all(format!("{frame}\n").as_bytes()).await.is_ok()
        {}
    });
    frames
}
