//! Serves a study in real time: a lab's one session, or a series. Each session's file is written from a thread of its own.

pub mod addresses;
mod crew;
mod folder;
mod series;

use std::collections::BTreeMap;
use std::net::UdpSocket;
use std::thread::{self, ScopedJoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
pub use crew::Crew;
pub use folder::{Opened, Opening, StudyFolder};
use snapback_records::{Reader, Store};
use snapback_server::{Console, Ending, RunningHost, RunningSession};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_study::counted::counted;
use snapback_study::entries::{Entry, Header, Progress};
use snapback_study::plan::Plan;

/// How soon a session that could not be made is tried again.
const RETRY: Duration = Duration::from_secs(5);
/// How often the folder is looked at while anyone is in the lobby.
const LOOK_EVERY: Duration = Duration::from_secs(1);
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
}

/// A session whose thread stores it.
struct Running<'scope> {
    name: String,
    thread: ScopedJoinHandle<'scope, (Store, Ending)>,
    crew: Option<Crew>,
}

/// What a session was assigned.
fn describe(plan: &Plan, header: &Header) -> String {
    let row =
        header.row.map_or(String::new(), |row| format!(", in the order of row {row} of {}", plan.rows()));
    let group =
        plan.arrangement.groups.get(plan.arrangement.group_of(&header.schedule, plan.conditions.len()));
    let group = group.map(|group| format!(", in the group with {group}")).unwrap_or_default();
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
        Ok(Self { host, folder, at_start: stores.len(), fresh: stores.into_iter().enumerate().collect() })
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

    /// Tells the host who has taken part elsewhere in the folder meanwhile.
    fn look_at_folder(&mut self) {
        let people = self.folder.newly_joined_elsewhere();
        self.host.with(|host, _| host.remember(people));
    }

    fn make_session(&mut self, log: &dyn Fn(&str)) -> Result<()> {
        let (store, header) = self.folder.begin(log)?;
        self.look_at_folder();
        let number = self.host.with(|host, now| host.add(now, header, Progress::default()));
        self.fresh.push((number, store));
        Ok(())
    }

    /// Starts the own bots of a session that has begun, and gives it to the console.
    fn attend(&self, number: usize, running: &mut Running, console: Option<&Console>, log: &dyn Fn(&str)) {
        let (line, bots, seed) = self.host.with(|host, _| {
            let session = host.session(number);
            (describe(host.plan(), session.header()), session.own_bots(), session.header().seed)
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
                if is_unused && std::fs::remove_file(store.path()).is_ok() {
                    Conclusion::Unused
                } else {
                    Conclusion::Stopped
                }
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
        mut self,
        console: Option<&Console>,
        log: &(dyn Fn(&str) + Sync),
        stop: &dyn Fn() -> bool,
    ) -> Conclusion {
        let mut conclusions = Vec::new();
        let mut next_try = Instant::now();
        let mut next_look = Instant::now();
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
                    running.insert(number, Running { name, thread, crew: None });
                }
                let is_up = self.host.wait();
                if next_look <= Instant::now() && self.host.with(|host, _| host.has_guests()) {
                    self.look_at_folder();
                    next_look = Instant::now() + LOOK_EVERY;
                }
                let is_stopping = stop();
                let (notices, begun, wants_session, is_over) = self.host.with(|host, now| {
                    if is_stopping {
                        host.stop(now);
                    }
                    (host.take_notices(), host.take_begun(), host.wants_session(), host.over())
                });
                for line in &notices {
                    log(line);
                }
                for number in begun {
                    if let Some(session) = running.get_mut(&number) {
                        self.attend(number, session, console, log);
                    }
                }
                if wants_session && Instant::now() < next_try {
                    thread::sleep(BREATH);
                } else if wants_session && let Err(error) = self.make_session(log) {
                    log(&format!("warning: nobody can be paired, since no session can be made: {error:#}"));
                    next_try = Instant::now() + RETRY;
                }
                for (number, session) in running.extract_if(.., |_, session| session.thread.is_finished()) {
                    conclusions.push(self.conclude(number, session, log));
                }
                if running.is_empty() && (self.fresh.is_empty() && is_over || !is_up) {
                    break;
                }
            }
        });
        self.sum_up(conclusions)
    }

    fn sum_up(&self, conclusions: Vec<Conclusion>) -> Conclusion {
        let mut failures = Vec::new();
        for conclusion in &conclusions {
            if let Conclusion::Failed(own) = conclusion {
                failures.extend(own.iter().cloned());
            }
        }
        let sessions_left = self.host.with(|host, _| host.sessions_left());
        if !failures.is_empty() {
            Conclusion::Failed(failures)
        } else if sessions_left == 0
            && conclusions.iter().all(|conclusion| *conclusion == Conclusion::Finished)
        {
            Conclusion::Finished
        } else if self.folder.prefix().is_none() && conclusions == [Conclusion::Unused] {
            Conclusion::Unused
        } else {
            Conclusion::Stopped
        }
    }
}
