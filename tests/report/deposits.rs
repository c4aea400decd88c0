//! Exports of made-up sessions, for Excel and for deposit.

use std::fs;

use snapback_analysis::export;

use super::{Dataset, Human, made_up};
use crate::support::tables::{export_file, read_rows};

const ASKED: &str = "[[round]]
[[background]]\nid = 'alter'\ntext = 'Wie alt sind Sie?'\nkind = 'number'\nmin = 0\nmax = 120\nbands = [18, 30, 50]
[[background]]\nid = 'lohn'\ntext = 'Ihr Lohn?'\nkind = 'number'\nmin = 0\nmax = 99999\nsensitive = true
[[background]]\nid = 'cm'\ntext = 'Ihre Größe?'\nkind = 'number'\nmin = 0\nmax = 300\n";

/// What an export says, and its table of participants.
fn exported(options: &[&str]) -> (String, String) {
    let dataset = Dataset::new();
    dataset.add(ASKED, "s", &[Human], 1, |turn| {
        turn.answers = vec![("alter", "37".into()), ("lohn", "45678".into()), ("cm", "193".into())];
    });
    let output = dataset.run(&[&["export", "data", "--to", "out"], options].concat());
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{said}");
    let answers = fs::read_to_string(dataset.path("out/data/description-answers_data.csv")).unwrap();
    let table = fs::read_to_string(dataset.path("out/data/description-participants_data.csv")).unwrap();
    for value in [",37", ",45678", ",193"] {
        assert_eq!(answers.contains(value), table.contains(value), "{value}");
    }
    (said, table)
}

#[test]
fn a_public_export_gives_a_background_answer_only_as_the_plan_or_a_flag_says() {
    let (said, table) = exported(&["--public"]);
    assert!(
        table.contains(",30 to under 50,") && !table.contains("193") && !table.contains("45678"),
        "{table}"
    );
    assert!(said.contains("not marked public: `cm`.") && said.contains("sensitive: `lohn`"), "{said}");
    let (said, table) = exported(&["--public", "--bands", "cm=170,190"]);
    assert!(
        table.contains(",190 or over") && said.contains("answers published: `alter`, `cm`."),
        "{table} {said}"
    );
    assert!(exported(&["--public", "--publish", "cm"]).1.contains(",30 to under 50,193,"));
    assert!(exported(&[]).1.contains(",37,45678,193"));
}

/// The text of every file of a public export of `data`, and what the command said.
fn published(dataset: &Dataset, options: &[&str]) -> (String, String) {
    let output = dataset.run(&[&["export", "data", "--to", "out", "--public"], options].concat());
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{said}");
    let mut all = dataset.text("dataset_description.json");
    for file in ["out/data", "out/materials"].into_iter().flat_map(|it| dataset.path(it).read_dir().unwrap())
    {
        all += &fs::read_to_string(file.unwrap().path()).unwrap();
    }
    (all, said)
}

fn public_column(dataset: &Dataset, table: &str, column: &str) -> Vec<String> {
    let rows = read_rows(&export_file(&dataset.path("out"), table));
    let mut cells: Vec<_> = rows.into_iter().filter_map(|mut row| row.remove(column)).collect();
    cells.sort();
    cells
}

#[test]
fn closing_ratings_stay_and_no_other_unmarked_answer_has_a_row_or_a_column() {
    let scale = "kind = 'scale'\nmax = 5\nlabels = ['a', 'b']";
    let plan = format!(
        "[[round]]
        [[background]]\nid = 'age'\ntext = 'How old are you?'\nkind = 'number'\nmin = 0\nmax = 99
        [[background]]\nid = 'pain'\ntext = 'Pain?'\nsubscale = 'health'\n{scale}
        [[background]]\npublic = true\n{scale}
        item = [{{ id = 'skill', text = 'Skill?' }}, {{ id = 'why', text = 'Why?', kind = 'text' }},
                {{ id = 'faith', text = 'Faith?', sensitive = true }}]
        [[closing]]\nid = 'fun'\ntext = 'Fun?'\nsubscale = 'joy'\n{scale}
        [[closing]]\nid = 'sick'\ntext = 'Sick?'\npublic = false\n{scale}
        [[closing]]\nid = 'floor'\ntext = 'Floor?'\nkind = 'number'\nmin = 0\nmax = 9"
    );
    let dataset = Dataset::new();
    let ids = ["age", "pain", "skill", "why", "faith", "fun", "sick", "floor"];
    dataset.add(&plan, "s", &[Human], 1, |turn| turn.answers = ids.map(|id| (id, "4".into())).into());
    published(&dataset, &[]);
    assert_eq!(public_column(&dataset, "answers", "question"), ["fun", "skill"]);
    let table = dataset.text("data/description-participants_data.csv");
    let columns: Vec<_> = table.split(',').filter(|cell| cell.starts_with("q_")).collect();
    assert_eq!(columns, ["q_skill", "q_fun", "q_joy"]);
    assert!(dataset.text("dataset_description.json").contains("public: `age`, `floor`, `pain`, `sick`."));
    for (id, cause) in [("why", "free text"), ("faith", "sensitive"), ("agee", "did you mean `age`")] {
        let output = dataset.run(&["export", "data", "--to", "out", "--public", "--publish", id]);
        assert!(!output.status.success() && String::from_utf8(output.stderr).unwrap().contains(cause));
    }
}

#[test]
fn public_changes_no_plan_id_and_holds_only_for_the_sessions_that_had_it() {
    let dataset = Dataset::new();
    dataset.add(ASKED, "s", &[Human], 2, |turn| turn.answers = vec![("cm", "151".into())]);
    dataset.add(&format!("{ASKED}public = true"), "t", &[Human], 1, |turn| {
        turn.answers = vec![("cm", "193".into())]
    });
    let (_, said) = published(&dataset, &[]);
    assert_eq!(public_column(&dataset, "participants", "q_cm"), ["", "", "193"]);
    assert!(said.contains("`cm` (in 2 of 3 sessions)") && !said.contains("different plans"), "{said}");
}

#[test]
fn no_published_file_has_a_code_a_comment_a_folder_or_a_contact_and_the_plan_still_runs() {
    let dataset = Dataset::new();
    for (folder, delay) in [("okafor/cable", "10\n"), ("okafor/radio", "30\n")] {
        fs::create_dir_all(dataset.path(folder)).unwrap();
        fs::write(dataset.path(folder).join("link.txt"), delay).unwrap();
    }
    fs::write(
        dataset.path("okafor/ask.toml"),
        "# okafor's\n[[item]]\nid = 'ward'\ntext = 'Ward?'\nkind = 'single'\nchoices = ['Oncology', 'Burns']",
    )
    .unwrap();
    let plan = r#"# For okafor's patients
        players = 1 # okafor again
        consent = "Questions? Ring Dr okafor."
        debrief.text = "Write to okafor."
        completion = { finished = "https://panel.example/done?cc=K9XW42&x=1", stopped = 775533, released = "https://a.example/done/Q7RT55" }
        [defaults]
        duration_s = 1
        trace_step_ms = 100
        [between]
        trace = ["okafor/cable/link.txt", # okafor's desk
                 'okafor\radio\link.txt']
        [factors]
        p1.latency_ms = [0, 50]
        prediction = ["off", "snap"]
        [[page]]
        before = "round"
        when = { trace = "okafor/cable/link.txt" }
        text = "You are player #1. Your code will be K9XW42, q7rt55 or 775533."
        [[background]]
        file = "okafor/ask.toml"
        [[closing]]
        id = "dx"
        text = "Diagnosis?"
        kind = "single"
        choices = ["Migraine", "off"]
    "#;
    fs::write(dataset.path("plan.toml"), plan).unwrap();
    let output =
        dataset.run(&["simulate", "plan.toml", "--sessions", "2", "--mock-answers", "--out", "data"]);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let (all, _) = published(&dataset, &[]);
    for secret in ["okafor", "K9XW42", "q7rt55", "775533", "panel.example", "Oncology", "Migraine"] {
        assert!(!all.contains(secret), "{secret}");
    }
    assert!(all.contains("You are player #1."));
    assert_eq!(public_column(&dataset, "rounds", "trace"), [["link.txt"; 4], ["link.txt (2)"; 4]].concat());

    fs::write(dataset.path("plan.toml"), dataset.text(&public_column(&dataset, "sessions", "plan_file")[0]))
        .unwrap();
    for (from, to) in
        [("ask.toml", "ask.toml"), ("cable/link.txt", "link.txt"), ("radio/link.txt", "link.txt (2)")]
    {
        fs::copy(dataset.path("okafor").join(from), dataset.path(to)).unwrap();
    }
    let output = dataset.run(&["check", "plan.toml"]);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn the_report_prints_no_guarded_answer_of_any_one_person() {
    let dataset = Dataset::of(ASKED, 1, |turn| {
        turn.answers = vec![("alter", (37 + turn.seat).to_string()), ("lohn", "45678".into())];
    });
    let cells =
        |id| ["mean", "min"].map(|column| dataset.column("background", &[("question", id)], column).concat());
    assert_eq!([cells("alter"), cells("lohn")], [["37.5", ""], ["", ""]]);
}

#[test]
fn one_id_in_two_cases_is_one_person_in_the_export_and_in_a_withdrawal() {
    let dataset = Dataset::new();
    dataset.add(ASKED, "p", &[Human], 1, |_| {});
    made_up::write(&dataset.path("more"), &made_up::plan(ASKED, 1), "P", &[Human], 1, |_| {});
    let people = || {
        assert!(dataset.run(&["export", "data", "more", "--to", "out"]).status.success());
        let rounds = export::rounds(&["data", "more"].map(|name| dataset.path(name))).unwrap();
        rounds.iter().map(|row| row["person"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(people(), ["P0-0", "P0-0"]);
    assert!(dataset.run(&["withdraw", "more", "--participant", "p0-0", "--yes"]).status.success());
    assert_eq!(people().iter().filter(|id| id.eq_ignore_ascii_case("p0-0")).count(), 1);
}

#[test]
fn only_an_export_for_excel_starts_with_the_mark_of_utf_8() {
    assert!(
        exported(&["--excel"]).1.starts_with("\u{feff}session,") && exported(&[]).1.starts_with("session,")
    );
}
