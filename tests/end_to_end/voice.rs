//! The real Whisper and the real voice, through a virtual microphone and speaker.

use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::path::PathBuf;
use std::process::Stdio;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use nix::sys::signal::Signal;
use serde_json::Value;
use tandem_fixtures::SoundServer;

use crate::agents::start_long_command;
use crate::harness::{Tandem, eventually, for_each_provider, signal};

for_each_provider!(a_spoken_request_is_acknowledged_carried_out_and_answered_aloud);

/// Whisper's threads spin while they wait for each other, so two of these tests at once would crawl.
fn the_cores() -> MutexGuard<'static, ()> {
    static CORES: Mutex<()> = Mutex::new(());
    CORES.lock().unwrap_or_else(PoisonError::into_inner)
}

fn clip(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "fixtures/clips", name].iter().collect()
}

fn listening(provider: &str) -> (Tandem, SoundServer) {
    let mut tandem = Tandem::with_agents();
    let sound = SoundServer::start(&mut tandem.sandbox);
    let tandem = tandem.add_agent(provider);
    tandem.run(&["voice", "on", "ada"]);
    (tandem, sound)
}

fn ledger(tandem: &Tandem) -> Vec<Value> {
    let mut days: Vec<_> =
        std::fs::read_dir(tandem.sandbox.path("data/ledger")).unwrap().map(|day| day.unwrap().path()).collect();
    days.sort();
    let text: String = days.iter().map(|day| std::fs::read_to_string(day).unwrap()).collect();
    text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
}

fn texts(tandem: &Tandem, event: &str) -> Vec<String> {
    ledger(tandem).iter().filter(|entry| entry["event"] == event).map(|entry| words(&entry["text"])).collect()
}

fn words(text: &Value) -> String {
    text.as_str().unwrap().to_lowercase().replace(|letter: char| !letter.is_alphanumeric() && letter != ' ', "")
}

fn await_quiet(tandem: &Tandem) {
    eventually("all is quiet", || tandem.run(&["status"])["voice"]["phase"] == "listening");
}

/// Speaks a clip, and returns what was heard.
fn say(tandem: &Tandem, sound: &SoundServer, name: &str) -> String {
    await_quiet(tandem);
    let before = texts(tandem, "heard").len();
    sound.speak_into_microphone(&clip(name));
    eventually("the clip is heard", || texts(tandem, "heard").len() > before);
    texts(tandem, "heard").pop().unwrap()
}

fn a_spoken_request_is_acknowledged_carried_out_and_answered_aloud(provider: &str) {
    let _cores = the_cores();
    let (tandem, sound) = listening(provider);
    assert_eq!(sound.sound_from_speaker(), Duration::ZERO);
    assert_eq!(say(&tandem, &sound, "create-notes.flac"), "create a file called notes");
    eventually("the acknowledgment is heard", || sound.sound_from_speaker() > Duration::from_millis(200));
    tandem.await_item("permission");
    assert_eq!(tandem.run(&["agent", "read", "ada"])[0]["spoken"], true);

    tandem.run(&["agent", "answer", "ada", "allow"]);
    assert_eq!(tandem.wait(), 0);
    assert!(tandem.sandbox.path("project/notes").exists());
    eventually("the answer is spoken", || {
        texts(&tandem, "said").last().unwrap().starts_with("i created the file notes")
    });
    let before = sound.sound_from_speaker();
    eventually("the answer is heard", || sound.sound_from_speaker() > before + Duration::from_millis(300));

    assert_eq!(tandem.actor("audio")["restarts"], 0);
    let microphone = tandem.actor("audio")["pid"].clone();
    tandem.run(&["voice", "off"]);
    eventually("the microphone is released", || !signal(&microphone, None));
}

#[test]
fn speaking_to_a_working_agent_steers_it_and_a_bare_stop_stops_it() {
    let _cores = the_cores();
    let (tandem, sound) = listening("claude");
    let command = start_long_command(&tandem);
    assert_eq!(say(&tandem, &sound, "use-staging.flac"), "use the staging database");
    eventually("it joins the turn", || tandem.run(&["agent", "read", "ada", "--last", "1"])[0]["steered"] == true);
    assert!(signal(&command, None), "the work goes on");

    assert_eq!(say(&tandem, &sound, "stop.flac"), "stop");
    tandem.await_item("note: Stopped.");
    eventually("the command ends", || !signal(&command, None));
}

#[test]
fn the_voice_does_not_answer_itself_through_a_loudspeaker() {
    let _cores = the_cores();
    let (tandem, sound) = listening("claude");
    sound.control(&["load-module", "module-loopback", "source=speaker.monitor", "sink=mic_in", "latency_msec=40"]);
    say(&tandem, &sound, "use-staging.flac");
    eventually("the answer is spoken", || texts(&tandem, "said").iter().any(|line| line.starts_with("you said")));
    await_quiet(&tandem);
    assert_eq!(texts(&tandem, "heard"), ["use the staging database"]);
}

#[test]
fn the_next_utterance_works_after_any_part_of_the_voice_dies() {
    let _cores = the_cores();
    let (tandem, sound) = listening("codex");
    let children = ["whisper-transcript", "whisper-live", "synthesizer", "audio"];
    for child in children {
        tandem.expect_restart(child, |actor| assert!(signal(&actor["pid"], Some(Signal::SIGKILL))));
    }
    tandem.expect_restart("voice", |_| drop(tandem.run(&["crash", "voice"])));
    // This changes nothing, but returns when the restarted children are warm.
    tandem.run(&["voice", "on", "ada"]);
    assert_eq!(say(&tandem, &sound, "use-staging.flac"), "use the staging database");
    eventually("the answer is spoken", || texts(&tandem, "said").iter().any(|line| line.starts_with("you said")));

    let pids = children.map(|child| tandem.actor(child)["pid"].clone());
    signal(&tandem.run(&["status"])["pid"], Some(Signal::SIGKILL));
    eventually("no child outlives the hub", || pids.iter().all(|pid| !signal(pid, None)));
}

#[test]
fn a_silent_or_missing_microphone_is_explained() {
    let _cores = the_cores();
    let (tandem, sound) = listening("claude");
    assert!(tandem.run(&["status"])["problems"][0]["remedy"].as_str().unwrap().contains("Unmute"));
    sound.speak_into_microphone(&clip("stop.flac"));
    eventually("the problem goes with the first sound", || tandem.run(&["status"])["problems"][0].is_null());

    tandem.run(&["voice", "off"]);
    sound.control(&["unload-module", "module-remap-source"]);
    assert!(tandem.refusal(&["voice", "on", "ada"]).contains("microphone"));
}

#[test]
fn first_use_shows_the_size_and_turning_voice_off_stops_the_download() {
    let mut tandem = Tandem::with_agents();
    let _sound = SoundServer::start(&mut tandem.sandbox);
    let stalled_hub = TcpListener::bind("127.0.0.1:0").unwrap();
    tandem.sandbox.set("HF_ENDPOINT", format!("http://{}", stalled_hub.local_addr().unwrap()));
    tandem.sandbox.set("TANDEM_MODELS", tandem.sandbox.folder("models"));
    let tandem = tandem.add_agent("claude");

    let mut on = tandem.command(&["voice", "on", "ada"]).stderr(Stdio::piped()).spawn().unwrap();
    let mut printed = BufReader::new(on.stderr.take().unwrap()).lines();
    assert!(printed.next().unwrap().unwrap().contains("MB to download"));
    assert_eq!(tandem.exchange("typing works meanwhile"), "assistant: You said: typing works meanwhile");

    tandem.run(&["voice", "off"]);
    assert!(printed.any(|line| line.unwrap().contains("turned off before it had started")));
    assert_eq!(on.wait().unwrap().code(), Some(1));
    let is_missing = |model: &Value| model["state"] == "missing";
    eventually("nothing is being fetched", || {
        tandem.run(&["models", "list"]).as_array().unwrap().iter().all(is_missing)
    });
}

#[test]
fn files_of_every_kind_are_transcribed_and_noise_is_not() {
    let _cores = the_cores();
    let tandem = Tandem::with_agents();
    let speech = ["create-notes.flac", "create-notes.mp3", "create-notes.ogg", "create-notes.opus", "create-notes.m4a"];
    for (name, expected) in speech
        .map(|name| (name, "create a file called notes"))
        .into_iter()
        .chain([("noise.ogg", ""), ("silence.flac", "")])
    {
        let transcripts = tandem.run(&["voice", "transcribe", clip(name).to_str().unwrap()]);
        assert_eq!(words(&transcripts[0]["text"]), expected, "{name}");
    }
    tandem.run(&["voice", "say", "The weather is lovely this morning. Shall we go for a walk?", "--out", "said.wav"]);
    let heard = words(&tandem.run(&["voice", "transcribe", "said.wav"])[0]["text"]);
    // The voice varies from one rendering to the next, so a word or two may be misheard.
    assert!(
        ["weather", "lovely", "morning", "walk"].iter().filter(|word| heard.contains(*word)).count() >= 2,
        "{heard}"
    );
    assert!(tandem.refusal(&["voice", "transcribe", "codex/config.toml"]).contains("config.toml"));
}

#[test]
fn a_model_dropped_in_the_folder_can_be_picked_and_a_damaged_one_is_named() {
    let _cores = the_cores();
    let mut tandem = Tandem::with_agents();
    let base = tandem_audio::models::Library::new(tandem_protocol::models_folder().unwrap()).whisper("base").unwrap();
    let folder = tandem.sandbox.folder("models");
    tandem.sandbox.set("TANDEM_MODELS", &folder);
    let bytes = std::fs::read(base).unwrap();
    std::fs::write(folder.join("mine.bin"), &bytes).unwrap();
    std::fs::write(folder.join("cut.bin"), &bytes[..bytes.len() / 2]).unwrap();
    let speech = clip("use-staging.flac");

    tandem.run(&["settings", "set", "transcript-model", "cut.bin"]);
    assert!(tandem.refusal(&["voice", "transcribe", speech.to_str().unwrap()]).contains("cut.bin"));
    tandem.run(&["settings", "set", "transcript-model", "mine.bin"]);
    assert!(words(&tandem.run(&["voice", "transcribe", speech.to_str().unwrap()])[0]["text"]).contains("database"));
}
