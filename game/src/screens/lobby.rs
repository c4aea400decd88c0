//! The Ready screen, with its reminder of the controls.

use snapback_shared::protocol::message::RoundLabel;
use snapback_shared::sim::mode::Mode;

use crate::Hosted;
use crate::bindings::Action::{self, Crouch, Fire, Jump, Left, Reload, Right, Scope};
use crate::paint::colour::{DIM, EDGE, GOLD, PANEL};
use crate::paint::point;
use crate::scene::mode::presentation;
use crate::scene::presentation::Keys;
use crate::ui::{Arrows, BODY, Frame, MIDDLE, NOTE, Page, centred, foot, keys};

/// Returns whether the player is ready. One who is `alone` has no rounds to count.
pub fn ready(frame: &mut Frame, page: &mut Page, label: RoundLabel, alone: bool) -> bool {
    let mode = presentation(label.activity);
    let title = if alone { "Get ready".into() } else { (mode.title)(label) };
    let room = frame.card(&title, 500.0, if mode.keys == Keys::Nothing { 130.0 } else { 236.0 });
    page.begin(frame, Arrows::All);
    frame.canvas.label(mode.goal, centred(room.y - 10.0, room.w, 30.0), BODY.centred().tinted(GOLD));
    let (left, column) = match mode.keys {
        Keys::Act(_) => (90.0, 280.0),
        Keys::Nothing | Keys::Move => (210.0, 0.0),
        Keys::Fight => (90.0, 225.0),
    };
    for (index, (title, line)) in controls(frame, mode.keys).iter().enumerate() {
        let at =
            point(room.x + left + column * (index / 4) as f32, room.y + 36.0 + 26.0 * (index % 4) as f32);
        frame.canvas.text(title, at, BODY.right().tinted(DIM));
        keys::draw(frame.canvas, line, at + point(10.0, 0.0), BODY);
    }
    page.button(frame, foot(room, 0, 1), "Ready")
}

/// What each key does: four ways to move, and then four ways to act.
fn controls(frame: &Frame, keys: Keys) -> Vec<(&'static str, String)> {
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
    let mut controls = vec![
        ("Run", either(&[Left, Right])),
        ("Jump", either(&[Jump])),
        ("Crouch", either(&[Crouch])),
        ("Drop down", format!("{} + {}", cap(Crouch), cap(Jump))),
    ];
    match keys {
        Keys::Nothing => controls.clear(),
        Keys::Move => {}
        Keys::Act(names) => {
            controls.extend((1..).zip(names).map(|(key, &name)| (name, format!("{{{key}}}"))))
        }
        Keys::Fight => controls.extend([
            ("Aim and fire", cap(Fire)),
            ("Weapons", "{1} {2} {3}".into()),
            ("Scope", format!("hold {}", cap(Scope))),
            ("Reload", cap(Reload)),
        ]),
    }
    controls
}

/// The main controls in one line, during the countdown.
pub fn reminder(frame: &mut Frame, mode: Mode) {
    let cap = |action| frame.options.keys.cap(action);
    let acting = match presentation(mode).keys {
        Keys::Nothing => return,
        Keys::Move => String::new(),
        Keys::Act(names) => {
            format!("     {} act", (1..=names.len()).map(|key| format!("{{{key}}}")).collect::<String>())
        }
        Keys::Fight => format!("     {} fire", cap(Fire)),
    };
    let line = format!("{}{} run     {} jump{acting}", cap(Left), cap(Right), cap(Jump));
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
