//! Moves people from the lobby into sessions.

use snapback_shared::net::Outbox;
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::step::Exit;
use snapback_shared::time::{MS, Micros};

use super::admission::LAB_SESSION;
use super::guest::{Guest, Purpose, Stage};
use super::sessions::SeatId;
use super::{Host, log};

/// How often the lobby is matched against the sessions while anyone is in it.
const MATCH_EVERY: Micros = 50 * MS;

impl Host {
    /// Whether a series has no seat for anyone, now or later.
    pub(super) fn is_full(&self) -> bool {
        self.sessions_left() == 0 && self.open_seat(true).is_none()
    }

    /// A seat that someone from the queue could have, in a session that has begun or in one that has not.
    fn open_seat(&self, has_begun: bool) -> Option<SeatId> {
        let mut sessions =
            self.sessions.running().iter().filter(|&&it| self.session(it).has_begun() == has_begun);
        sessions.find_map(|&session| Some(SeatId { session, seat: self.session(session).open_seat()? }))
    }

    /// Does all that is due in the lobby, and seats those whose seats are kept for them.
    pub(super) fn attend_lobby(&mut self, now: Micros, out: &mut Outbox) {
        if self.next_match <= now {
            self.next_match = now + MATCH_EVERY;
            self.match_lobby(now);
        }
        for (purpose, news) in self.lobby.poll(now, &self.setup, out) {
            match purpose {
                Purpose::Seat(seat_id) => {
                    log::tell_session(self.sessions.visit(seat_id.session), seat_id.seat, news)
                }
                Purpose::Queue => self.log.tell(news),
                Purpose::LastPage(_) => {}
            }
        }
        while let Some((seat_id, mut guest)) = self.lobby.take_cleared(now) {
            if self.sessions.running().contains(&seat_id.session)
                && self.session(seat_id.session).takes_newcomers()
            {
                self.enrol(now, seat_id, guest);
                self.take_turn(now, seat_id.session, out);
            } else {
                guest.enter(now, Stage::Leaving(Exit::Unpaired));
                self.lobby.add(guest);
            }
        }
    }

    /// Fills sessions from the queue, and sends away those for whom there will be no seat.
    fn match_lobby(&mut self, now: Micros) {
        let Some(pairing) = self.pairing else {
            if !self.session(LAB_SESSION).takes_newcomers() {
                self.lobby.send_away(now, Exit::Unpaired, |_| true);
            }
            return;
        };
        self.fill_open_seats(now);
        let party = pairing.party(now, &self.lobby, self.setup.plan.players - self.setup.options.own_bots);
        let unused = self.open_seat(false);
        self.wants_session = party.is_some() && unused.is_none();
        if let (Some(people), Some(seat_id)) = (party, unused) {
            self.begin(now, seat_id, people);
        }
        if self.is_full() {
            self.lobby.send_away(now, Exit::Unpaired, |purpose| purpose == Purpose::Queue);
        }
    }

    /// Begins a session with so many from the queue, of whom the first gets this seat.
    fn begin(&mut self, now: Micros, first: SeatId, people: usize) {
        let Some(guest) = self.lobby.take_first_of_queue(now) else { return };
        let Some(pairing) = &mut self.pairing else { return };
        let session = self.sessions.visit(first.session);
        session.begin_with(now, people);
        pairing.sessions -= 1;
        self.log.add(format!("session {} begins; {} more to come", session.header().name, pairing.sessions));
        self.begun.push(first.session);
        self.enrol(now, first, guest);
        self.fill_open_seats(now);
        // The next party need not wait.
        self.next_match = now;
    }

    /// Gives the open seats of sessions that have begun to those who have waited longest.
    fn fill_open_seats(&mut self, now: Micros) {
        while let Some(seat_id) = self.open_seat(true)
            && let Some(guest) = self.lobby.take_first_of_queue(now)
        {
            self.enrol(now, seat_id, guest);
        }
    }

    fn enrol(&mut self, now: Micros, seat_id: SeatId, guest: Guest) {
        let Guest { identity, peer, consent, .. } = guest;
        self.sessions
            .guarded(seat_id.session, |session| session.enrol(now, seat_id.seat, &identity, peer, consent));
        self.warn_of_earlier_id(seat_id);
    }

    pub(super) fn warn_of_earlier_id(&mut self, seat_id: SeatId) {
        let SeatId { session, seat } = seat_id;
        let Some(holder) = self.sessions.get(session).progress().holder(seat) else { return };
        let id = holder.person.id.clone();
        if holder.person.kind == PlayerKind::Human
            && let Some(earlier) = self.register.with_id(&id)
        {
            self.sessions.visit(session).alert(format!(
                "Seat {}: the id {id} was also given in session {}. If that was someone else, free the seat and join with another",
                seat + 1,
                earlier.session
            ));
        }
    }
}
