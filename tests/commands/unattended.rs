//! What befalls a real server that nobody watches: its terminal, its folder, and other servers there.

use std::fs;
use std::path::PathBuf;

use tempfile::TempDir;

use crate::support::process::{CODE, Process, serve, snapback};
use crate::support::tables::Tables;

struct Study {
    root: TempDir,
    plan: String,
    data: PathBuf,
}

impl Study {
    fn new() -> Self {
        let root = TempDir::new().unwrap();
        let plan = root.path().join("plan.toml");
        fs::write(&plan, "players = 1\norder = 'latin'\n[defaults]\nduration_s = 1\ncountdown_s = 0\n[factors]\nlatency_ms = [0, 20]").unwrap();
        Self { plan: plan.to_str().unwrap().into(), data: root.path().join("data"), root }
    }

    /// A server, and its address.
    fn serve(&self, flags: &str) -> (Process, String) {
        let mut server = serve(&self.plan, &self.data, flags);
        let address = server.after("address: ");
        (server, address)
    }

    fn seated(&self) -> Vec<String> {
        Tables::of(&self.data).select("participants", "participant ending", "")
    }
}

fn bot(address: &str, id: &str) -> Process {
    Process::start(&mut snapback(&format!("bot {address} --code {CODE} --participant {id}")))
}

#[test]
#[cfg(unix)]
fn under_nohup_it_outlives_its_terminal() {
    let study = Study::new();
    let mut command = std::process::Command::new("nohup");
    command.args([env!("CARGO_BIN_EXE_snapback"), "serve", &study.plan, "--code", CODE]);
    let mut server = Process::start(
        command.args(["--listen", "127.0.0.1:0", "--sessions", "1", "--out"]).arg(&study.data),
    );
    let address = server.after("address: ");
    server.signal("HUP");
    bot(&address, "ann").succeeds();
    server.succeeds();
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_that_takes_nothing_holds_up_no_session() {
    use std::io::{BufRead, BufReader, Write};
    /// All that a pipe holds.
    const PIPE_BYTES: usize = 64 << 10;

    let study = Study::new();
    let (_unread, mut full) = std::io::pipe().unwrap();
    let mut command = snapback(&format!("serve --code {CODE} --listen 127.0.0.1:0 --sessions 2 --out"));
    command
        .arg(&study.data)
        .arg(&study.plan)
        .stdout(std::process::Stdio::piped())
        .stderr(full.try_clone().unwrap());
    let mut server = command.spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let address = lines.find_map(|line| line.strip_prefix("address: ").map(String::from)).unwrap();
    // This ends when the pipe's other end is dropped.
    std::thread::spawn(move || full.write_all(&[b'.'; 2 * PIPE_BYTES]));
    let played = std::panic::catch_unwind(|| bot(&address, "ann").succeeds());
    server.kill().and_then(|()| server.wait()).unwrap();
    assert!(played.is_ok());
    assert_eq!(study.seated(), ["ann|finished"]);
}

#[test]
fn a_folder_that_is_moved_away_is_not_made_again_and_the_series_goes_on_when_it_is_back() {
    let study = Study::new();
    let (mut server, address) = study.serve("--sessions 2");
    bot(&address, "ann").succeeds();
    server.after(": data: ");
    let elsewhere = study.root.path().join("moved");
    fs::rename(&study.data, &elsewhere).unwrap();
    let mut bob = bot(&address, "bob");
    server.after("the study's folder is no longer at");
    bot(&address, "ann").fails_saying(&["has already taken part"]);
    assert!(!study.data.exists());
    fs::rename(&elsewhere, &study.data).unwrap();
    bob.succeeds();
    server.succeeds();
    assert_eq!(study.seated(), ["ann|finished", "bob|finished"]);
}

#[test]
fn two_servers_on_one_folder_seat_an_id_once() {
    let study = Study::new();
    let servers = ["a", "b"].map(|name| study.serve(&format!("--sessions 2 --session {name}")));
    let mut bots = servers.each_ref().map(|(_, address)| bot(address, "ann"));
    let mut codes = bots.each_mut().map(Process::exit_code);
    codes.sort();
    assert_eq!((codes, study.seated()), ([Some(0), Some(1)], vec!["ann|finished".into()]));
}

#[test]
fn a_stray_file_is_named_and_stops_no_pairing() {
    let study = Study::new();
    let (mut server, address) = study.serve("--sessions 1");
    fs::write(study.data.join("notes.sqlite"), "not a session").unwrap();
    bot(&address, "ann").succeeds();
    server.succeeds();
    assert!(
        server.printed.contains("WARNING: The server goes on without a file")
            && server.printed.contains("notes.sqlite")
    );
}

#[test]
fn a_public_address_that_stands_for_loopback_is_refused() {
    let study = Study::new();
    let mut server = serve(&study.plan, &study.data, "--public-address localhost");
    server.after("a loopback address that no other computer can reach");
    assert!(!study.data.exists());
}
