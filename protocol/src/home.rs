use std::fs::{self, DirBuilder, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use uuid::Uuid;

use crate::{Explain, Outcome, Problem};

/// macOS allows 104 bytes, Linux 108.
const MAX_SOCKET_PATH: usize = 100;

/// The data folder, and where things are in it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Home {
    root: PathBuf,
    socket: PathBuf,
}

impl Home {
    /// `TANDEM_HOME`, or else the platform's data folder.
    pub fn from_environment() -> Outcome<Self> {
        Self::open(&folder_from("TANDEM_HOME", dirs::data_dir().map(|data| data.join("tandem")))?)
    }

    /// Makes the folder if need be, and keeps it private.
    pub fn open(root: &Path) -> Outcome<Self> {
        let opened = private_folder(root).and_then(|()| root.canonicalize()).and_then(|root| {
            let socket = socket_for(&root)?;
            Ok(Self { root, socket })
        });
        opened.explain(
            format_args!("Could not use {} as the data folder", root.display()),
            "Set TANDEM_HOME to a folder of your own.",
        )
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn socket(&self) -> &Path {
        &self.socket
    }

    pub fn hub_lock(&self) -> PathBuf {
        self.root.join("hub.lock")
    }

    pub fn database(&self) -> PathBuf {
        self.root.join("db")
    }

    pub fn ledger(&self) -> PathBuf {
        self.root.join("ledger")
    }

    pub fn images(&self) -> PathBuf {
        self.root.join("images")
    }

    pub fn log(&self) -> PathBuf {
        self.root.join("logs/hub.log")
    }

    pub fn session_locks(&self) -> PathBuf {
        self.root.join("locks")
    }
}

/// `TANDEM_MODELS`, or else a cache that all data folders share.
pub fn models_folder() -> Outcome<PathBuf> {
    folder_from("TANDEM_MODELS", dirs::cache_dir().map(|cache| cache.join("tandem/models")))
}

fn folder_from(variable: &str, default: Option<PathBuf>) -> Outcome<PathBuf> {
    let chosen = std::env::var_os(variable).filter(|path| !path.is_empty()).map(PathBuf::from);
    let folder = chosen.or(default).and_then(|path| std::path::absolute(path).ok());
    folder.ok_or_else(|| Problem::new("This account has no home folder.", format!("Set {variable} to a folder.")))
}

fn socket_for(root: &Path) -> io::Result<PathBuf> {
    let inside = root.join("hub.sock");
    if inside.as_os_str().len() <= MAX_SOCKET_PATH {
        return Ok(inside);
    }
    // Not TMPDIR: every client has to arrive at the same path, whatever its environment.
    let folder = PathBuf::from(format!("/tmp/tandem-{}", nix::unistd::getuid()));
    private_folder(&folder)?;
    Ok(folder.join(format!("{}.sock", Uuid::new_v5(&Uuid::NAMESPACE_URL, root.as_os_str().as_bytes()))))
}

fn private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)?;
    let metadata = fs::metadata(path)?;
    if metadata.uid() != nix::unistd::getuid().as_raw() {
        return Err(io::Error::other(format!("{} belongs to another user", path.display())));
    }
    if metadata.mode() & 0o077 != 0 {
        fs::set_permissions(path, Permissions::from_mode(0o700))?;
    }
    Ok(())
}
