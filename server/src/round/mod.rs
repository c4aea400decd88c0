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

pub(crate) struct Round {
    pub id: AttemptId,
    /// Its position in the schedule.
    pub position: u32,
    pub world: World,
    pub places: Vec<RoundSeat>,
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
    events: (EventCoder, Writer),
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
        let seats = started.seats.iter().map(|seat| &seat.settings);
        // A client counts down by its inputs, which go ahead of the server by their delay. Without this, a slower
        // link would have a shorter countdown.
        let ahead_ms = seats.clone().map(|seat| seat.latency_ms * seat.up_share_pct / 100).max().unwrap_or(0);
        let timed = interval.map(|start| start.time(now, phase, &started.seats[0].settings));
        let epoch = timed.map_or(now + phase + Micros::from(ahead_ms) * MS, |it| it.epoch);
        let (interval, start) = timed.map(|it| (it.interval, it.start)).unzip();
        let real = (0..started.seats.len()).filter_map(|seat| peers.peer(seat)?.clean_round_trip()).max();
        let least_wait = plan.least_wait() + tick_at(2 * real.unwrap_or(0));
        let origin = Origin {
            seats: seats.clone().map(Settings::pairs).collect(),
            wave_seed: plan.seed,
            spread_seed: seed,
        };
        let (world, duration_s) = (origin.world(plan.content.clone())?, started.seats[0].settings.duration_s);
        let mut round = Self {
            id: started.id,
            position: started.round,
            places: Vec::new(),
            tick: 0,
            soonest: least_wait.max(started.seats[0].settings.countdown_s * TICK_HZ),
            start,
            epoch,
            interval,
            commands: vec![Command::default(); started.seats.len()],
            rows: Vec::with_capacity(128),
            events: (EventCoder::default(), Writer::with_capacity(256)),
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
        for (seat, settings) in seats.enumerate() {
            let peer = peers.peer(seat).ok_or("a seat is empty")?;
            let start = RoundStart {
                attempt: started.id,
                seat,
                settings: settings.changed(),
                epoch,
                playground: options.playground,
                runner: round.world.runner(),
                interval,
            };
            peer.wire = Some(WireLog::new(now, &peer.connection, duration_s));
            peer.connection.post(&ToClient::RoundStart(start));
            // This goes on the clean link, for only then does the client know how long a silence to expect. So does
            // the first snapshot, so that the level appears as soon under one condition as under another.
            peer.send(now, |out| Downward::Empty.write(out));
            round.places.push(RoundSeat {
                planned: settings.clone(),
                settings: settings.clone(),
                follower: plan.script(settings).map(Follower::new),
                warped: settings.time_warp_ms > 0,
                meter: Meter::new(duration_s),
                round_trip: None,
                fps: None,
                inbox: Inbox::default(),
                buffer: InputBuffer::default(),
                snapshots: SnapshotSender::default(),
                allowance: Allowance::default(),
                real: RealPath::new(peer),
                settled: false,
                last_snapshot: None,
            });
            round.send_snapshot(now, 0, seat, peer);
            let real = round.places[seat].real.round_trip();
            round.places[seat].meter.real_round_trip = real;
            for link in [&mut peer.up, &mut peer.down] {
                link.real = real.unwrap_or(0);
                link.emulate(epoch, settings, plan.trace(settings), derive(seed, "seat", seat as u64));
            }
        }
        Ok(round)
    }

    /// Gives a seat new settings in mid-round, for a script or the playground.
    pub(crate) fn retune(&mut self, now: Micros, seat: Seat, settings: Settings, peer: &mut Peer) {
        let place = &mut self.places[seat];
        self.world.retune(seat, &settings);
        self.recorder.iter_mut().for_each(|recorder| recorder.retune(seat, &settings));
        peer.connection.post(&ToClient::Retuned(settings.changed()));
        if !settings.same_link(&place.settings) {
            // Word of a slower link goes ahead of it, so that the client knows how long a silence to expect.
            peer.send(now, |out| Downward::Empty.write(out));
        }
        for link in [&mut peer.up, &mut peer.down] {
            link.retune(&settings);
            if settings.equalize == Equalize::Off {
                link.padding = 0;
            }
        }
        place.warped |= settings.time_warp_ms > 0;
        place.settings = settings;
    }

    /// Does what the seats' scripts ask for in the tick that was just played.
    fn follow_scripts(&mut self, now: Micros, peers: &mut impl Peers) {
        for seat in 0..self.places.len() {
            let RoundSeat { follower: Some(follower), planned, settings, .. } = &mut self.places[seat] else {
                continue;
            };
            let Change { settings, freeze_ms } =
                follower.follow(&self.world, seat, &self.commands[seat], [planned, settings]);
            let Some(peer) = peers.peer(seat) else { continue };
            freeze_ms.into_iter().for_each(|ms| peer.connection.post(&ToClient::Freeze(ms)));
            settings.into_iter().for_each(|settings| self.retune(now, seat, settings, peer));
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
        let (in_play, place) = (self.in_play(), &mut self.places[seat]);
        place.snapshots.settle(&peer.connection);
        peer.wire.iter_mut().for_each(|wire| wire.deliver(arrived, &mut peer.connection));
        place.real.observe(peer);
        let real = place.real.round_trip();
        for link in [&mut peer.up, &mut peer.down] {
            link.real = real.unwrap_or(0);
        }
        if !in_play {
            place.meter.real_round_trip = real;
        }
        for echo in peer.connection.just_received().map_or(&[][..], |(_, echoes)| echoes) {
            place.round_trip = Some(echo.round_trip);
            place.allowance.observe_round_trip(echo.round_trip);
            place.meter.round_trips.add_if(in_play, echo.round_trip);
        }
        let Some(inputs) = inputs.filter(|inputs| inputs.attempt == self.id % LABEL_WRAP) else { return };
        (place.settled, place.fps) = (place.settled || inputs.settled, inputs.fps.or(place.fps));
        for (tick, input) in inputs.oldest_first() {
            if place.inbox.take(tick, input, self.tick) {
                place.buffer.observe(tick, self.epoch + tick_time(tick) - arrived);
                let wait = (self.epoch + tick_time(tick.max(self.tick)) - arrived).max(0);
                place.allowance.observe_wait(wait);
                place.meter.waits.add_if(in_play, wait);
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
                for seat in 0..self.places.len() {
                    peers
                        .peer(seat)
                        .into_iter()
                        .for_each(|peer| self.send_snapshot(now, self.tick - 1, seat, peer));
                }
            }
        }
    }

    /// The soonest start or, if the links were slower than that allows for, the first tick that every client can
    /// hear of in time.
    fn choose_start(&self) -> Option<Tick> {
        let ready = self.places.iter().all(|place| place.settled) || self.tick > self.soonest + MOST_SETTLING;
        let notices =
            self.places.iter().map(|place| start_notice(&place.settings, place.round_trip.unwrap_or(0)));
        ready.then(|| self.soonest.max(self.tick + notices.max().unwrap_or(0)))
    }

    fn step(&mut self, peers: &mut impl Peers) {
        let playing = self.start.is_some_and(|start| self.tick >= start);
        for (seat, place) in self.places.iter_mut().enumerate() {
            let (mut command, on_time) = place.inbox.command(self.tick, self.world.heroes[seat].life);
            place.allowance.grant(&mut command, &place.settings);
            if playing {
                place.meter.round_trip_by_tick.push(place.round_trip.and_then(|time| time.try_into().ok()));
                place.meter.count_idle(&command);
            }
            place.meter.late_inputs += u32::from(playing && !on_time);
            self.commands[seat] = command;
        }
        if !playing {
            return;
        }
        self.world.step(self.tick, &self.commands);
        entity_rows(&self.world, &mut self.rows);
        self.history.push(&self.world);
        self.recorder.iter_mut().for_each(|recorder| recorder.push(&self.world, &self.commands, &self.rows));
        let (coder, out) = &mut self.events;
        out.clear();
        if !self.world.events.is_empty() {
            coder.write(self.tick, &self.world.events, out);
        }
        let batch = out.finish();
        for (seat, place) in self.places.iter_mut().enumerate() {
            let Some(peer) = peers.peer(seat) else { continue };
            if self.world.played == 1 {
                peer.traffic = Some(Traffic::new(place.settings.duration_s));
                peer.wire.iter_mut().for_each(|wire| wire.begin_play(&peer.connection));
            }
            peer.connection.post_events(batch);
            place.meter.padding += peer.up.padding + peer.down.padding;
        }
    }

    fn equalize(&mut self, peers: &mut impl Peers) {
        if self.places.iter().all(|place| place.settings.equalize == Equalize::Off) {
            return;
        }
        let delays = (0..self.places.len()).filter_map(|seat| Some(equalize::delays(peers.peer(seat)?)));
        let farthest = delays.fold((0, 0), |most, delay| (delay.0.max(most.0), delay.1.max(most.1)));
        for (seat, place) in self.places.iter().enumerate() {
            peers
                .peer(seat)
                .into_iter()
                .for_each(|peer| equalize::pad(peer, place.settings.equalize, farthest));
        }
    }

    fn send_snapshot(&mut self, now: Micros, tick: Tick, seat: Seat, peer: &mut Peer) {
        let (in_play, place) = (self.in_play(), &mut self.places[seat]);
        let update = |tick: Tick| tick * place.settings.update_hz / TICK_HZ;
        let due = self.world.outcome.is_some()
            || place.last_snapshot.is_none_or(|last| update(last) < update(tick));
        if !due {
            return;
        }
        place.last_snapshot = Some(tick);
        let header = Header {
            attempt: self.id,
            tick,
            applied: Some(place.inbox.applied),
            earliness: place.buffer.report(&place.settings),
            ..Header::default()
        };
        let status = Status { start: self.start, progress: self.world.progress }.row();
        let own =
            Own::of(&self.world.heroes[seat], place.inbox.counter(JUMPS), place.inbox.counter(SWITCHES))
                .rows();
        let others =
            self.rows.iter().map(|(id, row)| (*id, row)).filter(|&(id, _)| id != ENTITIES + seat as RowId);
        let rows = [(STATUS, &status)].into_iter().chain((OWN..).zip(&own)).chain(others);
        let updates = place.snapshots.send(
            now,
            header,
            Policy::of(&self.world, seat, &place.settings).as_ref(),
            rows,
            peer,
        );
        place.meter.entity_updates += if in_play { updates } else { 0 };
    }
}
