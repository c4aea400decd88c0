//! People who come back. They keep their group, their partners and their seat, so that a report can compare their visits.

use snapback_shared::protocol::greeting::Identity;
use snapback_shared::protocol::step::Exit;
use snapback_shared::sim::Seat;
use snapback_study::plan::Assignment;

use super::Host;
use super::sessions::SeatId;

/// Someone's latest visit in which they played.
#[derive(Clone, Debug)]
pub struct Played {
    /// Its session's id.
    pub session: String,
    /// Their seat.
    pub seat: Seat,
    /// Its group, visit and row.
    pub assignment: Assignment,
    /// Whether the same people played all of its rounds.
    pub is_complete: bool,
}

/// The visit that someone is owed.
#[derive(Clone, Debug)]
pub(super) struct Sequel {
    /// The id of the session that it follows, which their partners share.
    pub after: String,
    pub seat: Seat,
    pub assignment: Assignment,
}

impl Host {
    /// In a series, only a complete visit has one. In a lab, the experimenter decides whom to ask back.
    fn sequel_to(&self, played: &Played) -> Option<Sequel> {
        let assignment = self.setup.plan.next_visit(played.assignment)?;
        let may_return = played.is_complete || self.setup.pairing.is_none();
        may_return.then(|| Sequel { after: played.session.clone(), seat: played.seat, assignment })
    }

    /// The visit that the person with this id is owed, if they have been here before.
    pub(super) fn sequel(&self, id: Option<&str>) -> Option<Sequel> {
        let id = id?;
        let was_screened_out =
            self.register.seated(id).is_some_and(|earlier| earlier.exit == Some(Exit::ScreenedOut));
        self.sequel_to(self.register.played(id).filter(|_| !was_screened_out)?)
    }

    /// Whether the person with this id played under another plan. The experimenter is told if so.
    pub(super) fn is_of_other_plan(&mut self, id: &str) -> bool {
        let Some(session) = self.register.session_under_other_plan(id) else { return false };
        self.log.add(format!(
            "WARNING: {id} is turned away: they played session {session} under another plan, and would lose their group and \
             their visit. Serve that plan, with the same --players and --set; --bots stands in for a partner"
        ));
        true
    }

    /// Whether anyone is still to come back, or may yet be.
    pub(super) fn awaits_returns(&self) -> bool {
        self.sessions.unfinished().any(|(_, session)| session.may_have_next_visit())
            || self.register.all_played().any(|played| self.sequel_to(played).is_some())
    }

    /// Whether someone belongs with those who have, or are heading for, a session's seats.
    pub(super) fn belongs_in(&self, number: usize, identity: &Identity) -> bool {
        let session = self.session(number);
        if self.setup.plan.arrangement.visit_count() == 1 || session.seat_of_own_bot(identity.token).is_some()
        {
            return true;
        }
        let party = |id: Option<&str>| self.sequel(id).map(|sequel| sequel.after);
        let mut others = Vec::new();
        for seat in 0..self.setup.plan.players {
            let holder =
                session.progress().holder(seat).map(|holder| &holder.person).filter(|person| person.named);
            others.extend(holder.map(|person| party(Some(&person.id))));
            let guest = self.lobby.heading_for(SeatId { session: number, seat });
            others.extend(
                guest.and_then(|guest| guest.identity.participant.as_deref()).map(|id| party(Some(id))),
            );
        }
        let own = party(identity.participant.as_deref());
        let suits_its_visit = match own {
            None => session.assignment().visit == 0,
            Some(_) => session.progress().attempts.is_empty(),
        };
        suits_its_visit && others.iter().all(|other| *other == own)
    }
}
