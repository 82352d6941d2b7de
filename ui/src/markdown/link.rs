use std::ops::Range;

use tandem_protocol::{Explain, Outcome};

const WEB: [&str; 2] = ["https://", "http://"];

/// An address that is safe to hand to the system: a web page or an e-mail, never a file or a program.
#[derive(Clone, Debug, PartialEq)]
pub struct Link(String);

impl Link {
    pub(super) fn checked(address: &str) -> Option<Self> {
        let has = |scheme: &str| address.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme));
        let visible = !address.contains(|letter: char| letter.is_control() || letter.is_whitespace());
        (visible && (WEB.into_iter().any(has) || has("mailto:"))).then(|| Self(address.to_owned()))
    }

    pub fn open(&self) -> Outcome<()> {
        open::that_detached(&self.0).explain(format_args!("Could not open {}", self.0), "Set a default browser.")
    }
}

/// The first web address in plain text, without the punctuation that follows it.
pub(super) fn find_address(text: &str) -> Option<Range<usize>> {
    let mut starts = text.match_indices("http").map(|(start, _)| start);
    let start = starts.find(|&start| WEB.iter().any(|scheme| text[start..].starts_with(scheme)))?;
    let word = text[start..].split(|letter: char| letter.is_whitespace() || "<>\"".contains(letter)).next()?;
    let trailing = |letter| ".,;:!?']".contains(letter) || (letter == ')' && !word.contains('('));
    Some(start..start + word.trim_end_matches(trailing).len())
}
