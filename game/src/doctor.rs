//! Measures how this computer shows and sounds the game, for `snapback doctor`.

use std::time::Duration;

use crate::app::{App, Observer};
pub use crate::sound::buffers as sound_buffers;
use crate::{Error, Launcher, LocalGame, Start, window};

/// Textures are made and the level arrives in this time, which is left out.
const WARMING_S: f64 = 1.5;

struct Frames<F> {
    until_s: f64,
    times_s: Vec<f64>,
    done: F,
}

impl<F: FnOnce(Vec<Duration>)> Observer for Frames<F> {
    fn observe(&mut self, time_s: f64) -> bool {
        if time_s > WARMING_S {
            self.times_s.push(time_s);
        }
        time_s > self.until_s
    }

    fn finish(self: Box<Self>) {
        let gaps = self.times_s.windows(2).map(|two| Duration::from_secs_f64(two[1] - two[0])).collect();
        (self.done)(gaps);
    }
}

/// Shows a round in the window for `span`, and hands `done` the times between its frames. That is called before the
/// window closes, since on macOS the process ends then.
pub fn frames(
    launcher: impl Launcher + 'static,
    span: Duration,
    done: impl FnOnce(Vec<Duration>) + 'static,
) -> Result<(), Error> {
    if !window::display_available() {
        return Err(Error::NoDisplay);
    }
    let round = LocalGame::solo(&[("countdown_s", "0")], false);
    let mut app = App::new(Start::Play(round), Box::new(launcher), None)?;
    app.observer = Some(Box::new(Frames { until_s: span.as_secs_f64(), times_s: Vec::new(), done }));
    window::show(app)
}
