//! Fetches speech models one after another, and keeps their list in the snapshot.

use std::collections::VecDeque;

use actix::prelude::*;
use tandem_protocol::{Change, Command, Event, Model, ModelState, ModelsCommand, Outcome, Settings};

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
}

#[derive(Message)]
#[rtype("()")]
pub enum Mail {
    /// Looks at the folder again.
    List(Answer<Vec<Model>>),
    /// A model that is there is checked, and replaced if it is damaged.
    Fetch(String, Answer<()>),
    Progress(String, ModelState),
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
        let Some(Fetch { name, .. }) = self.queue.front() else { return };
        let (name, services, address) = (name.clone(), self.kept.clone(), ctx.address());
        let fetch = async move {
            let progress = |state: ModelState| address.do_send(Mail::Progress(name.clone(), state));
            services.library.fetch(&name, &services.program, progress).await
        };
        ctx.after(fetch, |outcome, models, ctx| {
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
                    self.queue.push_back(Fetch { name, state: None, waiting: vec![answer] });
                    if self.queue.len() == 1 {
                        self.kept.clear(SOURCE);
                        self.fetch_next(ctx);
                    }
                }
            },
            Mail::Progress(name, state) => {
                if let Some(fetch) = self.queue.front_mut().filter(|fetch| fetch.name == name) {
                    fetch.state = Some(state);
                }
            }
        }
        self.publish();
    }
}
