//! ACP has no field for why a model failed, so each agent's words are read for it.

use serde_json::{Value, json};
use tandem_protocol::Provider;

use crate::dialect::Loose;
use crate::{Failure, TurnEnd, shown};

pub const SIGNED_OUT: i64 = -32000;

/// In the order in which they are looked for.
const SIGNS: [(&[&str], Failure); 5] = [
    (
        &[
            "maximum prompt length",
            "maximum context length",
            "context length",
            "context_length",
            "context size",
            "prompt is too long",
            "too long for",
            "exceeds the maximum number of tokens",
            "contextoverflow",
        ],
        Failure::TooLong,
    ),
    (&["unauthorized", "authenticat", "api key", "providerauth"], Failure::SignIn),
    (&["rate limit", "rate_limit", "too many requests", "quota", "usage limit"], Failure::Limit { resets_at: None }),
    (&["server error", "overloaded", "service unavailable"], Failure::Server),
    (&["model not found", "unknown model"], Failure::Model),
];

/// How a turn ended, from the answer to its prompt.
pub fn ending(provider: Provider, answer: Result<&Value, &Value>) -> TurnEnd {
    match answer.map(|result| result["stopReason"].text()) {
        Ok("cancelled") => TurnEnd::Stopped,
        Ok(_) => TurnEnd::Completed,
        Err(error) => {
            let failure = kind(error);
            let mut problem = failure.problem(provider, &words(error));
            // OpenCode passes on a server's words without its status.
            if failure == Failure::Other && provider != Provider::Grok {
                problem.remedy = format!("Check the network connection, and {provider}'s sign-in and usage limits.");
            }
            TurnEnd::Failed(failure, problem)
        }
    }
}

/// Gemini CLI reports each of its retries as a thought, with the server's error in it.
pub fn retrying(thought: &str) -> Option<String> {
    let (_, report) = thought.strip_prefix("[Retry ")?.split_once("] ")?;
    let (error, _) = report.rsplit_once(". Retrying in ")?;
    Some(shown::line(&words(&json!({"message": error}))))
}

/// For an answer that ended before it was finished.
pub fn cut_short(stop_reason: &str) -> Option<&'static str> {
    match stop_reason {
        "max_tokens" => Some("The answer was cut off at the model's limit."),
        "max_turn_requests" => Some("The agent stopped at its limit of steps for one turn."),
        "refusal" => Some("The model refused to go on."),
        _ => None,
    }
}

pub fn kind(error: &Value) -> Failure {
    let text = error.to_string().to_lowercase();
    let in_words = |lead: &str| {
        text.split(lead).skip(1).find_map(|rest| status(rest.split([' ', ')', ':', ',']).next()?.parse().ok()?))
    };
    let fields = [&error["data"]["http_status"], &error["code"]].into_iter().find_map(|code| status(code.as_u64()?));
    let by_status = Failure::of_status(fields.or_else(|| in_words("status ")).or_else(|| in_words(" (")));
    let by_words = SIGNS.iter().find(|(signs, _)| signs.iter().any(|sign| text.contains(sign)));
    match by_status {
        Failure::Other if error["code"] == SIGNED_OUT => Failure::SignIn,
        Failure::Other => by_words.map_or(Failure::Other, |(_, failure)| *failure),
        known => known,
    }
}

fn status(code: u64) -> Option<u64> {
    (400..600).contains(&code).then_some(code)
}

/// The most telling text in an error. Gemini CLI wraps it in JSON, more than once.
pub fn words(error: &Value) -> String {
    let data = &error["data"];
    let texts = [&data["message"], &data["details"], data, &error["message"]];
    let mut words = texts.into_iter().find_map(Value::as_str).unwrap_or_default().to_owned();
    while let Ok(wrapped) = serde_json::from_str::<Value>(&words)
        && let Some(inner) = wrapped["error"]["message"].as_str()
    {
        words = inner.to_owned();
    }
    words.trim_start_matches("Internal error: ").split("\n\n").next().unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_agents_way_of_failing_is_understood() {
        let wrapped = json!({"error": {"message": json!({"error": {"message": "Slow down"}}).to_string()}}).to_string();
        let limit = Failure::Limit { resets_at: None };
        for (error, failure, said) in [
            (json!({"code": 429, "message": wrapped}), limit, "Slow down"),
            (json!({"code": -32000, "message": "Log in first"}), Failure::SignIn, "Log in first"),
            (json!({"data": "Refused (401): no\n\n  Model: m"}), Failure::SignIn, "Refused (401): no"),
            (json!({"message": "Internal error", "data": {"message": "x", "http_status": 503}}), Failure::Server, "x"),
            (
                json!({"message": "status 400: maximum context length"}),
                Failure::TooLong,
                "status 400: maximum context length",
            ),
            (json!({"message": "Internal error: no quota left"}), limit, "no quota left"),
            (
                json!({"message": "it read (é) 404 files (5000 lines)"}),
                Failure::Other,
                "it read (é) 404 files (5000 lines)",
            ),
            (json!(7), Failure::Other, ""),
        ] {
            assert_eq!((kind(&error), words(&error).as_str()), (failure, said), "{error}");
        }
    }
}
