//! The cards of someone who can only wait. Each says why and, where that is known, for how long.

use snapback_shared::client::Standing;
use snapback_shared::protocol::step::{Queue, Wait};

use crate::paint::colour::GOLD;
use crate::paint::{clock, point};
use crate::ui::{BODY, Frame, MIDDLE, centred};

/// The line that has this key, with what remains of a time that was `left_s` so long ago.
fn limit(frame: &Frame, key: &str, left_s: u32, age_s: f64) -> Option<String> {
    Some(frame.phrase(key, &[("time", &clock(left_s.saturating_sub(age_s as u32)))]))
}

pub(super) fn for_screening(frame: &mut Frame) {
    card(frame, "wait.screening", "wait.screening_text", None);
}

/// In the waiting room, as they were told `age_s` ago.
pub(super) fn in_queue(frame: &mut Frame, queue: Queue, age_s: f64) {
    let (title, words, limit) = match queue {
        Queue::Partner(left_s) => {
            ("wait.room", "wait.room_text", limit(frame, "wait.room_limit", left_s, age_s))
        }
        // It must not give away whether the partner is a bot.
        Queue::PartnerOrBot(left_s) => {
            ("wait.room", "wait.room_text", limit(frame, "wait.room_start", left_s, age_s))
        }
        Queue::Place(left_s) => {
            ("wait.place", "wait.place_text", limit(frame, "wait.room_limit", left_s, age_s))
        }
        Queue::Held => ("wait.held", "wait.held_text", None),
    };
    card(frame, title, words, limit);
}

/// Likewise in a session.
pub(super) fn in_session(frame: &mut Frame, wait: Wait, age_s: f64) {
    let end = |left_s| limit(frame, "wait.end_limit", left_s, age_s);
    let (title, words, limit) = match wait {
        Wait::Partner => ("wait.partner", "wait.partner_text", None),
        Wait::PartnerOrEnd { idle_s } => {
            ("wait.partner", "wait.partner_text", limit(frame, "wait.partner_limit", idle_s, 0.0))
        }
        Wait::Absent => ("wait.absent", "wait.absent_text", None),
        Wait::Away { left_s } => ("wait.away", "wait.away_text", end(left_s)),
        Wait::Replacement { left_s } => ("wait.replacement", "wait.replacement_text", end(left_s)),
        Wait::Paused => ("wait.paused", "wait.paused_text", None),
        Wait::Storage => ("wait.storage", "wait.storage_text", None),
    };
    card(frame, title, words, limit);
}

/// While there is no step.
pub(super) fn for_server(frame: &mut Frame, standing: &Standing) {
    match standing {
        Standing::Joining => card(frame, "wait.connecting", "wait.connecting_text", None),
        Standing::Rejoining => card(frame, "wait.reconnecting", "wait.reconnecting_text", None),
        _ => card(frame, "wait.server", "wait.server_text", None),
    }
}

/// A card with no button. Its title and its words are given by their keys.
fn card(frame: &mut Frame, title: &str, words: &str, limit: Option<String>) {
    let room = frame.card(&frame.word(title), 440.0, if limit.is_some() { 152.0 } else { 116.0 });
    frame.canvas.label(&frame.word(words), centred(room.y - 4.0, room.w, 34.0), BODY.centred());
    if let Some(limit) = limit {
        frame.canvas.label(&limit, centred(room.y + 34.0, room.w, 32.0), BODY.centred().tinted(GOLD));
    }
    for dot in [-1.0, 0.0, 1.0] {
        let lift = (frame.time_s * 5.0 - f64::from(dot)).sin().max(0.0) as f32;
        frame.canvas.disc(point(MIDDLE + 13.0 * dot, room.bottom() - 7.0 - 5.0 * lift), 3.0, GOLD);
    }
}
