//! What an experimenter's slips of the hand, and a session that moves on meanwhile, do in a real browser.

use serde_json::json;
use tempfile::TempDir;

use super::Served;

const DRAFT: &str = "document.getElementById('note').value";

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_note_outlives_other_orders_and_the_sessions_end_and_is_never_cut() {
    let mut served = Served::start("");
    let browser = served.browser();
    browser.type_into("#note", "half a thought");
    browser.click("[value=pause]");
    browser.sees("#state", "Paused");
    browser.click("#round-2 [value=skip]");
    browser.click("#confirmation button");
    browser.sees("#history", "Skipped round 2");
    assert_eq!(browser.value_of(DRAFT), "half a thought");
    browser.click("[value=note]");
    browser.sees("#history", "half a thought");
    assert_eq!(browser.value_of(DRAFT), "");
    browser.back();
    browser.sees("#history", "half a thought");
    assert_eq!(browser.value_of(DRAFT), "", "Back offers no note again");

    browser.type_into("#note", &"x".repeat(2003));
    browser.sees("#trouble", "3 characters too long");
    served.order(json!({ "order": "end" }));
    served.server.succeeds();
    browser.sees("#trouble", "This note is not stored");
    assert_eq!(browser.value_of(&format!("{DRAFT}.length")), 2003);
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_double_click_gives_one_order_and_a_reload_gives_none() {
    let served = Served::start("");
    let browser = served.browser();
    browser.double_click("[value=pause]");
    browser.sees("#state", "Paused");
    browser.type_into("#note", "once");
    browser.double_click("[value=note]");
    browser.sees("#history", "once");

    // The order is refused now, and would be carried out if the reload sent it again.
    browser.value_of("document.querySelector('#round-2 [name=round]').form.insertAdjacentHTML('beforeend', '<input name=confirmed value=true>')");
    browser
        .value_of("(window.stale = document.querySelector('#round-2 [value=skip]').form.cloneNode(true), 0)");
    served.order(json!({ "order": "skip", "round": 2 }));
    browser.value_of("(stale.id = 'stale', document.body.append(stale))");
    browser.click("#stale button");
    browser.sees("#refusal", "Not done");
    served.order(json!({ "order": "repeat", "round": 2 }));
    browser.reload();
    browser.until("!document.getElementById('refusal')");
    let status = served.status();
    let actions: Vec<_> = status["actions"].as_array().unwrap().iter().map(|each| &each["action"]).collect();
    assert_eq!(actions, ["pause", "note", "skip", "repeat"]);
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn a_confirmation_holds_only_for_the_state_that_it_was_shown_for() {
    let mut served = Served::start("--set duration_s=300");
    let (browser, _first) = (served.browser(), served.bot("P02"));
    browser.click("#seat-1 [value=free_seat]");
    browser.sees("#confirmation", "P02");
    served.order(json!({ "order": "free_seat", "seat": 1 }));
    served.wait_for(|status| status["seats"][0]["step"] == "empty");
    let _second = served.bot("P03");
    browser.click("#confirmation button");
    browser.sees("#confirmation", "things have changed");
    browser.sees("#confirmation", "P03");

    let _partner = served.bot("P04");
    served.wait_for(|status| status["rounds"][0]["state"] == "playing");
    browser.click("#confirmation button");
    browser.sees("#confirmation", "The round that is on is cut short");
    let status = served.status();
    assert_eq!([&status["seats"][0]["participant"], &status["rounds"][0]["state"]], ["P03", "playing"]);
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn skipping_a_repeat_says_that_the_earlier_attempt_counts() {
    let mut served = Served::start("");
    let (browser, _bots) = (served.browser(), (served.bot("ann"), served.bot("bob")));
    served.server.after("round 2 of 3 starts");
    served.order(json!({ "order": "pause" }));
    served.order(json!({ "order": "repeat", "round": 1 }));
    browser.sees("#round-1", "Call off the repeat");
    browser.click("#round-1 [value=skip]");
    browser.sees("#confirmation", "stays in the analysis");
}

#[test]
#[ignore = "needs chromium and chromedriver"]
fn the_schedule_is_near_the_top_brief_and_within_a_phones_width() {
    let crowd = Served::start_in(TempDir::new().unwrap(), "crowd", "");
    let browser = crowd.browser();
    browser.until("document.querySelectorAll('#roster .line').length == 48");
    browser.until("document.getElementById('schedule').getBoundingClientRect().top < 400");

    let techniques = Served::start_in(TempDir::new().unwrap(), "techniques", "");
    let browser = techniques.browser();
    browser.narrow_to(390);
    browser.sees("#schedule", "latency_ms=200");
    browser.until(
        "[...document.querySelectorAll('.condition')].every((cell) => cell.innerText.split('=').length <= 4)",
    );
    browser.until("document.documentElement.scrollWidth <= 390");
    browser.until("document.querySelector('#round-3 [value=skip]').getBoundingClientRect().right <= 390");
}
