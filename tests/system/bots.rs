//! Bots play whole rounds through the real server and client. `benches/bots.rs` does the same with many seeds.

use snapback_shared::client::{Client, Player};
use snapback_shared::protocol::step::{Reply, Step};
use snapback_shared::sim::Outcome;
use snapback_shared::time::{MS, Micros};
use snapback_study::measures::ShotResult;

use crate::support::bot_rounds::{AWKWARD, LEVELS, PREDICTIONS, Trials, bots, content, finish, lab};

/// Presses Ready, and then nothing.
struct Idle;

impl Player for Idle {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        if let Some((key, Step::Ready { .. })) = client.step() {
            client.reply(key, Reply::Continue);
        }
        now + 100 * MS
    }
}

fn with_idle_partner() -> Vec<Box<dyn Player>> {
    let mut players = bots(1, 1);
    players.push(Box::new(Idle));
    players
}

#[test]
fn every_built_in_and_awkward_level_passes_the_reachability_check() {
    let content = content(&[]);
    for level in &content.levels {
        assert_eq!(level.check_reachable(&content), Ok(()));
    }
}

#[test]
fn most_default_pairs_beat_each_boss_in_time_and_use_every_way_to_shoot() {
    let content = content(&[]);
    for level in LEVELS {
        let trials = Trials::play(&content, &format!("level={level}"), 2, 5);
        assert!(trials.won_pct() >= 80, "{level}: {}%", trials.won_pct());
        for weapon in ["ak47", "awp_scoped", "awp_unscoped", "grenade"] {
            assert!(trials.shots(weapon).hit_pct > 0.0, "{level}: no hit with {weapon}");
        }
        assert!(
            trials.0.iter().flat_map(|round| &round.shots).any(|shot| shot.result == ShotResult::WeakPoint)
        );
    }
}

#[test]
fn one_bot_can_win_each_level_alone() {
    let content = content(&[]);
    for level in LEVELS {
        assert!(Trials::play(&content, &format!("level={level}"), 1, 2).won_pct() > 0, "{level}");
    }
}

#[test]
fn each_weapon_alone_can_beat_each_boss() {
    let content = content(&[]);
    for (level, weapon) in
        LEVELS.into_iter().flat_map(|level| ["ak47", "awp", "grenade"].map(|weapon| (level, weapon)))
    {
        let settings = format!("level={level} weapons={weapon} duration_s=200");
        assert_eq!(Trials::play(&content, &settings, 2, 1).won_pct(), 100, "{settings}");
    }
}

#[test]
fn higher_skill_dies_less_and_hits_more() {
    let content = content(&[]);
    let [poor, good] = [10, 90].map(|skill| Trials::play(&content, &format!("bot_skill={skill}"), 2, 3));
    assert!(good.mean("deaths") / good.mean("played_s") < poor.mean("deaths") / poor.mean("played_s"));
    for weapon in ["ak47", "awp_scoped"] {
        assert!(good.shots(weapon).hit_pct > poor.shots(weapon).hit_pct, "{weapon}");
    }
}

#[test]
fn bots_learn_their_lead_so_that_time_warp_helps_them() {
    let content = content(&[]);
    let scoped_pct = |warp_ms: u32| {
        let settings = format!("weapons=awp duration_s=60 latency_ms=400 time_warp_ms={warp_ms}");
        Trials::play(&content, &settings, 2, 12).shots("awp_scoped").hit_pct
    };
    let (without, with) = (scoped_pct(0), scoped_pct(1000));
    assert!(with > without + 2.0, "{with} against {without}");
}

#[test]
fn braver_bots_get_further_in_the_same_time() {
    let content = content(&[]);
    let progress = |bravery| {
        Trials::play(&content, &format!("bot_bravery={bravery} duration_s=20"), 2, 3).mean("progress_pct")
    };
    assert!(progress(100) > progress(0));
}

#[test]
fn no_awkward_map_stops_a_bot_under_any_prediction_or_latency() {
    let content = content(&[]);
    let links = PREDICTIONS.map(|prediction| format!("{prediction} latency_ms=400"));
    for link in links.iter().map(String::as_str).chain(["latency_ms=0", "latency_ms=800", "fps=20"]) {
        for (map, _) in AWKWARD {
            assert_eq!(
                Trials::play(&content, &format!("level={map} {link}"), 1, 1).won_pct(),
                100,
                "{map} {link}"
            );
        }
    }
}

#[test]
fn a_bot_goes_on_without_a_partner_who_stands_still() {
    assert_eq!(
        finish(lab(&content(&[]), "duration_s=300", 1, with_idle_partner())).outcome,
        Outcome::Completed
    );
}

#[test]
fn a_bot_waits_some_seconds_for_a_partner_whom_it_leaves_behind() {
    let content = content(&[]);
    let time = |players| finish(lab(&content, "level=crawl", 1, players)).measures[0].played_s.unwrap();
    let waited = time(with_idle_partner()) - time(bots(1, 1));
    assert!((3.0..6.0).contains(&waited), "{waited} s");
}

#[test]
fn the_manuals_examples_are_valid_and_its_level_can_be_won() {
    let manual = include_str!("../../docs/content.md");
    let blocks = manual
        .split("```toml")
        .skip(1)
        .map(|block| block.split("```").next().unwrap().split_once('\n').unwrap().1);
    let files: Vec<_> = ["yard", "weapon", "enemy", "sprite"].into_iter().zip(blocks).collect();
    assert_eq!(files.len(), 4);
    assert_eq!(Trials::play(&content(&files), "level=yard", 1, 1).won_pct(), 100);
}

#[test]
fn a_round_follows_from_the_bots_seeds() {
    let content = content(&[]);
    let shots = |seed| finish(lab(&content, "duration_s=15 latency_ms=100", 1, bots(2, seed))).shots;
    assert_eq!(shots(1), shots(1));
    assert_ne!(shots(1), shots(2));
}

#[test]
fn a_new_weapon_is_taken_up_if_its_data_is_good_and_left_if_it_is_poor() {
    let share_pct = |damage: u32| {
        let weapon = format!(
            "[weapon.rail]\ndamage = {damage}\nspeed_px_s = 2000\ninterval_ms = 100\nclip = 40\nreserve = 500\n\
             reload_ms = 500\ngun_sprite = 'gun_awp'"
        );
        let trials = Trials::play(&content(&[("rail", &weapon)]), "duration_s=30", 1, 1);
        100 * trials.shots("rail").count / trials.shots("").count
    };
    assert!(share_pct(200) > 50);
    assert_eq!(share_pct(1), 0);
}
