//! Curves against latency, held against planted ones.

use snapback_shared::random::Stream;

use super::{Dataset, Human};

const LATENCIES: &str = "order = 'latin'\n[factors]\nlatency_ms = [0, 50, 100, 200, 300, 400]\n";

/// Each question is a study of its own, of 24 people who differ in their level and in how much lag costs them.
fn studies(count: usize, fall: fn(f64) -> f64, skipped: f64) -> Dataset {
    let ids: Vec<&'static str> = (0..count).map(|index| &*format!("n{index}").leak()).collect();
    let question = |id: &&str| {
        format!(
            "[[after_round]]\nid = '{id}'\ntext = '?'\nkind = 'scale'\nmax = 11\nlabels = ['a', 'b']\nrequired = false\n"
        )
    };
    let plan = LATENCIES.to_string() + &ids.iter().map(question).collect::<String>();
    let (dataset, mut noise) = (Dataset::new(), Stream::new(1, "curves", 0));
    dataset.add(&plan, "s", &[Human], 24, |turn| {
        for id in &ids {
            let mut person = Stream::new(turn.session as u64, id, 0);
            let (level, cost) = (7.0 + 0.8 * person.normal(), 1.0 + 0.3 * person.normal());
            let rating =
                (level - cost * fall(turn.latency()) + 0.5 * noise.normal()).round().clamp(1.0, 11.0);
            turn.answers.extend((noise.unit() >= skipped).then(|| (*id, rating.to_string())));
        }
    });
    dataset.report(&[]);
    dataset
}

#[test]
fn bands_and_half_points_hold_the_truth_about_95_times_in_100() {
    // It is level at first, and has fallen by half a point at 200 ms.
    let fall = |ms: f64| 2.0 * (ms / 400.0).powi(2);
    for skipped in [0.0, 0.1] {
        let dataset = studies(100, fall, skipped);
        let number = |text: &String| text.parse::<f64>().unwrap();
        let share_holding = |table: &str, truth: &dyn Fn(f64) -> f64| {
            let rows: Vec<_> =
                dataset.rows(table, &[]).into_iter().filter(|row| row["measure"].starts_with("q_")).collect();
            let holding = rows.iter().filter(|row| {
                (number(&row["ci_low"])..=number(&row["ci_high"]))
                    .contains(&truth(number(&row["latency_ms"])))
            });
            holding.count() as f64 / rows.len() as f64
        };
        let (bands, half_points) =
            (share_holding("curves", &|ms| 7.0 - fall(ms)), share_holding("half_points", &|_| 200.0));
        let found: Vec<f64> = dataset.column("half_points", &[], "latency_ms").iter().map(number).collect();
        let mean = found.iter().sum::<f64>() / 100.0;
        println!("{skipped}: bands {bands}, half points {half_points}, at {mean} ms");
        assert!((0.9..0.99).contains(&bands) && half_points >= 0.89 && (mean - 200.0).abs() < 20.0);
    }
}

#[test]
fn a_rating_that_lag_leaves_alone_has_no_half_point() {
    let found = studies(20, |_| 0.0, 0.0).column("half_points", &[], "latency_ms");
    assert_eq!(found, [""; 20]);
}
