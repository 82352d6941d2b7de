//! Where a folder's sessions are kept.

use std::fs;
use std::path::{Path, PathBuf};

use icu_normalizer::ComposingNormalizerBorrowed;

/// Past this, a name is cut and given a hash of the path.
pub const MAX_NAME: usize = 200;

pub fn projects() -> PathBuf {
    crate::claude::home().join("projects")
}

/// Claude Code resumes a session from any folder, and moves it along into a worktree.
pub fn find(folder: &Path, id: &str) -> Option<PathBuf> {
    let file = is_id(id).then(|| format!("{id}.jsonl"))?;
    let usual = projects().join(name(folder)).join(&file);
    if usual.is_file() {
        return Some(usual);
    }
    let anywhere = fs::read_dir(projects()).ok()?.flatten().map(|project| project.path().join(&file));
    anywhere.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?, path))).max().map(|(_, path)| path)
}

pub fn is_id(text: &str) -> bool {
    text.parse::<uuid::fmt::Hyphenated>().is_ok()
}

/// A session that was renamed while it ran has its name here too.
pub fn title_file(session: &Path) -> PathBuf {
    session.with_extension("").join("custom-title.json")
}

/// The path as Claude Code spells it.
pub fn spelling(folder: &Path) -> String {
    let path = folder.to_string_lossy();
    if cfg!(target_os = "macos") { ComposingNormalizerBorrowed::new_nfc().normalize(&path).into() } else { path.into() }
}

/// Different paths can have the same one.
pub fn name(folder: &Path) -> String {
    let path = spelling(folder);
    let plain = |unit: u16| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let name: String = path.encode_utf16().map(plain).collect();
    if name.len() <= MAX_NAME {
        return name;
    }
    let hash = path.encode_utf16().fold(0_i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    let rests: Vec<u32> =
        std::iter::successors(Some(hash.unsigned_abs()), |rest| (*rest >= 36).then_some(rest / 36)).collect();
    let digits = rests.iter().rev().filter_map(|rest| char::from_digit(rest % 36, 36));
    format!("{}-{}", &name[..MAX_NAME], digits.collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_folder_has_the_name_that_claude_code_gave_it() {
        let folder = format!("/tmp/caf\u{e9} \u{1f980}/{}", "a".repeat(200));
        assert_eq!(name(Path::new(&folder)), format!("-tmp-caf-----{}-c8k63v", "a".repeat(187)));
    }
}
