//! Background answers in the tests: numbers as covariates, and choices as factors between sessions.

use std::collections::BTreeSet;

use snapback_records::Error;
use snapback_shared::document::unknown;
use snapback_shared::protocol::question::Form;
use snapback_study::plan::{Flow, ends};

use super::Options;
use super::design::distinct;
use super::factor::Factor;
use super::group::Group;
use super::unit::{Unit, Visitor};
use crate::stats;

/// Their columns, as `q_ID`.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Background {
    pub covariates: Vec<String>,
    pub factors: Vec<String>,
}

/// The columns of the questions that a flag names, which must be among the `known` ids.
fn columns(
    flag: &str,
    written: &[String],
    kind: &str,
    known: &BTreeSet<String>,
) -> Result<Vec<String>, Error> {
    let column = |written: &String| {
        let id = written.strip_prefix("q_").filter(|_| !known.contains(written)).unwrap_or(written);
        if known.contains(id) {
            Ok(format!("q_{id}"))
        } else {
            Err(Error::Refused(format!(
                "{flag} names an {}",
                unknown(kind, id, known.iter().map(|id| &**id))
            )))
        }
    };
    Ok(distinct(written.iter().map(column).collect::<Result<Vec<_>, _>>()?))
}

/// A unit's level of a factor: its people's answer or, where partners differ, all of their answers.
fn level(unit: &Unit, column: &str) -> Option<String> {
    let answers: BTreeSet<&str> = unit.people.iter().filter_map(|person| person.background(column)).collect();
    (!answers.is_empty()).then(|| Vec::from_iter(answers).join(" / "))
}

impl Background {
    /// Those that the researcher has asked for.
    pub(super) fn asked_for(options: &Options, groups: &[Group]) -> Result<Self, Error> {
        let flows: Vec<&Flow> =
            groups.iter().flat_map(|group| &group.variants).map(|variant| &variant.design.flow).collect();
        let ids = |fits: fn(&Form) -> bool| -> BTreeSet<String> {
            flows
                .iter()
                .flat_map(|flow| &flow.background)
                .filter(|it| fits(&it.form))
                .map(|it| it.id.clone())
                .collect()
        };
        let mut numeric = ids(|form| ends(form).is_some());
        numeric.extend(
            flows
                .iter()
                .flat_map(|flow| flow.subscales())
                .filter(|it| it.survey == "background")
                .map(|it| it.name),
        );
        let chosen = ids(|form| matches!(form, Form::Single(_)));
        let asked = Self {
            covariates: columns("--covariate", &options.covariates, "numeric background question", &numeric)?,
            factors: columns("--factor", &options.factors, "background question of one choice", &chosen)?,
        };
        let is_sensitive = |column: &&String| {
            groups.iter().any(|group| group.is_sensitive(column.strip_prefix("q_").into_iter()))
        };
        // Who lacks a follow-up's answer tells how they answered what it follows.
        let is_follow_up = |column: &&String| {
            let flows = groups.iter().map(|group| &group.design.flow);
            flows
                .filter_map(|flow| Some(flow.details_of(flow.question(column.strip_prefix("q_")?)?)))
                .any(|it| !it.selection.ask_if.is_empty())
        };
        let factor = asked.factors.iter().find(is_sensitive).map(|column| ("--factor", column));
        let covariate = asked
            .covariates
            .iter()
            .filter(is_sensitive)
            .find(is_follow_up)
            .map(|column| ("--covariate", column));
        match factor.or(covariate) {
            Some((flag, column)) => Err(Error::Refused(format!(
                "{flag} names {column}, which is `sensitive`, and the report would show how people answered it"
            ))),
            None => Ok(asked),
        }
    }

    /// Those in which a group's sessions differ, for each kind of seat.
    pub(super) fn varying_in(&self, group: &Group) -> Self {
        let roles: Vec<Vec<Unit>> = group.roles_played().into_iter().map(|role| group.units(role)).collect();
        let mean = |unit: &Unit, column: &str| {
            stats::mean(unit.people.iter().filter_map(|person| person.background(column)?.parse().ok()))
        };
        let mut own = self.clone();
        own.covariates.retain(|column| {
            roles.iter().all(|units| distinct(units.iter().filter_map(|unit| mean(unit, column))).len() > 1)
        });
        own.factors.retain(|column| {
            roles.iter().all(|units| distinct(units.iter().filter_map(|unit| level(unit, column))).len() > 1)
        });
        own
    }

    pub(super) fn columns(&self) -> impl Iterator<Item = &String> {
        self.covariates.iter().chain(&self.factors)
    }

    /// Someone's value of each covariate, unless they lack one.
    pub(super) fn covariates_of(&self, person: &Visitor) -> Option<Vec<f64>> {
        self.covariates.iter().map(|column| person.background(column)?.parse().ok()).collect()
    }

    /// Whether someone has answered each factor's question. Anyone else is in no cell.
    pub(super) fn places(&self, person: &Visitor) -> bool {
        self.factors.iter().all(|column| person.background(column).is_some())
    }

    /// The factors, with the levels that these units have, in the order of their questions' choices.
    pub(super) fn factors_among(&self, units: &[Unit], flow: &Flow) -> Vec<Factor> {
        let factor = |column: &String| {
            let choices = match column
                .strip_prefix("q_")
                .and_then(|id| flow.question(id))
                .map(|question| &question.form)
            {
                Some(Form::Single(choices)) => &choices[..],
                _ => &[],
            };
            let mut levels = distinct(units.iter().filter_map(|unit| level(unit, column)));
            levels.sort_by_cached_key(|level| {
                (choices.iter().position(|choice| choice == level).unwrap_or(usize::MAX), level.clone())
            });
            Factor::of_answers(column, levels)
        };
        self.factors.iter().map(factor).collect()
    }
}

/// The cell that a unit has among those that `factors` split a cell of the plan's into.
pub(super) fn split_cell(cell: usize, unit: &Unit, factors: &[Factor]) -> Option<usize> {
    factors.iter().try_fold(cell, |cell, factor| {
        let own = level(unit, &factor.name)?;
        Some(cell * factor.levels.len() + factor.levels.iter().position(|level| *level == own)?)
    })
}
