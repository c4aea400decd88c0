//! Sound in a browser's page, which asks for each buffer.

#![allow(unsafe_code, reason = "it is the only way to be called by the page's JavaScript")]

use std::cell::RefCell;
use std::sync::mpsc::{Receiver, TryRecvError};

type Fill = Box<dyn FnMut(&mut [f32])>;

thread_local! {
    static SOURCE: RefCell<Option<(Fill, Receiver<()>)>> = RefCell::default();
    static BUFFER: RefCell<Vec<f32>> = RefCell::default();
}

/// Has `fill` give interleaved stereo samples until the other end of `closed` is dropped.
pub(crate) fn open(fill: impl FnMut(&mut [f32]) + 'static, closed: Receiver<()>) {
    SOURCE.set(Some((Box::new(fill), closed)));
}

/// Where the next so many pairs of samples are, until the next call.
#[unsafe(no_mangle)]
pub(crate) extern "C" fn snapback_sound(frames: usize) -> *const f32 {
    BUFFER.with_borrow_mut(|buffer| {
        buffer.clear();
        buffer.resize(2 * frames, 0.0);
        SOURCE.with_borrow_mut(|source| {
            source.take_if(|(_, closed)| closed.try_recv() == Err(TryRecvError::Disconnected));
            if let Some((fill, _)) = source {
                fill(buffer);
            }
        });
        buffer.as_ptr()
    })
}
