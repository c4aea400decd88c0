//! Someone in the lobby.

use snapback_shared::net::Outbox;
use snapback_shared::protocol::greeting::{Identity, PlayerKind};
use snapback_shared::protocol::message::{ToClient, ToServer};
use snapback_shared::protocol::step::{Cause, Exit, Reply, Step, StepKey};
use snapback_shared::time::{Micros, SECOND};
use snapback_study::entries::{Farewell, TokenDigest, Visit, VisitKind};
use snapback_study::plan::{Plan, Screening};

use super::pairing::Outlook;
use super::sessions::SeatId;
use super::visits::Sequel;
use crate::peer::{Heard, PARTING, Peer, SILENCE, idle_warning};
use crate::screening::Verdict;
use crate::session::Setup;

/// How long someone in the queue keeps their place without a word, as while their page reloads.
const ABSENCE: Micros = 30 * SECOND;
/// How long someone who is bound for the queue may touch nothing at the consent text, or keep their page hidden from the screening.
const READING: Micros = 1800 * SECOND;

/// What someone is in the lobby for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
    /// A seat that is kept for them: a lab's, or that of one of the host's own bots.
    Seat(SeatId),
    /// Whichever seat of a series is next.
    Queue,
    /// Only their last page, which they may have missed. Their part ended in this way.
    LastPage(Farewell),
}

/// How far they have come.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Stage {
    Consenting,
    Screening(Screening),
    /// They may have a seat.
    Cleared,
    Leaving(Farewell),
}

/// What has happened to a guest.
pub(super) enum News {
    /// Something that is to be stored.
    Visited(Visit),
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
    /// When they came.
    came: Micros,
    /// When that stage began.
    pub since: Micros,
    /// Since when their patience has been tried: they last had input, or the queue was last held.
    waits_from: Micros,
    /// The text that they agreed to.
    pub consent: Option<String>,
    /// What they must manage, if anything.
    limits: Option<Screening>,
    /// Whether their frame rate has been too low once before.
    pub was_too_slow: bool,
    /// The visit that they are owed, if they have been here before.
    pub sequel: Option<Sequel>,
    /// What this connection was last shown.
    shown: Option<(Stage, Outlook)>,
    /// The stage that the experimenter was last told of.
    reported: Option<Stage>,
    /// Whether their last page waits until their visit is on the disk.
    pub awaits_storage: bool,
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
            Purpose::LastPage(farewell) => Stage::Leaving(farewell),
            _ if identity.kind == PlayerKind::Human && plan.flow.consent.is_some() => Stage::Consenting,
            _ => Stage::after_consent(limits),
        };
        Self {
            identity,
            peer,
            purpose,
            stage,
            came: now,
            since: now,
            waits_from: now,
            consent: None,
            limits,
            was_too_slow: false,
            sequel: None,
            awaits_storage: false,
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
        self.waits_from = now;
        self.due = now;
        self.peer.link_test = None;
    }

    pub(super) fn is_leaving(&self) -> bool {
        matches!(self.stage, Stage::Leaving(_))
    }

    pub(super) fn has_seen_last_page(&self) -> bool {
        self.is_leaving() && self.is_shown_stage()
    }

    /// The id of the session that those whom they belong with were in, unless they are new.
    pub(super) fn party(&self) -> Option<&str> {
        self.sequel.as_ref().map(|sequel| sequel.after.as_str())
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
            Stage::Leaving(_) => {
                self.is_away(now) || now - self.waits_from > PARTING || now - self.since > READING
            }
            Stage::Screening(_) | Stage::Cleared if self.purpose == Purpose::Queue => {
                now - self.peer.heard > ABSENCE
            }
            _ => self.is_away(now),
        }
    }

    /// What is stored of something that has happened to them. It has their id only if they have consented, or are owed a payment.
    pub(super) fn visit(&self, now: Micros, kind: VisitKind, plan: &Plan) -> Visit {
        let may_keep_id = self.consent.is_some()
            || plan.flow.consent.is_none()
            || self.identity.kind == PlayerKind::Bot
            || matches!(kind, VisitKind::Unseated(Farewell { exit: Exit::Unpaired, .. }))
                && plan.has_completion(Exit::Unpaired);
        Visit {
            token: TokenDigest::of(self.identity.token),
            participant: self.identity.participant.clone().filter(|_| may_keep_id),
            player: self.identity.kind,
            client: self.peer.client,
            waited_s: ((now - self.came) / SECOND) as u32,
            kind,
        }
    }

    /// What is stored of their reaching their stage from the one `before`. A lab's experimenter sees who comes, so a lab keeps only
    /// those whom it turns away.
    fn visit_to_store(&self, now: Micros, before: Option<Stage>, setup: &Setup) -> Option<Visit> {
        let kind = match self.stage {
            Stage::Leaving(farewell) => VisitKind::Unseated(farewell),
            _ if before.is_none_or(|before| before == Stage::Consenting) => VisitKind::Came,
            _ => return None,
        };
        let visit = self.visit(now, kind, &setup.plan);
        let is_turned_away = matches!(
            visit.kind,
            VisitKind::Unseated(Farewell { exit: Exit::ScreenedOut | Exit::Unpaired, .. })
        );
        let is_kept = match self.purpose {
            Purpose::Queue => true,
            Purpose::Seat(_) => is_turned_away && visit.participant.is_some(),
            Purpose::LastPage(_) => false,
        };
        (is_kept && setup.options.live).then_some(visit)
    }

    fn step(&self, now: Micros, setup: &Setup, outlook: Outlook) -> Option<Step> {
        Some(match self.stage {
            Stage::Consenting => Step::Consent(setup.plan.flow.consent.clone().unwrap_or_default()),
            Stage::Screening(_) => Step::Screening,
            Stage::Cleared => Step::Queueing(setup.pairing?.queue(now, self.waits_from, outlook)),
            Stage::Leaving(_) if self.awaits_storage => return None,
            Stage::Leaving(Farewell { exit, cause }) => {
                let completion = setup.plan.completion_for(exit, self.identity.participant.as_deref());
                let is_offered = matches!(self.purpose, Purpose::LastPage(_)) || exit == Exit::Unpaired;
                let next_visit = self
                    .sequel
                    .as_ref()
                    .filter(|_| is_offered)
                    .map(|sequel| setup.announce(sequel.assignment, true));
                Step::End { exit, cause, completion, next_visit }
            }
        })
    }

    /// Does all that is due.
    pub(super) fn poll(
        &mut self,
        now: Micros,
        setup: &Setup,
        outlook: Outlook,
        out: &mut Outbox,
        tell: &mut dyn FnMut(News),
    ) {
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
            self.advance(now, setup, outlook, tell);
        }
        self.report(now, setup, tell);
        // Someone whose seat is waiting goes straight to it.
        if self.is_away(now) || self.stage == Stage::Cleared && self.kept_seat().is_some() {
            return;
        }
        let showing = (self.stage, if self.stage == Stage::Cleared { outlook } else { Outlook::default() });
        if self.shown != Some(showing)
            && let Some(step) = self.step(now, setup, outlook)
        {
            self.shown = Some(showing);
            self.peer.connection.post(&ToClient::Step(self.stage.key(), step));
        }
        let deadline = self.reading_deadline().filter(|_| self.stage == Stage::Consenting);
        self.peer.show_banner(deadline.and_then(|deadline| idle_warning(now, deadline)));
        self.due = self.peer.send_due(now, false, out);
    }

    /// Tells of their stage, if it is new.
    fn report(&mut self, now: Micros, setup: &Setup, tell: &mut dyn FnMut(News)) {
        let before = self.reported.replace(self.stage);
        if before == Some(self.stage) {
            return;
        }
        tell(News::Reached(self.stage));
        if let Some(visit) = self.visit_to_store(now, before, setup) {
            self.awaits_storage = self.is_leaving();
            tell(News::Visited(visit));
        }
    }

    fn is_shown_stage(&self) -> bool {
        self.shown.is_some_and(|(stage, _)| stage == self.stage)
    }

    fn take_message(&mut self, now: Micros, message: ToServer, setup: &Setup, out: &mut Outbox) {
        match (message, self.stage) {
            (ToServer::Reply(key, Reply::Continue), Stage::Consenting)
                if self.is_shown_stage() && key == self.stage.key() =>
            {
                self.consent.clone_from(&setup.plan.flow.consent);
                self.enter(now, Stage::after_consent(self.limits));
            }
            (ToServer::Active, Stage::Consenting) => self.waits_from = now,
            (ToServer::Hidden(hidden), _) => self.hidden = hidden,
            (ToServer::Stop, Stage::Screening(_) | Stage::Cleared) if self.purpose == Purpose::Queue => {
                self.enter(now, Stage::Leaving(Exit::Unpaired.into()));
            }
            (ToServer::Stop, _) if !self.is_leaving() => {
                self.enter(now, Stage::Leaving(Exit::Declined.into()))
            }
            (ToServer::Leave, _) => {
                self.peer.see_off(now, out);
                self.closed = true;
            }
            _ => {}
        }
    }

    /// When they are dismissed, if they are in the way of others and have yet to reach the queue.
    fn reading_deadline(&self) -> Option<Micros> {
        let is_arriving = matches!(self.stage, Stage::Consenting | Stage::Screening(_));
        (is_arriving && self.purpose == Purpose::Queue).then_some(self.waits_from + READING)
    }

    /// Does what time alone brings.
    fn advance(&mut self, now: Micros, setup: &Setup, outlook: Outlook, tell: &mut dyn FnMut(News)) {
        if self.peer.is_newly_blocked(now, false) {
            tell(News::Blocked);
        }
        let queue_deadline = setup.pairing.map(|pairing| pairing.queue_deadline(self.waits_from));
        match self.stage {
            _ if self.reading_deadline().is_some_and(|deadline| now > deadline) => {
                self.enter(now, Stage::Leaving(Exit::Dismissed.into()));
            }
            Stage::Screening(_) if self.hidden => self.peer.link_test = None,
            Stage::Screening(limits) if self.is_shown_stage() => self.screen(now, &limits, tell),
            Stage::Cleared if outlook == Outlook::Held => self.waits_from = now,
            Stage::Cleared if queue_deadline.is_some_and(|deadline| now > deadline) => {
                self.enter(
                    now,
                    Stage::Leaving(Farewell { exit: Exit::Unpaired, cause: Some(Cause::Waited) }),
                );
            }
            // Their time to say goodbye begins when the last page has reached them.
            Stage::Leaving(_) if !self.is_shown_stage() || self.peer.connection.backlog() > 0 => {
                self.waits_from = now
            }
            _ => {}
        }
    }

    fn screen(&mut self, now: Micros, limits: &Screening, tell: &mut dyn FnMut(News)) {
        let Some(verdict) = self.peer.screen(now, limits, self.identity.kind) else { return };
        let cause = match verdict.failed {
            Some(Cause::FrameRate) if self.was_too_slow => Some(Cause::FrameRateAgain),
            failed => failed,
        };
        let next = if cause.is_some() {
            Stage::Leaving(Farewell { exit: Exit::ScreenedOut, cause })
        } else {
            Stage::Cleared
        };
        self.enter(now, next);
        tell(News::Screened(verdict));
    }
}
