//! The mean that a figure shows, and its error bar.
//!
//! People differ far more in their level than in an effect, so an ordinary interval would hide an effect that is clear. Within
//! sessions, a bar is therefore the 95% interval of the mean's distance from the session's own mean, as in Cousineau's "Confidence
//! intervals in within-subject designs", with the correction of Morey's "Confidence intervals from normalized data".

use super::design::{Choice, Role};
use super::grid::Grid;
use super::model::Fitted;
use crate::stats::{Estimate, TTest, Undefined};

/// A point of a figure.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Shown {
    /// The sessions that it rests on.
    pub n: usize,
    pub mean: f64,
    /// The ordinary standard error of that.
    pub se: Option<f64>,
    /// How far its bar reaches to either side.
    pub reach: Option<f64>,
}

impl From<Estimate> for Shown {
    /// With the ordinary 95% interval.
    fn from(estimate: Estimate) -> Self {
        Self { n: estimate.n, mean: estimate.mean, se: estimate.se(), reach: reach(estimate.test()) }
    }
}

fn reach(test: Result<TTest, Undefined>) -> Option<f64> {
    test.ok().map(|test| (test.interval.high - test.interval.low) / 2.0)
}

/// The usable cells at some levels, and those with the same levels of the factors between sessions.
struct Cells {
    own: Vec<usize>,
    of_group: Vec<usize>,
}

impl Cells {
    fn new(grid: &Grid, choice: &Choice) -> Self {
        let usable = |choice: &Choice| {
            grid.role.cells_with(choice).into_iter().filter(|&cell| grid.can_use(&[cell])).collect()
        };
        let between: Vec<_> =
            choice.iter().copied().filter(|&(factor, _)| grid.role.factors[factor].between).collect();
        Self { own: usable(choice), of_group: usable(&between) }
    }

    /// Morey's factor, unless a session has only this point.
    fn correction(&self) -> Option<f64> {
        let points = self.of_group.len() as f64 / self.own.len() as f64;
        (points > 1.0).then(|| (points / (points - 1.0)).sqrt())
    }
}

impl Shown {
    /// At these levels: from the model where that leads, or else of the complete players or, if they are too few, of all.
    pub(super) fn at(grid: &Grid, choice: &Choice) -> Option<Self> {
        let cells = Cells::new(grid, choice);
        if let Some(fitted) = grid.leading_model() {
            Some(Self::of_model(fitted, grid.role, choice, cells))
        } else if grid.has_enough_complete() {
            Self::of_complete(grid, &cells)
        } else {
            Some(Estimate::of(&grid.means_of_anyone(&cells.own))?.into())
        }
    }

    fn of_model(fitted: &Fitted, role: &Role, choice: &Choice, cells: Cells) -> Self {
        let mean = fitted.mean(role, choice);
        let n = fitted.sessions_with(&cells.own);
        let reach = match cells.correction() {
            Some(correction) => {
                reach(fitted.difference(cells.own, cells.of_group).test()).map(|it| it * correction)
            }
            None => reach(mean.test()),
        };
        Self { n, mean: mean.value, se: Some(mean.se), reach }
    }

    fn of_complete(grid: &Grid, cells: &Cells) -> Option<Self> {
        let sessions = grid.complete().iter();
        let pairs: Vec<(f64, f64)> = sessions
            .filter_map(|session| session.mean(&cells.own).zip(session.mean(&cells.of_group)))
            .collect();
        let ordinary = Self::from(Estimate::of(&pairs.iter().map(|&(own, _)| own).collect::<Vec<_>>())?);
        let Some(correction) = cells.correction() else { return Some(ordinary) };
        let distances = Estimate::of_differences(&pairs)?;
        Some(Self { reach: reach(distances.test()).map(|it| it * correction), ..ordinary })
    }
}
