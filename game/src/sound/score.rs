//! A small notation for music, and the band that turns it into timed tones.
//!
//! A bar has 16 steps, and a pattern has one character for each. In bass and arpeggio patterns `1`,
//! `3`, `5` and `8` are degrees of the bar's chord, `-` holds a note and `.` rests. In drum patterns
//! `k` is the kick, `s` the snare, `t` a tom, and `h` and `o` the closed and open hi-hat.

use super::synth::Wave::{Noise, Pulse, Saw, Sine, Triangle};
use super::synth::{RATE, SAMPLE_RATE, Tone};

const BAR_STEPS: u32 = 16;
/// The MIDI numbers of the lowest roots that the bass and the arpeggio play.
const LOWEST_BASS: i32 = 33;
const LOWEST_ARPEGGIO: i32 = 55;
/// A dotted eighth, which falls between the melody's own notes.
const ECHO_STEPS: u32 = 3;

const KICK: &[Tone] =
    &[Tone::new(Sine, 170.0, 0.14, 0.75).slide_to(38.0), Tone::new(Noise, 5000.0, 0.012, 0.15)];
const SNARE: &[Tone] =
    &[Tone::new(Noise, 13000.0, 0.15, 0.34), Tone::new(Triangle, 230.0, 0.09, 0.35).slide_to(150.0)];
const TOM: &[Tone] = &[Tone::new(Triangle, 240.0, 0.15, 0.5).slide_to(85.0)];
const CLOSED_HAT: &[Tone] = &[Tone::new(Noise, RATE, 0.035, 0.16).low_pass(RATE)];
const OPEN_HAT: &[Tone] = &[Tone::new(Noise, RATE, 0.14, 0.13).low_pass(RATE)];
const CRASH: Tone = Tone::new(Noise, 30000.0, 1.0, 0.16).low_pass(RATE);

/// Sections that play in order, then repeat.
pub(super) struct Piece {
    pub bpm: u32,
    pub sections: &'static [Section],
}

/// A run of bars with one accompaniment.
pub(super) struct Section {
    pub lead: Lead,
    pub bass: &'static str,
    pub arpeggio: &'static str,
    pub drums: &'static str,
    /// The drums of the last bar.
    pub fill: &'static str,
    /// Each bar's chord, such as `Bb` or `Dm`, and its melody: `C#5:4` lasts four steps, `-:2` rests two.
    pub bars: &'static [(&'static str, &'static str)],
}

/// The instrument that plays the melody.
#[derive(Clone, Copy)]
pub(super) enum Lead {
    Soft,
    Bright,
    /// Doubled an octave below.
    Wide,
}

/// A tone, when it starts, and where it sits between the speakers.
pub(super) struct Note {
    pub frame: u32,
    pub tone: Tone,
    pub pan: f32,
}

/// One pass through a piece, with its notes in order.
#[derive(Default)]
pub(super) struct Score {
    pub notes: Vec<Note>,
    pub frames: u32,
}

impl Piece {
    /// Every note of the piece, or `None` if its notation has a mistake.
    pub(super) fn score(&self) -> Option<Score> {
        let step_frames = (SAMPLE_RATE * 60).checked_div(self.bpm * 4)?;
        let mut band = Band { notes: Vec::new(), step_frames, bar_frame: 0 };
        for section in self.sections {
            band.add(0, CRASH, -0.3);
            for (index, &(chord, melody)) in section.bars.iter().enumerate() {
                band.melody(melody, section.lead)?;
                band.accompany(section, chord)?;
                band.drums(if index + 1 == section.bars.len() { section.fill } else { section.drums })?;
                band.bar_frame += BAR_STEPS * step_frames;
            }
        }
        let Band { mut notes, bar_frame: frames, .. } = band;
        // The last bar's echoes belong to the start of the next pass.
        for note in &mut notes {
            note.frame = note.frame.checked_rem(frames)?;
        }
        notes.sort_by_key(|note| note.frame);
        Some(Score { notes, frames })
    }
}

/// Writes down the notes of one bar after another.
struct Band {
    notes: Vec<Note>,
    step_frames: u32,
    bar_frame: u32,
}

impl Band {
    fn add(&mut self, step: u32, tone: Tone, pan: f32) {
        self.notes.push(Note { frame: self.bar_frame + step * self.step_frames, tone, pan });
    }

    fn seconds(&self, steps: u32) -> f32 {
        (steps * self.step_frames) as f32 / RATE
    }

    fn melody(&mut self, melody: &str, lead: Lead) -> Option<()> {
        let mut step = 0;
        for word in melody.split_whitespace() {
            let (name, steps) = word.split_once(':')?;
            let steps = steps.parse().ok()?;
            if name != "-" {
                self.lead_note(step, hz(pitch(name)?), self.seconds(steps) * 0.94, lead);
            }
            step += steps;
        }
        (step == BAR_STEPS).then_some(())
    }

    fn lead_note(&mut self, step: u32, hz: f32, length_s: f32, lead: Lead) {
        let held = |wave, gain| Tone::new(wave, hz, length_s, gain).sustain(0.55).vibrato(0.008);
        let (wave, gain) = match lead {
            Lead::Soft => (Triangle, 0.27),
            Lead::Bright => (Pulse(0.25), 0.19),
            Lead::Wide => (Pulse(0.4), 0.15),
        };
        self.add(step, held(wave, gain).low_pass(4500.0), -0.1);
        self.add(step + ECHO_STEPS, held(wave, gain * 0.28).low_pass(1800.0), 0.7);
        if let Lead::Wide = lead {
            self.add(step, held(Saw, 0.13).transposed(0.502).low_pass(3000.0), -0.4);
        }
    }

    fn accompany(&mut self, section: &Section, chord: &str) -> Option<()> {
        for (step, steps, pitch) in chord_notes(section.bass, chord, LOWEST_BASS)? {
            let length_s = self.seconds(steps) * 0.9;
            self.add(step, Tone::new(Triangle, hz(pitch), length_s, 0.27).sustain(0.6), 0.0);
            // Laptop speakers cannot play the bass itself, only these overtones.
            self.add(step, Tone::new(Saw, hz(pitch), length_s, 0.22).sustain(0.3).low_pass(1100.0), 0.0);
        }
        for (step, steps, pitch) in chord_notes(section.arpeggio, chord, LOWEST_ARPEGGIO)? {
            let tone = Tone::new(Pulse(0.125), hz(pitch), self.seconds(steps) * 1.5, 0.13);
            self.add(step, tone.sustain(0.15).low_pass(3200.0), if step % 4 < 2 { -0.55 } else { 0.55 });
        }
        Some(())
    }

    fn drums(&mut self, pattern: &str) -> Option<()> {
        for (step, symbol) in (0..).zip(whole_bar(pattern)?) {
            let (tones, pan) = match symbol {
                b'k' => (KICK, 0.0),
                b's' => (SNARE, 0.0),
                b't' => (TOM, -0.3),
                b'h' => (CLOSED_HAT, 0.3),
                b'o' => (OPEN_HAT, 0.3),
                b'.' => continue,
                _ => return None,
            };
            for &tone in tones {
                self.add(step, tone, pan);
            }
        }
        Some(())
    }
}

fn whole_bar(pattern: &str) -> Option<[u8; BAR_STEPS as usize]> {
    pattern.as_bytes().try_into().ok()
}

/// The first step, length in steps and MIDI number of each note that a pattern plays over a chord.
fn chord_notes(pattern: &str, chord: &str, lowest_root: i32) -> Option<Vec<(u32, u32, i32)>> {
    let (name, third) = chord.strip_suffix('m').map_or((chord, 4), |name| (name, 3));
    let root = lowest_root + (semitone(name)? - lowest_root).rem_euclid(12);
    let mut notes = Vec::new();
    for (step, symbol) in (0..).zip(whole_bar(pattern)?) {
        match symbol {
            b'1' => notes.push((step, 1, root)),
            b'3' => notes.push((step, 1, root + third)),
            b'5' => notes.push((step, 1, root + 7)),
            b'8' => notes.push((step, 1, root + 12)),
            b'-' => notes.last_mut()?.1 += 1,
            b'.' => {}
            _ => return None,
        }
    }
    Some(notes)
}

/// How far a name such as `F#` lies above C.
fn semitone(name: &str) -> Option<i32> {
    let (letter, accidental) = name.split_at_checked(1)?;
    let natural = "C D EF G A B".find(letter)? as i32;
    match accidental {
        "" => Some(natural),
        "#" => Some(natural + 1),
        "b" => Some(natural - 1),
        _ => None,
    }
}

/// The MIDI number of a name such as `F#4`.
fn pitch(name: &str) -> Option<i32> {
    let (name, octave) = name.split_at_checked(name.len().checked_sub(1)?)?;
    Some(semitone(name)? + 12 * (octave.parse::<i32>().ok()? + 1))
}

fn hz(pitch: i32) -> f32 {
    440.0 * ((pitch - 69) as f32 / 12.0).exp2()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sound::Music;

    #[test]
    fn notes_have_their_standard_frequencies() {
        for (name, expected) in [("A4", 440.0), ("C4", 261.63), ("F#5", 739.99), ("Bb2", 116.54)] {
            assert!((hz(pitch(name).unwrap()) - expected).abs() < 0.01, "{name}");
        }
    }

    #[test]
    fn each_piece_is_well_formed_and_lasts_over_thirty_seconds() {
        for music in Music::ALL {
            assert!(music.piece().score().unwrap().frames > 30 * SAMPLE_RATE, "{music:?}");
        }
    }

    #[test]
    fn a_bar_that_is_short_or_misspelt_is_refused() {
        for melody in ["A4:15", "H4:16", "A4"] {
            let mut band = Band { notes: Vec::new(), step_frames: 100, bar_frame: 0 };
            assert_eq!(band.melody(melody, Lead::Soft), None, "{melody}");
        }
    }
}
