//! Tries a plan's techniques with bots, so that a script fails before a study does.

use std::collections::BTreeSet;
use std::sync::Arc;

use snapback_bots::Bot;
use snapback_server::{Host, Options};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::settings::{Setting, Settings};
use snapback_shared::technique::{Hook, NO_TECHNIQUE};
use snapback_shared::time::{Micros, SECOND};
use snapback_study::plan::{Condition, LOUD, Plan};

use crate::virtual_time::{self, Lab};

/// The play of all seats in all rounds together, and the least of any round. A check must stay quick.
const PLAY_IN_ALL: Micros = 600 * SECOND;
const LEAST_PLAY: Micros = SECOND;
/// No more different rounds than this are tried.
const MOST_ROUNDS: usize = 100;
/// Allows for joining, and for the links to settle.
const LONGEST_WAIT: Micros = 60 * SECOND;

/// Returns the keys of those `watched` settings that a technique changed.
fn try_round(
    plan: &Plan,
    round: &Condition,
    play: Micros,
    watched: &[&Setting],
) -> Result<BTreeSet<&'static str>, String> {
    let round = round.iter().map(|seat| Settings { countdown_s: 0, ..seat.clone() }).collect();
    let plan = Arc::new(Plan { seed: plan.seed, ..plan.with_only_rounds("tryout", vec![round]) });
    let mut lab =
        Lab::new(Host::of_one(plan.clone(), Options::default(), virtual_time::header(&plan, 1, None)));
    for seat in 0..plan.players {
        lab.add(virtual_time::identity(seat, PlayerKind::Bot), Box::new(Bot::new(seat as u64)));
    }
    let has_failed = |lab: &Lab| lab.session().technique_fault().is_some();
    let is_playing = |lab: &Lab| lab.session().world().is_some_and(|world| world.played > 0);
    lab.collect_until(|lab| has_failed(lab) || is_playing(lab) || lab.now > LONGEST_WAIT);
    let end = lab.now + play;
    let mut changed = BTreeSet::new();
    lab.collect_until(|lab| {
        for present in lab.desks.iter().filter_map(|desk| desk.client.round()) {
            let planned = &plan.conditions[0][present.seat];
            if plan.content.has_hook(planned, Hook::Adapt) {
                let differs =
                    |setting: &&&Setting| (setting.get)(&present.settings) != (setting.get)(planned);
                changed.extend(watched.iter().filter(differs).map(|setting| setting.key));
            }
        }
        has_failed(lab) || lab.now > end
    });
    lab.session().technique_fault().map_or(Ok(changed), |cause| Err(cause.into()))
}

/// Plays the beginning of each round that has a technique. Returns notes for the plan's author, or the file, the line and the
/// cause of the first failure.
pub fn try_techniques(plan: &Plan) -> Result<Vec<String>, String> {
    let mut rounds: Vec<&Condition> = Vec::new();
    for round in plan.conditions.iter().chain(&plan.practice) {
        let has_technique = round.iter().any(|seat| seat.technique != NO_TECHNIQUE);
        if has_technique && rounds.len() < MOST_ROUNDS && !rounds.contains(&round) {
            rounds.push(round);
        }
    }
    let play = PLAY_IN_ALL / (rounds.len() * plan.players).max(1) as Micros;
    let mut factors = plan.design().varying();
    factors.retain(|setting| setting.can_change_in_round());
    let mut changed = BTreeSet::new();
    for round in rounds {
        changed.extend(try_round(plan, round, play.max(LEAST_PLAY), &factors)?);
    }
    let note = |key| {
        format!(
            "{LOUD}a technique changes `{key}`, which the plan varies, so its levels are only what rounds begin with"
        )
    };
    Ok(changed.into_iter().map(note).collect())
}
