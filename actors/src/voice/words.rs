//! What the voice says of its own accord, and the little that it makes of what it hears.

/// They promise nothing, because they are said before the transcript is in.
pub const ACKNOWLEDGMENTS: [&str; 4] = ["Right, I'm on it.", "Okay, just a moment.", "Let me see.", "All right."];
pub const STEERED: [&str; 2] = ["Noted.", "I'll work that in."];
pub const STOPPED: &str = "I've stopped.";
pub const DONE: &str = "That's done.";
pub const FAILED: &str = "That didn't work. The reason is on screen.";

const STOP_WORDS: [&str; 3] = ["stop", "cancel", "abort"];
const STOP_FILLERS: [&str; 8] = ["no", "okay", "ok", "please", "now", "that", "it", "wait"];
/// The share of an utterance's words that were just spoken, from which it is the voice's own.
const ECHO_SHARE: f32 = 0.7;

pub fn fixed_lines() -> impl Iterator<Item = &'static str> {
    ACKNOWLEDGMENTS.into_iter().chain(STEERED).chain([STOPPED, DONE, FAILED])
}

/// Not a question, because a spoken yes does not answer it.
pub fn asking(action: &str) -> String {
    format!("I'd like to {action}. Please answer on screen.")
}

/// Nothing but an order to stop. Anything more is a message: work is never stopped on a guess.
pub fn is_bare_stop(text: &str) -> bool {
    let words = words(text);
    words.iter().any(|word| STOP_WORDS.contains(&word.as_str()))
        && words.iter().all(|word| STOP_WORDS.contains(&word.as_str()) || STOP_FILLERS.contains(&word.as_str()))
}

/// Echo cancellation leaves a residue in a live room, and Whisper can read it.
pub fn is_echo(heard: &str, spoken: &str) -> bool {
    let (heard, spoken) = (words(heard), words(spoken));
    !heard.is_empty()
        && heard.iter().filter(|word| spoken.contains(word)).count() as f32 >= ECHO_SHARE * heard.len() as f32
}

fn words(text: &str) -> Vec<String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '\'');
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_stop_stops() {
        for text in ["Stop.", "No, no, stop!", "Cancel that, please."] {
            assert!(is_bare_stop(text), "{text}");
        }
        for text in ["Don't stop.", "Stop the server.", "No.", "Add a cancel button.", ""] {
            assert!(!is_bare_stop(text), "{text}");
        }
    }

    #[test]
    fn an_answer_that_shares_a_few_words_is_no_echo() {
        assert!(is_echo("created the file notes", "I created the file \"notes\"."));
        assert!(!is_echo("Now delete the file again.", "I created the file \"notes\"."));
    }
}
