//! How things that several providers report are put in a thread.

use serde_json::Value;
use tandem_protocol::{Body, Choice, Question};

use crate::dialect::Loose;

/// The thread keeps this much of a tool's output; the model and the provider's record have all of it.
const MAX_OUTPUT_BYTES: usize = 32 << 10;

const MAX_LINE_CHARS: usize = 200;

/// The note for a compaction, with its tokens before and after.
pub fn compacted(before: Option<u64>, after: Option<u64>) -> Body {
    let sizes = before.zip(after).map(|(before, after)| format!(", from {before} to {after} tokens"));
    Body::Note { text: format!("The conversation was compacted{}.", sizes.unwrap_or_default()) }
}

/// The start of a text on one line, for a list.
pub fn line(text: &str) -> String {
    let words = text.split_whitespace().flat_map(|word| std::iter::once(' ').chain(word.chars()));
    words.skip(1).take(MAX_LINE_CHARS).collect()
}

/// A tool's output as the thread shows it: both ends of a long one, without colour codes.
pub fn output(output: &str) -> String {
    let plain = |text: &str| console::strip_ansi_codes(text).trim_end().to_owned();
    if output.len() <= MAX_OUTPUT_BYTES {
        return plain(output);
    }
    let head = output.floor_char_boundary(MAX_OUTPUT_BYTES / 2);
    let tail = output.ceil_char_boundary(output.len() - MAX_OUTPUT_BYTES / 2);
    format!("{}\n… {} bytes left out …\n{}", plain(&output[..head]), tail - head, plain(&output[tail..]))
}

/// A tool's arguments, a line each.
pub fn arguments(arguments: &Value) -> String {
    let line = |(name, value): (&String, &Value)| match value {
        Value::String(text) => format!("{name}: {text}"),
        other => format!("{name}: {other}"),
    };
    arguments.as_object().into_iter().flatten().map(line).collect::<Vec<_>>().join("\n")
}

/// Each option is a label, or has a `label`, a `description` and perhaps a `preview`.
pub fn question(text: &Value, options: &Value) -> Question {
    let choice = |option: &Value| Choice {
        label: option.as_str().unwrap_or(option["label"].text()).to_owned(),
        description: option["description"].text().to_owned(),
        preview: option["preview"].text().to_owned(),
    };
    Question { text: text.text().to_owned(), options: options.list().iter().map(choice).collect(), multiple: false }
}

/// A plan's name, from its id.
pub fn title(plan: &str) -> String {
    let (first, rest) = plan.split_at(plan.ceil_char_boundary(1));
    first.to_uppercase() + &rest.replace('_', " ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn long_output_keeps_both_ends_and_loses_its_colours() {
        let shown = output(&format!("\x1b[31mfirst\x1b[0m{}last", "é".repeat(MAX_OUTPUT_BYTES)));
        assert!(shown.starts_with("firsté") && shown.ends_with("élast") && shown.contains("bytes left out"));
        assert!(shown.len() < MAX_OUTPUT_BYTES + 100);
    }
}
