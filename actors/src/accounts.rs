//! Finds out which providers are installed and signed in. Requests that overlap share one check.

use actix::prelude::*;
use tandem_protocol::{Account, Change, Provider};

use crate::services::Services;
use crate::supervision::{Answer, Within, supervised};

pub struct Accounts {
    kept: Services,
    waiting: Vec<Answer<Vec<Account>>>,
}

#[derive(Message)]
#[rtype("()")]
pub struct Mail(pub Answer<Vec<Account>>);

impl Accounts {
    pub fn new(kept: Services) -> Self {
        Self { kept, waiting: Vec::new() }
    }
}

supervised!(Accounts);

impl Actor for Accounts {
    type Context = Context<Self>;
}

impl Handler<Mail> for Accounts {
    type Result = ();

    fn handle(&mut self, Mail(answer): Mail, ctx: &mut Context<Self>) {
        self.waiting.push(answer);
        if self.waiting.len() > 1 {
            return;
        }
        ctx.after(futures::future::join_all(Provider::ALL.map(tandem_providers::account)), |accounts, actor, _| {
            actor.kept.publish(Change::Accounts(accounts.clone()));
            actor.waiting.drain(..).for_each(|answer| answer.give(Ok(accounts.clone())));
        });
    }
}
