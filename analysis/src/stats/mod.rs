//! Statistics. Outside the mixed model, one value, or one row, is one session.

mod anova;
mod contrast;
mod crossing;
mod estimate;
pub mod groups;
mod linear;
pub mod mixed;
mod noncentral_t;
pub mod power;
pub mod psychometric;
mod reliability;
mod slope;
mod spline;

pub use anova::{Between, Effect, FTest, anova, mixed_anova};
pub use contrast::{EffectSize, effect_size, holm};
pub use crossing::{Crossing, RESAMPLES, crossing};
pub use estimate::{Estimate, Interval, TTest, quantile};
pub use reliability::cronbachs_alpha;
pub use slope::{Line, Trend, correlation, trend};
pub use snapback_study::measures::mean;
pub use spline::Spline;

/// A spread this small beside the values themselves is rounding error, and no variance.
const ROUNDING: f64 = 1e-11;

/// Why a statistic does not exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Undefined {
    /// Fewer than two sessions.
    #[error("too little data: it takes two complete sessions")]
    TooFew,
    /// What is tested is the same in every session, though the measure may well differ between conditions.
    #[error("all sessions agree")]
    NoVariance,
    /// Both the effect and its error are smaller than the measure is recorded to.
    #[error("it differs only by rounding")]
    Rounding,
    /// Some of the times that would be tested ran past their limit, and were not seen.
    #[error("time-outs would bias it")]
    TimeOuts,
    /// The mixed model has too little to go on.
    #[error(
        "too little data: it takes two sessions in each condition, two more than there are groups, and people who link the conditions"
    )]
    TooFewForModel,
    /// Each session has one value, so a mixed model would be an ordinary one.
    #[error("each session has one value, so the ANOVA is all there is to it")]
    NothingRandom,
    /// A session has more values than the mixed model takes.
    #[error("a session has too many players and conditions for it")]
    TooLarge,
    /// The mixed model's likelihood has no maximum.
    #[error("the model has no best fit, as when people differ by constants alone")]
    NoFit,
}

impl Undefined {
    /// The reason in few words, for a table's cell.
    pub fn brief(self) -> &'static str {
        match self {
            Self::TooFew | Self::TooFewForModel => "too little data",
            Self::NothingRandom => "not needed",
            Self::TooLarge => "too large",
            Self::NoFit => "no fit",
            Self::NoVariance => "all sessions agree",
            Self::Rounding => "only rounding",
            Self::TimeOuts => "time-outs",
        }
    }
}

/// The greatest absolute value.
fn magnitude<'a>(values: impl IntoIterator<Item = &'a f64>) -> f64 {
    values.into_iter().fold(0.0, |most, value| value.abs().max(most))
}

/// The chance of at least so many heads in so many tosses of a fair coin.
pub fn chance_of_heads(heads: usize, tosses: usize) -> f64 {
    statrs::function::beta::checked_beta_reg(heads as f64, (tosses + 1 - heads) as f64, 0.5).unwrap_or(1.0)
}

/// The chance that an F variable exceeds `f`. It stays exact far into the tail.
fn f_tail(f: f64, df1: f64, df2: f64) -> f64 {
    statrs::function::beta::checked_beta_reg(df2 / 2.0, df1 / 2.0, df2 / (df2 + df1 * f)).unwrap_or(f64::NAN)
}
