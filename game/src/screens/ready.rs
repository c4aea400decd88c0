//! The Ready screen, with its reminder of the controls.

use snapback_shared::protocol::step::RoundLabel;
use snapback_shared::sim::mode::Mode;

use crate::LocalServer;
use crate::bindings::Action::{self, Crouch, Fire, Jump, Left, NextWeapon, Reload, Right, Scope};
use crate::paint::colour::{DIM, EDGE, GOLD, PANEL};
use crate::paint::{Area, point};
use crate::scene::mode::presentation;
use crate::scene::presentation::Keys;
use crate::ui::{Arrows, BODY, Frame, MIDDLE, NOTE, Page, centred, foot, keys};

/// The room for one control's keys.
const KEYS_WIDTH: f32 = 126.0;

/// Returns whether the player is ready. One who is `alone` has no rounds to count.
pub(super) fn ready(frame: &mut Frame, page: &mut Page, label: RoundLabel, alone: bool) -> bool {
    let mode = presentation(label.activity);
    let title =
        if alone { frame.word("lobby.get_ready").to_string() } else { (mode.title)(frame.canvas, label) };
    ready_for(frame, page, label.activity, &title, &frame.word(mode.goal))
}

/// As [`ready`], with any title and any words on what to do.
pub(super) fn ready_for(frame: &mut Frame, page: &mut Page, mode: Mode, title: &str, goal: &str) -> bool {
    let mode = presentation(mode);
    let height = match mode.keys {
        Keys::Nothing => 130.0,
        Keys::Aim => 184.0,
        Keys::Move | Keys::Act(_) | Keys::Fight => 236.0,
    };
    let room = frame.card(title, 500.0, height);
    page.begin(frame, Arrows::All);
    frame.canvas.label(goal, centred(room.y - 10.0, room.w, 30.0), BODY.centred().tinted(GOLD));
    let (left, column) = match mode.keys {
        Keys::Act(_) => (90.0, 280.0),
        Keys::Nothing | Keys::Move | Keys::Aim => (210.0, 0.0),
        Keys::Fight => (90.0, 245.0),
    };
    for (index, (title, line)) in controls(frame, mode.keys).iter().enumerate() {
        let at =
            point(room.x + left + column * (index / 4) as f32, room.y + 36.0 + 26.0 * (index % 4) as f32);
        let width = if index < 4 { left + 10.0 } else { column - KEYS_WIDTH - 14.0 };
        frame.canvas.label(
            &frame.word(title),
            Area::new(at.x - width, at.y - 12.0, width, 24.0),
            BODY.right().tinted(DIM),
        );
        keys::draw_within(frame.canvas, line, at + point(10.0, 0.0), KEYS_WIDTH, BODY);
    }
    page.button(frame, foot(room, 0, 1), &frame.word("lobby.ready"))
}

/// What each key does: four ways to move, and then four ways to act.
fn controls(frame: &Frame, keys: Keys) -> Vec<(&'static str, String)> {
    let cap = |action| frame.options.keys.cap(action);
    let either = |actions: &[Action]| {
        let spare =
            |action: &Action| frame.options.keys.keys(*action)[1..].last().map(|key| format!("{{{key}}}"));
        let main: String = actions.iter().copied().map(cap).collect();
        match actions.iter().map(spare).collect::<Option<String>>() {
            Some(spare) => frame.phrase("lobby.either", &[("keys", &main), ("others", &spare)]),
            None => main,
        }
    };
    let mut controls = vec![
        ("lobby.run", either(&[Left, Right])),
        ("action.jump", either(&[Jump])),
        ("action.crouch", either(&[Crouch])),
        ("lobby.drop", format!("{} + {}", cap(Crouch), cap(Jump))),
    ];
    let digits_are_free = !["1", "2", "3"].iter().any(|digit| frame.options.keys.uses(digit));
    match keys {
        Keys::Nothing => controls.clear(),
        Keys::Move => {}
        Keys::Aim => controls = vec![("lobby.fire", cap(Fire)), ("action.reload", cap(Reload))],
        Keys::Act(names) => {
            controls.extend((1..).zip(names).map(|(key, &name)| (name, format!("{{{key}}}"))))
        }
        Keys::Fight => controls.extend([
            ("lobby.fire", cap(Fire)),
            ("lobby.weapons", if digits_are_free { "{1} {2} {3}".into() } else { cap(NextWeapon) }),
            ("action.scope", frame.phrase("lobby.hold", &[("key", &cap(Scope))])),
            ("action.reload", cap(Reload)),
        ]),
    }
    controls
}

/// The main controls in one line, during the countdown.
pub(super) fn reminder(frame: &mut Frame, mode: Mode) {
    let cap = |action| frame.options.keys.cap(action);
    let acting = match presentation(mode).keys {
        Keys::Nothing | Keys::Aim => return,
        Keys::Move => None,
        Keys::Act(names) => {
            let digits: String = (1..=names.len()).map(|key| format!("{{{key}}}")).collect();
            Some(frame.phrase("lobby.remind_act", &[("keys", &digits)]))
        }
        Keys::Fight => Some(frame.phrase("lobby.remind_fire", &[("key", &cap(Fire))])),
    };
    let mut parts = vec![
        frame.phrase("lobby.remind_run", &[("keys", &(cap(Left) + &cap(Right)))]),
        frame.phrase("lobby.remind_jump", &[("key", &cap(Jump))]),
    ];
    parts.extend(acting);
    let line = parts.join("     ");
    let style = keys::fit(frame.canvas, &line, 600.0, BODY);
    let strip = centred(160.0, keys::measure(frame.canvas, &line, style) + 24.0, 28.0);
    frame.canvas.panel(strip, PANEL.with_alpha(0.85), EDGE);
    keys::centre(frame.canvas, &line, strip.center(), style);
}

/// What a friend needs in order to join.
pub(super) fn invitation(frame: &mut Frame, server: &LocalServer) {
    let lead = if server.shared_at.ip().is_loopback() { "lobby.invite_offline" } else { "lobby.invite" };
    frame.canvas.panel(centred(8.0, 500.0, 48.0), PANEL, GOLD);
    frame.canvas.text_within(&frame.word(lead), point(MIDDLE, 20.0), 488.0, NOTE.centred());
    let line =
        frame.phrase("lobby.address_and_code", &[("address", &server.shared_at), ("code", &server.code)]);
    frame.canvas.label(&line, centred(28.0, 480.0, 24.0), BODY.sized(14.0).bold().centred());
}
