//! The turns that Tandem starts by itself: to make room in the context, and to carry on after a usage limit.

use std::time::Duration;

use actix::prelude::*;
use jiff::{SignedDuration, Timestamp};
use tandem_protocol::Item;
use tandem_providers::{COMPACT, TurnEnd};

use super::Session;
use super::outbox::compacts;

const CARRY_ON: &str = "Your last turn was cut short. Carry on with what you were asked, from where you had got to.";
/// Timers stand still while the machine sleeps, so the clock is looked at this often.
const CLOCK_CHECK: Duration = Duration::from_secs(30);
/// For a limit that holds past the time that it gave.
const RETRY_AFTER: SignedDuration = SignedDuration::from_mins(1);

impl Session {
    pub(super) fn compact_at(&self) -> Option<u32> {
        Some(self.kept.services.view.borrow().settings.compact_at).filter(|percent| *percent > 0)
    }

    pub(super) fn compact_if_full(&mut self) {
        let is_full = self.memory.context.zip(self.compact_at()).is_some_and(|(fill, limit)| fill.percent() >= limit);
        let is_coming = self.outbox.queue().next().is_some_and(|next| compacts(&next.message.text));
        if is_full && !is_coming && !self.outbox.has_errand() && self.can(|can| can.compact) {
            self.outbox.run_errand(COMPACT);
        }
    }

    /// Ends a turn that overflowed the context, if it is to be tried again.
    pub(super) fn make_room_and_retry(&mut self, used_tools: bool) -> bool {
        if !self.outbox.may_refit() || !self.can(|can| can.compact) {
            return false;
        }
        // Sending the message again would have the work done twice.
        if used_tools {
            self.outbox.run_errand(CARRY_ON);
        } else {
            let first_tries = self.outbox.refit();
            self.remember(|memory| memory.hidden.extend(first_tries));
        }
        self.outbox.turn_ended(&TurnEnd::Stopped);
        self.outbox.run_errand(COMPACT);
        true
    }

    /// The queue waits too, since each of its messages would meet the same limit.
    pub(super) fn continue_after_reset(&mut self, resets_at: Option<Timestamp>, ctx: &mut Context<Self>) {
        let view = self.kept.services.view.borrow();
        let limit = view
            .account(self.provider())
            .and_then(|account| account.tightest_limit(self.kept.profile.model.as_deref()));
        let spent = limit.filter(|limit| limit.used_percent >= 100).and_then(|limit| limit.resets_at);
        let Some(reset) = resets_at.or(spent).filter(|_| view.settings.continue_after_limit) else { return };
        drop(view);
        let at = if reset > Timestamp::now() { reset } else { Timestamp::now() + RETRY_AFTER };
        self.remember(|memory| memory.continues_at = Some(at));
        let local = at.to_zoned_datetime(jiff::tz::TimeZone::system());
        self.mark(Item::note(format!("It will carry on when the limit resets, {}.", local.strftime("on %a at %H:%M"))));
        self.wait_for_reset(ctx);
    }

    pub(super) fn wait_for_reset(&mut self, ctx: &mut Context<Self>) {
        let Some(at) = self.memory.continues_at else { return };
        let left = Duration::try_from(at.duration_since(Timestamp::now())).unwrap_or_default();
        ctx.run_later(left.min(CLOCK_CHECK), move |session, ctx| {
            if session.memory.continues_at != Some(at) {
                return;
            }
            if Timestamp::now() < at {
                return session.wait_for_reset(ctx);
            }
            session.stop_waiting_for_reset();
            if session.kept.services.settings().continue_after_limit {
                session.mark(Item::note("The limit has reset, so Tandem told the agent to carry on."));
                session.outbox.run_errand(CARRY_ON);
            }
            session.proceed(ctx);
        });
    }

    pub(super) fn stop_waiting_for_reset(&mut self) {
        if self.memory.continues_at.is_some() {
            self.remember(|memory| memory.continues_at = None);
        }
    }
}
