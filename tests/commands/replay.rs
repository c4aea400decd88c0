//! Stored replays: verifying them with the real binary, and playing them back.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::{Connection, params};
use snapback_records::{Reader, gather};
use snapback_shared::client::playback::{Playback, Vantage};
use snapback_shared::client::view::View;
use snapback_shared::content::Content;
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::UNITS;
use snapback_shared::protocol::compress;
use snapback_shared::protocol::replay::{Recorder, Replay, Still};
use snapback_shared::time::Tick;
use tempfile::TempDir;

use crate::support::process::snapback;
use crate::support::replays::FirstDifference;

/// Two short rounds of a pair, with fix-ups aplenty.
const TWO_ROUNDS: &str = "players = 2
[defaults]
duration_s = 10
latency_ms = 400
snap_px = 48
[factors]
prediction = ['snap', 'off']";

const TRACK: &str = "[track.walk]\nlevel = 'tutorial'\ninputs = 'R30 .30'";

#[derive(Debug, PartialEq)]
struct Ran {
    succeeded: bool,
    printed: String,
}

/// Runs the binary with no display.
fn run_headless(folder: &Path, words: &str) -> Ran {
    let output = snapback(words).current_dir(folder).env_remove("DISPLAY").output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert!(!printed.contains("panicked"), "{printed}");
    Ran { succeeded: output.status.success(), printed }
}

/// A study of one simulated session.
struct SimulatedStudy {
    folder: TempDir,
    file: PathBuf,
    session: String,
}

impl SimulatedStudy {
    fn simulate(plan: &str, flags: &str) -> Self {
        let folder = TempDir::new().unwrap();
        std::fs::create_dir(folder.path().join("content")).unwrap();
        std::fs::write(folder.path().join("content/tracks.toml"), TRACK).unwrap();
        std::fs::write(folder.path().join("plan.toml"), format!("name = 'test'\n{plan}")).unwrap();
        let Ran { succeeded, printed } =
            run_headless(folder.path(), &format!("simulate plan.toml --out . --sessions 1 {flags}"));
        assert!(succeeded, "{printed}");
        let session = gather(&[folder.path().into()]).unwrap().remove(0);
        Self { folder, file: session.path, session: session.label }
    }

    fn replay(&self, flags: &str) -> Ran {
        run_headless(self.folder.path(), &format!("replay . --session {} {flags}", self.session))
    }

    fn fails(&self, flags: &str, words: &str) {
        let Ran { succeeded, printed } = self.replay(flags);
        assert!(!succeeded && printed.contains(words), "{printed}");
    }

    fn database(&self) -> Connection {
        Connection::open(&self.file).unwrap()
    }

    /// The record, the content, and the first round's replay.
    fn first_round(&self) -> (Reader, Arc<Content>, Vec<u8>) {
        let reader = Reader::open(&self.file).unwrap();
        let (content, bytes) = (reader.content().unwrap(), reader.replay(reader.attempts[0].id).unwrap());
        (reader, Arc::new(content), bytes.unwrap())
    }

    fn replace_first_replay(&self, stored: &[u8]) {
        let sql = "UPDATE replays SET data = ? WHERE seat = 0 AND attempt = (SELECT min(id) FROM attempts)";
        assert_eq!(self.database().execute(sql, params![stored]), Ok(1));
    }
}

#[test]
fn every_round_of_an_untouched_session_matches() {
    let Ran { succeeded, printed } = SimulatedStudy::simulate(TWO_ROUNDS, "--replays").replay("--verify");
    let lines: Vec<_> = printed.lines().map(|line| line.split(',').next().unwrap()).collect();
    assert_eq!(lines, ["round 1: matches (600 ticks", "round 2: matches (600 ticks"]);
    assert!(succeeded);
}

#[test]
fn a_session_need_be_named_only_among_others() {
    let study = SimulatedStudy::simulate(TWO_ROUNDS, "--replays --set duration_s=1");
    let run = |words| run_headless(study.folder.path(), words);
    assert_eq!(run("replay . --verify"), study.replay("--verify"));
    assert!(run("simulate plan.toml --out . --sessions 2 --set duration_s=1").succeeded);
    let Ran { succeeded, printed } = run("replay .");
    assert!(!succeeded && printed.contains("--session") && printed.contains(&study.session), "{printed}");
    // The second was simulated without replays.
    let Ran { succeeded, printed } = run("replay . --verify");
    assert!(
        !succeeded && printed.contains("matches") && printed.contains("1 of 2 sessions were not"),
        "{printed}"
    );
}

#[test]
fn a_tampered_command_is_caught_at_its_tick() {
    let study = SimulatedStudy::simulate(TWO_ROUNDS, "--replays");
    let (_, content, bytes) = study.first_round();
    let replay = Replay::read(&bytes).unwrap();
    let mut world = replay.origin.world(content.clone()).unwrap();
    let (mut forged, mut tampered) = (Recorder::new(replay.origin.clone(), 10), None);
    // Everything is written down as it was, but that one hero who ran right is said to have run left.
    let copy = |still: &Still| {
        world.step(still.tick, &still.commands);
        let mut commands = still.commands.clone();
        let running = world.heroes[1].body.vel.x > 0 && commands[1].held.has(Buttons::RIGHT);
        if tampered.is_none() && world.played >= 100 && running {
            (commands[1].held, tampered) = (Buttons::LEFT, Some(world.played));
        }
        forged.push(&world, &commands, &still.rows);
    };
    replay.play(&content, copy).unwrap();
    study.replace_first_replay(&compress(&forged.finish()));
    study.fails("--verify", &format!("round 1: FAILED: first differs at tick {} (", tampered.unwrap()));
    assert!(study.replay("--verify --round 2").succeeded);
}

#[test]
fn a_final_checksum_that_differs_from_the_records_fails() {
    let study = SimulatedStudy::simulate(TWO_ROUNDS, "--replays");
    let sql =
        "UPDATE attempts SET checksum = (SELECT checksum FROM attempts WHERE round = 1) WHERE round = 2";
    study.database().execute(sql, []).unwrap();
    study.fails("--verify", "round 2: FAILED: the final checksum is");
}

#[test]
fn rounds_without_a_replay_are_named_and_verifying_nothing_fails() {
    let study = SimulatedStudy::simulate(TWO_ROUNDS, "");
    study.fails("--verify", "round 2: no replay (it was simulated without --replays");
    study.fails("", "there is nothing to watch");

    let study = SimulatedStudy::simulate(TWO_ROUNDS, "--replays");
    let killed = "DELETE FROM replays WHERE attempt = (SELECT id FROM attempts WHERE round = 2);
                  UPDATE attempts SET checksum = NULL, outcome = 'interrupted' WHERE round = 2";
    study.database().execute_batch(killed).unwrap();
    let Ran { succeeded, printed } = study.replay("--verify");
    assert!(succeeded && printed.contains("round 2: no replay (it never ended"), "{printed}");
    study.fails("--verify --round 2", "nothing was verified");
}

#[test]
fn an_unknown_session_round_or_attempt_gives_the_choices() {
    let study = SimulatedStudy::simulate(TWO_ROUNDS, "--replays");
    study.fails("--round 3", "no round 3; the choices are 1, 2");
    study.fails("--round 2 --attempt 2", "no attempt 2; the choices are 1");
    let Ran { succeeded, printed } = run_headless(study.folder.path(), "replay . --session other --verify");
    assert!(!succeeded && printed.contains(&format!("the choices are {}", study.session)), "{printed}");
}

#[test]
fn a_damaged_replay_gives_a_message_and_never_a_panic() {
    let study = SimulatedStudy::simulate(TWO_ROUNDS, "--replays");
    let (_, content, bytes) = study.first_round();
    for (stored, words) in
        [(compress(&bytes[..bytes.len() / 2]), "is damaged"), (vec![7; 99], "cannot be unpacked")]
    {
        study.replace_first_replay(&stored);
        study.fails("--verify", words);
        study.fails("--round 1", words);
    }
    let mut caught = 0;
    for trial in 0..200 {
        let mut flipped = bytes.clone();
        flipped[trial * bytes.len() / 200] ^= 1 << (trial % 8);
        let verdict = Replay::read(&flipped).map(|replay| replay.first_difference(&content));
        caught += usize::from(verdict != Ok(Ok(None)));
        if let Ok(mut playback) = Playback::new(&flipped, content.clone()) {
            for tick in (1..=playback.ticks()).step_by(20) {
                playback.view(tick, Vantage::Server, &mut View::default());
            }
        }
    }
    // A few bits, such as those of a setting of the link, decide nothing in the world.
    assert!(caught > 150, "{caught}");
}

#[test]
fn playback_shows_the_gap_and_the_fixups_that_the_server_measured() {
    let (reader, content, bytes) = SimulatedStudy::simulate(TWO_ROUNDS, "--replays").first_round();
    let (attempt, mut playback) = (&reader.attempts[0], Playback::new(&bytes, content).unwrap());
    for (seat, record) in attempt.seats.iter().enumerate() {
        playback.follow(seat, reader.view(attempt.id, seat).unwrap().as_deref()).unwrap();
        let (mut view, mut gaps) = (View::default(), Vec::new());
        for tick in 1..=playback.ticks() {
            let comparison = playback.view(tick, Vantage::Player, &mut view);
            let (server, (seen, behind)) = (comparison.server, comparison.seen.unwrap());
            assert_eq!((view.me.pos, view.ghost), (seen.pos, Some(server)));
            // Half of 400 ms is 12 ticks.
            assert!(tick < 20 || (11..=14).contains(&behind), "{behind} at {tick}");
            if seen.alive && server.alive && seen.life == server.life {
                gaps.push(f64::from((seen.pos - server.pos).length()) / f64::from(UNITS));
            }
        }
        let gap = gaps.iter().sum::<f64>() / gaps.len() as f64;
        let measured = record.measures.own_error_px.unwrap();
        assert!(measured > 5.0 && (gap - measured).abs() < 0.05 * measured, "{gap} against {measured}");
        assert!(!playback.fixups().is_empty());
        assert_eq!(Some(playback.fixups().len() as f64), record.measures.fixups);
    }
}

#[test]
fn seeking_gives_the_same_picture_as_playing_through() {
    let (reader, content, bytes) = SimulatedStudy::simulate(TWO_ROUNDS, "--replays").first_round();
    let mut playback = Playback::new(&bytes, content).unwrap();
    playback.follow(1, reader.view(reader.attempts[0].id, 1).unwrap().as_deref()).unwrap();
    let mut picture = |tick: Tick| {
        let mut view = View::default();
        playback.view(tick, Vantage::Player, &mut view);
        let shots: Vec<_> = view.shots.iter().map(|shot| (shot.id, shot.pos)).collect();
        (view.me, view.ghost, view.aim, view.heroes, view.enemies, shots)
    };
    let played: Vec<_> = (1..=600).map(&mut picture).collect();
    assert!(played.iter().any(|(.., shots)| !shots.is_empty()));
    for index in (0..600).rev().chain((0..600).map(|step| step * 371 % 600)) {
        assert_eq!(picture(index + 1), played[index as usize], "tick {}", index + 1);
    }
}

#[test]
fn the_last_of_48_seats_is_shown_as_the_server_had_it_when_its_draw_log_is_missing_or_damaged() {
    let (_, content, bytes) =
        SimulatedStudy::simulate("players = 48\n[[round]]\nduration_s = 2", "--replays").first_round();
    let (mut playback, mut view) = (Playback::new(&bytes, content).unwrap(), View::default());
    for log in [None, Some(&[0; 9][..])] {
        assert_eq!(playback.follow(47, log).is_ok(), log.is_none());
        let comparison = playback.view(60, Vantage::Player, &mut view);
        assert!(comparison.seen.is_none() && comparison.server.alive);
        assert_eq!(
            (view.seat, view.me.pos, view.ghost, view.heroes.len()),
            (47, comparison.server.pos, None, 47)
        );
    }
}

#[test]
fn a_clip_follows_its_runner_and_verifies() {
    let plan =
        "players = 1\ncontent = 'content'\n[[round]]\nlevel = 'tutorial'\nwatch = 'walk'\nduration_s = 2";
    let study = SimulatedStudy::simulate(plan, "--replays");
    let (_, content, bytes) = study.first_round();
    let (mut playback, mut view) = (Playback::new(&bytes, content).unwrap(), View::default());
    let [start, later] = [1, 20].map(|tick| playback.view(tick, Vantage::Player, &mut view).server);
    assert!(view.me.alive && view.me == later && later.pos.x > start.pos.x);
    assert!(study.replay("--verify").succeeded);
}

#[test]
fn two_minutes_take_at_most_half_a_megabyte_a_seat() {
    // A solo player bears the whole stream. The bot may finish early, so the limit is taken by the tick.
    let study = SimulatedStudy::simulate(
        "players = 1\n[[round]]\nlatency_ms = 800\nprediction = 'smooth'",
        "--replays",
    );
    let (_, _, bytes) = study.first_round();
    let stored: u32 =
        study.database().query_row("SELECT sum(length(data)) FROM replays", [], |row| row.get(0)).unwrap();
    let ticks = Replay::read(&bytes).unwrap().ticks;
    assert!(ticks > 1800 && stored <= 500_000 * ticks / 7200, "{stored} bytes for {ticks} ticks");
}
