//! The idle agents that keep their process, across all sessions.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::rc::Rc;

use actix::Addr;

use super::{Mail, Session};

/// Longest idle first.
#[derive(Clone, Default)]
pub struct WarmFew(Rc<RefCell<VecDeque<Addr<Session>>>>);

/// Given up when dropped.
pub struct Seat(WarmFew, Addr<Session>);

impl WarmFew {
    pub fn join(&self, session: Addr<Session>, seats: u32) -> Seat {
        self.0.borrow_mut().push_back(session.clone());
        self.limit_to(seats);
        Seat(self.clone(), session)
    }

    pub fn limit_to(&self, seats: u32) {
        let mut idle = self.0.borrow_mut();
        let surplus = idle.len().saturating_sub(seats as usize);
        idle.drain(..surplus).for_each(|session| session.do_send(Mail::MakeRoom));
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.0.borrow_mut().retain(|session| *session != self.1);
    }
}
