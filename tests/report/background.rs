//! Background answers as factors and as covariates.

use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::random::Stream;

use super::primary::assert_script_agrees;
use super::{DEATHS, Dataset, Human, PAIR};

const PLAN: &str = "order = 'latin'\n[factors]\nlatency_ms = [0, 100, 200]\n[analysis]\nprimary = ['deaths']\n\
    [[background]]\nid = 'gamer'\nkind = 'single'\nchoices = ['yes', 'no']\ntext = '?'\n\
    [[background]]\nid = 'age'\nkind = 'number'\nmin = 0\nmax = 99\ntext = '?'\nrequired = false\n\
    [[background]]\nid = 'sleep'\nkind = 'number'\nmin = 0\nmax = 24\ntext = '?'\n";
const ALL: [&str; 6] = ["--factor", "gamer", "--covariate", "age", "--covariate", "sleep"];

/// Lag costs 1 death for each 100 ms, and only those who are no gamers. Ten years cost 1 too, and sleep does nothing.
fn study(plan: &str, kinds: &[PlayerKind], missing: f64) -> Dataset {
    let dataset = Dataset::new();
    dataset.add(plan, "s", kinds, 48, |turn| {
        let mut person = Stream::new(turn.session as u64, "person", turn.seat as u64);
        let (is_gamer, age, sleep) = (person.below(2) == 0, 20 + person.below(40), 4 + person.below(6));
        turn.answers
            .extend([("gamer", if is_gamer { "yes" } else { "no" }.into()), ("sleep", sleep.to_string())]);
        turn.answers.extend((person.unit() >= missing).then(|| ("age", age.to_string())));
        let mut luck = Stream::new(turn.session as u64, "luck", u64::from(turn.round) * 2 + turn.seat as u64);
        let cost = if is_gamer { 0.0 } else { turn.latency() / 100.0 };
        let deaths = f64::from(age) / 10.0 + cost + 0.5 * person.normal() + 0.5 * luck.normal();
        turn.measures.deaths = (luck.unit() >= missing).then_some(deaths);
    });
    dataset
}

#[test]
fn a_planted_interaction_and_a_planted_covariate_are_found_and_nothing_else() {
    let dataset = study(PLAN, &[Human], 0.0);
    dataset.report(&ALL);
    let clear =
        dataset.rows("anova", &[DEATHS]).into_iter().filter(|row| row["p"].parse::<f64>().unwrap() < 0.001);
    let mut clear: Vec<String> = clear.map(|row| row["effect"].clone()).collect();
    clear.sort();
    assert_eq!(clear, ["latency_ms", "latency_ms * q_gamer", "q_age", "q_gamer"]);
    for (answer, truth) in [("yes", 0.0), ("no", 1.0)] {
        let at = format!("q_gamer = {answer}");
        let end = |column| dataset.number("slopes", &[DEATHS, ("at", &at)], column);
        assert!(
            end("ci_low") < truth && truth < end("ci_high") && end("ci_high") - end("ci_low") < 0.5,
            "{at}"
        );
    }
}

#[test]
fn partners_who_differ_are_a_level_of_their_own() {
    let dataset = study(PLAN, PAIR, 0.0);
    dataset.report(&ALL[..2]);
    assert_eq!(dataset.column("means", &[DEATHS, ("latency_ms", "0")], "q_gamer"), ["yes", "no", "no / yes"]);
}

#[test]
fn a_question_that_cannot_serve_is_refused() {
    let dataset = study(&PLAN.replace("id = 'gamer'", "id = 'gamer'\nsensitive = true"), &[Human], 0.0);
    assert!(dataset.refusal(&["--factor", "gamer"]).contains("sensitive"));
    assert!(dataset.refusal(&["--factor", "age"]).contains("one choice"));
    assert!(dataset.refusal(&["--covariate", "age", "--covariate", "slep"]).contains("did you mean `sleep`"));
}

#[test]
#[ignore = "needs R with car, lmerTest and ordinal"]
fn the_script_has_the_reports_results() {
    for (kinds, missing) in [(&[Human][..], 0.0), (&[Human], 0.1), (PAIR, 0.0), (PAIR, 0.1)] {
        assert_script_agrees(&study(PLAN, kinds, missing), &ALL, 3);
    }
}

#[test]
fn no_list_of_people_tells_of_an_answer_that_is_withheld() {
    let scale = "text = '?'\nkind = 'scale'\nmax = 7\nlabels = ['Low', 'High']";
    let plan = format!(
        "{}[[background]]\nid = 'ill'\ntext = '?'\nkind = 'single'\nchoices = ['yes', 'no']\nsensitive = true\n\
         [[background]]\nid = 'dose'\ntext = '?'\nkind = 'number'\nmin = 0\nmax = 99\nask_if = {{ ill = 'yes' }}\n\
         [[background]]\nid = 'pills'\ntext = '?'\nkind = 'number'\nmin = 0\nmax = 99\nsensitive = true\nrequired = false\n\
         [[after_round]]\nid = 'sick'\n{scale}\nsensitive = true\n\
         [[after_round]]\nid = 'why'\n{scale}\nask_if = {{ sick = {{ min = 5 }} }}\n\
         [[after_round]]\nid = 'pain'\n{scale}\npublic = false\n",
        super::TWO_LATENCIES
    );
    let dataset = Dataset::new();
    dataset.add(&plan, "s", &[super::Human], 8, |turn| {
        let (is_ill, number) = (turn.session < 5, (1 + (turn.session * turn.round as usize) % 7).to_string());
        turn.who = format!("someone{}", turn.session);
        turn.measures.deaths = number.parse().ok();
        turn.answers.extend([("ill", if is_ill { "yes" } else { "no" }.into()), ("pain", number.clone())]);
        turn.answers.extend(
            ["dose", "pills"].map(|id| (id, turn.session.to_string())).into_iter().filter(|_| is_ill),
        );
        turn.answers.push(("sick", if turn.round == 1 || is_ill { "6" } else { "1" }.into()));
        turn.answers.extend((turn.round == 1 || is_ill).then_some(("why", number)));
    });
    assert!(dataset.refusal(&["--covariate", "dose"]).contains("q_dose, which is `sensitive`"));
    dataset.report(&["--covariate", "pills"]);
    assert!(
        dataset.pages().contains("the tests leave out 3 players") && !dataset.pages().contains("someone6")
    );
    dataset.report(&[]);
    let data = dataset.text("tables/model_data.csv");
    assert!(data.contains("deaths") && !data.contains("q_pain") && !data.contains("s1"), "{data}");
}
