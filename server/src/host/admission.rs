//! Who gets in, and where to. Every hello is decided here, for a lab's one session and for a series alike.

use std::net::{IpAddr, SocketAddr};

use snapback_shared::protocol::greeting::{
    AgentRefusal, Answer, Hello, Identity, PlayerKind, Refusal, check_participant,
};
use snapback_shared::protocol::step::Cause;
use snapback_shared::time::Micros;
use snapback_study::entries::{Farewell, Person, TokenDigest, Visit, VisitKind, same_id};
use snapback_study::plan::Screening;

use super::Host;
use super::guest::{Guest, Purpose};
use super::pairing::Outlook;
use super::register::LastPage;
use super::sessions::SeatId;
use crate::peer::Peer;
use crate::session::{Participation, Setup};

/// The number of a lab's one session.
pub(super) const LAB_SESSION: usize = 0;

/// The most visits to a series. Whoever has the link could otherwise fill its disk and its memory.
const MOST_VISITS: usize = 200_000;

/// What becomes of a hello that is not refused.
enum Decision {
    /// They go back to the seat that is theirs.
    Rejoin(SeatId),
    /// They come into the lobby.
    Enter(Purpose),
    /// Things may be about to change.
    AskAgain,
}

/// Someone who has had a seat.
struct Known<'a> {
    person: &'a Person,
    session: usize,
    part: Participation,
}

impl Host {
    pub(super) fn greet(&mut self, now: Micros, from: SocketAddr, datagram: &[u8]) {
        let Some(hello) = self.gate.read(now, from, datagram) else { return };
        let answer =
            self.decide(now, from, &hello).and_then(|decision| self.let_in(now, from, &hello, decision));
        self.gate.answer(now, from, datagram, answer);
    }

    /// Whether an address may give a join code now.
    pub(crate) fn may_try_code(&mut self, now: Micros, ip: IpAddr) -> bool {
        self.gate.may_try_code(now, ip)
    }

    /// Only a newcomer's is logged: a game that is still looking for an earlier session asks again and again.
    pub(crate) fn note_wrong_code(&mut self, now: Micros, ip: IpAddr, is_newcomer: bool) {
        self.gate.penalise(now, ip);
        if is_newcomer && self.setup.options.recorded {
            self.log.add("someone gave a wrong join code".into());
        }
    }

    fn let_in(
        &mut self,
        now: Micros,
        from: SocketAddr,
        hello: &Hello,
        decision: Decision,
    ) -> Result<Answer, Refusal> {
        let is_guest = self.lobby.with_token(hello.identity.token).is_some();
        let connection = match decision {
            Decision::AskAgain => None,
            Decision::Enter(Purpose::LastPage(_)) if !is_guest && self.lobby.is_full() => None,
            // Someone with a seat is no part of the crowd, and their session waits for them.
            Decision::Enter(Purpose::Queue)
                if !is_guest && (self.lobby.is_full() || self.register.visits >= MOST_VISITS) =>
            {
                return Err(Refusal::Full);
            }
            Decision::Enter(purpose) => {
                self.free_address(now, from, hello, None);
                if !is_guest {
                    let peer = Peer::new(now, from, hello);
                    let limits = self.limits(purpose, hello);
                    let mut guest =
                        Guest::new(now, hello.identity.clone(), peer, purpose, limits, &self.setup.plan);
                    guest.was_too_slow = self.register.was_too_slow(&hello.identity);
                    guest.sequel = self.sequel(hello.identity.participant.as_deref());
                    self.lobby.add(guest);
                    self.next_match = now;
                }
                self.lobby.reconnect(now, from, hello)
            }
            Decision::Rejoin(seat_id) => {
                self.free_address(now, from, hello, Some(seat_id));
                self.sessions
                    .guarded(seat_id.session, |session| session.rejoin(now, seat_id.seat, from, hello))
                    .flatten()
            }
        };
        Ok(connection.map_or(Answer::Wait, Answer::Welcome))
    }

    /// What a newcomer's link and computer must manage. The host's own bots are on its own computer.
    fn limits(&self, purpose: Purpose, hello: &Hello) -> Option<Screening> {
        let Setup { plan, options, .. } = &*self.setup;
        let is_own_bot =
            |seat_id: SeatId| self.session(seat_id.session).seat_of_own_bot(hello.identity.token).is_some();
        match purpose {
            Purpose::Queue => plan.screening(0..plan.players - options.own_bots),
            Purpose::Seat(seat_id) if !is_own_bot(seat_id) && options.recorded => {
                plan.screening(seat_id.seat..seat_id.seat + 1)
            }
            Purpose::Seat(_) | Purpose::LastPage(_) => None,
        }
    }

    /// Datagrams are told apart by address, so whoever else has this one loses it. `own` is the seat of who says hello.
    fn free_address(&mut self, now: Micros, address: SocketAddr, hello: &Hello, own: Option<SeatId>) {
        self.lobby.free_address(address, hello.identity.token);
        if let Some(seat_id) = self.sessions.seat_at(address).filter(|&seat_id| Some(seat_id) != own) {
            self.sessions
                .guarded(seat_id.session, |session| session.vacate(now, seat_id.seat, "lost the connection"));
        }
    }

    fn decide(&mut self, now: Micros, from: SocketAddr, hello: &Hello) -> Result<Decision, Refusal> {
        let identity = &hello.identity;
        match self.lobby.with_token(identity.token) {
            // Their game has shown its last page, and was started again before we heard of that.
            Some(guest)
                if guest.has_seen_last_page()
                    && !guest.peer.has_answered(from, hello)
                    && hello.connection == 0 =>
            {
                self.lobby.remove(identity.token);
            }
            Some(guest) => return Ok(Decision::Enter(guest.purpose)),
            None => {}
        }
        if let Some(decision) = self.by_token(hello) {
            return Ok(decision);
        }
        // Their session has been stopped, and this one started in its place. Theirs may yet be resumed.
        if hello.enrolled && self.setup.pairing.is_none() {
            return Ok(Decision::AskAgain);
        }
        if !self.may_try_code(now, from.ip()) {
            return Ok(Decision::AskAgain);
        } else if !identity.code.trim().eq_ignore_ascii_case(&self.code) {
            self.note_wrong_code(now, from.ip(), hello.connection == 0);
            return Err(Refusal::WrongCode);
        } else if identity.participant.as_deref().is_some_and(|id| check_participant(id).is_err()) {
            return Err(Refusal::BadParticipant);
        } else if let Some(agent) = &identity.agent
            && (identity.kind != PlayerKind::Bot || agent.check().is_err())
        {
            return Err(Refusal::BadParticipant);
        }
        if let Some(id) = &identity.participant
            && let Some(decision) = self.by_id(now, id, hello)?
        {
            return Ok(decision);
        }
        if hello.enrolled {
            return Err(Refusal::Over);
        } else if identity.resumes_agent {
            return Err(Refusal::Agent(AgentRefusal::NoSeat));
        }
        let owner = self.sessions.unfinished().find(|(_, it)| it.seat_of_own_bot(identity.token).is_some());
        let Setup { plan, options, pairing, .. } = &*self.setup;
        match owner.map(|(number, _)| number) {
            Some(number) => self.seat_in(now, number, identity),
            None if plan.require_id && options.live && identity.participant.is_none() => {
                Err(Refusal::NeedsId)
            }
            None if pairing.is_none() => self.seat_in(now, LAB_SESSION, identity),
            None if identity.kind == PlayerKind::Bot && self.outlook() == Outlook::Full => Err(Refusal::Full),
            None => Ok(Decision::Enter(Purpose::Queue)),
        }
    }

    /// The latest person to have had a seat in an unfinished session who is `wanted`.
    fn find(&self, wanted: impl Fn(&Person) -> bool) -> Option<Known<'_>> {
        self.sessions.unfinished().find_map(|(number, session)| {
            let (person, part) = session.part_of(&wanted)?;
            Some(Known { person, session: number, part })
        })
    }

    /// Whoever found the study full may try again once it is not.
    fn still_holds(&self, farewell: Farewell) -> bool {
        farewell.cause != Some(Cause::Full) || self.outlook() == Outlook::Full || self.wants_only_returns()
    }

    /// For someone whose token has had a seat. The token is their secret, so they need no code.
    fn by_token(&self, hello: &Hello) -> Option<Decision> {
        let token = hello.identity.token;
        let LastPage { farewell, named } = match self.find(|person| person.token == token) {
            Some(Known { session, .. }) if self.sessions.is_broken(session) => {
                return Some(Decision::AskAgain);
            }
            Some(Known { session, part: Participation::Holds(seat), .. }) => {
                return Some(Decision::Rejoin(SeatId { session, seat }));
            }
            Some(Known { part: Participation::Ending, .. }) => return Some(Decision::AskAgain),
            Some(Known { person, part: Participation::Over(exit), .. }) => {
                LastPage { farewell: exit.into(), named: person.named }
            }
            None => {
                self.register.with_token(TokenDigest::of(token)).filter(|it| self.still_holds(it.farewell))?
            }
        };
        // A game that is started anew after someone nameless gave up is the next person's, unless it has a code to show.
        let has_something_to_show = farewell.exit.stayed() || self.setup.plan.has_completion(farewell.exit);
        let is_next_person = hello.connection == 0 && !named && !has_something_to_show;
        (!is_next_person).then_some(Decision::Enter(Purpose::LastPage(farewell)))
    }

    /// For someone with a new token, if their id is known. They may be at another computer, or be someone else.
    fn by_id(&mut self, now: Micros, id: &str, hello: &Hello) -> Result<Option<Decision>, Refusal> {
        let is_new_here =
            self.find(|person| same_id(&person.id, id)).is_none() && self.sequel(Some(id)).is_none();
        if is_new_here && self.is_of_other_plan(id) {
            return Err(Refusal::OtherPlan);
        }
        let exit = match self.find(|person| same_id(&person.id, id)) {
            Some(Known { session, .. }) if self.sessions.is_broken(session) => {
                return Ok(Some(Decision::AskAgain));
            }
            Some(Known { person, session, part: Participation::Holds(seat) }) => {
                if person.kind != hello.identity.kind {
                    return Err(Refusal::InUse);
                } else if person.agent != hello.identity.agent {
                    return Err(Refusal::Agent(AgentRefusal::Differs));
                } else if person.agent.is_some() && !hello.identity.resumes_agent {
                    return Err(Refusal::Agent(AgentRefusal::NotResumed));
                }
                return self.take_over(now, SeatId { session, seat }, hello).map(Some);
            }
            Some(Known { part: Participation::Ending, .. }) => return Ok(Some(Decision::AskAgain)),
            // Their next visit can begin once this one is over.
            Some(Known { session, part: Participation::Over(exit), .. })
                if exit.stayed()
                    && self.setup.pairing.is_some()
                    && self.session(session).may_have_next_visit() =>
            {
                return Ok(Some(Decision::AskAgain));
            }
            Some(Known { part: Participation::Over(exit), .. }) => Some(exit),
            None if self.sequel(Some(id)).is_some() => return self.beside_namesake(now, id, &hello.identity),
            None => match (
                self.register.seated(id),
                self.register.turned_away(id).filter(|&it| self.still_holds(it)),
            ) {
                // In a lab, the experimenter is warned and decides, unless they have had all their visits.
                (Some(earlier), _)
                    if earlier.exit.is_some()
                        || self.setup.pairing.is_some()
                        || self.register.played(id).is_some() =>
                {
                    earlier.exit
                }
                (_, Some(farewell)) => return Ok(Some(self.show_last_page_elsewhere(id, farewell, hello))),
                _ => return self.beside_namesake(now, id, &hello.identity),
            },
        };
        // Only for a code is it worth the risk of thanking a namesake who has not played.
        match exit.filter(|&exit| self.setup.plan.has_completion(exit)) {
            Some(exit) => Ok(Some(self.show_last_page_elsewhere(id, exit.into(), hello))),
            None if hello.enrolled => Err(Refusal::Over),
            None => Err(Refusal::Taken),
        }
    }

    /// For a new token with the id of someone whose part is over.
    fn show_last_page_elsewhere(&mut self, id: &str, farewell: Farewell, hello: &Hello) -> Decision {
        if self.setup.plan.has_completion(farewell.exit) {
            self.register.add_token(TokenDigest::of(hello.identity.token), farewell);
            self.log.add(format!(
                "the completion code of {id} ({}) is shown to a second computer",
                farewell.exit.name()
            ));
            self.record_second_computer(hello);
        }
        Decision::Enter(Purpose::LastPage(farewell))
    }

    fn record_second_computer(&mut self, hello: &Hello) {
        self.record_visit(Visit {
            token: TokenDigest::of(hello.identity.token),
            participant: hello.identity.participant.clone(),
            player: hello.identity.kind,
            client: hello.client,
            waited_s: 0,
            kind: VisitKind::SecondComputer,
        });
    }

    /// For a new token with the id of a seat's holder. It gets the seat only once the holder's own game has gone.
    fn take_over(&mut self, now: Micros, seat_id: SeatId, hello: &Hello) -> Result<Decision, Refusal> {
        if hello.enrolled {
            // This is the computer that they have moved away from.
            return Ok(Decision::AskAgain);
        }
        let session = self.sessions.get(seat_id.session);
        match session.peer(seat_id.seat) {
            None if session.is_kept_for_own_game(now, seat_id.seat) => Ok(Decision::AskAgain),
            None => {
                self.sessions.visit(seat_id.session).notice_of(seat_id.seat, "moves to a second computer");
                if self.setup.pairing.is_some() {
                    self.record_second_computer(hello);
                }
                Ok(Decision::Rejoin(seat_id))
            }
            Some(peer) if self.gate.doubts(now, hello.identity.token, peer) => Ok(Decision::AskAgain),
            Some(_) => Err(Refusal::InUse),
        }
    }

    /// Keeps someone out while the lobby has another with their id.
    fn beside_namesake(
        &mut self,
        now: Micros,
        id: &str,
        identity: &Identity,
    ) -> Result<Option<Decision>, Refusal> {
        match self.lobby.with_id(id) {
            None => Ok(None),
            Some(other) if other.is_away(now) => {
                self.lobby.remove(other.identity.token);
                Ok(None)
            }
            Some(other) if self.gate.doubts(now, identity.token, &other.peer) => Ok(Some(Decision::AskAgain)),
            Some(_) => Err(Refusal::InUse),
        }
    }

    /// Finds a newcomer a seat in one session, without the queue.
    fn seat_in(&mut self, now: Micros, number: usize, identity: &Identity) -> Result<Decision, Refusal> {
        let session = self.sessions.get(number);
        if self.sessions.is_broken(number) {
            return Ok(Decision::AskAgain);
        } else if !session.takes_newcomers() {
            return Err(Refusal::Over);
        } else if !self.belongs_in(number, identity) {
            return Err(Refusal::OtherParty);
        }
        let seat_id = |seat| SeatId { session: number, seat };
        let client = |seat| session.peer(seat).or_else(|| Some(&self.lobby.heading_for(seat_id(seat))?.peer));
        let mut seats = session.seats_for(identity);
        if let Some(sequel) =
            self.sequel(identity.participant.as_deref()).filter(|it| seats.contains(&it.seat))
        {
            seats = vec![sequel.seat];
        }
        if let Some(&seat) = seats.iter().find(|&&seat| client(seat).is_none()) {
            let is_held = session.progress().holder(seat).is_some();
            return Ok(if is_held {
                Decision::Rejoin(seat_id(seat))
            } else {
                Decision::Enter(Purpose::Seat(seat_id(seat)))
            });
        }
        for seat in seats {
            let may_have_crashed =
                client(seat).is_some_and(|peer| self.gate.doubts(now, identity.token, peer));
            if may_have_crashed || session.is_being_left(seat) {
                return Ok(Decision::AskAgain);
            }
        }
        let Some(empty) = (0..self.setup.plan.players).find(|&seat| client(seat).is_none()) else {
            return Err(Refusal::Full);
        };
        let was_an_agents = session.progress().holder(empty).is_some_and(|it| it.person.agent.is_some());
        if was_an_agents && identity.agent.is_some() {
            return Err(Refusal::Agent(AgentRefusal::NotResumed));
        }
        Err(Refusal::Reserved)
    }
}
