//! The child's end of a worker.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Weak};
use std::time::Duration;

use nix::libc;
use serde::de::DeserializeOwned;
use tandem_protocol::Outcome;

use super::{JobId, Order, Report, Worker, encode};

/// Where a worker takes its jobs and leaves its reports.
pub struct Desk<W: Worker> {
    tickets: Receiver<Ticket<W::Job>>,
    reports: File,
}

pub struct Ticket<Job> {
    pub id: JobId,
    pub job: Job,
    pub cancelled: Cancelled,
}

/// Set as soon as the hub cancels a job, whether that is waiting or running.
#[derive(Clone, Default)]
pub struct Cancelled(Arc<AtomicBool>);

impl Cancelled {
    pub fn is_set(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    pub(crate) fn set(&self) {
        self.0.store(true, Ordering::Relaxed);
    }
}

impl<W: Worker> Desk<W> {
    pub fn report(&self, report: Report<W>) {
        let frame = encode(&report).expect("a report is plain data");
        if (&self.reports).write_all(&frame).is_err() {
            exit(0);
        }
    }

    pub fn next_within(&self, wait: Duration) -> Option<Ticket<W::Job>> {
        self.tickets.recv_timeout(wait).ok()
    }

    /// Reports that the worker is ready, then does one job after another.
    pub fn answer_with(&self, mut work: impl FnMut(W::Job, &Cancelled) -> Outcome<W::Output>) {
        self.report(Report::Ready);
        for Ticket { id, job, cancelled } in self.tickets.iter().filter(|ticket| !ticket.cancelled.is_set()) {
            let outcome = work(job, &cancelled);
            if !cancelled.is_set() {
                self.report(Report::Done(id, outcome));
            }
        }
    }
}

pub fn run<W: Worker>() -> ! {
    std::panic::set_hook(Box::new(|panic| {
        let _ = writeln!(io::stderr(), "{panic}");
        exit(101);
    }));
    let reports = take_stdout().expect("a worker has a stdout");
    let Some(config) = read_message(&mut io::stdin()) else { exit(1) };
    let (queue, tickets) = channel();
    std::thread::spawn(move || {
        read_orders(&mut io::stdin(), &queue);
        exit(0)
    });
    let desk = Desk::<W> { tickets, reports };
    if let Err(problem) = W::serve(config, &desk) {
        desk.report(Report::Failed(problem));
    }
    exit(1)
}

/// Keeps the pipe for reports, and sends whatever native code prints to stderr instead.
fn take_stdout() -> io::Result<File> {
    let pipe = io::stdout().as_fd().try_clone_to_owned()?;
    // SAFETY: both descriptors stay open, and no Rust value owns either.
    nix::errno::Errno::result(unsafe { libc::dup2(libc::STDERR_FILENO, libc::STDOUT_FILENO) })?;
    Ok(pipe.into())
}

fn read_orders<Job: DeserializeOwned>(input: &mut impl Read, queue: &Sender<Ticket<Job>>) {
    let mut open = HashMap::<JobId, Weak<AtomicBool>>::new();
    while let Some(order) = read_message(input) {
        match order {
            Order::Submit(id, job) => {
                let cancelled = Cancelled::default();
                open.retain(|_, flag| flag.strong_count() > 0);
                open.insert(id, Arc::downgrade(&cancelled.0));
                // If the worker has stopped, it is about to say why and exit.
                let _ = queue.send(Ticket { id, job, cancelled });
            }
            Order::Cancel(id) => {
                if let Some(flag) = open.remove(&id).and_then(|flag| flag.upgrade()) {
                    Cancelled(flag).set();
                }
            }
        }
    }
}

fn read_message<T: DeserializeOwned>(input: &mut impl Read) -> Option<T> {
    let mut length = [0; 4];
    input.read_exact(&mut length).ok()?;
    let mut body = Vec::new();
    input.take(u32::from_be_bytes(length).into()).read_to_end(&mut body).ok()?;
    postcard::from_bytes(&body).ok()
}

/// Skips exit handlers: C++ destructors would run under a job that is still computing.
fn exit(code: i32) -> ! {
    // SAFETY: `_exit` has no preconditions.
    unsafe { libc::_exit(code) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cancel_marks_only_its_own_job_and_a_cut_frame_ends_the_orders() {
        let orders = [Order::Submit(1, 'a'), Order::Submit(2, 'b'), Order::Cancel(1), Order::Submit(3, 'c')];
        let mut bytes: Vec<u8> = orders.iter().flat_map(|order| encode(order).unwrap()).collect();
        bytes.pop();
        let (queue, tickets) = channel::<Ticket<char>>();
        read_orders(&mut bytes.as_slice(), &queue);
        let seen: Vec<_> = tickets.try_iter().map(|ticket| (ticket.job, ticket.cancelled.is_set())).collect();
        assert_eq!(seen, [('a', true), ('b', false)]);
    }
}
