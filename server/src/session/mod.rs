//! One session, as a state machine. Its host hands it people, the time and datagrams. It hands back datagrams, entries to
//! store and lines to log, and is told when the entries are safe.

mod connections;
mod descriptions;
mod dropouts;
mod journal;
mod leaving;
mod orders;
mod recent_rounds;
mod rounds;
mod seating;
mod seats;
pub mod status;
mod steps;
mod stopping;
mod technique_faults;
mod trials;
mod wording;

use std::sync::Arc;

pub(crate) use journal::MOST_LINES;
pub use orders::Order;
pub(crate) use recent_rounds::Measured;
pub(crate) use seating::Participation;
use snapback_shared::net::Outbox;
use snapback_shared::protocol::message::Welcome;
use snapback_shared::protocol::step::{NextVisit, Syllabus};
use snapback_shared::sim::{Seat, World};
use snapback_shared::time::{MS, Micros};
use snapback_study::entries::{Action, Entry, Header, Progress, Warning};
use snapback_study::plan::{Assignment, Plan};
use snapback_study::procedure::{Completeness, Procedure, Task};

use crate::round::Round;
use crate::{Options, Pairing};
use descriptions::Descriptions;
use journal::Journal;
use recent_rounds::RecentRounds;
use seats::Seats;
use stopping::Stopping;
use technique_faults::TechniqueFault;
use trials::{Feedback, LastInterval};
use wording::Wording;

/// How often things that only time changes are looked at, and how often while it is stopping.
const REVIEW_EVERY: Micros = 500 * MS;
const REVIEW_WHILE_STOPPING: Micros = 50 * MS;

/// What all of a host's sessions have in common.
pub(crate) struct Setup {
    pub plan: Arc<Plan>,
    pub options: Options,
    /// What each connection is sent first.
    pub welcome: Welcome,
    /// What the plan's tutorial teaches.
    pub syllabus: Syllabus,
    /// If they are a series.
    pub pairing: Option<Pairing>,
}

impl Setup {
    /// How long a session waits for someone who is away, if nobody is there to end it.
    pub(crate) fn patience(&self) -> Option<Micros> {
        self.pairing.map(|pairing| pairing.patience)
    }

    /// What a last page says of the visit with this assignment.
    pub(crate) fn announce(&self, next: Assignment, is_offered: bool) -> NextVisit {
        NextVisit {
            number: next.visit as u32 + 1,
            of: self.plan.arrangement.visit_count() as u32,
            is_offered,
        }
    }

    fn procedure(&self, header: &Header) -> Procedure {
        let mut procedure = Procedure::new(self.plan.clone(), header);
        if self.options.ask_bots {
            procedure.ask_bots();
        }
        procedure
    }
}

/// The authoritative session.
pub struct Session {
    setup: Arc<Setup>,
    header: Header,
    /// How many of the last seats are for the host's own bots.
    own_bots: usize,
    procedure: Procedure,
    wording: Wording,
    descriptions: Descriptions,
    journal: Journal,
    /// As its file has it.
    stored_completeness: Completeness,
    seats: Seats,
    round: Option<Round>,
    last_interval: Option<LastInterval>,
    feedback: Option<Feedback>,
    recent: RecentRounds,
    technique_faults: Vec<TechniqueFault>,
    stopping: Option<Stopping>,
    /// When the last round ended, a client was last lost, or the session was taken up.
    quiet_since: Micros,
    /// When steps are next worked out. Anything that may change one brings this forward.
    review: Micros,
}

impl Session {
    /// One that goes on from where `progress` stands. `header.schedule` must be of the plan.
    pub(crate) fn new(now: Micros, setup: Arc<Setup>, header: Header, progress: Progress) -> Self {
        let Setup { plan, options, .. } = &*setup;
        let procedure = setup.procedure(&header);
        let mut session = Self {
            header,
            own_bots: options.own_bots,
            wording: Wording::new(plan.clone(), &procedure),
            descriptions: Descriptions::of(&procedure),
            stored_completeness: procedure.completeness(&progress),
            procedure,
            journal: Journal::new(progress, options.recorded),
            seats: Seats::new(now, plan.players),
            round: None,
            last_interval: None,
            feedback: None,
            recent: RecentRounds::default(),
            technique_faults: Vec::new(),
            stopping: None,
            quiet_since: now,
            review: now,
            setup,
        };
        session.restart_trial();
        if matches!(session.progress().end(), Some(Action::End { left: Some(_) })) {
            session.miss_those_away();
        }
        if session.has_begun() || !session.progress().actions.is_empty() {
            session.journal.record(Entry::Acted(Action::Restart));
        }
        session
    }

    /// What was fixed when it began.
    pub fn header(&self) -> &Header {
        &self.header
    }

    /// Its group, visit and row.
    pub fn assignment(&self) -> Assignment {
        self.setup.plan.assignment_of(&self.header)
    }

    /// Has it play another assignment, since its people turn out to be back for a later visit. No round may have begun.
    pub(crate) fn deal(&mut self, assignment: Assignment) {
        let plan = &self.setup.plan;
        self.header.row = assignment.row;
        self.header.schedule = plan.schedule(assignment, self.header.seed);
        self.procedure = self.setup.procedure(&self.header);
        self.wording = Wording::new(plan.clone(), &self.procedure);
        self.descriptions = Descriptions::of(&self.procedure);
        self.journal.record(Entry::Dealt { row: self.header.row, schedule: self.header.schedule.clone() });
        let row = assignment.row.map(|row| format!(", in the order of row {row}")).unwrap_or_default();
        self.journal.notice(&format!(
            "its people have been here before, so it is a session{}{row}",
            plan.describe_kind(assignment)
        ));
    }

    /// Whether its people are to come back, as far as it has come.
    pub(crate) fn may_have_next_visit(&self) -> bool {
        self.stored_completeness.is_promising() && self.setup.plan.next_visit(self.assignment()).is_some()
    }

    /// How far it has come.
    pub fn progress(&self) -> &Progress {
        &self.journal.progress
    }

    /// The world of the round that is on.
    pub fn world(&self) -> Option<&World> {
        self.round.as_ref().map(|round| &round.world)
    }

    /// Whether it has entries or lines to be taken, or is over.
    pub fn needs_attention(&self) -> bool {
        !self.journal.entries.is_empty() || !self.journal.notices.is_empty() || self.over()
    }

    /// The entries made since the last call. Report on them with [`Session::stored`].
    pub fn take_entries(&mut self) -> Vec<Entry> {
        std::mem::take(&mut self.journal.entries)
    }

    /// The log lines made since the last call.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.journal.notices)
    }

    /// What has been measured since the last call.
    pub(crate) fn take_measured(&mut self) -> Vec<Measured> {
        self.recent.take_fresh()
    }

    /// Learns that this many entries are safe, or why they could not be written. Until they are, no round starts.
    pub fn stored(&mut self, now: Micros, result: Result<usize, String>) {
        self.journal.stored(result);
        if self.journal.is_stored() {
            self.stored_completeness = self.procedure.completeness(self.progress());
        }
        if self.journal.trouble.is_some() && !self.round.as_ref().is_some_and(Round::in_play) {
            self.interrupt(now, "it could not be recorded");
        }
        self.review = now;
    }

    /// Tells the experimenter of some trouble, in the log and on the console, once.
    pub fn alert(&mut self, words: String) {
        self.journal.alert(words);
    }

    /// Logs what a seat's participant, or the newcomer for whom it is kept, has done.
    pub(crate) fn notice_of(&mut self, seat: Seat, what: &str) {
        self.journal.notice_of(seat, what);
    }

    /// Stores what the console has warned of, unless the record is closed.
    pub(crate) fn keep_warning(&mut self, warning: Warning) {
        if !self.progress().finished {
            self.journal.record(Entry::Warned(warning));
        }
    }

    /// Begins to stop before the end, keeping all that was played.
    pub(crate) fn stop(&mut self, now: Micros) {
        if self.stopping.is_none() {
            self.interrupt(now, "the server was stopped");
            self.stopping = Some(Stopping::CollectingLogs(now));
            self.review = now;
        }
    }

    /// How much of it has been played, as its file has it. A session that replaces it is dealt its row by the files.
    pub(crate) fn stored_completeness(&self) -> Completeness {
        self.stored_completeness
    }

    /// Whether it ran to its end, and that is stored.
    pub fn finished(&self) -> bool {
        self.progress().finished && self.journal.is_stored()
    }

    /// Whether it has finished and every client has gone, or it has stopped.
    pub fn over(&self) -> bool {
        (self.finished() && self.seats.occupants().next().is_none())
            || self.stopping == Some(Stopping::Stopped)
    }

    /// Frees what a session that is over has no more use for.
    pub(crate) fn shed(&mut self) {
        self.recent = RecentRounds::default();
    }

    /// Does all that is due, and returns when that next is.
    pub(crate) fn poll(&mut self, now: Micros, out: &mut Outbox) -> Micros {
        // What is due leaves first, so that no other work makes it late.
        for occupant in self.seats.occupants_mut() {
            occupant.peer.release(now, out);
        }
        for seat in 0..self.players() {
            self.receive_from(now, seat, out);
        }
        self.run_round(now);
        if self.review <= now {
            self.review(now);
        }
        let next_tick = self.round.as_ref().map_or(Micros::MAX, Round::due);
        self.send_due(now, out).min(next_tick).min(self.review)
    }

    /// Sees who has gone, whether a round can start, and what each seat is to be shown.
    fn review(&mut self, now: Micros) {
        self.report_blockages(now);
        self.drop_silent_clients(now);
        self.release_if_left_waiting(now);
        let hushed_until = self.last_interval.map(|last| last.until).filter(|&until| now < until);
        self.feedback.take_if(|feedback| feedback.until <= now);
        if self.feedback.is_some() {
            self.publish(now);
        } else if self.round.is_none() && hushed_until.is_none() {
            self.screen_out_by_answers(now);
            self.finish_if_done(now);
            if let Some(stopping) = &mut self.stopping {
                stopping.advance(now, &self.journal.progress, &mut self.seats);
            }
            self.start_round(now);
            self.publish(now);
            self.publish_banners(now);
            self.run_round(now);
        }
        let wait = if self.stopping.is_some() { REVIEW_WHILE_STOPPING } else { REVIEW_EVERY };
        let held_until = hushed_until.or(self.feedback.map(|feedback| feedback.until));
        self.review = (now + wait).min(held_until.unwrap_or(Micros::MAX));
    }

    fn players(&self) -> usize {
        self.setup.plan.players
    }

    /// The next task of a seat's holder.
    fn task(&self, seat: Seat) -> Task {
        self.procedure.next(self.progress(), seat)
    }

    fn rounds_are_left(&self) -> bool {
        self.procedure.next_trial(self.progress()).is_some()
    }
}
