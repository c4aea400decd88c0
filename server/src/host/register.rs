//! Those whose part is over, and who are in no session that is running. Finding someone costs the same however many they are.

use std::collections::{BTreeMap, BTreeSet};

use snapback_shared::protocol::greeting::Identity;
use snapback_shared::protocol::step::{Cause, Exit};
use snapback_study::entries::{Farewell, TokenDigest, Visit, VisitKind, comparable_id};
use snapback_study::plan::Plan;
use snapback_study::procedure::Completeness;

use super::Played;
use crate::Session;

/// Someone who has had a seat in one of the study's other sessions.
#[derive(Clone, Debug)]
pub struct Earlier {
    /// Their id.
    pub id: String,
    /// Whether they gave it.
    pub named: bool,
    /// Of each game that they are known to have used.
    pub tokens: Vec<TokenDigest>,
    /// The session's name.
    pub session: String,
    /// How their part ended, if that was under this join code. They may then be shown their last page again.
    pub exit: Option<Exit>,
    /// If it was a visit of this plan, which has several, and they played in it.
    pub played: Option<Played>,
    /// Whether they played in it under another plan, while this one has several visits.
    pub played_other_plan: bool,
}

/// What a game that has been here before is shown.
#[derive(Clone, Copy, Debug)]
pub(super) struct LastPage {
    pub farewell: Farewell,
    /// Whether its player gave an id.
    pub named: bool,
}

#[derive(Default)]
pub(super) struct Register {
    /// By id.
    seated: BTreeMap<String, Earlier>,
    /// Likewise, their latest visit.
    played: BTreeMap<String, Played>,
    /// Likewise, the name of a session of another plan that they played in.
    under_other_plan: BTreeMap<String, String>,
    /// Likewise, those who got no seat and have no further try.
    turned_away: BTreeMap<String, Farewell>,
    by_token: BTreeMap<TokenDigest, LastPage>,
    /// The ids and the games whose frame rate has been too low once.
    slow_ids: BTreeSet<String>,
    slow_tokens: BTreeSet<TokenDigest>,
    /// How many visits it has been told of.
    pub visits: usize,
}

/// Whether someone who got no seat has no further try. One who was only unlucky has, unless they have been given a code for it.
fn is_final(farewell: Farewell, plan: &Plan) -> bool {
    match farewell.exit {
        Exit::ScreenedOut => farewell.cause != Some(Cause::FrameRate),
        Exit::Unpaired => plan.has_completion(Exit::Unpaired),
        _ => false,
    }
}

impl Register {
    pub(super) fn add(&mut self, earlier: Earlier) {
        if let Some(exit) = earlier.exit {
            for &token in &earlier.tokens {
                self.by_token.insert(token, LastPage { farewell: exit.into(), named: earlier.named });
            }
        }
        let id = comparable_id(&earlier.id);
        if let Some(played) = earlier.played.clone().filter(|_| earlier.named)
            && self.played.get(&id).is_none_or(|known| known.assignment.visit <= played.assignment.visit)
        {
            self.played.insert(id.clone(), played);
        }
        if earlier.named && earlier.played_other_plan {
            self.under_other_plan.insert(id.clone(), earlier.session.clone());
        }
        // Whoever has earned a last page here keeps it.
        if earlier.named
            && (earlier.exit.is_some() || self.seated.get(&id).is_none_or(|known| known.exit.is_none()))
        {
            self.seated.insert(id, earlier);
        }
    }

    /// Takes in the people of a session that has finished.
    pub(super) fn add_session(&mut self, session: &Session, plan: &Plan) {
        let progress = session.progress();
        for participant in &progress.participants {
            let person = &participant.person;
            let counts = plan.arrangement.visit_count() > 1
                && progress.attempts.iter().any(|attempt| attempt.has(&person.id));
            let played = counts.then(|| Played {
                session: session.header().id.clone(),
                seat: person.seat,
                assignment: session.assignment(),
                is_complete: session.stored_completeness() == Completeness::Complete,
            });
            self.add(Earlier {
                id: person.id.clone(),
                named: person.named,
                tokens: vec![TokenDigest::of(person.token)],
                session: session.header().name.clone(),
                exit: participant.exit,
                played,
                played_other_plan: false,
            });
        }
    }

    /// Takes in a visit to this series.
    pub(super) fn add_visit(&mut self, visit: &Visit, plan: &Plan) {
        self.visits += 1;
        let VisitKind::Unseated(farewell) = visit.kind else { return };
        let id = visit.participant.as_deref().map(comparable_id);
        if is_final(farewell, plan) {
            if self.with_token(visit.token).is_none_or(|known| known.farewell.cause == Some(Cause::Full)) {
                self.by_token.insert(visit.token, LastPage { farewell, named: id.is_some() });
            }
            self.turned_away.extend(id.map(|id| (id, farewell)));
        } else if farewell.cause == Some(Cause::FrameRate) {
            self.slow_tokens.insert(visit.token);
            self.slow_ids.extend(id);
        }
    }

    /// Learns that a further game is that of someone who gave an id.
    pub(super) fn add_token(&mut self, token: TokenDigest, farewell: Farewell) {
        self.by_token.insert(token, LastPage { farewell, named: true });
    }

    pub(super) fn seated(&self, id: &str) -> Option<&Earlier> {
        self.seated.get(&comparable_id(id))
    }

    pub(super) fn played(&self, id: &str) -> Option<&Played> {
        self.played.get(&comparable_id(id))
    }

    pub(super) fn session_under_other_plan(&self, id: &str) -> Option<&String> {
        self.under_other_plan.get(&comparable_id(id))
    }

    pub(super) fn all_played(&self) -> impl Iterator<Item = &Played> {
        self.played.values()
    }

    pub(super) fn turned_away(&self, id: &str) -> Option<Farewell> {
        self.turned_away.get(&comparable_id(id)).copied()
    }

    pub(super) fn with_token(&self, token: TokenDigest) -> Option<LastPage> {
        self.by_token.get(&token).copied()
    }

    /// Whether someone's frame rate has been too low once.
    pub(super) fn was_too_slow(&self, identity: &Identity) -> bool {
        self.slow_tokens.contains(&TokenDigest::of(identity.token))
            || identity.participant.as_deref().is_some_and(|id| self.slow_ids.contains(&comparable_id(id)))
    }
}
