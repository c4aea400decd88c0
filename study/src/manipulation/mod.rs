//! The check of the manipulation: what a round's settings mean a player to get, and so which of its measures are
//! off. The report and the console both judge by it.

mod frame_model;
mod link_model;
mod phases;
mod relay_model;
mod treatments;

use std::collections::BTreeMap;
use std::sync::Arc;

use snapback_shared::content::Content;
use snapback_shared::net::link::MAX_RATE_WAIT;
use snapback_shared::net::trace::LinkTrace;
use snapback_shared::net::transport::MAX_DATAGRAM;
use snapback_shared::settings::{Equalize, Netcode, Prediction, Settings};
use snapback_shared::technique::Hook;
use snapback_shared::time::{MS, Micros, SECOND, TICK_HZ, as_ms};

use crate::adaptation;
use crate::entries::Detail;
use crate::measures::slack::{SLACK_MS, slack_ms};
use crate::measures::{Key, Measures};
use crate::plan::Plan;
use crate::script::{Phase, Script};
use frame_model::FrameModel;
use link_model::LinkModel;
use relay_model::RelayModel;
pub use treatments::{Observed, SNAP_BACK, Treatment};

/// Loss may miss by this many percentage points, beyond chance.
pub const LOSS_SLACK_PCT: f64 = 1.0;
/// Outages may take this long, or this share of the round if that is more.
pub const OUTAGE_SLACK: (f64, f64) = (0.25, 0.01);
/// The emulator may be this late with all but one datagram in a hundred.
pub const LINK_ERROR_SLACK_MS: f64 = 5.0;
/// A round with more different settings than this is not modelled, since each takes a while.
const MOST_STATES: usize = 64;
const TICK_MS: f64 = 1000.0 / TICK_HZ as f64;

/// The values that count as delivered.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Range {
    /// The least.
    pub low: f64,
    /// The most.
    pub high: f64,
}

/// One measure that is checked.
#[derive(Clone, Copy)]
pub struct Check {
    pub key: Key,
    /// What it is, in words, and its unit.
    pub words: (&'static str, &'static str),
    /// Whether it is a median. A round is flagged for lacking one, and not again for each measure that goes with it.
    pub median: bool,
    range: fn(&Expectation) -> Option<Range>,
}

impl Check {
    /// Its measure's column.
    pub fn column(&self) -> &'static str {
        self.key.measure().key
    }
}

macro_rules! check {
    ($key:ident, $words:literal, $unit:literal, $median:literal, $range:expr) => {
        Check { key: Key::$key, words: ($words, $unit), median: $median, range: $range }
    };
}

/// What is checked, the medians first.
pub const CHECKS: [Check; 12] = [
    check!(rtt_ms_p50, "the median round trip", "ms", true, |it| Some(it.round_trip())),
    check!(response_ms_p50, "the median response", "ms", true, |it| it.response()),
    check!(frame_ms_p50, "the median frame time", "ms", true, |it| Some(it.frames.median)),
    check!(rtt_ms_p99, "the round trip's 99th percentile", "ms", false, |it| Some(it.round_trip_tail())),
    check!(response_ms_p99, "the response's 99th percentile", "ms", false, |it| it.response_tail()),
    check!(frame_ms_p99, "the frame time's 99th percentile", "ms", false, |it| Some(up_to(
        it.frames.longest
    ))),
    check!(frame_ms_sd, "the variation of frame times", "ms", false, |it| it.frames.deviation),
    check!(stall_s, "the time stalled", "s", false, |it| Some(it.relay?.stalls(it.measures))),
    check!(loss_up_pct, "the loss on the way to the server", "%", false, |it| Some(it.loss_up())),
    check!(loss_down_pct, "the loss on the way to the player", "%", false, |it| Some(it.loss_down())),
    check!(outage_s, "the play lost to gaps and stalls", "s", false, |it| Some(it.outage())),
    check!(link_error_ms_p99, "the link emulator's lateness", "ms", false, |_| Some(up_to(
        LINK_ERROR_SLACK_MS
    ))),
];

fn up_to(high: f64) -> Range {
    Range { low: 0.0, high }
}

/// What one seat should get in one round.
struct Expectation<'a> {
    settings: &'a Settings,
    measures: &'a Measures,
    played_s: f64,
    link: LinkModel,
    frames: FrameModel,
    /// Under lockstep and rollback.
    relay: Option<RelayModel>,
    /// How far `equalize` may stray from its mean, as it follows the links.
    padding_swing_ms: f64,
}

impl Expectation<'_> {
    fn padding_ms(&self) -> f64 {
        self.measures.padding_ms.unwrap_or(0.0)
    }

    /// Whether the game's traffic was enough to fill a rate limit's queue.
    fn congested(&self) -> bool {
        let bytes = self.measures.bytes_down.into_iter().chain(self.measures.bytes_up).reduce(f64::max);
        let limit = f64::from(self.settings.rate_kbps) * 1000.0 / 8.0 * self.played_s;
        self.settings.rate_kbps > 0 && bytes.is_none_or(|bytes| bytes > limit / 4.0)
    }

    /// The link's own times from `low` to `high`, with what equalizing and a rate limit add, and the slack.
    fn delivered(&self, low: f64, high: f64) -> Range {
        let slack = |ms: f64| slack_ms(ms + self.padding_ms());
        let queued = match self.settings.rate_kbps {
            0 => 0.0,
            rate => {
                (2 * MAX_DATAGRAM * 8) as f64 / f64::from(rate)
                    + if self.congested() { 2.0 * as_ms(MAX_RATE_WAIT) } else { 0.0 }
            }
        };
        Range {
            low: (low + (self.padding_ms() - self.padding_swing_ms).max(0.0) - slack(low)).max(0.0),
            high: high + self.padding_ms() + self.padding_swing_ms + queued + slack(high),
        }
    }

    fn round_trip(&self) -> Range {
        self.delivered(self.link.round_trip.lower_quartile, self.link.round_trip.upper_quartile)
    }

    fn round_trip_tail(&self) -> Range {
        let round_trip = self.link.round_trip;
        // Which datagrams are held up behind the slowest depends on when in a tick each is sent.
        let phase = if round_trip.longest > round_trip.shortest { TICK_MS } else { 0.0 };
        self.delivered(round_trip.upper_quartile, round_trip.longest + phase)
    }

    fn outage(&self) -> Range {
        let (least_s, share) = OUTAGE_SLACK;
        up_to(least_s.max(share * self.played_s))
    }

    /// The response on a link that takes from `low` to `high`. Besides that, a movement waits for the tick of its
    /// input, in the input buffer, for an update and for a frame. The viewer of a clip has no hero to respond.
    fn response_over(&self, low: f64, high: f64) -> Option<Range> {
        let settings = self.settings;
        let news = self.link.news;
        let buffer = as_ms(settings.input_buffer((self.link.jitter_ms * MS as f64) as Micros));
        // Where the delay varies, an input can miss its tick and wait for the next.
        let missed_tick = if news.longest > news.shortest || self.congested() { TICK_MS } else { 0.0 };
        let update = f64::from(TICK_HZ.div_ceil(settings.update_hz) - 1) * TICK_MS;
        let link = self.delivered(low, high);
        let playout =
            if settings.netcode == Netcode::Stream { settings.playout_buffer_ms.into() } else { 0.0 };
        let through_server = link.high + buffer + missed_tick + update + playout;
        let (least, most) = match (self.relay, settings.prediction) {
            (Some(relay), _) => relay.response_ms(),
            (None, Prediction::Off) => (link.low + playout, through_server),
            (None, Prediction::Adaptive) => (0.0, through_server),
            (None, Prediction::Snap | Prediction::Reconcile | Prediction::Smooth) => (0.0, SLACK_MS),
        };
        let local = f64::from(settings.local_delay_ms);
        settings
            .watched_track()
            .is_none()
            .then_some(Range { low: local + least, high: local + most + TICK_MS + self.frames.usual_wait })
    }

    fn response(&self) -> Option<Range> {
        self.response_over(self.link.news.lower_quartile, self.link.news.upper_quartile)
    }

    /// When a link gets quicker, inputs pause until their ticks have caught up, with or without prediction.
    fn response_tail(&self) -> Option<Range> {
        let news = self.link.news;
        let pause = self.delivered(0.0, news.longest - news.shortest).high - self.padding_ms();
        Some(up_to(self.response_over(0.0, news.longest)?.high + pause + self.frames.further_wait))
    }

    fn loss_up(&self) -> Range {
        self.loss(self.link.loss_up_pct, self.measures.packets_up)
    }

    fn loss_down(&self) -> Range {
        self.loss(self.link.loss_down_pct, self.measures.packets_down)
    }

    /// Allows four standard deviations of chance, and a few bursts where there are few in all.
    fn loss(&self, meant: f64, datagrams: Option<f64>) -> Range {
        let count = datagrams.unwrap_or(0.0).max(1.0);
        let share = self.settings.loss_pct / 100.0;
        let burst = self.settings.loss_burst;
        let bursts = if share > 0.0 { 4.0 * burst / count } else { 0.0 };
        let chance = 100.0 * (4.0 * (share * (1.0 - share) * (2.0 * burst - 1.0) / count).sqrt() + bursts);
        // A trace's losses are modelled for about the round's span, and not exactly.
        let edges = if meant > 0.0 && self.settings.trace != "none" {
            100.0 * span_step_s(self.played_s) / self.played_s.max(0.1)
        } else {
            0.0
        };
        let slack = LOSS_SLACK_PCT + chance + edges;
        Range {
            low: (meant - slack).max(0.0),
            high: if self.congested() { 100.0 } else { (meant + slack).min(100.0) },
        }
    }
}

/// Rounds whose lengths are within this of each other share a model.
fn span_step_s(played_s: f64) -> f64 {
    if played_s < 20.0 { 0.25 } else { 1.0 }
}

/// One measure, against what was meant.
#[derive(Clone, Copy)]
pub struct Finding {
    /// Which.
    pub check: Check,
    /// What would have counted as delivered.
    pub range: Range,
    /// What was, if it was recorded.
    pub delivered: Option<f64>,
}

impl Finding {
    /// Whether the round is to be flagged for it.
    pub fn missed(&self) -> bool {
        self.delivered.map_or(self.check.median, |value| value < self.range.low || value > self.range.high)
    }
}

/// One seat's round, against what was meant.
pub struct Verdict {
    /// The median round trip that its settings give.
    pub round_trip_ms: f64,
    /// For each check that applies.
    pub findings: Vec<Finding>,
}

impl Verdict {
    /// Whether the round is flagged.
    pub fn is_flagged(&self) -> bool {
        self.findings.iter().any(Finding::missed)
    }
}

/// Judges rounds by the settings that they were played with.
pub struct ManipulationCheck {
    traces: BTreeMap<String, LinkTrace>,
    scripts: BTreeMap<String, Script>,
    content: Arc<Content>,
    players: usize,
    /// One for each condition met so far, since its link takes a while to model.
    known: Vec<ConditionModel>,
}

impl ManipulationCheck {
    /// For a plan's rounds.
    pub fn of(plan: &Plan) -> Self {
        let traces = plan.all_traces().into_iter().map(|(name, trace)| (name.to_string(), trace));
        Self {
            traces: traces.collect(),
            scripts: plan.scripts.clone(),
            content: plan.content.clone(),
            players: plan.players,
            known: Vec::new(),
        }
    }

    /// Judges what one of a round's `seats` got. Its `detail` says what its script or its technique did.
    pub fn judge(
        &mut self,
        seats: &[Settings],
        seat: usize,
        measures: &Measures,
        detail: &Detail,
    ) -> Verdict {
        let mut verdict = self.judge_alone(seats, seat, measures, detail);
        let is_response = |key: Key| matches!(key, Key::response_ms_p50 | Key::response_ms_p99);
        // There one seat's script, or its full queue, changes how long all wait, and their clients' pace.
        if seats[seat].netcode.is_relayed()
            && seats.len() > 1
            && seats.iter().any(|it| self.changes_in_round(it) || it.rate_kbps > 0)
        {
            verdict.findings.retain(|it| it.check.key != Key::stall_s && !is_response(it.check.key));
        }
        if self.content.has_hook(&seats[seat], Hook::OwnHero) {
            verdict.findings.retain(|it| !is_response(it.check.key));
        }
        verdict
    }

    /// Whether a script or a technique can change a seat's settings within its round.
    pub fn changes_in_round(&self, settings: &Settings) -> bool {
        self.scripts.contains_key(&settings.script) || self.content.has_hook(settings, Hook::Adapt)
    }

    /// The phases of the first `ticks` of a seat's round, and its longest freeze.
    fn phases(&self, settings: &Settings, ticks: u32, detail: &Detail) -> (Vec<Phase>, u32) {
        match self.scripts.get(&settings.script) {
            Some(script) => script.phases(settings, ticks, &detail.firings),
            None => (adaptation::phases(settings, ticks, &detail.adaptations), 0),
        }
    }

    /// The same, as if no other seat's settings changed.
    fn judge_alone(
        &mut self,
        seats: &[Settings],
        seat: usize,
        measures: &Measures,
        detail: &Detail,
    ) -> Verdict {
        if !self.changes_in_round(&seats[seat]) {
            let swing_ms = self.swing_ms(seats, &[]);
            return self.condition(seats).judge(seat, measures, swing_ms);
        }
        let played_s = measures.elapsed_s().unwrap_or(0.0).min(seats[seat].duration_s.into());
        let ticks = ((played_s * f64::from(TICK_HZ)).round() as u32).max(1);
        let (phases, freeze_ms) = self.phases(&seats[seat], ticks, detail);
        let swing_ms = self.swing_ms(seats, &phases);
        if !detail.adaptations.is_empty() && has_too_many_states(&phases) {
            let mut verdict = self.condition(seats).judge(seat, measures, swing_ms);
            verdict.findings.retain(|it| matches!(it.check.key, Key::outage_s | Key::link_error_ms_p99));
            return verdict;
        }
        phases::judge(&phases, freeze_ms, measures, |settings, measures| {
            let mut seats = seats.to_vec();
            seats[seat].clone_from(settings);
            self.condition(&seats).judge(seat, measures, swing_ms)
        })
    }

    fn condition(&mut self, seats: &[Settings]) -> &mut ConditionModel {
        let same = |known: &ConditionModel| known.seats.iter().map(|(settings, _)| settings).eq(seats);
        let index = self.known.iter().position(same).unwrap_or_else(|| {
            self.known.push(ConditionModel::new(seats, &self.traces));
            self.known.len() - 1
        });
        &mut self.known[index]
    }

    /// How far changes within the round can move what `equalize` adds to a seat that had these `phases`.
    fn swing_ms(&self, seats: &[Settings], phases: &[Phase]) -> f64 {
        let mut seats: Vec<&Settings> = seats.iter().collect();
        seats.dedup();
        let scripted = |seat: &&Settings| Some(self.scripts.get(&seat.script)?.states(seat));
        let scripted: Vec<Settings> = seats.iter().filter_map(scripted).flatten().collect();
        let all = || scripted.iter().chain(seats.iter().copied()).chain(phases.iter().map(|it| &it.settings));
        let longest_ms = all().map(|it| it.latency_ms + it.spike_ms + 4 * it.jitter_ms).max().unwrap_or(0);
        let follows =
            seats.iter().any(|it| self.changes_in_round(it)) && all().any(|it| it.equalize != Equalize::Off);
        if follows { longest_ms.into() } else { 0.0 }
    }
}

fn has_too_many_states(phases: &[Phase]) -> bool {
    let mut states = Vec::new();
    phases.iter().any(|phase| {
        if !states.contains(&&phase.settings) {
            states.push(&phase.settings);
        }
        states.len() > MOST_STATES
    })
}

/// What one condition is meant to deliver.
struct ConditionModel {
    seats: Vec<(Settings, Option<LinkTrace>)>,
    /// Each seat's `frame_trace`.
    frame_traces: Vec<Option<LinkTrace>>,
    /// By the first seat to have such a link, and the span of play.
    links: BTreeMap<(usize, Micros, Micros), LinkModel>,
}

impl ConditionModel {
    /// From each seat's settings, and the traces that they name.
    fn new(seats: &[Settings], traces: &BTreeMap<String, LinkTrace>) -> Self {
        Self {
            seats: seats.iter().map(|seat| (seat.clone(), traces.get(&seat.trace).cloned())).collect(),
            frame_traces: seats.iter().map(|seat| traces.get(&seat.frame_trace).cloned()).collect(),
            links: BTreeMap::new(),
        }
    }

    fn link(&mut self, seat: usize, measures: &Measures) -> LinkModel {
        let (settings, trace) = &self.seats[seat];
        let mut wait_s = f64::from(settings.countdown_s);
        let mut played_s = f64::from(settings.duration_s);
        if settings.spike_ms > 0 || trace.is_some() {
            wait_s = measures.wait_s.unwrap_or(wait_s).clamp(0.0, 3600.0);
            played_s = measures.elapsed_s().unwrap_or(played_s).clamp(0.1, played_s);
        }
        let step_s = span_step_s(played_s);
        let [start, length] =
            [wait_s, (played_s / step_s).ceil() * step_s].map(|s| (s * SECOND as f64) as Micros);
        let first = self.seats.iter().position(|(other, _)| other == settings).unwrap_or(seat);
        let model = || LinkModel::new(settings, trace.as_ref(), &(start..start + length));
        *self.links.entry((first, start, length)).or_insert_with(model)
    }

    /// Judges what a seat got, whose padding may stray by `swing_ms` more than the links' own delays do.
    fn judge(&mut self, seat: usize, measures: &Measures, swing_ms: f64) -> Verdict {
        let mut widest_ms: f64 = 0.0;
        if self.seats[seat].0.equalize != Equalize::Off {
            for other in 0..self.seats.len() {
                let round_trip = self.link(other, measures).round_trip;
                widest_ms = widest_ms.max(round_trip.longest - round_trip.shortest);
            }
        }
        let padding_swing_ms = widest_ms + swing_ms;
        let link = self.link(seat, measures);
        let relay = self.seats[seat].0.netcode.is_relayed().then(|| {
            let links: Vec<LinkModel> = (0..self.seats.len()).map(|seat| self.link(seat, measures)).collect();
            RelayModel::new(&self.seats, &links, seat)
        });
        let settings = &self.seats[seat].0;
        let played_s = measures.elapsed_s().unwrap_or(settings.duration_s.into());
        let frames = FrameModel::new(settings, self.frame_traces[seat].as_ref(), played_s);
        let expectation = Expectation { settings, measures, played_s, link, frames, relay, padding_swing_ms };
        let finding = |check: Check| {
            Some(Finding {
                check,
                range: (check.range)(&expectation)?,
                delivered: (check.key.measure().get)(measures),
            })
        };
        Verdict {
            round_trip_ms: link.round_trip.median + expectation.padding_ms(),
            findings: CHECKS.into_iter().filter_map(finding).collect(),
        }
    }
}
