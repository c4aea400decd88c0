//! An agent's episodes: what it sees and when, and its rewards against the server's record.

use snapback_lab::agent::observation::TABLES;
use snapback_lab::agent::{Action, Agent, Observation, SeatedAgent};
use snapback_lab::episode::Episode;
use snapback_lab::virtual_time::Lab;
use snapback_shared::sim::Outcome;

use crate::rig::*;

/// A number in a table's first row.
fn cell(observation: &Observation, table: &str, column: &str) -> f32 {
    let index = TABLES.iter().position(|it| it.name == table).unwrap();
    observation.tables[index][TABLES[index].columns().position(|it| it.name == column).unwrap()]
}

fn seen(episode: &Episode) -> &Observation {
    episode.observations().next().unwrap()
}

fn run_right() -> Action {
    Action::new(&[2, 0, 0, 0, 0, 0, 0, 320, 180]).unwrap()
}

/// Fires at the nearest enemy.
fn shoot(observation: &Observation) -> Action {
    let [present, x, y] = ["present", "x", "y"].map(|column| cell(observation, "enemies", column) as i64);
    Action::new(&[0, 0, 0, present, 0, 0, 0, x.clamp(0, 639), y.clamp(0, 359)]).unwrap()
}

#[test]
fn an_agent_sees_its_hero_move_as_late_as_its_link_and_its_netcode_make_it() {
    let content = content(&field(""), "");
    let steps_to_move = |words: &str| {
        let mut episode = Episode::begin(&plan(&content, &[words]), 1, 1).unwrap();
        (0..60).for_each(|_| episode.step(&[Action::REST]).unwrap());
        let has_moved = |_: &u32| {
            episode.step(&[run_right()]).unwrap();
            cell(seen(&episode), "hero", "vx") > 0.0
        };
        (1..100).find(has_moved).unwrap()
    };
    for (words, frames) in [
        ("latency_ms=300 prediction=reconcile", 1..=2),
        ("latency_ms=300", 18..=22),
        ("latency_ms=300 fps=30", 9..=12),
        ("latency_ms=300 netcode=stream", 18..=23),
        ("netcode=lockstep input_delay_ms=100", 6..=8),
        ("local_delay_ms=200 prediction=reconcile", 12..=14),
    ] {
        let steps = steps_to_move(words);
        assert!(frames.contains(&steps), "{words}: {steps}");
    }
}

#[test]
fn an_agent_is_not_shown_a_rival_behind_cover_or_an_enemy_beyond_its_window() {
    let far_foe = content(
        &foe_at('a').replacen(".a", "..", 1).replacen(&".".repeat(150), &format!("{}a", ".".repeat(149)), 1),
        &foe("health = 9; damage = 0; movement = 'spring'; speed_px_s = 0; swing_px = 0; period_ms = 2000"),
    );
    let sees = |words: &str, seats: usize, table: &str| {
        let mut episode = Episode::begin(&plan(&far_foe, &vec![words; seats]), seats, 1).unwrap();
        (0..120).for_each(|_| episode.step(&vec![Action::REST; seats]).unwrap());
        cell(seen(&episode), table, "present") > 0.0
    };
    assert!(sees("level=duel sight=all", 2, "heroes") && !sees("level=duel sight=line", 2, "heroes"));
    assert!(!sees("", 1, "enemies"));
}

struct Shooter;

impl Agent for Shooter {
    fn reset(&mut self, _: u32) {}

    fn act(&mut self, observation: &Observation) -> Action {
        shoot(observation)
    }
}

#[test]
fn an_episode_s_rewards_add_up_to_the_kills_that_the_server_records_for_the_same_play() {
    let still =
        foe("health = 40; damage = 0; movement = 'spring'; speed_px_s = 0; swing_px = 0; period_ms = 2000");
    let content = content(&(foe_at('a') + "again_ms = 1500"), &still);
    let plan = plan(&content, &["latency_ms=100"]);
    let mut episode = Episode::begin(&plan, 1, 1).unwrap();
    let (mut steps, mut score) = (0, 0.0);
    while episode.outcome().is_none() {
        episode.step(&[shoot(seen(&episode))]).unwrap();
        steps += 1;
        score += episode.rewards()[0];
    }
    let entries = Lab::of_bots(&plan, 1, vec![Box::new(SeatedAgent::new(1, Box::new(Shooter)))]).collect();
    let kills = Played::of(entries, &content).measures[0].kills.unwrap();
    assert!(kills >= 3.0 && score == kills, "{score} {kills}");
    assert!(episode.outcome() == Some(Outcome::TimeUp) && (595..=615).contains(&steps), "{steps}");
    assert!(episode.step(&[Action::REST]).is_err());
}
