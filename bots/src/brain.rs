//! Decides between advancing, fighting, dodging and waiting for a partner, and gathers each frame's controls.

use snapback_shared::client::view::{Controls, Select, View};
use snapback_shared::content::Content;
use snapback_shared::content::level::{Goal, Level};
use snapback_shared::content::map::cell_of_feet;
use snapback_shared::content::routes::SpotId;
use snapback_shared::random::{Digest, Stream};
use snapback_shared::sim::command::{Buttons, Command};
use snapback_shared::sim::geometry::{Vec2, px};
use snapback_shared::sim::interaction::{ACT_TICKS, Act};
use snapback_shared::sim::movement::shoulder;
use snapback_shared::time::{TICK_HZ, Tick};

use crate::armoury::reach;
use crate::dodge::{self, Dodge};
use crate::eyes::{Eyes, Glance, Sort, Thing};
use crate::feet::{Feet, Stride, scramble};
use crate::gunner::Gunner;
use crate::mingler::Mingler;
use crate::nature::Nature;
use crate::navigator::{Destination, Navigator};
use crate::racer::Racer;
use crate::self_image::{SelfImage, heading};

/// A partner further away than this is left behind, or has gone ahead.
const LEASH: i32 = px(240);
/// How long it waits for a partner before it goes on alone, until they meet again.
const PARTNER_PATIENCE: Tick = 4 * TICK_HZ;
/// How long it is held up by enemies before it pushes on regardless, and for how long it then does.
const FIGHT_PATIENCE: (Tick, Tick) = (8 * TICK_HZ, 2 * TICK_HZ);
/// How long a dodge lasts, unless it is still in the air.
const DODGE_TICKS: Tick = 18;
/// How many spots to either side it shifts its ground in a boss fight.
const SHIFT: i32 = 6;

#[derive(Clone, Copy, Debug)]
enum Intent {
    Advance,
    /// Fighting, or waiting.
    Stand,
    /// Acting or faltering, until this tick.
    Pause(Tick),
    /// Until this tick.
    Evade(Dodge, Tick),
}

/// One round's mind.
pub(crate) struct Brain {
    eyes: Eyes,
    mind: Mind,
}

/// All of it that lies behind the eyes.
struct Mind {
    nature: Nature,
    image: SelfImage,
    navigator: Navigator,
    feet: Feet,
    gunner: Gunner,
    racer: Racer,
    mingler: Mingler,
    /// An action that it has decided on.
    act: Option<Act>,
    stream: Stream,
    /// Decides which threats it overlooks.
    attention: Digest,
    /// The last frame's tick and controls.
    last: (Tick, Controls),
    /// The life that it is playing, and when that began.
    life: Option<(u32, Tick)>,
    intent: Intent,
    /// The way that it last ran when advancing: -1 or 1, or 0 once it has arrived.
    heading: i32,
    /// A spot that it has chosen to go to, and until when.
    errand: (Option<SpotId>, Tick),
    /// The boss's health when it last chose.
    boss_health: Option<i32>,
    held_up_since: Option<Tick>,
    alone_since: Option<Tick>,
}

impl Brain {
    /// `luck` seeds all that varies within the round.
    pub fn new(nature: Nature, luck: u64, view: &View, content: &Content) -> Self {
        let carried = content.weapons.iter().zip(0..).filter(|&(_, slot)| view.arms.carries(slot));
        let reach = carried.map(|(weapon, _)| reach(weapon)).max().unwrap_or(0);
        let mind = Mind {
            image: SelfImage::new(),
            navigator: Navigator::new(luck, nature.boss_range.min(reach)),
            feet: Feet::new(nature.slip, luck),
            gunner: Gunner::new(&nature, luck, view),
            racer: Racer::new(luck),
            mingler: Mingler::new(luck),
            act: None,
            stream: Stream::new(luck, "brain", 0),
            attention: Digest::default().with(luck),
            last: (0, Controls { pointer: view.aim - view.camera, ..Controls::default() }),
            life: None,
            intent: Intent::Stand,
            heading: 0,
            errand: (None, 0),
            boss_health: None,
            held_up_since: None,
            alone_since: None,
            nature,
        };
        Self { eyes: Eyes::new(), mind }
    }

    /// The controls for a frame drawn `now` ticks into play.
    pub fn act(&mut self, now: Tick, view: &View, content: &Content) -> Controls {
        let (mind, level) = (&mut self.mind, &content.levels[view.level]);
        let (then, before) = mind.last;
        if now <= then || !view.me.alive {
            return Controls {
                held: before.held.when(view.me.alive),
                pointer: before.pointer,
                ..Controls::default()
            };
        }
        if mind.life.is_none_or(|(life, _)| life != view.me.life) {
            mind.begin_life(now, view);
        }
        mind.image.advance(now, &view.me, &level.map);
        if let Goal::Laps { gates, .. } = &level.goal {
            mind.race(now, gates, view, level);
        }
        self.eyes.look(now, view, content);
        let born = mind.life.map_or(0, |(_, born)| born);
        if let Some(glance) = self.eyes.notice(now, mind.nature.reaction).filter(|glance| glance.at >= born) {
            mind.think(now, glance, view, content);
        }
        let ticks = (now - then).min(TICK_HZ);
        let keys = mind.walk(now, ticks, view, content);
        mind.image.press(keys);
        let rest = view.me.pos + Vec2::from_px(if mind.heading < 0 { -140 } else { 140 }, -48);
        let mut controls = mind.gunner.act(now, ticks, rest, view, content);
        controls.held |= keys.held;
        controls.pressed |= keys.pressed;
        controls.select = mind.act.take().map(|act| Select::Weapon(act as u8)).or(controls.select);
        mind.last = (now, controls);
        controls
    }
}

impl Mind {
    fn begin_life(&mut self, now: Tick, view: &View) {
        (self.life, self.intent, self.errand) = (Some((view.me.life, now)), Intent::Stand, (None, 0));
        self.heading = 1;
        self.image.begin(now, &view.me);
        self.feet.halt();
        self.gunner.stand_down();
    }

    /// The spot that the hero stands on, if it stands.
    fn spot(&self, level: &Level) -> Option<SpotId> {
        let body = self.image.body();
        body.grounded.then(|| level.routes().spot_under(body.pos, &level.map))?
    }

    fn think(&mut self, now: Tick, glance: &Glance, view: &View, content: &Content) {
        let level = &content.levels[view.level];
        self.image.correct(glance, &level.map);
        let body = *self.image.body();
        self.gunner.think(now, glance, shoulder(body.pos, body.crouched), view, content);
        let Some(spot) = self.spot(level).filter(|_| !self.feet.committed()) else { return };
        if matches!(self.intent, Intent::Evade(_, until) | Intent::Pause(until) if now < until) {
            return;
        }
        match level.goal {
            Goal::Laps { .. } => {
                self.intent = self.racer.falter().map_or(Intent::Advance, |ticks| Intent::Pause(now + ticks));
                return;
            }
            Goal::Interactions => return self.mingle(now, glance, view, level),
            _ => {}
        }
        self.choose_errand(now, spot, view, content);
        let (waiting, trailing) = self.mind_partner(now, view, level);
        let fighting = !trailing
            && self.gunner.mark().is_some_and(|mark| {
                mark.thing.sort == Sort::Enemy
                    && mark.thing.harmful
                    && mark.offset.within(self.nature.caution)
                    && mark.offset.x.signum() * mark.thing.vel.x <= px(1) / 2
            });
        let stays = waiting || fighting || view.scoped;
        let dodge = self.find_dodge(now, glance, spot, if stays { 0 } else { self.heading }, level);
        let held_up = (stays || dodge.is_some()) && self.heading != 0;
        self.intent = match (self.out_of_patience(now, held_up), dodge) {
            (false, Some(dodge)) => Intent::Evade(dodge, now + DODGE_TICKS),
            (false, None) if stays => Intent::Stand,
            _ => Intent::Advance,
        };
    }

    fn race(&mut self, now: Tick, gates: &[Vec2], view: &View, level: &Level) {
        // The score is the server's, so it comes a round trip late even where prediction hides the delay.
        let delay = self.image.lag.felt.max(TICK_HZ / 2);
        if self.racer.count(now, self.image.body(), view.me.score, delay, gates) {
            self.navigator.change_whim();
        }
        self.errand.0 = self.racer.destination(gates, level);
        if matches!(self.intent, Intent::Pause(until) if now >= until) {
            self.intent = Intent::Advance;
        }
    }

    fn mingle(&mut self, now: Tick, glance: &Glance, view: &View, level: &Level) {
        self.act = self.mingler.act(glance, view);
        self.errand.0 = self.mingler.destination(now, glance, view, level);
        self.intent = match (self.act, self.errand.0) {
            (Some(_), _) => Intent::Pause(now + ACT_TICKS),
            (None, Some(_)) => Intent::Advance,
            (None, None) => Intent::Stand,
        };
    }

    /// Whether it has been held up for so long that it pushes on through anything.
    fn out_of_patience(&mut self, now: Tick, held_up: bool) -> bool {
        let waited = now - *self.held_up_since.get_or_insert(now);
        let pushing = (FIGHT_PATIENCE.0..FIGHT_PATIENCE.0 + FIGHT_PATIENCE.1).contains(&waited);
        if !pushing && (!held_up || waited > FIGHT_PATIENCE.0) {
            // Patience comes back faster than it goes, but not at once, or a step between two dodges would renew it.
            self.held_up_since =
                Some(now - if waited > FIGHT_PATIENCE.0 { 0 } else { waited.saturating_sub(12) });
        }
        pushing
    }

    /// Whether it waits for its nearest partner, and whether that one is far ahead.
    fn mind_partner(&mut self, now: Tick, view: &View, level: &Level) -> (bool, bool) {
        let co_op = level.goal != Goal::FreeForAll;
        let partners = view.heroes.iter().filter(|(seat, hero)| co_op && *seat != view.seat && hero.alive);
        let nearest =
            partners.map(|(_, hero)| hero.pos).min_by_key(|&pos| (pos - view.me.pos).length_squared());
        let progress = |feet| level.progress_in(cell_of_feet(feet));
        let Some(partner) = nearest.filter(|_| view.boss.is_none() || self.heading != 0) else {
            return (false, false);
        };
        let apart = partner - view.me.pos;
        if apart.within(if self.alone_since.is_some() { LEASH / 2 } else { LEASH }) {
            self.alone_since = None;
            return (false, false);
        }
        let (theirs, mine) = (progress(partner), progress(view.me.pos));
        let patient = now < *self.alone_since.get_or_insert(now) + PARTNER_PATIENCE;
        (theirs < mine && patient && view.boss.is_none(), theirs > mine)
    }

    fn find_dodge(
        &self,
        now: Tick,
        glance: &Glance,
        spot: SpotId,
        heading: i32,
        level: &Level,
    ) -> Option<Dodge> {
        let heeded = |thing: &&Thing| {
            let chance = self.attention.with(u64::from(thing.id) << 2 | thing.sort as u64).value() % 100;
            thing.harmful && (thing.sort == Sort::Boss || (chance as i32) < self.nature.vigilance_pct)
        };
        let (body, threats) = (self.image.body(), glance.things.iter().filter(heeded));
        let age = now - glance.at + self.image.lag.felt;
        threats.clone().find(|threat| dodge::looms(threat, age, body, heading))?;
        let spots = &level.routes().spots;
        let ends = (spots[*spots[spot].ledge.start()].feet().x, spots[*spots[spot].ledge.end()].feet().x);
        Some(dodge::choose(body, ends, threats, age, &level.map))
    }

    /// Where there is no goal it roams, and at a boss it shifts its ground now and then.
    fn choose_errand(&mut self, now: Tick, spot: SpotId, view: &View, content: &Content) {
        let level = &content.levels[view.level];
        let spots = &level.routes().spots;
        if now < self.errand.1 {
            return;
        }
        // Prediction can draw the hero at its post while the server has it short of there, or behind a wall.
        let health = view.boss.map(|boss| boss.health);
        let in_vain = std::mem::replace(&mut self.boss_health, health) == health && self.heading == 0;
        let there = match level.goal {
            Goal::Boss { .. } if in_vain && self.errand.0.is_none() => {
                let far = spot.saturating_add_signed(self.stream.between(-3 * SHIFT, 3 * SHIFT) as isize);
                Some(far.clamp(*spots[spot].ledge.start(), *spots[spot].ledge.end()))
            }
            Goal::Boss { .. } if in_vain => None,
            Goal::Boss { place, .. } => {
                // The furthest of a few, or its dodges would carry it ever nearer.
                let near =
                    [(); 3].map(|()| spot.saturating_add_signed(self.stream.between(-SHIFT, SHIFT) as isize));
                let near =
                    near.into_iter().filter(|near| view.boss.is_some() && spots[spot].ledge.contains(near));
                near.filter(|&near| level.faces_boss(&spots[near], self.navigator.range, content))
                    .max_by_key(|&near| (spots[near].feet().x - place.x).abs())
            }
            _ => Some(self.stream.below(spots.len() as u32) as SpotId),
        };
        self.errand = (there, now + self.stream.between(120, 300) as Tick);
    }

    fn walk(&mut self, now: Tick, ticks: Tick, view: &View, content: &Content) -> Command {
        let (level, body) = (&content.levels[view.level], *self.image.body());
        let stride = Stride { now, ticks, body: &body, level };
        if let Some(keys) = self.feet.carry_on(stride) {
            return keys;
        }
        match (self.spot(level), &mut self.intent) {
            (_, Intent::Evade(dodge, until)) if now < *until + TICK_HZ => dodge.keys(&body, &level.map),
            (None, _) => scramble(&body, &level.map),
            (Some(spot), Intent::Advance) => {
                let onward = if view.boss.is_some() { Destination::Boss } else { Destination::Lair };
                let leg =
                    self.navigator.leg(spot, self.errand.0.map_or(onward, Destination::Spot), level, content);
                let keys = self.feet.follow(leg, self.image.lag.felt, stride);
                if keys.held.has(Buttons::LEFT | Buttons::RIGHT) || leg.link.is_none() {
                    self.heading = heading(keys.held);
                }
                keys
            }
            _ => Command::default(),
        }
    }
}
