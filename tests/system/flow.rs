//! Scripted people go through a whole lab session in virtual time, and its export is held against what they did.

use snapback_bots::Bot;
use snapback_server::Order;
use snapback_shared::client::Standing;
use snapback_shared::protocol::greeting::{Identity, PlayerKind, Refusal};
use snapback_shared::protocol::question::Response;
use snapback_shared::protocol::step::Reply;
use snapback_shared::time::SECOND;

use crate::support::lab_session::{Study, person};
use crate::support::script::{FORMULA, Script, TOOK_MS, comment};
use crate::support::tables::Tables;

const PAIR: [&str; 2] = ["ann", "bob"];

/// The steps that someone had to do something about.
fn tasks(who: &Script) -> String {
    let steps = who.diary().steps.clone().into_iter();
    steps.filter(|step| !step.starts_with("waiting") && !step.contains("play")).collect::<Vec<_>>().join(", ")
}

/// Each attempt, with why it is left out or that it is analysed.
fn attempts(tables: &Tables) -> Vec<String> {
    tables.select("rounds", "round attempt analysed excluded_why", "seat=1")
}

/// A pair in the middle of the first round that counts, which is the second of the schedule.
fn pair_in_play() -> (Study, Script, Script) {
    let (mut study, ann, bob) = Study::of_pair("round 1", None);
    ann.go_on(None);
    study.until_at(&ann, "in play");
    (study, ann, bob)
}

fn add_own_bot(study: &mut Study) {
    let identity = study.lab.session().own_bots().remove(0);
    study.lab.add(identity, Box::new(Bot::new(1)));
}

#[test]
fn the_export_has_exactly_the_answers_given() {
    let (mut study, ann, _) = Study::of_pair("consent", None);
    ann.go_on(None);
    let tables = study.finish();
    assert_eq!(
        tasks(&ann),
        "consent, age, genres, tutorial, practice, round 1, smooth, comment, round 2, smooth, comment, \
         hand, wish, optional, debrief, done: Finished"
    );
    tables.assert_whole(PAIR);
    for name in PAIR {
        let (theirs, comment, defused) =
            (format!("participant={name}"), comment(name), format!("'{FORMULA}"));
        let given =
            ["23.5", "Racing, karts; Головоломки", "1", &comment, "2", &comment, "Left", &defused, ""];
        assert_eq!(tables.select("answers", "answer", &theirs), given);
        assert_eq!(tables.select("rounds", "excluded_why q_smooth", &theirs), ["practice|", "|1", "|2"]);
        assert_eq!(
            tables.select("participants", "player_kind consent_text tutorial_done q_age q_wish", &theirs),
            [format!("human|Do you agree to take part?|true|23.5|{defused}")]
        );
    }
    assert_eq!(tables.select("answers", "took_ms", ""), vec![TOOK_MS.to_string(); 18]);
    let record = study.record();
    assert!(record.participants.iter().all(|participant| participant.joined_at.is_some()));
    let wishes = record.answers.iter().filter(|given| given.answer.question == "wish");
    assert_eq!(wishes.map(|given| given.answer.value.as_deref()).collect::<Vec<_>>(), [Some(FORMULA); 2]);
}

#[test]
fn declining_stores_nothing_and_leaves_the_seat_to_the_next_person() {
    let mut study = Study::new(0);
    let identity = person("decliner-zq7");
    let decliner = study.join(identity.clone(), Some("consent"));
    study.until_at(&decliner, "consent");
    study.lab.desks[0].client.stop();
    study.until_at(&decliner, "done: Declined");
    study.wait_s(2);
    assert_eq!(study.record().entries, 0);
    for name in PAIR {
        study.join(person(name), None);
    }
    study.finish().assert_whole(PAIR);
    assert!(study.folder_holds("ann said"), "the search can find what is stored");
    assert!(!study.folder_holds("decliner") && !study.folder_holds(&format!("{:x}", identity.token)));
}

#[test]
fn stopping_before_play_leaves_the_seat_to_the_next_person() {
    for (step, answers) in [("age", 0), ("genres", 1), ("tutorial", 2), ("practice", 2)] {
        let (mut study, ann, _) = Study::of_pair(step, None);
        study.lab.desks[0].client.stop();
        study.until_at(&ann, "done: Stopped");
        study.join(person("cy"), None);
        let tables = study.finish();
        assert_eq!(tables.select("participants", "parted", "participant=ann"), ["stopped"]);
        assert_eq!(tables.select("answers", "question", "participant=ann").len(), answers, "{step}");
        assert_eq!(tables.select("rounds", "participant", "seat=1"), ["cy"; 3]);
    }
}

#[test]
fn stopping_after_play_has_begun_ends_the_session_and_keeps_what_was_done() {
    let steps = [
        ("in play", 0, 2),
        ("round 1", 0, 2),
        ("comment", 1, 3),
        ("round 2", 1, 4),
        ("wish", 2, 7),
        ("debrief", 2, 9),
    ];
    for (step, rounds, answers) in steps {
        let (mut study, ann, bob) = Study::of_pair(step, None);
        study.lab.desks[0].client.stop();
        let tables = study.finish();
        let last = if rounds == 2 { "debrief, done: Finished" } else { "debrief, done: Released" };
        let hers = if step == "debrief" { "done: Finished" } else { "done: Stopped" };
        assert!(ann.is_at(hers) && tasks(&bob).ends_with(last), "{step}");
        assert_eq!(tables.select("rounds", "round", "participant=ann analysed=true").len(), rounds, "{step}");
        assert_eq!(tables.select("answers", "question", "participant=ann").len(), answers, "{step}");
        assert_eq!(
            tables.select("answers", "round", "participant=bob question=comment").len(),
            rounds,
            "{step}"
        );
        assert_eq!(tables.select("sessions", "complete", ""), [(rounds == 2).to_string()], "{step}");
    }
}

#[test]
fn a_reply_that_does_not_fit_leaves_the_question_to_be_answered() {
    let (mut study, ann, _) = Study::of_pair("age", None);
    let client = &mut study.lab.desks[0].client;
    let key = client.step().unwrap().0;
    client.reply(key, Reply::answer(Response::Number(5.0), 1));
    client.reply(key, Reply::Continue);
    ann.go_on(None);
    assert_eq!(study.finish().select("participants", "q_age", ""), ["23.5"; 2]);
}

#[test]
fn a_bot_is_asked_nothing_and_stays_for_a_repeat_of_the_last_round() {
    let mut study = Study::new(1);
    add_own_bot(&mut study);
    let ann = study.join(person("ann"), Some("hand"));
    study.until_at(&ann, "hand");
    study.wait_s(20);
    assert!(study.order(Order::FreeSeat { seat: 2 }).is_err(), "nobody else could take that seat");
    study.order(Order::Repeat { round: 3 }).unwrap();
    study.until_at(&ann, "in play");
    ann.go_on(None);
    let tables = study.finish();
    assert_eq!(
        tables.select("participants", "seat consent_text tutorial_done", "player_kind=bot"),
        ["2||false"]
    );
    assert_eq!(tables.select("answers", "participant", ""), ["ann"; 11]);
    assert_eq!(tables.select("rounds", "q_smooth q_comment", "player_kind=bot"), ["|"; 4]);
    assert_eq!(tables.select("rounds", "partner_kind q_smooth", "seat=1 analysed=true"), ["bot|1", "bot|3"]);
}

#[test]
fn a_pause_lets_the_round_and_its_survey_finish_and_starts_no_other() {
    let (mut study, ann, _) = pair_in_play();
    study.order(Order::Pause).unwrap();
    study.wait_s(60);
    assert!(ann.is_at("waiting: Paused") && tasks(&ann).ends_with("round 1, smooth, comment"));
    study.order(Order::Unpause).unwrap();
    let tables = study.finish();
    assert_eq!(attempts(&tables), ["1|1|false|practice", "2|1|true|", "3|1|true|"]);
    assert_eq!(tables.actions(), ["pause", "unpause"]);
}

#[test]
fn after_a_pause_everyone_presses_ready_again() {
    let (mut study, ann, bob) = Study::of_pair("round 1", None);
    study.until_at(&bob, "waiting: Partner");
    study.order(Order::Pause).unwrap();
    study.wait_s(60);
    bob.go_on(Some("round 1"));
    ann.go_on(None);
    study.order(Order::Unpause).unwrap();
    study.wait_s(10);
    assert!(bob.is_at("round 1") && ann.is_at("waiting: Partner"));
}

#[test]
fn ready_is_asked_for_again_if_it_was_taken_back_while_the_disk_was_slow() {
    let (mut study, ann, bob) = Study::of_pair("round 1", None);
    study.until_at(&bob, "waiting: Partner");
    study.order(Order::Note { text: "this is not stored yet".into() }).unwrap();
    ann.go_on(None);
    let end = study.lab.now + 5 * SECOND;
    while study.lab.now < end {
        study.lab.step();
    }
    study.order(Order::Pause).unwrap();
    study.order(Order::Unpause).unwrap();
    assert_eq!(attempts(&study.finish()), ["1|1|false|practice", "2|1|true|", "3|1|true|"]);
}

#[test]
fn a_repeat_replaces_the_earlier_attempt_and_has_its_own_survey() {
    let (mut study, ann, _) = Study::of_pair("round 2", None);
    assert!(study.order(Order::Repeat { round: 3 }).is_err(), "it has not been played");
    study.order(Order::Repeat { round: 2 }).unwrap();
    study.until_at(&ann, "in play");
    ann.go_on(None);
    let tables = study.finish();
    assert_eq!(attempts(&tables), ["1|1|false|practice", "2|1|false|replaced", "2|2|true|", "3|1|true|"]);
    assert_eq!(tables.select("rounds", "q_smooth", "seat=1"), ["", "1", "2", "3"]);
    assert_eq!(tables.actions(), ["repeat round 2"]);
}

#[test]
fn an_order_that_cuts_a_round_short_keeps_it_out_of_the_analysis() {
    let orders: [(Order, &str, &[&str]); 3] = [
        (Order::Repeat { round: 2 }, "repeat round 2", &["2|2|true|", "3|1|true|"]),
        (Order::Skip { round: 2 }, "skip round 2", &["3|1|true|"]),
        (Order::End, "end", &[]),
    ];
    for (order, recorded, after) in orders {
        let (mut study, ann, _) = pair_in_play();
        study.order(order).unwrap();
        let tables = study.finish();
        assert_eq!(attempts(&tables), [&["1|1|false|practice", "2|1|false|interrupted"], after].concat());
        assert_eq!(tables.select("answers", "round", "participant=ann question=smooth").len(), after.len());
        assert_eq!(tables.actions(), [recorded]);
        assert!(tasks(&ann).ends_with(if after.is_empty() {
            "done: Released"
        } else {
            "debrief, done: Finished"
        }));
        assert!(study.order(Order::Pause).is_err());
    }
}

#[test]
fn a_round_to_come_can_be_skipped_and_a_note_changes_nothing() {
    let (mut study, ..) = pair_in_play();
    study.order(Order::Skip { round: 3 }).unwrap();
    study.order(Order::Note { text: comment("I") }).unwrap();
    let tables = study.finish();
    assert_eq!(attempts(&tables), ["1|1|false|practice", "2|1|true|"]);
    assert!(tables.select("sessions", "notes", "complete=false")[0].ends_with(&comment("I")));
}

#[test]
fn a_freed_seat_goes_to_a_newcomer_who_starts_from_consent() {
    let (mut study, ann, _) = Study::of_pair("round 2", None);
    study.order(Order::FreeSeat { seat: 1 }).unwrap();
    study.until_at(&ann, "done: Dismissed");
    assert_eq!(study.refusal(person("ann")), Refusal::Taken);
    let cy = study.join(person("cy"), None);
    let tables = study.finish();
    assert!(tasks(&cy).starts_with("consent, age, genres, tutorial, round 2, smooth, comment, hand"));
    assert_eq!(tables.select("rounds", "round participant", "seat=1 analysed=true"), ["2|ann", "3|cy"]);
    assert_eq!(tables.select("participants", "parted", "seat=1"), ["dismissed", "finished"]);
    assert_eq!(tables.actions(), ["free seat 1"]);
}

#[test]
fn a_full_disk_pauses_the_session_and_loses_nothing() {
    for step in ["consent", "genres", "round 1", "in play", "comment", "debrief"] {
        let (mut study, ann, _) = Study::of_pair(step, None);
        let plays = || ann.diary().steps.iter().filter(|step| *step == "in play").count();
        let (played, stored) = (plays(), study.record().entries);
        study.disk_full = true;
        ann.go_on(None);
        study.wait_s(60);
        assert!(ann.is_at("waiting: Storage"), "{step}: {:?}", ann.diary().steps);
        assert_eq!((plays(), study.record().entries), (played, stored), "{step}");
        study.disk_full = false;
        study.finish().assert_whole(PAIR);
    }
}

#[test]
fn an_answer_that_a_full_disk_held_up_survives_the_servers_death() {
    let (mut study, ann, _) = Study::of_pair("comment", None);
    study.disk_full = true;
    ann.go_on(None);
    study.until_at(&ann, "waiting: Storage");
    // Asked again, she would not answer again.
    ann.go_on(Some("comment"));
    study.disk_full = false;
    study.kill_and_resume();
    study.until_at(&ann, "round 2");
    ann.go_on(None);
    study.finish().assert_whole(PAIR);
}

#[test]
fn a_server_killed_at_any_step_goes_on_from_there() {
    for step in ["consent", "genres", "tutorial", "in play", "round 1", "comment", "wish", "debrief"] {
        let (mut study, ann, _) = Study::of_pair(step, Some("debrief"));
        // Her reply is on its way, or has just been stored.
        ann.go_on(None);
        study.until(|lab| step == "in play" || lab.desks[0].client.step().is_none());
        study.kill_and_resume();
        study.wait_s(60);
        let client = &mut study.lab.desks[1].client;
        client.reply(client.step().unwrap().0, Reply::Continue);
        study.finish().assert_whole(PAIR);
    }
}

#[test]
fn a_survey_outlives_a_restart_after_the_session_was_ended() {
    let (mut study, ann, _) = Study::of_pair("comment", None);
    study.order(Order::End).unwrap();
    study.wait_s(1);
    study.kill_and_resume();
    ann.go_on(None);
    let answers = study.finish().select("answers", "question", "participant=ann");
    assert_eq!(answers[2..], ["smooth", "comment", "hand", "wish", "optional"]);
}

#[test]
fn a_game_that_crashes_at_the_debrief_comes_back_to_it() {
    let (mut study, ..) = Study::of_pair("debrief", None);
    study.wait_s(60);
    study.lab.desks.remove(0);
    study.wait_s(10);
    let back = study.join(person("ann"), None);
    study.finish().assert_whole(PAIR);
    assert_eq!(tasks(&back), "debrief, done: Finished");
}

#[test]
fn running_games_wait_out_a_server_that_was_started_without_their_session() {
    for code in ["ANOTHER", snapback_lab::virtual_time::CODE] {
        let (mut study, ann, _) = Study::of_pair("comment", None);
        study.start_another(code);
        study.wait_s(120);
        assert!(study.lab.desks.iter().all(|desk| *desk.client.standing() == Standing::Rejoining));
        let newcomer = study.join(Identity { code: code.into(), ..person("cy") }, Some("consent"));
        study.until_at(&newcomer, "consent");
        study.lab.desks.pop();
        study.kill_and_resume();
        ann.go_on(None);
        study.finish().assert_whole(PAIR);
    }
}

#[test]
fn an_unplugged_client_comes_back_by_itself_and_the_round_is_played_again() {
    let (mut study, _, bob) = pair_in_play();
    study.lab.desks[0].unplugged = true;
    study.wait_s(30);
    assert!(bob.is_at("waiting: Absent"));
    study.lab.desks[0].unplugged = false;
    let tables = study.finish();
    tables.assert_whole(PAIR);
    assert_eq!(attempts(&tables)[1..3], ["2|1|false|interrupted", "2|2|true|"]);
}

#[test]
fn a_seat_comes_back_by_token_or_by_code_and_id_and_to_nobody_else() {
    for by_token in [true, false] {
        let (mut study, hers) = (Study::new(0), person("ann"));
        let (ann, bob) =
            (study.join(hers.clone(), Some("comment")), study.join(person("bob"), Some("smooth")));
        study.until_at(&ann, "comment");
        assert_eq!(study.refusal(person("ann")), Refusal::InUse);
        assert_eq!(study.refusal(person("eve")), Refusal::Full);
        study.lab.desks.remove(0);
        study.wait_s(10);
        bob.go_on(None);
        study.until_at(&bob, "waiting: Absent");
        assert!(tasks(&bob).ends_with("smooth, comment, round 2"), "her partner finishes his survey");
        assert_eq!(study.refusal(person("eve")), Refusal::Reserved);
        assert_eq!(study.refusal(Identity { participant: None, ..person("") }), Refusal::Reserved);
        assert_eq!(study.refusal(Identity { kind: PlayerKind::Bot, ..person("ann") }), Refusal::InUse);
        assert_eq!(study.refusal(Identity { code: "GUESS".into(), ..person("ann") }), Refusal::WrongCode);
        let back = Script::new("ann", None);
        let pass = if by_token {
            Identity { code: String::new(), participant: None, ..hers }
        } else {
            person("ann")
        };
        study.lab.add(pass, Box::new(back.clone()));
        study.finish().assert_whole(PAIR);
        assert!(tasks(&back).starts_with("comment, round 2"));
    }
}

#[test]
fn an_id_is_taken_in_any_case_of_its_letters() {
    let mut study = Study::new(0);
    let ann = study.join(person("P1"), Some("tutorial"));
    study.until_at(&ann, "tutorial");
    assert_eq!(study.refusal(person("p1")), study.refusal(person("P1")));
}

#[test]
fn a_pause_in_the_last_round_holds_the_session_so_that_the_round_can_be_repeated() {
    let (mut study, ..) = pair_in_play();
    study.until(|lab| lab.session().progress().attempts.len() == 3);
    study.order(Order::Pause).unwrap();
    study.wait_s(120);
    assert!(!study.lab.session().progress().finished);
    study.order(Order::Repeat { round: 3 }).unwrap();
    study.order(Order::Unpause).unwrap();
    assert_eq!(
        study.finish().select("rounds", "attempt excluded_why", "round=3 seat=1"),
        ["1|replaced", "2|"]
    );
}

#[test]
fn delay_that_the_real_network_adds_shows_within_seconds() {
    let (mut study, ..) = Study::of_pair("tutorial", None);
    study.wait_s(60);
    let (now, desk) = (study.lab.now, &mut study.lab.desks[0]);
    let slow = snapback_shared::settings::Settings { latency_ms: 80, ..Default::default() };
    [&mut desk.up, &mut desk.down].into_iter().for_each(|link| link.emulate(now, &slow, None, 0));
    study.wait_s(4);
    let real_ms = study.lab.status().seats[0].real_ms.unwrap();
    assert!((79.0..85.0).contains(&real_ms), "{real_ms}");
}
