//! How a command that runs for long is asked to stop.

use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result};

/// Catches Ctrl-C, requests to terminate and a terminal's closing, and returns a way to ask whether one has come.
pub(crate) fn interrupted() -> Result<impl Fn() -> bool + Sync> {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    let is_under_nohup = ignore_hangups();
    ctrlc::set_handler(|| INTERRUPTED.store(true, Ordering::Relaxed)).context("cannot catch Ctrl-C")?;
    if is_under_nohup {
        ignore_hangups();
    }
    Ok(|| INTERRUPTED.load(Ordering::Relaxed))
}

/// Has a terminal's closing ignored, and returns whether it was so before.
#[cfg(unix)]
#[allow(
    unsafe_code,
    reason = "ctrlc takes SIGHUP over even under nohup, and no safe call tells whether a signal is ignored"
)]
fn ignore_hangups() -> bool {
    // SAFETY: it installs no handler, so no code of ours runs in a signal.
    unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) == libc::SIG_IGN }
}

#[cfg(not(unix))]
fn ignore_hangups() -> bool {
    false
}
