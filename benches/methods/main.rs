//! What bots make of the three further methods: `cargo bench --bench methods [-- SESSIONS]`. All of it runs in
//! virtual time, so the figures are the same on every machine.

mod traffic;

use std::collections::BTreeMap;
use std::sync::Arc;

use snapback::builtin;
use snapback_analysis::learn::Recordings;
use snapback_lab::simulation::Simulation;
use snapback_shared::content::{Content, Source};
use snapback_shared::settings::Settings;
use snapback_study::entries::Entry;
use snapback_study::measures::{MEASURES, Measures};
use snapback_study::plan::{Overrides, Plan};

/// Not the seed from which the built-in paths were learned.
const UNSEEN_SEED: u64 = 1000;

/// Every seat's measures in one condition.
#[derive(Clone, Default)]
struct Cell(Vec<Measures>);

impl Cell {
    fn mean(&self, key: &str) -> f64 {
        let measure = MEASURES.iter().find(|measure| measure.key == key).unwrap();
        let values: Vec<f64> = self.0.iter().filter_map(measure.get).collect();
        values.iter().sum::<f64>() / values.len() as f64
    }

    fn per_second(&self, key: &str) -> f64 {
        self.mean(key) / self.mean("played_s")
    }
}

fn built_in(name: &str) -> Plan {
    Plan::load(name, builtin::sources(), &Overrides::default()).unwrap()
}

/// A cell for each of the plan's conditions, in its order.
fn simulate(plan: &Plan, sessions: u32) -> Vec<Cell> {
    let simulation = Simulation::new(plan.clone(), false);
    let mut cells = vec![Cell::default(); plan.conditions.len()];
    for index in 1..=sessions {
        let mut attempts = BTreeMap::new();
        for entry in simulation.lab(index).collect() {
            match entry {
                Entry::Ended(ended) => drop(attempts.insert(ended.id, ended.measures)),
                Entry::Logged(log) => attempts.get_mut(&log.id).unwrap()[log.seat].merge(&log.measures),
                _ => {}
            }
        }
        let schedule = simulation.header(index).schedule;
        assert_eq!(attempts.len(), schedule.len(), "a round was interrupted");
        for (slot, seats) in schedule.iter().zip(attempts.into_values()).filter(|(slot, _)| !slot.practice) {
            cells[slot.condition as usize - 1].0.extend(seats);
        }
    }
    cells
}

fn crowd(sessions: u32) {
    let plan = built_in("crowd");
    let cells = simulate(&plan, sessions);
    println!("The plan `crowd`, {sessions} sessions. Means for one seat.");
    println!("{:<10}{:>10}{:>10}{:>12}{:>10}", "", "bytes/s", "of full", "updates/s", "error px");
    for (condition, cell) in plan.conditions.iter().zip(&cells) {
        let (policy, bytes) = (condition[0].updates.to_string(), cell.per_second("bytes_down"));
        let share = bytes / cells[0].per_second("bytes_down");
        let (updates, error) = (cell.per_second("entity_updates"), cell.mean("others_error_px"));
        println!("{policy:<10}{bytes:>10.0}{share:>10.3}{updates:>12.0}{error:>10.2}");
    }
}

fn crowd_traffic() {
    let plan = built_in("crowd");
    println!("\nOne further round of each, read off the wire. Bytes a second for one seat.");
    println!(
        "{:<10}{}",
        "",
        ["all", "headers", "own hero", "events", "others"].map(|it| format!("{it:>10}")).concat()
    );
    for condition in &plan.conditions {
        let bits = traffic::of_round(&plan, condition.clone());
        let seat_seconds = condition.len() as f64 * f64::from(condition[0].duration_s);
        let parts = [bits.all, bits.headers(), bits.own, bits.events, bits.others];
        let parts = parts.map(|bits| format!("{:>10.0}", bits as f64 / 8.0 / seat_seconds));
        println!("{:<10}{}", condition[0].updates.to_string(), parts.concat());
    }
}

/// A content file with the tracks `run1`, `run2` and so on, each of another bot's three laps.
fn unseen_runs(runs: u32) -> Source {
    let text = format!("players = 1\nseed = {UNSEEN_SEED}\n[defaults]\nlevel = 'circuit'");
    let plan = Plan::parse("laps", &text, None, builtin::sources(), &Overrides::default()).unwrap();
    let (simulation, folder) = (Simulation::new(plan, true), tempfile::tempdir().unwrap());
    let track = |index| {
        simulation.run(folder.path(), index, &|| false, &|| {}).unwrap();
        let file = simulation.path(folder.path(), index).unwrap();
        Recordings::read(&[file], "circuit").unwrap().track(&format!("run{index}")).unwrap()
    };
    Source { file: "runs.toml".into(), text: (1..=runs).map(track).collect() }
}

fn models(runs: u32) {
    let mut sources = builtin::sources();
    sources.push(unseen_runs(runs));
    let content = Arc::new(Content::read(sources).unwrap());
    let clip = |policy: &str, key: &str, threshold: f64| {
        let round = |run| {
            let words =
                format!("level=circuit watch=run{run} updates={policy} threshold_px=0 {key}={threshold}");
            let pairs = words.split(' ').filter_map(|word| word.split_once('='));
            let pairs: Vec<_> = pairs.map(|(key, value)| (key.into(), value.into())).collect();
            vec![Settings::resolve(&pairs).unwrap()]
        };
        let cells = simulate(&Plan::of_rounds("models", (1..=runs).map(round).collect(), content.clone()), 1);
        Cell(cells.into_iter().flat_map(|cell| cell.0).collect())
    };
    println!("\nThree laps by each of {runs} bots that the paths were not learned from, on a perfect link.");
    println!("{:<22}{:>22}{:>22}", "", "dead-reckoning", "hybrid-strategy");
    println!("{:<22}{}", "", format!("{:>12}{:>10}", "updates/s", "error px").repeat(2));
    let spatial = [4.0, 8.0, 15.0, 21.0, 26.0].map(|threshold| ("threshold_px", threshold));
    for (key, threshold) in spatial.into_iter().chain([2.5, 7.5, 17.5].map(|limit| ("threshold_px_s", limit)))
    {
        print!("{:<22}", format!("{key}={threshold}"));
        for cell in ["dead-reckoning", "hybrid-strategy"].map(|policy| clip(policy, key, threshold)) {
            print!("{:>12.2}{:>10.2}", cell.per_second("entity_updates"), cell.mean("others_error_px"));
        }
        println!();
    }
}

fn ranges(sessions: u32) {
    const ACTIONS: [&str; 4] = ["punch", "handshake", "rps", "wave"];
    let plan = built_in("ranges");
    println!(
        "\nThe plan `ranges`, {sessions} sessions. The share of attempts accepted, and a round's mean length."
    );
    println!("{:<10}{}{:>10}", "latency", ACTIONS.map(|action| format!("{action:>11}")).concat(), "length");
    for (condition, cell) in plan.conditions.iter().zip(simulate(&plan, sessions)) {
        let share =
            |action| cell.mean(&format!("accepted_{action}")) / cell.mean(&format!("attempts_{action}"));
        let shares = ACTIONS.map(|action| format!("{:>10.0}%", 100.0 * share(action))).concat();
        println!("{:>4} ms   {shares}{:>8.0} s", condition[0].latency_ms, cell.mean("played_s"));
    }
}

fn main() {
    let sessions = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(20u32).clamp(1, 60);
    println!("All of this is bot data.\n");
    crowd(sessions.div_ceil(10));
    crowd_traffic();
    models(sessions);
    ranges(sessions);
}
