//! What many browsers at once cost a real server, on Linux: `cargo bench --features web --bench browsers [-- BROWSERS]`. Each is a window
//! of one Chromium, with the real game in it. So that two cores can carry them, each draws few frames; its datagrams do not wait for those.

#[path = "../tests/support/mod.rs"]
pub mod support;

use std::time::{Duration, Instant};

use serde_json::json;

use support::process::serve;
use support::tables::Tables;
use support::web_game;

const ROUND_S: u32 = 60;
const WATCHED: Duration = Duration::from_secs(30);
/// Draws a frame each second, runs and fires, and presses Enter.
const PLAYER: &str = "
    window.requestAnimationFrame = (draw) => setTimeout(draw, 1000);
    setInterval(() => {
        const canvas = document.querySelector('canvas');
        const keys = [['keydown', 'Enter'], ['keyup', 'Enter'], ['keydown', 'KeyD'], ['keydown', 'Space'], ['keyup', 'Space']];
        for (const [kind, code] of keys) canvas.dispatchEvent(new KeyboardEvent(kind, { code, key: code }));
        canvas.dispatchEvent(new MouseEvent('mousedown', { button: 0, clientX: 60, clientY: 20 }));
    }, 1000);
";

fn main() {
    let browsers: usize = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(30);
    let folder = tempfile::tempdir().expect("there is a folder");
    let (plan, data) = (folder.path().join("plan.toml"), folder.path().join("data"));
    let text = format!(
        "[[round]]\nlatency_ms = 100\nprediction = 'reconcile'\nduration_s = {ROUND_S}\nlevel = 'scrapyard'"
    );
    std::fs::write(&plan, text).expect("it can be written");
    let flags = format!("--sessions {} --web 127.0.0.1:0 --console 0 --exit-when-done", browsers / 2);
    let mut server = serve(plan.to_str().expect("it is UTF-8"), &data, &flags);
    let link = server.after("link: ");
    let console = server.after("console: http://");
    let (host, query) = console.split_once('/').expect("it has a token");
    let order = |name: &str| {
        support::http::request(
            host,
            &format!("POST /api/orders{query}"),
            &json!({ "order": name }).to_string(),
        )
    };
    let empty_mb = server.peak_memory_mb();
    // So that all play at once.
    order("pause");
    let browser = web_game::open("about:blank");
    for _ in 0..browsers {
        browser.new_window();
        let screen = json!({ "width": 64, "height": 36, "deviceScaleFactor": 1, "mobile": false });
        browser.command("Emulation.setDeviceMetricsOverride", screen);
        browser.command("Page.addScriptToEvaluateOnNewDocument", json!({ "source": PLAYER }));
        browser.go_to(&link);
        browser.until("document.querySelector('main').hidden");
    }
    order("unpause");
    for _ in 0..browsers / 2 {
        server.after("round 1 of 1 starts: ");
    }
    std::thread::sleep(Duration::from_secs(10));
    let (before, began) = (server.processor_time(), Instant::now());
    std::thread::sleep(WATCHED);
    let core_pct = 100.0 * (server.processor_time() - before).div_duration_f64(began.elapsed());
    let full_mb = server.peak_memory_mb();
    server.succeeds();

    let tables = Tables::of(&data);
    println!(
        "{browsers} browsers, {} rounds interrupted:",
        tables.select("rounds", "seat", "outcome=interrupted seat=1").len()
    );
    println!("  the server's core  {core_pct:.0}% busy");
    println!(
        "  memory             {empty_mb:.0} MB, and {:.2} MB a browser",
        (full_mb - empty_mb) / browsers as f64
    );
    for column in ["link_error_ms_p99", "bytes_down", "bytes_up", "rtt_ms_p50"] {
        let cells = tables.select("rounds", column, "outcome=time_up");
        let mut values: Vec<f64> = cells.iter().filter_map(|cell| cell.parse().ok()).collect();
        values.sort_by(f64::total_cmp);
        println!(
            "  {column:<18} {:.2} on the median seat, {:.2} at most",
            values[values.len() / 2],
            values[values.len() - 1]
        );
    }
}
