//! A session's dealings with the clients in its seats: what they say, what they are sent between snapshots, and
//! when they count as gone.

use snapback_shared::net::{Lane, Outbox, blockage};
use snapback_shared::protocol;
use snapback_shared::protocol::body::read_upward;
use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::message::{Parting, ToClient, ToServer};
use snapback_shared::sim::Seat;
use snapback_shared::time::Micros;

use super::Session;
use crate::peer::{PARTING, SILENCE};

/// A client that lets this many bytes pile up unacknowledged, beyond the content, is dropped.
const MAX_BACKLOG: usize = 1 << 20;

impl Session {
    /// Takes in all that a seat's link lets through.
    pub(super) fn receive_from(&mut self, now: Micros, seat: Seat, out: &mut Outbox) {
        while let Some(occupant) = &mut self.seats.0[seat] {
            let peer = &mut occupant.peer;
            let Some(arrived) = peer.next_arrival(now, &mut self.datagram) else { return };
            let tick = self.round.as_ref().map_or(0, |round| round.tick);
            let Some(arrival) =
                peer.connection.receive(now, &self.datagram, |from| Ok((read_upward(from, tick)?, true)))
            else {
                continue;
            };
            match &mut self.round {
                Some(round) => round.receive(arrived, seat, arrival.body, peer),
                None => peer.observe_clean(now, arrival.round_trip),
            }
            if !std::mem::replace(&mut peer.confirmed, true) {
                self.welcome(seat);
            }
            while let Some(lane) = self.seats.0[seat]
                .as_mut()
                .and_then(|occupant| occupant.peer.connection.next_message(&mut self.message))
            {
                if let (Lane::Message, Ok(message)) = (lane, protocol::decode(&self.message)) {
                    self.handle_message(now, seat, message, out);
                }
            }
        }
    }

    fn welcome(&mut self, seat: Seat) {
        let Some(occupant) = &mut self.seats.0[seat] else { return };
        if self.options.recorded && occupant.person.kind == PlayerKind::Human {
            occupant.peer.introduce(&self.plan.flow);
        }
        occupant.peer.connection.post(&ToClient::Content(self.content.clone().into()));
        if occupant.enrolled {
            self.notice_of(seat, "is back");
        } else if occupant.parting.is_none() {
            self.receive_newcomer(seat);
        }
    }

    fn handle_message(&mut self, now: Micros, seat: Seat, message: ToServer, out: &mut Outbox) {
        self.review = 0;
        match message {
            ToServer::Reply(key, reply) => self.take_reply(now, seat, key, reply),
            ToServer::Log(attempt, log) => self.take_log(seat, attempt, &log),
            ToServer::Tune(key, value) => self.tune(now, seat, &key, &value),
            ToServer::Stop
                if self.seats.0[seat].as_ref().is_some_and(|occupant| occupant.parting.is_none()) =>
            {
                self.part(now, seat, Parting::Stopped)
            }
            ToServer::RunsIn(client) => self.seats.0[seat].iter_mut().for_each(|it| it.peer.client = client),
            ToServer::Computer(computer) => {
                self.seats.0[seat].iter_mut().for_each(|it| it.peer.computer = Some(computer))
            }
            ToServer::Hidden(true) => self.hide(now, seat),
            ToServer::Stop | ToServer::FrameRate(_) | ToServer::Hidden(false) => {}
            ToServer::Leave => {
                self.seats.0[seat].iter_mut().for_each(|occupant| occupant.peer.see_off(now, out));
                self.vacate(now, seat, "closed the game");
            }
        }
    }

    /// Tells of any seat whose long messages do not get through. Its game says so too, and gives up.
    pub(super) fn report_blockages(&mut self, now: Micros) {
        for seat in 0..self.plan.players {
            let Some(occupant) = &mut self.seats.0[seat] else { continue };
            let (peer, clean) = (&mut occupant.peer, self.round.is_none());
            let waiting = clean && peer.connection.backlog() > 0;
            if peer.blockage.observe(now, &peer.connection, waiting, blockage::SERVER_PATIENCE) {
                self.alert(format!("Seat {}: {}", seat + 1, blockage::ADVICE));
            }
        }
    }

    pub(super) fn drop_silent_clients(&mut self, now: Micros) {
        for seat in 0..self.plan.players {
            let Some(occupant) = &self.seats.0[seat] else { continue };
            let overstays =
                self.unstored == 0 && occupant.parting.is_some_and(|(_, since)| now - since > PARTING);
            if now - occupant.peer.heard > SILENCE
                || overstays
                || occupant.peer.connection.backlog() > MAX_BACKLOG + self.content.len()
            {
                self.vacate(now, seat, "lost the connection");
            }
        }
    }

    /// Sends what is due besides snapshots, and returns when that next is.
    pub(super) fn send_due(&mut self, now: Micros, out: &mut Outbox) -> Micros {
        let peers = self.seats.0.iter_mut().flatten().map(|occupant| &mut occupant.peer);
        let nexts =
            peers.filter(|peer| peer.confirmed).map(|peer| peer.send_due(now, self.round.is_some(), out));
        nexts.fold(Micros::MAX, Micros::min)
    }
}
