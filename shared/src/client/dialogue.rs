//! The step that the server last gave, and the reply to it until the server has moved on.

use crate::protocol::step::{Reply, Step, StepKey, Wait};

#[derive(Default)]
pub(super) struct Dialogue {
    pub step: Option<(StepKey, Step)>,
    reply: Option<(StepKey, Reply)>,
}

impl Dialogue {
    /// The step, unless it has been replied to.
    pub(super) fn open_step(&self) -> Option<(StepKey, &Step)> {
        let (key, step) = self.step.as_ref()?;
        let is_answered = self.reply.as_ref().is_some_and(|(answered, _)| answered == key);
        (!is_answered).then_some((*key, step))
    }

    /// Keeps a reply if the step with this key is open and can take it. The server ignores any other, and the step
    /// would stay hidden behind it for ever.
    pub(super) fn keep(&mut self, key: StepKey, reply: &Reply) -> bool {
        let fits = self.open_step().is_some_and(|(open, step)| open == key && step.takes(reply));
        if fits {
            self.reply = Some((key, reply.clone()));
        }
        fits
    }

    pub(super) fn show(&mut self, key: StepKey, step: Step) {
        // While the server cannot store it, an answer is kept, in case the server is restarted.
        let awaits_storage = matches!(step, Step::Waiting(Wait::Storage));
        self.reply
            .take_if(|(answered, reply)| *answered != key && (*reply == Reply::Continue || !awaits_storage));
        self.step = Some((key, step));
    }

    /// The answer to send again on a new connection. Ready is asked for again, since the player may have turned away,
    /// and agreeing again costs one click.
    pub(super) fn reconnect(&mut self) -> Option<(StepKey, Reply)> {
        self.forget_continue();
        self.reply.clone()
    }

    pub(super) fn forget_continue(&mut self) {
        self.reply.take_if(|(_, reply)| *reply == Reply::Continue);
    }
}
