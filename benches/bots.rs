//! How bots fare over many seeds, and what they cost: `cargo bench --bench bots [-- SEEDS]`.

#[path = "../tests/support/bot_rounds.rs"]
pub mod bot_rounds;

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use snapback_shared::client::{Client, Player};
use snapback_shared::content::Content;
use snapback_shared::time::Micros;

use bot_rounds::{AWKWARD, LEVELS, PREDICTIONS, Shots, Trials, bots, content, finish, lab};

const WEAPONS: [&str; 4] = ["ak47", "awp_scoped", "awp_unscoped", "grenade"];

/// Adds up a player's frames and the time that they take.
struct Timed {
    player: Box<dyn Player>,
    total: Rc<Cell<(u32, Duration)>>,
}

impl Player for Timed {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        let start = Instant::now();
        let (frames, spent) = self.total.get();
        let next = self.player.frame(now, client);
        self.total.set((frames + 1, spent + start.elapsed()));
        next
    }
}

fn play_levels(content: &Arc<Content>, seeds: u64) {
    println!("{seeds} seeds a row. Means for one seat; under each weapon, its shots and the share that hit.");
    print!("{:<44}{:>5}{:>7}{:>8}{:>7}", "", "won", "time", "deaths", "falls");
    for weapon in WEAPONS {
        print!("{weapon:>14}");
    }
    println!();
    let pairs = ["", "bot_skill=0", "bot_skill=100", "bot_bravery=0", "bot_bravery=100", "latency_ms=400"];
    for level in LEVELS {
        for (players, settings) in pairs.map(|settings| (2, settings)).into_iter().chain([(1, "")]) {
            let trials = Trials::play(content, &format!("level={level} {settings}"), players, seeds);
            let [time, deaths, falls] = ["played_s", "deaths", "falls"].map(|key| trials.mean(key));
            let name = format!("{level} {} {settings}", if players == 1 { "alone" } else { "pair" });
            print!("{name:<44}{:>4}%{time:>5.0} s{deaths:>8.2}{falls:>7.2}", trials.won_pct());
            for Shots { count, hit_pct } in WEAPONS.map(|weapon| trials.shots(weapon)) {
                print!("{:>9.1}{hit_pct:>4.0}%", f64::from(count) / (players * seeds) as f64);
            }
            println!();
        }
    }
}

fn play_awkward_maps(content: &Arc<Content>, seeds: u64) {
    print!("\nAwkward maps, alone: the share finished within 120 s, and the mean time.\n{:<44}", "");
    for (map, _) in AWKWARD {
        print!("{map:>11}");
    }
    println!();
    let lagged =
        [200, 800].into_iter().flat_map(|ms| PREDICTIONS.map(|mode| format!("latency_ms={ms} {mode}")));
    let others = ["latency_ms=0", "latency_ms=400 jitter_ms=50 loss_pct=10", "fps=15", "update_hz=5"];
    for link in others.map(String::from).into_iter().chain(lagged) {
        print!("{link:<44}");
        for (map, _) in AWKWARD {
            let trials = Trials::play(content, &format!("level={map} {link}"), 1, seeds);
            print!("{:>4}%{:>4.0} s", trials.won_pct(), trials.mean("played_s"));
        }
        println!();
    }
}

fn time_frames(content: &Arc<Content>) {
    let total = Rc::new(Cell::new((0, Duration::ZERO)));
    for seed in 0..5 {
        let timed = |player| Box::new(Timed { player, total: total.clone() }) as Box<dyn Player>;
        finish(lab(content, "latency_ms=200", seed, bots(2, seed).into_iter().map(timed).collect()));
    }
    let (frames, spent) = total.get();
    println!("\nA bot's frame, with the client's work for its view: {:.2?}", spent / frames);
}

fn time_routes() {
    // As many tiles as a map can have, with a ledge in every other column of every third row.
    let band = format!("{0}\n{0}\n{1}\n", ".".repeat(1000), "=.".repeat(500));
    let content =
        content(&[("largest", &format!("map = '''\nS{}\n{}'''", ".".repeat(999), band.repeat(33)))]);
    for name in LEVELS.into_iter().chain(["largest"]) {
        let start = Instant::now();
        let spots = content.levels[content.level_named(name).unwrap()].routes().spots.len();
        println!("Routes of {name}: {spots} spots in {:.1?}", start.elapsed());
    }
}

fn main() {
    let seeds = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(50).max(1);
    let content = content(&[]);
    play_levels(&content, seeds);
    play_awkward_maps(&content, seeds);
    time_frames(&content);
    time_routes();
}
