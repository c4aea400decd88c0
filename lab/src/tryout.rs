//! Tries a plan's techniques with bots, so that a script fails before a study does.

use std::sync::Arc;

use snapback_bots::Bot;
use snapback_server::{Host, Options};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::settings::Settings;
use snapback_shared::technique::NO_TECHNIQUE;
use snapback_shared::time::{Micros, SECOND};
use snapback_study::plan::{Condition, Plan};

use crate::virtual_time::{self, Lab};

/// The play of all seats in all rounds together, and the least of any round. A check must stay quick.
const PLAY_IN_ALL: Micros = 600 * SECOND;
const LEAST_PLAY: Micros = SECOND;
/// No more different rounds than this are tried.
const MOST_ROUNDS: usize = 100;
/// Allows for joining, and for the links to settle.
const LONGEST_WAIT: Micros = 60 * SECOND;

fn try_round(plan: &Plan, round: &Condition, play: Micros) -> Result<(), String> {
    let round = round.iter().map(|seat| Settings { countdown_s: 0, ..seat.clone() }).collect();
    let plan = Arc::new(Plan {
        seed: plan.seed,
        scripts: plan.scripts.clone(),
        traces: plan.traces.clone(),
        ..Plan::of_rounds("tryout", vec![round], plan.content.clone())
    });
    let mut lab =
        Lab::new(Host::of_one(plan.clone(), Options::default(), virtual_time::header(&plan, 1, None)));
    for seat in 0..plan.players {
        lab.add(virtual_time::identity(seat, PlayerKind::Bot), Box::new(Bot::new(seat as u64)));
    }
    let has_failed = |lab: &Lab| lab.session().technique_fault().is_some();
    let is_playing = |lab: &Lab| lab.session().world().is_some_and(|world| world.played > 0);
    lab.collect_until(|lab| has_failed(lab) || is_playing(lab) || lab.now > LONGEST_WAIT);
    let end = lab.now + play;
    lab.collect_until(|lab| has_failed(lab) || lab.now > end);
    lab.session().technique_fault().map_or(Ok(()), |cause| Err(cause.into()))
}

/// Plays the beginning of each round that has a technique. Returns the file, the line and the cause of the first failure.
pub fn try_techniques(plan: &Plan) -> Result<(), String> {
    let mut rounds: Vec<&Condition> = Vec::new();
    for round in plan.conditions.iter().chain(&plan.practice) {
        let has_technique = round.iter().any(|seat| seat.technique != NO_TECHNIQUE);
        if has_technique && rounds.len() < MOST_ROUNDS && !rounds.contains(&round) {
            rounds.push(round);
        }
    }
    let play = PLAY_IN_ALL / (rounds.len() * plan.players).max(1) as Micros;
    rounds.into_iter().try_for_each(|round| try_round(plan, round, play.max(LEAST_PLAY)))
}
