//! What waits for the person: permissions, questions and plans, and whether the folder is to be trusted.

use tandem_protocol::{
    Body, Choices, CommandId, Decision, Event, Item, ItemId, Outcome, PermissionRequest, Problem, Response, Trust,
};
use tandem_providers::Request;

use super::{Headline, Outgoing, Session, answers};
use crate::roster;

const PLAN_APPROVED: &str = "The plan is approved. Carry it out.";

#[derive(Default)]
pub struct Requests {
    /// Oldest first.
    open: Vec<(Item, Asker)>,
    /// What the person has always allowed. A provider forgets that when its process is put away.
    granted: Vec<PermissionRequest>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Asker {
    /// The provider waits for the answer.
    Waiting,
    /// The provider has gone on, and takes the answer as a message.
    GoneOn,
    Tandem,
}

pub enum Said {
    To(ItemId, Response),
    ToOldest(Response),
    /// Typed for the oldest question or plan.
    Words(Vec<String>),
}

impl Requests {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub fn oldest(&self) -> Option<&Item> {
        self.items().next()
    }

    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.open.iter().map(|(item, _)| item)
    }

    pub fn hold_process(&self) -> bool {
        self.open.iter().any(|(_, asker)| *asker == Asker::Waiting)
    }

    fn has_granted(&self, asked: &PermissionRequest) -> bool {
        let same = |granted: &PermissionRequest| {
            (&granted.action, &granted.detail, &granted.always) == (&asked.action, &asked.detail, &asked.always)
        };
        self.granted.iter().any(same)
    }
}

impl Session {
    pub(super) fn ask(&mut self, request: Item, asker: Asker) {
        let (action, headline) = match &request.body {
            Body::Permission(asked) if self.requests.has_granted(asked) => {
                return self.request(Request::Answer(request.id, Response::Decide(Decision::Always)));
            }
            Body::Permission(asked) => (asked.action.as_str(), None),
            Body::Question { questions } => {
                let aloud = questions.iter().map(|question| question.text.as_str()).collect::<Vec<_>>().join(" ");
                ("ask a question", Some(Headline::Answered { markdown: aloud }))
            }
            _ => ("carry out its plan", None),
        };
        self.record(Event::PermissionAsked { agent: self.id(), action: action.to_owned() });
        self.announce(headline.unwrap_or(Headline::Asks { action: action.to_owned() }));
        self.thread.put(request.clone());
        self.requests.open.push((request, asker));
    }

    /// Returns whether there were any.
    pub(super) fn withdraw_requests(&mut self, which: impl Fn(&Item, Asker) -> bool) -> bool {
        let withdrawn = self.requests.open.extract_if(.., |(item, asker)| which(item, *asker));
        withdrawn.map(|(item, _)| self.thread.remove(&item.id)).count() > 0
    }

    /// The person's next message is their answer.
    pub(super) fn withdraw_overtaken_requests(&mut self) {
        self.withdraw_requests(|_, asker| asker == Asker::GoneOn);
    }

    pub(super) fn withdraw_trust_question(&mut self) -> bool {
        self.withdraw_requests(|_, asker| asker == Asker::Tandem)
    }

    pub(super) fn ask_for_trust(&mut self, programs: &[String]) {
        if self.requests.open.iter().all(|(_, asker)| *asker != Asker::Tandem) {
            let request = PermissionRequest {
                action: "load this folder's own hooks and MCP servers".into(),
                detail: programs.join("\n"),
                reason: Some(
                    "They run as you. The answer is kept for the folder. Denied, agents work without them, and may go \
                     without its skills and settings too."
                        .into(),
                ),
                always: None,
            };
            self.ask(Item::new(ItemId::random(), Body::Permission(request)), Asker::Tandem);
        }
    }

    pub(super) fn deny_all(&mut self) {
        while self.respond(Said::ToOldest(Response::Decide(Decision::Deny))).is_ok() {}
    }

    /// Speech would wait behind an open question for ever, so it is taken as the answer.
    pub(super) fn answer_aloud(&mut self, words: &str) -> bool {
        let is_question =
            matches!(self.requests.open.first(), Some((Item { body: Body::Question { .. }, .. }, Asker::Waiting)));
        is_question && self.respond(Said::Words(vec![words.to_owned()])).is_ok()
    }

    pub(super) fn respond(&mut self, said: Said) -> Outcome<()> {
        let is_meant = |item: &Item| match &said {
            Said::To(id, _) => item.id == *id,
            Said::ToOldest(_) => true,
            Said::Words(_) => !matches!(item.body, Body::Permission(_)),
        };
        let Some(at) = self.requests.items().position(is_meant) else {
            let cause = format!("{} is not waiting for that answer.", self.kept.profile.name);
            return Err(Problem::new(cause, "`tandem agent read` shows its thread."));
        };
        let (response, words) = suit(&self.requests.open[at].0.body, said)?;
        let (request, asker) = self.requests.open.remove(at);
        self.thread.remove(&request.id);
        self.record(match (&response, &words) {
            (Response::Decide(decision), _) => Event::PermissionAnswered { agent: self.id(), decision: *decision },
            (_, words) => Event::Replied { agent: self.id(), text: words.clone().unwrap_or_default() },
        });
        let allowed = matches!(response, Response::Decide(Decision::Allow | Decision::Always));
        match request.body {
            Body::Plan { .. } if allowed => self.set_planning(false),
            Body::Permission(asked) if response == Response::Decide(Decision::Always) && asked.always.is_some() => {
                self.requests.granted.push(asked);
            }
            _ => {}
        }
        match (asker, words) {
            (Asker::Waiting, _) => self.request(Request::Answer(request.id, response)),
            (Asker::GoneOn, Some(text)) => {
                // An approval is for a turn of its own, outside plan mode.
                drop(self.enqueue(Outgoing { urgent: !allowed, ..Outgoing::typed(CommandId::random(), text) }));
            }
            (Asker::GoneOn, None) => {}
            (Asker::Tandem, _) => {
                self.kept.trust = if allowed { Trust::Trusted } else { Trust::Refused };
                self.kept.roster.do_send(roster::Mail::Trust(self.kept.profile.folder.clone(), self.kept.trust, None));
            }
        }
        Ok(())
    }

    pub(super) fn set_planning(&mut self, plan: bool) {
        self.kept.profile.plan = plan;
        self.kept.roster.do_send(roster::Mail::Choose(
            self.id(),
            Choices { plan: Some(plan), ..Choices::default() },
            None,
        ));
    }
}

/// The response, if it suits the request, and the message that says the same.
fn suit(request: &Body, said: Said) -> Outcome<(Response, Option<String>)> {
    let response = match (request, said) {
        (_, Said::To(_, response) | Said::ToOldest(response)) => response,
        (Body::Question { questions }, Said::Words(typed)) if questions.len() == 1 => {
            Response::Answers(vec![answers::read(&questions[0], &typed.join(" "))?])
        }
        (Body::Question { questions }, Said::Words(typed)) => {
            let read = |(at, typed): (usize, &String)| {
                questions.get(at).map_or(Ok(Vec::new()), |one| answers::read(one, typed))
            };
            Response::Answers(typed.iter().enumerate().map(read).collect::<Outcome<_>>()?)
        }
        (_, Said::Words(typed)) => Response::Revise(typed.join(" ")),
    };
    let words = match (request, &response) {
        (_, Response::Decide(Decision::Deny)) | (Body::Permission(_), Response::Decide(_)) => None,
        (Body::Plan { .. }, Response::Decide(_)) => Some(PLAN_APPROVED.to_owned()),
        (Body::Plan { .. }, Response::Revise(changes)) => {
            super::check_message(changes, &[]).map(|()| Some(changes.clone()))?
        }
        (Body::Question { questions }, Response::Answers(given)) => {
            answers::check(questions, given).map(|()| Some(answers::in_words(questions, given)))?
        }
        (Body::Question { .. }, _) => {
            let remedy = "Answer it with `tandem agent reply`, or skip it with deny.";
            return Err(Problem::new("The agent has asked a question, not for leave.", remedy));
        }
        _ => return Err(Problem::new("That does not answer the request.", "Allow it or deny it.")),
    };
    Ok((response, words))
}
