//! From the listener's cues to a message: which passes to run, when to acknowledge, what to send. No I/O.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use tandem_audio::listener::Cue;
use tandem_audio::whisper::Pass;
use tandem_protocol::AgentId;

use super::words;

/// Names one pass of Whisper.
pub type Ticket = u64;

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Its text must come back through [`Turns::heard`], empty if need be, unless it is cancelled.
    Transcribe(Ticket, Pass, Vec<f32>),
    Cancel(Ticket),
    /// The person is really speaking.
    Hush,
    Acknowledge(AgentId),
    Deliver(Spoken),
    Ignore(&'static str),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Spoken {
    pub agent: AgentId,
    pub text: String,
    pub acknowledged: bool,
    /// From the end of the speech to its transcript.
    pub took: Duration,
}

/// The person can begin again while earlier words are still with Whisper, so utterances form a queue.
#[derive(Default)]
pub struct Turns {
    utterances: VecDeque<Utterance>,
    last_ticket: Ticket,
    actions: Vec<Action>,
}

struct Utterance {
    agent: AgentId,
    /// While `paused` is set, the last one is speculative.
    stretches: Vec<Stretch>,
    paused: Option<Instant>,
    ended: bool,
    live_pass: Option<Ticket>,
    live_words: String,
    /// A final pass that waits for the live one: side by side on few cores, both would be slower.
    deferred: Option<Action>,
    acknowledged: bool,
    /// What the voice was saying meanwhile.
    overheard: String,
}

struct Stretch {
    ticket: Ticket,
    text: Option<String>,
}

impl Utterance {
    fn transcript(&self) -> String {
        let texts = self.stretches.iter().filter_map(|stretch| stretch.text.as_deref());
        texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(" ")
    }

    fn words(&self) -> String {
        format!("{} {}", self.transcript(), self.live_words).trim().to_owned()
    }

    fn is_transcribed(&self) -> bool {
        self.stretches.iter().all(|stretch| stretch.text.is_some())
    }

    fn is_real(&self) -> bool {
        let words = self.words();
        !words.is_empty() && !words::is_echo(&words, &self.overheard)
    }
}

impl Turns {
    pub fn actions(&mut self) -> Vec<Action> {
        std::mem::take(&mut self.actions)
    }

    pub fn is_hearing(&self) -> bool {
        self.utterances.back().is_some_and(|utterance| !utterance.ended)
    }

    /// Sound has stopped, but not yet for long enough to end the utterance.
    pub fn is_paused(&self) -> bool {
        self.utterances.back().is_some_and(|utterance| !utterance.ended && utterance.paused.is_some())
    }

    pub fn is_empty(&self) -> bool {
        self.utterances.is_empty()
    }

    pub fn words(&self) -> String {
        self.utterances
            .iter()
            .filter(|utterance| utterance.is_real())
            .map(Utterance::words)
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The voice is audible, and this is what it may be saying.
    pub fn overhear(&mut self, spoken: &str) {
        if let Some(utterance) =
            self.utterances.back_mut().filter(|utterance| !utterance.ended && utterance.paused.is_none())
            && !utterance.overheard.ends_with(spoken)
        {
            utterance.overheard = format!("{} {spoken}", utterance.overheard);
        }
    }

    /// Runs a live pass over the speech so far, if Whisper has nothing better to do.
    pub fn glance(&mut self, stretch: impl FnOnce() -> Vec<f32>) {
        let is_free =
            self.utterances.iter().all(|utterance| utterance.live_pass.is_none() && utterance.is_transcribed());
        if is_free && self.is_hearing() && !self.is_paused() {
            self.start_live_pass(stretch());
        }
    }

    pub fn cue(&mut self, cue: Cue, agent: &AgentId, now: Instant) {
        match cue {
            Cue::Began => self.utterances.push_back(Utterance {
                agent: agent.clone(),
                stretches: Vec::new(),
                paused: None,
                ended: false,
                live_pass: None,
                live_words: String::new(),
                deferred: None,
                acknowledged: false,
                overheard: String::new(),
            }),
            _ if !self.is_hearing() => {}
            Cue::Paused(audio) => {
                self.close_stretch(audio);
                self.current().paused = Some(now);
            }
            Cue::Cut(audio) => self.close_stretch(audio),
            Cue::Resumed => self.void_speculation(),
            Cue::Ended => self.current().ended = true,
        }
        self.conclude(now);
    }

    pub fn heard(&mut self, ticket: Ticket, text: String, now: Instant) {
        for utterance in &mut self.utterances {
            let was_real = utterance.is_real();
            if utterance.live_pass.take_if(|pass| *pass == ticket).is_some() {
                utterance.live_words.clone_from(&text);
                self.actions.extend(utterance.deferred.take());
            } else if let Some(stretch) = utterance.stretches.iter_mut().find(|stretch| stretch.ticket == ticket) {
                stretch.text = Some(text.clone());
                if utterance.is_transcribed() {
                    utterance.live_words.clear();
                }
            }
            if !was_real && utterance.is_real() {
                self.actions.push(Action::Hush);
            }
        }
        self.conclude(now);
    }

    fn current(&mut self) -> &mut Utterance {
        self.utterances.back_mut().expect("only called while hearing")
    }

    fn next_ticket(&mut self) -> Ticket {
        self.last_ticket += 1;
        self.last_ticket
    }

    fn start_live_pass(&mut self, audio: Vec<f32>) {
        let ticket = self.next_ticket();
        self.current().live_pass = Some(ticket);
        self.actions.push(Action::Transcribe(ticket, Pass::Live, audio));
    }

    fn close_stretch(&mut self, audio: Vec<f32>) {
        self.void_speculation();
        let (stale, deferred) = (self.current().live_pass.take(), self.current().deferred.take());
        self.actions.extend(stale.map(Action::Cancel).into_iter().chain(deferred));
        let ticket = self.next_ticket();
        let needs_words = self.current().words().is_empty();
        self.current().stretches.push(Stretch { ticket, text: None });
        if needs_words {
            // The quick model finds out whether there is anything to acknowledge.
            self.current().deferred = Some(Action::Transcribe(ticket, Pass::Final, audio.clone()));
            self.start_live_pass(audio);
        } else {
            self.actions.push(Action::Transcribe(ticket, Pass::Final, audio));
        }
    }

    fn void_speculation(&mut self) {
        let utterance = self.current();
        if utterance.paused.take().is_some()
            && let Some(stretch) = utterance.stretches.pop()
        {
            utterance.deferred = None;
            match stretch.text {
                Some(text) => utterance.live_words = text,
                None => self.actions.push(Action::Cancel(stretch.ticket)),
            }
        }
    }

    fn conclude(&mut self, now: Instant) {
        while let Some(utterance) =
            self.utterances.pop_front_if(|utterance| utterance.ended && utterance.is_transcribed())
        {
            let text = utterance.transcript();
            self.actions.push(if text.is_empty() {
                Action::Ignore("it held no words")
            } else if words::is_echo(&text, &utterance.overheard) {
                Action::Ignore("it was the voice's own words")
            } else {
                let took = utterance.paused.map_or(Duration::ZERO, |paused| now - paused);
                Action::Deliver(Spoken { agent: utterance.agent, text, acknowledged: utterance.acknowledged, took })
            });
        }
        if let Some(utterance) = self.utterances.back_mut()
            && utterance.ended
            && !utterance.acknowledged
            && utterance.is_real()
            && !words::is_bare_stop(&utterance.words())
        {
            utterance.acknowledged = true;
            self.actions.push(Action::Acknowledge(utterance.agent.clone()));
        }
    }
}

#[cfg(test)]
mod tests;
