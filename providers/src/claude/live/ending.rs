//! How a turn ended. A failure comes dressed as an answer, and its result has the subtype "success".

use serde_json::Value;
use tandem_protocol::{Problem, Provider};

use crate::claude::{items, usage};
use crate::dialect::{Loose, joined_text};
use crate::{Failure, TurnEnd};

/// The end that this frame announces, if it tells of a failure.
pub fn foretold(frame: &Value) -> Option<TurnEnd> {
    let own = |cause: String, remedy| Some(TurnEnd::Failed(Failure::Other, Problem::new(cause, remedy)));
    let words = || joined_text(&frame["message"]["content"]);
    if items::turns_prompt_away(frame) {
        return own(frame["content"].text().to_owned(), "Change the message, or the hook.");
    }
    if frame["local_command_outcome"]["kind"] == "failed" {
        let command = frame["local_command_run"]["command"].text();
        let cause = format!("/{command} failed: {}.", words().trim_start_matches("Error: ").trim_end_matches('.'));
        return own(cause, "Mend what it reports, then send it again.");
    }
    let failure = match frame["error"].as_str()? {
        "authentication_failed" | "oauth_org_not_allowed" | "cloud_credential_error" => Failure::SignIn,
        "rate_limit" | "billing_error" => {
            Failure::Limit { resets_at: usage::reset(&frame["api_error_params"]["rate_limit_info"]) }
        }
        "overloaded" => Failure::Server,
        "model_not_found" => Failure::Model,
        _ if frame["api_error"] == "prompt_too_long" => Failure::TooLong,
        _ => Failure::of_status(frame["api_error_status"].as_u64()),
    };
    Some(failure.ends_turn(Provider::Claude, &words()))
}

pub fn read(result: &Value, foretold: Option<TurnEnd>) -> TurnEnd {
    let failure = match result["terminal_reason"].text() {
        reason if reason.starts_with("aborted") => return TurnEnd::Stopped,
        "prompt_too_long" | "blocking_limit" => Failure::TooLong,
        _ if let Some(end) = foretold => return end,
        _ if result["is_error"] == true => Failure::of_status(result["api_error_status"].as_u64()),
        _ => return TurnEnd::Completed,
    };
    let errors = || result["errors"].list().iter().map(Loose::text).collect::<Vec<_>>().join(" ");
    failure.ends_turn(Provider::Claude, &result["result"].as_str().map_or_else(errors, str::to_owned))
}
