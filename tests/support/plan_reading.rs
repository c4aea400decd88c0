//! Reads plans with the built-in content.

use snapback::builtin;
use snapback_shared::document::Problem;
use snapback_study::plan::{Overrides, Plan};

/// A plan from its text, as if that were in `plan.toml`.
pub fn parse(text: &str) -> Result<Plan, Problem> {
    parse_with(text, &Overrides::default())
}

pub fn parse_with(text: &str, overrides: &Overrides) -> Result<Plan, Problem> {
    Plan::parse("plan.toml", text, None, builtin::sources(), overrides)
}

/// A built-in plan by its name, or any other by its path.
pub fn load(plan: &str) -> Result<Plan, Problem> {
    Plan::load(plan, builtin::sources(), &Overrides::default())
}
