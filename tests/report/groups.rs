//! Designs with groups of sessions, against the results that R gives for the same numbers.

use super::{DEATHS, Human, Lab, PAIR};

const MIXED: &str = "order = 'latin'
[between]\nprediction = ['off', 'snap', 'smooth']
[factors]\nlatency_ms = [0, 100, 200, 400]\nknockback = [false, true]\n";
const COVARIED: &str = "order = 'latin'
[between]\nprediction = ['off', 'snap']\n[factors]\nlatency_ms = [0, 100, 200]
[[background]]\nid = 'age'\ntext = 'Age?'\nkind = 'number'\nmin = 0\nmax = 99\nrequired = false
[[background]]\nid = 'hand'\ntext = 'Hand?'\nkind = 'single'\nchoices = ['left', 'right']\n";

fn reference(name: &str) -> Vec<f64> {
    let mut lines = include_str!("../../analysis/tests/reference/expected.csv").lines();
    let values = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(',')).unwrap();
    values.split(' ').map(|value| value.parse().unwrap()).collect()
}

/// Sessions that hold one of R's tables, with each one's group and covariate. Those that it has no row for are left out.
fn lab_of(plan: &str, name: &str, cell_of: fn(&super::Turn) -> usize) -> Lab {
    let (lab, people, table) =
        (Lab::new(), reference(&format!("{name} sessions table")), reference(&format!("{name} table")));
    let (width, mut rows, mut spare) = (2 * table.len() / people.len(), Vec::new(), String::new());
    lab.add(plan, "s", &[Human], 36, |turn| {
        if rows.len() == turn.session {
            let group = ["off", "snap", "smooth"]
                .iter()
                .position(|name| turn.settings.get("prediction").unwrap() == *name);
            let free = |&row: &usize| Some(people[2 * row] as usize) == group && !rows.contains(&Some(row));
            rows.push((0..people.len() / 2).find(free));
            spare += &if rows[turn.session].is_none() {
                format!("s{},spare\n", turn.session)
            } else {
                String::new()
            };
        }
        let Some(row) = rows[turn.session] else { return };
        turn.measures.deaths = Some(table[row * width + cell_of(turn)]);
        if turn.round == 1 && plan.contains("age") {
            turn.answers.push(("age", people[2 * row + 1].to_string()));
        }
    });
    std::fs::write(lab.path("spare.csv"), format!("session,reason\n{spare}")).unwrap();
    lab
}

fn latency_level(turn: &super::Turn) -> usize {
    [0, 100, 200, 400].iter().position(|&ms| ms == turn.settings.latency_ms).unwrap()
}

#[track_caller]
fn assert_effects(lab: &Lab, name: &str, effects: &[(&str, &str)]) {
    assert_eq!(lab.rows("anova", &[DEATHS]).len(), effects.len());
    for (ours, theirs) in effects {
        let columns = ["df1", "df2", "f", "p", "epsilon", "p_gg", "eta2_partial"];
        for (column, expected) in columns.into_iter().zip(reference(&format!("{name} {theirs}"))) {
            let found = lab.number("anova", &[DEATHS, ("effect", ours)], column);
            assert!((found - expected).abs() < 1e-7 * expected, "{ours} {column}: {found}, not {expected}");
        }
    }
}

#[test]
fn unequal_groups_give_the_mixed_anova_of_r() {
    let lab = lab_of(MIXED, "unequal", |turn| 2 * latency_level(turn) + usize::from(turn.settings.knockback));
    lab.report(&["--exclude", "spare.csv"]);
    let effects = [
        ("latency_ms", "a"),
        ("knockback", "b"),
        ("prediction", "x"),
        ("knockback * latency_ms", "a:b"),
        ("latency_ms * prediction", "a:x"),
        ("knockback * prediction", "b:x"),
        ("knockback * latency_ms * prediction", "a:b:x"),
    ];
    assert_effects(&lab, "unequal", &effects);
    let between = [DEATHS, ("family", "prediction"), ("baseline", "off")];
    assert_eq!(lab.column("contrasts", &between, "n"), ["16", "13"]);
    assert_eq!(lab.column("contrasts", &between, "n_baseline"), ["5", "5"]);
    assert!(lab.rows("missing_cells", &[DEATHS]).is_empty());
    assert!(lab.text("index.html").contains("11 with prediction = snap"));
}

#[test]
fn a_covariate_gives_the_ancova_of_r_and_a_wrong_one_is_refused() {
    let lab = lab_of(COVARIED, "covaried", latency_level);
    lab.report(&["--exclude", "spare.csv", "--covariate", "age"]);
    let effects = [
        ("latency_ms", "a"),
        ("prediction", "x"),
        ("q_age", "z"),
        ("latency_ms * prediction", "a:x"),
        ("latency_ms * q_age", "a:z"),
    ];
    assert_effects(&lab, "covaried", &effects);
    let adjusted = lab.number("contrasts", &[DEATHS, ("family", "prediction, adjusted for q_age")], "p");
    assert!((adjusted - reference("covaried x")[3]).abs() < 1e-9);
    assert!(lab.refusal(&["--covariate", "agee"]).contains("did you mean `age`"));
    assert!(lab.refusal(&["--covariate", "hand"]).contains("numeric background question"));
}

#[test]
fn a_session_without_the_covariate_is_named_and_in_no_test() {
    let lab = Lab::new();
    lab.add(COVARIED, "s", &[Human], 8, |turn| {
        turn.measures.deaths = Some(((turn.session * 7 + turn.round as usize * turn.session) % 5) as f64);
        turn.answers
            .extend((turn.round == 1 && turn.session != 3).then(|| ("age", (20 + turn.session).to_string())));
    });
    lab.report(&["--covariate", "age"]);
    assert_eq!(lab.number("anova", &[DEATHS, ("effect", "prediction")], "df2"), 4.0);
    assert!(lab.text("index.html").contains("are in no adjusted test: s3-0 in s3."));
}

#[test]
fn seats_that_are_in_different_groups_of_one_session_are_never_compared_as_independent() {
    let lab = Lab::new();
    lab.add("[between]\np1.latency_ms = [0, 200]\np2.latency_ms = [0, 200]", "s", PAIR, 12, |turn| {
        turn.measures.deaths = Some(turn.latency() + turn.session as f64);
    });
    lab.report(&[]);
    assert_eq!(lab.number("anova", &[DEATHS, ("effect", "latency_ms")], "df2"), 8.0);
    assert_eq!(lab.number("anova", &[DEATHS, ("effect", "p2.latency_ms")], "df2"), 8.0);
}
