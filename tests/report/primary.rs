//! Primary outcomes, and the script that works them out again.

use std::fs;
use std::process::Command;

use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::settings::Prediction;

use super::model::{QUESTIONS, play};
use super::{Dataset, Human, PAIR};
use crate::support::tables::{Row, read_rows};

const CROSSED: &str = "[factors]\nlatency_ms = [0, 100, 300]\nprediction = ['snap', 'off']\n";
const GROUPS: &str =
    "[factors]\nlatency_ms = [0, 100, 300]\n[between]\nlabel.device = ['trackpad', 'a \"good\" mouse']\n";
const RATINGS: &str = "[[after_round]]\nid = 'control'\nkind = 'scale'\nmax = 7\nlabels = ['no', 'yes']\ntext = '?'\nrequired = false\n\
    [[closing]]\nid = 'liking'\nkind = 'scale'\nmax = 5\nlabels = ['no', 'yes']\ntext = '?'\n";

/// Control falls with lag, as fun does. Liking and the hit rate depend on nothing.
fn study(design: &str, primary: &str, kinds: &[PlayerKind], skipped: f64) -> Dataset {
    let plan = format!("order = 'latin'\n{design}{QUESTIONS}{RATINGS}[analysis]\nprimary = [{primary}]");
    let dataset = Dataset::new();
    dataset.add(&plan, "s", kinds, 18, |turn| {
        play(turn, skipped);
        let fun =
            turn.answers.iter().find(|(id, _)| *id == "fun").map(|(_, fun)| fun.parse::<f64>().unwrap());
        turn.answers
            .extend(fun.map(|fun| ("control", (fun / 2.0 - 20.0).round().clamp(1.0, 7.0).to_string())));
        turn.answers.push(("liking", (1 + (turn.session * 7 + turn.seat * 3) % 5).to_string()));
        turn.measures.alive_s =
            Some(50.0 + ((turn.session + turn.seat * 3) * turn.round as usize % 9) as f64);
        let hits = ((turn.session * 5 + turn.seat + 1) * (turn.round as usize + 2) % 11) as u32;
        turn.shoot("awp", turn.round % 2 == 0, "level", hits, 12 + turn.round);
    });
    dataset
}

#[test]
fn they_lead_the_findings_and_are_corrected_together() {
    let dataset = study(CROSSED, "'hit_pct_awp', 'q_control'", PAIR, 0.0);
    dataset.report(&[]);
    let mut tests: Vec<[f64; 2]> = dataset
        .rows("primary", &[])
        .iter()
        .map(|row| ["p", "p_holm"].map(|it| row[it].parse().unwrap()))
        .collect();
    tests.sort_by(|a, b| a[0].total_cmp(&b[0]));
    assert_eq!(tests.len(), 6);
    assert_eq!(tests[0][1], 6.0 * tests[0][0]);
    assert_eq!(tests[1][1], (5.0 * tests[1][0]).min(1.0));
    let findings = dataset.findings();
    let place = |words: &str| findings.find(words).unwrap_or_else(|| panic!("{words}: {findings}"));
    let order =
        ["Primary outcomes</h4>", "<b>Hit rate", "<b>Rating of control", "Other outcomes", "<b>Answer: fun"];
    assert!(order.map(place).is_sorted());
    assert!(
        findings.contains("corrected p &lt; .001")
            && findings.contains("href=\"appendix.html#results-q_control\"")
    );
    assert!(dataset.text("appendix.html").contains("id=\"results-q_control\""));
    assert!(dataset.methods().contains("and the rating of control primary"));
}

#[test]
fn check_refuses_an_outcome_that_the_report_would_lack_and_prints_the_id_that_the_data_has() {
    let dataset = study(CROSSED, "'q_control'", PAIR, 0.0);
    let check = |primary: &str| {
        let plan = format!("order = 'latin'\n{CROSSED}{QUESTIONS}{RATINGS}[analysis]\nprimary = [{primary}]");
        fs::write(dataset.path("plan.toml"), plan).unwrap();
        let output = dataset.run(&["check", "plan.toml"]);
        String::from_utf8(if output.status.success() { output.stdout } else { output.stderr }).unwrap()
    };
    let id = format!("plan_id: {}\n", dataset.exported("rounds", &[])[0]["plan_id"]);
    assert!(check("'q_control'").ends_with(&id), "{}", check("'q_control'"));
    assert!(!check("'q_fun'").ends_with(&id));
    for (primary, cause) in
        [("'control'", "did you mean `q_control`"), ("'q_age'", "before play"), ("'q_liking'", "[between]")]
    {
        assert!(check(primary).contains(cause), "{}", check(primary));
    }
}

/// Returns its tests.
fn run_script(dataset: &Dataset) -> Vec<Row> {
    dataset.exported("rounds", &[]);
    let output = Command::new("Rscript")
        .args(["out/analysis.R", "export", "r"])
        .current_dir(&dataset.0)
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    read_rows(&dataset.path("r/tests.csv"))
}

/// Returns the ordinal models' p for each effect, or NaN for one that has no fit.
pub(super) fn assert_script_agrees(dataset: &Dataset, options: &[&str], tests: usize) -> Vec<(String, f64)> {
    dataset.report(options);
    let rows = run_script(dataset);
    assert_eq!((rows.len(), dataset.rows("primary", &[]).len()), (tests, tests));
    for row in rows {
        let having = [("measure", &*row["measure"]), ("effect", &row["effect"]), ("test", &row["test"])];
        let tolerance = if row["test"] == "anova" { 1e-7 } else { 5e-3 };
        for column in ["df1", "df2", "f", "p", "p_holm"] {
            let (ours, theirs) =
                (dataset.number("primary", &having, column), row[column].parse::<f64>().unwrap());
            assert!(
                (ours - theirs).abs() <= tolerance * theirs.max(0.1),
                "{column} is {ours}, and R has {row:?}"
            );
        }
    }
    let ordinal = dataset.path("r/ordinal.csv");
    let named =
        |row: &Row| (format!("{} {}", row["measure"], row["effect"]), row["p"].parse().unwrap_or(f64::NAN));
    if ordinal.exists() { read_rows(&ordinal).iter().map(named).collect() } else { Vec::new() }
}

#[test]
#[ignore = "needs R with car, lmerTest and ordinal"]
fn the_script_has_the_reports_results_from_complete_and_incomplete_data() {
    for (kinds, skipped) in [(PAIR, 0.0), (PAIR, 0.1), (&[Human][..], 0.1)] {
        let dataset =
            study(CROSSED, "'q_control', 'deaths_per_min', 'deaths', 'hit_pct_awp'", kinds, skipped);
        let ordinal = assert_script_agrees(&dataset, &[], 12);
        let clear: Vec<&str> = ordinal.iter().filter(|(_, p)| *p < 0.01).map(|(name, _)| &**name).collect();
        assert_eq!((ordinal.len(), clear), (3, vec!["q_control latency_ms"]));
    }
}

#[test]
#[ignore = "needs R with car, lmerTest and ordinal"]
fn the_script_has_the_reports_results_for_groups_with_a_covariate() {
    for skipped in [0.0, 0.1] {
        let dataset = study(GROUPS, "'q_control', 'q_liking'", PAIR, skipped);
        assert_eq!(assert_script_agrees(&dataset, &["--covariate", "age"], 4).len(), 4);
    }
}

#[test]
fn the_papers_means_weigh_each_player_alike_as_its_tests_do() {
    let plan = "[factors]\nlatency_ms = [0, 200]\n[analysis]\nprimary = ['deaths_per_min']";
    let dataset = Dataset::of(plan, 4, |turn| {
        // Rates of 2 and 6 a minute, which pooled would be 3.
        (turn.measures.deaths, turn.measures.alive_s) = (Some(3.0), Some([90.0, 30.0][turn.seat]));
    });
    assert_eq!(dataset.column("descriptives", &[("measure", "deaths_per_min")], "mean"), ["4"; 2]);
}

#[test]
#[ignore = "needs R with car"]
fn the_script_leaves_untested_what_the_report_does() {
    let dataset = Dataset::new();
    let plan = format!("order = 'latin'\n{CROSSED}[analysis]\nprimary = ['response_ms_p50']");
    dataset.add(&plan, "s", &[Human], 6, |turn| {
        let without_prediction = turn.settings.prediction == Prediction::Off;
        let own = if without_prediction { 30.0 + turn.session as f64 } else { 16.667 };
        let own = own - 0.001 * f64::from(turn.session == 0 && turn.latency() > 0.0);
        turn.measures.response_ms_p50 = Some(turn.latency() / 3.0 + own);
    });
    dataset.report(&[]);
    let tested = |rows: Vec<Row>| -> Vec<String> {
        rows.into_iter().filter(|row| !row["p"].is_empty()).map(|row| row["effect"].clone()).collect()
    };
    assert_eq!(tested(dataset.rows("primary", &[])), ["prediction"]);
    assert_eq!(tested(run_script(&dataset)), ["prediction"]);
}
