//! People who failed the attention checks at one of their visits. The plan's rule leaves them out of all.

use std::collections::{BTreeMap, BTreeSet};

use snapback_records::{Error, Listing, Reason};
use snapback_study::entries::comparable_id;

use super::{Elsewhere, Extent, LeftOut, Sampler};

impl Sampler {
    pub(super) fn find_inattentive_visitors(&mut self, sessions: &[Listing]) -> Result<Elsewhere, Error> {
        let person = |session: &Listing, id: &str| (session.fingerprint, comparable_id(id));
        let later = sessions.iter().filter(|session| session.assignment.visit > 0);
        let came_back: BTreeSet<_> =
            later.flat_map(|session| session.ids().map(|id| person(session, id))).collect();
        let is_concerned =
            |session: &&Listing| session.ids().any(|id| came_back.contains(&person(session, id)));
        let mut failed_in = BTreeMap::new();
        for session in sessions.iter().filter(is_concerned) {
            let (reader, sample) = self.open(session)?;
            for attempt in &reader.attempts {
                for (seat, record) in attempt.seats.iter().enumerate() {
                    if sample
                        .seat(attempt, seat)
                        .is_some_and(|left_out| left_out.reason == Reason::Inattentive)
                    {
                        failed_in.insert(person(session, &record.participant), &session.label);
                    }
                }
            }
        }
        let mut found = Elsewhere::new();
        for session in sessions.iter().filter(is_concerned) {
            for id in session.ids() {
                if let Some(label) =
                    failed_in.get(&person(session, id)).filter(|label| ***label != session.label)
                {
                    let detail = format!("failed the attention checks in {label}");
                    let left_out =
                        LeftOut { reason: Reason::Inattentive, extent: Extent::Participant, detail };
                    found.insert((session.header.id.clone(), id.into()), left_out);
                }
            }
        }
        Ok(found)
    }
}
