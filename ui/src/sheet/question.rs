//! Asking before a command that removes something or downloads a lot.

use iced::Element;
use tandem_protocol::{Agent, AgentCommand, Command, Folder, FolderCommand, ModelState, Snapshot};

use crate::look::{Tone, size};
use crate::widget::{Button, Kind, elide, label};
use crate::words::bytes;

pub struct Question {
    pub(super) title: String,
    pub(super) command: Command,
    explanation: String,
    yes: (&'static str, Kind),
}

impl Question {
    pub fn remove_agent(agent: &Agent) -> Self {
        Self {
            title: format!("Remove {}?", elide(&agent.profile.name, 30)),
            command: Command::Agent(AgentCommand::Remove { agent: agent.profile.id.to_string() }),
            explanation: format!(
                "It stops and leaves the sidebar. Its conversation stays with {}, and can be imported again.",
                agent.profile.provider
            ),
            yes: ("Remove agent", Kind::Danger),
        }
    }

    pub fn remove_folder(folder: Folder) -> Self {
        Self {
            title: format!("Remove {}?", elide(&folder.name, 30)),
            command: Command::Folder(FolderCommand::Remove { path: folder.path }),
            explanation: "The folder and its agents leave the list. No file is deleted, and adding the folder again \
                brings the agents back."
                .into(),
            yes: ("Remove folder", Kind::Danger),
        }
    }

    /// Nothing to ask if turning voice on would start no download.
    pub fn download(snapshot: &Snapshot, voice_on: &Command) -> Option<Self> {
        let missing = snapshot.missing_models().filter(|model| model.state == ModelState::Missing);
        let total: u64 = missing.map(|model| model.download_bytes).sum();
        (total > 0).then(|| Self {
            title: format!("Download {} for voice?", bytes(total)),
            command: voice_on.clone(),
            explanation:
                "Speech is heard and spoken on this machine, by models that are fetched once and then shrunk. \
                A download that was cut short goes on from where it stopped. You can keep typing meanwhile."
                    .into(),
            yes: ("Download", Kind::Primary),
        })
    }

    pub(super) fn view<'a, M: 'a>(&'a self) -> Element<'a, M> {
        label(&self.explanation, Tone::Muted).line_height(size::leading(size::UI)).into()
    }

    pub(super) fn button<'a, M: 'a>(&self) -> Button<'a, M> {
        Button::text(self.yes.0).kind(self.yes.1)
    }
}
