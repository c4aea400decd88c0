//! Real processes, followed by the lines that they print. Each is killed when its test lets go of it.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::{Duration, Instant};

/// Far longer than anything takes, even on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(90);
/// The join code of every server here.
pub const CODE: &str = "TEST";

/// A running process.
pub struct Process {
    child: Child,
    lines: Receiver<String>,
    /// What it has printed so far, on either stream.
    pub printed: String,
}

/// The `snapback` command with these arguments, which are parted by spaces. A variable such as `SNAPBACK_TEST_JOIN` or
/// `SNAPBACK_TEST_SERVE` can name another build for that subcommand, such as the one for Windows under Wine.
pub fn snapback(arguments: &str) -> Command {
    let subcommand = arguments.split_whitespace().next().unwrap_or_default();
    let other = std::env::var(format!("SNAPBACK_TEST_{}", subcommand.to_uppercase())).ok();
    let program = other.as_deref().map_or(vec![env!("CARGO_BIN_EXE_snapback")], |it| it.split(' ').collect());
    let mut command = Command::new(program[0]);
    command.args(&program[1..]).args(arguments.split_whitespace());
    command
}

/// Starts a server, on a free port of loopback unless `flags` name another.
pub fn serve(plan: &str, out: &Path, flags: &str) -> Process {
    let listen = if flags.contains("--listen") { "" } else { "--listen 127.0.0.1:0" };
    Process::start(snapback(&format!("serve --code {CODE} {listen} {flags} --out")).arg(out).arg(plan))
}

impl Process {
    /// Starts a command.
    pub fn start(command: &mut Command) -> Self {
        let (reader, writer) = std::io::pipe().unwrap();
        command.stdin(Stdio::piped()).stdout(writer.try_clone().unwrap()).stderr(writer);
        let child = command.spawn().unwrap_or_else(|error| panic!("cannot start {command:?}: {error}"));
        // The pipe ends only when our own copies of it are closed too.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Self { child, lines, printed: String::new() }
    }

    #[track_caller]
    fn next_line(&mut self, deadline: Instant) -> Option<String> {
        let line = self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now()));
        assert!(line != Err(RecvTimeoutError::Timeout), "it hangs, having printed:\n{}", self.printed);
        line.ok().inspect(|line| self.printed += &format!("{line}\n"))
    }

    /// Reads on to the next line that has `text`, and returns the rest of that line.
    #[track_caller]
    pub fn after(&mut self, text: &str) -> String {
        let deadline = Instant::now() + PATIENCE;
        while let Some(line) = self.next_line(deadline) {
            if let Some((_, rest)) = line.split_once(text) {
                return rest.into();
            }
        }
        panic!("it ended without saying `{text}`:\n{}", self.printed)
    }

    /// Does something again and again, until a line that has `text` has come. Reads on to that line.
    #[track_caller]
    pub fn prompt(&mut self, text: &str, mut act: impl FnMut()) {
        let deadline = Instant::now() + PATIENCE;
        while Instant::now() < deadline {
            while let Ok(line) = self.lines.recv_timeout(Duration::from_millis(200)) {
                self.printed += &format!("{line}\n");
                if line.contains(text) {
                    return;
                }
            }
            act();
        }
        panic!("it never said `{text}`:\n{}", self.printed)
    }

    /// Its process id.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    /// The number that follows `after`, and then so many others, in one of Linux's accounts of it.
    fn told(&self, file: &str, after: &str, skipped: usize) -> f64 {
        let text = std::fs::read_to_string(format!("/proc/{}/{file}", self.id())).unwrap();
        text.split_once(after).unwrap().1.split_whitespace().nth(skipped).unwrap().parse().unwrap()
    }

    /// The processor time that it has used, on Linux.
    pub fn processor_time(&self) -> Duration {
        Duration::from_millis(10).mul_f64(self.told("stat", ")", 11) + self.told("stat", ")", 12))
    }

    /// The most memory that it has held, on Linux.
    pub fn peak_memory_mb(&self) -> f64 {
        self.told("status", "VmHWM:", 0) / 1000.0
    }

    /// Types a line.
    pub fn tell(&mut self, line: &str) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    /// Kills it without warning: SIGKILL, on Unix.
    pub fn kill(self) {
        drop(self);
    }

    /// Does what Ctrl-C does.
    #[cfg(unix)]
    pub fn interrupt(&self) {
        self.signal("INT");
    }

    /// Freezes it for a while, as a computer that stalls does.
    #[cfg(unix)]
    pub fn freeze(&self, span: Duration) {
        self.signal("STOP");
        std::thread::sleep(span);
        self.signal("CONT");
    }

    /// Sends it the signal of this name.
    #[cfg(unix)]
    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    }

    /// Waits for it to exit.
    #[track_caller]
    pub fn exit_code(&mut self) -> Option<i32> {
        let deadline = Instant::now() + PATIENCE;
        while self.next_line(deadline).is_some() {}
        self.child.wait().unwrap().code()
    }

    /// Waits for it to exit with 0.
    #[track_caller]
    pub fn succeeds(&mut self) {
        assert_eq!(self.exit_code(), Some(0), "{}", self.printed);
    }

    /// Waits for it to exit with 1, which a panic does not, and checks that its message has each of these parts.
    #[track_caller]
    pub fn fails_saying(&mut self, parts: &[&str]) {
        assert_eq!(self.exit_code(), Some(1), "{}", self.printed);
        let message = self.printed.split_once("snapback: ").unwrap_or_default().1;
        assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} is not in:\n{}", self.printed);
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        drop(self.child.kill().and_then(|()| self.child.wait()));
    }
}
