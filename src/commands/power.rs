//! `snapback power`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use snapback_analysis::report::pilot::{self, Contrast};
use snapback_analysis::stats::power::{LARGEST_SAMPLE, TrueEffect};
use snapback_study::plan::Overrides;

use super::say;

/// The study sizes that a pilot's table has, as multiples of its least one.
const MULTIPLES: [u32; 6] = [1, 2, 3, 4, 6, 10];
const LEAST_SIZE_SHOWN: u32 = 8;

/// Says how many sessions a study needs, from an effect size or from a pilot's data
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("effect").required(true))]
pub(super) struct Args {
    /// A plan's file, or a built-in plan's name
    plan: String,
    /// The effect between two conditions that every session plays: their mean difference over its SD across sessions
    #[arg(long, value_name = "X", group = "effect", value_parser = size, allow_negative_numbers = true)]
    dz: Option<f64>,
    /// The effect between two groups of sessions: the difference of their means over the SD within a group
    #[arg(long, value_name = "X", group = "effect", value_parser = size, allow_negative_numbers = true)]
    d: Option<f64>,
    /// Takes the effects from the sessions in this folder, pilots included
    #[arg(long, value_name = "DIR", group = "effect", requires = "measure")]
    pilot: Option<PathBuf>,
    /// With --pilot, the measure as the report's tables name it, such as deaths_per_min or q_fun
    #[arg(long, value_name = "NAME", conflicts_with_all = ["dz", "d"])]
    measure: Option<String>,
    /// With --pilot, a list of what to leave out, as for `report`
    #[arg(long, value_name = "FILE", conflicts_with_all = ["dz", "d"])]
    exclude: Option<PathBuf>,
    /// The chance of finding the effect
    #[arg(long, value_name = "P", default_value_t = 0.8, value_parser = chance)]
    power: f64,
    /// The level of the two-sided test; divide it by the number of contrasts that you will correct for
    #[arg(long, value_name = "P", default_value_t = 0.05, value_parser = chance)]
    alpha: f64,
}

fn size(text: &str) -> Result<f64, &'static str> {
    let size = text.parse::<f64>().ok().filter(|size| size.is_finite() && *size != 0.0);
    size.ok_or("give a number of standard deviations other than 0, as in 0.5")
}

fn chance(text: &str) -> Result<f64, &'static str> {
    let chance = text.parse().ok().filter(|chance| (1e-6..=1.0 - 1e-6).contains(chance));
    chance.ok_or("give a chance from 0.000001 to 0.999999, as in 0.8 or 0.05")
}

pub(super) fn run(args: Args) -> Result<()> {
    let plan = super::load_plan(&args.plan, &Overrides::default())?;
    ensure!(
        args.power > args.alpha,
        "--power must be above --alpha, which is the power with no effect at all"
    );
    let planned_groups = plan.arrangement.group_count() as u32;
    if let Some((folder, measure)) = args.pilot.as_ref().zip(args.measure.as_deref()) {
        return from_pilot(&args, folder, measure, plan.rows(), planned_groups);
    }
    let effect = match (args.dz, args.d) {
        (Some(dz), _) => TrueEffect::Paired(dz),
        (None, d) => TrueEffect::BetweenGroups(d.context("give --dz, --d or --pilot")?),
    };
    // A paired contrast uses all of a study's sessions, and any other two of its groups.
    let paired = args.dz.is_some();
    let groups = if paired { 1 } else { planned_groups.max(2) };
    ensure!(
        !paired || plan.conditions.len() > planned_groups as usize,
        "a session of this plan has one condition, so no paired contrast; use --d"
    );
    let least = effect.least_sample(args.power, args.alpha);
    let least = least.with_context(|| format!("an effect so small needs over {LARGEST_SAMPLE} sessions"))?;
    let multiple = if paired { plan.rows() * planned_groups } else { plan.rows() };
    let whole = least.next_multiple_of(multiple);
    say(format!("sessions: {}", groups * least));
    say(format!("balanced: {}", groups * whole));
    let each = if !paired {
        format!(" in each of {groups} groups")
    } else if planned_groups == 1 {
        String::new()
    } else {
        format!(" across {planned_groups} groups")
    };
    let squares =
        if plan.rows() > 1 { format!(", in squares of {} rows,", plan.rows()) } else { String::new() };
    say(format!(
        "{whole} complete sessions{each}{squares} have a power of {:.3} at alpha {}, and take {} players.",
        effect.power(whole, args.alpha),
        args.alpha,
        (groups * whole) as usize * plan.players,
    ));
    Ok(())
}

fn from_pilot(args: &Args, folder: &Path, measure: &str, rows: u32, planned_groups: u32) -> Result<()> {
    let least_size = LEAST_SIZE_SHOWN.max(2 * planned_groups).next_multiple_of(rows * planned_groups);
    let sizes = MULTIPLES.map(|times| times * least_size);
    for sample in pilot::effects(&[folder.into()], measure, args.exclude.clone())? {
        say(format!("{measure} in {}", sample.name));
        if sample.bots {
            say(
                "BOT DATA: bots are a model of players, and no evidence about people or how many a study needs.",
            );
        }
        if sample.mock {
            say("MADE-UP ANSWERS: any effect on an answer is chance.");
        }
        let headings = sizes.map(|size| format!("{size:>6}")).concat();
        say(format!("{:>40}  power with this many sessions", ""));
        say(format!("   n    effect      95% interval  needed{headings}  contrast"));
        for Contrast { name, sessions, between, samples, size } in sample.contrasts {
            let (kind, effect) = if between {
                ("d", TrueEffect::BetweenGroups(size.dz))
            } else {
                ("dz", TrueEffect::Paired(size.dz))
            };
            let needed = effect.least_sample(args.power, args.alpha);
            let needed = needed.map_or("-".into(), |least| (samples * least).to_string());
            let powers = sizes
                .map(|size| format!("{:>6.2}", effect.power((size / samples).max(2), args.alpha)))
                .concat();
            let interval = format!("{:.2} to {:.2}", size.interval.low, size.interval.high);
            say(format!(
                "{sessions:>4} {kind:>2} {:>6.2} {interval:>17} {needed:>7}{powers}  {name}",
                size.dz
            ));
        }
        say("");
    }
    say(
        "A pilot's effect is uncertain, and the largest of many is too large. Plan with --dz or --d for the least effect that matters.",
    );
    Ok(())
}
