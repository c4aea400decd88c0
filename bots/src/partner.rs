//! Keeps a bot near its nearest partner.

use snapback_shared::physics::geometry::px;
use snapback_shared::physics::map::cell_of_feet;
use snapback_shared::time::{TICK_HZ, Tick};

use crate::agent::{Agent, Situation};

/// A partner further away than this is left behind, or has gone ahead.
const FAR: i32 = px(240);
/// How long it waits for a partner before it goes on alone, until they meet again.
const PATIENCE: Tick = 4 * TICK_HZ;

/// What the distance to a partner calls for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spacing {
    Free,
    Wait,
    CatchUp,
}

#[derive(Default)]
pub(crate) struct Partner {
    apart_since: Option<Tick>,
}

impl Partner {
    pub(crate) fn spacing(&mut self, agent: &Agent, situation: &Situation) -> Spacing {
        let Situation { now, view, level, .. } = *situation;
        let partners = view.heroes.iter().filter(|(seat, hero)| *seat != view.seat && hero.alive);
        let nearest =
            partners.map(|(_, hero)| hero.pos).min_by_key(|&pos| (pos - view.me.pos).length_squared());
        let at_its_post = view.boss.is_some() && agent.heading == 0;
        let Some(partner) = nearest.filter(|_| !at_its_post) else { return Spacing::Free };
        if (partner - view.me.pos).within(if self.apart_since.is_some() { FAR / 2 } else { FAR }) {
            self.apart_since = None;
            return Spacing::Free;
        }
        let [theirs, mine] = [partner, view.me.pos].map(|feet| level.progress_in(cell_of_feet(feet)));
        let patient = now < *self.apart_since.get_or_insert(now) + PATIENCE;
        if theirs > mine {
            Spacing::CatchUp
        } else if theirs < mine && patient && view.boss.is_none() {
            Spacing::Wait
        } else {
            Spacing::Free
        }
    }
}
