//! The model's random effects. They follow from the design, never from which would fit best.
//!
//! Sessions and people differ in their level, and in each effect within sessions, as a repeated-measures ANOVA has it. They
//! also differ in their slope along each factor's scores: some mind lag much, and some little. Without those slopes, an effect of
//! lag is found far too often.

use std::collections::BTreeSet;

use super::{Layout, Observation, Session};
use crate::stats::anova::{MOST_FACTORS, subsets};

/// What a random effect is drawn for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Each session.
    Session,
    /// Each of its people.
    Person,
}

/// One variance of the model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RandomEffect {
    /// Whose it is.
    pub unit: Unit,
    /// It is drawn anew at each level of these factors.
    pub by: Vec<usize>,
    /// The factor along whose scores it is a slope, unless it is an intercept.
    pub slope: Option<usize>,
}

impl RandomEffect {
    /// Observations of one session share a draw if they agree in this.
    pub(super) fn draw(&self, layout: &Layout, observation: &Observation) -> (usize, Vec<usize>) {
        let person = if self.unit == Unit::Person { observation.person } else { 0 };
        (person, self.by.iter().map(|&factor| layout.level(observation.cell, factor)).collect())
    }

    /// What the draw is multiplied by in a cell.
    pub(super) fn weight(&self, layout: &Layout, cell: usize) -> f64 {
        self.slope.map_or(1.0, |factor| layout.score(cell, factor))
    }

    /// Whether any two observations share a draw. Otherwise it cannot be told from the residual.
    fn is_shared(&self, layout: &Layout, sessions: &[Session]) -> bool {
        sessions.iter().any(|session| {
            let mut draws = BTreeSet::new();
            !session.observations.iter().all(|observation| draws.insert(self.draw(layout, observation)))
        })
    }
}

pub(super) fn effects(layout: &Layout, sessions: &[Session]) -> Vec<RandomEffect> {
    let has_partners = sessions.iter().any(|session| {
        session.observations.iter().any(|observation| observation.person != session.observations[0].person)
    });
    let within = layout.0.iter().filter(|factor| !factor.between).count();
    // With two levels, an intercept at each says all.
    let sloped = (0..within).filter(|&factor| layout.0[factor].levels() > 2);
    let mut effects = Vec::new();
    for unit in [Unit::Session].into_iter().chain(has_partners.then_some(Unit::Person)) {
        for slope in [None].into_iter().chain(sloped.clone().map(Some)) {
            let mut choices = subsets(within, MOST_FACTORS - usize::from(slope.is_some()));
            choices.retain(|by| slope.is_none_or(|factor| !by.contains(&factor)));
            effects.extend(choices.into_iter().map(|by| RandomEffect { unit, by, slope }));
        }
    }
    effects.retain(|effect| effect.is_shared(layout, sessions));
    effects
}
