//! The outcomes that a plan declares primary. All their tests are one family for Holm's correction.

use snapback_shared::document::unknown;
use snapback_study::plan::{Plan, Span};

use super::grid::Grid;
use super::leading;
use super::metric::Metric;
use crate::stats;

/// Refuses a primary outcome that the report on this plan would not have.
pub fn check_primary(plan: &Plan) -> Result<(), String> {
    if plan.primary.is_empty() {
        return Ok(());
    }
    let mut metrics = Metric::of_design(&plan.design(), &plan.content);
    metrics.retain(|metric| metric.occasion.span != Span::Session || plan.arrangement.kind_count() > 1);
    let Some(key) = plan.primary.iter().find(|key| metrics.iter().all(|metric| metric.key != **key)) else {
        return Ok(());
    };
    let asked = plan.flow.questions().find(|(_, question)| *key == format!("q_{}", question.id));
    Err(match asked {
        Some(("background", _)) => {
            format!("`primary` has {key}, which is asked before play, and so is no outcome")
        }
        Some(("closing", _)) if plan.arrangement.kind_count() == 1 => {
            format!(
                "`primary` has {key}, which is asked once at the end, and so needs [between] to be tested"
            )
        }
        _ => format!(
            "`primary` names an {}",
            unknown("measure", key, metrics.iter().map(|metric| &*metric.key))
        ),
    })
}

/// Gives the primary outcomes among these grids their corrected tests. A covariate's own effects are no part of the family.
pub(super) fn correct<'a, 'g: 'a>(grids: impl IntoIterator<Item = &'a mut Grid<'g>>) {
    let mut grids: Vec<&mut Grid> = grids.into_iter().filter(|grid| grid.metric.primary.is_some()).collect();
    let own_effects = |grid: &&mut Grid| {
        let mut effects = leading::tests(grid);
        effects.retain(|effect| effect.factors.iter().all(|&factor| factor < grid.role.factors.len()));
        effects
    };
    let mut effects: Vec<_> = grids.iter().map(own_effects).collect();
    let tests: Vec<_> = effects.iter_mut().flatten().filter_map(|effect| effect.test.as_mut().ok()).collect();
    let corrected = stats::holm(&tests.iter().map(|test| test.p).collect::<Vec<_>>());
    for (test, p_holm) in tests.into_iter().zip(corrected) {
        test.p_holm = Some(p_holm);
    }
    for (grid, effects) in grids.iter_mut().zip(effects) {
        grid.corrected = Some(effects);
    }
}

/// Those of a role's grids that are primary, in the plan's order.
pub(super) fn among<'a, 'g>(grids: &'a [Grid<'g>]) -> Vec<&'a Grid<'g>> {
    let mut primary: Vec<&Grid> = grids.iter().filter(|grid| grid.metric.primary.is_some()).collect();
    primary.sort_by_key(|grid| grid.metric.primary);
    primary
}
