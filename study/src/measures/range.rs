//! What is measured on the aiming range. It must allow for targets that were not hit, and for shots that had no target.

use serde::{Deserialize, Serialize};
use snapback_shared::settings::Settings;

use super::Needs::Targets;
use super::Rank::{Main, Plain};
use super::Topic::Aiming;
use super::analysis::titled;
use super::{Declaration, Key, Measures, ShotResult, ShotRow, mean, rounded};

pub(super) const TARGETS_ENDED: Declaration = Declaration {
    unit: "",
    help: "On the range, targets that were hit, were missed with all their shots, or timed out.",
    analysis: titled("Targets that ended", Targets),
};
pub(super) const TARGETS_HIT_PCT: Declaration = Declaration {
    unit: "%",
    help: "On the range, the share of the targets that were hit within their time limit.",
    analysis: titled("Targets hit", Targets).shown(Aiming, Main).after(Key::time_per_hit_ms).headline(),
};
pub(super) const MEAN_TIME_TO_HIT_MS: Declaration = Declaration {
    unit: "ms",
    help: "On the range, the mean time from a target's appearing to its being hit, by the server's clock, over those that were. Time-outs bias it: see time_per_hit_ms.",
    analysis: titled("Time to hit, where none timed out", Targets)
        .shown(Aiming, Plain)
        .after(Key::time_per_hit_ms),
};
pub(super) const SHOTS_PER_TARGET: Declaration = Declaration {
    unit: "shots",
    help: "On the range, the mean number of shots while a target was there.",
    analysis: titled("Shots at a target", Targets).shown(Aiming, Plain).after(Key::time_per_hit_ms),
};
pub(super) const DIFFICULTY_BITS: Declaration = Declaration {
    unit: "bits",
    help: "On the range, the mean of log2(distance / width + 1) over the targets that did not time out.",
    analysis: titled("Index of difficulty", Targets),
};
pub(super) const TIME_PER_HIT_MS: Declaration = Declaration {
    unit: "ms",
    help: "On the range, the time for which targets were there, those that were missed or timed out too, over the number that were hit. With no hit it is all of that time, which is only a lower bound.",
    analysis: titled("Time per hit", Targets).shown(Aiming, Main).headline(),
};
pub(super) const TIMED_OUT_PCT: Declaration = Declaration {
    unit: "%",
    help: "On the range, the share of the targets whose time ran out.",
    analysis: titled("Targets that timed out", Targets),
};
pub(super) const ERROR_PCT: Declaration = Declaration {
    unit: "%",
    help: "On the range, the share of the selections that missed. A selection is a first shot for which the pointer had come half of the way.",
    analysis: titled("Error rate", Targets).shown(Aiming, Plain),
};
pub(super) const MOVEMENT_TIME_MS: Declaration = Declaration {
    unit: "ms",
    help: "On the range, the mean time from a target's appearing to its selection, hit or miss, by the server's clock. It includes the reaction and one round trip.",
    analysis: titled("Movement time", Targets).shown(Aiming, Plain),
};
pub(super) const EFFECTIVE_WIDTH_PX: Declaration = Declaration {
    unit: "px",
    help: "On the range, 4.133 times the SD of the selections' distance past the target's centre, along the way to it. It takes five selections.",
    analysis: titled("Effective width", Targets).shown(Aiming, Plain),
};
pub(super) const EFFECTIVE_THROUGHPUT_BITS_S: Declaration = Declaration {
    unit: "bits/s",
    help: "On the range, log2(mean distance moved / effective width + 1) over the movement time, as in ISO 9241-9.",
    analysis: titled("Effective throughput", Targets).shown(Aiming, Plain),
};

/// A normal distribution has 96% of its values within so many SDs, about its middle.
const SDS_OF_A_WIDTH: f64 = 4.133;
const FEWEST_SELECTIONS: usize = 5;

/// A place on the level, from its left edge and its top.
pub type PointPx = (f64, f64);

/// The first shot at a target. Records hold its fields by position.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FirstShot {
    /// Since the target appeared.
    pub after_ms: f64,
    /// The centre that it was judged against.
    pub target: PointPx,
    /// The point that it was aimed at.
    pub aim: PointPx,
}

/// One target. Records hold its fields by position: add new ones at the end.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TargetRow {
    /// When it appeared, since the start of play.
    pub shown_s: f64,
    /// Its width.
    pub size_px: f64,
    /// Its speed.
    pub speed_px_s: f64,
    /// From the pointer to its centre, as it appeared.
    pub distance_px: f64,
    /// From its appearing until it was hit, if it was.
    pub time_to_hit_ms: Option<f64>,
    /// Whether its own time ran out.
    pub timed_out: bool,
    /// The shots fired while it was there.
    pub shots: u32,
    /// If the first of those missed, how far its aim was from the centre.
    pub first_miss_px: Option<f64>,
    /// Whether all the shots that were allowed for it missed.
    pub missed: bool,
    /// Where its centre was as it appeared.
    pub start: Option<PointPx>,
    /// Where the pointer was then.
    pub pointer: Option<PointPx>,
    /// If there was any.
    pub first_shot: Option<FirstShot>,
}

/// A first shot that was meant for its target.
struct Selection {
    after_ms: f64,
    /// How far the pointer had moved toward the target.
    moved_px: f64,
    /// By how much that was too far.
    past_px: f64,
    missed: bool,
}

/// The measures of ISO 9241-9, as Soukoreff and MacKenzie work them out in "Towards a standard for pointing device evaluation".
pub fn selection_measures(targets: &[TargetRow]) -> Measures {
    let selections: Vec<Selection> = targets.iter().filter_map(TargetRow::selection).collect();
    let mean_of = |of: &dyn Fn(&Selection) -> f64| mean(selections.iter().map(of));
    let time_ms = mean_of(&|it| it.after_ms);
    let centre = mean_of(&|it| it.past_px).unwrap_or(0.0);
    let squares: f64 = selections.iter().map(|it| (it.past_px - centre).powi(2)).sum();
    let width_px = (selections.len() >= FEWEST_SELECTIONS && squares > 0.0)
        .then(|| SDS_OF_A_WIDTH * (squares / (selections.len() - 1) as f64).sqrt());
    let throughput = || {
        Some(
            (mean_of(&|it| it.moved_px)? / width_px? + 1.0).log2() * 1000.0
                / time_ms.filter(|&ms| ms > 0.0)?,
        )
    };
    Measures {
        error_pct: mean_of(&|it| 100.0 * f64::from(it.missed)).map(rounded),
        movement_time_ms: time_ms.map(rounded),
        effective_width_px: width_px.map(rounded),
        effective_throughput_bits_s: throughput().map(rounded),
        ..Measures::default()
    }
}

impl TargetRow {
    /// Whether it went before its round ended.
    pub fn has_ended(&self) -> bool {
        self.timed_out || self.missed || self.time_to_hit_ms.is_some()
    }

    /// A shot before the pointer is half way there is a slip of the finger, and says nothing of aiming.
    fn selection(&self) -> Option<Selection> {
        let (from, FirstShot { after_ms, target, aim }) = (self.pointer?, self.first_shot?);
        let way = (target.0 - from.0, target.1 - from.1);
        let length = way.0.hypot(way.1);
        let moved_px = ((aim.0 - from.0) * way.0 + (aim.1 - from.1) * way.1) / length;
        let missed = self.first_miss_px.is_some();
        (moved_px >= length / 2.0).then_some(Selection {
            after_ms,
            moved_px,
            past_px: moved_px - length,
            missed,
        })
    }

    /// In bits, by Shannon's form of Fitts's law.
    pub fn difficulty(&self) -> f64 {
        (self.distance_px / self.size_px + 1.0).log2()
    }
}

/// The time for which one target was there.
#[derive(Clone, Copy, Debug)]
pub struct Showing {
    /// When it appeared, since the start of play.
    pub from_s: f64,
    /// Until it was hit, its time ran out or the round ended.
    pub for_ms: f64,
    /// Whether it was hit.
    pub hit: bool,
}

/// The time spent for each hit. A mean over the targets that were hit leaves out the slowest, and so levels off just
/// where aiming gets hard.
pub fn time_per_hit_ms(showings: &[Showing]) -> f64 {
    let hits = showings.iter().filter(|showing| showing.hit).count();
    rounded(showings.iter().map(|showing| showing.for_ms).sum::<f64>() / hits.max(1) as f64)
}

/// Marks the misses that were fired at no target. A player sees a target for their round trip and local delay after the server
/// has taken it away, and cannot have answered the next one until as long after it came.
pub fn mark_shots_at_no_target(
    shots: &mut [ShotRow],
    showings: &[Showing],
    settings: &Settings,
    measures: &Measures,
) {
    let delay_ms = measures.rtt_ms_p50.unwrap_or(0.0) + f64::from(settings.local_delay_ms);
    // Times are rounded to a millisecond.
    let slack_ms = 1.0;
    for shot in shots.iter_mut().filter(|shot| !shot.result.is_hit()) {
        let is_at = |showing: &Showing| {
            let age_ms = 1000.0 * (shot.time_s - showing.from_s);
            (delay_ms - slack_ms..=showing.for_ms + slack_ms).contains(&age_ms)
        };
        if !showings.iter().any(is_at) {
            shot.result = ShotResult::NoTarget;
        }
    }
}
