//! `snapback play`.

use anyhow::{Error, Result, bail};
use snapback_game::{Company, Launcher, LocalGame, Start};
use snapback_shared::settings::Settings;
use snapback_shared::technique::NO_TECHNIQUE;
use snapback_study::plan::{Condition, Overrides, Plan};

use super::{assignment, load_plan, log};
use crate::local_games::LocalGames;

/// Plays under any settings, which can also be changed while playing; a bot joins a duel, lockstep and rollback
#[derive(clap::Args)]
pub(super) struct Args {
    /// A plan whose content to load, and one of whose conditions to start from, in its first seat
    plan: Option<String>,
    /// That condition, as `check` numbers them [default: the first that has a technique, or else the first]
    #[arg(long, value_name = "N", requires = "plan")]
    condition: Option<usize>,
    /// A setting, as in latency_ms=200
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
}

fn chosen(plan: &Plan, number: Option<usize>) -> Result<&Condition> {
    let with_technique = plan.conditions.iter().position(|seats| seats[0].technique != NO_TECHNIQUE);
    let number = number.unwrap_or(with_technique.unwrap_or(0) + 1);
    let Some(condition) = plan.conditions.get(number.wrapping_sub(1)) else {
        bail!("there is no condition {number}: the plan has {}", plan.conditions.len());
    };
    log(&format!("playing condition {number} of {}; nothing is recorded", plan.name));
    Ok(condition)
}

pub(super) fn run(args: Args) -> Result<()> {
    let (local, round) = match &args.plan {
        Some(file) => {
            let plan = load_plan(file, &Overrides { set: args.set, ..Overrides::default() })?;
            let condition = chosen(&plan, args.condition)?;
            (LocalGames::of_plan(&plan, condition.get(1).cloned()), condition[0].as_written())
        }
        None => (LocalGames::new()?, args.set),
    };
    let company = Company::needed_for(&Settings::from_pairs(&round).map_err(Error::msg)?, &local.content());
    let game = LocalGame { rounds: vec![round], company, playground: true, content: None };
    // A wrong setting is named even where there is no display.
    local.plan(&game).map_err(Error::msg)?;
    Ok(snapback_game::run(None, Start::Play(game), local)?)
}
