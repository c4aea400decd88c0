//! The staircase's rule as the manual words it, sharing no code with the program.

pub struct StaircaseTrial {
    pub value: f64,
    pub reversal: bool,
}

/// The trials of a staircase above a reference of 0 that is given these answers.
pub fn follow(start: f64, steps: &[f64], down: usize, answers: &[bool]) -> Vec<StaircaseTrial> {
    let mut trials = Vec::<StaircaseTrial>::new();
    let mut moves = Vec::<f64>::new();
    let mut value = start;
    let mut since_step: Vec<bool> = Vec::new();
    for &right in answers {
        let so_far = trials.iter().filter(|trial| trial.reversal).count();
        since_step.push(right);
        let steps_now = so_far == 0 || !right || since_step.len() == down;
        let way = if right { -1.0 } else { 1.0 };
        let reversal = steps_now && moves.last() == Some(&-way);
        trials.push(StaircaseTrial { value, reversal });
        if steps_now {
            value = (value + way * steps[(so_far + usize::from(reversal)).min(steps.len() - 1)]).max(0.0);
            moves.push(way);
            since_step.clear();
        }
    }
    trials
}
