//! The card for what the agent asks. It sits below the list, so that it cannot be scrolled out of sight.

mod permission;
mod plan;
mod preview;
mod question;

use std::collections::BTreeSet;

use iced::widget::operation::{self, AbsoluteOffset, RelativeOffset, scroll_by, snap_to};
use iced::widget::{Column, Text, column, container, row};
use iced::{Element, Fill, Task, padding};
use lucide_icons::Icon;
use tandem_protocol::{Body, Decision, Item, ItemId, Question, Response};

use super::{Display, Message};
use crate::look::{Tone, font, space, style};
use crate::shortcut::{LAST_CHOICE, Shortcut};
use crate::widget::focus::if_lost;
use crate::widget::{caption, field, icon, inline, label};

const DETAIL: &str = "request";
const PREVIEW: &str = "preview";
const OWN_WORDS: &str = "own-words";
const MAX_DETAIL_HEIGHT: f32 = 180.0;

#[derive(Clone, Debug)]
pub enum Input {
    Decide(Decision),
    /// An option by its index. The one after the last is the field for the person's own words.
    Pick(usize),
    /// An option has taken the focus.
    Look(usize),
    Words(String),
    /// Typed or pasted while nothing had the focus.
    MoreWords(String),
    /// Enter in the field.
    Submit,
    Back,
}

pub enum Step {
    Stay(Task<Message>),
    Respond(Response),
}

/// The answer to one request, as far as it has been given.
pub struct Answering {
    pub request: ItemId,
    /// The question on show.
    at: usize,
    answers: Vec<Answer>,
}

#[derive(Clone, Default)]
struct Answer {
    picked: BTreeSet<usize>,
    words: String,
    /// The option that was picked or focused last.
    previewed: Option<usize>,
}

pub fn is_request(item: &Item) -> bool {
    matches!(item.body, Body::Permission(_) | Body::Question { .. } | Body::Plan { .. })
}

pub fn focus<M>(request: &Item) -> Option<Task<M>> {
    (!matches!(request.body, Body::Permission(_))).then(|| operation::focus(OWN_WORDS))
}

/// A click on a button leaves nothing focused.
fn keep_focus() -> Task<Message> {
    if_lost(|| operation::focus(OWN_WORDS))
}

pub fn scroll_pages(pages: f32) -> Task<Message> {
    let by = AbsoluteOffset { x: 0.0, y: pages * (MAX_DETAIL_HEIGHT - space::XL) };
    Task::batch([DETAIL, PREVIEW].map(|part| scroll_by(part, by)))
}

/// What comes next takes over this card, and must be read from its start.
pub fn rewind() -> Task<Message> {
    snap_to(DETAIL, RelativeOffset::START)
}

impl Answering {
    pub fn new(request: &Item) -> Self {
        let count = if let Body::Question { questions } = &request.body { questions.len() } else { 1 };
        Self { request: request.id.clone(), at: 0, answers: vec![Answer::default(); count.max(1)] }
    }

    pub fn update(&mut self, request: &Body, input: Input) -> Step {
        let questions = if let Body::Question { questions } = request { questions.as_slice() } else { &[] };
        let (question, answer) = (questions.get(self.at), &mut self.answers[self.at]);
        let options = question.map_or(0, |question| question.options.len());
        let multiple = question.is_some_and(|question| question.multiple);
        match (request, input) {
            (Body::Permission(asked), Input::Decide(Decision::Always)) if asked.always.is_none() => {}
            (Body::Permission(_), Input::Decide(decision))
            | (Body::Plan { .. }, Input::Decide(decision @ Decision::Allow))
            | (_, Input::Decide(decision @ Decision::Deny)) => return Step::Respond(Response::Decide(decision)),
            (Body::Permission(_), _) | (_, Input::Decide(Decision::Always)) => return Step::Stay(Task::none()),
            (Body::Plan { .. }, Input::Submit) if answer.words.trim().is_empty() => {}
            (Body::Plan { .. }, Input::Submit) => return Step::Respond(Response::Revise(answer.words.trim().into())),
            (_, Input::Submit | Input::Decide(Decision::Allow)) => return self.go_on(questions),
            (_, Input::Pick(index)) if index == options => return Step::Stay(operation::focus(OWN_WORDS)),
            (_, Input::Pick(index)) if index > options => {}
            (_, Input::Pick(index)) => {
                match multiple {
                    true => answer.picked = &answer.picked ^ &BTreeSet::from([index]),
                    false => *answer = Answer { picked: [index].into(), ..Answer::default() },
                }
                return self.update(request, Input::Look(index));
            }
            (_, Input::Look(index)) => {
                answer.previewed = Some(index);
                return Step::Stay(Task::batch([snap_to(PREVIEW, RelativeOffset::START), keep_focus()]));
            }
            (_, Input::Words(words)) => {
                answer.picked.retain(|_| multiple);
                answer.words = words;
                return Step::Stay(Task::none());
            }
            (_, Input::MoreWords(more)) => {
                let words = answer.words.clone() + &more.replace(char::is_control, " ");
                return self.update(request, Input::Words(words));
            }
            (_, Input::Back) => self.at = self.at.saturating_sub(1),
        }
        Step::Stay(keep_focus())
    }

    fn go_on(&mut self, questions: &[Question]) -> Step {
        if !self.answers[self.at].is_given() {
            return Step::Stay(Task::none());
        }
        if self.at + 1 < self.answers.len() {
            self.at += 1;
            return Step::Stay(Task::batch([rewind(), operation::focus(OWN_WORDS)]));
        }
        let answers = questions.iter().zip(&self.answers).map(|(question, answer)| {
            let labels = answer.picked.iter().filter_map(|index| Some(question.options.get(*index)?.label.clone()));
            labels.chain(Some(answer.words.trim().to_owned()).filter(|words| !words.is_empty())).collect()
        });
        Step::Respond(Response::Answers(answers.collect()))
    }

    /// `others` more requests wait behind this one.
    pub(super) fn view<'a>(
        &'a self,
        request: &'a Item,
        name: &str,
        others: usize,
        display: &Display,
    ) -> Element<'a, Message> {
        let (sign, tone, what, body): (_, _, _, Column<'a, Message>) = match &request.body {
            Body::Permission(asked) => (
                Icon::ShieldAlert,
                Tone::Warning,
                format!("{name} wants to {}", asked.action),
                permission::view(self, asked, display),
            ),
            Body::Question { questions } => {
                (Icon::MessageCircleQuestion, Tone::Accent, format!("{name} asks"), question::view(self, questions))
            }
            _ => {
                (Icon::ListChecks, Tone::Accent, format!("{name} wants to carry out the plan above"), plan::view(self))
            }
        };
        let count = self.answers.len();
        let heading = inline(row![
            icon(sign, tone),
            label(what, Tone::Text).font(font::BOLD).width(Fill),
            (others > 0).then(|| caption(format!("{others} more waiting"), Tone::Muted)),
            (count > 1).then(|| caption(format!("{} of {count}", self.at + 1), Tone::Muted)),
        ]);
        let spacing = space::S + space::HAIR;
        let card = column![heading, body.spacing(spacing)].spacing(spacing);
        container(card).padding(space::M).style(style::tinted(tone)).into()
    }

    /// It names the request, so that a late click cannot answer the next one.
    fn message(&self, input: Input) -> Message {
        Message::Request(self.request.clone(), input)
    }

    fn own_words<'a>(&'a self, placeholder: &str, choice: usize) -> Element<'a, Message> {
        let field = field(placeholder, &self.answers[self.at].words, |words| self.message(Input::Words(words)));
        inline(row![field.id(OWN_WORDS).on_submit(self.message(Input::Submit)), key(choice)])
            .padding(padding::right(space::S))
            .into()
    }
}

impl Answer {
    fn is_given(&self) -> bool {
        !self.picked.is_empty() || !self.words.trim().is_empty()
    }
}

/// The shortcut of the choice with this index.
fn key<'a>(index: usize) -> Option<Text<'a>> {
    let number = u8::try_from(index + 1).ok().filter(|number| *number <= LAST_CHOICE)?;
    Some(caption(Shortcut::Choice(number).label(), Tone::Faint))
}

#[cfg(test)]
mod tests;
