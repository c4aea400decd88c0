//! A study's folder among sync clients, other servers and odd file systems.

use std::fs;
use std::io::Read;
use std::path::Path;

use snapback_records::{Index, Reader, Store};
use snapback_study::entries::{Action, Entry, Header};
use snapback_study::plan::{Disclosure, Overrides, Plan};
use tempfile::tempdir;

use crate::support::process::{CODE, Process, serve, snapback};
use crate::support::script::PLAN;
use crate::support::tables::Tables;

fn run(arguments: &str, folder: &Path) -> Process {
    Process::start(snapback(arguments).current_dir(folder))
}

fn note(text: &str) -> [Entry; 1] {
    [Entry::Acted(Action::Note { text: text.into() })]
}

fn plan() -> Plan {
    Plan::load(PLAN, snapback::builtin::sources(), &Overrides::default()).unwrap()
}

fn begin(folder: &Path) -> Store {
    let header = Header {
        id: "id".into(),
        name: "s".into(),
        schedule: plan().schedule(Default::default(), 0),
        ..Header::default()
    };
    Store::create(folder, &header, &plan()).unwrap()
}

#[test]
fn a_file_that_is_rolled_back_in_mid_round_is_set_aside_and_nothing_is_lost() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("s.sqlite");
    let mut server = serve(PLAN, folder.path(), "--session s --players 1");
    let address = server.after("address: ");
    let older = fs::read(&file).unwrap();
    let _bot = Process::start(&mut snapback(&format!("bot {address} --code {CODE}")));
    server.after("round 2 of 3 starts");
    std::thread::sleep(std::time::Duration::from_millis(700));
    fs::write(&file, &older).unwrap();
    server.after("nothing of this session is lost");
    server.succeeds();
    assert_eq!(fs::read(folder.path().join("s.set-aside-1.sqlite")).unwrap(), older);
    assert_eq!(
        Tables::of(folder.path()).select("rounds", "round outcome", ""),
        ["1|time_up", "2|time_up", "3|time_up"]
    );
}

#[test]
fn copies_that_went_on_separately_are_refused_and_both_are_named() {
    let root = tempdir().unwrap();
    let (here, there) = (root.path().join("here"), root.path().join("there"));
    let mut store = begin(&here);
    fs::create_dir(&there).unwrap();
    fs::copy(store.path(), there.join("s.sqlite")).unwrap();
    store.write(&note("one")).unwrap();
    store.write(&note("two")).unwrap();
    run("export here there --to out", root.path()).succeeds();
    Store::resume(&Index::of_folder(&there).unwrap(), "s", &plan())
        .unwrap()
        .unwrap()
        .0
        .write(&note("other"))
        .unwrap();
    for command in ["export", "report"] {
        run(&format!("{command} here there --to {command}"), root.path()).fails_saying(&[
            "here",
            "there",
            "went on separately",
        ]);
    }
}

#[test]
fn half_a_file_is_kept_out_of_the_way_and_an_older_one_is_not_resumed_beside_a_fuller() {
    let folder = tempdir().unwrap();
    let mut store = begin(folder.path());
    let (path, older) = (store.path().to_owned(), fs::read(store.path()).unwrap());
    fs::write(&path, &older[..5000]).unwrap();
    store.write(&note("one")).unwrap();
    assert!(store.take_warnings()[0].contains("s.set-aside-1.damaged"));
    assert!(Tables::of(folder.path()).select("sessions", "notes", "")[0].ends_with("one"));
    drop(store);
    let (mut resumed, ..) =
        Store::resume(&Index::of_folder(folder.path()).unwrap(), "s", &plan()).unwrap().unwrap();
    assert!(resumed.take_warnings()[0].contains("s.set-aside-1.damaged"), "the warning outlives a restart");
    drop(resumed);

    fs::rename(&path, folder.path().join("s (conflicted copy).sqlite")).unwrap();
    fs::write(&path, older).unwrap();
    serve(PLAN, folder.path(), "--session s").fails_saying(&["s (conflicted copy).sqlite holds more"]);
}

#[test]
fn a_question_that_is_marked_sensitive_before_a_resume_stays_so() {
    let folder = tempdir().unwrap();
    let path = begin(folder.path()).path().to_owned();
    let (mut marked, before) = (plan(), plan().fingerprint());
    marked.flow.disclosure.insert("age".into(), Disclosure::Sensitive);
    drop(Store::resume(&Index::of_folder(folder.path()).unwrap(), "s", &marked).unwrap());
    let stored = Reader::open(&path).unwrap().design;
    assert_eq!((stored.fingerprint(), &stored.flow.disclosure["age"]), (before, &Disclosure::Sensitive));
}

#[test]
fn a_step_that_windows_refuses_while_the_file_is_open_is_stored_once_it_is_closed() {
    let folder = tempdir().unwrap();
    let mut store = begin(folder.path());
    let file = fs::File::open(store.path()).unwrap();
    let is_refused = store.write(&note("one")).is_err();
    assert!(!is_refused || cfg!(windows));
    drop(file);
    if is_refused {
        store.write(&note("one")).unwrap();
    }
    assert_eq!(Reader::open(store.path()).unwrap().actions.len(), 1);
}

#[test]
#[cfg_attr(windows, ignore = "Windows may refuse to replace a file that is open")]
fn a_slow_copy_that_is_made_while_steps_are_stored_is_a_whole_session() {
    let folder = tempdir().unwrap();
    let mut store = begin(folder.path());
    let mut notes = 0;
    for _ in 0..10 {
        let mut file = fs::File::open(store.path()).unwrap();
        let notes_then = notes;
        let mut copied = Vec::new();
        while file.by_ref().take(16_000).read_to_end(&mut copied).unwrap() > 0 {
            store.write(&note(&"long ".repeat(300))).unwrap();
            notes += 1;
        }
        let copy = folder.path().join("copy.backup");
        fs::write(&copy, copied).unwrap();
        assert_eq!(Reader::open(&copy).unwrap().actions.len(), notes_then);
    }
    assert_eq!(Reader::open(store.path()).unwrap().actions.len(), notes);
}

#[test]
fn an_index_follows_its_folder_and_reads_no_finished_session_twice() {
    let folder = tempdir().unwrap();
    let mut index = Index::of_folder(folder.path()).unwrap();
    let mut seen = || {
        index.refresh().and_then(|()| index.check()).unwrap();
        index.sessions().iter().map(|listing| (listing.entries, listing.finished)).collect::<Vec<_>>()
    };
    assert_eq!(seen(), []);
    let mut store = begin(folder.path());
    fs::copy(store.path(), folder.path().join("a copy.sqlite")).unwrap();
    assert_eq!(seen(), [(0, false)]);
    store.write(&note("one")).unwrap();
    assert_eq!(seen(), [(1, false)]);
    store.write(&[Entry::Finished]).unwrap();
    assert_eq!(seen(), [(2, true)]);
    // To read this would be to find it damaged.
    fs::write(store.path(), "spoilt").unwrap();
    assert_eq!(seen(), [(2, true)]);
    fs::remove_file(store.path()).unwrap();
    assert_eq!(seen(), [(0, false)]);
}

#[test]
fn a_file_that_lacks_any_of_its_end_is_refused() {
    let root = tempdir().unwrap();
    let path = begin(&root.path().join("data")).path().to_owned();
    let whole = fs::read(&path).unwrap();
    for lacking in [1, 16, 4096] {
        fs::write(&path, &whole[..whole.len() - lacking]).unwrap();
        run("export data --to out", root.path()).fails_saying(&["s.sqlite", "cut short"]);
    }
}

#[test]
fn servers_started_at_once_take_different_rows_and_an_abandoned_session_gives_its_row_back() {
    let folder = tempdir().unwrap();
    let start = |name: &str| serve("balanced", folder.path(), &format!("--session {name}"));
    let rows = || Tables::of(folder.path()).select("sessions", "session square_row", "");
    let mut servers = ["a", "b", "c", "d"].map(start);
    servers.iter_mut().for_each(|server| _ = server.after("address: "));
    let before = rows();
    let mut taken: Vec<&str> = before.iter().map(|row| &row[2..]).collect();
    taken.sort_unstable();
    assert_eq!(taken, ["1", "2", "3", "4"]);
    run("abandon . --session b", folder.path()).fails_saying(&["another server"]);

    let [_a, b, _c, _d] = servers;
    b.kill();
    let mut unnamed = serve("balanced", folder.path(), "--pilot");
    unnamed.after("address: ");
    let offered: Vec<&str> = unnamed.printed.lines().filter(|line| line.contains("--session")).collect();
    assert!(offered.len() == 1 && offered[0].contains("--session b"), "{}", unnamed.printed);

    run("abandon . --session b", folder.path()).succeeds();
    start("e").after("address: ");
    assert!(rows().contains(&format!("e|{}", &before[1][2..])), "{:?}", rows());
}

#[test]
fn exports_and_reports_to_one_folder_at_once_all_succeed() {
    let root = tempdir().unwrap();
    run("simulate demo --sessions 2 --set duration_s=3 --out data", root.path()).succeeds();
    for command in ["export data --to tables", "report data --to report"] {
        [(); 4].map(|()| run(command, root.path())).iter_mut().for_each(Process::succeeds);
    }
    assert_eq!(root.path().join("tables/data").read_dir().unwrap().count(), 6);
}

/// Makes every lock fail, as Lustre does when it is mounted with `noflock`.
#[cfg(target_os = "linux")]
const NO_LOCKS: &str = r#"
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>
#include <sys/syscall.h>
int refuse(int file, int command, void *argument) __asm__("fcntl64");
int refuse(int file, int command, void *argument) {
    if (command == F_SETLK || command == F_SETLKW || command == F_GETLK) { errno = ENOSYS; return -1; }
    return syscall(SYS_fcntl, file, command, argument);
}
int flock(int file, int operation) { errno = ENOSYS; return -1; }
"#;

#[test]
#[cfg(target_os = "linux")]
fn everything_works_on_a_file_system_without_locks() {
    let root = tempdir().unwrap();
    fs::write(root.path().join("no_locks.c"), NO_LOCKS).unwrap();
    let mut compile = std::process::Command::new("cc");
    Process::start(compile.args(["-shared", "-fPIC", "no_locks.c", "-o", "no_locks.so"]).current_dir(&root))
        .succeeds();
    for command in [
        "simulate demo --sessions 1 --set duration_s=2 --out data",
        "serve demo --bots 2 --set duration_s=1 --set countdown_s=0 --listen 127.0.0.1:0 --out data",
        "export data --to tables",
        "report data --to report",
    ] {
        Process::start(
            snapback(command).current_dir(&root).env("LD_PRELOAD", root.path().join("no_locks.so")),
        )
        .succeeds();
    }
    assert_eq!(Tables::of(&root.path().join("data")).select("sessions", "finished", ""), ["true"; 2]);
}

#[test]
fn a_resume_with_an_older_plan_file_takes_no_mark_from_an_answer() {
    let (folder, mut marked) = (tempdir().unwrap(), plan());
    drop(begin(folder.path()));
    marked.flow.disclosure.insert("age".into(), Disclosure::Sensitive);
    for plan in [&marked, &plan()] {
        drop(Store::resume(&Index::of_folder(folder.path()).unwrap(), "s", plan).unwrap());
    }
    let stored = Reader::open(&folder.path().join("s.sqlite")).unwrap().design.flow.disclosure;
    assert_eq!(stored, marked.flow.disclosure);
}
