//! A real server over loopback UDP: its time for each tick, its emulator's lateness, and its traffic.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::{Duration, Instant};

use snapback::serving::Crew;
use snapback_lab::simulation::Simulation;
use snapback_lab::virtual_time::{header, identity};
use snapback_server::{Host, Options, Port};
use snapback_shared::net::udp::Driver;
use snapback_shared::net::{Machine, Outbox};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::time::{Micros, Tick};
use snapback_study::entries::Entry;
use snapback_study::measures::Measures;
use snapback_study::plan::Plan;

/// A session, with all the time that it takes from one tick of play to the next added up: the step, the snapshots,
/// every datagram that came in, encryption, and the system calls that send.
struct Timed {
    port: Port,
    played: Tick,
    spent: Duration,
    ticks: Vec<Micros>,
    /// When the first and the latest tick of play ran.
    span: Option<(Micros, Micros)>,
}

impl Machine for Timed {
    fn receive(&mut self, now: Micros, from: SocketAddr, datagram: &[u8]) {
        let start = Instant::now();
        self.port.receive(now, from, datagram);
        self.spent += start.elapsed();
    }

    fn poll(&mut self, now: Micros, out: &mut Outbox) -> Micros {
        let start = Instant::now();
        let next = self.port.poll(now, out);
        self.spent += start.elapsed();
        let played = self.port.host.session(0).world().map_or(0, |world| world.played);
        if played > std::mem::replace(&mut self.played, played) {
            let spent = std::mem::take(&mut self.spent).as_micros() as Micros;
            self.ticks.extend(self.span.map(|_| spent));
            self.span = Some((self.span.map_or(now, |span| span.0), now));
        }
        next
    }

    fn needs_attention(&self) -> bool {
        self.port.host.session(0).needs_attention()
    }
}

fn serve(plan: Plan) -> Driver<Timed> {
    let options = Options { recorded: true, replays: true, ..Options::default() };
    let header = header(&plan, 1, None);
    let timed = Timed {
        port: Port::new(Host::of_one(Arc::new(plan), options, header)),
        played: 0,
        spent: Duration::ZERO,
        ticks: Vec::new(),
        span: None,
    };
    Driver::start(UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).expect("loopback is there"), timed)
        .expect("threads start")
}

fn seat_bots(server: &Driver<Timed>, count: usize) -> Crew {
    let identities = (0..count).map(|index| identity(index, PlayerKind::Bot)).collect();
    Crew::start(server.address().expect("the socket is bound"), identities, 1).expect("threads start")
}

/// Adds a host's new entries to these, as if they were stored.
pub(super) fn take_entries(host: &mut Host, now: Micros, entries: &mut Vec<Entry>) {
    let session = host.visit(0);
    let mut new = session.take_entries();
    session.take_notices();
    if !new.is_empty() {
        session.stored(now, Ok(new.len()));
    }
    entries.append(&mut new);
}

/// Stands in for the disk until the session is over or the time is up, and returns the entries.
fn attend(server: &Driver<Timed>, limit: Duration) -> Vec<Entry> {
    let (start, mut entries) = (Instant::now(), Vec::new());
    while start.elapsed() < limit && !server.with(|timed, _| timed.port.host.session(0).over()) {
        server.wait(Duration::from_millis(100));
        server.with(|timed, now| take_entries(&mut timed.port.host, now, &mut entries));
    }
    entries
}

/// Each attempt's measures for each seat.
pub(super) fn measures(entries: Vec<Entry>) -> Vec<Vec<Measures>> {
    let mut attempts = Vec::new();
    for entry in entries {
        match entry {
            Entry::Ended(ended) => attempts.push(ended.measures),
            Entry::Logged(logged) => attempts[logged.id as usize - 1][logged.seat].merge(&logged.measures),
            _ => {}
        }
    }
    attempts
}

fn play(players: usize, settings: &str) {
    let server = serve(super::plan(&format!(
        "players = {players}\n[[round]]\nduration_s = 20\ncountdown_s = 1\n{}",
        settings.replace(", ", "\n")
    )));
    let _crew = seat_bots(&server, players);
    let seats = measures(attend(&server, Duration::from_secs(90))).pop().unwrap_or_default();
    let (mut ticks, span) =
        server.with(|timed, _| (std::mem::take(&mut timed.ticks), timed.span.unwrap_or_default()));
    let worst = |of: fn(&Measures) -> Option<f64>| seats.iter().filter_map(of).fold(f64::NAN, f64::max);
    println!("{players} bots, {settings}:");
    println!("  ticks a second     {:.2}", ticks.len() as f64 * 1e6 / (span.1 - span.0) as f64);
    println!("  time for a tick    {}", super::spread(&mut ticks));
    println!("  emulator lateness  p99 {:.3} ms, on the worst seat", worst(|seat| seat.link_error_ms_p99));
    println!(
        "  round trip         p50 {:.3} ms, p99 {:.3} ms, on the worst seat",
        worst(|seat| seat.rtt_ms_p50),
        worst(|seat| seat.rtt_ms_p99)
    );
    for (number, seat) in (1..=2).zip(&seats) {
        let rate = |bytes: Option<f64>| {
            bytes.zip(seat.played_s).map_or(f64::NAN, |(bytes, seconds)| bytes / seconds)
        };
        println!(
            "  player {number}           {:.0} bytes/s down, {:.0} up",
            rate(seat.bytes_down),
            rate(seat.bytes_up)
        );
    }
}

pub(crate) fn pair() {
    play(2, "latency_ms = 100, prediction = 'reconcile'");
}

/// Rounds with every core kept busy. It matters whether the user may have real-time priority.
pub(crate) fn busy() {
    for players in [1, 1, 1, 2, 2, 2] {
        super::beside_busy_cores(super::cores(), || play(players, "latency_ms = 100"));
    }
}

/// `classic` with short rounds, live beside simulated.
pub(crate) fn classic() {
    let mut plan = super::built_in("classic");
    plan.conditions.iter_mut().flatten().for_each(|seat| (seat.duration_s, seat.countdown_s) = (6, 1));
    let server = serve(plan.clone());
    let _crew = seat_bots(&server, plan.players);
    let live = measures(attend(&server, Duration::from_secs(180)));
    let simulated = measures(Simulation::new(plan.clone(), false).lab(1).collect());
    println!("latency_ms  prediction  each seat's rtt_ms_p50 and response_ms_p50: live | simulated");
    for ((condition, live), simulated) in plan.conditions.iter().zip(live).zip(simulated) {
        let [live, simulated] = [live, simulated].map(|seats| {
            let cells = [|seat: &Measures| seat.rtt_ms_p50, |seat: &Measures| seat.response_ms_p50]
                .map(|of| seats.iter().map(of));
            cells
                .into_iter()
                .flatten()
                .map(|cell| format!("{:>7.1}", cell.unwrap_or(f64::NAN)))
                .collect::<String>()
        });
        println!(
            "{:>10}  {:<10}{live} |{simulated}",
            condition[0].latency_ms,
            condition[0].prediction.to_string()
        );
    }
}

pub(crate) fn crowd() {
    play(48, "level = 'arena', updates = 'full'");
    play(48, "level = 'arena', updates = 'vfc-fov'");
}

/// The processor time of all this process's threads, where the system tells it.
fn processor_time() -> Option<Duration> {
    let threads = std::fs::read_dir("/proc/self/task").ok()?.flatten();
    let time = |thread: std::fs::DirEntry| {
        std::fs::read_to_string(thread.path().join("schedstat")).ok()?.split(' ').next()?.parse::<u64>().ok()
    };
    threads.map(time).sum::<Option<u64>>().map(Duration::from_nanos)
}

pub(crate) fn idle() {
    const WATCHED: Duration = Duration::from_secs(10);
    let server = serve(super::built_in("classic"));
    for (bots, words) in
        [(0, "with nobody there"), (1, "with one player waiting, that player's bot included")]
    {
        let _crew = seat_bots(&server, bots);
        attend(&server, Duration::from_secs(1));
        let before = processor_time();
        attend(&server, WATCHED);
        match processor_time().zip(before) {
            Some((after, before)) => {
                println!("{:.3}% of a core {words}", 100.0 * (after - before).div_duration_f64(WATCHED))
            }
            None => return println!("only Linux tells threads' processor time"),
        }
    }
}
