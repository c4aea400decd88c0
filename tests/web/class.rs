//! A class that its teacher ends from the console.

use tempfile::TempDir;

use crate::serve_plan;
use crate::support::browser::Browser;
use crate::support::process::{CODE, Process, snapback};
use crate::support::tables::Tables;
use crate::support::web_game::{self, ENTER};

const PLAN: &str = "
    completion = { released = 'RELEASED', unpaired = 'UNPAIRED' }
    round = [{ duration_s = 1, countdown_s = 0 }, { duration_s = 300, countdown_s = 0 }]
    after_round = [{ id = 'words', text = 'Say something', kind = 'text' }]
";

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn one_order_ends_a_class_with_people_in_a_round_in_a_survey_and_in_the_queue() {
    let folder = TempDir::new().unwrap();
    let (mut server, link) = serve_plan(&folder, PLAN, "--sessions 3 --session class --console 0");
    let console = server.after("console: ");
    let address = server.printed.lines().find_map(|line| line.strip_prefix("address: ")).unwrap().to_owned();
    let bots = |count| Process::start(&mut snapback(&format!("bot {address} --code {CODE} --count {count}")));
    let mut playing = bots(2);
    server.after("class-001: round 2 of 2 starts");
    let _partner = bots(1);
    let answering = web_game::open(&format!("{link}&participant=ann"));
    web_game::enter_until(&answering, "#typed");
    answering.type_into("#typed", "half");
    let queueing = web_game::open(&format!("{link}&participant=bob"));

    let teacher = Browser::open(&console);
    teacher.sees("#room", "1 in the queue");
    teacher.click("[value=end]");
    teacher.click("#confirmation button");
    teacher.sees("#room", "closed");
    playing.succeeds();
    queueing.sees("#completion", "UNPAIRED");
    answering.type_into("#typed", &format!(" done{ENTER}"));
    answering.sees("#completion", "RELEASED");
    server.after("The server stays up");
    teacher.sees("#state", "0 of 3 complete, 0 running");
    assert_eq!(teacher.value_of("sessions.innerText.split('Ended early').length - 1"), 2);
    assert_eq!(
        Tables::of(&folder.path().join("data")).select("answers", "participant answer", ""),
        ["ann|half done"]
    );
}
