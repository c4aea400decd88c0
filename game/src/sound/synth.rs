//! The synthesiser. Every effect, note and drum is made of [`Tone`]s: one oscillator with a pitch
//! slide, an envelope and a low-pass filter.

use std::f32::consts::{FRAC_PI_4, TAU};

/// Frames a second.
pub(super) const SAMPLE_RATE: u32 = 48_000;
/// [`SAMPLE_RATE`], for arithmetic.
pub(super) const RATE: f32 = SAMPLE_RATE as f32;
/// The most tones that one set of [`Voices`] sounds at once.
pub(super) const MAX_VOICES: usize = 48;

/// Every tone fades in and out over these times, since a sudden edge is heard as a click.
const ATTACK_FRAMES: f32 = 0.001 * RATE;
const RELEASE_FRAMES: f32 = 0.008 * RATE;
const VIBRATO_HZ: f32 = 6.0;
/// Vibrato grows over this time, so that short notes stay in tune.
const VIBRATO_ONSET_S: f32 = 0.35;

/// One left and one right sample.
pub(super) type Frame = [f32; 2];

/// The shape of an oscillator.
#[derive(Clone, Copy, Debug)]
pub(super) enum Wave {
    Sine,
    Triangle,
    Saw,
    /// High for this share of each cycle.
    Pulse(f32),
    /// A new random level each cycle, so it hisses at a high pitch and rumbles at a low one.
    Noise,
}

/// The recipe for one sound.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tone {
    wave: Wave,
    from_hz: f32,
    to_hz: f32,
    delay_s: f32,
    length_s: f32,
    gain: f32,
    /// The share of `gain` that is left at the end.
    end_level: f32,
    cutoff_hz: f32,
    vibrato: f32,
}

impl Tone {
    /// A tone of steady pitch that dies away over its length.
    pub(super) const fn new(wave: Wave, hz: f32, length_s: f32, gain: f32) -> Tone {
        Tone {
            wave,
            from_hz: hz,
            to_hz: hz,
            delay_s: 0.0,
            length_s,
            gain,
            end_level: 0.03,
            cutoff_hz: 9000.0,
            vibrato: 0.0,
        }
    }

    /// Slides to this pitch over its length.
    pub(super) const fn slide_to(self, to_hz: f32) -> Tone {
        Tone { to_hz, ..self }
    }

    /// Starts late.
    pub(super) const fn after(self, delay_s: f32) -> Tone {
        Tone { delay_s, ..self }
    }

    /// Keeps this share of its level to the end.
    pub(super) const fn sustain(self, end_level: f32) -> Tone {
        Tone { end_level, ..self }
    }

    /// Loses what lies above this frequency.
    pub(super) const fn low_pass(self, cutoff_hz: f32) -> Tone {
        Tone { cutoff_hz, ..self }
    }

    /// Wavers by this share of its pitch.
    pub(super) const fn vibrato(self, vibrato: f32) -> Tone {
        Tone { vibrato, ..self }
    }

    /// Has its pitch multiplied by `ratio`.
    pub(super) const fn transposed(self, ratio: f32) -> Tone {
        Tone { from_hz: self.from_hz * ratio, to_hz: self.to_hz * ratio, ..self }
    }
}

/// A xorshift generator: sound needs speed from its randomness, and nothing else.
pub(super) struct Noise(u32);

impl Noise {
    /// A generator that always gives the same sequence.
    pub(super) const fn new() -> Noise {
        Noise(0x9e37_79b9)
    }

    /// The next value, from -1 to 1.
    pub(super) fn sample(&mut self) -> f32 {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 17;
        self.0 ^= self.0 << 5;
        self.0 as i32 as f32 / i32::MAX as f32
    }
}

/// A tone that is sounding. Phase is in cycles, and `step` in cycles a frame.
struct Voice {
    wave: Wave,
    wait_frames: u32,
    age_frames: f32,
    frames_left: u32,
    phase: f32,
    step: f32,
    slide: f32,
    vibrato: f32,
    level: f32,
    decay: f32,
    held_noise: f32,
    filtered: f32,
    filter_rate: f32,
    sides: Frame,
}

impl Voice {
    fn new(tone: Tone, gain: f32, pan: f32) -> Voice {
        let frames = (tone.length_s * RATE).max(1.0);
        // Equal power, so that a sound is as loud at the side as in the middle.
        let (right, left) = ((pan + 1.0) * FRAC_PI_4).sin_cos();
        Voice {
            wave: tone.wave,
            wait_frames: (tone.delay_s * RATE) as u32,
            age_frames: 0.0,
            frames_left: frames as u32,
            phase: 0.0,
            step: tone.from_hz / RATE,
            slide: (tone.to_hz / tone.from_hz).powf(frames.recip()),
            vibrato: tone.vibrato,
            level: tone.gain * gain,
            decay: tone.end_level.powf(frames.recip()),
            held_noise: 0.0,
            filtered: 0.0,
            filter_rate: 1.0 - (-TAU * tone.cutoff_hz / RATE).exp(),
            sides: [left, right],
        }
    }

    fn sample(&mut self, noise: &mut Noise) -> f32 {
        if self.wait_frames > 0 {
            self.wait_frames -= 1;
            return 0.0;
        }
        self.filtered += (self.oscillator() - self.filtered) * self.filter_rate;
        let edges = (self.age_frames / ATTACK_FRAMES).min(self.frames_left as f32 / RELEASE_FRAMES).min(1.0);
        self.phase += self.step * self.waver();
        if self.phase >= 1.0 {
            self.phase = self.phase.fract();
            self.held_noise = noise.sample();
        }
        self.step *= self.slide;
        self.level *= self.decay;
        self.age_frames += 1.0;
        self.frames_left = self.frames_left.saturating_sub(1);
        self.filtered * self.level * edges
    }

    fn oscillator(&self) -> f32 {
        match self.wave {
            Wave::Sine => (self.phase * TAU).sin(),
            Wave::Triangle => 1.0 - 4.0 * ((self.phase + 0.25).fract() - 0.5).abs(),
            Wave::Saw => saw(self.phase, self.step),
            // The difference of two saws is a pulse with no constant offset, whatever its width.
            Wave::Pulse(width) => saw(self.phase, self.step) - saw((self.phase + width).fract(), self.step),
            Wave::Noise => self.held_noise,
        }
    }

    fn waver(&self) -> f32 {
        if self.vibrato == 0.0 {
            return 1.0;
        }
        let age_s = self.age_frames / RATE;
        1.0 + self.vibrato * (age_s / VIBRATO_ONSET_S).min(1.0) * (age_s * VIBRATO_HZ * TAU).sin()
    }
}

/// A sawtooth with its jump rounded off (PolyBLEP), or high notes would alias out of tune.
fn saw(phase: f32, step: f32) -> f32 {
    let after_jump = (1.0 - phase / step).max(0.0);
    let before_jump = (1.0 - (1.0 - phase) / step).max(0.0);
    2.0 * phase - 1.0 + after_jump * after_jump - before_jump * before_jump
}

/// The tones that are sounding. It never allocates once made, so the audio thread can use it.
pub(super) struct Voices {
    sounding: Vec<Voice>,
    noise: Noise,
}

impl Voices {
    /// Silence.
    pub(super) fn new() -> Voices {
        Voices { sounding: Vec::with_capacity(MAX_VOICES), noise: Noise::new() }
    }

    /// Starts a tone. When every voice is busy it replaces the quietest, which is missed the least.
    pub(super) fn start(&mut self, tone: Tone, gain: f32, pan: f32) {
        let voice = Voice::new(tone, gain, pan);
        if self.sounding.len() < MAX_VOICES {
            self.sounding.push(voice);
        } else if let Some(quietest) = self.sounding.iter_mut().min_by(|a, b| a.level.total_cmp(&b.level))
            && quietest.level <= voice.level
        {
            *quietest = voice;
        }
    }

    /// Cuts every tone off.
    pub(super) fn clear(&mut self) {
        self.sounding.clear();
    }

    /// The next frame of all the tones together.
    pub(super) fn frame(&mut self) -> Frame {
        let mut sum = [0.0; 2];
        self.sounding.retain_mut(|voice| {
            let sample = voice.sample(&mut self.noise);
            sum[0] += sample * voice.sides[0];
            sum[1] += sample * voice.sides[1];
            voice.frames_left > 0
        });
        sum
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_of_concert_a_has_440_cycles() {
        for wave in [Wave::Sine, Wave::Triangle, Wave::Saw, Wave::Pulse(0.25)] {
            let mut voices = Voices::new();
            voices.start(Tone::new(wave, 440.0, 1.0, 1.0), 1.0, 0.0);
            let left: Vec<f32> = (0..SAMPLE_RATE).map(|_| voices.frame()[0]).collect();
            let cycles = left.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
            assert!(cycles.abs_diff(440) <= 1, "{wave:?}: {cycles}");
        }
    }

    #[test]
    fn voices_are_bounded_and_a_loud_tone_displaces_a_quiet_one() {
        let tone = Tone::new(Wave::Sine, 440.0, 0.1, 1.0);
        let mut voices = Voices::new();
        for _ in 0..1000 {
            voices.start(tone, 0.0, 0.0);
        }
        voices.start(tone, 1.0, 0.0);
        assert_eq!(voices.sounding.len(), MAX_VOICES);
        assert!((0..SAMPLE_RATE / 10).map(|_| voices.frame()[0]).fold(0.0, f32::max) > 0.5);
        assert!(voices.sounding.is_empty());
    }
}
