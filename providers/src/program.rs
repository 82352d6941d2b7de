//! Finding a provider's program, and the environment that it gets.

use std::ffi::OsStr;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use tandem_protocol::{Explain, Outcome, Problem, Provider, Settings};
use tokio::process::Command;

/// Tandem's own key, and the mark by which Claude Code would think itself nested in another.
const WITHHELD: [&str; 2] = ["TYPESAFE_API_KEY", "CLAUDECODE"];
/// Where installers put programs, which a desktop launcher's PATH may lack.
const USER_FOLDERS: [&str; 6] =
    [".local/bin", ".claude/local", ".grok/bin", ".opencode/bin", ".npm-global/bin", ".bun/bin"];
const PROBE_DEADLINE: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, PartialEq)]
pub struct Program {
    pub provider: Provider,
    name: String,
    /// Those in an ACP agent's line of settings.
    pub(crate) arguments: Vec<String>,
}

impl Program {
    pub fn of(provider: Provider, settings: &Settings) -> Outcome<Self> {
        let line = match provider {
            Provider::Acp(_) => settings.acp_command(provider).ok_or_else(|| provider.unknown())?,
            _ => provider.name(),
        };
        match shlex::split(line).as_deref() {
            Some([name, arguments @ ..]) => Ok(Self { provider, name: name.clone(), arguments: arguments.to_vec() }),
            _ => Err(Problem::new(
                format!("`{line}` is not a command line."),
                "Give a program and its arguments, with every quote closed.",
            )),
        }
    }

    pub fn locate(&self) -> Outcome<PathBuf> {
        let in_home = || {
            let home = dirs::home_dir()?;
            let places = USER_FOLDERS.iter().map(|folder| home.join(folder).join(&self.name));
            let typed = self.name.strip_prefix("~/").map(|rest| home.join(rest));
            typed.into_iter().chain(places).find_map(|path| which::which(path).ok())
        };
        which::which(&self.name).ok().or_else(in_home).ok_or_else(|| self.provider.not_installed())
    }

    /// Puts a short question to the program, outside any of the person's folders.
    pub(crate) async fn probe<T>(&self, ask: impl AsyncFnOnce(Command) -> std::io::Result<T>) -> Outcome<T> {
        let mut command = command(self.locate()?);
        command.args(&self.arguments).current_dir("/").stderr(Stdio::null()).kill_on_drop(true);
        let answer = async { tokio::time::timeout(PROBE_DEADLINE, ask(command)).await? };
        answer.await.explain(format_args!("{} did not answer", self.provider), &reinstall_remedy(self.provider))
    }
}

pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(program);
    for name in WITHHELD {
        command.env_remove(name);
    }
    command.stdin(Stdio::piped()).stdout(Stdio::piped());
    command
}

/// A provider's own folder: the one in this variable, or else this one in the home folder.
pub fn config_folder(variable: &str, in_home: &str) -> PathBuf {
    let chosen = std::env::var_os(variable).filter(|path| !path.is_empty());
    chosen.map_or_else(|| dirs::home_dir().unwrap_or_default().join(in_home), PathBuf::from)
}

pub fn reinstall_remedy(provider: Provider) -> String {
    let name = provider.name();
    match provider.install_command() {
        Some(install) => format!("Check that `{name}` runs in a terminal, or update it with `{install}`."),
        None => format!("Check that the command in the setting acp.{name} runs in a terminal, and speaks ACP."),
    }
}

/// `None` if the system will not say. Keepers let no orphan escape, so in the hub this covers all that agents run.
pub fn descends_from_this_process(pid: u32) -> Option<bool> {
    let mut system = System::new().ok()?;
    let parent = |pid: &Pid| {
        let only_ids = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[*pid]), false, only_ids);
        system.process(*pid)?.parent()
    };
    Some(std::iter::successors(Some(Pid::from_u32(pid)), parent).any(|pid| pid.as_u32() == std::process::id()))
}
