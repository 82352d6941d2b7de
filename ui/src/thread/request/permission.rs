use iced::widget::{Column, column, container, row};
use iced::{Fill, padding};
use tandem_protocol::{Decision, PermissionRequest};

use super::{Answering, DETAIL, Input, MAX_DETAIL_HEIGHT};
use crate::look::{Tone, space, style};
use crate::shortcut::Shortcut;
use crate::thread::{Display, Message, item};
use crate::widget::problem::prose;
use crate::widget::{Button, Kind, above, code, inline, label, scroll};

pub fn view<'a>(answering: &Answering, request: &'a PermissionRequest, display: &Display) -> Column<'a, Message> {
    let detail = column![
        request.reason.as_deref().map(|reason| prose(reason, Tone::Muted)),
        code(display.portion(&request.detail).trim_end(), Tone::Text),
        item::more(&answering.request, &request.detail, display),
    ];
    let detail = scroll(DETAIL, detail.spacing(space::XS).padding([space::S, space::M]).width(Fill));

    let choice = |decision, words, shortcut, kind| {
        Button::with_keys(words, shortcut, kind).on_press(answering.message(Input::Decide(decision)))
    };
    let choices = inline(row![
        choice(
            Decision::Allow,
            if request.always.is_some() { "Allow once" } else { "Allow" },
            Shortcut::Allow,
            Kind::Primary
        ),
        request.always.is_some().then(|| choice(Decision::Always, "Always", Shortcut::Always, Kind::Outlined)),
        choice(Decision::Deny, "Deny", Shortcut::Deny, Kind::Outlined),
    ]);
    let covers = request.always.as_deref().map(|covers| {
        inline(row![label("Always stops asking about", Tone::Muted), prose(covers, Tone::Muted)]).spacing(space::XS)
    });
    let below = column![choices, covers].spacing(space::S).padding(padding::top(space::S + space::HAIR));
    column![above(container(detail).max_height(MAX_DETAIL_HEIGHT).style(style::inset), below)]
}
