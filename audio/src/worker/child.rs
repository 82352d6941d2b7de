//! The hub's end of a worker.

use std::future::ready;
use std::marker::PhantomData;
use std::path::Path;
use std::process::Stdio;

use futures::StreamExt;
use futures::stream::BoxStream;
use nix::sys::signal::{Signal, killpg};
use nix::unistd::Pid;
use tandem_protocol::{Explain, Outcome, remedy};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStderr, ChildStdin, Command};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio_util::codec::LengthDelimitedCodec;

use super::{JobId, Order, Report, Worker, encode};

const MAX_REPORT_BYTES: usize = 1 << 28;

/// Ends when the child does.
pub type Reports<W> = BoxStream<'static, Report<W>>;

/// A running worker. Dropping it kills the process and whatever that started.
#[derive(Debug)]
pub struct Child<W> {
    /// Never waited for while this lives, so its id cannot pass to another process.
    process: tokio::process::Child,
    orders: UnboundedSender<Vec<u8>>,
    worker: PhantomData<fn() -> W>,
}

/// Runs `program worker NAME`.
pub fn spawn<W: Worker>(program: &Path, config: &W::Config) -> Outcome<(Child<W>, Reports<W>)> {
    let failure = format!("Could not start the {} worker from {}", W::NAME, program.display());
    let config = encode(config).explain(&failure, remedy::RETRY)?;
    let mut process = Command::new(program)
        .args(["worker", W::NAME])
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .explain(&failure, "Run `tandem quit`, then start Tandem again.")?;

    let (orders, queue) = unbounded_channel();
    orders.send(config).expect("the queue is open");
    tokio::spawn(write_orders(queue, process.stdin.take().expect("piped")));
    tokio::spawn(log_lines(W::NAME, process.stderr.take().expect("piped")));
    let reports = LengthDelimitedCodec::builder()
        .max_frame_length(MAX_REPORT_BYTES)
        .new_read(process.stdout.take().expect("piped"))
        .scan((), |(), frame| ready(frame.ok().and_then(|frame| postcard::from_bytes(&frame).ok())));
    Ok((Child { process, orders, worker: PhantomData }, reports.boxed()))
}

impl<W> Child<W> {
    pub fn pid(&self) -> u32 {
        self.process.id().expect("the process has not been waited for")
    }

    fn kill(&self) {
        // Fails only when the group has gone already.
        let _ = killpg(Pid::from_raw(self.pid() as i32), Signal::SIGKILL);
    }
}

impl<W: Worker> Child<W> {
    pub fn submit(&self, id: JobId, job: W::Job) {
        self.order(&Order::Submit(id, job));
    }

    pub fn cancel(&self, id: JobId) {
        self.order(&Order::Cancel(id));
    }

    /// An order that cannot arrive always shows as the end of the reports, so that nobody waits for its answer.
    fn order(&self, order: &Order<W::Job>) {
        match encode(order) {
            Ok(frame) => drop(self.orders.send(frame)),
            Err(error) => {
                tracing::error!(worker = W::NAME, %error, "could not encode a job");
                self.kill();
            }
        }
    }
}

impl<W> Drop for Child<W> {
    fn drop(&mut self) {
        self.kill();
    }
}

async fn write_orders(mut queue: UnboundedReceiver<Vec<u8>>, mut stdin: ChildStdin) {
    while let Some(frame) = queue.recv().await
        && stdin.write_all(&frame).await.is_ok()
    {}
}

async fn log_lines(worker: &'static str, stderr: ChildStderr) {
    let mut lines = BufReader::new(stderr).split(b'\n');
    while let Ok(Some(line)) = lines.next_segment().await {
        tracing::warn!(worker, "{}", String::from_utf8_lossy(&line));
    }
}
