//! Under rollback a tick can be played many times, and what happens in it is to flash and sound once.

use crate::client::view::Cue;
use crate::physics::geometry::Vec2;
use crate::sim::event::Impact;
use crate::time::Tick;

/// A corrected guess moves a shot or a hit by up to about this many ticks. It is then still the same one.
pub const SAME_CUE: Tick = 20;

/// A cue without what a corrected guess changes of it.
fn kind(cue: Cue) -> Cue {
    let at = Vec2::ZERO;
    match cue {
        Cue::Fired { by, missile, .. } => Cue::Fired { by, missile, at },
        Cue::Sniped { by, weapon, .. } => Cue::Sniped { by, weapon, at },
        Cue::Impact { by, missile, impact, .. } => Cue::Impact {
            by,
            missile,
            at,
            impact: if impact.is_hit() { Impact::Body } else { Impact::Nothing },
        },
        Cue::Died(seat, _) => Cue::Died(seat, at),
        Cue::Destroyed { boss, .. } => Cue::Destroyed { at, boss },
        Cue::Acted(..) | Cue::Discarded(_) | Cue::Hurt(_) | Cue::Fixup(_) => cue,
    }
}

#[derive(Clone, Copy, Debug)]
struct Shown {
    tick: Tick,
    kind: Cue,
    /// Whether it happens in the present guess too.
    is_matched: bool,
}

/// The cues that were shown on a guess, and are not yet confirmed.
#[derive(Clone, Debug, Default)]
pub(super) struct GuessedCues(Vec<Shown>);

impl GuessedCues {
    fn nearest(&self, tick: Tick, cue: Cue, among: impl Fn(&Shown) -> bool) -> Option<usize> {
        let kind = kind(cue);
        let is_same =
            |(_, it): &(usize, &Shown)| it.kind == kind && it.tick.abs_diff(tick) <= SAME_CUE && among(it);
        let same = self.0.iter().enumerate().filter(is_same);
        same.min_by_key(|(_, it)| it.tick.abs_diff(tick)).map(|(index, _)| index)
    }

    /// Takes in a cue of the confirmed world, and returns whether it has yet to be shown.
    pub(super) fn confirm(&mut self, tick: Tick, cue: Cue) -> bool {
        self.nearest(tick, cue, |_| true).map(|index| self.0.remove(index)).is_none()
    }

    /// Likewise, one of the guessed world.
    pub(super) fn guess(&mut self, tick: Tick, cue: Cue) -> bool {
        let shown = Shown { tick, kind: kind(cue), is_matched: true };
        let same = self.nearest(tick, cue, |it| !it.is_matched);
        match same {
            Some(index) => self.0[index] = shown,
            None => self.0.push(shown),
        }
        same.is_none()
    }

    /// Learns that all after the `confirmed` tick is guessed anew.
    pub(super) fn guess_anew(&mut self, confirmed: Tick) {
        self.0.retain(|shown| shown.tick + SAME_CUE >= confirmed);
        for shown in &mut self.0 {
            shown.is_matched = false;
        }
    }
}
