//! What keys do.

use iced::keyboard::{Event, Key, key::Named};
use iced::widget::operation::{focus_next, focus_previous};
use iced::{Task, clipboard};
use tandem_protocol::{Decision, VoiceCommand, VoicePhase};

use super::{App, Message};
use crate::sheet::{self, Sheet};
use crate::shortcut::Shortcut;
use crate::thread::{self, Thread};
use crate::widget::focus::reveal;
use crate::{composer, sidebar};

pub fn shortcut(event: &Event) -> Option<Message> {
    let Event::KeyPressed { key, physical_key, modifiers, repeat, .. } = event else { return None };
    let shortcut = Shortcut::pressed(key, *physical_key, *modifiers)?;
    (!repeat || shortcut.repeats()).then_some(Message::Shortcut(shortcut))
}

/// A key that no control wanted.
pub fn unclaimed(event: &Event) -> Option<Message> {
    match event {
        Event::KeyPressed { key: Key::Named(Named::Enter), repeat: false, .. } => Some(Message::StrayEnter),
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
    pub(super) fn on_stray(&mut self, text: &str) -> Task<Message> {
        if self.sheet.is_some() {
            return Task::none();
        }
        Task::batch([composer::focus(), self.on_composer(composer::Message::insert(text))])
    }

    pub(super) fn on_shortcut(&mut self, shortcut: Shortcut) -> Task<Message> {
        match shortcut {
            Shortcut::NextControl => focus_next().chain(reveal()),
            Shortcut::PreviousControl => focus_previous().chain(reveal()),
            Shortcut::CloseWindow => iced::exit(),
            Shortcut::Escape => self.escape(),
            _ if self.sheet.is_some() => Task::none(),
            Shortcut::AddFolder => self.on_sidebar(sidebar::Message::AddFolder),
            Shortcut::NewAgent => {
                let beside = self.agent().map(|agent| &agent.profile.folder);
                let folder = beside.or(self.snapshot.folders.last().map(|folder| &folder.path)).cloned();
                self.on_sidebar(folder.map_or(sidebar::Message::AddFolder, sidebar::Message::NewAgent))
            }
            Shortcut::Settings => self.on_sidebar(sidebar::Message::Settings),
            Shortcut::NextAgent => self.select_neighbour(1),
            Shortcut::PreviousAgent => self.select_neighbour(-1),
            Shortcut::Rename => self.agent().map(Sheet::rename).map_or_else(Task::none, |sheet| self.open(sheet)),
            Shortcut::Voice => self.on_composer(composer::Message::Voice),
            Shortcut::Allow => self.answer(Decision::Allow),
            Shortcut::Always => self.answer(Decision::Always),
            Shortcut::Deny => self.answer(Decision::Deny),
            Shortcut::CopyAnswer => {
                self.thread.as_ref().and_then(Thread::last_answer).map_or_else(Task::none, clipboard::write)
            }
            Shortcut::RequestUp => self.on_thread(thread::Message::ScrollRequest(-1.0)),
            Shortcut::RequestDown => self.on_thread(thread::Message::ScrollRequest(1.0)),
            Shortcut::PageUp => self.on_thread(thread::Message::ScrollPages(-1.0)),
            Shortcut::PageDown => self.on_thread(thread::Message::ScrollPages(1.0)),
        }
    }

    /// Ends the most immediate thing: the sheet, else the speech, else the turn.
    fn escape(&mut self) -> Task<Message> {
        if self.sheet.is_some() {
            self.on_sheet(sheet::Message::Close)
        } else if self.snapshot.voice.as_ref().is_some_and(|voice| voice.phase == VoicePhase::Speaking) {
            self.update(Message::Voice(VoiceCommand::Hush))
        } else if self.agent().is_some_and(|agent| agent.state.is_busy()) {
            self.on_composer(composer::Message::Stop)
        } else {
            self.refusal = None;
            composer::focus()
        }
    }

    fn answer(&mut self, decision: Decision) -> Task<Message> {
        let answer = self.thread.as_ref().and_then(|thread| thread.answer(decision));
        answer.map_or_else(Task::none, |answer| self.on_thread(answer))
    }
}
