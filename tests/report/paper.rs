//! The files that go into a paper.

use std::fs;

use snapback_shared::time::SECOND;

use super::model::{QUESTIONS, play};
use super::{Dataset, PAIR};
use crate::support::hall::{Hall, PAGES, Visitor, visitor};

#[test]
fn the_flow_accounts_for_everyone_who_came() {
    let plan = format!(
        "players = 1\n{PAGES}[defaults]\nduration_s = 4\ncountdown_s = 0\n[factors]\nlatency_ms = [0, 50]\n\
         [screening]\nmax_rtt_ms = 100\n\
         [[background]]\nid = 'age'\ntext = '?'\nkind = 'number'\nmin = 0\nmax = 99\neligible = {{ min = 18 }}"
    );
    let mut hall = Hall::new(&plan, 3, None);
    // Each gives their token for their age.
    hall.arrive(&Visitor { declines: true, ..visitor(20, "declines") });
    hall.arrive_over(&visitor(22, "far"), 300, "0");
    let (leaver, desk) = (visitor(24, "leaves"), hall.lab.desks.len());
    hall.arrive(&leaver);
    hall.run(60, |_| leaver.seen.borrow().rounds.len() == 2);
    hall.switch_off(desk);
    hall.crash(SECOND);
    for (token, id) in [(16, "young"), (26, "ann"), (28, "bob"), (30, "cheat"), (32, "late")] {
        hall.arrive(&visitor(token, id));
        hall.run(40, |_| false);
    }
    let dataset = Dataset::new();
    fs::write(dataset.path("list.csv"), "participant,reason\ncheat,knew").unwrap();
    let data = hall.folder.path().to_str().unwrap();
    assert!(dataset.run(&["report", data, "--to", "out", "--exclude", "list.csv"]).status.success());
    let rows = dataset.rows("flow", &[]).into_iter().filter(|row| row["people"] != "0");
    assert_eq!(
        rows.map(|row| format!("{} {}", row["stage"], row["people"])).collect::<Vec<_>>().join(", "),
        "came 8, declined 1, screened_out 1, unpaired 1, seated 5, ineligible 1, excluded 1, \
         analysed 3, analysed_complete 2, analysed_partial 1"
    );
    assert!(dataset.text("figures/flow.svg").contains("Came (n\u{a0}=\u{a0}8)"));
}

#[test]
fn sentences_and_latex_have_the_tests_numbers_and_each_figure_has_its_pdf() {
    let plan = format!(
        "order = 'latin'\n[factors]\nlatency_ms = [0, 200]\nlabel.room = ['A & B', '50%_\\input']\n{QUESTIONS}"
    );
    let dataset = Dataset::new();
    dataset.add(&plan, "s", PAIR, 12, |turn| play(turn, 0.0));
    dataset.report(&[]);
    let effect = [("measure", "q_fun"), ("effect", "latency_ms")];
    let f = format!("{:.2}", dataset.number("anova", &effect, "f"));
    assert!(
        dataset.text("tables/apa.csv").replace('\u{a0}', " ").contains(&format!("F(1, 11) = {f}, p < .001"))
    );
    let latex = dataset.text("tables/descriptives.tex");
    assert!(latex.contains(r"A \& B") && latex.contains(r"50\%\_\textbackslash{}input"), "{latex}");

    let figures = fs::read_dir(dataset.path("out/figures")).unwrap().map(|entry| entry.unwrap().path());
    for svg in figures.filter(|path| path.extension().is_some_and(|it| it == "svg")) {
        assert!(fs::read(svg.with_extension("pdf")).unwrap().starts_with(b"%PDF"));
        let drawing = fs::read_to_string(&svg).unwrap();
        let words: String = drawing.split('<').filter_map(|tag| Some(tag.split_once('>')?.1)).collect();
        assert!(!["latency_ms", "label_", "q_"].iter().any(|key| words.contains(key)), "{svg:?}: {words}");
        assert!(!drawing.contains("paint-order"));
    }
}
