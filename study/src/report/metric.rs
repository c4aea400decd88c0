//! What the report analyses. Every recorded measure and every question is tested. To give a measure a figure,
//! add its line to [`SHOWN`].

use snapback_shared::content::weapon::Weapon;
use snapback_shared::protocol::question::{Form, Question};
use snapback_shared::sim::Outcome;

use crate::measures::{MEASURES, Measure, Measures};
use crate::record::ShotRow;

/// Where on the page a metric stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    Ratings,
    Play,
    Accuracy,
    Phases,
    Interactions,
    Consistency,
    Traffic,
    Delivery,
    /// Tested, with no figure.
    Further,
}

/// How much is made of a metric.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rank {
    /// It is in the summary, and gets a crossing and a practice effect.
    Main,
    Plain,
}

/// Recorded measures with a title or a figure: the column, its title, its topic, and its rank for each round and, for
/// one that grows with the round's length, for each minute alive.
const SHOWN: &[(&str, &str, Topic, Rank, Option<Rank>)] = &[
    ("deaths", "Deaths", Topic::Play, Rank::Main, Some(Rank::Main)),
    ("falls", "Falls", Topic::Play, Rank::Plain, Some(Rank::Plain)),
    ("damage_taken", "Damage taken", Topic::Play, Rank::Plain, Some(Rank::Main)),
    ("kills", "Kills", Topic::Play, Rank::Plain, Some(Rank::Plain)),
    ("progress_pct", "Progress", Topic::Play, Rank::Plain, None),
    ("played_s", "Length of the round", Topic::Play, Rank::Plain, None),
    ("score", "Score", Topic::Play, Rank::Plain, None),
    ("won", "Wins per player and round", Topic::Play, Rank::Plain, None),
    ("distance_px", "Distance", Topic::Further, Rank::Plain, Some(Rank::Plain)),
    ("commands", "Commands", Topic::Further, Rank::Plain, Some(Rank::Plain)),
    ("bumps", "Bumps into walls", Topic::Further, Rank::Plain, Some(Rank::Plain)),
    ("fixups", "Fix-ups", Topic::Consistency, Rank::Plain, Some(Rank::Main)),
    ("fixup_px", "Length of fix-ups", Topic::Consistency, Rank::Plain, Some(Rank::Plain)),
    ("phantom_hits", "Phantom hits", Topic::Consistency, Rank::Plain, Some(Rank::Main)),
    ("own_error_px", "Position error of the own hero", Topic::Consistency, Rank::Main, None),
    ("others_error_px", "Position error of others", Topic::Consistency, Rank::Plain, None),
    ("entity_updates", "Updates sent per round", Topic::Traffic, Rank::Plain, None),
    ("rtt_ms_p50", "Median round trip", Topic::Delivery, Rank::Plain, None),
    ("response_ms_p50", "Median response time", Topic::Delivery, Rank::Main, None),
    ("frame_ms_p50", "Median frame time", Topic::Delivery, Rank::Plain, None),
];

type Counts = fn(&Measures) -> Option<(f64, f64)>;
/// The actions of the interaction game: the end of their columns' names, their titles, and the accepted and attempted.
pub const ACTIONS: [(&str, &str, Counts); 4] = [
    ("punch", "punch", |counts| counts.accepted_punch.zip(counts.attempts_punch)),
    ("handshake", "handshake", |counts| counts.accepted_handshake.zip(counts.attempts_handshake)),
    ("rps", "rock-paper-scissors", |counts| counts.accepted_rps.zip(counts.attempts_rps)),
    ("wave", "wave", |counts| counts.accepted_wave.zip(counts.attempts_wave)),
];

/// One seat's part in one round.
pub struct Played<'a> {
    pub measures: &'a Measures,
    pub outcome: Outcome,
    pub shots: &'a [ShotRow],
    /// Question ids and the answers given.
    pub answers: Vec<(&'a str, &'a str)>,
}

/// A sum and what it is divided by. Adding these up gives a mean of rounds, or a pooled rate such as hits over shots.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ratio {
    sum: f64,
    count: f64,
}

impl Ratio {
    pub fn of(value: Option<f64>) -> Self {
        value.filter(|value| value.is_finite()).map_or_else(Self::default, |sum| Self { sum, count: 1.0 })
    }

    /// An amount for each `unit_s` of a time in seconds.
    fn rate(amount: Option<f64>, seconds: Option<f64>, unit_s: f64) -> Self {
        amount.zip(seconds).map_or_else(Self::default, |(sum, seconds)| Self { sum, count: seconds / unit_s })
    }

    fn percent(part: impl Into<f64>, whole: impl Into<f64>) -> Self {
        Self { sum: 100.0 * part.into(), count: whole.into() }
    }

    pub fn add(&mut self, other: Self) {
        *self = Self { sum: self.sum + other.sum, count: self.count + other.count };
    }

    pub fn value(self) -> Option<f64> {
        (self.count > 0.0).then(|| self.sum / self.count)
    }
}

/// One thing that is analysed.
pub struct Metric {
    /// Its `measure` in tables, and its figure's file name.
    pub key: String,
    pub title: String,
    /// The label of its axis, with the unit.
    pub axis: String,
    pub help: String,
    pub topic: Topic,
    pub rank: Rank,
    /// The ends of its scale, if a figure should show them.
    pub scale: Option<(f64, f64)>,
    pub get: Box<dyn Fn(&Played) -> Ratio>,
}

impl Metric {
    /// Every metric of a plan, in the page's order within each topic.
    pub fn all(questions: &[Question], weapons: &[Weapon]) -> Vec<Self> {
        let mut metrics: Vec<Self> = questions.iter().flat_map(answers).collect();
        let mut measures: Vec<&Measure> = MEASURES.iter().collect();
        measures.sort_by_key(|measure| SHOWN.iter().take_while(|shown| shown.0 != measure.key).count());
        metrics.extend(measures.into_iter().flat_map(recorded));
        let completed = Self::new("completed_pct", "Rounds completed", "Share of rounds (%)", |played| {
            Ratio::percent(played.outcome == Outcome::Completed, 1)
        });
        let help = "Rounds in which the boss was killed or the goal reached.";
        metrics.push(Self { scale: Some((0.0, 100.0)), ..completed.shown(Topic::Play, Rank::Main, help) });
        metrics.extend(weapons.iter().flat_map(shooting));
        metrics.extend(ACTIONS.map(acceptance));
        let traffic =
            Self::new("bytes_down_per_s", "Traffic (bytes/s)", "Traffic to one player (bytes/s)", |played| {
                Ratio::rate(played.measures.bytes_down, played.measures.played_s, 1.0)
            });
        metrics.push(traffic.shown(
            Topic::Traffic,
            Rank::Plain,
            "UDP payload to the client for each second of play.",
        ));
        metrics
    }

    /// Whether it is the answer on a scale.
    pub fn is_rating(&self) -> bool {
        self.topic == Topic::Ratings && self.rank == Rank::Main && self.scale.is_some()
    }

    fn new(key: &str, title: &str, axis: &str, get: impl Fn(&Played) -> Ratio + 'static) -> Self {
        let (key, title, axis, help) = (key.into(), title.into(), axis.into(), String::new());
        Self {
            key,
            title,
            axis,
            help,
            topic: Topic::Further,
            rank: Rank::Plain,
            scale: None,
            get: Box::new(get),
        }
    }

    fn shown(self, topic: Topic, rank: Rank, help: &str) -> Self {
        Self { topic, rank, help: help.into(), ..self }
    }
}

fn recorded(measure: &Measure) -> Vec<Metric> {
    let Measure { key, unit, help, get } = *measure;
    let further = (key, key, Topic::Further, Rank::Plain, None);
    let (_, title, topic, rank, rate) = SHOWN.iter().copied().find(|shown| shown.0 == key).unwrap_or(further);
    let axis =
        |per: &str| if unit.is_empty() { format!("{title}{per}") } else { format!("{title}{per} ({unit})") };
    let per_round = if rate.is_some() { " per round" } else { "" };
    let plain = Metric::new(key, &format!("{title}{per_round}"), &axis(per_round), move |played| {
        Ratio::of(get(played.measures))
    });
    let rated = rate.map(|rank| {
        let title = format!("{title} per minute alive");
        let rated = Metric::new(&format!("{key}_per_min"), &title, &axis(" per min"), move |played| {
            Ratio::rate(get(played.measures), played.measures.alive_s, 60.0)
        });
        rated.shown(topic, rank, help)
    });
    [plain.shown(topic, rank, help)].into_iter().chain(rated).collect()
}

/// A weapon's shots, hits and hit rates: scoped and unscoped apart and pooled, overall and in each phase.
fn shooting(weapon: &Weapon) -> Vec<Metric> {
    let mut variants = vec![(weapon.name.clone(), weapon.title.clone(), None)];
    if weapon.scope {
        let apart = |scoped, word| (weapon.column(scoped), format!("{} {word}", weapon.title), Some(scoped));
        variants = vec![apart(true, "scoped"), apart(false, "unscoped")];
        variants.push((weapon.name.clone(), format!("{} pooled", weapon.title), None));
    }
    let mut metrics = Vec::new();
    for (column, title, scope) in variants {
        let columns = scope.map_or(vec![true, false], |scoped| vec![scoped]);
        let columns = super::design::distinct(columns.into_iter().map(|scoped| weapon.column(scoped)));
        let marks = move |played: &Played| {
            let marks = columns.iter().filter_map(|column| played.measures.weapons.get(column));
            marks.map(|marks| (marks.hits, marks.shots)).reduce(|a, b| (a.0 + b.0, a.1 + b.1))
        };
        for (what, of_hits) in [("shots", false), ("hits", true)] {
            let (key, marks) = (format!("{what}_{column}"), marks.clone());
            metrics.push(Metric::new(&key, &format!("{title}: {what} per round"), what, move |played| {
                Ratio::of(marks(played).map(|(hits, shots)| f64::from(if of_hits { hits } else { shots })))
            }));
        }
        let rate = hit_rate(&column, &title, move |played| marks(played).unwrap_or_default());
        metrics.push(Metric { topic: Topic::Accuracy, rank: Rank::Main, ..rate });
        for (phase, when) in [("level", "before the boss"), ("boss", "boss fight")] {
            let name = weapon.name.clone();
            metrics.push(hit_rate(
                &format!("{column}_{phase}"),
                &format!("{title}, {when}"),
                move |played| {
                    let shots = played.shots.iter().filter(|shot| {
                        shot.weapon == name
                            && shot.phase == phase
                            && scope.is_none_or(|scoped| scoped == shot.scoped)
                    });
                    let hit =
                        |shot: &ShotRow| u32::from(matches!(shot.result.as_str(), "hit" | "weak_point"));
                    shots.fold((0, 0), |(hits, shots), shot| (hits + hit(shot), shots + 1))
                },
            ));
        }
    }
    metrics
}

fn hit_rate(column: &str, title: &str, marks: impl Fn(&Played) -> (u32, u32) + 'static) -> Metric {
    let (key, title) = (format!("hit_pct_{column}"), format!("Hit rate: {title}"));
    let rate = Metric::new(&key, &title, "Hit rate (% of shots)", move |played| {
        let (hits, shots) = marks(played);
        Ratio::percent(hits, shots)
    });
    let help = "Summed hits over summed shots.";
    Metric { scale: Some((0.0, 100.0)), ..rate.shown(Topic::Phases, Rank::Plain, help) }
}

fn acceptance((column, title, counts): (&str, &str, Counts)) -> Metric {
    let (key, title) = (format!("accepted_pct_{column}"), format!("Acceptance: {title}"));
    let rate = Metric::new(&key, &title, "Accepted (% of attempts)", move |played| {
        let (accepted, attempts) = counts(played.measures).unwrap_or_default();
        Ratio::percent(accepted, attempts)
    });
    let help = "Summed acceptances over summed attempts.";
    Metric { scale: Some((0.0, 100.0)), ..rate.shown(Topic::Interactions, Rank::Main, help) }
}

/// A rating or a number as it is; for choices, the share of answers that have each one.
fn answers(question: &Question) -> Vec<Metric> {
    let key = format!("q_{}", question.id);
    let from_answer = |key: &str, title: &str, axis: &str, read: Box<dyn Fn(&str) -> Ratio>| {
        let id = question.id.clone();
        let metric = Metric::new(key, title, axis, move |played| {
            played
                .answers
                .iter()
                .find(|answer| answer.0 == id)
                .map_or_else(Ratio::default, |answer| read(answer.1))
        });
        metric.shown(Topic::Ratings, Rank::Main, &format!("“{}”", question.text))
    };
    let name = question.id.replace('_', " ");
    let number = || Box::new(|answer: &str| Ratio::of(answer.parse().ok()));
    match &question.form {
        Form::Scale { min, labels } => {
            let ends = (f64::from(*min), f64::from(*min) + labels.len() as f64 - 1.0);
            let axis = format!("Rating ({} to {})", ends.0, ends.1);
            let mut metric = from_answer(&key, &format!("Rating of {name}"), &axis, number());
            if let [low, .., high] = &labels[..]
                && !low.is_empty()
                && !high.is_empty()
            {
                metric.help += &format!(" {} is “{low}” and {} is “{high}”.", ends.0, ends.1);
            }
            vec![Metric { scale: Some(ends), ..metric }]
        }
        Form::Number { .. } => vec![from_answer(&key, &format!("Answer: {name}"), "Answer", number())],
        Form::Single(choices) | Form::Multiple(choices) => {
            let shares = choices.iter().enumerate().map(|(index, choice)| {
                let (form, wanted) = (question.form.clone(), choice.clone());
                let read = Box::new(move |answer: &str| Ratio::percent(chose(&form, answer, &wanted), 1));
                let (key, title) = (format!("{key}_choice_{}_pct", index + 1), format!("{name}: {choice}"));
                let share = from_answer(&key, &title, "Share of answers (%)", read);
                Metric { rank: Rank::Plain, scale: Some((0.0, 100.0)), ..share }
            });
            shares.collect()
        }
        Form::Text => Vec::new(),
    }
}

/// Whether a recorded answer has this choice.
pub fn chose(form: &Form, answer: &str, choice: &str) -> bool {
    answer == choice
        || matches!(form, Form::Multiple(_)) && format!("; {answer}; ").contains(&format!("; {choice}; "))
}
