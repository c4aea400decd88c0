//! The staircase's rule as the manual words it, sharing no code with the program.

/// For a staircase above a reference of 0: the value of each trial with these answers, and whether it is a reversal.
pub fn follow(start: f64, steps: &[f64], down: usize, answers: &[bool]) -> Vec<(f64, bool)> {
    let (mut trials, mut moves, mut value) = (Vec::<(f64, bool)>::new(), Vec::<f64>::new(), start);
    let mut since_step: Vec<bool> = Vec::new();
    for &right in answers {
        let so_far = trials.iter().filter(|trial| trial.1).count();
        since_step.push(right);
        let steps_now = so_far == 0 || !right || since_step.len() == down;
        let way = if right { -1.0 } else { 1.0 };
        let reversal = steps_now && moves.last() == Some(&-way);
        trials.push((value, reversal));
        if steps_now {
            value = (value + way * steps[(so_far + usize::from(reversal)).min(steps.len() - 1)]).max(0.0);
            moves.push(way);
            since_step.clear();
        }
    }
    trials
}
