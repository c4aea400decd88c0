//! Opens the sound device again when its stream is lost, as on Windows when headphones are plugged in or pulled out.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

const LOOK_EVERY: Duration = Duration::from_millis(250);

/// A stream sets this when it can play no more.
pub(super) type Lost = Arc<AtomicBool>;

/// Keeps a stream open until `closed` is. A computer that has no device at first is not asked again, since asking can be slow.
pub(super) fn keep_open<Stream>(closed: &Receiver<()>, mut open: impl FnMut(Lost) -> Option<Stream>) {
    let lost = Lost::default();
    let mut stream = open(lost.clone());
    if stream.is_none() {
        return;
    }
    while closed.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
        if stream.is_none() || lost.load(Ordering::Relaxed) {
            drop(stream.take());
            lost.store(false, Ordering::Relaxed);
            stream = open(lost.clone());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_stream_is_opened_again_until_there_is_a_device() {
        let (game, closed) = std::sync::mpsc::channel();
        let mut game = Some(game);
        let mut tries = 0;
        keep_open(&closed, |lost| {
            tries += 1;
            match tries {
                1 => lost.store(true, Ordering::Relaxed),
                2 => return None,
                _ => game = None,
            }
            Some(())
        });
        assert!(tries == 3 && game.is_none());
    }
}
