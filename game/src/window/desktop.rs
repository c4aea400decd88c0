//! The window as a program's own.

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
    let (report, is_open) = (panic::take_hook(), opened.clone());
    panic::set_hook(Box::new(move |info| {
        if is_open.load(Ordering::Relaxed) || std::thread::current().name() != Some("main") {
            report(info);
        }
    }));
    let app = Rc::new(RefCell::new(app));
    let (shown, mut canvas, is_open) = (app.clone(), Canvas::default(), opened.clone());
    let frames =
        async move { run_frames(&shown, &mut canvas, || is_open.store(true, Ordering::Relaxed)).await };
    let ran = panic::catch_unwind(AssertUnwindSafe(|| macroquad::Window::from_config(conf, frames)));
    let outcome = app.borrow_mut().close();
    match ran {
        Ok(()) => outcome,
        Err(cause) if opened.load(Ordering::Relaxed) => panic::resume_unwind(cause),
        Err(cause) => Err(Error::NoWindow(match cause.downcast_ref::<String>() {
            Some(words) if words.contains("Library") => "a library is missing".into(),
            None if cause.downcast_ref::<&str>().is_some_and(|words| words.contains("XOpenDisplay")) => {
                return Err(Error::NoDisplay);
            }
            _ => "its graphics would not start".into(),
        })),
    }
}
