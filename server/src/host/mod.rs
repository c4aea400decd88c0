//! A host: one address, one lobby, and the sessions that it fills. A lab's one session is a host's too. Like a session,
//! a host does no I/O: its owner makes each session's file when asked for one.

mod admission;
mod gate;
mod guest;
mod lobby;
mod log;
mod pairing;
mod register;
mod seating;
mod series;
mod sessions;
mod visits;

use std::net::SocketAddr;
use std::sync::Arc;

pub use gate::join_code;
pub use lobby::LobbyStatus;
pub use pairing::{Pairing, Tally};
pub use register::Earlier;
use snapback_shared::net::transport::{admissible, is_greeting};
use snapback_shared::net::{Machine, Outbox};
use snapback_shared::protocol::message::{Welcome, pack_content};
use snapback_shared::protocol::step::Exit;
use snapback_shared::time::{Micros, SECOND, as_ms};
use snapback_study::entries::{Action, Header, Progress, Visit, VisitKind};
use snapback_study::plan::Plan;
pub use visits::Played;

use crate::session::Setup;
use crate::status::Status;
use crate::{Options, Order, Session};
use gate::Gate;
use guest::{Guest, Purpose};
use lobby::Lobby;
use log::Log;
use pairing::Outlook;
use register::Register;
use sessions::{SeatId, Sessions};
use visits::Sequel;

/// It asks for a turn at least this often.
const LONGEST_SLEEP: Micros = 3600 * SECOND;

/// A server. Its sessions are numbered from 0, in the order in which they were added.
pub struct Host {
    setup: Arc<Setup>,
    code: String,
    gate: Gate,
    lobby: Lobby,
    sessions: Sessions,
    register: Register,
    log: Log,
    /// Those that its owner has not yet taken.
    visits: Vec<Visit>,
    /// Whether people are waiting who can be seated.
    wants_seating: bool,
    /// A series' sessions that have finished, here or before.
    finished: Tally,
    /// What a series had for the queue when that was last matched.
    outlook: Outlook,
    /// Whether the experimenter has paused all of a series.
    is_paused: bool,
    /// Whether the experimenter has ended all of it.
    is_closed: bool,
    /// Why its owner can store no visit or new session.
    trouble: Option<String>,
    /// What is wrong with each file of the folder that could not be read.
    passed_over: Vec<String>,
    next_match: Micros,
    stopping: bool,
}

impl Host {
    /// With no session yet. Without `pairing`, it must be [given](Host::add) its one session before any datagram.
    pub fn new(plan: Arc<Plan>, options: Options, code: String, pairing: Option<Pairing>) -> Self {
        let welcome = Welcome {
            content: pack_content(&plan.content).into(),
            language: options.recorded.then(|| plan.flow.language.clone()),
            keys: plan.flow.keys.clone(),
            frame_traces: plan.frame_traces(),
        };
        Self {
            setup: Arc::new(Setup { syllabus: plan.syllabus(), plan, options, welcome, pairing }),
            code,
            gate: Gate::default(),
            lobby: Lobby::default(),
            sessions: Sessions::default(),
            register: Register::default(),
            log: Log::default(),
            visits: Vec::new(),
            wants_seating: false,
            finished: Tally::default(),
            outlook: Outlook::default(),
            is_paused: false,
            is_closed: false,
            trouble: None,
            passed_over: Vec::new(),
            next_match: 0,
            stopping: false,
        }
    }

    /// Of one new session.
    pub fn of_one(plan: Arc<Plan>, options: Options, header: Header) -> Self {
        let mut host = Self::new(plan, options, header.code.clone(), None);
        host.add(0, header, Progress::default());
        host
    }

    /// Learns of people who took part elsewhere. A series does not seat them again, and a lab's experimenter is warned.
    pub fn remember(&mut self, people: Vec<Earlier>) {
        for earlier in people {
            // Their game then says hello again, and is told why not. An earlier visit is no news to someone who is back.
            let is_affected = |guest: &&Guest| {
                let is_known = |sequel: &Sequel| {
                    earlier.played.as_ref().is_some_and(|played| played.session == sequel.after)
                };
                guest.purpose == Purpose::Queue && !guest.sequel.as_ref().is_some_and(is_known)
            };
            if let Some(guest) = self.lobby.with_id(&earlier.id).filter(is_affected) {
                self.lobby.remove(guest.identity.token);
            }
            self.register.add(earlier);
        }
    }

    /// Learns of the visits to its series before it started.
    pub fn remember_visits<'a>(&mut self, visits: impl Iterator<Item = &'a Visit>) {
        for visit in visits {
            self.register.add_visit(visit, &self.setup.plan);
        }
    }

    fn record_visit(&mut self, visit: Visit) {
        // In a lab, the experimenter decides who may try again.
        if self.setup.pairing.is_some() {
            self.register.add_visit(&visit, &self.setup.plan);
        }
        if self.setup.options.live {
            self.visits.push(visit);
        }
    }

    /// The visits since the last call. Report on each with [`Host::visit_stored`].
    pub fn take_visits(&mut self) -> Vec<Visit> {
        std::mem::take(&mut self.visits)
    }

    /// Learns that a visit is on the disk. Nobody is shown a code before then.
    pub fn visit_stored(&mut self, now: Micros, visit: &Visit) {
        if matches!(visit.kind, VisitKind::Unseated(_)) {
            self.lobby.release_last_page(now, visit.token);
        }
    }

    /// Whether anyone is in its lobby.
    pub fn has_guests(&self) -> bool {
        !self.lobby.is_empty()
    }

    /// Takes a session that goes on from `progress`, and returns its number. Its schedule must be of the plan.
    pub fn add(&mut self, now: Micros, header: Header, progress: Progress) -> usize {
        let header = Header { code: self.code.clone(), ..header };
        let mut session = Session::new(now, self.setup.clone(), header, progress);
        if session.has_begun() && self.setup.pairing.is_some() {
            session.recall_own_bots();
        }
        if self.stopping {
            session.stop(now);
        }
        let number = self.sessions.add(now, session);
        for seat in 0..self.setup.plan.players {
            self.warn_of_earlier_id(SeatId { session: number, seat });
        }
        // A series that was paused as a whole stays so when it is resumed.
        self.is_paused =
            self.setup.pairing.is_some() && self.sessions.unfinished().all(|(_, it)| it.progress().paused());
        self.next_match = now;
        number
    }

    /// The plan of all its sessions.
    pub fn plan(&self) -> &Arc<Plan> {
        &self.setup.plan
    }

    /// Its join code.
    pub fn code(&self) -> &str {
        &self.code
    }

    /// A session.
    pub fn session(&self, number: usize) -> &Session {
        self.sessions.get(number)
    }

    /// A session, which then gets a turn.
    pub fn visit(&mut self, number: usize) -> &mut Session {
        self.sessions.visit(number)
    }

    /// Whether a bug has stopped a session.
    pub fn is_broken(&self, number: usize) -> bool {
        self.sessions.is_broken(number)
    }

    /// Stops a session that a bug in its owner has left with nobody to store it.
    pub fn mark_broken(&mut self, number: usize) {
        self.sessions.mark_broken(number);
    }

    /// The sessions that have come to need attention in the last turn.
    pub fn roused(&self) -> &[usize] {
        &self.sessions.roused
    }

    /// The log lines since the last call that belong to no session.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.log.lines)
    }

    /// How a session stands, with the newcomers for whom its seats are kept.
    pub fn status(&self, now: Micros, number: usize) -> Status {
        let mut status = self.session(number).status(now);
        for (seat, state) in status.seats.iter_mut().enumerate() {
            let Some(guest) = self.lobby.heading_for(SeatId { session: number, seat }) else { continue };
            let Some(doing) = log::doing(guest.stage) else { continue };
            state.step = doing.into();
            state.connected = now - guest.peer.heard < SECOND;
            state.can_free = !status.finished;
            state.real_ms = guest.peer.clean_round_trip().map(as_ms);
        }
        status
    }

    /// Carries out an order to a session, or says why it cannot be.
    pub fn order(&mut self, now: Micros, number: usize, order: Order) -> Result<(), String> {
        let session = self.sessions.visit(number);
        if let Order::FreeSeat { seat } = order
            && let seat_id = (SeatId { session: number, seat: seat.wrapping_sub(1) })
            && self.lobby.heading_for(seat_id).is_some()
            && !session.progress().finished
        {
            session.carry_out(now, Action::FreeSeat { seat });
            self.lobby
                .send_away(now, Exit::Dismissed.into(), |guest| guest.purpose == Purpose::Seat(seat_id));
            return Ok(());
        }
        session.order(now, order)
    }

    /// Stops every session, keeping all that was played. Those in the lobby get no answer any more, and so find their
    /// way back to a server that is started again.
    pub fn stop(&mut self, now: Micros) {
        if self.stopping {
            return;
        }
        self.stopping = true;
        for number in self.sessions.running().to_vec() {
            self.sessions.guarded(number, |session| session.stop(now));
        }
    }

    /// Whether no session is running or to come, and everyone has been told so.
    pub fn over(&self) -> bool {
        self.sessions.running().is_empty() && (self.stopping || self.is_done() && self.lobby.is_empty())
    }

    /// Whether no session is still to begin.
    pub fn is_done(&self) -> bool {
        self.places() == 0
    }

    fn take_turn(&mut self, now: Micros, number: usize, out: &mut Outbox) {
        if self.sessions.take_turn(now, number, out) {
            let session = self.sessions.get(number);
            self.register.add_session(session, &self.setup.plan);
            self.finished.add(
                session.stored_completeness(),
                session.assignment(),
                !session.progress().attempts.is_empty(),
            );
        }
    }
}

impl Machine for Host {
    fn receive(&mut self, now: Micros, from: SocketAddr, datagram: &[u8]) {
        if !admissible(datagram) {
            return;
        }
        if is_greeting(datagram) {
            // A client that finds no answer waits for the server to come back.
            if !self.stopping {
                self.greet(now, from, datagram);
            }
        } else if let Some(seat_id) = self.sessions.seat_at(from) {
            self.sessions.guarded(seat_id.session, |session| session.arrive(now, seat_id.seat, datagram));
        } else {
            self.lobby.arrive(now, from, datagram);
        }
    }

    fn poll(&mut self, now: Micros, out: &mut Outbox) -> Micros {
        self.sessions.roused.clear();
        // One session at a time, the longest due first. The next needs a fresh look at the clock, or its emulator
        // would be later than it records.
        if let Some((due, number)) = self.sessions.next_due()
            && due <= now
        {
            self.take_turn(now, number, out);
        }
        self.gate.send(out);
        let mut next = now + LONGEST_SLEEP;
        if self.lobby.is_empty() {
            self.wants_seating = false;
        } else if !self.stopping {
            self.attend_lobby(now, out);
            next = self.lobby.due().min(self.next_match);
        }
        self.sessions.next_due().map_or(next, |(due, _)| due.min(next))
    }

    /// Whether its owner has lines to log, visits to store or people to seat.
    fn needs_attention(&self) -> bool {
        self.wants_seating() || !self.visits.is_empty() || !self.log.lines.is_empty()
    }
}

#[cfg(test)]
mod tests {
    use snapback_shared::content::{Content, Source};

    use super::*;

    #[test]
    fn a_panic_in_one_session_stops_no_other() {
        let text = "[weapon.gun]\ndamage = 1\nspeed_px_s = 600\ninterval_ms = 100\nclip = 1\nreserve = 1\n\
                    reload_ms = 100\ngun_sprite = 'dot'\nshot_sprite = 'dot'";
        let files = [("art", "[palette]\n[sprite.dot]\nframes = ['.']"), ("gun", text)];
        let content =
            Content::read(files.map(|(file, text)| Source { file: file.into(), text: text.into() }).into());
        let plan = Arc::new(Plan::of_rounds("none", Vec::new(), Arc::new(content.unwrap())));
        let mut host = Host::new(plan, Options::default(), String::new(), None);
        for _ in 0..2 {
            host.add(0, Header::default(), Progress::default());
        }
        host.sessions.guarded::<()>(0, |_| panic!("a bug"));
        for _ in 0..2 {
            host.poll(0, &mut |_, _| {});
        }
        assert_eq!([0, 1].map(|number| host.is_broken(number)), [true, false]);
        assert!(host.session(1).finished() && !host.session(0).finished());
    }
}
