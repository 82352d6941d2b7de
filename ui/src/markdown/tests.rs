use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::*;

/// Pieces of syntax to combine at random. Each `@` becomes a word that occurs nowhere else.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "@", "@", " ", "\n", "\n", "\n\n", "\n\n", "\r\n", "    ", "  ", "\t", "# ", "## @\n", "- ", "* ", "1. ", "2) ",
    "- [x] ", "- [ ] ", "> ", "---", "\n---\n", "===", "```", "```@\n", "~~~", "`", "**", "*", "_", "~~", "\\", "|",
    "| @ | @ |\n", "|---|:-:|\n", "| @ | @ | @ |\n", "Vec<@>", "<div>", "</div>", "<!-- @", "-->", "<pre>", "[", "]",
    "[@]: @\n", "[^@]: @", "![@](a.png)", "[@](https://a.b \"@\")", "https://a.b/@", "&", "日本語", "🙂", "שלום",
];

fn whole(source: &str) -> Document {
    let mut document = Document::default();
    document.push(source);
    document
}

fn words(document: &Document) -> String {
    let of_runs = |runs: &Vec<Run>| runs.iter().map(|run| run.text.as_str()).collect::<String>();
    let of_block = |block: &Block| match &block.content {
        Content::Paragraph(runs) | Content::Heading(_, runs) => of_runs(runs),
        Content::Code { language, code } => format!("{language} {code}"),
        Content::Table { rows, .. } => rows.iter().flatten().map(of_runs).collect::<Vec<_>>().join(" "),
        Content::Rule => "—".into(),
    };
    document.blocks.iter().map(of_block).collect::<Vec<_>>().join("\n")
}

fn links(source: &str) -> Vec<Link> {
    let runs = whole(source).blocks.into_iter().flat_map(|block| match block.content {
        Content::Paragraph(runs) => runs,
        other => panic!("not a paragraph: {other:?}"),
    });
    runs.filter_map(|run| run.marks.link).collect()
}

/// A source, and the words in it.
fn sources() -> impl Strategy<Value = (String, Vec<String>)> {
    prop::collection::vec(select(PIECES), 0..40).prop_map(|pieces| {
        let mut source = pieces.concat();
        let words: Vec<_> = (0..source.matches('@').count()).map(|index| format!("w{index}w")).collect();
        for word in &words {
            source = source.replacen('@', word, 1);
        }
        (source, words)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_word_is_dropped_or_doubled((source, written) in sources()) {
        let shown = words(&whole(&source));
        for word in written {
            prop_assert_eq!(shown.matches(&word).count(), 1, "{} in {:?}", word, shown);
        }
    }

    #[test]
    fn streamed_equals_whole((source, _) in sources(), cuts in prop::collection::vec(any::<Index>(), 0..60)) {
        let mut cuts: Vec<_> = cuts.iter().map(|cut| source.floor_char_boundary(cut.index(source.len() + 1))).collect();
        cuts.extend([0, source.len()]);
        cuts.sort_unstable();
        let mut streamed = Document::default();
        for cut in cuts.windows(2) {
            streamed.push(&source[cut[0]..cut[1]]);
        }
        prop_assert_eq!(streamed.blocks, whole(&source).blocks);
    }
}

#[test]
fn text_that_looks_like_markup_is_shown() {
    for (source, shown) in [
        ("a Vec<String> here", "a Vec<String> here"),
        ("<div>\ninside\n</div>", "<div>\ninside\n</div>"),
        ("---\ntitle: x\n---\nafter", "—\ntitle: x\nafter"),
        ("![a chart](chart.png) ![](b.png)", "a chart b.png"),
        ("[note]: remember", "[note]: remember"),
        ("| a |\n|---|\n| b | c |", "a b | c"),
    ] {
        assert_eq!(words(&whole(source)), shown);
    }
}

#[test]
fn a_list_item_shows_its_marker_once() {
    let blocks = whole("3. a\n\n   b\n   - [x] c\n4. > d").blocks;
    let nesting: Vec<_> = blocks.iter().map(|block| block.nesting.as_slice()).collect();
    let (task, indent) = (Nest::Task { done: true }, Nest::Indent);
    assert_eq!(nesting, [&[Nest::Number(3)][..], &[indent], &[indent, task], &[Nest::Number(4), Nest::Quote]]);
}

#[test]
fn only_the_last_block_is_parsed_again() {
    let document = whole("# One\n\ntwo\n\n```\nthree\n\nfour");
    assert_eq!((document.settled, document.tail.as_str()), (2, "```\nthree\n\nfour"));
}

#[test]
fn only_web_and_mail_addresses_become_links() {
    assert_eq!(links("[a](file:///bin/sh) [b](javascript:x) [c](./run.sh) [d](-x) <ssh://host> `http://a.b`"), []);
    let expected = ["https://a.b/c", "mailto:me@a.b", "http://a.b/d"].map(|address| Link::checked(address).unwrap());
    assert_eq!(links("[a](https://a.b/c) <me@a.b> (see http://a.b/d)."), expected);
}

#[test]
fn deep_nesting_keeps_its_text() {
    assert_eq!(words(&whole(&format!("{} deep", ">".repeat(20_000)))), "deep");
}
