//! How a turn ended.

use jiff::{Timestamp, ToSpan, ZonedDateTime, civil};
use serde_json::Value;
use tandem_protocol::Provider;

use crate::dialect::Loose;
use crate::{Failure, TurnEnd};

/// `resets_at` is from the limits that Codex last reported.
pub fn read(turn: &Value, resets_at: Option<Timestamp>) -> TurnEnd {
    let (words, info) = (turn["error"]["message"].text(), &turn["error"]["codexErrorInfo"]);
    let failure = match (turn["status"].text(), info.text()) {
        ("completed", _) => return TurnEnd::Completed,
        ("interrupted", _) => return TurnEnd::Stopped,
        (_, "unauthorized") => Failure::SignIn,
        (_, "internalServerError" | "serverOverloaded") => Failure::Server,
        (_, "contextWindowExceeded") => Failure::TooLong,
        (_, "modelNotFound") => Failure::Model,
        (_, limit) if limit.ends_with("LimitExceeded") => Failure::Limit { resets_at: None },
        _ => Failure::of_status(info.as_object().and_then(|info| info.values().next()?["httpStatusCode"].as_u64())),
    };
    let failure = match failure {
        Failure::Limit { .. } => {
            let now = ZonedDateTime::now();
            let resets_at = resets_at.filter(|reset| *reset > now.timestamp());
            Failure::Limit { resets_at: resets_at.or_else(|| named_time(words, &now)) }
        }
        other => other,
    };
    failure.ends_turn(Provider::Codex, words)
}

/// The end of the minute in "try again at 8:06 AM." or "Try again at Jan 5th, 2027 8:06 AM."
fn named_time(words: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    let time = words.rsplit_once("again at ")?.1.trim_end_matches('.');
    let time = ["st,", "nd,", "rd,", "th,"].iter().fold(time.to_owned(), |time, suffix| time.replace(suffix, ""));
    let today = || civil::Time::strptime("%I:%M %p", &time).map(|time| now.date().to_datetime(time));
    let time = civil::DateTime::strptime("%b %d %Y %I:%M %p", &time).or_else(|_| today()).ok()?;
    time.to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp().checked_add(1.minute()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reset_is_read_from_the_words_in_local_time() {
        let now: ZonedDateTime = "2027-01-04T06:00+02:00[+02:00]".parse().unwrap();
        let read = |words| named_time(words, &now).map(|time| time.to_string());
        assert_eq!(read("Upgrade or try again at 8:06 PM.").unwrap(), "2027-01-04T18:07:00Z");
        assert_eq!(read("Try again at Feb 2nd, 2027 12:30 AM.").unwrap(), "2027-02-01T22:31:00Z");
        assert_eq!(read("Try again later."), None);
    }
}
