use iced::widget::{Column, column, container, row, space as gap};
use iced::{Fill, FillPortion, padding};
use lucide_icons::Icon;
use tandem_protocol::{Choice, Decision, Question};

use super::{Answering, DETAIL, Input, key, preview};
use crate::look::{Tone, font, size, space};
use crate::shortcut::Shortcut;
use crate::thread::Message;
use crate::widget::{Button, Kind, above, caption, icon, inline, label, option, scroll};

const MAX_HEIGHT: f32 = 280.0;

pub fn view<'a>(answering: &'a Answering, questions: &'a [Question]) -> Column<'a, Message> {
    let (at, answer) = (answering.at, &answering.answers[answering.at]);
    let question = questions.get(at);
    let options = question.map_or(&[][..], |question| &question.options);
    let multiple = question.is_some_and(|question| question.multiple);

    let text = question
        .map(|question| label(&question.text, Tone::Text).size(size::BODY).line_height(size::leading(size::BODY)));
    let rows = options.iter().enumerate().map(|(index, option)| {
        let button = choice(option, index, multiple, answer.picked.contains(&index));
        button.on_press(answering.message(Input::Pick(index))).on_focus(answering.message(Input::Look(index))).into()
    });
    // The padding leaves room for the focus ring.
    let asked = column![text, column(rows).spacing(space::XS)].spacing(space::S).padding(space::XS - 1.0);
    let placeholder = match (options.is_empty(), multiple) {
        (true, _) => "Your answer",
        (false, true) => "Anything else, in your own words",
        (false, false) => "Or answer in your own words",
    };
    let words = if at + 1 < questions.len() { "Next" } else { "Answer" };
    let go_on = answer.is_given().then(|| answering.message(Input::Submit));
    let skip = answering.message(Input::Decide(Decision::Deny));
    let buttons = inline(row![
        Button::with_keys(words, Shortcut::Allow, if go_on.is_some() { Kind::Primary } else { Kind::Outlined })
            .on_press(go_on),
        (at > 0).then(|| Button::text("Back").on_press(answering.message(Input::Back))),
        Button::with_keys(if questions.len() > 1 { "Skip all" } else { "Skip" }, Shortcut::Deny, Kind::Outlined)
            .on_press(skip),
        gap::horizontal(),
        multiple.then(|| caption("Choose one or more", Tone::Faint)),
    ]);
    let below = column![answering.own_words(placeholder, options.len()), buttons].spacing(space::S + space::HAIR);
    let below = below.padding(padding::all(space::XS - 1.0).bottom(0));
    let preview = options.iter().any(|option| !option.preview.is_empty()).then(|| {
        container(preview::view(answer.previewed.and_then(|index| options.get(index)))).padding(space::XS - 1.0)
    });
    let asked = row![scroll(DETAIL, asked).width(FillPortion(2)), preview.map(|preview| preview.width(FillPortion(3)))];
    column![above(container(asked.spacing(space::XS)).max_height(MAX_HEIGHT), below)]
}

fn choice(choice: &Choice, index: usize, multiple: bool, picked: bool) -> Button<'_, Message> {
    let sign = match (multiple, picked) {
        (true, true) => Icon::SquareCheck,
        (true, false) => Icon::Square,
        (false, true) => Icon::CircleDot,
        (false, false) => Icon::Circle,
    };
    let about = (!choice.description.is_empty()).then(|| caption(&choice.description, Tone::Muted));
    let words = column![label(&choice.label, Tone::Text).font(font::MEDIUM), about].width(Fill);
    let line = inline(row![icon(sign, if picked { Tone::Accent } else { Tone::Faint }), words, key(index)]);
    option(Button::new(line.padding([space::S - space::HAIR, space::S])), picked)
}
