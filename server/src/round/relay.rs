//! A round under lockstep or rollback. The server passes each seat's inputs on at once, and runs the confirmed world behind the
//! clients: it records that, and holds their worlds to it.

use std::collections::BTreeMap;

use snapback_shared::net::trace::LinkTrace;
use snapback_shared::protocol::body::Downward;
use snapback_shared::protocol::input::LABEL_WRAP;
use snapback_shared::protocol::input_log::{Feed, InputLog};
use snapback_shared::protocol::relay::{Exchange, LONGEST_INPUT_DELAY, RelayStart, Relayed, Report};
use snapback_shared::protocol::replay::Origin;
use snapback_shared::settings::{Settings, is_label};
use snapback_shared::sim::{Outcome, Seat, World};
use snapback_shared::time::{Micros, TICK_HZ, Tick, tick_time};
use snapback_study::plan::{Plan, Ways};

use super::{Netcode, Peers, Round, RoundSeat};
use crate::peer::Peer;

/// No honest client has an input, or a world, further ahead of the clock than this.
const FURTHEST_AHEAD: Tick = 2 * LONGEST_INPUT_DELAY;
/// How long after its time is up a round waits for the last inputs. The worst links need over half a minute for them.
const PATIENCE: Tick = 120 * TICK_HZ;

/// What is known of one seat's client.
struct Client {
    /// How far each seat's log has been sent to it.
    feeds: Vec<Feed>,
    /// Whether another seat has inputs that it has not been sent.
    has_news: bool,
    /// As it last reported.
    played: Tick,
    is_finished: bool,
    behind: Micros,
    /// Its checksums that the server's world has not come to yet, by the ticks of play.
    unchecked: BTreeMap<Tick, u32>,
    trace: Option<LinkTrace>,
}

pub(super) struct Relay {
    /// When the first report came that has not been acted on.
    pub heard: Option<Micros>,
    pub fault: Option<String>,
    origin: Origin,
    logs: Vec<InputLog>,
    clients: Vec<Client>,
    ways: Vec<Ways>,
    /// Of the server's world, by the ticks of play.
    checksums: Vec<u32>,
}

impl Relay {
    /// For a world that has not begun.
    pub(super) fn new(world: &World, origin: &Origin, seats: &[RoundSeat], plan: &Plan) -> Self {
        let client = |seat: &RoundSeat| Client {
            feeds: vec![Feed::default(); seats.len()],
            has_news: false,
            played: 0,
            is_finished: false,
            behind: 0,
            unchecked: BTreeMap::new(),
            trace: plan.trace(&seat.settings),
        };
        let clients: Vec<Client> = seats.iter().map(client).collect();
        let ways = seats.iter().zip(&clients).map(|(seat, client)| {
            Ways::of(&seat.settings, client.trace.as_ref(), seat.meter.real_round_trip.unwrap_or(0))
        });
        // A label can tell what a placebo stands for, and a file's name who made it.
        let shared = |seat: &RoundSeat| {
            let mut pairs = Settings { trace: "none".into(), ..seat.settings.clone() }.stored_pairs();
            pairs.retain(|(key, _)| !is_label(key) && key != "frame_trace");
            pairs
        };
        let mut checksums = Vec::with_capacity((seats[0].settings.duration_s * TICK_HZ) as usize + 1);
        checksums.push(world.state_checksum() as u32);
        Self {
            heard: None,
            fault: None,
            origin: Origin { seats: seats.iter().map(shared).collect(), ..origin.clone() },
            logs: vec![InputLog::default(); seats.len()],
            ways: ways.collect(),
            clients,
            checksums,
        }
    }

    /// Learns a seat's new settings. `real` is its real network's round trip.
    pub(super) fn retune(&mut self, seat: Seat, settings: &Settings, real: Option<Micros>) {
        self.ways[seat] = Ways::of(settings, self.clients[seat].trace.as_ref(), real.unwrap_or(0));
    }

    pub(super) fn start_for(&self, seat: Seat) -> RelayStart {
        RelayStart { origin: self.origin.clone(), auto_delay: Ways::auto_delay(&self.ways, seat) }
    }

    fn input_delay(&self, seat: Seat, settings: &Settings) -> Tick {
        settings.input_delay(Ways::auto_delay(&self.ways, seat))
    }

    pub(super) fn longest_input_delay(&self, seats: &[RoundSeat]) -> Tick {
        seats.iter().enumerate().map(|(seat, it)| self.input_delay(seat, &it.settings)).max().unwrap_or(0)
    }

    /// How far the slowest client is behind the clock.
    pub(super) fn behind(&self) -> Micros {
        self.clients.iter().map(|client| client.behind).max().unwrap_or(0)
    }

    /// How far behind the clock a seat must be, so that no other has to guess more than it does.
    fn pace_for(&self, seat: Seat) -> Micros {
        let others = self.clients.iter().zip(&self.ways);
        others.map(|(other, ways)| other.behind - ways.lag_behind(self.ways[seat])).fold(0, Micros::max)
    }

    /// The tick that every client has played.
    fn played_by_all(&self) -> Tick {
        self.clients.iter().map(|client| client.played).min().unwrap_or(0)
    }

    /// The same, as far as all its inputs are here.
    fn confirmed(&self) -> Tick {
        self.logs.iter().map(InputLog::complete).fold(self.played_by_all(), Tick::min)
    }

    fn compare_checksums(&mut self) {
        for (seat, client) in self.clients.iter_mut().enumerate() {
            while let Some(claim) = client.unchecked.first_entry()
                && let Some(&own) = self.checksums.get(*claim.key() as usize)
            {
                let (played, theirs) = claim.remove_entry();
                if theirs != own {
                    let seconds = f64::from(played) / f64::from(TICK_HZ);
                    let fault =
                        format!("seat {}'s world differed from the server's after {seconds:.1} s", seat + 1);
                    self.fault.get_or_insert(fault);
                }
            }
        }
    }
}

impl Round {
    pub(super) fn take_report(&mut self, arrived: Micros, seat: Seat, report: &Report) {
        let Netcode::Relay(relay) = &mut self.netcode else { return };
        let round_seat = &mut self.seats[seat];
        round_seat.settled = true;
        round_seat.fps = report.fps.or(round_seat.fps);
        let furthest = self.tick + FURTHEST_AHEAD;
        let had = relay.logs[seat].complete();
        for run in report.exchange.runs.iter().filter(|run| run.seat == seat && run.first <= furthest) {
            relay.logs[seat].take(run);
        }
        for (_, other) in relay.clients.iter_mut().enumerate().filter(|&(other, _)| other != seat) {
            other.has_news |= relay.logs[seat].complete() > had;
        }
        let client = &mut relay.clients[seat];
        for (feed, &complete) in client.feeds.iter_mut().zip(&report.exchange.complete) {
            feed.acknowledge(complete);
        }
        client.played = client.played.max(report.played.min(furthest));
        client.is_finished |= report.is_finished;
        let (played, checksum) = report.checksum;
        if played <= furthest {
            client.unchecked.insert(played, checksum);
        }
        client.behind = client.behind.max(report.exchange.stalled.min(tick_time(self.tick)));
        relay.heard.get_or_insert(arrived);
    }

    /// Passes on what has come, and plays what is confirmed.
    pub(super) fn run_relay(&mut self, now: Micros, may_start: bool, peers: &mut impl Peers) {
        let Netcode::Relay(relay) = &mut self.netcode else { return };
        relay.heard = None;
        let ahead = relay.longest_input_delay(&self.seats);
        let is_new_tick = self.next_tick_time() <= now;
        while self.next_tick_time() <= now {
            if may_start {
                self.choose_start(ahead);
            }
            self.follow_scripts(now, peers);
            self.tick += 1;
        }
        for seat in 0..self.seats.len() {
            let has_news = matches!(&self.netcode, Netcode::Relay(relay) if relay.clients[seat].has_news);
            // Without news, a datagram a tick repeats what may have been lost.
            if let Some(peer) = peers.peer(seat)
                && (has_news || is_new_tick && now - peer.connection.spoke >= tick_time(1))
            {
                self.forward(now, seat, peer);
            }
        }
        while let Some(tick) = self.take_confirmed_commands() {
            self.play(tick, peers);
            if let Netcode::Relay(relay) = &mut self.netcode {
                relay.checksums.push(self.world.state_checksum() as u32);
            }
        }
        self.judge_relay();
    }

    /// Takes the commands of the world's next tick, if that is confirmed, and returns it.
    fn take_confirmed_commands(&mut self) -> Option<Tick> {
        let Netcode::Relay(relay) = &self.netcode else { return None };
        let tick = self.start? + self.world.played;
        if self.world.outcome.is_some() || tick > relay.confirmed() || tick >= self.tick {
            return None;
        }
        for (seat, round_seat) in self.seats.iter_mut().enumerate() {
            self.commands[seat] = relay.logs[seat].command(tick, self.world.heroes[seat].life);
            round_seat.meter.input_held += tick_time(relay.input_delay(seat, &round_seat.settings));
        }
        Some(tick)
    }

    /// The time limit goes by the clock, so a round that stalled ends with fewer ticks.
    fn judge_relay(&mut self) {
        let (Netcode::Relay(relay), Some(start)) = (&mut self.netcode, self.start) else { return };
        relay.compare_checksums();
        let end = start + self.duration_s * TICK_HZ;
        let are_all_finished = relay.clients.iter().all(|client| client.is_finished);
        if self.world.outcome.is_some() || self.tick < end {
            return;
        }
        if are_all_finished && start + self.world.played > relay.played_by_all() {
            self.world.outcome = Some(Outcome::TimeUp);
        } else if self.tick > end + PATIENCE {
            relay.fault.get_or_insert("its last inputs never came".into());
        }
    }

    /// Sends a seat the others' inputs.
    pub(super) fn forward(&mut self, now: Micros, seat: Seat, peer: &mut Peer) {
        let Netcode::Relay(relay) = &mut self.netcode else { return };
        let client = &mut relay.clients[seat];
        client.has_news = false;
        let others = client.feeds.iter_mut().zip(&relay.logs).enumerate().filter(|&(other, _)| other != seat);
        let exchange = Exchange {
            attempt: self.id % LABEL_WRAP,
            complete: relay.logs.iter().map(InputLog::complete).collect(),
            runs: others.flat_map(|(other, (feed, log))| feed.runs(other, log)).collect(),
            stalled: relay.pace_for(seat),
        };
        let relayed =
            Relayed { exchange, start: self.start, auto_delay: Ways::auto_delay(&relay.ways, seat) };
        peer.send(now, |out| Downward::Relayed(relayed).write(out));
    }
}
