//! Whatever comes from a file or a socket, in memory: no panic, no hang and no large allocation. `SNAPBACK_SEEDS=17`
//! repeats one seed, and `SNAPBACK_SEEDS=0..10000` runs a range.

mod datagrams;
mod files;
mod mutate;
mod reports;
mod rogue;
mod strangers;
#[path = "../support/mod.rs"]
pub mod support;
mod traces;

use std::sync::Arc;

use snapback_bots::Bot;
use snapback_lab::virtual_time::Lab;
use snapback_shared::random::Stream;
use snapback_study::plan::{Overrides, Plan};

use crate::support::seeded::{LIGHT, each_seed};

/// The most that one trial may hold at once, its whole session included.
const MOST_BYTES: u64 = 48 << 20;

/// Runs `trial` with each seed's dice, and watches its memory.
fn fuzz(count: u64, mut trial: impl FnMut(&mut Stream)) {
    each_seed(count, |seed| {
        let held = allocation_counter::measure(|| trial(&mut Stream::new(seed, "fuzz", 0))).bytes_max;
        assert!(held <= MOST_BYTES, "{} MB were held at once", held >> 20);
    });
}

/// A plan of one short round, with these further settings.
fn plan(players: usize, settings: &str) -> Arc<Plan> {
    let text =
        format!("players = {players}\n[defaults]\nduration_s = 4\ncountdown_s = 0\n[[round]]\n{settings}");
    Arc::new(Plan::parse("plan", &text, None, LIGHT.sources.clone(), &Overrides::default()).unwrap())
}

fn bots(plan: &Arc<Plan>) -> Lab {
    Lab::of_bots(plan, 1, (0..plan.players as u64).map(|seat| Box::new(Bot::new(seat)) as _).collect())
}
