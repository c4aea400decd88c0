//! One session, step by step and with its likely length, as `check` prints it.

use std::sync::Arc;

use snapback_shared::protocol::question::Question;

use crate::counted::counted;
use crate::entries::{Header, PageVisit};
use crate::plan::{Place, Plan};
use crate::procedure::{Part, PlannedRound, Procedure};

/// Rough allowances, for telling participants how long to expect.
const CONSENT_S: u32 = 60;
const QUESTION_S: u32 = 8;
const GRID_ROW_S: u32 = 5;
const TUTORIAL_S: u32 = 120;
const BETWEEN_ROUNDS_S: u32 = 10;
const BETWEEN_TRIALS_S: u32 = 3;
const WORDS_A_SECOND: u32 = 3;
/// More questions than this are counted, and not all named.
const MOST_NAMED: usize = 6;

fn clock(seconds: u32) -> String {
    match (seconds / 60, seconds % 60) {
        (0, seconds) => format!("{seconds} s"),
        (minutes, 0) => format!("{minutes} min"),
        (minutes, seconds) => format!("{minutes} min {seconds} s"),
    }
}

/// The steps of the first seat so far, and the time that they take.
struct Walkthrough<'a> {
    plan: &'a Plan,
    procedure: &'a Procedure,
    lines: Vec<String>,
    seconds: u32,
    /// So that each page is listed once where it comes.
    visited: Vec<PageVisit>,
    latest_run: Option<RunOfTrials>,
}

/// Trials that follow one another, and so share a line.
struct RunOfTrials {
    first: u32,
    began_s: u32,
    /// How many lines there were once it had its own.
    lines: usize,
}

impl Walkthrough<'_> {
    fn add(&mut self, seconds: u32, words: String) {
        self.lines.push(format!("  {:>3}:{:02}  {words}", self.seconds / 60, self.seconds % 60));
        self.seconds += seconds;
    }

    fn page(&mut self, number: u32) {
        let page = &self.plan.flow.pages[number as usize - 1];
        let words: Vec<&str> = page.text.split_whitespace().collect();
        let opening = words[..words.len().min(MOST_NAMED)].join(" ")
            + if words.len() > MOST_NAMED { " …" } else { "" };
        let name = page.title.clone().unwrap_or(opening);
        let kind =
            if page.wait_s > 0 { format!("a break of {}", clock(page.wait_s)) } else { "a page".into() };
        let seconds = page.wait_s.max(words.len() as u32 / WORDS_A_SECOND) + 3;
        self.add(seconds, if name.is_empty() { kind } else { format!("{kind}: \"{name}\"") });
    }

    fn pages(&mut self, visits: Vec<PageVisit>) {
        for visit in visits {
            if !self.visited.contains(&visit) {
                self.visited.push(visit);
                self.page(visit.page);
            }
        }
    }

    fn questions(&mut self, part: Part, round: Option<&PlannedRound>, what: &str) {
        let procedure = self.procedure;
        let flow = &self.plan.flow;
        let asked = procedure.asked(part, round, 0);
        let pages_before = |question: &Question| procedure.pages_among(&[question], part, round, 0);
        for run in asked.chunk_by(|_, next| pages_before(next).is_empty()) {
            for page in pages_before(run[0]) {
                self.page(page);
            }
            let in_grid = |question: &Question| {
                flow.details_of(question).questionnaire.is_some_and(|it| flow.questionnaires[it].grid)
            };
            let seconds = run.iter().map(|question| if in_grid(question) { GRID_ROW_S } else { QUESTION_S });
            let ids: Vec<&str> = run.iter().take(MOST_NAMED).map(|question| &*question.id).collect();
            let more = if run.len() > MOST_NAMED { ", …" } else { "" };
            self.add(seconds.sum(), format!("{what} ({}): {}{more}", run.len(), ids.join(", ")));
        }
    }

    fn round(&mut self, round: &PlannedRound) {
        let procedure = self.procedure;
        let settings = &round.seats[0];
        self.pages(procedure.pages_before(round, 0, true));
        if round.interval.is_some() && round.slot.practice {
            return self.practice_interval(round);
        } else if round.interval.is_some() {
            return self.interval(round);
        }
        let counted = format!("round {}: condition {}", round.label.number, round.slot.condition);
        let words = match round.block {
            None => format!("practice {}", round.slot.condition),
            Some(block) if self.plan.block_count() > 1 => format!("block {block}, {counted}"),
            Some(_) => counted,
        };
        self.add(BETWEEN_ROUNDS_S + settings.countdown_s + settings.duration_s, words);
        if !round.slot.practice {
            self.questions(Part::AfterRound, Some(round), "questions on the round");
            if procedure.block_of(round).last() == Some(round) {
                self.questions(Part::AfterBlock, Some(round), "questions on the block");
            }
        }
    }

    /// All the practice trials make one line.
    fn practice_interval(&mut self, round: &PlannedRound) {
        if round.label.number == round.label.of && !round.continues_trial() {
            let trials = self.plan.practice_trials();
            let trial_s = round.seats[0].duration_s * self.plan.trial_length() as u32 + BETWEEN_TRIALS_S;
            self.add(
                BETWEEN_ROUNDS_S + trials as u32 * trial_s,
                format!("{}, with feedback", counted(trials, "practice trial")),
            );
        }
    }

    /// Trials that follow one another make one line.
    fn interval(&mut self, round: &PlannedRound) {
        let procedure = self.procedure;
        self.seconds += round.seats[0].duration_s;
        if round.interval.is_some_and(|(number, of)| number < of) {
            return;
        }
        let asked = procedure.asked(Part::AfterRound, Some(round), 0).len() as u32;
        let (first, began_s) = match self.latest_run.take() {
            Some(run) if run.lines == self.lines.len() => {
                self.lines.pop();
                (run.first, run.began_s)
            }
            _ => {
                let trial_s = round.seats[0].duration_s * self.plan.trial_length() as u32;
                (round.label.number, self.seconds - trial_s)
            }
        };
        let ends_s = self.seconds + BETWEEN_TRIALS_S + asked * QUESTION_S;
        self.seconds = began_s;
        self.add(ends_s - began_s, format!("trials {first} to {}, at most", round.label.number));
        self.latest_run = Some(RunOfTrials { first, began_s, lines: self.lines.len() });
        if procedure.block_of(round).last() == Some(round) {
            self.questions(Part::AfterBlock, Some(round), "questions on the block");
        }
    }

    fn walk(&mut self, is_last_visit: bool) {
        let procedure = self.procedure;
        let flow = &self.plan.flow;
        let at = |place: Place| procedure.pages_of_session(&place, 0);
        if flow.consent.is_some() {
            self.add(CONSENT_S, "consent".into());
        }
        self.pages(at(Place::BeforeBackground));
        self.questions(Part::Background, None, "background questions");
        self.pages(at(Place::BeforeTutorial));
        if flow.tutorial {
            self.add(TUTORIAL_S, "the tutorial".into());
        }
        for round in procedure.rounds() {
            self.round(round);
        }
        self.pages(at(Place::BeforeClosing));
        self.questions(Part::Closing, None, "closing questions");
        self.pages(at(Place::BeforeDebrief));
        if flow.debrief.is_some() && is_last_visit {
            self.add(CONSENT_S, "a debrief".into());
        }
    }
}

impl Plan {
    /// The steps of each group's first session, if people have more to do than play, and the length of the longest.
    pub(super) fn walkthrough_lines(&self) -> Vec<String> {
        let plan = Arc::new(self.clone());
        let mut lines = Vec::new();
        let mut play_s = 0;
        let mut whole_s = 0;
        for index in 0..self.arrangement.kind_count() {
            let assignment = self.assignment(index as u32);
            let header = Header { schedule: self.schedule(assignment, 0), ..Header::default() };
            let procedure = &Procedure::new(plan.clone(), &header);
            let mut walkthrough = Walkthrough {
                plan: self,
                procedure,
                lines: Vec::new(),
                seconds: 0,
                visited: Vec::new(),
                latest_run: None,
            };
            walkthrough.walk(self.next_visit(assignment).is_none());
            let length = |round: &PlannedRound| {
                round.seats[0].duration_s
                    + if round.interval.is_some() { 0 } else { round.seats[0].countdown_s }
            };
            play_s = play_s.max(procedure.rounds().map(length).sum());
            whole_s = whole_s.max(walkthrough.seconds);
            if walkthrough.lines.len() > header.rounds() || !self.arrangement.blocks.is_empty() {
                let row = assignment.row.map(|row| format!(", in row {row}"));
                let whose = self.describe_kind(assignment) + &row.unwrap_or_default();
                lines.push(format!("The course of a session{whose}, in minutes from its start:"));
                lines.append(&mut walkthrough.lines);
            }
        }
        let in_all = if lines.is_empty() {
            String::new()
        } else {
            format!("; allow {} min in all", whole_s.div_ceil(60))
        };
        lines.push(format!("Length: at most {} of play, countdowns included{in_all}.", clock(play_s)));
        lines
    }
}
