//! Studies whose truth is planted, with people who skip, leave, idle and are left out. The report must find that truth,
//! and say no more.

use std::fs;

use snapback_shared::random::Stream;
use snapback_shared::sim::Outcome;

use super::{DEATHS, Dataset, Human, PAIR, TWO_LATENCIES, deaths};
use crate::support::tables::Row;

const SCALE: &str = "kind = 'scale'\nmax = 9\nlabels = ['no', 'yes']\ntext = '?'\n";
const FUN: (&str, &str) = ("measure", "q_fun");

#[test]
fn a_low_rater_who_skips_a_question_makes_no_effect() {
    let plan = format!("{TWO_LATENCIES}[[after_round]]\nid = 'fun'\nrequired = false\n{SCALE}");
    let dataset = Dataset::of(&plan, 20, |turn| {
        let lagged = turn.latency() > 0.0;
        // Each rates the two alike, give or take a point that cancels over the sessions.
        let rating = [7, 2][turn.seat] + usize::from(lagged == (turn.session % 2 == 0));
        if !(lagged && turn.seat == 1 && turn.session < 10) {
            turn.answers.push(("fun", rating.to_string()));
        }
    });
    assert_eq!(dataset.number("contrasts", &[FUN], "difference"), 0.0);
    assert!(dataset.number("anova", &[FUN], "p") > 0.99);
    assert_eq!(dataset.column("means", &[FUN], "figure_mean"), ["6.25", "6.25"]);
    assert_eq!(dataset.rows("missing_cells", &[FUN]).len(), 10);
    let findings = dataset.findings();
    assert!(findings.contains("Among the 30 of 40 players who have every value"), "{findings}");
}

#[test]
fn two_people_who_share_a_seat_are_never_compared_as_one() {
    let dataset = Dataset::new();
    dataset.add("[factors]\nlatency_ms = [0, 100, 200]", "s", &[Human], 6, |turn| {
        if turn.round > 1 {
            turn.who = format!("newcomer{}", turn.session);
        }
        let own = if turn.round > 1 { 20.0 } else { 0.0 };
        turn.measures.deaths = Some(own + (turn.session * turn.round as usize % 3) as f64);
    });
    dataset.report(&[]);
    assert_eq!(dataset.column("anova", &[DEATHS], "p"), [""]);
    let tested: Vec<bool> =
        dataset.column("contrasts", &[DEATHS], "p").iter().map(|p| !p.is_empty()).collect();
    assert_eq!(tested, [false, false, true], "only the newcomers have two cells");
    assert_eq!(dataset.rows("left_out", &[("why", "incomplete")]).len(), 12);
    assert!(dataset.exported("sessions", &[]).iter().all(|row| row["complete"] == "false"));
}

#[test]
fn a_contrast_uses_everyone_who_has_its_two_cells() {
    let dataset = Dataset::of("[factors]\nlatency_ms = [0, 100, 200]", 8, |turn| {
        turn.measures.deaths = Some(turn.latency() / 100.0 * (1 + turn.session) as f64);
        if turn.round == 3 && turn.session >= 5 {
            turn.outcome = Outcome::Interrupted;
        }
    });
    assert_eq!(dataset.column("contrasts", &[DEATHS], "n"), ["8", "5", "5"]);
    assert_eq!(dataset.column("contrasts", &[DEATHS], "difference"), ["4.5", "6", "3"]);
    assert_eq!(dataset.number("anova", &[DEATHS], "df2"), 8.0);
}

#[test]
fn a_sentence_on_unequal_groups_has_the_means_that_were_tested() {
    let (dataset, mut noise) = (Dataset::new(), Stream::new(5, "groups", 0));
    let plan = format!(
        "{TWO_LATENCIES}[between]\nconceal = [false, true]\n\
         [[after_round]]\nid = 'fun'\ntext = '?'\nkind = 'slider'\nmin = 0\nmax = 100\nlabels = ['no', 'yes']"
    );
    let mut concealed = Vec::new();
    dataset.add(&plan, "s", &[Human], 24, |turn| {
        let effect = if turn.settings.conceal { -20.0 } else { 10.0 };
        turn.answers
            .push(("fun", (50.0 + effect * turn.latency() / 200.0 + noise.normal()).round().to_string()));
        concealed.extend((turn.settings.conceal && turn.round == 1).then_some(turn.session));
    });
    for session in &concealed[4..] {
        fs::remove_file(dataset.path(&format!("data/s{session}.sqlite"))).unwrap();
    }
    dataset.report(&[]);
    let main = dataset.column("marginal_means", &[FUN, ("effect", "latency_ms")], "mean");
    let [low, high] = [0, 1].map(|level| main[level].parse::<f64>().unwrap());
    assert!((high - low + 5.0).abs() < 1.0, "{main:?}");
    assert_eq!(dataset.column("balance", &[], "sessions"), ["6", "6", "2", "2"]);
    // Each group's line is told, since they part, and by the means of the table.
    let findings = dataset.findings();
    let ends = dataset.column("marginal_means", &[FUN, ("effect", "latency_ms * conceal")], "mean");
    assert_eq!(ends.len(), 4);
    for mean in ends {
        assert!(findings.contains(&format!(" {:.1} ", mean.parse::<f64>().unwrap())), "{mean}: {findings}");
    }
    assert!(!findings.contains("rose"), "{findings}");
}

#[test]
fn items_that_only_the_manipulation_moves_together_are_not_reliable() {
    let item = |id| format!("[[after_round]]\nid = '{id}'\nsubscale = 'feel'\n{SCALE}");
    let plan = format!("{TWO_LATENCIES}{}", ["a", "b", "c"].map(item).concat());
    let mut dice = Stream::new(6, "items", 0);
    let dataset = Dataset::of(&plan, 100, |turn| {
        let least = if turn.latency() > 0.0 { 1 } else { 4 };
        turn.answers = ["a", "b", "c"].map(|id| (id, (least + dice.below(4)).to_string())).into();
    });
    assert!(dataset.number("reliability", &[], "alpha").abs() < 0.2);
}

#[test]
fn the_methods_count_all_who_played_and_then_those_who_were_analysed() {
    let plan =
        format!("max_failed_checks = 0\n{TWO_LATENCIES}[[closing]]\nid = 'check'\nexpect = 2\n{SCALE}");
    let dataset = Dataset::of(&plan, 23, |turn| {
        let fails = turn.session == 0 || (turn.session, turn.seat) == (1, 0);
        turn.answers.extend((turn.round == 2).then(|| ("check", if fails { "1" } else { "2" }.into())));
    });
    let methods = dataset.methods();
    for said in
        ["46 participants played", "in 23 sessions", "3 inattentive", "analysed 43 participants in 22"]
    {
        assert!(methods.contains(said), "{said}: {methods}");
    }
    let people = dataset.exported("participants", &[]);
    assert_eq!(people.iter().filter(|row| row["analysed"] == "true").count(), 43);
}

#[test]
fn a_blocks_answers_count_while_any_of_its_rounds_does_in_the_report_and_the_export() {
    let plan = format!(
        "block_by = 'prediction'\n[factors]\nprediction = ['off', 'snap']\nlatency_ms = [0, 100]\n\
         [[after_block]]\nid = 'fun'\n{SCALE}"
    );
    let dataset = Dataset::new();
    dataset.add(&plan, "s", &[Human], 3, |turn| {
        turn.answers.extend((turn.round % 2 == 0).then(|| ("fun", (1 + 3 * turn.session).to_string())));
    });
    fs::write(dataset.path("list.csv"), "session,round,reason\ns0,2,sneezed\ns2,3,left\ns2,4,left").unwrap();
    let exclude = ["--exclude", "list.csv"];
    dataset.report(&exclude);
    assert_eq!(dataset.column("means", &[FUN], "mean"), ["4", "2.5"]);
    let rounds = dataset.exported("rounds", &exclude);
    let cells = |row: &Row| ["excluded_why", "exclusion_reason", "q_fun"].map(|it| &*row[it]).join("|");
    assert_eq!(rounds[..4].iter().map(cells).collect::<Vec<_>>(), ["||1", "excluded|sneezed|", "||", "||1"]);
    let answers = dataset.exported("answers", &exclude);
    let analysed: Vec<&str> = answers.iter().map(|row| &*row["analysed"]).collect();
    assert_eq!(analysed, ["true", "true", "true", "true", "true", "false"]);
    let public = dataset.exported("rounds", &["--exclude", "list.csv", "--public"]);
    assert_eq!(public.iter().filter(|row| row["excluded_why"] == "excluded").count(), 3);
    assert!(public.iter().all(|row| row["exclusion_reason"].is_empty()));
}

#[test]
fn an_effect_that_only_flagged_rounds_make_is_gone_from_the_tests_without_them() {
    let dataset = Dataset::of(TWO_LATENCIES, 12, |turn| {
        let is_spoilt = turn.session >= 6 && turn.latency() > 0.0;
        let noise = f64::from((turn.latency() > 0.0) == (turn.session % 2 == 0));
        turn.measures.deaths = Some(noise + if is_spoilt { 10.0 } else { 0.0 });
        if is_spoilt {
            turn.measures.frame_ms_p50 = Some(100.0);
        }
    });
    assert_eq!(dataset.number("contrasts", &[DEATHS], "difference"), 5.0);
    assert_eq!(dataset.number("contrasts_unflagged", &[DEATHS, ("n", "6")], "difference"), 0.0);
    let per_minute = [("measure", "deaths_per_min")];
    assert!(
        dataset.number("anova", &per_minute, "p") < 0.01
            && dataset.number("anova_unflagged", &per_minute, "p") > 0.99
    );
    assert!(dataset.findings().contains("Without the flagged rounds"));
    assert!(!Dataset::of(TWO_LATENCIES, 3, deaths(1.0)).path("out/tables/anova_unflagged.csv").exists());
}

#[test]
fn an_order_is_called_balanced_only_if_its_rows_are() {
    let even = Dataset::of(TWO_LATENCIES, 4, deaths(1.0));
    let odd = Dataset::of(TWO_LATENCIES, 5, deaths(1.0));
    assert!(even.methods().contains("so the order was balanced"));
    assert_eq!(odd.column("balance", &[], "sessions"), ["3", "2"]);
    assert!(odd.methods().contains("had 2 to 3 sessions, so the order was not fully counterbalanced"));
}

#[test]
fn the_methods_name_no_test_that_was_not_run_and_nothing_that_was_not_measured() {
    let dataset = Dataset::new();
    dataset.add(&format!("{TWO_LATENCIES}[between]\nconceal = [false, true]"), "s", PAIR, 2, |turn| {
        turn.measures.deaths = Some(turn.latency() * turn.session as f64);
        turn.measures.response_ms_p50 = None;
    });
    dataset.report(&[]);
    let between = dataset.column("contrasts", &[DEATHS, ("level", "true")], "test");
    assert!(!between.is_empty() && between.iter().all(String::is_empty), "{between:?}");
    let methods = dataset.methods();
    assert!(!methods.contains("Welch") && !methods.contains("response time"), "{methods}");
}

#[test]
fn a_total_latency_is_never_called_added() {
    let plan = "[defaults]\nlatency_is_total = true\n[factors]\nlatency_ms = [50, 200]";
    let dataset =
        Dataset::of(plan, 3, |turn| turn.measures.deaths = Some(turn.latency() * turn.session as f64));
    let page = dataset.pages().to_lowercase();
    assert!(
        page.contains("total latency")
            && !page.contains("added latency")
            && !page.contains("added round trip")
    );
}

#[test]
fn a_difference_in_the_last_digit_of_a_measure_is_not_tested() {
    let dataset = Dataset::of(TWO_LATENCIES, 8, |turn| {
        let last_digit = if turn.latency() > 0.0 && turn.session > 0 { 0.001 } else { 0.0 };
        turn.measures.frame_ms_p50 = Some(16.666 + last_digit);
    });
    for table in ["anova", "contrasts", "slopes"] {
        assert_eq!(dataset.column(table, &[("measure", "frame_ms_p50")], "p"), [""], "{table}");
    }
}

#[test]
fn conditions_in_one_order_for_all_make_no_practice_effect() {
    let dataset = Dataset::of("[factors]\nlatency_ms = [0, 100, 200]", 4, |turn| {
        turn.measures.deaths = Some(turn.latency() * (1 + turn.session) as f64);
    });
    let trend = &dataset.rows("practice", &[("measure", "deaths_per_min")])[0];
    assert_eq!(
        [&*trend["slope_per_round"], &trend["p"], &trend["note"]],
        ["", "", "confounded with condition"]
    );
}

#[test]
fn a_time_per_hit_that_is_only_a_lower_bound_makes_no_plateau() {
    let dataset = Dataset::new();
    dataset.add(
        "[defaults]\nlevel = 'range'\n[factors]\nlatency_ms = [0, 100, 400, 800]",
        "s",
        &[Human],
        5,
        |turn| {
            let hits_none = turn.latency() > 100.0 && turn.session > 1;
            turn.measures.targets_hit_pct = Some(if hits_none { 0.0 } else { 50.0 });
            let time_ms = 1000.0 + turn.latency() * (1 + turn.session) as f64;
            turn.measures.time_per_hit_ms = Some(if hits_none { 2000.0 } else { time_ms });
        },
    );
    dataset.report(&[]);
    let time = [("measure", "time_per_hit_ms")];
    assert_eq!(dataset.column("means", &time, "figure_mean"), ["1000", "1300", "", ""]);
    assert_eq!(dataset.column("anova", &time, "p"), [""]);
    assert!(dataset.column("slopes", &time, "slope").iter().all(|slope| ["300", ""].contains(&&**slope)));
    assert!(dataset.findings().contains("too many targets timed out"));
}

#[test]
fn a_session_that_lost_a_round_to_an_exclusion_does_not_balance_the_order() {
    let dataset = Dataset::of(TWO_LATENCIES, 4, deaths(1.0));
    fs::write(dataset.path("list.csv"), "session,round,reason\ns0,1,alarm").unwrap();
    dataset.report(&["--exclude", "list.csv"]);
    assert_eq!(dataset.column("balance", &[], "complete"), ["1", "2"]);
    assert!(dataset.methods().contains("not fully counterbalanced"));
}

#[test]
fn conditions_that_are_the_same_in_play_are_said_to_be() {
    let dataset = Dataset::of("[factors]\nsnap_px = [20, 40]", 2, deaths(1.0));
    assert!(
        dataset.findings().contains("are the same in play")
            && dataset.methods().contains("are the same in play")
    );
}

#[test]
fn a_weak_player_with_fewer_rounds_or_shots_in_one_condition_makes_no_effect() {
    let plan = format!("repeat = 2\n{TWO_LATENCIES}[[after_round]]\nid = 'fun'\nrequired = false\n{SCALE}");
    let dataset = Dataset::of(&plan, 4, |turn| {
        let holds_back = turn.seat == 1 && turn.latency() > 0.0;
        if !(holds_back && turn.round > 2) {
            turn.answers.push(("fun", ["8", "2"][turn.seat].into()));
        }
        let tens = if holds_back { 1 } else { 3 };
        turn.shoot("ak47", false, "level", [8, 2][turn.seat] * tens, 10 * tens);
    });
    assert_eq!(dataset.column("means", &[FUN], "figure_mean"), ["5", "5"]);
    for measure in ["q_fun", "hit_pct_ak47"] {
        assert_eq!(dataset.number("contrasts", &[("measure", measure)], "difference"), 0.0);
    }
}

#[test]
fn blocks_of_one_seats_setting_are_a_factor_of_each_seats_answers() {
    let plan = format!(
        "block_by = 'p1.latency_ms'\n[factors]\np1.latency_ms = [0, 200]\np2.latency_ms = [0, 200]\n\
         [[after_block]]\nid = 'fun'\n{SCALE}"
    );
    let dataset = Dataset::of(&plan, 3, |turn| {
        let rating = if turn.round > 2 { 2 + turn.seat } else { 7 };
        turn.answers.extend((turn.round % 2 == 0).then(|| ("fun", rating.to_string())));
    });
    assert_eq!(dataset.column("contrasts", &[FUN], "difference"), ["-5", "-4"]);
}

#[test]
fn scales_that_differ_are_never_merged_and_kinds_that_go_with_a_group_are_named() {
    let asking = |scale: &str| format!("{TWO_LATENCIES}[[after_round]]\nid = 'fun'\n{scale}");
    for other in [SCALE.replace('9', "5"), SCALE.replace("'no', 'yes'", "'yes', 'no'")] {
        let dataset = Dataset::new();
        dataset.add(&asking(SCALE), "a", PAIR, 1, deaths(1.0));
        dataset.add(&asking(&other), "b", PAIR, 1, deaths(1.0));
        assert!(dataset.refusal(&["--merge"]).contains("cannot pool the answers to `fun`"));
    }
    let dataset = Dataset::new();
    for (prefix, kinds, dropped) in [("solo", &[Human][..], 0), ("pair", PAIR, 1)] {
        dataset.add("[between]\nconceal = [false, true]", prefix, kinds, 8, deaths(1.0));
        for session in (dropped..8).step_by(2) {
            fs::remove_file(dataset.path(&format!("data/{prefix}{session}.sqlite"))).unwrap();
        }
    }
    dataset.report(&["--pool"]);
    let findings = dataset.findings();
    assert!(findings.contains("4 sessions (1 player)") && findings.contains("spread unevenly"), "{findings}");
}
