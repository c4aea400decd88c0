//! `snapback demo`: a whole study in about a minute, from the plan to the report.

use std::net::{Ipv4Addr, UdpSocket};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::serving::{Conclusion, Opening, Service, StudyFolder};
use anyhow::{Context, Result, anyhow, bail};
use snapback_analysis::report;
use snapback_game::Start;
use snapback_records::{Index, Reader, SeatRecord, session_path};
use snapback_study::plan::Overrides;

use super::{assignment, interrupted, load_plan, log, say};

/// Runs a study of about a minute, and shows its results
#[derive(clap::Args)]
pub(super) struct Args {
    /// The folder for the session, and for its export and report
    #[arg(long, value_name = "DIR", default_value = "snapback-demo")]
    out: PathBuf,
    /// Lets two bots play, even if there is a display
    #[arg(long)]
    headless: bool,
    /// Overrides a setting in every round
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
}

/// Plays the session, and returns its file.
fn play(args: &Args, window: bool) -> Result<PathBuf> {
    let plan = Arc::new(load_plan("demo", &Overrides { set: args.set.clone(), ..Overrides::default() })?);
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).context("cannot open a loopback socket")?;
    let bots = if window { plan.players - 1 } else { plan.players };
    let opening = Opening { bots, ..Opening::default() };
    let opened =
        StudyFolder::open(Index::of_folder(&args.out)?, &plan, opening, Box::new(rand::random), &log)?;
    let mut service = Service::start(opened, socket)?;
    let start = Start::Join {
        server: service.host.address()?,
        code: Some(service.folder.code.clone()),
        participant: None,
        markers: None,
    };
    let path = session_path(&args.out, &service.name_of(0))?;
    let interrupted = interrupted()?;
    let closed = AtomicBool::new(false);
    // The window must have the main thread.
    let (outcome, shown) = std::thread::scope(|scope| {
        let serving = scope.spawn(|| {
            let outcome = service.run(None, &log, &|| interrupted() || closed.load(Ordering::Relaxed));
            if window && interrupted() {
                log(&format!("stopped; all that was played is kept in {}", args.out.display()));
                std::process::exit(1);
            }
            outcome
        });
        let shown = if window { super::menu::open(start) } else { Ok(()) };
        closed.store(window, Ordering::Relaxed);
        (serving.join(), shown)
    });
    match (outcome.map_err(|_| anyhow!("the server stopped"))?, shown) {
        (Conclusion::Failed(failures), _) => bail!("the session could not be stored: {}", failures[0].1),
        (Conclusion::Unused, Err(error)) => Err(error.context("add --headless to let two bots play")),
        (Conclusion::Unused, Ok(())) => bail!("stopped before anyone joined, so nothing was kept"),
        (Conclusion::Finished | Conclusion::Stopped, _) => Ok(path),
    }
}

fn print_rounds(path: &Path) -> Result<()> {
    type Cell = fn(&SeatRecord) -> Option<f64>;
    const COLUMNS: [(&str, Cell); 7] = [
        ("latency_ms", |seat| Some(seat.settings.latency_ms.into())),
        ("rtt_ms_p50", |seat| seat.measures.rtt_ms_p50),
        ("response_ms_p50", |seat| seat.measures.response_ms_p50),
        ("fixups", |seat| seat.measures.fixups),
        ("phantom_hits", |seat| seat.measures.phantom_hits),
        ("deaths", |seat| seat.measures.deaths),
        ("kills", |seat| seat.measures.kills),
    ];
    let session = Reader::open(path)?;
    say(format!(
        "round  seat  player  outcome      prediction  {}",
        COLUMNS.map(|(name, _)| name).join("  ")
    ));
    for attempt in &session.attempts {
        for (number, seat) in (1..).zip(&attempt.seats) {
            let kind = session.participant(&seat.participant).map_or("", |known| known.person.kind.name());
            let cells = COLUMNS.map(|(name, cell)| {
                let value =
                    cell(seat).map_or(String::new(), |value| ((value * 10.0).round() / 10.0).to_string());
                format!("{value:>0$}", name.len())
            });
            let round = attempt.round;
            let outcome = attempt.outcome.name();
            let prediction = seat.settings.prediction.to_string();
            say(format!(
                "{round:>5}  {number:>4}  {kind:<6}  {outcome:<11}  {prediction:<10}  {}",
                cells.join("  ")
            ));
        }
    }
    Ok(())
}

pub(super) fn run(args: Args) -> Result<()> {
    let window = !args.headless && snapback_game::display_available();
    log(if window { "you play beside a bot" } else { "two bots play, in real time, over loopback UDP" });
    let path = play(&args, window)?;
    print_rounds(&path)?;
    say(format!("\ndata:   {}", path.display()));
    let session = [path];
    let tables = args.out.join("export");
    snapback_analysis::export::export(&session, &tables, &Default::default())?;
    say(format!("tables: {}", tables.display()));
    let page = report::write(&session, &args.out.join("report"), &report::Options::default())?.page;
    say(format!("report: {}", page.display()));
    Ok(())
}
