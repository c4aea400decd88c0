//! The menu that Esc opens during a session.

use super::dialog::{Decision, GUARD_S, confirm};
use super::options::OptionsPage;
use crate::ui::{Arrows, Frame, NOTE, Page, centred, foot};

/// What leaving would mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum WayOut {
    /// Ending a game on this computer.
    Local,
    /// Taking no further part in a study.
    Study,
    /// Giving up on a server that does not answer. The seat is kept.
    Unseated,
}

pub(super) enum Pause {
    Menu(Page),
    Options(OptionsPage),
    Confirm(Page),
}

impl Pause {
    pub(super) fn new() -> Self {
        Self::Menu(Page::new())
    }

    pub(super) fn frame(&mut self, frame: &mut Frame, way_out: WayOut, playing: bool) -> Option<Decision> {
        frame.veil();
        match self {
            Self::Menu(page) => {
                let room = frame.card(&frame.word("pause.title"), 260.0, if playing { 176.0 } else { 156.0 });
                page.begin(frame, Arrows::All);
                let leave = if way_out == WayOut::Study { "pause.stop" } else { "pause.leave" };
                let labels = ["button.continue", "menu.options", leave];
                let [resume, options, leave] = std::array::from_fn(|row| {
                    page.button(
                        frame,
                        centred(room.y + 32.0 * row as f32, 200.0, 26.0),
                        &frame.word(labels[row]),
                    )
                });
                if playing {
                    frame.canvas.label(&frame.word("pause.goes_on"), foot(room, 0, 1), NOTE.centred());
                }
                if resume || frame.input.hit("Esc") {
                    return Some(Decision::Resume);
                }
                if options {
                    *self = Self::Options(OptionsPage::new(way_out == WayOut::Local));
                } else if leave && way_out == WayOut::Study {
                    *self = Self::Confirm(Page::new().guarded(GUARD_S));
                } else if leave {
                    return Some(Decision::Leave);
                }
            }
            Self::Options(options) => {
                if options.frame(frame) {
                    *self = Self::new();
                }
            }
            Self::Confirm(page) => {
                let words = &frame.word("pause.confirm_text");
                return confirm(
                    frame,
                    page,
                    &frame.word("pause.confirm"),
                    words,
                    [&frame.word("pause.keep_going"), &frame.word("pause.yes_stop")],
                );
            }
        }
        None
    }
}
