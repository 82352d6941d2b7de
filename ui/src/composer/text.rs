//! A message's text while it is being written. The editor shapes all that it holds at every change of size, so what is
//! too long for that is held beside it, and follows the typed text after a blank line.

use std::sync::Arc;

use iced::Element;
use iced::advanced::text::highlighter::PlainText;
use iced::keyboard::{Key, key::Named};
use iced::widget::text::Wrapping;
use iced::widget::text_editor::{Action, Binding, Content, Edit, KeyPress, Motion, Status};
use iced::widget::{TextEditor, column, container, row, text_editor};
use lucide_icons::Icon;
use tandem_protocol::{MAX_MESSAGE_BYTES, Outcome, message_too_long};

use crate::look::{Tone, font, size, space, style};
use crate::widget::{Button, caption, hint, icon, inline, one_line};
use crate::{thumbnail, words};

const MAX_EDITED_BYTES: usize = 16_000;
const BLANK_LINE: &str = "\n\n";
const CARD_WIDTH: f32 = 280.0;

#[derive(Clone, Debug)]
pub enum Change {
    Editor(Action),
    DropHeld,
}

#[derive(Default)]
pub struct Text {
    typed: Content,
    held: String,
}

impl Change {
    pub fn paste(text: String) -> Self {
        Self::Editor(Action::Edit(Edit::Paste(Arc::new(text))))
    }

    pub fn is_edit(&self) -> bool {
        if let Self::Editor(action) = self { action.is_edit() } else { true }
    }
}

impl Text {
    pub fn is_empty(&self) -> bool {
        self.typed.is_empty() && self.held.is_empty()
    }

    pub fn whole(&self) -> String {
        joined(&self.typed.text(), BLANK_LINE, &self.held)
    }

    pub fn change(&mut self, change: Change) -> Outcome<()> {
        match change {
            Change::Editor(Action::Edit(Edit::Paste(pasted))) if pasted.len() > MAX_EDITED_BYTES => {
                if self.whole().len() + BLANK_LINE.len() + pasted.len() > MAX_MESSAGE_BYTES {
                    return Err(message_too_long());
                }
                self.held = joined(&self.held, BLANK_LINE, &pasted);
            }
            Change::Editor(action) => self.typed.perform(action),
            Change::DropHeld => self.held.clear(),
        }
        Ok(())
    }

    /// Puts a text ahead of what is there. Of a long one, the first paragraph can be edited.
    pub fn prepend(&mut self, text: &str) {
        let (start, rest) = match text.split_once(BLANK_LINE) {
            _ if text.len() <= MAX_EDITED_BYTES => (text, ""),
            Some((start, rest)) if (1..=MAX_EDITED_BYTES).contains(&start.len()) && !rest.is_empty() => (start, rest),
            _ => ("", text),
        };
        self.held = joined(rest, BLANK_LINE, &self.held);
        self.typed = Content::with_text(&joined(start, "\n", &self.typed.text()));
        self.typed.perform(Action::Move(Motion::DocumentEnd));
    }

    /// Enter submits, and `submit` is told whether the command key was held.
    pub fn editor<M: Clone + 'static>(
        &self,
        changed: fn(Change) -> M,
        submit: fn(bool) -> M,
    ) -> TextEditor<'_, PlainText, M> {
        let keys = move |press: KeyPress| {
            let focused = matches!(press.status, Status::Focused { .. });
            if focused && press.key == Key::Named(Named::Enter) && !press.modifiers.shift() {
                return Some(Binding::Custom(submit(press.modifiers.command())));
            }
            Binding::from_key_press(press)
        };
        text_editor(&self.typed)
            .on_action(move |action| changed(Change::Editor(action)))
            .key_binding(keys)
            .size(size::BODY)
            .line_height(size::leading(size::BODY))
            .wrapping(Wrapping::WordOrGlyph)
            .style(style::editor)
    }

    /// The card that stands for what is held.
    pub fn held(&self) -> Option<Element<'_, Change>> {
        (!self.held.is_empty()).then(|| {
            let size = format!("{}, sent after what you type", words::bytes(self.held.len() as u64));
            let words = column![one_line(&self.held, Tone::Text).small().font(font::MONO), caption(size, Tone::Faint)];
            let remove = hint(Button::icon(Icon::X).small().on_press(Change::DropHeld), "Remove this text", None);
            let card = inline(row![icon(Icon::FileText, Tone::Muted), words.spacing(space::HAIR), remove]);
            let card = container(card).width(CARD_WIDTH).center_y(thumbnail::HEIGHT).padding([0.0, space::S]);
            card.style(style::well).into()
        })
    }
}

fn joined(first: &str, between: &str, second: &str) -> String {
    [first, if first.is_empty() || second.is_empty() { "" } else { between }, second].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_text_stays_out_of_the_editor_and_loses_nothing() {
        let (mut text, log) = (Text::default(), "a line\n\n".repeat(125_000));
        text.change(Change::paste(log.clone())).unwrap();
        text.change(Change::paste("Read this:".into())).unwrap();
        assert!(text.change(Change::paste("x".repeat(MAX_MESSAGE_BYTES))).is_err());
        assert!(text.whole() == format!("Read this:\n\n{log}"));

        for stored in [text.whole(), format!("\n\n{log}"), "x".repeat(1 << 20), "short\r\n\nlines\n".into()] {
            let mut read = Text::default();
            read.prepend(&stored);
            assert!(read.typed.text().len() <= MAX_EDITED_BYTES && read.whole() == stored);
        }
    }
}
