//! Headless Chromium, driven through the `chromedriver` on the path.

use std::process::Command;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::http::request;
use super::process::{PATIENCE, Process};

/// The key under which WebDriver names an element.
const ELEMENT: &str = "element-6066-11e4-a52e-4f735466cecf";

/// A browser with one page.
pub struct Browser {
    host: String,
    session: String,
    _driver: Process,
}

/// Chromium does not start as root with its sandbox on.
fn is_root() -> bool {
    Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout.trim_ascii() == b"0")
}

/// Tries until something is there, since a page changes in its own time.
#[track_caller]
fn patiently<T>(mut attempt: impl FnMut() -> Result<T, Value>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match attempt() {
            Ok(found) => return found,
            Err(last) => assert!(Instant::now() < deadline, "the browser still says {last}"),
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}

impl Browser {
    /// Starts a browser at an address.
    pub fn open(address: &str) -> Self {
        Self::open_with("--disable-gpu --window-size=1240,1000", address)
    }

    /// The same, with these flags besides the usual ones.
    pub fn open_with(more: &str, address: &str) -> Self {
        let mut driver = Process::start(Command::new("chromedriver").arg("--port=0"));
        let host =
            format!("127.0.0.1:{}", driver.after("started successfully on port ").trim_end_matches('.'));
        let flags = "--headless --disable-quic --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --disable-dev-shm-usage";
        let flags: Vec<&str> =
            flags.split(' ').chain(more.split(' ')).chain(is_root().then_some("--no-sandbox")).collect();
        let wishes =
            json!({ "capabilities": { "alwaysMatch": { "goog:chromeOptions": { "args": flags } } } });
        let reply: Value =
            serde_json::from_str(&request(&host, "POST /session", &wishes.to_string()).body).unwrap();
        let session = reply["value"]["sessionId"].as_str().unwrap_or_else(|| panic!("{reply}")).into();
        let browser = Self { host, session, _driver: driver };
        browser.go_to(address);
        browser
    }

    /// Opens another address in the same tab.
    pub fn go_to(&self, address: &str) {
        self.post("url", json!({ "url": address })).unwrap();
    }

    /// Sends a command of Chromium's own protocol.
    pub fn command(&self, name: &str, parameters: Value) -> Value {
        self.post("goog/cdp/execute", json!({ "cmd": name, "params": parameters })).unwrap()
    }

    /// Holds a key down for so many milliseconds. WebDriver's Enter is `\u{e007}`.
    pub fn hold(&self, key: char, ms: u32) {
        let [down, up] = ["keyDown", "keyUp"].map(|step| json!({ "type": step, "value": key }));
        let steps = json!([down, { "type": "pause", "duration": ms }, up]);
        self.post("actions", json!({ "actions": [{ "type": "key", "id": "keys", "actions": steps }] }))
            .unwrap();
    }

    /// Holds a mouse button down at a pixel for so many milliseconds.
    pub fn press_at(&self, (x, y): (u32, u32), button: u32, ms: u32) {
        let [down, up] = ["pointerDown", "pointerUp"].map(|step| json!({ "type": step, "button": button }));
        let steps =
            json!([{ "type": "pointerMove", "x": x, "y": y }, down, { "type": "pause", "duration": ms }, up]);
        self.post("actions", json!({ "actions": [{ "type": "pointer", "id": "mouse", "actions": steps }] }))
            .unwrap();
    }

    /// Puts a new tab in front of the page while something is done.
    pub fn hide_during(&self, work: impl FnOnce()) {
        let tab = self.command("Target.createTarget", json!({ "url": "about:blank" }));
        work();
        self.command("Target.closeTarget", tab);
    }

    fn post(&self, path: &str, body: Value) -> Result<Value, Value> {
        let reply = request(&self.host, &format!("POST /session/{}/{path}", self.session), &body.to_string());
        let value = serde_json::from_str::<Value>(&reply.body).unwrap()["value"].take();
        if reply.code == 200 { Ok(value) } else { Err(value) }
    }

    #[track_caller]
    fn act(&self, selector: &str, action: &str, body: Value) {
        patiently(|| {
            let element = self.post("element", json!({ "using": "css selector", "value": selector }))?;
            self.post(&format!("element/{}/{action}", element[ELEMENT].as_str().unwrap()), body.clone())
        });
    }

    /// Clicks an element with the mouse, once it is there.
    #[track_caller]
    pub fn click(&self, selector: &str) {
        self.act(selector, "click", json!({}));
    }

    /// Clicks twice in one place with the mouse, as someone who double-clicks does.
    pub fn double_click(&self, selector: &str) {
        let element =
            patiently(|| self.post("element", json!({ "using": "css selector", "value": selector })));
        let [down, up] = ["pointerDown", "pointerUp"].map(|step| json!({ "type": step, "button": 0 }));
        let to = json!({ "type": "pointerMove", "origin": element, "x": 0, "y": 0 });
        let steps = json!([to, down, up, { "type": "pause", "duration": 120 }, down, up]);
        self.post("actions", json!({ "actions": [{ "type": "pointer", "id": "mouse", "actions": steps }] }))
            .unwrap();
    }

    /// Presses the browser's own button.
    pub fn reload(&self) {
        self.post("refresh", json!({})).unwrap();
    }

    /// Presses the browser's Back.
    pub fn back(&self) {
        self.post("back", json!({})).unwrap();
    }

    /// Goes on in a new window, which is blank. The last one stays open.
    pub fn new_window(&self) {
        let window = self.post("window/new", json!({ "type": "window" })).unwrap();
        self.post("window", json!({ "handle": window["handle"] })).unwrap();
    }

    /// Makes the page this wide, as on a phone.
    pub fn narrow_to(&self, width: u32) {
        let screen = json!({ "width": width, "height": 844, "deviceScaleFactor": 1, "mobile": false });
        self.command("Emulation.setDeviceMetricsOverride", screen);
    }

    /// Types into an element with the keyboard.
    #[track_caller]
    pub fn type_into(&self, selector: &str, text: &str) {
        self.act(selector, "value", json!({ "text": text }));
    }

    /// The value of a JavaScript expression.
    pub fn value_of(&self, expression: &str) -> Value {
        let script = json!({ "script": format!("return {expression}"), "args": [] });
        self.post("execute/sync", script).unwrap_or_else(|error| error)
    }

    /// Waits until a JavaScript expression is true.
    #[track_caller]
    pub fn until(&self, expression: &str) {
        patiently(|| match self.value_of(expression) {
            Value::Bool(true) => Ok(()),
            other => Err(json!([other, self.value_of("document.body.innerText")])),
        });
    }

    /// Waits until an element shows some text.
    #[track_caller]
    pub fn sees(&self, selector: &str, text: &str) {
        self.until(&format!(
            "document.querySelector({}).innerText.includes({})",
            json!(selector),
            json!(text)
        ));
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        request(&self.host, &format!("DELETE /session/{}", self.session), "");
    }
}
