//! Tells Whisper going round in circles from a person who repeats a word.

use super::ghosts::plain_word;

/// Brisk English is about half of this.
const TOKENS_A_SECOND: f32 = 9.0;
const SPARE_TOKENS: usize = 12;
const FASTEST_WORDS_A_SECOND: f32 = 4.5;
/// People say a word or two again; a longer phrase twice running is more often the model's doing.
const LONG_PHRASE: usize = 3;

pub fn token_cap(seconds: f32) -> usize {
    (seconds * TOKENS_A_SECOND) as usize + SPARE_TOKENS
}

/// Whether a repeat in the text is worth a second listen.
pub fn is_suspect(text: &str, seconds: f32) -> bool {
    let words: Vec<String> = text.split_whitespace().map(plain_word).collect();
    let too_many = words.len() as f32 > seconds * FASTEST_WORDS_A_SECOND + 1.0;
    let shortest = if too_many { 1 } else { LONG_PHRASE };
    (shortest..=words.len() / 2).any(|length| words.windows(2 * length).any(|pair| pair[..length] == pair[length..]))
}

/// For a text that ran into the token cap: what came before the loop, and one turn of it.
pub fn first_turn(text: &str) -> String {
    let written: Vec<&str> = text.split_whitespace().collect();
    // The cap may have cut the last word short.
    let words: Vec<String> = written[..written.len().saturating_sub(1)].iter().map(|word| plain_word(word)).collect();
    let first_turn_end = |length: usize| {
        let repeated = (length..words.len()).rev().take_while(|&at| words[at] == words[at - length]).count();
        (repeated >= length).then_some(words.len() - repeated)
    };
    written[..(1..=words.len() / 2).filter_map(first_turn_end).min().unwrap_or(written.len())].join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_person_could_have_said_is_not_suspect() {
        for (text, seconds) in [("No, no, no.", 0.9), ("Five, five.", 1.2), ("Thank you, thank you.", 1.4), ("", 1.0)] {
            assert!(!is_suspect(text, seconds), "{text}");
        }
    }

    #[test]
    fn a_long_phrase_twice_or_more_repeats_than_fit_are_suspect() {
        assert!(is_suspect("Run the tests. Run the tests.", 3.0));
        assert!(is_suspect("Stop stop stop stop stop stop stop", 0.8));
    }

    #[test]
    fn a_loop_is_cut_to_one_turn() {
        assert_eq!(first_turn("Now run the tests. Run the tests. Run the tests. Run th"), "Now run the tests.");
        assert_eq!(first_turn("No, no, leave it as it is"), "No, no, leave it as it is");
    }
}
