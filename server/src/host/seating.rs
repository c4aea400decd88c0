//! Moves people from the lobby into sessions.

use snapback_shared::net::Outbox;
use snapback_shared::protocol::greeting::{ClientKind, PlayerKind, Token};
use snapback_shared::protocol::step::{Cause, Exit};
use snapback_shared::time::{MS, Micros};
use snapback_study::entries::{Farewell, Header, Progress, VisitKind};
use snapback_study::session_kind::SessionKind;

use super::admission::LAB_SESSION;
use super::guest::{Guest, News, Purpose, Stage};
use super::pairing::Outlook;
use super::sessions::SeatId;
use super::{Host, log};

/// How often the lobby is matched against the sessions while anyone is in it.
const MATCH_EVERY: Micros = 50 * MS;
const NO_SEAT: Farewell = Farewell { exit: Exit::Unpaired, cause: Some(Cause::Full) };

impl Host {
    /// The seats that someone from the queue could have, in sessions that have begun.
    pub(super) fn open_seats(&self) -> impl Iterator<Item = SeatId> {
        let sessions = self.sessions.running().iter();
        sessions.filter_map(|&session| Some(SeatId { session, seat: self.session(session).open_seat()? }))
    }

    /// One of those, and the token of whoever has waited longest of those who belong there.
    fn next_replacement(&self, now: Micros) -> Option<(SeatId, Token)> {
        if self.is_paused {
            return None;
        }
        self.open_seats().find_map(|seat_id| {
            let visit = self.session(seat_id.session).assignment().visit;
            let mut queue = self.lobby.queue(now).into_iter();
            let belongs = |guest: &&Guest| {
                guest.sequel.as_ref().map_or(0, |it| it.assignment.visit) == visit
                    && self.belongs_in(seat_id.session, &guest.identity)
            };
            Some((seat_id, queue.find(belongs)?.identity.token))
        })
    }

    /// Does all that is due in the lobby, and seats those whose seats are kept for them.
    pub(super) fn attend_lobby(&mut self, now: Micros, out: &mut Outbox) {
        if self.next_match <= now {
            self.next_match = now + MATCH_EVERY;
            self.match_lobby(now);
        }
        for (purpose, news) in self.lobby.poll(now, &self.setup, self.outlook, out) {
            match (purpose, news) {
                (_, News::Visited(visit)) => self.record_visit(visit),
                (Purpose::Seat(seat_id), news) => {
                    log::tell_session(self.sessions.visit(seat_id.session), seat_id.seat, news)
                }
                (Purpose::Queue, news) => self.log.tell(news),
                (Purpose::LastPage(_), _) => {}
            }
        }
        while let Some((seat_id, mut guest)) = self.lobby.take_cleared(now) {
            if self.sessions.running().contains(&seat_id.session)
                && self.session(seat_id.session).takes_newcomers()
            {
                self.enrol(now, seat_id, guest);
                self.take_turn(now, seat_id.session, out);
            } else {
                guest.enter(now, Stage::Leaving(NO_SEAT));
                self.lobby.add(guest);
            }
        }
    }

    /// Sees whether anyone of the queue can be seated, and sends away those for whom there will be no seat.
    fn match_lobby(&mut self, now: Micros) {
        if self.setup.pairing.is_none() {
            if !self.session(LAB_SESSION).takes_newcomers() {
                self.lobby.send_away(now, NO_SEAT, |guest| matches!(guest.purpose, Purpose::Seat(_)));
            }
            return;
        }
        self.outlook = self.outlook();
        self.wants_seating = self.next_replacement(now).is_some() || self.next_session(now).is_some();
        if self.outlook == Outlook::Full {
            self.lobby.send_away(now, NO_SEAT, |guest| guest.purpose == Purpose::Queue);
        } else if self.wants_only_returns() {
            self.lobby
                .send_away(now, NO_SEAT, |guest| guest.purpose == Purpose::Queue && guest.sequel.is_none());
        }
    }

    /// Whether people are waiting who can be seated. Its owner then sees whether they have been elsewhere meanwhile, and calls
    /// [`Host::fill_open_seats`] and [`Host::next_session`].
    pub fn wants_seating(&self) -> bool {
        self.wants_seating && !self.stopping
    }

    /// Gives the open seats of sessions that have begun to those who have waited longest.
    pub fn fill_open_seats(&mut self, now: Micros) {
        self.wants_seating = false;
        self.next_match = now;
        while !self.stopping
            && let Some((seat_id, token)) = self.next_replacement(now)
            && let Some(guest) = self.lobby.take(token)
        {
            self.enrol(now, seat_id, guest);
        }
    }

    /// Those of the queue who would begin a session now, in the order of their seats. There are none if no session can begin.
    fn party(&self, now: Micros) -> Vec<&Guest> {
        let Some(pairing) =
            self.setup.pairing.filter(|_| self.places() > 0 && !self.is_paused && !self.stopping)
        else {
            return Vec::new();
        };
        let wanted = self.setup.plan.players - self.setup.options.own_bots;
        let has_room_for_newcomers = self.first_places() > 0;
        let queue = self.lobby.queue(now);
        for first in queue.iter().filter(|guest| guest.sequel.is_some() || has_room_for_newcomers) {
            let mut party: Vec<&Guest> =
                queue.iter().copied().filter(|guest| guest.party() == first.party()).take(wanted).collect();
            if party.len() == wanted || pairing.bot_after.is_some_and(|after| now - first.since >= after) {
                party.sort_by_key(|guest| guest.sequel.as_ref().map(|sequel| sequel.seat));
                return party;
            }
        }
        Vec::new()
    }

    /// The kind of the session that would begin now, if one would.
    pub fn next_session(&self, now: Micros) -> Option<SessionKind> {
        let mut seats: Vec<_> =
            self.party(now).iter().map(|guest| (guest.identity.kind, guest.peer.client)).collect();
        if seats.is_empty() {
            return None;
        }
        seats.resize(self.setup.plan.players, (PlayerKind::Bot, ClientKind::Native));
        Some(SessionKind::of(&seats))
    }

    /// Begins a session that was dealt its row as one of this kind, and returns its number. It begins none if the queue has changed
    /// so much meanwhile that the row would be the wrong one.
    pub fn begin(&mut self, now: Micros, header: Header, kind: SessionKind) -> Option<usize> {
        if self.next_session(now) != Some(kind) {
            return None;
        }
        let party: Vec<Token> = self.party(now).iter().map(|guest| guest.identity.token).collect();
        let session = self.add(now, header, Progress::default());
        self.sessions.visit(session).begin_with(party.len());
        self.log.add(format!(
            "session {} begins; {} more to come",
            self.session(session).header().name,
            self.places()
        ));
        for (seat, token) in party.into_iter().enumerate() {
            let guest = self.lobby.take(token)?;
            self.enrol(now, SeatId { session, seat }, guest);
        }
        Some(session)
    }

    fn enrol(&mut self, now: Micros, seat_id: SeatId, guest: Guest) {
        let session_id = self.session(seat_id.session).header().id.clone();
        let mut visit = guest.visit(now, VisitKind::Seated(session_id), &self.setup.plan);
        let Guest { identity, peer, consent, purpose, sequel, .. } = guest;
        if let Some(sequel) = sequel.filter(|it| it.assignment != self.session(seat_id.session).assignment())
        {
            self.sessions.guarded(seat_id.session, |session| session.deal(sequel.assignment));
        }
        self.sessions
            .guarded(seat_id.session, |session| session.enrol(now, seat_id.seat, &identity, peer, consent));
        if purpose == Purpose::Queue {
            // The session may have made one up.
            let holder = self.session(seat_id.session).progress().holder(seat_id.seat);
            visit.participant = holder.map(|holder| holder.person.id.clone());
            self.record_visit(visit);
        }
        self.warn_of_earlier_id(seat_id);
    }

    pub(super) fn warn_of_earlier_id(&mut self, seat_id: SeatId) {
        let SeatId { session, seat } = seat_id;
        let Some(holder) = self.sessions.get(session).progress().holder(seat) else { return };
        let id = holder.person.id.clone();
        if holder.person.kind == PlayerKind::Human
            && self.sequel(Some(&id)).is_none()
            && let Some(earlier) = self.register.seated(&id)
        {
            self.sessions.visit(session).alert(format!(
                "Seat {}: the id {id} was also given in session {}. If that was someone else, free the seat and join with another",
                seat + 1,
                earlier.session
            ));
        }
    }
}
