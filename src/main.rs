//! The one binary: the window, the command line, the hub, and the hub's helper processes.

mod cli;
mod login_shell;
mod serve;
mod window;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{Parser, Subcommand};
use tandem_protocol::{Command, Home, Outcome};

/// Run coding agents side by side, and talk to them. With no command, opens the window.
#[derive(Parser)]
#[command(name = "tandem", version)]
struct Arguments {
    /// Print one JSON value
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Run the hub in the foreground, with no display
    Serve {
        /// How a client starts the hub: in a session of its own, with any failure as JSON on standard output.
        #[arg(long, hide = true)]
        detached: bool,
    },
    #[command(flatten)]
    Command(Box<Command>),
}

fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    // Helper processes start no runtime and no toolkit, and their arguments are not ours to parse.
    match words.as_slice() {
        [helper, arguments @ ..] if helper == "keeper" => tandem_actors::run_keeper(arguments),
        [helper, name] if helper == "worker" => tandem_actors::run_worker(&name.to_string_lossy()),
        _ => run(Arguments::parse()).unwrap_or_else(|problem| {
            cli::complain(&problem);
            ExitCode::FAILURE
        }),
    }
}

fn run(Arguments { json, action }: Arguments) -> Outcome<ExitCode> {
    let home = Home::from_environment()?;
    if matches!(action, Some(Action::Serve { .. })) {
        // SAFETY: no thread has been started yet.
        unsafe { login_shell::adopt_environment() };
    }
    match action {
        None => window::open(home).map(|()| ExitCode::SUCCESS),
        Some(Action::Serve { detached: false }) => serve::in_foreground(&home).map(|()| ExitCode::SUCCESS),
        Some(Action::Serve { detached: true }) => Ok(serve::detached(&home)),
        Some(Action::Command(command)) => block_on(cli::run(&home, *command, json)),
    }
}

fn block_on<T>(work: impl Future<Output = T>) -> T {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.expect("a runtime needs only a few file descriptors").block_on(work)
}
