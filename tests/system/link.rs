//! The link emulator against its settings, over 100,000 datagrams each time.

use snapback_shared::net::link::{Direction, Link, MAX_RATE_WAIT};
use snapback_shared::net::trace::{LinkTrace, Measurement, TimeBase, Trace};
use snapback_shared::time::{MS, Micros, SECOND, as_ms};

use crate::rig::settings;

const COUNT: u32 = 100_000;

#[derive(PartialEq)]
struct Delivery {
    number: u32,
    delay: Micros,
}

/// The deliveries, in order of arrival, for 100-byte datagrams sent `gap` apart.
fn deliveries(words: &str, direction: Direction, gap: Micros, trace: Option<Trace>) -> Vec<Delivery> {
    let mut link = Link::new(direction);
    let mut delivered = Vec::new();
    let mut datagram = Vec::new();
    link.emulate(0, &settings(words), trace.map(LinkTrace::Plain), 7);
    for number in 0..=COUNT {
        let now = if number < COUNT { Micros::from(number) * gap } else { Micros::MAX };
        while let Some(due) = link.due().filter(|&due| due <= now) {
            assert_eq!(link.pop(due - 1, &mut datagram), None, "never early");
            link.pop(due, &mut datagram);
            let sent = u32::from_le_bytes(datagram[..4].try_into().unwrap());
            delivered.push(Delivery { number: sent, delay: due - Micros::from(sent) * gap });
        }
        if number < COUNT {
            link.push(now, &[number.to_le_bytes(); 25].concat());
        }
    }
    delivered
}

fn up(words: &str) -> Vec<Delivery> {
    deliveries(words, Direction::Up, 10 * MS, None)
}

/// The largest gap between the delays' distribution and `cdf`: the Kolmogorov-Smirnov statistic.
fn distance(delivered: &[Delivery], cdf: impl Fn(f64) -> f64) -> f64 {
    let mut delays: Vec<Micros> = delivered.iter().map(|delivery| delivery.delay).collect();
    delays.sort_unstable();
    delays
        .iter()
        .enumerate()
        .map(|(rank, &delay)| (cdf(as_ms(delay)) - rank as f64 / delays.len() as f64).abs())
        .fold(0.0, f64::max)
}

/// The statistic's critical value at the 0.1% level for this many independent draws.
const CLOSE: f64 = 0.0062;

#[test]
fn latency_is_split_as_asked() {
    for (direction, expected) in [(Direction::Up, 60 * MS), (Direction::Down, 140 * MS)] {
        let delivered = deliveries("latency_ms=200 up_share_pct=30", direction, 10 * MS, None);
        assert!(
            delivered == (0..COUNT).map(|number| Delivery { number, delay: expected }).collect::<Vec<_>>()
        );
    }
}

#[test]
fn each_jitter_shape_has_its_distribution() {
    let delays = |shape: &str| up(&format!("latency_ms=400 jitter_ms=20 reorder=true jitter_shape={shape}"));
    assert!(distance(&delays("uniform"), |ms| (ms - 180.0) / 40.0) < CLOSE);
    let density = |z: f64| (-z * z / 2.0).exp() / std::f64::consts::TAU.sqrt();
    let normal = |z: f64| {
        0.5 + (0..100).map(|step| density(z * (f64::from(step) + 0.5) / 100.0) * z / 100.0).sum::<f64>()
    };
    assert!(distance(&delays("normal"), |ms| normal((ms - 200.0) / 20.0)) < CLOSE);
    // Shape 3 with scale s has mean 1.5 s and standard deviation s times the root of 0.75.
    let scale = 20.0 / 0.75_f64.sqrt();
    assert!(distance(&delays("pareto"), |ms| 1.0 - (scale / (ms - 200.0 + 1.5 * scale)).powi(3)) < CLOSE);
    assert!(!delays("uniform").is_sorted_by_key(|delivery| delivery.number));
}

#[test]
fn without_reordering_a_datagram_waits_for_those_before_it() {
    let delivered = up("latency_ms=400 jitter_ms=20");
    assert!(delivered.is_sorted_by_key(|delivery| delivery.number));
    // Its delay is at most d if its own draw is, and the draw k places before it is at most d + 10 k.
    let model = |ms: f64| {
        (0..5).map(|k| ((ms + 10.0 * f64::from(k) - 180.0) / 40.0).clamp(0.0, 1.0)).product::<f64>()
    };
    assert!(distance(&delivered, model) < 2.0 * CLOSE);
}

#[test]
fn loss_has_its_rate_and_its_bursts_their_length() {
    // Independent losses at 20% come in runs of 1 / 0.8 by chance.
    for (burst, run_length) in [(1, 1.25), (4, 4.0)] {
        let delivered = up(&format!("loss_pct=20 loss_burst={burst}"));
        let lost = f64::from(COUNT) - delivered.len() as f64;
        let runs = delivered.windows(2).filter(|pair| pair[1].number > pair[0].number + 1).count() as f64;
        assert!((lost / f64::from(COUNT) - 0.2).abs() < 0.01, "{lost}");
        assert!((lost / runs / run_length - 1.0).abs() < 0.04, "{}", lost / runs);
    }
}

#[test]
fn duplicates_have_their_rate() {
    assert!((up("duplicate_pct=5").len() as f64 / f64::from(COUNT) - 1.05).abs() < 0.003);
}

#[test]
fn a_rate_limit_holds_its_rate_with_a_bounded_queue() {
    // 800 kbit/s are offered for 100 s.
    let delivered = deliveries("rate_kbps=200", Direction::Up, MS, None);
    assert!((delivered.len() as f64 * 800.0 / 100.0 / 200_000.0 - 1.0).abs() < 0.005);
    assert!(delivered.iter().all(|delivery| delivery.delay <= MAX_RATE_WAIT + 4 * MS));
}

#[test]
fn spikes_and_traces_add_their_delay_at_their_times() {
    for Delivery { number, delay } in
        up("latency_ms=100 spike_ms=300 spike_every_s=2 spike_for_ms=500 reorder=true")
    {
        let spiking = Micros::from(number) * 10 * MS % (2 * SECOND) >= 1500 * MS;
        assert_eq!(delay, if spiking { 200 * MS } else { 50 * MS });
    }
    let trace: Trace = [7 * MS, 30 * MS, 12_500].into();
    for Delivery { number, delay } in
        deliveries("latency_ms=100 reorder=true", Direction::Down, 5 * MS, Some(trace.clone()))
    {
        assert_eq!(delay, 50 * MS + trace[number as usize / 2 % 3]);
    }
}

/// Each 1000-byte datagram's time out in ms, if it gets through, for those put in at these times.
fn through(
    measurement: Measurement,
    words: &str,
    direction: Direction,
    sent_ms: &[Micros],
) -> Vec<Option<Micros>> {
    let (mut link, mut datagram) = (Link::new(direction), Vec::new());
    link.emulate(0, &settings(words), Some(LinkTrace::Measured(measurement.into())), 1);
    for (number, &ms) in (0..).zip(sent_ms) {
        link.push(ms * MS, &[number; 1000]);
    }
    let mut out = vec![None; sent_ms.len()];
    while let Some(due) = link.due() {
        link.pop(due, &mut datagram);
        out[usize::from(datagram[0])] = Some(due / MS);
    }
    out
}

#[test]
fn a_traces_round_trips_are_split_as_asked_and_a_lost_probe_loses_its_own_span() {
    let probes = || Measurement::Probes {
        round_trips: true,
        delays: vec![Some(100 * MS), None, Some(40 * MS)],
        time_base: TimeBase::Ends(vec![1000 * MS, 1500 * MS, 3000 * MS]),
    };
    let sent = [0, 999, 1000, 1499, 1500, 3000];
    let out = |direction| through(probes(), "up_share_pct=25", direction, &sent);
    assert_eq!(out(Direction::Up), [Some(25), Some(1024), None, None, Some(1510), Some(3025)]);
    assert_eq!(out(Direction::Down), [Some(75), Some(1074), None, None, Some(1530), Some(3075)]);
}

#[test]
fn datagrams_share_delivery_times_wait_through_a_gap_and_cannot_use_one_that_has_passed() {
    let times = Measurement::Deliveries([10, 20, 30, 430, 440].map(|ms| ms * MS).into());
    // The second has 500 bytes of the first delivery, and the third fills the second delivery.
    let out = through(times, "latency_ms=2", Direction::Up, &[1, 1, 1, 31, 440, 445]);
    assert_eq!(out, [11, 21, 21, 431, 441, 451].map(Some));
}

/// Otherwise two equalized seats would each take their padding for delay, and pad one another ever more.
#[test]
fn being_held_behind_an_earlier_padding_is_no_part_of_the_usual_delay() {
    let mut link = Link::new(Direction::Up);
    link.emulate(0, &settings("latency_ms=100"), None, 7);
    for number in 0..20 {
        link.padding = if number == 0 { SECOND } else { 0 };
        link.push(number * 10 * MS, &[0]);
    }
    assert_eq!((link.usual_delay(), link.due()), (50 * MS, Some(1050 * MS)));
}
