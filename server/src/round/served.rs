//! A round whose only world is the server's. It runs by the clock with whatever inputs have come, and sends snapshots.

use snapback_shared::protocol::bits::Writer;
use snapback_shared::protocol::events::EventCoder;
use snapback_shared::protocol::input::{Inputs, JUMPS, SWITCHES};
use snapback_shared::protocol::rows::{ENTITIES, Own, RowId, Screen, Status};
use snapback_shared::protocol::snapshot::Header;
use snapback_shared::settings::{self, Equalize};
use snapback_shared::sim::Seat;
use snapback_shared::time::{Micros, TICK_HZ, Tick, tick_time};
use snapback_shared::updates::Policy;

use super::delta_cache::DeltaCache;
use super::equalize::{self, Delays};
use super::inbox::Inbox;
use super::input_buffer::InputBuffer;
use super::rewind::Allowance;
use super::snapshots::{Rows, SnapshotSender};
use super::stream::Stream;
use super::{Netcode, Peers, Round, RoundSeat};
use crate::peer::Peer;

#[derive(Default)]
struct ServedSeat {
    inbox: Inbox,
    buffer: InputBuffer,
    snapshots: SnapshotSender,
    allowance: Allowance,
    last_snapshot: Option<Tick>,
    stream: Option<Stream>,
}

pub(super) struct Served {
    seats: Vec<ServedSeat>,
    deltas: DeltaCache,
    event_coder: EventCoder,
    event_batch: Writer,
}

impl Served {
    pub(super) fn new(seats: &[RoundSeat]) -> Self {
        let seat = |seat: &RoundSeat| ServedSeat {
            stream: (seat.settings.netcode == settings::Netcode::Stream).then(Stream::default),
            ..ServedSeat::default()
        };
        Self {
            seats: seats.iter().map(seat).collect(),
            deltas: DeltaCache::default(),
            event_coder: EventCoder::default(),
            event_batch: Writer::with_capacity(256),
        }
    }

    /// Takes in what `peer` has learnt from the datagram that it has just received.
    pub(super) fn take_receipts(&mut self, seat: Seat, peer: &Peer) {
        let served = &mut self.seats[seat];
        served.snapshots.settle(&peer.connection);
        for echo in peer.connection.just_received().map_or(&[][..], |(_, echoes)| echoes) {
            served.allowance.observe_round_trip(echo.round_trip);
        }
    }
}

impl Round {
    pub(super) fn take_inputs(&mut self, arrived: Micros, seat: Seat, inputs: &Inputs) {
        let in_play = self.in_play();
        let Netcode::Served(served) = &mut self.netcode else { return };
        let (served, round_seat) = (&mut served.seats[seat], &mut self.seats[seat]);
        round_seat.settled |= inputs.settled;
        round_seat.fps = inputs.fps.or(round_seat.fps);
        for (tick, input) in inputs.oldest_first() {
            if served.inbox.take(tick, input, self.tick) {
                served.buffer.observe(tick, self.epoch + tick_time(tick) - arrived);
                let wait = (self.epoch + tick_time(tick.max(self.tick)) - arrived).max(0);
                served.allowance.observe_wait(wait);
                if in_play {
                    round_seat.meter.waits.add(wait);
                }
            }
        }
    }

    /// Runs every tick that is due.
    pub(super) fn run_served(&mut self, now: Micros, may_start: bool, peers: &mut impl Peers) {
        while self.next_tick_time() <= now && self.world.outcome.is_none() {
            if may_start {
                self.choose_start(0);
            }
            let playing = self.start.is_some_and(|start| self.tick >= start);
            self.take_commands(playing);
            if playing {
                self.play(self.tick, peers);
                self.post_events(peers);
                self.follow_scripts(now, peers);
            }
            self.tick += 1;
            // After a stall, only the newest state is worth sending.
            if self.next_tick_time() > now || self.world.outcome.is_some() {
                self.equalize(peers);
                for seat in 0..self.seats.len() {
                    if let Some(peer) = peers.peer(seat) {
                        self.send_snapshot(now, self.tick - 1, seat, peer);
                    }
                }
            }
        }
    }

    fn take_commands(&mut self, playing: bool) {
        let Netcode::Served(served) = &mut self.netcode else { return };
        for (seat, (served, round_seat)) in served.seats.iter_mut().zip(&mut self.seats).enumerate() {
            let (mut command, on_time) = served.inbox.command(self.tick, self.world.heroes[seat].life);
            served.allowance.grant(&mut command, &round_seat.settings);
            if let Some(stream) = &mut served.stream {
                stream.point(&mut command, self.tick, &self.world, seat);
            }
            round_seat.meter.late_inputs += u32::from(playing && !on_time);
            self.commands[seat] = command;
        }
    }

    fn post_events(&mut self, peers: &mut impl Peers) {
        let Netcode::Served(served) = &mut self.netcode else { return };
        let Served { event_coder, event_batch, .. } = &mut **served;
        event_batch.clear();
        if !self.world.events.is_empty() {
            event_coder.write(self.tick, &self.world.events, event_batch);
        }
        let batch = event_batch.finish();
        for seat in 0..self.seats.len() {
            if let Some(peer) = peers.peer(seat) {
                peer.connection.post_events(batch);
            }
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

    pub(super) fn send_snapshot(&mut self, now: Micros, tick: Tick, seat: Seat, peer: &mut Peer) {
        let in_play = self.in_play();
        let Netcode::Served(served) = &mut self.netcode else { return };
        let Served { seats, deltas, .. } = &mut **served;
        let (served, round_seat) = (&mut seats[seat], &mut self.seats[seat]);
        let update = |tick: Tick| tick * round_seat.settings.update_hz / TICK_HZ;
        let due = self.world.outcome.is_some()
            || served.last_snapshot.is_none_or(|last| update(last) < update(tick));
        if !due {
            return;
        }
        served.last_snapshot = Some(tick);
        let header = Header {
            attempt: self.id,
            tick,
            applied: Some(served.inbox.applied),
            earliness: served.buffer.report(&round_seat.settings),
            ..Header::default()
        };
        let speculates = served.stream.as_mut().filter(|_| round_seat.settings.speculate && in_play);
        let expected = speculates.map(|stream| stream.expect(&mut self.world, &self.commands, peer));
        let (world, rows) = expected.as_ref().map_or((&self.world, &self.rows), |it| (&it.world, &it.rows));
        let ahead = expected.as_ref().map_or(0, |it| it.ahead);
        let screen = served
            .stream
            .as_mut()
            .map_or_else(Screen::default, |stream| stream.screen(tick, world, seat, ahead));
        let status = Status { start: self.start, progress: world.progress, screen }.row();
        let [body, timers, clips, reserves] =
            Own::of(&world.heroes[seat], served.inbox.counter(JUMPS), served.inbox.counter(SWITCHES)).rows();
        let rows = Rows {
            own: [status, body, timers, clips, reserves],
            entities: rows,
            hero: ENTITIES + seat as RowId,
        };
        let policy = Policy::of(world, seat, &round_seat.settings);
        let updates = served.snapshots.send(now, header, policy.as_ref(), &rows, deltas, peer);
        if in_play {
            round_seat.meter.entity_updates += updates;
        }
    }
}
