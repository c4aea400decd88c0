//! `simulate` as a process: its data follows from the plan and the seed, however the work is split or cut short.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use snapback_analysis::export;

use crate::support::process::snapback;

fn simulate(out: &Path, flags: &str) -> Command {
    let mut command = snapback("simulate demo --sessions 6 --set jitter_ms=20 --out");
    command.arg(out).args(flags.split_whitespace()).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

fn run(out: &Path, flags: &str) {
    assert!(simulate(out, flags).status().unwrap().success(), "{flags}");
}

/// All that a folder holds, hidden or not.
fn listing(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// Each file's name and bytes.
fn files(folder: &Path) -> Vec<(OsString, Vec<u8>)> {
    listing(folder).iter().map(|path| (path.file_name().unwrap().into(), fs::read(path).unwrap())).collect()
}

#[test]
fn jobs_shards_a_killed_run_and_two_at_once_all_give_the_same_files_and_another_seed_does_not() {
    let root = tempfile::tempdir().unwrap();
    let [one, two, sharded, killed, raced, reseeded] =
        ["one", "two", "sharded", "killed", "raced", "reseeded"].map(|name| root.path().join(name));
    run(&one, "--jobs 1");
    run(&two, "--jobs 2");
    run(&sharded, "--shard 2/4");
    assert_eq!(listing(&sharded).len(), 2);
    for shard in ["--shard 4/4", "--shard 1/4", "--shard 3/4"] {
        run(&sharded, shard);
    }

    let mut child = simulate(&killed, "--jobs 1").spawn().unwrap();
    let finished = || listing(&killed).into_iter().filter(|path| path.extension() == Some("sqlite".as_ref()));
    while finished().count() < 2 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    drop((child.kill(), child.wait()));
    let first = finished().next().unwrap();
    let written = fs::metadata(&first).unwrap().modified().unwrap();
    run(&killed, "");
    assert_eq!(
        fs::metadata(&first).unwrap().modified().unwrap(),
        written,
        "a finished session is not played again"
    );

    let rivals = [(); 2].map(|()| simulate(&raced, "--jobs 1").spawn().unwrap());
    assert!(rivals.map(|mut rival| rival.wait().unwrap().success()) == [true; 2]);

    assert_eq!(files(&one).len(), 6);
    for other in [&two, &sharded, &killed, &raced] {
        assert!(files(other) == files(&one), "{} differs", other.display());
    }
    run(&reseeded, "--seed 2");
    let distances = |folder: &PathBuf| {
        let rounds = export::rounds(std::slice::from_ref(folder)).unwrap();
        assert!(rounds.iter().all(|row| row["player_kind"] == "bot"));
        rounds.iter().map(|row| row["distance_px"].clone()).collect::<Vec<_>>()
    };
    assert_ne!(distances(&reseeded), distances(&one));
}
