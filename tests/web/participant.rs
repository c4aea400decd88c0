//! What a participant meets in a browser, beside the rounds: links, typing, reloads and the last page.

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::support::browser::Browser;
use crate::support::tables::Tables;
use crate::support::web_game::{self, ENTER};
use crate::{serve_plan, start_plan};

const ONE_ROUND: &str = "players = 1\nround = [{ level = 'tutorial', duration_s = 1, countdown_s = 0 }]";
const DRAFT: &str = "Object.entries(localStorage).find(([key]) => key.includes('draft'))?.[1]";

/// Does something again and again, until the page has stored another draft.
fn change_draft(browser: &Browser, act: impl Fn()) {
    browser.until(&format!("{DRAFT} !== undefined"));
    let before = browser.value_of(DRAFT);
    let is_changed = (0..100).any(|_| {
        act();
        browser.value_of(DRAFT) != before
    });
    assert!(is_changed);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn any_script_can_be_typed_and_a_reload_keeps_a_text_and_a_grid() {
    let folder = TempDir::new().unwrap();
    let questions = "background = [{ id = 'words', text = 'Say something', kind = 'text' }, { text = 'How?', kind = 'scale', \
                     max = 5, labels = ['a', 'z'], item = [{ id = 'first', text = '1' }, { id = 'second', text = '2' }] }]";
    let (mut server, link) = start_plan(&folder, &format!("{ONE_ROUND}\n{questions}"), "");
    let browser = web_game::open(&link);
    web_game::await_field(&browser);
    browser.type_into("#typed", "café ");
    // The Enter that ends a composition confirms nothing else.
    browser.command(
        "Input.imeSetComposition",
        json!({ "text": "おそい", "selectionStart": 3, "selectionEnd": 3 }),
    );
    browser.command(
        "Input.dispatchKeyEvent",
        json!({ "type": "rawKeyDown", "key": "Enter", "code": "Enter", "windowsVirtualKeyCode": 229 }),
    );
    change_draft(&browser, || drop(browser.command("Input.insertText", json!({ "text": "遅い" }))));
    let typed = browser.value_of("typed.value");
    browser.reload();
    web_game::await_field(&browser);
    assert_eq!(browser.value_of("typed.value"), typed);
    // The "w" of the keyboard on screen takes the place of what is selected.
    browser.value_of("typed.setSelectionRange(7, typed.value.length)");
    browser.press_at((175, 214), 0, 100);
    browser.until("typed.value == 'café 遅いw'");
    browser.hold(ENTER, 50);

    browser.until("typed.hidden");
    change_draft(&browser, || browser.hold('4', 300));
    browser.reload();
    server.prompt("finished a survey", || {
        browser.hold('2', 200);
        browser.hold(ENTER, 200);
    });
    web_game::enter_until(&browser, "#farewell");
    server.succeeds();
    assert_eq!(browser.value_of(DRAFT), Value::Null);
    let answers = Tables::of(&folder.path().join("data")).select("answers", "answer", "");
    assert_eq!(answers, ["café 遅いw", "4", "2"]);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_reload_keeps_the_tutorials_lesson() {
    let folder = TempDir::new().unwrap();
    let plan = "players = 1\ntutorial = true\nround = [{ level = 'range', weapons = 'ak47' }]";
    let (mut server, link) = start_plan(&folder, plan, "");
    let browser = web_game::open(&link);
    change_draft(&browser, || browser.press_at((264, 288), 0, 200));
    browser.reload();
    // Only reloading is left to learn, so no target needs to be hit.
    server.prompt("finished the tutorial", || {
        browser.press_at((20, 150), 0, 200);
        browser.hold('r', 200);
        browser.hold(ENTER, 200);
    });
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn slash_and_apostrophe_are_keys_and_the_tab_is_not_closed_in_play_unasked() {
    let folder = TempDir::new().unwrap();
    let plan = "players = 1\nkeys = { fire = 'Slash', right = 'Apostrophe' }\n\
                round = [{ level = 'tutorial', duration_s = 6, countdown_s = 0 }]";
    let (mut server, link) = start_plan(&folder, plan, "");
    let browser = web_game::open(&link);
    let may_close = "dispatchEvent(new Event('beforeunload', { cancelable: true }))";
    server.prompt("round 1 of 1 starts", || browser.hold(ENTER, 50));
    browser.until(&format!("!{may_close}"));
    server.prompt("round 1 ended", || {
        browser.hold('/', 200);
        browser.hold('\'', 200);
    });
    browser.until(may_close);
    server.succeeds();
    let played = Tables::of(&folder.path().join("data")).select("rounds", "shots_ak47 distance_px", "");
    assert!(played[0].split('|').all(|count| count.parse::<f64>().unwrap() > 0.0), "{played:?}");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn after_the_last_session_a_code_comes_back_without_an_id_and_a_latecomer_is_told() {
    let folder = TempDir::new().unwrap();
    let (mut server, link) =
        serve_plan(&folder, &format!("{ONE_ROUND}\ncompletion = {{ finished = 'C0DE' }}"), "--sessions 1");
    let browser = web_game::open(&link);
    web_game::enter_until(&browser, "#farewell");
    server.after("The server stays up");
    browser.reload();
    browser.sees("#completion", "C0DE");
    browser.go_to("about:blank");
    browser.new_window();
    browser.go_to(&link);
    browser.sees("#completion", "C0DE");
    browser.go_to(&format!("{link}&participant=late"));
    browser.sees("#farewell", "has all the people that it needs");
    assert_eq!(browser.value_of("completion.innerText"), "");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn each_sites_link_gives_the_id_and_without_one_the_page_asks() {
    let folder = TempDir::new().unwrap();
    let (mut server, link) = serve_plan(&folder, &format!("require_id = true\n{ONE_ROUND}"), "--sessions 9");
    let browser = web_game::open(&link);
    browser.sees("main", "needs your participant id");
    browser.type_into("input[name=participant]:not([type=hidden])", &format!("typed{ENTER}"));
    server.after("typed joined");
    let links = [
        ("?PROLIFIC_PID=prolific&STUDY_ID=1", "prolific"),
        ("&assignmentId=3&workerId=A1B2", "A1B2"),
        ("&id=30412", "30412"),
    ];
    for (ending, id) in links {
        browser.go_to(&format!("{link}{ending}"));
        server.after(&format!("{id} joined"));
    }
    web_game::open(&format!("{link}&id=30412")).sees("main", "is playing in another window");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_convertible_gets_in_with_its_mouse_and_a_low_frame_rate_gets_one_more_try() {
    let folder = TempDir::new().unwrap();
    let (_server, link) =
        serve_plan(&folder, &format!("{ONE_ROUND}\nscreening = {{ min_fps = 500 }}"), "--sessions 1");
    let browser = web_game::open("about:blank");
    browser.command("Emulation.setTouchEmulationEnabled", json!({ "enabled": true }));
    browser.go_to(&link);
    browser.sees("main", "move the mouse");
    browser.press_at((5, 5), 0, 10);
    browser.sees("#farewell", "switch battery saving off");
    browser.command("Emulation.setTouchEmulationEnabled", json!({ "enabled": false }));
    browser.click("#farewell .again");
    browser.sees("#farewell", "in the second try too");
    assert_eq!(browser.value_of("document.querySelector('#farewell .again').hidden"), true);
}
