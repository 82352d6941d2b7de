//! What Grok runs on with outside a turn: commands, scheduled prompts and subagents.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::Event;
use crate::dialect::Loose;

#[derive(Default)]
pub struct Background {
    commands: BTreeSet<String>,
    schedules: BTreeSet<String>,
    subagents: BTreeSet<String>,
    /// A subagent has ended, and the turn that this starts has not begun.
    is_waking: bool,
    /// Grok starts a turn to tell the model that these have ended, even though it was the person who ended them.
    stopped: BTreeSet<String>,
    told: (usize, usize),
}

impl Background {
    pub fn hear(&mut self, update: &Value) {
        let [task, subagent] = ["task_id", "subagent_id"].map(|field| update[field].text());
        match update["sessionUpdate"].text() {
            "task_backgrounded" => _ = self.commands.insert(task.to_owned()),
            "task_completed" => _ = self.commands.remove(update["task_snapshot"]["task_id"].text()),
            "background_tasks" => {
                let running = update["tasks"].list().iter().filter(|task| task["status"] == "running");
                self.commands = running.map(|task| task["task_id"].text().to_owned()).collect();
            }
            "scheduled_task_created" => _ = self.schedules.insert(task.to_owned()),
            "scheduled_task_deleted" => _ = self.schedules.remove(task),
            "subagent_spawned" => _ = self.subagents.insert(subagent.to_owned()),
            "subagent_finished" => {
                self.subagents.remove(subagent);
                self.is_waking |= update["will_wake"] == true && !self.stopped.contains(subagent);
            }
            _ => {}
        }
    }

    pub fn has_subagents(&self) -> bool {
        !self.subagents.is_empty()
    }

    /// Returns whether the turn is only about work that was stopped.
    pub fn woke(&mut self, turn: &str) -> bool {
        self.is_waking = false;
        turn.split_once("-completed-").is_some_and(|(_, work)| self.stopped.remove(work))
    }

    pub fn turn_ended(&mut self) {
        self.is_waking = false;
    }

    /// The extensions to call, with their parameters.
    pub fn stop(&mut self) -> Vec<(&'static str, Value)> {
        self.is_waking = false;
        self.stopped = &self.commands | &self.subagents;
        let commands = self.commands.iter().map(|id| ("task/kill", json!({"taskId": id, "source": "teardown"})));
        let schedules = self.schedules.iter().map(|id| ("scheduler/delete", json!({"taskId": id})));
        let subagents = self.subagents.iter().map(|id| ("subagent/cancel", json!({"subagentId": id})));
        commands.chain(schedules).chain(subagents).collect()
    }

    pub fn change(&mut self) -> Option<Event> {
        let commands = self.commands.len() + self.schedules.len();
        let subagents = self.subagents.len() + usize::from(self.is_waking);
        let told = std::mem::replace(&mut self.told, (commands, subagents));
        (told != self.told).then_some(Event::Background { commands, subagents })
    }
}
