//! Designs with groups of sessions, against the results that R gives for the same numbers.

use super::made_up::Turn;
use super::{DEATHS, Dataset, Human, PAIR, reference};

const MIXED: &str = "order = 'latin'
[between]\nprediction = ['off', 'snap', 'smooth']
[factors]\nlatency_ms = [0, 100, 200, 400]\nknockback = [false, true]\n";
const COVARIED: &str = "order = 'latin'
[between]\nprediction = ['off', 'snap']\n[factors]\nlatency_ms = [0, 100, 200]
[[background]]\nid = 'age'\ntext = 'Age?'\nkind = 'number'\nmin = 0\nmax = 99\nrequired = false
[[background]]\nid = 'hand'\ntext = 'Hand?'\nkind = 'single'\nchoices = ['left', 'right']\n";

/// Sessions that hold one of R's tables, with each one's group and covariate. Those that it has no row for are left out.
fn dataset_of(plan: &str, name: &str, cell_of: fn(&Turn) -> usize) -> Dataset {
    let dataset = Dataset::new();
    let people = reference(&format!("{name} sessions table"));
    let table = reference(&format!("{name} table"));
    let width = 2 * table.len() / people.len();
    let mut rows = Vec::new();
    let mut spare = String::new();
    dataset.add(plan, "s", &[Human], 36, |turn| {
        if rows.len() == turn.session {
            let group = ["off", "snap", "smooth"]
                .iter()
                .position(|name| turn.settings.get("prediction").unwrap() == *name);
            let free = |&row: &usize| Some(people[2 * row] as usize) == group && !rows.contains(&Some(row));
            rows.push((0..people.len() / 2).find(free));
            if rows[turn.session].is_none() {
                spare += &format!("s{},spare\n", turn.session);
            }
        }
        let Some(row) = rows[turn.session] else { return };
        turn.measures.deaths = Some(table[row * width + cell_of(turn)]);
        if turn.round == 1 && plan.contains("age") {
            turn.answers.push(("age", people[2 * row + 1].to_string()));
        }
    });
    std::fs::write(dataset.path("spare.csv"), format!("session,reason\n{spare}")).unwrap();
    dataset
}

fn latency_level(turn: &Turn) -> usize {
    [0, 100, 200, 400].iter().position(|&ms| ms == turn.settings.latency_ms).unwrap()
}

#[track_caller]
fn assert_effects(dataset: &Dataset, name: &str, effects: &[(&str, &str)]) {
    assert_eq!(dataset.rows("anova", &[DEATHS]).len(), effects.len());
    for (ours, theirs) in effects {
        let columns = ["df1", "df2", "f", "p", "epsilon", "p_gg", "eta2_partial"];
        for (column, expected) in columns.into_iter().zip(reference(&format!("{name} {theirs}"))) {
            let found = dataset.number("anova", &[DEATHS, ("effect", ours)], column);
            assert!((found - expected).abs() < 1e-7 * expected, "{ours} {column}: {found}, not {expected}");
        }
    }
}

#[test]
fn unequal_groups_give_the_mixed_anova_of_r() {
    let dataset =
        dataset_of(MIXED, "unequal", |turn| 2 * latency_level(turn) + usize::from(turn.settings.knockback));
    dataset.report(&["--exclude", "spare.csv"]);
    let effects = [
        ("latency_ms", "a"),
        ("knockback", "b"),
        ("prediction", "x"),
        ("knockback * latency_ms", "a:b"),
        ("latency_ms * prediction", "a:x"),
        ("knockback * prediction", "b:x"),
        ("knockback * latency_ms * prediction", "a:b:x"),
    ];
    assert_effects(&dataset, "unequal", &effects);
    let between = [DEATHS, ("family", "prediction"), ("baseline", "off")];
    assert_eq!(dataset.column("contrasts", &between, "n"), ["16", "13"]);
    assert_eq!(dataset.column("contrasts", &between, "n_baseline"), ["5", "5"]);
    assert!(dataset.rows("missing_cells", &[DEATHS]).is_empty());
    assert!(dataset.pages().contains("11 with prediction = snap"));
}

#[test]
fn a_covariate_gives_the_ancova_of_r_and_a_wrong_one_is_refused() {
    let dataset = dataset_of(COVARIED, "covaried", latency_level);
    dataset.report(&["--exclude", "spare.csv", "--covariate", "age"]);
    let effects = [
        ("latency_ms", "a"),
        ("prediction", "x"),
        ("q_age", "z"),
        ("latency_ms * prediction", "a:x"),
        ("latency_ms * q_age", "a:z"),
    ];
    assert_effects(&dataset, "covaried", &effects);
    let adjusted = dataset.number("contrasts", &[DEATHS, ("family", "prediction, adjusted for q_age")], "p");
    assert!((adjusted - reference("covaried x")[3]).abs() < 1e-9);
    assert!(dataset.refusal(&["--covariate", "agee"]).contains("did you mean `age`"));
    assert!(dataset.refusal(&["--covariate", "hand"]).contains("numeric background question"));
}

#[test]
fn a_session_without_the_covariate_is_named_and_in_no_test() {
    let dataset = Dataset::new();
    dataset.add(COVARIED, "s", &[Human], 8, |turn| {
        turn.measures.deaths = Some(((turn.session * 7 + turn.round as usize * turn.session) % 5) as f64);
        turn.answers
            .extend((turn.round == 1 && turn.session != 3).then(|| ("age", (20 + turn.session).to_string())));
    });
    dataset.report(&["--covariate", "age"]);
    assert_eq!(dataset.number("anova", &[DEATHS, ("effect", "prediction")], "df2"), 4.0);
    assert!(dataset.pages().contains("are in no test that needs it: s3-0 in s3."));
}

#[test]
fn seats_that_are_in_different_groups_of_one_session_are_never_compared_as_independent() {
    let dataset = Dataset::new();
    dataset.add("[between]\np1.latency_ms = [0, 200]\np2.latency_ms = [0, 200]", "s", PAIR, 12, |turn| {
        turn.measures.deaths = Some(turn.latency() + turn.session as f64);
    });
    dataset.report(&[]);
    assert_eq!(dataset.number("anova", &[DEATHS, ("effect", "latency_ms")], "df2"), 8.0);
    assert_eq!(dataset.number("anova", &[DEATHS, ("effect", "p2.latency_ms")], "df2"), 8.0);
}
