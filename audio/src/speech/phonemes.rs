//! Text to IPA, by espeak-ng. That is under the GPL, so it runs as a program of its own.

use std::io::ErrorKind;
use std::process::Command;

use tandem_protocol::{Outcome, Problem};

/// The voices were trained with these, and take their pauses and tune from them.
const PUNCTUATION: [char; 6] = ['.', ',', '?', '!', ':', ';'];
const INSTALL: &str = if cfg!(target_os = "macos") {
    "Install it with `brew install espeak-ng`, or run `tandem settings set voice system`."
} else {
    "Install it with `sudo apt install espeak-ng`."
};

/// Why the Piper voices cannot speak on this machine, if they cannot.
pub fn phonemizer_problem() -> Option<Problem> {
    phonemes("a", "en").err()
}

/// espeak-ng drops punctuation, so it is given a clause at a time and each mark is put back.
pub fn phonemes(text: &str, voice: &str) -> Outcome<String> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let mut clauses = Vec::new();
    for clause in words.split_inclusive(|word| word.ends_with(PUNCTUATION)).map(|words| words.join(" ")) {
        let spoken =
            super::feed(Command::new("espeak-ng").args(["-q", "--ipa", "-b", "1", "--stdin", "-v", voice]), &clause);
        let spoken = spoken.map_err(|error| match error.kind() {
            ErrorKind::NotFound => Problem::new("The voice needs espeak-ng, which is not installed.", INSTALL),
            _ => Problem::new(format!("The voice needs espeak-ng, which failed: {error}."), INSTALL),
        })?;
        let mut spoken = without_language_marks(&spoken);
        if !spoken.is_empty() {
            spoken.extend(clause.chars().last().filter(|last| PUNCTUATION.contains(last)));
            clauses.push(spoken);
        }
    }
    Ok(clauses.join(" "))
}

/// A foreign word comes back as `(el)…(en)`.
fn without_language_marks(ipa: &str) -> String {
    let outside: String = ipa.split(['(', ')']).step_by(2).collect();
    outside.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn language_marks_and_line_breaks_are_not_phonemes() {
        assert_eq!(without_language_marks(" sˈeɪ (el)ˈalfa(en)\n nˈaʊ\n"), "sˈeɪ ˈalfa nˈaʊ");
    }
}
