use iced::widget::{Column, center, column, container, row, stack};
use iced::{Center, Element, Fill, padding};
use lucide_icons::Icon;
use tandem_protocol::{Agent, AgentState, Body, Item};

use super::position::LIST;
use super::{Message, Thread, item, permission};
use crate::look::{Tone, size, space};
use crate::shortcut::Shortcut;
use crate::widget::{Button, Pulse, elide, inline, label, measured, orb, scroll, title};

impl Thread {
    /// `heard` is what the person has said so far, if this agent has the microphone.
    pub fn view<'a>(&'a self, agent: &'a Agent, heard: Option<&'a str>) -> Element<'a, Message> {
        let (listening, heard) = (heard.is_some(), heard.filter(|words| !words.is_empty()));
        let working = agent.state == AgentState::Working;
        let mut list = Column::new().padding([space::S, 0.0]);
        if self.first_shown > 0 || self.page.has_earlier {
            let earlier = Button::text("Show earlier").on_press(Message::ShowEarlier);
            list = list.push(container(earlier).center_x(Fill).padding(space::S));
        }
        let shown = self.page.items[self.first_shown..].iter().filter(|item| item::is_visible(item));
        let shown: Vec<&Item> = shown.collect();
        // The indicator belongs to the running turn, so it goes above the messages that wait for that turn to end.
        let (past, queued) =
            shown.split_at(shown.iter().rposition(|item| !item::is_queued(item)).map_or(0, |at| at + 1));
        for (index, item) in past.iter().enumerate() {
            let in_steps = index > 0 && item::is_step(item) && item::is_step(past[index - 1]);
            let ends_turn = match past[index + 1..].iter().find(|next| !item::is_pending(next)) {
                Some(next) => !item::is_step(next),
                None => !working,
            };
            let gap = if in_steps { 0.0 } else { space::M };
            list = list.push(container(self.item(item, agent, ends_turn)).padding(padding::top(gap)));
        }
        let indicator =
            working.then(|| inline(row![Pulse, label("Working", Tone::Muted)]).height(size::CONTROL).into());
        let pending = indicator.into_iter().chain(queued.iter().map(|item| self.item(item, agent, false)));
        let pending = column(pending.chain(heard.map(item::provisional))).spacing(space::S);
        let list = scroll(LIST, measured(list.push(pending.padding([space::S, 0.0]))));

        let latest = Button::with_icon(Icon::ArrowDown, "Latest").on_press(Message::ToLatest);
        let over: Option<Element<'_, Message>> = if self.loaded && shown.is_empty() && heard.is_none() && !working {
            Some(empty(agent, listening))
        } else {
            self.position
                .is_behind()
                .then(|| container(latest).center_x(Fill).align_bottom(Fill).padding(space::M).into())
        };
        let request = self.requests().next().map(|(id, request)| {
            let card = permission::card(self, &agent.profile.name, id, request);
            measured(card).padding(padding::horizontal(space::XL).bottom(space::S))
        });
        column![stack![list.on_scroll(Message::Scrolled).height(Fill), over], request].into()
    }

    fn item<'a>(&'a self, item: &'a Item, agent: &Agent, ends_turn: bool) -> Element<'a, Message> {
        let display = &self.displays[&item.id];
        match &item.body {
            Body::User(message) => item::bubble(&item.id, message, display),
            Body::Assistant { text } => item::answer(&item.id, text, display, ends_turn),
            Body::Thinking { text } => item::thinking(&item.id, text, display),
            Body::Tool(call) => item::tool(&item.id, call, display, agent.state),
            Body::Error(problem) => crate::widget::problem::card(problem),
            Body::Note { text } => item::note(display.portion(text)),
            Body::Permission(_) | Body::Question { .. } | Body::Plan { .. } => {
                unreachable!("requests are shown below the list")
            }
        }
    }
}

fn empty(agent: &Agent, listening: bool) -> Element<'_, Message> {
    let folder = tandem_protocol::Folder::at(&agent.profile.folder, tandem_protocol::Trust::Undecided).name;
    let heading = title(format!("What should {} do in {}?", elide(&agent.profile.name, 30), elide(&folder, 30)));
    let help = match listening {
        true => "Say it, or type below.".into(),
        false => format!("Type below, or press {} and say it.", Shortcut::Voice.label()),
    };
    let words = column![heading.center(), label(help, Tone::Muted)].spacing(space::XS).align_x(Center);
    center(column![orb::mark(44.0), words].spacing(space::S).align_x(Center)).padding(space::XL).into()
}
