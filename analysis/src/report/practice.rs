//! Practice effects: how a metric changes with a round's position, and whether the order lets that be told from
//! the conditions' effects.

use std::collections::{BTreeMap, BTreeSet};

use super::analysis::{cells_of_test, test, test_cells};
use super::group::Group;
use super::metric::{Metric, Ratio};
use super::table::{Table, row};
use crate::stats::{self, Estimate};

/// Past this share of position's variance that goes with the condition, the two count as confounded.
const MOST_OVERLAP: f64 = 0.2;

/// For each session, each of its players' values by position.
pub(super) type ByPosition = Vec<Vec<BTreeMap<u32, Ratio>>>;

/// A warning, if the order in which the group's sessions played confounds position with condition.
pub(super) fn confounding(group: &Group) -> Option<String> {
    let mut by_condition = BTreeMap::<u32, Vec<f64>>::new();
    let mut by_position = BTreeMap::<u32, Vec<u32>>::new();
    for (&position, &condition) in group.sessions.iter().flat_map(|session| &session.order) {
        by_condition.entry(condition).or_default().push(position.into());
        by_position.entry(position).or_default().push(condition);
    }
    let positions = || by_condition.values().flatten().copied();
    let centre = stats::mean(positions()).filter(|_| by_condition.len() > 1)?;
    // Interleaved tracks differ in position only because one outlasts another.
    if group.design.threshold.is_some() && group.design.arrangement.block_by.is_empty() {
        return None;
    }
    let between = by_condition
        .values()
        .filter_map(|own| Some(own.len() as f64 * (stats::mean(own.iter().copied())? - centre).powi(2)));
    let overlap = between.sum::<f64>() / positions().map(|position| (position - centre).powi(2)).sum::<f64>();
    let consequence = "so practice and tiredness are confounded with condition";
    if group.sessions.len() == 1 && overlap > MOST_OVERLAP {
        Some(format!("One session has only one order, {consequence}."))
    } else if by_position.values().all(|played| played.iter().all(|&condition| condition == played[0])) {
        Some(format!("Every session had the conditions in the same order, {consequence}."))
    } else {
        let share = format!("condition accounts for {:.0}% of the variance in position", 100.0 * overlap);
        (overlap > MOST_OVERLAP).then(|| format!("The order is not balanced: {share}, {consequence}."))
    }
}

/// Each session's positions and values, from its players who have every position that anyone has. Otherwise the leaving
/// of weak players would pass for practice.
fn complete(by_position: &ByPosition) -> Vec<Vec<(f64, f64)>> {
    let positions: BTreeSet<u32> = by_position.iter().flatten().flat_map(BTreeMap::keys).copied().collect();
    let of_session = |players: &Vec<BTreeMap<u32, Ratio>>| {
        let complete = || players.iter().filter(|player| player.len() == positions.len());
        let point = |position: &u32| {
            Some((f64::from(*position), stats::mean(complete().filter_map(|it| it[position].value()))?))
        };
        positions.iter().map(point).collect()
    };
    by_position.iter().filter_map(of_session).collect()
}

/// Their mean at each position.
pub(super) fn means(by_position: &ByPosition) -> Vec<(f64, Estimate)> {
    let mut points: Vec<(f64, f64)> = complete(by_position).concat();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mean =
        |same: &[(f64, f64)]| Some((same[0].0, Estimate::of(&same.iter().map(|p| p.1).collect::<Vec<_>>())?));
    points.chunk_by(|a, b| a.0 == b.0).filter_map(mean).collect()
}

/// The means by position, for the CSV file.
pub(super) fn positions(metrics: &[(&Metric, ByPosition)]) -> Table<'static> {
    let rows = metrics.iter().flat_map(|(metric, by_position)| {
        means(by_position)
            .into_iter()
            .map(|(round, mean)| row![&*metric.key, round, mean.n, mean.mean, mean.se()])
    });
    let columns = ["measure", "round", "n", "mean", "se"].map(|name| (name, "")).into();
    Table { name: "positions", columns, rows: rows.collect() }
}

/// Each metric's change for each round played, among the players who have it at every position. Where position is
/// `confounded` with condition there is none, since the conditions' effects would pass for practice.
pub(super) fn slopes(metrics: &[(&Metric, ByPosition)], confounded: bool) -> Table<'static> {
    let rows = metrics.iter().map(|(metric, by_position)| {
        let slope = stats::trend(&complete(by_position)).map(|trend| trend.slope);
        let (cells, note) = if confounded {
            (
                cells_of_test(slope.map_or(0, |slope| slope.n), None, None),
                Some("confounded with condition".into()),
            )
        } else {
            (test_cells(slope), test(slope).err().map(|why| why.to_string()))
        };
        [row![&*metric.key, &*metric.title], cells, row![note]].concat()
    });
    let columns = vec![
        ("measure", ""),
        ("", "Measure"),
        ("n", "n"),
        ("slope_per_round", "Change per round"),
        ("ci_low", "95% from"),
        ("ci_high", "to"),
        ("t", "t"),
        ("df", ""),
        ("p", "p"),
        ("note", "Note"),
    ];
    Table { name: "practice", columns, rows: rows.collect() }
}
