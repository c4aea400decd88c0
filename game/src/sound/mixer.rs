//! Adds effects and music together, and applies the limiter and the volume. It does no I/O: it is told
//! what to play and fills a buffer.

use std::collections::VecDeque;
use std::time::Duration;

use super::effects::Effect;
use super::music::Music;
use super::sequencer::Sequencer;
use super::synth::{Frame, Noise, RATE, Voices};

/// Music sits under the effects, which tell the player what is happening.
const MUSIC_GAIN: f32 = 0.36;
/// The limiter's highest sample, with room for a device's resampling to overshoot.
const CEILING: f32 = 0.9;
/// The limiter lets go over about 150 ms.
const LIMITER_RELEASE: f32 = 1.0 - 1.0 / (0.15 * RATE);
/// A change of volume takes up to 10 ms, since a step would click.
const GAIN_STEP: f32 = 1.0 / (0.01 * RATE);

/// The most effects that can wait for their time. Room is made at first, since the audio thread must not allocate.
const MOST_HELD: usize = 512;

/// A request to play an effect.
#[derive(Clone, Copy)]
pub(super) struct Cue {
    pub effect: Effect,
    pub gain: f32,
    pub pan: f32,
    pub delay: Duration,
}

/// What holds until the game changes it.
#[derive(Clone, Copy)]
pub(super) struct Settings {
    pub music: Option<Music>,
    pub volume: f32,
    pub muted: bool,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings { music: None, volume: 1.0, muted: false }
    }
}

/// Everything that is sounding.
pub(super) struct Mixer {
    effects: Voices,
    /// Effects that wait, each with the frame in which it starts, the soonest first.
    held: VecDeque<(u64, Cue)>,
    /// How many frames it has made.
    frames: u64,
    pieces: [(Music, Sequencer); Music::ALL.len()],
    music: Option<Music>,
    detune: Noise,
    /// The recent peak that the limiter scales down to [`CEILING`].
    peak: f32,
    gain: f32,
    target_gain: f32,
}

impl Mixer {
    /// Silent until it is first given settings, so that a muted game starts without a blip.
    pub(super) fn new() -> Mixer {
        Mixer {
            effects: Voices::new(),
            held: VecDeque::with_capacity(MOST_HELD),
            frames: 0,
            pieces: Music::ALL
                .map(|music| (music, Sequencer::new(music.piece().score().unwrap_or_default()))),
            music: None,
            detune: Noise::new(),
            peak: CEILING,
            gain: 0.0,
            target_gain: 0.0,
        }
    }

    /// Moves smoothly to these settings.
    pub(super) fn set(&mut self, settings: Settings) {
        self.music = settings.music;
        // Squared, so that equal steps of a slider sound about equal.
        self.target_gain = if settings.muted { 0.0 } else { within(settings.volume, 0.0, 1.0).powi(2) };
    }

    /// Starts an effect with the next frame, or its delay after that.
    pub(super) fn play(&mut self, cue: Cue) {
        if cue.delay.is_zero() {
            self.start(cue);
        } else if self.held.len() < MOST_HELD {
            let due = self.frames + (cue.delay.as_secs_f32() * RATE).round() as u64;
            self.held.insert(self.held.partition_point(|&(other, _)| other <= due), (due, cue));
        }
    }

    fn start(&mut self, cue: Cue) {
        let ratio = 1.0 + cue.effect.pitch_spread() * self.detune.sample();
        for tone in cue.effect.tones() {
            self.effects.start(
                tone.transposed(ratio),
                within(cue.gain, 0.0, 1.0),
                within(cue.pan, -1.0, 1.0),
            );
        }
    }

    /// Overwrites `buffer` with the next samples, left and right in turn.
    pub(super) fn fill(&mut self, buffer: &mut [f32]) {
        for frame in buffer.as_chunks_mut().0 {
            *frame = self.frame();
        }
    }

    fn frame(&mut self) -> Frame {
        while let Some((_, cue)) = self.held.pop_front_if(|(due, _)| *due <= self.frames) {
            self.start(cue);
        }
        self.frames += 1;
        let [mut left, mut right] = self.effects.frame();
        for (music, sequencer) in &mut self.pieces {
            let frame = sequencer.frame(self.music == Some(*music));
            left += frame[0] * MUSIC_GAIN;
            right += frame[1] * MUSIC_GAIN;
        }
        // The limiter does not look ahead, because that would delay every sound.
        self.peak = (self.peak * LIMITER_RELEASE).max(CEILING).max(left.abs()).max(right.abs());
        self.gain = self.target_gain.clamp(self.gain - GAIN_STEP, self.gain + GAIN_STEP);
        [left, right].map(|sample| sample / self.peak * CEILING * self.gain)
    }
}

/// `clamp`, except that NaN, which would spread to every sample, becomes 0.
fn within(value: f32, low: f32, high: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(low, high) }
}

#[cfg(test)]
mod tests {
    use super::Effect::*;
    use super::*;

    #[rustfmt::skip]
    const EFFECTS: [Effect; 19] = [
        Rifle, Sniper, Launcher, EnemyShot, Hit, WeakHit, Hurt, Death, Jump, Land, Explosion, BigExplosion,
        Reload, Switch, Empty, Beep, Go, Click, Success,
    ];

    fn with_music(music: Option<Music>) -> Settings {
        Settings { music, ..Settings::default() }
    }

    fn playing(music: Option<Music>) -> Mixer {
        let mut mixer = Mixer::new();
        mixer.set(with_music(music));
        render(&mut mixer, 0.02);
        mixer
    }

    fn centred(effect: Effect) -> Cue {
        Cue { effect, gain: 1.0, pan: 0.0, delay: Duration::ZERO }
    }

    fn render(mixer: &mut Mixer, seconds: f32) -> Vec<f32> {
        let mut buffer = vec![f32::NAN; (seconds * RATE).round() as usize * 2];
        mixer.fill(&mut buffer);
        assert!(buffer.iter().all(|sample| sample.is_finite()));
        buffer
    }

    fn peak(samples: &[f32]) -> f32 {
        samples.iter().fold(0.0, |peak, sample| sample.abs().max(peak))
    }

    #[test]
    fn every_effect_is_heard_within_ten_milliseconds_and_ends() {
        for effect in EFFECTS {
            let mut mixer = playing(None);
            mixer.play(centred(effect));
            assert!(peak(&render(&mut mixer, 0.01)) > 0.05, "{effect:?}");
            render(&mut mixer, 2.0);
            assert_eq!(peak(&render(&mut mixer, 0.1)), 0.0, "{effect:?}");
        }
    }

    #[test]
    fn a_delayed_effect_is_the_same_sound_that_much_later() {
        let [mut at_once, mut late] = [None; 2].map(playing);
        at_once.play(centred(Rifle));
        late.play(Cue { delay: Duration::from_millis(150), ..centred(Rifle) });
        assert_eq!(peak(&render(&mut late, 0.15)), 0.0);
        assert_eq!(render(&mut late, 0.1), render(&mut at_once, 0.1));
    }

    #[test]
    fn a_storm_of_effects_does_not_clip() {
        let mut mixer = playing(Some(Music::Boss));
        for _ in 0..50 {
            for effect in EFFECTS.repeat(10) {
                mixer.play(centred(effect));
            }
            let samples = render(&mut mixer, 0.02);
            assert!(peak(&samples) < 1.0);
            let flat_tops = samples.iter().filter(|sample| sample.abs() >= CEILING).count();
            assert!(flat_tops < samples.len() / 10);
        }
    }

    #[test]
    fn mute_is_silence_and_unmuting_restores_the_sound() {
        let mut mixer = playing(Some(Music::Level));
        mixer.set(Settings { muted: true, ..with_music(Some(Music::Level)) });
        render(&mut mixer, 0.02);
        mixer.play(centred(BigExplosion));
        assert_eq!(peak(&render(&mut mixer, 2.0)), 0.0);
        mixer.set(with_music(Some(Music::Level)));
        assert!(peak(&render(&mut mixer, 0.5)) > 0.05);
    }

    #[test]
    fn half_volume_is_a_quarter_of_the_amplitude() {
        let [full, half] = [1.0, 0.5].map(|volume| {
            let mut mixer = playing(None);
            mixer.set(Settings { volume, ..Settings::default() });
            render(&mut mixer, 0.02);
            mixer.play(centred(Beep));
            peak(&render(&mut mixer, 0.1))
        });
        assert!((half / full - 0.25).abs() < 1e-4);
    }

    #[test]
    fn an_effect_panned_left_is_not_heard_on_the_right() {
        let mut mixer = playing(None);
        mixer.play(Cue { pan: -1.0, ..centred(Rifle) });
        let samples = render(&mut mixer, 0.1);
        assert!(peak(&samples) > 0.1);
        assert!(samples.chunks(2).all(|frame| frame[1] == 0.0));
    }

    #[test]
    fn nonsense_numbers_do_not_reach_the_speakers() {
        for value in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 1e30] {
            let mut mixer = playing(None);
            mixer.play(Cue { gain: value, pan: value, ..centred(Explosion) });
            mixer.set(Settings { volume: value, ..Settings::default() });
            assert!(peak(&render(&mut mixer, 0.1)) < 1.0);
        }
    }

    #[test]
    fn music_loops_without_a_click_or_a_gap() {
        for music in Music::ALL {
            let join = music.piece().score().unwrap().frames as usize * 2;
            let mut mixer = Mixer::new();
            mixer.set(with_music(Some(music)));
            let samples = render(&mut mixer, join as f32 / 2.0 / RATE + 2.0);
            assert!((join - 4..join + 4).all(|at| (samples[at] - samples[at - 2]).abs() < 0.01), "{music:?}");
            let quarter_second = RATE as usize / 2;
            assert!(samples.chunks_exact(quarter_second).skip(1).all(|part| peak(part) > 0.03), "{music:?}");
        }
    }

    #[test]
    fn asking_again_for_the_same_music_changes_nothing() {
        let [mut once, mut often] = [Some(Music::Level); 2].map(playing);
        for _ in 0..20 {
            often.set(with_music(Some(Music::Level)));
            assert_eq!(render(&mut once, 0.1), render(&mut often, 0.1));
        }
    }

    #[test]
    fn a_change_of_music_overlaps_and_then_leaves_only_the_new_piece() {
        let [mut changed, mut fresh] = [Some(Music::Level), None].map(playing);
        for mixer in [&mut changed, &mut fresh] {
            render(mixer, 1.0);
            mixer.set(with_music(Some(Music::Boss)));
        }
        assert_ne!(render(&mut changed, 0.4), render(&mut fresh, 0.4));
        assert_ne!(render(&mut changed, 0.6), render(&mut fresh, 0.6));
        assert_eq!(render(&mut changed, 0.5), render(&mut fresh, 0.5));
        changed.set(with_music(None));
        render(&mut changed, 1.0);
        assert_eq!(peak(&render(&mut changed, 0.5)), 0.0);
    }
}
