//! Changes settings one at a time: checked, then saved, then published.

use actix::prelude::*;
use tandem_protocol::{Change, ModelKind, Outcome, Problem, Settings};
use tandem_providers::Program;
use tandem_storage::Write;

use crate::services::Services;
use crate::snapshot;
use crate::supervision::{Answer, Within, supervised};

pub struct SettingsActor {
    kept: Services,
}

#[derive(Message)]
#[rtype("()")]
pub struct Mail {
    pub key: String,
    pub value: String,
    pub answer: Answer<()>,
}

impl SettingsActor {
    pub fn new(kept: Services) -> Self {
        Self { kept }
    }
}

supervised!(SettingsActor);

impl Actor for SettingsActor {
    type Context = Context<Self>;
}

impl Handler<Mail> for SettingsActor {
    type Result = ();

    fn handle(&mut self, Mail { key, value, answer }: Mail, ctx: &mut Context<Self>) {
        ctx.first(set(self.kept.clone(), key, value), |outcome, _, _| answer.give(outcome));
    }
}

async fn set(services: Services, key: String, value: String) -> Outcome<()> {
    let settings = services.view.borrow().settings.with(&key, &value)?;
    check_choice(&services, &key, &settings)?;
    services.store.write(vec![Write::Settings(settings.clone())]).await?;
    services.publish(Change::Settings(settings));
    // The next change starts from the view, so this one has to be in it.
    services.snapshot.insist(snapshot::Mail::Subscribe).await.map(drop)
}

/// The checks that need to know what is on this machine.
fn check_choice(services: &Services, key: &str, settings: &Settings) -> Outcome<()> {
    let (kind, name) = match key {
        "transcript-model" => (ModelKind::Whisper, &settings.transcript_model),
        "live-model" => (ModelKind::Whisper, &settings.live_model),
        "voice" => (ModelKind::Voice, &settings.voice),
        "language" if !tandem_audio::whisper::knows_language(&settings.language) => {
            let cause = format!("Whisper knows no language \"{}\".", settings.language);
            return Err(Problem::new(cause, "Use a code such as en, de or ja."));
        }
        _ => {
            return settings.providers().into_iter().try_for_each(|provider| Program::of(provider, settings).map(drop));
        }
    };
    let choices: Vec<String> =
        services.library.list().into_iter().filter(|model| model.kind == kind).map(|model| model.name).collect();
    if choices.contains(name) {
        return Ok(());
    }
    Err(Problem::new(format!("\"{name}\" is not a value for {key}."), format!("Use one of: {}.", choices.join(", "))))
}
