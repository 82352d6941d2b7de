//! Chooses what to say aloud of an agent's answer. The whole answer is on screen.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::sentences::{ends_sentence, sentences, whole_sentences};

/// An answer up to this long is said whole. Of a longer one, no more than this is said.
const MAX_CHARS: usize = 300;
const OPENING_SENTENCES: usize = 3;
/// Inline code longer than this is not a name.
const MAX_CODE_CHARS: usize = 60;
const MORE: &str = "The rest is on screen.";
const ALL: &str = "The answer is on screen.";

pub fn speakable(markdown: &str) -> String {
    let Prose { blocks, left_out } = prose(markdown);
    let all: Vec<String> = blocks.iter().flat_map(|block| whole_sentences(block)).collect();
    let whole = all.join(" ");
    if !left_out && whole.chars().count() <= MAX_CHARS {
        return whole;
    }
    let Some(first) = all.first() else { return ALL.to_owned() };
    let mut opening = if first.chars().count() > MAX_CHARS { closed(&sentences(first)[0]) } else { first.clone() };
    for next in all.iter().take(OPENING_SENTENCES).skip(1) {
        if first.chars().count() > MAX_CHARS || opening.chars().count() + next.chars().count() >= MAX_CHARS {
            break;
        }
        opening = format!("{opening} {next}");
    }
    format!("{} {MORE}", closed(&opening))
}

struct Prose {
    /// Paragraphs and list items.
    blocks: Vec<String>,
    /// There is code or a table too.
    left_out: bool,
}

fn prose(markdown: &str) -> Prose {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let (mut text, mut headings) = (String::new(), String::new());
    let (mut left_out, mut in_heading) = (false, false);
    let mut events = Parser::new_ext(markdown, options);
    while let Some(event) = events.next() {
        let said = if in_heading { &mut headings } else { &mut text };
        match event {
            Event::Start(tag @ (Tag::CodeBlock(_) | Tag::Table(_) | Tag::HtmlBlock | Tag::Image { .. })) => {
                left_out = true;
                let end = Event::End(tag.to_end());
                events.find(|event| *event == end);
            }
            Event::Start(Tag::Heading { .. }) => in_heading = true,
            Event::End(TagEnd::Heading(_)) => {
                said.push('\n');
                in_heading = false;
            }
            Event::Start(Tag::Paragraph | Tag::Item) | Event::End(TagEnd::Paragraph | TagEnd::Item) => said.push('\n'),
            Event::Code(code) if code.chars().count() > MAX_CODE_CHARS && code.contains(' ') => {
                left_out = true;
                said.push_str("some code");
            }
            Event::Text(words) | Event::Code(words) => said.push_str(&words),
            Event::SoftBreak | Event::HardBreak => said.push(' '),
            _ => {}
        }
    }

    // A heading only labels the prose, if there is any.
    let text = if text.trim().is_empty() { headings } else { text };
    let lines = text.lines().map(|line| line.split_whitespace().filter_map(spoken_word).collect::<Vec<_>>().join(" "));
    let mut blocks: Vec<String> = lines.filter(|line| line.contains(char::is_alphanumeric)).collect();
    let last = blocks.len().saturating_sub(1);
    blocks[..last].iter_mut().filter(|block| !block.ends_with(':')).for_each(|block| *block = closed(block));
    Prose { blocks, left_out }
}

fn spoken_word(word: &str) -> Option<String> {
    let core =
        word.trim_start_matches(['(', '"', '\'']).trim_end_matches(['.', ',', ';', ':', '!', '?', ')', '"', '\'']);
    let spoken = if core.contains("://") || core.starts_with("www.") { "a link" } else { file_name(core) };
    let word = word.replacen(core, spoken, 1).replace('_', " ");
    // Stray marks, arrows and emoji would be read out by name.
    let is_symbol =
        |letter| matches!(letter, '*' | '`' | '|' | '~' | '\u{2190}'..='\u{2BFF}' | '\u{FE0F}' | '\u{1F000}'..);
    let word = word.replace(is_symbol, "");
    Some(word.trim().to_owned()).filter(|word| !word.trim_matches('#').is_empty())
}

/// The last part of a path, less any line number. Other words, "and/or" and dates stay as they are.
fn file_name(word: &str) -> &str {
    let last = word.trim_end_matches('/').rsplit('/').next().unwrap_or(word);
    let is_path = word.starts_with(['/', '~', '.']) || word.ends_with('/') || word.matches('/').count() > 1;
    if !word.contains(char::is_alphabetic) || !(is_path || last.contains('.')) {
        return word;
    }
    last.split_once(':').filter(|(_, line)| line.starts_with(char::is_numeric)).map_or(last, |(name, _)| name)
}

fn closed(text: &str) -> String {
    let is_closed = text.rsplit(' ').next().is_some_and(ends_sentence);
    if is_closed { text.to_owned() } else { format!("{}.", text.trim_end_matches([',', ';', ':'])) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_answer_is_said_as_it_is_without_its_marks() {
        for (answer, said) in [
            ("Done. All 12 tests pass", "Done. All 12 tests pass"),
            ("## Result\n\nIt **works** now ✅", "It works now"),
            ("# Done", "Done"),
            ("See `/home/me/src/main.rs:12`, and/or docs/a.md.", "See main.rs, and/or a.md."),
            ("Read [the guide](https://example.com) or https://example.com/a.", "Read the guide or a link."),
            ("Two things:\n- `read_file` is new\n- 3/4 pass", "Two things: read file is new. 3/4 pass"),
            (" \n", ""),
        ] {
            assert_eq!(speakable(answer), said);
        }
    }

    #[test]
    fn code_and_tables_are_left_on_screen() {
        assert_eq!(speakable("Run this:\n```sh\nrm -r x\n```"), format!("Run this. {MORE}"));
        assert_eq!(speakable("| a | b |\n|---|---|\n| 1 | 2 |"), ALL);
    }

    #[test]
    fn a_long_answer_gives_its_opening() {
        assert_eq!(speakable(&"One. Two. Three. Four. ".repeat(20)), format!("One. Two. Three. {MORE}"));
        let endless = speakable(&"and on ".repeat(500));
        assert!(endless.len() < MAX_CHARS && endless.ends_with(MORE), "{endless}");
    }
}
