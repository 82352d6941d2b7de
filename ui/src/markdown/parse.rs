//! From pulldown-cmark's events to blocks.

use std::mem::take;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::link::find_address;
use super::{Block, Content, Link, Marks, Nest, Run};

/// Deeper blocks are drawn at this depth, so that room is left for their text.
const MAX_NESTING: usize = 8;

/// Stands in for the colon of `]:` while parsing. A line like `[note]: text` would otherwise be taken for a link
/// definition, which is not shown, and which can change blocks that have settled.
const COLON: char = '\u{1a}';

pub struct Parsed {
    pub blocks: Vec<Block>,
    /// The leading blocks that appended text cannot change, and the length of their source.
    pub settled_blocks: usize,
    pub settled_bytes: usize,
}

pub fn parse(source: &str) -> Parsed {
    let source = source.replace("]:", &format!("]{COLON}"));
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_TASKLISTS;
    let mut builder = Builder { source: &source, ..Builder::default() };
    let (mut depth, mut settled_blocks, mut settled_bytes) = (0, 0, 0);
    for (event, range) in Parser::new_ext(&source, options).into_offset_iter() {
        if depth == 0 && starts_afresh(&source, range.start) {
            (settled_blocks, settled_bytes) = (builder.blocks.len(), range.start);
        }
        depth += i32::from(matches!(event, Event::Start(_))) - i32::from(matches!(event, Event::End(_)));
        builder.take_in(event, range);
    }
    Parsed { blocks: builder.blocks, settled_blocks, settled_bytes }
}

/// A block that follows a blank line, and whose first line is whole, will never merge with the one before.
fn starts_afresh(source: &str, start: usize) -> bool {
    let (before, after) = source.split_at(start);
    (before.ends_with("\n\n") || before.ends_with("\n\r\n")) && after.contains('\n')
}

fn restored(text: &str) -> String {
    text.replace(COLON, ":")
}

#[derive(Default)]
struct Builder<'a> {
    source: &'a str,
    blocks: Vec<Block>,
    nesting: Vec<Nest>,
    /// The next number of each open list.
    lists: Vec<Option<u64>>,
    /// The style inside each open inline tag, and a link's title.
    styles: Vec<(Marks, String)>,
    runs: Vec<Run>,
    /// An open block whose content is not runs: code, or a table.
    open: Option<Content>,
    last_cell_end: usize,
}

impl Builder<'_> {
    fn take_in(&mut self, event: Event<'_>, range: Range<usize>) {
        match event {
            Event::Start(tag) => self.start(tag, range),
            Event::End(tag) => self.end(tag, range),
            Event::Code(code) => self.write(&code, Marks { code: true, ..self.marks() }),
            Event::InlineHtml(tag) if matches!(&*tag, "<br>" | "<br/>" | "<br />") => self.write("\n", self.marks()),
            Event::Text(text)
            | Event::Html(text)
            | Event::InlineHtml(text)
            | Event::InlineMath(text)
            | Event::DisplayMath(text)
            | Event::FootnoteReference(text) => self.write(&text, self.marks()),
            // In a conversation a line break is meant.
            Event::SoftBreak | Event::HardBreak => self.write("\n", self.marks()),
            Event::Rule => {
                self.end_paragraph();
                self.add(Content::Rule);
            }
            Event::TaskListMarker(done) => {
                if let Some(item) = self.nesting.last_mut() {
                    *item = Nest::Task { done };
                }
            }
        }
    }

    fn start(&mut self, tag: Tag<'_>, range: Range<usize>) {
        let marks = self.marks();
        match tag {
            Tag::Strong => self.styles.push((Marks { bold: true, ..marks }, String::new())),
            Tag::Emphasis => self.styles.push((Marks { italic: true, ..marks }, String::new())),
            Tag::Strikethrough => self.styles.push((Marks { struck: true, ..marks }, String::new())),
            Tag::Link { link_type, dest_url, title, .. } | Tag::Image { link_type, dest_url, title, .. } => {
                let scheme = if link_type == LinkType::Email { "mailto:" } else { "" };
                let link = Link::checked(&restored(&format!("{scheme}{dest_url}")));
                self.styles.push((Marks { link, ..marks }, title.to_string()));
                if self.source[range].trim_start_matches('!').starts_with("[]") {
                    self.write(&dest_url, self.marks());
                }
            }
            block => {
                self.end_paragraph();
                self.start_block(block);
            }
        }
    }

    fn start_block(&mut self, tag: Tag<'_>) {
        match tag {
            Tag::BlockQuote(_) => self.nesting.push(Nest::Quote),
            Tag::List(first) => self.lists.push(first),
            Tag::Item => self.nesting.push(match self.lists.last_mut() {
                Some(Some(next)) => Nest::Number(std::mem::replace(next, *next + 1)),
                _ => Nest::Bullet,
            }),
            Tag::CodeBlock(kind) => {
                let language = if let CodeBlockKind::Fenced(info) = kind { restored(&info) } else { String::new() };
                self.open = Some(Content::Code { language, code: String::new() });
            }
            Tag::Table(columns) => self.open = Some(Content::Table { columns, rows: Vec::new() }),
            Tag::TableHead | Tag::TableRow => {
                if let Some(Content::Table { rows, .. }) = &mut self.open {
                    rows.push(Vec::new());
                }
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd, range: Range<usize>) {
        match tag {
            TagEnd::Strong | TagEnd::Emphasis | TagEnd::Strikethrough | TagEnd::Link | TagEnd::Image => {
                if let Some((_, title)) = self.styles.pop().filter(|(_, title)| !title.is_empty()) {
                    self.write(&format!(" ({title})"), self.marks());
                }
            }
            TagEnd::Heading(level) => {
                let runs = self.take_runs();
                self.add(Content::Heading(level as u8, runs));
            }
            TagEnd::CodeBlock | TagEnd::Table => {
                if let Some(mut content) = self.open.take() {
                    if let Content::Code { code, .. } = &mut content {
                        code.truncate(code.trim_end_matches(['\n', '\r']).len());
                    }
                    self.add(content);
                }
            }
            TagEnd::TableCell => {
                self.last_cell_end = range.end;
                let cell = self.take_runs();
                if let Some(row) = self.open_row() {
                    row.push(cell);
                }
            }
            TagEnd::TableRow => {
                // Cells beyond the header's count get no events. They join the last one.
                let rest = self.source.get(self.last_cell_end..range.end).unwrap_or("");
                let rest = rest.trim_matches(|letter: char| letter == '|' || letter.is_whitespace());
                if let Some(cell) = self.open_row().and_then(|row| row.last_mut()).filter(|_| !rest.is_empty()) {
                    cell.push(Run { text: format!(" | {}", restored(rest)), marks: Marks::default() });
                }
            }
            TagEnd::Item | TagEnd::BlockQuote(_) => {
                self.end_paragraph();
                if !matches!(self.nesting.last(), Some(Nest::Indent | Nest::Quote)) {
                    self.add(Content::Paragraph(Vec::new()));
                }
                self.nesting.pop();
            }
            TagEnd::List(_) => drop(self.lists.pop()),
            _ => self.end_paragraph(),
        }
    }

    fn marks(&self) -> Marks {
        self.styles.last().map(|(marks, _)| marks.clone()).unwrap_or_default()
    }

    fn open_row(&mut self) -> Option<&mut Vec<Vec<Run>>> {
        if let Some(Content::Table { rows, .. }) = &mut self.open { rows.last_mut() } else { None }
    }

    fn write(&mut self, text: &str, marks: Marks) {
        let text = restored(text);
        match (&mut self.open, self.runs.last_mut()) {
            (Some(Content::Code { code, .. }), _) => code.push_str(&text),
            (_, Some(run)) if run.marks == marks => run.text.push_str(&text),
            _ => self.runs.push(Run { text, marks }),
        }
    }

    /// The runs so far, with bare addresses made links.
    fn take_runs(&mut self) -> Vec<Run> {
        if let Some(last) = self.runs.last_mut() {
            last.text.truncate(last.text.trim_end_matches(['\n', '\r']).len());
        }
        let mut runs = Vec::new();
        for Run { text, marks } in take(&mut self.runs) {
            let mut rest = text.as_str();
            while let Some(found) = find_address(rest).filter(|_| marks.link.is_none() && !marks.code) {
                let address = &rest[found.clone()];
                runs.push(Run { text: rest[..found.start].into(), marks: marks.clone() });
                runs.push(Run { text: address.into(), marks: Marks { link: Link::checked(address), ..marks } });
                rest = &rest[found.end..];
            }
            runs.push(Run { text: rest.into(), marks });
        }
        runs.retain(|run| !run.text.is_empty());
        runs
    }

    /// The text of a tight list item has no paragraph around it, so any block boundary ends one.
    fn end_paragraph(&mut self) {
        let runs = self.take_runs();
        if !runs.is_empty() {
            self.add(Content::Paragraph(runs));
        }
    }

    fn add(&mut self, content: Content) {
        let nesting = self.nesting.iter().take(MAX_NESTING).copied().collect();
        self.blocks.push(Block { nesting, content });
        for item in self.nesting.iter_mut().filter(|nest| **nest != Nest::Quote) {
            *item = Nest::Indent;
        }
    }
}
