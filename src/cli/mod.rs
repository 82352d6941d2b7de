//! Sends one command to the hub and shows what comes back.

mod follow;
mod json;
mod progress;
mod text;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use console::style;
use tandem_protocol::client::{Client, Updates, hub_runs};
use tandem_protocol::wire::Role;
use tandem_protocol::{
    AgentCommand, AgentState, Command, Explain, Home, HubCommand, ModelsCommand, NewAgent, Outcome, Problem,
    QueueCommand, Receipt, Reply, Verdict, VoiceCommand,
};

const WRONG_CALL: u8 = 2;
const NEEDS_YOU: u8 = 10;
const FAILED: u8 = 11;
const TIMED_OUT: u8 = 124;

pub async fn run(home: &Home, mut command: Command, json: bool) -> Outcome<ExitCode> {
    read_standard_input(&mut command)?;
    let reply = match command {
        Command::Hub(HubCommand::Quit) => quit(home).await?,
        Command::Hub(HubCommand::Events) => return follow::events(home).await,
        Command::Agent(AgentCommand::Watch { agent }) => return follow::thread(home, agent, json).await,
        Command::Agent(AgentCommand::New(NewAgent { provider, .. })) => match call(home, command).await {
            Err(problem) if problem == provider.unknown() => {
                complain(&problem);
                return Ok(WRONG_CALL.into());
            }
            outcome => outcome?,
        },
        Command::Hub(HubCommand::Doctor) => doctor(home).await?,
        Command::Voice(VoiceCommand::Transcribe { files }) => transcribe(home, files).await?,
        Command::Voice(VoiceCommand::On { .. }) => voice_on(home, command).await?,
        Command::Voice(VoiceCommand::Say { .. }) | Command::Models(ModelsCommand::Fetch) => {
            with_progress(home, command).await?
        }
        command => call(home, command).await?,
    };
    if let Reply::Sent(Receipt { problem: Some(problem), .. }) = reply {
        return Err(problem);
    }
    if let Reply::Sessions(listing) = &reply {
        listing.problems.iter().for_each(warn);
    }
    // A reader that has gone, such as `head`, is no error.
    let _ = io::stdout().write_all(if json { format!("{}\n", json::of(&reply)) } else { text::of(&reply) }.as_bytes());
    Ok(exit_code(&reply))
}

pub fn complain(problem: &Problem) {
    eprintln!("{} {}", style("error:").for_stderr().red().bold(), text::of_problem(problem));
}

fn warn(problem: &Problem) {
    eprintln!("{} {}", style("warning:").for_stderr().yellow().bold(), text::of_problem(problem));
}

fn exit_code(reply: &Reply) -> ExitCode {
    match reply {
        Reply::Waited(waited) => match waited.state {
            AgentState::Idle => ExitCode::SUCCESS,
            AgentState::NeedsYou => NEEDS_YOU.into(),
            AgentState::Failed => FAILED.into(),
            AgentState::Working => TIMED_OUT.into(),
        },
        Reply::Checks(checks) if checks.iter().any(|check| check.verdict == Verdict::Failed) => ExitCode::FAILURE,
        _ => ExitCode::SUCCESS,
    }
}

fn read_standard_input(command: &mut Command) -> Outcome<()> {
    if let Command::Agent(
        AgentCommand::Send { text, .. }
        | AgentCommand::Draft { text: Some(text), .. }
        | AgentCommand::New(NewAgent { message: Some(text), .. }),
    )
    | Command::Queue(QueueCommand::Edit { text, .. })
    | Command::Voice(VoiceCommand::Say { text, .. }) = command
        && text == "-"
    {
        // A little past the limit is enough for the hub to refuse it, and an endless input then ends too.
        let mut bytes = Vec::new();
        let mut input = io::Read::take(io::stdin(), tandem_protocol::MAX_MESSAGE_BYTES as u64 + 1);
        io::Read::read_to_end(&mut input, &mut bytes)
            .explain("Could not read standard input", "Give the text as an argument.")?;
        if input.limit() == 0 {
            return Err(tandem_protocol::message_too_long());
        }
        let read = String::from_utf8(bytes).explain("Standard input is not UTF-8 text", "Save it as UTF-8.")?;
        read.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n']).clone_into(text);
    }
    Ok(())
}

async fn call(home: &Home, command: Command) -> Outcome<Reply> {
    let (client, _) = Client::connect(home, Role::Script).await?;
    client.call(command).await
}

/// For a command that may have to fetch models first.
async fn with_progress(home: &Home, command: Command) -> Outcome<Reply> {
    let (client, updates): (Client, Updates) = Client::connect(home, Role::Observer).await?;
    progress::during(client.call(command), updates).await
}

/// Returns once the hub and its agents have gone.
async fn quit(home: &Home) -> Outcome<Reply> {
    if hub_runs(home) {
        call(home, Command::Hub(HubCommand::Quit)).await?;
        let gone = std::fs::File::open(home.hub_lock()).and_then(|lock| lock.lock_shared());
        gone.explain("Could not wait for the hub to stop", "Check with `tandem status`.")?;
    }
    Ok(Reply::Done)
}

/// The display belongs to the caller, not to the hub.
async fn doctor(home: &Home) -> Outcome<Reply> {
    let mut reply = call(home, Command::Hub(HubCommand::Doctor)).await?;
    if let Reply::Checks(checks) = &mut reply {
        let display = tandem_ui::check_display().map(|()| "set".to_owned());
        checks.insert(1, tandem_protocol::Check::new("Display", Verdict::Warning, display));
    }
    Ok(reply)
}

/// The hub is given absolute paths; the answer names the files as they were typed.
async fn transcribe(home: &Home, typed: Vec<PathBuf>) -> Outcome<Reply> {
    let absolute = |file: &PathBuf| {
        let found = file.metadata().and_then(|_| std::path::absolute(file));
        found.explain(format_args!("Could not open {}", file.display()), "Check the path.")
    };
    let files = typed.iter().map(absolute).collect::<Outcome<_>>()?;
    let mut reply = with_progress(home, Command::Voice(VoiceCommand::Transcribe { files })).await?;
    if let Reply::Transcripts(transcripts) = &mut reply {
        transcripts.iter_mut().zip(typed).for_each(|(transcript, file)| transcript.file = file);
    }
    Ok(reply)
}

/// Voice stays on with a silent microphone, which may only be muted, but the person should know.
async fn voice_on(home: &Home, command: Command) -> Outcome<Reply> {
    let reply = with_progress(home, command).await?;
    if let Reply::Status(status) = call(home, Command::Hub(HubCommand::Status)).await? {
        for open in status.problems.iter().filter(|open| open.source == tandem_actors::MICROPHONE) {
            warn(&open.problem);
        }
    }
    Ok(reply)
}
