//! What comes next in a session. It is a pure function of the plan, the session's schedule and its [`Progress`], so
//! a session that is resumed needs no code of its own. Nothing else decides what is shown or played.

mod answered_tracks;
mod completeness;
mod follow_ups;
mod pages;
mod practice_trials;
mod surveys;
mod tracks;

use std::sync::Arc;

pub use completeness::Completeness;
pub use surveys::{Asking, Part};

use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::question::Question;
use snapback_shared::protocol::step::RoundLabel;
use snapback_shared::sim::mode::Mode;
use snapback_shared::sim::{Outcome, Seat};

use crate::entries::{Attempt, Header, PageVisit, Participant, Progress};
use crate::plan::{Assignment, Condition, Place, Plan, Selection, Slot};
use crate::threshold::Threshold;

/// A round to play. It carries its own settings, so they need not be any that the plan lists.
#[derive(Clone, Debug, PartialEq)]
pub struct PlannedRound {
    /// Its place in the session, from 1.
    pub position: u32,
    /// The plan's condition that it belongs to.
    pub slot: Slot,
    /// Its block, from 1, unless it is practice.
    pub block: Option<u32>,
    /// Each seat's settings.
    pub seats: Arc<Condition>,
    /// What its players are told of it.
    pub label: RoundLabel,
    /// In a threshold trial, which interval it is, from 1, and of how many.
    pub interval: Option<(u32, u32)>,
}

impl PlannedRound {
    fn ends_trial(&self) -> bool {
        self.interval.is_none_or(|(number, of)| number == of)
    }

    /// Whether it follows on from the interval before it, with nothing between them.
    pub fn continues_trial(&self) -> bool {
        self.interval.is_some_and(|(number, _)| number > 1)
    }
}

/// Rounds that are played one after another, and then asked about together.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// Those that are still to be played; at least one.
    rounds: Vec<PlannedRound>,
}

impl Trial {
    /// The round to play now.
    pub fn next_round(&self) -> &PlannedRound {
        &self.rounds[0]
    }
}

/// What a participant has to do next.
#[derive(Clone, Debug, PartialEq)]
pub enum Task {
    /// Nobody holds the seat, so someone must take it.
    Join,
    /// Answer a page of a survey.
    Answer(Asking),
    /// Read instructions, or take a break.
    Read(PageVisit),
    /// Play the tutorial.
    Tutorial,
    /// Play a trial.
    Play(Trial),
    /// Read the last page.
    Debrief,
    /// Nothing is left.
    Leave,
    /// Their answers show that the study is not for them.
    BeScreenedOut,
}

/// One session's rounds, and the tasks around them.
#[derive(Clone, Debug)]
pub struct Procedure {
    plan: Arc<Plan>,
    header: Arc<Header>,
    /// In the order to be played.
    rounds: Vec<PlannedRound>,
    /// The question after each trial of a threshold task.
    judgement: Option<Question>,
    /// Whether bots are asked the questions too.
    mock_answers: bool,
}

impl Procedure {
    /// Of a session whose schedule is of this plan.
    pub fn new(plan: Arc<Plan>, header: &Header) -> Self {
        let mut rounds = planned_rounds(&plan, &header.schedule);
        practice_trials::mark(&mut rounds, &plan, header.seed);
        let asking =
            |task: &Threshold| task.question(&plan.flow.language.catalogue().line(task.question_key()));
        let judgement = plan.threshold.as_ref().map(asking);
        Self { plan, header: Arc::new(header.clone()), rounds, judgement, mock_answers: false }
    }

    /// Has bots asked what people are, for a rehearsal of the analysis.
    pub fn ask_bots(&mut self) {
        self.mock_answers = true;
    }

    /// Every round, in the order to be played. Of a threshold task, these are all that it could come to, at the reference.
    pub fn rounds(&self) -> impl Iterator<Item = &PlannedRound> {
        self.rounds.iter()
    }

    /// The rounds of a round's block.
    pub fn block_of(&self, round: &PlannedRound) -> &[PlannedRound] {
        let start = self.rounds.partition_point(|other| other.block < round.block);
        let end = self.rounds.partition_point(|other| other.block <= round.block);
        &self.rounds[start..end]
    }

    /// Those that count.
    pub fn counted(&self) -> &[PlannedRound] {
        &self.rounds[self.rounds.partition_point(|round| round.slot.practice)..]
    }

    /// Where the round at a position is among them.
    fn index_of(&self, position: u32) -> Option<usize> {
        self.rounds.binary_search_by_key(&position, |round| round.position).ok()
    }

    /// The trial that all seats play next, unless none is left or the session was ended early.
    pub fn next_trial(&self, progress: &Progress) -> Option<Trial> {
        self.so_far(progress).first_open(progress)
    }

    fn first_open(&self, progress: &Progress) -> Option<Trial> {
        let played = progress.rounds();
        let open =
            self.rounds.iter().position(|round| !played.ended && !played.at(round.position).settled)?;
        let last = self.rounds[open..].iter().position(PlannedRound::ends_trial)?;
        Some(Trial { rounds: self.rounds[open..=open + last].into() })
    }

    /// How much of the session has been played.
    pub fn completeness(&self, progress: &Progress) -> Completeness {
        Completeness::of(&self.header, progress, &self.tracks(progress))
    }

    /// What its people play next time, unless this is their last visit or they have not played all of it.
    pub fn next_visit(&self, progress: &Progress) -> Option<Assignment> {
        let next = self.plan.next_visit(self.plan.assignment_of(&self.header))?;
        (self.completeness(progress) == Completeness::Complete).then_some(next)
    }

    /// The next task of a seat's holder.
    pub fn next(&self, progress: &Progress, seat: Seat) -> Task {
        match progress.holder(seat) {
            None => Task::Join,
            Some(holder) if holder.exit.is_some() => Task::Leave,
            Some(holder) if self.plan.flow.screens_out(progress, holder) => {
                let has_played_before = self.plan.assignment_of(&self.header).visit > 0;
                let is_debriefed = has_played_before
                    && holder.person.kind == PlayerKind::Human
                    && self.plan.flow.debrief.is_some();
                if is_debriefed { Task::Debrief } else { Task::BeScreenedOut }
            }
            Some(holder) => {
                let so_far = self.so_far(progress);
                so_far.task(&Seated { progress, holder }, so_far.first_open(progress))
            }
        }
    }

    fn task(&self, who: &Seated, trial: Option<Trial>) -> Task {
        if !who.is_human() && !self.mock_answers {
            return trial.map_or(Task::Leave, Task::Play);
        }
        if let Some(trial) = trial.as_ref().filter(|trial| trial.next_round().continues_trial()) {
            return Task::Play(trial.clone());
        } else if let Some(asking) = self.open_judgement(who) {
            return Task::Answer(asking);
        }
        let rated: Vec<_> =
            who.progress.attempts.iter().filter_map(|attempt| self.rated(attempt, who)).collect();
        let has_played = !rated.is_empty();
        match trial {
            Some(trial) => self
                .opening(who)
                .or_else(|| self.ratings(who, &rated))
                .or_else(|| self.unread(who, self.pages_before(trial.next_round(), who.seat(), has_played)))
                .unwrap_or(Task::Play(trial)),
            None => self.ratings(who, &rated).unwrap_or_else(|| self.ending(who, has_played)),
        }
    }

    /// What is left of the steps before play.
    fn opening(&self, who: &Seated) -> Option<Task> {
        let needs_tutorial = who.is_human() && self.plan.flow.tutorial && !who.holder.tutored;
        self.unread_at(who, Place::BeforeBackground)
            .or_else(|| self.unanswered(who, Part::Background, None))
            .or_else(|| self.unread_at(who, Place::BeforeTutorial))
            .or(needs_tutorial.then_some(Task::Tutorial))
    }

    /// The next of the steps after play.
    fn ending(&self, who: &Seated, has_played: bool) -> Task {
        if has_played || self.was_left_in_play(who) {
            let closing = self
                .unread_at(who, Place::BeforeClosing)
                .or_else(|| self.unanswered(who, Part::Closing, None));
            if let Some(task) = closing {
                return task;
            }
        }
        // A debrief would tell what the next visit is about.
        let is_debriefed =
            who.is_human() && self.plan.flow.debrief.is_some() && self.next_visit(who.progress).is_none();
        let last = if is_debriefed { Task::Debrief } else { Task::Leave };
        self.unread_at(who, Place::BeforeDebrief).unwrap_or(last)
    }

    /// Whether someone has played, if only part of a round, and a partner of theirs has dropped out.
    fn was_left_in_play(&self, who: &Seated) -> bool {
        who.progress.attempts.iter().any(|attempt| attempt.has(&who.holder.person.id))
            && (0..self.plan.players).any(|seat| who.progress.holder(seat).is_none())
    }

    /// An attempt with its round, if someone is asked about it: it is theirs and brought a trial to its end, practice aside.
    fn rated<'a>(&'a self, attempt: &'a Attempt, who: &Seated) -> Option<(&'a Attempt, &'a PlannedRound)> {
        let round = &self.rounds[self.index_of(attempt.round)?];
        let theirs = attempt.has(&who.holder.person.id);
        let ends_trial = round.interval.is_none() || who.has_judged(attempt);
        (theirs && ends_trial && !round.slot.practice && attempt.outcome != Outcome::Interrupted)
            .then_some((attempt, round))
    }
}

fn planned_rounds(plan: &Plan, schedule: &[Slot]) -> Vec<PlannedRound> {
    let shared = |rounds: &[Condition]| rounds.iter().cloned().map(Arc::new).collect::<Vec<_>>();
    let conditions = shared(&plan.conditions);
    let practice = shared(&plan.practice);
    let practice_slots = schedule.iter().filter(|slot| slot.practice).count() as u32;
    let counted_slots = schedule.len() as u32 - practice_slots;
    let length = plan.trial_length() as u32;
    let blocks = plan.arrangement.blocks_of(schedule, plan.conditions.len());
    let mut rounds = Vec::new();
    for ((position, &slot), block) in (1_u32..).zip(schedule).zip(blocks) {
        let listed = if slot.practice { &practice } else { &conditions };
        let seats = listed[slot.condition as usize - 1].clone();
        let activity = Mode::of(&seats[0], &plan.content);
        let counted_before = (position - 1).saturating_sub(practice_slots);
        let label = if slot.practice {
            RoundLabel { practice: true, number: position, of: practice_slots, activity }
        } else {
            RoundLabel {
                practice: false,
                number: counted_before / length + 1,
                of: counted_slots / length,
                activity,
            }
        };
        let is_interval = plan.threshold.is_some() && !slot.practice;
        let interval = is_interval.then_some((counted_before % length + 1, length));
        rounds.push(PlannedRound { position, slot, block, seats, label, interval });
    }
    rounds
}

/// Someone whose task is being worked out.
struct Seated<'a> {
    progress: &'a Progress,
    holder: &'a Participant,
}

impl Seated<'_> {
    fn seat(&self) -> Seat {
        self.holder.person.seat
    }

    fn is_human(&self) -> bool {
        self.holder.person.kind == PlayerKind::Human
    }
}

/// Whether a selection holds for a seat in all of these rounds.
fn selects(selection: &Selection, rounds: &[PlannedRound], seat: Seat) -> bool {
    rounds.iter().all(|round| selection.holds(round.label.number, round.block, &round.seats[seat]))
}

#[cfg(test)]
mod tests {
    use snapback_shared::content::{Content, Source};
    use snapback_shared::protocol::question::Form;
    use snapback_shared::settings::Settings;

    use super::*;
    use crate::entries::{Action, Answer, Ended, Entry, Person, SeatStart, Started, Survey};

    /// Four rounds for one person, with one question.
    fn procedure() -> Procedure {
        let text = "[weapon.gun]\ndamage = 1\nspeed_px_s = 600\ninterval_ms = 100\nclip = 1\nreserve = 1\n\
                    reload_ms = 100\ngun_sprite = 'dot'\nshot_sprite = 'dot'";
        let files = [("art", "[palette]\n[sprite.dot]\nframes = ['.']"), ("gun", text)];
        let content =
            Content::read(files.map(|(file, text)| Source { file: file.into(), text: text.into() }).into());
        let mut plan =
            Plan::of_rounds("four", vec![vec![Settings::default()]; 4], Arc::new(content.unwrap()));
        plan.flow.after_round.push(Question {
            id: "which".into(),
            text: "Which?".into(),
            help: String::new(),
            form: Form::Text,
            required: true,
        });
        let header = Header { schedule: plan.schedule(Default::default(), 0), ..Header::default() };
        Procedure::new(Arc::new(plan), &header)
    }

    /// Does each task as it comes, with one order after the second answer, and lists them.
    fn tasks_done(procedure: &Procedure, order: Action) -> (String, Progress) {
        let mut progress = Progress::default();
        let mut done = Vec::new();
        let person =
            Person { id: "p".into(), named: true, seat: 0, kind: PlayerKind::Human, token: 0, agent: None };
        loop {
            let id = progress.attempts.len() as u32 + 1;
            match procedure.next(&progress, 0) {
                Task::Join => progress.apply(&Entry::Joined(person.clone(), None)),
                Task::Play(trial) => {
                    let PlannedRound { position: round, slot, .. } = *trial.next_round();
                    let seats = vec![SeatStart { participant: "p".into(), ..SeatStart::default() }];
                    progress.apply(&Entry::Started(Started { id, round, attempt: 1, slot, seats }));
                    let ended = Ended {
                        id,
                        outcome: Outcome::TimeUp,
                        checksum: 0,
                        measures: Vec::new(),
                        details: Vec::new(),
                        shots: Vec::new(),
                        events: Vec::new(),
                        replay: None,
                    };
                    progress.apply(&Entry::Ended(Box::new(ended)));
                    done.push(round.to_string());
                }
                Task::Answer(Asking { survey, .. }) => {
                    progress.apply(&Entry::Answered(Answer {
                        participant: "p".into(),
                        survey,
                        question: "which".into(),
                        value: Some(format!("after {}", id - 1)),
                        took_ms: 0,
                    }));
                    done.push("?".into());
                    if progress.participants[0].answered.len() == 2 {
                        progress.apply(&Entry::Acted(order.clone()));
                    }
                }
                Task::Read(_) | Task::Tutorial | Task::Debrief | Task::Leave | Task::BeScreenedOut => {
                    return (done.concat(), progress);
                }
            }
        }
    }

    #[test]
    fn questions_follow_each_trial_and_orders_change_what_is_left() {
        let single = procedure();
        assert_eq!(tasks_done(&single, Action::Unpause).0, "1?2?3?4?");
        assert_eq!(tasks_done(&single, Action::Skip { round: 3 }).0, "1?2?4?");
        assert_eq!(tasks_done(&single, Action::Repeat { round: 1, after: 2 }).0, "1?2?1?3?4?");
        assert_eq!(tasks_done(&single, Action::End { left: None }).0, "1?2?");
    }

    #[test]
    fn progress_keeps_what_was_answered() {
        let (_, progress) = tasks_done(&procedure(), Action::Unpause);
        let given = progress.answers.to("p", Survey::Round(3)).unwrap();
        assert_eq!(given["which"].as_deref(), Some("after 3"));
    }
}
