//! People who come more than once, by the plan or without it.

use std::fs;

use snapback_shared::protocol::step::{Cause, Exit, NextVisit};
use snapback_shared::random::Stream;
use snapback_shared::time::SECOND;

use super::primary::assert_script_agrees;
use super::{DEATHS, Dataset, Human, PAIR, TWO_LATENCIES};
use crate::support::hall::{Hall, PAGES, Visitor, visitor};
use crate::support::process::{CODE, Process, serve, snapback};
use crate::support::tables::Tables;

const ROUNDS: &str = "[defaults]\nduration_s = 1\ncountdown_s = 0\n[factors]\nlatency_ms = [0, 50]\n\
    [between]\nlabel.training = ['none', 'daily']\n";

/// Has these people arrive in turn, each with a game of their own, and go as far as they can.
fn come<const N: usize>(hall: &mut Hall, ids: [&str; N]) -> [Visitor; N] {
    let people = ids.map(|id| {
        let who = visitor(2 * (hall.lab.desks.len() as u128 + 1), id);
        hall.arrive(&who);
        hall.run(1, |_| false);
        who
    });
    hall.run(40, |_| false);
    people
}

#[test]
fn in_a_series_people_come_back_to_their_group_their_partner_and_their_seat() {
    let mut hall = Hall::new(&format!("visits = 2\norder = 'latin'\n{PAGES}{ROUNDS}"), 4, None);
    let [ann, ..] = come(&mut hall, ["ann", "bob", "cy", "di"]);
    assert_eq!(ann.seen.borrow().next_visit, Some(NextVisit { number: 2, of: 2, is_offered: false }));
    assert_eq!(ann.seen.borrow().diary, ["token"], "the debrief waits");
    let [eve] = come(&mut hall, ["eve"]);
    assert_eq!((eve.exit(), eve.seen.borrow().cause), (Some(Exit::Unpaired), Some(Cause::Full)));

    hall.crash(SECOND);
    let [_, bob, ..] = come(&mut hall, ["di", "BOB", "ann", "cy"]);
    assert_eq!((bob.exit(), bob.seen.borrow().next_visit), (Some(Exit::Finished), None));
    assert_eq!(bob.seen.borrow().diary, ["token", "debrief"]);
    let [third_time] = come(&mut hall, ["ann"]);
    assert!(third_time.seen.borrow().rounds.is_empty());
    assert_eq!(
        Tables::of(hall.folder.path()).select("rounds", "participant seat label_training visit", "round=1"),
        [
            "ann|1|none|1",
            "bob|2|none|1",
            "cy|1|daily|1",
            "di|2|daily|1",
            "ann|1|none|2",
            "BOB|2|none|2",
            "cy|1|daily|2",
            "di|2|daily|2"
        ]
    );
}

#[test]
fn in_a_lab_the_session_takes_its_group_from_whoever_comes_back() {
    let dataset = Dataset::new();
    let (plan, data) = (dataset.path("plan.toml"), dataset.path("data"));
    fs::write(&plan, format!("players = 1\nvisits = 2\norder = 'latin'\n{ROUNDS}")).unwrap();
    for (number, id) in ["ann", "bob", "bob", "ann"].into_iter().enumerate() {
        let mut server = serve(plan.to_str().unwrap(), &data, &format!("--session s{number}"));
        let address = server.after("address: ");
        Process::start(&mut snapback(&format!("bot {address} --code {CODE} --participant {id}"))).succeeds();
        server.succeeds();
    }
    let tables = Tables::of(&data);
    assert_eq!(
        tables.select("rounds", "participant label_training visit", "round=1"),
        ["ann|none|1", "bob|daily|1", "bob|daily|2", "ann|none|2"]
    );
    assert_eq!(tables.select("rounds", "latency_ms", "participant=ann"), ["0", "50", "50", "0"]);
    Process::start(snapback("replay --verify").arg(&data)).succeeds();
}

#[test]
fn whoever_comes_back_under_a_changed_plan_is_turned_away() {
    let dataset = Dataset::new();
    let (plan, data) = (dataset.path("plan.toml"), dataset.path("data"));
    fs::write(&plan, format!("players = 1\nvisits = 2\n{ROUNDS}")).unwrap();
    let bot = |address: &str, id: &str| snapback(&format!("bot {address} --code {CODE} --participant {id}"));
    let mut server = serve(plan.to_str().unwrap(), &data, "--session first");
    Process::start(&mut bot(&server.after("address: "), "ann")).succeeds();
    server.succeeds();

    let mut server = serve(plan.to_str().unwrap(), &data, "--session second --set lives=3");
    let address = server.after("address: ");
    let refusal = String::from_utf8(bot(&address, "ann").output().unwrap().stderr).unwrap();
    assert!(refusal.contains("another plan"), "{refusal}");
    Process::start(&mut bot(&address, "bob")).succeeds();
    server.succeeds();
    assert_eq!(Tables::of(&data).select("rounds", "participant", "round=1"), ["ann", "bob"]);
}

#[test]
fn a_return_that_finds_no_partner_is_on_the_roster_and_can_be_tried_again() {
    let mut hall = Hall::new(&format!("visits = 2\n{PAGES}{ROUNDS}"), 2, None);
    come(&mut hall, ["ann", "bob"]);
    let [ann] = come(&mut hall, ["ann"]);
    hall.run(1000, |_| ann.exit().is_some());
    assert_eq!(ann.exit(), Some(Exit::Unpaired));
    assert_eq!(ann.seen.borrow().next_visit, Some(NextVisit { number: 2, of: 2, is_offered: true }));

    let roster = snapback("roster").arg(hall.folder.path()).output().unwrap().stdout;
    let roster = String::from_utf8(roster).unwrap();
    let own: Vec<Vec<&str>> =
        roster.lines().filter(|line| line.starts_with("ann")).map(|line| line.split(',').collect()).collect();
    assert_eq!(
        [own[0][2], own[0][4], own[1][2], own[1][4]],
        ["finished", "visits_left", "unpaired", "waited_too_long"]
    );
    let minutes = |row: usize| own[row][3].parse::<f64>().unwrap();
    assert!(minutes(0) < 2.0 && minutes(1) >= 1.0, "{roster}");
}

#[test]
fn whoever_drops_out_of_a_later_visit_is_replaced_in_their_group_and_row() {
    let rounds = ROUNDS.replace("duration_s = 1", "duration_s = 4");
    let mut hall = Hall::new(&format!("players = 1\nvisits = 2\norder = 'latin'\n{PAGES}{rounds}"), 4, None);
    come(&mut hall, ["ann", "bob"]);
    let ann = visitor(100, "ann");
    hall.arrive(&ann);
    hall.run(40, |_| !ann.seen.borrow().rounds.is_empty());
    hall.switch_off(2);
    hall.run(200, |_| false);
    hall.crash(SECOND);
    for id in ["cy", "bob", "cy"] {
        come(&mut hall, [id]);
    }
    assert!(hall.lab.host().is_done() && hall.lab.host().tally().complete == 4);
    let rounds = Tables::of(hall.folder.path()).select(
        "rounds",
        "participant label_training visit latency_ms",
        "round=2",
    );
    assert_eq!(rounds, ["ann|none|1|50", "bob|daily|1|0", "cy|none|1|50", "bob|daily|2|50", "cy|none|2|0"]);
}

/// Twelve pairs come twice. They differ much, and all die twice less at their second visit.
fn study() -> Dataset {
    let dataset = Dataset::new();
    let plan = format!("visits = 2\norder = 'latin'\n{ROUNDS}[analysis]\nprimary = ['deaths']");
    let mut noise = Stream::new(1, "visits", 0);
    dataset.add(&plan, "s", PAIR, 24, |turn| {
        let level = 10.0 * Stream::new(turn.session as u64 / 2, "level", turn.seat as u64).normal();
        turn.measures.deaths = Some(50.0 + level - 2.0 * (turn.session % 2) as f64 + noise.normal());
    });
    dataset
}

#[test]
fn the_visit_is_a_factor_within_people_and_nobody_counts_twice() {
    let dataset = study();
    dataset.report(&[]);
    let visit = [DEATHS, ("effect", "visit")];
    assert_eq!(dataset.number("anova", &visit, "df2"), 10.0);
    assert!(dataset.number("anova", &visit, "p") < 1e-4);
    assert_eq!(dataset.number("model", &visit, "people"), 24.0);
    assert_eq!(dataset.number("flow", &[("stage", "analysed_complete")], "people"), 24.0);
    assert!(!dataset.pages().contains("more than once"));

    fs::remove_file(dataset.path("data/s5.sqlite")).unwrap();
    dataset.report(&[]);
    assert_eq!(dataset.column("primary", &visit, "test"), ["model"]);
    assert_eq!(dataset.number("model", &visit, "people"), 24.0);
    assert_eq!(dataset.number("flow", &[("stage", "analysed_partial")], "people"), 2.0);
}

#[test]
#[ignore = "needs R with car, lmerTest and ordinal"]
fn the_script_joins_visits_as_the_report_does() {
    let dataset = study();
    assert_script_agrees(&dataset, &[], 7);
    fs::remove_file(dataset.path("data/s5.sqlite")).unwrap();
    assert_script_agrees(&dataset, &[], 7);
}

#[test]
fn a_simulation_brings_the_same_bots_back() {
    let dataset = Dataset::new();
    fs::write(dataset.path("plan.toml"), format!("players = 1\nvisits = 3\n{ROUNDS}")).unwrap();
    assert!(dataset.run(&["simulate", "plan.toml", "--out", "data", "--sessions", "12"]).status.success());
    dataset.report(&[]);
    assert_eq!(dataset.number("flow", &[("stage", "analysed_complete")], "people"), 4.0);
}

#[test]
fn without_visits_only_someones_first_session_counts() {
    let dataset = Dataset::new();
    dataset.add(TWO_LATENCIES, "s", &[Human], 4, |turn| {
        turn.who = ["ann", "bob", "cy", "ANN"][turn.session].into();
        turn.measures.deaths = Some([1.0, 2.0, 3.0, 10.0][turn.session]);
    });
    let mean = |options: &[&str]| {
        dataset.report(options);
        dataset.number("means", &[DEATHS, ("latency_ms", "0")], "mean")
    };
    assert_eq!(mean(&[]), 2.0);
    let reasons: Vec<String> =
        dataset.exported("rounds", &[]).iter().map(|it| it["excluded_why"].clone()).collect();
    assert_eq!(reasons[5..], ["", "returned", "returned"]);
    assert_eq!(mean(&["--reused-ids"]), 4.0);
    fs::write(dataset.path("list.csv"), "session,reason\ns0,power cut").unwrap();
    assert_eq!(mean(&["--exclude", "list.csv"]), 5.0);

    dataset.add(&format!("{TWO_LATENCIES}[defaults]\nlives = 3"), "other", &[Human], 1, |turn| {
        turn.who = "bob".into()
    });
    assert!(dataset.refusal(&["--merge"]).contains("bob"));
}

#[test]
fn a_failed_check_leaves_out_every_visit_and_an_excluded_first_visit_keeps_its_background() {
    let questions = "[[background]]\nid = 'age'\ntext = '?'\nkind = 'number'\nmin = 0\nmax = 99\n\
        [[closing]]\nid = 'check'\ntext = '?'\nkind = 'single'\nchoices = ['a', 'b']\nexpect = 'a'";
    let dataset = Dataset::new();
    let mut noise = Stream::new(1, "visits", 0);
    dataset.add(
        &format!("visits = 2\nmax_failed_checks = 0\n{ROUNDS}{questions}"),
        "s",
        &[Human],
        20,
        |turn| {
            turn.measures.deaths = Some(10.0 + noise.normal());
            turn.answers.push(("check", if turn.session == 3 { "b" } else { "a" }.into()));
            if turn.session % 2 == 0 {
                turn.answers.push(("age", (20 + turn.session).to_string()));
            }
        },
    );
    fs::write(dataset.path("list.csv"), "session,reason\ns4,crash").unwrap();
    dataset.report(&["--exclude", "list.csv", "--covariate", "age"]);
    let people = |stage: &str| dataset.number("flow", &[("stage", stage)], "people");
    assert_eq!([people("inattentive"), people("analysed"), people("analysed_partial")], [1.0, 9.0, 1.0]);
    assert!(!dataset.pages().contains("lack one of those answers"));
    assert_eq!(dataset.number("model", &[DEATHS, ("effect", "visit")], "people"), 9.0);
}

#[test]
fn a_pilot_asks_for_as_many_sessions_as_its_effect_does() {
    let dataset = study();
    fs::write(dataset.path("plan.toml"), format!("visits = 2\norder = 'latin'\n{ROUNDS}")).unwrap();
    let said = |args: &[&str]| {
        String::from_utf8(dataset.run(&[&["power", "plan.toml"], args].concat()).stdout).unwrap()
    };
    let table = said(&["--pilot", "data", "--measure", "deaths"]);
    let row = table.lines().find(|line| line.ends_with("visit = 2 against visit = 1")).expect(&table);
    let cells: Vec<&str> = row.split_whitespace().collect();
    assert_eq!(cells[0], "24");
    assert!(said(&["--dz", cells[2]]).starts_with(&format!("sessions: {}\n", cells[6])), "{table}");
}
