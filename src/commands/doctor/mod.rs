//! `snapback doctor`.

mod findings;
mod path;
mod timers;

use std::cell::Cell;
use std::rc::Rc;
use std::thread::{JoinHandle, spawn};
use std::time::Duration;

use crate::local_games::LocalGames;
use anyhow::{Error, Result, anyhow, bail};
use findings::{Finding, Grade};
use snapback_game::doctor;
use snapback_shared::client::remote::resolve;

use super::say;

/// How long it all takes. The parts run together, so that each is measured under the load of the others.
const SPAN: Duration = Duration::from_secs(8);

/// Measures this computer for ten seconds, and says whether it is fit for a study
#[derive(clap::Args)]
pub(super) struct Args {
    /// A running server, to measure the path to it. No seat is taken, and no code is needed
    #[arg(value_name = "HOST[:PORT]")]
    server: Option<String>,
    /// Leaves out the window and the sound, for a computer that only serves
    #[arg(long)]
    headless: bool,
}

fn conclude(frames: Option<Finding>, others: Vec<JoinHandle<Finding>>) -> Result<()> {
    let mut findings: Vec<Finding> = frames.into_iter().collect();
    for other in others {
        findings.push(other.join().map_err(|_| anyhow!("an error in Snapback stopped a measurement"))?);
    }
    for finding in &findings {
        say(finding);
    }
    for (part, words) in
        [("frames", "The window and the sound were"), ("path", "With no server named, the network was")]
    {
        if findings.iter().all(|finding| finding.part != part) {
            say(format!("{words} not checked."));
        }
    }
    let worst = findings.iter().map(|finding| finding.grade).max();
    let parts: Vec<_> = findings.iter().filter(|it| Some(it.grade) == worst).map(|it| it.part).collect();
    let parts = parts.join(" and ");
    match worst {
        Some(Grade::Unfit) => bail!("this computer is not fit for a study; see {parts}"),
        Some(Grade::Unknown) => bail!("the check is incomplete; see {parts}, and run it again"),
        Some(Grade::Caution) => say(format!("\nThis computer can run a study, but see {parts}.")),
        _ => say("\nThis computer is fit for a study."),
    }
    Ok(())
}

pub(super) fn run(Args { server, headless }: Args) -> Result<()> {
    let server = server.as_deref().map(resolve).transpose().map_err(Error::msg)?;
    let local = LocalGames::new()?;
    eprintln!("Measuring for ten seconds. Leave the computer alone; a window that opens closes by itself.");
    let mut others = vec![spawn(|| findings::timers(timers::lateness(SPAN)))];
    if !headless {
        others.push(spawn(|| findings::sound(doctor::sound_buffers(SPAN))));
    }
    if let Some(server) = server {
        others.push(spawn(move || findings::path(server, path::measure(server, SPAN))));
    }
    if headless {
        return conclude(None, others);
    }
    let others = Rc::new(Cell::new(others));
    let outcome = Rc::new(Cell::new(Ok(())));
    let pending = others.clone();
    let told = outcome.clone();
    let shown = doctor::frames(local, SPAN, move |gaps| {
        let concluded = conclude(Some(findings::frames(gaps)), pending.take());
        if cfg!(target_os = "macos")
            && let Err(cause) = &concluded
        {
            eprintln!("snapback: {cause}");
            std::process::exit(1);
        }
        told.set(concluded);
    });
    match shown {
        Ok(()) => outcome.replace(Ok(())),
        Err(cause) => conclude(Some(findings::no_window(&cause)), others.take()),
    }
}
