//! Whole sessions in virtual time: the same server, clients, laminar connections and link emulator as a live one,
//! with a clock that jumps from each deadline to the next. `simulate`, the tests and the benchmarks all use it.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

use snapback_server::status::Status;
use snapback_server::{Host, Options, Order, Session};
use snapback_shared::client::{Client, Player};
use snapback_shared::net::Machine;
use snapback_shared::net::link::{Direction, Link};
use snapback_shared::protocol::DEFAULT_PORT;
use snapback_shared::protocol::greeting::{Identity, PlayerKind};
use snapback_shared::random::derive;
use snapback_shared::time::{MS, Micros, SECOND};
use snapback_study::entries::{Entry, Header};
use snapback_study::plan::{Assignment, Plan};

/// The server's address. No socket is ever opened on it.
pub const SERVER: SocketAddr = SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::LOCALHOST), DEFAULT_PORT);
/// The join code of sessions in virtual time.
pub const CODE: &str = "VIRTUAL";

/// Where the wall clock's time goes, for benchmarks.
#[derive(Clone, Copy, Debug, Default)]
pub struct Stopwatch {
    /// In the server.
    pub server: Duration,
    /// In clients, apart from their views.
    pub clients: Duration,
    /// In players, and the views that they ask for.
    pub players: Duration,
}

/// Does `work`, and adds its time to `total` if there is one.
fn timed<T>(total: Option<&mut Duration>, work: impl FnOnce() -> T) -> T {
    let Some(total) = total else { return work() };
    let start = Instant::now();
    let result = work();
    *total += start.elapsed();
    result
}

/// A player's computer, and its wire to the server.
pub struct Desk<P = Box<dyn Player>> {
    /// The client.
    pub client: Client,
    /// Who sits at it.
    pub player: P,
    /// The wire to the server. It is clean, unless a test stands it in for a bad real network.
    pub up: Link,
    /// The wire from the server.
    pub down: Link,
    /// Whether the wire is cut.
    pub unplugged: bool,
    /// The computer does nothing until this time.
    pub frozen_until: Micros,
    /// How fast its clock runs, in parts per million over the true rate.
    pub drift_ppm: Micros,
    /// Its address.
    pub address: SocketAddr,
    /// When its clock read 0.
    booted: Micros,
    /// When the client and the player next want a turn, in true time.
    next_poll: Micros,
    next_frame: Micros,
}

impl<P: Player> Desk<P> {
    /// Its clock at a true time.
    pub fn clock(&self, now: Micros) -> Micros {
        let elapsed = now - self.booted;
        elapsed + self.drift(elapsed)
    }

    /// What its clock gains in so long.
    fn drift(&self, span: Micros) -> Micros {
        if self.drift_ppm == 0 { 0 } else { span * self.drift_ppm / SECOND }
    }

    /// The true time at which its clock reads `deadline`, and no sooner than the next instant.
    fn true_time(&self, now: Micros, deadline: Micros) -> Micros {
        let wait = deadline - self.clock(now);
        now + (wait - self.drift(wait)).max(1)
    }

    fn due(&self) -> Micros {
        self.next_poll.min(self.next_frame).min(self.down.due().unwrap_or(Micros::MAX)).max(self.frozen_until)
    }

    fn turn(&mut self, now: Micros, datagram: &mut Vec<u8>, mut stopwatch: Option<&mut Stopwatch>) {
        let clock = self.clock(now);
        while self.down.pop(now, datagram).is_some() {
            timed(stopwatch.as_mut().map(|watch| &mut watch.clients), || {
                self.client.receive(clock, SERVER, datagram)
            });
        }
        if self.next_frame <= now {
            let next = timed(stopwatch.as_mut().map(|watch| &mut watch.players), || {
                let next = self.player.frame(clock, &mut self.client);
                self.player.think();
                next
            });
            self.next_frame = self.true_time(now, next);
        }
        let up = &mut self.up;
        let unplugged = self.unplugged;
        let mut send = |_, datagram: &[u8]| {
            if !unplugged {
                up.push(now, datagram);
            }
        };
        let next = timed(stopwatch.map(|watch| &mut watch.clients), || self.client.poll(clock, &mut send));
        self.next_poll = self.true_time(now, next);
    }
}

/// Takes the true time, where a datagram goes, and the datagram.
pub type Wiretap = Box<dyn FnMut(Micros, SocketAddr, &[u8]) + Send>;

/// A server and its players' computers.
pub struct Lab<P = Box<dyn Player>> {
    /// The true time.
    pub now: Micros,
    /// The computers, in the order in which they were added.
    pub desks: Vec<Desk<P>>,
    /// The server does nothing until this time.
    pub server_frozen_until: Micros,
    /// Runs if it is there.
    pub stopwatch: Option<Stopwatch>,
    /// If it is there, it is shown each datagram that the server sends.
    pub wiretap: Option<Wiretap>,
    host: Host,
    /// When the server's clock read 0.
    booted: Micros,
    next_poll: Micros,
    ports: u16,
    datagram: Vec<u8>,
}

/// The header of a simulated session, in which all follows from `seed`.
pub fn header(plan: &Plan, seed: u64, row: Option<u32>) -> Header {
    let id = format!("{:016x}", derive(seed, "session id", 0));
    let name = format!("sim-{id}");
    Header {
        name,
        code: CODE.into(),
        simulated: true,
        ..Header::new(plan, id, seed, Assignment { row, ..Assignment::default() })
    }
}

/// The identity of the `index`th player of a session in virtual time.
pub fn identity(index: usize, kind: PlayerKind) -> Identity {
    Identity {
        code: CODE.into(),
        token: index as u128 + 1,
        participant: None,
        kind,
        agent: None,
        resumes_agent: false,
    }
}

impl Lab {
    /// A lab with a server, and no players yet.
    pub fn new(host: Host) -> Self {
        Self::around(host)
    }

    /// A recorded session of `plan`, with replays, and a bot's identity for each of `players`, who take the seats in order.
    pub fn of_bots(plan: &Arc<Plan>, seed: u64, players: Vec<Box<dyn Player>>) -> Self {
        let mut lab = Self::new(Host::of_one(plan.clone(), Options::STUDY, header(plan, seed, None)));
        for (index, player) in players.into_iter().enumerate() {
            lab.add(identity(index, PlayerKind::Bot), player);
        }
        lab
    }
}

impl<P: Player> Lab<P> {
    /// As [`Lab::new`], for players of one type.
    pub fn around(host: Host) -> Self {
        Self {
            now: 0,
            desks: Vec::new(),
            server_frozen_until: 0,
            stopwatch: None,
            wiretap: None,
            host,
            booted: 0,
            next_poll: 0,
            ports: 0,
            datagram: Vec::new(),
        }
    }

    /// Switches on a computer, which starts to join.
    pub fn add(&mut self, identity: Identity, player: P) -> &mut Desk<P> {
        self.ports += 1;
        // Each a little after the one before, as no two real clocks agree.
        let booted = self.now + Micros::from(self.ports % 64) * 37 * MS / 10;
        self.desks.push(Desk {
            client: Client::new(SERVER, identity, 0),
            player,
            up: Link::new(Direction::Up),
            down: Link::new(Direction::Down),
            unplugged: false,
            frozen_until: booted,
            drift_ppm: 0,
            address: SocketAddr::new(SERVER.ip(), 10_000 + self.ports),
            booted,
            next_poll: booted,
            next_frame: booted,
        });
        let last = self.desks.len() - 1;
        &mut self.desks[last]
    }

    /// The server.
    pub fn host(&self) -> &Host {
        &self.host
    }

    /// Visits the server, with its clock.
    pub fn with_host<T>(&mut self, visit: impl FnOnce(&mut Host, Micros) -> T) -> T {
        self.next_poll = self.now;
        visit(&mut self.host, self.now - self.booted)
    }

    /// Kills the server, and starts this one in its place after `downtime`.
    pub fn restart(&mut self, host: Host, downtime: Micros) {
        self.host = host;
        self.booted = self.now + downtime;
        self.next_poll = self.now;
        self.server_frozen_until = self.now + downtime;
    }

    /// Moves on to the next instant at which anything is due, and does all that is.
    pub fn step(&mut self) {
        let arrival = self.desks.iter().filter_map(|desk| desk.up.due()).min().unwrap_or(Micros::MAX);
        let server_due = self.next_poll.min(arrival).max(self.server_frozen_until);
        self.now = self.desks.iter().map(Desk::due).fold(server_due, Micros::min).max(self.now);
        let now = self.now;
        if server_due <= now {
            let mut stopwatch = self.stopwatch;
            timed(stopwatch.as_mut().map(|watch| &mut watch.server), || self.serve(&mut |_| {}));
            self.stopwatch = stopwatch;
        }
        for desk in self.desks.iter_mut().filter(|desk| desk.due() <= now) {
            desk.turn(now, &mut self.datagram, self.stopwatch.as_mut());
        }
    }

    /// Hands the server a datagram from an address that has no desk, and `reply` whatever it answers at once.
    pub fn stranger(&mut self, from: SocketAddr, datagram: &[u8], reply: &mut dyn FnMut(&[u8])) {
        if self.server_frozen_until <= self.now {
            self.host.receive(self.now - self.booted, from, datagram);
            self.serve(reply);
        }
    }

    fn serve(&mut self, to_strangers: &mut dyn FnMut(&[u8])) {
        let now = self.now;
        let clock = self.now - self.booted;
        for desk in &mut self.desks {
            while let Some(waited) = desk.up.pop(now, &mut self.datagram) {
                // What came while the server was down found no socket.
                if waited <= clock {
                    self.host.receive(clock, desk.address, &self.datagram);
                }
            }
        }
        let next = self.host.poll(clock, &mut |to, datagram| {
            if let Some(wiretap) = &mut self.wiretap {
                wiretap(now, to, datagram);
            }
            match self.desks.iter_mut().find(|desk| desk.address == to) {
                Some(desk) if desk.unplugged => {}
                Some(desk) => desk.down.push(now, datagram),
                None => to_strangers(datagram),
            }
        });
        self.next_poll = next.max(clock + 1) + self.booted;
    }
}

/// For a host of one session.
impl<P: Player> Lab<P> {
    /// Its session.
    pub fn session(&self) -> &Session {
        self.host.session(0)
    }

    /// Visits its session, with the server's clock.
    pub fn with_session<T>(&mut self, visit: impl FnOnce(&mut Session, Micros) -> T) -> T {
        self.with_host(|host, now| visit(host.visit(0), now))
    }

    /// How its session stands.
    pub fn status(&self) -> Status {
        self.host.status(self.now - self.booted, 0)
    }

    /// Gives an order, as the experimenter.
    pub fn order(&mut self, order: Order) -> Result<(), String> {
        self.with_host(|host, now| host.order(now, 0, order))
    }

    /// Runs until the session is over, `done` says so, or `store` fails. Entries go to `store` as they are made.
    pub fn run_until<E>(
        &mut self,
        mut done: impl FnMut(&mut Self) -> bool,
        mut store: impl FnMut(Vec<Entry>) -> Result<(), E>,
    ) -> Result<(), E> {
        while !self.session().over() && !done(self) {
            self.step();
            assert!(!self.host.is_broken(0), "an error in Snapback stopped the session");
            if self.session().needs_attention() {
                let entries = self.with_session(|session, _| {
                    session.take_notices();
                    session.take_entries()
                });
                let count = entries.len();
                if count > 0 {
                    store(entries)?;
                    self.with_session(|session, now| session.stored(now, Ok(count)));
                }
            }
        }
        Ok(())
    }

    /// Runs until the session is over or `done` says so, and returns the entries made meanwhile.
    pub fn collect_until(&mut self, done: impl FnMut(&mut Self) -> bool) -> Vec<Entry> {
        let mut all = Vec::new();
        let Ok(()) = self.run_until(done, |entries| {
            all.extend(entries);
            Ok::<_, std::convert::Infallible>(())
        });
        all
    }

    /// Runs the session to its end, and returns its entries.
    ///
    /// # Panics
    /// If it has not ended after ten virtual hours.
    pub fn collect(&mut self) -> Vec<Entry> {
        let limit = self.now + 36_000 * SECOND;
        let entries = self.collect_until(|lab| lab.now > limit);
        assert!(self.session().over(), "the session never ended");
        entries
    }
}
