//! The orb: two discs in tandem, the person's and the agent's. Whoever speaks swells; while the words are worked
//! out they circle each other. At rest it is Tandem's mark, and draws nothing new.

use std::f32::consts::{PI, TAU};
use std::time::{Duration, Instant};

use iced::widget::canvas::{self, Action, Frame, Geometry, Path};
use iced::{Element, Event, Rectangle, Renderer, Theme, Vector, mouse, window};
use tandem_protocol::VoicePhase;

use super::drawing::drawing;
use crate::look::Tone;

const FRAME: Duration = Duration::from_millis(33);
/// How much of the way to the microphone's level the disc moves in a frame.
const EASE: f32 = 0.35;
const TILT: f32 = -0.6;

pub fn orb<'a, M: 'a>(phase: VoicePhase, level: u8, side: f32) -> Element<'a, M> {
    drawing(Orb { phase: Some(phase), level: f32::from(level) / 100.0 }, side)
}

pub fn mark<'a, M: 'a>(side: f32) -> Element<'a, M> {
    drawing(Orb { phase: None, level: 0.0 }, side)
}

struct Orb {
    phase: Option<VoicePhase>,
    level: f32,
}

#[derive(Default)]
struct Motion {
    since: Option<Instant>,
    seconds: f32,
    level: f32,
}

impl<M> canvas::Program<M> for Orb {
    type State = Motion;

    fn update(&self, motion: &mut Motion, event: &Event, _: Rectangle, _: mouse::Cursor) -> Option<Action<M>> {
        let Event::Window(window::Event::RedrawRequested(now)) = event else { return None };
        if matches!(self.phase, None | Some(VoicePhase::Listening)) {
            *motion = Motion::default();
            return None;
        }
        motion.seconds = now.duration_since(*motion.since.get_or_insert(*now)).as_secs_f32();
        motion.level += (self.level - motion.level) * EASE;
        Some(Action::request_redraw_at(*now + FRAME))
    }

    fn draw(
        &self,
        motion: &Motion,
        renderer: &Renderer,
        theme: &Theme,
        bounds: Rectangle,
        _: mouse::Cursor,
    ) -> Vec<Geometry> {
        let wave = |hertz: f32| 0.5 - 0.5 * (motion.seconds * hertz * TAU).cos();
        // The turn of the pair, how much each disc has swollen, and how solid they are.
        let (turn, swell, strength) = match self.phase {
            None | Some(VoicePhase::Listening) => (0.0, [0.0, 0.0], 0.85),
            Some(VoicePhase::Starting) => (motion.seconds * 1.5, [-0.4, -0.4], 0.35 + 0.3 * wave(0.6)),
            Some(VoicePhase::Hearing) => (0.0, [0.2 + 0.8 * motion.level, -0.4], 0.85),
            Some(VoicePhase::Transcribing) => (motion.seconds * 6.0, [-0.3, -0.3], 0.85),
            Some(VoicePhase::Speaking) => (0.0, [-0.4, 0.2 + 0.5 * wave(2.3) + 0.3 * wave(3.7)], 0.85),
        };
        let mut frame = Frame::new(renderer, bounds.size());
        let (centre, mut unit) = (frame.center(), bounds.width / 2.0);
        if self.phase.is_some() {
            let halo = if swell[1] > 0.0 { Tone::Good } else { Tone::Accent };
            frame.fill(&Path::circle(centre, unit - 1.0), halo.color(theme).scale_alpha(0.13));
            unit *= 0.7;
        }
        for (tone, angle, swell) in [(Tone::Good, turn, swell[1]), (Tone::Accent, turn + PI, swell[0])] {
            let offset = Vector::new((angle + TILT).cos(), (angle + TILT).sin()) * (unit * (0.38 - 0.14 * swell));
            let disc = Path::circle(centre + offset, unit * (0.58 + 0.42 * swell));
            frame.fill(&disc, tone.color(theme).scale_alpha(strength));
        }
        vec![frame.into_geometry()]
    }
}
