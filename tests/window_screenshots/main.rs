//! Takes the manual's pictures from the real window, into `docs/images`. It needs xdotool and ImageMagick:
//! `xvfb-run -a -s "-screen 0 1280x1024x24 -noreset -fbdir /tmp" cargo test --test window_screenshots`.
//! After `--`, name the scenes to take, or none for all.

mod animation;
#[path = "../support/mod.rs"]
pub mod support;

use std::process::Command;

use support::window::{Desktop, Program, Window, until, xdo};

/// The colour of the boss's health bar.
const BOSS_BAR: &str = "FF5580";

fn import(window: &Window, arguments: &[&str]) -> String {
    let output = Command::new("import").args(["-window", &window.0, "-depth", "8"]).args(arguments).output();
    let output = output.expect("ImageMagick is installed");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into()
}

fn image_path(file: &str) -> String {
    format!("{}/docs/images/{file}", env!("CARGO_MANIFEST_DIR"))
}

fn shoot(window: &Window, name: &str) {
    let path = image_path(&format!("{name}.png"));
    import(window, &["-strip", &path]);
    println!("{path}");
}

/// Runs right for a while, jumping and firing.
fn charge(jumps: usize) {
    xdo(&format!("keydown d mousedown 1 {} keyup d", "key space sleep 0.45 ".repeat(jumps)));
}

fn menu_and_tutorial(desktop: &Desktop) {
    let (_game, window) = desktop.open("");
    xdo("sleep 1.5");
    shoot(&window, "menu");
    xdo(
        "key Return sleep 2.5 keydown d sleep 1.3 key space sleep 1 keydown s sleep 2.4 keyup d key space sleep 0.5 keyup s",
    );
    xdo("keydown d sleep 0.5 keyup d key 1 sleep 1");
    window.point(452, 190);
    xdo("sleep 0.2");
    shoot(&window, "tutorial");
}

fn playground(desktop: &Desktop) {
    let (_game, window) = desktop.open("play --set countdown_s=0");
    xdo("sleep 2.5 key b sleep 2 keydown d sleep 0.9");
    shoot(&window, "playground");
    xdo("keyup d");
}

/// A bot leads the way, and a hero who falls behind and dies comes back beside it.
fn co_op(desktop: &Desktop) {
    let plan = "name = 'pictures'\nround = [{ duration_s = 300, countdown_s = 0, prediction = 'smooth' }]";
    let (server, join) = desktop.serve(plan, "--bots 1");
    let (_game, window) = desktop.open(&join);
    server.prompt("starts", || drop(xdo("key Return sleep 0.5")));
    window.point(500, 220);
    xdo("sleep 1");
    charge(14);
    shoot(&window, "level");

    until("the boss", || {
        charge(2);
        import(&window, &["-crop", "1x1+720+35", "txt:-"]).contains(BOSS_BAR).then_some(())
    });
    charge(2);
    window.point(500, 190);
    xdo("sleep 1.5");
    shoot(&window, "boss");
    window.point(474, 170);
    xdo("mouseup 1 key 2 mousedown 3 sleep 0.3");
    shoot(&window, "scope");
    xdo("mouseup 3");
}

fn duel(desktop: &Desktop) {
    let plan =
        "name = 'duel'\nround = [{ level = 'duel', sight = 'line', countdown_s = 0, prediction = 'smooth' }]";
    let (server, join) = desktop.serve(plan, "--bots 1");
    let (_game, window) = desktop.open(&join);
    server.prompt("starts", || drop(xdo("key Return sleep 0.5")));
    window.point(450, 200);
    xdo("sleep 1");
    charge(4);
    shoot(&window, "duel");
    xdo("mouseup 1");
}

/// Plays a plan's first rounds alone, up to a line of the server's.
fn play_until(desktop: &Desktop, plan: &str, line: &str) -> (Program, Program, Window) {
    let (server, join) = desktop.serve(&format!("players = 1\n{plan}"), "");
    let (game, window) = desktop.open(&join);
    server.prompt("starts", || drop(xdo("key Return sleep 0.1")));
    server.prompt(line, || ());
    (server, game, window)
}

fn question(desktop: &Desktop) {
    let plan = "round = [{ duration_s = 1, show_results = false }]\n\
        after_round = [{ id = 'fun', text = 'How much fun was this round?', kind = 'scale', max = 7, labels = ['No fun', 'Great fun'] }]";
    let (_server, _game, window) = play_until(desktop, plan, "round 1 ended");
    xdo("sleep 3 key Return sleep 2 key 5 sleep 0.5");
    shoot(&window, "question");
}

fn trial(desktop: &Desktop) {
    let plan = "defaults = { level = 'tutorial', duration_s = 1 }\nthreshold = { setting = 'latency_ms', start = 200, steps = [40] }";
    let (_server, _game, window) = play_until(desktop, plan, "round 2 ended");
    xdo("sleep 2");
    shoot(&window, "trial");
}

fn range(desktop: &Desktop) {
    let plan =
        "round = [{ level = 'range', weapons = 'ak47', hitscan = true, target_shots = 1, countdown_s = 0 }]";
    let (_server, _game, window) = play_until(desktop, plan, "starts");
    xdo("sleep 2.5");
    shoot(&window, "range");
}

/// Takes one or more pictures.
type Scene = fn(&Desktop);

fn main() {
    let scenes: [(&str, Scene); 8] = [
        ("menu", menu_and_tutorial),
        ("playground", playground),
        ("co-op", co_op),
        ("duel", duel),
        ("question", question),
        ("trial", trial),
        ("range", range),
        ("animation", animation::prediction),
    ];
    let wanted: Vec<String> = std::env::args().skip(1).collect();
    for (name, scene) in scenes {
        if wanted.is_empty() || wanted.iter().any(|it| it == name) {
            scene(&Desktop::take_turn());
        }
    }
}
