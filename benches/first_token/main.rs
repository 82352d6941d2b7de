//! The time from sending a message to its first token: through Tandem, and on the bare binary's own pipes; and
//! through Tandem with the agent warmed, and cold.
//! The model is the scripted one and takes no time, which is the hardest case for Tandem.

mod bare;

use std::process::Stdio;
use std::time::{Duration, Instant};

use tandem_fixtures::Sandbox;
use tandem_protocol::client::{Client, Updates};
use tandem_protocol::wire::Role;
use tandem_protocol::{AgentCommand, Body, Choices, Command, Home, Item, NewAgent, Provider, ThreadChange, Update};

use self::bare::Bare;

const TANDEM: &str = env!("CARGO_BIN_EXE_tandem");
const FLOOD: &str = r#"for round in $(seq 15); do
    "$0" agent new flood --provider codex --folder project --permissions yolo --message "run: cat log"
    "$0" agent send flood - <long
    "$0" agent wait flood
    "$0" agent remove flood
done"#;
const AGENTS: usize = 30;
const WARMED_AGENTS: usize = 11;
/// Between an agent coming on screen and its message.
const TYPING: Duration = Duration::from_millis(500);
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

    println!("\nSend to first token through Tandem, medians. Wanted: warmed at least 3x sooner.");
    println!("{:<30}{:>10}{:>10}{:>8}", "", "cold", "warmed", "ratio");
    for provider in Provider::BUILT_IN {
        compare_warmed(&client, &mut updates, &sandbox, provider).await;
    }
    println!("\nSend to first token beside a flood, as in the first table.");
    compare_beside_flood(&client, &mut updates, &sandbox).await;
    tandem("quit");
}

/// Meanwhile another agent is sent 1 MB and gets a tool result of 20 MB, over and over.
async fn compare_beside_flood(client: &Client, updates: &mut Updates, sandbox: &Sandbox) {
    let agent = new_agent(client, sandbox, Provider::Claude, 0).await;
    let (mut bare, mut pairs) = (Bare::new(sandbox, Provider::Claude), Vec::new());
    bare.first_token("hello");
    first_token(client, updates, &agent, "hello").await;
    for (file, lines) in [("long", 62_500), ("project/log", 1_250_000)] {
        std::fs::write(sandbox.path(file), "a line of a log\n".repeat(lines)).unwrap();
    }
    let mut flood = sandbox.command("sh");
    flood.args(["-ec", FLOOD, TANDEM]).stdout(Stdio::null());
    let mut flood = flood.spawn().unwrap();
    let ended = loop {
        std::thread::sleep(REST);
        let alone = bare.first_token("hello");
        std::thread::sleep(REST);
        pairs.push((alone, first_token(client, updates, &agent, "hello").await));
        if let Some(ended) = flood.try_wait().unwrap() {
            break ended;
        }
    };
    assert!(ended.success());
    report("Claude Code, beside a flood", &pairs);
    let slowest = |side: fn(&(Duration, Duration)) -> Duration| pairs.iter().map(side).max().unwrap();
    println!(
        "  the slowest of {}: {:.0?} bare, {:.0?} through Tandem",
        pairs.len(),
        slowest(|pair| pair.0),
        slowest(|pair| pair.1)
    );
    client.call(Command::Agent(AgentCommand::Remove { agent })).await.unwrap();
}

/// A new agent's first message, and the first after the process was put away.
async fn compare_warmed(client: &Client, updates: &mut Updates, sandbox: &Sandbox, provider: Provider) {
    let (mut new, mut resumed) = (Vec::new(), Vec::new());
    for number in 0..WARMED_AGENTS {
        let mut times = Vec::new();
        for warmed in [false, true] {
            let agent = new_agent(client, sandbox, provider, number).await;
            for _ in 0..2 {
                if warmed {
                    client.call(Command::Agent(AgentCommand::Warm { agent: agent.clone() })).await.unwrap();
                }
                std::thread::sleep(TYPING);
                times.push(first_token(client, updates, &agent, "hello").await);
                client.call(Command::Agent(AgentCommand::Release { agent: agent.clone() })).await.unwrap();
            }
            client.call(Command::Agent(AgentCommand::Remove { agent })).await.unwrap();
        }
        new.push((times[0], times[2]));
        resumed.push((times[1], times[3]));
    }
    for (case, pairs) in [("new", new), ("resumed", resumed)] {
        let (case, (cold, warmed)) = (format!("{provider}, {case}"), medians(&pairs));
        let verdict = if cold / warmed >= 3.0 { "met" } else { "MISSED" };
        println!("{case:<30}{cold:>7.1} ms{warmed:>7.1} ms{:>7.2}x  {verdict}", cold / warmed);
    }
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

/// In milliseconds.
fn medians(pairs: &[(Duration, Duration)]) -> (f64, f64) {
    let median = |side: fn(&(Duration, Duration)) -> Duration| {
        let mut times: Vec<Duration> = pairs.iter().map(side).collect();
        times.sort();
        times[times.len() / 2].as_secs_f64() * 1000.0
    };
    (median(|pair| pair.0), median(|pair| pair.1))
}

fn report(case: &str, pairs: &[(Duration, Duration)]) {
    let (bare, tandem) = medians(pairs);
    let verdict = if tandem - bare <= (bare / 10.0).max(5.0) { "met" } else { "MISSED" };
    println!("{case:<30}{bare:>7.1} ms{tandem:>7.1} ms{:>+7.1} ms{:>7.2}x  {verdict}", tandem - bare, tandem / bare);
}
