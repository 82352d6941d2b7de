//! The person's messages, with their state and what can still be done with them.

use iced::keyboard::Modifiers;
use iced::widget::{Column, Container, Row, Text, column, container, row};
use iced::{Element, Fill, Right};
use lucide_icons::Icon;
use tandem_protocol::{Delivery, ItemId, Provider, UserMessage};

use super::item::{BUBBLE_WIDTH, more_than};
use super::{Display, Message};
use crate::look::{Tone, font, size, space, style};
use crate::shortcut::{Shortcut, chord};
use crate::thumbnail::Thumbnails;
use crate::widget::{Button, caption, fact, hint, inline, label};

const OPENING_BYTES: usize = 1500;
const OPENING_LINES: usize = 14;
const LAST_QUEUED: &str = "For the last in the queue:";

pub fn view<'a>(
    id: &ItemId,
    message: &'a UserMessage,
    display: &Display,
    provider: Provider,
    thumbnails: &Thumbnails,
) -> Element<'a, Message> {
    let delivery = match message.state {
        Delivery::Queued => Some(fact(Icon::Clock, "Queued", Tone::Faint)),
        Delivery::HandedOver => Some(fact(Icon::Check, "Sent", Tone::Faint)),
        Delivery::Read => Some(fact(Icon::CheckCheck, "Read", Tone::Faint)),
        Delivery::Answered => None,
        Delivery::Failed => Some(fact(Icon::CircleAlert, "Not delivered", Tone::Danger)),
        Delivery::Withdrawn => Some(fact(Icon::Ban, "Taken back before it was read", Tone::Faint)),
    };
    let send_now =
        format!("Hand it to the running turn. For the last in the queue: {}", chord(Modifiers::COMMAND, "Enter"));
    let actions = match message.state {
        Delivery::Queued => Some(row![
            hint(action("Edit", Message::Edit(id.clone())), LAST_QUEUED, Some(Shortcut::EditQueued)),
            hint(action("Withdraw", Message::Withdraw(id.clone())), LAST_QUEUED, Some(Shortcut::WithdrawQueued)),
            provider.steers().then(|| hint(action("Send now", Message::SendNow(id.clone())), send_now, None)),
        ]),
        Delivery::Failed | Delivery::Withdrawn if !display.sent_again => {
            Some(row![action("Send again", Message::SendAgain(id.clone()))])
        }
        _ => None,
    };
    let marks = row![
        message.spoken.then(|| fact(Icon::Mic, "Spoken", Tone::Faint)),
        message.steered.then(|| fact(Icon::CornerDownRight, "Steered", Tone::Faint)),
        delivery,
        actions,
    ];
    let images = (!message.images.is_empty()).then(|| {
        let images = row(message.images.iter().map(|image| thumbnails.view(image))).spacing(space::XS);
        container(images.wrap()).max_width(BUBBLE_WIDTH)
    });
    let words = (!message.text.is_empty()).then(|| {
        let tone = if message.state == Delivery::Withdrawn { Tone::Muted } else { Tone::Text };
        let shown = if display.extra_portions == 0 { opening(&message.text) } else { display.portion(&message.text) };
        let words = column![body(shown, tone), more_than(id, &message.text, shown)];
        padded(container(words.spacing(space::S)).style(style::bubble))
    });
    on_the_right(column![images, words], marks)
}

/// A pasted log would bury the conversation.
fn opening(text: &str) -> &str {
    let start = &text[..text.floor_char_boundary(OPENING_BYTES)];
    let start = start.match_indices('\n').nth(OPENING_LINES - 1).map_or(start, |(end, _)| &start[..end]);
    if text.len() < 2 * start.len() { text } else { start }
}

/// The words heard so far, before they become a message.
pub fn provisional(words: &str) -> Element<'_, Message> {
    let bubble = padded(container(body(words, Tone::Muted)).style(style::tinted(Tone::Accent)));
    on_the_right(column![bubble], fact(Icon::AudioLines, "Hearing you", Tone::Accent))
}

fn padded(bubble: Container<'_, Message>) -> Container<'_, Message> {
    bubble.padding([space::S, space::M]).max_width(BUBBLE_WIDTH)
}

fn on_the_right<'a>(parts: Column<'a, Message>, marks: Row<'a, Message>) -> Element<'a, Message> {
    parts.push(inline(marks)).spacing(space::XS).width(Fill).align_x(Right).into()
}

fn action(words: &str, message: Message) -> Button<'_, Message> {
    let words = caption(words, Tone::Accent).font(font::MEDIUM);
    Button::new(container(words).padding([space::HAIR, space::S - space::HAIR])).on_press(message)
}

fn body(words: &str, tone: Tone) -> Text<'_> {
    label(words, tone).size(size::BODY).line_height(size::leading(size::BODY))
}
