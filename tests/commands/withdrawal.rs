//! `snapback withdraw`, judged by searching the name and the bytes of every file afterwards.

use std::fs;
use std::path::{Path, PathBuf};

use snapback_records::Store;
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_study::entries::{Action, Answer, Entry, Header, Person, Survey};
use snapback_study::plan::STARTER;
use tempfile::{TempDir, tempdir};

use crate::support::plan_reading::parse;
use crate::support::process::{Process, snapback};

const WITHDRAW: &str = "withdraw data --participant zelda77 --yes";

struct StudyOnDisk(TempDir);

impl StudyOnDisk {
    /// With the session `name` of zelda77 and link12, in the folder `data`.
    fn new(name: &str) -> Self {
        let study = Self(tempdir().unwrap());
        study.add(name, ["zelda77", "link12"], Vec::new());
        study
    }

    fn add(&self, name: &str, ids: [&str; 2], more: Vec<Entry>) {
        let plan = parse(STARTER).unwrap();
        let id = format!("c0ffee42-{}", ids[1].chars().rev().collect::<String>());
        let header = Header {
            id,
            name: name.into(),
            schedule: plan.schedule(Default::default(), 0),
            ..Header::default()
        };
        let mut entries = Vec::new();
        for (seat, id) in ids.into_iter().enumerate() {
            let person =
                Person { id: id.into(), named: true, seat, kind: PlayerKind::Human, token: 1, agent: None };
            entries.push(Entry::Joined(person, None));
        }
        entries.extend(more);
        Store::create(&self.path("data"), &header, &plan).unwrap().write(&entries).unwrap();
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn run(&self, arguments: &str) -> Process {
        Process::start(snapback(arguments).current_dir(&self.0))
    }

    /// Copies a file without its last byte, so that it is no whole session.
    fn copy_cut(&self, from: &str, to: &str) {
        let bytes = fs::read(self.path(from)).unwrap();
        fs::write(self.path(to), &bytes[..bytes.len() - 1]).unwrap();
    }

    /// The files in and below a folder that have this text in their names or their bytes.
    fn holding(&self, folder: &str, text: &str) -> Vec<String> {
        let mut found = Vec::new();
        for path in self.path(folder).read_dir().unwrap().map(|entry| entry.unwrap().path()) {
            let name = format!("{folder}/{}", path.file_name().unwrap().display());
            if path.is_dir() {
                found.extend(self.holding(&name, text));
            } else if name.contains(text) || lower_case(&path).contains(text) {
                found.push(name);
            }
        }
        found.sort();
        found
    }
}

fn lower_case(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap()).to_lowercase()
}

const NONE: [&str; 0] = [];

#[test]
fn a_new_export_leaves_no_table_of_the_last_one_and_every_file_of_the_users() {
    let study = StudyOnDisk::new("s");
    let short = "--sessions 1 --mock-answers --replays --set duration_s=1 --set countdown_s=0 --out bots";
    fs::write(study.path("paged.toml"), "[[round]]\n[[page]]\nbefore = 'round'\ntext = 'Go.'\n[[closing]]\nid = 'a'\ntext = 'A?'\nkind = 'text'").unwrap();
    for plan in ["aiming", "staircase", "paged.toml"] {
        study.run(&format!("simulate {plan} {short}/{plan}")).succeeds();
    }
    let everything = "export bots/aiming bots/staircase bots/paged.toml --trajectories --to out";
    for options in ["--public", "--public", ""] {
        study.run(&format!("{everything} {options}")).succeeds();
        assert_eq!(study.holding("out/data", "").len(), 10);
    }
    let own = ["out/data/description-mine_data.csv", "out/materials/plan-0123456789abcdef.pdf"];
    for file in own {
        fs::write(study.path(file), "of my own making").unwrap();
    }
    study.run("export data --to out").succeeds();
    assert_eq!(study.holding("out/data", "").len(), 6 + 1);
    assert_eq!(study.holding("out/materials", "").len(), 2 + 1);
    assert_eq!(study.holding("out", "of my own making"), own);
}

#[test]
fn copies_drafts_and_exports_in_the_folder_are_named_first_and_then_hold_nothing() {
    let study = StudyOnDisk::new("s.1");
    study.add("t", ["ann", "bob"], Vec::new());
    fs::copy(study.path("data/s.1.sqlite"), study.path("data/s.1.set-aside-1.sqlite")).unwrap();
    study.copy_cut("data/s.1.sqlite", "data/s.1.set-aside-2.damaged");
    study.copy_cut("data/s.1.sqlite", "data/.renamed.sqlite.draft");
    study.copy_cut("data/t.sqlite", "data/t.set-aside-1.damaged");
    study.run("export data --to data/results/tables").succeeds();
    study.run("export data/t.sqlite --to data/results/others").succeeds();
    fs::write(study.path("data/results/tables/draft.txt"), "mine").unwrap();

    let before = study.holding("data", "zelda77");
    let mut asked = study.run("withdraw data --participant zelda77");
    for named in [".renamed.sqlite.draft", "s.1.set-aside-2.damaged", "the export in"] {
        asked.after(named);
    }
    asked.tell("no");
    asked.fails_saying(&["nothing was erased"]);
    assert_eq!(study.holding("data", "zelda77"), before);

    study.run("withdraw data/s.1.sqlite --participant ZELDA77 --yes").succeeds();
    assert_eq!(study.holding("data", "zelda77"), NONE);
    assert_eq!(study.holding("data/results/tables", ""), ["data/results/tables/draft.txt"]);
    assert_eq!(study.holding("data/results/others", "").len(), 6 + 2 + 1);
    assert_eq!(study.holding("data", "link12"), ["data/s.1.set-aside-1.sqlite", "data/s.1.sqlite"]);
    assert!(study.path("data/t.set-aside-1.damaged").exists());
}

#[test]
fn a_damaged_copy_that_is_all_there_is_of_a_session_is_named_and_not_removed() {
    let study = StudyOnDisk::new("s");
    study.add("lost", ["zelda77", "bob"], Vec::new());
    study.copy_cut("data/lost.sqlite", "data/lost.set-aside-1.damaged");
    fs::remove_file(study.path("data/lost.sqlite")).unwrap();
    study.run(WITHDRAW).fails_saying(&["lost.set-aside-1.damaged", "delete it"]);
    study.run("withdraw data --participant bob --yes").fails_saying(&["lost.set-aside-1.damaged"]);
    assert_eq!(study.holding("data", "zelda77"), ["data/lost.set-aside-1.damaged", "data/s.sqlite"]);
}

#[test]
fn the_id_goes_from_names_notes_and_a_partners_text_and_an_older_copy_still_exports() {
    let study = StudyOnDisk(tempdir().unwrap());
    let note = |text: &str| Entry::Acted(Action::Note { text: text.into() });
    let remark = Answer {
        participant: "link12".into(),
        survey: Survey::Closing,
        question: "remarks".into(),
        value: Some("Zelda77, my partner, was quick".into()),
        took_ms: 1,
    };
    study.add("zelda77-monday", ["zelda77", "link12"], vec![Entry::Answered(remark)]);
    study.add("t", ["ann", "bob"], vec![note("ann took the place of zelda77"), note("bob sneezed")]);
    fs::create_dir(study.path("backup")).unwrap();
    for file in ["zelda77-monday.sqlite", "t.sqlite"] {
        fs::copy(study.path("data").join(file), study.path("backup").join(file)).unwrap();
    }
    study.run(WITHDRAW).succeeds();
    assert_eq!(study.holding("data", "zelda77"), NONE);
    assert_eq!(study.holding("data", "(erased id), my partner, was quick"), ["data/c0ffee42-monday.sqlite"]);
    assert_eq!(study.holding("data", "bob sneezed"), ["data/t.sqlite"]);
    for folders in ["data backup", "backup data"] {
        study.run(&format!("export {folders} --to out")).succeeds();
        assert_eq!(study.holding("out", "zelda77"), NONE);
    }
}

#[test]
fn a_short_number_as_an_id_erases_no_note_of_another_session() {
    let study = StudyOnDisk(tempdir().unwrap());
    study.add("class-2", ["2", "link12"], Vec::new());
    study.add("t", ["ann", "bob"], vec![Entry::Acted(Action::Note { text: "round 2 froze".into() })]);
    study.run("withdraw data --participant 2 --yes").succeeds();
    assert_eq!(study.holding("data", "round 2 froze"), ["data/t.sqlite"]);
    assert!(study.path("data/class-2.sqlite").exists());
}

#[test]
fn a_copy_under_another_name_is_named_and_left_to_the_researcher() {
    let study = StudyOnDisk::new("s");
    fs::create_dir(study.path("data/old")).unwrap();
    fs::create_dir(study.path("data/.stversions")).unwrap();
    let copies = ["data/.stversions/s~1.sqlite", "data/old/s.sqlite", "data/s.sqlite.bak"];
    for copy in copies {
        fs::copy(study.path("data/s.sqlite"), study.path(copy)).unwrap();
    }
    let said = snapback(WITHDRAW).current_dir(&study.0).output().unwrap().stdout;
    let said = String::from_utf8(said).unwrap().replace('\\', "/");
    assert!(copies.iter().all(|copy| said.contains(copy)) && !said.contains("Erased"), "{said}");
    assert_eq!(study.holding("data", "zelda77"), copies);
}

#[cfg(unix)]
#[test]
fn a_file_that_was_restricted_stays_so() {
    use std::os::unix::fs::PermissionsExt;
    let study = StudyOnDisk::new("s");
    let file = study.path("data/s.sqlite");
    fs::set_permissions(&file, fs::Permissions::from_mode(0o600)).unwrap();
    assert!(snapback(WITHDRAW).current_dir(&study.0).output().unwrap().status.success());
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
