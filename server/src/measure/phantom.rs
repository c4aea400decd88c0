//! Phantom hits: those whose source did not meet the hero as this player saw it.
//!
//! Every hit is judged in the same way. The drawn hero has one place in each tick of the world, whether or not a
//! frame showed that tick, and the source must meet it there while the picture is passing the moment of the hit.

use std::ops::RangeInclusive;

use snapback_shared::physics::geometry::{Rect, Vec2};
use snapback_shared::physics::movement::{FALL, hit_box};
use snapback_shared::protocol::draw_log::Frame;
use snapback_shared::sim::flight::Flight;
use snapback_shared::sim::ledger::{Cause, IncidentKind};
use snapback_shared::sim::{EntityId, Seat};
use snapback_shared::time::{MOMENTS, Moment, Tick, moment_of};

use super::PositionHistory;

/// No picture is further out of step than this, whatever a log claims.
const LONGEST_LEAD: i32 = 2048;

/// How the drawn hero differed from the server's at the moment that a frame showed.
#[derive(Clone, Copy, Debug)]
struct Deviation {
    shown: Moment,
    /// How many ticks ahead of that moment the hero was drawn.
    lead: i32,
    life: u32,
    offset: Vec2,
    /// Whether it was drawn crouching, if the server had it otherwise.
    crouched: Option<bool>,
}

/// One seat's hero, as its player saw it.
struct Picture<'a> {
    history: &'a PositionHistory,
    hero: EntityId,
    /// From the first frame to show each moment. The frames that repeat it would give a slow update rate more chances.
    deviations: Vec<Deviation>,
}

impl<'a> Picture<'a> {
    fn new(frames: &[(Frame, i32)], history: &'a PositionHistory, seat: Seat) -> Self {
        let hero = seat as EntityId;
        let deviation = |&(frame, lead): &(Frame, i32)| {
            let tick = ((frame.shown / MOMENTS) as Tick).max(history.start);
            let real = history.find(tick, hero).filter(|real| real.alive && Some(real.life) == frame.life)?;
            let next = history.find(tick + 1, hero).map_or(real.pos, |next| next.pos);
            let pos = real.pos + (next - real.pos).scaled(frame.shown % MOMENTS, MOMENTS);
            Some(Deviation {
                shown: frame.shown,
                lead: lead.clamp(-LONGEST_LEAD, LONGEST_LEAD),
                life: real.life,
                offset: frame.pos - pos,
                crouched: (frame.crouched != real.crouched).then_some(frame.crouched),
            })
        };
        let firsts = frames.chunk_by(|(a, _), (b, _)| a.shown == b.shown).map(|same| &same[0]);
        Self { history, hero, deviations: firsts.filter_map(deviation).collect() }
    }

    /// The deviation in a tick of this life, from the frames on either side of it.
    fn deviation(&self, tick: Tick, life: u32) -> Option<Deviation> {
        let moment = moment_of(tick);
        let (before, after) =
            self.deviations.split_at(self.deviations.partition_point(|it| it.shown < moment));
        let [before, after] = [before.last(), after.first()].map(|it| it.filter(|it| it.life == life));
        let (before, after) = (before.or(after)?, after.or(before)?);
        let whole = (after.shown - before.shown).max(1);
        let done = (moment - before.shown).clamp(0, whole);
        let nearer = if 2 * done < whole { before } else { after };
        Some(Deviation {
            offset: before.offset + (after.offset - before.offset).scaled(done, whole),
            ..*nearer
        })
    }

    /// The drawn hero in a tick of this life.
    fn hero(&self, tick: Tick, life: u32) -> Option<Rect> {
        let real = self.history.find(tick, self.hero).filter(|real| real.life == life)?;
        let drawn = self.deviation(tick, life)?;
        Some(hit_box(real.pos + drawn.offset, drawn.crouched.unwrap_or(real.crouched)))
    }

    /// The ticks of the world from when the drawn hero reaches the moment of a hit to when the rest of the picture
    /// does. A meeting at any other time is another encounter, and explains nothing.
    fn encounter(&self, hit: Tick, life: u32) -> Option<RangeInclusive<Tick>> {
        let other = hit.saturating_add_signed(-self.deviation(hit, life)?.lead);
        Some(hit.min(other)..=hit.max(other))
    }

    /// Whether the source of a hit in tick `hit` touches `hero` in `tick`.
    fn touches(&self, cause: Cause, hit: Tick, tick: Tick, hero: Rect) -> bool {
        let crosses = |flight: Flight| {
            let (from, to) = flight.segment(tick.saturating_sub(flight.born));
            tick > flight.born && hero.grown(flight.radius).entry(from, to).is_some()
        };
        match cause {
            Cause::Bullet { flight, .. } => crosses(flight),
            Cause::Shot { flight, at, blast, .. } => {
                // Shots are swept against a moving hero, which allows them a tick's movement.
                let reach = blast + flight.map_or(0, |flight| flight.radius);
                (tick == hit && hero.grown(FALL).gap_to(at).within(reach)) || flight.is_some_and(crosses)
            }
            Cause::Touch { id, half, .. } => match self.history.find(tick, id) {
                Some(source) => hero.overlaps(Rect { centre: source.pos, half }),
                // It was destroyed in the tick in which it struck, so nothing says that it was elsewhere.
                None => tick == hit,
            },
            Cause::Fall => true,
        }
    }

    /// Whether a hit was a phantom. `None` if no frame showed the hero in that life.
    fn is_phantom(&self, struck: Tick, cause: Cause) -> Option<bool> {
        let hit = if let Cause::Shot { seen, .. } = cause { seen } else { struck };
        let life = self.history.find(hit, self.hero)?.life;
        let met = |tick| self.hero(tick, life).is_some_and(|hero| self.touches(cause, hit, tick, hero));
        Some(!self.encounter(hit, life)?.any(met))
    }
}

/// How many of a seat's hits were phantoms, going by its frames, each with its hero's lead. A hit that the client
/// never came to show is none.
pub(super) fn count(frames: &[(Frame, i32)], history: &PositionHistory, seat: Seat) -> usize {
    let picture = Picture::new(frames, history, seat);
    let shown = frames.last().map_or(0, |(last, _)| last.shown);
    let own = history
        .incidents
        .iter()
        .filter(|incident| incident.seat == seat && moment_of(incident.tick) <= shown);
    let verdicts = own.filter_map(|incident| match incident.what {
        IncidentKind::Hit(cause, _) => picture.is_phantom(incident.tick, cause),
        IncidentKind::Death(_) | IncidentKind::Kill(_) => None,
    });
    verdicts.filter(|&phantom| phantom).count()
}
