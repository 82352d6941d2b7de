//! Who is signed in to Claude Code, and what it offers.

use std::io;
use std::time::Duration;

use serde_json::{Value, json};
use tandem_protocol::{Abilities, Account, AccountState, Offer, OfferedModel, Outcome, Usage};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Split};
use tokio::process::{ChildStdin, ChildStdout};
use tokio::time::timeout;

use super::usage::{self, Meter};
use super::{STREAM_JSON, control_request};
use crate::Program;
use crate::dialect::{Loose, parse};

const RUN_NOTHING: [&str; 4] = [
    "--no-session-persistence",
    "--strict-mcp-config",
    "--setting-sources=user",
    r#"--settings={"disableAllHooks":true}"#,
];
/// The limits come over the network, whose silence must not make the whole account look broken.
const USAGE_DEADLINE: Duration = Duration::from_secs(8);
/// Left to end by itself, it takes its note off the list of running sessions.
const EXIT_DEADLINE: Duration = Duration::from_secs(2);

pub async fn account(program: &Program) -> Outcome<Account> {
    program
        .probe(async |mut command| {
            let mut process = command.args(STREAM_JSON).args(RUN_NOTHING).spawn()?;
            let (input, output) = process.stdin.take().zip(process.stdout.take()).expect("both are piped");
            let mut probe = Probe { input, output: BufReader::new(output).split(b'\n') };
            let greeting = probe.call(json!({"subtype": "initialize"})).await?;
            let settings = probe.call(json!({"subtype": "get_settings"})).await?;
            let who = who(&greeting["account"]);
            let usage = match &who {
                Some(who) => usage(&mut probe, who).await,
                None => Usage::default(),
            };
            drop(probe.input);
            let _ = timeout(EXIT_DEADLINE, process.wait()).await;
            let state = if who.is_some() { AccountState::Ready } else { AccountState::SignedOut };
            let offer = Offer { models: offered(greeting["models"].list(), &settings), abilities: Abilities::ALL };
            Ok(Account { provider: program.provider, state, who, offer, usage })
        })
        .await
}

struct Probe {
    input: ChildStdin,
    output: Split<BufReader<ChildStdout>>,
}

impl Probe {
    /// Null if it is refused.
    async fn call(&mut self, request: Value) -> io::Result<Value> {
        let id = request["subtype"].text().to_owned();
        self.input.write_all(format!("{}\n", control_request(&id, request)).as_bytes()).await?;
        while let Some(line) = self.output.next_segment().await? {
            let frame = parse(&line).unwrap_or_default();
            if frame["response"]["request_id"] == id {
                return Ok(frame["response"]["response"].clone());
            }
        }
        Err(io::Error::other("it ended without a word"))
    }
}

fn who(account: &Value) -> Option<String> {
    let source = |field: &str| account[field].as_str().filter(|source| *source != "none");
    Some(match account["apiProvider"].as_str().unwrap_or("firstParty") {
        "firstParty" if let Some(email) = account["email"].as_str() => email.to_owned(),
        "firstParty" if source("apiKeySource").is_some() => "an API key".to_owned(),
        "firstParty" if source("subscriptionType").is_some() => "a Claude account".to_owned(),
        "firstParty" => source("tokenSource").map(|_| "a token".to_owned())?,
        provider => format!("the model provider {provider}"),
    })
}

async fn usage(probe: &mut Probe, who: &str) -> Usage {
    let report = timeout(USAGE_DEADLINE, probe.call(usage::request())).await.ok().and_then(Result::ok);
    let (report, mut meter) = (report.unwrap_or_default(), Meter::default());
    meter.read_report(&report);
    let mut usage = meter.usage();
    if report["rate_limits_available"] == false {
        usage.notes.push(format!("Claude Code reports no limits for {who}."));
    } else if !report["rate_limits"].is_object() {
        usage.notes.push("Claude Code could not fetch the limits. Check the network connection.".to_owned());
    }
    usage
}

/// The list's own entry for the default takes no notice of the model in the person's settings.
fn offered(models: &[Value], settings: &Value) -> Vec<OfferedModel> {
    let usual = models.iter().find(|model| model["value"] == "default");
    let default = settings["applied"]["model"].as_str().or_else(|| usual?["resolvedModel"].as_str());
    let read = |model: &Value| OfferedModel {
        id: model["value"].text().to_owned(),
        name: model["displayName"].text().to_owned(),
        description: model["description"].text().to_owned(),
        efforts: model["supportedEffortLevels"].list().iter().map(|level| level.text().to_owned()).collect(),
        default: false,
    };
    let named: Vec<&Value> = models.iter().filter(|model| model["value"] != "default").collect();
    let mut offered: Vec<_> = named.iter().copied().map(read).collect();
    let Some(id) = default else { return offered };
    match named.iter().position(|model| model["resolvedModel"] == id || model["value"] == id) {
        Some(at) => offered[at].default = true,
        None => {
            let (efforts, description) = (usual.map(read).unwrap_or_default().efforts, "The default".to_owned());
            offered.insert(0, OfferedModel { id: id.into(), name: id.into(), description, efforts, default: true });
        }
    }
    offered
}
