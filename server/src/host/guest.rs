//! Someone in the waiting room. Nothing of them is stored until they have a seat.

use snapback_shared::net::{Lane, Outbox};
use snapback_shared::protocol;
use snapback_shared::protocol::body::read_upward;
use snapback_shared::protocol::greeting::{Identity, PlayerKind};
use snapback_shared::protocol::layout::{Exit, Layout};
use snapback_shared::protocol::message::{Parting, Reply, Step, StepKey, ToClient, ToServer, Wait};
use snapback_shared::time::{Micros, SECOND};
use snapback_study::plan::{Plan, Screening};

use crate::peer::{PARTING, Peer, SILENCE};
use crate::screening::Verdict;

/// How long someone who has been heard keeps their place without a word, as while their page reloads.
const ABSENCE: Micros = 30 * SECOND;
/// How long someone may take over the consent text, or keep their page hidden from the screening.
const READING: Micros = 1800 * SECOND;

pub enum Stage {
    Consenting,
    Screening(Screening),
    Queueing,
    Leaving(Exit),
}

pub struct Guest {
    pub identity: Identity,
    pub peer: Peer,
    pub stage: Stage,
    /// When that stage began.
    pub since: Micros,
    /// The text that they agreed to.
    pub consent: Option<String>,
    /// What they must manage, if anything.
    limits: Option<Screening>,
    /// The step that this connection was last sent.
    shown: Option<StepKey>,
    /// Whether their game has closed.
    closed: bool,
    /// Whether their page is hidden, and so draws no frames.
    hidden: bool,
    /// Whether they have had a seat, and are only here for their last page.
    pub was_seated: bool,
    /// When it next wants a turn.
    pub due: Micros,
}

impl Guest {
    pub fn new(now: Micros, identity: Identity, peer: Peer, plan: &Plan, limits: Option<Screening>) -> Self {
        let asks = identity.kind == PlayerKind::Human && plan.flow.consent.is_some();
        let stage = if asks { Stage::Consenting } else { Self::after_consent(limits) };
        Self {
            identity,
            peer,
            stage,
            since: now,
            consent: None,
            limits,
            shown: None,
            closed: false,
            hidden: false,
            was_seated: false,
            due: now,
        }
    }

    fn after_consent(limits: Option<Screening>) -> Stage {
        limits.map_or(Stage::Queueing, Stage::Screening)
    }

    /// Goes on with a new connection.
    pub fn reconnect(&mut self, peer: Peer) {
        (self.peer, self.shown, self.closed, self.due) = (peer, None, false, 0);
    }

    pub fn enter(&mut self, now: Micros, stage: Stage) {
        (self.stage, self.since, self.due) = (stage, now, 0);
        self.peer.probe = None;
    }

    /// Whether they could take a seat this moment.
    pub fn is_ready(&self, now: Micros) -> bool {
        let is_there = self.peer.confirmed && !self.closed && now - self.peer.heard < SECOND;
        matches!(self.stage, Stage::Queueing) && is_there && self.peer.connection.backlog() == 0
    }

    pub fn is_away(&self, now: Micros) -> bool {
        self.closed || now - self.peer.heard > SILENCE
    }

    pub fn is_gone(&self, now: Micros) -> bool {
        match self.stage {
            Stage::Leaving(_) => self.closed || now - self.since > PARTING,
            Stage::Consenting => self.is_away(now),
            _ => now - self.peer.heard > ABSENCE,
        }
    }

    fn step(&self, plan: &Plan) -> (Step, Layout) {
        match self.stage {
            Stage::Consenting => {
                (Step::Consent(plan.flow.consent.clone().unwrap_or_default()), Layout::Plain)
            }
            Stage::Screening(_) => (Step::Waiting(Wait::Absent), Layout::Screening),
            Stage::Queueing => (Step::Waiting(Wait::Absent), Layout::WaitingRoom),
            Stage::Leaving(exit) => (
                Step::Done(Parting::Declined),
                Layout::Farewell { exit, completion: plan.completion.get(&exit).cloned() },
            ),
        }
    }

    /// Being small, these all but surely differ from a session's.
    fn key(&self) -> StepKey {
        match self.stage {
            Stage::Consenting => 1,
            Stage::Screening(_) => 2,
            Stage::Queueing => 3,
            Stage::Leaving(_) => 4,
        }
    }

    fn take_message(&mut self, now: Micros, message: ToServer, plan: &Plan, out: &mut Outbox) {
        match (message, &mut self.stage) {
            (ToServer::Reply(key, Reply::Continue), Stage::Consenting) if Some(key) == self.shown => {
                self.consent.clone_from(&plan.flow.consent);
                self.enter(now, Self::after_consent(self.limits));
            }
            (ToServer::FrameRate(fps), _) => {
                if let Some(probe) = &mut self.peer.probe {
                    probe.observe_fps(fps);
                }
            }
            (ToServer::RunsIn(client), _) => self.peer.client = client,
            (ToServer::Computer(computer), _) => self.peer.computer = Some(computer),
            (ToServer::Hidden(hidden), _) => self.hidden = hidden,
            (ToServer::Stop, Stage::Consenting) => self.enter(now, Stage::Leaving(Exit::Declined)),
            (ToServer::Stop, Stage::Screening(_) | Stage::Queueing) => {
                self.enter(now, Stage::Leaving(Exit::Unpaired))
            }
            (ToServer::Leave, _) => {
                self.peer.see_off(now, out);
                self.closed = true;
            }
            _ => {}
        }
    }

    fn receive(&mut self, now: Micros, plan: &Plan, content: &[u8], out: &mut Outbox) {
        let (mut datagram, mut message) = (Vec::new(), Vec::new());
        while self.peer.next_arrival(now, &mut datagram).is_some() {
            let peer = &mut self.peer;
            let read = peer.connection.receive(now, &datagram, |from| Ok((read_upward(from, 0)?, true)));
            let Some(arrival) = read else { continue };
            peer.observe_clean(now, arrival.round_trip);
            if !std::mem::replace(&mut peer.confirmed, true) {
                if self.identity.kind == PlayerKind::Human {
                    peer.introduce(&plan.flow);
                }
                peer.connection.post(&ToClient::Content(content.to_vec().into()));
            }
            while let Some(lane) = self.peer.connection.next_message(&mut message) {
                if let (Lane::Message, Ok(message)) = (lane, protocol::decode(&message)) {
                    self.take_message(now, message, plan, out);
                }
            }
        }
    }

    /// Does all that is due. Returns what a screening found, if it has just ended.
    pub fn poll(&mut self, now: Micros, plan: &Plan, content: &[u8], out: &mut Outbox) -> Option<String> {
        self.receive(now, plan, content, out);
        self.due = now + SECOND;
        if !self.peer.confirmed || self.is_away(now) {
            return None;
        }
        let (mut found, was_told) = (None, self.shown == Some(self.key()));
        match self.stage {
            Stage::Consenting | Stage::Screening(_) if now - self.since > READING => {
                self.enter(now, Stage::Leaving(Exit::Dismissed))
            }
            Stage::Screening(_) if self.hidden => self.peer.probe = None,
            Stage::Screening(limits) if was_told => {
                if let Some(Verdict { passes, words }) = self.peer.screen(now, &limits, self.identity.kind) {
                    found = Some(format!(
                        "someone {}: {words}",
                        if passes { "passed the screening" } else { "was screened out" }
                    ));
                    self.enter(now, if passes { Stage::Queueing } else { Stage::Leaving(Exit::ScreenedOut) });
                }
            }
            _ => {}
        }
        if self.shown.replace(self.key()) != Some(self.key()) {
            let (step, layout) = self.step(plan);
            self.peer.connection.post(&ToClient::LaidOut(self.key(), step, layout));
        }
        self.due = self.peer.send_due(now, false, out);
        found
    }
}
