//! Commands, subagents and the goal, which run on outside a turn.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use crate::Event;
use crate::dialect::Loose;

/// A method and its parameters.
type Call = (&'static str, Value);

#[derive(Default)]
pub struct Background {
    /// Those that have not completed, by thread and item.
    commands: HashSet<(String, String)>,
    subagents: HashMap<String, Subagent>,
    /// One is active. It counts as a command, so that the process is kept between its turns.
    pub goal: bool,
    reported: (usize, usize),
}

#[derive(Default)]
struct Subagent {
    /// `None` until its first turn has started.
    turn: Option<String>,
    resting: bool,
    stopping: bool,
}

impl Background {
    /// Returns the calls that go on with a stop.
    pub fn hear(&mut self, method: &str, params: &Value, is_own: bool) -> Option<Call> {
        let (thread, item) = (params["threadId"].text(), &params["item"]);
        let command = || (thread.to_owned(), item["id"].text().to_owned());
        match (method, item["type"].text()) {
            ("item/started", "commandExecution") => drop(self.commands.insert(command())),
            ("item/completed", "commandExecution") => drop(self.commands.remove(&command())),
            ("item/started", "subAgentActivity") if item["kind"] == "started" => {
                let stopping = self.subagents.get(thread).is_some_and(|parent| parent.stopping);
                let child = Subagent { stopping, ..Subagent::default() };
                self.subagents.entry(item["agentThreadId"].text().to_owned()).or_insert(child);
            }
            ("turn/started", _) if !is_own => {
                let subagent = self.subagents.entry(thread.to_owned()).or_default();
                (subagent.turn, subagent.resting) = (Some(params["turn"]["id"].text().to_owned()), false);
                return subagent.interrupt(thread);
            }
            ("turn/completed" | "thread/closed", _) => {
                let subagent = self.subagents.get_mut(thread)?;
                subagent.resting = true;
                return std::mem::take(&mut subagent.stopping).then(|| self.end_commands(thread));
            }
            _ => {}
        }
        None
    }

    pub fn has_commands(&self, thread: &str) -> bool {
        self.commands.iter().any(|(owner, _)| owner == thread)
    }

    /// Takes in Codex's own list of a thread's terminals.
    pub fn keep_listed(&mut self, thread: &str, listing: &Value) {
        let is_listed = |item: &str| listing["data"].list().iter().any(|terminal| terminal["itemId"] == item);
        self.commands.retain(|(owner, item)| owner != thread || is_listed(item));
    }

    /// A subagent's commands are ended once it has stopped, so that it can start no more.
    pub fn end_all(&mut self) -> Vec<Call> {
        let mut calls = Vec::new();
        for (thread, subagent) in self.subagents.iter_mut().filter(|(_, subagent)| !subagent.resting) {
            subagent.stopping = true;
            calls.extend(subagent.interrupt(thread));
        }
        let owners: HashSet<_> = self.commands.iter().map(|(thread, _)| thread.clone()).collect();
        calls.extend(owners.iter().map(|thread| self.end_commands(thread)));
        calls
    }

    fn end_commands(&mut self, thread: &str) -> Call {
        self.commands.retain(|(owner, _)| owner != thread);
        ("thread/backgroundTerminals/clean", json!({"threadId": thread}))
    }

    /// Which of a turn's commands run on is known only at its end.
    pub fn change(&mut self, in_turn: bool) -> Option<Event> {
        let commands = self.commands.len() + usize::from(self.goal);
        let commands = if in_turn { commands.min(self.reported.0) } else { commands };
        let subagents = self.subagents.values().filter(|subagent| !subagent.resting).count();
        let before = std::mem::replace(&mut self.reported, (commands, subagents));
        (before != self.reported).then_some(Event::Background { commands, subagents })
    }
}

impl Subagent {
    fn interrupt(&self, thread: &str) -> Option<Call> {
        let turn = self.turn.as_ref().filter(|_| self.stopping)?;
        Some(("turn/interrupt", json!({"threadId": thread, "turnId": turn})))
    }
}
