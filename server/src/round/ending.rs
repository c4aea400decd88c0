//! What a round leaves behind.

use snapback_shared::protocol::message::{Summary, ToClient};
use snapback_shared::protocol::replay::Recorder;
use snapback_shared::sim::Outcome;
use snapback_shared::time::{Micros, TICK_HZ};
use snapback_study::entries::{Detail, Ended};
use snapback_study::measures::Marks;

use super::script::Follower;
use super::{Netcode, Peers, Round};
use crate::measure::{self, PositionHistory};

impl Round {
    /// Ends it, cleans the links and tells the clients. The history is for measuring their draw logs.
    pub(crate) fn end(
        mut self,
        now: Micros,
        outcome: Outcome,
        peers: &mut impl Peers,
    ) -> (Ended, PositionHistory) {
        let mut measures = Vec::new();
        let mut details = Vec::new();
        let mut events = measure::event_rows(&self.world);
        for (seat, round_seat) in self.seats.iter_mut().enumerate() {
            let tally = self.world.heroes[seat].tally;
            let summary = Summary {
                outcome,
                played_s: self.world.played / TICK_HZ,
                kills: tally.kills,
                deaths: tally.deaths,
            };
            let mut traffic = None;
            let mut wire = None;
            if let Some(peer) = peers.peer(seat) {
                traffic = peer.traffic.take();
                wire = peer.wire.take().filter(|_| self.world.played > 0);
                if let Some(wire) = &mut wire {
                    wire.end_play(now, &peer.connection, &peer.up);
                }
                peer.clean_link(now);
                peer.connection.post(&ToClient::RoundEnd(summary));
            }
            measures.push(measure::seat(
                &self.world,
                seat,
                &round_seat.planned,
                &mut round_seat.meter,
                traffic,
                wire.as_ref(),
            ));
            self.history.wires.push(wire);
            let (adaptations, changes) =
                round_seat.adapter.take().map(|it| (it.adaptations, it.events)).unwrap_or_default();
            events.extend(changes);
            details.push(Detail {
                adaptations,
                round_trips: std::mem::take(&mut round_seat.meter.round_trip_by_tick),
                aims: measure::aim_points(&self.world, seat),
                firings: round_seat.follower.as_ref().map(Follower::firings).unwrap_or_default(),
                targets: measure::target_rows(&self.world),
            });
            if let Some(follower) = round_seat.follower.take() {
                events.extend(follower.events);
            }
        }
        let warped: Vec<bool> = self.seats.iter().map(|it| it.warped).collect();
        let mut shots = measure::shot_rows(&self.world, &warped);
        measure::mark_shots_at_no_target(&self.world, &self.seats[0].planned, &measures[0], &mut shots);
        if self.world.rules().hero && self.world.rules().weapons {
            for (seat, measures) in measures.iter_mut().enumerate() {
                measures.weapons = Marks::by_weapon(&self.world.content.weapons, seat, &shots);
            }
        }
        let ended = Ended {
            id: self.id,
            outcome,
            checksum: self.world.checksum(),
            measures,
            details,
            shots,
            events,
            replay: self.recorder.filter(|_| self.world.played > 0).map(Recorder::finish),
        };
        if let Netcode::Relay(relay) = &self.netcode {
            self.history.behind = Some(relay.behind());
        }
        self.history.incidents = self.world.ledger.incidents;
        (ended, self.history)
    }
}
