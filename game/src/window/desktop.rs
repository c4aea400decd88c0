//! The window as a program's own.

use std::any::Any;
use std::cell::RefCell;
use std::panic::{self, AssertUnwindSafe};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
pub(crate) use std::thread::sleep;
use std::time::{Duration, Instant};

use snapback_shared::protocol::computer::System;
use snapback_shared::protocol::greeting::Token;

use super::{conf, run_frames};
use crate::Error;
use crate::app::App;
use crate::paint::Canvas;

pub(crate) fn now() -> Duration {
    static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);
    STARTED.elapsed()
}

pub(crate) fn system() -> System {
    System::named(std::env::consts::OS)
}

pub(crate) fn token() -> Token {
    rand::random()
}

/// Runs the app until it ends or the window is closed.
pub(crate) fn show(app: App) -> Result<(), Error> {
    let conf = conf(&app);
    // macroquad can only panic if the display or GL will not open. Until they have, that is no bug to report.
    let opened = Arc::new(AtomicBool::new(false));
    let own_thread = std::thread::current().id();
    let report = panic::take_hook();
    let is_open = opened.clone();
    panic::set_hook(Box::new(move |info| {
        if is_open.load(Ordering::Relaxed) || std::thread::current().id() != own_thread {
            report(info);
        }
    }));
    let app = Rc::new(RefCell::new(app));
    let shown = app.clone();
    let mut canvas = Canvas::default();
    let is_open = opened.clone();
    let frames =
        async move { run_frames(&shown, &mut canvas, || is_open.store(true, Ordering::Relaxed)).await };
    let ran = panic::catch_unwind(AssertUnwindSafe(|| macroquad::Window::from_config(conf, frames)));
    let outcome = app.borrow_mut().close();
    match ran {
        Ok(()) => outcome,
        Err(cause) if opened.load(Ordering::Relaxed) => panic::resume_unwind(cause),
        Err(cause) => Err(why_not_opened(&*cause)),
    }
}

/// What macroquad's panic says of a window that would not open.
fn why_not_opened(cause: &(dyn Any + Send)) -> Error {
    if cause.downcast_ref::<String>().is_some_and(|words| words.contains("Library")) {
        Error::NoWindow("a library is missing".into())
    } else if cause.downcast_ref::<&str>().is_some_and(|words| words.contains("XOpenDisplay")) {
        Error::NoDisplay
    } else {
        Error::NoWindow("its graphics would not start".into())
    }
}
