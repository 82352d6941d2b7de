//! The person's replies to questions and plans. Grok reports them only inside the sentences that it gives its model.

use tandem_protocol::{Body, ToolCall, ToolKind, ToolState};

pub const APPROVED: &str = "Approved.";
const REVISE: &str = "The user wants to revise the plan. The user said:\n";
const PLAN_DECLINED: [&str; 3] = [
    "The user wants to revise the plan. Ask the user what changes",
    "The user does not want to exit plan mode.",
    "The user chose to abandon the plan",
];
const PLAN_APPROVED: &str = "The user approved the plan. Implement the plan in plan.md.";
const ANSWERED: (&str, &str) =
    ("User has answered your questions: ", ". You can now continue with the user's answers in mind.");
const SKIPPED: &str = "User declined to answer";

/// The output and the state of a plan's row.
pub fn to_plan(told: &str) -> Option<(String, ToolState)> {
    match told.strip_prefix(REVISE) {
        Some(changes) => Some((changes.to_owned(), ToolState::Declined)),
        None if told == PLAN_APPROVED => Some((APPROVED.to_owned(), ToolState::Done)),
        None => PLAN_DECLINED.iter().any(|lead| told.starts_with(lead)).then(|| (String::new(), ToolState::Declined)),
    }
}

/// A plan that is decided after a restart has no tool call to answer, so Grok writes a prompt in the person's name.
pub fn late_plan_row(prompt: &str) -> Option<Body> {
    let ((output, state), name) = (to_plan(prompt)?, "Plan".to_owned());
    Some(Body::Tool(ToolCall { kind: ToolKind::Other, name, subject: String::new(), output, state }))
}

/// The output and the state of the questions' row. Grok lists `"QUESTION"="ANSWER"`, and escapes neither.
pub fn to_questions(told: &str, questions: &[&str]) -> Option<(String, ToolState)> {
    if told.starts_with(SKIPPED) {
        return Some((String::new(), ToolState::Declined));
    }
    let pairs = format!("\", {}", told.strip_prefix(ANSWERED.0)?.strip_suffix(ANSWERED.1)?.strip_suffix('"')?);
    let leads: Vec<_> = questions.iter().map(|question| format!("\", \"{question}\"=\"")).collect();
    let answer = |lead: &String| {
        let (_, rest) = pairs.split_once(lead).unwrap_or_default();
        &rest[..leads.iter().filter_map(|next| rest.find(next)).min().unwrap_or(rest.len())]
    };
    Some((leads.iter().map(answer).collect::<Vec<_>>().join("\n"), ToolState::Done))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_follow_their_questions_whatever_the_order_and_the_quotes() {
        let told = format!(r#"{}"Why "é"?"="a", "b", "How?"="so"{}"#, ANSWERED.0, ANSWERED.1);
        let (answers, _) = to_questions(&told, &["How?", "Left out?", r#"Why "é"?"#]).unwrap();
        assert_eq!(answers, "so\n\na\", \"b");
    }
}
