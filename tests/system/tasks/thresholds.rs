//! Threshold tasks.

use std::collections::BTreeSet;

use snapback_analysis::threshold::{self, Estimate};
use snapback_server::Order;
use snapback_shared::random::Stream;
use snapback_shared::time::{MS, Micros, SECOND};
use snapback_study::threshold::Stimulus;

use super::rig::{RecordedStudy, assert_refused, number, zigzag};
use crate::support::plan_reading::{load, parse};
use crate::support::staircase_rule::{StaircaseTrial, follow};
use crate::support::tables::Row;

const HEAD: &str =
    "players = 1\n[defaults]\nlevel = 'tutorial'\nduration_s = 1\n[threshold]\nsetting = 'latency_ms'\n";
const STAIRCASE: &str = "start = 200\nsteps = [40, 20, 10]\n";
const CONSTANT: &str = "method = 'constant'\nvalues = [20, 40, 60, 80, 100, 140]\nrepeats = 20\n";

#[test]
fn interleaved_tracks_follow_the_rule_and_the_report_has_the_mean_of_their_last_reversals() {
    let study = RecordedStudy::simulated(
        &format!("{HEAD}{STAIRCASE}[factors]\nconceal = [false, true]"),
        2,
        Some(50.0),
    );
    let (table, (page, report)) = (study.export(false), study.report());
    let trials = table("trials");
    let rounds = table("rounds");
    let thresholds = report("thresholds");
    assert_eq!(thresholds.len(), 4);
    for found in &thresholds {
        let same =
            |row: &&Row| ["session", "participant", "condition"].iter().all(|key| row[*key] == found[*key]);
        let track: Vec<&Row> = trials.iter().filter(same).collect();
        let answers: Vec<bool> = track.iter().map(|row| row["correct"] == "true").collect();
        let expected = follow(200.0, &[40.0, 20.0, 10.0], 3, &answers);
        let intervals: Vec<f64> = rounds.iter().filter(same).map(|row| number(row, "latency_ms")).collect();
        assert_eq!(intervals.len(), 2 * track.len());
        for (index, (row, StaircaseTrial { value, reversal })) in track.iter().zip(&expected).enumerate() {
            assert_eq!(
                (number(row, "trial"), number(row, "value"), &row["reversal"]),
                (index as f64 + 1.0, *value, &reversal.to_string())
            );
            let chosen = intervals[2 * index + usize::from(row["answer"] == "second")];
            assert!(*value == 0.0 || answers[index] == (chosen == *value), "{row:?}");
            assert!((number(row, "delivered") - value).abs() < 17.0, "{row:?}");
        }
        let reversals: Vec<f64> =
            expected.iter().filter(|trial| trial.reversal).map(|trial| trial.value).collect();
        assert!(reversals.len() == 10 && expected[track.len() - 1].reversal);
        assert!((number(found, "threshold") - reversals[4..].iter().sum::<f64>() / 6.0).abs() < 1e-9);
    }
    let share = |holds: &dyn Fn(&[Row]) -> bool| {
        trials.windows(2).filter(|two| holds(two)).count() * 100 / trials.len()
    };
    assert!((40..60).contains(&share(&|two| two[0]["interval"] == "1")));
    assert!((35..80).contains(&share(&|two| two[0]["condition"] != two[1]["condition"])));
    assert!(
        page.contains("figures/tracks.svg")
            && !page.contains("did not converge")
            && report("flagged").is_empty()
    );
    assert!(report("anova").iter().any(|row| row["measure"] == "threshold" && row["effect"] == "conceal"));
    assert_eq!(
        (study.export(true)("trials").len(), &*table("sessions")[0]["complete"]),
        (trials.len(), "true")
    );
}

#[test]
fn a_track_that_does_not_converge_is_said_not_to() {
    let (page, report) =
        RecordedStudy::simulated(&format!("{HEAD}{STAIRCASE}max_trials = 12"), 1, Some(50.0)).report();
    let found = &report("thresholds")[0];
    assert_eq!([&*found["threshold"], &found["converged"]], ["", "false"]);
    assert!(
        found["note"].ends_with("of 10 reversals in 12 trials")
            && page.contains("1 of 1 track did not converge")
    );
}

#[test]
fn waits_and_starting_places_are_the_same_for_every_value() {
    let text = format!("{HEAD}method = 'constant'\nvalues = [0, 7, 60, 130, 420, 800]\nrepeats = 8")
        .replace("tutorial", "scrapyard");
    let (study, seen) = RecordedStudy::played(&text, zigzag);
    let intervals: Vec<_> = seen.frames.chunk_by(|a, b| a.attempt == b.attempt).collect();
    assert_eq!((intervals.len(), seen.questions.len(), seen.ready_screens), (96, 48, 1));
    let first = &intervals[0][0].view;
    for (index, trial) in intervals.chunks(2).enumerate() {
        let [one, two] = [trial[0], trial[1]].map(|frames| frames[0].time);
        for frames in trial {
            let view = &frames[0].view;
            assert_eq!(
                (frames.len(), view.me.pos, view.camera, view.ping_ms),
                (60, first.me.pos, first.camera, None)
            );
        }
        assert_eq!(two - one, 2 * SECOND, "the same phase of frames to ticks");
        let asked = seen.questions[index] - (two + SECOND);
        assert!((133 * MS..=167 * MS).contains(&asked), "{asked}");
        let lead: Micros = index.checked_sub(1).map_or(600 * MS, |before| one - seen.questions[before]);
        assert!((600 * MS..640 * MS).contains(&lead) && lead + SECOND + asked < 2 * SECOND, "{lead}");
    }
    let trials = study.export(false)("trials");
    assert!(trials.iter().all(|row| (number(row, "delivered") - number(row, "value")).abs() < 17.0));
    assert!(trials.iter().filter(|row| row["value"] == "0").all(|row| number(row, "delivered").abs() < 0.01));
}

#[test]
fn a_trial_that_is_interrupted_in_its_second_interval_is_played_again_whole_but_a_pause_waits_for_it() {
    let text = format!("{HEAD}method = 'constant'\nvalues = [50, 100]\nrepeats = 1");
    let (mut cut, mut paused) = (None, None);
    let (study, seen) = RecordedStudy::played_with(&text, zigzag, |lab| {
        let (attempts, now) = (lab.session().progress().attempts.len(), lab.now);
        if attempts == 2 {
            lab.desks[0].unplugged = now < *cut.get_or_insert(now) + 5 * SECOND;
        }
        let order = match paused {
            None if attempts == 3 => Some(Order::Pause),
            Some(since) if now > since + 20 * SECOND && lab.session().progress().paused() => {
                Some(Order::Unpause)
            }
            _ => None,
        };
        if let Some(order) = order {
            assert_eq!(attempts, if paused.replace(now).is_none() { 3 } else { 4 });
            for refused in [Order::Repeat { round: 1 }, Order::Skip { round: 3 }, Order::FreeSeat { seat: 1 }]
            {
                assert!(lab.order(refused).is_err());
            }
            lab.order(order).unwrap();
        }
    });
    let table = study.export(false);
    let rounds: Vec<_> =
        table("rounds").iter().map(|row| format!("{} {}", row["round"], row["excluded_why"])).collect();
    assert_eq!(rounds, ["1 replaced", "2 interrupted", "1 ", "2 ", "3 ", "4 "]);
    assert_eq!((table("trials").len(), seen.ready_screens), (2, 3));
}

#[test]
fn practice_trials_are_easy_have_true_feedback_and_are_in_no_track() {
    for (keys, told) in [("", 4), ("feedback = true", 8)] {
        let text = format!(
            "{HEAD}method = 'constant'\nvalues = [50, 300]\nrepeats = 2\npractice_trials = 4\n{keys}"
        );
        let mut cut = None;
        let (study, seen) = RecordedStudy::played_with(&text, zigzag, |lab| {
            if lab.session().progress().attempts.len() == 4 {
                lab.desks[0].unplugged = lab.now < *cut.get_or_insert(lab.now) + 5 * SECOND;
            }
        });
        let table = study.export(false);
        let mut rounds = table("rounds");
        let cut_short: Vec<Row> = rounds.drain(2..4).collect();
        assert_eq!([&cut_short[1]["outcome"], &rounds[2]["round"]], ["interrupted", "3"]);
        assert!(rounds[..8].iter().all(|row| row["excluded_why"] == "practice"));
        let trials: Vec<[f64; 2]> =
            rounds.chunks(2).map(|trial| [0, 1].map(|it| number(&trial[it], "latency_ms"))).collect();
        assert!(trials[..4].iter().all(|[first, second]| first + second == 300.0));
        // This player always chooses the first interval.
        let rights: Vec<bool> = trials.iter().map(|[first, _]| *first > 0.0).collect();
        assert_eq!(rights[..4].iter().filter(|&&right| right).count(), 2);
        assert_eq!(seen.feedback, (1..=told).zip(rights).collect());
        assert_eq!((table("trials").len(), seen.questions.len()), (4, 8));
    }
}

#[test]
fn a_yes_no_practice_has_no_difference_half_of_the_time() {
    let text = format!(
        "{HEAD}task = 'yes-no'\nmethod = 'constant'\nvalues = [50, 300]\nrepeats = 1\npractice_trials = 2"
    );
    let (study, seen) = RecordedStudy::played(&text, zigzag);
    let lagged: Vec<bool> =
        study.export(false)("rounds")[..2].iter().map(|row| row["latency_ms"] == "300").collect();
    assert!(lagged[0] != lagged[1]);
    assert_eq!(seen.feedback, (1..).zip(lagged).collect());
}

#[test]
fn a_yes_no_task_has_catch_trials_and_a_setting_may_fall_from_its_reference() {
    let text = format!("{HEAD}task = 'yes-no'\nstart = 15\nsteps = [10, 5]\ncatch_pct = 25\n")
        .replace("'latency_ms'", "'fps'")
        .replace("[threshold]", "fps = 60\n[threshold]");
    let study = RecordedStudy::simulated(&text, 2, Some(30.0));
    let trials = study.export(false)("trials");
    let (catches, others): (Vec<&Row>, Vec<&Row>) = trials.iter().partition(|row| row["catch"] == "true");
    assert!((10..40).contains(&(100 * catches.len() / trials.len())));
    assert!(
        catches
            .iter()
            .all(|row| row["value"] == "60" && (row["correct"] == "true") == (row["answer"] == "no"))
    );
    assert!(others.iter().all(|row| (row["correct"] == "true") == (row["answer"] == "yes")));
    assert!(trials.iter().all(|row| (number(row, "delivered") - number(row, "value")).abs() < 0.1));
    for found in study.report_table("thresholds") {
        assert!(
            (number(&found, "threshold") - 30.0).abs() < 12.0 && number(&found, "false_alarm_pct") < 30.0,
            "{found:?}"
        );
        assert!(
            number(&found, "ci_low") < number(&found, "fitted")
                && number(&found, "fitted") < number(&found, "ci_high")
        );
    }
}

#[test]
fn a_threshold_lies_on_the_side_of_its_values_wherever_they_list_the_reference() {
    for values in ["100, 120, 140, 160, 200", "200, 160, 140, 120, 100"] {
        let text = format!("{HEAD}task = 'yes-no'\nmethod = 'constant'\nvalues = [{values}]\nrepeats = 10")
            .replace("duration_s = 1", "duration_s = 1\nlatency_ms = 100");
        let found = &RecordedStudy::simulated(&text, 1, Some(40.0)).report_table("thresholds")[0];
        assert!((number(found, "threshold") - 140.0).abs() < 20.0, "{found:?}");
    }
}

/// What a task makes of so many tracks of an observer of the test's own, who `answers` each stimulus.
fn estimates(task: &str, tracks: u64, answers: impl Fn(&Stimulus, &mut Stream) -> usize) -> Vec<Estimate> {
    let plan = parse(&format!("{HEAD}{task}")).unwrap();
    let (task, positions) = (plan.threshold.as_ref().unwrap(), (1..=plan.repeat).collect::<Vec<u32>>());
    let estimate = |seed| {
        let (mut dice, mut choices) = (Stream::new(seed, "observer", 0), Vec::new());
        loop {
            let answered =
                |position: u32| choices.get(position as usize - 1).map(|&choice| (Vec::new(), choice));
            let track = task.track(1, &plan.conditions[0][0], seed, &positions, answered).unwrap();
            let Some(next) = &track.next else {
                return threshold::estimate(task, track, |_| true);
            };
            choices.push(answers(next, &mut dice));
        }
    };
    (0..tracks).map(estimate).collect()
}

/// Is right 79.4% of the time at 60: notices in 58.8% of trials there, which is 0.222 SD above the middle, and guesses in
/// the others.
fn observer(sd: f64) -> impl Fn(&Stimulus, &mut Stream) -> usize {
    move |trial, dice| {
        let notices = trial.value > 60.0 + sd * (dice.normal() - 0.222);
        if notices { trial.interval } else { dice.below(2) as usize }
    }
}

#[test]
fn model_observers_are_recovered_by_both_methods_and_95_intervals_in_100_hold_the_truth() {
    for (task, sd) in
        [(STAIRCASE, 10.0), (STAIRCASE, 20.0), (STAIRCASE, 30.0), (CONSTANT, 20.0), (CONSTANT, 30.0)]
    {
        let estimates = estimates(task, 400, observer(sd));
        let found: Vec<f64> = estimates.iter().filter_map(|it| it.threshold.clone().ok()).collect();
        let mean = found.iter().sum::<f64>() / found.len() as f64;
        let spread = (found.iter().map(|it| (it - mean).powi(2)).sum::<f64>() / found.len() as f64).sqrt();
        let holds = |[low, high]: &[Option<f64>; 2]| {
            low.unwrap_or(0.0) <= 60.0 && high.is_none_or(|high| high >= 60.0)
        };
        let intervals: Vec<_> = estimates.iter().filter_map(|it| Some(it.fit?.interval)).collect();
        let covered_pct =
            100.0 * intervals.iter().filter(|it| holds(it)).count() as f64 / intervals.len() as f64;
        let figures =
            format!("{task:?}, SD {sd}: {} found, {mean:.1} ± {spread:.1}, {covered_pct:.1}%", found.len());
        println!("{figures}");
        assert!(found.len() >= 390 && (mean - 60.0).abs() < 6.0 && spread < 16.0, "{figures}");
        // The share in 400 tracks has an SD of 1 point. An interval must also be narrow enough to say something.
        let widths = intervals.iter().filter_map(|[low, high]| Some((*high)? - (*low)?));
        let narrow = widths.filter(|&width| width < 100.0).count();
        assert!(covered_pct >= 92.5 && 2 * narrow > intervals.len(), "{figures}, {narrow} narrow");
    }
}

#[test]
fn at_most_one_guesser_in_20_gets_a_threshold_whatever_the_task_and_their_bias() {
    let yes_no = |task: &str| format!("task = 'yes-no'\n{task}");
    for (task, first_pct) in [
        (STAIRCASE.into(), 50),
        (STAIRCASE.into(), 100),
        (format!("{STAIRCASE}down = 2"), 50),
        (CONSTANT.into(), 50),
        (yes_no(STAIRCASE), 50),
        (yes_no(STAIRCASE), 75),
        (yes_no(CONSTANT), 60),
    ] {
        let estimates = estimates(&task, 400, |_, dice| usize::from(dice.below(100) >= first_pct));
        let passed = estimates.iter().filter(|it| it.threshold.is_ok()).count();
        println!("{task:?}, {first_pct}%: {passed} of 400");
        assert!(passed <= 26, "{task}: {passed} of 400");
    }
}

#[test]
fn a_guessers_tracks_are_counted_in_the_findings_with_the_bias_of_leaving_them_out() {
    let (page, report) = RecordedStudy::simulated(&format!("{HEAD}{STAIRCASE}"), 3, Some(100_000.0)).report();
    assert!(report("thresholds").iter().all(|row| row["threshold"].is_empty() && !row["note"].is_empty()));
    assert!(page.contains("3 of 3 tracks did not converge or were not above chance"));
    assert!(page.contains("leaving them out biases the mean down"));
}

#[test]
fn the_criterion_follows_from_the_rule_and_the_methods_name_the_steps_taken_and_what_was_tested() {
    let text = format!("{HEAD}start = 200\nsteps = [80, 40, 20, 10, 5, 2]\ndown = 2\nreversals = 4");
    let (page, _) = RecordedStudy::simulated(&text, 1, Some(60.0)).report();
    let methods = page.split(">Draft methods</h3>").nth(1).unwrap().split("</div>").next().unwrap();
    // Two right answers in a row are as likely as not at the root of a half.
    assert!(methods.contains("70.7%") && methods.contains("in steps of 80, 40, 20, 10, to"), "{methods}");
    assert!(methods.contains("reversals") && !methods.contains("Weibull"), "{methods}");
}

#[test]
fn a_wrong_task_is_refused_with_its_line_and_cause() {
    let with = |keys: &str| format!("{HEAD}{keys}");
    let of = |key: &str| with(STAIRCASE).replace("latency_ms", key);
    let scripted = |change: &str| {
        with(STAIRCASE).replace("duration_s = 1", "script = 's'") + "[[script.s]]\nat_s = 0\n" + change
    };
    assert_refused(&[
        (&with(STAIRCASE).replace("players = 1", "players = 2"), 5, "for one player"),
        (&format!("repeat = 2\n{}", with(STAIRCASE)), 1, "no meaning beside"),
        (&of("prediction"), 6, "is a number"),
        (&of("duration_s"), 6, "no part of how an interval plays"),
        (&of("fps"), 6, "no quantity"),
        (&of("aim_assist_pct"), 7, "from 0 to 100"),
        (&with("start = 0\nsteps = 5"), 7, "one side of the reference"),
        (&with("start = 50\nsteps = [5, 2.5]"), 8, "whole numbers"),
        (&with("start = 50\nsteps = 5\nvalues = [1, 2]"), 9, "constant"),
        (&with("start = 50\nsteps = 5\nmax_trials = 8"), 9, "cannot come in 8 trials"),
        (&with("start = 50\nsteps = 5\ncatch_pct = 8"), 9, "yes-no"),
        (&with("method = 'constant'\nvalues = [10, 20]"), 5, "`repeats`"),
        (&with(STAIRCASE).replace("duration_s = 1", "show_ping = true"), 5, "give the answer away"),
        (&scripted("show_ping = true"), 5, "give the answer away"),
        (&scripted("latency_ms = 50"), 6, "would undo each trial's value"),
        (
            &with(STAIRCASE).replace("duration_s = 1", "latency_ms = 400"),
            7,
            "true answers would count as wrong",
        ),
        (&of("fps").replace("duration_s = 1", "fps = 30"), 7, "true answers would count as wrong"),
        (&with("start = 100\nsteps = 5\n[factors]\nlatency_ms = [0, 200]"), 7, "no question suits both"),
    ]);
    let notes: BTreeSet<String> = parse(&of("snap_px")).unwrap().notes.into_iter().collect();
    assert!(
        notes.iter().any(|it| it.contains("changing `snap_px` has no effect"))
            && notes.iter().any(|it| it.contains("reword"))
    );
}

#[test]
fn a_rule_that_aims_at_chance_or_contradicts_its_criterion_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("plan.toml");
    for (rule, cause) in
        [("down = 1", "chance"), ("down = 2\nup = 3", "chance"), ("criterion_pct = 60", "79.4")]
    {
        std::fs::write(&path, format!("{HEAD}{STAIRCASE}{rule}")).unwrap();
        let problem = load(path.to_str().unwrap()).map(drop).unwrap_err();
        assert!(problem.cause.contains(cause), "{rule}: {problem}");
    }
}

#[test]
fn real_observers_whose_short_tracks_failed_are_not_said_to_have_noticed_too_little() {
    let study = RecordedStudy::simulated(&format!("{HEAD}{STAIRCASE}down = 2"), 16, Some(150.0));
    let (trials, (page, report)) = (study.export(false)("trials"), study.report());
    let end_of = |track: &Row| {
        let own = trials.iter().filter(|row| row["session"] == track["session"] && row["reversal"] == "true");
        own.skip(4).map(|row| number(row, "value")).sum::<f64>() / 6.0
    };
    let (kept, dropped): (Vec<Row>, Vec<Row>) =
        report("thresholds").into_iter().partition(|row| row["converged"] == "true");
    let mean = kept.iter().map(end_of).sum::<f64>() / kept.len() as f64;
    let nearer = dropped.iter().filter(|track| end_of(track) < mean).count();
    assert!(
        nearer > 0
            && page.contains(&format!("In {nearer} of those, the answers point to a threshold nearer"))
    );
}
