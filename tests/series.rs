//! Many sessions at one address: the waiting room in virtual time, and `serve --sessions` as a real process.

pub mod hall;
pub mod lab {
    pub mod http;
    pub mod process;
    pub mod script;
    pub mod tables;
}

use hall::{Hall, PAGES, Visitor, visitor};
use lab::http::request;
use lab::process::{CODE, Process, serve, snapback};
use lab::tables::Tables;
use snapback_shared::client::{Failure, Standing};
use snapback_shared::protocol::greeting::{PlayerKind, Refusal};
use snapback_shared::protocol::layout::Exit;
use snapback_shared::settings::Settings;
use snapback_shared::time::SECOND;
use tempfile::TempDir;

const ROUNDS: &str =
    "[defaults]\nlevel = 'scrapyard'\nduration_s = 3\ncountdown_s = 1\n[factors]\nlatency_ms = [20, 150]\n";

fn exit(who: &Visitor) -> Option<Exit> {
    who.seen.borrow().farewell.as_ref().map(|it| it.0)
}

/// Has someone arrive over a real network of this round trip and loss.
fn arrive_over(hall: &mut Hall, who: &Visitor, latency_ms: u32, loss_pct: &str) {
    let (mut link, now) = (Settings { latency_ms, ..Settings::default() }, hall.lab.now);
    link.set("loss_pct", loss_pct).unwrap();
    let desk = hall.arrive(who);
    desk.up.condition(now, &link, None, 1);
    desk.down.condition(now, &link, None, 2);
}

#[test]
fn a_dropout_releases_their_partner_and_touches_no_other_session() {
    let mut hall = Hall::new(&format!("{PAGES}{ROUNDS}"), 2, None);
    let people = ["ann", "bob", "cem", "dee"].map(|id| visitor(id.as_bytes()[0].into(), id));
    for who in &people {
        hall.arrive(who);
        hall.run(1, |_| false);
    }
    hall.switch_off(1);
    hall.run(19, |_| false);
    assert_eq!(people.each_ref().map(exit), [None, None, Some(Exit::Finished), Some(Exit::Finished)]);
    hall.arrive(&visitor(9, "CEM"));
    hall.run(60, |_| exit(&people[0]).is_some());
    assert_eq!(hall.lab.desks[4].client.standing(), &Standing::Failed(Failure::Refused(Refusal::Taken)));
    assert_eq!(people[0].seen.borrow().farewell, Some((Exit::Released, Some("released".into()))));
    let stored = |record: &snapback_study::record::Reader| {
        (record.finished, record.answers.len(), record.attempts.iter().filter(|it| it.analysed()).count())
    };
    assert_eq!(hall.records().iter().map(stored).collect::<Vec<_>>(), [(true, 1, 0), (true, 2, 2)]);
}

#[test]
fn someone_who_waits_sees_so_and_gets_a_bot_that_is_marked() {
    let (mut hall, ann) = (Hall::new(&format!("{PAGES}{ROUNDS}"), 1, Some(10 * SECOND)), visitor(1, "ann"));
    hall.arrive(&ann);
    hall.run(9, |_| false);
    assert!(ann.seen.borrow().is_queueing && hall.records().is_empty());
    hall.run(60, |_| exit(&ann).is_some());
    let kinds: Vec<_> = hall.records()[0].participants.iter().map(|it| it.person.kind).collect();
    assert_eq!((exit(&ann), kinds), (Some(Exit::Finished), vec![PlayerKind::Human, PlayerKind::Bot]));
}

#[test]
fn screening_lets_in_only_those_within_every_limit_and_stores_nothing_of_the_others() {
    let limits = "[screening]\nmax_rtt_ms = 80\nmax_loss_pct = 5\nmin_fps = 40\n";
    let mut hall = Hall::new(&format!("players = 1\n{PAGES}{ROUNDS}{limits}"), 4, None);
    let cases = [("fit", 70, "1", 50), ("far", 90, "0", 60), ("lossy", 10, "12", 60), ("slow", 10, "0", 30)];
    let people = cases.map(|(id, latency_ms, loss_pct, fps)| {
        let who = Visitor { frame: SECOND / fps, ..visitor(hall.lab.desks.len() as u128 + 1, id) };
        arrive_over(&mut hall, &who, latency_ms, loss_pct);
        who
    });
    hall.run(40, |_| false);
    let out = Some(Exit::ScreenedOut);
    assert_eq!(
        (people.each_ref().map(exit), hall.records().len()),
        ([Some(Exit::Finished), out, out, out], 1)
    );
}

#[test]
fn a_total_latency_tops_each_real_round_trip_up_and_cannot_shorten_one() {
    let rounds = ROUNDS.replace("duration_s", "latency_is_total = true\nduration_s");
    let mut hall = Hall::new(&format!("{PAGES}{rounds}"), 1, None);
    arrive_over(&mut hall, &visitor(1, "near"), 10, "0");
    arrive_over(&mut hall, &visitor(2, "far"), 90, "0");
    hall.run(60, |hall| hall.lab.session().over());
    let record = &hall.records()[0];
    for (attempt, expected) in record.attempts.iter().zip([[20.0, 90.0], [150.0, 150.0]]) {
        for ((seat, total), real) in attempt.seats.iter().zip(expected).zip([10.0, 90.0]) {
            let found = (seat.measures.rtt_ms_p50.unwrap(), seat.measures.real_rtt_ms.unwrap());
            assert!(
                (found.0 - total).abs() < 1.0 && (found.1 - real).abs() < 1.0,
                "{found:?}, not {total} and {real}"
            );
        }
    }
    assert_eq!(record.attempts.len(), 2);
}

#[test]
fn the_same_command_resumes_every_session_after_a_kill_and_the_console_lists_them() {
    let folder = TempDir::new().unwrap();
    let (plan, out) = (folder.path().join("plan.toml"), folder.path().join("data"));
    std::fs::write(&plan, format!("order = 'latin'\n{ROUNDS}")).unwrap();
    let start =
        |flags: &str| serve(plan.to_str().unwrap(), &out, &format!("--sessions 2 --session class {flags}"));
    let mut server = start("--bot-after-s 2");
    let address = server.after("address: ");
    let mut bots = Process::start(&mut snapback(&format!("bot {address} --code {CODE} --count 3")));
    server.after("class-002: round 1 of 2 starts");
    server.kill();
    let mut server = start(&format!("--listen {address} --console 127.0.0.1:0"));
    let console = server.after("console: http://");
    let (host, query) = console.split_once('/').unwrap();
    server.after("class-002: round");
    let get = |path: &str, more: &str| request(host, &format!("GET {path}{query}{more}"), "").body;
    assert!(["class-001", "class-002", "Waiting room"].iter().all(|words| get("/", "").contains(words)));
    assert!(get("/", "&session=2").contains("class-002") && !get("/", "&session=2").contains("class-001"));
    server.succeeds();
    bots.succeeds();
    let tables = Tables::of(&out);
    assert_eq!(tables.select("sessions", "session complete", ""), ["class-001|true", "class-002|true"]);
    let rows: Vec<_> = snapback_study::record::survey(&out).unwrap().iter().map(|it| it.header.row).collect();
    assert_eq!(rows, [Some(1), Some(2)]);
    let mut again = start("");
    again.after("finished already");
    again.succeeds();
    start("--bots 2").fails_saying(&["leaves no seat"]);
}
