//! The mixed model, as the report fits it and tells of it.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::random::Stream;
use snapback_shared::sim::Outcome;

use super::made_up::Turn;
use super::{Dataset, Human, PAIR, TWO_LATENCIES};
use crate::support::tables::read_rows;

const FUN: (&str, &str) = ("measure", "q_fun");
pub(super) const QUESTIONS: &str = "[[background]]\nid = 'age'\nkind = 'number'\nmin = 0\nmax = 99\ntext = '?'\n\
    [[after_round]]\nid = 'fun'\nrequired = false\nkind = 'number'\nmin = -1000\nmax = 1000\ntext = '?'\n";
const CROSSED: &str =
    "[factors]\nlatency_ms = [50, 100, 200, 400]\nprediction = ['snap', 'off', 'reconcile']\n";

/// A normal value that is the same whenever it is asked for by these names.
fn own(purpose: &str, session: usize, seat: usize) -> f64 {
    Stream::new(session as u64, purpose, seat as u64).normal()
}

/// Fun falls by 1 for each 100 ms, and by more or less for each session and person. A share of the answers is skipped, and every
/// fourth session then ends early too.
pub(super) fn play(turn: &mut Turn, skipped: f64) {
    let (session, seat, lag) = (turn.session, turn.seat, turn.latency() / 100.0);
    let mut dice = Stream::new(session as u64, "round", u64::from(turn.round) * 4 + seat as u64);
    let level = own("session", session, 0) + 2.0 * own("person", session, seat);
    let slope = -1.0 + 0.4 * own("session's slope", session, 0) + 0.6 * own("slope", session, seat);
    let luck = 0.5 * own("luck", session, turn.round as usize);
    if dice.unit() >= skipped {
        turn.answers.push(("fun", format!("{:.2}", 50.0 + level + slope * lag + luck + dice.normal())));
    }
    turn.answers.push(("age", format!("{:.0}", 40.0 + 5.0 * own("age", session, seat))));
    // Partners share this one.
    turn.measures.deaths = Some((6.0 + lag + own("session", session, 0) + 2.0 * luck).round());
    if skipped > 0.0 && session % 4 == 3 && turn.round > 1 + session as u32 % 3 {
        turn.outcome = Outcome::Interrupted;
    }
}

fn study(factors: &str, kinds: &[PlayerKind], sessions: usize, skipped: f64) -> Dataset {
    let dataset = Dataset::new();
    dataset.add(&format!("order = 'latin'\n{factors}{QUESTIONS}"), "s", kinds, sessions, |turn| {
        play(turn, skipped)
    });
    dataset
}

fn assert_agrees_with_lmertest(dataset: &Dataset, options: &[&str], tests: usize) {
    dataset.report(options);
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/report/refit.R");
    let output =
        Command::new("Rscript").arg(script).current_dir(dataset.path("out/tables")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    fs::write(dataset.path("r.csv"), output.stdout).unwrap();
    let rows = read_rows(&dataset.path("r.csv"));
    assert_eq!(rows.iter().filter(|row| row["measure"] == "q_fun").count(), tests);
    for row in rows {
        for (column, tolerance) in [("df1", 0.0), ("df2", 2e-3), ("f", 1e-3)] {
            let ours =
                dataset.number("model", &[("measure", &row["measure"]), ("effect", &row["effect"])], column);
            let theirs: f64 = row[column].parse().unwrap();
            assert!((ours - theirs).abs() <= tolerance * theirs, "{column} is {ours}, and R has {row:?}");
        }
        let ours = dataset.number("model", &[("measure", &row["measure"]), ("effect", &row["effect"])], "p");
        assert!((ours - row["p"].parse::<f64>().unwrap()).abs() < 5e-4, "p is {ours}, and R has {row:?}");
    }
}

#[test]
#[ignore = "needs R with lmerTest"]
fn it_agrees_with_lmertest_on_balanced_data() {
    assert_agrees_with_lmertest(&study(CROSSED, PAIR, 12, 0.0), &[], 3);
}

#[test]
#[ignore = "needs R with lmerTest"]
fn it_agrees_with_lmertest_on_incomplete_data() {
    assert_agrees_with_lmertest(&study(CROSSED, PAIR, 16, 0.15), &[], 3);
    assert_agrees_with_lmertest(&study(CROSSED, &[Human], 27, 0.1), &[], 3);
}

#[test]
#[ignore = "needs R with lmerTest"]
fn it_agrees_with_lmertest_on_unequal_groups_with_a_covariate() {
    let dataset =
        study("[factors]\nlatency_ms = [0, 100, 300]\n[between]\nfps = [60, 30, 15]\n", PAIR, 27, 0.1);
    for session in [0, 3, 6, 7] {
        fs::remove_file(dataset.path(&format!("data/s{session}.sqlite"))).unwrap();
    }
    assert_agrees_with_lmertest(&dataset, &["--covariate", "age"], 4);
}

#[test]
fn the_findings_keep_everyone_and_find_the_planted_slope() {
    let dataset = study("[factors]\nlatency_ms = [0, 100, 200, 400]\n", PAIR, 60, 0.15);
    dataset.report(&[]);
    let rated = dataset
        .exported("rounds", &[])
        .into_iter()
        .filter(|it| it["analysed"] == "true" && !it["q_fun"].is_empty());
    let people =
        BTreeSet::from_iter(rated.map(|it| (it["session"].clone(), it["participant"].clone()))).len();
    assert_eq!(dataset.number("model", &[FUN], "people"), people as f64);
    let complete = dataset.number("samples", &[FUN], "players_anova");
    assert!(complete < 70.0);
    let means = dataset.column("marginal_means", &[FUN], "model_mean");
    assert_eq!(means, dataset.column("means", &[FUN], "figure_mean"));
    let [first, last] = [0, 3].map(|level| means[level].parse::<f64>().unwrap());
    assert!((last - first + 4.0).abs() < 0.7, "{means:?}");
    let fewest = dataset.column("means", &[FUN], "n").into_iter().min().unwrap();
    let sentence = format!(
        "By a mixed model of {people} of the 120 players ({complete} complete, and at least {fewest} sessions in each condition), \
         the mean fell with added latency, from {first:.1} at 0 ms to {last:.1} at 400 ms (p &lt; .001)."
    );
    assert!(dataset.findings().contains(&sentence), "{}", dataset.findings());
    assert!(dataset.methods().contains("linear mixed model"));
    assert!(dataset.text("figures/q_fun.svg").contains("The mixed model"));
}

#[test]
fn partners_are_one_piece_of_evidence_for_what_they_share_and_the_data_names_nobody() {
    let dataset = study("[factors]\nlatency_ms = [0, 200]\n", PAIR, 12, 0.0);
    dataset.report(&[]);
    let deaths = [("measure", "deaths")];
    assert_eq!(dataset.column("model", &deaths, "formula"), ["deaths ~ factor(latency_ms) + (1 | session)"]);
    assert!(
        (dataset.number("model", &deaths, "f") / dataset.number("anova", &deaths, "f") - 1.0).abs() < 1e-4
    );
    assert!(!dataset.findings().contains("mixed model"));
    let data = dataset.text("tables/model_data.csv");
    assert!(dataset.exported("rounds", &[]).iter().all(|round| !data.contains(&round["participant"])));
}

#[test]
fn bars_leave_out_how_people_differ_in_their_level() {
    let dataset = Dataset::of(&format!("{TWO_LATENCIES}{QUESTIONS}"), 4, |turn| {
        let gain = if turn.latency() > 0.0 { 1 + turn.session } else { 0 };
        turn.answers.push(("fun", (100 * turn.session + gain).to_string()));
    });
    // Gains of 1 to 4 have a standard error of 0.6455, and t is 3.1824. A bar is the gain's interval over the root of 2.
    let at_first = [FUN, ("latency_ms", "0")];
    let reach =
        dataset.number("means", &at_first, "figure_high") - dataset.number("means", &at_first, "figure_mean");
    assert!((reach - 3.1824 * 0.6455 / 2f64.sqrt()).abs() < 1e-3, "{reach}");
    assert!(dataset.text("figures/q_fun.svg").contains("95% within-subjects intervals"));
}

#[test]
fn a_mean_stays_within_the_values_that_anyone_had() {
    // Only those who like it most rate the laggy round, all with the least answer. The others would have gone below that.
    let dataset = Dataset::of(&format!("[factors]\nlatency_ms = [0, 100, 200]\n{QUESTIONS}"), 12, |turn| {
        let level = 10 * (turn.session % 3) + (turn.session + turn.seat + turn.round as usize) % 4;
        match turn.round {
            3 if turn.session % 3 == 2 => turn.answers.push(("fun", "1".into())),
            3 => {}
            _ => turn.answers.push(("fun", (2 + level).to_string())),
        }
    });
    assert_eq!(dataset.number("means", &[FUN, ("latency_ms", "200")], "figure_mean"), 1.0);
    assert!(
        dataset
            .findings()
            .contains("By a mixed model of all 24 players (8 complete, and at least 4 sessions")
    );
}

#[test]
fn the_models_data_has_no_single_answer_that_the_plan_guards() {
    let columns = |guarded: &str, options: &[&str]| {
        let id = format!("id = '{guarded}'\n");
        let questions = QUESTIONS.replace(&id, &format!("{id}sensitive = true\n"));
        let dataset = Dataset::new();
        dataset.add(&format!("{TWO_LATENCIES}{questions}"), "s", PAIR, 8, |turn| play(turn, 0.0));
        dataset.report(options);
        assert!(dataset.number("model", &[FUN, ("effect", "latency_ms")], "f") > 0.0);
        let data = dataset.text("tables/model_data.csv");
        ["q_fun", "q_age", "deaths"].map(|column| data.contains(column))
    };
    assert_eq!(columns("fun", &[]), [false, false, true]);
    assert_eq!(columns("age", &[]), [true, false, true]);
    assert_eq!(columns("age", &["--covariate", "age"]), [false; 3]);
}
