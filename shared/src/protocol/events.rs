//! A tick's events, on the wire and in replays. Batches are read once each and in order, so each is coded against those
//! before. Replays keep a plainer code for ticks, places and ages, which must never change.

use super::Malformed;
use super::bits::{Reader, Writer};
use crate::content::Content;
use crate::physics::geometry::{FARTHEST, TURN, UNITS, Vec2};
use crate::physics::movement::shoulder;
use crate::sim::MAX_SEATS;
use crate::sim::event::{Event, Impact};
use crate::sim::flight::{Flight, Missile};
use crate::sim::interaction::Act;
use crate::time::{LAST_TICK, MOMENTS, Moment, Tick};

const IMPACTS: [Impact; 4] = [Impact::Nothing, Impact::Wall, Impact::Body, Impact::WeakPoint];
/// The slot in `places` for what is no hero's.
const ELSEWHERE: usize = MAX_SEATS;
/// How many of the latest projectiles' starts are remembered.
const STARTS: usize = 256;
const OLDEST: Moment = 1 << 20;

// The code of each kind of event. Stored replays have these too.
const FIRED: u32 = 0;
const LANDED: u32 = 1;
const SNIPED: u32 = 2;
const HURT: u32 = 3;
const DIED: u32 = 4;
const DESTROYED: u32 = 5;
const ACTED: u32 = 6;

/// What an event's place is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    /// A hero's feet, or the centre of an enemy.
    Body,
    /// Where a shot starts.
    Muzzle,
    /// A point that was aimed at, which is a whole pixel as a rule.
    Aim,
}

/// What both ends remember of a round's earlier events.
#[derive(Clone, Debug)]
pub struct EventCoder {
    is_stored: bool,
    tick: Tick,
    launched: u32,
    /// The last place named for each hero, since the next is usually near it.
    places: [Vec2; MAX_SEATS + 1],
    /// By a projectile's number, the tick at which its age was 0.
    starts: [Tick; STARTS],
}

impl Default for EventCoder {
    fn default() -> Self {
        Self {
            is_stored: false,
            tick: 0,
            launched: 0,
            places: [Vec2::ZERO; MAX_SEATS + 1],
            starts: [0; STARTS],
        }
    }
}

impl EventCoder {
    /// In the code of replays.
    pub(super) fn stored() -> Self {
        Self { is_stored: true, ..Self::default() }
    }

    /// How far such a place usually is from the hero's feet.
    fn offset(&self, slot: usize, place: Place) -> Vec2 {
        let is_gun = place == Place::Muzzle && slot != ELSEWHERE && !self.is_stored;
        if is_gun { shoulder(Vec2::ZERO, false) } else { Vec2::ZERO }
    }

    fn write_place(&mut self, slot: usize, place: Place, at: Vec2, out: &mut Writer) {
        out.unsigned(((slot + 1) % (MAX_SEATS + 1)) as u32, 2);
        let last = self.places[slot];
        let at = at - self.offset(slot, place);
        if self.is_stored {
            if out.flag(at != last) {
                out.vector(at - last, 9);
            }
        } else if place == Place::Aim && out.flag(at / UNITS * UNITS == at) {
            return out.vector(at / UNITS - last / UNITS, 7);
        } else {
            for change in [at.x - last.x, at.y - last.y] {
                if out.flag(change != 0) {
                    out.signed(change, 10);
                }
            }
        }
        self.places[slot] = at;
    }

    fn read_place(&mut self, from: &mut Reader, place: Place) -> Result<(usize, Vec2), Malformed> {
        let slot = (from.below(MAX_SEATS as u32 + 1, 2)? as usize + MAX_SEATS) % (MAX_SEATS + 1);
        let last = self.places[slot];
        if self.is_stored {
            if from.flag()? {
                self.places[slot] = from.point(last, 9)?;
            }
        } else if place == Place::Aim && from.flag()? {
            return Ok((slot, (from.point(last / UNITS, 7)? * UNITS).limited(FARTHEST)));
        } else {
            let mut change = || if from.flag()? { from.signed(10) } else { Ok(0) };
            // Feet may lie a little beyond a shot that starts at the world's limit.
            self.places[slot] =
                (last + Vec2::new(change()?, change()?).limited(3 * FARTHEST)).limited(2 * FARTHEST);
        }
        Ok((slot, (self.places[slot] + self.offset(slot, place)).limited(FARTHEST)))
    }

    fn launch(&mut self, born: Tick) -> Option<()> {
        self.starts[self.launched as usize % STARTS] = born;
        self.launched = self.launched.checked_add(1)?;
        Some(())
    }

    /// The age of a projectile at the end of this tick. It lands at most a tick younger, unless it was rewound.
    fn full_age(&self, number: u32) -> Moment {
        (self.tick.wrapping_sub(self.starts[number as usize % STARTS]) % LAST_TICK) as Moment * MOMENTS
    }

    fn write_age(&self, number: u32, age: Moment, out: &mut Writer) {
        let short = self.full_age(number) - age;
        if !self.is_stored && out.flag((0..MOMENTS).contains(&short)) {
            out.bits(short as u32, MOMENTS.ilog2());
        } else {
            out.unsigned(age as u32, 8);
        }
    }

    fn read_age(&self, number: u32, from: &mut Reader) -> Result<Moment, Malformed> {
        let age = if !self.is_stored && from.flag()? {
            self.full_age(number) - from.bits(MOMENTS.ilog2())? as Moment
        } else {
            from.unsigned(8)? as Moment
        };
        (0..OLDEST).contains(&age).then_some(age).ok_or(Malformed)
    }

    /// Writes the events of one tick.
    pub fn write(&mut self, tick: Tick, events: &[Event], out: &mut Writer) {
        let is_next = tick == self.tick + 1 && !events.is_empty();
        if !self.is_stored && out.flag(is_next) {
            out.unsigned(events.len() as u32 - 1, 0);
        } else {
            out.unsigned(tick - self.tick, 2);
            out.unsigned(events.len() as u32, 1);
        }
        self.tick = tick;
        for event in events {
            match *event {
                Event::Fired { by, flight } => {
                    out.unsigned(FIRED, 1);
                    self.write_place(by.unwrap_or(ELSEWHERE), Place::Muzzle, flight.origin, out);
                    let missile = match flight.missile {
                        Missile::Weapon(index) => index.into(),
                        Missile::Fast => 0,
                        Missile::Slow => 1,
                    };
                    out.unsigned(missile, 0);
                    out.bits(flight.angle as u32, TURN.ilog2());
                    out.unsigned(tick - flight.born, 0);
                    self.launch(flight.born);
                }
                Event::Landed { number, age, impact } => {
                    out.unsigned(LANDED, 1);
                    out.unsigned(self.launched - 1 - number, 3);
                    self.write_age(number, age, out);
                    out.bits(impact as u32, 2);
                }
                Event::Sniped { by, weapon, at, impact } => {
                    out.unsigned(SNIPED, 1);
                    self.write_place(by, Place::Aim, at, out);
                    out.unsigned(weapon.into(), 1);
                    out.bits(impact as u32, 2);
                }
                Event::Hurt { seat, at } | Event::Died { seat, at } => {
                    out.unsigned(if matches!(event, Event::Hurt { .. }) { HURT } else { DIED }, 1);
                    self.write_place(seat, Place::Body, at, out);
                }
                Event::Acted { seat, act, accepted } => {
                    out.unsigned(ACTED, 1);
                    self.write_place(seat, Place::Body, self.places[seat], out);
                    out.bits(act as u32, 2);
                    out.flag(accepted);
                }
                Event::Destroyed { at, boss } => {
                    out.unsigned(DESTROYED, 1);
                    self.write_place(ELSEWHERE, Place::Body, at, out);
                    out.flag(boss);
                }
            }
        }
    }

    /// Reads one tick's events, and hands each to `each` with the tick.
    pub fn read(
        &mut self,
        from: &mut Reader,
        content: &Content,
        mut each: impl FnMut(Tick, Event),
    ) -> Result<(), Malformed> {
        let (later, count) = if !self.is_stored && from.flag()? {
            (1, from.unsigned(0)?.saturating_add(1))
        } else {
            (from.unsigned(2)?, from.unsigned(1)?)
        };
        self.tick = self.tick.checked_add(later).filter(|&tick| tick < LAST_TICK).ok_or(Malformed)?;
        for _ in 0..count {
            each(self.tick, self.read_event(from, content)?);
        }
        Ok(())
    }

    fn read_event(&mut self, from: &mut Reader, content: &Content) -> Result<Event, Malformed> {
        let weapons = content.weapons.len() as u32;
        let kind = from.unsigned(1)?;
        if kind == LANDED {
            let number = self.launched - from.below(self.launched, 3)? - 1;
            return Ok(Event::Landed {
                number,
                age: self.read_age(number, from)?,
                impact: IMPACTS[from.bits(2)? as usize],
            });
        }
        let place = match kind {
            FIRED => Place::Muzzle,
            SNIPED => Place::Aim,
            _ => Place::Body,
        };
        let (seat, at) = self.read_place(from, place)?;
        Ok(match (kind, seat) {
            (FIRED, _) => {
                let by = (seat != ELSEWHERE).then_some(seat);
                let missile = match by {
                    Some(_) => Missile::Weapon(from.below(weapons, 0)? as u8),
                    None => [Missile::Fast, Missile::Slow][from.below(2, 0)? as usize],
                };
                let angle = from.bits(TURN.ilog2())? as i32;
                let rewind = from.below(self.tick + 1, 0)?;
                self.launch(self.tick - rewind).ok_or(Malformed)?;
                Event::Fired { by, flight: Flight::new(missile, at, angle, self.tick - rewind, content) }
            }
            (DESTROYED, _) => Event::Destroyed { at, boss: from.flag()? },
            (_, ELSEWHERE) => return Err(Malformed),
            (SNIPED, by) => Event::Sniped {
                by,
                weapon: from.below(weapons, 1)? as u8,
                at,
                impact: IMPACTS[from.bits(2)? as usize],
            },
            (HURT, _) => Event::Hurt { seat, at },
            (DIED, _) => Event::Died { seat, at },
            (ACTED, _) => {
                Event::Acted { seat, act: Act::ALL[from.bits(2)? as usize], accepted: from.flag()? }
            }
            _ => return Err(Malformed),
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::content::Source;

    const GUN: &str = "[weapon.gun]\ndamage = 1\nspeed_px_s = 600\ninterval_ms = 100\nclip = 1\nreserve = 1\n\
                       reload_ms = 100\ngun_sprite = 'dot'\nshot_sprite = 'dot'";

    fn any_place() -> impl Strategy<Value = Vec2> {
        let coordinate = || {
            prop_oneof![
                -FARTHEST..=FARTHEST,
                Just(FARTHEST),
                Just(-FARTHEST),
                (-2..3).prop_map(|px| px * UNITS)
            ]
        };
        (coordinate(), coordinate()).prop_map(|(x, y)| Vec2::new(x, y))
    }

    proptest! {
        #[test]
        fn events_come_back_in_either_code(drawn in prop::collection::vec((0..6, 0..3usize, any_place(), 0..40u32), 1..600)) {
            let files = [GUN, "[palette]\n[sprite.dot]\nframes = ['.']"];
            let content = Content::read(files.map(|text| Source { file: "a".into(), text: text.into() }).into()).unwrap();
            let (mut events, mut launched) = (Vec::new(), 0u32);
            for (tick, (kind, seat, at, number)) in (40..).zip(drawn) {
                let shot = |missile| Flight::new(missile, at, number as i32, tick - number % 3, &content);
                events.push((tick, match kind {
                    0 => Event::Fired { by: Some(seat), flight: shot(Missile::Weapon(0)) },
                    1 => Event::Fired { by: None, flight: shot(Missile::Slow) },
                    2 if launched > 0 => Event::Landed { number: launched - 1, age: 2 * number as i32, impact: Impact::Wall },
                    3 => Event::Sniped { by: seat, weapon: 0, at, impact: Impact::Body },
                    4 => Event::Destroyed { at, boss: true },
                    _ => Event::Hurt { seat, at },
                }));
                launched += u32::from(kind < 2);
            }
            for mut coder in [EventCoder::default(), EventCoder::stored()] {
                let (mut decoder, mut out, mut read) = (coder.clone(), Writer::default(), Vec::new());
                for &(tick, event) in &events {
                    coder.write(tick, &[event], &mut out);
                }
                let mut from = Reader::new(out.finish());
                for _ in &events {
                    decoder.read(&mut from, &content, |tick, event| read.push((tick, event))).unwrap();
                }
                prop_assert_eq!(&read, &events);
            }
        }
    }
}
