//! The transformed up-down staircase. Down is toward the reference, whichever way that lies.

use super::tidy;

/// The threshold is the mean of the values at this many reversals, the last.
const COUNTED_REVERSALS: usize = 6;

/// A staircase as a plan gives it.
#[derive(Clone, Debug, PartialEq)]
pub struct Rule {
    /// The first value.
    pub start: f64,
    /// The size of a step at first, and after each reversal. The last one stays.
    pub steps: Vec<f64>,
    /// The right answers in a row that step down.
    pub down: u32,
    /// The wrong answers in a row that step up.
    pub up: u32,
    /// It ends after this many reversals,
    pub reversals: u32,
    /// or this many trials.
    pub max_trials: u32,
}

impl Rule {
    /// How many of the last reversals give the threshold.
    pub fn counted_reversals(&self) -> usize {
        COUNTED_REVERSALS.min(self.reversals as usize)
    }

    /// The steps that are ever taken. The last reversal ends the track before its step.
    pub(crate) fn steps_taken(&self) -> &[f64] {
        &self.steps[..self.steps.len().min(self.reversals as usize)]
    }

    /// The share of right answers that it closes in on, to one decimal: that at which a step down is as likely as one up.
    pub fn target_pct(&self) -> f64 {
        // The chance that a run of `down` right answers comes before a run of `up` wrong ones.
        let steps_down = |right: f64| {
            let wrong = 1.0 - right;
            let rights = right.powi(self.down as i32 - 1);
            let wrongs = wrong.powi(self.up as i32 - 1);
            rights * (1.0 - wrongs * wrong) / (rights + wrongs - rights * wrongs)
        };
        let below = (1..1000).filter(|&tenths| steps_down((f64::from(tenths) - 0.5) / 1000.0) < 0.5);
        below.count() as f64 / 10.0
    }
}

/// Where one stands.
pub struct Staircase<'a> {
    rule: &'a Rule,
    reference: f64,
    limit: f64,
    /// The next trial's.
    pub value: f64,
    pub reversals: u32,
    /// Whether the last step was down.
    went_down: Option<bool>,
    /// Whether the latest answer was right.
    was_right: bool,
    /// How many answers in a row were like it, since the last step.
    in_a_row: u32,
}

impl<'a> Staircase<'a> {
    pub fn new(rule: &'a Rule, reference: f64, limit: f64) -> Self {
        Self {
            rule,
            reference,
            limit,
            value: rule.start,
            reversals: 0,
            went_down: None,
            was_right: true,
            in_a_row: 0,
        }
    }

    /// Takes in an answer at the present value, and returns whether it was a reversal.
    pub fn answer(&mut self, right: bool) -> bool {
        self.in_a_row = if self.was_right == right { self.in_a_row + 1 } else { 1 };
        self.was_right = right;
        let needed = if right { self.rule.down } else { self.rule.up };
        if self.reversals > 0 && self.in_a_row < needed {
            return false;
        }
        let reversal = self.went_down == Some(!right);
        self.went_down = Some(right);
        self.reversals += u32::from(reversal);
        self.in_a_row = 0;

        let steps = &self.rule.steps;
        let step = steps.get(self.reversals as usize).or(steps.last()).copied().unwrap_or(0.0);
        let falls = right == (self.limit > self.reference);
        let moved = if falls { self.value - step } else { self.value + step };
        let (low, high) = (self.reference.min(self.limit), self.reference.max(self.limit));
        self.value = tidy(moved.max(low).min(high));
        reversal
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each value that is shown for these answers, with a star at a reversal.
    fn shown(start: f64, reference: f64, limit: f64, answers: &str) -> String {
        let rule =
            Rule { start, steps: vec![40.0, 20.0, 10.0], down: 3, up: 1, reversals: 10, max_trials: 80 };
        let mut staircase = Staircase::new(&rule, reference, limit);
        let trial = |answer| {
            let value = staircase.value;
            format!("{value}{}", if staircase.answer(answer == '+') { "*" } else { "" })
        };
        answers.chars().map(trial).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn it_follows_the_rule_as_worked_by_hand() {
        assert_eq!(
            shown(200.0, 0.0, 3000.0, "+++-++-+++++-"),
            "200 160 120 80* 100 100 100 120 120 120* 110 110 110*"
        );
        assert_eq!(shown(200.0, 0.0, 3000.0, "--++++"), "200 240 280* 260 260 260");
    }

    #[test]
    fn its_target_is_the_one_that_levitt_gives() {
        let target = |down, up| {
            Rule { start: 1.0, steps: vec![1.0], down, up, reversals: 10, max_trials: 80 }.target_pct()
        };
        let rules = [(1, 1), (2, 1), (3, 1), (4, 1), (1, 2), (3, 3)];
        assert_eq!(rules.map(|(down, up)| target(down, up)), [50.0, 70.7, 79.4, 84.1, 29.3, 50.0]);
    }

    #[test]
    fn it_stays_between_the_reference_and_the_limit_on_either_side() {
        assert_eq!(shown(50.0, 0.0, 100.0, "+++-"), "50 10 0 0*");
        assert_eq!(shown(30.0, 60.0, 5.0, "--+++++"), "30 5 5* 25 25 25 45");
    }
}
