//! One session with a real record, through a run of faults and then in calm until it ends.

use std::cell::RefCell;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use snapback_bots::Bot;
use snapback_lab::virtual_time::{self, Desk, Lab};
use snapback_records::{Index, Store};
use snapback_server::{Host, Options, Order};
use snapback_shared::client::{Failure, Standing};
use snapback_shared::net::link::MAX_QUEUED;
use snapback_shared::protocol::greeting::{Identity, PlayerKind, Refusal};
use snapback_shared::protocol::message::pack_content;
use snapback_shared::protocol::step::Exit::ScreenedOut;
use snapback_shared::random::Stream;
use snapback_shared::settings::Settings;
use snapback_shared::time::{MS, Micros, SECOND};
use snapback_study::entries::{Entry, Header};
use snapback_study::plan::Plan;

use crate::people::{Diary, Sitter};
use crate::plans;
use crate::support::seeded::Dice;

/// How long a session may go on after its last fault.
const PATIENCE: Micros = 900 * SECOND;
/// No session here has reason to hold more entries for the disk.
const MOST_WAITING_ENTRIES: usize = 64;
/// Nor more bytes for a client, beyond the content.
const MOST_WAITING_BYTES: usize = 32_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fault {
    BadWire,
    Partition,
    OneWayPartition,
    ClientStall,
    ClientRestart,
    ServerStall,
    ServerCrash,
    ServerStop,
    FailedWrites,
    SlowWrites,
    /// A sync client puts back the file as it was at some earlier time.
    RolledBackFile,
    /// No fault, but the experimenter's answer to one.
    RepeatOrdered,
}

const FAULTS: [Fault; 12] = {
    use Fault::*;
    [
        BadWire,
        Partition,
        OneWayPartition,
        ClientStall,
        ClientRestart,
        ServerStall,
        ServerCrash,
        ServerStop,
        FailedWrites,
        SlowWrites,
        RolledBackFile,
        RepeatOrdered,
    ]
};

pub(crate) struct Member {
    pub identity: Identity,
    pub diary: Rc<RefCell<Diary>>,
    address: SocketAddr,
    /// When their wire is whole and clean again.
    mended: Micros,
}

#[derive(Clone, Copy)]
struct PendingWrite {
    returns_at: Micros,
    count: usize,
    /// Whether its entries are in the file already.
    written: bool,
}

#[derive(Default)]
struct Disk {
    waiting: Vec<Entry>,
    writing: Option<PendingWrite>,
    failing_until: Micros,
    slow_until: Micros,
    /// The file as it was before each write.
    versions: Vec<Vec<u8>>,
}

pub(crate) struct Storm {
    pub plan: Arc<Plan>,
    pub members: Vec<Member>,
    pub lab: Lab,
    pub file: PathBuf,
    /// Each fault so far: when, what, at which member if at any, and for how long.
    pub history: Vec<(Micros, Fault, usize, Micros)>,
    pub games_started: usize,
    dice: Stream,
    name: String,
    store: Option<Store>,
    disk: Disk,
    log: Vec<String>,
}

impl Storm {
    pub(crate) fn new(seed: u64, folder: &Path) -> Self {
        let mut dice = Stream::new(seed, "storm", 0);
        let text = plans::study(&mut dice);
        let plan = plans::read(&mut dice, &text, folder);
        let schedule = plan.schedule(plan.assignment(seed as u32), seed);
        let header = Header { simulated: false, schedule, ..virtual_time::header(&plan, seed, Some(1)) };
        let store = Store::create(folder, &header, &plan).unwrap();
        let mut storm = Self {
            name: header.name.clone(),
            file: store.path().into(),
            store: Some(store),
            lab: Lab::new(Host::of_one(plan.clone(), Options::STUDY, header)),
            members: Vec::new(),
            history: Vec::new(),
            games_started: 0,
            disk: Disk::default(),
            log: Vec::new(),
            plan,
            dice,
        };
        for index in 0..storm.plan.players {
            let kind = if storm.dice.one_in(4) { PlayerKind::Bot } else { PlayerKind::Human };
            let participant = (!storm.dice.one_in(3)).then(|| format!("member{index}"));
            let identity = Identity { participant, ..virtual_time::identity(index, kind) };
            storm.members.push(Member {
                identity,
                diary: Rc::default(),
                address: virtual_time::SERVER,
                mended: 0,
            });
            storm.start_game(index);
        }
        storm
    }

    /// Starts a member's game afresh. One who has an id may be at another computer, without their token.
    fn start_game(&mut self, index: usize) {
        let (member, seed) = (&mut self.members[index], u64::from(self.dice.below(u32::MAX)));
        self.lab.desks.retain(|desk| desk.address != member.address);
        if member.identity.participant.is_some() && self.dice.one_in(2) {
            member.identity.token += 100;
        }
        let bot = (member.identity.kind == PlayerKind::Bot).then(|| Bot::new(seed));
        let sitter = Sitter::new(member.diary.clone(), bot, Stream::new(seed, "sitter", 0));
        let desk = self.lab.add(member.identity.clone(), Box::new(sitter));
        desk.drift_ppm = self.dice.pick(&[0, 50, -50, 2000, -2000]);
        member.address = desk.address;
        self.games_started += 1;
    }

    fn desk(&mut self, index: usize) -> &mut Desk {
        self.lab.desks.iter_mut().find(|desk| desk.address == self.members[index].address).unwrap()
    }

    fn strike(&mut self, fault: Fault) {
        let (now, who) = (self.lab.now, self.dice.index(self.members.len()));
        let most_ms = self.dice.pick(&[300, 2000, 9000]);
        let span = Micros::from(self.dice.between(1, most_ms)) * MS;
        self.history.push((now, fault, who, span));
        let (either, seed) = (self.dice.one_in(2), self.dice.below(u32::MAX).into());
        let wire = Settings {
            latency_ms: self.dice.below(600),
            jitter_ms: self.dice.pick(&[0, 30, 1000]),
            loss_pct: self.dice.pick(&[0.0, 10.0, 60.0]),
            duplicate_pct: self.dice.pick(&[0.0, 50.0]),
            reorder: true,
            ..Settings::default()
        };
        if matches!(fault, Fault::BadWire | Fault::Partition | Fault::OneWayPartition) {
            self.members[who].mended = now + span * if fault == Fault::BadWire { 4 } else { 1 };
        }
        let desk = self.desk(who);
        match fault {
            Fault::BadWire => {
                desk.up.emulate(now, &wire, None, seed);
                desk.down.emulate(now, &wire, None, seed);
            }
            Fault::Partition => desk.unplugged = true,
            Fault::OneWayPartition => {
                let link = if either { &mut desk.up } else { &mut desk.down };
                link.emulate(now, &Settings { loss_pct: 100.0, ..wire }, None, seed);
            }
            Fault::ClientStall => desk.frozen_until = desk.frozen_until.max(now + span),
            Fault::ClientRestart => self.start_game(who),
            Fault::ServerStall => self.lab.server_frozen_until = self.lab.server_frozen_until.max(now + span),
            Fault::ServerCrash => self.restart_server(span),
            Fault::FailedWrites => self.disk.failing_until = now + span,
            Fault::SlowWrites => self.disk.slow_until = now + 2 * span,
            Fault::RolledBackFile => self.roll_back(),
            _ if self.lab.server_frozen_until > now => {}
            Fault::ServerStop => self.lab.with_host(Host::stop),
            Fault::RepeatOrdered => {
                _ = self.lab.order(Order::Repeat { round: 1 });
            }
        }
    }

    /// Only a running server has the later file to put back, so its next look at the file comes before any crash.
    fn roll_back(&mut self) {
        let current = std::fs::read(&self.file).unwrap();
        if self.lab.session().progress().finished || self.disk.versions.is_empty() {
            return;
        }
        let older = &self.disk.versions[self.dice.index(self.disk.versions.len())];
        std::fs::write(&self.file, older).unwrap();
        let store = self.store.as_mut().unwrap();
        // A resumed server warns of the earlier copies again.
        store.take_warnings();
        store.write(&[]).unwrap();
        assert!(std::fs::read(&self.file).unwrap() == current, "the older copy was adopted");
        assert_eq!(store.take_warnings().len(), usize::from(*older != current));
    }

    /// Loses all that is not in the file, and goes on from that.
    fn restart_server(&mut self, downtime: Micros) {
        if self.lab.session().progress().finished && self.disk.writing.is_none_or(|write| write.written) {
            // A finished session is never resumed, and its last entry may be in the file.
            return;
        }
        (self.store, self.disk.writing) = (None, None);
        self.disk.waiting.clear();
        let index = Index::of_folder(self.file.parent().unwrap()).unwrap();
        let (store, header, progress) = Store::resume(&index, &self.name, &self.plan).unwrap().unwrap();
        self.store = Some(store);
        let mut host = Host::new(self.plan.clone(), Options::STUDY, header.code.clone(), None);
        host.add(0, header, progress);
        self.lab.restart(host, downtime);
    }

    /// Does what the real driver does, with a disk that fails or takes its time.
    fn tend_disk(&mut self) {
        let now = self.lab.now;
        let disk = &mut self.disk;
        let store = self.store.as_mut().unwrap();
        if let Some(PendingWrite { count, written, .. }) =
            disk.writing.take_if(|write| write.returns_at <= now)
        {
            let result = if written || now >= disk.failing_until { Ok(count) } else { Err("full".into()) };
            if result.is_ok() {
                let batch: Vec<Entry> = disk.waiting.drain(..count).collect();
                store.write(if written { &[] } else { &batch }).unwrap();
            }
            self.lab.with_session(|session, now| session.stored(now, result));
        }
        // A session that is over always wants attention, and giving it that would keep the clock from reaching the write's end.
        let waits_for_the_write = self.lab.session().over() && disk.writing.is_some();
        if self.lab.session().needs_attention() && !waits_for_the_write {
            let (entries, notices) =
                self.lab.with_session(|session, _| (session.take_entries(), session.take_notices()));
            disk.waiting.extend(entries);
            self.log.extend(notices.iter().map(|line| format!("{} ms: {line}", now / MS)));
        }
        if disk.writing.is_none() && !disk.waiting.is_empty() {
            disk.versions.push(std::fs::read(&self.file).unwrap());
            let failing = now < disk.failing_until;
            let takes_ms =
                if now < disk.slow_until { self.dice.between(1, 4000) } else { 500 * i32::from(failing) };
            let written = !failing && self.dice.one_in(2);
            store.write(if written { &disk.waiting } else { &[] }).unwrap();
            let returns_at = now + Micros::from(takes_ms) * MS;
            disk.writing = Some(PendingWrite { returns_at, count: disk.waiting.len(), written });
        }
    }

    /// Mends wires whose time is up, and has those whose game gave up start it again.
    fn tend_members(&mut self) {
        for index in 0..self.members.len() {
            let mended = self.members[index].mended <= self.lab.now;
            let desk = self.desk(index);
            if mended {
                desk.unplugged = false;
                desk.up.clean();
                desk.down.clean();
            }
            match desk.client.standing() {
                Standing::Failed(Failure::Refused(Refusal::Over)) => {}
                Standing::Failed(Failure::Protocol(cause)) => panic!("a client gave up on {cause}"),
                Standing::Failed(_) => self.start_game(index),
                // A bad wire can fail the check of a total latency, and they may try again.
                Standing::Closed if desk.client.exit() == Some(ScreenedOut) => self.start_game(index),
                _ => {}
            }
        }
    }

    pub(crate) fn run(&mut self) {
        let content_bytes = pack_content(&self.plan.content).len();
        let kinds: Vec<Fault> = (0..=self.dice.below(8)).map(|_| self.dice.pick(&FAULTS)).collect();
        let (mut left, gap_ms) = (self.dice.below(14), self.dice.pick(&[500, 3000, 8000]));
        let (mut next_fault, mut next_visit) = (Micros::from(self.dice.below(4000)) * MS, 0);
        loop {
            self.lab.step();
            assert!(!self.lab.host().is_broken(0), "the session panicked");
            let now = self.lab.now;
            // Half-done work is where a fault hurts, so some are aimed at it.
            if left > 0 && (now >= next_fault || (self.disk.writing.is_some() && self.dice.one_in(30))) {
                let fault = self.dice.pick(&kinds);
                self.strike(fault);
                (left, next_fault) = (left - 1, now + Micros::from(self.dice.below(gap_ms)) * MS);
            }
            if self.lab.server_frozen_until <= now {
                self.tend_disk();
            }
            match (self.lab.session().over(), self.lab.session().finished()) {
                (true, true) => return,
                (true, false) => self.restart_server(SECOND),
                _ => {}
            }
            if now >= next_visit {
                next_visit = now + 100 * MS;
                self.tend_members();
                let (datagrams, bytes) = self.lab.session().longest_queues();
                assert!(datagrams < MAX_QUEUED, "a link is full");
                assert!(bytes <= content_bytes + MOST_WAITING_BYTES, "{bytes} bytes wait for a client");
                assert!(self.disk.waiting.len() <= MOST_WAITING_ENTRIES, "entries pile up");
                assert!(now < next_fault + PATIENCE, "the session does not end");
            }
        }
    }
}

impl Drop for Storm {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let log = self.log[..self.log.len().min(60)].join("\n");
            eprintln!("{}\nfaults: {:?}\n{log}", self.plan.text, self.history);
        }
    }
}
