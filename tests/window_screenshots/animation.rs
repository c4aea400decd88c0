//! The README's animation: the same keys in the same round, without prediction and with it.

use std::path::PathBuf;
use std::process::Command;
use std::time::{Duration, Instant};

use crate::support::window::{Desktop, xdo};

/// Where Xvfb keeps its screen, given `-fbdir /tmp`. To copy it is far quicker than to ask for a picture.
const SCREEN: &str = "/tmp/Xvfb_screen0";
const FRAME: Duration = Duration::from_millis(70);
const LATENCY_MS: u32 = 400;
/// Each key that is held, what to call it, and for how many frames.
const KEYS: [(&str, &str, usize); 7] = [
    ("", "", 8),
    ("d", "RIGHT", 12),
    ("", "", 12),
    ("space", "JUMP", 4),
    ("", "", 16),
    ("a", "LEFT", 12),
    ("", "", 10),
];

/// Returns each frame's file, and the key that was down in it.
fn film(desktop: &Desktop, prediction: &str) -> Vec<(PathBuf, &'static str)> {
    let plan =
        format!("round = [{{ latency_ms = {LATENCY_MS}, prediction = '{prediction}', countdown_s = 0 }}]");
    let (_server, _game, window) = crate::play_until(desktop, &plan, "starts");
    xdo(&format!("windowmove --sync {} 0 0", window.0));
    window.point(420, 240);
    xdo("sleep 3");
    let began = Instant::now();
    let mut frames = Vec::new();
    for (key, name, length) in KEYS {
        if !key.is_empty() {
            xdo(&format!("keydown {key}"));
        }
        for _ in 0..length {
            let file = desktop.folder().join(format!("{prediction}-{}.xwd", frames.len()));
            std::fs::copy(SCREEN, &file).expect("Xvfb is given -fbdir /tmp");
            frames.push((file, name));
            std::thread::sleep((FRAME * frames.len() as u32).saturating_sub(began.elapsed()));
        }
        if !key.is_empty() {
            xdo(&format!("keyup {key}"));
        }
    }
    frames
}

pub(crate) fn prediction(desktop: &Desktop) {
    let films = [("off", "No prediction"), ("smooth", "Prediction")]
        .map(|(mode, title)| (film(desktop, mode), title));
    let mut convert = Command::new("convert");
    convert.args(["-delay", &(FRAME.as_millis() / 10).to_string(), "-font", "DejaVu-Sans-Bold"]);
    for frame in 0..films[0].0.len() {
        convert.arg("(");
        for (film, title) in &films {
            let (file, key) = &film[frame];
            convert.arg("(").arg(file).args([
                "+gravity",
                "-crop",
                "840x500+0+120",
                "+repage",
                "-sample",
                "50%",
            ]);
            convert.args(["-gravity", "north", "-pointsize", "17", "-fill", "white", "-annotate", "+0+10"]);
            convert.arg(format!("{title}, at {LATENCY_MS} ms"));
            convert.args(["-pointsize", "28", "-fill", "gold", "-annotate", "+0+44", key]);
            convert.args(["-bordercolor", "white", "-border", "2x0", ")"]);
        }
        convert.args(["+append", ")"]);
    }
    let path = crate::image_path("prediction.gif");
    convert.args(["+dither", "-colors", "96", "+remap", "-layers", "optimize", "-loop", "0", &path]);
    assert!(convert.status().expect("ImageMagick is installed").success());
    println!("{path}");
}
