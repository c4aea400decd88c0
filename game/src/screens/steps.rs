//! The page for each step of a session.

use snapback_shared::client::Standing;
use snapback_shared::protocol::message::{Parting, Reply, Step, Wait};

use super::dialog::{GUARD_S, Verdict, notice};
use super::document::Document;
use super::question::QuestionPage;
use super::{backdrop, lobby};
use crate::paint::colour::GOLD;
use crate::paint::point;
use crate::ui::{Arrows, BODY, Frame, MIDDLE, Page, centred};

/// The last page closes by itself after this long.
const FAREWELL_S: f64 = 6.0;

/// What a step's page remembers.
pub enum StepPage {
    Plain(Page),
    Document(Document),
    Question(QuestionPage),
}

impl StepPage {
    pub fn new(step: &Step) -> Self {
        match step {
            Step::Consent(text) | Step::Debrief(text) => Self::Document(Document::new(text)),
            Step::Question { question, .. } => Self::Question(QuestionPage::new(question)),
            _ => Self::Plain(Page::new().guarded(GUARD_S)),
        }
    }

    /// Draws the page that was made for `step`. A player who is `alone` has no rounds to count.
    pub fn frame(&mut self, frame: &mut Frame, step: &Step, alone: bool) -> Option<Verdict> {
        backdrop::still(frame);
        let go_on = |done: bool| done.then_some(Verdict::Reply(Reply::Continue));
        match (self, step) {
            (Self::Document(document), Step::Consent(_)) => document.consent(frame),
            (Self::Document(document), _) => go_on(document.debrief(frame)),
            (Self::Question(page), Step::Question { heading, number, of, question }) => {
                page.frame(frame, question, heading, (*number, *of)).map(Verdict::Reply)
            }
            (Self::Plain(page), Step::Lobby(label)) => go_on(lobby::ready(frame, page, *label, alone)),
            (Self::Plain(page), Step::Done(parting)) => {
                farewell(frame, page, *parting).then_some(Verdict::Close)
            }
            (Self::Plain(page), Step::Waiting(wait)) => {
                page.begin(frame, Arrows::Neither);
                if page.age_s(frame) > GUARD_S {
                    waiting(frame, *wait);
                }
                None
            }
            _ => None,
        }
    }
}

fn farewell(frame: &mut Frame, page: &mut Page, parting: Parting) -> bool {
    let (title, words) = match parting {
        Parting::Finished => ("All done", "Thank you for playing!"),
        Parting::Declined => {
            ("Thank you for your time", "You are not taking part, and nothing about you has been stored.")
        }
        Parting::Stopped => {
            ("You have stopped", "Thank you for your time. To have your data erased, tell the experimenter.")
        }
        Parting::Dismissed => {
            ("Your part has ended", "The experimenter has closed your seat. Thank you for your time.")
        }
    };
    // Only good news goes away unread.
    notice(frame, page, title, words, "Close")
        || (parting == Parting::Finished && page.age_s(frame) > FAREWELL_S)
}

fn waiting(frame: &mut Frame, wait: Wait) {
    let (title, words) = match wait {
        Wait::Partner => ("Waiting for your partner", "The round starts when everyone is ready."),
        Wait::Absent => {
            ("Waiting for another player", "The round starts once they have joined and are ready.")
        }
        Wait::Paused => ("A short break", "The experimenter has paused the session."),
        Wait::Storage => {
            ("Please tell the experimenter", "The server cannot save, so the session is on hold.")
        }
    };
    patience(frame, title, words);
}

/// What shows while there is no step.
pub fn stalled(frame: &mut Frame, standing: &Standing) {
    match standing {
        Standing::Joining => patience(frame, "Connecting", "Looking for the server."),
        Standing::Rejoining => patience(
            frame,
            "Reconnecting",
            "The server is not answering. The game goes on by itself once it is back.",
        ),
        _ => patience(frame, "One moment", "Waiting for the server."),
    }
}

fn patience(frame: &mut Frame, title: &str, words: &str) {
    let room = frame.card(title, 400.0, 116.0);
    frame.canvas.label(words, centred(room.y - 4.0, room.w, 34.0), BODY.centred());
    for dot in [-1.0, 0.0, 1.0] {
        let lift = (frame.time_s * 5.0 - f64::from(dot)).sin().max(0.0) as f32;
        frame.canvas.disc(point(MIDDLE + 13.0 * dot, room.bottom() - 7.0 - 5.0 * lift), 3.0, GOLD);
    }
}
