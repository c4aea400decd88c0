//! Many sessions at one address: the waiting room in virtual time, and `serve --sessions` as a real process.

use std::net::UdpSocket;
use std::sync::mpsc;

use snapback::serving::Crew;
use snapback_lab::virtual_time;
use snapback_server::{Ending, Host, Options, Order, Pairing, RunningHost};
use snapback_shared::client::{Failure, Standing};
use snapback_shared::protocol::greeting::{PlayerKind, Refusal};
use snapback_shared::protocol::step::Exit;
use snapback_shared::time::{Micros, SECOND};
use snapback_study::entries::Entry;
use tempfile::TempDir;

use crate::support::hall::{Hall, PAGES, Visitor, connect_over, visitor};
use crate::support::http::request;
use crate::support::process::{CODE, PATIENCE, Process, serve, snapback};
use crate::support::tables::Tables;

const ROUNDS: &str =
    "[defaults]\nlevel = 'scrapyard'\nduration_s = 3\ncountdown_s = 1\n[factors]\nlatency_ms = [20, 150]\n";

#[test]
fn a_dropout_releases_their_partner_and_touches_no_other_session() {
    let mut hall = Hall::new(&format!("{PAGES}{ROUNDS}"), 2, None);
    let people = ["ann", "bob", "cem", "dee"].map(|id| visitor(id.as_bytes()[0].into(), id));
    for pair in people.chunks(2) {
        pair.iter().for_each(|who| _ = hall.arrive(who));
        hall.run(1, |_| false);
    }
    hall.switch_off(1);
    hall.run(19, |_| false);
    assert_eq!(
        people.each_ref().map(Visitor::exit),
        [None, None, Some(Exit::Finished), Some(Exit::Finished)]
    );
    let (again, late) = (visitor(9, "CEM"), visitor(11, "eve"));
    [&again, &late, &visitor(13, "ANN")].into_iter().for_each(|who| _ = hall.arrive(who));
    hall.run(60, |_| people[0].exit().is_some());
    assert_eq!([again.exit(), late.exit()], [Some(Exit::Finished), None]);
    assert!(late.seen.borrow().is_queueing(), "the session that ended early is to be replaced");
    assert_eq!(hall.lab.desks[6].client.standing(), &Standing::Failed(Failure::Refused(Refusal::InUse)));
    let endings = Tables::of(hall.folder.path()).select("participants", "ending", "");
    assert_eq!(endings, ["released", "dismissed", "finished", "finished"]);
    assert_eq!(people[0].seen.borrow().farewell, Some((Exit::Released, Some("released".into()))));
    let stored = |record: &snapback_records::Reader| {
        (record.finished, record.answers.len(), record.attempts.iter().filter(|it| it.analysed()).count())
    };
    assert_eq!(hall.records().iter().map(stored).collect::<Vec<_>>(), [(true, 1, 0), (true, 2, 2)]);
}

#[test]
fn a_seat_that_is_left_before_any_round_goes_to_the_queue_and_a_restart_loses_no_code() {
    let mut hall = Hall::new(&format!("{PAGES}{ROUNDS}"), 2, None);
    let people = ["ann", "bob", "cem"].map(|id| visitor(id.as_bytes()[0].into(), id));
    people[..2].iter().for_each(|who| _ = hall.arrive(who));
    hall.run(5, |hall| !hall.records().is_empty());
    hall.switch_off(1);
    hall.arrive(&people[2]);
    hall.run(60, |_| false);
    assert_eq!(people.each_ref().map(Visitor::exit), [Some(Exit::Finished), None, Some(Exit::Finished)]);
    hall.crash(SECOND);
    let back = [visitor(1, "Ann"), visitor(2, "bob")];
    back.iter().for_each(|who| _ = hall.arrive(who));
    hall.run(10, |_| false);
    assert_eq!(
        (back.each_ref().map(Visitor::exit), hall.records().len()),
        ([Some(Exit::Finished), Some(Exit::Dismissed)], 1)
    );
}

#[test]
fn someone_who_waits_sees_so_and_gets_a_bot_that_is_marked() {
    let (mut hall, ann) = (Hall::new(&format!("{PAGES}{ROUNDS}"), 1, Some(10 * SECOND)), visitor(1, "ann"));
    hall.arrive(&ann);
    hall.run(9, |_| false);
    assert!(ann.seen.borrow().is_queueing() && hall.records().is_empty());
    hall.run(60, |_| ann.exit().is_some());
    let kinds: Vec<_> = hall.records()[0].participants.iter().map(|it| it.person.kind).collect();
    assert_eq!((ann.exit(), kinds), (Some(Exit::Finished), vec![PlayerKind::Human, PlayerKind::Bot]));
}

#[test]
fn screening_lets_in_only_those_within_every_limit_and_seats_none_of_the_others() {
    let limits = "[screening]\nmax_rtt_ms = 80\nmax_loss_pct = 5\nmin_fps = 40\n";
    let mut hall = Hall::new(&format!("players = 1\n{PAGES}{ROUNDS}{limits}"), 4, None);
    let cases = [("fit", 70, "1", 50), ("far", 90, "0", 60), ("lossy", 10, "12", 60), ("slow", 10, "0", 30)];
    let people = cases.map(|(id, latency_ms, loss_pct, fps)| {
        let who = Visitor { frame: SECOND / fps, ..visitor(hall.lab.desks.len() as u128 + 1, id) };
        hall.arrive_over(&who, latency_ms, loss_pct);
        who
    });
    hall.run(40, |_| false);
    let out = Some(Exit::ScreenedOut);
    assert_eq!(
        (people.each_ref().map(Visitor::exit), hall.records().len()),
        ([Some(Exit::Finished), out, out, out], 1)
    );
}

/// Total latencies of 100 and 150 ms, after a practice round with none. The check of the manipulation allows 10 ms more.
const TOTALS: &str = "[defaults]\nlevel = 'scrapyard'\nduration_s = 3\ncountdown_s = 1\nlatency_is_total = true\n\
    [factors]\nlatency_ms = [100, 150]\n[[practice]]\nlatency_ms = 0\n";

#[test]
fn a_total_latency_tops_each_real_round_trip_up_and_cannot_shorten_one() {
    let mut hall = Hall::new(&format!("{PAGES}{TOTALS}"), 1, None);
    hall.arrive_over(&visitor(1, "near"), 10, "0");
    hall.arrive_over(&visitor(2, "far"), 108, "0");
    hall.run(60, |hall| hall.lab.host().over());
    let record = &hall.records()[0];
    for (attempt, expected) in record.attempts.iter().zip([[10.0, 108.0], [100.0, 108.0], [150.0, 150.0]]) {
        for ((seat, total), real) in attempt.seats.iter().zip(expected).zip([10.0, 108.0]) {
            let found = (seat.measures.rtt_ms_p50.unwrap(), seat.measures.real_rtt_ms.unwrap());
            assert!(
                (found.0 - total).abs() < 1.0 && (found.1 - real).abs() < 1.0,
                "{found:?}, not {total} and {real}"
            );
        }
    }
    assert_eq!(record.attempts.len(), 3);
}

#[test]
fn a_total_latency_holds_though_the_real_round_trip_is_not_what_it_was_before_the_round() {
    for (before_ms, during_ms) in [(70, 62), (40, 62)] {
        let mut hall = Hall::new(&format!("players = 1\n{PAGES}{TOTALS}"), 1, None);
        let ann = visitor(1, "ann");
        hall.arrive_over(&ann, before_ms, "0");
        hall.run(60, |_| ann.seen.borrow().rounds.len() == 2);
        connect_over(&mut hall.lab.desks[0], hall.lab.now, during_ms, "0");
        hall.run(60, |hall| hall.lab.host().over());
        for (attempt, total_ms) in hall.records()[0].attempts[1..].iter().zip([100.0, 150.0]) {
            let measures = &attempt.seats[0].measures;
            let found = (measures.rtt_ms_p50.unwrap(), measures.real_rtt_ms.unwrap());
            assert!((found.0 - total_ms).abs() < 1.0 && (found.1 - 62.0).abs() < 1.0, "{found:?}");
        }
    }
}

#[test]
fn a_path_too_long_for_the_lowest_total_is_screened_out_whatever_the_screening_allows() {
    for limits in ["", "[screening]\nmax_rtt_ms = 500", "[screening]\nmin_fps = 40"] {
        let mut hall = Hall::new(&format!("players = 1\n{PAGES}{TOTALS}{limits}"), 2, None);
        let people = [visitor(1, "within"), visitor(2, "beyond")];
        hall.arrive_over(&people[0], 108, "0");
        hall.arrive_over(&people[1], 112, "0");
        hall.run(60, |_| false);
        assert_eq!(
            people.each_ref().map(Visitor::exit),
            [Some(Exit::Finished), Some(Exit::ScreenedOut)],
            "{limits}"
        );
        assert_eq!(hall.records().len(), 1);
    }
}

#[test]
fn a_single_session_turns_away_a_path_too_long_for_its_seat_and_gives_the_seat_to_the_next() {
    let totals = TOTALS.replace("[factors]", "p2.latency_is_total = false\n[factors]");
    let mut lab = OneSession::of(&format!("{PAGES}{totals}"));
    let people = [visitor(1, "beyond"), visitor(2, "within"), visitor(3, "added")];
    for (who, latency_ms) in people.iter().zip([112, 108, 300]) {
        lab.arrive(who, latency_ms);
        lab.wait_s(10);
    }
    lab.wait_s(120);
    assert_eq!(
        people.each_ref().map(Visitor::exit),
        [Exit::ScreenedOut, Exit::Finished, Exit::Finished].map(Some)
    );
    assert_eq!(lab.joined(), [("within", 0), ("added", 1)]);
}

/// A lab's one session, and what it has stored so far.
struct OneSession(virtual_time::Lab, Vec<Entry>);

impl OneSession {
    fn of(text: &str) -> Self {
        Self(virtual_time::Lab::of_bots(&Hall::new(text, 1, None).plan, 1, Vec::new()), Vec::new())
    }

    fn arrive(&mut self, who: &Visitor, latency_ms: u32) {
        let now = self.0.now;
        connect_over(self.0.add(who.identity.clone(), Box::new(who.clone())), now, latency_ms, "0");
    }

    fn wait_s(&mut self, seconds: Micros) {
        let end = self.0.now + seconds * SECOND;
        self.1.extend(self.0.collect_until(|lab| lab.now > end));
        // People see their last page a frame after the session is over.
        while self.0.now <= end {
            self.0.step();
        }
    }

    fn joined(&self) -> Vec<(&str, usize)> {
        let joined = self.1.iter().filter_map(|entry| match entry {
            Entry::Joined(person, _) => Some((&*person.id, person.seat)),
            _ => None,
        });
        joined.collect()
    }
}

#[test]
fn a_single_session_has_the_plans_screening_and_keeps_the_seat_meanwhile() {
    let mut lab =
        OneSession::of(&format!("players = 1\n{PAGES}{ROUNDS}[screening]\nmax_rtt_ms = 80\nmin_fps = 40"));
    let people = [visitor(1, "far"), Visitor { frame: SECOND / 20, ..visitor(2, "slow") }, visitor(3, "fit")];
    for (who, latency_ms) in people.iter().zip([120, 10, 60]) {
        lab.arrive(who, latency_ms);
        lab.wait_s(3);
        assert_eq!(lab.0.status().seats[0].step, "having their connection checked");
        lab.arrive(&visitor(who.identity.token + 10, "late"), 0);
        lab.wait_s(1);
        assert_eq!(
            *lab.0.desks.pop().unwrap().client.standing(),
            Standing::Failed(Failure::Refused(Refusal::Full))
        );
        lab.wait_s(4);
    }
    lab.wait_s(60);
    assert_eq!(
        people.each_ref().map(Visitor::exit),
        [Exit::ScreenedOut, Exit::ScreenedOut, Exit::Finished].map(Some)
    );
    assert_eq!(lab.joined(), [("fit", 0)]);
    let alerts = lab.0.status().alerts;
    assert!(
        alerts.len() == 2 && alerts[0].contains("round trip 120 ms") && alerts[1].contains("20 frames"),
        "{alerts:?}"
    );
}

#[test]
fn a_seat_can_be_freed_of_someone_who_has_not_yet_consented() {
    let mut lab = OneSession::of(&format!("players = 1\n{PAGES}{ROUNDS}"));
    let (ann, bob) = (visitor(2, "ann"), visitor(4, "bob"));
    // With her page hidden, she answers nothing.
    ann.hidden.set(true);
    lab.arrive(&ann, 0);
    lab.wait_s(3600);
    let seat = lab.0.status().seats.remove(0);
    assert_eq!(
        (&*seat.step, seat.participant, seat.connected, seat.can_free),
        ("reading the consent text", None, true, true)
    );
    lab.0.order(Order::FreeSeat { seat: 1 }).unwrap();
    ann.hidden.set(false);
    lab.arrive(&bob, 0);
    lab.wait_s(60);
    assert_eq!([ann.exit(), bob.exit()], [Some(Exit::Dismissed), Some(Exit::Finished)]);
    assert_eq!(lab.joined(), [("bob", 0)]);
}

#[test]
fn a_series_makes_no_file_until_a_session_has_its_people() {
    let mut hall = Hall::new(&format!("{PAGES}{ROUNDS}"), 2, None);
    let files =
        |hall: &Hall| snapback_records::Index::of_folder(hall.folder.path()).unwrap().sessions().len();
    for (token, id, expected) in [(1, "ann", 0), (2, "bob", 1), (3, "cem", 1), (4, "dee", 2)] {
        hall.arrive(&visitor(token, id));
        hall.run(3, |_| false);
        assert_eq!(files(&hall), expected, "after {id}");
    }
}

#[test]
fn a_series_gives_no_name_twice_though_a_file_is_moved_away() {
    let mut hall = Hall::new(&format!("{PAGES}{ROUNDS}"), 2, None);
    let files = |hall: &Hall| {
        let index = snapback_records::Index::of_folder(hall.folder.path()).unwrap();
        index.sessions().iter().map(|it| (it.header.name.clone(), it.path.clone())).collect::<Vec<_>>()
    };
    for (token, id) in [(1, "ann"), (2, "bob")] {
        hall.arrive(&visitor(token, id));
    }
    hall.run(2, |_| false);
    hall.crash(SECOND);
    hall.run(120, |_| false);
    let (first, path) = files(&hall).remove(0);
    std::fs::remove_file(path).unwrap();
    for (token, id) in [(3, "cem"), (4, "dee")] {
        hall.arrive(&visitor(token, id));
    }
    hall.run(3, |_| false);
    let names: Vec<String> = files(&hall).into_iter().map(|(name, _)| name).collect();
    assert_eq!(names, [first.replace("001", "002")]);
}

#[test]
fn a_hidden_tab_interrupts_a_round_and_holds_the_next_but_is_not_screened_out() {
    let mut hall = Hall::new(&format!("players = 1\n{PAGES}{ROUNDS}[screening]\nmin_fps = 40\n"), 1, None);
    let ann = visitor(1, "ann");
    hall.arrive(&ann);
    for rounds_seen in [0, 1] {
        hall.run(30, |hall| ann.seen.borrow().rounds.len() == rounds_seen && hall.lab.now > SECOND / 2);
        ann.hidden.set(true);
        hall.run(30, |_| false);
        assert_eq!(hall.records().iter().flat_map(|it| &it.attempts).count(), rounds_seen);
        ann.hidden.set(false);
    }
    hall.run(60, |_| ann.exit().is_some());
    let outcomes = Tables::of(hall.folder.path()).select("rounds", "round outcome", "");
    assert_eq!(outcomes, ["1|interrupted", "1|time_up", "2|time_up"]);
}

#[test]
fn browsers_are_told_from_the_native_game_and_a_mixed_pair_is_in_one_group() {
    let (mut hall, ann) = (Hall::new(&format!("{PAGES}{ROUNDS}"), 2, None), visitor(1, "5f8a1c"));
    hall.arrive(&ann);
    hall.arrive(&visitor(2, "bob"));
    hall.run(60, |_| false);
    let (data, out) = (hall.folder.path().to_owned(), TempDir::new().unwrap());
    let tables = Tables::of(&data);
    assert_eq!(tables.select("rounds", "participant client", "round=2"), ["5f8a1c|browser", "bob|native"]);
    assert_eq!(tables.select("participants", "client", ""), ["browser", "native"]);
    let written = |command: &str, file: &str| {
        let to = out.path().join(command.replace(' ', ""));
        Process::start(snapback(command).arg(&data).arg("--to").arg(&to)).succeeds();
        std::fs::read_to_string(to.join(file)).unwrap()
    };
    let apart = written("report", "index.html");
    assert!(!apart.contains("falls into") && apart.contains("pairs of people, partly in a browser"));
    assert!(!written("report --pool", "index.html").contains("partly in a browser"));
    let public = written("export --public", "data/description-participants_data.csv");
    assert!(public.contains("browser") && !public.contains("5f8a1c"));

    // A reload of the last page shows it again.
    ann.seen.borrow_mut().farewell = None;
    hall.arrive(&ann);
    hall.run(10, |_| false);
    assert_eq!((ann.exit(), hall.records().len()), (Some(Exit::Finished), 1));
}

#[test]
fn a_session_plays_to_its_end_while_the_disk_of_another_never_answers() {
    let plan = Hall::new("players = 1\nround = [{ duration_s = 1, countdown_s = 0 }]", 2, None).plan;
    let host = Host::new(plan.clone(), Options::STUDY, virtual_time::CODE.into(), Some(Pairing::of(2)));
    let host = RunningHost::start(UdpSocket::bind("127.0.0.1:0").unwrap(), host).unwrap();
    let seat_bot = |index: usize| {
        let identity = virtual_time::identity(index, PlayerKind::Bot);
        let crew = Crew::start(host.address().unwrap(), vec![identity], 1);
        let header = virtual_time::header(&plan, index as u64 + 1, None);
        let begin = |host: &mut Host, now| host.begin(now, header.clone(), host.next_session(now)?);
        let number = (0..900).find_map(|_| {
            std::thread::sleep(PATIENCE / 900);
            host.with(begin)
        });
        (crew, host.session(number.unwrap()))
    };
    let ((is_stuck, has_stuck), (let_go, is_let_go)) = (mpsc::channel(), mpsc::channel::<()>());
    let (_first, stuck) = seat_bot(0);
    let watched = host.clone();
    std::thread::spawn(move || {
        std::thread::sleep(PATIENCE);
        watched.with(Host::stop);
    });
    let writer = std::thread::spawn(move || {
        let mut store = |entries: &[Entry]| {
            if !entries.is_empty() && is_stuck.send(()).is_ok() {
                _ = is_let_go.recv();
            }
            Ok(())
        };
        stuck.run(&mut store, &|_| {})
    });
    has_stuck.recv_timeout(PATIENCE).unwrap();
    let (_second, free) = seat_bot(1);
    assert_eq!(free.run(&mut |_| Ok(()), &|_| {}), Ending::Finished);
    assert!(host.with(|host, _| host.session(0).progress().attempts.is_empty()));
    drop(let_go);
    assert_eq!(writer.join().unwrap(), Ending::Finished);
}

#[test]
#[cfg(not(feature = "web"))]
fn without_the_browser_client_web_says_how_to_get_it() {
    let folder = TempDir::new().unwrap();
    serve("classic", folder.path(), "--web 127.0.0.1:0")
        .fails_saying(&["rustup target add", "--features web"]);
}

#[test]
fn a_series_refuses_an_id_that_has_taken_part_in_its_folder_since_it_started() {
    let folder = TempDir::new().unwrap();
    let (plan, out) = (folder.path().join("plan.toml"), folder.path().join("data"));
    std::fs::write(&plan, format!("players = 1\n{ROUNDS}")).unwrap();
    let start = |flags: &str| serve(plan.to_str().unwrap(), &out, flags);
    let bot = |address: String, id: &str| {
        Process::start(&mut snapback(&format!("bot {address} --code {CODE} --participant {id}")))
    };
    let mut series = start("--sessions 2 --session class");
    let address = series.after("address: ");
    let mut lab = start("--session lab");
    bot(lab.after("address: "), "ann").succeeds();
    lab.succeeds();
    bot(address, "ANN").fails_saying(&["has already taken part"]);
    series.kill();
    assert_eq!(Tables::of(&out).select("participants", "session participant", ""), ["lab|ann"]);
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
    let mut server = start(&format!("--listen {address} --console 127.0.0.1:0 --exit-when-done"));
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
    let rows: Vec<_> = snapback_records::gather(std::slice::from_ref(&out))
        .unwrap()
        .iter()
        .map(|it| it.header.row)
        .collect();
    assert_eq!(rows, [Some(1), Some(2)]);
    // Its link goes on working when more sessions are added, though no command names the code.
    let more = "serve --sessions 3 --session class --listen 127.0.0.1:0 --console 127.0.0.1:0 --out";
    let mut server = Process::start(snapback(more).arg(&out).arg(&plan));
    assert_eq!(server.after("code: "), CODE);
    start("").fails_saying(&["another server is running the series class"]);
    let console = server.after("console: http://");
    let (host, query) = console.split_once('/').unwrap();
    let page = request(host, &format!("GET /{query}"), "").body;
    assert!(page.contains("2 of 3 complete, 0 running") && page.contains("class-001"), "{page}");
    server.kill();
    let mut again = start("");
    again.after("finished already");
    again.succeeds();
    start("--bots 2").fails_saying(&["leaves no seat"]);
}
