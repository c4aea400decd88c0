//! A study's folder, as its server uses it: which sessions to resume, and each new one's name, row and file. It keeps no
//! time, so a study in virtual time uses it too.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use snapback_records::publish::{Claim, Lock};
use snapback_records::{Error, Index, Listing, Store, next_assignment};
use snapback_server::{Earlier, Host, Options, Pairing, join_code};
use snapback_study::entries::{Header, Progress};
use snapback_study::plan::{Order, Plan};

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
    /// If it is a series, its terms, with how many sessions it has in all.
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
    index: Index,
    plan: Arc<Plan>,
    opening: Opening,
    /// Draws ids, seeds and codes.
    random: Box<dyn FnMut() -> u64 + Send>,
    /// The join code.
    pub code: String,
    /// If it is a series.
    names: Option<Names>,
    /// The ids of the sessions that this server has.
    served: BTreeSet<String>,
    /// How many people of each other session its host has been told of, by the session's id.
    told: BTreeMap<String, usize>,
}

impl StudyFolder {
    /// Resumes or begins what `opening` asks for. There is nothing to serve if it is a series whose sessions are all over.
    pub fn open(
        index: Index,
        plan: &Arc<Plan>,
        opening: Opening,
        mut random: Box<dyn FnMut() -> u64 + Send>,
        log: &dyn Fn(&str),
    ) -> Result<Option<Opened>> {
        let code = opening.code.clone().unwrap_or_else(|| join_code(random()));
        let folder = Self {
            index,
            plan: plan.clone(),
            opening,
            random,
            code,
            names: None,
            served: BTreeSet::new(),
            told: BTreeMap::new(),
        };
        match folder.opening.series {
            Some(pairing) => folder.open_series(pairing, log),
            None => folder.open_one(log).map(Some),
        }
    }

    fn open_one(mut self, log: &dyn Fn(&str)) -> Result<Opened> {
        let resumed = self.opening.name.as_ref().map(|name| self.resume(name, log)).transpose()?.flatten();
        let (store, header, progress) = match resumed {
            Some(resumed) => resumed,
            None => {
                let (store, header) = self.begin(log)?;
                self.tell_of_others(&self.index.sessions(), log);
                (store, header, Progress::default())
            }
        };
        self.code = self.opening.code.clone().unwrap_or_else(|| header.code.clone());
        self.served.insert(header.id.clone());
        let mut host = self.host(None);
        host.add(0, header, progress);
        Ok(Opened { folder: self, host, stores: vec![store] })
    }

    fn open_series(mut self, pairing: Pairing, log: &dyn Fn(&str)) -> Result<Option<Opened>> {
        // Nobody may take part twice, so no file can be done without.
        self.index.check().context("cannot tell who has taken part")?;
        let mut names = Names::claim(self.path(), &self.plan, &self.opening)?;
        let (mut own, others): (Vec<&Listing>, Vec<&Listing>) =
            self.index.sessions().into_iter().partition(|it| names.number_of(it).is_some());
        own.sort_by_key(|listing| names.number_of(listing));
        series::check_fit(&own, &self.plan, self.opening.pilot)?;
        self.tell_of_others(&others, log);
        let fingerprint = self.plan.fingerprint();
        if own.is_empty() && others.iter().any(|it| !it.header.pilot && it.fingerprint != fingerprint) {
            log(
                "note: the folder has sessions of another plan, or of this one before a change. They do not count \
                 toward --sessions, and the report keeps them apart",
            );
        }
        self.code = names.lasting_code(self.opening.code.as_deref(), &own, self.code.clone())?;

        let to_come = pairing.sessions.saturating_sub(own.iter().filter(|it| !it.joined.is_empty()).count());
        let mut unbegun = 0;
        let mut resumed = Vec::new();
        for listing in own.iter().filter(|listing| !listing.finished) {
            let name = &listing.header.name;
            if listing.is_empty() {
                // The server died between making it and seating anyone.
                let _claim = Claim::take(&listing.path)?;
                fs::remove_file(&listing.path).map_err(|error| Error::unwritable(&listing.path, error))?;
                continue;
            }
            if listing.joined.is_empty() {
                unbegun += 1;
                if unbegun > to_come {
                    // Nobody would be seated in it, so it would never end.
                    continue;
                }
            }
            let found = self.resume(name, log)?;
            resumed.push(found.with_context(|| {
                format!("to resume session {name}, rename {} to {name}.sqlite", listing.path.display())
            })?);
        }
        if to_come == 0 && resumed.is_empty() {
            return Ok(None);
        }
        for listing in own.iter().filter(|listing| !listing.is_empty()) {
            names.reserve(listing);
        }
        self.names = Some(names);
        self.served.extend(resumed.iter().map(|(_, header, _)| header.id.clone()));
        let mut host = self.host(Some(Pairing { sessions: to_come, ..pairing }));
        let mut stores = Vec::new();
        for (store, header, progress) in resumed {
            host.add(0, header, progress);
            stores.push(store);
        }
        Ok(Some(Opened { folder: self, host, stores }))
    }

    /// A host with no session, which knows who took part in the folder's others.
    fn host(&mut self, pairing: Option<Pairing>) -> Host {
        let options = Options { own_bots: self.opening.bots, ..Options::STUDY };
        let mut host = Host::new(self.plan.clone(), options, self.code.clone(), pairing);
        host.remember(self.untold());
        host
    }

    /// Who has joined a session that is not this server's, since its host was last told: at another server, say.
    pub fn newly_joined_elsewhere(&mut self) -> Vec<Earlier> {
        // A folder that cannot be read stops the next session from being made, and that is reported.
        drop(self.index.refresh());
        self.untold()
    }

    fn untold(&mut self) -> Vec<Earlier> {
        let is_own =
            |listing: &Listing| self.names.as_ref().is_some_and(|it| it.number_of(listing).is_some());
        let mut sessions = self.index.sessions();
        sessions.retain(|listing| !listing.header.pilot && !self.served.contains(&listing.header.id));
        sessions.retain(|listing| self.told.get(&listing.header.id) != Some(&listing.joined.len()));
        // Of two parts under one id, the later is remembered.
        sessions.sort_by_key(|listing| is_own(listing));
        let mut people = Vec::new();
        for listing in sessions {
            self.told.insert(listing.header.id.clone(), listing.joined.len());
            for person in listing.people().filter(|person| person.named) {
                // The series' own people may be shown their last page again.
                let exit = person.exit.filter(|_| is_own(listing));
                people.push(Earlier { id: person.id.clone(), session: listing.header.name.clone(), exit });
            }
        }
        people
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

    /// Makes a session with the next group and row.
    pub fn begin(&mut self, log: &dyn Fn(&str)) -> Result<(Store, Header)> {
        // Held until the file is there, so that servers which start together take different rows.
        let lock_file = self.path().join(".order.lock");
        let lock = fs::create_dir_all(self.path()).and_then(|()| Lock::wait_for(&lock_file, ORDER_PATIENCE));
        let _lock = lock.map_err(|error| Error::unwritable(self.path(), error))?;
        // Only a balanced order, and groups, cannot do without the other sessions.
        match self.index.refresh().and_then(|()| self.index.check()) {
            Err(error) if self.plan.order == Order::Latin => {
                return Err(error).context("cannot tell which row of the order is next");
            }
            Err(error) if self.plan.arrangement.group_count() > 1 => {
                return Err(error).context("cannot tell which group is next");
            }
            Err(error) => log(&format!("warning: {error}")),
            Ok(()) => {}
        }
        let header = self.next_header();
        self.served.insert(header.id.clone());
        Ok((Store::create(self.path(), &header, &self.plan)?, header))
    }

    fn next_header(&mut self) -> Header {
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
        let assignment = next_assignment(&sessions, &self.plan, station, pilot);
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
