//! The console of a series: its list, its orders to all, and its downloads.

use serde_json::{Value, json};

use super::Served;
use crate::support::http::request;

/// As long as Prolific's.
fn id(number: u32) -> String {
    format!("5f8a1c0e9b7d3a2c4e6f{number:04}")
}

fn is_playing(session: &Value, round: usize) -> bool {
    session["rounds"][round - 1]["state"] == "playing"
}

#[test]
fn an_order_without_a_session_holds_for_all_once_it_is_confirmed() {
    let mut served = Served::start("--sessions 3 --players 1 --set duration_s=300");
    let mut bots = [served.bot("ann"), served.bot("bob")];
    let paused = |served: &Served| {
        let status = served.status();
        [&status["room"], &status["sessions"][0], &status["sessions"][1]].map(|it| it["paused"] == true)
    };
    assert!(served.ask("POST /", "order=pause").body.contains("Pause all sessions?"));
    assert_eq!(paused(&served), [false; 3]);
    assert_eq!(served.ask("POST /", "order=pause&confirmed=true").code, 303);
    assert_eq!(paused(&served), [true; 3]);
    served.order(json!({ "order": "unpause" }));
    assert_eq!(paused(&served), [false; 3]);
    assert_eq!(served.ask("POST /api/orders", r#"{"order": "skip", "round": 1}"#).code, 404);
    served.order(json!({ "order": "end" }));
    for bot in &mut bots {
        bot.succeeds();
    }
    assert_eq!(served.status()["room"]["closed"], true);
    assert_eq!(served.ask("POST /api/orders", r#"{"order": "pause"}"#).code, 409);
}

#[test]
fn the_figures_leave_out_the_round_in_play_and_their_files_and_the_downloads_are_served() {
    let mut served = Served::start("--sessions 2 --players 1 --set duration_s=3");
    assert!(served.ask("GET /figures", "").body.contains("No session has begun"));
    let _bot = served.bot("ann");
    served.wait_for(|status| is_playing(&status["sessions"][0], 3));
    let page = served.ask("GET /figures", "").body;
    let links: Vec<&str> = page.split("<a href=\"").filter_map(|rest| rest.split('"').next()).collect();
    let file = |ending: &str| {
        let link = links.iter().find(|link| link.contains(&format!("{ending}?token="))).unwrap();
        request(&served.host, &format!("GET /{link}"), "")
    };
    assert!(!page.contains("interrupted"), "{page}");
    assert!(file(".svg").body.starts_with("<svg") && file("/means.csv").body.contains("latency_ms"));
    assert!(file("appendix.html").body.contains("Manipulation check"));
    for (download, part) in [
        ("report.zip", "report/index.html"),
        ("export.zip", "export/data/description-rounds_data.csv"),
        ("roster.csv", "\nann,"),
    ] {
        let reply = served.ask(&format!("GET /{download}"), "");
        assert!(reply.head.contains("attachment") && reply.body.contains(part), "{download}: {}", reply.head);
        assert_eq!(request(&served.host, &format!("GET /{download}"), "").code, 403);
    }
    let mut names = served.folder.path().read_dir().unwrap().map(|entry| entry.unwrap().file_name());
    assert!(names.all(|name| !name.to_string_lossy().contains("download")));
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn the_list_outlasts_a_network_cut_fits_a_phone_and_puts_a_dropout_first() {
    let mut served =
        Served::start("--sessions 3 --session s --players 1 --set duration_s=300 --release-after-s 8");
    let (_first, second) = (served.bot(&id(1)), served.bot(&id(2)));
    served.wait_for(|status| is_playing(&status["sessions"][1], 1));
    let browser = served.browser();
    browser.narrow_to(360);
    browser.command("Emulation.setTimezoneOverride", json!({ "timezoneId": "Asia/Kathmandu" }));
    browser.command("Network.enable", json!({}));
    let set_offline = |offline: bool| {
        let network =
            json!({ "offline": offline, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1 });
        browser.command("Network.emulateNetworkConditions", network);
        browser.until(&format!("document.body.innerText.includes('does not answer') == {offline}"));
    };
    set_offline(true);
    set_offline(false);

    browser.value_of("document.querySelector('#session-2').focus()");
    second.kill();
    browser.sees("#sessions tbody tr", "s-002");
    assert_eq!(
        browser.value_of("[document.activeElement.id, document.documentElement.scrollWidth <= 360]"),
        json!(["session-2", true])
    );
    browser.sees("#sessions", &format!("Ended early: {} was away", id(2)));

    browser.click("#session-2");
    browser.sees("#history", &format!("{} was away or idle for too long, so the session ended early", id(2)));
    // Kathmandu is 5 hours and 45 minutes ahead.
    let time = "document.querySelector('time')";
    browser.until(&format!(
        "{time}.innerText.split(':')[1] == (Number({time}.dateTime.split(':')[1]) + 45) % 60"
    ));
    browser.back();
    browser.click("#session-1");
    browser.click("[value=free_seat]");
    browser.sees("#confirmation", "Nobody can take over");
}
