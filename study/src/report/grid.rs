//! One metric's value in each cell of each session, and the rules for which sessions a mean or a test uses.

use std::cell::OnceCell;

use super::design::{Choice, Role};
use super::metric::Metric;
use crate::stats::{self, Between, Effect, Estimate};

/// One session's values.
pub struct Row<'a> {
    pub label: &'a str,
    /// For every cell, those of other groups too.
    pub cells: Vec<Option<f64>>,
    /// Its level of each factor between sessions.
    pub group: Vec<(usize, usize)>,
    pub covariate: Option<f64>,
}

/// One metric, for one role.
pub struct Grid<'a> {
    pub role: &'a Role,
    pub metric: &'a Metric,
    pub sessions: Vec<Row<'a>>,
    /// The covariate's name, if there is one.
    pub covariate: Option<&'a str>,
    /// The sessions that have any covariate, and every cell of their group that any session has.
    complete: Vec<usize>,
    effects: OnceCell<Vec<Effect>>,
}

impl<'a> Grid<'a> {
    /// The grid, unless the metric has no value anywhere.
    pub fn new(
        role: &'a Role,
        metric: &'a Metric,
        sessions: Vec<Row<'a>>,
        covariate: Option<&'a str>,
    ) -> Option<Self> {
        let held: Vec<bool> =
            (0..role.cell_count()).map(|cell| sessions.iter().any(|row| row.cells[cell].is_some())).collect();
        let is_complete = |row: &Row| {
            let has_all =
                role.cells_with(&row.group).into_iter().all(|cell| row.cells[cell].is_some() == held[cell]);
            has_all && row.cells.iter().any(Option::is_some) && row.covariate.is_some() == covariate.is_some()
        };
        let complete = (0..sessions.len()).filter(|&index| is_complete(&sessions[index])).collect();
        held.contains(&true).then_some(Self {
            role,
            metric,
            sessions,
            covariate,
            complete,
            effects: OnceCell::new(),
        })
    }

    /// The mean at these levels, over every session with any value there.
    pub fn mean(&self, choice: &Choice) -> Option<Estimate> {
        let cells = self.role.cells_with(choice);
        let of_session = |row: &Row| stats::mean(cells.iter().filter_map(|&cell| row.cells[cell]));
        Estimate::of(&self.sessions.iter().filter_map(of_session).collect::<Vec<_>>())
    }

    /// Each complete session that has these levels, with its mean there. It is empty if one of those cells is empty in
    /// every session, since means over different mixes of cells cannot be compared.
    pub fn sample_rows(&self, choice: &Choice) -> Vec<(f64, &Row<'a>)> {
        let (cells, groups) = (self.role.cells_with(choice), self.group_count());
        let means = self.complete.iter().map(|&index| &self.sessions[index]).filter_map(|row| {
            // The last factors change fastest, so a group has every so-manyth cell.
            let group = row
                .group
                .iter()
                .fold(0, |group, &(factor, level)| group * self.role.factors[factor].levels.len() + level);
            let own: Option<Vec<f64>> =
                cells.iter().filter(|&cell| cell % groups == group).map(|&cell| row.cells[cell]).collect();
            own.map_or(Some(None), |own| Some(Some((stats::mean(own)?, row))))
        });
        means.collect::<Option<_>>().unwrap_or_default()
    }

    fn group_count(&self) -> usize {
        self.role.factors[self.role.within()..].iter().map(|factor| factor.levels.len()).product()
    }

    /// Those means alone.
    pub fn sample(&self, choice: &Choice) -> Vec<f64> {
        self.sample_rows(choice).into_iter().map(|(mean, _)| mean).collect()
    }

    /// Each complete session's values at two choices of levels, which may differ only within sessions.
    pub fn pairs(&self, first: &Choice, second: &Choice) -> Vec<(f64, f64)> {
        self.sample(first).into_iter().zip(self.sample(second)).collect()
    }

    /// All its values.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.sessions.iter().flat_map(|row| &row.cells).flatten().copied()
    }

    /// Its one value, if it has no other in any cell of any session.
    pub fn constant(&self) -> Option<f64> {
        self.values().next().filter(|&first| self.values().all(|value| value == first))
    }

    /// How many sessions the contrasts and slopes use.
    pub fn complete_count(&self) -> usize {
        self.complete.len()
    }

    /// The complete sessions that have all their group's cells, with those.
    fn full_rows(&self) -> impl Iterator<Item = (&Row<'a>, Vec<f64>)> {
        self.complete.iter().map(|&index| &self.sessions[index]).filter_map(|row| {
            Some((
                row,
                self.role
                    .cells_with(&row.group)
                    .into_iter()
                    .map(|cell| row.cells[cell])
                    .collect::<Option<_>>()?,
            ))
        })
    }

    /// How many sessions the ANOVA uses.
    pub fn full_count(&self) -> usize {
        self.full_rows().count()
    }

    /// The ANOVA. A factor after the role's last is the covariate.
    pub fn effects(&self) -> &[Effect] {
        self.effects.get_or_init(|| {
            let levels: Vec<usize> = self.role.factors.iter().map(|factor| factor.levels.len()).collect();
            let ((within, between), (rows, cells)) =
                (levels.split_at(self.role.within()), self.full_rows().unzip());
            let (rows, cells): (Vec<&Row>, Vec<Vec<f64>>) = (rows, cells);
            let factor = |(index, &count): (usize, &usize)| {
                (count, rows.iter().map(|row| row.group[index].1).collect())
            };
            let covariate = self.covariate.map(|_| rows.iter().filter_map(|row| row.covariate).collect());
            stats::mixed_anova(
                within,
                &cells,
                &Between { factors: between.iter().enumerate().map(factor).collect(), covariate },
            )
        })
    }

    /// The name of one of an effect's factors.
    pub fn factor_name(&self, factor: usize) -> &str {
        self.role.factors.get(factor).map_or(self.covariate.unwrap_or_default(), |factor| &factor.name)
    }

    /// Each session that lacks cells of its group, and which.
    pub fn missing(&self) -> Vec<(&'a str, Vec<usize>)> {
        let gaps = |row: &Row| {
            self.role.cells_with(&row.group).into_iter().filter(|&cell| row.cells[cell].is_none()).collect()
        };
        let all = self.sessions.iter().map(|row| (row.label, gaps(row)));
        all.filter(|(_, gaps): &(_, Vec<usize>)| !gaps.is_empty()).collect()
    }
}
