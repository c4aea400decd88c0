//! `snapback serve`.

mod ports;
mod printer;
mod web;

use std::net::{SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::serving::{Conclusion, Opening, Service, StudyFolder, addresses};
use anyhow::{Context, Result, bail};
use ports::{Addresses, console_address, listen_address, open_ports, public_address, web_address};
use printer::Printer;
use snapback_records::{Index, session_path, unfinished_session};
use snapback_server::{Console, Pairing, Series, Tally};
use snapback_shared::document;
use snapback_shared::protocol::greeting::MAX_NAME_CHARS;
use snapback_shared::time::{Micros, SECOND};
use snapback_study::counted::counted;
use snapback_study::plan::{Overrides, Plan};

use super::{Share, assignment, interrupted, load_plan_to_serve, share, tell};

/// The open files that a server asks the system for. Each session, bot and web connection has some.
const OPEN_FILES: u64 = 65_536;
/// Any less, and a game could not find its way back to a server that was started again.
const LEAST_PATIENCE_S: f64 = 5.0;

/// Runs one session of a plan, or many at one address, with no window
#[derive(clap::Args)]
pub(super) struct Args {
    /// A plan file, or the name of a built-in plan such as `classic`
    plan: String,
    /// The study's folder, which gets one file for each session
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The UDP address to listen on: IP:PORT, an IP or a port
    #[arg(long, value_name = "ADDR", default_value = "0.0.0.0", value_parser = listen_address)]
    listen: SocketAddr,
    /// The join code [default: random]
    #[arg(long, value_parser = code)]
    code: Option<String>,
    /// The session's name; the same name again resumes that session [default: the date and time]
    #[arg(long, value_name = "NAME")]
    session: Option<String>,
    /// Runs until N sessions are complete, with one code, and pairs people as they arrive; --session is then the start of their names
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=9999))]
    sessions: Option<u16>,
    /// Begins at most this many sessions for that [default: twice --sessions]
    #[arg(long, value_name = "N", requires = "sessions", value_parser = clap::value_parser!(u16).range(1..=19_998))]
    max_sessions: Option<u16>,
    /// Exits after the last session, though --web or --console would keep it up
    #[arg(long)]
    exit_when_done: bool,
    /// Sends someone away as unpaired who has waited this long [default: 900]
    #[arg(long, value_name = "S", requires = "sessions", value_parser = patience)]
    unpaired_after_s: Option<Micros>,
    /// Gives bots for partners to someone who has waited this long [default: never]
    #[arg(long, value_name = "S", requires = "sessions", value_parser = seconds)]
    bot_after_s: Option<Micros>,
    /// Ends a session early when someone has been away this long, and lets the others finish [default: 120]
    #[arg(long, value_name = "S", requires = "sessions", value_parser = patience)]
    release_after_s: Option<Micros>,
    /// Seats, in place of the plan's
    #[arg(long, value_name = "N")]
    players: Option<usize>,
    /// Fills this many of the seats with bots, the last ones first
    #[arg(long, value_name = "N", default_value_t = 0)]
    bots: usize,
    /// A rehearsal: it takes no row of the order, and is never analysed
    #[arg(long)]
    pilot: bool,
    /// This is lab I of N that run in parallel, each of which starts at other rows of the order
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = share)]
    station: Share,
    /// Serves the experimenter's web console; a port alone, or no value, is for this computer only
    #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = "127.0.0.1", value_parser = console_address)]
    console: Option<SocketAddr>,
    /// Also serves the game to browsers, at this TCP address: IP:PORT, an IP or a port [default: 0.0.0.0:7362]
    #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = "0.0.0.0", value_parser = web_address)]
    web: Option<SocketAddr>,
    /// Where others reach the UDP port of a server behind NAT: an IP or a name, and :PORT if that differs
    #[arg(long, value_name = "ADDR", value_parser = public_address)]
    public_address: Option<SocketAddr>,
    /// Overrides a setting in every round
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
}

fn seconds_from(least: f64, text: &str) -> Result<Micros, String> {
    document::number(text, least..=86_400.0).map(|seconds| (seconds * SECOND as f64) as Micros)
}

fn seconds(text: &str) -> Result<Micros, String> {
    seconds_from(0.0, text)
}

fn patience(text: &str) -> Result<Micros, String> {
    seconds_from(LEAST_PATIENCE_S, text)
}

fn code(text: &str) -> Result<String, String> {
    let fit = (1..=MAX_NAME_CHARS).contains(&text.chars().count())
        && !text.contains(|c: char| c.is_whitespace() || c.is_control());
    fit.then(|| text.into()).ok_or(format!("a join code is 1 to {MAX_NAME_CHARS} characters, with no spaces"))
}

fn open_console(listener: TcpListener, service: &Service, printer: &Printer) -> Result<Console> {
    let address = addresses::reachable(listener.local_addr()?);
    let series = service.folder.prefix().map(|_| Series {
        host: service.host.clone(),
        folder: service.folder.path().into(),
        finished: service.folder.finished(),
        pilot: service.folder.is_pilot(),
    });
    let console = Console::start(listener, series).context("cannot start the console")?;
    service.open_to(&console);
    printer.say(format!("console: http://{address}/?token={}", console.token()));
    Ok(console)
}

fn invitation(udp: Addresses, code: &str) -> String {
    let address = udp.public.unwrap_or(addresses::reachable(udp.bound));
    format!("address: {address}\ncode: {code}\njoin with: snapback join {address} --code {code}")
}

/// How far a series came.
fn outcome(tally: Tally, pairing: Pairing) -> String {
    let count = format!(
        "complete: {} of {}, from {} begun",
        tally.complete,
        counted(pairing.sessions, "session"),
        tally.begun
    );
    if tally.complete >= pairing.sessions {
        count
    } else if tally.begun >= pairing.max_sessions {
        format!("{count}; to go on, raise --max-sessions")
    } else {
        format!("{count}; to go on, run the same command")
    }
}

/// Where the data is or, if it did not finish, how to go on. `name` is the session's, unless it is a series.
fn conclude(conclusion: Conclusion, folder: &Path, name: Option<&str>) -> Result<PathBuf> {
    let again = match name {
        Some(name) => format!("run the same command with --session {name}"),
        None => "run the same command".into(),
    };
    match conclusion {
        Conclusion::Finished => Ok(name.map_or(Ok(folder.into()), |name| session_path(folder, name))?),
        Conclusion::Unused => bail!("stopped before anyone joined, so nothing was kept"),
        Conclusion::Stopped => bail!("stopped; all that was played is kept. To go on, {again}"),
        Conclusion::Failed(failures) => {
            let causes: Vec<String> =
                failures.iter().map(|(name, cause)| format!("session {name}: {cause}")).collect();
            bail!(
                "stopped without storing the latest results of {}. To go on from what is stored, {again}",
                causes.join("; ")
            )
        }
    }
}

fn consent_note(plan: &Plan) -> Option<String> {
    match &plan.flow.consent {
        None => Some("the plan has no consent text, so participants are not asked for their consent".into()),
        Some(text) => text.contains("SAMPLE TEXT").then(|| {
            "participants will read the sample consent text; `snapback init` gives a plan with one to replace".into()
        }),
    }
}

impl Args {
    fn pairing(&self) -> Result<Option<Pairing>> {
        let Some(usual) = self.sessions.map(|sessions| Pairing::of(sessions.into())) else { return Ok(None) };
        let max_sessions = self.max_sessions.map_or(usual.max_sessions, usize::from);
        if max_sessions < usual.sessions {
            bail!(
                "--max-sessions {max_sessions} is fewer than --sessions {}, so the series could never be complete",
                usual.sessions
            );
        }
        Ok(Some(Pairing {
            max_sessions,
            bot_after: self.bot_after_s,
            unpaired_after: self.unpaired_after_s.unwrap_or(usual.unpaired_after),
            patience: self.release_after_s.unwrap_or(usual.patience),
            ..usual
        }))
    }

    /// Whether anyone may still want something of the server after its last session: their code, or the figures.
    fn stays_up(&self) -> bool {
        !self.exit_when_done && (self.web.is_some() || self.sessions.is_some() && self.console.is_some())
    }

    fn plan(&self, index: &Index) -> Result<Plan> {
        let resumed = self.session.as_ref().and_then(|name| unfinished_session(&self.out, name));
        let stored_traces =
            resumed.as_ref().and_then(|session| session.all_traces().ok()).unwrap_or_default();
        let stored_text = resumed.map(|session| (session.plan_name, session.plan_text));
        let overrides = Overrides {
            players: self.players,
            seed: None,
            set: self.set.clone(),
            stored_traces,
            stored_text,
        };
        let plan = load_plan_to_serve(&self.plan, &overrides, index)?;
        if self.bots > plan.players {
            bail!("--bots {} is more than the plan's {} seats", self.bots, plan.players);
        } else if self.sessions.is_some() && self.bots == plan.players {
            bail!(
                "--bots {} leaves no seat for anyone who arrives; for sessions of bots alone, use `simulate`",
                self.bots
            );
        }
        if !self.pilot && self.bots < plan.players {
            tell(consent_note(&plan).as_slice());
        }
        Ok(plan)
    }
}

pub(super) fn run(args: Args) -> Result<()> {
    if args.web.is_some() {
        web::require()?;
    }
    let series = args.pairing()?;
    let index = Index::of_folder(&args.out)?;
    let plan = Arc::new(args.plan(&index)?);
    let open_files = rlimit::increase_nofile_limit(OPEN_FILES).unwrap_or(OPEN_FILES);
    // Ports first, so that one in use leaves no session behind.
    let (socket, ports) = open_ports(&args)?;
    let stop = interrupted()?;
    let printer = Printer::start()?;
    let log = |line: &str| printer.log(line);
    let Args { pilot, station, bots, .. } = args;
    let opening =
        Opening { name: args.session.clone(), code: args.code.clone(), pilot, station, bots, series };
    let opened = StudyFolder::open(index, &plan, opening, Box::new(rand::random), &log)?;
    if let Some(pairing) =
        series.filter(|pairing| opened.host.over() && opened.host.tally().complete >= pairing.sessions)
    {
        printer.say(format!(
            "all {} session(s) are finished already; for more, raise --sessions",
            pairing.sessions
        ));
        if !args.stays_up() {
            return Ok(());
        }
    }
    let mut service = Service::start(opened, socket)?;
    let name = series.is_none().then(|| service.name_of(0));
    if let Some(name) = &name {
        printer.say(format!("session: {name}"));
    } else if let Some((prefix, pairing)) = service.folder.prefix().zip(series) {
        printer.say(format!("sessions: {prefix}-001 and on, until {} are complete", pairing.sessions));
    }
    printer.say(invitation(ports.udp, &service.folder.code));
    let _web = ports.web.map(|it| web::open(it, &service, ports.udp, open_files, &printer)).transpose()?;
    let console = ports.console.map(|listener| open_console(listener, &service, &printer)).transpose()?;
    let conclusion = service.run(console.as_ref(), &log, &stop);
    let data = conclude(conclusion, &args.out, name.as_deref())?;
    if let Some(pairing) = series {
        printer.say(outcome(service.host.with(|host, _| host.tally()), pairing));
    }
    printer.say(format!("data: {}", data.display()));
    if args.stays_up() {
        log(
            "the last session is over. The server stays up, so that people can see their last page again; stop it with Ctrl-C",
        );
        service.stay_up(&log, &stop);
    }
    Ok(())
}
