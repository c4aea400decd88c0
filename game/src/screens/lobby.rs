//! The Ready screen, with its reminder of the controls.

use snapback_shared::protocol::message::{Activity, RoundLabel};

use crate::Hosted;
use crate::bindings::Action::{self, Crouch, Fire, Jump, Left, Reload, Right, Scope};
use crate::paint::colour::{DIM, EDGE, GOLD, PANEL};
use crate::paint::point;
use crate::scene::ACT_NAMES;
use crate::ui::{Arrows, BODY, Frame, MIDDLE, NOTE, Page, centred, foot, keys};

/// Returns whether the player is ready. One who is `alone` has no rounds to count.
pub fn ready(frame: &mut Frame, page: &mut Page, label: RoundLabel, alone: bool) -> bool {
    let clip = label.activity == Activity::Clip;
    let title = match label {
        _ if alone => "Get ready".into(),
        RoundLabel { practice: true, .. } if clip => "Introductory clip".into(),
        RoundLabel { number, of, .. } if clip => format!("Clip {number} of {of}"),
        RoundLabel { practice: true, of: 1, .. } => "Practice round".into(),
        RoundLabel { practice: true, number, of, .. } => format!("Practice round {number} of {of}"),
        RoundLabel { number, of, .. } => format!("Round {number} of {of}"),
    };
    let room = frame.card(&title, 500.0, if clip { 130.0 } else { 236.0 });
    page.begin(frame, Arrows::All);
    frame.canvas.label(
        goal(label.activity),
        centred(room.y - 10.0, room.w, 30.0),
        BODY.centred().tinted(GOLD),
    );
    let (left, column) = match label.activity {
        Activity::Interactions => (90.0, 280.0),
        Activity::Laps => (210.0, 0.0),
        _ => (90.0, 225.0),
    };
    for (index, (title, line)) in controls(frame, label.activity).iter().enumerate() {
        let at =
            point(room.x + left + column * (index / 4) as f32, room.y + 36.0 + 26.0 * (index % 4) as f32);
        frame.canvas.text(title, at, BODY.right().tinted(DIM));
        keys::draw(frame.canvas, line, at + point(10.0, 0.0), BODY);
    }
    page.button(frame, foot(room, 0, 1), "Ready")
}

fn goal(activity: Activity) -> &'static str {
    match activity {
        Activity::Boss => "Fight your way to the boss, and shoot its glowing weak points.",
        Activity::Practice => "Move and shoot as you like until the time is up.",
        Activity::FreeForAll => "Everyone is a rival, and most kills wins. You are in the green ring.",
        Activity::Laps => "Run through the numbered rings in order. The first to finish the laps wins.",
        Activity::Interactions => "Do each action ten times, in range of another player. Move on after each.",
        Activity::Clip => "Watch how the runner moves. There is nothing to control.",
    }
}

/// What each key does: four ways to move, and then four ways to act.
fn controls(frame: &Frame, activity: Activity) -> Vec<(&'static str, String)> {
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
    match activity {
        Activity::Clip => controls.clear(),
        Activity::Laps => {}
        Activity::Interactions => {
            controls.extend((1..).zip(ACT_NAMES).map(|(key, name)| (name, format!("{{{key}}}"))))
        }
        Activity::Boss | Activity::Practice | Activity::FreeForAll => controls.extend([
            ("Aim and fire", cap(Fire)),
            ("Weapons", "{1} {2} {3}".into()),
            ("Scope", format!("hold {}", cap(Scope))),
            ("Reload", cap(Reload)),
        ]),
    }
    controls
}

/// The main controls in one line, during the countdown.
pub fn reminder(frame: &mut Frame, activity: Activity) {
    let cap = |action| frame.options.keys.cap(action);
    let acting = match activity {
        Activity::Clip => return,
        Activity::Laps => String::new(),
        Activity::Interactions => "     {1}{2}{3}{4} act".into(),
        Activity::Boss | Activity::Practice | Activity::FreeForAll => format!("     {} fire", cap(Fire)),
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
