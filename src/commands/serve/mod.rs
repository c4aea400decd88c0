//! `snapback serve`.

mod web;

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, UdpSocket};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use snapback::serving::{Conclusion, Opening, Service, StudyFolder, addresses};
use snapback_records::{Index, session_path, stored_traces};
use snapback_server::{Console, Pairing, Series};
use snapback_shared::document;
use snapback_shared::protocol::DEFAULT_PORT;
use snapback_shared::protocol::greeting::MAX_NAME_CHARS;
use snapback_shared::time::{Micros, SECOND};
use snapback_study::plan::{Overrides, Plan};

use super::{Share, assignment, interrupted, load_plan_to_serve, log, say, share, tell};

/// The console's TCP port, unless another is given.
const CONSOLE_PORT: u16 = DEFAULT_PORT + 1;
/// The page's TCP port, unless another is given.
const WEB_PORT: u16 = DEFAULT_PORT + 2;
const USUAL_PATIENCE: Micros = 120 * SECOND;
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
    /// Runs N sessions with one code, and pairs people as they arrive; --session is then the start of their names
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=9999))]
    sessions: Option<u16>,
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

fn listen_address(text: &str) -> Result<SocketAddr, String> {
    addresses::listen_address(text, [0, 0, 0, 0].into(), DEFAULT_PORT)
}

fn console_address(text: &str) -> Result<SocketAddr, String> {
    addresses::listen_address(text, Ipv4Addr::LOCALHOST.into(), CONSOLE_PORT)
}

fn web_address(text: &str) -> Result<SocketAddr, String> {
    addresses::listen_address(text, [0, 0, 0, 0].into(), WEB_PORT)
}

/// Its port is 0 if none is given.
fn public_address(text: &str) -> Result<SocketAddr, String> {
    let read = |text: &str| addresses::listen_address(text, [0, 0, 0, 0].into(), 0).ok();
    let address = read(text).or_else(|| read(&format!("{text}:0")));
    let is_one_computer =
        |address: &SocketAddr| !address.ip().is_unspecified() && !address.ip().is_multicast();
    address
        .filter(is_one_computer)
        .ok_or("write an IP or a name that can be found, as in 203.0.113.7 or 203.0.113.7:7360".into())
}

/// Where the UDP port is.
#[derive(Clone, Copy)]
struct Addresses {
    bound: SocketAddr,
    public: Option<SocketAddr>,
}

/// The ports that a server has opened, besides its socket.
struct Ports {
    udp: Addresses,
    console: Option<TcpListener>,
    web: Option<TcpListener>,
}

fn open_ports(args: &Args) -> Result<(UdpSocket, Ports)> {
    if args.public_address.is_some_and(|public| public.is_ipv4() != args.listen.is_ipv4()) {
        bail!("--public-address and --listen must both be IPv4, or both IPv6");
    }
    if let (Some(web), Some(console)) = (args.web, args.console)
        && web.port() == console.port()
        && web.port() > 0
    {
        bail!("--web and --console need ports of their own, since the console is not for participants");
    }
    let socket = bind(args.listen, UdpSocket::bind, "UDP", "--listen")?;
    let bound = socket.local_addr()?;
    let public =
        args.public_address.map(|it| if it.port() == 0 { (it.ip(), bound.port()).into() } else { it });
    let listen =
        |address: Option<_>, flag| address.map(|it| bind(it, TcpListener::bind, "TCP", flag)).transpose();
    let console = listen(args.console, "--console")?;
    let web = listen(args.web, "--web")?;
    Ok((socket, Ports { udp: Addresses { bound, public }, console, web }))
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

/// Opens the port that `flag` asked for, or says how to get one.
fn bind<T>(address: SocketAddr, open: fn(SocketAddr) -> io::Result<T>, kind: &str, flag: &str) -> Result<T> {
    open(address).map_err(|error| match error.kind() {
        io::ErrorKind::AddrInUse => anyhow!(
            "{kind} port {} is in use, perhaps by another server; stop that, or choose another with {flag}",
            address.port()
        ),
        _ => anyhow!("cannot listen on {address}: {error}; choose another address with {flag}"),
    })
}

fn open_console(listener: TcpListener, service: &Service) -> Result<Console> {
    let address = addresses::reachable(listener.local_addr()?);
    let series = service.folder.prefix().map(|_| Series {
        host: service.host.clone(),
        folder: service.folder.path().into(),
        finished: service.folder.finished(),
    });
    let console = Console::start(listener, series).context("cannot start the console")?;
    service.open_to(&console);
    say(format!("console: http://{address}/?token={}", console.token()));
    Ok(console)
}

fn invite(udp: Addresses, code: &str) {
    let address = udp.public.unwrap_or(addresses::reachable(udp.bound));
    say(format!("address: {address}\ncode: {code}\njoin with: snapback join {address} --code {code}"));
}

/// Says how it ended, and how to go on. `name` is the session's, unless it is a series.
fn conclude(conclusion: Conclusion, folder: &Path, name: Option<&str>) -> Result<()> {
    let again = match name {
        Some(name) => format!("run the same command with --session {name}"),
        None => "run the same command".into(),
    };
    match conclusion {
        Conclusion::Finished => {
            let place = name.map_or(Ok(folder.into()), |name| session_path(folder, name))?;
            say(format!("data: {}", place.display()));
            Ok(())
        }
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

pub(super) fn run(args: Args) -> Result<()> {
    if args.web.is_some() {
        web::require()?;
    }
    let stored_traces = args.session.as_ref().map(|name| stored_traces(&args.out, name)).unwrap_or_default();
    let overrides = Overrides { players: args.players, seed: None, set: args.set.clone(), stored_traces };
    let index = Index::of_folder(&args.out)?;
    let plan = Arc::new(load_plan_to_serve(&args.plan, &overrides, &index)?);
    if args.bots > plan.players {
        bail!("--bots {} is more than the plan's {} seats", args.bots, plan.players);
    } else if args.sessions.is_some() && args.bots == plan.players {
        bail!(
            "--bots {} leaves no seat for anyone who arrives; for sessions of bots alone, use `simulate`",
            args.bots
        );
    }
    if !args.pilot && args.bots < plan.players {
        tell(consent_note(&plan).as_slice());
    }
    // Ports first, so that one in use leaves no session behind.
    let (socket, ports) = open_ports(&args)?;
    let stop = interrupted()?;
    let opening = Opening {
        name: args.session,
        code: args.code,
        pilot: args.pilot,
        station: args.station,
        bots: args.bots,
        series: args.sessions.map(|sessions| Pairing {
            sessions: sessions.into(),
            bot_after: args.bot_after_s,
            patience: args.release_after_s.unwrap_or(USUAL_PATIENCE),
        }),
    };
    let sessions = args.sessions.unwrap_or(1);
    let Some(opened) = StudyFolder::open(index, &plan, opening, Box::new(rand::random), &log)? else {
        say(format!("all {sessions} session(s) are finished already; for more, raise --sessions"));
        return Ok(());
    };
    let service = Service::start(opened, socket)?;
    let name = service.folder.prefix().is_none().then(|| service.name_of(0));
    if let Some(name) = &name {
        say(format!("session: {name}"));
    } else if let Some(prefix) = service.folder.prefix() {
        say(format!("sessions: {prefix}-001 and on, {sessions} in all"));
    }
    let code = &service.folder.code;
    invite(ports.udp, code);
    let _web = ports.web.map(|it| web::open(it, service.host.clone(), ports.udp, code, &plan)).transpose()?;
    let console = ports.console.map(|listener| open_console(listener, &service)).transpose()?;
    let conclusion = service.run(console.as_ref(), &log, &stop);
    drop(console);
    conclude(conclusion, &args.out, name.as_deref())
}
