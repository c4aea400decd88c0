//! Who has had a seat in a session that is not running, so that finding someone costs the same however many have.

use std::collections::BTreeMap;

use snapback_shared::protocol::greeting::Token;
use snapback_shared::protocol::step::Exit;
use snapback_study::entries::{Person, comparable_id};

use crate::Session;

/// Someone who gave an id in one of the study's other sessions.
#[derive(Clone, Debug)]
pub struct Earlier {
    /// Their id.
    pub id: String,
    /// The session's name.
    pub session: String,
    /// How their part ended, if that was under this join code. They may then be shown their last page again.
    pub exit: Option<Exit>,
}

#[derive(Default)]
pub(super) struct Register {
    by_id: BTreeMap<String, Earlier>,
    /// Of the sessions that this host has run.
    by_token: BTreeMap<Token, (Person, Exit)>,
}

impl Register {
    pub(super) fn add(&mut self, earlier: Earlier) {
        let id = comparable_id(&earlier.id);
        // Whoever has earned a last page here keeps it.
        if earlier.exit.is_some() || self.by_id.get(&id).is_none_or(|known| known.exit.is_none()) {
            self.by_id.insert(id, earlier);
        }
    }

    /// Takes in the people of a session that has finished.
    pub(super) fn add_session(&mut self, session: &Session) {
        for participant in &session.progress().participants {
            let Some(exit) = participant.exit else { continue };
            let person = &participant.person;
            self.add(Earlier {
                id: person.id.clone(),
                session: session.header().name.clone(),
                exit: Some(exit),
            });
            self.by_token.insert(person.token, (person.clone(), exit));
        }
    }

    pub(super) fn with_id(&self, id: &str) -> Option<&Earlier> {
        self.by_id.get(&comparable_id(id))
    }

    pub(super) fn with_token(&self, token: Token) -> Option<&(Person, Exit)> {
        self.by_token.get(&token)
    }
}
