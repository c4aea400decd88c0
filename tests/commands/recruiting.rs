//! A series with people from a recruiting site, in virtual time: their ids, codes and waits, and the list to pay.

use snapback_server::{Order, Pairing};
use snapback_shared::client::{Failure, Standing};
use snapback_shared::protocol::greeting::Refusal;
use snapback_shared::protocol::step::{Banner, Cause, Exit, Queue, Step, Wait};
use snapback_shared::time::SECOND;

use crate::support::hall::{Attention, Hall, PAGES, Visitor, visitor};
use crate::support::plan_reading::parse;
use crate::support::process::{Process, snapback};
use crate::support::tables::Tables;

const ROUNDS: &str = "[defaults]\nlevel = 'scrapyard'\nduration_s = 2\ncountdown_s = 0\n[factors]\nlatency_ms = [0, 20, 40, 60]\n";

fn hall(head: &str, sessions: usize) -> Hall {
    Hall::new(&format!("{head}\n{PAGES}{ROUNDS}"), sessions, None)
}

/// Has someone come, and waits a moment.
fn come(hall: &mut Hall, who: Visitor) -> Visitor {
    hall.arrive(&who);
    hall.run(1, |_| false);
    who
}

fn nameless(token: u128) -> Visitor {
    let mut who = visitor(token, "");
    who.identity.participant = None;
    who
}

fn code(who: &Visitor) -> Option<String> {
    who.seen.borrow().farewell.clone()?.1
}

fn step(who: &Visitor) -> Option<Step> {
    who.seen.borrow().step.clone()
}

fn latest_standing(hall: &Hall) -> &Standing {
    hall.lab.desks.last().unwrap().client.standing()
}

/// What `roster` prints on standard output.
fn roster(hall: &Hall, flags: &str) -> Vec<String> {
    let output = snapback(&format!("roster {flags}")).arg(hall.folder.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(String::from).collect()
}

/// Each row's participant, ending and flags.
fn endings(hall: &Hall) -> Vec<String> {
    let lines = roster(hall, "");
    assert_eq!(lines[0], "participant,session,ending,minutes,flags");
    let brief = |line: &String| line.split(',').step_by(2).collect::<Vec<_>>().join("|");
    lines[1..].iter().map(brief).collect()
}

#[test]
fn a_replacement_gets_the_row_of_the_session_that_ended_early() {
    let mut hall = hall("players = 1\norder = 'latin'", 4);
    for token in 1..=4 {
        come(&mut hall, visitor(2 * token, &format!("p{token}")));
    }
    hall.switch_off(1);
    let late = come(&mut hall, visitor(10, "late"));
    assert!(matches!(step(&late), Some(Step::Queueing(Queue::Place(890..=900)))), "{:?}", step(&late));
    hall.run(90, |hall| hall.lab.host().over());
    let rows = Tables::of(hall.folder.path()).select("sessions", "square_row complete", "");
    assert_eq!(rows, ["1|true", "2|false", "3|true", "4|true", "2|true"]);
}

#[test]
fn pairs_and_sessions_with_a_bot_each_go_through_the_rows() {
    let mut hall = Hall::new(&format!("order = 'latin'\n{PAGES}{ROUNDS}"), 4, Some(3 * SECOND));
    for (tokens, seconds) in [(0..2, 1), (2..3, 5), (3..5, 1), (5..6, 60)] {
        for token in tokens {
            hall.arrive(&visitor(2 * token + 2, &format!("p{token}")));
        }
        hall.run(seconds, |_| false);
    }
    assert_eq!(
        Tables::of(hall.folder.path()).select("sessions", "square_row", "complete=true"),
        ["1", "1", "2", "2"]
    );
}

#[test]
fn no_more_sessions_begin_than_are_allowed() {
    let terms = Pairing { max_sessions: 2, patience: 5 * SECOND, ..Pairing::of(1) };
    let mut hall = Hall::with_terms(&format!("players = 1\n{PAGES}{ROUNDS}"), terms);
    for desk in 0..2 {
        come(&mut hall, visitor(desk as u128 + 1, &format!("p{desk}")));
        hall.run(3, |_| false);
        hall.switch_off(desk);
        hall.run(30, |_| false);
    }
    let third = come(&mut hall, visitor(3, "third"));
    assert_eq!((third.seen.borrow().cause, code(&third).as_deref()), (Some(Cause::Full), Some("unpaired")));
    assert_eq!(endings(&hall), ["p0|dismissed|", "p1|dismissed|", "third|unpaired|study_full"]);
}

#[test]
fn a_completion_address_gets_the_id_and_so_needs_one() {
    let plan = |address: &str| format!("players = 1\ncompletion = {{ finished = '{address}' }}\n{ROUNDS}");
    let mut hall = Hall::new(&plan("https://example.org/done?survey_code={participant}"), 2, None);
    come(&mut hall, nameless(1));
    assert_eq!(latest_standing(&hall), &Standing::Failed(Failure::Refused(Refusal::NeedsId)));
    let zoe = come(&mut hall, visitor(2, "zoë"));
    hall.run(60, |_| zoe.exit().is_some());
    assert_eq!(code(&zoe).as_deref(), Some("https://example.org/done?survey_code=zo%C3%AB"));
    let flaw = parse(&plan("https://example.org/done?survey_code=XXXX")).unwrap().flaw.unwrap().to_string();
    assert!(flaw.contains("`XXXX`") && flaw.contains("{participant}"), "{flaw}");
}

#[test]
fn someone_who_fails_the_attention_check_gets_its_code_and_is_not_approved() {
    let plan = format!(
        "players = 1\nmax_failed_checks = 0\ncompletion = {{ finished = 'YES', inattentive = 'NO' }}\n\
         closing = [{{ id = 'check', kind = 'number', text = 'Type 2.', min = 0, max = 9, expect = 2 }}]\n{ROUNDS}"
    );
    let mut hall = Hall::new(&plan, 2, None);
    let people = [come(&mut hall, visitor(2, "careful")), come(&mut hall, visitor(3, "careless"))];
    hall.run(60, |_| false);
    assert_eq!(people.each_ref().map(code), [Some("YES".into()), Some("NO".into())]);
    assert_eq!(endings(&hall), ["careful|finished|", "careless|inattentive|inattentive"]);
    assert_eq!(roster(&hall, "--approve"), ["careful"]);
    // Four rounds of 2 s.
    assert_eq!(roster(&hall, "--bonus played_s=0.25"), ["careful,2.00"]);
}

#[test]
fn only_a_low_frame_rate_earns_one_more_try_and_a_restart_forgets_neither() {
    let mut hall = Hall::new(
        &format!("players = 1\n{PAGES}{ROUNDS}[screening]\nmin_fps = 40\nmax_rtt_ms = 80"),
        5,
        None,
    );
    let mut token = 0;
    let mut attempt = |hall: &mut Hall, id: &str, fps, latency_ms| {
        token += 1;
        let who = Visitor { frame: SECOND / fps, ..visitor(token, id) };
        hall.arrive_over(&who, latency_ms, "0");
        hall.run(60, |_| who.exit().is_some());
        hall.run(2, |_| false);
        hall.switch_off(hall.lab.desks.len() - 1);
        hall.crash(0);
        let cause = who.seen.borrow().cause;
        (who.exit().unwrap(), cause)
    };
    let out = |cause| (Exit::ScreenedOut, Some(cause));
    assert_eq!(attempt(&mut hall, "battery", 30, 0), out(Cause::FrameRate));
    assert_eq!(attempt(&mut hall, "battery", 60, 0), (Exit::Finished, None));
    assert_eq!(attempt(&mut hall, "old", 30, 0), out(Cause::FrameRate));
    assert_eq!(attempt(&mut hall, "old", 30, 0), out(Cause::FrameRateAgain));
    assert_eq!(attempt(&mut hall, "old", 60, 0), out(Cause::FrameRateAgain));
    assert_eq!(attempt(&mut hall, "far", 60, 200), out(Cause::Network));
    assert_eq!(attempt(&mut hall, "far", 60, 0), out(Cause::Network));
    let expected = [
        "battery|finished|",
        "old|screened_out|frame_rate_twice second_computer",
        "far|screened_out|network second_computer",
    ];
    assert_eq!(endings(&hall), expected);
    assert_eq!(roster(&hall, "--approve"), ["battery", "old", "far"]);

    Process::start(snapback("withdraw --yes --participant far").arg(hall.folder.path())).succeeds();
    assert_eq!(endings(&hall), expected[..2]);
}

#[test]
fn an_id_alone_takes_no_seat_that_is_in_use_and_a_second_computers_code_is_logged() {
    let mut hall = hall("players = 1", 1);
    let ann = come(&mut hall, visitor(1, "ann"));
    come(&mut hall, visitor(2, "ANN"));
    hall.run(60, |_| ann.exit().is_some());
    assert_eq!(latest_standing(&hall), &Standing::Failed(Failure::Refused(Refusal::InUse)));
    assert_eq!(endings(&hall), ["ann|finished|"]);
    hall.run(30, |hall| hall.lab.host().over());
    let elsewhere = come(&mut hall, visitor(3, "ann"));
    assert_eq!(code(&elsewhere).as_deref(), Some("finished"));
    assert!(
        hall.log.borrow().iter().any(|line| line.contains("ann (finished) is shown to a second computer"))
    );
    assert_eq!(endings(&hall), ["ann|finished|second_computer"]);
}

#[test]
fn someone_without_an_id_gets_their_code_back_after_a_restart() {
    let mut hall = hall("players = 1", 1);
    come(&mut hall, nameless(1));
    hall.run(60, |hall| hall.lab.host().over());
    hall.crash(0);
    let codes = [1, 2].map(|token| code(&come(&mut hall, nameless(token))));
    assert_eq!(codes, [Some("finished".into()), Some("unpaired".into())]);
}

#[test]
fn stopping_on_the_debrief_is_finishing() {
    let mut hall = hall("players = 1", 1);
    let ann = come(&mut hall, visitor(1, "ann"));
    hall.run(60, |hall| matches!(hall.lab.desks[0].client.step(), Some((_, Step::Debrief(_)))));
    hall.lab.desks[0].client.stop();
    hall.run(5, |_| false);
    assert_eq!(ann.exit(), Some(Exit::Finished));
}

#[test]
fn input_is_activity_and_a_dismissal_is_announced_to_both() {
    let mut hall = hall("tutorial = true", 1);
    let ann = come(&mut hall, Visitor { frame: SECOND / 4, ..visitor(1, "ann") });
    ann.attention.set(Attention::Busy);
    let bob = come(&mut hall, Visitor { frame: SECOND / 4, ..visitor(2, "bob") });
    hall.run(900, |_| false);
    assert!(matches!(step(&ann), Some(Step::Tutorial(_))) && ann.seen.borrow().banner.is_none());
    assert_eq!(step(&bob), Some(Step::Waiting(Wait::PartnerOrEnd { idle_s: 600 })));

    ann.attention.set(Attention::Absent);
    hall.run(570, |_| false);
    assert!(
        matches!(ann.seen.borrow().banner, Some(Banner::Idle(24..=31))),
        "{:?}",
        ann.seen.borrow().banner
    );
    hall.run(33, |_| false);
    assert_eq!(ann.exit(), Some(Exit::Dismissed));
    bob.attention.set(Attention::Busy);
    hall.switch_off(0);
    hall.run(7, |_| false);
    assert!(
        matches!(step(&bob), Some(Step::Waiting(Wait::Replacement { left_s: 1..=20 }))),
        "{:?}",
        step(&bob)
    );
    hall.run(30, |_| false);
    assert_eq!(bob.seen.borrow().banner, Some(Banner::PartnerLeft));
}

#[test]
fn one_order_pauses_or_ends_every_session_and_the_waiting_room() {
    let mut hall = hall("", 9);
    let people: Vec<Visitor> =
        (1..=5).map(|token| come(&mut hall, visitor(token, &format!("p{token}")))).collect();
    let order = |hall: &mut Hall, order: Order| hall.lab.with_host(|host, now| host.order_all(now, &order));
    order(&mut hall, Order::Pause).unwrap();
    let sixth = come(&mut hall, visitor(6, "p6"));
    hall.run(60, |_| false);
    assert!(people[..4].iter().all(|who| step(who) == Some(Step::Waiting(Wait::Paused))));
    assert_eq!((step(&sixth), hall.records().len()), (Some(Step::Queueing(Queue::Held)), 2));
    order(&mut hall, Order::End).unwrap();
    hall.run(10, |_| false);
    let exits: Vec<_> = people.iter().chain([&sixth]).filter_map(Visitor::exit).collect();
    assert_eq!(exits, [[Exit::Released; 4].as_slice(), &[Exit::Unpaired; 2]].concat());
    assert!(order(&mut hall, Order::Unpause).is_err());
}

#[test]
fn of_two_who_both_walk_away_neither_is_approved() {
    both_walk_away(|_| {});
    both_walk_away(|hall| hall.crash(SECOND));
}

fn both_walk_away(after_first_dismissal: fn(&mut Hall)) {
    let terms = Pairing { patience: 20 * SECOND, ..Pairing::of(1) };
    let mut hall = Hall::with_terms(ROUNDS, terms);
    come(&mut hall, visitor(1, "carol"));
    come(&mut hall, visitor(2, "dan"));
    hall.run(3, |_| false);
    hall.switch_off(0);
    hall.run(6, |_| false);
    hall.switch_off(1);
    hall.run(60, |hall| hall.records()[0].participants.iter().any(|it| it.exit.is_some()));
    after_first_dismissal(&mut hall);
    hall.run(60, |_| false);
    assert_eq!(endings(&hall), ["carol|dismissed|", "dan|dismissed|"]);
    assert!(roster(&hall, "--approve").is_empty());
}

#[test]
fn someone_who_found_the_study_full_gets_a_seat_once_it_has_room() {
    let mut hall = hall("players = 1", 1);
    come(&mut hall, visitor(1, "ann"));
    hall.run(60, |_| false);
    let late = come(&mut hall, visitor(2, "late"));
    assert_eq!(late.seen.borrow().cause, Some(Cause::Full));
    hall.switch_off(1);
    hall.pairing = Pairing::of(2);
    hall.crash(SECOND);
    come(&mut hall, visitor(2, "late"));
    hall.run(60, |_| false);
    assert_eq!(endings(&hall), ["ann|finished|", "late|finished|came_again"]);
}

#[test]
fn a_pilot_is_paid_only_on_request() {
    let mut hall = hall("players = 1", 1);
    for (desk, (pilot, id)) in [(true, "me"), (false, "ann")].into_iter().enumerate() {
        hall.pilot = pilot;
        hall.crash(SECOND);
        come(&mut hall, visitor(desk as u128 + 1, id));
        hall.run(60, |_| false);
        hall.switch_off(desk);
    }
    assert_eq!(roster(&hall, "--approve"), ["ann"]);
    assert_eq!(roster(&hall, "--bonus duration_s=1"), ["ann,8.00"]);
    assert_eq!(roster(&hall, "--bonus duration_s=1 --pilots").len(), 2);
}
