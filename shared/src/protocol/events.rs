//! A tick's events on the wire. Batches arrive once each and in order, so each is coded against the one before.

use super::Malformed;
use super::bits::{Reader, Writer};
use crate::content::Content;
use crate::physics::geometry::{TURN, Vec2};
use crate::sim::MAX_SEATS;
use crate::sim::event::{Event, Impact};
use crate::sim::flight::{Flight, Missile};
use crate::sim::interaction::Act;
use crate::time::{LAST_TICK, Tick};

const IMPACTS: [Impact; 4] = [Impact::Nothing, Impact::Wall, Impact::Body, Impact::WeakPoint];
/// The slot in `places` for what is no hero's.
const ELSEWHERE: usize = MAX_SEATS;

/// What both ends remember of a round's earlier events.
#[derive(Clone, Debug)]
pub struct EventCoder {
    tick: Tick,
    launched: u32,
    /// The last place named for each hero, since the next is usually near it.
    places: [Vec2; MAX_SEATS + 1],
}

impl Default for EventCoder {
    fn default() -> Self {
        Self { tick: 0, launched: 0, places: [Vec2::ZERO; MAX_SEATS + 1] }
    }
}

impl EventCoder {
    fn write_place(&mut self, slot: usize, at: Vec2, out: &mut Writer) {
        out.unsigned(((slot + 1) % (MAX_SEATS + 1)) as u32, 2);
        if out.flag(at != self.places[slot]) {
            out.vector(at - self.places[slot], 9);
        }
        self.places[slot] = at;
    }

    fn read_place(&mut self, from: &mut Reader) -> Result<(usize, Vec2), Malformed> {
        let slot = (from.below(MAX_SEATS as u32 + 1, 2)? as usize + MAX_SEATS) % (MAX_SEATS + 1);
        if from.flag()? {
            self.places[slot] = from.point(self.places[slot], 9)?;
        }
        Ok((slot, self.places[slot]))
    }

    /// Writes the events of one tick.
    pub fn write(&mut self, tick: Tick, events: &[Event], out: &mut Writer) {
        out.unsigned(tick - self.tick, 2);
        out.unsigned(events.len() as u32, 1);
        self.tick = tick;
        for event in events {
            match *event {
                Event::Fired { by, flight } => {
                    out.unsigned(0, 1);
                    self.write_place(by.unwrap_or(ELSEWHERE), flight.origin, out);
                    out.unsigned(
                        if let Missile::Weapon(index) = flight.missile {
                            index.into()
                        } else {
                            u32::from(flight.missile == Missile::Slow)
                        },
                        0,
                    );
                    out.bits(flight.angle as u32, TURN.ilog2());
                    out.unsigned(tick - flight.born, 0);
                    self.launched += 1;
                }
                Event::Landed { number, age, impact } => {
                    out.unsigned(1, 1);
                    out.unsigned(self.launched - 1 - number, 3);
                    out.unsigned(age as u32, 8);
                    out.bits(impact as u32, 2);
                }
                Event::Sniped { by, weapon, at, impact } => {
                    out.unsigned(2, 1);
                    self.write_place(by, at, out);
                    out.unsigned(weapon.into(), 1);
                    out.bits(impact as u32, 2);
                }
                Event::Hurt { seat, at } | Event::Died { seat, at } => {
                    out.unsigned(if matches!(event, Event::Hurt { .. }) { 3 } else { 4 }, 1);
                    self.write_place(seat, at, out);
                }
                Event::Acted { seat, act, accepted } => {
                    out.unsigned(6, 1);
                    self.write_place(seat, self.places[seat], out);
                    out.bits(act as u32, 2);
                    out.flag(accepted);
                }
                Event::Destroyed { at, boss } => {
                    out.unsigned(5, 1);
                    self.write_place(ELSEWHERE, at, out);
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
        self.tick += from.below(LAST_TICK - self.tick, 2)?;
        for _ in 0..from.unsigned(1)? {
            each(self.tick, self.read_event(from, content)?);
        }
        Ok(())
    }

    fn read_event(&mut self, from: &mut Reader, content: &Content) -> Result<Event, Malformed> {
        let weapons = content.weapons.len() as u32;
        let kind = from.unsigned(1)?;
        if kind == 1 {
            let number = self.launched - from.below(self.launched, 3)? - 1;
            return Ok(Event::Landed {
                number,
                age: from.below(1 << 20, 8)? as i32,
                impact: IMPACTS[from.bits(2)? as usize],
            });
        }
        let (seat, at) = self.read_place(from)?;
        Ok(match (kind, seat) {
            (0, _) => {
                let by = (seat != ELSEWHERE).then_some(seat);
                let missile = match by {
                    Some(_) => Missile::Weapon(from.below(weapons, 0)? as u8),
                    None => [Missile::Fast, Missile::Slow][from.below(2, 0)? as usize],
                };
                let (angle, rewind) = (from.bits(TURN.ilog2())? as i32, from.below(self.tick + 1, 0)?);
                self.launched = self.launched.checked_add(1).ok_or(Malformed)?;
                Event::Fired { by, flight: Flight::new(missile, at, angle, self.tick - rewind, content) }
            }
            (5, _) => Event::Destroyed { at, boss: from.flag()? },
            (_, ELSEWHERE) => return Err(Malformed),
            (2, by) => Event::Sniped {
                by,
                weapon: from.below(weapons, 1)? as u8,
                at,
                impact: IMPACTS[from.bits(2)? as usize],
            },
            (3, _) => Event::Hurt { seat, at },
            (4, _) => Event::Died { seat, at },
            (6, _) => Event::Acted { seat, act: Act::ALL[from.bits(2)? as usize], accepted: from.flag()? },
            _ => return Err(Malformed),
        })
    }
}
