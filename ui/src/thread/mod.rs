//! One agent's thread: a self-contained part that takes the hub's changes and draws the newest items.

mod bubble;
mod item;
mod position;
mod request;
mod view;

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use iced::Task;
use iced::widget::scrollable::Viewport;
use tandem_protocol::{
    AgentCommand, AgentId, Body, Command, Draft, Item, ItemId, Outcome, Page, Problem, QueueCommand, Reply,
    ThreadChange, UserMessage,
};

use crate::hub::Hub;
use crate::intent::Intent;
use crate::markdown::{Document, Link};
use position::Position;
pub use request::{Answering, Input};

/// Every update lays out all that is shown. So a long text shows a portion at a time, and so does a long thread.
const PORTION_BYTES: usize = 24_000;
const STRETCH_BYTES: usize = 40_000;
/// What an item costs to lay out apart from its text, counted as bytes of text.
const ITEM_BYTES: usize = 600;
const EARLIER_ITEMS: usize = 100;
/// The second press of a double click must not answer the request that comes next.
const REBOUND: Duration = Duration::from_millis(400);

#[derive(Clone, Debug)]
pub enum Message {
    Scrolled(Viewport),
    ScrollPages(f32),
    ScrollRequest(f32),
    ToLatest,
    ShowEarlier,
    Earlier(ItemId, Box<Outcome<Reply>>),
    ShowMore(ItemId),
    Toggle(ItemId),
    Open(Link),
    Request(ItemId, Input),
    Edit(ItemId),
    Withdraw(ItemId),
    SendNow(ItemId),
    SendAgain(ItemId),
    Intent(Intent),
}

pub enum Action {
    Run(Task<Message>),
    Send(Draft),
    Edit(ItemId, UserMessage),
    Intent(Intent),
    Report(Problem),
}

pub struct Thread {
    agent: AgentId,
    page: Page,
    /// The hub has sent the first page.
    loaded: bool,
    /// The index of the oldest item that is laid out.
    first_shown: usize,
    displays: HashMap<ItemId, Display>,
    position: Position,
    /// An earlier page has been asked for.
    reading_earlier: bool,
    /// The oldest open request's.
    answering: Option<Answering>,
    /// Begun when the thread was last on screen, for a request that may still be open.
    begun: Option<Answering>,
    responded: Option<Instant>,
}

/// How one item is being shown.
#[derive(Default)]
struct Display {
    document: Document,
    unfolded: bool,
    sent_again: bool,
    extra_portions: usize,
}

impl Display {
    fn portion<'a>(&self, text: &'a str) -> &'a str {
        &text[..text.floor_char_boundary(PORTION_BYTES * (1 + self.extra_portions))]
    }

    fn catch_up(&mut self, item: &Item) {
        if let Body::Assistant { text } | Body::Thinking { text } | Body::Note { text } = &item.body {
            let unparsed = &self.portion(text)[self.document.source_len()..];
            if !unparsed.is_empty() {
                self.document.push(unparsed);
            }
        }
    }
}

impl Thread {
    pub fn new(agent: AgentId, begun: Option<Answering>) -> Self {
        let (page, displays, position, answering, responded) = Default::default();
        Self {
            agent,
            page,
            loaded: false,
            first_shown: 0,
            displays,
            position,
            reading_earlier: false,
            answering,
            begun,
            responded,
        }
    }

    /// The answer that is under way, to go on with later.
    pub fn leave(self) -> Option<(AgentId, Answering)> {
        Some((self.agent, self.answering.or(self.begun)?))
    }

    pub fn agent(&self) -> &AgentId {
        &self.agent
    }

    pub fn watch(&self) -> Command {
        Command::Agent(AgentCommand::Watch { agent: self.agent.to_string() })
    }

    pub fn apply(&mut self, changes: impl IntoIterator<Item = ThreadChange>) -> Task<Message> {
        for change in changes {
            self.take_in(change);
        }
        // Dropping old items makes the toolkit shape the others afresh, so it is done seldom, and never under a reader.
        let newest = self.stretch_before(self.page.items.len());
        if self.position.is_pinned() && self.first_shown < self.stretch_before(newest) {
            self.first_shown = newest;
        }
        self.prepare();
        Task::batch([self.follow_requests(), self.position.hold()])
    }

    fn take_in(&mut self, change: ThreadChange) {
        let reset = matches!(change, ThreadChange::Reset(_));
        match &change {
            ThreadChange::Reset(_) => self.displays.values_mut().for_each(|shown| shown.document = Document::default()),
            ThreadChange::Replace(item) | ThreadChange::Push(item) => {
                self.displays.entry(item.id.clone()).or_default().document = Document::default();
            }
            ThreadChange::Remove(id) => {
                self.first_shown -= usize::from(self.page.position(id).is_some_and(|at| at < self.first_shown));
                self.displays.remove(id);
            }
            ThreadChange::Append(..) => {}
        }
        self.page.apply(change);
        if reset {
            (self.loaded, self.first_shown) = (true, self.stretch_before(self.page.items.len()));
        }
    }

    pub fn update(&mut self, message: Message, hub: &Hub) -> Action {
        let agent = self.agent.to_string();
        let mut task = Task::none();
        match message {
            Message::Scrolled(viewport) => {
                let earlier = self.position.reaches_top(viewport).then(|| Task::done(Message::ShowEarlier));
                return Action::Run(self.position.moved(viewport).chain(earlier.unwrap_or_else(Task::none)));
            }
            Message::ScrollPages(pages) => task = self.position.scroll_pages(pages),
            Message::ScrollRequest(pages) => task = request::scroll_pages(pages),
            Message::ToLatest => task = self.position.pin(),
            Message::ShowEarlier if self.first_shown > 0 => self.show_earlier(),
            Message::ShowEarlier if self.reading_earlier || !self.page.has_earlier => {}
            Message::ShowEarlier => {
                if let Some(oldest) = self.page.items.first().map(|item| item.id.clone()) {
                    self.reading_earlier = true;
                    let read = AgentCommand::Read { agent, last: Some(EARLIER_ITEMS), before: Some(oldest.clone()) };
                    task =
                        hub.call(Command::Agent(read)).map(move |page| Message::Earlier(oldest.clone(), page.into()));
                }
            }
            Message::Earlier(before, outcome) => {
                self.reading_earlier = false;
                match *outcome {
                    // After a reset, the page no longer joins on.
                    Ok(Reply::Page(earlier)) if self.page.position(&before) == Some(0) => {
                        (self.first_shown, self.page.has_earlier) = (earlier.items.len(), earlier.has_earlier);
                        self.page.items.splice(..0, earlier.items);
                        self.show_earlier();
                    }
                    Ok(_) => {}
                    Err(problem) => return Action::Report(problem),
                }
            }
            Message::ShowMore(id) => {
                self.displays.entry(id).or_default().extra_portions += 1;
                task = self.position.release();
            }
            Message::Toggle(id) => {
                self.displays.entry(id).or_default().unfolded ^= true;
                task = self.position.release();
            }
            Message::Open(link) => return link.open().map_or_else(Action::Report, |()| Action::Run(task)),
            Message::Request(id, input) => return self.on_request(id, input),
            Message::Edit(id) => {
                if let Some(message) = self.message(&id) {
                    return Action::Edit(id, message.clone());
                }
            }
            Message::Withdraw(ItemId(message)) => {
                return run(Command::Queue(QueueCommand::Withdraw { agent, message }));
            }
            Message::SendNow(ItemId(message)) => return run(Command::Queue(QueueCommand::Now { agent, message })),
            Message::SendAgain(id) => {
                if let Some(UserMessage { text, images, .. }) = self.message(&id).cloned() {
                    self.displays.entry(id).or_default().sent_again = true;
                    return Action::Send(Draft { text, images });
                }
            }
            Message::Intent(intent) => return Action::Intent(intent),
        }
        self.prepare();
        Action::Run(task)
    }

    fn on_request(&mut self, id: ItemId, input: Input) -> Action {
        let request = self.page.position(&id).map(|at| &self.page.items[at].body);
        let answering = self.answering.as_mut().filter(|answering| answering.request == id);
        match answering.zip(request).map(|(answering, request)| answering.update(request, input)) {
            None => Action::Run(Task::none()),
            Some(request::Step::Stay(task)) => Action::Run(task),
            Some(_) if self.responded.is_some_and(|then| then.elapsed() < REBOUND) => Action::Run(Task::none()),
            Some(request::Step::Respond(response)) => {
                self.responded = Some(Instant::now());
                run(Command::Agent(AgentCommand::Respond { agent: self.agent.to_string(), request: id, response }))
            }
        }
    }

    pub fn open_request(&self) -> Option<&ItemId> {
        Some(&self.answering.as_ref()?.request)
    }

    /// Moves the focus to the open request's field, if it has one.
    pub fn focus_request<M>(&self) -> Option<Task<M>> {
        self.requests().next().and_then(request::focus)
    }

    /// This input, for the open request.
    pub fn input(&self, input: Input) -> Option<Message> {
        Some(Message::Request(self.open_request()?.clone(), input))
    }

    pub fn is_queued(&self, id: &ItemId) -> bool {
        self.page.position(id).is_some_and(|at| item::is_queued(&self.page.items[at]))
    }

    pub fn last_queued(&self) -> Option<ItemId> {
        self.page.items.iter().rfind(|item| item::is_queued(item)).map(|item| item.id.clone())
    }

    /// Those of the messages that are laid out, newest first.
    pub fn images(&self) -> impl Iterator<Item = &PathBuf> {
        self.page.items[self.first_shown..].iter().rev().filter_map(as_message).flat_map(|message| &message.images)
    }

    pub fn last_answer(&self) -> Option<String> {
        self.page.items.iter().rfind(|item| matches!(item.body, Body::Assistant { .. })).map(Item::text)
    }

    fn message(&self, id: &ItemId) -> Option<&UserMessage> {
        as_message(&self.page.items[self.page.position(id)?])
    }

    fn requests(&self) -> impl Iterator<Item = &Item> {
        self.page.items.iter().filter(|item| request::is_request(item))
    }

    /// Turns to its answer when another request comes to the front.
    fn follow_requests(&mut self) -> Task<Message> {
        let oldest = self.requests().next();
        if oldest.map(|item| &item.id) == self.open_request() {
            return Task::none();
        }
        let fresh = oldest.map(Answering::new);
        self.answering = fresh.map(|fresh| self.begun.take_if(|begun| begun.request == fresh.request).unwrap_or(fresh));
        request::rewind()
    }

    fn show_earlier(&mut self) {
        self.first_shown = self.stretch_before(self.first_shown);
        self.position.expect_growth_above();
    }

    /// Where the stretch of items that ends at `end` begins.
    fn stretch_before(&self, end: usize) -> usize {
        let mut bytes = 0;
        let overflows = |item: &Item| {
            let full = bytes >= STRETCH_BYTES;
            bytes += ITEM_BYTES + item::unfolded_len(item).min(PORTION_BYTES);
            full
        };
        self.page.items[..end].iter().rposition(overflows).map_or(0, |at| at + 1)
    }

    /// Parses what is new in the items that are shown.
    fn prepare(&mut self) {
        for item in &self.page.items[self.first_shown..] {
            self.displays.entry(item.id.clone()).or_default().catch_up(item);
        }
    }
}

fn run(command: Command) -> Action {
    Action::Intent(Intent::run(command))
}

fn as_message(item: &Item) -> Option<&UserMessage> {
    if let Body::User(message) = &item.body { Some(message) } else { None }
}

#[cfg(test)]
mod tests;
