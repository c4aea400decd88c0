//! `snapback power`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use snapback_study::plan::Overrides;
use snapback_study::report::pilot::{self, Contrast};
use snapback_study::stats::power::{LARGEST_SAMPLE, TrueEffect};

use super::say;

/// The study sizes that a pilot's table has, as multiples of its least one.
const MULTIPLES: [u32; 6] = [1, 2, 3, 4, 6, 10];
const LEAST_SIZE_SHOWN: u32 = 8;

/// Says how many sessions a study needs, from an effect size or from a pilot's data
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("effect").required(true))]
pub struct Args {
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

pub fn run(args: Args) -> Result<()> {
    let plan = super::load_plan(&args.plan, &Overrides::default())?;
    ensure!(
        args.power > args.alpha,
        "--power must be above --alpha, which is the power with no effect at all"
    );
    if let Some((folder, measure)) = args.pilot.as_ref().zip(args.measure.as_deref()) {
        return from_pilot(&args, folder, measure, plan.rows());
    }
    let (effect, groups) = match (args.dz, args.d) {
        (Some(dz), _) => (TrueEffect::Paired(dz), 1),
        (None, d) => (TrueEffect::BetweenGroups(d.context("give --dz, --d or --pilot")?), 2),
    };
    ensure!(
        groups > 1 || plan.conditions.len() > 1,
        "this plan has one condition, so no paired contrast; use --d"
    );
    let least = effect.least_sample(args.power, args.alpha);
    let least = least.with_context(|| format!("an effect so small needs over {LARGEST_SAMPLE} sessions"))?;
    let whole = least.next_multiple_of(plan.rows());
    say(format!("sessions: {}", groups * least));
    say(format!("balanced: {}", groups * whole));
    let each = if groups > 1 { " in each of two groups" } else { "" };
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

fn from_pilot(args: &Args, folder: &Path, measure: &str, rows: u32) -> Result<()> {
    let sizes = MULTIPLES.map(|times| times * LEAST_SIZE_SHOWN.next_multiple_of(rows));
    for sample in pilot::effects(&[folder.into()], measure)? {
        say(format!("{measure} in {}", sample.name));
        if sample.bots {
            say(
                "BOT DATA: bots are a model of players, and no evidence about people or how many a study needs.",
            );
        }
        let headings = sizes.map(|size| format!("{size:>6}")).concat();
        say(format!("{:>37}  power with this many sessions", ""));
        say(format!("   n     dz      95% interval  needed{headings}  contrast"));
        for Contrast { name, sessions, size } in sample.contrasts {
            let effect = TrueEffect::Paired(size.dz);
            let needed =
                effect.least_sample(args.power, args.alpha).map_or("-".into(), |least| least.to_string());
            let powers = sizes.map(|size| format!("{:>6.2}", effect.power(size, args.alpha))).concat();
            let interval = format!("{:.2} to {:.2}", size.interval.low, size.interval.high);
            say(format!("{sessions:>4} {:>6.2} {interval:>17} {needed:>7}{powers}  {name}", size.dz));
        }
        say("");
    }
    say(
        "A pilot's dz is uncertain, and the largest of many is too large. Plan with --dz for the least effect that matters.",
    );
    Ok(())
}
