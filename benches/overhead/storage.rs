//! What a server reads and writes, by Linux's own count: as its folder grows, and as one session's file does.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use snapback::serving::{Opened, Opening, StudyFolder};
use snapback_bots::Bot;
use snapback_lab::simulation::Simulation;
use snapback_lab::virtual_time::{CODE, Lab, identity};
use snapback_records::{Error, Index, Store};
use snapback_server::Pairing;
use snapback_shared::net::Machine;
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_study::entries::{Entry, Header};
use snapback_study::plan::Plan;

/// Bytes read, bytes written, and time.
#[derive(Clone, Copy, Default)]
struct Cost {
    read: u64,
    written: u64,
    time: Duration,
}

impl Cost {
    /// Does some work, and adds what this thread spent on it.
    fn add<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let counts = || {
            let text = std::fs::read_to_string("/proc/thread-self/io").expect("this is Linux");
            let count =
                |name: &str| text.lines().find_map(|line| line.strip_prefix(name)?.parse::<u64>().ok());
            (count("rchar: ").unwrap_or(0), count("wchar: ").unwrap_or(0))
        };
        let (read_before, written_before) = counts();
        let start = Instant::now();
        let result = work();
        self.time += start.elapsed();
        let (read, written) = counts();
        self.read += read - read_before;
        self.written += written - written_before;
        result
    }

    /// As the mean of so many.
    fn words(self, count: u32) -> String {
        let kb = |bytes: u64| bytes as f64 / 1000.0 / f64::from(count);
        let ms = 1000.0 * self.time.as_secs_f64() / f64::from(count);
        format!("{:.0} kB read, {:.0} kB written, {ms:.1} ms", kb(self.read), kb(self.written))
    }
}

fn megabytes(file: &Path) -> f64 {
    file.metadata().map_or(f64::NAN, |about| about.len() as f64 / 1e6)
}

/// Copies a session into a folder as a real one of the series `s`, with its own id and people.
fn copy_as(model: &Path, folder: &Path, number: u32) -> rusqlite::Result<()> {
    let path = folder.join(format!("s-{number:03}.sqlite"));
    std::fs::copy(model, &path).expect("the disk has room");
    rusqlite::Connection::open(path)?.execute_batch(&format!(
        "PRAGMA synchronous = OFF;
         UPDATE session SET id = 'id{number}', name = 's-{number:03}', simulated = 0;
         UPDATE participants SET id = id || '-{number}', named = 1;
         UPDATE seats SET participant = participant || '-{number}';"
    ))
}

/// A restart, and each new session, in folders of whole sessions of `balanced`.
pub(crate) fn folder() {
    const NEW: u32 = 10;
    let scratch = tempfile::tempdir().expect("there is a temporary folder");
    let simulation = Simulation::new(super::built_in("balanced"), true);
    simulation.run(scratch.path(), 1, &|| false, &|| {}).expect("it can be played");
    let model = simulation.path(scratch.path(), 1).expect("it has a name");
    println!("each file has {:.1} MB", megabytes(&model));
    let plan = Arc::new(super::built_in("balanced"));
    for sessions in [20, 200, 2000] {
        let folder = tempfile::tempdir().expect("there is a temporary folder");
        for number in 1..=sessions {
            copy_as(&model, folder.path(), number).expect("it is a session");
        }
        let series = Some(Pairing::of(9999));
        let opening =
            Opening { name: Some("s".into()), code: Some(CODE.into()), series, ..Opening::default() };
        let mut restart = Cost::default();
        let opened = restart.add(|| {
            let index = Index::of_folder(folder.path()).expect("it can be listed");
            StudyFolder::open(index, &plan, opening, Box::new(rand::random), &|_| {})
        });
        let Opened { mut folder, host, .. } = opened.expect("it opens");
        let mut lab = Lab::new(host);
        let mut seating = Cost::default();
        let mut running = Vec::new();
        for index in 0..NEW as usize * plan.players {
            lab.add(identity(index, PlayerKind::Bot), Box::new(Bot::new(1)));
        }
        while running.len() < NEW as usize {
            lab.step();
            if lab.host().needs_attention() {
                lab.with_host(|host, _| host.take_notices());
                running.extend(seating.add(|| folder.attend(&mut lab, false, &|_| {})).begun);
            }
        }
        println!(
            "{sessions} sessions: a restart takes {}, or {} a file",
            restart.words(1),
            restart.words(sessions)
        );
        println!("  each of the next {NEW} sessions takes {}", seating.words(NEW));
    }
}

/// Each trial of a threshold task, stored step by step as in a live session.
pub(crate) fn steps() {
    const TRIALS: u32 = 400;
    /// The trials that each figure is the mean of.
    const SPAN: u32 = 10;
    let text = format!(
        "players = 1\n[defaults]\nlevel = 'tutorial'\nduration_s = 3\n[[round]]\n[threshold]\nsetting = 'latency_ms'\n\
         task = 'two-interval'\nmethod = 'constant'\nvalues = [20, 40, 80, 160]\nrepeats = {}",
        TRIALS / 4
    );
    let plan: Plan = super::plan(&text);
    let simulation = Simulation::new(plan.clone(), true).with_mock_answers(Some(60.0));
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    let header = Header { simulated: false, ..simulation.header(1) };
    let mut store = Store::create(folder.path(), &header, &plan).expect("the file is made");
    let mut trial = 0;
    let mut cost = Cost::default();
    let write = |entries: Vec<Entry>| {
        cost.add(|| store.write(&entries))?;
        if entries.iter().any(|entry| matches!(entry, Entry::Answered(_))) {
            trial += 1;
            if trial == TRIALS / 10 || trial == TRIALS {
                println!(
                    "trial {trial}, in a file of {:.1} MB: {}",
                    megabytes(store.path()),
                    cost.words(SPAN)
                );
            }
            if trial % SPAN == 0 {
                cost = Cost::default();
            }
        }
        Ok::<(), Error>(())
    };
    simulation.lab(1).run_until(|_| false, write).expect("the file is written");
}
