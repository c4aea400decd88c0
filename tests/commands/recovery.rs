//! Real servers and participants over loopback, killed without warning.

use std::cell::Cell;
use std::net::UdpSocket;
use std::process::Command;
use std::time::Duration;

use snapback_shared::client::remote::Remote;
use tempfile::TempDir;

use crate::support::hall::person;
use crate::support::process::{CODE, Process, serve};
use crate::support::script::{PLAN, Script};
use crate::support::tables::Tables;

const ROLE: &str = "SNAPBACK_TEST_PARTICIPANT";
const PAIR: [&str; 2] = ["ann", "bob"];

/// Prints each step that it is shown. A line on its input names the next step to dawdle at.
#[test]
#[ignore = "no test of its own: the others start it, to have a participant that they can kill"]
fn participant_process() {
    let Ok(role) = std::env::var(ROLE) else { return };
    let [server, name, token, dawdles_at] = role.split(',').collect::<Vec<_>>()[..] else { panic!("{role}") };
    let identity = person(CODE, token.parse().unwrap(), name);
    let (script, told) = (Script::new(name, Some(dawdles_at)), Cell::new(0));
    let prompted = script.clone();
    std::thread::spawn(move || {
        std::io::stdin().lines().map_while(Result::ok).for_each(|next| prompted.go_on(Some(&next)));
        // The test has died.
        std::process::exit(2);
    });
    let tell = || {
        let steps = &script.diary().steps;
        steps[told.replace(steps.len())..].iter().for_each(|step| println!("at {step}"));
        false
    };
    Remote::join(server.parse().unwrap(), identity).unwrap().play(&mut script.clone(), &tell).unwrap();
}

/// A session named `s`, with ann and bob in it.
struct Room {
    server: Process,
    ann: Process,
    bob: Process,
    address: String,
    folder: TempDir,
}

fn participant(address: &str, name: &str, token: u128, dawdles_at: &str) -> Process {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["recovery::participant_process", "--exact", "--ignored", "--nocapture"]);
    Process::start(command.env(ROLE, format!("{address},{name},{token},{dawdles_at}")))
}

impl Room {
    /// The session, once ann has come to a step. Her token is 1.
    fn with_ann_at(step: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let mut server = serve(PLAN, folder.path(), "--session s");
        let address = server.after("address: ");
        let (mut ann, bob) = (participant(&address, "ann", 1, step), participant(&address, "bob", 2, ""));
        ann.after(&format!("at {step}"));
        Self { server, ann, bob, address, folder }
    }

    fn ann_plays(&mut self, dawdling_next_at: &str) {
        self.ann.tell(dawdling_next_at);
        self.ann.after("at in play");
    }

    fn kill_ann_and_bring_her_back(self, token: u128, dawdles_at: &str) -> Self {
        self.ann.kill();
        Self { ann: participant(&self.address, "ann", token, dawdles_at), ..self }
    }

    fn kill_the_server_and_resume(self) -> Self {
        self.server.kill();
        // Wine frees the port a moment after the process has gone.
        let is_taken = |_: &u32| UdpSocket::bind(&self.address).is_err();
        (0..200).take_while(is_taken).for_each(|_| std::thread::sleep(Duration::from_millis(10)));
        let mut server = serve(PLAN, self.folder.path(), &format!("--session s --listen {}", self.address));
        server.after("session s is resumed");
        Self { server, ..self }
    }

    /// Sees the session to its end, with nothing lost or doubled, and returns the rounds that were interrupted.
    fn finish(mut self) -> Vec<String> {
        self.ann.tell("");
        self.server.succeeds();
        self.ann.succeeds();
        self.bob.succeeds();
        let tables = Tables::of(self.folder.path());
        tables.assert_whole(PAIR);
        assert_eq!(tables.select("rounds", "round", "participant=ann outcome=time_up"), ["1", "2", "3"]);
        tables.select("rounds", "round", "participant=ann outcome=interrupted analysed=false")
    }
}

#[test]
fn a_client_killed_in_a_round_and_in_a_survey_loses_nothing() {
    let mut room = Room::with_ann_at("round 1");
    room.ann_plays("");
    // On the same computer, which has her token.
    room = room.kill_ann_and_bring_her_back(1, "comment");
    room.ann.after("at comment");
    // On another, with the join code and her id.
    room = room.kill_ann_and_bring_her_back(3, "");
    assert_eq!(room.ann.after("at "), "comment");
    assert!(room.finish().contains(&"2".into()));
}

#[test]
fn a_server_killed_in_a_round_resumes_and_its_clients_come_back_by_themselves() {
    let mut room = Room::with_ann_at("round 2");
    room.ann_plays("");
    assert!(room.kill_the_server_and_resume().finish().contains(&"3".into()));
}

#[test]
fn a_server_killed_in_a_survey_has_every_answer_once() {
    let mut room = Room::with_ann_at("comment");
    // Her answer races the kill.
    room.ann.tell("wish");
    room = room.kill_the_server_and_resume();
    room.ann.after("at wish");
    room.kill_the_server_and_resume().finish();
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_all_that_was_played() {
    let mut room = Room::with_ann_at("round 2");
    room.ann_plays("");
    room.server.interrupt();
    room.server.fails_saying(&["all that was played is kept", "--session s"]);
    let tables = Tables::of(room.folder.path());
    assert_eq!(tables.select("rounds", "round", "participant=ann analysed=true"), ["2"]);
    let cut_short = tables.select("rounds", "played_s", "participant=ann round=3 outcome=interrupted");
    assert!(cut_short.last().unwrap().parse::<f64>().is_ok(), "what was measured of it is kept too");
    room.kill_the_server_and_resume().finish();
}

#[test]
fn an_unfinished_session_has_one_writer_is_listed_and_resumes_only_with_its_own_plan() {
    let Room { server, folder, .. } = Room::with_ann_at("tutorial");
    let again = |flags| serve(PLAN, folder.path(), flags);
    again("--session s").fails_saying(&["in use by another server"]);
    server.kill();
    let before = std::fs::read(folder.path().join("s.sqlite")).unwrap();
    again("--session s --set duration_s=3").fails_saying(&["another plan", "duration_s", "2", "3"]);
    again("--session s --players 1").fails_saying(&["another plan", "players"]);
    assert!(again("").after("session s is unfinished (0 of 3 rounds)").contains("--session s"));
    assert!(before == std::fs::read(folder.path().join("s.sqlite")).unwrap());
}

#[test]
fn a_finished_session_is_never_run_again() {
    let folder = TempDir::new().unwrap();
    let start = || serve(PLAN, folder.path(), "--session s --players 1 --bots 1 --set duration_s=1");
    start().succeeds();
    let before = std::fs::read(folder.path().join("s.sqlite")).unwrap();
    start().fails_saying(&["is finished", "another name"]);
    assert!(before == std::fs::read(folder.path().join("s.sqlite")).unwrap());
}
