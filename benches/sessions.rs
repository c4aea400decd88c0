//! Many pairs on one real server that has one core, with their bots on the others, on Linux:
//! `cargo bench --bench sessions [-- PAIRS...]`. Pairs arrive over one round's length, so that each stores its rounds
//! while the others play.

#[path = "../tests/support/process.rs"]
pub mod process;

use std::collections::BTreeMap;
use std::net::{SocketAddr, UdpSocket};
use std::process::Command;
use std::time::{Duration, Instant};

use snapback_bots::Bot;
use snapback_records::{Reader, gather};
use snapback_shared::client::{Client, Player, Standing};
use snapback_shared::net::Machine;
use snapback_shared::net::encryption::Encrypted;
use snapback_shared::protocol::greeting::{Identity, PlayerKind};
use snapback_shared::random::Stream;
use snapback_shared::time::{Micros, TICK_HZ};
use snapback_study::measures::Measures;

use process::{CODE, Process};

const ROUND_S: u32 = 30;

/// The time that a virtual machine's host has kept from the first core.
fn stolen() -> Duration {
    let text = std::fs::read_to_string("/proc/stat").expect("this is Linux");
    let hundredths =
        text.split_once("cpu0").and_then(|(_, rest)| rest.split_whitespace().nth(7)?.parse().ok());
    Duration::from_millis(10) * hundredths.unwrap_or(0)
}

struct SeatedBot {
    socket: UdpSocket,
    client: Encrypted<Client>,
    bot: Bot,
    next_frame: Micros,
    next_poll: Micros,
}

/// Plays for every bot, from one thread that looks at each socket only when its client has something due. With threads
/// of their own, the bots would fill their core before the server fills its.
fn play(server: SocketAddr, pairs: u32) {
    let seat = |index: u32| {
        let socket = UdpSocket::bind("127.0.0.1:0").expect("loopback is there");
        socket.set_nonblocking(true).expect("a socket can do that");
        let identity = Identity {
            code: CODE.into(),
            token: (index + 1).into(),
            participant: None,
            kind: PlayerKind::Bot,
            agent: None,
            resumes_agent: false,
        };
        // At any phase of a tick, as people come.
        let comes = index / 2 * (ROUND_S * 1_000_000 / pairs)
            + Stream::new(1, "arrivals", index.into()).below(100_000);
        SeatedBot {
            socket,
            client: Encrypted::new(Client::new(server, identity, comes.into()), CODE),
            bot: Bot::new(index.into()),
            next_frame: comes.into(),
            next_poll: comes.into(),
        }
    };
    let mut seats = (0..2 * pairs).map(seat).collect::<Vec<_>>();
    let began = Instant::now();
    let mut buffer = [0; 1500];
    let now = || began.elapsed().as_micros() as Micros;
    while !seats.is_empty() {
        let is_due = |seat: &&mut SeatedBot| seat.next_frame.min(seat.next_poll) <= now();
        for SeatedBot { socket, client, bot, next_frame, next_poll } in seats.iter_mut().filter(is_due) {
            while let Ok(length) = socket.recv(&mut buffer) {
                client.receive(now(), server, &buffer[..length]);
            }
            if *next_frame <= now() {
                *next_frame = bot.frame(now(), &mut client.machine);
            }
            *next_poll = client.poll(now(), &mut |to, datagram| drop(socket.send_to(datagram, to)));
        }
        seats
            .retain(|seat| !matches!(seat.client.machine.standing(), Standing::Closed | Standing::Failed(_)));
    }
}

fn run(pairs: u32) {
    let folder = tempfile::tempdir().expect("there is a folder");
    let plan =
        format!("repeat = 2\n[[round]]\nlatency_ms = 100\nprediction = 'reconcile'\nduration_s = {ROUND_S}");
    std::fs::write(folder.path().join("plan.toml"), plan).expect("it can be written");
    let flags = format!(
        "serve plan.toml --out data --listen 127.0.0.1:0 --code {CODE} --session s --sessions {pairs}"
    );
    let mut command = Command::new("taskset");
    command.args(["-c", "0", env!("CARGO_BIN_EXE_snapback")]).args(flags.split(' ')).current_dir(&folder);
    let mut server = Process::start(&mut command);
    let address = server.after("address: ").parse().expect("it is an address");
    let busy = |server: &Process| ([server.processor_time(), stolen()], Instant::now());
    let empty_mb = server.peak_memory_mb();
    let bots = std::thread::spawn(move || play(address, pairs));
    let mut began = BTreeMap::new();
    let mut took_s = BTreeMap::new();
    let mut all_playing = None;
    let mut load = None;
    while took_s.len() < pairs as usize {
        let line = server.after("Z s-");
        let name = format!("s-{}", line.split(':').next().unwrap_or_default());
        if line.contains("round 1 of 2 starts") && began.len() + 1 == pairs as usize {
            all_playing = Some(busy(&server));
        }
        if line.contains(" starts") {
            began.insert(name, Instant::now());
        } else if line.contains("round 2 ended") && !line.contains("interrupted") {
            took_s.insert(name.clone(), began[&name].elapsed().as_secs_f64());
            let shares = |(before, at): ([Duration; 2], Instant)| {
                [0, 1].map(|it| 100.0 * (busy(&server).0[it] - before[it]).div_duration_f64(at.elapsed()))
            };
            load.get_or_insert_with(|| (all_playing.map_or([f64::NAN; 2], shares), server.peak_memory_mb()));
        }
    }
    server.succeeds();
    drop(bots.join());
    let mut seats = Vec::new();
    let mut rates = Vec::new();
    let mut interrupted = 0;
    for listing in gather(&[folder.path().join("data")]).expect("they can be listed") {
        let record = Reader::open(&listing.path).expect("it can be read");
        let last = &record.attempts[record.attempts.len() - 1].seats[0].measures;
        let ticks = last.wait_s.zip(last.played_s).map(|(wait, play)| (wait + play) * f64::from(TICK_HZ));
        rates.extend(ticks.map(|ticks| ticks / took_s[&record.header.name]));
        interrupted += record.attempts.iter().filter(|attempt| !attempt.analysed()).count();
        seats.extend(record.attempts.into_iter().flat_map(|attempt| attempt.seats).map(|seat| seat.measures));
    }
    let spread = |of: fn(&Measures) -> Option<f64>| {
        let mut values: Vec<f64> = seats.iter().filter_map(of).collect();
        values.sort_by(f64::total_cmp);
        format!(
            "{:.2} on the median seat, {:.2} on the worst",
            values[values.len() / 2],
            values[values.len() - 1]
        )
    };
    let ([core_pct, stolen_pct], full_mb) = load.unwrap_or_default();
    println!("{pairs} pairs, {interrupted} rounds interrupted:");
    println!(
        "  ticks a second              {:.2} in the slowest session",
        rates.into_iter().fold(f64::NAN, f64::min)
    );
    println!("  emulator lateness, p99, ms  {}", spread(|seat| seat.link_error_ms_p99));
    println!("  outage, s                   {}", spread(|seat| seat.outage_s));
    println!("  the server's core           {core_pct:.0}% busy, {stolen_pct:.0}% stolen");
    println!(
        "  memory                      {empty_mb:.0} MB, and {:.2} MB a session",
        (full_mb - empty_mb) / f64::from(pairs)
    );
}

fn main() {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let (others, own) = (format!("1-{}", cores - 1), std::process::id().to_string());
    let moved = Command::new("taskset").args(["-p", "-c", &others, &own]).output();
    assert!(moved.is_ok_and(|output| output.status.success()), "it needs taskset, and two cores");
    let asked: Vec<u32> = std::env::args().filter_map(|word| word.parse().ok()).collect();
    for pairs in if asked.is_empty() { vec![50] } else { asked } {
        run(pairs);
    }
}
