//! A host with a waiting room in virtual time, its sessions' real files, and people who come to it.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::Arc;

use snapback_bots::Bot;
use snapback_lab::virtual_time::{self, CODE, Desk, Lab};
use snapback_records::{Listing, Reader, Store};
use snapback_server::{Host, Options, Pairing, Session};
use snapback_shared::client::view::{Controls, View};
use snapback_shared::client::{Client, Player};
use snapback_shared::net::Machine;
use snapback_shared::physics::command::Buttons;
use snapback_shared::protocol::greeting::{Identity, PlayerKind};
use snapback_shared::protocol::layout::{Exit, Layout};
use snapback_shared::protocol::message::{Reply, Step};
use snapback_shared::protocol::question::Response;
use snapback_shared::time::{MS, Micros, SECOND};
use snapback_study::entries::{Entry, Header};
use snapback_study::plan::{Overrides, Plan};
use snapback_study::procedure::exit;
use tempfile::TempDir;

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
        seen.is_queueing = client.step().is_some() && *client.layout() == Layout::WaitingRoom;
        match (client.step(), client.layout()) {
            (Some(_), Layout::Farewell { exit, completion }) => {
                seen.farewell = Some((*exit, completion.clone()))
            }
            (Some((_, Step::Consent(_))), _) if self.declines => client.stop(),
            (Some((key, Step::Consent(_) | Step::Lobby(_) | Step::Debrief(_))), _) => {
                client.reply(key, Reply::Continue)
            }
            (Some((key, Step::Question { .. })), _) => {
                client.reply(key, Reply::Answer(Response::Text(self.identity.token.to_string()), 0));
            }
            _ => {}
        }
        now + self.frame
    }
}

/// A session's file, and what is on its way there.
struct File {
    store: Store,
    pending: Vec<Entry>,
    due: Micros,
}

pub struct Hall {
    pub lab: Lab<Host>,
    pub plan: Arc<Plan>,
    pub folder: TempDir,
    /// How long a write takes.
    pub disk: Micros,
    pairing: Pairing,
    files: Vec<File>,
    made: u64,
    /// The desks of the server's own bots.
    bots: Vec<usize>,
}

const OPTIONS: Options = Options { recorded: true, replays: true, playground: false, own_bots: 0 };

impl Hall {
    /// It waits 20 s for someone who is away.
    pub fn new(text: &str, sessions: usize, bot_after: Option<Micros>) -> Self {
        let plan = Plan::parse("plan.toml", text, None, snapback::builtin::sources(), &Overrides::default());
        let plan = Arc::new(plan.unwrap());
        let pairing = Pairing {
            code: CODE.into(),
            sessions,
            bots: 0,
            bot_after,
            patience: 20 * SECOND,
            earlier_ids: Vec::new(),
        };
        let (lab, folder) = (Lab::new(Host::new(plan.clone(), pairing.clone())), TempDir::new().unwrap());
        Self { lab, plan, folder, disk: 5 * MS, pairing, files: Vec::new(), made: 0, bots: Vec::new() }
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
        std::mem::take(&mut self.bots).into_iter().for_each(|desk| self.switch_off(desk));
        let listings = snapback_records::survey(self.folder.path()).unwrap();
        let people = || listings.iter().map(|listing| &listing.progress.participants);
        let endings = |Listing { header, progress, .. }: &Listing| {
            let ending = |why| exit(why, (None, &self.plan.conditions), header, progress);
            progress
                .participants
                .iter()
                .map(|it| (it.person.id.clone(), it.parted.map(ending)))
                .collect::<Vec<_>>()
        };
        let pairing = Pairing {
            sessions: self.pairing.sessions - people().filter(|it| !it.is_empty()).count(),
            earlier_ids: listings.iter().flat_map(endings).collect(),
            ..self.pairing.clone()
        };
        let mut host = Host::new(self.plan.clone(), pairing);
        for listing in listings.iter().filter(|listing| !listing.progress.finished) {
            let (store, header, progress) =
                Store::resume(self.folder.path(), &listing.header.name, &self.plan).unwrap().unwrap();
            host.add(0, Session::resume(self.plan.clone(), header, progress, OPTIONS));
            self.files.push(File { store, pending: Vec::new(), due: 0 });
        }
        self.lab.restart(host, downtime);
    }

    /// Moves on one instant, and does what the host's owner does.
    pub fn step(&mut self) {
        self.lab.step();
        let now = self.lab.now;
        if now < self.lab.server_frozen_until {
            return;
        } else if self.lab.server().wants_session() {
            self.made += 1;
            let (name, header) =
                (format!("s{}", self.made), virtual_time::header(&self.plan, self.made, None));
            let schedule = self.plan.schedule(self.plan.assignment(self.made as u32), self.made);
            let header = Header { name, schedule, simulated: false, ..header };
            let store = Store::create(self.folder.path(), &header, &self.plan).unwrap();
            self.files.push(File { store, pending: Vec::new(), due: 0 });
            self.lab.with_server(|host, now| host.add(now, Session::new(self.plan.clone(), header, OPTIONS)));
        }
        if self.lab.server().has_news() {
            for number in self.lab.with_server(|host, _| (host.take_notices(), host.take_begun()).1) {
                for token in self.lab.server().session(number).own_bot_tokens() {
                    self.bots.push(self.lab.desks.len());
                    let identity = Identity { token, ..virtual_time::identity(0, PlayerKind::Bot) };
                    self.lab.add(identity, Box::new(Bot::new(1)));
                }
            }
        }
        for (number, file) in self.files.iter_mut().enumerate() {
            let session = self.lab.server().session(number);
            if file.pending.is_empty() && session.needs_attention() && !session.over() {
                let take = |session: &mut Session| (session.take_notices(), session.take_entries()).1;
                (file.pending, file.due) =
                    (self.lab.with_server(|host, _| take(host.visit(number))), now + self.disk);
            } else if !file.pending.is_empty() && file.due <= now {
                file.store.write(&file.pending).unwrap();
                let count = std::mem::take(&mut file.pending).len();
                self.lab.with_server(|host, now| host.visit(number).stored(now, Ok(count)));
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
        let listings = snapback_records::survey(self.folder.path()).unwrap().into_iter();
        listings
            .filter(|it| !it.progress.participants.is_empty())
            .map(|it| Reader::open(&it.path).unwrap())
            .collect()
    }
}
