//! The Ready screen, with its reminder of the controls.

use snapback_shared::protocol::message::RoundLabel;

use crate::Hosted;
use crate::bindings::Action::{self, Crouch, Fire, Jump, Left, Reload, Right, Scope};
use crate::paint::colour::{DIM, EDGE, GOLD, PANEL};
use crate::paint::point;
use crate::ui::{Arrows, BODY, Frame, MIDDLE, NOTE, Page, centred, foot, keys};

/// Returns whether the player is ready.
pub fn ready(frame: &mut Frame, page: &mut Page, label: Option<RoundLabel>) -> bool {
    let title = match label {
        None => "Get ready".into(),
        Some(RoundLabel { practice: true, of: 1, .. }) => "Practice round".into(),
        Some(RoundLabel { practice: true, number, of }) => format!("Practice round {number} of {of}"),
        Some(RoundLabel { number, of, .. }) => format!("Round {number} of {of}"),
    };
    let room = frame.card(&title, 500.0, 236.0);
    page.begin(frame, Arrows::All);
    let goal = "Fight your way to the boss, and shoot its glowing weak points.";
    frame.canvas.text(goal, point(MIDDLE, room.y + 4.0), BODY.centred().tinted(GOLD));
    let cap = |action| frame.options.keys.cap(action);
    let either = |actions: &[Action]| {
        let spare =
            |action: &Action| frame.options.keys.keys(*action)[1..].last().map(|key| format!("{{{key}}}"));
        let main: String = actions.iter().copied().map(cap).collect();
        actions
            .iter()
            .map(spare)
            .collect::<Option<String>>()
            .map_or(main.clone(), |spare| format!("{main} or {spare}"))
    };
    let controls = [
        ("Run", either(&[Left, Right])),
        ("Jump", either(&[Jump])),
        ("Crouch", either(&[Crouch])),
        ("Drop down", format!("{} + {}", cap(Crouch), cap(Jump))),
        ("Aim and fire", cap(Fire)),
        ("Weapons", "{1} {2} {3}".into()),
        ("Scope", format!("hold {}", cap(Scope))),
        ("Reload", cap(Reload)),
    ];
    for (index, (title, line)) in controls.iter().enumerate() {
        let at = point(room.x + 90.0 + 225.0 * (index / 4) as f32, room.y + 36.0 + 26.0 * (index % 4) as f32);
        frame.canvas.text(title, at, BODY.right().tinted(DIM));
        keys::draw(frame.canvas, line, at + point(10.0, 0.0), BODY);
    }
    page.button(frame, foot(room, 0, 1), "Ready")
}

/// The main controls in one line, during the countdown.
pub fn reminder(frame: &mut Frame) {
    let cap = |action| frame.options.keys.cap(action);
    let line = format!("{}{} run     {} jump     {} fire", cap(Left), cap(Right), cap(Jump), cap(Fire));
    let strip = centred(160.0, keys::measure(frame.canvas, &line, BODY) + 24.0, 28.0);
    frame.canvas.panel(strip, PANEL.with_alpha(0.85), EDGE);
    keys::centre(frame.canvas, &line, strip.center(), BODY);
}

/// What a friend needs in order to join.
pub fn invitation(frame: &mut Frame, hosted: &Hosted) {
    let lead = match hosted.shared_at.ip().is_loopback() {
        true => "This computer is on no network. In a second window here, choose Join, and type:",
        false => "On the other computer, choose Join, and type:",
    };
    frame.canvas.panel(centred(8.0, 500.0, 48.0), PANEL, GOLD);
    frame.canvas.text(lead, point(MIDDLE, 20.0), NOTE.centred());
    let line = format!("Address  {}       Join code  {}", hosted.shared_at, hosted.code);
    frame.canvas.label(&line, centred(28.0, 480.0, 24.0), BODY.sized(14.0).bold().centred());
}
