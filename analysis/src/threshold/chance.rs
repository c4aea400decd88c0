//! Whether a track's answers are better than those of someone who only guesses. A staircase reverses for a guesser too.

use snapback_shared::random::Stream;
use snapback_study::threshold::{Judged, Method, Staircase, Task, Threshold, Track};

use crate::stats;

/// At most this share of guessers pass.
const ALPHA: f64 = 0.05;
/// How often a yes/no track's answers are shuffled.
const SHUFFLES: u32 = 999;

/// Whether those of a track's trials that `count` are above chance.
pub(super) fn is_above_chance(task: &Threshold, track: &Track, counts: impl Fn(&Judged) -> bool) -> bool {
    let p = match task.task {
        Task::TwoInterval => {
            let differs = |trial: &&Judged| trial.stimulus.value != track.reference && counts(trial);
            let trials = track.trials.iter().filter(differs);
            stats::chance_of_heads(trials.clone().filter(|trial| trial.correct).count(), trials.count())
        }
        Task::YesNo => permutation_test(task, track, counts),
    };
    p < ALPHA
}

/// The test in words.
pub(crate) fn test_against_chance(task: &Threshold) -> &'static str {
    match task.task {
        Task::TwoInterval => "more than half of its answers were right, by a one-sided binomial test at 5%",
        Task::YesNo => "answers of yes rose with the difference, by a one-sided permutation test at 5%",
    }
}

/// A guesser says yes as often at one difference as at another, so their answers could have come in any order.
fn permutation_test(task: &Threshold, track: &Track, counts: impl Fn(&Judged) -> bool) -> f64 {
    let places: Vec<usize> = (0..track.trials.len()).filter(|&at| counts(&track.trials[at])).collect();
    let mut said_yes: Vec<bool> =
        track.trials.iter().map(|trial| trial.correct != trial.stimulus.catch).collect();
    let correlation = |said_yes: &[bool]| {
        let differences = differences_after(task, track, said_yes);
        let points: Vec<_> = places.iter().map(|&at| (differences[at], f64::from(said_yes[at]))).collect();
        stats::correlation(&points).unwrap_or(0.0)
    };
    let observed = correlation(&said_yes);
    let mut answers: Vec<bool> = places.iter().map(|&at| said_yes[at]).collect();
    let mut stream = Stream::new(0, "permutation", 0);
    let mut as_high = 0;
    for _ in 0..SHUFFLES {
        stream.shuffle(&mut answers);
        for (&at, &answer) in places.iter().zip(&answers) {
            said_yes[at] = answer;
        }
        as_high += u32::from(correlation(&said_yes) >= observed);
    }
    f64::from(as_high + 1) / f64::from(SHUFFLES + 1)
}

/// The difference that each trial would have had, had these been the answers.
fn differences_after(task: &Threshold, track: &Track, said_yes: &[bool]) -> Vec<f64> {
    let mut staircase = match &task.method {
        Method::Staircase(rule) => Some(Staircase::new(rule, track.reference, track.limit)),
        Method::Constant { .. } => None,
    };
    let mut differences = Vec::new();
    for (trial, &yes) in track.trials.iter().zip(said_yes) {
        let mut value = trial.stimulus.value;
        if let Some(staircase) = staircase.as_mut().filter(|_| !trial.stimulus.catch) {
            value = staircase.value;
            staircase.answer(yes);
        }
        differences.push((value - track.reference).abs());
    }
    differences
}
