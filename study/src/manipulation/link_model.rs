//! What a link's settings give on a perfect machine, to datagrams sent at an even pace. They are put through the
//! emulator, since held jitter, spikes and traces have no formula. No client or server is involved, so nothing that
//! those add can pass for intended.

use std::ops::Range;

use snapback_shared::net::connection::HEARTBEAT;
use snapback_shared::net::link::{Direction, Link};
use snapback_shared::net::trace::{LinkTrace, MAX_TRACE_DELAY};
use snapback_shared::settings::Settings;
use snapback_shared::time::{MS, Micros, SECOND, as_ms, percentile, tick_time};

/// A link with random draws is run again and again, for this long in all, so that its rare events are seen.
const RANDOM_SPAN: Micros = 600 * SECOND;
const MOST_RUNS: Micros = 100;
/// A link that changes with time is run at least this often, with the datagrams sent at other moments each time.
const LEAST_RUNS: Micros = 4;

/// Some percentiles of a time, in ms.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spread {
    pub lower_quartile: f64,
    pub median: f64,
    pub upper_quartile: f64,
    pub longest: f64,
    pub shortest: f64,
}

impl Spread {
    fn of(mut times: Vec<Micros>, otherwise: f64) -> Self {
        let [shortest, lower_quartile, median, upper_quartile, longest] =
            [0, 25, 50, 75, 100].map(|pct| percentile(&mut times, pct).map_or(otherwise, as_ms));
        Self { lower_quartile, median, upper_quartile, longest, shortest }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct LinkModel {
    /// Of the datagrams that get through.
    pub round_trip: Spread,
    /// From any moment until word of it has reached the server and come back, by whichever datagrams are first.
    pub news: Spread,
    /// What all but a few inputs' delays rise by at most from one to the next: the steady jitter and loss.
    pub jitter_ms: f64,
    pub loss_up_pct: f64,
    pub loss_down_pct: f64,
}

/// Datagrams sent at an even pace in one direction.
struct Datagrams {
    first: Micros,
    gap: Micros,
    /// When each one's first copy arrives.
    arrivals: Vec<Option<Micros>>,
    /// When it or any later one first does.
    news: Vec<Option<Micros>>,
}

impl Datagrams {
    fn new(mut link: Link, gap: Micros, span: &Range<Micros>) -> Self {
        let mut arrivals = Vec::<Option<Micros>>::new();
        let mut datagram = Vec::new();
        for now in span.clone().step_by(gap as usize).chain([span.end + 3600 * SECOND]) {
            while let Some(late) = link.pop(now, &mut datagram) {
                let index = datagram.first_chunk().map_or(0, |&index| usize::from_le_bytes(index));
                arrivals[index].get_or_insert(now - late);
            }
            if now < span.end {
                link.push(now, &arrivals.len().to_le_bytes());
                arrivals.push(None);
            }
        }
        let mut news = arrivals.clone();
        for index in (1..news.len()).rev() {
            news[index - 1] = news[index - 1].into_iter().chain(news[index]).min();
        }
        Self { first: span.start, gap, arrivals, news }
    }

    fn sent(&self, index: usize) -> Micros {
        self.first + index as Micros * self.gap
    }

    /// The first datagram to be sent at or after `time`.
    fn next(&self, time: Micros) -> usize {
        ((time - self.first + self.gap - 1).max(0) / self.gap) as usize
    }

    fn during(&self, play: &Range<Micros>) -> Range<usize> {
        self.next(play.start)..self.next(play.end).min(self.arrivals.len())
    }

    fn delay(&self, index: usize) -> Option<Micros> {
        Some((*self.arrivals.get(index)?)? - self.sent(index))
    }

    fn news_delay(&self, index: usize) -> Option<Micros> {
        Some((*self.news.get(index)?)? - self.sent(index))
    }
}

impl LinkModel {
    /// For a round that is played in this span of time after its countdown begins.
    pub(super) fn new(settings: &Settings, trace: Option<&LinkTrace>, play: &Range<Micros>) -> Self {
        let random = settings.jitter_ms > 0 || settings.loss_pct > 0.0;
        let runs = if random {
            (RANDOM_SPAN / (play.end - play.start).max(1)).clamp(LEAST_RUNS, MOST_RUNS)
        } else if trace.is_some() || settings.spike_ms > 0 {
            LEAST_RUNS
        } else {
            1
        };
        let longest_ms = settings.latency_ms + settings.spike_ms + 10 * settings.jitter_ms;
        let margin = SECOND + Micros::from(longest_ms) * MS + trace.map_or(0, |_| MAX_TRACE_DELAY);
        let span = play.start - margin..play.end + margin;
        let mut round_trips = Vec::new();
        let mut news = Vec::new();
        let mut rises = Vec::new();
        let mut lost_and_sent = [(0, 0); 2];
        for run in 0..runs {
            let send = |direction: Direction, gap: Micros| {
                let mut link = Link::new(direction);
                // How full a rate limit's queue gets depends on the play.
                link.emulate(0, &Settings { rate_kbps: 0, ..settings.clone() }, trace.cloned(), run as u64);
                Datagrams::new(link, gap, &(span.start - gap * run / runs..span.end))
            };
            let up = send(Direction::Up, tick_time(1));
            let down = send(Direction::Down, HEARTBEAT.min(SECOND / Micros::from(settings.update_hz)));
            round_trips.extend((0..down.arrivals.len()).filter_map(|index| {
                let answer = up.next(down.arrivals[index]?);
                let round_trip = down.delay(index)? + up.delay(answer)?;
                play.contains(&up.arrivals[answer]?).then_some(round_trip)
            }));
            let round_the_loop =
                |index: usize| Some(up.news_delay(index)? + down.news_delay(down.next(up.news[index]?))?);
            // A client plays ahead of the server by the delay of its inputs.
            let played =
                (1..up.news.len()).filter(|&index| up.news[index].is_some_and(|time| play.contains(&time)));
            news.extend(played.clone().chain(up.during(play)).filter_map(round_the_loop));
            rises.extend(played.filter_map(|index| Some(up.news_delay(index)? - up.news_delay(index - 1)?)));
            for ((lost, sent), way) in lost_and_sent.iter_mut().zip([&up, &down]) {
                *lost += way.during(play).filter(|&index| way.arrivals[index].is_none()).count();
                *sent += way.during(play).len();
            }
        }
        let latency_ms = f64::from(settings.latency_ms);
        let [loss_up_pct, loss_down_pct] =
            lost_and_sent.map(|(lost, sent)| 100.0 * lost as f64 / sent.max(1) as f64);
        Self {
            round_trip: Spread::of(round_trips, latency_ms),
            news: Spread::of(news, latency_ms),
            jitter_ms: percentile(&mut rises, 97).map_or(0.0, as_ms).max(0.0),
            loss_up_pct,
            loss_down_pct,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn model(settings: Settings, trace: Option<LinkTrace>) -> LinkModel {
        LinkModel::new(&settings, trace.as_ref(), &(3 * SECOND..123 * SECOND))
    }

    fn median(settings: Settings, trace: Option<LinkTrace>) -> f64 {
        model(settings, trace).round_trip.median
    }

    #[test]
    fn a_trace_adds_its_delay_both_ways() {
        let settings = Settings { latency_ms: 200, ..Settings::default() };
        assert_eq!(median(settings, Some(LinkTrace::Plain([30 * MS].into()))), 260.0);
    }

    #[test]
    fn jitter_raises_the_round_trip_only_when_datagrams_cannot_overtake() {
        let held = Settings { latency_ms: 400, jitter_ms: 100, ..Settings::default() };
        assert!((median(Settings { reorder: true, ..held.clone() }, None) - 400.0).abs() < 5.0);
        assert!(median(held, None) > 450.0);
    }

    #[test]
    fn a_spike_counts_when_it_fills_most_of_the_round_and_is_never_jitter() {
        let spikes = |spike_for_ms| Settings { spike_ms: 300, spike_for_ms, ..Settings::default() };
        assert_eq!((median(spikes(500), None), median(spikes(8000), None)), (0.0, 300.0));
        let brief = model(spikes(500), None);
        assert_eq!((brief.round_trip.longest, brief.news.upper_quartile, brief.jitter_ms), (300.0, 0.0, 0.0));
    }
}
