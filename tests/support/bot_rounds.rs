//! Single rounds of bots in virtual time, on the built-in levels and on awkward ones. The tests of the bots and
//! their benchmark share them.

use std::sync::Arc;

use snapback::builtin;
use snapback_bots::Bot;
use snapback_lab::virtual_time::Lab;
use snapback_shared::client::Player;
use snapback_shared::content::{Content, Source};
use snapback_shared::random::derive;
use snapback_shared::settings::Settings;
use snapback_shared::sim::Outcome;
use snapback_study::entries::{Ended, Entry};
use snapback_study::measures::MEASURES;
use snapback_study::plan::Plan;

/// The built-in levels that end in a boss.
pub const LEVELS: [&str; 2] = ["scrapyard", "foundry"];
/// Small maps that each need something other than running to the right.
pub const AWKWARD: [(&str, &str); 6] = [
    ("crawl", include_str!("maps/crawl.txt")),
    ("drops", include_str!("maps/drops.txt")),
    ("backtrack", include_str!("maps/backtrack.txt")),
    ("chimney", include_str!("maps/chimney.txt")),
    ("overhang", include_str!("maps/overhang.txt")),
    ("pillars", include_str!("maps/pillars.txt")),
];
/// Every mode of prediction, and the published snap rule, which leaves the hero offset.
pub const PREDICTIONS: [&str; 6] = [
    "prediction=off",
    "prediction=snap",
    "prediction=snap settle=false",
    "prediction=reconcile",
    "prediction=smooth",
    "prediction=adaptive",
];

/// The built-in content, the awkward maps with a harmless boss, and these files.
pub fn content(files: &[(&str, &str)]) -> Arc<Content> {
    let level = |map| format!("map = '''\n{map}'''\n[boss]\nenemy = 'target'\nat = 'z'");
    let maps = AWKWARD.iter().map(|(name, map)| (*name, level(map)));
    let own = maps.chain(files.iter().map(|(name, text)| (*name, text.to_string())));
    let own = own.map(|(name, text)| Source { file: format!("{name}.toml"), text });
    Arc::new(Content::read(builtin::sources().into_iter().chain(own).collect()).unwrap())
}

/// The bots of one session.
pub fn bots(count: u64, seed: u64) -> Vec<Box<dyn Player>> {
    (0..count).map(|seat| Box::new(Bot::new(derive(seed, "bot", seat))) as Box<dyn Player>).collect()
}

/// A session of one round under settings written as `KEY=VALUE KEY=VALUE`. The seed also picks the waves.
pub fn lab(content: &Arc<Content>, settings: &str, seed: u64, players: Vec<Box<dyn Player>>) -> Lab {
    let pairs = settings.split_whitespace().map(|pair| pair.split_once('=').unwrap());
    let pairs: Vec<_> =
        pairs.chain([("countdown_s", "0")]).map(|(key, value)| (key.into(), value.into())).collect();
    let round = vec![Settings::resolve(&pairs).unwrap(); players.len()];
    Lab::of_bots(
        &Arc::new(Plan { seed, ..Plan::of_rounds("trial", vec![round], content.clone()) }),
        seed,
        players,
    )
}

/// Plays a lab's one round.
pub fn finish(mut lab: Lab) -> Ended {
    let ended = |entry| if let Entry::Ended(ended) = entry { Some(Ended::clone(&ended)) } else { None };
    lab.collect().into_iter().find_map(ended).unwrap()
}

/// How many shots were fired, and the percentage that hit.
pub struct Shots {
    pub count: u32,
    pub hit_pct: f64,
}

/// The rounds of several seeds.
pub struct Trials(pub Vec<Ended>);

impl Trials {
    pub fn play(content: &Arc<Content>, settings: &str, players: u64, seeds: u64) -> Self {
        Self((0..seeds).map(|seed| finish(lab(content, settings, seed, bots(players, seed)))).collect())
    }

    pub fn won_pct(&self) -> usize {
        100 * self.0.iter().filter(|round| round.outcome == Outcome::Completed).count() / self.0.len()
    }

    /// The mean of a measure over all seats.
    pub fn mean(&self, key: &str) -> f64 {
        let measure = MEASURES.iter().find(|measure| measure.key == key).unwrap();
        let values: Vec<f64> =
            self.0.iter().flat_map(|round| &round.measures).filter_map(measure.get).collect();
        values.iter().sum::<f64>() / values.len() as f64
    }

    /// The shots in the weapon columns whose names start like this.
    pub fn shots(&self, weapon: &str) -> Shots {
        let seats = self.0.iter().flat_map(|round| &round.measures);
        let marks = seats.flat_map(|seat| &seat.weapons).filter(|(name, _)| name.starts_with(weapon));
        let count: u32 = marks.clone().map(|(_, marks)| marks.shots).sum();
        let hits: u32 = marks.map(|(_, marks)| marks.hits).sum();
        Shots { count, hit_pct: 100.0 * f64::from(hits) / f64::from(count.max(1)) }
    }
}
