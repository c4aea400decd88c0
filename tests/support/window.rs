//! Runs the real program on the X display, and works its keyboard and mouse through xdotool.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::sleep;
use std::time::{Duration, Instant};

/// Far longer than anything takes, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(120);

/// Repeats `attempt` until it gives something.
pub fn until<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(result) = attempt() {
            return result;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        sleep(Duration::from_millis(50));
    }
}

/// Runs xdotool with these words, and returns what it prints.
pub fn xdo(words: &str) -> String {
    let output =
        Command::new("xdotool").args(words.split_whitespace()).output().expect("xdotool is installed");
    String::from_utf8_lossy(&output.stdout).trim().into()
}

/// A running `snapback`, which is killed when this is dropped.
pub struct Program {
    child: Child,
    output: PathBuf,
}

impl Program {
    /// All that it has printed.
    pub fn said(&self) -> String {
        fs::read_to_string(&self.output).unwrap_or_default()
    }

    /// Does `act` again and again until the program has printed `words`.
    pub fn prompt(&self, words: &str, mut act: impl FnMut()) {
        until(&format!("`{words}` after:\n{}", self.said()), || {
            let said = self.said();
            assert!(!said.contains("snapback: "), "{said}");
            if said.contains(words) {
                return Some(());
            }
            act();
            None
        });
    }

    /// Waits for its end.
    pub fn status(&mut self) -> ExitStatus {
        until("the program's end", || self.child.try_wait().unwrap())
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        drop((self.child.kill(), self.child.wait()));
    }
}

/// The display, which one test has at a time, and a folder to work in.
pub struct Desktop {
    folder: tempfile::TempDir,
    _turn: MutexGuard<'static, ()>,
}

impl Desktop {
    pub fn take_turn() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        Self {
            folder: tempfile::tempdir().unwrap(),
            _turn: TURN.lock().unwrap_or_else(PoisonError::into_inner),
        }
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn run(&self, arguments: &str) -> Program {
        let output = self.folder().join(format!("{:x}.txt", rand::random::<u64>()));
        let file = File::create(&output).unwrap();
        let child = super::process::snapback(arguments)
            .current_dir(self.folder())
            .env("SNAPBACK_HOME", self.folder().join("home"))
            .stdout(file.try_clone().unwrap())
            .stderr(file)
            .spawn();
        Program { child: child.unwrap(), output }
    }

    /// Serves a plan into the folder `data`. Returns the server, and the arguments that join it.
    pub fn serve(&self, plan: &str, flags: &str) -> (Program, String) {
        fs::write(self.folder().join("plan.toml"), plan).unwrap();
        let server =
            self.run(&format!("serve plan.toml --out data --listen 127.0.0.1:0 --code OPEN {flags}"));
        server.prompt("code: ", || ());
        let address = server.said().lines().find_map(|line| line.strip_prefix("address: ").map(String::from));
        (server, format!("join {} --code OPEN", address.unwrap()))
    }

    /// Starts the game, and gives its window the keyboard.
    pub fn open(&self, arguments: &str) -> (Program, Window) {
        let find = || xdo("search --onlyvisible --name ^Snapback$");
        until("the last window to close", || find().is_empty().then_some(()));
        let game = self.run(arguments);
        // Without `-noreset`, Xvfb restarts whenever xdotool leaves, and drops a game that is just connecting.
        let window = Window(until("the window", || {
            assert_eq!(game.said(), "", "the game gave up");
            Some(find()).filter(|id| !id.is_empty())
        }));
        window.focus();
        (game, window)
    }
}

/// The game's window, by its X id.
pub struct Window(pub String);

impl Window {
    pub fn focus(&self) {
        xdo(&format!("windowfocus --sync {}", self.0));
        self.point(450, 250);
    }

    /// Moves the mouse to a point of the view. The window opens at twice the view's size.
    pub fn point(&self, x: i32, y: i32) {
        xdo(&format!("mousemove --window {} {} {}", self.0, 2 * x, 2 * y));
    }
}
