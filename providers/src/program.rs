//! Finding a provider's program, and the environment that it gets.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use tandem_protocol::{Explain, Outcome, Provider};
use tokio::process::Command;

/// Tandem's own key, and the mark by which Claude Code would think itself nested in another.
const WITHHELD: [&str; 2] = ["TYPESAFE_API_KEY", "CLAUDECODE"];
/// Where installers put programs, which a desktop launcher's PATH may lack.
const USER_FOLDERS: [&str; 4] = [".local/bin", ".claude/local", ".npm-global/bin", ".bun/bin"];
const PROBE_DEADLINE: Duration = Duration::from_secs(30);

pub fn locate(provider: Provider) -> Outcome<PathBuf> {
    let in_user_folders = || {
        let home = dirs::home_dir()?;
        USER_FOLDERS.iter().find_map(|folder| which::which(home.join(folder).join(provider.program())).ok())
    };
    which::which(provider.program()).ok().or_else(in_user_folders).ok_or_else(|| provider.not_installed())
}

pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for name in WITHHELD {
        command.env_remove(name);
    }
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    command
}

/// Puts a short question to the provider's program, outside any of the person's folders.
pub async fn probe<T>(provider: Provider, ask: impl AsyncFnOnce(Command) -> std::io::Result<T>) -> Outcome<T> {
    let mut command = command(locate(provider)?);
    command.current_dir("/").stderr(Stdio::null()).kill_on_drop(true);
    let answer = async { tokio::time::timeout(PROBE_DEADLINE, ask(command)).await? };
    answer.await.explain(format_args!("{provider} did not answer"), &reinstall_remedy(provider))
}

pub fn reinstall_remedy(provider: Provider) -> String {
    format!(
        "Check that `{}` runs in a terminal, or update it with `{}`.",
        provider.program(),
        provider.install_command()
    )
}
