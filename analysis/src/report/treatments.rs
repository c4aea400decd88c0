//! In how many of each condition's rounds a treatment really happened.

use std::collections::{BTreeMap, BTreeSet};

use snapback_shared::settings::{Netcode, Prediction, Setting, Settings};
use snapback_study::counted::counted;
use snapback_study::manipulation::{SNAP_BACK, Treatment};
use snapback_study::measures::Measures;
use snapback_study::measures::slack::SLACK_MS;

use super::design::{Place, distinct};
use super::group::Group;
use super::metric::Ratio;
use super::page::seats;
use super::table::{Table, row};
use super::words::capitalised;

/// A condition is said to stall if that took this share of its time.
const NOTABLE_STALL_PCT: f64 = 5.0;

/// One treatment in one cell's player rounds.
struct Count {
    place: Place,
    name: String,
    rounds: usize,
    delivered: usize,
}

/// A group's counts, by cell.
#[derive(Default)]
pub(super) struct Treatments {
    counts: Vec<Count>,
    /// By name.
    traces: BTreeMap<String, TraceUse>,
    stalled_pct: BTreeMap<Place, Ratio>,
    /// In how many player rounds a technique changed each setting.
    adapted: BTreeMap<String, usize>,
}

#[derive(Default)]
struct TraceUse {
    /// How far any round got into it.
    reach_s: f64,
    length_s: f64,
}

impl Treatments {
    /// Takes in a round that lasted `reach_s` with its countdown, on a trace of `length_s`.
    pub(super) fn add_trace(&mut self, name: &str, reach_s: f64, length_s: f64) {
        let known = self.traces.entry(name.into()).or_default();
        known.reach_s = known.reach_s.max(reach_s);
        known.length_s = known.length_s.max(length_s);
    }

    /// Takes in the settings that a technique changed in a seat's round.
    pub(super) fn add_adapted(&mut self, keys: BTreeSet<String>) {
        for key in keys {
            *self.adapted.entry(key).or_default() += 1;
        }
    }

    /// Takes in how much of a seat's round was lost to stalls.
    pub(super) fn add_stalls(&mut self, place: Place, measures: &Measures) {
        self.stalled_pct.entry(place).or_default().add(Ratio::rate(
            measures.stall_s,
            measures.elapsed_s(),
            100.0,
        ));
    }

    /// Takes in those of one seat's round, which was played in this role and cell.
    pub(super) fn add(&mut self, place: Place, treatments: Vec<Treatment>) {
        for Treatment { name, happened } in treatments {
            let known = self.counts.iter().position(|count| count.place == place && count.name == name);
            let index = known.unwrap_or_else(|| {
                let index = self.counts.partition_point(|count| count.place <= place);
                self.counts.insert(index, Count { place, name, rounds: 0, delivered: 0 });
                index
            });
            self.counts[index].rounds += 1;
            self.counts[index].delivered += usize::from(happened);
        }
    }
}

pub(super) fn table(group: &Group) -> Table<'static> {
    let rows = group.treatments.counts.iter().map(
        |Count { place: Place { role, cell }, name, rounds, delivered }| {
            row![seats(group, *role), group.roles[*role].cell_name(*cell), &**name, *rounds, *delivered]
        },
    );
    let columns = vec![
        ("seats", "Seats"),
        ("condition", "Condition"),
        ("treatment", "Treatment"),
        ("rounds", "Player rounds"),
        ("rounds_delivered", "It happened in"),
    ];
    Table { name: "treatments", columns, rows: rows.collect() }
}

/// Whether a treatment is meant to happen in a cell. With no delay, no snap-back is.
fn is_meant(group: &Group, count: &Count) -> bool {
    let intended_ms = group.delivery.tallies.get(&count.place).and_then(|tally| tally.intended_rtt.value());
    count.name != SNAP_BACK || intended_ms > Some(SLACK_MS)
}

/// A place's condition and seats, as far as it has any, to end a phrase.
fn where_played(group: &Group, Place { role, cell }: Place) -> String {
    let mut words = String::new();
    if !group.roles[role].factors.is_empty() {
        words += &format!(" with {}", group.roles[role].cell_in_words(cell));
    }
    if let Some(seats) = seats(group, role) {
        words += &format!(" ({seats})");
    }
    words
}

fn stalls(group: &Group) -> Option<String> {
    let told = |(&place, share): (&Place, &Ratio)| {
        let pct = share.value().filter(|&pct| pct >= NOTABLE_STALL_PCT)?;
        Some(format!("{pct:.0}% of the time{}", where_played(group, place)))
    };
    let shares: Vec<String> = group.treatments.stalled_pct.iter().filter_map(told).collect();
    (!shares.is_empty()).then(|| {
        format!(
            "The game stalled for {}. It ran that much slower there, so players had longer to react and met less of the level.",
            shares.join("; ")
        )
    })
}

/// A reader would take `server` for what action games do, which predict.
fn bare_server(group: &Group) -> Option<String> {
    let (served, others): (Vec<&Settings>, Vec<&Settings>) =
        group.design.conditions.iter().flatten().partition(|seat| seat.netcode == Netcode::Server);
    let is_bare = !served.is_empty() && served.iter().all(|seat| seat.prediction == Prediction::Off);
    (is_bare && !others.is_empty()).then(|| {
        "The server netcode had no prediction, which most action games have, so its hero answered a round trip late.".into()
    })
}

/// A sentence on each setting that the plan varies, and that a technique then changed.
fn overruled(group: &Group) -> Vec<String> {
    let told = |setting: &Setting| {
        let rounds = counted(*group.treatments.adapted.get(setting.key)?, "player round");
        Some(format!(
            "A technique changed {} during {rounds}. The levels of that setting are only what those rounds began with, so they do not show its effect.",
            setting.key
        ))
    };
    group.design.varying().into_iter().filter_map(told).collect()
}

/// A sentence on each treatment that some rounds lacked, and on conditions that were not what they seem.
pub(super) fn shortfalls(group: &Group) -> Vec<String> {
    let short =
        || group.treatments.counts.iter().filter(|it| it.delivered < it.rounds && is_meant(group, it));
    let mut sentences = overruled(group);
    for name in distinct(short().map(|count| &count.name)) {
        let told = |count: &Count| {
            let rounds = counted(count.rounds, "player round");
            format!("{} of {rounds}{}", count.delivered, where_played(group, count.place))
        };
        let own = || short().filter(|count| count.name == *name);
        let never: Vec<String> = own().filter(|count| count.delivered == 0).map(told).collect();
        let seldom: Vec<String> = own().filter(|count| count.delivered > 0).map(told).collect();
        if !never.is_empty() {
            sentences.push(format!(
                "The treatment “{name}” never happened in {}, which therefore cannot show its effect: it came in {}.",
                counted(never.len(), "condition"),
                never.join("; "),
            ));
        }
        if !seldom.is_empty() {
            sentences.push(format!("The treatment “{name}” came in only {}.", seldom.join("; ")));
        }
    }
    for (name, &TraceUse { reach_s, length_s }) in &group.treatments.traces {
        if length_s >= reach_s + 1.0 {
            sentences.push(format!("No round got past the first {reach_s:.0} s of the trace “{name}”, which lasts {length_s:.0} s."));
        }
    }
    sentences.extend(stalls(group).into_iter().chain(bare_server(group)));
    let same = distinct(group.variants.iter().flat_map(|variant| &variant.same_in_play));
    sentences.extend(same.into_iter().map(|line| format!("{}.", capitalised(&line.replace('`', "")))));
    sentences
}
