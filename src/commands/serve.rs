//! `snapback serve`.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, TcpListener, UdpSocket};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, bail};
use snapback::hosting::{self, Crew};
use snapback::live::{self, Live, Opening};
use snapback_server::{Console, Ending};
use snapback_shared::protocol::DEFAULT_PORT;
use snapback_shared::protocol::greeting::MAX_NAME_CHARS;
use snapback_study::plan::Overrides;

use super::{Share, assignment, interrupted, load_plan, log, say, share};

/// The console's TCP port, unless another is given.
const CONSOLE_PORT: u16 = DEFAULT_PORT + 1;

/// Runs one session of a plan, with no window
#[derive(clap::Args)]
pub struct Args {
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
    /// Seats, in place of the plan's
    #[arg(long, value_name = "N")]
    players: Option<usize>,
    /// Fills this many of the seats with bots, the last ones first
    #[arg(long, value_name = "N", default_value_t = 0)]
    bots: usize,
    /// A rehearsal: it takes no row of the order, and is never analysed
    #[arg(long)]
    pilot: bool,
    /// Takes rows of the order from this lab's share, when N labs run in parallel
    #[arg(long, value_name = "I/N", default_value = "1/1", value_parser = share)]
    station: Share,
    /// Serves the experimenter's web console; a port alone, or no value, is for this computer only
    #[arg(long, value_name = "ADDR", num_args = 0..=1, default_missing_value = "127.0.0.1", value_parser = console_address)]
    console: Option<SocketAddr>,
    /// Overrides a setting in every round
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
}

fn listen_address(text: &str) -> Result<SocketAddr, String> {
    hosting::listen_address(text, [0, 0, 0, 0].into(), DEFAULT_PORT)
}

fn console_address(text: &str) -> Result<SocketAddr, String> {
    hosting::listen_address(text, Ipv4Addr::LOCALHOST.into(), CONSOLE_PORT)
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

fn open_console(listener: TcpListener, live: &Live) -> Result<Console> {
    let address = hosting::reachable(listener.local_addr()?);
    let console = Console::resume(listener, live.server.clone(), live.action_times()?)
        .context("cannot start the console")?;
    say(format!("console: http://{address}/?token={}", console.token()));
    Ok(console)
}

pub fn run(args: Args) -> Result<()> {
    let plan =
        Arc::new(load_plan(&args.plan, &Overrides { players: args.players, seed: None, set: args.set })?);
    if args.bots > plan.players {
        bail!("--bots {} is more than the plan's {} seats", args.bots, plan.players);
    }
    // Ports first, so that one in use leaves no session behind.
    let socket = bind(args.listen, UdpSocket::bind, "UDP", "--listen")?;
    let listener =
        args.console.map(|address| bind(address, TcpListener::bind, "TCP", "--console")).transpose()?;
    let stop = interrupted()?;
    let opening = Opening {
        name: args.session,
        code: args.code,
        pilot: args.pilot,
        station: args.station,
        bots: args.bots,
    };
    let mut live = live::open(&args.out, &plan, opening, socket, &mut log)?;
    let (address, header) = (live.server.address()?, live.header.clone());
    say(format!("session: {}", header.name));
    say(format!("address: {}", hosting::reachable(address)));
    say(format!("code: {}", header.code));
    say(format!("join with: snapback join {} --code {}", hosting::reachable(address), header.code));
    let console = listener.map(|listener| open_console(listener, &live)).transpose()?;
    let crew = Crew::start(address, live.bot_identities(), header.seed).context("cannot start the bots")?;
    let ending = live.run(&mut log, &stop);
    drop((crew, console));
    match ending {
        Ending::Finished => say(format!("data: {}", live.store.path().display())),
        Ending::Stopped if live.discard_if_unused() => {
            bail!("stopped before anyone joined, so nothing was kept")
        }
        Ending::Stopped => bail!(
            "stopped; all that was played is kept. To go on, run the same command with --session {}",
            header.name
        ),
        Ending::Failed(cause) => bail!(
            "stopped without storing the latest results: {cause}. To go on from what is stored, add --session {}",
            header.name
        ),
    }
    Ok(())
}
