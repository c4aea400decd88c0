//! One session, as a state machine. It is handed the time and datagrams; it hands back datagrams, entries to
//! store and lines to log, and is told when the entries are safe.

mod admission;
mod descriptions;
mod hosted;
mod orders;
mod rounds;
pub mod status;
mod steps;
mod traffic;
mod trials;

use std::net::SocketAddr;
use std::sync::Arc;

pub use admission::join_code;
pub(crate) use admission::same_id;
pub use orders::Order;
pub(crate) use rounds::Measured;
use snapback_shared::language::Catalogue;
use snapback_shared::net::transport::{admissible, is_greeting};
use snapback_shared::net::{Machine, Outbox};
use snapback_shared::protocol::message::{AttemptId, Parting, StepKey, ToClient, pack_content};
use snapback_shared::sim::Seat;
use snapback_shared::time::{Micros, SECOND};
use snapback_study::entries::{Action, Entry, Header, PageVisit, Person, Progress, Warning};
use snapback_study::plan::Plan;
use snapback_study::procedure::Procedure;

use crate::Options;
use crate::gate::Gate;
use crate::measure::PositionHistory;
use crate::peer::Peer;
use crate::round::{Peers, Round};
use admission::PathCheck;
use descriptions::Descriptions;
use trials::LastInterval;

/// How long a server that is told to stop waits for draw logs, and then for its goodbyes to be acknowledged.
const STOPPING_PATIENCE: Micros = 4 * SECOND;
/// How often things that only time changes are looked at.
const REVIEW_EVERY: Micros = SECOND / 2;
/// Lines that nobody collects are dropped past this many.
const MAX_NOTICES: usize = 1024;

/// A client in a seat.
struct Occupant {
    person: Person,
    peer: Peer,
    /// Whether the person is in the record.
    enrolled: bool,
    path: PathCheck,
    ready: bool,
    /// How often they have said that they are. It can be taken back before they are shown anything else.
    times_ready: usize,
    /// The step last sent.
    shown: Option<StepKey>,
    /// Whether that waits for their reply.
    must_act: bool,
    /// Why and since when they are on their way out.
    parting: Option<(Parting, Micros)>,
    /// Draw logs for which a receipt is owed, once they are stored.
    logs_taken: Vec<AttemptId>,
}

impl Occupant {
    fn new(person: Person, peer: Peer) -> Self {
        Self {
            person,
            peer,
            enrolled: false,
            path: PathCheck::Passed,
            ready: false,
            times_ready: 0,
            shown: None,
            must_act: false,
            parting: None,
            logs_taken: Vec::new(),
        }
    }
}

struct Seats(Vec<Option<Occupant>>);

impl Peers for Seats {
    fn peer(&mut self, seat: Seat) -> Option<&mut Peer> {
        self.0[seat].as_mut().map(|occupant| &mut occupant.peer)
    }
}

/// How far a server that was told to stop has come, and since when.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Stopping {
    CollectingLogs(Micros),
    SayingGoodbye(Micros),
    Stopped,
}

/// The authoritative session.
pub struct Session {
    plan: Arc<Plan>,
    header: Header,
    options: Options,
    procedure: Procedure,
    progress: Progress,
    content: Vec<u8>,
    catalogue: Catalogue,
    descriptions: Descriptions,
    gate: Gate,
    seats: Seats,
    /// The page that each seat was last sent, and when. A break goes on while its client reconnects.
    open_pages: Vec<Option<(PageVisit, Micros)>>,
    round: Option<Round>,
    last_interval: Option<LastInterval>,
    /// The latest rounds, whose draw logs may still come.
    histories: Vec<PositionHistory>,
    /// The seats of those rounds, and whether the console has had each as it now stands.
    measured: Vec<(Measured, bool)>,
    entries: Vec<Entry>,
    /// Entries made and not yet stored, whether or not they have been collected.
    unstored: usize,
    storage_trouble: Option<String>,
    notices: Vec<String>,
    /// What the console shows for as long as this server runs.
    alerts: Vec<String>,
    /// The ids that people gave in the study's other sessions, each with its session.
    earlier_ids: Vec<(String, String)>,
    /// How long it waits for someone who is away, if nobody is there to end it.
    patience: Option<Micros>,
    /// When each seat last had a client, or was last asked to do something new.
    active: Vec<Micros>,
    stopping: Option<Stopping>,
    /// When the last round ended, a client was last lost, or the server started.
    quiet_since: Micros,
    /// When steps are next worked out. Anything that may change one brings this forward.
    review: Micros,
    datagram: Vec<u8>,
    message: Vec<u8>,
}

impl Session {
    /// A new session, whose clock starts at 0. `header.schedule` must be of this plan.
    pub fn new(plan: Arc<Plan>, header: Header, options: Options) -> Self {
        let procedure = Procedure::new(plan.clone(), &header);
        Self {
            content: pack_content(&plan.content),
            descriptions: Descriptions::of(&procedure),
            procedure,
            catalogue: plan.flow.language.catalogue(),
            open_pages: vec![None; plan.players],
            patience: None,
            active: vec![0; plan.players],
            seats: Seats((0..plan.players).map(|_| None).collect()),
            plan,
            header,
            options,
            progress: Progress::default(),
            gate: Gate::default(),
            round: None,
            last_interval: None,
            histories: Vec::new(),
            measured: Vec::new(),
            entries: Vec::new(),
            unstored: 0,
            storage_trouble: None,
            notices: Vec::new(),
            alerts: Vec::new(),
            earlier_ids: Vec::new(),
            stopping: None,
            quiet_since: 0,
            review: 0,
            datagram: Vec::new(),
            message: Vec::new(),
        }
    }

    /// A session that goes on from where its record stands.
    pub fn resume(plan: Arc<Plan>, header: Header, progress: Progress, options: Options) -> Self {
        let mut session = Self { progress, ..Self::new(plan, header, options) };
        session.restart_trial();
        if session.has_begun() || !session.progress.actions.is_empty() {
            session.record(Entry::Acted(Action::Restart));
        }
        session
    }

    /// Has bots asked what people are, for a rehearsal of the analysis.
    pub fn ask_bots(&mut self) {
        self.procedure.ask_bots();
    }

    /// The entries made since the last call. Report on them with [`Session::stored`].
    pub fn take_entries(&mut self) -> Vec<Entry> {
        std::mem::take(&mut self.entries)
    }

    /// The log lines made since the last call.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    /// Learns that this many entries are safe, or why they could not be written. Until they are, no round starts.
    pub fn stored(&mut self, now: Micros, result: Result<usize, String>) {
        self.review = 0;
        match result {
            Ok(count) => {
                self.unstored -= count;
                if self.storage_trouble.take().is_some() {
                    self.notice("the record can be written again; the session goes on");
                }
            }
            Err(cause) => {
                if self.storage_trouble.is_none() {
                    self.notice(&format!("PAUSED: {cause}. Nothing is lost while this server runs, and it goes on by itself once it can write"));
                }
                self.storage_trouble = Some(cause);
                if self.round.as_ref().is_none_or(|round| !round.in_play()) {
                    self.interrupt(now, "it could not be recorded");
                }
            }
        }
    }

    /// Tells the experimenter of some trouble, in the log and on the console, once.
    pub fn alert(&mut self, words: String) {
        if !self.alerts.contains(&words) && self.alerts.len() < MAX_NOTICES {
            self.notice(&format!("WARNING: {words}"));
            self.alerts.push(words);
        }
    }

    /// Learns the ids that people gave in the study's other sessions, each with its session.
    pub fn know_of(&mut self, earlier_ids: Vec<(String, String)>) {
        self.earlier_ids = earlier_ids;
        (0..self.plan.players).for_each(|seat| self.check_id(seat));
    }

    /// Warns if a seat's holder has an id that was given before.
    fn check_id(&mut self, seat: Seat) {
        let Some(id) = self.progress.holder(seat).map(|holder| &holder.person.id) else { return };
        if let Some((_, session)) = self.earlier_ids.iter().find(|(earlier, _)| same_id(earlier, id)) {
            self.alert(format!(
                "Seat {}: the id {id} was also given in session {session}. If that was someone else, free the seat and join with another",
                seat + 1
            ));
        }
    }

    /// Stores what the console has warned of, unless the record is closed.
    pub(crate) fn keep_warning(&mut self, warning: Warning) {
        if !self.progress.finished {
            self.record(Entry::Warned(warning));
        }
    }

    /// Begins to stop before the end, keeping all that was played.
    pub fn stop(&mut self, now: Micros) {
        if self.stopping.is_none() {
            self.interrupt(now, "the server was stopped");
            (self.stopping, self.review) = (Some(Stopping::CollectingLogs(now)), 0);
        }
    }

    /// Whether it ran to its end, and that is stored.
    pub fn finished(&self) -> bool {
        self.progress.finished && self.unstored == 0
    }

    /// Whether it has finished and every client has gone, or it has stopped.
    pub fn over(&self) -> bool {
        (self.finished() && self.seats.0.iter().all(Option::is_none))
            || self.stopping == Some(Stopping::Stopped)
    }

    /// How far it has come.
    pub fn progress(&self) -> &Progress {
        &self.progress
    }

    /// The world of the round that is on.
    pub fn world(&self) -> Option<&snapback_shared::sim::World> {
        self.round.as_ref().map(|round| &round.world)
    }

    /// The longest of its links' queues in datagrams, and of its connections' backlogs in bytes.
    pub fn longest_queues(&self) -> (usize, usize) {
        let peers = self.seats.0.iter().flatten().map(|occupant| &occupant.peer);
        peers.fold((0, 0), |most, peer| {
            (most.0.max(peer.up.queued()).max(peer.down.queued()), most.1.max(peer.connection.backlog()))
        })
    }

    fn record(&mut self, entry: Entry) {
        self.progress.apply(&entry);
        self.review = 0;
        if self.options.recorded {
            self.entries.push(entry);
            self.unstored += 1;
        }
    }

    fn notice(&mut self, line: &str) {
        self.review = 0;
        if self.options.recorded && self.notices.len() < MAX_NOTICES {
            self.notices.push(line.into());
        }
    }

    /// Names the seat's participant only if they have consented.
    fn notice_of(&mut self, seat: Seat, what: &str) {
        let who = self.progress.holder(seat).map_or("a newcomer", |holder| &holder.person.id);
        self.notice(&format!("seat {}: {who} {what}", seat + 1));
    }

    /// Drops a seat's client, if it has one. The seat stays its holder's.
    fn vacate(&mut self, now: Micros, seat: Seat, why: &str) {
        let Some(occupant) = &self.seats.0[seat] else { return };
        if occupant.parting.is_none() && occupant.peer.confirmed && self.stopping.is_none() {
            self.quiet_since = now;
            self.notice_of(seat, why);
        }
        self.interrupt(now, &format!("seat {} {why}", seat + 1));
        (self.seats.0[seat], self.review, self.active[seat]) = (None, 0, now);
    }

    fn go_on_stopping(&mut self, now: Micros) {
        let last = self.progress.attempts.last().map_or(&[][..], |attempt| &attempt.seats);
        let owed =
            last.iter().zip(&self.seats.0).any(|((_, logged), occupant)| !logged && occupant.is_some());
        match self.stopping {
            Some(Stopping::CollectingLogs(since)) if !owed || now > since + STOPPING_PATIENCE => {
                self.seats
                    .0
                    .iter_mut()
                    .flatten()
                    .for_each(|occupant| occupant.peer.connection.post(&ToClient::Stopping));
                self.stopping = Some(Stopping::SayingGoodbye(now));
            }
            // A client that has heard goes silent, so there is no receipt to wait for: only time for a repeat.
            Some(Stopping::SayingGoodbye(since)) if now > since + STOPPING_PATIENCE / 16 => {
                self.stopping = Some(Stopping::Stopped)
            }
            _ => {}
        }
    }
}

impl Machine for Session {
    fn receive(&mut self, now: Micros, from: SocketAddr, datagram: &[u8]) {
        if !admissible(datagram) {
            return;
        }
        if is_greeting(datagram) {
            // A client that finds no answer waits for the server to come back.
            return if self.stopping.is_none() {
                self.receive_hello(now, from, datagram)
            };
        }
        if let Some(occupant) =
            self.seats.0.iter_mut().flatten().find(|occupant| occupant.peer.address == from)
        {
            occupant.peer.arrive(now, datagram);
        }
    }

    fn poll(&mut self, now: Micros, out: &mut Outbox) -> Micros {
        // What is due leaves first, so that no other work makes it late.
        self.seats.0.iter_mut().flatten().for_each(|occupant| occupant.peer.release(now, out));
        self.gate.send(out);
        (0..self.plan.players).for_each(|seat| self.receive_from(now, seat, out));
        self.run_round(now);
        if self.review <= now {
            self.report_blockages(now);
            self.drop_silent_clients(now);
            (0..self.plan.players).for_each(|seat| self.check_path(now, seat));
            self.release_if_left_waiting(now);
            let hushed = self.last_interval.map(|last| last.until).filter(|&until| now < until);
            if self.round.is_none() && hushed.is_none() {
                self.finish_if_done(now);
                self.go_on_stopping(now);
                self.start_round(now);
                self.publish(now);
                self.run_round(now);
            }
            self.review = now + if self.stopping.is_some() { REVIEW_EVERY / 10 } else { REVIEW_EVERY };
            self.review = self.review.min(hushed.unwrap_or(Micros::MAX));
        }
        let next_tick = self.round.as_ref().map_or(Micros::MAX, Round::due);
        self.send_due(now, out).min(next_tick).min(self.review)
    }

    fn needs_attention(&self) -> bool {
        !self.entries.is_empty() || !self.notices.is_empty() || self.over()
    }
}
