//! The desktop's own file dialogs.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use iced::Task;
use rfd::{AsyncFileDialog, FileHandle};

/// A missing picker answers like a cancelled one, but sooner than a person could.
const QUICKEST_CANCEL: Duration = Duration::from_millis(300);

#[derive(Clone, Debug)]
pub struct Missing;

/// Yields nothing if the person cancels.
pub fn folder() -> Task<Result<PathBuf, Missing>> {
    pick(AsyncFileDialog::new().set_title("Add a folder").pick_folder()).map(|picked| picked.map(path))
}

pub fn images() -> Task<Result<Vec<PathBuf>, Missing>> {
    let dialog = AsyncFileDialog::new().set_title("Add images");
    pick(dialog.add_filter("Images", &["png", "jpg", "jpeg", "gif", "webp"]).pick_files())
        .map(|picked| picked.map(|files| files.into_iter().map(path).collect()))
}

fn path(file: FileHandle) -> PathBuf {
    file.path().to_owned()
}

fn pick<T: Send + 'static>(dialog: impl Future<Output = Option<T>> + Send + 'static) -> Task<Result<T, Missing>> {
    let asked = Instant::now();
    Task::future(dialog).then(move |picked| match picked {
        Some(picked) => Task::done(Ok(picked)),
        None if asked.elapsed() < QUICKEST_CANCEL => Task::done(Err(Missing)),
        None => Task::none(),
    })
}
