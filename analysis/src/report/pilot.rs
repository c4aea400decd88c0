//! For planning the size of a study: the effects that its report will test, and the sizes that a pilot found.

use std::path::PathBuf;

use snapback_records::Error;
use snapback_shared::document::unknown;
use snapback_study::plan::Design;

use super::design::{Role, distinct};
use super::grid::Grid;
use super::member::Rounds;
use super::study::Study;
use super::words::joined;
use super::{Options, contrasts};
use crate::sample;
use crate::stats::EffectSize;
use crate::stats::power::Shape;

/// One of the report's contrasts.
pub struct Contrast {
    /// Which levels it compares, and where.
    pub name: String,
    /// The complete sessions that it rests on.
    pub sessions: usize,
    /// Whether it is between groups of sessions.
    pub between: bool,
    /// A study's sessions, over those in one of the samples that it compares.
    pub samples: u32,
    /// Its size.
    pub size: EffectSize,
}

/// The contrasts of players who are analysed together.
pub struct Sample {
    /// Their plan, and who they are.
    pub name: String,
    /// Whether they are bots.
    pub bots: bool,
    /// Whether their answers are made up.
    pub mock: bool,
    /// At least one.
    pub contrasts: Vec<Contrast>,
}

/// What a pilot found.
pub struct Effects {
    /// At least one.
    pub samples: Vec<Sample>,
    /// What the researcher should be told.
    pub notes: Vec<String>,
}

/// The design of an effect that is named as in `anova.csv`, such as `latency_ms * prediction`.
pub fn shape(design: &Design, effect: &str) -> Result<Shape, String> {
    let roles = Role::of(&design.comparable(), &[]);
    let names = distinct(effect.split(['*', ':']).map(|name| name.trim().replace('.', "_")));
    let find = |role: &'_ Role| {
        let named = |name: &String| role.factors.iter().find(|factor| factor.name == *name);
        let factors = names.iter().map(named).collect::<Option<Vec<_>>>()?;
        let df = |between: bool| {
            factors.iter().filter(|it| it.between == between).map(|it| it.levels.len() as u32 - 1).product()
        };
        Some(Shape { within: df(false), between: df(true), groups: role.group_count() as u32 })
    };
    roles.iter().find_map(find).ok_or_else(|| {
        let known = distinct(roles.iter().flat_map(|role| &role.factors).map(|factor| &*factor.name));
        let known = if known.is_empty() { "none".into() } else { joined(known) };
        format!("`{effect}` is no effect of this plan; join its factors with *. It has {known}")
    })
}

fn contrasts(grid: &Grid) -> Vec<Contrast> {
    let comparisons = contrasts::families(grid.role).into_iter().flat_map(|(_, comparisons)| comparisons);
    let sized = comparisons.filter_map(|comparison| {
        let found = comparison.contrast(grid);
        let between = grid.role.factors[comparison.factor].between;
        let factors = comparison
            .at
            .iter()
            .map(|&(factor, _)| factor)
            .chain([comparison.factor])
            .map(|it| &grid.role.factors[it]);
        let samples =
            factors.filter(|factor| factor.between).map(|factor| factor.levels.len() as u32).product();
        let level = |level| grid.role.describe(&[(comparison.factor, level)]);
        let mut name = format!("{} against {}", level(comparison.level), level(comparison.baseline));
        if !comparison.at.is_empty() {
            name += &format!(", at {}", grid.role.describe(&comparison.at));
        }
        Some(Contrast { name, sessions: found.n, between, samples, size: found.size? })
    });
    sized.collect()
}

/// Every contrast of a measure in these folders, whose `--pilot` sessions count too.
pub fn effects(
    folders: &[PathBuf],
    measure: &str,
    rules: sample::Rules,
    unchanged: Vec<String>,
) -> Result<Effects, Error> {
    let sample = sample::Rules { pilots: true, ..rules };
    let study = Study::read(folders, &Options { sample, unchanged, ..Options::default() })?;
    let notes = study.runs_apart.clone();
    let mut samples = Vec::new();
    let mut known = Vec::new();
    for group in &study.groups {
        for role in group.roles_played() {
            let grids = group.grids(role, Rounds::All);
            known.extend(grids.iter().map(|grid| grid.metric.key.as_str()));
            let mut name = format!("{}: {}", joined(&group.provenance.plans), group.who());
            if study.groups.iter().any(|other| other.rules_versions() != group.rules_versions()) {
                name += &format!(", rules version {}", joined(group.rules_versions()));
            }
            if group.roles.len() > 1 {
                name += &format!(", as in seat {}", group.roles[role].seats[0] + 1);
            }
            let found = grids.iter().find(|grid| grid.metric.key == measure).map(contrasts);
            if let Some(contrasts) = found.filter(|contrasts| !contrasts.is_empty()) {
                samples.push(Sample { name, bots: group.is_bots(), mock: group.key.mock, contrasts });
            }
        }
    }
    if !known.is_empty() && !known.contains(&measure) {
        Err(Error::Refused(unknown("measure", measure, distinct(known))))
    } else if samples.is_empty() {
        let lack = format!(
            "the pilot gives no effect size for `{measure}`: that takes two conditions, and two complete sessions that differ"
        );
        Err(Error::Refused([vec![lack], notes].concat().join(". ")))
    } else {
        Ok(Effects { samples, notes })
    }
}
