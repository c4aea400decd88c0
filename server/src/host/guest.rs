//! Someone in the lobby. Nothing of them is stored until they have a seat.

use snapback_shared::net::Outbox;
use snapback_shared::protocol::greeting::{Identity, PlayerKind};
use snapback_shared::protocol::message::{ToClient, ToServer};
use snapback_shared::protocol::step::{Exit, Reply, Step, StepKey};
use snapback_shared::time::{Micros, SECOND};
use snapback_study::plan::{Plan, Screening};

use super::sessions::SeatId;
use crate::peer::{Heard, PARTING, Peer, SILENCE};
use crate::screening::Verdict;
use crate::session::Setup;

/// How long someone in the queue keeps their place without a word, as while their page reloads.
const ABSENCE: Micros = 30 * SECOND;
/// How long someone who is bound for the queue may take over the consent text, or keep their page hidden from the screening.
const READING: Micros = 1800 * SECOND;

/// What someone is in the lobby for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// A seat that is kept for them: a lab's, or that of one of the host's own bots.
    Seat(SeatId),
    /// Whichever seat of a series is next.
    Queue,
    /// Only their last page, which they may have missed. Their part ended in this way.
    LastPage(Exit),
}

/// How far they have come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stage {
    Consenting,
    Screening(Screening),
    /// They may have a seat.
    Cleared,
    Leaving(Exit),
}

/// What the experimenter may want to know of a guest.
pub(super) enum News {
    Reached(Stage),
    Screened(Verdict),
    /// Long messages do not get through to them.
    Blocked,
    /// They went without a word.
    Gone,
}

pub(super) struct Guest {
    pub identity: Identity,
    pub peer: Peer,
    pub purpose: Purpose,
    pub stage: Stage,
    /// When that stage began.
    pub since: Micros,
    /// The text that they agreed to.
    pub consent: Option<String>,
    /// What they must manage, if anything.
    limits: Option<Screening>,
    /// The stage that this connection was last shown, and the one that the experimenter was last told of.
    shown: Option<Stage>,
    reported: Option<Stage>,
    /// Whether their game has closed.
    closed: bool,
    /// Whether their page is hidden, and so draws no frames.
    hidden: bool,
    /// When it next wants a turn.
    pub due: Micros,
}

impl Stage {
    fn after_consent(limits: Option<Screening>) -> Self {
        limits.map_or(Self::Cleared, Self::Screening)
    }

    /// Being small, these all but surely differ from a session's.
    fn key(self) -> StepKey {
        match self {
            Self::Consenting => 1,
            Self::Screening(_) => 2,
            Self::Cleared => 3,
            Self::Leaving(_) => 4,
        }
    }

    fn step(self, setup: &Setup) -> Step {
        match self {
            Self::Consenting => Step::Consent(setup.plan.flow.consent.clone().unwrap_or_default()),
            Self::Screening(_) => Step::Screening,
            Self::Cleared => Step::Queueing,
            Self::Leaving(exit) => Step::End { exit, completion: setup.plan.completion.get(&exit).cloned() },
        }
    }
}

impl Guest {
    /// `limits` are what they must manage, if anything.
    pub(super) fn new(
        now: Micros,
        identity: Identity,
        peer: Peer,
        purpose: Purpose,
        limits: Option<Screening>,
        plan: &Plan,
    ) -> Self {
        let stage = match purpose {
            Purpose::LastPage(exit) => Stage::Leaving(exit),
            _ if identity.kind == PlayerKind::Human && plan.flow.consent.is_some() => Stage::Consenting,
            _ => Stage::after_consent(limits),
        };
        Self {
            identity,
            peer,
            purpose,
            stage,
            since: now,
            consent: None,
            limits,
            shown: None,
            reported: None,
            closed: false,
            hidden: false,
            due: now,
        }
    }

    /// Goes on with a new connection.
    pub(super) fn reconnect(&mut self, now: Micros, peer: Peer) {
        self.peer = peer;
        self.shown = None;
        self.closed = false;
        self.due = now;
    }

    pub(super) fn enter(&mut self, now: Micros, stage: Stage) {
        self.stage = stage;
        self.since = now;
        self.due = now;
        self.peer.link_test = None;
    }

    pub(super) fn is_leaving(&self) -> bool {
        matches!(self.stage, Stage::Leaving(_))
    }

    /// The seat that is kept for them.
    pub(super) fn kept_seat(&self) -> Option<SeatId> {
        match self.purpose {
            Purpose::Seat(seat_id) if !self.is_leaving() => Some(seat_id),
            _ => None,
        }
    }

    /// Whether they could take a seat this moment.
    pub(super) fn is_cleared(&self, now: Micros) -> bool {
        self.stage == Stage::Cleared && self.peer.confirmed && !self.closed && now - self.peer.heard < SECOND
    }

    pub(super) fn is_away(&self, now: Micros) -> bool {
        self.closed || now - self.peer.heard > SILENCE
    }

    pub(super) fn is_gone(&self, now: Micros) -> bool {
        match self.stage {
            Stage::Leaving(_) => self.closed || now - self.since > PARTING,
            Stage::Screening(_) | Stage::Cleared if self.purpose == Purpose::Queue => {
                now - self.peer.heard > ABSENCE
            }
            _ => self.is_away(now),
        }
    }

    /// Does all that is due.
    pub(super) fn poll(&mut self, now: Micros, setup: &Setup, out: &mut Outbox, tell: &mut dyn FnMut(News)) {
        while let Some(heard) = self.peer.next(now, None, &setup.welcome) {
            if let Heard::Message(message) = heard {
                self.take_message(now, message, setup, out);
            }
        }
        self.due = now + SECOND;
        if !self.peer.confirmed {
            return;
        }
        if !self.is_away(now) {
            self.advance(now, tell);
        }
        if self.reported.replace(self.stage) != Some(self.stage) {
            tell(News::Reached(self.stage));
        }
        // Someone whose seat is waiting goes straight to it.
        if self.is_away(now) || self.is_cleared(now) && self.kept_seat().is_some() {
            return;
        }
        if self.shown.replace(self.stage) != Some(self.stage) {
            self.peer.connection.post(&ToClient::Step(self.stage.key(), self.stage.step(setup)));
        }
        self.due = self.peer.send_due(now, false, out);
    }

    fn take_message(&mut self, now: Micros, message: ToServer, setup: &Setup, out: &mut Outbox) {
        match (message, self.stage) {
            (ToServer::Reply(key, Reply::Continue), Stage::Consenting)
                if self.shown.map(Stage::key) == Some(key) =>
            {
                self.consent.clone_from(&setup.plan.flow.consent);
                self.enter(now, Stage::after_consent(self.limits));
            }
            (ToServer::Hidden(hidden), _) => self.hidden = hidden,
            (ToServer::Stop, Stage::Screening(_) | Stage::Cleared) if self.purpose == Purpose::Queue => {
                self.enter(now, Stage::Leaving(Exit::Unpaired));
            }
            (ToServer::Stop, _) if !self.is_leaving() => self.enter(now, Stage::Leaving(Exit::Declined)),
            (ToServer::Leave, _) => {
                self.peer.see_off(now, out);
                self.closed = true;
            }
            _ => {}
        }
    }

    /// Does what time alone brings.
    fn advance(&mut self, now: Micros, tell: &mut dyn FnMut(News)) {
        if self.peer.is_newly_blocked(now, false) {
            tell(News::Blocked);
        }
        match self.stage {
            Stage::Consenting | Stage::Screening(_)
                if self.purpose == Purpose::Queue && now - self.since > READING =>
            {
                self.enter(now, Stage::Leaving(Exit::Dismissed));
            }
            Stage::Screening(_) if self.hidden => self.peer.link_test = None,
            Stage::Screening(limits) if self.shown == Some(self.stage) => {
                if let Some(verdict) = self.peer.screen(now, &limits, self.identity.kind) {
                    let next =
                        if verdict.passes { Stage::Cleared } else { Stage::Leaving(Exit::ScreenedOut) };
                    self.enter(now, next);
                    tell(News::Screened(verdict));
                }
            }
            _ => {}
        }
    }
}
