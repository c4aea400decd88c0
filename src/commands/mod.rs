//! The command line. Each command is a file with its arguments and its `run`.

mod abandon;
mod bot;
mod check;
mod completions;
mod demo;
mod doctor;
mod export;
mod init;
mod join;
mod learn;
mod menu;
mod play;
mod power;
mod replay;
mod report;
mod roster;
mod sample;
mod schema;
mod serve;
mod settings;
mod signals;
mod simulate;
mod tutorial;
mod withdraw;
mod words;

use std::ffi::OsString;
use std::io::Write;

use anyhow::Result;
use clap::{Parser, Subcommand};
pub(crate) use signals::interrupted;
use snapback_lab::tryout::try_techniques;
use snapback_records::{Index, Listing};
use snapback_shared::document::Problem;
use snapback_study::plan::{LOUD, Overrides, Plan};

/// A co-op platformer shooter that is also a laboratory for network latency.
#[derive(Parser)]
#[command(name = "snapback", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Args),
    Tutorial(tutorial::Args),
    Play(play::Args),
    Init(init::Args),
    Check(check::Args),
    Settings(settings::Args),
    Schema(schema::Args),
    Words(words::Args),
    Power(power::Args),
    Doctor(doctor::Args),
    Serve(serve::Args),
    Join(join::Args),
    Bot(bot::Args),
    Simulate(simulate::Args),
    Export(export::Args),
    Report(report::Args),
    Roster(roster::Args),
    Replay(replay::Args),
    Learn(learn::Args),
    Withdraw(withdraw::Args),
    Abandon(abandon::Args),
    Completions(completions::Args),
}

/// Runs a command line, whose first word is the program's name, and returns its exit status.
pub fn run(words: impl IntoIterator<Item = OsString>) -> u8 {
    let Err(error) = Cli::parse_from(words).run() else { return 0 };
    eprintln!("snapback: {error:#}");
    1
}

impl Cli {
    fn run(self) -> Result<()> {
        match self.command {
            None => menu::run(),
            Some(Command::Tutorial(args)) => tutorial::run(args),
            Some(Command::Play(args)) => play::run(args),
            Some(Command::Join(args)) => join::run(args),
            Some(Command::Serve(args)) => serve::run(args),
            Some(Command::Bot(args)) => bot::run(args),
            Some(Command::Simulate(args)) => simulate::run(args),
            Some(Command::Replay(args)) => replay::run(args),
            Some(Command::Report(args)) => report::run(args),
            Some(Command::Roster(args)) => roster::run(args),
            Some(Command::Demo(args)) => demo::run(args),
            Some(Command::Doctor(args)) => doctor::run(args),
            Some(Command::Init(args)) => init::run(args),
            Some(Command::Check(args)) => check::run(args),
            Some(Command::Settings(args)) => settings::run(args),
            Some(Command::Schema(args)) => schema::run(args),
            Some(Command::Words(args)) => words::run(args),
            Some(Command::Power(args)) => power::run(args),
            Some(Command::Export(args)) => export::run(args),
            Some(Command::Learn(args)) => learn::run(args),
            Some(Command::Withdraw(args)) => withdraw::run(args),
            Some(Command::Abandon(args)) => abandon::run(args),
            Some(Command::Completions(args)) => completions::run(args),
        }
    }
}

/// Reads the value of a `--set`.
pub(crate) fn assignment(text: &str) -> Result<(String, String), String> {
    let (key, value) = text.split_once('=').ok_or("write it as KEY=VALUE, as in latency_ms=200")?;
    Ok((key.trim().into(), value.trim().into()))
}

/// Prints a result. Unlike `println!`, it does not panic when the reader has gone.
pub(crate) fn say(text: impl std::fmt::Display) {
    drop(writeln!(std::io::stdout(), "{text}"));
}

/// A line of progress, with the time of day in UTC.
pub(crate) fn stamped(line: &str) -> String {
    format!("{} {line}", chrono::Utc::now().format("%H:%M:%SZ"))
}

/// Prints one.
pub(crate) fn log(line: &str) {
    drop(writeln!(std::io::stderr(), "{}", stamped(line)));
}

/// Prints remarks that are no errors.
pub(crate) fn tell(notes: &[String]) {
    for note in notes {
        drop(writeln!(std::io::stderr(), "{}{note}", if note.starts_with(LOUD) { "" } else { "note: " }));
    }
}

/// Which of how many parts, both from 1.
pub(crate) type Share = (u32, u32);

/// Reads `I/N`.
pub(crate) fn share(text: &str) -> Result<Share, String> {
    let numbers =
        text.split_once('/').and_then(|(which, of)| which.trim().parse().ok().zip(of.trim().parse().ok()));
    numbers
        .filter(|&(which, of)| (1..=of).contains(&which))
        .ok_or("write it as I/N with I from 1 to N, as in 2/8".into())
}

/// Reads a plan, on top of the built-in content.
pub fn load_plan(plan: &str, overrides: &Overrides) -> Result<Plan> {
    Ok(announced(checked(plan, Plan::load(plan, crate::builtin::sources(), overrides)?)?))
}

/// The plan that was read from `file`, unless it declares an outcome that its report would lack.
pub(crate) fn checked(file: &str, plan: Plan) -> Result<Plan, Problem> {
    snapback_analysis::report::check_primary(&plan).map_err(|cause| Problem::in_file(file, cause))?;
    Ok(plan)
}

/// The same, to serve it into a folder. A plan with a flaw, or whose technique fails when it is tried, is served only while a session of
/// it there is unfinished.
pub(crate) fn load_plan_to_serve(plan: &str, overrides: &Overrides, index: &Index) -> Result<Plan> {
    let file = plan;
    let plan = checked(file, Plan::load_to_resume(file, crate::builtin::sources(), overrides)?)?;
    if let Some(flaw) = plan.flaw.clone().or_else(|| try_out(file, &plan).err()) {
        let is_unfinished =
            |session: &Listing| session.fingerprint == plan.fingerprint() && !session.finished;
        if !index.sessions().into_iter().any(is_unfinished) {
            return Err(flaw.into());
        }
        tell(&[format!("{LOUD}{flaw}. It is served only to finish what has begun")]);
    }
    Ok(announced(plan))
}

/// Has bots try the techniques of the plan that was read from `file`.
fn try_out(file: &str, plan: &Plan) -> Result<(), Problem> {
    try_techniques(plan)
        .map(|notes| tell(&notes))
        .map_err(|cause| Problem::in_file(file, format!("its technique failed when bots tried it: {cause}")))
}

fn announced(plan: Plan) -> Plan {
    tell(&plan.trace_lines());
    tell_notes(&plan);
    plan
}

/// Prints a plan's notes, and the letters in it that participants could not read.
pub(crate) fn tell_notes(plan: &Plan) {
    tell(&plan.notes);
    tell_undrawable(&serde_json::to_string(&plan.design()).unwrap_or_default());
}

/// Warns of the letters of `text` that the window's font lacks.
pub(crate) fn tell_undrawable(text: &str) {
    let lacking: String = snapback_game::undrawable(text).into_iter().take(20).collect();
    if !lacking.is_empty() {
        tell(&[format!(
            "{LOUD}the game's font lacks letters such as {lacking}; participants would see boxes"
        )]);
    }
}
