//! Tries each thing that talking to an agent needs.

use std::time::Duration;

use futures::StreamExt;
use tandem_audio::{RATE, Sound, device, speech, whisper};
use tandem_protocol::{Check, Outcome, Problem, Verdict};

use crate::dispatch::Hub;
use crate::services::broadcasts;
use crate::voice::{self, Speech};

const MICROPHONE_SAMPLE: Duration = Duration::from_secs(1);
const DEVICE_DEADLINE: Duration = Duration::from_secs(15);

pub async fn examine(hub: &Hub) -> Outcome<Vec<Check>> {
    let mut checks =
        vec![Check::new("Data folder", Verdict::Failed, Ok(hub.services.home.root().display().to_string()))];

    let accounts = hub.accounts.check_all().await?;
    let severity =
        if accounts.iter().any(|account| account.problem().is_none()) { Verdict::Warning } else { Verdict::Failed };
    for account in accounts {
        let outcome = account.problem().map_or(Ok("installed and signed in".into()), Err);
        checks.push(Check::new(&account.provider.to_string(), severity, outcome));
    }

    checks.extend(devices(hub).await);
    checks.extend(models(&hub.speech).await);

    let snapshot = hub.services.view.borrow().clone();
    for folder in snapshot.folders.iter().filter(|folder| !folder.path.is_dir()) {
        let cause = format!("{} no longer exists.", folder.path.display());
        let problem = Problem::new(cause, "Put it back, or take it off the list with `tandem folder remove`.");
        checks.push(Check::new("Folder", Verdict::Warning, Err(problem)));
    }
    for open in snapshot.problems {
        if !checks.iter().any(|check| check.detail == open.problem.cause) {
            checks.push(Check::new(&open.source, Verdict::Warning, Err(open.problem)));
        }
    }
    Ok(checks)
}

async fn devices(hub: &Hub) -> [Check; 2] {
    let speech = &hub.speech;
    let listening = hub.services.view.borrow().voice.is_some();
    let opened =
        if listening { Ok(()) } else { in_time(speech.device.hold(device::Config { microphone: true })).await };
    let microphone = match opened {
        Err(problem) => Check::new("Microphone", Verdict::Failed, Err(problem)),
        Ok(()) => {
            let frames = broadcasts(speech.frames.subscribe()).take_until(tokio::time::sleep(MICROPHONE_SAMPLE));
            let hears = frames.any(async |frame| frame.is_ok_and(|frame| !frame.dead)).await;
            Check::new(
                "Microphone",
                Verdict::Warning,
                if hears { Ok("hears sound".into()) } else { Err(voice::silent_microphone()) },
            )
        }
    };
    if hub.services.view.borrow().voice.is_none() {
        speech.device.release();
    }
    let silence = Sound { samples: vec![0.0; RATE as usize / 20], rate: RATE };
    let played = in_time(speech.play(futures::stream::iter([Ok(silence)]))).await;
    [microphone, Check::new("Speaker", Verdict::Failed, played.map(|()| "plays".into()))]
}

async fn in_time(device: impl Future<Output = Outcome<()>>) -> Outcome<()> {
    let late = |_| Err(Problem::new("The sound device did not answer.", "Restart the system's sound server."));
    tokio::time::timeout(DEVICE_DEADLINE, device).await.unwrap_or_else(late)
}

/// A model is tried by using it, which is also how damage shows.
async fn models(speech: &Speech) -> Vec<Check> {
    let (settings, library) = (speech.services.settings(), &speech.services.library);
    let absent = |name: &str| {
        let cause = format!("\"{name}\" is not here yet; it is fetched when voice is first used.");
        Err(Problem::new(cause, "Get it now with `tandem models fetch`."))
    };
    let mut checks = Vec::new();
    for (title, name, server) in [
        ("Live model", &settings.live_model, &speech.live),
        ("Transcript model", &settings.transcript_model, &speech.transcript),
    ] {
        checks.push(match library.whisper(name) {
            None => Check::new(title, Verdict::Warning, absent(name)),
            Some(model) => {
                let job = speech.job(whisper::Source::Samples(Vec::new()), whisper::Pass::Live);
                Check::new(
                    title,
                    Verdict::Failed,
                    server.run(whisper::Config { model }, job).await.map(|_| name.clone()),
                )
            }
        });
    }
    checks.push(match (library.voice(&settings.voice), speech::phonemizer_problem()) {
        (None, Some(problem)) => Check::new("Voice", Verdict::Failed, Err(problem)),
        (None, None) => Check::new("Voice", Verdict::Warning, absent(&settings.voice)),
        (Some(voice), _) => Check::new(
            "Voice",
            Verdict::Failed,
            speech.synthesizer.run(voice, "Ready.".into()).await.map(|_| settings.voice.clone()),
        ),
    });
    checks
}
