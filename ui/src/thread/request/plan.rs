use iced::widget::{Column, column, row};
use tandem_protocol::Decision;

use super::{Answering, Input};
use crate::shortcut::Shortcut;
use crate::thread::Message;
use crate::widget::{Button, Kind, inline};

pub fn view(answering: &Answering) -> Column<'_, Message> {
    let revising = answering.answers[0].is_given();
    let decide = |decision, words, shortcut, kind| {
        Button::with_keys(words, shortcut, kind).on_press(answering.message(Input::Decide(decision)))
    };
    let choices = inline(row![
        revising.then(|| Button::text("Send changes").kind(Kind::Primary).on_press(answering.message(Input::Submit))),
        decide(Decision::Allow, "Approve", Shortcut::Allow, if revising { Kind::Outlined } else { Kind::Primary }),
        decide(Decision::Deny, "Reject", Shortcut::Deny, Kind::Outlined),
    ]);
    column![answering.own_words("Say what to change, if anything", 0), choices]
}
