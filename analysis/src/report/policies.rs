//! What each update policy costs, against what it gives: position error and ratings.

use snapback_shared::settings::{Settings, Updates};

use super::chart::{Axis, Chart, Mark, Panel, Series};
use super::design::{Role, distinct, is_hidden_reference};
use super::factor::{CONDITION, HIDDEN_REFERENCE};
use super::figures::means_footnote;
use super::grid::Grid;
use super::group::Group;
use super::table::{Table, Value, rounded, row};
use crate::stats::Line;

/// A role's cells, as the settings that they stand for.
pub(super) struct Policies<'a> {
    group: &'a Group,
    role: &'a Role,
    /// By cell.
    settings: Vec<&'a Settings>,
}

/// The policy and, for one that models movement, its kind of threshold.
fn family(settings: &Settings) -> String {
    let spatial = settings.updates.modelled() && settings.threshold_px > 0.0;
    let time_space = settings.updates.modelled() && settings.threshold_px_s > 0.0;
    let kind = if spatial && time_space {
        ", both thresholds"
    } else if spatial {
        ", spatial (px)"
    } else if time_space {
        ", time-space (px·s)"
    } else {
        ""
    };
    settings.get("updates").unwrap_or_default() + kind
}

fn thresholds(settings: &Settings) -> Vec<f64> {
    let both = [settings.threshold_px, settings.threshold_px_s].into_iter();
    both.filter(|&limit| limit > 0.0 && settings.updates.modelled()).collect()
}

impl<'a> Policies<'a> {
    pub(super) fn new(group: &'a Group, role: usize) -> Self {
        let role = &group.roles[role];
        let met = |cell| {
            group.design.conditions.iter().find_map(|seats| {
                let seat = role.seats.iter().find(|&&seat| role.cell(seat, seats) == Some(cell))?;
                Some(&seats[*seat])
            })
        };
        Self { group, role, settings: (0..role.cell_count()).map_while(met).collect() }
    }

    /// Whether the cells differ in their policy or its thresholds.
    pub(super) fn vary(&self) -> bool {
        distinct(self.settings.iter().map(|settings| (settings.updates, thresholds(settings)))).len() > 1
    }

    /// A cell's levels of the factors that are not about its policy.
    fn other_levels(&self, cell: usize) -> Vec<String> {
        let levels = self.role.choice(cell).into_iter().filter_map(|(factor, level)| {
            let factor = &self.role.factors[factor];
            let own = [CONDITION, "updates", "threshold_px", "threshold_px_s"].contains(&&*factor.name);
            (!own).then(|| format!("{} {}", factor.levels[level], factor.unit).trim().into())
        });
        levels.collect()
    }

    fn series(&self, mut cells: Vec<usize>, across: &Grid, up: &Grid) -> Series {
        let limits = |cell: usize| thresholds(self.settings[cell]);
        cells.sort_by(|&a, &b| limits(a).iter().sum::<f64>().total_cmp(&limits(b).iter().sum()));
        let marks = cells.iter().map(|&cell| {
            let choice = self.role.choice(cell);
            let words: Vec<_> =
                limits(cell).iter().map(f64::to_string).chain(self.other_levels(cell)).collect();
            Some(Mark {
                x: across.mean(&choice)?.into(),
                y: up.mean(&choice)?.into(),
                label: words.join(", "),
            })
        });
        let joined = distinct(cells.iter().map(|&cell| limits(cell))).len() == cells.len() && cells.len() > 1;
        Series { marks: marks.collect(), joined, ..Series::default() }
    }

    /// A hidden reference lies so far out that it would squeeze the other points together. So its values are in the
    /// footnote, and its rating is a level line.
    fn chart<'g>(&self, title: String, across: &Grid<'g>, up: &Grid<'g>) -> Chart {
        let hidden = |&cell: &usize| is_hidden_reference(&self.group.design, self.settings[cell]);
        let (references, cells): (Vec<usize>, Vec<usize>) = (0..self.settings.len()).partition(hidden);
        let choice = references.first().map(|&cell| self.role.choice(cell));
        let reference = choice.and_then(|choice| Some((across.mean(&choice)?.mean, up.mean(&choice)?.mean)));
        let guide =
            reference.filter(|_| up.metric.is_rating()).map(|(_, y)| Line { intercept: y, slope: 0.0 });
        let reference = reference.map(|(x, y)| {
            let drawn = if guide.is_some() { "the grey line" } else { "not drawn" };
            format!(" The hidden reference ({drawn}) is at {} across and {} up.", rounded(x), rounded(y))
        });
        let family_of = |&cell: &usize| family(self.settings[cell]);
        // A family with no cell here keeps its place, so that each has one style in all figures.
        let families = distinct(self.settings.iter().map(|settings| family(settings)));
        let named = |name: &String| {
            if cells.iter().any(|cell| family_of(cell) == *name) { name.clone() } else { String::new() }
        };
        let series = families.iter().map(|name| {
            self.series(cells.iter().copied().filter(|cell| family_of(cell) == *name).collect(), across, up)
        });
        let labelled = cells.iter().any(|&cell| self.settings[cell].updates.modelled());
        Chart {
            title,
            footnote: means_footnote(&[across, up])
                + if labelled { " Labels: thresholds." } else { "" }
                + &reference.unwrap_or_default(),
            x: Axis::fitted(&across.metric.axis),
            y: Axis::fitted(&up.metric.axis),
            panels: vec![Panel { title: String::new(), series: series.collect() }],
            legend: Some(("Updates".into(), families.iter().map(named).collect())),
            guide,
        }
    }

    /// Traffic against position error, with a point for each cell.
    pub(super) fn traffic<'g>(&self, error: &Grid<'g>, traffic: &Grid<'g>) -> Chart {
        self.chart("Traffic against position error".into(), error, traffic)
    }

    /// A metric against the updates sent.
    pub(super) fn against_sent<'g>(&self, sent: &Grid<'g>, grid: &Grid<'g>) -> Chart {
        self.chart(format!("{} against updates sent", grid.metric.title), sent, grid)
    }

    /// Each cell's means of these metrics, side by side, and its traffic as a share of the one `full` cell's.
    pub(super) fn table<'b>(&self, grids: &[&'b Grid], traffic: Option<&Grid>) -> Table<'b> {
        let mean = |grid: &Grid, cell: usize| Some(grid.mean(&self.role.choice(cell))?.mean);
        let full: Vec<usize> =
            (0..self.settings.len()).filter(|&cell| self.settings[cell].updates == Updates::Full).collect();
        let rows = self.settings.iter().enumerate().map(|(cell, settings)| {
            let name = if is_hidden_reference(&self.group.design, settings) {
                HIDDEN_REFERENCE.into()
            } else {
                self.role.describe(&self.role.choice(cell))
            };
            let share = traffic
                .filter(|_| full.len() == 1)
                .and_then(|traffic| Some(100.0 * mean(traffic, cell)? / mean(traffic, full[0])?));
            let means: Vec<Value> = grids.iter().map(|grid| mean(grid, cell).into()).collect();
            [row![name, share], means].concat()
        });
        let mut columns = vec![("cell", "Condition"), ("traffic_pct_of_full", "Traffic (% of full)")];
        columns.extend(grids.iter().map(|Grid { metric, .. }| {
            (&*metric.key, if metric.is_rating() { &*metric.title } else { &*metric.axis })
        }));
        Table { name: "policies", columns, rows: rows.collect() }
    }
}
