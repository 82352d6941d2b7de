use iced::widget::{Column, center, column, container, row, stack};
use iced::{Center, Element, Fill, padding};
use lucide_icons::Icon;
use tandem_protocol::{Agent, AgentState, Body, Delivery, Item};

use super::position::LIST;
use super::{Display, Message, Thread, bubble, item};
use crate::intent::Intent;
use crate::look::{Tone, size, space};
use crate::shortcut::Shortcut;
use crate::thumbnail::Thumbnails;
use crate::widget::{Button, Pulse, caption, chip, elide, hint, icon, inline, label, measured, orb, scroll, title};
use crate::words;

impl Thread {
    /// `heard` is what the person has said so far, if this agent has the microphone.
    pub fn view<'a>(
        &'a self,
        agent: &'a Agent,
        heard: Option<&'a str>,
        thumbnails: &Thumbnails,
    ) -> Element<'a, Message> {
        let (listening, heard) = (heard.is_some(), heard.filter(|words| !words.is_empty()));
        let working = agent.state == AgentState::Working;
        let mut list = Column::new().padding([space::S, 0.0]);
        if self.first_shown > 0 || self.page.has_earlier {
            let earlier = match self.reading_earlier {
                true => Button::text("Reading earlier messages…"),
                false => Button::text("Show earlier").on_press(Message::ShowEarlier),
            };
            list = list.push(container(earlier).center_x(Fill).padding(space::S));
        }
        let shown = self.page.items[self.first_shown..].iter().filter(|item| item::is_visible(item));
        let shown: Vec<&Item> = shown.collect();
        // The indicator belongs to the running turn, so it goes above the messages that wait for that turn to end.
        let (past, waiting) =
            shown.split_at(shown.iter().rposition(|item| !item::is_pending(item)).map_or(0, |at| at + 1));
        let mut queued = waiting.to_vec();
        queued.sort_by_key(|item| item::is_queued(item));
        for (index, item) in past.iter().enumerate() {
            let in_steps = index > 0 && item::is_step(item) && item::is_step(past[index - 1]);
            let ends_turn = match past[index + 1..].iter().find(|next| !item::is_pending(next)) {
                Some(next) => !item::is_step(next),
                None => !working,
            };
            let gap = if in_steps { 0.0 } else { space::M };
            list = list.push(container(self.item(item, agent, ends_turn, thumbnails)).padding(padding::top(gap)));
        }
        let list = list.push(self.retry(past).filter(|_| agent.state == AgentState::Failed));
        let pending = activity(agent).chain(queued.iter().map(|item| self.item(item, agent, false, thumbnails)));
        let pending = column(pending.chain(heard.map(bubble::provisional))).spacing(space::S);
        let list = scroll(LIST, measured(list.push(pending.padding([space::S, 0.0]))));

        let latest = Button::with_icon(Icon::ArrowDown, "Latest").on_press(Message::ToLatest);
        let latest = hint(latest, "Go to the end", Some(Shortcut::Latest));
        let over: Option<Element<'_, Message>> =
            if self.loaded && shown.is_empty() && heard.is_none() && !agent.state.is_busy() {
                Some(empty(agent, listening))
            } else {
                self.position
                    .is_behind()
                    .then(|| container(latest).center_x(Fill).align_bottom(Fill).padding(space::M).into())
            };
        let request = self.requests().next().zip(self.answering.as_ref()).map(|(request, answering)| {
            let (unseen, others) = (Display::default(), self.requests().count() - 1);
            let display = self.displays.get(&request.id).unwrap_or(&unseen);
            let card = answering.view(request, &words::address(&agent.profile), others, display);
            measured(card).padding(padding::horizontal(space::XL).bottom(space::S))
        });
        column![stack![list.on_scroll(Message::Scrolled).height(Fill), over], request].into()
    }

    /// Only for a turn that failed before it did anything, so that no work is done twice.
    fn retry(&self, past: &[&Item]) -> Option<Element<'_, Message>> {
        let [.., Item { id, body: Body::User(message) }, Item { body: Body::Error(_), .. }] = past else { return None };
        (matches!(message.state, Delivery::Read | Delivery::Answered) && !self.displays[id].sent_again).then(|| {
            let again = Button::with_icon(Icon::RotateCw, "Try again").on_press(Message::SendAgain(id.clone()));
            container(again).padding(padding::top(space::S)).into()
        })
    }

    fn item<'a>(
        &'a self,
        item: &'a Item,
        agent: &Agent,
        ends_turn: bool,
        thumbnails: &Thumbnails,
    ) -> Element<'a, Message> {
        let display = &self.displays[&item.id];
        match &item.body {
            Body::User(message) => bubble::view(&item.id, message, display, agent.profile.provider, thumbnails),
            Body::Assistant { text } => item::answer(&item.id, text, display, ends_turn),
            Body::Thinking { text } => item::thinking(&item.id, text, display),
            Body::Tool(call) => item::tool(&item.id, call, display, agent.state),
            Body::Error(problem) => crate::widget::problem::card(problem),
            Body::Note { text } => item::note(&item.id, text, display),
            Body::Permission(_) | Body::Question { .. } | Body::Plan { .. } => {
                unreachable!("requests are shown below the list")
            }
        }
    }
}

/// What the agent is doing, or waiting to do.
fn activity<'a>(agent: &Agent) -> impl Iterator<Item = Element<'a, Message>> + use<'a> {
    let (vitals, sign) = (&agent.vitals, |sign| Element::from(icon(sign, Tone::Accent).width(size::BODY + 2.0)));
    let turn = match agent.state {
        _ if vitals.compacting => Some("Compacting the conversation"),
        AgentState::Working => Some("Working"),
        _ => None,
    };
    let lines = [
        turn.map(|what| (Pulse.into(), what.to_owned())),
        (vitals.background > 0)
            .then(|| (sign(Icon::Layers), format!("{} in the background", words::counted(vitals.background, "job")))),
        vitals.continues_at.map(|at| {
            (sign(Icon::Hourglass), format!("Carries on at {}, when the usage limit resets", words::clock(at)))
        }),
    ];
    let line = |(sign, what): (Element<'a, Message>, String)| {
        inline(row![sign, label(what, Tone::Muted)]).height(size::CONTROL).into()
    };
    lines.into_iter().flatten().map(line)
}

fn empty(agent: &Agent, listening: bool) -> Element<'_, Message> {
    let folder = words::folder_name(&agent.profile.folder);
    let heading = title(format!("What should {} do in {}?", words::address(&agent.profile), elide(&folder, 30)));
    let help = match listening {
        true => "Say it, or type below.".into(),
        false => format!("Type below, or press {} and say it.", Shortcut::Voice.label()),
    };
    let words = column![heading.center(), label(help, Tone::Muted)].spacing(space::XS).align_x(Center);
    let sessions = row![
        icon(Icon::History, Tone::Accent).size(size::SMALL),
        caption("Or pick up a recorded session", Tone::Accent)
    ];
    let sessions = chip(sessions).on_press(Message::Intent(Intent::Sessions(Some(agent.profile.folder.clone()))));
    center(column![orb::mark(44.0), words, sessions].spacing(space::S).align_x(Center)).padding(space::XL).into()
}
