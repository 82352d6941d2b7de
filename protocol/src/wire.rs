//! The framing: one JSON value a line, over any byte stream. Each side opens with a [`Hello`].

use std::io;

use futures::{SinkExt, StreamExt};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_util::codec::{FramedRead, FramedWrite, LinesCodec};

use crate::{Command, CommandId, Outcome, Reply, Update};

/// Raised with any change that an older client or hub would misread.
pub const VERSION: u32 = 2;

/// Room for the longest message with every byte escaped.
pub const MAX_REQUEST_BYTES: usize = 8 * crate::MAX_MESSAGE_BYTES;

/// Keeps this shape in every version, so that a mismatch can be named.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hello {
    pub version: u32,
    pub role: Role,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Role {
    Hub,
    /// Gets the snapshot. Voice that it starts ends with it.
    Window,
    /// Gets the snapshot.
    Observer,
    /// Gets only what it asks for.
    Script,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    pub id: CommandId,
    pub command: Command,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum FromHub {
    Reply(CommandId, Outcome<Reply>),
    Update(Update),
}

pub struct Reader(FramedRead<Box<dyn AsyncRead + Send + Unpin>, LinesCodec>);

pub struct Writer(FramedWrite<Box<dyn AsyncWrite + Send + Unpin>, LinesCodec>);

pub fn split(stream: impl AsyncRead + AsyncWrite + Send + 'static, max_frame_bytes: usize) -> (Reader, Writer) {
    let (read, write) = tokio::io::split(stream);
    let reader = Reader(FramedRead::new(Box::new(read), LinesCodec::new_with_max_length(max_frame_bytes)));
    (reader, Writer(FramedWrite::new(Box::new(write), LinesCodec::new())))
}

impl Reader {
    /// Safe to cancel. The end of the stream is an error like any other.
    pub async fn read<T: DeserializeOwned>(&mut self) -> io::Result<T> {
        let line = self.0.next().await.ok_or(io::ErrorKind::UnexpectedEof)?.map_err(io::Error::other)?;
        Ok(serde_json::from_str(&line)?)
    }
}

impl Writer {
    pub async fn write(&mut self, frame: &impl Serialize) -> io::Result<()> {
        self.0.send(serde_json::to_string(frame)?).await.map_err(io::Error::other)
    }
}
