use std::io::Write;
use std::process::ExitCode;

use tandem_protocol::{Home, Outcome};

pub fn in_foreground(home: &Home) -> Outcome<()> {
    tandem_actors::serve(home, || eprintln!("The hub for {} is running. Ctrl-C stops it.", home.root().display()))
}

/// The hub has to outlive the client that started it, and that client's terminal.
pub fn detached(home: &Home) -> ExitCode {
    let _ = nix::unistd::setsid();
    match tandem_actors::serve(home, || {}) {
        Ok(()) => ExitCode::SUCCESS,
        Err(problem) => {
            let _ = write!(std::io::stdout(), "{}", serde_json::json!(problem));
            ExitCode::FAILURE
        }
    }
}
