//! Adding a folder. The path can be typed, because a desktop may have no picker.

use std::path::PathBuf;

use iced::widget::{column, row};
use iced::{Element, Task};
use lucide_icons::Icon;
use tandem_protocol::{Command, FolderCommand};

use super::FIRST;
use crate::look::{Tone, space};
use crate::picker;
use crate::widget::{Button, caption, field, inline, label};

#[derive(Clone, Debug)]
pub enum Message {
    Typed(String),
    Browse,
    NoPicker,
}

#[derive(Default)]
pub struct Form {
    path: String,
    no_picker: bool,
}

impl Form {
    pub fn update(&mut self, message: Message) -> Task<super::Message> {
        match message {
            Message::Typed(path) => self.path = path,
            Message::NoPicker => self.no_picker = true,
            Message::Browse => return browse(),
        }
        Task::none()
    }

    pub fn command(&self) -> Option<Command> {
        Some(Command::Folder(FolderCommand::Add { path: resolve(&self.path)? }))
    }

    pub fn view(&self) -> Element<'_, Message> {
        let browse = Button::with_icon(Icon::FolderOpen, "Browse…").on_press(Message::Browse);
        column![
            label("Agents read and change files in the folder that they start in.", Tone::Muted),
            inline(row![field("~/code/project", &self.path, Message::Typed).id(FIRST), browse]),
            self.no_picker.then(|| caption("This desktop has no folder picker. Type the path instead.", Tone::Warning)),
        ]
        .spacing(space::M)
        .into()
    }
}

fn browse() -> Task<super::Message> {
    let tell = |message| Task::done(super::Message::Folder(message));
    picker::folder().then(move |picked| match picked {
        Ok(folder) => tell(Message::Typed(folder.display().to_string())).chain(Task::done(super::Message::Confirm)),
        Err(picker::Missing) => tell(Message::NoPicker),
    })
}

fn resolve(typed: &str) -> Option<PathBuf> {
    let typed = PathBuf::from(typed.trim());
    match typed.strip_prefix("~") {
        Ok(inside) => Some(dirs::home_dir()?.join(inside)),
        Err(_) => std::path::absolute(typed).ok(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tilde_is_the_home_folder_only_when_it_stands_alone() {
        assert_eq!(resolve(" ~/code "), dirs::home_dir().map(|home| home.join("code")));
        assert_eq!(resolve("~code"), std::path::absolute("~code").ok());
        assert_eq!(resolve("  "), None);
    }
}
