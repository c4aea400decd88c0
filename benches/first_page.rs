//! What a participant downloads, and how long they wait for the game's first page: `cargo bench --features web --bench first_page`.

#[path = "../tests/support/mod.rs"]
pub mod support;

use serde_json::json;

use support::process::serve;
use support::web_game;

const VISITS: usize = 5;
/// Notes when the game takes the place of the page's own message.
const WATCHER: &str = "new MutationObserver(() => {
    if (document.querySelector('main')?.hidden) window.shownMs ??= performance.now();
}).observe(document, { subtree: true, attributes: true });";

/// A first visit, with nothing in the browser's cache. Returns the time in ms, and the bytes.
fn visit(link: &str, mbit_s: f64, round_trip_ms: u32) -> (u64, u64) {
    let browser = web_game::open("about:blank");
    let bytes_s = mbit_s * 1e6 / 8.0;
    let network = json!({ "offline": false, "latency": round_trip_ms, "downloadThroughput": bytes_s, "uploadThroughput": bytes_s });
    browser.command("Network.enable", json!({}));
    browser.command("Network.emulateNetworkConditions", network);
    browser.command("Page.addScriptToEvaluateOnNewDocument", json!({ "source": WATCHER }));
    browser.go_to(link);
    browser.until("window.shownMs > 0");
    let shown_ms = browser.value_of("Math.round(shownMs)").as_u64().expect("it is a number");
    (shown_ms, web_game::downloaded_bytes(&browser))
}

fn main() {
    let folder = tempfile::tempdir().expect("there is a folder");
    let mut server = serve("classic", folder.path(), "--sessions 20 --web 127.0.0.1:0");
    let link = server.after("link: ");
    for (mbit_s, round_trip_ms) in [(1000.0, 0), (50.0, 20), (5.0, 50)] {
        let mut visits: Vec<_> = (0..VISITS).map(|_| visit(&link, mbit_s, round_trip_ms)).collect();
        visits.sort();
        let (shown_ms, bytes) = visits[VISITS / 2];
        println!(
            "{mbit_s} Mbit/s, {round_trip_ms} ms: {bytes} bytes, and {shown_ms} ms to the first page at the median"
        );
    }
}
