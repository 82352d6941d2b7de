use std::path::PathBuf;

use iced::Element;
use iced::widget::{column, container, row};
use lucide_icons::Icon;
use tandem_protocol::{AgentCommand, Command, NewAgent, Permissions, Provider, Snapshot};

use super::{FIRST, named, option};
use crate::look::{Tone, space, style};
use crate::welcome::{account, needs_set_up};
use crate::widget::{Button, caption, field, icon, inline, label, provider_icon, short_path};

#[derive(Clone, Debug)]
pub enum Message {
    Name(String),
    Provider(Provider),
    Permissions(Permissions),
}

pub struct Form {
    folder: PathBuf,
    /// Empty stands for the proposed name.
    name: String,
    preferred: Provider,
    permissions: Permissions,
}

impl Form {
    pub fn new(folder: PathBuf, snapshot: &Snapshot) -> Self {
        let preferred = snapshot.agents.last().map_or(Provider::Claude, |agent| agent.profile.provider);
        Self { folder, name: String::new(), preferred, permissions: Permissions::default() }
    }

    pub fn update(&mut self, message: Message) {
        match message {
            Message::Name(name) => self.name = name,
            Message::Provider(provider) => self.preferred = provider,
            Message::Permissions(permissions) => self.permissions = permissions,
        }
    }

    fn provider(&self, snapshot: &Snapshot) -> Option<Provider> {
        [self.preferred].into_iter().chain(Provider::BUILT_IN).find(|provider| !needs_set_up(snapshot, *provider))
    }

    pub fn command(&self, snapshot: &Snapshot) -> Option<Command> {
        let provider = self.provider(snapshot)?;
        let name =
            if self.name.trim().is_empty() { proposed_name(provider, snapshot) } else { self.name.trim().into() };
        let (folder, permissions) = (self.folder.clone(), self.permissions);
        let agent = NewAgent {
            name,
            provider,
            folder,
            choices: tandem_protocol::Choices { permissions: Some(permissions), ..Default::default() },
            brain: None,
            message: None,
        };
        Some(Command::Agent(AgentCommand::New(agent)))
    }

    pub fn view<'a>(&'a self, snapshot: &'a Snapshot) -> Element<'a, Message> {
        let chosen = self.provider(snapshot);
        let proposed = proposed_name(chosen.unwrap_or(self.preferred), snapshot);
        let providers = Provider::BUILT_IN.map(|provider| {
            let button = Button::with_icon(provider_icon(provider), provider.to_string());
            let choose = (!needs_set_up(snapshot, provider)).then_some(Message::Provider(provider));
            option(button, chosen == Some(provider)).on_press(choose).into()
        });
        let set_up = Provider::BUILT_IN
            .into_iter()
            .filter(|provider| needs_set_up(snapshot, *provider))
            .map(|provider| container(account(snapshot, provider)).padding(space::M).style(style::frame).into());
        let modes = [Permissions::Ask, Permissions::Auto, Permissions::Yolo].map(|mode| {
            let button = Button::text(permissions_name(mode)).on_press(Message::Permissions(mode));
            option(button, self.permissions == mode).into()
        });
        let meaning = match self.permissions {
            Permissions::Ask => {
                caption("Asks you before anything that the provider's rules do not allow.", Tone::Faint)
            }
            Permissions::Auto => {
                caption("The provider's reviewer decides, and asks you when it will not.", Tone::Faint)
            }
            Permissions::Yolo => caption("Never asks and has no sandbox: it can do anything you can.", Tone::Warning),
        };
        column![
            inline(row![icon(Icon::Folder, Tone::Faint), label(short_path(&self.folder), Tone::Muted)]),
            named("Name", field(&proposed, &self.name, Message::Name).id(FIRST)),
            named("Provider", inline(row(providers))).extend(set_up),
            named("Permissions", inline(row(modes))).push(meaning),
        ]
        .spacing(space::L)
        .into()
    }
}

pub fn permissions_name(permissions: Permissions) -> &'static str {
    match permissions {
        Permissions::Ask => "Ask",
        Permissions::Auto => "Auto",
        Permissions::Yolo => "YOLO",
    }
}

fn proposed_name(provider: Provider, snapshot: &Snapshot) -> String {
    let stem = match provider {
        Provider::Claude => "Claude",
        Provider::Codex => "Codex",
        Provider::Grok => "Grok",
        Provider::Acp(_) => provider.name(),
    };
    let mut names = [stem.to_owned()].into_iter().chain((2..).map(|number| format!("{stem} {number}")));
    let free = |name: &String| !snapshot.agents.iter().any(|agent| agent.profile.name.eq_ignore_ascii_case(name));
    names.find(free).expect("the numbers do not run out")
}
