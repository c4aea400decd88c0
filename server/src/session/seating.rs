//! A session's side of admission: which seats are whose, and putting a client into one. The host decides who comes in.

use std::net::SocketAddr;
use std::ops::Range;

use snapback_shared::protocol::greeting::{Hello, Identity, PlayerKind, Token};
use snapback_shared::protocol::step::Exit;
use snapback_shared::random::derive;
use snapback_shared::sim::Seat;
use snapback_shared::time::Micros;
use snapback_study::entries::{Entry, Participant, Person};

use super::Session;
use super::seats::Occupant;
use crate::peer::Peer;

/// How someone's part in a session stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Participation {
    /// The seat is theirs.
    Holds(Seat),
    /// It has ended, which is not yet on the disk.
    Ending,
    Over(Exit),
}

impl Session {
    /// Whether anyone has ever had a seat in it.
    pub fn has_begun(&self) -> bool {
        !self.progress().participants.is_empty()
    }

    /// Who the host's own bots must say that they are. They are the same after a restart, and so get their seats back.
    pub fn own_bots(&self) -> Vec<Identity> {
        let bot = |seat: Seat| Identity {
            code: self.header.code.clone(),
            token: self.own_bot_token(seat),
            participant: None,
            kind: PlayerKind::Bot,
            agent: None,
            resumes_agent: false,
        };
        self.own_bot_seats().rev().map(bot).collect()
    }

    pub(super) fn own_bot_seats(&self) -> Range<Seat> {
        self.players() - self.own_bots..self.players()
    }

    /// Stored sessions have these tokens, so the formula must stay.
    fn own_bot_token(&self, seat: Seat) -> Token {
        Token::from(derive(self.header.seed, "own bot", (self.players() - 1 - seat) as u64)) << 64
    }

    /// The seat that is kept for the host's own bot with this token.
    pub(crate) fn seat_of_own_bot(&self, token: Token) -> Option<Seat> {
        self.own_bot_seats().find(|&seat| self.own_bot_token(seat) == token)
    }

    /// Keeps all but so many seats for the host's own bots.
    pub(crate) fn begin_with(&mut self, people: usize) {
        self.own_bots = self.players() - people;
    }

    /// Keeps for the host's own bots the last seats that nobody else has had.
    pub(crate) fn recall_own_bots(&mut self) {
        let is_ours = |seat: &Seat| {
            let mut holders = self.progress().participants.iter().filter(|it| it.person.seat == *seat);
            holders.all(|holder| holder.person.token == self.own_bot_token(*seat))
        };
        self.own_bots = (0..self.players()).rev().take_while(is_ours).count();
    }

    /// The latest person to have had a seat who is `wanted`, and how their part stands.
    pub(crate) fn part_of(&self, wanted: impl Fn(&Person) -> bool) -> Option<(&Person, Participation)> {
        let Participant { person, exit, .. } =
            self.progress().participants.iter().rfind(|it| wanted(&it.person))?;
        let part = match exit {
            None => Participation::Holds(person.seat),
            Some(_) if !self.journal.is_stored() => Participation::Ending,
            Some(exit) => Participation::Over(*exit),
        };
        Some((person, part))
    }

    /// Whether a newcomer would have anything to do in it.
    pub(crate) fn takes_newcomers(&self) -> bool {
        !self.progress().finished && (self.rounds_are_left() || self.waits_for_unpause())
    }

    /// The seats that a newcomer may have once no client is in them, the best first.
    pub(crate) fn seats_for(&self, identity: &Identity) -> Vec<Seat> {
        let seats = match self.seat_of_own_bot(identity.token) {
            Some(seat) => seat..seat + 1,
            None => 0..self.own_bot_seats().start,
        };
        let holder = |seat: Seat| self.progress().holder(seat).map(|holder| &holder.person);
        let mut open: Vec<Seat> = seats.clone().filter(|&seat| holder(seat).is_none()).collect();
        // One nameless bot of ours is as good as another. One nameless person or agent is not.
        if identity.kind == PlayerKind::Bot && identity.participant.is_none() && identity.agent.is_none() {
            open.extend(seats.filter(|&seat| {
                holder(seat).is_some_and(|it| it.kind == PlayerKind::Bot && !it.named && it.agent.is_none())
            }));
        }
        open
    }

    /// A seat that someone from the queue could have. Once a round has been played, none of them comes in.
    pub(crate) fn open_seat(&self) -> Option<Seat> {
        let progress = self.progress();
        if !progress.attempts.is_empty() || progress.finished || progress.end().is_some() {
            return None;
        }
        let is_free = |&seat: &Seat| self.seats.occupant(seat).is_none() && progress.holder(seat).is_none();
        (0..self.own_bot_seats().start).find(is_free)
    }

    /// The client in a seat.
    pub(crate) fn peer(&self, seat: Seat) -> Option<&Peer> {
        self.seats.occupant(seat).map(|occupant| &occupant.peer)
    }

    /// Whether a seat's client is being told that its part is over, and so is about to go.
    pub(crate) fn is_being_left(&self, seat: Seat) -> bool {
        self.seats.occupant(seat).is_some_and(|occupant| occupant.leaving.is_some())
    }

    /// Stores a newcomer, who agreed to `consent`, and seats their client. Until now, nothing about them has been stored.
    pub(crate) fn enrol(
        &mut self,
        now: Micros,
        seat: Seat,
        identity: &Identity,
        peer: Peer,
        consent: Option<String>,
    ) {
        let person = Person {
            id: identity.participant.clone().unwrap_or_else(|| self.make_up_id(seat, identity.kind)),
            named: identity.participant.is_some(),
            seat,
            kind: identity.kind,
            token: identity.token,
            agent: identity.agent.clone(),
        };
        let how = if consent.is_some() { "consented" } else { "joined" };
        self.journal.record(Entry::Joined(person.clone(), consent));
        self.journal.notice_of(seat, how);
        let state = &mut self.seats[seat];
        state.occupant = Some(Occupant::new(person, peer));
        state.open_page = None;
        state.active = now;
        self.review = now;
    }

    /// Gives a seat's holder a new connection, unless the hello asks for none. Returns the connection's number.
    pub(crate) fn rejoin(&mut self, now: Micros, seat: Seat, from: SocketAddr, hello: &Hello) -> Option<u32> {
        let token = hello.identity.token;
        let mut person = self.progress().holder(seat)?.person.clone();
        if person.token != token {
            person.token = token;
            self.journal.record(Entry::Rejoined(person.id.clone(), token));
        } else if let Some(peer) = self.peer(seat).filter(|peer| peer.has_answered(from, hello)) {
            return Some(peer.number);
        }
        self.vacate(now, seat, "is joining again");
        self.seats[seat].occupant = Some(Occupant::new(person, Peer::new(now, from, hello)));
        self.review = now;
        Some(hello.connection)
    }

    /// An id that no other session has either, so that a model fitted over sessions never takes two people for one.
    fn make_up_id(&self, seat: Seat, kind: PlayerKind) -> String {
        let session: String = self.header.id.chars().filter(char::is_ascii_alphanumeric).take(8).collect();
        let prefix = if kind == PlayerKind::Bot { "bot" } else { "p" };
        let is_unused = |id: &String| self.progress().participants.iter().all(|known| known.person.id != *id);
        let mut ids =
            (seat + 1..).step_by(self.players()).map(|number| format!("{prefix}{number}-{session}"));
        ids.find(is_unused).unwrap_or_default()
    }
}
