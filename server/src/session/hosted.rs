//! A session as one of many: it takes people from the waiting room, and ends by itself if one of them is gone.

use std::net::SocketAddr;

use snapback_shared::protocol::greeting::{Hello, Identity, Token};
use snapback_shared::protocol::layout::Exit;
use snapback_shared::protocol::message::Parting;
use snapback_shared::sim::Seat;
use snapback_shared::time::{Micros, SECOND};
use snapback_study::entries::{Action, Entry};
use snapback_study::procedure::Task;

use super::{Occupant, Session, same_id};
use crate::peer::{PARTING, Peer};

/// Someone who is connected may take this many times the patience over one step, and never needs to hurry.
const IDLE_FACTOR: Micros = 5;
const LEAST_IDLE: Micros = 600 * SECOND;
/// How long a seat that was given up before any round stays open to the queue. It outlasts its last occupant's goodbye.
const REFILLING: Micros = PARTING + 2 * SECOND;

impl Session {
    /// Has it wait only so long for someone who is away. If it is resumed, its own bots get their seats back.
    pub(crate) fn leave_unattended(&mut self, now: Micros, patience: Micros) {
        let is_ours = |index: &usize| {
            let mut earlier = self
                .progress
                .participants
                .iter()
                .filter(|it| it.person.seat == self.plan.players - 1 - index);
            earlier.all(|participant| participant.person.token == self.own_bot_token(*index))
        };
        if self.has_begun() {
            self.options.own_bots = (0..self.plan.players).take_while(is_ours).count();
        }
        (self.patience, self.quiet_since) = (Some(patience), now);
        self.active.fill(now);
    }

    pub(crate) fn name(&self) -> &str {
        &self.header.name
    }

    /// Whether anyone has ever had a seat in it.
    pub fn has_begun(&self) -> bool {
        !self.progress.participants.is_empty()
    }

    /// The tokens of the server's own bots.
    pub fn own_bot_tokens(&self) -> Vec<Token> {
        (0..self.options.own_bots).map(|index| self.own_bot_token(index)).collect()
    }

    /// Keeps all but so many seats for the server's own bots.
    pub(crate) fn begin_with(&mut self, now: Micros, people: usize) {
        (self.options.own_bots, self.quiet_since) = (self.plan.players - people, now);
        self.active.fill(now);
    }

    /// A seat that someone from the waiting room could have. Once a round has been played, nobody new comes in.
    pub(crate) fn open_seat(&self) -> Option<Seat> {
        let is_open = self.progress.attempts.is_empty() && !self.progress.finished && self.stopping.is_none();
        let is_free = |&seat: &Seat| self.seats.0[seat].is_none() && self.progress.holder(seat).is_none();
        let mut seats = 0..self.plan.players - self.options.own_bots;
        seats.find(is_free).filter(|_| is_open && !self.progress.actions.contains(&Action::End))
    }

    /// Seats someone whose client has the content already, and who agreed to `consent`.
    pub(crate) fn take_in(
        &mut self,
        now: Micros,
        seat: Seat,
        (identity, peer): (&Identity, Peer),
        consent: Option<String>,
    ) {
        (self.seats.0[seat], self.active[seat]) =
            (Some(Occupant::new(self.newcomer(identity, seat), peer)), now);
        self.enrol(seat, consent);
    }

    /// Whether it is for this session to answer a hello by its token: of someone who has or had a seat, or of its own bot.
    pub(crate) fn knows_token(&self, Hello { identity, connection, .. }: &Hello) -> bool {
        let mut own = self.progress.participants.iter().filter(|it| it.person.token == identity.token);
        // A game that is started anew with the token of someone nameless who gave up is the next person's.
        own.any(|it| {
            *connection > 0 || it.person.named || matches!(it.parted, None | Some(Parting::Finished))
        }) || !self.progress.finished && self.own_bot_tokens().contains(&identity.token)
    }

    /// How the part of whoever has this token has ended, if it has, and whether all is stored.
    pub(crate) fn exit_of(&self, token: Token) -> Option<(Exit, bool)> {
        let own = self.progress.participants.iter().rfind(|it| it.person.token == token)?;
        Some((self.exit(own.parted?), self.unstored == 0))
    }

    /// Whether someone of this id has had a seat, and if so whether they still have it, and their token.
    pub(crate) fn holds_seat(&self, id: &str) -> Option<(bool, Token)> {
        let mut all = self.progress.participants.iter();
        all.find(|it| it.person.named && same_id(&it.person.id, id))
            .map(|it| (it.parted.is_none(), it.person.token))
    }

    /// The seat whose client has this address.
    pub(crate) fn seat_at(&self, address: SocketAddr) -> Option<Seat> {
        self.seats
            .0
            .iter()
            .position(|occupant| occupant.as_ref().is_some_and(|it| it.peer.address == address))
    }

    /// Drops the client that had this address, which someone else has now.
    pub(crate) fn lose_address(&mut self, now: Micros, address: SocketAddr) {
        self.seat_at(address).into_iter().for_each(|seat| self.vacate(now, seat, "lost the connection"));
    }

    /// Frees what a session that is over has no more use for.
    pub(crate) fn shed(&mut self) {
        (self.content, self.histories) = (Vec::new(), Vec::new());
    }

    /// Ends the rounds if someone has been away or idle for too long, so that the others get to their last questions.
    pub(super) fn release_if_left_waiting(&mut self, now: Micros) {
        let Some(patience) = self.patience.filter(|_| self.has_begun() && !self.progress.finished) else {
            return;
        };
        if self.round.is_some()
            || self.progress.paused()
            || self.storage_trouble.is_some()
            || self.stopping.is_some()
        {
            return self.active.fill(now);
        }
        let has_left = |seat: Seat| self.progress.holder(seat).is_some_and(|holder| holder.parted.is_some());
        let overdue =
            |&seat: &Seat| match self.seats.0[seat].as_ref().filter(|occupant| occupant.peer.confirmed) {
                Some(occupant) => {
                    occupant.must_act && now - self.active[seat] > LEAST_IDLE.max(IDLE_FACTOR * patience)
                }
                None => !has_left(seat) && now - self.active[seat] > patience,
            };
        for seat in (0..self.plan.players).filter(overdue).collect::<Vec<_>>() {
            let rounds_are_left = self.procedure.next_trial(&self.progress).is_some();
            let is_through = !rounds_are_left && matches!(self.task(seat), Task::Debrief | Task::Leave);
            let is_held = self.progress.holder(seat).is_some();
            if is_held {
                self.part(now, seat, if is_through { Parting::Finished } else { Parting::Dismissed });
            }
            if is_held && self.progress.attempts.is_empty() {
                self.active[seat] = now - patience + REFILLING;
            } else if rounds_are_left {
                self.notice(&format!(
                    "seat {} has kept the session waiting for too long, so it ends early",
                    seat + 1
                ));
                self.record(Entry::Acted(Action::End));
            }
        }
    }
}
