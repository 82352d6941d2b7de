//! The time from sending a message to its first token: through Tandem, and on the bare binary's own pipes.
//! The model is the scripted one and takes no time, which is the hardest case for Tandem.

mod bare;

use std::time::{Duration, Instant};

use tandem_fixtures::Sandbox;
use tandem_protocol::client::{Client, Updates};
use tandem_protocol::wire::Role;
use tandem_protocol::{AgentCommand, Body, Choices, Command, Home, Item, NewAgent, Provider, ThreadChange, Update};

use self::bare::Bare;

const TANDEM: &str = env!("CARGO_BIN_EXE_tandem");
const AGENTS: usize = 30;
const WARM_MESSAGES: usize = 4;
/// Lets the last turn's writing finish, so that neither side is timed against the other's leftovers.
const REST: Duration = Duration::from_millis(100);

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let sandbox = Sandbox::with_agents();
    let tandem = |command: &str| assert!(sandbox.command(TANDEM).arg(command).output().unwrap().status.success());
    tandem("status");
    let home = Home::open(&sandbox.path("data")).unwrap();
    let (client, mut updates) = Client::connect(&home, Role::Observer).await.unwrap();

    println!("Send to first token, medians. Allowed: 10% more than bare, or 5 ms if that is more.");
    println!("{:<30}{:>10}{:>10}{:>10}{:>8}", "", "bare", "Tandem", "added", "ratio");
    for provider in [Provider::Claude, Provider::Codex] {
        let (mut first, mut later, mut long) = (Vec::new(), Vec::new(), Vec::new());
        for number in 0..AGENTS {
            let agent = new_agent(&client, &sandbox, provider, number).await;
            let mut bare = Bare::new(&sandbox, provider);
            let mut both = async |text: &str| {
                std::thread::sleep(REST);
                let alone = bare.first_token(text);
                std::thread::sleep(REST);
                (alone, first_token(&client, &mut updates, &agent, text).await)
            };
            first.push(both("hello").await);
            for round in 0..WARM_MESSAGES {
                later.push(both(&format!("message {round}")).await);
            }
            long.push(both(&"a line of a pasted log\n".repeat(4500)).await);
            client.call(Command::Agent(AgentCommand::Remove { agent })).await.unwrap();
        }
        for (case, pairs) in [("running", later), ("running, 100 kB", long), ("not yet started", first)] {
            report(&format!("{provider}, {case}"), &pairs);
        }
    }
    tandem("quit");
}

async fn new_agent(client: &Client, sandbox: &Sandbox, provider: Provider, number: usize) -> String {
    let (name, folder) = (format!("{provider} {number}"), sandbox.folder("project"));
    let new =
        NewAgent { name: name.clone(), provider, folder, choices: Choices::default(), brain: None, message: None };
    client.call(Command::Agent(AgentCommand::New(new))).await.unwrap();
    client.call(Command::Agent(AgentCommand::Watch { agent: name.clone() })).await.unwrap();
    name
}

/// As the window does it: a command over the socket, and the thread's changes back.
async fn first_token(client: &Client, updates: &mut Updates, agent: &str, text: &str) -> Duration {
    let started = Instant::now();
    let sent = client.call(Command::Agent(AgentCommand::Send {
        agent: agent.into(),
        text: text.into(),
        images: Vec::new(),
        now: false,
    }));
    while !matches!(
        updates.recv().await.unwrap(),
        Update::Thread(_, ThreadChange::Push(Item { body: Body::Assistant { .. }, .. }))
    ) {}
    let took = started.elapsed();
    sent.await.unwrap();
    client.call(Command::Agent(AgentCommand::Wait { agent: agent.into(), timeout: None })).await.unwrap();
    took
}

fn report(case: &str, pairs: &[(Duration, Duration)]) {
    let median = |side: fn(&(Duration, Duration)) -> Duration| {
        let mut times: Vec<Duration> = pairs.iter().map(side).collect();
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1000.0
    };
    let (bare, tandem) = (median(|pair| pair.0), median(|pair| pair.1));
    let verdict = if tandem - bare <= (bare / 10.0).max(5.0) { "met" } else { "MISSED" };
    println!("{case:<30}{bare:>7.1} ms{tandem:>7.1} ms{:>+7.1} ms{:>7.2}x  {verdict}", tandem - bare, tandem / bare);
}
