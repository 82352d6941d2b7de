//! Drops the words that Whisper makes up for a knock or a noisy room.

use super::engine::Transcript;

/// What Whisper learned from the silent ends of subtitled videos.
const GHOSTS: [&str; 14] = [
    "you",
    "the",
    "so",
    "oh",
    "bye",
    "bye bye",
    "the end",
    "thanks",
    "thank you",
    "thank you very much",
    "thank you for watching",
    "thanks for watching",
    "please subscribe",
    "see you next time",
];
const CAPTION_MARKS: [(char, char); 4] = [('[', ']'), ('(', ')'), ('*', '*'), ('♪', '♪')];

const GUESSING: f32 = 0.15;
const DOUBTFUL: f32 = 0.5;
const LIKELY_SILENT: f32 = 0.6;
/// A known ghost needs less evidence against it.
const POSSIBLY_SILENT: f32 = 0.3;
const SHORT_WORDS: usize = 2;

/// The text without captions, or why none of it is believed.
pub fn filter(transcript: &Transcript) -> Result<String, String> {
    let &Transcript { confidence, no_speech, .. } = transcript;
    let text = without_captions(&transcript.text);
    let words: Vec<String> = text.split_whitespace().map(plain_word).filter(|word| !word.is_empty()).collect();
    let why = if words.is_empty() {
        "it has no spoken words"
    } else if confidence < GUESSING {
        "Whisper was guessing"
    } else if GHOSTS.contains(&words.join(" ").as_str()) && (confidence < DOUBTFUL || no_speech > POSSIBLY_SILENT) {
        "Whisper often writes that for noise"
    } else if is_noise(transcript) || (no_speech > LIKELY_SILENT && words.len() <= SHORT_WORDS) {
        "it was probably not speech"
    } else {
        return Ok(text);
    };
    let heard = transcript.text.trim();
    Err(format!("\"{heard}\" was dropped: {why} (confidence {confidence:.2}, no speech {no_speech:.2})."))
}

/// A high no-speech score alone proves nothing: real sentences get one too.
pub fn is_noise(transcript: &Transcript) -> bool {
    transcript.no_speech > LIKELY_SILENT && (transcript.confidence < DOUBTFUL || transcript.capped)
}

pub fn plain_word(word: &str) -> String {
    word.trim_matches(|letter: char| !letter.is_alphanumeric()).to_lowercase()
}

/// A caption begins a word, unlike the bracket in `main()` or the star in `2 * 3`.
fn without_captions(text: &str) -> String {
    let mut words = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let caption = CAPTION_MARKS.iter().find_map(|&(open, close)| {
            let inside = rest.strip_prefix(open).filter(|inside| open != '*' || !inside.starts_with(' '))?;
            inside.split_once(close).map(|(_, after)| after).or((open != '*').then_some(""))
        });
        rest = caption.unwrap_or_else(|| {
            let (word, after) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
            words.push(word);
            after
        });
        rest = rest.trim_start();
    }
    // Subtitles mark a new speaker so.
    words.join(" ").trim_start_matches("- ").trim_start_matches(">> ").to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(text: &str, confidence: f32, no_speech: f32) -> Option<String> {
        filter(&Transcript { text: text.into(), confidence, no_speech, capped: false }).ok()
    }

    #[test]
    fn a_known_ghost_passes_only_when_clearly_spoken() {
        assert_eq!(kept(" Thank you.", 0.8, 0.02).as_deref(), Some("Thank you."));
        assert_eq!(kept(" Thank you.", 0.35, 0.02), None);
        assert_eq!(kept(" Thank you.", 0.8, 0.5), None);
    }

    #[test]
    fn a_sure_sentence_survives_a_high_no_speech_score() {
        assert!(kept("Good morning, how are you?", 0.85, 0.75).is_some());
        assert!(kept("Good morning, how are you?", 0.35, 0.75).is_none());
        assert!(kept("Hmm.", 0.85, 0.75).is_none());
        assert!(kept("Stop.", 0.35, 0.05).is_some());
    }

    #[test]
    fn captions_go_and_code_stays() {
        for caption in [" [BLANK_AUDIO]", "(wind blowing)", "*sigh*", "♪ la la ♪", " ...", "[Music] (clicks", ""] {
            assert_eq!(kept(caption, 0.9, 0.1), None, "{caption}");
        }
        assert_eq!(kept("[Music] Call main() with 2 * 3 * 4", 0.9, 0.1).unwrap(), "Call main() with 2 * 3 * 4");
    }
}
