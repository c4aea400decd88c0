//! Which group and cell a round falls in: under `--merge`, and when it was not played as scheduled.

use super::made_up::Turn;
use super::{DEATHS, Dataset, PAIR, TWO_LATENCIES};

#[test]
fn plans_with_the_same_factors_are_merged_on_request_and_their_differences_listed() {
    let dataset = Dataset::new();
    let deaths =
        |base: f64| move |turn: &mut Turn| turn.measures.deaths = Some(base + turn.latency() / 100.0);
    let question =
        "[[after_round]]\nid = 'fun'\ntext = 'Fun?'\nkind = 'scale'\nmax = 5\nlabels = ['No', 'Yes']";
    let reversed = format!("[defaults]\nduration_s = 60\n[factors]\nlatency_ms = [200, 0]\n{question}");
    dataset.add(TWO_LATENCIES, "a", PAIR, 3, deaths(1.0));
    dataset.add(&reversed, "b", PAIR, 1, |turn| {
        deaths(5.0)(turn);
        turn.answers.push(("fun", "4".into()));
    });
    dataset.add("[factors]\nfps = [30, 60]", "c", PAIR, 2, deaths(0.0));
    dataset.report(&[]);
    assert_eq!(dataset.column("groups", &[], "sessions"), ["3", "2", "1"]);

    dataset.report(&["--merge"]);
    assert_eq!(dataset.column("groups", &[], "sessions"), ["4", "2"]);
    assert_eq!(dataset.column("means", &[DEATHS], "mean"), ["2", "4"]);
    assert_eq!(dataset.column("means", &[("measure", "q_fun")], "mean"), ["4", "4"]);
    let differences = &dataset.column("merged", &[("part", "2")], "differences")[0];
    assert!(
        differences.contains("duration_s = 60 instead of 120") && differences.contains("`fun`"),
        "{differences}"
    );
}

#[test]
fn a_round_is_in_the_cell_of_the_settings_that_were_played() {
    let dataset = Dataset::new();
    dataset
        .add(TWO_LATENCIES, "s", PAIR, 2, |turn| turn.measures.deaths = Some(1.0 + turn.latency() / 100.0));
    let change = |session: &str, sql: &str| {
        rusqlite::Connection::open(dataset.path(&format!("data/{session}.sqlite")))
            .unwrap()
            .execute(sql, [])
            .unwrap()
    };
    change("s0", "UPDATE attempts SET condition = 3 - condition");
    change(
        "s1",
        "UPDATE seats SET settings = '{\"latency_ms\":\"70\"}', measures = '{\"deaths\":9}' WHERE attempt = 1",
    );
    dataset.report(&[]);
    assert_eq!(dataset.column("means", &[DEATHS], "mean"), ["1", "3"]);
    assert_eq!(
        dataset.column("left_out", &[("why", "unplanned")], "detail"),
        ["s1-0: seat 1", "s1-1: seat 2"]
    );
}

#[test]
fn plans_that_would_be_misdescribed_together_are_not_merged() {
    let with_both = |first: &str, second: &str| {
        let dataset = Dataset::new();
        dataset.add(first, "a", PAIR, 2, |_| {});
        dataset.add(second, "b", PAIR, 1, |_| {});
        dataset
    };
    let primary = |name: &str| format!("{TWO_LATENCIES}[analysis]\nprimary = ['{name}']");
    assert!(
        with_both(&primary("deaths"), &primary("kills")).refusal(&["--merge"]).contains("primary outcomes")
    );

    let items = |reverse: bool| {
        format!(
            "{TWO_LATENCIES}[[after_round]]\ntext = '?'\nkind = 'scale'\nmax = 5\nlabels = ['No', 'Yes']\n\
             [[after_round.item]]\nid = 'a'\ntext = '?'\nsubscale = 'feel'\n\
             [[after_round.item]]\nid = 'b'\ntext = '?'\nsubscale = 'feel'\nreverse = {reverse}"
        )
    };
    assert!(with_both(&items(false), &items(true)).refusal(&["--merge"]).contains("subscale `feel`"));

    let cloud = |ms: u32| format!("[[round]]\nname = 'home'\n[[round]]\nname = 'cloud'\nlatency_ms = {ms}");
    let dataset = with_both(&cloud(200), &cloud(400));
    dataset.report(&["--merge"]);
    assert_eq!(dataset.column("groups", &[], "sessions"), ["2", "1"]);
}
