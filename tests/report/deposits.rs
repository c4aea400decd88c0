//! Exports of made-up sessions, for Excel and for deposit.

use std::fs;

use super::{Human, Lab};

const ASKED: &str = "[[round]]
[[background]]\nid = 'alter'\ntext = 'Wie alt sind Sie?'\nkind = 'number'\nmin = 0\nmax = 120\nbands = [18, 30, 50]
[[background]]\nid = 'lohn'\ntext = 'Ihr Lohn?'\nkind = 'number'\nmin = 0\nmax = 99999\nsensitive = true
[[background]]\nid = 'cm'\ntext = 'Ihre Größe?'\nkind = 'number'\nmin = 0\nmax = 300\n";

/// What an export says, and its table of participants.
fn exported(options: &[&str]) -> (String, String) {
    let lab = Lab::new();
    lab.add(ASKED, "s", &[Human], 1, |turn| {
        turn.answers = vec![("alter", "37".into()), ("lohn", "45678".into()), ("cm", "193".into())];
    });
    let output = lab.run(&[&["export", "data", "--to", "out"], options].concat());
    let said = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{said}");
    let answers = fs::read_to_string(lab.path("out/data/description-answers_data.csv")).unwrap();
    let table = fs::read_to_string(lab.path("out/data/description-participants_data.csv")).unwrap();
    for value in [",37", ",45678", ",193"] {
        assert_eq!(answers.contains(value), table.contains(value), "{value}");
    }
    (said, table)
}

#[test]
fn a_public_export_bands_or_withholds_what_the_plan_says_and_warns_of_the_rest() {
    let (said, table) = exported(&["--public"]);
    assert!(
        table.contains(",30 to under 50,") && table.contains(",193") && !table.contains("45678"),
        "{table}"
    );
    assert!(said.contains("`cm` are published exactly") && !said.contains("`alter`"), "{said}");
    let (said, table) = exported(&["--public", "--bands", "cm=170,190"]);
    assert!(table.contains(",190 or over") && !said.contains("WARNING"), "{table} {said}");
    assert!(exported(&[]).1.contains(",37,45678,193"));
}

#[test]
fn the_report_prints_no_guarded_answer_of_any_one_person() {
    let lab = Lab::of(ASKED, 1, |turn| {
        turn.answers = vec![("alter", (37 + turn.seat).to_string()), ("lohn", "45678".into())];
    });
    let cells =
        |id| ["mean", "min"].map(|column| lab.column("background", &[("question", id)], column).concat());
    assert_eq!([cells("alter"), cells("lohn")], [["37.5", ""], ["", ""]]);
}

#[test]
fn one_id_in_two_cases_is_one_person_in_the_export_and_in_a_withdrawal() {
    let lab = Lab::new();
    lab.add(ASKED, "p", &[Human], 1, |_| {});
    super::made_up::write(&lab.path("more"), &super::made_up::plan(ASKED, 1), "P", &[Human], 1, |_| {});
    let people = || {
        assert!(lab.run(&["export", "data", "more", "--to", "out"]).status.success());
        let rounds = snapback_study::export::rounds(&["data", "more"].map(|name| lab.path(name))).unwrap();
        rounds.iter().map(|row| row["person"].clone()).collect::<Vec<_>>()
    };
    assert_eq!(people(), ["P0-0", "P0-0"]);
    assert!(lab.run(&["withdraw", "more", "--participant", "p0-0", "--yes"]).status.success());
    assert_eq!(people().iter().filter(|id| id.eq_ignore_ascii_case("p0-0")).count(), 1);
}

#[test]
fn only_an_export_for_excel_starts_with_the_mark_of_utf_8() {
    assert!(
        exported(&["--excel"]).1.starts_with("\u{feff}session,") && exported(&[]).1.starts_with("session,")
    );
}
