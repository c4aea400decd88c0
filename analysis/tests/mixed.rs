//! The mixed model on made-up studies whose truth is known. `tests/report/model.rs`, at the top, compares it with lmerTest.

use std::ops::RangeInclusive;

use snapback_analysis::stats::mixed::{Factor, Layout, Model, Observation, Session};
use snapback_analysis::stats::{Undefined, anova};
use snapback_shared::random::Stream;

/// Of four latencies.
const SCORES: [f64; 4] = [-1.18, -0.51, 0.17, 1.52];

const TWO: [f64; 2] = [0.0, 1.0];

fn factor(scores: &[f64]) -> Factor {
    Factor { scores: scores.into(), between: false, baseline: 0 }
}

/// Nothing has an effect on average, but each session and each person has a level and a response of their own. A fifth of the
/// people leave at some point, which ends their session, and one answer in twenty is skipped.
fn session_with_no_effect(people: usize, modes: usize, dice: &mut Stream) -> Session {
    let cells = SCORES.len() * modes;
    let mut order: Vec<usize> = (0..cells).collect();
    dice.shuffle(&mut order);
    for _ in 0..people {
        if dice.unit() < 0.2 {
            order.truncate(dice.between(1, cells as i32 - 1) as usize);
        }
    }
    let shared = [0.5, 0.3, 0.2, 0.1].map(|sd| sd * dice.normal());
    let luck = [(); 8].map(|()| 0.3 * dice.normal());
    let mut observations = Vec::new();
    for person in 0..people {
        let own = [1.0, 0.7, 0.4, 0.3].map(|sd| sd * dice.normal());
        for cell in (0..cells).filter(|cell| order.contains(cell)) {
            let (lag, prediction) = (SCORES[cell / modes], 2.0 * (cell % modes) as f64 - (modes - 1) as f64);
            let terms = [1.0, lag, prediction, lag * prediction];
            let response: f64 = (0..4).map(|term| terms[term] * (shared[term] + own[term])).sum();
            if observations.is_empty() || dice.unit() >= 0.05 {
                observations.push(Observation {
                    person,
                    cell,
                    value: 4.0 + response + luck[cell] + dice.normal(),
                });
            }
        }
    }
    Session { observations, covariates: Vec::new() }
}

/// The share of studies, in percent, in which each effect has p below .05. The first factor is lag, and any second prediction.
fn false_positives_pct(factors: &[Factor], sessions: usize, people: usize) -> Vec<f64> {
    let studies: u64 = std::env::var("SNAPBACK_STUDIES").map_or(1000, |count| count.parse().unwrap());
    let modes = factors.get(1).map_or(1, |factor| factor.scores.len());
    let mut found = vec![0; (1 << factors.len()) - 1];
    for study in 0..studies {
        let mut dice = Stream::new(study, "study", 0);
        let sessions: Vec<_> =
            (0..sessions).map(|_| session_with_no_effect(people, modes, &mut dice)).collect();
        let model = Model::fit(&Layout(factors.to_vec()), &sessions, 0.0)
            .unwrap_or_else(|why| panic!("study {study}: {why}"));
        for (count, effect) in found.iter_mut().zip(&model.effects) {
            *count += u32::from(effect.test.unwrap().p < 0.05);
        }
    }
    found.into_iter().map(|count| 100.0 * f64::from(count) / studies as f64).collect()
}

const ONE_IN_TWENTY: RangeInclusive<f64> = 3.5..=6.5;

fn assert_false_positives(name: &str, factors: &[Factor], allowed_pct: RangeInclusive<f64>) {
    for (sessions, people) in [(20, 2), (27, 1)] {
        let shares = false_positives_pct(factors, sessions, people);
        println!("{name}, {sessions} sessions of {people}: {shares:.1?}");
        let of_all_tests = shares.iter().sum::<f64>() / shares.len() as f64;
        assert!(allowed_pct.contains(&of_all_tests), "{shares:?}");
    }
}

#[test]
fn one_test_in_twenty_finds_an_effect_of_latency_that_is_not_there() {
    assert_false_positives("latencies", &[factor(&SCORES)], ONE_IN_TWENTY);
}

#[test]
fn so_does_one_in_twenty_of_latency_by_prediction() {
    assert_false_positives("crossed", &[factor(&SCORES), factor(&TWO)], ONE_IN_TWENTY);
}

/// A limit that the manual states: named levels have no latencies to say along what people differ.
#[test]
fn where_people_differ_along_something_unknown_it_is_under_one_in_twelve() {
    assert_false_positives("names", &[factor(&[0.0, 1.0, 1.0, 1.0])], 3.5..=8.3);
}

fn alone(rows: &[Vec<f64>]) -> Vec<Session> {
    let session = |row: &Vec<f64>| {
        let observations =
            row.iter().enumerate().map(|(cell, &value)| Observation { person: 0, cell, value });
        Session {
            observations: observations.filter(|it| !it.value.is_nan()).collect(),
            covariates: Vec::new(),
        }
    };
    rows.iter().map(session).collect()
}

#[test]
fn with_nothing_missing_and_two_levels_it_is_the_anova() {
    let mut dice = Stream::new(1, "table", 0);
    let mut row = || {
        let level = 3.0 * dice.normal();
        (0..2).map(|cell| level + 0.5 * f64::from(cell) + dice.normal()).collect::<Vec<f64>>()
    };
    let rows: Vec<_> = (0..12).map(|_| row()).collect();
    let ours = Model::fit(&Layout(vec![factor(&TWO)]), &alone(&rows), 0.0).unwrap().effects[0].test.unwrap();
    let classic = anova(&[2], &rows)[0].test.unwrap();
    assert!((ours.f / classic.f - 1.0).abs() < 1e-4 && (ours.df2 - classic.df2).abs() < 0.01, "{ours:?}");
}

#[test]
fn data_that_cannot_bear_a_model_gets_a_reason() {
    let none = f64::NAN;
    let why = |rows: &[[f64; 2]]| {
        let rows: Vec<Vec<f64>> = rows.iter().map(|row| row.to_vec()).collect();
        Model::fit(&Layout(vec![factor(&TWO)]), &alone(&rows), 0.0).err()
    };
    assert_eq!(why(&[[1.0, 2.0], [3.0, 5.0]]), Some(Undefined::TooFewForModel));
    assert_eq!(why(&[[1.0, none], [2.0, none], [none, 7.0], [none, 9.0]]), Some(Undefined::TooFewForModel));
    assert_eq!(why(&[[1.0, 2.0]; 5]), Some(Undefined::NoVariance));
    assert_eq!(why(&[[1.0, 2.0], [3.0, 4.0], [7.0, 8.0], [2.0, none]]), Some(Undefined::NoFit));
}
