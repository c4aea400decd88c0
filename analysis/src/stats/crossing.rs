//! Where a mean difference changes sign along an axis, with an interval from resampling whole sessions.

use snapback_shared::random::Stream;

use super::{Interval, ROUNDING, Undefined, magnitude, quantile};

/// How many resamples are drawn. Five sessions or fewer have fewer than this, and each is then taken once.
pub const RESAMPLES: usize = 4000;

/// A change of sign, or the lack of one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crossing {
    /// Where the mean difference is zero, by linear interpolation, if it changes sign.
    pub at: Option<f64>,
    /// Whether the difference is positive before `at`; without a crossing, whether it is positive anywhere.
    pub starts_positive: bool,
    /// The percentile interval of `at`, among the resamples that cross in the same direction.
    pub interval: Option<Interval>,
    /// The share of resamples with no crossing in that direction; without `at`, with none in either.
    pub share_without: f64,
}

/// Finds the crossing. `axis` rises, and each of `sessions` has a difference for each of its values.
pub fn crossing(axis: &[f64], sessions: &[Vec<f64>]) -> Result<Crossing, Undefined> {
    let n = sessions.len();
    if n < 2 {
        return Err(Undefined::TooFew);
    }
    let noise = ROUNDING * n as f64 * magnitude(sessions.iter().flatten());
    if noise == 0.0 {
        return Err(Undefined::NoVariance);
    }
    let total = |picks: &mut dyn Iterator<Item = usize>| {
        let mut sums = vec![0.0; axis.len()];
        for pick in picks {
            for (sum, value) in sums.iter_mut().zip(&sessions[pick]) {
                *sum += value;
            }
        }
        sums.into_iter().map(|sum| if sum.abs() > noise { sum } else { 0.0 }).collect::<Vec<f64>>()
    };
    let curve = total(&mut (0..n));
    let observed = sign_change(axis, &curve, None);
    let direction = observed.map(|(_, starts_positive)| starts_positive);
    let every = n.checked_pow(n as u32).filter(|&count| count <= RESAMPLES);
    let resamples = every.unwrap_or(RESAMPLES);
    let mut stream = Stream::new(0, "bootstrap", 0);
    let resampled = (0..resamples).filter_map(|resample| {
        let mut picks = (0..n).map(|place| match every {
            Some(_) => resample / n.pow(place as u32) % n,
            None => stream.below(n as u32) as usize,
        });
        sign_change(axis, &total(&mut picks), direction).map(|(at, _)| at)
    });
    let mut found: Vec<f64> = resampled.collect();
    found.sort_by(f64::total_cmp);
    let ends = quantile(&found, 0.025).zip(quantile(&found, 0.975));
    Ok(Crossing {
        at: observed.map(|(at, _)| at),
        starts_positive: direction.unwrap_or_else(|| curve.iter().any(|&sum| sum > 0.0)),
        interval: observed.and(ends).map(|(low, high)| Interval { low, high }),
        share_without: (resamples - found.len()) as f64 / resamples as f64,
    })
}

/// Where `curve` changes sign, and whether from positive. Of several changes it takes the one that best parts the
/// positive values from the negative, so that a wobble about zero at one end does not hide the real one.
fn sign_change(axis: &[f64], curve: &[f64], from_positive: Option<bool>) -> Option<(f64, bool)> {
    let signed: Vec<usize> = (0..curve.len()).filter(|&i| curve[i] != 0.0).collect();
    let changes = signed.windows(2).map(|pair| (pair[0], pair[1])).filter(|&(before, after)| {
        curve[before] * curve[after] < 0.0
            && from_positive.is_none_or(|wanted| wanted == (curve[before] > 0.0))
    });
    let parting = |&(before, after): &(usize, usize)| {
        curve[before].signum() * (curve[..after].iter().sum::<f64>() - curve[after..].iter().sum::<f64>())
    };
    let (before, after) = changes.max_by(|a, b| parting(a).total_cmp(&parting(b)))?;
    let at = if after == before + 1 {
        axis[before] + (axis[after] - axis[before]) * curve[before] / (curve[before] - curve[after])
    } else {
        axis[before + 1].midpoint(axis[after - 1])
    };
    Some((at, curve[before] > 0.0))
}
