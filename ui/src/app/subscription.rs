//! What wakes the window. A timer runs only while its answer would be seen.

use std::time::Duration;

use iced::{Subscription, Task, time, window};
use tandem_protocol::{Command, HubCommand, Provider};

use super::{App, Message};
use crate::{composer, hub, menu, provider};

const ACCOUNT_POLL: Duration = Duration::from_secs(4);
const USAGE_POLL: Duration = Duration::from_secs(60);

impl App {
    pub fn subscription(&self) -> Subscription<Message> {
        let window = iced::event::listen_with(|event, _, _| {
            use window::Event::{CloseRequested, FileDropped, Focused, Resized, Unfocused};
            let iced::Event::Window(event) = event else { return None };
            matches!(event, Focused | Unfocused | Resized(_) | FileDropped(_) | CloseRequested)
                .then_some(Message::Window(event))
        });
        let accounts =
            (self.focused && self.awaits_account()).then(|| time::every(ACCOUNT_POLL).map(|_| Message::CheckAccounts));
        let usage = self.metered().map(|_| time::every(USAGE_POLL).map(|_| Message::CheckUsage));
        Subscription::batch(
            [hub::events(&self.home).map(Message::Hub), window].into_iter().chain(accounts).chain(usage),
        )
    }

    pub(super) fn on_window(&mut self, event: window::Event) -> Task<Message> {
        match event {
            window::Event::Focused => {
                self.focused = true;
                // The person may be back from a terminal.
                let behind = self.agent().is_none() || self.awaits_account();
                let shows_accounts = self.sheet.as_ref().map_or(behind, |sheet| sheet.shows_providers());
                let mut providers = self.snapshot.settings.providers().into_iter();
                if shows_accounts && providers.any(|provider| provider::needs_set_up(&self.snapshot, provider)) {
                    return self.update(Message::CheckAccounts);
                }
            }
            window::Event::Unfocused => self.focused = false,
            window::Event::Resized(_) => return self.on_menu(menu::Message::Close),
            window::Event::FileDropped(file) => return self.on_composer(composer::Message::Attach(vec![file])),
            window::Event::CloseRequested => return self.close(),
            _ => {}
        }
        Task::none()
    }

    pub(super) fn check_usage(&self) -> Task<Message> {
        let check = |provider| self.hub.call(Command::Hub(HubCommand::Usage { provider: Some(provider) })).discard();
        self.metered().map_or_else(Task::none, check)
    }

    /// Nothing on screen can go on until a provider is set up.
    fn awaits_account(&self) -> bool {
        match self.agent() {
            Some(agent) => provider::is_stranded(&self.snapshot, &agent.profile),
            None => provider::none_ready(&self.snapshot),
        }
    }

    /// The provider whose limits the person is looking at.
    fn metered(&self) -> Option<Provider> {
        let profile = &self.agent().filter(|agent| self.focused && agent.profile.brain.is_none())?.profile;
        self.snapshot
            .account(profile.provider)
            .filter(|account| !account.usage.limits.is_empty())
            .map(|account| account.provider)
    }
}
