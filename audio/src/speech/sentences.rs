//! Splits text into pieces that render quickly, so that the first can play while the next is made.

const MAX_CHARS: usize = 160;
const ABBREVIATIONS: [&str; 7] = ["e.g.", "i.e.", "vs.", "mr.", "mrs.", "ms.", "dr."];

/// Whole sentences; a long one is split at a comma, or else between words. Only white space is lost.
pub fn sentences(text: &str) -> Vec<String> {
    let mut pieces = Vec::new();
    for sentence in text.lines().flat_map(whole_sentences) {
        let mut rest = sentence.as_str();
        while let Some((limit, _)) = rest.char_indices().nth(MAX_CHARS) {
            let head = &rest[..limit];
            let clause_end = [", ", "; ", ": "].into_iter().filter_map(|mark| head.rfind(mark)).max();
            let end = clause_end.map(|mark| mark + 1).or_else(|| head.rfind(' ')).unwrap_or(limit);
            pieces.push(rest[..end].to_owned());
            rest = rest[end..].trim_start();
        }
        pieces.push(rest.to_owned());
    }
    pieces
}

pub(super) fn whole_sentences(text: &str) -> Vec<String> {
    let words: Vec<&str> = text.split_whitespace().collect();
    words.split_inclusive(|word| ends_sentence(word)).map(|sentence| sentence.join(" ")).collect()
}

pub(super) fn ends_sentence(word: &str) -> bool {
    let word = word.trim_matches(['"', '\'', '”', '’', '(', ')']);
    word.ends_with(['.', '!', '?', '…', '。']) && !ABBREVIATIONS.contains(&word.to_lowercase().as_str())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn file_names_versions_and_abbreviations_do_not_end_a_sentence() {
        let pieces = sentences("I changed main.rs for 1.2, e.g. the parser. Is it \"done?\" Yes\n\nNext");
        assert_eq!(pieces, ["I changed main.rs for 1.2, e.g. the parser.", "Is it \"done?\"", "Yes", "Next"]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn pieces_are_short_and_lose_nothing(text in "([a-zé漢]{0,200}[.,;]?[ \n]{0,2}){0,12}") {
            let pieces = sentences(&text);
            prop_assert!(pieces.iter().all(|piece| (1..=MAX_CHARS).contains(&piece.chars().count())));
            prop_assert_eq!(pieces.concat().replace(' ', ""), text.replace([' ', '\n'], ""));
        }
    }
}
