//! Session files in the shape that Claude Code writes, the same for the same seed.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

const WORDS: &str = "the test fails because parser reads past end of buffer so add check before \"index\" and return \
    early src/main.rs let value = café → {\n    }\n";

pub struct Shape {
    pub bytes: usize,
    /// The bytes between compactions.
    pub compacted_every: Option<usize>,
}

/// Writes a session, and returns its id.
pub fn session(config: &Path, folder: &Path, seed: u64, shape: &Shape) -> String {
    let project = folder.to_str().unwrap().replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
    let project = config.join("projects").join(project);
    fs::create_dir_all(&project).unwrap();
    let mut dice = Dice(seed);
    let id = dice.uuid();
    let file = BufWriter::new(File::create(project.join(format!("{id}.jsonl"))).unwrap());
    let prose = dice.prose(if shape.bytes > 1 << 20 { 1 << 20 } else { 64 << 10 });
    let mut writer = Writer { file, bytes: 0, id, folder: folder.to_owned(), tip: Value::Null, dice, prose };
    let (mut compacted_at, title) = (0, seed.is_multiple_of(3).then(|| format!("Task {seed}")));
    writer.turn(true, title.as_deref());
    while writer.bytes < shape.bytes {
        // The last stretch is left whole, so that both sides have a page of it.
        let is_due = |every| writer.bytes - compacted_at > every && shape.bytes - writer.bytes > every / 2;
        let compacts = shape.compacted_every.is_some_and(is_due);
        if compacts {
            writer.compact();
            compacted_at = writer.bytes;
        }
        writer.turn(compacts, title.as_deref());
    }
    writer.file.flush().unwrap();
    writer.id
}

struct Writer {
    file: BufWriter<File>,
    bytes: usize,
    id: String,
    folder: PathBuf,
    tip: Value,
    dice: Dice,
    prose: String,
}

impl Writer {
    fn text(&mut self, most: usize) -> String {
        let length = most / 8 + self.dice.below(most * 7 / 8);
        let start = self.prose.ceil_char_boundary(self.dice.below(self.prose.len() - length - 4));
        format!("Note {}", &self.prose[start..self.prose.floor_char_boundary(start + length)]).trim_end().to_owned()
    }

    fn line(&mut self, line: String) {
        self.bytes += line.len() + 1;
        writeln!(self.file, "{line}").unwrap();
    }

    fn bookkeeping(&mut self, kind: &str, fields: Value) {
        self.line(format!(r#"{{"type":"{kind}",{},"sessionId":"{}"}}"#, inner(&fields), self.id));
    }

    /// The fields are in Claude Code's own order, on which the SDK's fast paths rely.
    fn entry(&mut self, kind: &str, fields: Value) {
        let uuid = self.dice.uuid();
        let parent = std::mem::replace(&mut self.tip, uuid.as_str().into());
        let time = jiff::Timestamp::from_second(1_790_000_000 + self.bytes as i64 / 100).unwrap();
        let place = json!({"userType": "external", "entrypoint": "cli", "cwd": self.folder, "sessionId": self.id});
        self.line(format!(
            r#"{{"parentUuid":{parent},"isSidechain":false,"type":"{kind}",{},"uuid":"{uuid}","timestamp":"{time}",{},"version":"2.1.358","gitBranch":"main"}}"#,
            inner(&fields),
            inner(&place),
        ));
    }

    fn answer(&mut self, block: Value) {
        let request = self.text(2000);
        self.bookkeeping("api-request", json!({"body": request}));
        let usage = json!({"input_tokens": 4, "cache_read_input_tokens": 51_200, "output_tokens": 310});
        let id = format!("msg_{}", self.dice.next());
        let message = json!({"id": id, "type": "message", "role": "assistant", "model": "claude-opus-5-6", "content": [block], "usage": usage});
        self.entry("assistant", json!({"message": message}));
    }

    /// The first turn in a context also records the tools, the skills and the system prompt.
    fn turn(&mut self, is_first: bool, title: Option<&str>) {
        let prompt = self.text(400);
        self.bookkeeping("queue-operation", json!({"operation": "enqueue", "content": prompt}));
        self.bookkeeping("queue-operation", json!({"operation": "dequeue"}));
        self.entry("user", json!({"message": {"role": "user", "content": prompt}, "promptSource": "typed"}));
        if is_first {
            let (skills, shape) = (self.text(24_000), self.text(60_000));
            self.entry("attachment", json!({"attachment": {"type": "skill_listing", "content": skills}}));
            self.bookkeeping("api-request-shape", json!({"shape": shape}));
        }
        for _ in 0..self.dice.below(7) {
            let (call, command, output) = (format!("toolu_{}", self.dice.next()), self.text(120), self.text(8000));
            self.answer(json!({"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}));
            let content = json!([{"type": "tool_result", "tool_use_id": call, "content": output}]);
            let details = json!({"stdout": output, "stderr": "", "interrupted": false});
            self.entry("user", json!({"message": {"role": "user", "content": content}, "toolUseResult": details}));
        }
        let text = self.text(1500);
        self.answer(json!({"type": "text", "text": text}));
        self.bookkeeping("last-prompt", json!({"lastPrompt": prompt, "leafUuid": self.tip}));
        title.into_iter().for_each(|title| self.bookkeeping("custom-title", json!({"customTitle": title})));
    }

    fn compact(&mut self) {
        let (before, sizes) = (self.tip.take(), json!({"trigger": "auto", "preTokens": 367_000}));
        self.entry(
            "system",
            json!({"subtype": "compact_boundary", "logicalParentUuid": before, "compactMetadata": sizes}),
        );
        let summary = self.text(12_000);
        self.entry("user", json!({"message": {"role": "user", "content": summary}, "isCompactSummary": true}));
    }
}

/// An object's fields, without its braces.
fn inner(object: &Value) -> String {
    let text = object.to_string();
    text[1..text.len() - 1].to_owned()
}

/// SplitMix64.
struct Dice(u64);

impl Dice {
    fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, limit: usize) -> usize {
        (self.next() % limit as u64) as usize
    }

    fn uuid(&mut self) -> String {
        let bits = u128::from(self.next()) << 64 | u128::from(self.next());
        uuid::Builder::from_random_bytes(bits.to_be_bytes()).into_uuid().to_string()
    }

    fn prose(&mut self, bytes: usize) -> String {
        let (words, mut prose): (Vec<&str>, _) = (WORDS.split_inclusive(' ').collect(), String::new());
        while prose.len() < bytes {
            prose += words[self.below(words.len())];
        }
        prose
    }
}
