//! A thread's goal. While one is active, Codex starts turn after turn by itself.

use serde_json::{Value, json};

use super::commands::Meaning;
use crate::dialect::Loose;
use crate::shown;

pub const SET: &str = "thread/goal/set";

pub fn command(arguments: &str) -> Meaning {
    match arguments {
        "" => Meaning::Report("thread/goal/get", json!({}), report),
        "pause" => Meaning::Report(SET, pause(), report),
        "clear" => Meaning::Report("thread/goal/clear", json!({}), report),
        "resume" => Meaning::Pursue("Carry on toward the goal.".into(), json!({"status": "active", "origin": "user"})),
        objective => {
            Meaning::Pursue(objective.into(), json!({"objective": objective, "status": "active", "origin": "user"}))
        }
    }
}

pub fn pause() -> Value {
    json!({"status": "paused", "origin": "user"})
}

/// This and `report` take a reply or a notification that holds the goal.
pub fn is_active(holder: &Value) -> bool {
    holder["goal"]["status"] == "active"
}

pub fn report(holder: &Value) -> String {
    let objective = shown::line(holder["goal"]["objective"].text());
    let state = match holder["goal"]["status"].text() {
        "" => return "There is no goal.".into(),
        "active" => return format!("Goal: {objective}"),
        "complete" => return format!("Goal reached: {objective}"),
        "usageLimited" => "held up by a usage limit",
        "budgetLimited" => "out of tokens",
        state => state,
    };
    format!("Goal {state}: {objective}\n/goal resume takes it up again.")
}
