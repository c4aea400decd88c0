//! Damaged plans, content, replays and draw logs are refused with a cause, or can be used.

use std::sync::{Arc, LazyLock};

use snapback::builtin;
use snapback_shared::client::view::View;
use snapback_shared::content::{Content, Source};
use snapback_shared::protocol::draw_log::DrawLog;
use snapback_shared::protocol::replay::Replay;
use snapback_shared::settings::Settings;
use snapback_shared::time::SECOND;
use snapback_study::entries::Entry;
use snapback_study::plan::{BUILT_IN, Overrides, Plan};

use crate::support::replays::FirstDifference;
use crate::support::seeded::{Dice, LIGHT};
use crate::{bots, fuzz, mutate, plan};

/// Plays the first seconds, and checks that there was play.
pub(crate) fn play(mut plan: Plan) {
    // A round reserves its buffers for its whole length, so that none grows in mid-play. That is no fault of a parser.
    for settings in plan.conditions.iter_mut().chain(&mut plan.practice).flatten() {
        settings.duration_s = settings.duration_s.min(600);
    }
    let (mut lab, mut played) = (bots(&Arc::new(plan)), false);
    lab.collect_until(|lab| {
        played |= lab.session().world().is_some();
        lab.now > 8 * SECOND
    });
    assert!(played, "what was accepted cannot be played");
}

/// Checks that the damage tried both the refusals and play, unless only a few seeds were asked for.
fn assert_mixed(accepted: &[bool]) {
    assert!(accepted.len() < 60 || accepted.contains(&true) && accepted.contains(&false), "{accepted:?}");
}

#[test]
fn a_damaged_plan_is_refused_or_can_be_played() {
    // A crowd's clients would all count toward this one trial's memory.
    let pair = Overrides { players: Some(2), ..Overrides::default() };
    let mut accepted = Vec::new();
    fuzz(60, |dice| {
        let written = dice.pick(BUILT_IN).1;
        // The pages and questions would otherwise draw most of the damage.
        let written = if dice.one_in(2) { written } else { written.split("[consent]").next().unwrap() };
        let text = mutate::text(dice, written);
        let parsed = Plan::parse("plan", &text, None, LIGHT.sources.clone(), &pair);
        accepted.push(parsed.is_ok());
        match parsed {
            Ok(plan) => play(plan),
            Err(problem) => assert!(!problem.cause.is_empty()),
        }
    });
    assert_mixed(&accepted);
}

#[test]
fn damaged_levels_catalogues_and_sprites_are_refused_or_can_be_played() {
    let art = builtin::sources().into_iter().filter(|source| source.file == "sprites/weapons.toml");
    let whole: Vec<Source> = LIGHT.sources.iter().cloned().chain(art).collect();
    let mut accepted = Vec::new();
    fuzz(100, |dice| {
        let (mut sources, which) = (whole.clone(), dice.index(whole.len()));
        sources[which].text = mutate::text(dice, &sources[which].text);
        let content = Content::read(sources);
        accepted.push(content.is_ok());
        let Ok(content) = content else { return };
        let level = content.level_named(&whole[which].stem()).unwrap_or(dice.index(content.levels.len()));
        // A client plays a server's level whether or not it passes this check.
        drop(content.levels[level].check_reachable(&content));
        let settings =
            Settings { level: content.levels[level].name.clone(), countdown_s: 0, ..Settings::default() };
        if content.admits(&settings, 2).is_ok() {
            play(Plan::of_rounds("damaged", vec![vec![settings; 2]], Arc::new(content)));
        }
    });
    assert_mixed(&accepted);
}

static PLAN: LazyLock<Arc<Plan>> =
    LazyLock::new(|| plan(2, "latency_ms = 200\nprediction = 'snap'\nsnap_px = 9"));
static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| bots(&PLAN).collect());

/// A real draw log.
pub(crate) fn draw_log() -> Vec<u8> {
    let view = |entry: &Entry| if let Entry::Logged(logged) = entry { logged.view.clone() } else { None };
    ENTRIES.iter().find_map(view).unwrap()
}

#[test]
fn a_damaged_replay_is_refused_or_can_be_watched_and_verified() {
    let replay = |entry: &Entry| if let Entry::Ended(ended) = entry { ended.replay.clone() } else { None };
    let whole = ENTRIES.iter().find_map(replay).unwrap();
    assert_eq!(Replay::read(&whole).unwrap().first_difference(&PLAN.content), Ok(None));
    fuzz(500, |dice| {
        let (mut bytes, mut view) = (whole.clone(), View::default());
        mutate::bytes(dice, &mut bytes, 0);
        let Ok(replay) = Replay::read(&bytes) else { return };
        let watched =
            replay.play(&PLAN.content, |still| view.populate(still.rows.iter().copied(), &PLAN.content));
        assert!(replay.first_difference(&PLAN.content).is_err() || watched.is_ok());
    });
}

#[test]
fn a_damaged_draw_log_yields_no_more_items_than_it_has_bytes() {
    let whole = draw_log();
    fuzz(2000, |dice| {
        let (mut bytes, mut items) = (whole.clone(), 0);
        mutate::bytes(dice, &mut bytes, 0);
        _ = DrawLog::read(&bytes, |_| items += 1);
        assert!(items <= bytes.len());
    });
}
