//! The actor in charge of one audio child: a whisper-server, the device, or the synthesizer.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use actix::prelude::*;
use tandem_audio::worker::{self, Child, JobId, Report, Worker};
use tandem_protocol::{Outcome, Problem, remedy};
use tokio::sync::broadcast;

use crate::supervision::{Answer, Handle, Life, Within, supervised};

pub struct Helper<W: Worker> {
    kept: Kept<W>,
    process: Option<Process<W>>,
    /// Counts each use of the child, which makes a pending idle timer stale.
    generation: u64,
}

struct Process<W: Worker> {
    child: Child<W>,
    config: W::Config,
    /// `None` once the child is ready.
    starting: Option<Vec<Answer<()>>>,
    jobs: HashMap<JobId, Answer<W::Output>>,
}

#[derive(Clone)]
pub struct Kept<W: Worker> {
    pub life: Life,
    pub program: PathBuf,
    /// How long a child that nobody holds stays warm after its last job.
    pub linger: Duration,
    /// While set, the child is kept running, and is started again when it dies.
    pub held: Rc<RefCell<Option<W::Config>>>,
    /// What the child reports unasked, or why it cannot go on.
    pub notices: broadcast::Sender<Outcome<W::Notice>>,
}

pub enum Mail<W: Worker> {
    /// Answered when the child is ready.
    Hold(W::Config, Answer<()>),
    Release,
    /// A held child does the job as it is; otherwise one with this config does.
    Run(JobId, W::Config, W::Job, Answer<W::Output>),
    Cancel(JobId),
}

impl<W: Worker> Message for Mail<W> {
    type Result = ();
}

impl<W: Worker> Handle<Helper<W>> {
    pub fn hold(&self, config: W::Config) -> impl Future<Output = Outcome<()>> + use<W> {
        self.insist(move |answer| Mail::Hold(config.clone(), answer))
    }

    pub fn release(&self) {
        self.tell(Mail::Release);
    }

    /// The job is queued at once, goes again if the child dies, and is cancelled by dropping the future.
    pub fn run(&self, config: W::Config, job: W::Job) -> impl Future<Output = Outcome<W::Output>> + use<W> {
        static LAST_JOB: AtomicU64 = AtomicU64::new(0);
        let id = LAST_JOB.fetch_add(1, Ordering::Relaxed);
        let done = self.insist(move |answer| Mail::Run(id, config.clone(), job.clone(), answer));
        let cancel = CancelOnDrop(self.clone(), id);
        async move {
            let _cancel = cancel;
            done.await
        }
    }
}

struct CancelOnDrop<W: Worker>(Handle<Helper<W>>, JobId);

impl<W: Worker> Drop for CancelOnDrop<W> {
    fn drop(&mut self) {
        self.0.tell(Mail::Cancel(self.1));
    }
}

impl<W: Worker> Helper<W> {
    pub fn new(kept: Kept<W>) -> Self {
        Self { kept, process: None, generation: 0 }
    }

    fn ensure(&mut self, config: W::Config, ctx: &mut Context<Self>) -> Outcome<&mut Process<W>> {
        self.generation += 1;
        if self.process.as_ref().is_none_or(|process| process.config != config) {
            // Whoever waited on an earlier child asks again.
            self.end_process();
            let (child, reports) = worker::spawn::<W>(&self.kept.program, &config)?;
            let pid = child.pid();
            self.kept.life.set_pid(Some(pid));
            self.process = Some(Process { child, config, starting: Some(Vec::new()), jobs: HashMap::new() });
            let until_exit =
                futures::StreamExt::chain(futures::StreamExt::map(reports, Some), futures::stream::iter([None]));
            ctx.on_each(until_exit, move |report, helper, ctx| {
                if helper.process.as_ref().is_some_and(|process| process.child.pid() == pid) {
                    helper.on_report(report, ctx);
                }
            });
        }
        self.process.as_mut().ok_or_else(|| Problem::new("An audio process did not start.", remedy::RETRY))
    }

    fn on_report(&mut self, report: Option<Report<W>>, ctx: &mut Context<Self>) {
        let Some(process) = &mut self.process else { return };
        match report {
            Some(Report::Ready) => process.starting.take().into_iter().flatten().for_each(|answer| answer.give(Ok(()))),
            Some(Report::Notice(notice)) => drop(self.kept.notices.send(Ok(notice))),
            Some(Report::Done(id, outcome)) => {
                if let Some(answer) = process.jobs.remove(&id) {
                    answer.give(outcome);
                }
                self.end_when_idle(ctx);
            }
            Some(Report::Failed(problem)) => {
                process.starting.take().into_iter().flatten().for_each(|answer| answer.give(Err(problem.clone())));
                process.jobs.drain().for_each(|(_, answer)| answer.give(Err(problem.clone())));
                if self.kept.held.take().is_some() {
                    let _ = self.kept.notices.send(Err(problem));
                }
                self.end_process();
            }
            None => self.kept.life.fail("its process ended".into(), ctx),
        }
    }

    fn end_when_idle(&mut self, ctx: &mut Context<Self>) {
        if self.kept.held.borrow().is_some() || self.process.as_ref().is_none_or(|process| !process.jobs.is_empty()) {
            return;
        }
        let generation = self.generation;
        ctx.run_later(self.kept.linger, move |helper, _| {
            if helper.generation == generation {
                helper.end_process();
            }
        });
    }

    fn end_process(&mut self) {
        self.process = None;
        self.kept.life.set_pid(None);
    }
}

supervised!(Helper<W: Worker>);

impl<W: Worker> Actor for Helper<W> {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        let held = self.kept.held.borrow().clone();
        if let Some(Err(problem)) = held.map(|config| self.ensure(config, ctx).map(drop)) {
            let _ = self.kept.notices.send(Err(problem));
        }
    }
}

impl<W: Worker> Handler<Mail<W>> for Helper<W> {
    type Result = ();

    fn handle(&mut self, mail: Mail<W>, ctx: &mut Context<Self>) {
        match mail {
            Mail::Hold(config, answer) => {
                self.kept.held.replace(Some(config.clone()));
                match self.ensure(config, ctx).map(|process| process.starting.as_mut()) {
                    Ok(Some(waiting)) => waiting.push(answer),
                    outcome => answer.give(outcome.map(drop)),
                }
            }
            Mail::Release => {
                self.kept.held.take();
                self.end_when_idle(ctx);
            }
            Mail::Run(id, config, job, answer) => {
                let config = self.kept.held.borrow().clone().unwrap_or(config);
                match self.ensure(config, ctx) {
                    Ok(process) => {
                        process.child.submit(id, job);
                        process.jobs.insert(id, answer);
                    }
                    Err(problem) => answer.give(Err(problem)),
                }
            }
            Mail::Cancel(id) => {
                if let Some(process) = &mut self.process
                    && process.jobs.remove(&id).is_some()
                {
                    process.child.cancel(id);
                    self.end_when_idle(ctx);
                }
            }
        }
    }
}
