//! The part of the methods paragraph on the tests. It names only those that gave a result.

use std::collections::{BTreeMap, BTreeSet};

use snapback_study::counted::counted;

use crate::report::contrasts::Kind;
use crate::report::grid::Grid;
use crate::report::group::Group;
use crate::report::output::Output;
use crate::report::words::{self, joined};
use crate::report::{analysis, leading, primary};
use crate::stats::RESAMPLES;

/// Which measures had which tests of all their conditions.
#[derive(Default)]
pub(super) struct Omnibus {
    /// By the ANOVA's kind, in words.
    anovas: BTreeMap<String, BTreeSet<String>>,
    /// Those whose findings are a mixed model's.
    modelled: BTreeSet<String>,
    /// The primary outcomes that had a test.
    primary: BTreeSet<String>,
}

impl Omnibus {
    pub(super) fn add(&mut self, grids: &[Grid]) {
        let tested = primary::among(grids).into_iter().filter(|grid| leading::is_tested(grid));
        self.primary.extend(tested.map(|grid| grid.metric.key.clone()));
        let modelled = grids.iter().filter(|grid| grid.leading_model().is_some());
        self.modelled.extend(modelled.map(|grid| grid.metric.key.clone()));
        for grid in grids.iter().filter(|grid| grid.effects().iter().any(|effect| effect.test.is_ok())) {
            let mut kind = analysis::kind_of_anova(grid.role).to_lowercase().replace("anova", "ANOVAs");
            if grid.role.has_groups() || !grid.covariates.is_empty() {
                kind += " (type III sums of squares)";
            }
            if grid.role.within() > 0 {
                kind += " with the Greenhouse-Geisser correction";
            }
            self.anovas.entry(kind).or_default().insert(grid.metric.key.clone());
        }
    }
}

/// The sentences. The group's tables must be in `output` by now.
pub(super) fn sentences(group: &Group, omnibus: &Omnibus, output: &Output) -> Vec<String> {
    let filled = |table: &str, column: &str| output.measures_with(table, column, |cell| !cell.is_empty());
    let contrasts = |kind: Kind| output.measures_with("contrasts", "test", |cell| cell == kind.name());
    let holm = "with Holm's correction within each family";
    let mut ran: Vec<(usize, String)> =
        omnibus.anovas.iter().map(|(kind, measures)| (measures.len(), kind.clone())).collect();
    ran.extend([
        (contrasts(Kind::Paired), format!("two-sided paired t tests {holm}")),
        (contrasts(Kind::Welch), format!("two-sided Welch t tests {holm}")),
        (contrasts(Kind::Adjusted), format!("t tests of groups, adjusted for the covariates, {holm}")),
        (filled("slopes", "p"), "t tests of the sessions' least-squares slopes".into()),
    ]);
    ran.retain(|(measures, _)| *measures > 0);
    if ran.is_empty() && omnibus.modelled.is_empty() {
        let why = match group.sessions.len() {
            _ if group.roles.iter().all(|role| role.factors.is_empty()) => "there was one condition",
            1 => "there was one session",
            _ => "no measure had two complete sessions that differed",
        };
        return vec![format!("The results are descriptive, and no test was run: {why}.")];
    }
    let ran = joined(
        ran.into_iter().map(|(measures, test)| format!("{test} (for {})", counted(measures, "measure"))),
    );
    let unit = if group.design.arrangement.visit_count() > 1 {
        "All the sessions of the same people together were"
    } else {
        "The session was"
    };
    let mut sentences = vec![
        format!(
            "{unit} the unit of analysis, and its value was the mean over its players. A player's repeats of a condition were \
             averaged, and their rates taken as the summed count over the summed attempts or time."
        ),
        "Each ANOVA and t test used the players who had a value in every condition that it compared.".into(),
        format!("We took {}, and ran {ran}.", counted(filled("means", "mean"), "measure")),
        correction(group, omnibus),
    ];
    if !omnibus.modelled.is_empty() {
        sentences.push(format!(
            "For {} in which some players lacked a condition, the tests and figures instead come from a linear mixed model of all \
             players' values, fitted by REML, with tests of type III and Satterthwaite's degrees of freedom. Its random effects \
             were uncorrelated intercepts and slopes for sessions and for the players within them, and it takes values to be \
             missing at random.",
            counted(omnibus.modelled.len(), "measure")
        ));
    }
    let names = |columns: &[String]| joined(columns.iter().map(|column| words::of_answer(column)));
    if !group.background.covariates.is_empty() {
        sentences.push(format!(
            "The tests were adjusted for the session's mean of {}, centred and with one slope for all sessions.",
            names(&group.background.covariates)
        ));
    }
    if !group.background.factors.is_empty() {
        sentences.push(format!(
            "We took the answers on {} as factors between sessions; partners who answered differently made a level of their own.",
            names(&group.background.factors)
        ));
    }
    if filled("curves", "fit") > 0 {
        sentences.push("Curves against latency were natural cubic splines through the conditions' means, with up to four knots and pointwise 95% bands.".into());
    }
    if filled("half_points", "latency_ms") > 0 {
        sentences.push("The interval of the latency at which a rating changed by half a point came from inverting the t test of that change.".into());
    }
    if filled("anova_unflagged", "p") + filled("contrasts_unflagged", "p") > 0 {
        sentences.push("We ran the main tests again without the flagged rounds.".into());
    }
    if filled("crossings", "crossing_ms") > 0 {
        let interval = (filled("crossings", "ci_low") > 0)
            .then(|| format!(", with a percentile interval from {RESAMPLES} resamples of whole sessions"));
        sentences.push(format!(
            "The latency at which the effect of prediction changes sign was interpolated linearly{}.",
            interval.unwrap_or_default()
        ));
    }
    sentences
}

fn correction(group: &Group, omnibus: &Omnibus) -> String {
    let declared = &group.design.primary;
    let name = |key: &String| {
        group.metrics.iter().find(|metric| metric.key == *key).map_or(key.clone(), |metric| metric.noun())
    };
    let untested = joined(declared.iter().filter(|key| !omnibus.primary.contains(*key)).map(name));
    let mut sentences = Vec::new();
    if !declared.is_empty() {
        sentences.push(format!("The plan declared {} primary.", joined(declared.iter().map(name))));
    }
    if !untested.is_empty() {
        sentences.push(format!("The data allowed no test of the main effects of {untested}."));
    }
    sentences.push(if omnibus.primary.is_empty() {
        "We did not correct across measures.".into()
    } else {
        "We corrected the tests of the primary outcomes' main effects and interactions together by Holm's method, and no others \
         across measures."
            .into()
    });
    sentences.join(" ")
}
