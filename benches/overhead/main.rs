//! What Snapback itself costs: `cargo bench --bench overhead [-- PART...]`, on an otherwise quiet machine.

mod bandwidth;
mod encryption;
mod link;
mod live;
mod memory;
mod speed;
mod status;
mod storage;

use std::sync::atomic::{AtomicBool, Ordering};

use snapback::builtin;
use snapback_shared::time::{Micros, as_ms, percentile};
use snapback_study::plan::{Overrides, Plan};

const PARTS: [(&str, fn()); 13] = [
    ("link", link::run),
    ("pair", live::pair),
    ("busy", live::busy),
    ("classic", live::classic),
    ("crowd", live::crowd),
    ("idle", live::idle),
    ("status", status::run),
    ("bandwidth", bandwidth::run),
    ("encryption", encryption::run),
    ("speed", speed::run),
    ("memory", memory::run),
    ("folder", storage::folder),
    ("steps", storage::steps),
];

/// A plan from its text, with the built-in content.
fn plan(text: &str) -> Plan {
    Plan::parse("benchmark", text, None, builtin::sources(), &Overrides::default())
        .expect("the plan is right")
}

fn built_in(name: &str) -> Plan {
    Plan::load(name, builtin::sources(), &Overrides::default()).expect("the plan is built in")
}

/// The least, the median, the 99th percentile and the most, in ms.
fn spread(times: &mut [Micros]) -> String {
    let [least, median, high, most] =
        [0, 50, 99, 100].map(|pct| percentile(times, pct).map_or(f64::NAN, as_ms));
    format!("min {least:.3}  p50 {median:.3}  p99 {high:.3}  max {most:.3} ms")
}

fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// Does `work` while so many threads spin.
fn beside_busy_cores<T>(busy: usize, work: impl FnOnce() -> T) -> T {
    let done = AtomicBool::new(false);
    std::thread::scope(|scope| {
        for _ in 0..busy {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let result = work();
        done.store(true, Ordering::Relaxed);
        result
    })
}

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    if let Some(stray) = wanted.iter().find(|word| PARTS.iter().all(|part| part.0 != *word)) {
        return eprintln!(
            "there is no part `{stray}`; the parts are {}",
            PARTS.map(|part| part.0).join(", ")
        );
    }
    for (name, run) in
        PARTS.into_iter().filter(|part| wanted.is_empty() || wanted.iter().any(|word| word == part.0))
    {
        println!("\n== {name}");
        run();
    }
}
