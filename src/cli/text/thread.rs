use std::path::PathBuf;

use console::style;
use tandem_protocol::{Body, Delivery, Item, ToolState};

use super::{hint, plain};

const TOOL_OUTPUT_LINES: usize = 8;

pub fn item(item: &Item) -> String {
    let mut text = plain(&item.text());
    let label = match &item.body {
        Body::User(message) => style(match message.state {
            Delivery::Queued => "you (queued)",
            Delivery::HandedOver => "you (not read yet)",
            Delivery::Failed => "you (not delivered)",
            Delivery::Withdrawn => "you (withdrawn)",
            Delivery::Read | Delivery::Answered => "you",
        })
        .cyan(),
        Body::Assistant { .. } => style("agent").green(),
        Body::Thinking { .. } => style("thinking").dim(),
        Body::Note { .. } => style("note").dim(),
        Body::Permission(_) | Body::Question { .. } | Body::Plan { .. } => style("needs you").yellow(),
        Body::Error(_) => style("error").red(),
        Body::Tool(call) => {
            if let Some((end, _)) = text.match_indices('\n').nth(TOOL_OUTPUT_LINES) {
                text.replace_range(end.., "\n… (--json has the rest)");
            }
            style(match call.state {
                ToolState::Running => "tool (running)",
                ToolState::Done => "tool",
                ToolState::Failed => "tool (failed)",
                ToolState::Declined => "tool (declined)",
                ToolState::Stopped => "tool (stopped)",
            })
            .dim()
        }
    };
    if let Body::User(message) = &item.body {
        text = with_images(&text, &message.images);
    }
    format!("{}\n  {}\n", label.bold(), text.replace('\n', "\n  "))
}

pub fn queue(items: &[Item]) -> Vec<String> {
    let line = |(item, number): (&Item, usize)| {
        let images = if let Body::User(message) = &item.body { &message.images[..] } else { &[] };
        format!(
            "{} {}",
            style(format!("{number:>2}.")).dim(),
            with_images(&plain(&item.text()), images).replace('\n', "\n    ")
        )
    };
    if items.is_empty() { hint("No message is waiting.") } else { items.iter().zip(1..).map(line).collect() }
}

pub fn with_images(text: &str, images: &[PathBuf]) -> String {
    let images =
        images.iter().map(|image| style(format!("[image {}]", plain(&image.to_string_lossy()))).dim().to_string());
    (!text.is_empty()).then(|| text.to_owned()).into_iter().chain(images).collect::<Vec<_>>().join("\n")
}
