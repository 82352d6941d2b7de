//! Tells a damaged model from a sound one. Each file that Tandem installs has its SHA-256 in a file beside it.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tandem_protocol::{Outcome, Problem};

pub const FETCH_AGAIN: &str = "Run `tandem models fetch` to download it again.";

pub fn sha256(path: &Path) -> io::Result<String> {
    let mut file = BufReader::with_capacity(1 << 20, File::open(path)?);
    let mut hash = Sha256::new();
    loop {
        let chunk = file.fill_buf()?;
        let length = chunk.len();
        if length == 0 {
            return Ok(hex::encode(hash.finalize()));
        }
        hash.update(chunk);
        file.consume(length);
    }
}

/// The file appears last and whole, so one that is there has its checksum.
pub fn install(from: &Path, to: &Path) -> io::Result<()> {
    let checksum = checksum_path(from);
    fs::write(&checksum, sha256(from)?)?;
    for (from, to) in [(checksum.as_path(), checksum_path(to).as_path()), (from, to)] {
        File::open(from)?.sync_all()?;
        fs::rename(from, to)?;
    }
    Ok(())
}

/// None for a file that has no checksum.
pub fn matches_checksum(path: &Path) -> Option<bool> {
    let expected = fs::read(checksum_path(path)).ok()?;
    Some(sha256(path).is_ok_and(|actual| expected.starts_with(actual.as_bytes())))
}

pub fn check(path: &Path) -> Outcome<()> {
    File::open(path).map_err(|error| unusable(path, error))?;
    match matches_checksum(path) {
        Some(false) => Err(unusable(path, "its checksum does not match")),
        Some(true) | None => Ok(()),
    }
}

/// Also looks at the layout, since the person's own files have no checksum.
pub fn check_whisper(path: &Path) -> Outcome<()> {
    check(path)?;
    super::ggml::check_layout(path).map_err(|_| unusable(path, "it is not a whole Whisper model in ggml format"))
}

pub fn unusable(path: &Path, why: impl std::fmt::Display) -> Problem {
    let is_ours = path.parent().is_some_and(|folder| {
        let library = super::Library::new(folder.to_owned());
        super::CATALOGUE.iter().any(|entry| library.paths(entry).iter().any(|ours| ours == path))
    });
    let remedy = if is_ours { FETCH_AGAIN } else { "Replace the file, or pick another model from `tandem models`." };
    Problem::new(format!("The model {} is damaged or unreadable: {why}.", path.display()), remedy)
}

fn checksum_path(path: &Path) -> PathBuf {
    path.with_added_extension("sha256")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_changed_byte_is_noticed_and_the_remedy_fits_whose_file_it_is() {
        let folder = tempfile::tempdir().unwrap();
        let [new, ours, theirs] = ["new", "tandem-small-q4_0.bin", "mine.bin"].map(|name| folder.path().join(name));
        fs::write(&new, "weights").unwrap();
        install(&new, &ours).unwrap();
        assert_eq!(check(&ours), Ok(()));

        fs::write(&ours, "weighTs").unwrap();
        let problem = check(&ours).unwrap_err();
        assert!(problem.cause.contains("tandem-small-q4_0.bin") && problem.remedy == FETCH_AGAIN, "{problem}");

        fs::write(&theirs, "weights").unwrap();
        let problem = check_whisper(&theirs).unwrap_err();
        assert!(problem.cause.contains("mine.bin") && problem.remedy.starts_with("Replace"), "{problem}");
    }
}
