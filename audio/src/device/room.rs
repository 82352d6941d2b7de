//! Follows whether our own sound can be reaching the microphone.
//!
//! The echo canceller presumes an echo for its first many seconds, and silences a person who speaks over us even
//! through headphones. So it is bypassed once the microphone has stayed quiet while we spoke.

use crate::frames_in;

/// The device's delay and the room's ring.
const TAIL: usize = frames_in(350);
/// Sound reaches the device in bursts about this far apart.
const BURST: usize = frames_in(48);
/// An echo would have come by now, even from a Bluetooth speaker.
const PROOF: usize = frames_in(600);

#[derive(Default)]
pub struct Room {
    tail_left: usize,
    /// Frames of this spell of playing.
    spell: usize,
    /// Frames of our sound in this spell since the microphone last heard anything.
    unheard: usize,
    isolated: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Playback {
    Silent,
    MayEcho,
    Isolated,
}

impl Room {
    pub fn sounded(&mut self) {
        self.tail_left = TAIL;
    }

    /// Takes one frame, and whether anything in it stands out before cancellation.
    pub fn step(&mut self, heard: bool) -> Playback {
        if self.tail_left == 0 {
            (self.spell, self.unheard) = (0, 0);
            return Playback::Silent;
        }
        self.spell += 1;
        self.tail_left -= 1;
        if heard {
            self.unheard = 0;
            // A sound that begins with ours may be ours: the headphones may have come off.
            self.isolated &= self.spell > PROOF;
        } else if self.tail_left + BURST >= TAIL {
            self.unheard += 1;
            self.isolated |= self.unheard >= PROOF;
        }
        if self.isolated { Playback::Isolated } else { Playback::MayEcho }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn after(room: &mut Room, ms: u32, sounding: bool, heard: bool) -> Playback {
        let step = |_| {
            if sounding {
                room.sounded();
            }
            room.step(heard)
        };
        (0..frames_in(ms)).map(step).reduce(|_, last| last).unwrap()
    }

    #[test]
    fn a_late_echo_and_our_own_pauses_prove_no_isolation() {
        let room = &mut Room::default();
        for (ms, sounding, heard) in [(400, true, false), (900, true, true), (300, false, false), (400, true, false)] {
            assert_eq!(after(room, ms, sounding, heard), Playback::MayEcho);
        }
        assert_eq!(after(room, 400, false, false), Playback::Silent);
    }

    #[test]
    fn isolation_lasts_until_a_sound_begins_with_ours() {
        let room = &mut Room::default();
        assert_eq!(after(room, 700, true, false), Playback::Isolated);
        assert_eq!(after(room, 700, true, true), Playback::Isolated);
        after(room, 1000, false, false);
        assert_eq!(after(room, 100, true, false), Playback::Isolated);
        assert_eq!(after(room, 100, true, true), Playback::MayEcho);
    }
}
