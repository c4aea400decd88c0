//! The time that it takes to roll 250 ms of a boss fight back: natively and, with `-- --browser`, in Chromium.

mod fight;
#[path = "../../tests/support/mod.rs"]
pub mod support;

use std::process::Command;
use std::sync::Arc;
use std::time::Instant;

use fight::Fight;
use snapback::builtin;
use snapback_shared::content::Content;
use snapback_shared::protocol::message::pack_content;

const ROLLBACKS: usize = 1200;
const SEATS: [usize; 2] = [2, 4];
/// The module links to the page's clock and socket, and calls neither.
const IMPORTS: &str = "{ env: new Proxy({}, { get: () => () => 0 }) }";

fn tell(place: &str, seats: usize, mut times_ms: Vec<f64>) {
    times_ms.sort_by(f64::total_cmp);
    let mean = times_ms.iter().sum::<f64>() / times_ms.len() as f64;
    println!(
        "{place}, {seats} seats: mean {mean:.3} ms, 99th percentile {:.3} ms",
        times_ms[times_ms.len() * 99 / 100]
    );
}

fn in_browser(content: &Content) {
    let folder = concat!(env!("CARGO_TARGET_TMPDIR"), "/rollback");
    let build = "build --profile browser --package snapback-shared --example rollback --target wasm32-unknown-unknown --target-dir";
    assert!(
        Command::new(env!("CARGO"))
            .args(build.split(' '))
            .arg(folder)
            .status()
            .expect("cargo runs")
            .success()
    );
    let module = std::fs::read(format!("{folder}/wasm32-unknown-unknown/browser/examples/rollback.wasm"))
        .expect("it is built");
    let browser = support::browser::Browser::open("about:blank");
    browser.value_of(&format!(
        "void WebAssembly.instantiate(new Uint8Array({module:?}), {IMPORTS}).then(({{ instance }}) => {{
            {:?}.forEach(byte => instance.exports.add_to_content(byte));
            window.fight = instance.exports;
        }})",
        pack_content(content)
    ));
    browser.until("window.fight != undefined");
    for seats in SEATS {
        let times = browser.value_of(&format!(
            "(fight.begin({seats}), Array.from({{ length: {ROLLBACKS} }}, () => {{
                const start = performance.now();
                fight.roll_back();
                return performance.now() - start;
            }}))"
        ));
        tell("Chromium", seats, serde_json::from_value(times).expect("they are numbers"));
    }
}

fn main() {
    let content = Arc::new(Content::read(builtin::sources()).expect("the built-in content is right"));
    for seats in SEATS {
        let mut fight = Fight::new(content.clone(), seats);
        let time_ms = |_| {
            let start = Instant::now();
            fight.roll_back();
            1000.0 * start.elapsed().as_secs_f64()
        };
        tell("native", seats, (0..ROLLBACKS).map(time_ms).collect());
    }
    if std::env::args().any(|argument| argument == "--browser") {
        in_browser(&content);
    }
}
