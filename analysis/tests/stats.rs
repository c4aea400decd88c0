//! The statistics against R (`reference/expected.R` wrote the tables and results), and against their own rules.

use snapback_analysis::stats::power::{Shape, TrueEffect};
use snapback_analysis::stats::psychometric::{self, Fit, Level};
use snapback_analysis::stats::{
    Between, Estimate, Spline, Undefined, anova, cronbachs_alpha, crossing, effect_size, groups, holm,
    mixed_anova, trend,
};
use snapback_shared::random::Stream;
use snapback_study::threshold::Rates;

const LATENCIES: [f64; 5] = [0.0, 100.0, 200.0, 400.0, 800.0];

fn reference(name: &str) -> Vec<f64> {
    let mut lines = include_str!("reference/expected.csv").lines();
    let values = lines.find_map(|line| line.strip_prefix(name)?.strip_prefix(','));
    values.unwrap_or_else(|| panic!("no `{name}`")).split(' ').map(|value| value.parse().unwrap()).collect()
}

fn table(name: &str, cells: usize) -> Vec<Vec<f64>> {
    reference(&format!("{name} table")).chunks(cells).map(<[f64]>::to_vec).collect()
}

#[track_caller]
fn assert_matches_r(name: &str, ours: &[f64]) {
    let theirs = reference(name);
    let close = ours.iter().zip(&theirs).all(|(ours, theirs)| (ours - theirs).abs() <= 1e-7 * theirs.abs());
    assert!(close && ours.len() == theirs.len(), "{name}:\n ours {ours:?}\n R's  {theirs:?}");
}

#[test]
fn anova_of_one_two_and_three_factors_matches_r() {
    for (name, levels) in [("one", &[4][..]), ("two", &[5, 2]), ("three", &[3, 2, 4]), ("strong", &[3, 3])] {
        let effects = anova(levels, &table(name, levels.iter().product()));
        assert_eq!(effects.len(), (1 << levels.len()) - 1);
        for effect in effects {
            let letters: Vec<&str> = effect.factors.iter().map(|&factor| ["a", "b", "c"][factor]).collect();
            let test = effect.test.unwrap();
            let ours = [test.df1, test.df2, test.f, test.p, test.epsilon, test.p_gg, test.eta2_partial];
            assert_matches_r(&format!("{name} {}", letters.join(":")), &ours);
        }
    }
}

#[test]
fn mixed_anova_matches_r_with_equal_and_unequal_groups_and_a_covariate() {
    for (name, levels, groups, covaried, count) in [
        ("equal", &[3][..], &[2][..], false, 3),
        ("unequal", &[4, 2], &[3], false, 7),
        ("covaried", &[3], &[2], true, 5),
        ("crossed", &[3, 2], &[2, 3], true, 18),
    ] {
        let sessions = table(&format!("{name} sessions"), groups.len() + 1);
        let column = |index: usize| sessions.iter().map(move |session| session[index]);
        let factors = groups
            .iter()
            .enumerate()
            .map(|(index, &count)| (count, column(index).map(|level| level as usize).collect()));
        let between = Between {
            factors: factors.collect(),
            covariates: Vec::from_iter(covaried.then(|| column(groups.len()).collect())),
        };
        let names = [&["a", "b"][..levels.len()], &["x", "y"][..groups.len()], &["z"]].concat();
        let effects = mixed_anova(levels, &table(name, levels.iter().product()), &between);
        assert_eq!(effects.len(), count, "{name}");
        for effect in effects {
            let letters: Vec<&str> = effect.factors.iter().map(|&factor| names[factor]).collect();
            let test = effect.test.unwrap();
            let ours = [test.df1, test.df2, test.f, test.p, test.epsilon, test.p_gg, test.eta2_partial];
            assert_matches_r(&format!("{name} {}", letters.join(":")), &ours);
        }
    }
}

#[test]
fn an_empty_group_leaves_every_effect_untested() {
    let between = Between { factors: vec![(3, [0, 2].repeat(8))], covariates: Vec::new() };
    let effects = mixed_anova(&[3], &table("equal", 3), &between);
    assert_eq!(effects.iter().map(|effect| effect.test).collect::<Vec<_>>(), [Err(Undefined::TooFew); 3]);
}

#[test]
fn contrasts_of_groups_match_r() {
    let sessions: Vec<_> = table("groups", 2).iter().map(|row| (row[0], vec![row[1]])).collect();
    let (first, second) = sessions.split_at(7);
    let [a, b] =
        [first, second].map(|group| Estimate::of(&group.iter().map(|it| it.0).collect::<Vec<_>>()).unwrap());
    let (test, size) = (groups::welch(a, b).unwrap(), groups::cohens_d(a, b).unwrap());
    let tested = [test.t, test.df, test.p, test.interval.low, test.interval.high];
    assert_matches_r("groups", &[&tested[..], &[size.dz, size.interval.low, size.interval.high]].concat());
    let (difference, test) = groups::adjusted(first, second).unwrap();
    assert_matches_r("groups adjusted", &[difference, test.t, test.p, test.interval.low, test.interval.high]);
}

#[test]
fn alpha_matches_r() {
    assert_matches_r("alpha", &[cronbachs_alpha(&[&table("alpha", 5)]).unwrap()]);
    assert_eq!(cronbachs_alpha(&[&[vec![1.0, 2.0], vec![2.0, 1.0]]]), None);
}

#[test]
fn paired_contrasts_and_their_effect_sizes_match_r() {
    for name in ["pair", "few", "many"] {
        let pairs: Vec<_> = table(name, 2).iter().map(|row| (row[0], row[1])).collect();
        let estimate = Estimate::of_differences(&pairs).unwrap();
        let test = estimate.test().unwrap();
        let size = effect_size(&test);
        let raw =
            [estimate.mean, estimate.se().unwrap(), test.t, test.p, test.interval.low, test.interval.high];
        assert_matches_r(name, &[&raw[..], &[size.dz, size.interval.low, size.interval.high]].concat());
    }
}

#[test]
fn holm_matches_r() {
    assert_matches_r("holm", &holm(&reference("holm table")));
}

#[test]
fn slopes_match_r() {
    let sessions: Vec<_> =
        table("slope", 5).into_iter().map(|row| LATENCIES.into_iter().zip(row).collect()).collect();
    let trend = trend(&sessions).unwrap();
    let test = trend.slope.test().unwrap();
    assert_matches_r(
        "slope",
        &[trend.intercept, trend.slope.mean, test.interval.low, test.interval.high, test.p],
    );
}

#[test]
fn the_crossing_and_its_bootstrap_match_r() {
    let found = crossing(&LATENCIES, &table("crossing", 5)).unwrap();
    let interval = found.interval.unwrap();
    assert_matches_r("crossing", &[found.at.unwrap(), interval.low, interval.high, found.share_without]);
}

#[test]
fn a_wobble_at_zero_latency_does_not_hide_the_crossing() {
    let found = crossing(&LATENCIES, &vec![vec![-0.1, 2.0, 1.0, -1.0, -3.0]; 2]).unwrap();
    assert_eq!((found.at, found.starts_positive), (Some(300.0), true));
}

#[test]
fn touching_zero_is_no_crossing_but_passing_through_it_is() {
    let at = |curve: [f64; 5]| crossing(&LATENCIES, &vec![curve.to_vec(); 2]).unwrap().at;
    assert_eq!(at([0.0, 1.0, 0.0, 2.0, 0.0]), None);
    assert_eq!(at([3.0, 1.0, 0.0, -5.0, -6.0]), Some(200.0));
}

#[test]
fn the_crossings_interval_covers_the_truth_about_95_times_in_100() {
    let mut stream = Stream::new(1, "coverage", 0);
    let covered = (0..200).filter(|_| {
        let mut session = || LATENCIES.map(|latency| (300.0 - latency) / 100.0 + stream.normal()).to_vec();
        let sessions: Vec<_> = (0..20).map(|_| session()).collect();
        let interval = crossing(&LATENCIES, &sessions).unwrap().interval.unwrap();
        (interval.low..=interval.high).contains(&300.0)
    });
    let covered = covered.count();
    assert!((178..=198).contains(&covered), "{covered} of 200");
}

#[test]
fn null_data_is_rejected_about_five_times_in_100() {
    let mut stream = Stream::new(2, "null", 0);
    let mut rejected = [0; 7];
    for _ in 0..4000 {
        let session = |_| {
            let ability = 5.0 * stream.normal();
            (0..12).map(|_| ability + stream.normal()).collect()
        };
        let sessions: Vec<Vec<f64>> = (0..8).map(session).collect();
        for (count, effect) in rejected.iter_mut().zip(anova(&[3, 2, 2], &sessions)) {
            *count += u32::from(effect.test.unwrap().p < 0.05);
        }
    }
    // 200 are expected, with a standard deviation of 14.
    assert!(rejected.iter().all(|count| (155..=245).contains(count)), "{rejected:?}");
}

#[test]
fn one_session_or_mere_rounding_error_gives_no_number() {
    assert_eq!(anova(&[2], &[vec![1.0, 2.0]])[0].test, Err(Undefined::TooFew));
    let shifted: Vec<Vec<f64>> =
        [0.1, 0.7, 1e3].iter().map(|base| vec![*base, base + 0.1, base + 0.3]).collect();
    assert_eq!(anova(&[3], &shifted)[0].test, Err(Undefined::NoVariance));
    let pairs: Vec<_> = shifted.iter().map(|row| (row[1], row[0])).collect();
    assert_eq!(Estimate::of_differences(&pairs).unwrap().test(), Err(Undefined::NoVariance));
    assert_eq!(crossing(&[0.0, 1.0], &vec![vec![0.0; 2]; 3]), Err(Undefined::NoVariance));
}

#[test]
fn power_and_least_samples_match_r() {
    for (name, of_size) in
        [("paired", TrueEffect::Paired as fn(_) -> _), ("two.sample", TrueEffect::BetweenGroups)]
    {
        let ours = table("power", 3).into_iter().flat_map(|case| {
            let (effect, alpha) = (of_size(case[0]), case[1]);
            let least = effect.least_sample(case[2], alpha).unwrap();
            [least.into(), effect.power(least, alpha), effect.power(3, alpha)]
        });
        assert_matches_r(&format!("power {name}"), &ours.collect::<Vec<f64>>());
    }
}

#[test]
fn a_psychometric_function_and_its_interval_match_r() {
    for (name, guess) in [("two-interval", 0.5), ("yes-no", 0.05)] {
        let level =
            |row: &Vec<f64>| Level { difference: row[0], right: row[1] as u32, trials: row[2] as u32 };
        let (levels, rates) = (
            table(name, 3).iter().map(level).collect::<Vec<_>>(),
            Rates { guess, lapse: 0.02, criterion: 0.794 },
        );
        let Fit { function, interval } = psychometric::fit(&levels, rates).unwrap();
        let ours = [function.threshold, function.shape, interval[0].unwrap(), interval[1].unwrap()];
        assert!(
            ours.iter().zip(reference(name)).all(|(ours, theirs)| (ours / theirs - 1.0).abs() < 1e-4),
            "{ours:?}"
        );
        let perfect: Vec<_> = levels.iter().map(|it| Level { right: it.trials, ..*it }).collect();
        assert_eq!(psychometric::fit(&perfect, rates), None);
    }
}

#[test]
fn a_planted_interaction_is_found_as_often_as_its_power_says() {
    // Two groups of 12 whose three cells part by these amounts, with noise of SD 1: the noncentrality is 24 times their squares.
    let parting = [-0.4, 0.0, 0.4];
    let ratio = parting.iter().map(|it| it * it).sum::<f64>() / 2.0;
    let effect = TrueEffect::OfAnova(ratio / (1.0 + ratio), Shape { within: 2, between: 1, groups: 2 });
    let between =
        Between { factors: vec![(2, (0..24).map(|session| session % 2).collect())], covariates: Vec::new() };
    let mut dice = Stream::new(3, "studies", 0);
    let is_found = |_: &u32| {
        let sign = |session: usize| [-1.0, 1.0][session % 2];
        let sessions: Vec<Vec<f64>> =
            (0..24).map(|session| parting.map(|it| sign(session) * it + dice.normal()).into()).collect();
        mixed_anova(&[3], &sessions, &between)[2].test.unwrap().p < 0.05
    };
    let found = (0..4000).filter(is_found).count() as f64 / 4000.0;
    assert!((found - effect.power(12, 0.05)).abs() < 0.02, "{found} against {}", effect.power(12, 0.05));
}

#[test]
fn a_spline_matches_rs_natural_one() {
    let spline = Spline::over(&[0.0, 50.0, 100.0, 200.0, 300.0, 400.0, 800.0]).unwrap();
    let at = |ms| {
        spline.weights(ms).iter().zip(reference("spline table")).map(|(weight, mean)| weight * mean).sum()
    };
    assert_matches_r("spline", &[0.0, 75.0, 250.0, 650.0].map(at));
}
