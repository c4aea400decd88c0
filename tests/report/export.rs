//! Records, the export and withdrawal, on sessions whose every entry is known.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use snapback_analysis::export::{Options, export};
use snapback_records::{Dealing, Error, Index, Reader, Store, Withdrawal, gather, next_assignment};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::sim::Outcome;
use snapback_study::entries::{
    Action, Answer, Ended, Entry, Header, Logged, Person, Progress, SeatStart, Started, Survey,
};
use snapback_study::measures::Measures;
use snapback_study::plan::{Assignment, Plan, STARTER};
use tempfile::tempdir;

use crate::support::plan_reading::{load, parse};
use crate::support::tables::{export_file, read_column};

const REMARK: &str = "=1+1, \"lag\"\n遅い – très";

fn plan(text: &str) -> Plan {
    parse(text).unwrap()
}

/// An unfinished session in which zelda77 and p2 play round 2 three times: cut short, then twice to its end.
fn begin(folder: &Path, name: &str, id: &str) -> (Store, Header, Progress) {
    let plan = plan(STARTER);
    let header = Header {
        id: id.into(),
        name: name.into(),
        schedule: plan.schedule(Default::default(), 0),
        ..Header::default()
    };
    let ids = ["zelda77", "p2"];
    let person = |seat: usize| Person {
        id: ids[seat].into(),
        named: seat == 0,
        seat,
        kind: PlayerKind::Human,
        token: 987_654_321_987,
        agent: None,
    };
    let mut entries = vec![Entry::Joined(person(0), Some("I agree".into())), Entry::Joined(person(1), None)];
    for id in 1..=3 {
        let slot = header.schedule[1];
        let seats = ids
            .map(String::from)
            .into_iter()
            .zip(plan.condition(slot).clone())
            .map(|(participant, settings)| SeatStart { participant, settings, ..SeatStart::default() })
            .collect();
        entries.push(Entry::Started(Started { id, round: 2, attempt: id, slot, seats }));
        if id > 1 {
            let measures =
                [4.0, 0.0].map(|deaths| Measures { deaths: Some(deaths), ..Measures::default() }).into();
            entries.push(Entry::Ended(Box::new(Ended {
                id,
                outcome: Outcome::TimeUp,
                checksum: u64::MAX,
                details: Vec::new(),
                measures,
                shots: Vec::new(),
                events: Vec::new(),
                replay: Some(vec![1, 2, 3]),
            })));
        }
    }
    let measures = Measures { fixups: Some(7.0), ..Measures::default() };
    entries.push(Entry::Logged(Box::new(Logged {
        id: 3,
        seat: 0,
        measures,
        events: Vec::new(),
        view: None,
        play_started_unix_us: None,
    })));
    for (survey, question, value) in [
        (Survey::Background, "age", "23"),
        (Survey::Round(3), "fun", "5"),
        (Survey::Closing, "remarks", REMARK),
    ] {
        entries.push(Entry::Answered(Answer {
            participant: ids[0].into(),
            survey,
            question: question.into(),
            value: Some(value.into()),
            took_ms: 900,
        }));
    }
    entries
        .extend([Entry::Tutored("p2".into()), Entry::Acted(Action::Note { text: "zelda77 sneezed".into() })]);
    let (mut store, mut progress) = (Store::create(folder, &header, &plan).unwrap(), Progress::default());
    store.write(&entries).unwrap();
    entries.iter().for_each(|entry| progress.apply(entry));
    (store, header, progress)
}

fn cells(folder: &Path, table: &str, column: &str) -> Vec<String> {
    read_column(&export_file(folder, table), column)
}

fn holds(path: &Path, text: &str) -> bool {
    String::from_utf8_lossy(&fs::read(path).unwrap()).contains(text)
}

#[test]
fn a_session_resumes_where_it_stood_and_only_with_its_plan_and_one_server() {
    let folder = tempdir().unwrap();
    let resume = |text: &str| Store::resume(&Index::of_folder(folder.path()).unwrap(), "s", &plan(text));
    let (mut store, header, progress) = begin(folder.path(), "s", "one");
    assert!(matches!(resume(STARTER), Err(Error::Held(_))));
    assert!(store.write(&[Entry::Acted(Action::Pause), Entry::Tutored("nobody".into())]).is_err());
    drop(store);
    assert!(matches!(Store::create(folder.path(), &header, &plan(STARTER)), Err(Error::Exists(_))));
    let changed = resume(&STARTER.replace("200, 400]", "200, 450]")).unwrap_err().to_string();
    assert!(changed.contains("was 400 and is now 450"), "{changed}");

    let (mut store, stored_header, stored) = resume(&format!("# a comment\n{STARTER}")).unwrap().unwrap();
    assert_eq!((stored_header, stored), (header, progress));
    assert!(holds(store.path(), "987654321987"));
    store.write(&[Entry::Finished]).unwrap();
    assert!(!holds(store.path(), "987654321987"));
    assert!(matches!(resume(STARTER), Err(Error::Finished(_))));
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_running_session_exports_exactly_what_was_stored() {
    let (folder, to) = (tempdir().unwrap(), tempdir().unwrap());
    let _running = begin(folder.path(), "s", "one");
    export(&[folder.path().into()], to.path(), &Options::default()).unwrap();
    let rounds = |column| cells(to.path(), "rounds", column);
    assert_eq!(rounds("excluded_why"), ["interrupted", "interrupted", "replaced", "replaced", "", ""]);
    assert_eq!(rounds("deaths"), ["", "", "4", "0", "4", "0"]);
    assert_eq!(rounds("fixups"), ["", "", "", "", "7", ""]);
    assert_eq!(rounds("q_fun"), ["", "", "", "", "5", ""]);
    assert_eq!(cells(to.path(), "answers", "answer"), ["23", "5", &format!("'{REMARK}")]);
    assert_eq!(cells(to.path(), "participants", "person"), ["zelda77", "s/p2"]);

    export(&[folder.path().into()], to.path(), &Options { public: true, ..Options::default() }).unwrap();
    assert_eq!(cells(to.path(), "answers", "answer"), ["20 to under 30", "5"]);
    for file in to.path().join("data").read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        assert!(!["zelda77", "sneezed", "très", "Z,"].iter().any(|secret| holds(&file, secret)), "{file:?}");
    }
}

#[test]
fn copies_count_once_namesakes_stay_apart_and_bad_files_are_named() {
    let (a, b) = (tempdir().unwrap(), tempdir().unwrap());
    let (mut store, ..) = begin(a.path(), "s", "one");
    fs::copy(store.path(), b.path().join("older.sqlite")).unwrap();
    store.write(&[Entry::Finished]).unwrap();
    begin(b.path(), "s", "two");
    let places = [b.path().into(), a.path().into()];
    let found: Vec<_> = gather(&places)
        .unwrap()
        .iter()
        .map(|each| (each.label.clone(), each.open().unwrap().finished))
        .collect();
    assert_eq!(found, [("s~one".into(), true), ("s~two".into(), false)]);

    let mut bytes = fs::read(store.path()).unwrap();
    fs::write(a.path().join("cut.sqlite"), &bytes[..bytes.len() / 2]).unwrap();
    bytes[63] = 200; // The last byte of SQLite's user_version.
    fs::write(a.path().join("later.sqlite"), bytes).unwrap();
    let error = gather(&places).unwrap_err().to_string();
    assert!(
        error.contains("cut.sqlite is damaged") && error.contains("later.sqlite is in the newer format 200"),
        "{error}"
    );
}

#[test]
fn a_withdrawal_leaves_nothing_and_an_older_copy_brings_nothing_back() {
    let (folder, to) = (tempdir().unwrap(), tempdir().unwrap());
    let (places, path) = ([folder.path().into()], begin(folder.path(), "s", "one").0.path().to_owned());
    let older = fs::read(&path).unwrap();
    assert!(holds(&path, "très"));
    Withdrawal::erase(&Withdrawal::find(&places, "zelda77", None, false).unwrap()).unwrap();
    assert!(!["zelda77", "très", "I agree"].iter().any(|secret| holds(&path, secret)));
    for bytes in [fs::read(&path).unwrap(), older] {
        fs::write(&path, bytes).unwrap();
        export(&places, to.path(), &Options::default()).unwrap();
        assert_eq!(cells(to.path(), "rounds", "participant"), ["p2"; 3]);
        assert!(cells(to.path(), "answers", "answer").is_empty());
        assert!(!cells(to.path(), "sessions", "notes")[0].contains("zelda77"));
        assert_eq!(Reader::open(&path).unwrap().replay(3).unwrap(), None);
    }
    begin(folder.path(), "t", "two");
    assert!(Withdrawal::find(&places, "p2", None, true).is_err(), "p2 is two different people");
}

#[test]
fn ten_sessions_of_balanced_fill_its_square() {
    let folder = tempdir().unwrap();
    let plan = load("balanced").unwrap();
    let mut places = Vec::new();
    let mut follows = Vec::new();
    let mut running = Vec::new();
    for index in 0..12 {
        let row =
            next_assignment(&Index::of_folder(folder.path()).unwrap().sessions(), &plan, Dealing::default())
                .row;
        let (name, schedule) =
            (format!("s{index}"), plan.schedule(Assignment { row, ..Assignment::default() }, index));
        let header = Header { id: name.clone(), name, row, schedule, pilot: index == 2, ..Header::default() };
        let mut store = Store::create(folder.path(), &header, &plan).unwrap();
        if index == 5 {
            store.write(&[Entry::Acted(Action::End { left: None })]).unwrap();
        } else if !header.pilot {
            let order: Vec<u32> = header.schedule[1..].iter().map(|slot| slot.condition).collect();
            follows.extend(order.windows(2).map(|pair| (pair[0], pair[1])));
            places.extend((0..).zip(order));
        }
        running.push(store);
    }
    let distinct = |pairs: Vec<(u32, u32)>| BTreeSet::from_iter(pairs).len();
    assert_eq!((distinct(places), distinct(follows)), (100, 90));
}

#[test]
fn a_session_resumes_with_public_added_or_taken_away_and_the_latest_word_stands() {
    let folder = tempdir().unwrap();
    let path = begin(folder.path(), "s", "one").0.path().to_owned();
    let marked = STARTER.replace("id = \"hand\"", "id = \"hand\"\npublic = true");
    for (text, is_public) in [(&*marked, Some(&true)), (STARTER, None)] {
        drop(Store::resume(&Index::of_folder(folder.path()).unwrap(), "s", &plan(text)).unwrap().unwrap());
        assert_eq!(Reader::open(&path).unwrap().design.flow.public.get("hand"), is_public);
    }
}
