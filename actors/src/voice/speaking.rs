//! The channel's mouth: lines wait their turn, and never start while the person is speaking.

use std::collections::{HashMap, VecDeque};

use actix::prelude::*;
use futures::future::{AbortHandle, abortable};
use futures::{StreamExt, TryStreamExt};
use tandem_audio::{Sound, speech};
use tandem_protocol::{AgentState, Event, Outcome};

use super::speech::Setup;
use super::{VoiceChannel, words};
use crate::session::{Headline, News};
use crate::supervision::Within;

const SOURCE: &str = "speaker";

#[derive(Default)]
pub struct Speaking {
    lines: VecDeque<String>,
    /// Said last, and only while the agent is still waiting.
    request: Option<String>,
    playing: Option<AbortHandle>,
    last_line: String,
    acknowledgments: usize,
    /// The fixed lines, ready to play, and the voice that they are in.
    rendered: HashMap<&'static str, Vec<Sound>>,
    rendered_in: Option<speech::Config>,
    rendering: bool,
}

impl Speaking {
    pub fn queue(&mut self, text: impl Into<String>) {
        self.lines.push_back(text.into());
    }

    pub fn is_audible(&self) -> bool {
        self.playing.is_some()
    }

    pub fn is_rendered(&self) -> bool {
        !self.rendering
    }

    pub fn last_line(&self) -> &str {
        &self.last_line
    }
}

impl VoiceChannel {
    pub(super) fn render_fixed_lines(&mut self, setup: &Setup, ctx: &mut Context<Self>) {
        let Some(voice) = setup.voice.clone().filter(|voice| self.speaking.rendered_in.as_ref() != Some(voice)) else {
            return;
        };
        self.speaking.rendering = true;
        let speech = self.kept.speech.clone();
        let rendering = async move {
            let mut rendered = HashMap::new();
            for line in words::fixed_lines() {
                rendered.insert(line, speech.render(voice.clone(), line).try_collect().await?);
            }
            Ok((rendered, Some(voice)))
        };
        ctx.after(rendering, |rendered: Outcome<_>, channel, ctx| {
            channel.speaking.rendering = false;
            match rendered {
                Ok(rendered) => (channel.speaking.rendered, channel.speaking.rendered_in) = rendered,
                Err(problem) => channel.kept.services.raise(SOURCE, problem, None),
            }
            channel.proceed(ctx);
        });
    }

    pub(super) fn acknowledge(&mut self, steers: bool) {
        let choices: &[&str] = if steers { &words::STEERED } else { &words::ACKNOWLEDGMENTS };
        let text = choices[self.speaking.acknowledgments % choices.len()].to_owned();
        self.speaking.acknowledgments += 1;
        self.speaking.lines.push_front(text);
    }

    pub(super) fn on_news(&mut self, News { agent, headline }: News) {
        if self.agent() != Some(agent) {
            return;
        }
        match headline {
            Headline::Asks { action } => self.speaking.request = Some(words::asking(&action)),
            Headline::Failed => self.speaking.queue(words::FAILED),
            Headline::Answered { markdown } => {
                let line = speech::speakable(&markdown);
                self.speaking.queue(if line.is_empty() { words::DONE } else { &line });
            }
        }
    }

    /// Falls silent. Lines that have not begun are kept, unless the one playing was cut.
    pub(super) fn hush(&mut self) {
        if let Some(playing) = self.speaking.playing.take() {
            playing.abort();
            self.speaking.lines.clear();
        }
    }

    pub(super) fn speak_next(&mut self, ctx: &mut Context<Self>) {
        let Some((agent, voice)) = self.agent().zip(self.setup.as_ref().and_then(|setup| setup.voice.clone())) else {
            return self.speaking.lines.clear();
        };
        if self.speaking.is_audible() || self.hearing.is_person_speaking() {
            return;
        }
        let is_asking =
            self.kept.services.view.borrow().agent(&agent).is_some_and(|agent| agent.state == AgentState::NeedsYou);
        let Some(text) = self.speaking.lines.pop_front().or_else(|| self.speaking.request.take_if(|_| is_asking))
        else {
            return;
        };

        let speech = self.kept.speech.clone();
        let sounds = match self.speaking.rendered.get(text.as_str()) {
            Some(sounds) => futures::stream::iter(sounds.clone()).map(Ok).left_stream(),
            None => speech.render(voice, &text).right_stream(),
        };
        let (playing, abort) = abortable(async move { speech.play(sounds).await });
        self.record(Event::Said { text: text.clone() });
        self.speaking.playing = Some(abort);
        self.speaking.last_line = text;
        ctx.after(playing, |played, channel, ctx| {
            let Ok(played) = played else { return };
            channel.speaking.playing = None;
            match played {
                Ok(()) => channel.kept.services.clear(SOURCE),
                Err(problem) => channel.kept.services.raise(SOURCE, problem, None),
            }
            channel.proceed(ctx);
        });
    }
}
