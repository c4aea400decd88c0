//! Subscales, attention checks, questions on blocks and made-up answers, in the report and the export.

use std::fs;

use super::{Dataset, Human, PAIR, TWO_LATENCIES};

const SCALE: &str = "kind = 'scale'\nmin = -3\nmax = 3\nlabels = ['no', 'yes']\ntext = '?'\n";

#[test]
fn a_subscale_reverses_its_items_and_has_the_alpha_of_a_hand_calculation() {
    let plan = format!(
        "{TWO_LATENCIES}[[after_round]]\nid = 'a'\nsubscale = 'feel'\n{SCALE}\
         [[after_round]]\nid = 'b'\nsubscale = 'feel'\nreverse = true\nrequired = false\n{SCALE}"
    );
    // As they count, one condition has a = -1, 2 and b = 0, 1, and the other a = 0, 1 and b = 0, 3. Around each
    // condition's means the sums of squares are 5 and 5, and 16 for the totals.
    let given =
        [("-1", Some("0")), ("0", Some("0")), ("1", Some("-3")), ("2", Some("-1")), ("3", None), ("3", None)];
    let dataset = Dataset::new();
    dataset.add(&plan, "s", &[Human], 3, |turn| {
        let (a, b) = given[2 * turn.session + turn.round as usize - 1];
        turn.answers = [("a", a.into())].into_iter().chain(b.map(|b| ("b", b.into()))).collect();
    });
    dataset.report(&[]);
    let feel = [("subscale", "feel"), ("items", "2"), ("n", "4")];
    assert!((dataset.number("reliability", &feel, "alpha") - 2.0 * (1.0 - 10.0 / 16.0)).abs() < 1e-12);
    let rounds = dataset.exported("rounds", &[]);
    let cells: Vec<_> = rounds.iter().map(|row| format!("{}|{}", row["q_b"], row["q_feel"])).collect();
    assert_eq!(cells, ["0|-0.5", "0|0", "-3|2", "-1|1.5", "|", "|"]);
}

#[test]
fn an_attention_check_is_no_outcome_and_excludes_by_the_plans_rule_alone() {
    for (rule, sessions, why) in [("", "3", ""), ("max_failed_checks = 1\n", "3", "inattentive")] {
        let plan = format!(
            "{rule}{TWO_LATENCIES}[[after_round]]\nid = 'check'\nexpect = 2\nsensitive = true\n{SCALE}"
        );
        let dataset = Dataset::of(&plan, 3, |turn| {
            let fails = turn.session == 0 && (turn.seat == 1 || turn.round == 1);
            turn.answers.push(("check", if fails { "1" } else { "2" }.into()));
            turn.measures.deaths = Some(if (turn.session, turn.seat) == (0, 1) { 60.0 } else { 0.0 });
        });
        assert!(dataset.rows("means", &[("measure", "q_check")]).is_empty());
        let cell = [("measure", "deaths"), ("latency_ms", "0"), ("n", sessions)];
        assert_eq!(dataset.number("means", &cell, "mean"), if rule.is_empty() { 10.0 } else { 0.0 });
        let left_out = dataset.exported("rounds", &[]).into_iter().filter(|row| row["participant"] == "s0-1");
        let left_out: Vec<_> = left_out.collect();
        assert!(!left_out.is_empty());
        assert!(
            left_out
                .iter()
                .all(|row| row["excluded_why"] == why && row["analysed"] == why.is_empty().to_string())
        );
        let mut failed: Vec<_> = dataset
            .exported("participants", &["--public"])
            .iter()
            .map(|row| row["checks_failed"].clone())
            .collect();
        failed.sort();
        assert_eq!(failed, ["0", "0", "0", "0", "1", "2"]);
    }
}

#[test]
fn a_question_is_analysed_over_the_factors_that_vary_between_its_askings() {
    let plan = format!(
        "order = 'latin'\nblock_by = 'prediction'\n[between]\nknockback = [false, true]
         [factors]\nprediction = ['off', 'snap']\nlatency_ms = [0, 100, 200]
         [[after_block]]\nid = 'block'\n{SCALE}[[closing]]\nid = 'last'\n{SCALE}
         [[after_round]]\nid = 'snaps'\nwhen = {{ prediction = 'snap' }}\n{SCALE}"
    );
    let dataset = Dataset::of(&plan, 10, |turn| {
        let own = (turn.session % 3) as f64 - 1.0;
        turn.answers
            .extend((turn.round % 3 == 0).then(|| ("block", (own + f64::from(turn.predicts())).to_string())));
        turn.answers.extend(turn.predicts().then(|| ("snaps", (turn.latency() / 100.0).to_string())));
        turn.answers.extend((turn.round == 6).then(|| ("last", turn.seat.to_string())));
    });
    let effects = |measure| dataset.column("anova", &[("measure", measure)], "effect");
    assert_eq!(effects("q_block"), ["prediction", "knockback", "prediction * knockback"]);
    assert_eq!(effects("q_snaps"), ["latency_ms", "knockback", "latency_ms * knockback"]);
    assert_eq!(effects("q_last"), ["knockback"]);
    let contrast = [("measure", "q_block"), ("family", "prediction"), ("n", "10")];
    assert_eq!(dataset.number("contrasts", &contrast, "difference"), 1.0);
    assert_eq!(dataset.column("means", &[("measure", "q_last")], "mean"), ["0.5", "0.5"]);
    assert_eq!(dataset.number("slopes", &[("measure", "q_snaps"), ("at", "knockback = true")], "slope"), 1.0);
}

#[test]
fn made_up_answers_are_marked_everywhere_and_never_pooled() {
    let dataset = Dataset::new();
    let simulate = |flags: &[&str]| {
        let command = ["simulate", "protocol", "--out", "data", "--sessions", "8", "--set", "duration_s=2"];
        assert!(dataset.run(&[&command, flags].concat()).status.success());
    };
    simulate(&["--mock-answers"]);
    dataset.report(&["--covariate", "hours"]);
    for (folder, mark) in [("tables", ",mock_answers\n"), ("figures", "MADE-UP ANSWERS")] {
        let files: Vec<_> =
            fs::read_dir(dataset.path("out").join(folder)).unwrap().map(|it| it.unwrap().path()).collect();
        assert!(files.len() > 10);
        for file in
            files.into_iter().filter(|file| file.extension().is_some_and(|it| it == "csv" || it == "svg"))
        {
            let text = fs::read_to_string(&file).unwrap();
            assert!(text.contains(mark) || text.contains(",mock_answers,"), "{}", file.display());
        }
    }
    assert!(dataset.number("reliability", &[("subscale", "control")], "alpha") > 0.5);
    // One background question, four ratings of delay, two of effort, six items after each block, and three at the end.
    let answers = dataset.exported("answers", &[]);
    assert!(
        answers.len() == 8 * 22
            && answers.iter().all(|row| row["mock_answers"] == "true" && !row["answer"].is_empty())
    );

    simulate(&[]);
    dataset.add(TWO_LATENCIES, "s", PAIR, 1, |_| {});
    dataset.report(&["--merge", "--pool"]);
    let mut who = dataset.column("groups", &[], "who");
    who.sort();
    assert_eq!(who, ["bots, pooled", "bots, pooled, with made-up answers", "people, pooled"]);
}
