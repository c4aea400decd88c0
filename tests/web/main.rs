//! `serve --web`. Those that are ignored need Chromium and chromedriver:
//! `cargo test --features web --test web -- --include-ignored --test-threads 1`.

mod class;
mod participant;
#[path = "../support/mod.rs"]
pub mod support;

use serde_json::json;
use tempfile::TempDir;

use crate::support::browser::Browser;
use crate::support::http::request;
use crate::support::process::{CODE, Process, serve};
use crate::support::tables::Tables;
use crate::support::web_game::{self, ENTER};

const PLAN: &str = r#"
    consent = "Do you agree?"
    completion = { finished = "<b>C0DE" }
    screening = { max_rtt_ms = 2000 }
    round = [{ level = "scrapyard", duration_s = 6, countdown_s = 1, latency_ms = 100, prediction = "reconcile" }]
    background = [{ id = "words", text = "Say something", kind = "text" }]
"#;
/// One round on the range, where the view stands still.
const ON_THE_RANGE: &str = "players = 1\nround = [{ level = 'range', duration_s = 15, countdown_s = 0 }]";
const OFFER: &str = "v=0\r\no=- 1 2 IN IP4 127.0.0.1\r\ns=-\r\nt=0 0\r\na=group:BUNDLE 0\r\n\
    m=application 9 UDP/DTLS/SCTP webrtc-datachannel\r\nc=IN IP4 0.0.0.0\r\na=ice-ufrag:abcd\r\n\
    a=ice-pwd:abcdefghijklmnopqrstuvwx\r\na=fingerprint:sha-256 00:01:02:03:04:05:06:07:08:09:0A:0B:0C:0D:0E:0F:\
    10:11:12:13:14:15:16:17:18:19:1A:1B:1C:1D:1E:1F\r\na=setup:actpass\r\na=mid:0\r\na=sctp-port:5000\r\n";

/// A server of `PLAN` after these lines, and its link.
fn start(folder: &TempDir, lines: &str, flags: &str) -> (Process, String) {
    start_plan(folder, &format!("{lines}\n{PLAN}"), flags)
}

/// A server that exits after one session, and its link.
fn start_plan(folder: &TempDir, text: &str, flags: &str) -> (Process, String) {
    serve_plan(folder, text, &format!("--sessions 1 --bot-after-s 0 --exit-when-done {flags}"))
}

fn serve_plan(folder: &TempDir, text: &str, flags: &str) -> (Process, String) {
    let plan = folder.path().join("plan.toml");
    std::fs::write(&plan, text).unwrap();
    let flags = format!("--web 127.0.0.1:0 {flags}");
    let mut server = serve(plan.to_str().unwrap(), &folder.path().join("data"), &flags);
    let link = server.after("link: ");
    (server, link)
}

#[test]
fn the_page_has_nothing_of_the_console_and_offers_are_limited() {
    let folder = TempDir::new().unwrap();
    let lines = "language = 'de'\nwords = { web = { phone = '<script>' } }";
    let (mut server, link) = start(&folder, lines, "--public-address 127.0.0.9:4000 --console 127.0.0.1:0");
    let (host, token) = (link.split('/').nth(2).unwrap(), server.after("token="));
    let page = request(host, "GET /", "");
    assert!(
        page.body.contains("Vollbild") && page.body.contains("&lt;script&gt;") && !page.body.contains(CODE)
    );
    assert!(page.head.contains("default-src 'none'") && !page.body.contains("://"));
    assert_eq!(request(host, &format!("GET /api/status?token={token}"), "").code, 404);
    assert_eq!(request(host, &format!("GET /?{}", "x".repeat(17_000)), "").code, 431);
    let offer = |code: &str, body: &str| request(host, &format!("POST /offer?code={code}"), body);
    let audio = OFFER.replace("m=application", "m=audio");
    let refused =
        [offer("other", OFFER), offer(CODE, "v=0"), offer(CODE, &audio), offer(CODE, &"x".repeat(9000))];
    assert_eq!(refused.map(|reply| reply.code), [403, 400, 400, 413]);
    let answer = offer("test", OFFER).body;
    assert!(answer.contains("a=ice-lite") && answer.contains(" 127.0.0.9 4000 typ host"), "{answer}");
    assert_eq!((0..110).take_while(|_| offer(CODE, OFFER).code == 200).count(), 99);
}

#[test]
#[cfg(unix)]
fn web_connections_leave_the_sessions_their_files_however_few_may_be_open() {
    use std::net::TcpStream;
    use std::process::Command;
    use std::time::Duration;

    use crate::support::process::snapback;

    let folder = TempDir::new().unwrap();
    std::fs::write(
        folder.path().join("plan.toml"),
        "players = 1\nround = [{ duration_s = 1, countdown_s = 0 }]",
    )
    .unwrap();
    let script = format!(
        "ulimit -n 256 && exec \"$0\" serve plan.toml --out data --code {CODE} --listen 127.0.0.1:0 --web 127.0.0.1:0 \
         --sessions 1 --exit-when-done"
    );
    let mut command = Command::new("sh");
    let mut server =
        Process::start(command.args(["-c", &script, env!("CARGO_BIN_EXE_snapback")]).current_dir(&folder));
    let address = server.after("address: ");
    let page = server.after("link: http://").split('/').next().unwrap().parse().unwrap();
    let connect = |_| TcpStream::connect_timeout(&page, Duration::from_millis(100)).ok();
    let silent: Vec<TcpStream> = (0..300).map_while(connect).collect();
    Process::start(&mut snapback(&format!("bot {address} --code {CODE}"))).succeeds();
    server.succeeds();
    assert!(
        silent.len() > 128 && !server.printed.contains("WARNING"),
        "{}: {}",
        silent.len(),
        server.printed
    );
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_browser_plays_beside_a_bot_from_the_link_to_the_code_though_reloaded_and_hidden() {
    let folder = TempDir::new().unwrap();
    let (mut server, link) = start(&folder, "", "");
    let browser = web_game::open(&format!("{link}&PROLIFIC_PID=5f8a1c&STUDY_ID=1"));
    server.prompt("passed the screening", || browser.press_at((488, 311), 0, 50));
    server.prompt("finished a survey", || {
        "\u{e003}\u{e003}\u{e003}o'k\u{e007}".chars().for_each(|key| browser.hold(key, 100));
    });
    server.prompt("round 1 of 1 starts", || browser.hold(ENTER, 50));
    browser.reload();
    server.after("5f8a1c is back");
    server.prompt("(attempt 2)", || browser.hold(ENTER, 50));
    browser.hold('d', 500);
    browser.hide_during(|| drop(server.after("hid or left the game's tab")));
    browser.sees("main", "because this tab was hidden");
    browser.click("#hidden button");
    server.prompt("(attempt 3)", || browser.hold(ENTER, 50));
    browser
        .value_of("addEventListener('contextmenu', (event) => (window.hadMenu = !event.defaultPrevented))");
    server.prompt("round 1 ended", || {
        browser.hold('d', 300);
        browser.press_at((500, 200), 0, 300);
        browser.press_at((500, 200), 2, 50);
    });
    server.after("5f8a1c is done");
    web_game::enter_until(&browser, "#farewell");
    browser.sees("#completion", "<b>C0DE");
    assert_eq!(browser.value_of("window.hadMenu"), false);
    server.succeeds();

    let tables = Tables::of(&folder.path().join("data"));
    assert_eq!(tables.select("participants", "participant q_words", "client=browser"), ["5f8a1c|o'k"]);
    assert_eq!(
        tables.select("rounds", "attempt outcome client", "player_kind=human"),
        ["1|interrupted|browser", "2|interrupted|browser", "3|time_up|browser"]
    );
    assert_eq!(tables.select("rounds", "player_kind system", "attempt=3"), ["human|linux", "bot|"]);
    let played = tables.select("rounds", "rtt_ms_p50 response_ms_p50 shots_ak47", "attempt=3 client=browser");
    let [round_trip, response, shots] =
        [0, 1, 2].map(|at| played[0].split('|').nth(at).unwrap().parse::<f64>().unwrap());
    assert!(round_trip > 99.0 && response > 0.0 && shots > 0.0, "{played:?}");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_technique_runs_in_the_browser_and_the_start_of_play_is_by_the_wall_clock() {
    let folder = TempDir::new().unwrap();
    std::fs::create_dir(folder.path().join("content")).unwrap();
    std::fs::write(
        folder.path().join("content/aside.rhai"),
        "fn own_hero(frame) { frame.hero.pos + point(25, 0) }",
    )
    .unwrap();
    let plan = "players = 1\ncontent = 'content'\nround = [{ technique = 'aside', duration_s = 2, countdown_s = 1 }]";
    let (mut server, link) = start_plan(&folder, plan, "");
    let browser = web_game::open(&link);
    let before = chrono::Utc::now().timestamp_micros();
    server.prompt("round 1 of 1 starts", || browser.hold(ENTER, 50));
    server.after("round 1 ended");
    let after = chrono::Utc::now().timestamp_micros();
    server.succeeds();

    let tables = Tables::of(&folder.path().join("data"));
    assert_eq!(tables.select("rounds", "own_error_px placed_frames_pct", "client=browser"), ["25|100"]);
    let started: i64 = tables.select("rounds", "play_started_unix_us", "")[0].parse().unwrap();
    assert!((before + 900_000..after - 1_000_000).contains(&started), "{before} {started} {after}");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_download_is_small_and_a_picture_that_is_held_up_shows_in_the_record() {
    let folder = TempDir::new().unwrap();
    let (mut server, link) =
        start_plan(&folder, "players = 1\nround = [{ duration_s = 5, countdown_s = 1 }]", "");
    let browser = web_game::open(&link);
    browser.until("document.querySelector('main').hidden");
    assert!((1_000_000..2_500_000).contains(&web_game::downloaded_bytes(&browser)));
    server.prompt("round 1 of 1 starts", || browser.hold(ENTER, 50));
    // Each frame is drawn, and then kept from the screen for 120 ms.
    browser.value_of(
        "(ask => requestAnimationFrame = (draw) => ask(() => {
            draw();
            for (const until = performance.now() + 120; performance.now() < until; );
        }))(requestAnimationFrame.bind(window))",
    );
    server.prompt("round 1 ended", || browser.hold('s', 100));
    server.succeeds();

    let recorded = Tables::of(&folder.path().join("data")).select("rounds", "frame_to_screen_ms_p50", "");
    assert!(recorded[0].parse::<f64>().unwrap() >= 116.0, "{recorded:?}");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_aim_stays_true_on_a_screen_of_another_density_even_before_the_mouse_moves() {
    let folder = TempDir::new().unwrap();
    let keys = "keys = { fire = ['F', 'Left click'] }";
    let (mut server, link) = start_plan(&folder, &format!("{keys}\n{ON_THE_RANGE}"), "");
    let browser = web_game::open(&link);
    server.prompt("round 1 of 1 starts", || browser.hold(ENTER, 50));
    (0..4).for_each(|_| browser.press_at((200, 100), 0, 400));
    for density in [2, 1] {
        web_game::move_to_screen(&browser, density);
        browser.until(&format!("document.querySelector('canvas').width == {}", 640 * density));
        browser.hold('f', 600);
        browser.press_at((200, 100), 0, 600);
    }
    assert!(!server.after("round 1 ended").contains("interrupted"));
    server.succeeds();

    let aims = Tables::of(&folder.path().join("data")).select("shots", "aim_x_px aim_y_px", "");
    assert!(aims.len() >= 5 && aims.iter().all(|aim| *aim == aims[0]), "{aims:?}");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn lost_graphics_interrupt_the_round_and_the_pages_button_leads_back_to_the_seat() {
    let folder = TempDir::new().unwrap();
    let (mut server, link) = start_plan(&folder, ON_THE_RANGE, "");
    let browser = web_game::open(&format!("{link}&participant=ann"));
    server.prompt("round 1 of 1 starts", || browser.hold(ENTER, 50));
    browser.press_at((200, 100), 0, 1500);
    browser.value_of("gl.getExtension('WEBGL_lose_context').loseContext()");
    server.after("lost its graphics");
    browser.sees("main", "has stopped drawing the game");
    browser.click("#graphics_lost button");
    server.after("ann is back");
    server.prompt("(attempt 2)", || browser.hold(ENTER, 50));
    server.prompt("round 1 ended", || browser.press_at((200, 100), 0, 300));
    server.succeeds();

    let rounds = Tables::of(&folder.path().join("data")).select("rounds", "participant attempt outcome", "");
    assert_eq!(rounds, ["ann|1|interrupted", "ann|2|time_up"]);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn whoever_cannot_play_is_told_why() {
    let folder = TempDir::new().unwrap();
    let (_server, link) = start(&folder, "", "");
    Browser::open_with("--disable-3d-apis", &link).sees("main", "WebGL is missing");
    Browser::open_with("--user-agent=iPhone", &link).sees("main", "a keyboard and a mouse");
    let no_udp = format!("{} --force-webrtc-ip-handling-policy=disable_non_proxied_udp", web_game::FLAGS);
    let no_udp = no_udp + " --webrtc-ip-handling-policy=disable_non_proxied_udp";
    Browser::open_with(&no_udp, &link).sees("main", "(UDP)");

    let browser = web_game::open(&(link.replace(CODE, "WRONG") + "&participant=%3Cx"));
    browser.sees("main", "The join code is wrong");
    browser.type_into("input[name=code]", &format!("{CODE}{ENTER}"));
    browser.sees("main", "has characters that are not allowed");
    browser.go_to(&format!("{link}&participant={}", "x".repeat(3000)));
    browser.sees("main", "is too long");
    assert_eq!(
        browser.value_of("performance.getEntries().filter((it) => /^http(?!:..127)/.test(it.name))"),
        json!([])
    );
}
