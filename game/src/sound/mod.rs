//! Sound effects and music, all synthesised as they play. [`Sound`] is the game's handle on them; the
//! work happens on the audio thread, and neither side waits for the other.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
#[cfg_attr(any(windows, target_os = "macos"), path = "cpal.rs")]
#[cfg_attr(target_os = "linux", path = "miniaudio.rs")]
mod device;
mod effects;
mod mixer;
mod music;
#[cfg(not(target_family = "wasm"))]
mod reopening;
mod score;
mod sequencer;
mod synth;

use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

pub use effects::Effect;
use mixer::{Cue, Mixer, Settings};
pub use music::Music;

/// Effects that can wait for the audio thread. Any more are dropped.
const MAX_CUES: usize = 64;
/// About 5 ms. Players rate how responsive the game feels, so the sound must add little delay.
#[cfg(not(target_family = "wasm"))]
const PERIOD_FRAMES: u32 = 256;

/// Plays effects and music until it is dropped. With no sound device, every call does nothing.
pub struct Sound {
    cues: SyncSender<Cue>,
    /// Shared, not queued, so that a full queue can never lose a mute.
    settings: Arc<Mutex<Settings>>,
    /// Dropping this tells the device's thread to close it.
    _keep_open: Sender<()>,
}

impl Sound {
    /// Starts to open the default device, at full volume, and returns at once: a sound server can take
    /// seconds to answer.
    pub fn open() -> Sound {
        let (sound, cues, closed) = Sound::unplugged();
        let cues = Arc::new(Mutex::new(cues));
        let settings = Arc::clone(&sound.settings);
        #[cfg(target_family = "wasm")]
        browser::open(feed(cues, settings), closed);
        // Without a thread, as without a device, the game is merely silent.
        #[cfg(not(target_family = "wasm"))]
        let _ = std::thread::Builder::new().name("sound".into()).spawn(move || {
            reopening::keep_open(&closed, |lost| device::open(feed(cues.clone(), settings.clone()), lost));
        });
        sound
    }

    /// Plays an effect once, after `delay`. `gain` runs from 0 to 1, and `pan` from -1 (left) to 1 (right).
    pub fn play(&self, effect: Effect, gain: f32, pan: f32, delay: Duration) {
        let _ = self.cues.try_send(Cue { effect, gain, pan, delay });
    }

    /// Cross-fades to a piece, or to no music. Asking for what already plays changes nothing, so this
    /// can be called every frame.
    pub fn music(&self, music: Option<Music>) {
        self.change(|settings| settings.music = music);
    }

    /// Sets the volume of effects and music together, from 0 to 1.
    pub fn set_volume(&self, volume: f32) {
        self.change(|settings| settings.volume = volume);
    }

    /// Silences everything, or brings it back at the volume last set.
    pub fn set_muted(&self, muted: bool) {
        self.change(|settings| settings.muted = muted);
    }

    fn change(&self, edit: impl FnOnce(&mut Settings)) {
        edit(&mut self.settings.lock().unwrap_or_else(PoisonError::into_inner));
    }

    /// A handle, the effects that it asks for, and a channel that closes when it is dropped.
    fn unplugged() -> (Sound, Receiver<Cue>, Receiver<()>) {
        let (cues, queued) = mpsc::sync_channel(MAX_CUES);
        let (_keep_open, closed) = mpsc::channel();
        (Sound { cues, settings: Arc::default(), _keep_open }, queued, closed)
    }
}

/// Plays silence for `span`. Returns when the device asked for each buffer, and how long that lasts; `None` if there is no device.
#[cfg(not(target_family = "wasm"))]
pub fn buffers(span: Duration) -> Option<Vec<(Duration, Duration)>> {
    let (tell, told) = mpsc::channel();
    let began = std::time::Instant::now();
    let fill = move |buffer: &mut [f32]| {
        buffer.fill(0.0);
        let lasts = Duration::from_secs(buffer.len() as u64 / 2) / synth::SAMPLE_RATE;
        _ = tell.send((began.elapsed(), lasts));
    };
    let _device = device::open(fill, reopening::Lost::default())?;
    std::thread::sleep(span.saturating_sub(began.elapsed()));
    Some(told.try_iter().collect())
}

/// The device's callback: it passes the game's requests to a mixer, which fills the buffer.
fn feed(cues: Arc<Mutex<Receiver<Cue>>>, settings: Arc<Mutex<Settings>>) -> impl FnMut(&mut [f32]) + Send {
    let mut mixer = Mixer::new();
    let mut first_buffer = true;
    move |buffer| {
        // If the game holds the lock just now, its change is picked up one buffer later.
        if let Ok(settings) = settings.try_lock() {
            mixer.set(*settings);
        }
        // Only one device is open at a time, so nobody else holds this lock.
        for cue in cues.lock().unwrap_or_else(PoisonError::into_inner).try_iter().take(MAX_CUES) {
            // What piled up while the device opened is stale, and would sound all at once.
            if !first_buffer {
                mixer.play(cue);
            }
        }
        first_buffer = false;
        mixer.fill(buffer);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_silent(callback: &mut impl FnMut(&mut [f32])) -> bool {
        let mut buffer = [1.0; 4096];
        callback(&mut buffer);
        buffer.iter().all(|&sample| sample == 0.0)
    }

    #[test]
    fn only_effects_played_after_the_device_opens_are_heard() {
        let (sound, cues, _closed) = Sound::unplugged();
        sound.play(Effect::Explosion, 1.0, 0.0, Duration::ZERO);
        let mut callback = feed(Arc::new(Mutex::new(cues)), Arc::clone(&sound.settings));
        assert!(is_silent(&mut callback));
        sound.play(Effect::Explosion, 1.0, 0.0, Duration::ZERO);
        assert!(!is_silent(&mut callback));
    }

    #[test]
    fn a_flood_of_effects_neither_blocks_nor_loses_a_mute() {
        let (sound, cues, _closed) = Sound::unplugged();
        let mut callback = feed(Arc::new(Mutex::new(cues)), Arc::clone(&sound.settings));
        assert!(is_silent(&mut callback));
        for _ in 0..10_000 {
            sound.play(Effect::BigExplosion, 1.0, 0.0, Duration::ZERO);
        }
        sound.set_muted(true);
        callback(&mut [0.0; 4096]);
        assert!(is_silent(&mut callback));
    }
}
