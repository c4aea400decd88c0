//! Plays one score round and round, and fades it in and out.

use std::f32::consts::FRAC_PI_2;

use super::score::Score;
use super::synth::{Frame, RATE, Voices};

const FADE_FRAMES: f32 = 0.8 * RATE;

/// A score and the place reached in it.
pub(super) struct Sequencer {
    score: Score,
    voices: Voices,
    position_frames: u32,
    next_note: usize,
    /// From 0, stopped, to 1, fully faded in.
    fade: f32,
}

impl Sequencer {
    /// Stopped at the start of `score`.
    pub(super) fn new(score: Score) -> Sequencer {
        Sequencer { score, voices: Voices::new(), position_frames: 0, next_note: 0, fade: 0.0 }
    }

    /// The next frame, fading in while `wanted` and out otherwise. Once silent, it goes back to the start.
    pub(super) fn frame(&mut self, wanted: bool) -> Frame {
        self.fade = (self.fade + if wanted { 1.0 } else { -1.0 } / FADE_FRAMES).clamp(0.0, 1.0);
        if self.fade == 0.0 {
            self.voices.clear();
            self.rewind();
            return [0.0; 2];
        }
        while let Some(note) = self.score.notes.get(self.next_note)
            && note.frame <= self.position_frames
        {
            self.voices.start(note.tone, 1.0, note.pan);
            self.next_note += 1;
        }
        self.position_frames += 1;
        if self.position_frames >= self.score.frames {
            // The voices ring on over the join, so that it sounds like any other bar line.
            self.rewind();
        }
        // Equal power, so that a cross-fade does not dip in the middle.
        let gain = (self.fade * FRAC_PI_2).sin();
        self.voices.frame().map(|sample| sample * gain)
    }

    fn rewind(&mut self) {
        self.position_frames = 0;
        self.next_note = 0;
    }
}
