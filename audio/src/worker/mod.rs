//! Runs native code in a child process, so that its crash costs only a restart.
//!
//! The hub writes a worker's config and then its orders to the child's stdin, and reads reports from its stdout.
//! Each is a postcard message behind a four-byte length.

mod child;
mod desk;

use std::fmt::Debug;
use std::process::ExitCode;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tandem_protocol::{Outcome, Problem};

pub use self::child::{Child, Reports, spawn};
pub use self::desk::{Cancelled, Desk, Ticket};
use crate::device::AudioDevice;
use crate::models::Converter;
use crate::speech::Synthesizer;
use crate::whisper::WhisperServer;

pub type JobId = u64;

/// What can cross the pipe.
pub trait Message: Clone + Debug + Serialize + DeserializeOwned + Send + Unpin + 'static {}

impl<T: Clone + Debug + Serialize + DeserializeOwned + Send + Unpin + 'static> Message for T {}

pub trait Worker: Clone + Debug + 'static {
    const NAME: &'static str;
    type Config: Message + PartialEq;
    type Job: Message;
    type Output: Message;
    type Notice: Message;

    /// The life of the child. An error is reported as [`Report::Failed`]; `Ok` is a plain exit, worth a restart.
    fn serve(config: Self::Config, desk: &Desk<Self>) -> Outcome<()>;
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound = "")]
pub enum Report<W: Worker> {
    Ready,
    /// The worker cannot start or cannot go on, and exits.
    Failed(Problem),
    /// Jobs are answered in order. A cancelled one may go unanswered.
    Done(JobId, Outcome<W::Output>),
    Notice(W::Notice),
}

#[derive(Serialize, Deserialize)]
enum Order<Job> {
    Submit(JobId, Job),
    Cancel(JobId),
}

/// The body of `tandem worker NAME`.
pub fn run(name: &str) -> ExitCode {
    match name {
        AudioDevice::NAME => {
            #[cfg(target_os = "macos")]
            crate::device::permission::hold_as_the_app();
            desk::run::<AudioDevice>()
        }
        Converter::NAME => desk::run::<Converter>(),
        Synthesizer::NAME => desk::run::<Synthesizer>(),
        WhisperServer::NAME => desk::run::<WhisperServer>(),
        _ => {
            eprintln!("There is no worker called \"{name}\".");
            ExitCode::FAILURE
        }
    }
}

fn encode(message: &impl Serialize) -> postcard::Result<Vec<u8>> {
    let body = postcard::to_stdvec(message)?;
    Ok([&(body.len() as u32).to_be_bytes(), body.as_slice()].concat())
}
