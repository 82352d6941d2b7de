//! Markdown as a flat list of blocks. It keeps every word, whatever the text looks like, and grows by appending.

mod link;
mod parse;
#[cfg(test)]
mod tests;
mod view;

use pulldown_cmark::Alignment;

pub use link::Link;
pub use view::as_code;

#[derive(Debug, Default)]
pub struct Document {
    blocks: Vec<Block>,
    /// How many of the blocks no further text can change.
    settled: usize,
    /// The source of the others.
    tail: String,
    source_len: usize,
}

impl Document {
    pub fn push(&mut self, more: &str) {
        self.tail.push_str(more);
        self.source_len += more.len();
        let parsed = parse::parse(&self.tail);
        self.blocks.truncate(self.settled);
        self.blocks.extend(parsed.blocks);
        self.settled += parsed.settled_blocks;
        self.tail.drain(..parsed.settled_bytes);
    }

    pub fn source_len(&self) -> usize {
        self.source_len
    }
}

#[derive(Debug, PartialEq)]
struct Block {
    /// The quotes and list items that it is in, outermost first.
    nesting: Vec<Nest>,
    content: Content,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Nest {
    Quote,
    Bullet,
    Number(u64),
    Task {
        done: bool,
    },
    /// A list item whose marker an earlier block carries.
    Indent,
}

#[derive(Debug, PartialEq)]
enum Content {
    Paragraph(Vec<Run>),
    Heading(u8, Vec<Run>),
    Code {
        language: String,
        code: String,
    },
    /// The first row is the header.
    Table {
        columns: Vec<Alignment>,
        rows: Vec<Vec<Vec<Run>>>,
    },
    Rule,
}

/// A stretch of text in one style.
#[derive(Debug, PartialEq)]
struct Run {
    text: String,
    marks: Marks,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Marks {
    bold: bool,
    italic: bool,
    struck: bool,
    code: bool,
    link: Option<Link>,
}
