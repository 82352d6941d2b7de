//! The hub's socket, and who is connected to it.

mod caller;
mod connection;
mod recent;

use std::cell::{Cell, RefCell};
use std::os::unix::fs::PermissionsExt;
use std::rc::Rc;
use std::time::Duration;

pub use caller::Caller;
use tandem_protocol::{Explain, Home, Outcome, Update, remedy};
use tokio::net::UnixListener;
use tokio::sync::broadcast;

use self::recent::Recent;
use crate::dispatch::Hub;

/// After an error such as running out of file descriptors.
const ACCEPT_BACK_OFF: Duration = Duration::from_millis(100);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClientId(u64);

/// What the connections share.
pub struct Clients {
    windows: Cell<usize>,
    announcements: broadcast::Sender<Update>,
    recent: RefCell<Recent>,
}

impl Clients {
    pub fn new() -> Self {
        Self { windows: Cell::new(0), announcements: broadcast::Sender::new(8), recent: RefCell::default() }
    }

    pub fn has_window(&self) -> bool {
        self.windows.get() > 0
    }

    pub fn announce(&self, update: Update) {
        let _ = self.announcements.send(update);
    }
}

/// Only call this with the hub's lock held: whatever is at the path is then a leftover.
pub fn bind(home: &Home) -> Outcome<UnixListener> {
    let _ = std::fs::remove_file(home.socket());
    let bound = UnixListener::bind(home.socket()).and_then(|listener| {
        std::fs::set_permissions(home.socket(), PermissionsExt::from_mode(0o600))?;
        Ok(listener)
    });
    bound.explain(format_args!("Could not listen on {}", home.socket().display()), remedy::DISK)
}

/// Each connection is a task of its own, so a panic in one ends only that one.
pub async fn accept(listener: UnixListener, hub: Rc<Hub>) {
    for id in 0.. {
        match listener.accept().await {
            Ok((stream, _)) => drop(actix::spawn(connection::serve(stream, ClientId(id), hub.clone()))),
            Err(error) => {
                tracing::warn!("could not accept a client: {error}");
                tokio::time::sleep(ACCEPT_BACK_OFF).await;
            }
        }
    }
}
