//! A recorded session in real time: its file, new or resumed, and the server that fills it.

use std::net::UdpSocket;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use snapback_records::lock::Lock;
use snapback_records::{Listing, Reader, Store};
use snapback_server::{Ending, Options, Server, Session, join_code};
use snapback_shared::protocol::greeting::{Identity, PlayerKind};
use snapback_study::counted::counted;
use snapback_study::entries::{Entry, Header};
use snapback_study::plan::{Order, Plan};

/// What the experimenter chooses about a session.
#[derive(Clone, Debug)]
pub struct Opening {
    /// Its name. If the folder has a session of that name, it is resumed.
    pub name: Option<String>,
    /// Its join code.
    pub code: Option<String>,
    /// Whether it is a rehearsal.
    pub pilot: bool,
    /// Which of how many labs this is.
    pub station: (u32, u32),
    /// How many of the last seats are for the server's own bots.
    pub bots: usize,
}

impl Default for Opening {
    fn default() -> Self {
        Self { name: None, code: None, pilot: false, station: (1, 1), bots: 0 }
    }
}

/// A session that is being served.
#[non_exhaustive]
pub struct Live {
    /// Its server.
    pub server: Server,
    /// What was fixed when it began.
    pub header: Header,
    /// Its file.
    pub store: Store,
}

fn new_header(plan: &Plan, opening: &Opening, listings: &[Listing]) -> Header {
    // 63 bits, so that every tool can hold it as a whole number.
    let (id, seed) = (format!("{:032x}", rand::random::<u128>()), rand::random::<u64>() >> 1);
    let assignment = snapback_records::next_assignment(listings, plan, opening.station, opening.pilot);
    let dated = || format!("{}-{}", chrono::Utc::now().format("%Y%m%d-%H%M"), &id[..4]);
    Header {
        name: opening.name.clone().unwrap_or_else(dated),
        code: opening.code.clone().unwrap_or_else(|| join_code(rand::random())),
        schedule: plan.schedule(assignment, seed),
        pilot: opening.pilot,
        simulated: false,
        id,
        seed,
        row: assignment.row,
    }
}

/// The folder's sessions. Only a balanced order, and groups, cannot do without them.
fn listings(folder: &Path, plan: &Plan, log: &mut dyn FnMut(&str)) -> Result<Vec<Listing>> {
    match snapback_records::survey(folder) {
        Err(error) if plan.order == Order::Latin => {
            Err(error).context("cannot tell which row of the order is next")
        }
        Err(error) if plan.arrangement.group_count() > 1 => {
            Err(error).context("cannot tell which group is next")
        }
        Err(error) => {
            log(&format!("warning: {error}"));
            Ok(Vec::new())
        }
        Ok(listings) => Ok(listings),
    }
}

/// Says if a folder's sessions cannot be pooled with a new one, and how to go on with each that is unfinished.
pub(crate) fn tell_of_others(listings: &[Listing], folder: &Path, log: &mut dyn FnMut(&str)) {
    let is_earlier =
        |it: &&Listing| !it.header.pilot && Reader::open(&it.path).is_ok_and(|it| it.has_earlier_rules());
    if let Some(earlier) = listings.iter().find(is_earlier) {
        log(&format!(
            "warning: an earlier release played session {} under other rules, so a report keeps it apart from new ones",
            earlier.header.name
        ));
    }
    for listing in listings.iter().filter(|listing| !listing.progress.finished) {
        let (name, rounds, standing) =
            (&listing.header.name, listing.header.rounds(), listing.progress.rounds());
        let played = (1..=rounds as u32).filter(|&round| standing.at(round).settled).count();
        log(&if listing.is_running() {
            format!("session {name} is being run by another server")
        } else {
            format!(
                "session {name} is unfinished ({played} of {rounds} rounds); to resume it, serve its plan with \
                 --session {name}; to give it up, run `snapback abandon {} --session {name}`",
                folder.display()
            )
        });
    }
}

/// The ids that people gave in the folder's other sessions, each with its session's name.
fn earlier_ids(listings: Vec<Listing>, header: &Header) -> Vec<(String, String)> {
    let mut ids = Vec::new();
    for other in listings {
        if other.header.id != header.id && !other.header.pilot {
            let people = other.progress.participants.into_iter().map(|participant| participant.person);
            let named = people.filter(|person| person.named && person.kind == PlayerKind::Human);
            ids.extend(named.map(|person| (person.id, other.header.name.clone())));
        }
    }
    ids
}

fn options(bots: usize) -> Options {
    Options { recorded: true, replays: true, playground: false, own_bots: bots }
}

/// A session and its file, before it is served.
pub(crate) type Opened = (Store, Header, Session);

/// Takes up the session that `opening` names, if the folder has it.
pub(crate) fn resume(folder: &Path, plan: &Arc<Plan>, opening: &Opening) -> Result<Option<Opened>> {
    let found = opening.name.as_ref().map(|name| Store::resume(folder, name, plan)).transpose()?.flatten();
    let Some((store, mut header, progress)) = found else { return Ok(None) };
    if opening.pilot && !header.pilot {
        bail!("session {} did not begin as a pilot; resume it without --pilot", header.name);
    }
    header.code = opening.code.clone().unwrap_or(header.code);
    Ok(Some((store, header.clone(), Session::resume(plan.clone(), header, progress, options(opening.bots)))))
}

/// Makes a session with the next group and row. Returns it, and the folder's others.
pub(crate) fn begin(
    folder: &Path,
    plan: &Arc<Plan>,
    opening: &Opening,
    log: &mut dyn FnMut(&str),
) -> Result<(Opened, Vec<Listing>)> {
    // Held until the file is there, so that servers which start together take different rows.
    let _lock = std::fs::create_dir_all(folder)
        .and_then(|()| Lock::wait_for(&folder.join(".order.lock")))
        .map_err(|error| snapback_records::Error::Unwritable(folder.into(), error.to_string()))?;
    let others = listings(folder, plan, log)?;
    let header = new_header(plan, opening, &others);
    let store = Store::create(folder, &header, plan)?;
    Ok(((store, header.clone(), Session::new(plan.clone(), header, options(opening.bots))), others))
}

/// What a new session was assigned.
pub(crate) fn describe(plan: &Plan, header: &Header) -> String {
    let row =
        header.row.map_or(String::new(), |row| format!(", in the order of row {row} of {}", plan.rows()));
    let group =
        plan.arrangement.groups.get(plan.arrangement.group_of(&header.schedule, plan.conditions.len()));
    let group = group.map(|group| format!(", in the group with {group}")).unwrap_or_default();
    let most = if plan.threshold.is_some() { "at most " } else { "" };
    let rounds = counted(header.rounds(), "round");
    format!("plan {}: {most}{rounds} for {} player(s){group}{row}", plan.name, plan.players)
}

/// Resumes or begins a session in `folder`, and starts serving it on `socket`.
pub fn open(
    folder: &Path,
    plan: &Arc<Plan>,
    opening: Opening,
    socket: UdpSocket,
    log: &mut dyn FnMut(&str),
) -> Result<Live> {
    let ((store, header, mut session), others) = match resume(folder, plan, &opening)? {
        Some(opened) => {
            log(&format!("session {} is resumed", opened.1.name));
            (opened, snapback_records::survey(folder).unwrap_or_default())
        }
        None => {
            let (opened, others) = begin(folder, plan, &opening, log)?;
            tell_of_others(&others, folder, log);
            log(&describe(plan, &opened.1));
            (opened, others)
        }
    };
    session.know_of(earlier_ids(others, &header));
    Ok(Live::of(Server::start(socket, session).context("cannot start the server")?, header, store))
}

pub(crate) fn own_bots(server: &Server, code: &str) -> Vec<Identity> {
    let bot = |token| Identity { code: code.into(), token, participant: None, kind: PlayerKind::Bot };
    server.with(|session, _| session.own_bot_tokens()).into_iter().map(bot).collect()
}

impl Live {
    pub(crate) fn of(server: Server, header: Header, store: Store) -> Self {
        Self { server, header, store }
    }

    /// Who the server's own bots are. They are the same after a restart, so they get their seats back.
    pub fn bot_identities(&self) -> Vec<Identity> {
        own_bots(&self.server, &self.header.code)
    }

    /// Stores the session as it goes, until it is over or `stop` says so.
    pub fn run(&mut self, log: &mut dyn FnMut(&str), stop: &dyn Fn() -> bool) -> Ending {
        let (server, store) = (&self.server, &mut self.store);
        let mut write = |entries: &[Entry]| {
            let written = store.write(entries).map_err(|error| error.to_string());
            for warning in store.take_warnings() {
                server.with(|session, _| session.alert(warning));
            }
            written
        };
        server.run(&mut write, log, stop)
    }

    /// When each of the session's stored actions was done.
    pub fn action_times(&self) -> Result<Vec<Option<String>>> {
        Ok(Reader::open(self.store.path())?.actions.into_iter().map(|done| done.at).collect())
    }

    /// Deletes the file of a session in which nothing happened, so that it holds no row. Returns whether it did.
    pub fn discard_if_unused(self) -> bool {
        let unused = self.server.with(|session, _| {
            let progress = session.progress();
            let nobody =
                progress.participants.iter().all(|participant| participant.person.kind == PlayerKind::Bot);
            nobody && progress.attempts.is_empty() && progress.actions.is_empty()
        });
        let path = self.store.path().to_owned();
        drop(self.store);
        unused && std::fs::remove_file(path).is_ok()
    }
}
