//! What a participant has half done on a page. It is kept on their own computer, beside their token, so that it outlasts a reload or
//! a crash. The server sees none of it, and it goes with the next step.

use serde::{Deserialize, Serialize};
use snapback_shared::protocol::question::Response;
use snapback_shared::protocol::step::StepKey;
use snapback_shared::protocol::{decode, encode};

use crate::rejoin_token::RejoinToken;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Draft {
    /// What is entered for each question, with the milliseconds that led up to its last change. A number is still text.
    Answers(Vec<(Response, u32)>),
    /// How many of the tutorial's lessons are passed.
    Lessons(usize),
}

/// The draft that is stored, and its step.
pub(crate) struct Drafts(Option<(StepKey, Draft)>);

impl Drafts {
    /// What an earlier run left.
    pub(crate) fn left_with(token: &RejoinToken) -> Self {
        Self(decode(&token.draft()).ok())
    }

    pub(crate) fn of(&self, key: StepKey) -> Option<&Draft> {
        self.0.as_ref().filter(|(own, _)| *own == key).map(|(_, draft)| draft)
    }

    /// Stores the present step's draft in the place of the last. Returns whether the participant has changed it.
    pub(crate) fn keep(&mut self, key: StepKey, draft: Option<Draft>, token: &mut RejoinToken) -> bool {
        let present = draft.map(|draft| (key, draft));
        if present == self.0 {
            return false;
        }
        let is_same_step = self.of(key).is_some();
        token.keep_draft(&present.as_ref().map(encode).unwrap_or_default());
        self.0 = present;
        is_same_step
    }
}
