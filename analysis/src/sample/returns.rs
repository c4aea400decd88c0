//! People who played a plan again, unplanned. Tests take sessions to be independent, so only their first session counts.

use std::collections::BTreeMap;

use snapback_records::{Error, Listing, Reason};
use snapback_study::entries::{comparable_id, same_id};

use super::{Elsewhere, Extent, LeftOut, Sampler};

impl Sampler {
    /// A first session in which nothing of theirs counts, as when the researcher has listed it, leaves the next to count.
    pub(super) fn find_returns(&mut self, sessions: &[Listing]) -> Result<Elsewhere, Error> {
        let mut uses = BTreeMap::<(String, usize), usize>::new();
        for session in sessions {
            for id in session.ids() {
                *uses.entry((comparable_id(id), session.assignment.visit)).or_default() += 1;
            }
        }
        let has_repeated_id = |session: &&Listing| {
            session.ids().any(|id| uses[&(comparable_id(id), session.assignment.visit)] > 1)
        };
        let mut concerned: Vec<&Listing> = sessions.iter().filter(has_repeated_id).collect();
        concerned.sort_by_key(|session| &session.started_at);

        let mut first_sessions = BTreeMap::new();
        let mut returns = Elsewhere::new();
        for session in concerned {
            let (reader, sample) = self.open(session)?;
            let task =
                (reader.design.comparable().fingerprint(), reader.design.players, session.assignment.visit);
            let counts = |id: &&str| {
                reader.attempts.iter().any(|attempt| {
                    sample.counted(attempt).any(|seat| same_id(&attempt.seats[seat].participant, id))
                })
            };
            for id in session.ids().filter(counts) {
                let first = first_sessions.entry((task, comparable_id(id))).or_insert(&session.label);
                if **first != session.label {
                    let detail = format!("first played in {first}");
                    let left_out = LeftOut { reason: Reason::Returned, extent: Extent::Participant, detail };
                    returns.insert((session.header.id.clone(), id.into()), left_out);
                }
            }
        }
        Ok(returns)
    }
}
