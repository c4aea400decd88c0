//! The real game against a real server, played with real key and mouse events. These need an X display and
//! xdotool: `xvfb-run -a -s "-screen 0 1280x1024x24 -noreset" cargo test --test commands -- --ignored window::`.
#![cfg(target_os = "linux")]

use std::net::UdpSocket;
use std::process::Command;

use crate::support::process::snapback;
use crate::support::tables::{export_file, read_column};
use crate::support::window::{Desktop, Program, xdo};

const RUN_PX_S: f64 = 210.0;

/// Exports the session, and returns a way to read one column of a table.
fn export(desktop: &Desktop) -> impl Fn(&str, &str) -> Vec<String> {
    let mut export = desktop.run("export data --to tables");
    assert!(export.status().success(), "{}", export.said());
    |table, column| read_column(&export_file(&desktop.folder().join("tables"), table), column)
}

fn numbers(cells: Vec<String>) -> Vec<f64> {
    cells.iter().map(|cell| cell.parse().unwrap()).collect()
}

/// Waits for the server and the game to end.
#[track_caller]
fn both_succeed(server: &mut Program, game: &mut Program) {
    assert!(server.status().success() && game.status().success(), "{}", game.said());
}

fn is_windows() -> bool {
    std::env::var("SNAPBACK_TEST_JOIN").is_ok_and(|command| command.ends_with(".exe"))
}

/// Has the display use a keyboard layout until this is dropped.
struct Layout;

impl Layout {
    fn set(name: &str) -> Self {
        assert!(Command::new("setxkbmap").arg(name).status().unwrap().success());
        Self
    }
}

impl Drop for Layout {
    fn drop(&mut self) {
        drop(Command::new("setxkbmap").arg("us").status());
    }
}

/// Does what xdotool's `words` say, and gives the server time to print what came of it.
fn slowly(words: &str) {
    xdo(&format!("{words} sleep 0.6"));
}

#[test]
#[ignore = "needs an X display and xdotool"]
fn a_participant_consents_plays_and_answers() {
    let plan = r#"
        name = "window"
        players = 1
        consent = "Do you agree?"
        round = [{ level = "tutorial", duration_s = 6, countdown_s = 0, fps = 10 }]
        background = [{ id = "words", text = "Say something", kind = "text" }]
        after_round = [{ id = "fun", text = "Was it fun?", kind = "scale", max = 5, labels = ["No", "Yes"] }]
    "#;
    let desktop = Desktop::take_turn();
    let (mut server, join) = desktop.serve(plan, "");
    let (mut game, window) = desktop.open(&format!("{join} --participant anna"));
    window.point(488, 311);
    server.prompt("consented", || slowly("click 1"));
    let clear = "BackSpace ".repeat(8);
    server.prompt("finished a survey", || {
        slowly(&format!("sleep 0.5 key {clear} o k comma space quotedbl a quotedbl Return"))
    });
    server.prompt("is ready", || slowly("key Return"));
    // The clicks go on after the round, on the very place where the scale's first point will be.
    window.point(112, 180);
    server.prompt("round 1 ended", || {
        xdo("key 1 keydown d key space click 1 sleep 0.4 keyup d key 2 mousedown 3 sleep 0.3 click 1 sleep 0.3 mouseup 3 sleep 0.7");
    });
    xdo("click --repeat 10 --delay 100 1");
    server.prompt("is done", || {
        // Nothing takes a click until the player has stopped firing.
        xdo("sleep 1.5");
        for (x, y) in [(320, 233), (424, 170), (520, 311)] {
            window.point(x, y);
            slowly("click 1");
        }
    });
    both_succeed(&mut server, &mut game);
    assert_eq!(game.said(), "", "the game is silent in the terminal, even with no sound device");
    assert_eq!(desktop.folder().join("home/tickets").read_dir().unwrap().count(), 0);

    let column = export(&desktop);
    assert_eq!([column("rounds", "participant"), column("rounds", "player_kind")], [["anna"], ["human"]]);
    for measure in ["distance_px", "shots_ak47", "shots_awp_scoped"] {
        assert!(numbers(column("rounds", measure))[0] > 0.0, "{measure}");
    }
    assert!(numbers(column("rounds", "frame_ms_p50"))[0] > 60.0, "ten frames a second at most");
    assert_eq!(column("rounds", "system"), [if is_windows() { "windows" } else { "linux" }]);
    assert!(numbers(column("rounds", "display_hz"))[0] > 0.0);
    assert_eq!(column("rounds", "q_fun"), ["4"]);
    assert_eq!(column("participants", "q_words"), ["ok, \"a\""]);
}

#[test]
#[ignore = "needs an X display and xdotool"]
fn a_slider_and_a_grid_are_answered_with_keys_and_with_the_mouse() {
    let plan = r#"
        name = "window"
        players = 1
        language = "de"
        round = [{ level = "tutorial", duration_s = 1, countdown_s = 0, show_results = false }]
        background = [
            { id = "keys", text = "Wie?", kind = "slider", max = 100, labels = ["a", "z"] },
            { text = "Wie?", kind = "scale", max = 5, labels = ["a", "z"], item = [{ id = "k1", text = "1" }, { id = "k2", text = "2" }] },
            { id = "mouse", text = "Wie?", kind = "slider", max = 100, labels = ["a", "z"] },
            { text = "Wie?", kind = "scale", max = 5, labels = ["a", "z"], item = [{ id = "m1", text = "1" }, { id = "m2", text = "2" }] },
        ]
    "#;
    let desktop = Desktop::take_turn();
    let (mut server, join) = desktop.serve(plan, "");
    let (mut game, window) = desktop.open(&join);
    let click = |x, y| {
        window.point(x, y);
        slowly("click 1");
    };
    // Enter does nothing before the slider has a position, nor while a row of the grid is open.
    xdo("sleep 3 key --delay 300 Return Right Prior Left Return sleep 2");
    xdo("key --delay 300 2 Return End Return sleep 2");
    window.point(100, 168);
    slowly("mousedown 1");
    window.point(443, 200);
    slowly("mouseup 1");
    click(520, 311);
    xdo("sleep 2");
    for (x, y) in [(416, 112), (520, 311), (288, 152), (520, 311)] {
        click(x, y);
    }
    server.prompt("finished a survey", || ());
    server.prompt("is done", || slowly("key Return"));
    both_succeed(&mut server, &mut game);
    let column = export(&desktop);
    let answers =
        ["keys", "k1", "k2", "mouse", "m1", "m2"].map(|id| column("participants", &format!("q_{id}")));
    assert_eq!(answers, [["59"], ["2"], ["5"], ["75"], ["3"], ["1"]]);
}

#[test]
#[ignore = "needs an X display and xdotool"]
fn trials_are_answered_with_one_key_but_not_by_playing_on_and_a_script_holds_frames() {
    let plan = r#"
        name = "window"
        players = 1
        defaults = { level = "range", duration_s = 2, script = "hitch" }
        script.hitch = [{ at_s = 0.3, every_s = 0.7, freeze_ms = 400 }]
        threshold = { setting = "latency_ms", method = "constant", values = [50, 100], repeats = 1 }
    "#;
    let desktop = Desktop::take_turn();
    let (mut server, join) = desktop.serve(plan, "");
    let (mut game, window) = desktop.open(&join);
    server.prompt("is ready", || slowly("key Return"));
    // The first answer stands here.
    window.point(236, 218);
    server.prompt("round 2 ended", || slowly("click 1 key 1"));
    for _ in 0..8 {
        slowly("click 1 key 1");
    }
    server.prompt("is done", || slowly("key b"));
    both_succeed(&mut server, &mut game);
    let column = export(&desktop);
    assert_eq!(column("trials", "answer"), ["second"; 2]);
    assert!(numbers(column("rounds", "frame_ms_p99")).iter().all(|&ms| ms > 380.0));
}

#[test]
#[ignore = "needs an X display and xdotool"]
fn losing_focus_releases_keys_and_a_killed_game_gets_its_seat_back() {
    let plan = r#"
        name = "window"
        players = 1
        repeat = 2
        round = [{ level = "tutorial", duration_s = 2, countdown_s = 0 }]
    "#;
    let desktop = Desktop::take_turn();
    let (mut server, join) = desktop.serve(plan, "");
    let (game, window) = desktop.open(&join);
    // The key comes up while no window has the keyboard, so the game never hears of that.
    xdo("sleep 1 keydown d sleep 0.3 windowfocus 0 sleep 0.3 keyup d");
    window.focus();
    server.prompt("is ready", || slowly("key Return"));
    server.prompt("round 1 ended", || ());
    drop(game);

    let (mut game, _) = desktop.open(&join);
    server.prompt("round 2 of 2 starts", || slowly("key Return"));
    server.prompt("round 2 ended", || drop(xdo("keydown d sleep 0.3 keyup d")));
    both_succeed(&mut server, &mut game);
    let column = export(&desktop);
    let distances = numbers(column("rounds", "distance_px"));
    assert!(distances[0] == 0.0 && distances[1] > 0.0, "{distances:?}");
    assert_eq!(column("participants", "participant").len(), 1);
}

#[test]
#[ignore = "needs an X display and xdotool"]
fn the_pointer_stays_inside_and_held_fire_goes_on_until_the_button_is_up() {
    let plan = r#"
        name = "window"
        players = 1
        round = [{ level = "tutorial", duration_s = 6, countdown_s = 0 }]
    "#;
    let desktop = Desktop::take_turn();
    let (mut server, join) = desktop.serve(plan, "");
    let (mut game, window) = desktop.open(&join);
    xdo(&format!("windowmove --sync {} 0 0", window.0));
    server.prompt("starts", || drop(xdo("key Return sleep 0.1")));
    xdo("sleep 1.5 mousedown 1 sleep 0.3 mousemove 900 1000 sleep 0.2");
    let place = xdo("getmouselocation");
    xdo("mousemove 900 500 sleep 1.3 mousemove 900 1000 mouseup 1");
    assert!(place.starts_with("x:900 y:7"), "{place}");
    server.prompt("round 1 ended", || ());
    assert!(xdo("sleep 1 mousemove 900 1000 sleep 0.2 getmouselocation").starts_with("x:900 y:1000"));
    window.focus();
    server.prompt("is done", || slowly("key Return"));
    both_succeed(&mut server, &mut game);
    // The button was down for 1.8 s, and a whole clip takes 3.
    let times = numbers(export(&desktop)("shots", "time_s"));
    assert!((1.4..2.7).contains(&(times[times.len() - 1] - times[0])) && times.len() > 13, "{times:?}");
}

#[test]
#[ignore = "needs an X display and xdotool"]
fn keys_work_by_position_in_any_layout_and_a_plan_can_choose_them() {
    let plan = r#"
        name = "window"
        players = 1
        repeat = 2
        keys = { fire = "W", left = "LeftBracket" }
        round = [{ level = "scrapyard", duration_s = 3, countdown_s = 0 }]
    "#;
    let desktop = Desktop::take_turn();
    let (mut server, join) = desktop.serve(plan, "");
    let (mut game, _window) = desktop.open(&join);
    for (round, layout) in [(1, "fr"), (2, "ru")] {
        let _layout = Layout::set(layout);
        xdo("sleep 1.5");
        server.prompt(&format!("round {round} of 2 starts"), || drop(xdo("key Return sleep 0.1")));
        // By their key codes, these are D, W and the left bracket, which is a dead key in French.
        xdo("sleep 1.2 keydown 40 sleep 0.5 keyup 40 key 25 keydown 34 sleep 0.3 keyup 34");
        server.prompt(&format!("round {round} ended"), || ());
    }
    server.prompt("is done", || slowly("key Return"));
    both_succeed(&mut server, &mut game);
    let column = export(&desktop);
    assert_eq!(column("rounds", "shots_ak47"), ["1", "1"]);
    let distances = numbers(column("rounds", "distance_px"));
    assert!(distances.iter().all(|px| (RUN_PX_S * 0.6..RUN_PX_S * 1.3).contains(px)), "{distances:?}");
}

#[test]
#[ignore = "needs an X display and xdotool"]
fn markers_tell_of_each_page_shot_and_fixup_and_of_the_start_that_is_exported() {
    let plan = r#"
        name = "window"
        players = 1
        round = [{ level = "tutorial", duration_s = 4, countdown_s = 1, latency_ms = 300, prediction = "snap", snap_px = 40 }]
    "#;
    let listener = UdpSocket::bind("127.0.0.1:0").unwrap();
    let desktop = Desktop::take_turn();
    let (mut server, join) = desktop.serve(plan, "");
    let (mut game, _window) = desktop.open(&format!("{join} --markers {}", listener.local_addr().unwrap()));
    server.prompt("starts", || drop(xdo("key Return sleep 0.1")));
    xdo("sleep 2.2 keydown d click 1 sleep 0.5 click 1 keyup d");
    server.prompt("is done", || slowly("key Return"));
    both_succeed(&mut server, &mut game);

    listener.set_nonblocking(true).unwrap();
    let mut datagram = [0; 200];
    let next = || {
        listener.recv(&mut datagram).ok().map(|length| serde_json::from_slice(&datagram[..length]).unwrap())
    };
    let markers: Vec<serde_json::Value> = std::iter::from_fn(next).collect();
    let times = |event: &str| -> Vec<f64> {
        markers.iter().filter(|it| it["event"] == event).map(|it| it["unix_us"].as_f64().unwrap()).collect()
    };
    let column = export(&desktop);
    assert!((1..).zip(&markers).all(|(number, marker)| marker["number"] == number), "{markers:?}");
    assert!(markers.iter().any(|marker| marker["page"] == "ready"), "{markers:?}");
    assert_eq!(times("play_start"), numbers(column("rounds", "play_started_unix_us")));
    let since_start_s = |event: &str| -> Vec<f64> {
        times(event).iter().map(|time| (time - times("play_start")[0]) / 1e6).collect()
    };
    assert!((3.8..4.8).contains(&since_start_s("play_end")[0]), "{markers:?}");
    assert!(
        !times("fixup").is_empty() && numbers(column("rounds", "fixups")) == [times("fixup").len() as f64]
    );
    // A shot is seen a round trip after the server's time for it, by the clock of the player's input.
    let (seen, fired) = (since_start_s("shot"), numbers(column("shots", "time_s")));
    assert!(!fired.is_empty() && seen.len() == fired.len(), "{seen:?} {fired:?}");
    assert!(
        seen.iter().zip(&fired).all(|(seen, fired)| (0.15..0.7).contains(&(seen - fired))),
        "{seen:?} {fired:?}"
    );
}

#[test]
#[ignore = "needs an X display"]
fn the_doctor_measures_the_window_and_the_path_and_takes_no_seat() {
    let desktop = Desktop::take_turn();
    let (server, join) = desktop.serve("name = 'window'\nround = [{ latency_ms = 0 }]", "");
    let mut doctor = desktop.run(&format!("doctor {}", join.split(' ').nth(1).unwrap()));
    let (is_fit, said) = (doctor.status().success(), doctor.said());
    for words in ["a second. One takes", "\ntimers  ", "\nsound   ", "The round trip to 127.0.0.1", " 0 of 2"]
    {
        assert!(said.contains(words), "{said}");
    }
    assert_eq!(is_fit, !said.contains("unfit"), "{said}");
    assert!(!server.said().contains("seat"), "{}", server.said());
}

#[test]
#[ignore = "needs an X display"]
fn a_wrong_code_is_refused_on_the_command_line() {
    let desktop = Desktop::take_turn();
    let (_server, join) = desktop.serve("name = 'window'\nround = [{ latency_ms = 0 }]", "");
    let mut game = desktop.run(&join.replace("OPEN", "SHUT"));
    assert_eq!(game.status().code(), Some(1));
    assert!(game.said().contains("the join code is wrong"), "{}", game.said());
}

#[test]
fn without_a_display_there_is_a_plain_message() {
    let home = tempfile::tempdir().unwrap();
    let output = snapback("play").env_remove("DISPLAY").env("SNAPBACK_HOME", home.path()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).starts_with("snapback: there is no display"));
}
