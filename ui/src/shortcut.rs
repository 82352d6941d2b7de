//! Every keyboard shortcut, in one table that both matches keys and names them in tooltips.

use iced::keyboard::key::{Named, Physical};
use iced::keyboard::{Key, Modifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortcut {
    AddFolder,
    NewAgent,
    NextAgent,
    PreviousAgent,
    Rename,
    AgentMenu,
    FolderMenu,
    Sessions,
    Attach,
    EditQueued,
    WithdrawQueued,
    Model,
    Effort,
    Permissions,
    Plan,
    Context,
    Usage,
    /// Of a question, counted from one.
    Choice(u8),
    Settings,
    Voice,
    Allow,
    Always,
    Deny,
    CopyAnswer,
    Latest,
    PageUp,
    PageDown,
    RequestUp,
    RequestDown,
    NextControl,
    PreviousControl,
    Escape,
    CloseWindow,
}

#[derive(Clone, Copy, PartialEq)]
enum Stroke {
    Letter(char),
    Named(Named),
}

const PLAIN: Modifiers = Modifiers::empty();
const COMMAND: Modifiers = Modifiers::COMMAND;
const COMMAND_SHIFT: Modifiers = COMMAND.union(Modifiers::SHIFT);

const TABLE: [(Shortcut, Modifiers, Stroke); 32] = [
    (Shortcut::AddFolder, COMMAND, Stroke::Letter('o')),
    (Shortcut::NewAgent, COMMAND, Stroke::Letter('n')),
    (Shortcut::NextAgent, Modifiers::ALT, Stroke::Named(Named::ArrowDown)),
    (Shortcut::PreviousAgent, Modifiers::ALT, Stroke::Named(Named::ArrowUp)),
    (Shortcut::Rename, PLAIN, Stroke::Named(Named::F2)),
    (Shortcut::AgentMenu, COMMAND, Stroke::Letter('.')),
    (Shortcut::FolderMenu, COMMAND_SHIFT, Stroke::Letter('o')),
    (Shortcut::Sessions, COMMAND, Stroke::Letter('r')),
    (Shortcut::Attach, COMMAND, Stroke::Letter('i')),
    (Shortcut::EditQueued, COMMAND, Stroke::Letter('e')),
    (Shortcut::WithdrawQueued, COMMAND_SHIFT, Stroke::Letter('d')),
    (Shortcut::Model, COMMAND_SHIFT, Stroke::Letter('m')),
    (Shortcut::Effort, COMMAND_SHIFT, Stroke::Letter('e')),
    (Shortcut::Permissions, COMMAND_SHIFT, Stroke::Letter('a')),
    (Shortcut::Context, COMMAND_SHIFT, Stroke::Letter('k')),
    (Shortcut::Plan, COMMAND_SHIFT, Stroke::Letter('l')),
    (Shortcut::Usage, COMMAND_SHIFT, Stroke::Letter('u')),
    (Shortcut::Settings, COMMAND, Stroke::Letter(',')),
    (Shortcut::Voice, COMMAND, Stroke::Letter('t')),
    (Shortcut::Allow, COMMAND, Stroke::Letter('y')),
    (Shortcut::Always, COMMAND_SHIFT, Stroke::Letter('y')),
    (Shortcut::Deny, COMMAND, Stroke::Letter('d')),
    (Shortcut::CopyAnswer, COMMAND_SHIFT, Stroke::Letter('c')),
    (Shortcut::Latest, COMMAND, Stroke::Letter('l')),
    (Shortcut::PageUp, PLAIN, Stroke::Named(Named::PageUp)),
    (Shortcut::PageDown, PLAIN, Stroke::Named(Named::PageDown)),
    (Shortcut::RequestUp, Modifiers::SHIFT, Stroke::Named(Named::PageUp)),
    (Shortcut::RequestDown, Modifiers::SHIFT, Stroke::Named(Named::PageDown)),
    (Shortcut::NextControl, PLAIN, Stroke::Named(Named::Tab)),
    (Shortcut::PreviousControl, Modifiers::SHIFT, Stroke::Named(Named::Tab)),
    (Shortcut::Escape, PLAIN, Stroke::Named(Named::Escape)),
    (Shortcut::CloseWindow, COMMAND, Stroke::Letter('w')),
];

/// The last choice that has a key.
pub const LAST_CHOICE: u8 = 9;

fn rows() -> impl Iterator<Item = (Shortcut, Modifiers, Stroke)> {
    let choice = |number| (Shortcut::Choice(number), COMMAND, Stroke::Letter(char::from(b'0' + number)));
    TABLE.into_iter().chain((1..=LAST_CHOICE).map(choice))
}

impl Shortcut {
    pub fn pressed(key: &Key, physical: Physical, modifiers: Modifiers) -> Option<Self> {
        let stroke = match key {
            Key::Named(named) => Stroke::Named(*named),
            _ => Stroke::Letter(key.to_latin(physical)?.to_ascii_lowercase()),
        };
        rows().find(|row| (row.1, row.2) == (modifiers, stroke)).map(|row| row.0)
    }

    /// Only moving about repeats: a held key must not allow the next request too.
    pub fn repeats(self) -> bool {
        use Shortcut::*;
        matches!(
            self,
            NextAgent | PreviousAgent | PageUp | PageDown | RequestUp | RequestDown | NextControl | PreviousControl
        )
    }

    pub fn label(self) -> String {
        let (_, modifiers, stroke) = rows().find(|row| row.0 == self).expect("the table has every shortcut");
        let key = match stroke {
            Stroke::Letter(letter) => letter.to_ascii_uppercase().to_string(),
            Stroke::Named(Named::ArrowDown) => "↓".into(),
            Stroke::Named(Named::ArrowUp) => "↑".into(),
            Stroke::Named(Named::Escape) => "Esc".into(),
            Stroke::Named(named) => format!("{named:?}"),
        };
        chord(modifiers, &key)
    }
}

/// A key with its modifiers, as this platform writes them.
pub fn chord(modifiers: Modifiers, key: &str) -> String {
    let names = [(COMMAND, "⌘", "Ctrl+"), (Modifiers::ALT, "⌥", "Alt+"), (Modifiers::SHIFT, "⇧", "Shift+")];
    let held = names.into_iter().filter(|(modifier, ..)| modifiers.contains(*modifier));
    held.map(|(_, mac, other)| if cfg!(target_os = "macos") { mac } else { other }).chain([key]).collect()
}
