//! What an option would look like. Its size is fixed, so that the options stay under the pointer.

use iced::widget::scrollable::Direction;
use iced::widget::text::Wrapping;
use iced::widget::{center, container, stack};
use iced::{Element, Fill};
use tandem_protocol::Choice;

use super::PREVIEW;
use crate::look::{Tone, space, style};
use crate::thread::{Message, PORTION_BYTES};
use crate::widget::{caption, code, copy, scroll, scrollbar};

const HEIGHT: f32 = 200.0;

pub fn view(choice: Option<&Choice>) -> Element<'_, Message> {
    let content: Element<'_, Message> = match choice.map(|choice| choice.preview.as_str()) {
        None => center(caption("Pick an option to see its preview", Tone::Faint)).into(),
        Some("") => center(caption("This option has no preview", Tone::Faint)).into(),
        Some(preview) => {
            // Wrapping would break a mock-up apart.
            let lines = code(&preview[..preview.floor_char_boundary(PORTION_BYTES)], Tone::Text);
            let lines = container(lines.wrapping(Wrapping::None)).padding([space::S, space::M]);
            let both = Direction::Both { vertical: scrollbar(), horizontal: scrollbar() };
            let copy = container(copy(preview, "Copy the preview")).align_right(Fill).padding(space::S);
            stack![scroll(PREVIEW, lines).direction(both).width(Fill).height(Fill), copy].into()
        }
    };
    container(content).width(Fill).height(HEIGHT).style(style::inset).into()
}
