//! Sees a hit coming, and picks the move that best avoids it without leaving the ledge.

use snapback_shared::content::leap::steer;
use snapback_shared::physics::command::{Buttons, Command};
use snapback_shared::physics::geometry::{Rect, Vec2, px};
use snapback_shared::physics::map::{Map, TILE};
use snapback_shared::physics::movement::{Body, RUN};
use snapback_shared::time::Tick;

use crate::perception::Thing;

/// How far ahead it looks.
const HORIZON: Tick = 33;
/// The room that it wants between itself and a threat.
const BERTH: i32 = px(3);
/// Tiles across, crouch and jump, from the least effort to the most.
const MOVES: [(i32, bool, bool); 7] = [
    (0, false, false),
    (0, true, false),
    (-4, false, false),
    (4, false, false),
    (0, false, true),
    (-4, false, true),
    (4, false, true),
];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Dodge {
    x: i32,
    crouch: bool,
    jump: bool,
}

impl Dodge {
    /// The keys for one frame of it.
    pub(crate) fn keys(&mut self, body: &Body, map: &Map) -> Command {
        let jump = std::mem::take(&mut self.jump);
        let held = steer(body, self.x, px(6), map) | Buttons::CROUCH.when(self.crouch);
        Command {
            held: held.without(Buttons::CROUCH.when(jump)),
            pressed: Buttons::JUMP.when(jump),
            ..Command::default()
        }
    }

    /// How long it keeps the body clear of threats that were seen `age` ticks before.
    fn safe_for<'a>(
        mut self,
        mut body: Body,
        threats: impl Iterator<Item = &'a Thing> + Clone,
        age: Tick,
        map: &Map,
    ) -> Tick {
        let hit = |&tick: &Tick| {
            body.step(&self.keys(&body, map), map);
            tick % 3 == 0
                && threats.clone().any(|threat| threat.after(age + tick).grown(BERTH).overlaps(body.rect()))
        };
        (1..=HORIZON).find(hit).unwrap_or(HORIZON + 1)
    }
}

/// Whether a body that runs this way (-1, 0 or 1) is about to be hit by a threat seen `age` ticks before.
pub(crate) fn looms(threat: &Thing, age: Tick, body: &Body, heading: i32) -> bool {
    let me = Body { crouched: false, ..*body }.rect();
    let rect = threat.after(age);
    let closing = Vec2::new(heading * RUN, 0) - threat.vel;
    let reach = Rect { half: rect.half + me.half, ..rect }.grown(BERTH);
    reach.entry(me.centre, me.centre + closing * HORIZON as i32).is_some()
}

/// The best move for a body on a ledge that spans `ends`.
pub(crate) fn choose<'a>(
    body: &Body,
    ends: (i32, i32),
    threats: impl Iterator<Item = &'a Thing> + Clone,
    age: Tick,
    map: &Map,
) -> Dodge {
    let mut best = Dodge { x: body.pos.x, crouch: false, jump: false };
    let mut longest_safe = 0;
    for (tiles, crouch, jump) in MOVES {
        let dodge = Dodge { x: (body.pos.x + tiles * TILE).clamp(ends.0, ends.1), crouch, jump };
        let safe = dodge.safe_for(*body, threats.clone(), age, map);
        if safe > longest_safe {
            best = dodge;
            longest_safe = safe;
        }
        if safe > HORIZON {
            break;
        }
    }
    best
}
