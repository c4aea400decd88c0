//! A study's folder, as its server opens it: which sessions to resume, and each new one's name, row and file.

use std::collections::{BTreeSet, VecDeque};
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use snapback_records::publish::{Claim, Lock};
use snapback_records::{Dealing, Error, Index, Listing, Store, next_assignment};
use snapback_server::{Host, Options, Pairing, Tally, join_code};
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_study::entries::{Header, Progress, Visit};
use snapback_study::plan::{Order, Plan};
use snapback_study::session_kind::{Players, SessionKind};

use super::series::{self, Names};

/// How long another server may keep the folder's order to itself. Meanwhile this one attends to nothing else.
const ORDER_PATIENCE: Duration = Duration::from_secs(30);

/// What the experimenter chooses about a server.
#[derive(Clone, Debug)]
pub struct Opening {
    /// The session's name, or the start of a series' names. What the folder has of that name is resumed.
    pub name: Option<String>,
    /// The join code.
    pub code: Option<String>,
    /// Whether it is a rehearsal.
    pub pilot: bool,
    /// Which of how many labs this is.
    pub station: (u32, u32),
    /// How many of the last seats are for the server's own bots.
    pub bots: usize,
    /// If it is a series, its terms.
    pub series: Option<Pairing>,
}

impl Default for Opening {
    fn default() -> Self {
        Self { name: None, code: None, pilot: false, station: (1, 1), bots: 0, series: None }
    }
}

/// A host that is ready for its first datagram.
pub struct Opened {
    /// Its folder.
    pub folder: StudyFolder,
    /// The host.
    pub host: Host,
    /// The file of each of its sessions, in their order.
    pub stores: Vec<Store>,
}

/// The folder of a running server.
pub struct StudyFolder {
    pub(super) index: Index,
    pub(super) plan: Arc<Plan>,
    pub(super) opening: Opening,
    /// Draws ids, seeds and codes.
    pub(super) random: Box<dyn FnMut() -> u64 + Send>,
    /// The join code.
    pub code: String,
    /// The name of the series, or of the one session.
    pub(super) name: String,
    /// If it is a series.
    pub(super) names: Option<Names>,
    /// The ids of the sessions that this server has.
    pub(super) served: BTreeSet<String>,
    /// The ids of the other sessions that have finished, and whose people its host has been told of.
    pub(super) told: BTreeSet<String>,
    /// Visits that are not yet on the disk.
    pub(super) unstored: VecDeque<Visit>,
    /// What the experimenter has been told is wrong.
    pub(super) warned: Vec<String>,
}

impl StudyFolder {
    /// Resumes or begins what `opening` asks for.
    pub fn open(
        index: Index,
        plan: &Arc<Plan>,
        opening: Opening,
        mut random: Box<dyn FnMut() -> u64 + Send>,
        log: &dyn Fn(&str),
    ) -> Result<Opened> {
        let code = opening.code.clone().unwrap_or_else(|| join_code(random()));
        let folder = Self {
            index,
            plan: plan.clone(),
            opening,
            random,
            code,
            name: String::new(),
            names: None,
            served: BTreeSet::new(),
            told: BTreeSet::new(),
            unstored: VecDeque::new(),
            warned: Vec::new(),
        };
        match folder.opening.series {
            Some(pairing) => folder.open_series(pairing, log),
            None => folder.open_one(log),
        }
    }

    fn open_one(mut self, log: &dyn Fn(&str)) -> Result<Opened> {
        let resumed = self.opening.name.as_ref().map(|name| self.resume(name, log)).transpose()?.flatten();
        let (store, header, progress) = match resumed {
            Some(resumed) => resumed,
            None => {
                let (store, header) = self.begin_one(log)?;
                self.tell_of_others(&self.index.sessions(), log);
                (store, header, Progress::default())
            }
        };
        self.code = self.opening.code.clone().unwrap_or_else(|| header.code.clone());
        self.name.clone_from(&header.name);
        self.served.insert(header.id.clone());
        let mut host = self.host(None);
        host.add(0, header, progress);
        Ok(Opened { folder: self, host, stores: vec![store] })
    }

    fn open_series(mut self, pairing: Pairing, log: &dyn Fn(&str)) -> Result<Opened> {
        if !self.path().exists() {
            log(&format!("{} is a new folder, so the series begins afresh", self.path().display()));
        }
        let mut names = Names::claim(self.path(), &self.plan, &self.opening)?;
        // The files may have changed before the series was ours.
        self.index.refresh()?;
        if let Some((_, fault)) = self.index.unread_sessions().find(|(path, _)| names.is_own_file(path)) {
            return Err(fault.clone()).context("cannot tell how far the series has come");
        }
        let (mut own, others): (Vec<&Listing>, Vec<&Listing>) =
            self.index.sessions().into_iter().partition(|it| names.number_of(it).is_some());
        own.sort_by_key(|listing| names.number_of(listing));
        series::check_fit(&own, &self.plan, self.opening.pilot)?;
        self.tell_of_others(&others, log);
        let fingerprint = self.plan.fingerprint();
        if own.is_empty() && others.iter().any(|it| !it.header.pilot && it.fingerprint != fingerprint) {
            log(
                "note: the folder has sessions of another plan, or of this one before a change. They do not count \
                 toward --sessions, the report keeps them apart, and their people cannot open their last page again",
            );
        }
        self.code = names.lasting_code(self.opening.code.as_deref(), &own, self.code.clone())?;

        let mut finished = Tally::default();
        let mut resumed = Vec::new();
        for listing in own {
            let name = &listing.header.name;
            if listing.is_empty() {
                // The server died between making it and seating anyone.
                let _claim = Claim::take(&listing.path)?;
                fs::remove_file(&listing.path).map_err(|error| Error::unwritable(&listing.path, error))?;
                continue;
            }
            names.reserve(listing);
            if listing.joined.is_empty() {
                continue;
            } else if listing.finished {
                finished.add(listing.completeness, listing.assignment, listing.has_attempts);
            } else {
                let advice = || {
                    format!("to resume session {name}, rename {} to {name}.sqlite", listing.path.display())
                };
                resumed.push(self.resume(name, log)?.with_context(advice)?);
            }
        }
        self.name.clone_from(&names.prefix);
        self.names = Some(names);
        self.served.extend(resumed.iter().map(|(_, header, _)| header.id.clone()));
        let mut host = self.host(Some(pairing));
        host.count_finished(finished);
        host.remember_visits(
            self.index.visits().into_iter().filter(|it| it.server == self.name).map(|it| &it.visit),
        );
        let mut stores = Vec::new();
        for (store, header, progress) in resumed {
            host.add(0, header, progress);
            stores.push(store);
        }
        Ok(Opened { folder: self, host, stores })
    }

    /// A host with no session, which knows who took part in the folder's others.
    fn host(&mut self, pairing: Option<Pairing>) -> Host {
        let options = Options { own_bots: self.opening.bots, live: true, ..Options::STUDY };
        let mut host = Host::new(self.plan.clone(), options, self.code.clone(), pairing);
        host.remember(self.untold());
        host
    }

    /// Takes up the session of this name, if the folder has it.
    fn resume(&self, name: &str, log: &dyn Fn(&str)) -> Result<Option<(Store, Header, Progress)>> {
        let Some((store, header, progress)) = Store::resume(&self.index, name, &self.plan)? else {
            return Ok(None);
        };
        if self.opening.pilot && !header.pilot {
            bail!("session {name} did not begin as a pilot; resume it without --pilot");
        }
        log(&format!("session {name} is resumed"));
        Ok(Some((store, header, progress)))
    }

    /// Keeps other servers from dealing a row, or seating anyone, for as long as it is held.
    pub(super) fn lock_order(&self) -> Result<Lock, Error> {
        Lock::wait_for(&self.path().join(".order.lock"), ORDER_PATIENCE)
            .map_err(|error| Error::unwritable(self.path(), error))
    }

    /// Makes a lab's session, before its people come.
    fn begin_one(&mut self, log: &dyn Fn(&str)) -> Result<(Store, Header)> {
        fs::create_dir_all(self.path()).map_err(|error| Error::unwritable(self.path(), error))?;
        let _lock = self.lock_order()?;
        // Only a balanced order, and groups, cannot do without the other sessions.
        match self.index.refresh().and_then(|()| self.index.check()) {
            Err(error) if self.plan.order == Order::Latin => {
                return Err(error).context("cannot tell which row of the order is next");
            }
            Err(error) if self.plan.arrangement.kind_count() > 1 => {
                return Err(error).context("cannot tell which group or visit is next");
            }
            Err(error) => log(&format!("warning: {error}")),
            Ok(()) => {}
        }
        let mut seats = vec![PlayerKind::Human; self.plan.players - self.opening.bots];
        seats.resize(self.plan.players, PlayerKind::Bot);
        self.create(SessionKind { players: Players::of(&seats), clients: None })
    }

    /// Makes a session with the next group and row of its kind. The order must be locked, and the index fresh.
    pub(super) fn create(&mut self, kind: SessionKind) -> Result<(Store, Header)> {
        let header = self.next_header(kind);
        self.served.insert(header.id.clone());
        Ok((Store::create(self.path(), &header, &self.plan)?, header))
    }

    fn next_header(&mut self, kind: SessionKind) -> Header {
        let id = format!("{:016x}{:016x}", (self.random)(), (self.random)());
        // 63 bits, so that every tool can hold it as a whole number.
        let seed = (self.random)() >> 1;
        let sessions = self.index.sessions();
        let name = match (&mut self.names, &self.opening.name) {
            (Some(names), _) => names.next(self.index.folder(), &sessions),
            (None, Some(name)) => name.clone(),
            (None, None) => format!("{}-{}", chrono::Utc::now().format("%Y%m%d-%H%M"), &id[..4]),
        };
        let Opening { station, pilot, .. } = self.opening;
        let assignment = next_assignment(
            &sessions,
            &self.plan,
            Dealing { station, pilot, kind, in_series: self.names.is_some() },
        );
        Header { name, code: self.code.clone(), pilot, ..Header::new(&self.plan, id, seed, assignment) }
    }

    /// Says if the folder's other sessions cannot be pooled with a new one, and how to go on with each that is unfinished.
    fn tell_of_others(&self, others: &[&Listing], log: &dyn Fn(&str)) {
        if let Some(earlier) = others.iter().find(|it| !it.header.pilot && it.has_earlier_rules) {
            log(&format!(
                "warning: an earlier release played session {} under other rules, so a report keeps it apart from new ones",
                earlier.header.name
            ));
        }
        let fingerprint = self.plan.fingerprint();
        let of_other_plan =
            others.iter().find(|it| !it.header.pilot && it.has_attempts && it.fingerprint != fingerprint);
        if let Some(earlier) = of_other_plan.filter(|_| self.plan.arrangement.visit_count() > 1) {
            log(&format!(
                "warning: session {} is of another plan, or of another --players or --set, so its people cannot come back under this one",
                earlier.header.name
            ));
        }
        for listing in others.iter().filter(|listing| !listing.finished) {
            let name = &listing.header.name;
            if listing.is_running() {
                log(&format!("session {name} is being run by another server"));
            } else {
                log(&format!(
                    "session {name} is unfinished ({} of {} rounds); to resume it, serve its plan with --session {name}; to \
                     give it up, run `snapback abandon {} --session {name}`",
                    listing.rounds_played,
                    listing.header.rounds(),
                    self.path().display()
                ));
            }
        }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        self.index.folder()
    }

    /// Whether its sessions are rehearsals.
    pub fn is_pilot(&self) -> bool {
        self.opening.pilot
    }

    /// The start of the sessions' names, if it is a series.
    pub fn prefix(&self) -> Option<&str> {
        self.names.as_ref().map(|names| names.prefix.as_str())
    }

    /// The series' sessions that had finished when the folder was last looked at, in their order.
    pub fn finished(&self) -> Vec<Listing> {
        let number = |listing: &Listing| self.names.as_ref()?.number_of(listing);
        let mut finished: Vec<Listing> = self
            .index
            .sessions()
            .into_iter()
            .filter(|it| it.finished && number(it).is_some())
            .cloned()
            .collect();
        finished.sort_by_key(number);
        finished
    }
}
