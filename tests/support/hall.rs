//! A host with a waiting room in virtual time, its sessions' real files, and people who come to it.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeSet, VecDeque};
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
use snapback_shared::protocol::question::{Form, Response};
use snapback_shared::protocol::step::{Banner, Cause, Exit, NextVisit, Reply, Step};
use snapback_shared::random::Stream;
use snapback_shared::settings::Settings;
use snapback_shared::time::{MS, Micros, SECOND};
use snapback_study::entries::Entry;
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
    /// The step that is open.
    pub step: Option<Step>,
    pub banner: Option<Banner>,
    pub cause: Option<Cause>,
    pub farewell: Option<(Exit, Option<String>)>,
    pub next_visit: Option<NextVisit>,
    /// The id of each question that they replied to, the text of each page that they read, and `debrief`.
    pub diary: Vec<String>,
}

impl Seen {
    pub fn is_queueing(&self) -> bool {
        matches!(self.step, Some(Step::Queueing(_)))
    }
}

/// What someone does about a step that waits for them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Attention {
    #[default]
    Replies,
    /// They give no reply, but move the mouse.
    Busy,
    Absent,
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
    pub attention: Rc<Cell<Attention>>,
    /// Their next responses. After those they answer with their token.
    pub responses: VecDeque<Response>,
    pub seen: Rc<RefCell<Seen>>,
}

/// Someone who gives this join code and participant id.
pub fn person(code: &str, token: u128, id: &str) -> Identity {
    Identity {
        code: code.into(),
        token,
        participant: Some(id.into()),
        kind: PlayerKind::Human,
        agent: None,
        resumes_agent: false,
    }
}

pub fn visitor(token: u128, id: &str) -> Visitor {
    Visitor {
        identity: person(CODE, token, id),
        declines: false,
        frame: SECOND / 60,
        hidden: Rc::default(),
        attention: Rc::default(),
        responses: VecDeque::new(),
        seen: Rc::default(),
    }
}

impl Visitor {
    /// How they were told that their part had ended.
    pub fn exit(&self) -> Option<Exit> {
        self.seen.borrow().farewell.as_ref().map(|it| it.0)
    }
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
        seen.step = client.step().map(|(_, step)| step.clone());
        seen.banner = client.banner(now);
        match client.step().filter(|_| self.attention.get() == Attention::Replies) {
            Some((_, Step::Questions(page))) => seen.diary.push(page.items[0].question.id.clone()),
            Some((_, Step::Instructions { text, .. })) => seen.diary.push(text.clone()),
            Some((_, Step::Debrief(_))) => seen.diary.push("debrief".into()),
            _ => {}
        }
        match client.step() {
            Some((_, Step::End { exit, cause, completion, next_visit })) => {
                seen.farewell = Some((*exit, completion.clone()));
                seen.next_visit = *next_visit;
                seen.cause = *cause;
            }
            _ if self.attention.get() == Attention::Absent => {}
            _ if self.attention.get() == Attention::Busy => client.note_input(now),
            Some((_, Step::Consent(_))) if self.declines => client.stop(),
            Some((
                key,
                Step::Consent(_)
                | Step::Instructions { .. }
                | Step::Tutorial(_)
                | Step::Ready { .. }
                | Step::Debrief(_),
            )) => client.reply(key, Reply::Continue),
            Some((key, Step::Questions(page))) => {
                let token = self.identity.token;
                let is_text = page.items[0].question.form == Form::Text;
                let response =
                    if is_text { Response::Text(token.to_string()) } else { Response::Number(token as f64) };
                client.reply(key, Reply::answer(self.responses.pop_front().unwrap_or(response), 0));
            }
            _ => {}
        }
        now + self.frame
    }
}

/// Gives a computer a real network of this round trip and loss.
pub fn connect_over(desk: &mut Desk, now: Micros, latency_ms: u32, loss_pct: &str) {
    let mut link = Settings { latency_ms, ..Settings::default() };
    link.set("loss_pct", loss_pct).unwrap();
    desk.up.emulate(now, &link, None, 1);
    desk.down.emulate(now, &link, None, 2);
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
    /// The terms with which the server next starts.
    pub pairing: Pairing,
    /// Likewise, whether it is a pilot.
    pub pilot: bool,
    /// The server's log.
    pub log: RefCell<Vec<String>>,
    /// It has none only while it starts.
    server: Option<StudyFolder>,
    /// When it next looks at its folder.
    next_look: Micros,
    files: Vec<SessionFile>,
    starts: u64,
    /// The desks of the server's own bots.
    bots: Vec<usize>,
}

impl Hall {
    /// It waits 20 s for someone who is away.
    pub fn new(text: &str, sessions: usize, bot_after: Option<Micros>) -> Self {
        Self::with_terms(text, Pairing { bot_after, patience: 20 * SECOND, ..Pairing::of(sessions) })
    }

    pub fn with_terms(text: &str, pairing: Pairing) -> Self {
        let plan = Arc::new(parse(text).unwrap());
        let lab = Lab::new(Host::new(plan.clone(), Options::STUDY, CODE.into(), Some(pairing)));
        let folder = TempDir::new().unwrap();
        let mut hall = Self {
            lab,
            plan,
            folder,
            disk: 5 * MS,
            pairing,
            pilot: false,
            log: RefCell::default(),
            server: None,
            next_look: 0,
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

    /// Likewise, over a real network of this round trip and loss.
    pub fn arrive_over(&mut self, who: &Visitor, latency_ms: u32, loss_pct: &str) {
        let now = self.lab.now;
        connect_over(self.arrive(who), now, latency_ms, loss_pct);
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
        let opening = Opening {
            code: Some(CODE.into()),
            series: Some(self.pairing),
            pilot: self.pilot,
            ..Opening::default()
        };
        let opened = StudyFolder::open(index, &self.plan, opening, random, &|_| {}).unwrap();
        self.server = Some(opened.folder);
        self.files.extend(opened.stores.into_iter().map(|store| SessionFile {
            store,
            pending: Vec::new(),
            due: 0,
        }));
        self.lab.restart(opened.host, downtime);
    }

    /// Moves on one instant, and does what the host's owner does.
    pub fn step(&mut self) {
        self.lab.step();
        let now = self.lab.now;
        let Some(server) = self.server.as_mut().filter(|_| now >= self.lab.server_frozen_until) else {
            return;
        };
        let looks = now >= self.next_look;
        if looks {
            self.next_look = now + SECOND;
        }
        if looks || self.lab.host().needs_attention() {
            let log = |line: &str| self.log.borrow_mut().push(line.into());
            for line in self.lab.with_host(|host, _| host.take_notices()) {
                log(&line);
            }
            if let Some((number, store)) = server.attend(&mut self.lab, looks, &log).begun {
                self.files.push(SessionFile { store, pending: Vec::new(), due: 0 });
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
                    self.log.borrow_mut().extend(session.take_notices());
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

    /// The sessions, as stored.
    pub fn records(&self) -> Vec<Reader> {
        let index = Index::of_folder(self.folder.path()).unwrap();
        let mut sessions = index.sessions();
        sessions.sort_by_key(|it| &it.label);
        sessions.into_iter().map(|it| Reader::open(&it.path).unwrap()).collect()
    }
}
