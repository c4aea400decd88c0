//! The same round over loopback UDP, with and without encryption: its round trip, and its bytes as recorded and on the wire.

use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::sync::Arc;
use std::thread::sleep;
use std::time::Duration;

use snapback_bots::Bot;
use snapback_lab::virtual_time::{CODE, header, identity};
use snapback_server::{Host, Options, Port};
use snapback_shared::client::{Client, Player};
use snapback_shared::net::encryption::Encrypted;
use snapback_shared::net::udp::Driver;
use snapback_shared::net::{Machine, Outbox};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::time::Micros;

const ROUND_S: u32 = 30;

/// A server, with the bytes that pass its socket during play.
struct Counted<M> {
    machine: M,
    host: fn(&mut M) -> &mut Host,
    bytes_up: usize,
    bytes_down: usize,
}

impl<M> Counted<M> {
    fn host(&mut self) -> &mut Host {
        (self.host)(&mut self.machine)
    }

    fn is_in_play(&mut self) -> bool {
        self.host().session(0).world().is_some_and(|world| world.played > 0)
    }
}

impl<M: Machine> Machine for Counted<M> {
    fn receive(&mut self, now: Micros, from: SocketAddr, datagram: &[u8]) {
        if self.is_in_play() {
            self.bytes_up += datagram.len();
        }
        self.machine.receive(now, from, datagram);
    }

    fn poll(&mut self, now: Micros, out: &mut Outbox) -> Micros {
        let is_in_play = self.is_in_play();
        self.machine.poll(now, &mut |to, datagram| {
            if is_in_play {
                self.bytes_down += datagram.len();
            }
            out(to, datagram);
        })
    }
}

fn socket() -> UdpSocket {
    UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).expect("loopback is there")
}

/// One end of the game: how it is wrapped for its socket, and how it is reached in there.
struct End<Inner, Outer> {
    wrap: fn(Inner) -> Outer,
    inner: fn(&mut Outer) -> &mut Inner,
}

fn play<S: Machine + Send + 'static, C: Machine + Send + 'static>(
    name: &str,
    server: End<Host, S>,
    client: End<Client, C>,
) {
    let plan = super::plan(&format!(
        "players = 1\n[[round]]\nlatency_ms = 100\nduration_s = {ROUND_S}\ncountdown_s = 1"
    ));
    let header = header(&plan, 1, None);
    let host = Host::of_one(Arc::new(plan), Options { recorded: true, ..Options::default() }, header);
    let counted = Counted { machine: (server.wrap)(host), host: server.inner, bytes_up: 0, bytes_down: 0 };
    let served = Driver::start(socket(), counted).expect("threads start");
    let address = served.address().expect("the socket is bound");
    let joined = (client.wrap)(Client::new(address, identity(0, PlayerKind::Bot), 0));
    let joined = Driver::start(socket(), joined).expect("threads start");
    let mut bot = Bot::new(1);
    let mut entries = Vec::new();
    while !served.with(|counted, _| counted.host().session(0).over()) {
        let wait = joined.with(|outer, now| bot.frame(now, (client.inner)(outer)) - now);
        served.with(|counted, now| super::live::take_entries(counted.host(), now, &mut entries));
        sleep(Duration::from_micros(wait.clamp(0, 20_000) as u64));
    }
    let measures = &super::live::measures(entries)[0][0];
    let [median, high, down, up] =
        [measures.rtt_ms_p50, measures.rtt_ms_p99, measures.bytes_down, measures.bytes_up]
            .map(|it| it.unwrap_or(f64::NAN));
    let (wire_down, wire_up) = served.with(|counted, _| (counted.bytes_down as f64, counted.bytes_up as f64));
    let [down, up, wire_down, wire_up] =
        [down, up, wire_down, wire_up].map(|bytes| bytes / f64::from(ROUND_S));
    println!(
        "{name:<9}  round trip p50 {median:.3} ms, p99 {high:.3} ms; bytes/s down and up: recorded {down:.0} and {up:.0}, \
         on the wire {wire_down:.0} and {wire_up:.0}"
    );
}

pub(crate) fn run() {
    for _ in 0..2 {
        play("plain", End { wrap: |host| host, inner: |host| host }, End { wrap: |it| it, inner: |it| it });
        play(
            "encrypted",
            End { wrap: Port::new, inner: |port| &mut port.host },
            End { wrap: |client| Encrypted::new(client, CODE), inner: |it| &mut it.machine },
        );
    }
}
