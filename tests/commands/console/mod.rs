//! The experimenter's console of a real server, over HTTP and in a browser.

mod series;
mod slips;

use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::browser::Browser;
use crate::support::http::{HttpReply, request};
use crate::support::process::{CODE, PATIENCE, Process, serve, snapback};
use crate::support::script::PLAN;
use crate::support::tables::Tables;

const MARKUP: &str = "<img src=x onerror=\"document.title='run'\"> & 遅い";

struct Served {
    server: Process,
    game: String,
    host: String,
    token: String,
    folder: TempDir,
}

impl Served {
    fn start(flags: &str) -> Self {
        Self::start_in(TempDir::new().unwrap(), PLAN, flags)
    }

    fn start_in(folder: TempDir, plan: &str, flags: &str) -> Self {
        let mut server = serve(plan, folder.path(), &format!("--console 0 {flags}"));
        let (game, address) = (server.after("address: "), server.after("console: http://"));
        let (host, token) = address.split_once("/?token=").unwrap();
        Self { server, game, host: host.into(), token: token.into(), folder }
    }

    fn ask(&self, line: &str, body: &str) -> HttpReply {
        request(&self.host, &format!("{line}?token={}", self.token), body)
    }

    fn browser(&self) -> Browser {
        Browser::open(&format!("http://{}/?token={}", self.host, self.token))
    }

    fn order(&self, order: Value) {
        assert_eq!(self.ask("POST /api/orders", &order.to_string()).code, 200, "{order}");
    }

    #[track_caller]
    fn wait_for(&self, done: impl Fn(&Value) -> bool) {
        let deadline = Instant::now() + PATIENCE;
        while !done(&self.status()) {
            assert!(Instant::now() < deadline, "{}", self.status());
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    fn status(&self) -> Value {
        serde_json::from_str(&self.ask("GET /api/status", "").body).unwrap()
    }

    fn bot(&mut self, name: &str) -> Process {
        let arguments = format!("bot {} --code {CODE} --participant {name}", self.game);
        let bot = Process::start(&mut snapback(&arguments));
        self.server.after(&format!("{name} joined"));
        bot
    }
}

#[test]
fn every_route_refuses_a_request_without_the_token() {
    let (served, other) = (Served::start(""), Served::start(""));
    assert!(served.host.starts_with("127.0.0.1:"), "a port alone means loopback");
    let routes = [
        ("GET /", "", 200),
        ("GET /console.css", "", 200),
        ("GET /console.js", "", 200),
        ("GET /api/status", "", 200),
        ("GET /elsewhere", "", 404),
        ("PUT /", "", 405),
        ("POST /", "order=pause", 303),
        ("POST /api/orders", r#"{"order": "unpause"}"#, 200),
    ];
    let wrong = ["", &served.token[..31], &format!("{}0", served.token), &other.token];
    for (line, body, code) in routes {
        let before = served.status()["actions"].clone();
        for query in wrong.map(|token| format!("?token={token}")).into_iter().chain([String::new()]) {
            let reply = request(&served.host, &format!("{line}{query}"), body);
            assert_eq!(reply.code, 403, "{line}{query}");
            assert!(!reply.body.contains(CODE) && !reply.body.contains(&served.token));
        }
        assert_eq!(served.status()["actions"], before);
        let reply = served.ask(line, body);
        assert_eq!(reply.code, code, "{line}");
        assert!(reply.head.contains("content-security-policy: default-src 'none'"), "{line}");
    }
}

#[test]
fn a_drastic_order_waits_for_its_confirmation_and_every_order_is_recorded() {
    let mut served = Served::start("");
    let _bot = served.bot("ann");
    assert_eq!(served.ask("POST /", "order=note&text=one%0D%0Atwo").code, 303);
    for (done, form) in
        (1..).zip(["order=skip&round=2", "order=repeat&round=2", "order=free_seat&seat=1", "order=end"])
    {
        assert!(served.ask("POST /", form).body.contains("Cancel"));
        assert_eq!(served.status()["actions"].as_array().unwrap().len(), done);
        assert_eq!(served.ask("POST /", &format!("{form}&confirmed=true")).code, 303);
    }
    served.server.succeeds();
    let tables = Tables::of(served.folder.path());
    assert_eq!(tables.actions(), ["skip round 2", "repeat round 2", "free seat 1", "end"]);
    assert!(tables.select("sessions", "notes", "")[0].ends_with(" one\ntwo"));
}

#[test]
fn a_wrong_order_is_refused_with_its_cause_and_changes_nothing() {
    let served = Served::start("");
    let long = "x".repeat(2001);
    let wrong = [
        ("POST /api/orders", r#"{"order": "skip", "round": 4}"#, 409, "there is no round 4"),
        ("POST /api/orders", r#"{"order": "free_seat", "seat": 0}"#, 409, "nobody has seat 0"),
        ("POST /api/orders", r#"{"order": "skip"}"#, 400, "missing field `round`"),
        ("POST /api/orders", "pause", 400, "error"),
        ("POST /", "order=repeat&round=0&confirmed=true", 409, "there is no round 0"),
        ("POST /", "order=free_seat&seat=0", 200, "Cancel"),
        ("POST /", "order=skip&round=-1", 400, "no order"),
        ("POST /", &format!("order=note&text={long}"), 409, &format!("{long}</textarea>")),
    ];
    for (line, body, code, cause) in wrong {
        let reply = served.ask(line, body);
        assert!(reply.code == code && reply.body.contains(cause), "{body}: {} {}", reply.code, reply.body);
    }
    assert_eq!(served.status()["actions"], json!([]));
}

#[test]
fn the_status_shows_seats_and_schedule_and_typed_text_stays_text() {
    let mut served = Served::start("");
    let _bot = served.bot("ann");
    let note = json!({ "order": "note", "text": MARKUP }).to_string();
    let status: Value = serde_json::from_str(&served.ask("POST /api/orders", &note).body).unwrap();
    assert_eq!(status["actions"], json!([{ "action": "note", "text": MARKUP }]));
    assert_eq!([&status["seats"][0]["participant"], &status["seats"][1]["step"]], ["ann", "empty"]);
    assert_eq!(
        [&status["rounds"][2]["condition"], &status["rounds"][2]["state"]],
        ["latency_ms=100", "ahead"]
    );
    let page = served.ask("GET /", "").body;
    assert!(page.contains("&lt;img src=x") && !page.contains("<img") && !page.contains("//"));
}

#[test]
#[cfg(unix)]
fn a_round_in_which_a_player_froze_is_flagged_while_it_can_be_repeated_and_after_a_restart() {
    let flags = "--set duration_s=4 --session s";
    let mut served = Served::start(flags);
    let (ann, _bob) = (served.bot("ann"), served.bot("bob"));
    served.wait_for(|status| status["played_s"].as_u64() >= Some(1));
    ann.freeze(Duration::from_secs(1));
    let flagged = |status: &Value| {
        let mut warnings =
            status["warnings"].as_array().unwrap().iter().map(|warning| warning.as_str().unwrap());
        warnings.any(|words| {
            words.starts_with("Round 1, seat 1: ") && words.contains("lost to gaps and stalls was")
        })
    };
    served.wait_for(flagged);
    served.server.interrupt();
    served.server.after("--session s");
    served.server.kill();
    Served::start_in(served.folder, PLAN, flags).wait_for(flagged);
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn an_experimenter_runs_a_session_from_the_browser() {
    let mut served = Served::start("--set duration_s=300 --set latency_ms=100");
    let browser = served.browser();
    let confirm = |button: &str| {
        browser.click(button);
        browser.click("#confirmation button");
    };
    browser.click("[value=pause]");
    browser.sees("#state", "Paused");

    browser.type_into("#note", &MARKUP[..9]);
    let (ann, _bob) = (served.bot("ann"), served.bot("bob"));
    browser.sees("#seat-2", "bob");
    assert_eq!(
        browser.value_of("document.activeElement.value"),
        MARKUP[..9],
        "a refresh leaves a note alone"
    );
    browser.type_into("#note", &MARKUP[9..]);
    browser.click("[value=note]");
    browser.sees("#history", MARKUP);
    assert_eq!(browser.value_of("document.images.length"), 0);

    browser.click("[value=unpause]");
    browser.sees("#round-1", "playing");
    browser.sees("#link-1", "100.0 ms");
    browser.until("document.querySelector('#link-1 path.measured').getBBox().width > 20");
    let loaded = "performance.getEntriesByType('resource').map((each) => new URL(each.name).host)";
    assert_eq!(browser.value_of(&format!("[...new Set({loaded})]")), json!([served.host]));

    browser.click("#round-1 [value=skip]");
    browser.click("#confirmation a");
    browser.sees("#round-1", "playing");
    confirm("#round-1 [value=skip]");
    browser.sees("#round-2", "playing");
    confirm("#round-2 [value=repeat]");
    served.server.after("round 2 of 3 starts again");

    ann.kill();
    browser.sees("#warnings", "Seat 1 is not connected");
    // The round is about to be interrupted, and a confirmation from before that would be asked for again.
    served.server.after("lost the connection");
    served.wait_for(|status| status["rounds"][1]["state"] != "playing");
    confirm("#seat-1 [value=free_seat]");
    browser.sees("#seat-1", "Empty");
    confirm("[value=end]");
    served.server.succeeds();
    let actions = Tables::of(served.folder.path()).actions();
    assert_eq!(actions, ["pause", "unpause", "skip round 1", "repeat round 2", "free seat 1", "end"]);
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn the_page_says_when_its_server_has_gone() {
    let served = Served::start("");
    let browser = served.browser();
    let warned = "document.body.innerText.includes('The server does not answer')";
    browser.until(&format!("!{warned}"));
    served.server.kill();
    browser.until(warned);
}
