//! From a real key event to changed pixels in the real window, beside the `response_ms_p50` that was recorded.
//! With `--features web` it also measures the game in Chromium. It reads the screen from the file that Xvfb keeps it in:
//!
//! `xvfb-run -a -s "-screen 0 1280x720x24 -noreset -fbdir /tmp" cargo bench --bench pixels -- /tmp/Xvfb_screen0`
//!
//! With `native` or `browser` after that, it measures that client alone.

#[path = "../tests/support/mod.rs"]
pub mod support;

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use snapback_analysis::export;
use snapback_shared::random::Stream;
use snapback_shared::time::{Micros, as_ms, percentile};

use support::window::{Desktop, until, xdo};

const KEY_EVENTS: usize = 30;
/// The hero is a block of one colour standing, and of another crouching. Each is given as the screen holds it.
const STANDING: [u8; 3] = [0xfe, 0x01, 0xfd];
const CROUCHING: [u8; 3] = [0x02, 0xfc, 0x03];

fn block_hero() -> String {
    let colour = |[blue, green, red]: [u8; 3]| format!("'#{red:02x}{green:02x}{blue:02x}'");
    let sprite = |name: &str, letter: &str| {
        let frame = format!("{}\n", letter.repeat(40)).repeat(40);
        format!("[sprite.hero1_{name}]\norigin = [20, 40]\nframes = ['''\n{frame}''']\n")
    };
    format!(
        "[palette]\ns = {}\nc = {}\n{}{}",
        colour(STANDING),
        colour(CROUCHING),
        sprite("idle", "s"),
        sprite("crouch", "c")
    )
}

fn colour_at(screen: &mut File, offset: u64) -> [u8; 3] {
    let mut colour = [0; 3];
    screen
        .seek(SeekFrom::Start(offset))
        .and_then(|_| screen.read_exact(&mut colour))
        .expect("the screen can be read");
    colour
}

/// The offset of a pixel in the standing hero's bottom left, where neither its gun nor its marker is.
fn find_hero(screen: &str) -> Option<u64> {
    let bytes = fs::read(screen).expect("give the path of Xvfb's screen file");
    let run = [STANDING.as_slice(); 8];
    let starts =
        bytes.windows(32).enumerate().filter(|(_, pixels)| pixels.chunks(4).map(|pixel| &pixel[..3]).eq(run));
    starts.map(|(offset, _)| offset as u64).next_back().map(|last| last - 4 * 60 - 4 * 1280 * 4)
}

/// Chromium, with the game over the whole screen. It is killed when this is dropped.
struct Chromium(Child);

impl Chromium {
    fn open(link: &str, profile: &Path) -> Self {
        let flags = "--kiosk --window-position=0,0 --window-size=1280,720 --no-first-run --disable-background-networking \
                     --disable-component-update --disable-sync --test-type --force-color-profile=srgb --use-angle=gl \
                     --ignore-gpu-blocklist --allow-loopback-in-peer-connection";
        // It does not start as root with its sandbox on.
        let is_root =
            Command::new("id").arg("-u").output().is_ok_and(|output| output.stdout.trim_ascii() == b"0");
        let mut command = Command::new("chromium");
        command.args(flags.split(' ').chain(is_root.then_some("--no-sandbox"))).arg(link);
        command.arg(format!("--user-data-dir={}", profile.display())).stderr(Stdio::null());
        Self(command.spawn().expect("chromium is installed"))
    }
}

impl Drop for Chromium {
    fn drop(&mut self) {
        drop((self.0.kill(), self.0.wait()));
    }
}

fn measure(screen: &str, client: &str, latency_ms: u32, prediction: &str) {
    let desktop = Desktop::take_turn();
    let content = desktop.folder().join("content");
    fs::create_dir(&content)
        .and_then(|()| fs::write(content.join("block.toml"), block_hero()))
        .expect("the folder is writable");
    let duration_s =
        8 + KEY_EVENTS as u32 * (latency_ms + if client == "browser" { 350 } else { 200 }) / 1000;
    let round = format!(
        "level = 'tutorial', latency_ms = {latency_ms}, prediction = '{prediction}', duration_s = {duration_s}"
    );
    let flags = if client == "browser" { "--web 127.0.0.1:0 --exit-when-done" } else { "" };
    let (mut server, join) = desktop
        .serve(&format!("players = 1\ncontent = 'content'\nround = [{{ {round}, countdown_s = 1 }}]"), flags);
    let _game = (client == "native").then(|| desktop.open(&join));
    let _browser = (client == "browser").then(|| {
        let link =
            until("the link", || Some(server.said().split_once("link: ")?.1.lines().next()?.to_owned()));
        xdo("mousemove 900 500");
        Chromium::open(&link, &desktop.folder().join("profile"))
    });
    server.prompt("starts", || drop(xdo("key Return sleep 0.5")));
    // Until the countdown, the blinking of a new life and the camera's easing are over.
    sleep(Duration::from_secs(5));
    let offset = until("the hero", || find_hero(screen));
    let mut file = File::open(screen).expect("the screen can be read");
    let mut keyboard =
        Command::new("xdotool").arg("-").stdin(Stdio::piped()).spawn().expect("xdotool is installed");
    let mut keys = keyboard.stdin.take().expect("it has a pipe");
    let mut stream = Stream::new(1, "pauses", 0);
    let mut times = Vec::new();
    for (order, colour) in [("keydown", CROUCHING), ("keyup", STANDING)].into_iter().cycle().take(KEY_EVENTS)
    {
        sleep(Duration::from_micros(50_000 + u64::from(stream.below(50_000))));
        let start = Instant::now();
        keys.write_all(format!("{order} --delay 0 s\n").as_bytes()).expect("xdotool is listening");
        while colour_at(&mut file, offset) != colour {
            assert!(start.elapsed() < Duration::from_secs(5), "the hero never changed");
            sleep(Duration::from_micros(250));
        }
        times.push(start.elapsed().as_micros() as Micros);
    }
    drop(keys);
    assert!(keyboard.wait().is_ok() && server.status().success());
    let rounds = export::rounds(&[desktop.folder().join("data")]).expect("the session is stored");
    let [response, to_frame, to_screen, frame, usual, high] = [
        "response_ms_p50",
        "key_to_frame_ms_p50",
        "frame_to_screen_ms_p50",
        "frame_ms_p50",
        "rtt_ms_p50",
        "rtt_ms_p99",
    ]
    .map(|column| rounds[0][column].parse().unwrap_or(f64::NAN));
    let seen = percentile(&mut times, 50).map_or(f64::NAN, as_ms);
    let frames = (seen - response) / frame;
    println!(
        "{client:<7}  {latency_ms:>10}  {prediction:<10}  {seen:>13.1}  {response:>15.1}  {frame:>12.1}  {frames:>14.2}  \
         {usual:>10.1}  {high:>10.1}  {to_frame:>19.1}  {to_screen:>22.1}"
    );
}

fn main() {
    let Some(screen) = std::env::args().skip(1).find(|word| !word.starts_with('-')) else {
        return println!("this benchmark needs Xvfb; its command is at the top of benches/pixels.rs");
    };
    println!(
        "client   latency_ms  prediction  key to pixels  response_ms_p50  frame_ms_p50  frames between  rtt_ms_p50  rtt_ms_p99  \
         key_to_frame_ms_p50  frame_to_screen_ms_p50"
    );
    let only = std::env::args().find(|word| ["native", "browser"].contains(&word.as_str()));
    let clients = ["native"].into_iter().chain(cfg!(feature = "web").then_some("browser"));
    for client in clients.filter(|client| only.as_ref().is_none_or(|only| only == client)) {
        for latency_ms in [0, 100, 400] {
            for prediction in ["off", "snap"] {
                measure(&screen, client, latency_ms, prediction);
            }
        }
    }
}
