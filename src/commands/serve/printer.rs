//! Prints a server's lines from a thread of its own. A terminal that is paused, by Ctrl-S or by a click in it, blocks whoever writes
//! to it, and that must not be someone who stores a session.

use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use crate::commands::{say, stamped};

/// The most lines that wait for the terminal. Further ones are counted and dropped.
const MOST_WAITING: usize = 50_000;

enum Line {
    Result(String),
    Progress(String),
    /// No more are coming.
    End,
}

/// Dropping it waits until every line is printed.
pub(super) struct Printer {
    lines: SyncSender<Line>,
    dropped: AtomicUsize,
    thread: Option<JoinHandle<()>>,
}

impl Printer {
    pub(super) fn start() -> io::Result<Self> {
        let (lines, waiting) = sync_channel(MOST_WAITING);
        let print = move || {
            for line in waiting {
                match line {
                    Line::Result(text) => say(text),
                    Line::Progress(text) => drop(writeln!(io::stderr(), "{text}")),
                    Line::End => return,
                }
            }
        };
        let thread = thread::Builder::new().name("print".into()).spawn(print)?;
        Ok(Self { lines, dropped: AtomicUsize::new(0), thread: Some(thread) })
    }

    fn send(&self, line: Line) {
        if self.lines.try_send(line).is_err() {
            self.dropped.fetch_add(1, Ordering::Relaxed);
        } else if let dropped @ 1.. = self.dropped.swap(0, Ordering::Relaxed) {
            let words = format!("{dropped} lines of this log were dropped while the terminal took none");
            if self.lines.try_send(Line::Progress(stamped(&words))).is_err() {
                self.dropped.fetch_add(dropped, Ordering::Relaxed);
            }
        }
    }

    /// Prints a result.
    pub(super) fn say(&self, text: String) {
        self.send(Line::Result(text));
    }

    /// Prints a line of progress.
    pub(super) fn log(&self, line: &str) {
        self.send(Line::Progress(stamped(line)));
    }
}

impl Drop for Printer {
    fn drop(&mut self) {
        drop(self.lines.send(Line::End));
        if let Some(thread) = self.thread.take() {
            drop(thread.join());
        }
    }
}
