//! The card that asks for permission. It sits below the list, so that it cannot be scrolled out of sight.

use iced::widget::operation::{AbsoluteOffset, RelativeOffset, scroll_by, snap_to};
use iced::widget::{column, container, row};
use iced::{Element, Fill, Task};
use lucide_icons::Icon;
use tandem_protocol::{Decision, ItemId, PermissionRequest};

use super::{Display, Message, Thread, item};
use crate::look::{Tone, font, space, style};
use crate::shortcut::Shortcut;
use crate::widget::problem::prose;
use crate::widget::{Button, Kind, caption, code, elide, icon, inline, label, scroll};

const DETAIL: &str = "request";
const MAX_DETAIL_HEIGHT: f32 = 180.0;

pub fn scroll_pages(pages: f32) -> Task<Message> {
    scroll_by(DETAIL, AbsoluteOffset { x: 0.0, y: pages * (MAX_DETAIL_HEIGHT - space::XL) })
}

/// The next request takes over this card, and must be read from its start.
pub fn rewind() -> Task<Message> {
    snap_to(DETAIL, RelativeOffset::START)
}

pub fn card<'a>(thread: &Thread, name: &str, id: &ItemId, request: &'a PermissionRequest) -> Element<'a, Message> {
    let others = thread.requests().count() - 1;
    let heading = inline(row![
        icon(Icon::ShieldAlert, Tone::Warning),
        label(format!("{} wants to {}", elide(name, 40), request.action), Tone::Text).font(font::BOLD).width(Fill),
        (others > 0).then(|| caption(format!("{others} more waiting"), Tone::Muted)),
    ]);

    let unseen = Display::default();
    let display = thread.displays.get(id).unwrap_or(&unseen);
    let detail = column![
        request.reason.as_deref().map(|reason| prose(reason, Tone::Muted)),
        code(display.portion(&request.detail).trim_end(), Tone::Text),
        item::more(id, &request.detail, display),
    ];
    let detail = scroll(DETAIL, detail.spacing(space::XS).padding([space::S, space::M]).width(Fill));

    let choice = |decision, words, shortcut| {
        let kind = if decision == Decision::Allow { Kind::Primary } else { Kind::Outlined };
        thread.answer(decision).map(|answer| Button::with_keys(words, shortcut, kind).on_press(answer))
    };
    let choices = inline(row![
        choice(Decision::Allow, "Allow once", Shortcut::Allow),
        choice(Decision::Always, "Always", Shortcut::Always),
        choice(Decision::Deny, "Deny", Shortcut::Deny),
    ]);
    let covers = request.always.as_deref().map(|covers| {
        inline(row![label("Always stops asking about", Tone::Muted), prose(covers, Tone::Muted)]).spacing(space::XS)
    });

    let card = column![heading, container(detail).max_height(MAX_DETAIL_HEIGHT).style(style::inset), choices, covers];
    container(card.spacing(space::S + space::HAIR)).padding(space::M).style(style::tinted(Tone::Warning)).into()
}
