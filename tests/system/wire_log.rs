//! Recorded round trips and loss, against a log of every datagram that is kept by the test's own wire.

use std::collections::BTreeSet;
use std::net::SocketAddr;
use std::ops::Range;
use std::sync::Arc;

use snapback_bots::Bot;
use snapback_lab::virtual_time::{self, SERVER};
use snapback_server::{Host, Options};
use snapback_shared::client::{Client, Player};
use snapback_shared::content::Content;
use snapback_shared::net::Machine;
use snapback_shared::net::link::{Direction, Link};
use snapback_shared::net::trace::{LinkTrace, Trace};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::random::Stream;
use snapback_shared::settings::Settings;
use snapback_shared::time::{MS, Micros};
use snapback_study::entries::Entry;
use snapback_study::manipulation::ManipulationCheck;
use snapback_study::measures::Measures;
use snapback_study::plan::Plan;

use crate::support::seeded::{Dice, LIGHT, each_seed};

const HOME: SocketAddr = SocketAddr::new(SERVER.ip(), 1);

#[derive(Clone, Copy)]
struct Passage {
    sent: Micros,
    arrived: Option<Micros>,
}

/// One direction, which writes down when each datagram went in and when it first came out.
struct Wire {
    link: Link,
    log: Vec<Passage>,
    /// Each datagram that has come out, and when.
    contents: Vec<(Micros, Vec<u8>)>,
}

impl Wire {
    fn new(direction: Direction) -> Self {
        Self { link: Link::new(direction), log: Vec::new(), contents: Vec::new() }
    }

    fn put(&mut self, now: Micros, datagram: &[u8]) {
        self.link.push(now, &[&(self.log.len() as u32).to_le_bytes(), datagram].concat());
        self.log.push(Passage { sent: now, arrived: None });
    }

    fn take(&mut self, now: Micros) -> Option<Vec<u8>> {
        let mut marked = Vec::new();
        self.link.pop(now, &mut marked)?;
        let (index, datagram) = marked.split_first_chunk()?;
        self.log[u32::from_le_bytes(*index) as usize].arrived.get_or_insert(now);
        self.contents.push((now, datagram.into()));
        Some(datagram.into())
    }

    fn loss_pct(&self, play: &Range<Micros>) -> f64 {
        let sent: Vec<_> = self.log.iter().filter(|passage| play.contains(&passage.sent)).collect();
        100.0 * sent.iter().filter(|passage| passage.arrived.is_none()).count() as f64 / sent.len() as f64
    }
}

struct Run {
    up: Wire,
    down: Wire,
    play: Range<Micros>,
    measures: Measures,
}

/// Plays a bot's round of `plan`, over a wire that has these settings for as long as the round is on.
fn run(plan: Plan, wire: &Settings, trace: Option<Trace>, seed: u64) -> Run {
    let plan = Arc::new(plan);
    let options = Options { recorded: true, ..Options::default() };
    let mut host = Host::of_one(plan.clone(), options, virtual_time::header(&plan, seed, None));
    let mut client = Client::new(SERVER, virtual_time::identity(0, PlayerKind::Bot), 0);
    let mut bot = Bot::new(seed);
    let (up, down) = (Wire::new(Direction::Up), Wire::new(Direction::Down));
    let mut run = Run { up, down, play: 0..0, measures: Measures::default() };
    let (mut now, mut next_frame) = (0, 0);
    while !host.session(0).finished() {
        assert!(now < 200_000 * MS, "the session never ended");
        let played_before = host.session(0).world().map(|world| world.played);
        while let Some(datagram) = run.up.take(now) {
            host.receive(now, HOME, &datagram);
        }
        let mut next = host.poll(now, &mut |_, datagram| run.down.put(now, datagram));
        let links = [&mut run.up.link, &mut run.down.link];
        match (played_before, host.session(0).world().map(|world| world.played)) {
            (None, Some(_)) => {
                for link in links {
                    link.emulate(now, wire, trace.clone().map(LinkTrace::Plain), seed);
                }
            }
            (Some(0), Some(1..)) => run.play.start = now,
            (Some(_), None) => {
                run.play.end = now + 1;
                links.into_iter().for_each(Link::clean);
            }
            _ => {}
        }
        let entries = host.visit(0).take_entries();
        for entry in &entries {
            match entry {
                Entry::Started(started) => assert_eq!(started.attempt, 1, "the round was interrupted"),
                Entry::Ended(ended) => run.measures.merge(&ended.measures[0]),
                Entry::Logged(logged) => run.measures.merge(&logged.measures),
                _ => {}
            }
        }
        if !entries.is_empty() {
            host.visit(0).stored(now, Ok(entries.len()));
            next = now;
        }
        while let Some(datagram) = run.down.take(now) {
            client.receive(now, SERVER, &datagram);
        }
        if next_frame <= now {
            next_frame = bot.frame(now, &mut client);
        }
        next = next.min(client.poll(now, &mut |_, datagram| run.up.put(now, datagram))).min(next_frame);
        now = [run.up.link.due(), run.down.link.due()]
            .into_iter()
            .flatten()
            .fold(next, Micros::min)
            .max(now + 1);
    }
    run
}

/// A value of every link setting, as far as a client stays connected over a real network that has them.
fn draw_link(dice: &mut Stream) -> (Settings, Option<Trace>) {
    let choices: [(&str, &[&str]); 13] = [
        ("latency_ms", &["0", "30", "100", "400"]),
        ("jitter_ms", &["0", "5", "50", "50"]),
        ("jitter_shape", &["uniform", "normal", "pareto"]),
        ("reorder", &["false", "true"]),
        ("loss_pct", &["0", "2", "20"]),
        ("loss_burst", &["1", "4"]),
        ("up_share_pct", &["10", "50", "100"]),
        ("duplicate_pct", &["0", "30"]),
        ("rate_kbps", &["0", "0", "100"]),
        ("spike_ms", &["0", "300"]),
        ("spike_every_s", &["2", "5"]),
        ("spike_for_ms", &["100", "700"]),
        ("trace_step_ms", &["unset", "400"]),
    ];
    let settings =
        Settings::resolve(&choices.map(|(key, values)| (key.into(), dice.pick(values).into()))).unwrap();
    let trace = dice.one_in(3).then(|| (0..50).map(|_| Micros::from(dice.below(80)) * MS).collect());
    (settings, trace)
}

fn plan_of(link: &Settings, update_hz: u32) -> Plan {
    let settings = Settings { duration_s: 20, update_hz, ..link.clone() };
    Plan::of_rounds("test", vec![vec![settings]], Arc::new(Content::read(LIGHT.sources.clone()).unwrap()))
}

#[test]
fn the_recorded_round_trips_and_loss_are_those_in_the_wires_log() {
    each_seed(40, |seed| {
        let dice = &mut Stream::new(seed, "wire", 0);
        let (wire, trace) = draw_link(dice);
        let Run { up, down, play, measures } =
            run(plan_of(&Settings::default(), dice.pick(&[60, 60, 20])), &wire, trace, seed);
        // As with ping: each datagram that arrived, and the next one to go the other way.
        let round_trip = |&Passage { sent, arrived }: &Passage| {
            let Passage { sent: answered, arrived: back } =
                *up.log.get(up.log.partition_point(|answer| Some(answer.sent) < arrived))?;
            (play.start + 1..play.end)
                .contains(&back?)
                .then_some((arrived? - sent + back? - answered) as f64 / 1000.0)
        };
        let mut trips: Vec<f64> = down.log.iter().filter_map(round_trip).collect();
        trips.sort_by(f64::total_cmp);
        let link = wire.changed();
        for (recorded, share) in [(measures.rtt_ms_p50.unwrap(), 0.5), (measures.rtt_ms_p99.unwrap(), 0.99)] {
            // A datagram at the very start or end of play can move the rank by one.
            let rank = (trips.len() as f64 * share).ceil() as usize - 1;
            let logged = trips[rank - 1] - 0.02..trips[rank + 1] + 0.02;
            assert!(logged.contains(&recorded), "{recorded} for {logged:?} at {share}: {link:?}");
        }
        // The last datagrams count as lost if word of the end overtakes them.
        let (recorded, logged) = (measures.loss_down_pct.unwrap(), down.loss_pct(&play));
        assert!(
            (recorded - logged).abs() < if wire.reorder { 1.5 } else { 0.3 },
            "{recorded} for {logged}: {link:?}"
        );
        // The server knows when the client's datagrams arrive and not when they were sent, so the ends can differ.
        let (recorded, logged) = (measures.loss_up_pct.unwrap(), up.loss_pct(&play));
        assert!((recorded - logged).abs() < 1.5, "{recorded} for {logged}: {link:?}");
    });
}

#[test]
fn on_the_emulated_link_loss_is_what_never_reached_the_wire_and_no_sound_round_is_flagged() {
    each_seed(60, |seed| {
        let dice = &mut Stream::new(seed, "emulated", 0);
        let (link, trace) = draw_link(dice);
        let mut plan = plan_of(&link, dice.pick(&[60, 60, 10]));
        let seat = &mut plan.conditions[0][0];
        seat.set("prediction", dice.pick(&["off", "off", "reconcile", "adaptive"])).unwrap();
        if let Some(trace) = trace {
            seat.trace = "trace".into();
            plan.add_trace("trace", LinkTrace::Plain(trace));
        }
        let words = plan.conditions[0][0].changed();
        let (mut manipulation, seats) = (ManipulationCheck::of(&plan), plan.conditions[0].clone());
        let Run { down, play, measures, .. } = run(plan, &Settings::default(), None, seed);
        if link.latency_ms + link.jitter_ms + link.spike_ms == 0
            || link.up_share_pct == 100 && link.jitter_ms == 0
        {
            let reached: BTreeSet<_> = down
                .contents
                .iter()
                .filter(|(time, _)| play.contains(time))
                .map(|(_, bytes)| bytes)
                .collect();
            let lost_pct = 100.0 - 100.0 * reached.len() as f64 / measures.packets_down.unwrap();
            assert!((measures.loss_down_pct.unwrap() - lost_pct).abs() < 1.0, "{lost_pct}: {words:?}");
        }
        assert_eq!(measures.outage_s, Some(0.0), "{words:?}");
        for finding in manipulation.judge(&seats, 0, &measures, &Default::default()).findings {
            assert!(
                !finding.missed(),
                "{} is {:?}, outside {:?}: {words:?}",
                finding.check.column(),
                finding.delivered,
                finding.range
            );
        }
    });
}
