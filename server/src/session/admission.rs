//! Who gets a seat.

use std::net::SocketAddr;

use snapback_shared::protocol::greeting::{Answer, Hello, Identity, PlayerKind, Refusal, Token};
use snapback_shared::protocol::message::Parting;
use snapback_shared::random::{Stream, derive};
use snapback_shared::sim::Seat;
use snapback_shared::time::Micros;
use snapback_study::entries::{Entry, Person};
use snapback_study::plan::Screening;

use super::{Occupant, Session};
use crate::peer::Peer;
use crate::screening::Verdict;

/// Whether an occupant's real network is quick enough for the plan's total latencies.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum PathCheck {
    /// It is, or the plan has none, or the waiting room has seen to that.
    Passed,
    Measuring(Screening),
    Failed,
}

/// Letters and digits that are not mistaken for each other.
const CODE_LETTERS: &[u8] = b"ACDEFHJKMNPRTUVWXY3479";

/// A join code of six characters: one of 113 million.
pub fn join_code(seed: u64) -> String {
    let mut stream = Stream::new(seed, "join code", 0);
    (0..6).map(|_| char::from(CODE_LETTERS[stream.below(CODE_LETTERS.len() as u32) as usize])).collect()
}

/// Whether two participant ids are one. People do not keep to the case of their letters.
pub(crate) fn same_id(one: &str, other: &str) -> bool {
    snapback_study::entries::comparable_id(one) == snapback_study::entries::comparable_id(other)
}

impl Session {
    /// The token that gives one of the host's own bots its seat, counting back from the last.
    pub fn own_bot_token(&self, index: usize) -> Token {
        Token::from(derive(self.header.seed, "own bot", index as u64)) << 64
    }

    pub(super) fn receive_hello(&mut self, now: Micros, from: SocketAddr, datagram: &[u8]) {
        if let Some(hello) = self.gate.read(now, from, datagram) {
            let answer = self.admit(now, from, &hello);
            self.gate.answer(now, from, datagram, answer);
        }
    }

    fn admit(&mut self, now: Micros, from: SocketAddr, hello: &Hello) -> Result<Answer, Refusal> {
        let Hello { identity, connection, enrolled } = hello;
        let seated = self.seats.0.iter().flatten().find(|occupant| occupant.person.token == identity.token);
        if let Some(occupant) =
            seated.filter(|occupant| occupant.peer.address == from && occupant.peer.number >= *connection)
        {
            // The welcome was lost, or this hello was overtaken by a later one.
            return Ok(Answer::Welcome(occupant.peer.number));
        }
        let known = self
            .progress
            .participants
            .iter()
            .rev()
            .find(|participant| participant.person.token == identity.token);
        let person = match (known, seated) {
            (Some(known), _) if known.parted.is_none() && !self.progress.finished => known.person.clone(),
            // A game that is started anew with the token of someone who has left is the next person's.
            (Some(known), _) if *connection > 0 || known.parted == Some(Parting::Finished) => {
                return Err(Refusal::Over);
            }
            (None, Some(occupant)) => occupant.person.clone(),
            // Its session has been stopped, and this one started in its place with the same code.
            (None, None) if *enrolled => return Ok(Answer::Wait),
            _ => match self.place_newcomer(now, from, hello)? {
                Some(person) => person,
                None => return Ok(Answer::Wait),
            },
        };
        // Datagrams are told apart by address, so two seats cannot share one.
        let displaced = |seat: &Seat| {
            *seat == person.seat
                || self.seats.0[*seat].as_ref().is_some_and(|other| other.peer.address == from)
        };
        for seat in (0..self.plan.players).filter(displaced).collect::<Vec<_>>() {
            self.vacate(now, seat, "is joining again");
        }
        let mut occupant = Occupant::new(person, Peer::new(from, *connection, now));
        occupant.enrolled = self.progress.holder(occupant.person.seat).is_some();
        let seat = occupant.person.seat;
        self.seats.0[seat] = Some(occupant);
        Ok(Answer::Welcome(*connection))
    }

    /// The seat for someone whose token is new; `None` if they must ask again.
    fn place_newcomer(
        &mut self,
        now: Micros,
        from: SocketAddr,
        hello @ Hello { identity, connection, .. }: &Hello,
    ) -> Result<Option<Person>, Refusal> {
        let let_in = self.gate.lets_in(now, from, hello, &self.header.code);
        // A game that is still looking for an earlier session asks again and again.
        if let_in == Err(Refusal::WrongCode) && *connection == 0 {
            self.notice("someone gave a wrong join code");
        }
        if !let_in? {
            return Ok(None);
        }
        if self.progress.finished || self.stopping.is_some() {
            return Err(Refusal::Over);
        }
        let (candidates, refusal) = self.seats_for(identity)?;
        let Some(&seat) = candidates.iter().find(|&&seat| self.seats.0[seat].is_none()) else {
            return if self.in_doubt(now, identity.token, &candidates) { Ok(None) } else { Err(refusal) };
        };
        if let Some(holder) = self.progress.holder(seat) {
            let person = Person { token: identity.token, ..holder.person.clone() };
            self.record(Entry::Rejoined(person.id.clone(), person.token));
            return Ok(Some(person));
        }
        Ok(Some(self.newcomer(identity, seat)))
    }

    /// Begins with someone who is not yet in the record, and whose client has answered.
    pub(super) fn receive_newcomer(&mut self, seat: Seat) {
        let is_remote = self.options.recorded && seat < self.plan.players - self.options.own_bots;
        let max_rtt_ms = if is_remote { self.plan.longest_real_round_trip_ms(seat..seat + 1) } else { None };
        match &mut self.seats.0[seat] {
            Some(occupant) if max_rtt_ms.is_some() => {
                occupant.path = PathCheck::Measuring(Screening { max_rtt_ms, ..Screening::default() });
                self.notice_of(seat, "is having their connection checked");
            }
            _ => self.ask_for_consent(seat),
        }
    }

    /// Enrols the seat's newcomer at once if there is nothing to ask them.
    fn ask_for_consent(&mut self, seat: Seat) {
        let is_human = self.seats.0[seat].as_ref().is_some_and(|it| it.person.kind == PlayerKind::Human);
        if is_human && self.plan.flow.consent.is_some() {
            self.notice_of(seat, "is reading the consent text");
        } else {
            self.enrol(seat, None);
        }
    }

    /// Goes on measuring the real network of the seat's newcomer, and sends them away if it is too slow.
    pub(super) fn check_path(&mut self, now: Micros, seat: Seat) {
        let is_told = |occupant: &&mut Occupant| occupant.shown.is_some() && occupant.parting.is_none();
        let Some(occupant) = self.seats.0[seat].as_mut().filter(is_told) else { return };
        let PathCheck::Measuring(limits) = occupant.path else { return };
        let Some(Verdict { passes, words }) = occupant.peer.screen(now, &limits, occupant.person.kind) else {
            return;
        };
        if passes {
            occupant.path = PathCheck::Passed;
            self.notice_of(seat, &format!("passed the screening: {words}"));
            self.ask_for_consent(seat);
        } else {
            occupant.path = PathCheck::Failed;
            occupant.parting = Some((Parting::Declined, now));
            self.alert(format!(
                "Seat {}: a newcomer was screened out: {words}, to give its lowest total latency. Use a quicker network, or raise that latency",
                seat + 1
            ));
        }
    }

    pub(super) fn newcomer(&self, identity: &Identity, seat: Seat) -> Person {
        let id = identity.participant.clone().unwrap_or_else(|| self.make_up_id(seat, identity.kind));
        Person { id, named: identity.participant.is_some(), seat, kind: identity.kind, token: identity.token }
    }

    /// The seats that a newcomer may have once they are empty, and what to say if none is.
    fn seats_for(&self, identity: &Identity) -> Result<(Vec<Seat>, Refusal), Refusal> {
        let named = |person: &Person| identity.participant.as_ref().is_some_and(|id| same_id(id, &person.id));
        if let Some(same) = self.progress.participants.iter().find(|participant| named(&participant.person)) {
            let theirs = same.parted.is_none() && same.person.kind == identity.kind;
            return if theirs { Ok((vec![same.person.seat], Refusal::Taken)) } else { Err(Refusal::Taken) };
        }
        if let Some(same) = self.seats.0.iter().flatten().find(|occupant| named(&occupant.person)) {
            return Ok((vec![same.person.seat], Refusal::Taken));
        }
        let own = (0..self.options.own_bots).find(|&index| self.own_bot_token(index) == identity.token);
        let seats = match own {
            Some(index) => self.plan.players - 1 - index..self.plan.players - index,
            None => 0..self.plan.players - self.options.own_bots,
        };
        let mut open: Vec<Seat> =
            seats.clone().filter(|&seat| self.progress.holder(seat).is_none()).collect();
        // One nameless bot is as good as another. One nameless person is not.
        if identity.kind == PlayerKind::Bot && identity.participant.is_none() {
            let nameless_bot = |seat: &Seat| {
                self.progress
                    .holder(*seat)
                    .is_some_and(|holder| holder.person.kind == PlayerKind::Bot && !holder.person.named)
            };
            open.extend(seats.filter(nameless_bot));
        }
        Ok((open, if self.seats.0.iter().all(Option::is_some) { Refusal::Full } else { Refusal::Reserved }))
    }

    /// Whether one of these seats' occupants is on the way out, or has not been heard since this newcomer first asked.
    fn in_doubt(&mut self, now: Micros, token: Token, seats: &[Seat]) -> bool {
        let mut occupants = seats.iter().filter_map(|&seat| self.seats.0[seat].as_ref());
        occupants.any(|occupant| self.gate.doubts(now, token, &occupant.peer) || occupant.parting.is_some())
    }

    /// An id that no other session has either, so that a model fitted over sessions never takes two people for one.
    fn make_up_id(&self, seat: Seat, kind: PlayerKind) -> String {
        let session: String = self.header.id.chars().filter(char::is_ascii_alphanumeric).take(8).collect();
        let prefix = if kind == PlayerKind::Bot { "bot" } else { "p" };
        let people = || {
            self.progress
                .participants
                .iter()
                .map(|known| &known.person)
                .chain(self.seats.0.iter().flatten().map(|seated| &seated.person))
        };
        let mut ids =
            (seat + 1..).step_by(self.plan.players).map(|number| format!("{prefix}{number}-{session}"));
        ids.find(|id| people().all(|person| person.id != *id)).unwrap_or_default()
    }
}
