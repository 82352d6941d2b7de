//! Grok's own requests: questions, and a plan to approve.

use serde_json::{Value, json};
use tandem_protocol::{Body, Choice, Decision, Question, Response};

use crate::acp::live::Agent;
use crate::dialect::{Loose, Output};

/// Returns whether the request is one of these.
pub fn ask(agent: &mut Agent, call: &Value, method: &str, params: &Value, out: &mut Output) -> bool {
    match method {
        "_x.ai/ask_user_question" => {
            let questions = params["questions"].list().iter().map(question).collect();
            agent.ask(call, params, Body::Question { questions }, answers, out);
        }
        "_x.ai/exit_plan_mode" => {
            let plan = params["planContent"].as_str().filter(|plan| !plan.trim().is_empty());
            let text = plan.unwrap_or("Grok has written no plan down, and asks to start work.").to_owned();
            agent.ask(call, params, Body::Plan { text }, verdict, out);
        }
        _ => return false,
    }
    true
}

fn question(asked: &Value) -> Question {
    let choice =
        |one: &Value| Choice { label: one["label"].text().into(), description: one["description"].text().into() };
    let options = asked["options"].list().iter().map(choice).collect();
    Question { text: asked["question"].text().to_owned(), options, multiple: asked["multiSelect"] == true }
}

fn answers(params: &Value, response: Option<&Response>) -> Value {
    let Some(Response::Answers(given)) = response else { return json!({"outcome": "cancelled"}) };
    let questions = params["questions"].list().iter().map(|asked| asked["question"].text());
    json!({"outcome": "accepted", "answers": questions.zip(given.iter().map(|one| json!(one))).collect::<Value>()})
}

/// "cancelled" stays in plan mode, where "abandoned" would leave it with no plan approved.
fn verdict(_: &Value, response: Option<&Response>) -> Value {
    match response {
        Some(Response::Decide(Decision::Allow | Decision::Always)) => json!({"outcome": "approved"}),
        Some(Response::Revise(changes)) => json!({"outcome": "cancelled", "feedback": changes}),
        _ => json!({"outcome": "cancelled"}),
    }
}
