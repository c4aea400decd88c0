//! Resident memory through a session ten times the usual length, with the server and both bots in this process.

use std::cell::RefCell;

use snapback_lab::simulation::Simulation;
use snapback_study::plan::Plan;

fn resident_mb() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kb: f64 = status
        .lines()
        .find_map(|line| line.strip_prefix("VmRSS:"))?
        .trim()
        .strip_suffix(" kB")?
        .parse()
        .ok()?;
    Some(kb / 1024.0)
}

pub(crate) fn run() {
    let simulation = Simulation::new(Plan { repeat: 10, ..super::built_in("classic") }, true);
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let readings = RefCell::new(Vec::new());
    simulation
        .run(folder.path(), 1, &|| false, &|| readings.borrow_mut().extend(resident_mb()))
        .expect("the session is played");
    let tens: Vec<String> = readings
        .take()
        .chunks(10)
        .map(|rounds| format!("{:.1}", rounds.iter().copied().fold(0.0, f64::max)))
        .collect();
    println!("the most MB in each ten rounds, where the system tells: {}", tens.join(" "));
}
