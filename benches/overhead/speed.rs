//! How fast `classic` is simulated with two bots and recording on, and where the time goes.

use std::time::{Duration, Instant};

use snapback_lab::simulation::Simulation;
use snapback_lab::virtual_time::Stopwatch;
use snapback_records::Store;
use snapback_shared::time::SECOND;

const SESSIONS: u32 = 8;

/// Simulated seconds for each second of the wall clock.
fn rate(simulation: &Simulation, jobs: u32) -> f64 {
    let (folder, start) = (tempfile::tempdir().expect("there is a temporary folder"), Instant::now());
    let play = |index| {
        simulation.run(folder.path(), index, &|| false, &|| {}).expect("the session is played").unwrap_or(0)
    };
    let simulated: i64 = std::thread::scope(|scope| {
        let job = |first: u32| {
            scope.spawn(move || (first..=SESSIONS * jobs).step_by(jobs as usize).map(play).sum::<i64>())
        };
        (1..=jobs).map(job).collect::<Vec<_>>().into_iter().map(|job| job.join().expect("the job ends")).sum()
    });
    simulated as f64 / SECOND as f64 / start.elapsed().as_secs_f64()
}

pub(crate) fn run() {
    let simulation = Simulation::new(super::built_in("classic"), false);
    let [one, two] = [1, 2].map(|jobs| rate(&simulation, jobs));
    println!("one job:  {one:.0} simulated seconds a second");
    println!("two jobs: {two:.0}, which is {:.2} times that", two / one);

    let (folder, mut lab) = (tempfile::tempdir().expect("there is a temporary folder"), simulation.lab(1));
    let mut store = Store::create(folder.path(), &simulation.header(1), &super::built_in("classic"))
        .expect("the file is made");
    lab.stopwatch = Some(Stopwatch::default());
    let (start, mut writing) = (Instant::now(), Duration::ZERO);
    let write = |entries: Vec<_>| {
        let start = Instant::now();
        store.write(&entries).map(|()| writing += start.elapsed())
    };
    lab.run_until(|_| false, write).expect("the file is written");
    let whole = start.elapsed();
    let Stopwatch { server, clients, players } = lab.stopwatch.unwrap_or_default();
    let parts = [
        ("server: world, snapshots, laminar, links and measures", server),
        ("clients: laminar, snapshots, prediction and inputs", clients),
        ("bots, with the views that they look at", players),
        ("writing the record", writing),
        ("the virtual clock, and this stopwatch", whole - server - clients - players - writing),
    ];
    for (name, time) in parts {
        println!("  {:4.1}%  {name}", 100.0 * time.div_duration_f64(whole));
    }
}
