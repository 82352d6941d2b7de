//! Following the hub.

use iced::{Task, window};
use tandem_protocol::Update;

use super::{App, Message};
use crate::hub::{Event, Hub};

impl App {
    pub(super) fn on_hub(&mut self, event: Event) -> Task<Message> {
        match event {
            Event::Connected(client) => {
                self.hub = Hub::Connected(client);
                self.thumbnails.retry_failed();
                let mut tasks: Vec<_> = self.unconfirmed.iter().map(|outgoing| outgoing.deliver(&self.hub)).collect();
                if let Some(thread) = &self.thread {
                    tasks.extend([self.run(thread.watch()), self.load_draft(thread.agent().clone())]);
                }
                let drafted: Vec<_> = self.drafts.keys().cloned().collect();
                Task::batch(tasks.into_iter().chain(drafted.iter().map(|agent| self.save_draft(agent))))
            }
            Event::Updates(updates) => self.on_updates(updates),
            Event::Lost(problem) => {
                (self.hub, self.snapshot.voice, self.refusal) = (Hub::Lost(problem), None, None);
                Task::none()
            }
        }
    }

    fn on_updates(&mut self, updates: Vec<Update>) -> Task<Message> {
        let (mut tasks, mut changes) = (Vec::new(), Vec::new());
        for update in updates {
            match update {
                Update::Snapshot(snapshot) => (self.snapshot, self.ready) = (*snapshot, true),
                Update::Changed(change) => self.snapshot.apply(change),
                Update::Thread(agent, change) if self.selected() == Some(&agent) => changes.push(change),
                Update::Thread(..) | Update::Event(_) => {}
                Update::Raise => {
                    tasks.push(
                        window::latest().and_then(|id| window::minimize(id, false).chain(window::gain_focus(id))),
                    );
                }
                Update::Quitting => return iced::exit(),
            }
        }
        if let Some(thread) = self.thread.as_mut().filter(|_| !changes.is_empty()) {
            let asked = thread.open_request().cloned();
            tasks.push(thread.apply(changes).map(Message::Thread));
            if let Some(sheet) = &mut self.sheet {
                sheet.follow(thread);
            }
            if thread.open_request() != asked.as_ref() {
                tasks.push(self.focus_input());
            }
            tasks.push(self.load_thumbnails());
        }
        // A command's refusal can arrive before the same problem is listed.
        if let Some(problem) = self.refusal.take() {
            self.report(problem);
        }
        self.drafts.retain(|agent, _| self.snapshot.agent(agent).is_some());
        self.answers.retain(|agent, _| self.snapshot.agent(agent).is_some());
        tasks.push(self.keep_selection());
        Task::batch(tasks)
    }
}
