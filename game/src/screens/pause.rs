//! The menu that Esc opens during a session.

use super::options::OptionsPage;
use crate::ui::{Arrows, BODY, Frame, NOTE, Page, centred, foot};

/// What leaving would mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    /// Ending a game on this computer.
    Local,
    /// Taking no further part in a study.
    Study,
    /// Giving up on a server that does not answer. The seat is kept.
    Unseated,
}

/// What the player decided.
pub enum Decision {
    Resume,
    Leave,
}

pub enum Pause {
    Menu(Page),
    Options(OptionsPage),
    Confirm(Page),
}

impl Pause {
    pub fn new() -> Self {
        Self::Menu(Page::new())
    }

    pub fn frame(&mut self, frame: &mut Frame, exit: Exit, playing: bool) -> Option<Decision> {
        frame.veil();
        match self {
            Self::Menu(page) => {
                let room = frame.card("Menu", 260.0, if playing { 176.0 } else { 156.0 });
                page.begin(frame, Arrows::All);
                let leave = if exit == Exit::Study { "Stop taking part" } else { "Leave the game" };
                let labels = ["Continue", "Options", leave];
                let [resume, options, leave] = std::array::from_fn(|row| {
                    page.button(frame, centred(room.y + 32.0 * row as f32, 200.0, 26.0), labels[row])
                });
                if playing {
                    frame.canvas.label("The round goes on meanwhile.", foot(room, 0, 1), NOTE.centred());
                }
                match (resume || frame.input.hit("Esc"), options, leave) {
                    (true, ..) => return Some(Decision::Resume),
                    (_, true, _) => *self = Self::Options(OptionsPage::new()),
                    (.., true) if exit == Exit::Study => *self = Self::Confirm(Page::new().guarded(0.4)),
                    (.., true) => return Some(Decision::Leave),
                    _ => {}
                }
            }
            Self::Options(options) => {
                if options.frame(frame) {
                    *self = Self::new();
                }
            }
            Self::Confirm(page) => {
                let words = "You may stop at any time, without giving a reason. Your part ends here, and you cannot come back to this session.";
                return confirm(frame, page, "Stop taking part?", words, ["Keep going", "Yes, stop"]);
            }
        }
        None
    }
}

/// Asks before something that cannot be undone. The first of the `labels` goes back.
pub fn confirm(
    frame: &mut Frame,
    page: &mut Page,
    title: &str,
    words: &str,
    labels: [&str; 2],
) -> Option<Decision> {
    let room = frame.card(title, 380.0, 150.0);
    page.begin(frame, Arrows::All);
    frame.canvas.paragraph(words, centred(room.y, room.w, 54.0), BODY.centred());
    let stay = page.button(frame, foot(room, 0, 2), labels[0]) || frame.input.hit("Esc");
    let leave = page.button(frame, foot(room, 1, 2), labels[1]);
    stay.then_some(Decision::Resume).or(leave.then_some(Decision::Leave))
}
