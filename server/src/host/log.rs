//! What the experimenter is told of the lobby. Nobody there has consented to being named.

use std::collections::BTreeMap;

use snapback_shared::net::blockage;
use snapback_shared::protocol::step::Exit;
use snapback_shared::sim::Seat;
use snapback_study::entries::Farewell;

use super::guest::{News, Stage};
use crate::Session;
use crate::screening::Verdict;
use crate::session::MOST_LINES;

/// What belongs to no session.
#[derive(Default)]
pub(super) struct Log {
    pub lines: Vec<String>,
    /// How many have left without a seat, by their way of ending.
    pub left: BTreeMap<&'static str, usize>,
}

impl Log {
    pub(super) fn add(&mut self, line: String) {
        if self.lines.len() < MOST_LINES {
            self.lines.push(line);
        }
    }

    /// Of someone who is bound for the queue.
    pub(super) fn tell(&mut self, news: News) {
        match news {
            News::Screened(Verdict { failed: None, words }) => {
                self.add(format!("someone passed the screening: {words}"))
            }
            News::Screened(Verdict { failed: Some(_), words }) => {
                self.add(format!("someone was screened out: {words}"))
            }
            News::Blocked => self.add(format!("WARNING: someone in the waiting room: {}", blockage::ADVICE)),
            News::Reached(Stage::Leaving(farewell)) => self.count_leaver(farewell.exit.name()),
            News::Gone => self.count_leaver("gone"),
            News::Reached(_) | News::Visited(_) => {}
        }
    }

    fn count_leaver(&mut self, how: &'static str) {
        *self.left.entry(how).or_default() += 1;
        self.add(format!("someone left the waiting room: {}", how.replace('_', " ")));
    }
}

/// What someone at this stage is doing, for the log and the console.
pub(super) fn doing(stage: Stage) -> Option<&'static str> {
    match stage {
        Stage::Consenting => Some("reading the consent text"),
        Stage::Screening(_) => Some("having their connection checked"),
        Stage::Cleared | Stage::Leaving(_) => None,
    }
}

/// Of someone for whom a seat is kept.
pub(super) fn tell_session(session: &mut Session, seat: Seat, news: News) {
    match news {
        News::Screened(Verdict { failed: None, words }) => session.notice_of(seat, &format!("passed the screening: {words}")),
        News::Screened(Verdict { failed: Some(_), words }) => session.alert(format!(
            "Seat {}: a newcomer was screened out: {words}. Use a better network or computer, or change the plan's \
             [screening] or its lowest total latency",
            seat + 1
        )),
        News::Blocked => session.alert(format!("Seat {}: {}", seat + 1, blockage::ADVICE)),
        News::Reached(Stage::Leaving(Farewell { exit: Exit::Declined, .. })) => session.notice_of(seat, "declined"),
        News::Reached(stage) => {
            if let Some(doing) = doing(stage) {
                session.notice_of(seat, &format!("is {doing}"));
            }
        }
        News::Gone => session.notice_of(seat, "has gone"),
        News::Visited(_) => {}
    }
}
