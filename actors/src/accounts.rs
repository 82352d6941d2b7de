//! Knows which providers are installed and signed in, what they offer, and how much of their plans is left.
//! Requests that overlap share one check.

use std::collections::{HashMap, HashSet};

use actix::prelude::*;
use tandem_protocol::{Account, AccountState, Change, Offer, Outcome, Provider, Usage};

use crate::services::Services;
use crate::supervision::{Answer, Handle, Within, supervised};

pub struct Accounts {
    kept: Services,
    known: HashMap<Provider, Account>,
    /// Those that a check has found ready. Of the others, only what their agents have heard is known.
    ready: HashSet<Provider>,
    checking: HashMap<Provider, Vec<Answer<Account>>>,
}

#[derive(Message)]
#[rtype("()")]
pub enum Mail {
    Providers(Answer<Vec<Provider>>),
    Check(Provider, Answer<Account>),
    /// Checks only if the provider has not been found ready yet.
    Recall(Provider, Answer<Account>),
    /// What a running agent has heard.
    Usage(Provider, Usage),
    Offers(Provider, Offer),
}

impl Handle<Accounts> {
    /// The check is made even if the future is dropped.
    pub fn check_all(&self) -> impl Future<Output = Outcome<Vec<Account>>> + use<> {
        let accounts = self.clone();
        let checked = actix::spawn(async move { accounts.check(None).await });
        async { checked.await.expect("it only waits for mail") }
    }

    /// One provider, or all.
    pub async fn check(&self, provider: Option<Provider>) -> Outcome<Vec<Account>> {
        let providers = match provider {
            Some(provider) => vec![provider],
            None => self.insist(Mail::Providers).await?,
        };
        let check = |provider| self.insist(move |answer| Mail::Check(provider, answer));
        futures::future::try_join_all(providers.into_iter().map(check)).await
    }

    pub async fn recall(&self, provider: Provider) -> Outcome<Account> {
        self.insist(|answer| Mail::Recall(provider, answer)).await
    }
}

impl Accounts {
    pub fn new(kept: Services) -> Self {
        let known = kept.view.borrow().accounts.iter().map(|account| (account.provider, account.clone())).collect();
        Self { kept, known, ready: HashSet::new(), checking: HashMap::new() }
    }

    fn check(&mut self, provider: Provider, answer: Option<Answer<Account>>, ctx: &mut Context<Self>) {
        let program = match self.kept.agent_program(provider) {
            Ok(program) => program,
            Err(problem) => return answer.into_iter().for_each(|answer| answer.give(Err(problem.clone()))),
        };
        let under_way = self.checking.contains_key(&provider);
        self.checking.entry(provider).or_default().extend(answer);
        if under_way {
            return;
        }
        ctx.after(async move { tandem_providers::account(&program).await }, move |mut account, actor, _| {
            actor.ready.remove(&provider);
            if account.state == AccountState::Ready {
                actor.ready.insert(provider);
                // What only a running agent hears of is not to be forgotten.
                if let Some(earlier) = actor.known.remove(&provider) {
                    account.usage = newer(earlier.usage, account.usage);
                    if account.offer.models.is_empty() && !earlier.offer.models.is_empty() {
                        account.offer = earlier.offer;
                    }
                }
            }
            actor.known.insert(provider, account.clone());
            actor.publish();
            let waiting = actor.checking.remove(&provider).into_iter().flatten();
            waiting.for_each(|answer| answer.give(Ok(account.clone())));
        });
    }

    fn hear(&mut self, provider: Provider, change: impl FnOnce(&mut Account)) {
        change(self.known.entry(provider).or_insert_with(|| Account::new(provider, AccountState::Ready)));
        self.publish();
    }

    fn publish(&self) {
        let providers = self.kept.settings().providers();
        let accounts = providers.iter().filter_map(|provider| self.known.get(provider).cloned());
        self.kept.publish(Change::Accounts(accounts.collect()));
    }
}

/// A report without limits leaves the last ones standing until they reset.
fn newer(mut earlier: Usage, heard: Usage) -> Usage {
    earlier.limits.retain(|limit| limit.resets_at.is_some_and(|at| at > jiff::Timestamp::now()));
    match heard.limits.is_empty() && !earlier.limits.is_empty() {
        true => earlier,
        false => Usage { plan: heard.plan.or(earlier.plan), ..heard },
    }
}

supervised!(Accounts);

impl Actor for Accounts {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        let lines = self.kept.changes(|snapshot| {
            let line = |provider| snapshot.settings.acp_command(provider).map(|line| (provider, line.to_owned()));
            snapshot.settings.providers().into_iter().filter_map(line).collect::<Vec<_>>()
        });
        ctx.on_each(lines, |(), actor, ctx| {
            actor.known.retain(|provider, _| Provider::BUILT_IN.contains(provider));
            actor.ready.retain(|provider| Provider::BUILT_IN.contains(provider));
            actor.publish();
            for provider in actor.kept.settings().providers().split_off(Provider::BUILT_IN.len()) {
                actor.check(provider, None, ctx);
            }
        });
    }
}

impl Handler<Mail> for Accounts {
    type Result = ();

    fn handle(&mut self, mail: Mail, ctx: &mut Context<Self>) {
        match mail {
            Mail::Providers(answer) => answer.give(Ok(self.kept.settings().providers())),
            Mail::Check(provider, answer) => self.check(provider, Some(answer), ctx),
            Mail::Recall(provider, answer) => match self.known.get(&provider) {
                Some(account) if self.ready.contains(&provider) => {
                    answer.give(Ok(account.clone()));
                }
                _ => self.check(provider, Some(answer), ctx),
            },
            Mail::Usage(provider, usage) => {
                self.hear(provider, |account| account.usage = newer(std::mem::take(&mut account.usage), usage));
            }
            Mail::Offers(provider, offer) => self.hear(provider, |account| account.offer = offer),
        }
    }
}
