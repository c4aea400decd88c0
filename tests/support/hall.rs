//! A host with a waiting room in virtual time, its sessions' real files, and people who come to it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use snapback::serving::{Opening, StudyFolder};
use snapback_bots::Bot;
use snapback_lab::virtual_time::{CODE, Desk, Lab};
use snapback_records::{Index, Reader, Store};
use snapback_server::{Host, Options, Pairing};
use snapback_shared::client::view::{Controls, View};
use snapback_shared::client::{Client, Player};
use snapback_shared::net::Machine;
use snapback_shared::physics::command::Buttons;
use snapback_shared::protocol::greeting::{Identity, PlayerKind};
use snapback_shared::protocol::question::Response;
use snapback_shared::protocol::step::{Exit, Reply, Step};
use snapback_shared::random::Stream;
use snapback_shared::time::{MS, Micros, SECOND};
use snapback_study::entries::{Entry, Progress};
use snapback_study::plan::Plan;
use tempfile::TempDir;

use super::plan_reading::parse;

/// Pages, a question that each person answers with their token, and each way of ending as its own code.
pub const PAGES: &str = "consent = 'Agree?'\ndebrief = 'Thanks.'\n[[closing]]\nid = 'token'\nkind = 'text'\ntext = 'Token?'\n\
    [completion]\nfinished = 'finished'\nreleased = 'released'\ndeclined = 'declined'\nstopped = 'stopped'\n\
    dismissed = 'dismissed'\nscreened_out = 'screened_out'\nunpaired = 'unpaired'\n";

/// What someone has been shown.
#[derive(Debug, Default)]
pub struct Seen {
    /// Each round's attempt, seat and `latency_ms`.
    pub rounds: BTreeSet<(u32, usize, u32)>,
    pub is_queueing: bool,
    pub farewell: Option<(Exit, Option<String>)>,
}

/// Someone who goes through every step at once.
#[derive(Clone)]
pub struct Visitor {
    pub identity: Identity,
    pub declines: bool,
    /// The time between their frames.
    pub frame: Micros,
    /// Whether their tab is hidden.
    pub hidden: Rc<Cell<bool>>,
    pub seen: Rc<RefCell<Seen>>,
}

pub fn visitor(token: u128, id: &str) -> Visitor {
    let identity =
        Identity { code: CODE.into(), token, participant: Some(id.into()), kind: PlayerKind::Human };
    Visitor { identity, declines: false, frame: SECOND / 60, hidden: Rc::default(), seen: Rc::default() }
}

impl Player for Visitor {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        client.set_hidden(self.hidden.get());
        if self.hidden.get() {
            return now + self.frame;
        }
        let mut seen = self.seen.borrow_mut();
        client.view(now, &mut View::default());
        // Someone who touches nothing is not analysed.
        client.control(now, Controls { held: Buttons::CROUCH, ..Controls::default() });
        seen.rounds
            .extend(client.round().map(|round| (round.attempt, round.seat, round.settings.latency_ms)));
        seen.is_queueing = matches!(client.step(), Some((_, Step::Queueing)));
        match client.step() {
            Some((_, Step::End { exit, completion })) => seen.farewell = Some((*exit, completion.clone())),
            Some((_, Step::Consent(_))) if self.declines => client.stop(),
            Some((key, Step::Consent(_) | Step::Ready { .. } | Step::Debrief(_))) => {
                client.reply(key, Reply::Continue)
            }
            Some((key, Step::Questions(_))) => {
                client.reply(key, Reply::answer(Response::Text(self.identity.token.to_string()), 0));
            }
            _ => {}
        }
        now + self.frame
    }
}

/// A session's file, and what is on its way there.
struct SessionFile {
    store: Store,
    pending: Vec<Entry>,
    due: Micros,
}

pub struct Hall {
    pub lab: Lab,
    pub plan: Arc<Plan>,
    pub folder: TempDir,
    /// How long a write takes.
    pub disk: Micros,
    pairing: Pairing,
    /// Unless the series was over when the server last started.
    server: Option<StudyFolder>,
    files: Vec<SessionFile>,
    starts: u64,
    /// The desks of the server's own bots.
    bots: Vec<usize>,
}

impl Hall {
    /// It waits 20 s for someone who is away.
    pub fn new(text: &str, sessions: usize, bot_after: Option<Micros>) -> Self {
        let plan = Arc::new(parse(text).unwrap());
        let pairing = Pairing { sessions, bot_after, patience: 20 * SECOND };
        let lab = Lab::new(Host::new(plan.clone(), Options::STUDY, CODE.into(), Some(pairing)));
        let folder = TempDir::new().unwrap();
        let mut hall = Self {
            lab,
            plan,
            folder,
            disk: 5 * MS,
            pairing,
            server: None,
            files: Vec::new(),
            starts: 0,
            bots: Vec::new(),
        };
        hall.crash(0);
        hall
    }

    /// Starts someone's game, which is in a browser if their token is odd.
    pub fn arrive(&mut self, who: &Visitor) -> &mut Desk {
        let desk = self.lab.add(who.identity.clone(), Box::new(who.clone()));
        if who.identity.token % 2 == 1 {
            desk.client.run_in_browser();
        }
        desk
    }

    /// Switches a computer off for good.
    pub fn switch_off(&mut self, desk: usize) {
        (self.lab.desks[desk].unplugged, self.lab.desks[desk].frozen_until) = (true, Micros::MAX);
    }

    /// Kills the server with whatever it has not stored, and starts it again from its files.
    pub fn crash(&mut self, downtime: Micros) {
        self.files.clear();
        self.server = None;
        for desk in std::mem::take(&mut self.bots) {
            self.switch_off(desk);
        }
        self.starts += 1;
        let mut dice = Stream::new(self.starts, "server", 0);
        let random =
            Box::new(move || u64::from(dice.below(u32::MAX)) << 32 | u64::from(dice.below(u32::MAX)));
        let index = Index::of_folder(self.folder.path()).unwrap();
        let opening = Opening { code: Some(CODE.into()), series: Some(self.pairing), ..Opening::default() };
        let Some(opened) = StudyFolder::open(index, &self.plan, opening, random, &|_| {}).unwrap() else {
            // The real command would say that the series is over, and exit.
            self.lab.server_frozen_until = Micros::MAX;
            return;
        };
        self.server = Some(opened.folder);
        self.files.extend(opened.stores.into_iter().map(|store| SessionFile {
            store,
            pending: Vec::new(),
            due: 0,
        }));
        self.lab.restart(opened.host, downtime);
    }

    /// Whether a restart found the series over, so that there is no server.
    pub fn has_exited(&self) -> bool {
        self.server.is_none()
    }

    /// Moves on one instant, and does what the host's owner does.
    pub fn step(&mut self) {
        self.lab.step();
        let now = self.lab.now;
        let Some(server) = self.server.as_mut().filter(|_| now >= self.lab.server_frozen_until) else {
            return;
        };
        if self.lab.host().wants_session() {
            let (store, header) = server.begin(&|_| {}).unwrap();
            self.files.push(SessionFile { store, pending: Vec::new(), due: 0 });
            self.lab.with_host(|host, now| host.add(now, header, Progress::default()));
        }
        if self.lab.host().needs_attention() {
            let begun = self.lab.with_host(|host, _| {
                host.take_notices();
                host.take_begun()
            });
            for number in begun {
                for identity in self.lab.host().session(number).own_bots() {
                    self.bots.push(self.lab.desks.len());
                    self.lab.add(identity, Box::new(Bot::new(1)));
                }
            }
        }
        for (number, file) in self.files.iter_mut().enumerate() {
            assert!(!self.lab.host().is_broken(number), "a session panicked");
            let session = self.lab.host().session(number);
            if file.pending.is_empty() && session.needs_attention() && !session.over() {
                file.pending = self.lab.with_host(|host, _| {
                    let session = host.visit(number);
                    session.take_notices();
                    session.take_entries()
                });
                file.due = now + self.disk;
            } else if !file.pending.is_empty() && file.due <= now {
                file.store.write(&file.pending).unwrap();
                let count = std::mem::take(&mut file.pending).len();
                self.lab.with_host(|host, now| host.visit(number).stored(now, Ok(count)));
            }
        }
    }

    /// Runs for so many seconds, or until `done`.
    pub fn run(&mut self, seconds: Micros, done: impl Fn(&Self) -> bool) {
        let end = self.lab.now + seconds * SECOND;
        while self.lab.now < end && !done(self) {
            self.step();
        }
    }

    /// The sessions in which anyone has had a seat, as stored.
    pub fn records(&self) -> Vec<Reader> {
        let index = Index::of_folder(self.folder.path()).unwrap();
        let mut sessions = index.sessions();
        sessions.sort_by_key(|it| &it.label);
        sessions
            .into_iter()
            .filter(|it| !it.joined.is_empty())
            .map(|it| Reader::open(&it.path).unwrap())
            .collect()
    }
}
