//! Copies of the images in messages and drafts, so that one outlives the file that it came from.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use tandem_protocol::{Explain, Outcome, Problem, remedy};
use uuid::Uuid;

const MAX_IMAGE_BYTES: u64 = 20 << 20;
const MAX_IMAGES: usize = 20;
const TYPES: [&str; 4] = ["png", "jpeg", "gif", "webp"];

/// A copy is named for its bytes, and its extension is its true type.
#[derive(Clone, Debug)]
pub struct Images {
    folder: PathBuf,
}

impl Images {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    /// The copies of one message's files.
    pub fn keep_files(&self, files: &[PathBuf]) -> Outcome<Vec<PathBuf>> {
        if files.len() > MAX_IMAGES {
            let cause = format!("A message can have at most {MAX_IMAGES} images.");
            return Err(Problem::new(cause, "Send the rest in another."));
        }
        let keep = |file: &PathBuf| match self.holds(file) {
            true => Ok(file.clone()),
            false => self.keep(&read(file)?, &file.display().to_string()),
        };
        files.iter().map(keep).collect()
    }

    /// `name` is what the person knows it as.
    pub fn keep(&self, bytes: &[u8], name: &str) -> Outcome<PathBuf> {
        let found = infer::get(bytes).and_then(|kind| kind.mime_type().strip_prefix("image/"));
        let extension = found.filter(|found| TYPES.contains(found)).ok_or_else(|| {
            Problem::new(
                format!("{name} is not a PNG, JPEG, GIF or WebP image."),
                "Convert it, or give the agent its path in the message.",
            )
        })?;
        let copy = self.folder.join(format!("{}.{extension}", Uuid::new_v5(&Uuid::NAMESPACE_OID, bytes)));
        if !copy.exists() {
            self.write(&copy, bytes).explain(format_args!("Could not keep a copy of {name}"), remedy::DISK)?;
        }
        Ok(copy)
    }

    pub fn fetch(&self, copy: &Path) -> Outcome<Vec<u8>> {
        if !self.holds(copy) {
            return Err(Problem::new(format!("Tandem has no image at {}.", copy.display()), "Attach it again."));
        }
        read(copy)
    }

    fn holds(&self, path: &Path) -> bool {
        path.parent() == Some(&self.folder) && path.is_file()
    }

    fn write(&self, copy: &Path, bytes: &[u8]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = tempfile::NamedTempFile::new_in(&self.folder)?;
        file.write_all(bytes)?;
        file.as_file().sync_data()?;
        file.persist(copy)?;
        File::open(&self.folder)?.sync_all()
    }
}

fn read(file: &Path) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    // Opening a pipe would wait for ever.
    let opened = file.metadata().and_then(|about| match about.is_file() {
        true => File::open(file),
        false => Err(io::Error::other("it is not a file")),
    });
    let read = opened.and_then(|opened| opened.take(MAX_IMAGE_BYTES + 1).read_to_end(&mut bytes));
    if read.explain(format_args!("Could not read {}", file.display()), "Check the path.")? as u64 > MAX_IMAGE_BYTES {
        let cause = format!("{} is larger than the limit of {} MiB.", file.display(), MAX_IMAGE_BYTES >> 20);
        return Err(Problem::new(cause, "Scale it down."));
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_has_its_true_type_and_outlives_its_file() {
        let folder = tempfile::tempdir().unwrap();
        let (images, file) = (Images::new(folder.path().join("images")), [folder.path().join("photo.PNG")]);
        fs::write(&file[0], b"\xff\xd8\xff\xe0 a jpeg").unwrap();
        let copies = images.keep_files(&file).unwrap();
        assert_eq!(copies[0].extension().unwrap(), "jpeg");
        assert!(images.fetch(&file[0]).is_err());

        fs::write(&file[0], "words").unwrap();
        assert!(images.keep_files(&file).unwrap_err().cause.contains("photo.PNG is not a PNG"));
        assert_eq!(images.keep_files(&copies).unwrap(), copies);
        assert!(images.fetch(&copies[0]).unwrap().ends_with(b"a jpeg"));
    }
}
