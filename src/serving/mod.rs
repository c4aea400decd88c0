//! Serves a study in real time: a lab's one session, or a series. Each session's file is written from a thread of its own.

pub mod addresses;
mod crew;
mod folder;
mod lobby;
mod series;

use std::collections::BTreeMap;
use std::net::UdpSocket;
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
pub use crew::Crew;
pub use folder::{Opened, Opening, StudyFolder};
pub use lobby::{Attended, HostAccess};
use snapback_records::{Reader, Store};
use snapback_server::{Console, Ending, Host, RunningHost, RunningSession};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_study::counted::counted;
use snapback_study::entries::{Entry, Header, Progress};
use snapback_study::plan::{Assignment, Plan};

/// How often the folder is looked at while anyone is in the lobby or something has failed, and how often otherwise.
const LOOK_EVERY: Duration = Duration::from_secs(1);
const LOOK_IN_QUIET: Duration = Duration::from_secs(5);
/// The pause in a loop that has nothing to wait on.
const BREATH: Duration = Duration::from_millis(100);

/// How a server came to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Conclusion {
    /// Every session ran to its end, and all is stored.
    Finished,
    /// It was told to stop. All is stored, and can be resumed.
    Stopped,
    /// It was told to stop before anyone had come, and has left no file.
    Unused,
    /// The latest entries of these sessions could not be stored: each one's name, and the cause.
    Failed(Vec<(String, String)>),
}

/// A study that is being served.
pub struct Service {
    /// Its host.
    pub host: RunningHost,
    /// Its folder.
    pub folder: StudyFolder,
    /// The files of the sessions that the host has and that have no thread yet, each with its number there.
    fresh: Vec<(usize, Store)>,
    /// How many sessions it began with.
    at_start: usize,
    /// When the folder was last looked at.
    looked: Option<Instant>,
    /// Whether something could not be done there.
    has_failed: bool,
}

/// A session whose thread stores it.
struct Running<'scope> {
    name: String,
    thread: ScopedJoinHandle<'scope, (Store, Ending)>,
    crew: Option<Crew>,
}

/// What a session was assigned.
fn describe(plan: &Plan, header: &Header, in_series: bool) -> String {
    let row =
        header.row.map_or(String::new(), |row| format!(", in the order of row {row} of {}", plan.rows()));
    let Assignment { group, visit, .. } = plan.assignment_of(header);
    let mut group = plan
        .arrangement
        .groups
        .get(group)
        .map(|group| format!(", in the group with {group}"))
        .unwrap_or_default();
    match plan.arrangement.visit_count() {
        1 => {}
        _ if visit == 0 && !in_series => group += " (if they are new: people who come back keep their group)",
        visits => group += &format!(", visit {} of {visits}", visit + 1),
    }
    let most = if plan.threshold.is_some() { "at most " } else { "" };
    let rounds = counted(header.rounds(), "round");
    format!("plan {}: {most}{rounds} for {} player(s){group}{row}", plan.name, plan.players)
}

/// Stores a session as it goes, until it is over.
fn store_session(session: &RunningSession, store: &mut Store, log: &dyn Fn(&str)) -> Ending {
    let mut write = |entries: &[Entry]| {
        let written = store.write(entries).map_err(|error| error.to_string());
        for warning in store.take_warnings() {
            session.with(|session, _| session.alert(warning));
        }
        written
    };
    session.run(&mut write, log)
}

/// Whether nothing has happened in it but that bots have joined.
fn is_unused(progress: &Progress) -> bool {
    let has_people =
        progress.participants.iter().any(|participant| participant.person.kind == PlayerKind::Human);
    !has_people && progress.attempts.is_empty() && progress.actions.is_empty()
}

impl Service {
    /// Starts serving on `socket`.
    pub fn start(opened: Opened, socket: UdpSocket) -> Result<Self> {
        let Opened { folder, host, stores } = opened;
        let host = RunningHost::start(socket, host).context("cannot start the server")?;
        let at_start = stores.len();
        Ok(Self {
            host,
            folder,
            at_start,
            fresh: stores.into_iter().enumerate().collect(),
            looked: None,
            has_failed: false,
        })
    }

    /// Shows a console the sessions that it began with. Call it before [`Service::run`].
    pub fn open_to(&self, console: &Console) {
        for (number, store) in &self.fresh {
            let actions = Reader::open(store.path()).map(|reader| reader.actions).unwrap_or_default();
            console.show(self.host.session(*number), actions.into_iter().map(|done| done.at).collect());
        }
    }

    /// A session's name.
    pub fn name_of(&self, number: usize) -> String {
        self.host.with(|host, _| host.session(number).header().name.clone())
    }

    /// What begins each line of the log about a session.
    fn lead(&self, name: &str) -> String {
        if self.folder.prefix().is_some() { format!("{name}: ") } else { String::new() }
    }

    /// Waits a moment for the host to want something, and does that. Returns false if its network has stopped.
    fn attend_lobby(&mut self, log: &dyn Fn(&str)) -> bool {
        let is_up = self.host.wait();
        let (notices, has_guests) = self.host.with(|host, _| (host.take_notices(), host.has_guests()));
        for line in &notices {
            log(line);
        }
        let period = if has_guests || self.has_failed { LOOK_EVERY } else { LOOK_IN_QUIET };
        let look = self.looked.is_none_or(|looked| looked.elapsed() >= period);
        if self.has_failed && !look {
            thread::sleep(BREATH);
            return is_up;
        } else if look {
            self.looked = Some(Instant::now());
        }
        let Attended { begun, has_failed } = self.folder.attend(&mut self.host, look, log);
        self.has_failed = has_failed;
        self.fresh.extend(begun);
        is_up
    }

    /// Starts the own bots of a session that has begun, and gives it to the console.
    fn attend(&self, number: usize, running: &mut Running, console: Option<&Console>, log: &dyn Fn(&str)) {
        let (line, bots, seed) = self.host.with(|host, _| {
            let session = host.session(number);
            (
                describe(host.plan(), session.header(), self.folder.prefix().is_some()),
                session.own_bots(),
                session.header().seed,
            )
        });
        if let Some(console) = console.filter(|_| number >= self.at_start) {
            console.show(self.host.session(number), Vec::new());
        }
        let lead = self.lead(&running.name);
        log(&format!("{lead}{line}"));
        match self.host.address().and_then(|address| Crew::start(address, bots, seed)) {
            Ok(crew) => running.crew = Some(crew),
            Err(error) => log(&format!("{lead}cannot start the bots: {error}")),
        }
    }

    /// How one session came to its end. One in which nothing happened loses its file, so that it holds no row.
    fn conclude(&self, number: usize, running: Running, log: &dyn Fn(&str)) -> Conclusion {
        let Running { name, thread, .. } = running;
        match thread.join() {
            Ok((store, Ending::Finished)) => {
                if self.folder.prefix().is_some() {
                    log(&format!("{name}: data: {}", store.path().display()));
                }
                Conclusion::Finished
            }
            Ok((store, Ending::Stopped)) => {
                let is_unused = self.host.with(|host, _| is_unused(host.session(number).progress()));
                if is_unused && store.discard() { Conclusion::Unused } else { Conclusion::Stopped }
            }
            Ok((_, Ending::Failed(cause))) => Conclusion::Failed(vec![(name, cause)]),
            Err(_) => {
                self.host.with(|host, _| host.mark_broken(number));
                Conclusion::Failed(vec![(name, "an error in Snapback stopped it".into())])
            }
        }
    }

    /// Serves until every session is over, or `stop` says so.
    pub fn run(
        &mut self,
        console: Option<&Console>,
        log: &(dyn Fn(&str) + Sync),
        stop: &dyn Fn() -> bool,
    ) -> Conclusion {
        let mut conclusions = Vec::new();
        thread::scope(|scope| {
            let mut running = BTreeMap::new();
            loop {
                for (number, mut store) in std::mem::take(&mut self.fresh) {
                    let name = self.name_of(number);
                    let session = self.host.session(number);
                    let lead = self.lead(&name);
                    let thread = scope.spawn(move || {
                        let ending =
                            store_session(&session, &mut store, &|line| log(&format!("{lead}{line}")));
                        (store, ending)
                    });
                    let mut session = Running { name, thread, crew: None };
                    self.attend(number, &mut session, console, log);
                    running.insert(number, session);
                }
                let is_up = self.attend_lobby(log);
                if stop() {
                    self.host.with(Host::stop);
                }
                for (number, session) in running.extract_if(.., |_, session| session.thread.is_finished()) {
                    conclusions.push(self.conclude(number, session, log));
                }
                if running.is_empty()
                    && (self.fresh.is_empty() && self.host.with(|host, _| host.over()) || !is_up)
                {
                    break;
                }
            }
        });
        self.finish_visits(log);
        self.sum_up(conclusions)
    }

    /// After the last session, goes on showing people their last pages until `stop` says so.
    pub fn stay_up(&mut self, log: &dyn Fn(&str), stop: &dyn Fn() -> bool) {
        while !stop() && self.attend_lobby(log) {}
        self.host.with(Host::stop);
        self.finish_visits(log);
    }

    fn finish_visits(&mut self, log: &dyn Fn(&str)) {
        for line in self.host.with(|host, _| host.take_notices()) {
            log(&line);
        }
        self.folder.attend(&mut self.host, false, log);
    }

    fn sum_up(&self, conclusions: Vec<Conclusion>) -> Conclusion {
        let mut failures = Vec::new();
        for conclusion in &conclusions {
            if let Conclusion::Failed(own) = conclusion {
                failures.extend(own.iter().cloned());
            }
        }
        let is_done = self.host.with(|host, _| host.is_done());
        if !failures.is_empty() {
            Conclusion::Failed(failures)
        } else if is_done && conclusions.iter().all(|conclusion| *conclusion == Conclusion::Finished) {
            Conclusion::Finished
        } else if self.folder.prefix().is_none() && conclusions == [Conclusion::Unused] {
            Conclusion::Unused
        } else {
            Conclusion::Stopped
        }
    }
}
