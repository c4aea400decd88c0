//! Simulations of one design, which count together only if they are independent and alike.

use std::fs;

use super::Dataset;

const PLAN: &str =
    "players = 1\norder = 'latin'\n[defaults]\nduration_s = 2\n[factors]\nlatency_ms = [0, 200]\n";
const RATING: &str =
    "[[after_round]]\nid = 'fun'\ntext = 'Fun?'\nkind = 'scale'\nmax = 5\nlabels = ['No', 'Yes']";

impl Dataset {
    pub(super) fn simulate(&self, plan: &str, sessions: &str, options: &[&str]) {
        fs::write(self.path("plan.toml"), plan).unwrap();
        let output = self
            .run(&[&["simulate", "plan.toml", "--out", "data", "--sessions", sessions], options].concat());
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    fn group_sizes(&self, options: &[&str]) -> Vec<String> {
        self.report(options);
        self.column("groups", &[], "sessions")
    }
}

#[test]
fn the_same_games_under_a_reworded_plan_do_not_count_twice() {
    let dataset = Dataset::new();
    dataset.simulate(PLAN, "3", &[]);
    dataset.simulate(PLAN, "2", &["--seed", "77"]);
    assert_eq!(dataset.group_sizes(&[]), ["5"]);
    assert!(!dataset.pages().contains("the same seed") && !dataset.pages().contains("seed of another"));

    let dataset = Dataset::new();
    dataset.simulate(PLAN, "3", &[]);
    dataset.simulate(&format!("{PLAN}[consent]\ntext = 'Reworded.'"), "2", &[]);
    assert_eq!(dataset.group_sizes(&[]), ["3", "2"]);
    assert!(dataset.pages().contains("with the same seed"));
    let export = dataset.run(&["export", "data", "--to", "tables"]);
    let printed = [export.stdout, export.stderr].concat();
    assert!(String::from_utf8_lossy(&printed).contains("these simulations have one seed"));
    let who = dataset.column("groups", &[], "who");
    assert_ne!(who[0], who[1]);
    assert_eq!(dataset.group_sizes(&["--merge"]), ["5"]);
    assert!(dataset.findings().contains("2 simulated sessions that had the seed of another"));
}

#[test]
fn rehearsals_with_other_made_up_answers_are_apart() {
    let dataset = Dataset::new();
    let plan = format!("{PLAN}{RATING}");
    dataset.simulate(&plan, "3", &["--mock-answers"]);
    dataset.simulate(&plan, "2", &["--mock-answers", "--mock-effect", "fun:latency_ms=2", "--seed", "77"]);
    assert_eq!(dataset.group_sizes(&[]), ["3", "2"]);
}
