//! A host: some sessions at one address, and the waiting room that fills them. Like a session, it does no I/O. Its
//! owner makes each session, with its file, when asked for one. A server of one session is a host with no waiting room.

mod guest;
mod room;

use std::net::SocketAddr;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

pub use room::{Pairing, RoomStatus};
use snapback_shared::net::transport::{admissible, is_greeting};
use snapback_shared::net::{Machine, Outbox};
use snapback_shared::protocol::greeting::{Answer, Refusal};
use snapback_shared::time::{MS, Micros};
use snapback_study::plan::Plan;

use crate::Session;
use room::{EarlierPart, Room};

/// How often the queue is looked at while anyone is in the room.
const PAIR_EVERY: Micros = 50 * MS;

struct Hosted {
    session: Session,
    due: Micros,
    /// Whether it needed attention after its last turn.
    flagged: bool,
    broken: bool,
}

impl Hosted {
    /// A bug in one session's code stops that session alone.
    fn guarded(&mut self, work: impl FnOnce(&mut Session) -> Micros) {
        let due = catch_unwind(AssertUnwindSafe(|| work(&mut self.session)));
        self.broken |= due.is_err();
        self.due = due.unwrap_or(0);
    }
}

/// Sessions, by their number from 0 in the order in which they were added.
pub struct Host {
    sessions: Vec<Hosted>,
    /// Those that are still running.
    live: Vec<usize>,
    room: Option<Room>,
    /// Those that have begun since the owner last asked.
    begun: Vec<usize>,
    next_pairing: Micros,
    /// Whether the last turn looked at the queue.
    has_paired: bool,
    stopping: bool,
    /// Those that have come to need attention in the last turn.
    roused: Vec<usize>,
}

impl Host {
    fn with(room: Option<Room>) -> Self {
        let (sessions, live, begun, roused) = Default::default();
        Self { sessions, live, room, begun, roused, next_pairing: 0, stopping: false, has_paired: false }
    }

    /// Of one session, which seats people itself.
    pub(crate) fn of_one(session: Session) -> Self {
        let mut host = Self::with(None);
        host.add(0, session);
        host
    }

    /// With a waiting room, and no session yet.
    pub fn new(plan: Arc<Plan>, pairing: Pairing) -> Self {
        Self::with(Some(Room::new(plan, pairing)))
    }

    /// Takes a session that is resumed, or one that it [wants](Host::wants_session). Returns its number.
    pub fn add(&mut self, now: Micros, mut session: Session) -> usize {
        let number = self.sessions.len();
        self.room.iter().for_each(|room| session.leave_unattended(now, room.pairing.patience));
        self.begun.extend(session.has_begun().then_some(number));
        self.sessions.push(Hosted { session, due: now, flagged: false, broken: false });
        self.live.push(number);
        number
    }

    /// The session that is ready for the next people.
    fn spare(&self) -> Option<usize> {
        let is_unused = |session: &Session| !session.has_begun() && session.open_seat().is_some();
        self.live.iter().copied().find(|&number| is_unused(&self.sessions[number].session))
    }

    /// Whether it should be given a new session.
    pub fn wants_session(&self) -> bool {
        !self.stopping
            && self.room.as_ref().is_some_and(|room| room.pairing.sessions > 0)
            && self.spare().is_none()
    }

    /// A session.
    pub fn session(&self, number: usize) -> &Session {
        &self.sessions[number].session
    }

    /// A session, which then gets a turn.
    pub fn visit(&mut self, number: usize) -> &mut Session {
        let hosted = &mut self.sessions[number];
        (hosted.due, hosted.flagged) = (0, false);
        &mut hosted.session
    }

    /// Whether a bug has stopped a session.
    pub(crate) fn is_broken(&self, number: usize) -> bool {
        self.sessions[number].broken
    }

    /// The sessions that have come to need attention in the last turn.
    pub(crate) fn roused(&self) -> &[usize] {
        &self.roused
    }

    /// The sessions that have begun or were resumed since the last call. Their own bots are to be started.
    pub fn take_begun(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.begun)
    }

    /// The waiting room's log lines since the last call.
    pub fn take_notices(&mut self) -> Vec<String> {
        self.room.as_mut().map(|room| std::mem::take(&mut room.notices)).unwrap_or_default()
    }

    /// Whether its owner has any of those to take, or a session to make.
    pub fn has_news(&self) -> bool {
        self.wants_session()
            || !self.begun.is_empty()
            || self.room.as_ref().is_some_and(|room| !room.notices.is_empty())
    }

    /// How the waiting room stands.
    pub fn status(&self, now: Micros) -> RoomStatus {
        self.room.as_ref().map(|room| room.status(now)).unwrap_or_default()
    }

    /// Pairs nobody any more. Those who wait get no answer, and so find their way back to a server that is started again.
    pub fn stop(&mut self) {
        self.stopping = true;
    }

    /// Whether no session is running or to come, and everyone has been told so.
    pub fn over(&self) -> bool {
        let is_done = |room: &Room| self.stopping || room.pairing.sessions == 0 && room.is_empty();
        self.live.is_empty() && self.room.as_ref().is_none_or(is_done)
    }

    /// A session that has begun, and has a seat to fill.
    fn with_open_seat(&self) -> Option<usize> {
        let has_one = |session: &Session| session.has_begun() && session.open_seat().is_some();
        self.live.iter().copied().find(|&number| has_one(&self.sessions[number].session))
    }

    fn greet(&mut self, now: Micros, from: SocketAddr, datagram: &[u8]) {
        let is_full = self.with_open_seat().is_none();
        let Some(room) = self.room.as_mut().filter(|_| !self.stopping) else { return };
        let Some(hello) = room.gate.read(now, from, datagram) else { return };
        let by_id = hello.identity.participant.as_deref().and_then(|id| {
            self.sessions
                .iter()
                .enumerate()
                .find_map(|(number, it)| Some((number, it.session.holds_seat(id)?)))
        });
        let by_token = self.sessions.iter().rposition(|it| it.session.knows_token(&hello));
        let holder = by_token.or(by_id.filter(|(_, (holds, _))| *holds).map(|it| it.0));
        let exit = by_token.and_then(|number| self.sessions[number].session.exit_of(hello.identity.token));
        let owner = holder.filter(|_| exit.is_none());
        match owner {
            // A session that a bug has stopped can be resumed, so its people are left to ask again.
            Some(number) if self.sessions[number].broken => return,
            Some(number) if self.live.contains(&number) => self.sessions[number].guarded(|session| {
                session.receive(now, from, datagram);
                0
            }),
            Some(_) => return room.gate.answer(now, from, datagram, Err(Refusal::Over)),
            None => {
                let earlier = by_id.map(|(number, (_, token))| self.sessions[number].session.exit_of(token));
                let answer = match (exit, earlier) {
                    (Some((exit, true)), _) => room.admit_to_leave(now, from, &hello, exit),
                    (Some((_, false)), _) | (_, Some(Some((_, false)))) => Ok(Answer::Wait),
                    _ => {
                        let earlier = earlier.map(|ended| EarlierPart { exit: ended.map(|(exit, _)| exit) });
                        room.admit(now, from, &hello, earlier, is_full && room.pairing.sessions == 0)
                    }
                };
                room.gate.answer(now, from, datagram, answer);
            }
        }
        // Datagrams are told apart by address, so whoever had this one before loses it.
        if owner
            .map_or(room.has_address(from), |number| self.sessions[number].session.seat_at(from).is_some())
        {
            owner.into_iter().for_each(|_| room.lose_address(from));
            for &other in self.live.iter().filter(|&&other| Some(other) != owner) {
                self.sessions[other].session.lose_address(now, from);
            }
        }
    }

    /// Gives a session's open seats to those who have waited longest.
    fn fill(&mut self, now: Micros, number: usize) -> Option<()> {
        let (room, hosted) = (self.room.as_mut()?, &mut self.sessions[number]);
        while let Some(seat) = hosted.session.open_seat() {
            let guest = room.next(now)?;
            hosted.session.take_in(now, seat, (&guest.identity, guest.peer), guest.consent);
            hosted.due = now;
        }
        Some(())
    }

    fn take_turn(&mut self, now: Micros, number: usize, out: &mut Outbox) {
        let hosted = &mut self.sessions[number];
        if !hosted.broken {
            hosted.guarded(|session| session.poll(now, out).max(now + 1));
        }
        // One that has the address to itself goes on telling latecomers that it is over.
        let is_over = self.room.is_some() && hosted.session.over();
        let needs_attention = hosted.session.needs_attention();
        let is_news = !std::mem::replace(&mut hosted.flagged, needs_attention) && needs_attention;
        self.roused.extend((is_news || is_over || hosted.broken).then_some(number));
        if is_over || hosted.broken {
            hosted.session.shed();
            self.live.retain(|&other| other != number);
        }
    }

    fn pair(&mut self, now: Micros) {
        while self.with_open_seat().and_then(|number| self.fill(now, number)).is_some() {}
        let (spare, is_full) = (self.spare(), self.with_open_seat().is_none());
        let Some(room) = &mut self.room else { return };
        if room.pairing.sessions == 0 && is_full {
            room.turn_away(now);
        } else if let Some((number, people)) =
            spare.zip(room.party(now)).filter(|_| room.pairing.sessions > 0)
        {
            let session = &mut self.sessions[number].session;
            session.begin_with(now, people);
            room.pairing.sessions -= 1;
            room.notices.push(format!(
                "session {} begins; {} more to come",
                session.name(),
                room.pairing.sessions
            ));
            self.begun.push(number);
            self.fill(now, number);
        }
    }
}

impl Machine for Host {
    fn receive(&mut self, now: Micros, from: SocketAddr, datagram: &[u8]) {
        let is_theirs =
            |&&number: &&usize| self.room.is_none() || self.sessions[number].session.seat_at(from).is_some();
        if !admissible(datagram) {
        } else if self.room.is_some() && is_greeting(datagram) {
            self.greet(now, from, datagram);
        } else if let Some(&number) = self.live.iter().find(is_theirs) {
            self.sessions[number].guarded(|session| {
                session.receive(now, from, datagram);
                0
            });
        } else if let Some(room) = &mut self.room {
            room.receive(now, from, datagram);
        }
    }

    fn poll(&mut self, now: Micros, out: &mut Outbox) -> Micros {
        self.roused.clear();
        self.has_paired = false;
        // One session at a time, the longest due first. The next needs a fresh look at the clock, or its emulator
        // would be later than it records.
        let first = self.live.iter().copied().min_by_key(|&number| self.sessions[number].due);
        first
            .filter(|&number| self.sessions[number].due <= now)
            .into_iter()
            .for_each(|it| self.take_turn(now, it, out));
        let mut next = self.live.iter().map(|&number| self.sessions[number].due).min().unwrap_or(Micros::MAX);
        if let Some(room) = self.room.as_mut().filter(|_| !self.stopping) {
            next = next.min(room.poll(now, out));
            if !room.is_empty() {
                if self.next_pairing <= now {
                    self.next_pairing = now + PAIR_EVERY;
                    self.pair(now);
                    self.has_paired = true;
                    next = now;
                }
                next = next.min(self.next_pairing);
            }
        }
        next.min(now + 3_600_000 * MS)
    }

    fn needs_attention(&self) -> bool {
        self.has_paired && self.has_news()
    }
}

#[cfg(test)]
mod tests {
    use snapback_shared::content::{Content, Source};
    use snapback_study::entries::Header;

    use super::*;
    use crate::Options;

    #[test]
    fn a_panic_in_one_session_stops_no_other() {
        let text = "[weapon.gun]\ndamage = 1\nspeed_px_s = 600\ninterval_ms = 100\nclip = 1\nreserve = 1\n\
                    reload_ms = 100\ngun_sprite = 'dot'\nshot_sprite = 'dot'";
        let files = [("art", "[palette]\n[sprite.dot]\nframes = ['.']"), ("gun", text)];
        let content =
            Content::read(files.map(|(file, text)| Source { file: file.into(), text: text.into() }).into());
        let plan = Arc::new(Plan::of_rounds("none", Vec::new(), Arc::new(content.unwrap())));
        let mut host = Host::with(None);
        for _ in 0..2 {
            host.add(0, Session::new(plan.clone(), Header::default(), Options::default()));
        }
        host.sessions[0].guarded(|_| panic!("a bug"));
        (0..2).for_each(|_| _ = host.poll(0, &mut |_, _| {}));
        assert_eq!(([0, 1].map(|number| host.is_broken(number)), &host.live[..]), ([true, false], &[1][..]));
        assert!(host.session(1).finished() && !host.session(0).finished());
    }
}
