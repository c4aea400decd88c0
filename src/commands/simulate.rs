//! `snapback simulate`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, anyhow, bail};
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;
use snapback_lab::mock_effect::MockEffect;
use snapback_lab::simulation::Simulation;
use snapback_shared::time::{Micros, SECOND};
use snapback_study::plan::Overrides;

use super::{Share, assignment, interrupted, load_plan, log, say, share};

/// Plays whole sessions with bots, in virtual time
#[derive(clap::Args)]
pub(super) struct Args {
    /// A plan file, or the name of a built-in plan such as `classic`
    plan: String,
    /// The study's folder; sessions that it already has are not played again
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Sessions in the whole study
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=1_000_000))]
    sessions: u32,
    /// Replaces the plan's seed
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Sessions played at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Plays only the Ith of N parts of the study, counting from 1
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = share)]
    shard: Share,
    /// Seats, in place of the plan's
    #[arg(long, value_name = "N")]
    players: Option<usize>,
    /// Keeps a replay of each round
    #[arg(long)]
    replays: bool,
    /// Makes up an answer to every question, to rehearse an analysis; they are marked, and never pooled with others
    #[arg(long)]
    mock_answers: bool,
    /// With --mock-answers, in a threshold task: answers are right 79% of the time at this difference from the reference
    /// [default: a quarter of the largest that the plan names]
    #[arg(long, value_name = "N", requires = "mock_answers", value_parser = positive)]
    mock_threshold: Option<f64>,
    /// Made-up answers to ID rise by D standard deviations, evenly, from the factor's first level to its last; it implies --mock-answers
    #[arg(long, value_name = "ID:FACTOR=D")]
    mock_effect: Vec<String>,
    /// Overrides a setting in every round
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
}

fn positive(text: &str) -> Result<f64, String> {
    snapback_shared::document::number(text, 0.001..=1e6)
}

pub(super) fn run(mut args: Args) -> Result<()> {
    args.mock_answers |= !args.mock_effect.is_empty();
    let overrides =
        Overrides { players: args.players, seed: args.seed, set: args.set, ..Overrides::default() };
    let plan = load_plan(&args.plan, &overrides)?;
    if plan.threshold.is_none() && args.mock_threshold.is_some() {
        bail!("--mock-threshold is for a plan with [threshold], and the plan {} has none", plan.name);
    } else if plan.threshold.is_some() && !args.mock_effect.is_empty() {
        bail!("--mock-effect is for ratings of rounds; a plan with [threshold] takes --mock-threshold");
    } else if plan.threshold.is_some() && !args.mock_answers {
        log(
            "note: bots judge nothing, so they play only each track's first trial; add --mock-answers for whole tracks",
        );
    } else if args.mock_answers && plan.threshold.is_none() && plan.flow.questions().next().is_none() {
        bail!("--mock-answers has nothing to answer: the plan {} has no questions", plan.name);
    }
    let effect = |text: &String| {
        MockEffect::read(text, &plan).map_err(|cause| anyhow!("--mock-effect {text}: {cause}"))
    };
    let effects = args.mock_effect.iter().map(effect).collect::<Result<_>>()?;
    let mut simulation = Simulation::new(plan, args.replays).with_mock_effects(effects);
    let folder = &args.out;
    let started = Instant::now();
    if args.mock_answers {
        simulation = simulation.with_mock_answers(args.mock_threshold);
    }
    let (first, shards) = args.shard;
    let shard = (first..=args.sessions).step_by(shards as usize);
    let all = shard.clone().count();
    let missing = simulation.missing(folder, shard)?;

    let rounds = simulation.header(1).rounds() as u64;
    let style = ProgressStyle::with_template("{bar:40} {pos}/{len} rounds, {eta} left")?;
    let bar = ProgressBar::new(missing.len() as u64 * rounds).with_style(style);
    let stop = interrupted()?;
    let play = |index: u32| {
        let took = if stop() { None } else { simulation.run(folder, index, &stop, &|| bar.inc(1))? };
        if bar.is_hidden() && took.is_some() {
            log(&format!("session {index} of {} is done", args.sessions));
        }
        anyhow::Ok(took.unwrap_or(0))
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(args.jobs.unwrap_or(0).into()).build()?;
    let simulated =
        pool.install(|| missing.iter().copied().par_bridge().map(play).collect::<Result<Vec<Micros>>>());
    bar.finish_and_clear();
    let played: Vec<Micros> = simulated?.into_iter().filter(|&took| took > 0).collect();
    let wall_s = started.elapsed().as_secs_f64();
    let simulated_s = played.iter().sum::<Micros>() as f64 / SECOND as f64;
    if stop() {
        bail!("stopped; the finished sessions are kept, and the same command goes on from there");
    }
    say(format!(
        "{all} {} in {}: {} played now, {} there already{}",
        if all == 1 { "session of bots is" } else { "sessions of bots are" },
        folder.display(),
        played.len(),
        all - played.len(),
        if args.mock_answers { ". Their answers are made up" } else { "" }
    ));
    if !played.is_empty() {
        log(&format!(
            "{simulated_s:.0} s simulated in {wall_s:.1} s: {:.0} times real time",
            simulated_s / wall_s
        ));
    }
    Ok(())
}
