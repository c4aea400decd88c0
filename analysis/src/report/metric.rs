//! What the report analyses: every recorded measure as it is declared, the rates that follow from them, and every question.

use snapback_shared::content::Content;
use snapback_shared::content::weapon::Weapon;
use snapback_shared::sim::Outcome;
use snapback_shared::sim::interaction::Act;
use snapback_shared::sim::mode::Mode;
use snapback_shared::technique::Hook;
use snapback_study::measures::{
    Analysis, Key, Marks, Measure, Measures, Needs, PRECISION, Pooling, Rank, ShotPhase, ShotRow, Topic,
};
use snapback_study::plan::Design;

use super::answers;
use super::design::{Occasion, distinct};

/// Where a metric comes from, for the figures that look for a particular one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Source {
    Measure(Key),
    PerMinute(Key),
    Acceptance(Act),
    TrafficPerSecond,
    Other,
}

/// An action of the interaction game.
#[derive(Clone, Copy)]
pub(super) struct Action {
    pub act: Act,
    /// The end of its columns' names.
    column: &'static str,
    pub title: &'static str,
    /// How many were accepted, and how many attempted.
    counts: fn(&Measures) -> Option<(f64, f64)>,
}

pub(super) const ACTIONS: [Action; 4] = [
    Action {
        act: Act::Punch,
        column: "punch",
        title: "punch",
        counts: |counts| counts.accepted_punch.zip(counts.attempts_punch),
    },
    Action {
        act: Act::Handshake,
        column: "handshake",
        title: "handshake",
        counts: |counts| counts.accepted_handshake.zip(counts.attempts_handshake),
    },
    Action {
        act: Act::Roshambo,
        column: "rps",
        title: "rock-paper-scissors",
        counts: |counts| counts.accepted_rps.zip(counts.attempts_rps),
    },
    Action {
        act: Act::Wave,
        column: "wave",
        title: "wave",
        counts: |counts| counts.accepted_wave.zip(counts.attempts_wave),
    },
];

/// One seat's part in one round.
pub(super) struct Played<'a> {
    pub measures: &'a Measures,
    pub outcome: Outcome,
    pub shots: &'a [ShotRow],
    /// In a threshold task, the track that it is an interval of.
    pub track: Option<&'a crate::threshold::Estimate>,
    /// Question ids and the answers given: after this round, and before and after all.
    pub answers: Vec<(&'a str, &'a str)>,
}

impl<'a> Played<'a> {
    pub(super) fn answer(&self, id: &str) -> Option<&'a str> {
        self.answers.iter().find(|(question, _)| *question == id).map(|&(_, answer)| answer)
    }
}

/// A sum and what it is divided by. Adding these up gives a mean of rounds, or a pooled rate such as hits over shots.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Ratio {
    sum: f64,
    count: f64,
}

impl Ratio {
    pub(super) fn of(value: Option<f64>) -> Self {
        value.filter(|value| value.is_finite()).map_or_else(Self::default, |sum| Self { sum, count: 1.0 })
    }

    /// An amount for each `unit_s` of a time in seconds.
    pub(super) fn rate(amount: Option<f64>, seconds: Option<f64>, unit_s: f64) -> Self {
        amount.zip(seconds).map_or_else(Self::default, |(sum, seconds)| Self { sum, count: seconds / unit_s })
    }

    pub(super) fn percent(part: impl Into<f64>, whole: impl Into<f64>) -> Self {
        Self { sum: 100.0 * part.into(), count: whole.into() }
    }

    pub(super) fn add(&mut self, other: Self) {
        self.sum += other.sum;
        self.count += other.count;
    }

    /// The value of all of these together.
    pub(super) fn pooled(parts: impl IntoIterator<Item = Self>) -> Option<f64> {
        let mut all = Self::default();
        for part in parts {
            all.add(part);
        }
        all.value()
    }

    /// What the sum is divided by.
    pub(super) fn weight(self) -> f64 {
        self.count
    }

    pub(super) fn value(self) -> Option<f64> {
        (self.count > 0.0).then(|| self.sum / self.count)
    }
}

/// A metric from the export's columns: the sum of some over the sum of others, or else over the number of rounds.
#[derive(Clone, Debug)]
pub(super) struct Exported {
    pub sums: Vec<String>,
    pub over: Vec<String>,
    /// What that is multiplied by.
    pub times: f64,
}

impl Exported {
    pub(super) fn mean(column: &str) -> Option<Self> {
        Some(Self { sums: vec![column.into()], over: Vec::new(), times: 1.0 })
    }

    fn ratio(column: &str, over: &str, times: f64) -> Option<Self> {
        Some(Self { sums: vec![column.into()], over: vec![over.into()], times })
    }
}

/// One thing that is analysed.
pub(super) struct Metric {
    /// Its `measure` in tables, and its figure's file name.
    pub key: String,
    pub title: String,
    /// The label of its axis, with the unit.
    pub axis: String,
    /// What follows a value in a sentence.
    pub unit: &'static str,
    pub help: String,
    pub source: Source,
    pub needs: Needs,
    pub topic: Topic,
    pub rank: Rank,
    /// Whether the report leads with it.
    pub headline: bool,
    /// Its place among the plan's primary outcomes, if it is one.
    pub primary: Option<usize>,
    /// The ends of its scale, if a figure should show them.
    pub scale: Option<(f64, f64)>,
    pub occasion: Occasion,
    /// The ids of the questions that it comes from.
    pub questions: Vec<String>,
    /// Whether those are asked only after some answers.
    pub is_follow_up: bool,
    /// Whether one player's gain is the other's loss. A model of people cannot hold that, so only the pair is tested.
    pub is_of_pair: bool,
    pub get: Box<dyn Fn(&Played) -> Ratio>,
    /// The same from the export's `rounds` and `participants`, if those suffice.
    pub exported: Option<Exported>,
}

impl Metric {
    /// Every metric that means something in a plan's rounds, in the page's order within each topic.
    pub(super) fn of_design(design: &Design, content: &Content) -> Vec<Self> {
        let seats: Vec<_> =
            design.conditions.iter().flatten().map(|seat| (Mode::of(seat, content).rules(), seat)).collect();
        let mut metrics = Self::all(design, &content.weapons);
        metrics.retain(|metric| seats.iter().any(|(rules, seat)| metric.needs.met_by(rules, seat)));
        let is_duel = seats.iter().any(|(rules, seat)| {
            rules.rivals && design.players == 2 || Mode::of(seat, content) == Mode::Duel
        });
        metrics.retain(|metric| super::range::suits(design, metric));
        let varies = |key: &str| design.varying().iter().any(|setting| setting.key == key);
        let (varies_updates, varies_fps) = (varies("updates"), varies("fps"));
        let varies_frames = seats.iter().any(|(_, seat)| seat.has_varying_frames());
        let has_hook = |hook: Hook| seats.iter().any(|(_, seat)| content.has_hook(seat, hook));
        for metric in &mut metrics {
            // The response time leaves out the wait for a frame to read the key, which is much of what a frame cap costs.
            if varies_fps && metric.source == Source::Measure(Key::response_ms_p50) {
                metric.headline = false;
                metric.help +=
                    " It leaves out the wait for that frame, which is longer under a lower frame cap.";
            }
            if varies_fps && metric.source == Source::Measure(Key::key_to_frame_ms_p50) {
                (metric.topic, metric.rank, metric.headline) = (Topic::Delivery, Rank::Main, true);
                metric.help += " An answer waits for the next frame, so a lower frame rate that fits the delay can be quicker.";
            }
            // Most uneven frames are short ones, so the median response falls while responses get worse.
            if varies_frames && metric.source == Source::Measure(Key::response_ms_p50) {
                (metric.rank, metric.headline) = (Rank::Plain, false);
                metric.help +=
                    " Most uneven frames are short ones, so they lower it, however long the rest are.";
            }
            if varies_frames && metric.source == Source::Measure(Key::response_ms_p99) {
                (metric.topic, metric.rank, metric.headline) = (Topic::Delivery, Rank::Main, true);
            }
            if varies_updates && metric.is_cost_or_error() {
                metric.rank = Rank::Main;
                metric.headline = metric.source != Source::Measure(Key::entity_updates);
            }
            metric.rank_under_techniques(has_hook);
            super::range::rank(design, metric);
            metric.is_of_pair = is_duel || metric.needs == Needs::Rivals;
            metric.primary = design.primary.iter().position(|key| *key == metric.key);
            if metric.primary.is_some() {
                (metric.rank, metric.headline) = (Rank::Main, true);
            }
        }
        metrics
    }

    fn all(design: &Design, weapons: &[Weapon]) -> Vec<Self> {
        let mut metrics = answers::metrics(design);
        // An interval's own measures mix the reference with values that depend on the answers.
        if let Some(task) = &design.threshold {
            return super::thresholds::metrics(design, task).into_iter().chain(metrics).collect();
        }
        let mut keys = Key::ALL.to_vec();
        keys.sort_by_key(|&key| {
            let Analysis { follows, .. } = key.analysis();
            (follows.unwrap_or(key) as usize, follows.is_some())
        });
        metrics.extend(keys.into_iter().flat_map(recorded));
        let completed = Self::new("completed_pct", "Rounds completed", "Share of rounds (%)", |played| {
            Ratio::percent(played.outcome == Outcome::Completed, 1)
        });
        let help = "Rounds in which the boss was killed or the goal reached.";
        metrics.push(Self {
            scale: Some((0.0, 100.0)),
            unit: "%",
            needs: Needs::Finish,
            // The script adds this column.
            exported: Exported::mean("completed_pct"),
            ..completed.shown(Topic::Play, Rank::Main, help)
        });
        metrics.extend(weapons.iter().flat_map(shooting));
        metrics.extend(ACTIONS.map(acceptance));
        let traffic =
            Self::new("bytes_down_per_s", "Traffic (bytes/s)", "Traffic to one player (bytes/s)", |played| {
                Ratio::rate(played.measures.bytes_down, played.measures.elapsed_s(), 1.0)
            });
        let help = "UDP payload to the client for each second of play, stalls included.";
        metrics.push(Self {
            source: Source::TrafficPerSecond,
            exported: Some(Exported {
                sums: vec!["bytes_down".into()],
                over: vec!["played_s".into(), "stall_s".into()],
                times: 1.0,
            }),
            unit: "bytes/s",
            ..traffic.shown(Topic::Traffic, Rank::Plain, help)
        });
        metrics
    }

    /// Its name within a sentence.
    pub(super) fn noun(&self) -> String {
        let (kind, name) =
            self.title.split_once(": ").map_or((&*self.title, None), |(kind, name)| (kind, Some(name)));
        let mut letters = kind.chars();
        let kind: String = letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect();
        name.map_or(format!("the {kind}"), |name| format!("the {kind} “{name}”"))
    }

    pub(super) fn is_main_or_headline(&self) -> bool {
        self.rank == Rank::Main || self.headline
    }

    /// Whether it is the answer on a scale, after every round.
    pub(super) fn is_rating(&self) -> bool {
        self.topic == Topic::Ratings
            && self.rank == Rank::Main
            && self.scale.is_some()
            && self.occasion == Occasion::every_round()
    }

    /// The largest difference that rounding alone can make.
    pub(super) fn rounding(&self) -> f64 {
        if matches!(self.source, Source::Measure(_)) { PRECISION } else { 0.0 }
    }

    /// Whether it is what update policies trade: traffic, or the error in others' positions.
    pub(super) fn is_cost_or_error(&self) -> bool {
        self.topic == Topic::Traffic || self.source == Source::Measure(Key::others_error_px)
    }

    /// Puts forward what a researcher's technique acts on.
    fn rank_under_techniques(&mut self, has_hook: impl Fn(Hook) -> bool) {
        let leads = match self.source {
            Source::Measure(Key::own_error_px) => has_hook(Hook::OwnHero) || has_hook(Hook::Correct),
            Source::Measure(Key::others_error_px) => has_hook(Hook::Other),
            Source::PerMinute(Key::fixup_px) => has_hook(Hook::Correct),
            _ => false,
        };
        if leads {
            (self.rank, self.headline) = (Rank::Main, true);
        }
        if has_hook(Hook::Correct)
            && matches!(self.source, Source::Measure(Key::fixups) | Source::PerMinute(Key::fixups))
        {
            (self.rank, self.headline) = (Rank::Plain, false);
            self.help += " Each step of a technique's correction counts as one, so compare techniques by the length of their fix-ups.";
        }
    }

    pub(super) fn new(key: &str, title: &str, axis: &str, get: impl Fn(&Played) -> Ratio + 'static) -> Self {
        Self {
            key: key.into(),
            title: title.into(),
            axis: axis.into(),
            unit: "",
            help: String::new(),
            source: Source::Other,
            needs: Needs::Nothing,
            topic: Topic::Further,
            rank: Rank::Plain,
            headline: false,
            primary: None,
            scale: None,
            occasion: Occasion::every_round(),
            questions: Vec::new(),
            is_follow_up: false,
            is_of_pair: false,
            get: Box::new(get),
            exported: None,
        }
    }

    pub(super) fn shown(self, topic: Topic, rank: Rank, help: &str) -> Self {
        Self { topic, rank, help: help.into(), ..self }
    }
}

fn recorded(key: Key) -> Vec<Metric> {
    let Measure { key: column, unit, help, get } = *key.measure();
    let Analysis { needs, title, topic, rank, pooling, headline, .. } = key.analysis();
    let axis =
        |per: &str| if unit.is_empty() { format!("{title}{per}") } else { format!("{title}{per} ({unit})") };
    let mean = |per: &str| {
        let metric = Metric::new(column, &format!("{title}{per}"), &axis(per), move |played| {
            Ratio::of(get(played.measures))
        });
        Metric {
            source: Source::Measure(key),
            exported: Exported::mean(column),
            needs,
            unit,
            ..metric.shown(topic, rank, help)
        }
    };
    match pooling {
        Pooling::Mean => vec![Metric { headline, ..mean("") }],
        Pooling::MeanAndRate(rank) => {
            let exported = Exported::ratio(column, "alive_s", 60.0);
            let column = format!("{column}_per_min");
            let title = format!("{title} per minute alive");
            let rate = Metric::new(&column, &title, &axis(" per min"), move |played| {
                Ratio::rate(get(played.measures), played.measures.alive_s, 60.0)
            });
            vec![
                mean(" per round"),
                Metric {
                    source: Source::PerMinute(key),
                    exported,
                    needs,
                    unit,
                    headline,
                    ..rate.shown(topic, rank, help)
                },
            ]
        }
    }
}

/// A weapon's metrics: for one with a scope, scoped, unscoped and pooled.
fn shooting(weapon: &Weapon) -> Vec<Metric> {
    let Weapon { name, title, .. } = weapon;
    if !weapon.scope {
        return shots_of(weapon, name, title, None);
    }
    let ways = [
        shots_of(weapon, &weapon.column(true), &format!("{title} scoped"), Some(true)),
        shots_of(weapon, &weapon.column(false), &format!("{title} unscoped"), Some(false)),
        shots_of(weapon, name, &format!("{title} pooled"), None),
    ];
    ways.into_iter().flatten().collect()
}

/// Shots, hits and hit rates, overall and in each phase, of the shots that were `scoped` or not, or of all.
fn shots_of(weapon: &Weapon, column: &str, title: &str, scoped: Option<bool>) -> Vec<Metric> {
    let counts = move |shot_scoped: bool| scoped.is_none_or(|scoped| scoped == shot_scoped);
    let columns = distinct([true, false].into_iter().filter(|&it| counts(it)).map(|it| weapon.column(it)));
    let counted = {
        let columns = columns.clone();
        move |what: &str| columns.iter().map(|column| format!("{what}_{column}")).collect::<Vec<_>>()
    };
    let marks = move |played: &Played| {
        let marks = columns.iter().filter_map(|column| played.measures.weapons.get(column));
        marks.map(|marks| (marks.hits, marks.shots)).reduce(|a, b| (a.0 + b.0, a.1 + b.1))
    };
    let mut metrics = Vec::new();
    for (what, of_hits) in [("shots", false), ("hits", true)] {
        let key = format!("{what}_{column}");
        let marks = marks.clone();
        let count = Metric::new(&key, &format!("{title}: {what} per round"), what, move |played| {
            Ratio::of(marks(played).map(|(hits, shots)| f64::from(if of_hits { hits } else { shots })))
        });
        let help = if of_hits { "Shots that hit something, each counted once." } else { "Shots fired." };
        let exported = Some(Exported { sums: counted(what), over: Vec::new(), times: 1.0 });
        metrics.push(Metric { needs: Needs::Weapons, help: help.into(), exported, ..count });
    }
    let overall = hit_rate(column, title, move |played| marks(played).unwrap_or_default());
    let exported = Some(Exported { sums: counted("hits"), over: counted("shots"), times: 100.0 });
    metrics.push(Metric {
        topic: Topic::Accuracy,
        rank: Rank::Main,
        needs: Needs::Weapons,
        exported,
        ..overall
    });
    for (phase, when) in [(ShotPhase::Level, "before the boss"), (ShotPhase::Boss, "boss fight")] {
        let name = weapon.name.clone();
        let in_phase = move |played: &Played| {
            let of_weapon = played.shots.iter().filter(|shot| shot.weapon == name && counts(shot.scoped));
            let marks = Marks::of(of_weapon.filter(|shot| shot.phase == phase));
            (marks.hits, marks.shots)
        };
        let rate = hit_rate(&format!("{column}_{}", phase.name()), &format!("{title}, {when}"), in_phase);
        metrics.push(Metric { needs: Needs::Boss, ..rate });
    }
    metrics
}

fn hit_rate(column: &str, title: &str, marks: impl Fn(&Played) -> (u32, u32) + 'static) -> Metric {
    let key = format!("hit_pct_{column}");
    let title = format!("Hit rate: {title}");
    let rate = Metric::new(&key, &title, "Hit rate (% of shots)", move |played| {
        let (hits, shots) = marks(played);
        Ratio::percent(hits, shots)
    });
    let help = "Summed hits over summed shots.";
    Metric { scale: Some((0.0, 100.0)), unit: "%", ..rate.shown(Topic::Phases, Rank::Plain, help) }
}

fn acceptance(action: Action) -> Metric {
    let Action { act, column, title, counts } = action;
    let key = format!("accepted_pct_{column}");
    let title = format!("Acceptance: {title}");
    let rate = Metric::new(&key, &title, "Accepted (% of attempts)", move |played| {
        let (accepted, attempts) = counts(played.measures).unwrap_or_default();
        Ratio::percent(accepted, attempts)
    });
    let help = "Summed acceptances over summed attempts.";
    let source = Source::Acceptance(act);
    let needs = Needs::Actions;
    let shown = rate.shown(Topic::Interactions, Rank::Main, help);
    let exported = Exported::ratio(&format!("accepted_{column}"), &format!("attempts_{column}"), 100.0);
    Metric { scale: Some((0.0, 100.0)), unit: "%", source, needs, exported, headline: true, ..shown }
}
