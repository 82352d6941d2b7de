//! Keeps keys out of the ledger, the log and the list of problems.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::sync::LazyLock;

use regex::Regex;

const SECRET_NAMES: [&str; 4] = ["KEY", "TOKEN", "SECRET", "PASSWORD"];
/// Shorter values are flags and counts, and would match ordinary text.
const MIN_SECRET_CHARS: usize = 8;
const KEY_SHAPES: &str = r"(?-u:\b(?:sk-|xai-|gh[pousr]_|github_pat_|hf_|AKIA|Bearer )[\w\-]{16,})";

static SECRETS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok())))
});

/// Hides the values of the environment's secret variables, and anything shaped like a well-known key.
pub fn redact(text: &str) -> Cow<'_, str> {
    SECRETS.replace_all(text, "[key]")
}

fn pattern(environment: impl Iterator<Item = (String, String)>) -> Regex {
    let is_secret = |(name, value): &(String, String)| {
        value.len() >= MIN_SECRET_CHARS && SECRET_NAMES.iter().any(|word| name.to_uppercase().contains(word))
    };
    let mut choices: Vec<String> = environment.filter(is_secret).map(|(_, value)| regex::escape(&value)).collect();
    choices.sort_by_key(|choice| Reverse(choice.len()));
    choices.push(KEY_SHAPES.to_owned());
    Regex::new(&choices.join("|")).expect("escaped literals make a valid pattern")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_go_and_ordinary_text_stays() {
        let environment = [("MY_API_KEY", "a.b+c/d=e1"), ("MAX_TOKENS", "4096"), ("EDITOR", "task-runner")];
        let secrets = pattern(environment.into_iter().map(|(name, value)| (name.into(), value.into())));
        assert_eq!(
            secrets.replace_all("a.b+c/d=e1 sk-ant-0123456789abcdef 4096 task-runner-with-a-long-name", "[key]"),
            "[key] [key] 4096 task-runner-with-a-long-name"
        );
    }
}
