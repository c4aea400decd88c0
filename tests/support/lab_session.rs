//! A session of `plan.toml` in virtual time, recorded in a real file.

use std::sync::Arc;

use snapback_lab::virtual_time::{self, Lab};
use snapback_records::{Index, Reader, Store};
use snapback_server::{Host, Options, Order};
use snapback_shared::client::{Failure, Standing};
use snapback_shared::protocol::greeting::{Identity, PlayerKind, Refusal};
use snapback_shared::time::{Micros, SECOND};
use snapback_study::entries::{Entry, Header};
use snapback_study::plan::Plan;
use tempfile::TempDir;

use super::plan_reading::load;
use super::script::{PLAN, Script};
use super::tables::Tables;

/// A server with its disk, and whoever joins it.
pub struct Study {
    /// The server and the computers.
    pub lab: Lab,
    /// While this holds, every write fails.
    pub disk_full: bool,
    plan: Arc<Plan>,
    options: Options,
    store: Option<Store>,
    unstored: Vec<Entry>,
    folder: TempDir,
}

/// Someone with a new token who gives this participant id.
pub fn person(name: &str) -> Identity {
    let token = rand::random();
    Identity { participant: Some(name.into()), token, ..virtual_time::identity(0, PlayerKind::Human) }
}

impl Study {
    /// A session that nobody has joined, with this many seats kept for the server's own bots.
    pub fn new(own_bots: usize) -> Self {
        let plan = Arc::new(load(PLAN).unwrap());
        let header = Header { name: "s".into(), simulated: false, ..virtual_time::header(&plan, 1, None) };
        let folder = TempDir::new().unwrap();
        let options = Options { recorded: true, own_bots, ..Options::default() };
        let store = Some(Store::create(folder.path(), &header, &plan).unwrap());
        let lab = Lab::new(Host::of_one(plan.clone(), options, header));
        Self { lab, disk_full: false, plan, options, store, unstored: Vec::new(), folder }
    }

    /// A session with ann at the first desk and bob at the second, once ann has come to a step.
    pub fn of_pair(ann_at: &str, bob_dawdles_at: Option<&str>) -> (Self, Script, Script) {
        let mut study = Self::new(0);
        let (ann, bob) = (study.join(person("ann"), Some(ann_at)), study.join(person("bob"), bob_dawdles_at));
        study.until_at(&ann, ann_at);
        (study, ann, bob)
    }

    /// Seats someone at a new desk.
    pub fn join(&mut self, identity: Identity, dawdles_at: Option<&str>) -> Script {
        let script = Script::new(identity.participant.as_deref().unwrap_or_default(), dawdles_at);
        self.lab.add(identity, Box::new(script.clone()));
        script
    }

    /// Why someone gets no seat.
    pub fn refusal(&mut self, identity: Identity) -> Refusal {
        self.join(identity, None);
        self.until(|lab| *lab.desks.last().unwrap().client.standing() != Standing::Joining);
        match self.lab.desks.pop().unwrap().client.standing() {
            Standing::Failed(Failure::Refused(refusal)) => *refusal,
            other => panic!("they were not refused, but are {other:?}"),
        }
    }

    /// Runs until `done` says so, which must be within five virtual minutes.
    #[track_caller]
    pub fn until(&mut self, done: impl Fn(&Lab) -> bool) {
        let limit = self.lab.now + 300 * SECOND;
        while !done(&self.lab) {
            assert!(self.lab.now < limit, "stuck: {:?}", self.lab.status());
            self.lab.step();
            assert!(!self.lab.host().is_broken(0), "the session panicked");
            let fresh = self.lab.session().needs_attention() && !self.lab.session().over();
            if fresh || !(self.unstored.is_empty() || self.disk_full) {
                self.write();
            }
        }
    }

    fn write(&mut self) {
        self.lab.with_session(|session, now| {
            session.take_notices();
            self.unstored.append(&mut session.take_entries());
            if self.disk_full && !self.unstored.is_empty() {
                session.stored(now, Err("the disk is full".into()));
            } else if !self.unstored.is_empty() {
                self.store.as_mut().unwrap().write(&self.unstored).unwrap();
                session.stored(now, Ok(std::mem::take(&mut self.unstored).len()));
            }
        });
    }

    /// Runs until someone is shown a step.
    #[track_caller]
    pub fn until_at(&mut self, who: &Script, step: &str) {
        self.until(|_| who.is_at(step));
    }

    /// Runs for a while.
    pub fn wait_s(&mut self, seconds: Micros) {
        let end = self.lab.now + seconds * SECOND;
        self.until(|lab| lab.now >= end);
    }

    /// Runs to the session's end, and exports it.
    #[track_caller]
    pub fn finish(&mut self) -> Tables {
        self.until(|lab| lab.session().over());
        // The last step may have arrived between two of a person's frames.
        self.wait_s(1);
        Tables::of(self.folder.path())
    }

    /// Gives an order, as the experimenter.
    pub fn order(&mut self, order: Order) -> Result<(), String> {
        self.lab.order(order)
    }

    /// Kills the server, with all that it has not stored, and resumes the session from its file.
    pub fn kill_and_resume(&mut self) {
        (self.store, self.unstored) = (None, Vec::new());
        let index = Index::of_folder(self.folder.path()).unwrap();
        let (store, header, progress) = Store::resume(&index, "s", &self.plan).unwrap().unwrap();
        self.store = Some(store);
        let mut host = Host::new(self.plan.clone(), self.options, header.code.clone(), None);
        host.add(0, header, progress);
        self.lab.restart(host, SECOND);
    }

    /// Starts a new session with this join code in the server's place, as someone who forgot `--session` would.
    pub fn start_another(&mut self, code: &str) {
        let header = Header { code: code.into(), ..virtual_time::header(&self.plan, 2, None) };
        self.lab.restart(Host::of_one(self.plan.clone(), self.options, header), SECOND);
    }

    /// What is stored.
    pub fn record(&self) -> Reader {
        Reader::open(self.store.as_ref().unwrap().path()).unwrap()
    }

    /// Whether these bytes are anywhere in the study's folder.
    pub fn folder_holds(&self, text: &str) -> bool {
        let mut files = self.folder.path().read_dir().unwrap().flat_map(|entry| std::fs::read(entry?.path()));
        files.any(|bytes| bytes.windows(text.len()).any(|window| window == text.as_bytes()))
    }
}
