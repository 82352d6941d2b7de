//! The models folder: what is in it, and fetching what is not.

mod catalogue;
mod convert;
mod download;
mod ggml;
pub(crate) mod integrity;

use std::fs::TryLockError;
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures::StreamExt;
use tandem_protocol::{Explain, Model, ModelKind, ModelState, Outcome, Problem, remedy};

use self::catalogue::{CATALOGUE, Entry};
pub(crate) use self::convert::Converter;
use self::download::Downloader;
pub use self::ggml::Weights;
use crate::speech;
use crate::worker::{self, Report};

const SYSTEM_VOICE: Option<&str> = if cfg!(target_os = "macos") { Some("system") } else { None };
const LOCK_POLL: Duration = Duration::from_millis(200);

#[derive(Clone, Debug)]
pub struct Library {
    folder: PathBuf,
    weights: Weights,
}

impl Library {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, weights: Weights::Q4_0 }
    }

    /// A library whose Whisper models are converted to other weights.
    pub fn with_weights(self, weights: Weights) -> Self {
        Self { weights, ..self }
    }

    pub fn list(&self) -> Vec<Model> {
        let model = |name, kind, state, download_bytes| Model { name, kind, state, in_use: false, download_bytes };
        let known = CATALOGUE.iter().map(|entry| {
            let state = if self.is_present(entry) { ModelState::Ready } else { ModelState::Missing };
            model(entry.name.to_owned(), entry.kind, state, entry.files.iter().map(|file| file.bytes).sum())
        });
        let system = SYSTEM_VOICE.map(|name| model(name.to_owned(), ModelKind::Voice, ModelState::Ready, 0));
        let own = self.own_files().into_iter().map(|name| model(name, ModelKind::Whisper, ModelState::Ready, 0));
        known.chain(system).chain(own).collect()
    }

    pub fn whisper(&self, name: &str) -> Option<PathBuf> {
        self.present(name, ModelKind::Whisper).or_else(|| self.is_own_file(name).then(|| self.folder.join(name)))
    }

    pub fn voice(&self, name: &str) -> Option<speech::Config> {
        let system = (Some(name) == SYSTEM_VOICE).then_some(speech::Config::System);
        system.or_else(|| self.present(name, ModelKind::Voice).map(speech::Config::Piper))
    }

    /// Makes sure that a model is here and intact. `program` runs the converter. If this is dropped or fails midway,
    /// the next call goes on from what has been downloaded.
    pub async fn fetch(&self, name: &str, program: &Path, progress: impl Fn(ModelState)) -> Outcome<()> {
        let Some(entry) = catalogue::find(name) else {
            if self.whisper(name).is_some() || self.voice(name).is_some() {
                return Ok(());
            }
            return Err(Problem::new(
                format!("There is no model called \"{name}\"."),
                "Run `tandem models` for the list.",
            ));
        };
        if self.is_intact(entry).await {
            return Ok(());
        }
        let _lock = self.lock(entry, &progress).await?;
        // Whoever held the lock may have fetched it.
        if self.is_intact(entry).await {
            return Ok(());
        }

        let originals = self.folder.join(format!("{name}.download"));
        self.written(tokio::fs::create_dir_all(&originals).await)?;
        let downloader = Downloader::from_environment().await?;
        let mut earlier = 0;
        for file in entry.files {
            let report = |bytes| progress(ModelState::Downloading { bytes: earlier + bytes });
            downloader.fetch(&entry.address(file), file, &originals.join(file.name), report).await?;
            earlier += file.bytes;
        }
        if entry.kind == ModelKind::Whisper {
            progress(ModelState::Converting);
            let target = originals.join(&self.file_names(entry)[0]);
            convert(program, convert::Job { originals: originals.clone(), target, weights: self.weights }).await?;
        }

        let (folder, names) = (self.folder.clone(), self.file_names(entry));
        let installed = off_thread(move || {
            names.iter().try_for_each(|name| integrity::install(&originals.join(name), &folder.join(name)))?;
            std::fs::remove_dir_all(originals)
        });
        self.written(installed.await)
    }

    /// The files of an installed model, the main one first.
    fn file_names(&self, entry: &Entry) -> Vec<String> {
        match entry.kind {
            ModelKind::Whisper => vec![format!("tandem-{}-{}.bin", entry.name, self.weights.name())],
            ModelKind::Voice => entry.files.iter().map(|file| file.name.to_owned()).collect(),
        }
    }

    fn paths(&self, entry: &Entry) -> Vec<PathBuf> {
        self.file_names(entry).iter().map(|name| self.folder.join(name)).collect()
    }

    fn is_present(&self, entry: &Entry) -> bool {
        self.paths(entry).iter().all(|path| path.is_file())
    }

    fn present(&self, name: &str, kind: ModelKind) -> Option<PathBuf> {
        let entry = catalogue::find(name).filter(|entry| entry.kind == kind && self.is_present(entry))?;
        self.paths(entry).into_iter().next()
    }

    async fn is_intact(&self, entry: &Entry) -> bool {
        let paths = self.paths(entry);
        off_thread(move || paths.iter().all(|path| integrity::matches_checksum(path) == Some(true))).await
    }

    fn own_files(&self) -> Vec<String> {
        let entries = std::fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut names: Vec<String> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.retain(|name| self.is_own_file(name));
        names.sort();
        names
    }

    fn is_own_file(&self, name: &str) -> bool {
        name.ends_with(".bin")
            && !name.starts_with('.')
            && !name.contains('/')
            && CATALOGUE.iter().all(|entry| self.file_names(entry)[0] != name)
            && self.folder.join(name).is_file()
    }

    /// Polls, because a thread blocked on the lock would outlive a dropped fetch.
    async fn lock(&self, entry: &Entry, progress: impl Fn(ModelState)) -> Outcome<std::fs::File> {
        self.written(tokio::fs::create_dir_all(&self.folder).await)?;
        let path = self.folder.join(format!(".{}.lock", entry.name));
        let file = self.written(tokio::fs::File::create(path).await)?.into_std().await;
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) => progress(ModelState::Waiting),
                Err(TryLockError::Error(error)) => return self.written(Err(error)),
            }
            tokio::time::sleep(LOCK_POLL).await;
        }
    }

    fn written<T>(&self, result: std::io::Result<T>) -> Outcome<T> {
        result.explain(format_args!("Could not write to the models folder {}", self.folder.display()), remedy::DISK)
    }
}

async fn convert(program: &Path, job: convert::Job) -> Outcome<()> {
    let (child, mut reports) = worker::spawn::<Converter>(program, &())?;
    child.submit(0, job);
    while let Some(report) = reports.next().await {
        match report {
            Report::Done(_, outcome) => return outcome,
            Report::Failed(problem) => return Err(problem),
            Report::Ready | Report::Notice(()) => {}
        }
    }
    Err(Problem::new("The model's conversion stopped before it was finished.", integrity::FETCH_AGAIN))
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    tokio::task::spawn_blocking(work).await.expect("the work neither panics nor is aborted")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dropped_in_file_is_listed_beside_the_catalogue_and_nothing_else_is() {
        let folder = tempfile::tempdir().unwrap();
        for name in
            ["ggml-medium.bin", "tandem-base-q4_0.bin", "notes.txt", "._ggml-medium.bin", "en_US-john-medium.onnx"]
        {
            std::fs::write(folder.path().join(name), "").unwrap();
        }
        let library = Library::new(folder.path().to_owned());
        let ready = library.list().into_iter().filter(|model| model.state == ModelState::Ready);
        let ready: Vec<String> = ready.map(|model| model.name).filter(|name| name != "system").collect();
        assert_eq!(ready, ["base", "ggml-medium.bin"]);
        assert_eq!(library.whisper("ggml-medium.bin"), Some(folder.path().join("ggml-medium.bin")));
        assert_eq!((library.whisper("small"), library.whisper("./ggml-medium.bin")), (None, None));
        assert_eq!((library.voice("john"), library.voice("base")), (None, None));
    }

    #[tokio::test]
    async fn an_intact_model_is_not_fetched_and_an_unknown_one_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("new"), "weights").unwrap();
        integrity::install(&folder.path().join("new"), &folder.path().join("tandem-base-q4_0.bin")).unwrap();
        let library = Library::new(folder.path().to_owned());
        let fetch = |name| library.fetch(name, Path::new("unused"), |state| panic!("began to fetch: {state:?}"));
        assert_eq!(fetch("base").await, Ok(()));
        assert!(fetch("huge").await.unwrap_err().cause.contains("huge"));
    }
}
