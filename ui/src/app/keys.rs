//! What keys do.

use iced::keyboard::{Event, Key, key::Named};
use iced::widget::operation::{focus_next, focus_previous};
use iced::{Task, clipboard};
use tandem_protocol::{Decision, VoiceCommand, VoicePhase};

use super::{App, Message};
use crate::composer;
use crate::composer::controls::toggle_plan;
use crate::intent::Intent;
use crate::menu::{self, Topic};
use crate::sheet::{self, sessions};
use crate::shortcut::Shortcut;
use crate::thread::{self, Input, Thread};
use crate::widget::focus::cycle;

pub fn shortcut(event: &Event) -> Option<Message> {
    let Event::KeyPressed { key, physical_key, modifiers, repeat, .. } = event else { return None };
    let shortcut = Shortcut::pressed(key, *physical_key, *modifiers)?;
    (!repeat || shortcut.repeats()).then_some(Message::Shortcut(shortcut))
}

/// A key that no control wanted.
pub fn unclaimed(event: &Event) -> Option<Message> {
    match event {
        Event::KeyPressed { key: Key::Named(Named::Enter), repeat: false, .. } => Some(Message::StrayEnter),
        Event::KeyPressed { key: Key::Named(arrow @ (Named::ArrowUp | Named::ArrowDown)), modifiers, .. } => {
            Some(Message::StrayArrow { step: if *arrow == Named::ArrowUp { -1 } else { 1 }, shift: modifiers.shift() })
        }
        Event::KeyPressed { key, physical_key, modifiers, .. } if modifiers.command() => {
            (key.to_latin(*physical_key) == Some('v')).then_some(Message::StrayPaste)
        }
        Event::KeyPressed { text: Some(text), .. } => {
            (!text.contains(char::is_control)).then(|| Message::Stray(text.to_string()))
        }
        _ => None,
    }
}

impl App {
    pub(super) fn on_stray(&mut self, text: String) -> Task<Message> {
        if self.is_covered() {
            return Task::none();
        }
        if let Some(focus) = self.focus_request() {
            return Task::batch([self.answer(Input::MoreWords(text)), focus]);
        }
        Task::batch([composer::focus(), self.on_composer(composer::Message::Edit(composer::Change::paste(text)))])
    }

    pub(super) fn on_arrow(&mut self, step: isize, shift: bool) -> Task<Message> {
        match self.menu {
            Some(_) if step > 0 => self.on_shortcut(Shortcut::NextControl),
            Some(_) => self.on_shortcut(Shortcut::PreviousControl),
            None => self.on_sessions(sessions::Message::Step { rows: step, ticking: shift }),
        }
    }

    pub(super) fn on_shortcut(&mut self, shortcut: Shortcut) -> Task<Message> {
        match shortcut {
            Shortcut::NextControl => cycle(focus_next),
            Shortcut::PreviousControl => cycle(focus_previous),
            Shortcut::CloseWindow => self.close(),
            Shortcut::Escape => self.escape(),
            Shortcut::Rename if self.is_covered() => self.on_sessions(sessions::Message::Rename),
            Shortcut::PageUp if self.is_covered() => self.on_sessions(sessions::Message::Page(-1)),
            Shortcut::PageDown if self.is_covered() => self.on_sessions(sessions::Message::Page(1)),
            _ if self.is_covered() => Task::none(),
            Shortcut::AddFolder => self.on_intent(Intent::AddFolder),
            Shortcut::NewAgent => self.on_intent(self.nearest_folder().map_or(Intent::AddFolder, Intent::NewAgent)),
            Shortcut::Sessions => self.on_intent(Intent::Sessions(None)),
            Shortcut::Settings => self.on_intent(Intent::Settings),
            Shortcut::NextAgent => self.select_neighbour(1),
            Shortcut::PreviousAgent => self.select_neighbour(-1),
            Shortcut::Rename => self.on_intent(Intent::RenameAgent),
            Shortcut::AgentMenu => self.on_intent(Intent::Menu(Topic::Agent)),
            Shortcut::Model => self.on_intent(Intent::Menu(Topic::Model)),
            Shortcut::Effort => self.on_intent(Intent::Menu(Topic::Effort)),
            Shortcut::Permissions => self.on_intent(Intent::Menu(Topic::Permissions)),
            Shortcut::Context => self.on_intent(Intent::Menu(Topic::Context)),
            Shortcut::FolderMenu => {
                self.nearest_folder().map_or_else(Task::none, |path| self.on_intent(Intent::Menu(Topic::Folder(path))))
            }
            Shortcut::Usage => self.on_intent(Intent::Menu(Topic::Usage)),
            Shortcut::Plan => {
                let toggle = self.agent().and_then(|agent| toggle_plan(&agent.profile, &self.snapshot));
                toggle.map_or_else(Task::none, |toggle| self.on_intent(toggle))
            }
            Shortcut::Attach => self.on_composer(composer::Message::PickImages),
            Shortcut::Voice => self.on_composer(composer::Message::Voice),
            Shortcut::EditQueued => self.in_thread(|thread| thread.last_queued().map(thread::Message::Edit)),
            Shortcut::WithdrawQueued => self.in_thread(|thread| thread.last_queued().map(thread::Message::Withdraw)),
            Shortcut::Allow => self.answer(Input::Decide(Decision::Allow)),
            Shortcut::Always => self.answer(Input::Decide(Decision::Always)),
            Shortcut::Deny => self.answer(Input::Decide(Decision::Deny)),
            Shortcut::Choice(number) => self.answer(Input::Pick(usize::from(number) - 1)),
            Shortcut::CopyAnswer => {
                self.thread.as_ref().and_then(Thread::last_answer).map_or_else(Task::none, clipboard::write)
            }
            Shortcut::Latest => self.on_thread(thread::Message::ToLatest),
            Shortcut::RequestUp => self.on_thread(thread::Message::ScrollRequest(-1.0)),
            Shortcut::RequestDown => self.on_thread(thread::Message::ScrollRequest(1.0)),
            Shortcut::PageUp => self.on_thread(thread::Message::ScrollPages(-1.0)),
            Shortcut::PageDown => self.on_thread(thread::Message::ScrollPages(1.0)),
        }
    }

    /// Ends the most immediate thing: the menu or the sheet, else the speech, else the turn and its jobs.
    fn escape(&mut self) -> Task<Message> {
        if self.menu.is_some() {
            self.on_menu(menu::Message::Close)
        } else if self.sheet.is_some() {
            self.on_sheet(sheet::Message::Escape)
        } else if self.snapshot.voice.as_ref().is_some_and(|voice| voice.phase == VoicePhase::Speaking) {
            self.update(Message::Voice(VoiceCommand::Hush))
        } else if self.agent().is_some_and(composer::can_stop) {
            self.on_composer(composer::Message::Stop)
        } else {
            self.refusal = None;
            composer::focus()
        }
    }

    /// Does nothing unless the browser of sessions is open.
    fn on_sessions(&mut self, message: sessions::Message) -> Task<Message> {
        self.on_sheet(sheet::Message::Sessions(message))
    }

    pub(super) fn answer(&mut self, input: Input) -> Task<Message> {
        self.in_thread(|thread| thread.input(input))
    }

    pub(super) fn in_thread(&mut self, message: impl FnOnce(&Thread) -> Option<thread::Message>) -> Task<Message> {
        self.thread.as_ref().and_then(message).map_or_else(Task::none, |message| self.on_thread(message))
    }
}
