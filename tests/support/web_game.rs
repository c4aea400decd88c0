//! The game in headless Chromium, drawn in software.

use serde_json::json;

use super::browser::Browser;

/// WebDriver's name for that key.
pub const ENTER: char = '\u{e007}';
/// With these, a computer that has only a loopback interface and no graphics card can play.
pub const FLAGS: &str = "--enable-unsafe-swiftshader --allow-loopback-in-peer-connection --disable-features=WebRtcHideLocalIpsWithMdns";

/// Opens a link, in a page whose pixels are the view's: 640 by 360.
pub fn open(link: &str) -> Browser {
    let browser = Browser::open_with(FLAGS, "about:blank");
    move_to_screen(&browser, 1);
    browser.go_to(link);
    browser
}

/// Puts the page on a screen that has so many pixels across each of the page's.
pub fn move_to_screen(browser: &Browser, density: u32) {
    let screen = json!({ "width": 640, "height": 360, "deviceScaleFactor": density, "mobile": false });
    browser.command("Emulation.setDeviceMetricsOverride", screen);
}

/// All that the page has fetched, as it crossed the network.
pub fn downloaded_bytes(browser: &Browser) -> u64 {
    let sum = "performance.getEntries().reduce((bytes, entry) => bytes + (entry.transferSize ?? 0), 0)";
    browser.value_of(sum).as_u64().expect("it is a number")
}

/// Presses Enter until one of the page's own elements shows.
#[track_caller]
pub fn enter_until(browser: &Browser, selector: &str) {
    let is_shown = || browser.value_of(&format!("document.querySelector('{selector}').hidden")) == false;
    for _ in 0..300 {
        if is_shown() {
            return;
        }
        browser.hold(ENTER, 200);
    }
    panic!("{selector} never showed");
}

/// Waits until the page's text field has the keyboard, and the game takes Enter.
pub fn await_field(browser: &Browser) {
    browser.until("document.activeElement.id == 'typed'");
    std::thread::sleep(std::time::Duration::from_millis(700));
}
