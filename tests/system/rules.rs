//! The game's rules, on a world that is stepped by hand.

use std::sync::Arc;

use snapback_shared::content::Content;
use snapback_shared::physics::command::{Buttons, Command};
use snapback_shared::physics::geometry::{Vec2, px};
use snapback_shared::physics::map::{TILE, centre_of};
use snapback_shared::sim::event::{Event, Impact};
use snapback_shared::sim::flight::Missile;
use snapback_shared::sim::{Outcome, World};

use crate::rig::{content, field, foe, foe_at, settings};

const STILL: &str = "movement = 'up-down'; swing_px = 0";
const GUN: &str = "[weapon.gun]\ngun_sprite = 'gun_ak47'\ndamage = 7\ninterval_ms = 100\nclip = 3\nreserve = 2\nreload_ms = 500\n";

fn world(content: &Arc<Content>, seats: &[&str]) -> World {
    World::new(content.clone(), &seats.iter().map(|words| settings(words)).collect::<Vec<_>>(), 1, 1).unwrap()
}

fn order(held: Buttons, pressed: Buttons, aim: Vec2) -> Command {
    Command { held, pressed, aim, present: true, ..Command::default() }
}

/// Steps the world with one command for every hero, which presses only in the first tick, and returns the events.
fn run(world: &mut World, ticks: u32, mut command: Command) -> Vec<Event> {
    let mut events = Vec::new();
    for _ in 0..ticks {
        world.step(world.tick + 1, &vec![command; world.heroes.len()]);
        events.extend(&world.events);
        command.pressed = Buttons::NONE;
    }
    events
}

fn idle() -> Command {
    order(Buttons::NONE, Buttons::NONE, Vec2::ZERO)
}

fn marker_a() -> Vec2 {
    centre_of((32, 11))
}

#[test]
fn a_hero_runs_at_210_px_a_second() {
    let mut world = world(&content(&field(""), ""), &[""]);
    let running = order(Buttons::RIGHT, Buttons::NONE, Vec2::ZERO);
    run(&mut world, 10, running);
    let before = world.heroes[0].body.pos.x;
    run(&mut world, 60, running);
    assert_eq!(world.heroes[0].body.pos.x - before, px(210));
}

#[test]
fn a_hero_jumps_up_through_a_platform_and_drops_back_through_it() {
    let mut world = world(&content(&field(""), ""), &[""]);
    run(&mut world, 60, order(Buttons::NONE, Buttons::JUMP, Vec2::ZERO));
    assert_eq!(world.heroes[0].body.pos.y, 10 * TILE);
    run(&mut world, 5, order(Buttons::CROUCH, Buttons::NONE, Vec2::ZERO));
    assert!(world.heroes[0].body.rect().half.y < px(8));
    run(&mut world, 60, order(Buttons::CROUCH, Buttons::JUMP, Vec2::ZERO));
    assert_eq!(world.heroes[0].body.pos.y, 13 * TILE);
}

#[test]
fn no_projectile_passes_through_a_target_at_any_speed() {
    let thin = foe(&format!("health = 999; damage = 0; {STILL}")).replace("[24, 24]", "[2, 24]");
    for speed in (0..40).map(|step| (60.0 * 1.21_f64.powi(step)).min(100_000.0) as u32) {
        let mut world = world(
            &content(&foe_at('a'), &format!("{thin}\n{GUN}size_px = 1\nspeed_px_s = {speed}")),
            &["weapons=gun"],
        );
        run(&mut world, 300, order(Buttons::NONE, Buttons::FIRE, marker_a()));
        assert_eq!(world.enemies[0].health, 999 - 7, "at {speed} px/s");
    }
}

#[test]
fn a_projectile_stops_at_the_first_thing_in_its_way() {
    let catalogue =
        format!("{}\n{GUN}speed_px_s = 100000", foe(&format!("health = 99; damage = 0; {STILL}")));
    let mut world = world(&content(&foe_at('a').replace(".a", "#a"), &catalogue), &["weapons=gun"]);
    world.heroes[0].body.pos.x = marker_a().x + px(100);
    run(&mut world, 5, order(Buttons::NONE, Buttons::FIRE, marker_a()));
    assert_eq!(world.ledger.shots[0].impact, Some(Impact::Body));
    world.heroes[0].body.pos.x = marker_a().x - px(100);
    run(&mut world, 10, order(Buttons::NONE, Buttons::FIRE, marker_a()));
    assert_eq!(world.ledger.shots[1].impact, Some(Impact::Wall));
}

#[test]
fn holding_fire_keeps_to_the_interval_the_clip_the_reload_and_the_reserve() {
    let level = field("[boss]\nenemy = 'foe'\nat = 'B'").replacen("...\n", "..B\n", 1);
    let mut world = world(
        &content(
            &level,
            &format!("{}\n{GUN}speed_px_s = 900", foe(&format!("health = 1; damage = 0; {STILL}"))),
        ),
        &[""],
    );
    let gun = world.content.weapons.len() as u8 - 1;
    run(&mut world, 200, Command { weapon: gun, ..order(Buttons::FIRE, Buttons::SWITCH, marker_a()) });
    // Six ticks apart. The reload starts in the tick after the clip empties, and takes thirty.
    assert_eq!(world.ledger.shots.iter().map(|shot| shot.tick).collect::<Vec<_>>(), [1, 7, 13, 45, 51]);
}

#[test]
fn sustained_fire_widens_the_spread_and_rest_narrows_it_again() {
    let mut world = world(&content(&field(""), ""), &[""]);
    let spread = |world: &World| world.heroes[0].arms.spread(&world.content.weapons[0]);
    let rested = spread(&world);
    run(&mut world, 120, order(Buttons::FIRE, Buttons::NONE, marker_a()));
    assert!(spread(&world) > 3 * rested);
    run(&mut world, 120, idle());
    assert_eq!(spread(&world), rested);
}

#[test]
fn a_scoped_shot_hits_at_once_through_walls_and_only_under_its_point() {
    let content =
        content(&foe_at('a').replace("...a", "#..a"), &foe(&format!("health = 999; damage = 0; {STILL}")));
    let impact = |aim: Vec2, from_x: i32| {
        let mut world = world(&content, &["weapons=awp"]);
        world.heroes[0].body.pos.x = from_x;
        run(&mut world, 1, order(Buttons::SCOPE, Buttons::FIRE, aim));
        world.ledger.shots[0].impact.unwrap()
    };
    assert_eq!(impact(marker_a() + Vec2::from_px(12, 0), 20 * TILE), Impact::Body);
    assert_eq!(impact(marker_a() + Vec2::from_px(13, 0), 20 * TILE), Impact::Nothing);
    assert_eq!(impact(marker_a(), marker_a().x + px(645)), Impact::Nothing);
}

#[test]
fn a_grenade_falls_and_its_blast_hurts_all_in_reach_but_counts_as_one_hit() {
    let pair = foe_at('a') + "count = 2\nevery_ms = 0";
    let mut world =
        world(&content(&pair, &foe(&format!("health = 999; damage = 0; {STILL}"))), &["weapons=grenade"]);
    world.heroes[0].body.pos.x = marker_a().x - px(60);
    let events = run(&mut world, 60, order(Buttons::NONE, Buttons::FIRE, marker_a()));
    let Event::Fired { flight, .. } = events[0] else { panic!("{events:?}") };
    assert!(flight.at(480).y - flight.at(240).y > flight.at(240).y - flight.at(0).y + px(10));
    let damage = world.content.weapons[2].damage;
    assert_eq!(world.enemies.iter().map(|enemy| enemy.health).collect::<Vec<_>>(), [999 - damage; 2]);
    assert_eq!(world.ledger.shots.len(), 1);
}

#[test]
fn each_movement_has_its_own_shape() {
    let path = |movement: &str| {
        let keys = format!(
            "health = 1; damage = 0; movement = '{movement}'; speed_px_s = 60; swing_px = 32; period_ms = 1000"
        );
        let mut world = world(&content(&foe_at('b'), &foe(&keys)), &[""]);
        let mut step = || {
            run(&mut world, 1, idle());
            world.enemies[0].rect.centre - centre_of((32, 5))
        };
        (0..=60).map(|_| step()).collect::<Vec<_>>()
    };
    let (quarter, whole) = (15, 60);
    assert_eq!(
        [path("straight")[quarter], path("straight")[whole]],
        [Vec2::from_px(-15, 0), Vec2::from_px(-60, 0)]
    );
    assert_eq!([path("up-down")[quarter], path("up-down")[whole]], [Vec2::from_px(0, 32), Vec2::ZERO]);
    assert_eq!([path("sine")[quarter], path("sine")[whole]], [Vec2::from_px(-15, 32), Vec2::from_px(-60, 0)]);
    assert_eq!(path("spring")[whole], Vec2::from_px(-60, 0));
    assert!(path("spring").windows(2).any(|pair| pair[1].x > pair[0].x), "a loop doubles back");
    let chased = path("chase")[whole];
    assert!(
        chased.x < -px(30) && chased.y > px(15),
        "toward the hero, who is below and to the left: {chased:?}"
    );
}

#[test]
fn the_attacks_are_one_fast_bullet_and_two_slow_ones() {
    let volley = |attack: &str| {
        let keys = format!("health = 1; damage = 9; {STILL}; attack = '{attack}'; attack_every_ms = 4000");
        let mut world = world(&content(&foe_at('a'), &foe(&keys)), &[""]);
        let fired = run(&mut world, 300, idle()).into_iter().filter_map(|event| {
            if let Event::Fired { flight, .. } = event { Some(flight.missile) } else { None }
        });
        (fired.collect::<Vec<_>>(), world.heroes[0].health)
    };
    assert_eq!(volley("none"), (vec![], 100));
    assert_eq!(volley("fast"), (vec![Missile::Fast], 91));
    assert_eq!(volley("double").0, [Missile::Slow; 2]);
}

#[test]
fn two_heroes_double_an_enemys_health_and_damage() {
    let content =
        content(&foe_at('a'), &foe("health = 30; damage = 9; movement = 'chase'; speed_px_s = 120"));
    let first_blood = |seats: &[&str]| {
        let mut world = world(&content, seats);
        while world.heroes[0].health == 100 {
            run(&mut world, 1, idle());
        }
        (world.enemies[0].health, 100 - world.heroes[0].health)
    };
    assert_eq!([first_blood(&[""]), first_blood(&["", ""])], [(30, 9), (60, 18)]);
}

#[test]
fn weak_points_take_five_times_the_damage_and_break_and_the_boss_calls_minions_until_it_dies() {
    let boss =
        foe(&format!("health = 1000; damage = 0; {STILL}; minions = ['target']; minion_every_ms = 500"));
    let catalogue = format!(
        "{boss}\nweak_point = [{{ at_px = [-12, 0], size_px = [8, 8], health = 35 }}]\n{GUN}speed_px_s = 900\nscope = true"
    );
    let mut world = world(
        &content(&field("[boss]\nenemy = 'foe'").replace(".a", ".B"), &catalogue),
        &["weapons=gun duration_s=600"],
    );
    let at_weak_point = order(Buttons::SCOPE, Buttons::FIRE, marker_a() - Vec2::from_px(10, 0));
    run(&mut world, 10, at_weak_point);
    assert_eq!((world.enemies[0].health, world.enemies[1].health), (1000 - 35, 0));
    run(&mut world, 60, at_weak_point);
    assert_eq!(world.enemies[0].health, 1000 - 35 - 7, "a broken weak point is only body");
    assert_eq!(world.enemies.len(), 2 + 2);
    while world.outcome.is_none() {
        run(&mut world, 1, at_weak_point);
    }
    assert_eq!((world.outcome, world.progress), (Some(Outcome::Completed), 1000));
}

#[test]
fn a_fall_kills_and_the_hero_returns_on_safe_ground_near_the_pit_until_its_lives_run_out() {
    let level = field("[boss]\nenemy = 'foe'\nat = 'B'")
        .replacen("...\n", "..B\n", 1)
        .replace(&"#".repeat(200), &format!("{}{}{}", "#".repeat(60), ".".repeat(30), "#".repeat(110)));
    let mut world = world(&content(&level, &foe(&format!("health = 1; damage = 0; {STILL}"))), &["lives=2"]);
    let running = order(Buttons::RIGHT, Buttons::NONE, Vec2::ZERO);
    while world.heroes[0].life == 0 {
        run(&mut world, 1, running);
    }
    assert_eq!(world.heroes[0].body.pos.y, 13 * TILE);
    assert!((52 * TILE..58 * TILE).contains(&world.heroes[0].body.pos.x));
    run(&mut world, 90, running);
    assert_eq!((world.outcome, world.heroes[0].tally.falls), (Some(Outcome::GameOver), 2));
}

#[test]
fn a_new_life_is_protected_until_a_second_after_its_first_input_and_four_seconds_at_most() {
    let content = content(&field(""), "");
    let protected_for = |first_input: u32| {
        let mut world = world(&content, &[""]);
        while !world.heroes[0].vulnerable() {
            let present = world.tick + 1 >= first_input;
            run(&mut world, 1, Command { present, ..idle() });
        }
        world.tick
    };
    assert_eq!([protected_for(1), protected_for(50), protected_for(1000)], [61, 110, 240]);
}
