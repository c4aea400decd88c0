//! A world that is rolled back is the world that was never rolled back.

use std::sync::Arc;

use snapback_shared::client::netcode::worlds::Worlds;
use snapback_shared::client::view::Cue;
use snapback_shared::content::Content;
use snapback_shared::physics::command::{Buttons, Command};
use snapback_shared::physics::geometry::Vec2;
use snapback_shared::protocol::input::{COUNTER_WRAP, FIRES, Input, LABEL_WRAP};
use snapback_shared::protocol::input_log::{InputLog, Run};
use snapback_shared::random::Stream;
use snapback_shared::sim::World;
use snapback_shared::time::Tick;

use crate::rig::*;

/// How late the other seat's inputs come.
const LATE: Tick = 9;

fn world(content: &Arc<Content>, words: &str, seeds: (u64, u64)) -> World {
    let seat = settings(&format!("duration_s=60 netcode=rollback {words}"));
    World::new(content.clone(), &[seat.clone(), seat], seeds.0, seeds.1).unwrap()
}

/// Plays `world` straight through and, beside it, as seat 1's client does. `next` makes a seat's input from its last.
/// Returns how often that client rolled back, and all that it showed.
fn play_both_ways(
    mut world: World,
    ticks: Tick,
    mut next: impl FnMut(&World, usize, Input) -> Input,
) -> (Tick, Vec<Cue>) {
    let mut worlds = Worlds::new(world.clone(), 0);
    worlds.start_at(1);
    let mut logs = [InputLog::default(), InputLog::default()];
    let mut checksums = vec![world.state_checksum()];
    let (mut rollbacks, mut cues) = (0, Vec::new());
    for tick in 1..=ticks {
        for (seat, log) in logs.iter_mut().enumerate() {
            let life = (world.heroes[seat].life % LABEL_WRAP) as u8;
            log.push(Input { life, ..next(&world, seat, *log.at(tick)) });
        }
        let commands: Vec<Command> =
            logs.iter().zip(&world.heroes).map(|(log, hero)| log.command(tick, hero.life)).collect();
        world.step(tick, &commands);
        checksums.push(world.state_checksum());

        worlds.own_log().push(*logs[0].at(tick));
        let first = tick.saturating_sub(LATE);
        worlds.take(&Run { seat: 1, first, inputs: vec![*logs[1].at(first)] });
        let news = worlds.play_to(tick);
        assert_eq!(worlds.confirmed().state_checksum(), checksums[first as usize], "in tick {tick}");
        rollbacks += Tick::from(news.rolled_back == Some(LATE));
        cues.extend(news.cues.into_iter().map(|(_, cue)| cue));
    }
    (rollbacks, cues)
}

#[test]
fn rolling_back_in_every_tick_gives_the_same_checksums() {
    let content = content("", "");
    for level in ["scrapyard", "foundry", "duel", "arena", "circuit"] {
        let mut dice = Stream::new(1, level, 0);
        let restless = |world: &World, seat: usize, last: Input| {
            let mut input = last;
            if dice.below(12) == 0 {
                input.held = Buttons(dice.below(32) as u8).among(Buttons::HOLDABLE)
                    | Buttons::RIGHT.when(dice.below(2) == 0);
                let press = dice.below(4) as usize;
                input.presses[press] = (input.presses[press] + 1) % COUNTER_WRAP;
                input.weapon = dice.below(3) as u8;
            }
            let target = world
                .enemies
                .first()
                .map_or(world.heroes[1 - seat].body.rect().centre, |enemy| enemy.rect.centre);
            // No two aims in a row are alike, so every guess is wrong.
            let aim = Vec2::new(target.x, target.y / 2 * 2 + (world.played % 2) as i32);
            Input { aim, ..input }
        };
        let (rollbacks, cues) =
            play_both_ways(world(&content, &format!("level={level}"), (1, 2)), 3000, restless);
        assert_eq!(rollbacks, 3000 - LATE, "{level}");
        assert!(cues.len() > 100, "{level}");
    }
}

#[test]
fn a_shot_flashes_and_sounds_once_however_often_its_tick_is_played() {
    let clicking = |world: &World, seat: usize, mut last: Input| {
        if world.played % 30 == 5 + 10 * seat as Tick && world.played < 600 {
            last.presses[FIRES] += 1;
        }
        Input { aim: Vec2::from_px(900 + (world.played % 2) as i32, 100), ..last }
    };
    let (rollbacks, cues) =
        play_both_ways(world(&content(&field(""), ""), "weapons=ak47", (1, 2)), 700, clicking);
    let shots = |seat: usize| {
        cues.iter().filter(|cue| matches!(cue, Cue::Fired { by, .. } if *by == Some(seat))).count()
    };
    assert_eq!((rollbacks, shots(0), shots(1)), (700 - LATE, 20, 20));
}

#[test]
fn the_checksum_of_the_state_takes_in_the_random_streams_and_the_waves() {
    let content = content("", "");
    let [first, other_waves, other_spread] =
        [(1, 2), (3, 2), (1, 3)].map(|seeds| world(&content, "level=scrapyard", seeds));
    assert!(first.checksum() == other_waves.checksum() && first.checksum() == other_spread.checksum());
    assert_ne!(first.state_checksum(), other_waves.state_checksum());
    assert_ne!(first.state_checksum(), other_spread.state_checksum());
}
