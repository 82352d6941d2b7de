//! The person's custom prompts: `prompts/NAME.md` in Codex's home.

use std::collections::HashMap;
use std::fs;

#[derive(Default)]
pub struct SavedPrompts(HashMap<String, String>);

impl SavedPrompts {
    pub fn load() -> Self {
        let read = |file: fs::DirEntry| {
            let name = file.file_name().to_str()?.strip_suffix(".md")?.to_owned();
            let text = fs::read_to_string(file.path()).ok()?.replace("\r\n", "\n");
            let after_front_matter = text.strip_prefix("---").and_then(|rest| Some(rest.split_once("\n---\n")?.1));
            Some((name, after_front_matter.unwrap_or(&text).trim().to_owned()))
        };
        Self(
            fs::read_dir(crate::codex::home().join("prompts"))
                .into_iter()
                .flatten()
                .flatten()
                .filter_map(read)
                .collect(),
        )
    }

    /// The text for `/NAME` or `/prompts:NAME`, if there is one; or else the name in it that has no value.
    pub fn expand(&self, command: &str, arguments: &str) -> Option<Result<String, String>> {
        Some(fill(self.0.get(command.strip_prefix("prompts:").unwrap_or(command))?, arguments))
    }
}

/// Fills in `$1` to `$9`, `$ARGUMENTS`, `$NAME` from `NAME=value`, and `$$`.
/// Arguments that have no place follow the text.
fn fill(template: &str, arguments: &str) -> Result<String, String> {
    let words = shlex::split(arguments).unwrap_or_else(|| arguments.split_whitespace().map(str::to_owned).collect());
    let (mut filled, mut rest, mut placed) = (String::new(), template, false);
    while let Some((text, after)) = rest.split_once('$') {
        let in_name = |letter: char| letter.is_ascii_uppercase() || letter.is_ascii_digit() || letter == '_';
        let length = match after.bytes().next() {
            Some(b'$' | b'1'..=b'9') => 1,
            Some(b'A'..=b'Z') => after.find(|letter| !in_name(letter)).unwrap_or(after.len()),
            _ => 0,
        };
        let name;
        (name, rest) = after.split_at(length);
        filled += text;
        filled += match name {
            "" | "$" => "$",
            "ARGUMENTS" => arguments,
            _ if let Ok(number) = name.parse::<usize>() => words.get(number - 1).map_or("", String::as_str),
            _ => words.iter().find_map(|word| word.strip_prefix(name)?.strip_prefix('=')).ok_or(name)?,
        };
        placed |= !matches!(name, "" | "$");
    }
    Ok(if placed || arguments.is_empty() { filled + rest } else { format!("{filled}{rest}\n\n{arguments}") })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn each_kind_of_place_is_filled() {
        assert_eq!(fill("$2, $1$3 $$5 $x $FILE.", "a 'b c' $$ FILE=d").unwrap(), "b c, a$$ $5 $x d.");
        assert_eq!(fill("Fix $FILE", "FILES=a"), Err("FILE".into()));
        assert_eq!(fill("Fix it", "now").unwrap(), "Fix it\n\nnow");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn arguments_are_never_filled_in_themselves(text in "[$A1é '\"]{0,12}", arguments in "[$A1é '\"=]{0,12}") {
            let template = format!("{} $ARGUMENTS", text.replace('$', "$$"));
            prop_assert_eq!(fill(&template, &arguments), Ok(format!("{text} {arguments}")));
        }
    }
}
