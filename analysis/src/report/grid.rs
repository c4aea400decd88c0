//! One metric's value in each cell for each player, and the rule for who enters a mean or a test.
//!
//! A comparison of cells uses the players who have all of those cells, and no others. Were a session's cells filled by
//! whoever has each, the difference between two people would pass for an effect.

use std::cell::OnceCell;

use super::design::{Choice, Role};
use super::leading;
use super::metric::{Metric, Ratio};
use super::model::Fitted;
use super::shown::Shown;
use super::words;
use crate::stats::{self, Between, Effect, Estimate, Undefined, groups};

/// One player's values.
pub(super) struct Player<'a> {
    pub id: &'a str,
    /// For every cell, those of other groups too.
    pub sums: Vec<Ratio>,
    /// Their value of each covariate, unless they lack one.
    pub covariates: Option<Vec<f64>>,
}

/// Each covariate's mean over those of these players who have them all.
pub(super) fn mean_covariates<'a>(players: impl IntoIterator<Item = &'a Player<'a>>) -> Vec<f64> {
    let all: Vec<&Vec<f64>> = players.into_iter().filter_map(|player| player.covariates.as_ref()).collect();
    let count = all.first().map_or(0, |own| own.len());
    (0..count).filter_map(|index| stats::mean(all.iter().map(|own| own[index]))).collect()
}

impl Player<'_> {
    fn has(&self, cell: usize) -> bool {
        self.sums[cell].value().is_some()
    }
}

/// Each player weighs the same in every cell. Were rounds or shots pooled, a weak player who has fewer of them in one cell
/// would seem to raise it.
fn mean_of_players<'a>(players: impl IntoIterator<Item = &'a Player<'a>>, cell: usize) -> Option<f64> {
    stats::mean(players.into_iter().filter_map(|player| player.sums[cell].value()))
}

/// One session's players or, with visits, those of all the sessions of the same people.
pub(super) struct Row<'a> {
    pub label: &'a str,
    /// See [`Role::group_of`].
    pub group: usize,
    pub players: Vec<Player<'a>>,
}

impl Row<'_> {
    /// Its value in a cell, from all the rounds or shots there.
    pub(super) fn value(&self, cell: usize) -> Option<f64> {
        Ratio::pooled(self.players.iter().map(|player| player.sums[cell]))
    }
}

/// One session's values in some cells, from those of its players who have all of them.
pub(super) struct Matched<'a> {
    pub label: &'a str,
    group: usize,
    /// How many those are.
    players: usize,
    /// For every cell of the role. Those that were not asked for, or are of another group, are `None`.
    pub cells: Vec<Option<f64>>,
    pub covariates: Vec<f64>,
}

impl Matched<'_> {
    /// The mean of those of these cells that it has.
    pub(super) fn mean(&self, cells: &[usize]) -> Option<f64> {
        stats::mean(cells.iter().filter_map(|&cell| self.cells[cell]))
    }
}

/// Whether an analysis is adjusted for the grid's covariates, and so leaves out whoever lacks one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Adjusted {
    Yes,
    No,
}

/// One metric, for one role.
pub(super) struct Grid<'a> {
    pub role: &'a Role,
    pub metric: &'a Metric,
    pub sessions: Vec<Row<'a>>,
    /// The covariates' names.
    pub covariates: &'a [String],
    /// The tests of a primary outcome, once all of those are known.
    pub corrected: Option<Vec<Effect<leading::Test>>>,
    /// The cells whose values time-outs have biased.
    withheld: Vec<usize>,
    /// The cells in which anyone has a value, but for those.
    usable: Vec<usize>,
    complete: OnceCell<Vec<Matched<'a>>>,
    effects: OnceCell<Vec<Effect>>,
    model: OnceCell<Result<Fitted, Undefined>>,
}

impl<'a> Grid<'a> {
    /// The grid, unless the metric has no value anywhere.
    pub(super) fn new(
        role: &'a Role,
        metric: &'a Metric,
        sessions: Vec<Row<'a>>,
        covariates: &'a [String],
    ) -> Option<Self> {
        let is_held = |&cell: &usize| sessions.iter().any(|row| row.value(cell).is_some());
        let usable: Vec<usize> = (0..role.cell_count()).filter(is_held).collect();
        if usable.is_empty() {
            return None;
        }
        Some(Self {
            role,
            metric,
            sessions,
            covariates,
            corrected: None,
            withheld: Vec::new(),
            usable,
            complete: OnceCell::new(),
            effects: OnceCell::new(),
            model: OnceCell::new(),
        })
    }

    /// Keeps cells out of every figure and test, because time-outs have biased them.
    pub(super) fn withhold(&mut self, cells: Vec<usize>) {
        self.usable.retain(|cell| !cells.contains(cell));
        self.withheld = cells;
    }

    /// Whether these cells can all be compared.
    pub(super) fn can_use(&self, cells: &[usize]) -> bool {
        cells.iter().all(|cell| self.usable.binary_search(cell).is_ok())
    }

    /// The true reason for which a test of these cells does not exist, where the statistics gave `why`.
    pub(super) fn reason(&self, why: Undefined, cells: &[usize]) -> Undefined {
        let is_withheld = cells.iter().any(|cell| self.withheld.contains(cell));
        if why == Undefined::TooFew && is_withheld { Undefined::TimeOuts } else { why }
    }

    /// Each session in which a player has all those of these cells that are of its group.
    pub(super) fn matched(&self, cells: &[usize], adjusted: Adjusted) -> Vec<Matched<'a>> {
        let mut by_group = vec![Vec::new(); self.role.group_count()];
        for &cell in cells {
            by_group[self.role.group_of(cell)].push(cell);
        }
        let of_session = |row: &Row<'a>| {
            let own = &by_group[row.group];
            let fits = |player: &&Player| {
                own.iter().all(|&cell| player.has(cell))
                    && (player.covariates.is_some() || adjusted == Adjusted::No)
            };
            let players: Vec<&Player> = row.players.iter().filter(fits).collect();
            if own.is_empty() || players.is_empty() || !self.can_use(own) {
                return None;
            }
            let mut cells = vec![None; self.role.cell_count()];
            for &cell in own {
                cells[cell] = mean_of_players(players.iter().copied(), cell);
            }
            let covariates = mean_covariates(players.iter().copied());
            Some(Matched { label: row.label, group: row.group, players: players.len(), cells, covariates })
        };
        self.sessions.iter().filter_map(of_session).collect()
    }

    /// Each session's mean at each of these choices, which differ only within sessions, from its players who have them all.
    pub(super) fn samples(&self, choices: &[Vec<(usize, usize)>]) -> Vec<Vec<f64>> {
        let cells: Vec<Vec<usize>> = choices.iter().map(|choice| self.role.cells_with(choice)).collect();
        let matched = self.matched(&cells.concat(), Adjusted::No);
        matched.iter().filter_map(|session| cells.iter().map(|cells| session.mean(cells)).collect()).collect()
    }

    /// The sessions, from their players who have every usable cell.
    pub(super) fn complete(&self) -> &[Matched<'a>] {
        self.complete.get_or_init(|| self.matched(&self.usable, Adjusted::Yes))
    }

    /// How many players there are, and how many of them have every usable cell.
    pub(super) fn player_counts(&self) -> (usize, usize) {
        let all = self.sessions.iter().map(|row| row.players.len()).sum();
        (all, self.complete().iter().map(|session| session.players).sum())
    }

    /// Whether enough players are complete to stand for all in a figure or a sentence.
    pub(super) fn has_enough_complete(&self) -> bool {
        let complete = self.complete();
        let is_filled = |&cell: &usize| complete.iter().any(|session| session.cells[cell].is_some());
        complete.len() >= self.sessions.len().min(2) && self.usable.iter().all(is_filled)
    }

    /// The mean that figures show at these levels.
    pub(super) fn mean(&self, choice: &Choice) -> Option<Shown> {
        Shown::at(self, choice)
    }

    /// Each session's mean over those of these cells that any of its players has.
    pub(super) fn means_of_anyone(&self, cells: &[usize]) -> Vec<f64> {
        let of_session =
            |row: &Row| stats::mean(cells.iter().filter_map(|&cell| mean_of_players(&row.players, cell)));
        self.sessions.iter().filter_map(of_session).collect()
    }

    /// A cell's mean over every session, from whoever has a value there, unless it is withheld.
    pub(super) fn mean_of_all(&self, cell: usize) -> Option<Estimate> {
        self.mean_over_sessions(cell, |row| row.value(cell))
    }

    /// The same, with each session's value the mean of its players'.
    pub(super) fn mean_of_all_players(&self, cell: usize) -> Option<Estimate> {
        self.mean_over_sessions(cell, |row| mean_of_players(&row.players, cell))
    }

    fn mean_over_sessions(&self, cell: usize, value: impl Fn(&Row<'a>) -> Option<f64>) -> Option<Estimate> {
        let values: Vec<f64> = self.sessions.iter().filter_map(value).collect();
        Estimate::of(&values).filter(|_| self.can_use(&[cell]))
    }

    /// Each session's value in each cell that it has.
    pub(super) fn values(&self) -> impl Iterator<Item = f64> {
        self.sessions.iter().flat_map(|row| (0..self.role.cell_count()).filter_map(|cell| row.value(cell)))
    }

    /// How much all its values rest on, such as the shots of a hit rate.
    pub(super) fn weight(&self) -> f64 {
        self.sessions
            .iter()
            .flat_map(|row| &row.players)
            .flat_map(|player| &player.sums)
            .map(|sum| sum.weight())
            .sum()
    }

    /// Its one value, if no player has another in any cell.
    pub(super) fn constant(&self) -> Option<f64> {
        let players = self.sessions.iter().flat_map(|row| &row.players);
        let mut values = players.flat_map(|player| &player.sums).filter_map(|sum| sum.value());
        let first = values.next()?;
        values.all(|value| value == first).then_some(first)
    }

    /// Whether what it measures never happened. An answer of 0 is a point on a scale like any other.
    pub(super) fn is_nil(&self) -> bool {
        self.metric.questions.is_empty() && self.constant() == Some(0.0)
    }

    /// The sessions that the ANOVA uses: the complete ones, in the groups that have all their cells.
    fn tested(&self) -> impl Iterator<Item = &Matched<'a>> {
        let within = self.role.cell_count() / self.role.group_count();
        self.complete().iter().filter(move |session| session.cells.iter().flatten().count() == within)
    }

    /// How many those are.
    pub(super) fn tested_count(&self) -> usize {
        self.tested().count()
    }

    /// How many of their players it uses.
    pub(super) fn tested_players(&self) -> usize {
        self.tested().map(|session| session.players).sum()
    }

    /// The mean at these levels that the ANOVA tests. Each cell and each group weighs the same in it, whatever the
    /// group's size, and it is adjusted for any covariate.
    pub(super) fn marginal_mean(&self, choice: &Choice) -> Option<f64> {
        let of_cell = |cell: usize| {
            let own = self.role.group_of(cell);
            let mut by_group = vec![Vec::new(); self.role.group_count()];
            for session in self.tested() {
                let value = session.cells[cell - own + session.group]?;
                by_group[session.group].push((value, session.covariates.clone()));
            }
            Some(groups::adjusted_means(&by_group)?[own])
        };
        stats::mean(self.role.cells_with(choice).into_iter().map(of_cell).collect::<Option<Vec<_>>>()?)
    }

    /// The ANOVA. Factors after the role's last are the covariates.
    pub(super) fn effects(&self) -> &[Effect] {
        self.effects.get_or_init(|| {
            let levels: Vec<usize> = self.role.factors.iter().map(|factor| factor.levels.len()).collect();
            let within = self.role.within();
            let cells: Vec<Vec<f64>> =
                self.tested().map(|session| session.cells.iter().flatten().copied().collect()).collect();
            // A group's number is also that of its first cell.
            let level_of = |session: &Matched, factor: usize| self.role.choice(session.group)[factor].1;
            let factor =
                |factor: usize| (levels[factor], self.tested().map(|it| level_of(it, factor)).collect());
            let between = Between {
                factors: (within..levels.len()).map(factor).collect(),
                covariates: (0..self.covariates.len())
                    .map(|index| self.tested().map(|it| it.covariates[index]).collect())
                    .collect(),
            };
            let mut effects = stats::mixed_anova(&levels[..within], &cells, &between);
            for effect in &mut effects {
                effect.test = match effect.test {
                    Ok(test) if test.spread <= self.metric.rounding() => Err(Undefined::Rounding),
                    Ok(test) if test.noise() <= self.metric.rounding() => Err(Undefined::NoVariance),
                    Ok(test) => Ok(test),
                    Err(why) => Err(self.reason(why, &self.withheld)),
                };
            }
            effects
        })
    }

    /// The mixed model. Only a main or a leading metric, in a plan with factors, gets one.
    pub(super) fn model(&self) -> Option<&Result<Fitted, Undefined>> {
        let is_wanted =
            self.metric.is_main_or_headline() && !self.role.factors.is_empty() && !self.metric.is_of_pair;
        is_wanted.then(|| self.model.get_or_init(|| Fitted::of(self)))
    }

    /// The model, if it keeps someone whom the ANOVA loses. Sentences and figures then come from it.
    pub(super) fn leading_model(&self) -> Option<&Fitted> {
        self.model()?.as_ref().ok().filter(|fitted| fitted.people > self.tested_players())
    }

    /// The name of one of an effect's factors.
    pub(super) fn factor_name(&self, factor: usize) -> &str {
        self.role
            .factors
            .get(factor)
            .map_or_else(|| &self.covariates[factor - self.role.factors.len()], |factor| &factor.name)
    }

    /// The same for a sentence.
    pub(super) fn factor_words(&self, factor: usize) -> String {
        self.role
            .factors
            .get(factor)
            .map_or_else(|| words::of_answer(self.factor_name(factor)), |factor| factor.words.clone())
    }

    /// Each player who lacks cells of their group: their session, their id, and the cells. A follow-up has none: where it
    /// was not asked nothing is lacking, and the list would tell of the answers that it follows.
    pub(super) fn missing(&self) -> Vec<(&'a str, &'a str, Vec<usize>)> {
        let mut missing = Vec::new();
        for row in self.sessions.iter().filter(|_| !self.metric.is_follow_up) {
            for player in &row.players {
                let own = (row.group..self.role.cell_count()).step_by(self.role.group_count());
                let gaps: Vec<usize> = own.filter(|&cell| !player.has(cell)).collect();
                if !gaps.is_empty() {
                    missing.push((row.label, player.id, gaps));
                }
            }
        }
        missing
    }
}
