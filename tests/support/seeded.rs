//! What the seeded tests share: the loop over seeds, dice, light content, and settings drawn from the table.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::LazyLock;

use snapback::builtin;
use snapback_shared::content::{Content, Source};
use snapback_shared::random::Stream;
use snapback_shared::settings::{Domain, SETTINGS, Setting, Settings};

/// Runs `trial` for the first `count` seeds, or for those in `SNAPBACK_SEEDS`: one, or a range such as `0..10000`.
/// It goes on after a failure, and names every seed that failed.
pub fn each_seed(count: u64, mut trial: impl FnMut(u64)) {
    let number = |text: &str| text.parse::<u64>().expect("SNAPBACK_SEEDS is a seed, or FIRST..END");
    let seeds = std::env::var("SNAPBACK_SEEDS").map_or(0..count, |text| match text.split_once("..") {
        Some((first, end)) => number(first)..number(end),
        None => number(&text)..number(&text) + 1,
    });
    let fails = |seed: &u64| {
        let outcome = catch_unwind(AssertUnwindSafe(|| trial(*seed)));
        outcome.inspect_err(|_| eprintln!("repeat that with SNAPBACK_SEEDS={seed}")).is_err()
    };
    let failed: Vec<u64> = seeds.clone().filter(fails).collect();
    assert!(failed.is_empty(), "{} of the seeds {seeds:?} failed: {failed:?}", failed.len());
}

/// Ways to choose at random.
pub trait Dice {
    fn one_in(&mut self, count: u32) -> bool;
    fn index(&mut self, length: usize) -> usize;

    fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.index(items.len())].clone()
    }
}

impl Dice for Stream {
    fn one_in(&mut self, count: u32) -> bool {
        self.below(count) == 0
    }

    fn index(&mut self, length: usize) -> usize {
        self.below(length as u32) as usize
    }
}

/// The built-in content with each sprite cut down to one pixel, since reading the art would take most of a trial.
pub static LIGHT: LazyLock<Content> = LazyLock::new(|| {
    let Content { mut sources, sprites, .. } = Content::read(builtin::sources()).unwrap();
    let dots: String = sprites.iter().map(|sprite| format!("{}.frames = ['.']\n", sprite.name)).collect();
    sources.retain(|source| !source.file.starts_with("sprites/"));
    sources.push(Source { file: "dots.toml".into(), text: format!("[palette]\n[sprite]\n{dots}") });
    sources.push(Source { file: "astray.rhai".into(), text: ASTRAY.into() });
    Content::read(sources).unwrap()
});

/// A technique with the hooks that the built-in ones lack.
const ASTRAY: &str = "
    fn own_hero(frame) { (frame.hero.pos + frame.received.pos) / 2 }
    fn other(frame, entity) { entity.pos + entity.vel * (frame.age_ms / 1000.0) }
    fn aim(frame) { if frame.others.is_empty() { frame.aim } else { frame.others[0].pos } }
";

/// Any value that a setting takes. Numbers are often small, and now and then at an end of their range.
fn value(dice: &mut Stream, setting: &Setting) -> String {
    let names: Vec<&str> = match ((setting.domain)(), setting.key) {
        (Domain::Number(range), _) => {
            let share = if dice.one_in(6) { f64::from(dice.below(2)) } else { dice.unit().powi(4) };
            return (range.start() + share * (range.end() - range.start())).round().to_string();
        }
        (Domain::Words(words), _) => words,
        (_, "level") => LIGHT.levels.iter().map(|level| level.name.as_str()).collect(),
        (_, "weapons") => LIGHT.weapons.iter().map(|weapon| weapon.name.as_str()).collect(),
        (_, "watch") => LIGHT.tracks.iter().map(|track| track.name.as_str()).chain(["none"]).collect(),
        (_, "technique") => LIGHT.techniques.iter().map(|technique| technique.name.as_str()).collect(),
        (_, "script") => vec!["none"],
        (_, "trace") => vec!["trace.txt"],
        (_, "frame_trace") => vec!["frames.csv"],
        (_, key) => panic!("list the names that `{key}` takes"),
    };
    dice.pick(&names).into()
}

/// A relay's padding cannot change, so `check` refuses `adaptive-delay` there when it tries it.
fn can_be_played(settings: &Settings, players: usize) -> bool {
    LIGHT.admits(settings, players).is_ok()
        && !(settings.netcode.is_relayed() && settings.technique == "adaptive-delay")
}

/// Adds random values of the `wanted` settings to `pairs`, as far as a round of `players` can have them together.
pub fn draw_settings(
    dice: &mut Stream,
    pairs: &mut Vec<(String, String)>,
    players: usize,
    wanted: impl Fn(&Setting) -> bool,
) {
    let rarity = dice.pick(&[2, 4, 12]);
    for setting in SETTINGS.iter().filter(|setting| wanted(setting)) {
        if dice.one_in(rarity) && pairs.iter().all(|pair| pair.0 != setting.key) {
            pairs.push((setting.key.into(), value(dice, setting)));
            if !Settings::resolve(pairs).is_ok_and(|settings| can_be_played(&settings, players)) {
                pairs.pop();
            }
        }
    }
}
