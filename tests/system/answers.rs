//! Questions that depend on answers: follow-ups, eligibility and checks of comprehension.

use snapback_shared::protocol::question::Response::{self, Chosen, Number, Skipped};
use snapback_shared::protocol::step::Exit;
use snapback_shared::time::SECOND;

use crate::support::hall::{Hall, Visitor, visitor};
use crate::support::plan_reading::parse;
use crate::support::tables::Tables;

const ROUNDS: &str = "players = 1\nconsent = 'Agree?'\n[defaults]\nduration_s = 1\ncountdown_s = 0\n\
    [factors]\nlatency_ms = [0, 50]\n[completion]\nfinished = 'DONE'\nscreened_out = 'OUT'\n";
const PLAYS: &str = "[[background]]\nid = 'plays'\ntext = '?'\nkind = 'single'\nchoices = ['yes', 'no']\n";
const AGE: &str = "[[background]]\nid = 'age'\ntext = '?'\nkind = 'number'\nmin = 0\nmax = 99\n";
const CHECK: &str = "[[page]]\nbefore_question = 'task'\ntext = 'rules'\n\
    [[background]]\nid = 'task'\ntext = '?'\nkind = 'single'\nchoices = ['wrong', 'right']\nexpect = 'right'\ntries = 2\n";

fn choice(index: usize) -> Response {
    Chosen(vec![index])
}

/// Has someone with these responses go as far as they can.
fn attend(hall: &mut Hall, id: &str, responses: &[Response]) -> Visitor {
    let token = 2 * (hall.lab.desks.len() as u128 + 1);
    let who = Visitor { responses: responses.iter().cloned().collect(), ..visitor(token, id) };
    hall.arrive(&who);
    hall.run(60, |_| who.exit().is_some());
    who
}

fn diary(who: &Visitor) -> String {
    who.seen.borrow().diary.join(" ")
}

#[test]
fn a_follow_up_goes_by_the_background_or_by_that_rounds_own_answer() {
    let plan = format!(
        "{ROUNDS}{PLAYS}{AGE}ask_if = {{ plays = 'yes' }}\n\
         [[page]]\nbefore = 'round'\nrounds = [1]\ntext = 'keys'\nask_if = {{ plays = 'no' }}\n\
         [[after_round]]\nid = 'lag'\ntext = '?'\nkind = 'number'\nmin = 0\nmax = 9\nrequired = false\n\
         [[after_round]]\nid = 'when'\ntext = '?'\nkind = 'text'\nask_if = {{ lag = {{ min = 5 }} }}\n"
    );
    let mut hall = Hall::new(&plan, 2, None);
    let ann = attend(&mut hall, "ann", &[choice(0), Number(30.0), Number(4.0), Number(5.0)]);
    let bob = attend(&mut hall, "bob", &[choice(1), Number(9.0), Response::Text("jumps".into()), Skipped]);
    assert_eq!([diary(&ann), diary(&bob)], ["plays age lag lag when", "plays keys lag when lag"]);
    let tables = Tables::of(hall.folder.path());
    assert_eq!(tables.select("rounds", "q_lag q_when", ""), ["4|", "5|2", "9|jumps", "|"]);
    assert_eq!(tables.select("participants", "q_age parted", ""), ["30|finished", "|finished"]);
}

#[test]
fn someone_who_is_not_eligible_leaves_at_once_and_the_next_person_has_their_seat() {
    let mut hall =
        Hall::new(&format!("{ROUNDS}{AGE}eligible = {{ min = 18 }}\n{PLAYS}eligible = ['yes']"), 1, None);
    let young = attend(&mut hall, "young", &[Number(17.5)]);
    let novice = attend(&mut hall, "novice", &[Number(40.0), choice(1)]);
    assert_eq!([diary(&young), diary(&novice)], ["age", "age plays"]);
    assert_eq!(young.seen.borrow().farewell, Some((Exit::ScreenedOut, Some("OUT".into()))));
    hall.crash(SECOND);
    assert_eq!(diary(&attend(&mut hall, "young", &[Number(18.0), choice(0)])), "", "they had no second try");
    assert_eq!(attend(&mut hall, "ann", &[Number(18.0), choice(0)]).exit(), Some(Exit::Finished));
    let tables = Tables::of(hall.folder.path());
    assert_eq!(tables.select("rounds", "participant", ""), ["ann"; 2]);
    assert_eq!(tables.select("participants", "participant", "parted=screened_out"), ["young", "novice"]);
}

#[test]
fn a_wrong_answer_to_a_check_brings_its_page_back_until_the_tries_are_used() {
    let mut hall = Hall::new(&format!("{ROUNDS}{CHECK}"), 2, None);
    let lost = attend(&mut hall, "lost", &[choice(0), choice(0)]);
    let slow = attend(&mut hall, "slow", &[choice(0), choice(1)]);
    let quick = attend(&mut hall, "quick", &[choice(1)]);
    assert_eq!(
        [&lost, &slow, &quick].map(diary),
        ["rules task rules task", "rules task rules task", "rules task"]
    );
    assert_eq!(
        [lost, slow, quick].map(|it| it.exit().unwrap()),
        [Exit::ScreenedOut, Exit::Finished, Exit::Finished]
    );
    let tables = Tables::of(hall.folder.path());
    assert_eq!(tables.select("answers", "answer", "participant=slow"), ["wrong", "right"]);
    assert_eq!(tables.select("participants", "q_task", "participant=slow"), ["right"]);
    assert_eq!(tables.select("rounds", "analysed", "participant=slow"), ["true"; 2]);
}

#[test]
fn a_restart_gives_no_try_back() {
    let mut hall = Hall::new(&format!("{ROUNDS}{CHECK}"), 1, None);
    // A number does not fit the question, so it stays open.
    let first = attend(&mut hall, "ann", &[choice(0)]);
    hall.switch_off(0);
    hall.crash(SECOND);
    let again = Visitor { responses: [choice(0), choice(1)].into(), seen: Default::default(), ..first };
    hall.arrive(&again);
    hall.run(60, |_| again.exit().is_some());
    assert_eq!((again.exit(), &*diary(&again)), (Some(Exit::ScreenedOut), "task"));
}

#[test]
fn a_slider_takes_no_answer_between_its_steps() {
    let slider = "[[background]]\nid = 'mood'\ntext = '?'\nkind = 'slider'\nmin = -10\nmax = 10\nlabels = ['a', 'b']\nstep = 5";
    let mut hall = Hall::new(&format!("{ROUNDS}{slider}"), 1, None);
    attend(&mut hall, "ann", &[choice(7), choice(15)]);
    assert_eq!(Tables::of(hall.folder.path()).select("answers", "answer", ""), ["5"]);
}

#[test]
fn a_rule_that_could_not_work_is_refused() {
    for (questions, cause) in [
        (format!("{AGE}ask_if = {{ plays = 'yes' }}\n{PLAYS}"), "earlier question"),
        (format!("{PLAYS}{AGE}ask_if = {{ plays = 'Yess' }}"), "did you mean `yes`"),
        (format!("{PLAYS}eligible = {{ min = 1 }}"), "list the choices"),
        (format!("{AGE}eligible = {{ min = 0 }}"), "holds for every answer"),
        (format!("{AGE}required = false\neligible = [1]"), "needs an answer from everyone"),
        (format!("{AGE}eligible = [1]").replace("background", "closing"), "only for a [[background]]"),
        (format!("{PLAYS}tries = 2"), "`expect`"),
        (format!("{AGE}labels = ['a', 'b']\nstep = 5").replace("number", "slider"), "in equal steps"),
    ] {
        let problem = parse(&format!("{ROUNDS}{questions}")).map(drop).unwrap_err().to_string();
        assert!(problem.contains(cause), "{questions}\n{problem}");
    }
}
