//! Turns a leg of the way into keys: the run to the take-off, the timing of the leap, and steering in the air.

use snapback_shared::content::leap::{EXACT, Leap, Takeoff, steer};
use snapback_shared::content::level::Level;
use snapback_shared::content::routes::SpotId;
use snapback_shared::physics::command::{Buttons, Command};
use snapback_shared::physics::geometry::{Vec2, px};
use snapback_shared::physics::map::{Map, cell_of_feet, feet_in};
use snapback_shared::physics::movement::{Body, RUN};
use snapback_shared::random::Stream;
use snapback_shared::time::Tick;

use crate::body_estimate::heading;
use crate::navigator::Leg;
use crate::traits::scatter;

/// The error in timing a delayed action, as a share of the delay. People's grows with the interval too.
const TIMING_ERROR_PCT: i32 = 15;
/// A running leap is decided on this long before its take-off, which is before steering would brake.
const COMMIT_TICKS: i32 = 3;
/// For how many frames it tries to walk off an edge.
const WALK_OFF_FRAMES: Tick = 30;
/// Near enough, where no leap follows.
const NEAR: i32 = px(5);

#[derive(Clone, Copy, Debug)]
enum Gait {
    Free,
    /// Running on, until the leap at this tick.
    RunUp {
        leap: Leap,
        held: Buttons,
        at: Tick,
    },
    Leaping {
        leap: Leap,
        began: Tick,
        airborne: Tick,
    },
}

/// How the next leap will be taken.
#[derive(Clone, Copy, Debug)]
struct Approach {
    stop: SpotId,
    /// How many ticks late it will jump if it is running; `None` if the leap needs a standing start.
    late: Option<i32>,
}

/// The hero and its surroundings in one frame.
#[derive(Clone, Copy)]
pub(crate) struct Stride<'a> {
    pub now: Tick,
    /// Ticks since the frame before.
    pub ticks: Tick,
    pub body: &'a Body,
    pub level: &'a Level,
}

impl Stride<'_> {
    /// The most by which holding keys for whole frames can miss a place.
    fn tolerance(&self) -> i32 {
        EXACT + (self.ticks.min(12) as i32 - 1) * RUN * 2 / 3
    }

    /// The keys that `steering` gives for a tolerance. When frames are slow, the last of the way is made in taps.
    fn finely(&self, steering: impl Fn(i32) -> Command) -> Command {
        let mut keys = steering(self.tolerance());
        if self.ticks > 1 && heading(keys.held) == 0 {
            keys.pressed |= steering(EXACT).held;
        }
        keys
    }
}

pub(crate) struct Locomotion {
    gait: Gait,
    approach: Option<Approach>,
    slip: i32,
    stream: Stream,
}

fn holding(held: Buttons) -> Command {
    Command { held, ..Command::default() }
}

/// The keys for a body that is in the air by accident: toward the nearest column that has ground below.
pub(crate) fn scramble(body: &Body, map: &Map) -> Command {
    let (column, row) = cell_of_feet(body.pos);
    let onward = if body.vel.x < 0 { -1 } else { 1 };
    let mut columns = [0, 1, 2, -1, 3, -2, 4, -3, 5, -4].into_iter().map(|ahead| column + ahead * onward);
    let ground = columns.find_map(|column| map.landing((column, row)).filter(|&cell| map.standable(cell)));
    holding(ground.map_or(Buttons::NONE, |cell| steer(body, feet_in(cell).x, NEAR, map)))
}

impl Locomotion {
    pub(crate) fn new(slip: i32, seed: u64) -> Self {
        Self { gait: Gait::Free, approach: None, slip, stream: Stream::new(seed, "feet", 0) }
    }

    /// Whether it is in a leap, which nothing interrupts.
    pub(crate) fn committed(&self) -> bool {
        !matches!(self.gait, Gait::Free)
    }

    pub(crate) fn halt(&mut self) {
        self.gait = Gait::Free;
        self.approach = None;
    }

    /// The keys that go on with a leap, unless there is none.
    pub(crate) fn carry_on(&mut self, stride: Stride) -> Option<Command> {
        match &mut self.gait {
            Gait::Free => None,
            Gait::RunUp { held, at, .. } if stride.now < *at => Some(holding(*held)),
            &mut Gait::RunUp { leap, .. } => Some(self.take_off(leap, stride)),
            Gait::Leaping { leap, began, airborne } => {
                let walking = leap.takeoff == Takeoff::Walk
                    && *airborne == 0
                    && stride.now < *began + WALK_OFF_FRAMES * stride.ticks;
                if stride.body.grounded && !walking {
                    self.halt();
                    return None;
                }
                if !stride.body.grounded {
                    *airborne += stride.ticks;
                }
                let steering = |tolerance| leap.command(stride.body, *airborne, tolerance, &stride.level.map);
                Some(stride.finely(steering))
            }
        }
    }

    /// The keys that follow a leg, for a body on the ground that answers `delay` late.
    pub(crate) fn follow(&mut self, leg: Leg, delay: Tick, stride: Stride) -> Command {
        let Stride { body, level, .. } = stride;
        let x = level.routes().spots[leg.stop].feet().x;
        let Some((leap, to)) = leg.link.and_then(|link| Some((link.leap?, link.to))) else {
            return stride.finely(|tolerance| holding(steer(body, x, tolerance + NEAR, &level.map)));
        };
        let keys = stride.finely(|tolerance| holding(steer(body, x, tolerance, &level.map)));
        if keys == Command::default() && body.vel.x == 0 {
            return self.take_off(leap, stride);
        }
        let late = match self.approach.filter(|approach| approach.stop == leg.stop) {
            Some(approach) => approach.late,
            None => self.plan_approach(leg.stop, leap, to, delay, level),
        };
        let running = body.vel.x == RUN * (leap.to - x).signum() && body.vel.x != 0;
        let Some(late) = late.filter(|_| running) else { return keys };
        let ahead = (x - body.pos.x) / body.vel.x;
        if ahead + late <= 0 {
            return self.take_off(leap, stride);
        }
        if ahead < COMMIT_TICKS + stride.ticks as i32 {
            let held = if body.vel.x > 0 { Buttons::RIGHT } else { Buttons::LEFT };
            let at = stride.now + ((ahead + late) as Tick).saturating_sub(stride.ticks / 2);
            self.gait = Gait::RunUp { leap, held, at };
            return holding(held);
        }
        keys
    }

    /// Judges whether a leap can be taken at a run, and draws how badly that will be timed.
    fn plan_approach(
        &mut self,
        stop: SpotId,
        leap: Leap,
        to: SpotId,
        delay: Tick,
        level: &Level,
    ) -> Option<i32> {
        let routes = level.routes();
        let feet = routes.spots[stop].feet();
        let runner = Body { vel: Vec2::new(RUN * (leap.to - feet.x).signum(), 0), ..Body::standing(feet) };
        let lands =
            leap.land(runner, &level.map).and_then(|landing| routes.spot_under(landing.feet, &level.map));
        let error = self.slip + TIMING_ERROR_PCT * delay as i32;
        let late = if leap.takeoff == Takeoff::Jump { scatter(&mut self.stream, error) / 100 } else { 0 };
        let lands_on_ledge = lands.is_some_and(|spot| routes.spots[to].ledge.contains(&spot));
        let late = lands_on_ledge.then_some(late);
        self.approach = Some(Approach { stop, late });
        late
    }

    fn take_off(&mut self, leap: Leap, stride: Stride) -> Command {
        self.gait = Gait::Leaping { leap, began: stride.now, airborne: 0 };
        leap.command(stride.body, 0, stride.tolerance(), &stride.level.map)
    }
}
