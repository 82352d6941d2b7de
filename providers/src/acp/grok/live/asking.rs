//! Grok's own requests: questions, a plan to approve, and the forms of MCP servers.

use serde_json::{Value, json};
use tandem_protocol::{Body, Decision, PermissionRequest, Question, Response};

use crate::acp::live::Agent;
use crate::dialect::{Loose, Output};
use crate::{form, shown};

/// How Grok names the call, when a resumed session asks again about a plan that was left open. No turn runs then.
const ASKED_AGAIN: &str = "exit-plan-mode-resume-";

pub fn is_asked_again(tool: &str) -> bool {
    tool.starts_with(ASKED_AGAIN)
}

/// The person has gone on without deciding on that plan. Any result would start a turn in their name.
pub fn is_overtaken(agent: &Agent) -> bool {
    !agent.profile.plan || agent.turn.is_some() || !agent.held.is_empty()
}

/// Returns whether the request is one of these.
pub fn ask(agent: &mut Agent, call: &Value, method: &str, params: &Value, out: &mut Output) -> bool {
    match method {
        "_x.ai/ask_user_question" => {
            let questions = params["questions"].list().iter().map(question).collect();
            agent.ask(
                call,
                params,
                Body::Question { questions },
                |params, response| Ok(answers(params, response)),
                out,
            );
        }
        "_x.ai/exit_plan_mode" if is_asked_again(params["toolCallId"].text()) && is_overtaken(agent) => return false,
        "_x.ai/exit_plan_mode" => {
            let body = match params["planContent"].as_str().filter(|plan| !plan.trim().is_empty()) {
                Some(plan) => Body::Plan { text: plan.to_owned() },
                None => {
                    let [action, detail] =
                        ["leave plan mode and start work", "Grok has written no plan."].map(Into::into);
                    Body::Permission(PermissionRequest { action, detail, reason: None, always: None })
                }
            };
            agent.ask(call, params, body, |_, response| Ok(verdict(response)), out);
        }
        "_x.ai/mcp/elicit" => {
            let body = match form::questions(params) {
                Some(questions) if !questions.is_empty() => Body::Question { questions },
                None if params["mode"] != "url" => return false,
                _ => {
                    let action = format!("have your consent for the MCP server {}", params["serverName"].text());
                    let detail = format!("{}\n{}", params["message"].text(), params["url"].text()).trim().to_owned();
                    Body::Permission(PermissionRequest { action, detail, reason: None, always: None })
                }
            };
            agent.ask(call, params, body, filled, out);
        }
        _ => return false,
    }
    true
}

fn question(asked: &Value) -> Question {
    Question { multiple: asked["multiSelect"] == true, ..shown::question(&asked["question"], &asked["options"]) }
}

fn answers(params: &Value, response: Option<&Response>) -> Value {
    let Some(Response::Answers(given)) = response else { return json!({"outcome": "cancelled"}) };
    let questions = params["questions"].list().iter().map(|asked| asked["question"].text());
    json!({"outcome": "accepted", "answers": questions.zip(given.iter().map(|one| json!(one))).collect::<Value>()})
}

/// "cancelled" stays in plan mode, where "abandoned" would leave it with no plan approved.
fn verdict(response: Option<&Response>) -> Value {
    match response {
        Some(Response::Decide(Decision::Allow | Decision::Always)) => json!({"outcome": "approved"}),
        Some(Response::Revise(changes)) => json!({"outcome": "cancelled", "feedback": changes}),
        _ => json!({"outcome": "cancelled"}),
    }
}

fn filled(params: &Value, response: Option<&Response>) -> Result<Value, Body> {
    Ok(match response {
        Some(Response::Answers(given)) => {
            let content = form::content(params, given).map_err(|questions| Body::Question { questions })?;
            json!({"outcome": "accept", "content": content})
        }
        Some(Response::Decide(Decision::Allow | Decision::Always)) => json!({"outcome": "accept", "content": {}}),
        Some(_) => json!({"outcome": "decline"}),
        None => json!({"outcome": "cancel"}),
    })
}
