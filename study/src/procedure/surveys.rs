//! Which questions are due, in what order, and which of them share a page.

use std::slice;

use snapback_shared::protocol::message::AttemptId;
use snapback_shared::protocol::question::{Form, Question};
use snapback_shared::protocol::step::{Item, MOST_LABELLED_ROWS, MOST_ROWS};
use snapback_shared::random::{Stream, derive};
use snapback_shared::sim::Seat;

use super::{PlannedRound, Procedure, Seated, Task, selects};
use crate::entries::{Attempt, PageVisit, Survey};
use crate::plan::{Place, Questionnaire};

/// In characters: the longest item that a row of a full grid holds, and that any row does.
const LONGEST_SHORT_ROW: usize = 80;
const LONGEST_ROW: usize = 170;
/// The rows of a grid that has longer items.
const MOST_LONG_ROWS: usize = 3;

/// One of a plan's lists of questions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Before play.
    Background,
    /// About a round.
    AfterRound,
    /// About a block. The answers are stored with its last round.
    AfterBlock,
    /// After the last round.
    Closing,
    /// About a trial of a threshold task.
    Judgement,
}

/// What is left of one page of questions.
#[derive(Clone, Debug, PartialEq)]
pub struct Asking {
    /// Where the answers are stored.
    pub survey: Survey,
    /// Which list they are from.
    pub part: Part,
    /// The first one's place among the questions that are asked now, from 1.
    pub number: u32,
    /// How many those are.
    pub of: u32,
    /// Their questionnaire's, or nothing.
    pub instructions: String,
    /// If a check of comprehension among them has been got wrong, how often it may still be answered.
    pub tries_left: Option<u32>,
    /// At least one.
    pub items: Vec<Item>,
}

impl Procedure {
    fn list(&self, part: Part) -> &[Question] {
        let flow = &self.plan.flow;
        match part {
            Part::Background => &flow.background,
            Part::AfterRound => &flow.after_round,
            Part::AfterBlock => &flow.after_block,
            Part::Closing => &flow.closing,
            Part::Judgement => self.judgement.as_slice(),
        }
    }

    /// The rounds that a part's questions are about, where they come after `round`.
    fn about<'a>(&'a self, part: Part, round: Option<&'a PlannedRound>) -> &'a [PlannedRound] {
        match (part, round) {
            (Part::AfterBlock, Some(round)) => self.block_of(round),
            (_, Some(round)) => slice::from_ref(round),
            (_, None) => self.counted(),
        }
    }

    /// A part's questions for a seat, in the plan's order.
    pub fn asked(&self, part: Part, round: Option<&PlannedRound>, seat: Seat) -> Vec<&Question> {
        let flow = &self.plan.flow;
        let about = self.about(part, round);
        self.list(part)
            .iter()
            .filter(|question| selects(&flow.details_of(question).selection, about, seat))
            .collect()
    }

    /// The numbers of the pages that come before any of these questions.
    pub(crate) fn pages_among(
        &self,
        questions: &[&Question],
        part: Part,
        round: Option<&PlannedRound>,
        seat: Seat,
    ) -> Vec<u32> {
        let before = |question: &&Question| {
            let place = Place::BeforeQuestion(question.id.clone());
            self.pages_at(&place, self.about(part, round), seat).collect::<Vec<_>>()
        };
        let mut pages: Vec<u32> = questions.iter().flat_map(before).collect();
        pages.sort_unstable();
        pages
    }

    /// The first question that is open after any of these attempts.
    pub(super) fn ratings(&self, who: &Seated, rated: &[(&Attempt, &PlannedRound)]) -> Option<Task> {
        let played = (!self.plan.flow.after_block.is_empty()).then(|| who.progress.rounds());
        let has_begun = |attempt: &Attempt| {
            let given = who.progress.answers.to(&who.holder.person.id, Survey::Round(attempt.id));
            given.is_some_and(|given| self.plan.flow.after_block.iter().any(|it| given.contains_key(&it.id)))
        };
        // A block is asked about once, even if a round that was skipped is brought back afterwards.
        let ends_block = |attempt: &Attempt, round: &PlannedRound| {
            let Some(played) = &played else { return false };
            let mut others = self.block_of(round).iter().filter(|other| other.position != round.position);
            has_begun(attempt)
                || others.all(|other| {
                    let state = played.at(other.position);
                    if other.position < round.position {
                        !state.standing.is_some_and(has_begun)
                    } else {
                        state.settled && state.standing.is_none()
                    }
                })
        };
        for &(attempt, round) in rated {
            let ask = |part| self.unanswered(who, part, Some((attempt, round)));
            if let Some(task) = ask(Part::AfterRound) {
                return Some(task);
            }
            if ends_block(attempt, round)
                && let Some(task) = ask(Part::AfterBlock)
            {
                return Some(task);
            }
        }
        None
    }

    /// The first page of a part that is not fully answered, or the instructions that come before it.
    pub(super) fn unanswered(
        &self,
        who: &Seated,
        part: Part,
        after: Option<(&Attempt, &PlannedRound)>,
    ) -> Option<Task> {
        let flow = &self.plan.flow;
        let (attempt, round) = after.map(|(attempt, round)| (attempt.id, round)).unzip();
        let survey = match attempt {
            Some(attempt) => Survey::Round(attempt),
            None if part == Part::Background => Survey::Background,
            None => Survey::Closing,
        };
        let given = who.progress.answers.to(&who.holder.person.id, survey);
        let tries_left = |question: &Question| flow.tries_left(question, who.progress, who.holder);
        if given.is_some_and(|given| self.is_answered_in_full(part, given.len()))
            && self.list(part).iter().all(|it| tries_left(it).is_none())
        {
            return None;
        }
        let is_open = |question: &Question| {
            given.is_none_or(|given| !given.contains_key(&question.id)) || tries_left(question).is_some()
        };
        let mut asked = self.asked(part, round, who.seat());
        let attempt = attempt.unwrap_or(0);
        let undecided = self.drop_follow_ups(&mut asked, who, attempt, is_open);
        let of = (asked.len() + undecided) as u32;
        let mut done = 0;
        let within = |question: &Question| flow.details_of(question).questionnaire;
        for run in asked.chunk_by_mut(|one, next| within(one).is_some() && within(one) == within(next)) {
            if !run.iter().any(|question| is_open(question)) {
                done += run.len();
                continue;
            }
            let index = within(run[0]);
            let questionnaire = index.map(|index| &flow.questionnaires[index]);
            let is_shuffled = questionnaire.is_some_and(|it| it.shuffle);
            if is_shuffled && let Some(index) = index {
                self.order_of_items(index, who.seat(), attempt).shuffle(run);
            }
            let page = self
                .paginate(run, questionnaire)
                .into_iter()
                .find(|page| page.iter().any(|it| is_open(it)))?;
            let failed: Vec<&Question> =
                page.iter().copied().filter(|question| tries_left(question).is_some()).collect();
            let wrong_answers = failed.iter().map(|question| who.holder.times_answered(&question.id)).max();
            // A wrong answer brings back all that there was to read before its questionnaire.
            let preceded = if is_shuffled || wrong_answers.is_some() { &*run } else { page };
            let pages = self.pages_among(preceded, part, round, who.seat());
            let round = round.map_or(0, |round| round.position);
            let visits = pages
                .into_iter()
                .map(|page| PageVisit { page, round, attempt: wrong_answers.unwrap_or(attempt) })
                .collect();
            let item = |question: &Question| Item {
                question: question.clone(),
                slider: flow.details_of(question).as_slider(),
            };
            let asking = Asking {
                survey,
                part,
                number: (done + run.iter().filter(|question| !is_open(question)).count()) as u32 + 1,
                of,
                instructions: questionnaire.map(|it| it.instructions.clone()).unwrap_or_default(),
                tries_left: failed.into_iter().filter_map(tries_left).min(),
                items: page.iter().copied().filter(|question| is_open(question)).map(item).collect(),
            };
            return self.unread(who, visits).or(Some(Task::Answer(asking)));
        }
        None
    }

    /// Whether so many answers to a part's survey leave none of its questions open. Those about a round are stored with
    /// those about its block and its trial.
    fn is_answered_in_full(&self, part: Part, answers: usize) -> bool {
        let count = |part| self.list(part).len();
        match part {
            Part::AfterRound => answers >= count(part) + count(Part::AfterBlock) + count(Part::Judgement),
            Part::AfterBlock => false,
            Part::Background | Part::Closing | Part::Judgement => answers >= count(part),
        }
    }

    /// The draws that order a questionnaire's items, for one seat after one attempt.
    fn order_of_items(&self, questionnaire: usize, seat: Seat, attempt: AttemptId) -> Stream {
        let of_seat = derive(self.header.seed, "seat", seat as u64);
        let of_attempt = derive(of_seat, "attempt", attempt.into());
        Stream::new(of_attempt, "order of items", questionnaire as u64)
    }

    /// Scales that follow each other in a grid share as few pages as hold them, evenly. Any other question has its own.
    fn paginate<'a, 'q>(
        &self,
        run: &'a [&'q Question],
        within: Option<&Questionnaire>,
    ) -> Vec<&'a [&'q Question]> {
        let length = |question: &Question| question.text.chars().count() + question.help.chars().count();
        let in_grid = |question: &Question| {
            within.is_some_and(|it| it.grid)
                && matches!(question.form, Form::Scale { .. })
                && length(question) <= LONGEST_ROW
        };
        let look = |question: &'q Question| (&question.form, self.plan.flow.details_of(question).slider);
        let mut pages = Vec::new();
        for mut rows in run.chunk_by(|one, next| in_grid(one) && in_grid(next)) {
            let most = if rows.iter().any(|row| length(row) > LONGEST_SHORT_ROW) {
                MOST_LONG_ROWS
            } else if rows.iter().all(|row| look(row) == look(rows[0])) {
                MOST_ROWS
            } else {
                MOST_LABELLED_ROWS
            };
            for left in (1..=rows.len().div_ceil(most)).rev() {
                let (page, rest) = rows.split_at(rows.len().div_ceil(left));
                pages.push(page);
                rows = rest;
            }
        }
        pages
    }
}
