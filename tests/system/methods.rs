//! Update thinning, clips, the free-for-all and the interaction game.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use proptest::prelude::*;
use snapback_analysis::learn::Recordings;
use snapback_lab::simulation::Simulation;
use snapback_shared::client::view::{Controls, Cue, Select, View};
use snapback_shared::content::Content;
use snapback_shared::physics::command::{Buttons, Command};
use snapback_shared::physics::geometry::{UNITS, Vec2, px};
use snapback_shared::physics::movement::{FALL, RUN};
use snapback_shared::protocol::rows::{ENTITIES, HeroState, position};
use snapback_shared::sim::World;
use snapback_shared::sim::event::Event;
use snapback_shared::sim::interaction::Act;
use snapback_shared::time::Tick;
use snapback_shared::updates::{Policy, Sent};

use crate::rig::*;
use crate::support::replays::FirstDifference;

const CLIP: &str = "level=circuit watch=laps duration_s=30";
static FIELD: LazyLock<Arc<Content>> = LazyLock::new(|| content(&field("goal = 'free-for-all'"), ""));

fn idle() -> ScriptedPlayer {
    script(|_, _| Controls::default())
}

fn cues(played: &Played, seat: usize) -> impl Iterator<Item = Cue> {
    played.views[seat].iter().flat_map(|view| view.cues.clone())
}

/// Where the last hero was in each tick.
fn run_of(played: &Played) -> Vec<Vec2> {
    played.stills().iter().map(|still| position(&still.rows.last().unwrap().1)).collect()
}

#[derive(Debug, PartialEq)]
struct Tracking {
    /// The furthest that a clip's runner was drawn from where the server had it.
    worst: i32,
    updates: f64,
}

fn tracking(words: &str) -> Tracking {
    let (real, worst) = (Rc::new(Cell::new(Vec2::ZERO)), Rc::new(Cell::new(0)));
    let viewer = script({
        let (real, worst) = (real.clone(), worst.clone());
        move |_, view| {
            worst.set(worst.get().max((view.followed().pos - real.get()).length()));
            Controls::default()
        }
    });
    let played = play_with(&plan(&FIELD, &[&format!("{CLIP} converge_ms=0 {words}")]), vec![viewer], |lab| {
        if let Some(world) = lab.session().world() {
            real.set(world.heroes[1].body.pos);
        }
    });
    Tracking { worst: worst.get(), updates: played.measures[0].entity_updates.unwrap() }
}

#[test]
fn a_model_never_errs_by_more_than_its_threshold_and_one_tick_of_movement() {
    for policy in ["dead-reckoning", "hybrid-strategy"] {
        let [tight, loose] = [4, 24].map(|threshold| {
            let Tracking { worst, updates } = tracking(&format!("updates={policy} threshold_px={threshold}"));
            let most = px(threshold) + Vec2::new(RUN, FALL).length();
            assert!((px(threshold) / 2..=most).contains(&worst), "{policy} at {threshold}: {worst}");
            updates
        });
        assert!(loose < tight);
    }
}

#[test]
fn each_kind_of_threshold_works_alone_and_the_tighter_of_two_decides() {
    let of = |words| tracking(&format!("updates=dead-reckoning {words}"));
    assert_eq!(of("threshold_px=10000 threshold_px_s=1"), of("threshold_px=0 threshold_px_s=1"));
    assert_eq!(of("threshold_px=8 threshold_px_s=10000"), of("threshold_px=8"));
    assert!(of("threshold_px=0 threshold_px_s=1").updates > of("threshold_px=0 threshold_px_s=8").updates);
    let on_path =
        |px| tracking(&format!("updates=hybrid-strategy threshold_px=4 strategy_threshold_px={px}"));
    assert!(
        on_path(24).worst > px(4) + Vec2::new(RUN, FALL).length() && on_path(24).updates < on_path(0).updates
    );
}

/// The paper's table as ms and pixels moved, at half a pixel to its unit; `None` on the edge of a cell.
fn published_bounds(by_angle: bool, scoped: bool, distance_px: f64, off_aim_deg: f64) -> Option<(u32, f64)> {
    let table = [[(30, 0), (60, 3), (90, 5)], [(60, 6), (90, 9), (130, 13)], [(90, 9), (200, 20), (300, 30)]];
    let (inner, fields) = if scoped && by_angle { (300.0, [35.0, 75.0]) } else { (150.0, [100.0, 140.0]) };
    let place = |value: f64, edges: [f64; 2]| {
        let clear = edges.iter().all(|edge| (value - edge).abs() > 1.0);
        clear.then(|| edges.iter().filter(|&&edge| value > edge).count())
    };
    let row = if by_angle { place(2.0 * off_aim_deg, fields)? } else { 0 };
    let (time_ms, change_pct) = table[row][place(distance_px, [inner, 2.0 * inner])?];
    Some((time_ms, inner * f64::from(change_pct) / 100.0))
}

proptest! {
    #[test]
    fn an_entity_is_sent_at_the_first_update_after_a_vfc_bound_is_reached_and_no_sooner(
        (by_angle, scoped) in any::<(bool, bool)>(),
        aim_deg in 0.0..360.0f64,
        start in (-700..700, -500..500),
        every in 1..6 as Tick,
        steps in prop::collection::vec(prop_oneof![Just((0, 0)), (-20..20, -20..20), (-200..200, -200..200)], 60),
    ) {
        let settings = settings(if by_angle { "weapons=awp updates=vfc-fov" } else { "weapons=awp updates=vfc" });
        let mut world = World::new(FIELD.clone(), std::slice::from_ref(&settings), 1, 1).unwrap();
        let (eye, (sin, cos)) = (world.heroes[0].shoulder(), aim_deg.to_radians().sin_cos());
        world.heroes[0].aim = eye + Vec2::new((8000.0 * cos) as i32, (8000.0 * sin) as i32);
        world.heroes[0].held = Buttons::SCOPE.when(scoped);
        let policy = Policy::of(&world, 0, &settings).unwrap();
        let pixels = |vector: Vec2| (vector.length_squared() as f64).sqrt() / f64::from(UNITS);
        let mut hero = HeroState { pos: eye + Vec2::from_px(start.0, start.1), ..HeroState::default() };
        let mut sent = Sent::new(0, hero.row());
        for (tick, (x, y)) in (every..).step_by(every as usize).zip(steps) {
            hero.pos += Vec2::new(x, y);
            let (toward, moved) = (hero.pos - eye, pixels(hero.pos - position(&sent.row)));
            let off_aim = ((f64::from(toward.x) * cos + f64::from(toward.y) * sin) / f64::from(UNITS) / pixels(toward))
                .clamp(-1.0, 1.0).acos().to_degrees();
            let waited_ms = (tick - sent.tick) * 1000 / 60;
            let due = policy.due(tick, ENTITIES + 1, &hero.row(), &mut sent);
            if let Some((time_ms, most_px)) = published_bounds(by_angle, scoped, pixels(toward), off_aim) {
                prop_assert_eq!(due, moved > 0.0 && (waited_ms >= time_ms || moved >= most_px));
            }
            if due {
                sent = Sent::new(tick, hero.row());
            }
        }
    }
}

#[test]
fn a_lost_update_is_made_good() {
    for policy in ["dead-reckoning", "vfc", "vfc-fov"] {
        let plan = plan(&FIELD, &[&format!("updates={policy} threshold_px=1 duration_s=3"), "duration_s=3"]);
        let stops = script(|frame, _| hold(Buttons::RIGHT.when(frame < 60)));
        // Every update that tells of the stop is lost.
        let played = play_with(&plan, vec![idle(), stops], |lab| {
            lab.desks[0].unplugged = (45..100).contains(&ticks_played(lab));
        });
        let drawn = |frame: usize| played.views[0][frame].heroes[0].1.pos;
        let rest = *run_of(&played).last().unwrap();
        assert!(!(drawn(90) - rest).within(px(20)), "{policy}");
        assert!((drawn(130) - rest).within(px(1)), "{policy}");
    }
}

#[test]
fn events_are_never_thinned() {
    for policy in ["dead-reckoning", "vfc", "vfc-fov"] {
        let plan = plan(&FIELD, &[&format!("updates={policy} threshold_px=500 loss_pct=20"), ""]);
        let flees = script(|frame, _| hold(Buttons::LEFT | Buttons::FIRE.when(frame < 400)));
        let played = play_with(&plan, vec![script(|_, _| hold(Buttons::RIGHT)), flees], |_| {});
        let fired =
            played.stills().into_iter().flat_map(|still| still.events).filter_map(|event| match event {
                Event::Fired { flight, .. } => Some(flight.origin),
                _ => None,
            });
        let told =
            cues(&played, 0).filter_map(|cue| if let Cue::Fired { at, .. } = cue { Some(at) } else { None });
        let fired: Vec<Vec2> = fired.collect();
        assert!(fired.len() > 30);
        assert_eq!(told.collect::<Vec<_>>(), fired, "{policy}");
    }
}

#[test]
fn what_a_client_rebuilds_over_a_bad_link_is_always_a_state_that_the_server_had() {
    for policy in ["full", "vfc-fov"] {
        let link = "latency_ms=150 jitter_ms=40 reorder=true loss_pct=40 loss_burst=12";
        let plan = plan(&FIELD, &[&format!("updates={policy} {link} duration_s=30"), "duration_s=30"]);
        let played = play_with(&plan, vec![script(pacing), script(pacing)], |_| {});
        let state = |hero: HeroState| (hero.pos, hero.vel);
        let had: Vec<_> =
            played.stills().iter().map(|it| state(HeroState::from_row(&it.rows[1].1, 3))).collect();
        // A rival who is out of sight is not in the view.
        let mut drawn: Vec<_> =
            played.views[0].iter().filter_map(|view| Some(state(view.heroes.first()?.1))).collect();
        drawn.dedup();
        assert!(drawn.len() > 100, "{policy}: {}", drawn.len());
        assert_eq!(drawn[1..].iter().find(|state| !had.contains(state)), None, "{policy}");
    }
}

#[test]
fn every_viewer_of_a_clip_sees_the_same_run_whatever_they_press() {
    let alone = Played::of(bots(&plan(&FIELD, &[&format!("{CLIP} updates=hybrid-strategy")]), 5), &FIELD);
    let seats = [CLIP, &format!("{CLIP} latency_ms=200 up_share_pct=0")];
    let pair = play_with(&plan(&FIELD, &seats), vec![script(pacing), idle()], |_| {});
    let run = run_of(&alone);
    assert_eq!((run.len(), &run), (20 * 60, &run_of(&pair)));
    for views in &pair.views {
        assert!(views.iter().all(|view| view.camera == views[0].camera));
        let mut drawn: Vec<Vec2> = views.iter().map(|view| view.followed().pos).collect();
        drawn.dedup();
        assert!(drawn.len() > 900 && drawn[1..].iter().all(|pos| run.contains(pos)));
    }
}

/// Steps two heroes, who share one start, through the commands that `give` makes for each tick and seat.
fn duel(words: &str, give: impl Fn(Tick, usize, Command) -> Command) -> World {
    let seat = settings(&format!("time_warp_ms=4000 {words}"));
    let mut world = World::new(FIELD.clone(), &[seat.clone(), seat], 1, 1).unwrap();
    let rest = Command { present: true, aim: world.heroes[0].body.rect().centre, ..Command::default() };
    for tick in 1..600 {
        world.step(tick, &[0, 1].map(|seat| give(tick, seat, rest)));
    }
    world
}

#[test]
fn time_warp_among_rivals_never_crosses_a_death_or_a_spawn() {
    // The second shot kills. The victim is back in the same place at tick 420, and can be hurt from 481.
    let shots = [(300, 0, 100), (360, 0, 0), (430, 1, 200), (500, 0, 200), (560, 0, 30)];
    let world =
        duel("weapons=awp", |tick, seat, rest| match shots.iter().find(|it| (it.0, it.1) == (tick, seat)) {
            Some(&(.., rewind)) => Command { held: Buttons::SCOPE, pressed: Buttons::FIRE, rewind, ..rest },
            None => rest,
        });
    let shots = &world.ledger.shots;
    let hits: Vec<bool> = shots.iter().map(|shot| shot.impact.unwrap().is_hit()).collect();
    assert_eq!(hits, [true, true, true, false, true]);
    assert!(shots[2].rewind < 10 && shots[2].clamped, "a new life cannot look back into the last");
    assert_eq!(shots[3].unwarped_hit, Some(true));
}

#[test]
fn heroes_never_hit_themselves() {
    for (weapon, scope) in [("ak47", false), ("awp", false), ("awp", true), ("grenade", false)] {
        let world = duel(&format!("weapons={weapon}"), |tick, seat, rest| {
            let fire = Buttons::FIRE.when(seat == 0);
            Command { held: fire | Buttons::SCOPE.when(scope), pressed: fire, rewind: tick % 7, ..rest }
        });
        assert_eq!(world.heroes[0].tally.damage_taken, 0, "{weapon}");
        assert!(world.heroes[1].tally.deaths > 0, "{weapon}");
    }
}

#[test]
fn an_action_scores_at_once_and_is_taken_back_if_the_server_discards_it() {
    let content = content(&field("goal = 'interactions'"), "");
    let plan =
        plan(&content, &["latency_ms=1000 up_share_pct=0 prediction=reconcile duration_s=4", "duration_s=4"]);
    for partner_leaves in [false, true] {
        let punch = |frame, _: &View| Controls {
            select: (frame == 50).then_some(Select::Weapon(Act::Punch as u8)),
            ..Controls::default()
        };
        let partner = script(move |_, _| hold(Buttons::RIGHT.when(partner_leaves)));
        let played = play_with(&plan, vec![script(punch), partner], |_| {});
        let (kept, measures) = (u32::from(!partner_leaves), &played.measures[0]);
        assert_eq!([50, 53, 100, 130].map(|frame| played.views[0][frame].me.score), [0, 1, 1, kept]);
        assert_eq!((measures.attempts_punch, measures.accepted_punch), (Some(1.0), Some(kept.into())));
        assert_eq!(cues(&played, 0).any(|cue| cue == Cue::Discarded(Act::Punch)), partner_leaves);
    }
}

#[test]
fn with_no_delay_and_a_still_partner_nothing_is_discarded() {
    let words = "duration_s=25 update_hz=5 interpolation_ms=200 prediction=reconcile";
    // It runs away and back, and asks for each action in every frame, so that it acts at the very limits.
    let eager = script(|_, view| {
        let (turn, apart) = (view.me.score as usize % 4, view.me.pos.x - view.heroes[0].1.pos.x);
        let (act, away) = ([Act::Punch, Act::Wave, Act::Handshake, Act::Roshambo][turn], turn % 2 == 1);
        let select = (!away || apart > px(310)).then_some(Select::Weapon(act as u8));
        Controls { select, ..hold(if away { Buttons::RIGHT } else { Buttons::LEFT }) }
    });
    let plan = plan(&content(&field("goal = 'interactions'"), ""), &[words, words]);
    let seat = &play_with(&plan, vec![eager, idle()], |_| {}).measures[0];
    let attempts = [seat.attempts_punch, seat.attempts_handshake, seat.attempts_rps, seat.attempts_wave];
    assert!(attempts.iter().all(|&count| count > Some(0.0)), "{attempts:?}");
    assert_eq!(
        [seat.accepted_punch, seat.accepted_handshake, seat.accepted_rps, seat.accepted_wave],
        attempts
    );
}

#[test]
fn bots_play_each_goal_and_its_replay_verifies() {
    let lagged = "latency_ms=200 time_warp_ms=300 prediction=reconcile";
    // Three laps have 15 gates, and ten of each action are 40.
    let rounds = [("level=arena duration_s=15", 12, 1), ("level=circuit duration_s=60", 2, 15)];
    for (words, players, score) in
        rounds.into_iter().chain([("level=plaza duration_s=350", 2, 40), (CLIP, 1, 0)])
    {
        let words = format!("{words} {lagged}");
        let played = Played::of(bots(&plan(&FIELD, &vec![words.as_str(); players]), 1), &FIELD);
        let winner = played.measures.iter().find(|seat| seat.won > Some(0.0));
        assert!(winner.map_or(0.0, |seat| seat.score.unwrap()) >= score.into(), "{words}");
        assert_eq!(played.replay().first_difference(&FIELD), Ok(None), "{words}");
    }
}

#[test]
fn what_is_learned_from_a_run_replays_it_and_foretells_it() {
    let (folder, racing) = (tempfile::tempdir().unwrap(), plan(&FIELD, &["level=circuit duration_s=25"]));
    let simulation = Simulation::new((*racing).clone(), true);
    simulation.run(folder.path(), 1, &|| false, &|| {}).unwrap();
    let places = [folder.path().to_owned()];
    let recordings = Recordings::read(&places, "circuit").unwrap();
    let learned = recordings.track("own").unwrap() + &recordings.strategy(3).unwrap();
    assert!(learned.starts_with("# Bot data"));
    let content = content("", &learned);
    let [reckoned, hybrid] = ["dead-reckoning", "hybrid-strategy"].map(|policy| {
        play(&content, &format!("{CLIP} watch=own updates={policy}"), |_, _| Controls::default())
    });
    assert_eq!(run_of(&hybrid), run_of(&Played::of(simulation.lab(1).collect(), &FIELD)));
    assert!(2.0 * hybrid.measures[0].entity_updates.unwrap() < reckoned.measures[0].entity_updates.unwrap());
    assert!(Recordings::read(&places, "arena").is_err_and(|fault| fault.to_string().contains("--replays")));
}
