//! A client's end of the connection, and starting the hub when none runs.

use std::collections::HashMap;
use std::fs::File;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::UnixStream;
use tokio::sync::{mpsc, oneshot};

use crate::wire::{self, FromHub, Hello, Reader, Request, Role, Writer};
use crate::{Command, CommandId, Explain, Home, Outcome, Problem, Reply, Update, remedy};

const START_DEADLINE: Duration = Duration::from_secs(20);
const START_POLL: Duration = Duration::from_millis(4);
/// Past this many unread updates the client stops reading, and the hub merges what it has for it.
const UPDATE_BACKLOG: usize = 256;

/// Ends when the connection does.
pub type Updates = mpsc::Receiver<Update>;

type Call = (Request, oneshot::Sender<Outcome<Reply>>);

#[derive(Clone, Debug)]
pub struct Client {
    calls: mpsc::UnboundedSender<Call>,
}

impl Client {
    /// Connects to the hub of this data folder, starting it if none runs.
    pub async fn connect(home: &Home, role: Role) -> Outcome<(Self, Updates)> {
        // A hub that is just going still takes a connection, and then drops it.
        if let Ok(stream) = UnixStream::connect(home.socket()).await
            && let Ok(connected) = Self::over(stream, role).await
        {
            return Ok(connected);
        }
        Self::over(start_hub(home).await?, role).await
    }

    pub async fn over(stream: impl AsyncRead + AsyncWrite + Send + 'static, role: Role) -> Outcome<(Self, Updates)> {
        let (mut reader, mut writer) = wire::split(stream, usize::MAX);
        let greeting = async {
            writer.write(&Hello { version: wire::VERSION, role }).await?;
            tokio::time::timeout(START_DEADLINE, reader.read::<Hello>()).await?
        };
        let hub = greeting.await.explain("The hub did not answer", remedy::RETRY)?;
        if hub.version != wire::VERSION {
            return Err(Problem::new(
                format!("The running hub speaks protocol {}, and this Tandem speaks {}.", hub.version, wire::VERSION),
                "End the `tandem serve` process, then try again.",
            ));
        }
        let (calls, pending) = mpsc::unbounded_channel();
        let (updates_in, updates) = mpsc::channel(UPDATE_BACKLOG);
        tokio::spawn(relay(reader, writer, pending, updates_in));
        Ok((Self { calls }, updates))
    }

    /// The command leaves at once, in the order of the calls, whenever the future is polled.
    pub fn call(&self, command: Command) -> impl Future<Output = Outcome<Reply>> + use<> {
        self.call_as(CommandId::random(), command)
    }

    /// Calling again with the same id does not carry the command out again.
    pub fn call_as(&self, id: CommandId, command: Command) -> impl Future<Output = Outcome<Reply>> + use<> {
        let (answer, answered) = oneshot::channel();
        // On a closed connection `answer` is dropped, which the future reports.
        let _ = self.calls.send((Request { id, command }, answer));
        async {
            answered.await.unwrap_or_else(|_| Err(Problem::new("The hub stopped before it answered.", remedy::RETRY)))
        }
    }
}

async fn relay(
    mut reader: Reader,
    mut writer: Writer,
    mut calls: mpsc::UnboundedReceiver<Call>,
    updates: mpsc::Sender<Update>,
) {
    // Reading and writing run side by side, so that two large frames cannot block each other.
    let waiting = std::sync::Mutex::new(HashMap::new());
    let waiting = || waiting.lock().expect("nothing panics under this lock");
    let write = async {
        while let Some((request, answer)) = calls.recv().await {
            let id = request.id;
            waiting().insert(id, answer);
            let written = writer.write(&request).await.explain("Could not send the command", remedy::RETRY);
            if let Err(problem) = written
                && let Some(answer) = waiting().remove(&id)
            {
                let _ = answer.send(Err(problem));
            }
        }
    };
    let read = async {
        while let Ok(frame) = reader.read().await {
            match frame {
                FromHub::Reply(id, outcome) => {
                    if let Some(answer) = waiting().remove(&id) {
                        let _ = answer.send(outcome);
                    }
                }
                FromHub::Update(update) => drop(updates.send(update).await),
            }
        }
    };
    tokio::select! { () = write => {}, () = read => {} }
}

async fn start_hub(home: &Home) -> Outcome<UnixStream> {
    let mut hub = spawn_hub(home)?;
    let deadline = tokio::time::Instant::now() + START_DEADLINE;
    while tokio::time::Instant::now() < deadline {
        tokio::time::sleep(START_POLL).await;
        if let Ok(stream) = UnixStream::connect(home.socket()).await {
            return Ok(stream);
        }
        // While the lock is held, another hub is starting or stopping: ours lost to it, and has nothing to report.
        if matches!(hub.try_wait(), Ok(Some(_))) && !hub_runs(home) {
            let last_words = hub.wait_with_output().await.map(|output| output.stdout).unwrap_or_default();
            match serde_json::from_slice::<Problem>(&last_words) {
                Ok(problem) if problem == already_running(home) => hub = spawn_hub(home)?,
                Ok(problem) => return Err(problem),
                Err(_) => break,
            }
        }
    }
    Err(Problem::new("The hub did not start.", "Run `tandem serve` to see why."))
}

fn spawn_hub(home: &Home) -> Outcome<tokio::process::Child> {
    let spawned = std::env::current_exe().and_then(|program| {
        let mut command = tokio::process::Command::new(program);
        command.args(["serve", "--detached"]).env("TANDEM_HOME", home.root());
        // The window sets these for itself, and agents must not inherit them.
        command.env_remove("ICED_BACKEND").env_remove("WGPU_POWER_PREF");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()
    });
    spawned.explain("Could not start the hub", "Run `tandem serve` to see why.")
}

/// Whether some process holds this data folder's hub lock.
pub fn hub_runs(home: &Home) -> bool {
    File::open(home.hub_lock()).is_ok_and(|lock| lock.try_lock_shared().is_err())
}

pub fn already_running(home: &Home) -> Problem {
    Problem::new(
        format!("A hub is already running for {}.", home.root().display()),
        "Stop it with `tandem quit`, or set TANDEM_HOME to another folder.",
    )
}
