//! One attempt at a round: the countdown, and then the world, which the server runs and records under every netcode.

mod adapter;
mod delta_cache;
mod ending;
mod equalize;
mod inbox;
mod input_buffer;
mod interval;
mod real_path;
mod relay;
mod rewind;
mod script;
mod served;
mod snapshots;
mod stream;

use snapback_shared::physics::command::Command;
use snapback_shared::protocol::body::{Downward, Upward};
use snapback_shared::protocol::input::LABEL_WRAP;
use snapback_shared::protocol::message::{AttemptId, Interval, RoundStart, ToClient};
use snapback_shared::protocol::replay::{Origin, Recorder};
use snapback_shared::protocol::rows::{Row, RowId, entity_rows};
use snapback_shared::random::{Stream, derive};
use snapback_shared::settings::{Equalize, Settings};
use snapback_shared::sim::{Seat, World};
use snapback_shared::time::{MS, Micros, TICK_HZ, Tick, tick_at, tick_time};
use snapback_study::entries::Started;
use snapback_study::plan::{Plan, start_notice};

use crate::Options;
use crate::measure::{Meter, PositionHistory, Traffic, WireLog};
use crate::peer::Peer;
use adapter::Adapter;
pub(crate) use interval::IntervalStart;
use real_path::RealPath;
use relay::Relay;
use script::{Change, Follower};
use served::Served;

/// How long past its countdown a round waits for seats to settle before it starts without.
const MOST_SETTLING: Tick = 20 * TICK_HZ;

/// The seats' connections, all of which are there for as long as a round runs.
pub(crate) trait Peers {
    fn peer(&mut self, seat: Seat) -> Option<&mut Peer>;
}

/// How the inputs become ticks, and what the clients are sent.
enum Netcode {
    /// The server's is the only world. Each seat is sent snapshots, or a stream.
    Served(Box<Served>),
    /// Lockstep or rollback.
    Relay(Relay),
}

/// One seat's part in a round.
pub(crate) struct RoundSeat {
    /// As the round began, and as they are now.
    pub planned: Settings,
    pub settings: Settings,
    follower: Option<Follower>,
    adapter: Option<Box<Adapter>>,
    /// Whether it has had time warp.
    warped: bool,
    pub meter: Meter,
    /// The latest round trip, and the frame rate that the client last reported.
    pub round_trip: Option<Micros>,
    pub fps: Option<u32>,
    real: RealPath,
    settled: bool,
}

impl RoundSeat {
    fn new(settings: &Settings, plan: &Plan, world: &World, peer: &Peer) -> Result<Self, String> {
        let real = RealPath::new(peer);
        let mut meter = Meter::new(settings.duration_s);
        meter.real_round_trip = real.round_trip();
        Ok(Self {
            adapter: Adapter::begin(world, settings)?.map(Box::new),
            planned: settings.clone(),
            settings: settings.clone(),
            follower: plan.script(settings).map(Follower::new),
            warped: settings.time_warp_ms > 0,
            meter,
            round_trip: None,
            fps: None,
            real,
            settled: false,
        })
    }
}

pub(crate) struct Round {
    pub id: AttemptId,
    /// Its position in the schedule.
    pub position: u32,
    pub world: World,
    pub seats: Vec<RoundSeat>,
    duration_s: u32,
    /// The next tick by the clock. Under lockstep and rollback, the world is behind that.
    pub tick: Tick,
    /// The soonest that play may start, and when it does.
    soonest: Tick,
    start: Option<Tick>,
    pub epoch: Micros,
    /// If it is an interval of a threshold trial.
    pub interval: Option<Interval>,
    commands: Vec<Command>,
    rows: Vec<(RowId, Row)>,
    netcode: Netcode,
    history: PositionHistory,
    recorder: Option<Recorder>,
}

impl Round {
    /// Starts the countdown, or the lead to an interval. `seed` is the session's.
    pub(crate) fn begin(
        now: Micros,
        started: &Started,
        interval: Option<IntervalStart>,
        plan: &Plan,
        seed: u64,
        options: Options,
        peers: &mut impl Peers,
    ) -> Result<Self, String> {
        let seed = derive(seed, "attempt", started.id.into());
        // Ready is pressed in a frame. Without this, that player's frames would keep one phase to the ticks in every
        // round, and so always add the same wait to their response.
        let phase = Micros::from(Stream::new(seed, "phase", 0).below(tick_time(1) as u32));
        let seat_settings = started.seats.iter().map(|seat| &seat.settings);
        let origin = Origin {
            seats: seat_settings.clone().map(Settings::pairs).collect(),
            wave_seed: plan.seed,
            spread_seed: seed,
        };
        let world = origin.world(plan.content.clone())?;
        let mut seats = Vec::new();
        let duration_s = started.seats[0].settings.duration_s;
        for (seat, settings) in seat_settings.clone().enumerate() {
            seats.push(RoundSeat::new(settings, plan, &world, peers.peer(seat).ok_or("a seat is empty")?)?);
        }
        let netcode = if seats[0].settings.netcode.is_relayed() {
            Netcode::Relay(Relay::new(&world, &origin, &seats, plan))
        } else {
            Netcode::Served(Box::new(Served::new(&seats)))
        };
        // A client counts down by its inputs, which go ahead of the server by their delay. Without this, a slower
        // link would have a shorter countdown.
        let ahead = match &netcode {
            Netcode::Served(_) => {
                let ways_up = seat_settings.clone().map(|it| it.latency_ms * it.up_share_pct / 100);
                Micros::from(ways_up.max().unwrap_or(0)) * MS
            }
            Netcode::Relay(relay) => tick_time(relay.longest_input_delay(&seats)),
        };
        let timed = interval.map(|start| start.time(now, phase, &started.seats[0].settings));
        let epoch = timed.map_or(now + phase + ahead, |it| it.epoch);
        let real = (0..started.seats.len()).filter_map(|seat| peers.peer(seat)?.clean_round_trip()).max();
        let least_wait = plan.least_wait() + tick_at(2 * real.unwrap_or(0));
        let settings: Vec<&Settings> = seat_settings.clone().collect();
        let kept_s = if options.recorded { duration_s } else { 0 };
        let mut round = Self {
            id: started.id,
            position: started.round,
            seats,
            duration_s,
            tick: 0,
            soonest: least_wait.max(started.seats[0].settings.countdown_s * TICK_HZ),
            start: timed.map(|it| it.start),
            epoch,
            interval: timed.map(|it| it.interval),
            commands: vec![Command::default(); started.seats.len()],
            rows: Vec::with_capacity(128),
            netcode,
            history: PositionHistory::new(started.id, epoch, &world, &settings, kept_s),
            recorder: options.replays.then(|| Recorder::new(origin, duration_s)),
            world,
        };
        entity_rows(&round.world, &mut round.rows);
        for (seat, settings) in seat_settings.enumerate() {
            let peer = peers.peer(seat).ok_or("a seat is empty")?;
            round.announce(now, seat, options, peer);
            let real = round.seats[seat].meter.real_round_trip;
            for link in [&mut peer.up, &mut peer.down] {
                link.real = real.unwrap_or(0);
                link.emulate(epoch, settings, plan.trace(settings), derive(seed, "seat", seat as u64));
            }
        }
        Ok(round)
    }

    /// Tells a seat's client of the round. This goes on the clean link, for only then does the client know how long a silence to
    /// expect. So does the first snapshot, so that the level appears as soon under one condition as under another.
    fn announce(&mut self, now: Micros, seat: Seat, options: Options, peer: &mut Peer) {
        let start = RoundStart {
            attempt: self.id,
            seat,
            settings: self.seats[seat].settings.changed(),
            epoch: self.epoch,
            playground: options.playground,
            runner: self.world.runner(),
            interval: self.interval,
            relay: match &self.netcode {
                Netcode::Served(_) => None,
                Netcode::Relay(relay) => Some(relay.start_for(seat)),
            },
        };
        peer.wire = Some(WireLog::new(now, &peer.connection, self.duration_s));
        peer.connection.post(&ToClient::RoundStart(start));
        peer.send(now, |out| Downward::Empty.write(out));
        match self.netcode {
            Netcode::Served(_) => self.send_snapshot(now, 0, seat, peer),
            Netcode::Relay(_) => self.forward(now, seat, peer),
        }
    }

    /// Gives a seat new settings in mid-round, for a script, a technique or the playground.
    pub(crate) fn retune(&mut self, now: Micros, seat: Seat, settings: Settings, peer: &mut Peer) {
        let round_seat = &mut self.seats[seat];
        self.world.retune(seat, &settings);
        if let Some(recorder) = &mut self.recorder {
            recorder.retune(seat, &settings);
        }
        peer.connection.post(&ToClient::Retuned(settings.changed()));
        if !settings.same_link(&round_seat.settings) {
            // Word of a slower link goes ahead of it, so that the client knows how long a silence to expect.
            peer.send(now, |out| Downward::Empty.write(out));
        }
        for link in [&mut peer.up, &mut peer.down] {
            link.retune(&settings);
            if settings.equalize == Equalize::Off {
                link.padding = 0;
            }
        }
        round_seat.warped |= settings.time_warp_ms > 0;
        if let Netcode::Relay(relay) = &mut self.netcode {
            relay.retune(seat, &settings, round_seat.meter.real_round_trip);
        }
        if let Some(adapter) = &mut round_seat.adapter {
            adapter.run.retune(&settings);
        }
        round_seat.settings = settings;
    }

    /// Does what the seats' scripts and techniques ask for in the present tick. They go by the clock, as the time limit does, so a game that
    /// stalls does not draw them out.
    fn follow_scripts(&mut self, now: Micros, peers: &mut impl Peers) {
        let Some(tick) = self.start.and_then(|start| self.tick.checked_sub(start)) else { return };
        if self.world.outcome.is_some() || tick >= self.duration_s * TICK_HZ {
            return;
        }
        for seat in 0..self.seats.len() {
            let RoundSeat { follower, adapter, planned, settings, round_trip, .. } = &mut self.seats[seat];
            let Change { settings, freeze_ms } = match (follower, adapter) {
                (Some(follower), _) => follower.follow(tick, &self.world, seat, planned, settings),
                (None, Some(adapter)) => Change {
                    settings: adapter.follow(tick, &self.world, seat, settings, round_trip.unwrap_or(0)),
                    freeze_ms: None,
                },
                (None, None) => continue,
            };
            let Some(peer) = peers.peer(seat) else { continue };
            if let Some(ms) = freeze_ms {
                peer.connection.post(&ToClient::Freeze(ms));
            }
            if let Some(settings) = settings {
                self.retune(now, seat, settings, peer);
            }
        }
    }

    /// Whether play has begun.
    pub(crate) fn in_play(&self) -> bool {
        self.world.played > 0
    }

    fn next_tick_time(&self) -> Micros {
        self.epoch + tick_time(self.tick)
    }

    /// When it next has something to do.
    pub(crate) fn due(&self) -> Micros {
        match &self.netcode {
            Netcode::Relay(Relay { heard: Some(heard), .. }) => self.next_tick_time().min(*heard),
            Netcode::Served(_) | Netcode::Relay(_) => self.next_tick_time(),
        }
    }

    /// Why it cannot go on, if it cannot.
    pub(crate) fn fault(&self) -> Option<String> {
        match &self.netcode {
            Netcode::Served(_) => None,
            Netcode::Relay(relay) => relay.fault.clone(),
        }
    }

    /// Why a technique has failed on the server, if one has.
    pub(crate) fn technique_fault(&self) -> Option<String> {
        self.seats.iter().find_map(|seat| seat.adapter.as_ref()?.run.fault()).map(ToString::to_string)
    }

    /// Takes in a seat's datagram, which the link had due at `arrived`.
    pub(crate) fn receive(&mut self, arrived: Micros, seat: Seat, body: Upward, peer: &mut Peer) {
        let in_play = self.in_play();
        let round_seat = &mut self.seats[seat];
        if let Some(wire) = &mut peer.wire {
            wire.deliver(arrived, &mut peer.connection);
        }
        round_seat.real.observe(peer);
        let real = round_seat.real.round_trip();
        for link in [&mut peer.up, &mut peer.down] {
            link.real = real.unwrap_or(0);
        }
        if !in_play {
            round_seat.meter.real_round_trip = real;
        }
        for echo in peer.connection.just_received().map_or(&[][..], |(_, echoes)| echoes) {
            round_seat.round_trip = Some(echo.round_trip);
            if in_play {
                round_seat.meter.round_trips.add(echo.round_trip);
            }
        }
        if let Netcode::Served(served) = &mut self.netcode {
            served.take_receipts(seat, peer);
        }
        let attempt = self.id % LABEL_WRAP;
        match body {
            Upward::Inputs(inputs) if inputs.attempt == attempt => self.take_inputs(arrived, seat, &inputs),
            Upward::Report(report) if report.exchange.attempt == attempt => {
                self.take_report(arrived, seat, &report)
            }
            Upward::Empty | Upward::Inputs(_) | Upward::Report(_) => {}
        }
    }

    /// Does all that is due. Play waits for `may_start`.
    pub(crate) fn run(&mut self, now: Micros, may_start: bool, peers: &mut impl Peers) {
        match self.netcode {
            Netcode::Served(_) => self.run_served(now, may_start, peers),
            Netcode::Relay(_) => self.run_relay(now, may_start, peers),
        }
    }

    /// Fixes the start, once that can be done: the soonest or, if the links were slower than that allows for, the first tick
    /// that every client can hear of in time. Their inputs are made `ahead` of their ticks, besides the link's delay.
    fn choose_start(&mut self, ahead: Tick) {
        if self.start.is_none()
            && (self.seats.iter().all(|it| it.settled) || self.tick > self.soonest + MOST_SETTLING)
        {
            let notices = self.seats.iter().map(|it| start_notice(&it.settings, it.round_trip.unwrap_or(0)));
            self.start = Some(self.soonest.max(self.tick + ahead + notices.max().unwrap_or(0)));
        }
    }

    /// Plays a tick with the seats' commands, and records it.
    fn play(&mut self, tick: Tick, peers: &mut impl Peers) {
        self.world.step(tick, &self.commands);
        entity_rows(&self.world, &mut self.rows);
        self.history.push(&self.world);
        if let Some(recorder) = &mut self.recorder {
            recorder.push(&self.world, &self.commands, &self.rows);
        }
        for (seat, round_seat) in self.seats.iter_mut().enumerate() {
            if let Some(follower) = &mut round_seat.follower {
                follower.notice(&self.world, seat, &self.commands[seat], round_seat.settings.sight);
            }
            let meter = &mut round_seat.meter;
            meter.round_trip_by_tick.push(round_seat.round_trip.and_then(|time| time.try_into().ok()));
            meter.count_idle(&self.commands[seat]);
            let Some(peer) = peers.peer(seat) else { continue };
            if self.world.played == 1 {
                peer.traffic = Some(Traffic::new(round_seat.settings.duration_s));
                if let Some(wire) = &mut peer.wire {
                    wire.begin_play(&peer.connection);
                }
            }
            meter.padding += peer.up.padding + peer.down.padding;
        }
    }
}
