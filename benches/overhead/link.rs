//! The emulator's error as seen from outside, on a round trip of 100 ms over loopback, beside a bare relay that
//! sleeps until each datagram's deadline and sends it. The two run at the same time.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::mpsc;
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

use snapback_shared::net::link::{Direction, Link};
use snapback_shared::net::thread_priority::raise_thread_priority;
use snapback_shared::net::udp::Driver;
use snapback_shared::net::{Machine, Outbox};
use snapback_shared::settings::Settings;
use snapback_shared::time::{MS, Micros, SECOND, as_ms, percentile};

const ROUND_TRIP: Micros = 100 * MS;
const PROBES: u32 = 2000;
const GAP: Duration = Duration::from_micros(7_321);

/// Sends every datagram back, through both directions of a link, on the server's own driver.
struct Echo {
    up: Link,
    down: Link,
    client: Option<SocketAddr>,
    datagram: Vec<u8>,
}

impl Machine for Echo {
    fn receive(&mut self, now: Micros, from: SocketAddr, datagram: &[u8]) {
        self.client = Some(from);
        self.up.push(now, datagram);
    }

    fn poll(&mut self, now: Micros, out: &mut Outbox) -> Micros {
        while self.down.pop(now, &mut self.datagram).is_some() {
            if let Some(client) = self.client {
                out(client, &self.datagram);
            }
        }
        while self.up.pop(now, &mut self.datagram).is_some() {
            self.down.push(now, &self.datagram);
        }
        [self.up.due(), self.down.due()].into_iter().flatten().min().unwrap_or(now + SECOND)
    }
}

fn socket() -> UdpSocket {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).expect("loopback is there");
    socket.set_read_timeout(Some(Duration::from_secs(1))).expect("the timeout is not zero");
    socket
}

/// Holds each datagram for half the round trip, twice, as the emulator does. It ends after a second of silence.
fn bare_relay(socket: &UdpSocket) {
    let half = Duration::from_micros(ROUND_TRIP as u64 / 2);
    let wait_for = |due: Instant| sleep(due.saturating_duration_since(Instant::now()));
    let (to_up, up) = mpsc::channel();
    let (to_down, down) = mpsc::channel::<(Instant, ([u8; 8], SocketAddr))>();
    thread::scope(|scope| {
        scope.spawn(move || {
            for (due, datagram) in up {
                wait_for(due);
                to_down.send((Instant::now() + half, datagram)).expect("the next stage outlives this one");
            }
        });
        scope.spawn(move || {
            for (due, (bytes, client)) in down {
                wait_for(due);
                drop(socket.send_to(&bytes, client));
            }
        });
        let (to_up, mut bytes) = (to_up, [0; 8]);
        while let Ok((_, client)) = socket.recv_from(&mut bytes) {
            to_up.send((Instant::now() + half, (bytes, client))).expect("the next stage outlives this one");
        }
    });
}

/// Each probe's round trip, less the intended one.
fn probe(server: SocketAddr) -> Vec<Micros> {
    // Or the probe's own waits for a core would be laid at the door of what it measures.
    raise_thread_priority();
    let (socket, start) = (socket(), Instant::now());
    let now = || start.elapsed().as_micros() as Micros;
    thread::scope(|scope| {
        scope.spawn(|| {
            for _ in 0..PROBES {
                drop(socket.send_to(&now().to_le_bytes(), server));
                sleep(GAP);
            }
        });
        let mut bytes = [0; 8];
        let echo =
            |_| socket.recv(&mut bytes).ok().map(|_| now() - Micros::from_le_bytes(bytes) - ROUND_TRIP);
        (0..PROBES).map_while(echo).collect()
    })
}

fn print(name: &str, mut errors: Vec<Micros>) {
    let (count, tenth) = (errors.len(), errors.len() / 10);
    let drift = percentile(&mut errors[count - tenth..], 50).zip(percentile(&mut errors[..tenth], 50));
    let drift = drift.map_or(f64::NAN, |(last, first)| as_ms(last - first));
    println!(
        "  {name:<9} {}   drift {drift:+.3} ms   {count} of {PROBES} came back",
        super::spread(&mut errors)
    );
}

pub(crate) fn run() {
    let cores = super::cores();
    for busy in [0, cores] {
        let settings = Settings { latency_ms: (ROUND_TRIP / MS) as u32, ..Settings::default() };
        let [up, down] = [Direction::Up, Direction::Down].map(|direction| {
            let mut link = Link::new(direction);
            link.emulate(0, &settings, None, 1);
            link
        });
        let emulator = Driver::start(socket(), Echo { up, down, client: None, datagram: Vec::new() })
            .expect("threads start");
        let relay = socket();
        let addresses =
            [emulator.address(), relay.local_addr()].map(|address| address.expect("the socket is bound"));
        println!("error of a 100 ms round trip, with {busy} of {cores} cores kept busy:");
        let errors = thread::scope(|scope| {
            scope.spawn(|| bare_relay(&relay));
            super::beside_busy_cores(busy, || {
                addresses.map(|address| scope.spawn(move || probe(address))).map(|probe| probe.join())
            })
        });
        for (name, errors) in ["emulator", "bare loop"].into_iter().zip(errors) {
            print(name, errors.expect("the probe ends"));
        }
    }
}
