//! One line of a session file. Most of its bytes are of no use here, and are only skipped.

use std::collections::BTreeMap;

use memchr::memmem;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::dialect::parse;

/// What every entry of the conversation starts with.
const OPENING: &[u8] = br#"{"parentUuid""#;
/// A tool's result in its own terms repeats all its output. Only the small ones have anything more to tell.
pub const DETAILS: &str = "toolUseResult";
const MAX_DETAILS_BYTES: usize = 32 << 10;

/// An object with only these of the line's fields. `None` if the line is damaged.
pub fn read(line: &[u8], wanted: &[&str]) -> Option<Value> {
    let fields = |line| serde_json::from_slice::<BTreeMap<&str, &RawValue>>(line).ok();
    // What is written after a crash goes on where the half-written line broke off.
    let fields = fields(line).or_else(|| fields(&line[memmem::find_iter(line, OPENING).last()?..]))?;
    let field = |name: &&str| {
        let raw = fields.get(name)?.get();
        (*name != DETAILS || raw.len() <= MAX_DETAILS_BYTES).then_some(())?;
        Some(((*name).to_owned(), parse(raw.as_bytes()).ok()?))
    };
    Some(Value::Object(wanted.iter().filter_map(field).collect()))
}
