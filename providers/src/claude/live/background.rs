//! Commands, subagents and schedules that run on outside a turn.

use std::collections::HashMap;

use serde_json::Value;

use crate::Event;
use crate::dialect::Loose;

#[derive(Default)]
pub struct Background {
    running: HashMap<String, Task>,
    /// Those whose end is about to start a turn.
    ended: HashMap<String, Task>,
    /// Prompts that the process will send itself later, as with `/loop`.
    schedules: usize,
    reported: (usize, usize),
}

#[derive(Clone, Copy)]
struct Task {
    is_subagent: bool,
    /// A subagent started it, and is the one to hear of its end.
    is_nested: bool,
}

impl Background {
    pub fn hear(&mut self, frame: &Value) {
        match frame["subtype"].text() {
            "background_tasks_changed" => {
                let task = |task: &Value| {
                    let is_subagent = ["local_agent", "local_workflow"].contains(&task["task_type"].text());
                    let is_nested = task["parent_task_id"].is_string();
                    (task["task_id"].text().to_owned(), Task { is_subagent, is_nested })
                };
                self.running = frame["tasks"].list().iter().filter(|it| it["ambient"] != true).map(task).collect();
            }
            "task_notification" => {
                let ended = self.running.remove_entry(frame["task_id"].text());
                self.ended.extend(ended.filter(|(_, task)| !task.is_nested && frame["status"] != "stopped"));
            }
            "init" => self.ended.clear(),
            "session_state_changed" if frame["state"] == "idle" => self.ended.clear(),
            _ => {}
        }
    }

    pub fn read_schedules(&mut self, at_stop: &Value) {
        self.schedules = at_stop["session_crons"].list().len();
    }

    /// Returns the tasks to stop. Schedules cannot be, but no longer keep the process.
    pub fn end_all(&mut self) -> Vec<String> {
        self.ended.clear();
        self.schedules = 0;
        self.running.keys().cloned().collect()
    }

    pub fn change(&mut self) -> Option<Event> {
        let subagents = self.running.values().chain(self.ended.values()).filter(|task| task.is_subagent).count();
        let commands = self.running.len() + self.ended.len() + self.schedules - subagents;
        let before = std::mem::replace(&mut self.reported, (commands, subagents));
        (before != self.reported).then_some(Event::Background { commands, subagents })
    }
}
