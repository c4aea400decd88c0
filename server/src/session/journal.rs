//! What a session has to tell its owner: entries to store, and lines to log.

use snapback_shared::sim::Seat;
use snapback_study::entries::{Entry, Progress};

/// Lines that nobody collects are dropped past this many.
pub(crate) const MOST_LINES: usize = 1024;

pub(super) struct Journal {
    /// The fold of every entry, stored or not.
    pub progress: Progress,
    /// Whether entries and lines are kept for the owner at all.
    recorded: bool,
    pub entries: Vec<Entry>,
    /// Entries made and not yet stored, whether or not they have been collected.
    unstored: usize,
    /// Why the latest entries could not be stored.
    pub trouble: Option<String>,
    pub notices: Vec<String>,
    /// What the console shows for as long as this server runs.
    pub alerts: Vec<String>,
}

impl Journal {
    pub(super) fn new(progress: Progress, recorded: bool) -> Self {
        Self {
            progress,
            recorded,
            entries: Vec::new(),
            unstored: 0,
            trouble: None,
            notices: Vec::new(),
            alerts: Vec::new(),
        }
    }

    pub(super) fn record(&mut self, entry: Entry) {
        self.progress.apply(&entry);
        if self.recorded {
            self.entries.push(entry);
            self.unstored += 1;
        }
    }

    /// Whether every entry so far is on the disk.
    pub(super) fn is_stored(&self) -> bool {
        self.unstored == 0
    }

    /// Learns that this many entries are safe, or why they could not be written.
    pub(super) fn stored(&mut self, result: Result<usize, String>) {
        match result {
            Ok(count) => {
                self.unstored -= count;
                if self.trouble.take().is_some() {
                    self.notice("the record can be written again; the session goes on");
                }
            }
            Err(cause) => {
                if self.trouble.is_none() {
                    self.notice(&format!(
                        "PAUSED: {cause}. Nothing is lost while this server runs, and it goes on by itself once it can write"
                    ));
                }
                self.trouble = Some(cause);
            }
        }
    }

    pub(super) fn notice(&mut self, line: &str) {
        if self.recorded && self.notices.len() < MOST_LINES {
            self.notices.push(line.into());
        }
    }

    /// Names the seat's participant only if they have consented.
    pub(super) fn notice_of(&mut self, seat: Seat, what: &str) {
        let who = self.progress.holder(seat).map_or("a newcomer", |holder| &holder.person.id);
        self.notice(&format!("seat {}: {who} {what}", seat + 1));
    }

    /// Tells the experimenter of some trouble, in the log and on the console, once.
    pub(super) fn alert(&mut self, words: String) {
        if !self.alerts.contains(&words) && self.alerts.len() < MOST_LINES {
            self.notice(&format!("WARNING: {words}"));
            self.alerts.push(words);
        }
    }
}
