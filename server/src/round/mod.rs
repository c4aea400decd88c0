//! One attempt at a round: the countdown, then a world step and snapshots for each tick.

mod ending;
mod equalize;
mod inbox;
mod input_buffer;
mod interval;
mod real_path;
mod rewind;
mod script;
mod snapshots;

use snapback_shared::physics::command::Command;
use snapback_shared::protocol::bits::Writer;
use snapback_shared::protocol::body::Downward;
use snapback_shared::protocol::events::EventCoder;
use snapback_shared::protocol::input::{Inputs, JUMPS, LABEL_WRAP, SWITCHES};
use snapback_shared::protocol::message::{AttemptId, Interval, RoundStart, ToClient};
use snapback_shared::protocol::replay::{Origin, Recorder};
use snapback_shared::protocol::rows::{ENTITIES, OWN, Own, Row, RowId, STATUS, Status, entity_rows};
use snapback_shared::protocol::snapshot::Header;
use snapback_shared::random::{Stream, derive};
use snapback_shared::settings::{Equalize, Settings};
use snapback_shared::sim::{Seat, World};
use snapback_shared::time::{MS, Micros, TICK_HZ, Tick, tick_at, tick_time};
use snapback_shared::updates::Policy;
use snapback_study::entries::Started;
use snapback_study::plan::{Plan, start_notice};

use crate::Options;
use crate::measure::{Meter, PositionHistory, Traffic, WireLog};
use crate::peer::Peer;
use equalize::Delays;
use inbox::Inbox;
use input_buffer::InputBuffer;
pub(crate) use interval::IntervalStart;
use real_path::RealPath;
use rewind::Allowance;
use script::{Change, Follower};
use snapshots::SnapshotSender;

/// How long past its countdown a round waits for seats to settle before it starts without.
const MOST_SETTLING: Tick = 20 * TICK_HZ;

/// The seats' connections, all of which are there for as long as a round runs.
pub(crate) trait Peers {
    fn peer(&mut self, seat: Seat) -> Option<&mut Peer>;
}

/// One seat's part in a round.
pub(crate) struct RoundSeat {
    /// As the round began, and as they are now.
    pub planned: Settings,
    pub settings: Settings,
    follower: Option<Follower>,
    /// Whether it has had time warp.
    warped: bool,
    pub meter: Meter,
    /// The latest round trip, and the frame rate that the client last reported.
    pub round_trip: Option<Micros>,
    pub fps: Option<u32>,
    inbox: Inbox,
    buffer: InputBuffer,
    snapshots: SnapshotSender,
    allowance: Allowance,
    real: RealPath,
    settled: bool,
    last_snapshot: Option<Tick>,
}

impl RoundSeat {
    fn new(settings: &Settings, plan: &Plan, duration_s: u32, peer: &Peer) -> Self {
        let real = RealPath::new(peer);
        let mut meter = Meter::new(duration_s);
        meter.real_round_trip = real.round_trip();
        Self {
            planned: settings.clone(),
            settings: settings.clone(),
            follower: plan.script(settings).map(Follower::new),
            warped: settings.time_warp_ms > 0,
            meter,
            round_trip: None,
            fps: None,
            inbox: Inbox::default(),
            buffer: InputBuffer::default(),
            snapshots: SnapshotSender::default(),
            allowance: Allowance::default(),
            real,
            settled: false,
            last_snapshot: None,
        }
    }
}

pub(crate) struct Round {
    pub id: AttemptId,
    /// Its position in the schedule.
    pub position: u32,
    pub world: World,
    pub seats: Vec<RoundSeat>,
    duration_s: u32,
    /// The next tick to run.
    pub tick: Tick,
    /// The soonest that play may start, and when it does.
    soonest: Tick,
    start: Option<Tick>,
    pub epoch: Micros,
    /// If it is an interval of a threshold trial.
    pub interval: Option<Interval>,
    commands: Vec<Command>,
    rows: Vec<(RowId, Row)>,
    event_coder: EventCoder,
    event_batch: Writer,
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
        // A client counts down by its inputs, which go ahead of the server by their delay. Without this, a slower
        // link would have a shorter countdown.
        let ahead_ms =
            seat_settings.clone().map(|it| it.latency_ms * it.up_share_pct / 100).max().unwrap_or(0);
        let timed = interval.map(|start| start.time(now, phase, &started.seats[0].settings));
        let epoch = timed.map_or(now + phase + Micros::from(ahead_ms) * MS, |it| it.epoch);
        let real = (0..started.seats.len()).filter_map(|seat| peers.peer(seat)?.clean_round_trip()).max();
        let least_wait = plan.least_wait() + tick_at(2 * real.unwrap_or(0));
        let origin = Origin {
            seats: seat_settings.clone().map(Settings::pairs).collect(),
            wave_seed: plan.seed,
            spread_seed: seed,
        };
        let world = origin.world(plan.content.clone())?;
        let duration_s = started.seats[0].settings.duration_s;
        let mut round = Self {
            id: started.id,
            position: started.round,
            seats: Vec::new(),
            duration_s,
            tick: 0,
            soonest: least_wait.max(started.seats[0].settings.countdown_s * TICK_HZ),
            start: timed.map(|it| it.start),
            epoch,
            interval: timed.map(|it| it.interval),
            commands: vec![Command::default(); started.seats.len()],
            rows: Vec::with_capacity(128),
            event_coder: EventCoder::default(),
            event_batch: Writer::with_capacity(256),
            history: PositionHistory::new(
                started.id,
                epoch,
                started.seats.len(),
                if options.recorded { duration_s } else { 0 },
            ),
            recorder: options.replays.then(|| Recorder::new(origin, duration_s)),
            world,
        };
        entity_rows(&round.world, &mut round.rows);
        for (seat, settings) in seat_settings.enumerate() {
            let peer = peers.peer(seat).ok_or("a seat is empty")?;
            round.add_seat(now, settings, plan, options, peer);
            let real = round.seats[seat].meter.real_round_trip;
            for link in [&mut peer.up, &mut peer.down] {
                link.real = real.unwrap_or(0);
                link.emulate(epoch, settings, plan.trace(settings), derive(seed, "seat", seat as u64));
            }
        }
        Ok(round)
    }

    /// Adds the next seat, and tells its client of the round. This goes on the clean link, for only then does the client know
    /// how long a silence to expect. So does the first snapshot, so that the level appears as soon under one condition as under
    /// another.
    fn add_seat(&mut self, now: Micros, settings: &Settings, plan: &Plan, options: Options, peer: &mut Peer) {
        let seat = self.seats.len();
        let start = RoundStart {
            attempt: self.id,
            seat,
            settings: settings.changed(),
            epoch: self.epoch,
            playground: options.playground,
            runner: self.world.runner(),
            interval: self.interval,
        };
        peer.wire = Some(WireLog::new(now, &peer.connection, self.duration_s));
        peer.connection.post(&ToClient::RoundStart(start));
        peer.send(now, |out| Downward::Empty.write(out));
        self.seats.push(RoundSeat::new(settings, plan, self.duration_s, peer));
        self.send_snapshot(now, 0, seat, peer);
    }

    /// Gives a seat new settings in mid-round, for a script or the playground.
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
        round_seat.settings = settings;
    }

    /// Does what the seats' scripts ask for in the tick that was just played.
    fn follow_scripts(&mut self, now: Micros, peers: &mut impl Peers) {
        for seat in 0..self.seats.len() {
            let RoundSeat { follower: Some(follower), planned, settings, .. } = &mut self.seats[seat] else {
                continue;
            };
            let Change { settings, freeze_ms } =
                follower.follow(&self.world, seat, &self.commands[seat], planned, settings);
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

    /// When the next tick is due.
    pub(crate) fn due(&self) -> Micros {
        self.epoch + tick_time(self.tick)
    }

    /// Takes in a seat's datagram, which the link had due at `arrived`.
    pub(crate) fn receive(&mut self, arrived: Micros, seat: Seat, inputs: Option<Inputs>, peer: &mut Peer) {
        let in_play = self.in_play();
        let round_seat = &mut self.seats[seat];
        round_seat.snapshots.settle(&peer.connection);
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
            round_seat.allowance.observe_round_trip(echo.round_trip);
            if in_play {
                round_seat.meter.round_trips.add(echo.round_trip);
            }
        }
        let Some(inputs) = inputs.filter(|inputs| inputs.attempt == self.id % LABEL_WRAP) else { return };
        round_seat.settled |= inputs.settled;
        round_seat.fps = inputs.fps.or(round_seat.fps);
        for (tick, input) in inputs.oldest_first() {
            if round_seat.inbox.take(tick, input, self.tick) {
                round_seat.buffer.observe(tick, self.epoch + tick_time(tick) - arrived);
                let wait = (self.epoch + tick_time(tick.max(self.tick)) - arrived).max(0);
                round_seat.allowance.observe_wait(wait);
                if in_play {
                    round_seat.meter.waits.add(wait);
                }
            }
        }
    }

    /// Runs every tick that is due. Play waits for `may_start`.
    pub(crate) fn run(&mut self, now: Micros, may_start: bool, peers: &mut impl Peers) {
        while self.due() <= now && self.world.outcome.is_none() {
            if may_start && self.start.is_none() {
                self.start = self.choose_start();
            }
            self.step(peers);
            if self.in_play() && self.world.outcome.is_none() {
                self.follow_scripts(now, peers);
            }
            self.tick += 1;
            // After a stall, only the newest state is worth sending.
            if self.due() > now || self.world.outcome.is_some() {
                self.equalize(peers);
                for seat in 0..self.seats.len() {
                    if let Some(peer) = peers.peer(seat) {
                        self.send_snapshot(now, self.tick - 1, seat, peer);
                    }
                }
            }
        }
    }

    /// The soonest start or, if the links were slower than that allows for, the first tick that every client can
    /// hear of in time.
    fn choose_start(&self) -> Option<Tick> {
        let ready = self.seats.iter().all(|it| it.settled) || self.tick > self.soonest + MOST_SETTLING;
        let notices = self.seats.iter().map(|it| start_notice(&it.settings, it.round_trip.unwrap_or(0)));
        ready.then(|| self.soonest.max(self.tick + notices.max().unwrap_or(0)))
    }

    fn step(&mut self, peers: &mut impl Peers) {
        let playing = self.start.is_some_and(|start| self.tick >= start);
        for (seat, round_seat) in self.seats.iter_mut().enumerate() {
            let (mut command, on_time) = round_seat.inbox.command(self.tick, self.world.heroes[seat].life);
            round_seat.allowance.grant(&mut command, &round_seat.settings);
            if playing {
                round_seat
                    .meter
                    .round_trip_by_tick
                    .push(round_seat.round_trip.and_then(|time| time.try_into().ok()));
                round_seat.meter.count_idle(&command);
                round_seat.meter.late_inputs += u32::from(!on_time);
            }
            self.commands[seat] = command;
        }
        if !playing {
            return;
        }
        self.world.step(self.tick, &self.commands);
        entity_rows(&self.world, &mut self.rows);
        self.history.push(&self.world);
        if let Some(recorder) = &mut self.recorder {
            recorder.push(&self.world, &self.commands, &self.rows);
        }
        self.event_batch.clear();
        if !self.world.events.is_empty() {
            self.event_coder.write(self.tick, &self.world.events, &mut self.event_batch);
        }
        let batch = self.event_batch.finish();
        for (seat, round_seat) in self.seats.iter_mut().enumerate() {
            let Some(peer) = peers.peer(seat) else { continue };
            if self.world.played == 1 {
                peer.traffic = Some(Traffic::new(round_seat.settings.duration_s));
                if let Some(wire) = &mut peer.wire {
                    wire.begin_play(&peer.connection);
                }
            }
            peer.connection.post_events(batch);
            round_seat.meter.padding += peer.up.padding + peer.down.padding;
        }
    }

    fn equalize(&mut self, peers: &mut impl Peers) {
        if self.seats.iter().all(|it| it.settings.equalize == Equalize::Off) {
            return;
        }
        let delays = (0..self.seats.len()).filter_map(|seat| Some(Delays::of(peers.peer(seat)?)));
        let farthest = delays.fold(Delays::default(), Delays::longest);
        for (seat, round_seat) in self.seats.iter().enumerate() {
            if let Some(peer) = peers.peer(seat) {
                equalize::pad(peer, round_seat.settings.equalize, farthest);
            }
        }
    }

    fn send_snapshot(&mut self, now: Micros, tick: Tick, seat: Seat, peer: &mut Peer) {
        let in_play = self.in_play();
        let round_seat = &mut self.seats[seat];
        let update = |tick: Tick| tick * round_seat.settings.update_hz / TICK_HZ;
        let due = self.world.outcome.is_some()
            || round_seat.last_snapshot.is_none_or(|last| update(last) < update(tick));
        if !due {
            return;
        }
        round_seat.last_snapshot = Some(tick);
        let header = Header {
            attempt: self.id,
            tick,
            applied: Some(round_seat.inbox.applied),
            earliness: round_seat.buffer.report(&round_seat.settings),
            ..Header::default()
        };
        let status = Status { start: self.start, progress: self.world.progress }.row();
        let own = Own::of(
            &self.world.heroes[seat],
            round_seat.inbox.counter(JUMPS),
            round_seat.inbox.counter(SWITCHES),
        )
        .rows();
        let others =
            self.rows.iter().map(|(id, row)| (*id, row)).filter(|&(id, _)| id != ENTITIES + seat as RowId);
        let rows = [(STATUS, &status)].into_iter().chain((OWN..).zip(&own)).chain(others);
        let policy = Policy::of(&self.world, seat, &round_seat.settings);
        let updates = round_seat.snapshots.send(now, header, policy.as_ref(), rows, peer);
        if in_play {
            round_seat.meter.entity_updates += updates;
        }
    }
}
