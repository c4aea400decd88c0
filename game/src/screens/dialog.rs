//! The cards that several screens use, and what a participant can do on a page.

use snapback_shared::protocol::step::Reply;

use crate::ui::{Arrows, BODY, Frame, Page, centred, foot};

/// Long enough for the second half of a double click to fall on nothing.
pub(super) const GUARD_S: f64 = 0.4;

/// What a participant did on a page.
pub(super) enum Verdict {
    Reply(Reply),
    Stop,
    Close,
    /// To be screened once more.
    TryAgain,
    /// Join again as a new game, which the server takes for the next visit.
    NextVisit,
}

/// What the player decided.
pub(super) enum Decision {
    Resume,
    Leave,
}

/// A card with one button. Returns whether that was pressed.
pub(super) fn notice(frame: &mut Frame, page: &mut Page, title: &str, words: &str, label: &str) -> bool {
    let room = frame.card(title, 400.0, 140.0);
    page.begin(frame, Arrows::All);
    frame.canvas.label(words, centred(room.y - 4.0, room.w, 48.0), BODY.centred());
    page.button(frame, foot(room, 0, 1), label)
}

/// Asks before something that cannot be undone. The first of the `labels` goes back.
pub(super) fn confirm(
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
    if stay {
        Some(Decision::Resume)
    } else if leave {
        Some(Decision::Leave)
    } else {
        None
    }
}
