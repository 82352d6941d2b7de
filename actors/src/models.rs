//! Fetches speech models one after another, and keeps their list in the snapshot.

use std::collections::VecDeque;

use actix::prelude::*;
use tandem_protocol::{Change, Command, Event, Model, ModelState, ModelsCommand, Outcome, Settings};
use tokio_util::sync::{CancellationToken, DropGuard};

use crate::services::Services;
use crate::supervision::{Answer, Handle, Within, supervised};

const SOURCE: &str = "models";

pub struct Models {
    kept: Services,
    /// The first is being fetched.
    queue: VecDeque<Fetch>,
}

struct Fetch {
    name: String,
    state: Option<ModelState>,
    waiting: Vec<Answer<()>>,
    /// Dropping it stops the download, and leaves what has come for next time.
    running: Option<DropGuard>,
}

#[derive(Message)]
#[rtype("()")]
pub enum Mail {
    /// Looks at the folder again.
    List(Answer<Vec<Model>>),
    /// A model that is there is checked, and replaced if it is damaged.
    Fetch(String, Answer<()>),
    Progress(String, ModelState),
    /// Stops the fetches that nobody is waiting for.
    DropUnwanted,
}

/// The models that the settings name, in the order that lets voice start soonest.
pub fn in_use(settings: &Settings) -> [String; 3] {
    [&settings.live_model, &settings.voice, &settings.transcript_model].map(String::clone)
}

impl Handle<Models> {
    pub fn fetch(&self, name: String) -> impl Future<Output = Outcome<()>> + use<> {
        self.insist(move |answer| Mail::Fetch(name.clone(), answer))
    }
}

impl Models {
    pub fn new(kept: Services) -> Self {
        Self { kept, queue: VecDeque::new() }
    }

    fn publish(&self) -> Vec<Model> {
        let in_use = in_use(&self.kept.view.borrow().settings);
        let mut models = self.kept.library.list();
        for model in &mut models {
            model.in_use = in_use.contains(&model.name);
            if let Some(fetch) = self.queue.iter().find(|fetch| fetch.name == model.name) {
                let waiting = (model.state == ModelState::Missing).then_some(ModelState::Waiting);
                model.state = fetch.state.or(waiting).unwrap_or(model.state);
            }
        }
        self.kept.publish(Change::Models(models.clone()));
        models
    }

    fn fetch_next(&mut self, ctx: &mut Context<Self>) {
        let Some(Fetch { name, running: running @ None, .. }) = self.queue.front_mut() else { return };
        let dropped = CancellationToken::new();
        *running = Some(dropped.clone().drop_guard());
        let (name, services, address) = (name.clone(), self.kept.clone(), ctx.address());
        let fetch = async move {
            let progress = |state: ModelState| address.do_send(Mail::Progress(name.clone(), state));
            services.library.fetch(&name, &services.program, progress).await
        };
        ctx.after(dropped.run_until_cancelled_owned(fetch), |outcome, models, ctx| {
            let Some(outcome) = outcome else { return };
            let fetch = models.queue.pop_front().expect("it stays queued until now");
            match &outcome {
                Ok(()) if fetch.state.is_some() => models.kept.store.record(Event::ModelFetched { name: fetch.name }),
                Ok(()) => {}
                Err(problem) => models.kept.raise(SOURCE, problem.clone(), Some(Command::Models(ModelsCommand::Fetch))),
            }
            models.publish();
            fetch.waiting.into_iter().for_each(|answer| answer.give(outcome.clone()));
            models.fetch_next(ctx);
        });
    }
}

supervised!(Models);

impl Actor for Models {
    type Context = Context<Self>;

    fn started(&mut self, ctx: &mut Context<Self>) {
        self.publish();
        ctx.on_each(self.kept.changes(|snapshot| in_use(&snapshot.settings)), |(), models, _| drop(models.publish()));
    }
}

impl Handler<Mail> for Models {
    type Result = ();

    fn handle(&mut self, mail: Mail, ctx: &mut Context<Self>) {
        match mail {
            Mail::List(answer) => return answer.give(Ok(self.publish())),
            Mail::Fetch(name, answer) => match self.queue.iter_mut().find(|fetch| fetch.name == name) {
                Some(fetch) => fetch.waiting.push(answer),
                None => {
                    self.queue.push_back(Fetch { name, state: None, waiting: vec![answer], running: None });
                    if self.queue.len() == 1 {
                        self.kept.clear(SOURCE);
                        self.fetch_next(ctx);
                    }
                }
            },
            Mail::DropUnwanted => {
                self.queue.retain(|fetch| fetch.waiting.iter().any(Answer::is_awaited));
                self.fetch_next(ctx);
            }
            Mail::Progress(name, state) => {
                if let Some(fetch) = self.queue.front_mut().filter(|fetch| fetch.name == name) {
                    fetch.state = Some(state);
                }
            }
        }
        self.publish();
    }
}
