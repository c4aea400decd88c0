//! `snapback power`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use snapback_analysis::report::pilot::{self, Contrast};
use snapback_analysis::stats::power::{LARGEST_SAMPLE, TrueEffect};
use snapback_shared::document;
use snapback_study::plan::{Overrides, Plan};

use super::say;

/// The study sizes that a pilot's table has, as multiples of its least one.
const MULTIPLES: [u32; 6] = [1, 2, 3, 4, 6, 10];
const LEAST_SIZE_SHOWN: u32 = 8;

/// Says how many sessions a study needs, from an effect size or from a pilot's data
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("size").required(true))]
pub(super) struct Args {
    /// A plan's file, or a built-in plan's name
    plan: String,
    /// The effect between two conditions that every session plays: their mean difference over its SD across sessions
    #[arg(long, value_name = "X", group = "size", value_parser = size, allow_negative_numbers = true)]
    dz: Option<f64>,
    /// The effect between two groups of sessions: the difference of their means over the SD within a group
    #[arg(long, value_name = "X", group = "size", value_parser = size, allow_negative_numbers = true)]
    d: Option<f64>,
    /// The partial eta squared of the interaction or main effect that --effect names
    #[arg(long, value_name = "X", group = "size", requires = "effect", value_parser = share)]
    eta2: Option<f64>,
    /// With --eta2, the effect as the report's tables name it, such as "latency_ms * prediction"
    #[arg(long, value_name = "NAME", conflicts_with_all = ["dz", "d", "pilot"])]
    effect: Option<String>,
    /// Also says how many people to recruit, if each drops out with this chance
    #[arg(long, value_name = "P", conflicts_with = "pilot", value_parser = percentage)]
    attrition_pct: Option<f64>,
    /// Takes the effects from the sessions in this folder, pilots included
    #[arg(long, value_name = "DIR", group = "size", requires = "measure")]
    pilot: Option<PathBuf>,
    /// With --pilot, the measure as the report's tables name it, such as deaths_per_min or q_fun
    #[arg(long, value_name = "NAME", conflicts_with_all = ["dz", "d", "eta2"])]
    measure: Option<String>,
    #[command(flatten)]
    sample: super::sample::SampleArgs,
    /// With --pilot, analyse all the runs of this agent together, as `report` does
    #[arg(long, value_name = "AGENT", conflicts_with_all = ["dz", "d", "eta2"])]
    unchanged: Vec<String>,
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

fn share(text: &str) -> Result<f64, String> {
    document::number(text, 0.0001..=0.99)
}

fn percentage(text: &str) -> Result<f64, String> {
    match document::number(text.trim_end_matches('%'), 0.0..=90.0)? {
        share if share > 0.0 && share < 1.0 => Err("is in percent: for a fifth, give 20".into()),
        percentage => Ok(percentage),
    }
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
        return from_pilot(&args, folder, measure, &plan);
    }
    let rules = args.sample.rules();
    ensure!(
        rules.exclude.is_none() && !rules.reused_ids,
        "--exclude and --reused-ids say who counts in a --pilot, and there is none"
    );
    // A paired contrast uses all of a study's sessions, and any other two of its groups.
    let (effect, groups) = match (args.dz, args.d, args.eta2.zip(args.effect.as_deref())) {
        (Some(dz), ..) => (TrueEffect::Paired(dz), 1),
        (_, Some(d), _) => (TrueEffect::BetweenGroups(d), planned_groups.max(2)),
        (.., Some((eta2, name))) => {
            let shape = pilot::shape(&plan.design(), name).map_err(anyhow::Error::msg)?;
            (TrueEffect::OfAnova(eta2, shape), shape.groups)
        }
        _ => bail!("give --dz, --d, --eta2 or --pilot"),
    };
    let paired = args.dz.is_some();
    ensure!(
        !paired || plan.conditions.len() > planned_groups as usize,
        "a session of this plan has one condition, so no paired contrast; use --d"
    );
    let least = effect.least_sample(args.power, args.alpha);
    let least = least.with_context(|| format!("an effect so small needs over {LARGEST_SAMPLE} sessions"))?;
    let multiple = plan.rows() * (planned_groups / groups).max(1);
    let whole = least.next_multiple_of(multiple);
    let visits = plan.arrangement.visit_count() as u32;
    say(format!("sessions: {}", groups * least * visits));
    say(format!("balanced: {}", groups * whole * visits));
    if let Some(attrition_pct) = args.attrition_pct {
        // A session is complete only if all of its people stay.
        let complete = (1.0 - attrition_pct / 100.0).powi(plan.players as i32);
        let begun = (f64::from(groups * whole) / complete - 1e-9).ceil();
        say(format!("recruit: {}", begun * plan.players as f64));
    }
    let each = if groups > 1 {
        format!(" in each of {groups} groups")
    } else if planned_groups == 1 {
        String::new()
    } else {
        format!(" across {planned_groups} groups")
    };
    let squares =
        if plan.rows() > 1 { format!(", in squares of {} rows,", plan.rows()) } else { String::new() };
    let each = if visits > 1 { format!("{each} at each of {visits} visits") } else { each };
    say(format!(
        "{whole} complete sessions{each}{squares} have a power of {:.3} at alpha {}, and take {} players.",
        effect.power(whole, args.alpha),
        args.alpha,
        (groups * whole) as usize * plan.players,
    ));
    Ok(())
}

fn from_pilot(args: &Args, folder: &Path, measure: &str, plan: &Plan) -> Result<()> {
    let (rows, planned_groups) = (plan.rows(), plan.arrangement.group_count() as u32);
    // Tests count all the visits of the same people as one, and `serve` counts each.
    let visits = plan.arrangement.visit_count() as u32;
    let least_size = LEAST_SIZE_SHOWN.max(2 * planned_groups).next_multiple_of(rows * planned_groups);
    let sizes = MULTIPLES.map(|times| times * least_size);
    let effects = pilot::effects(&[folder.into()], measure, args.sample.rules(), args.unchanged.clone())?;
    super::tell(&effects.notes);
    for sample in effects.samples {
        say(format!("{measure} in {}", sample.name));
        if sample.bots {
            say(
                "BOT DATA: bots are a model of players, and no evidence about people or how many a study needs.",
            );
        }
        if sample.mock {
            say("MADE-UP ANSWERS: any effect on an answer is chance, or was planted.");
        }
        let headings = sizes.map(|size| format!("{:>6}", size * visits)).concat();
        say(format!("{:>40}  power with this many sessions", ""));
        say(format!("   n    effect      95% interval  needed{headings}  contrast"));
        for Contrast { name, sessions, between, samples, size } in sample.contrasts {
            let (kind, effect) = if between {
                ("d", TrueEffect::BetweenGroups(size.dz))
            } else {
                ("dz", TrueEffect::Paired(size.dz))
            };
            let needed = effect.least_sample(args.power, args.alpha);
            let needed = needed.map_or("-".into(), |least| (samples * least * visits).to_string());
            let powers = sizes
                .map(|size| format!("{:>6.2}", effect.power((size / samples).max(2), args.alpha)))
                .concat();
            let interval = format!("{:.2} to {:.2}", size.interval.low, size.interval.high);
            say(format!(
                "{:>4} {kind:>2} {:>6.2} {interval:>17} {needed:>7}{powers}  {name}",
                sessions * visits as usize,
                size.dz
            ));
        }
        say("");
    }
    if visits > 1 {
        say(format!(
            "Each visit counts as a session here, as it does for `serve`: each person comes to {visits}."
        ));
    }
    say(
        "A pilot's effect is uncertain, and the largest of many is too large. Plan with --dz or --d for the least effect that matters.",
    );
    Ok(())
}
