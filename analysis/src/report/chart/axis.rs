//! Axes: their ranges and their ticks.

use super::Spot;
use super::style::{text_width, wrap};

/// Names on an axis are wrapped to the first width, or to the second if they would take over two lines.
const NAME_WIDTH: f64 = 150.0;
const LONG_NAME_WIDTH: f64 = 400.0;

/// A fitted axis is logarithmic when its greatest value is this many times its least.
const LOGARITHMIC_FROM: f64 = 10.0;

/// What an axis shows.
pub(crate) struct Axis {
    pub label: String,
    kind: Kind,
}

enum Kind {
    /// A measured quantity. The axis holds the data and these two values.
    Measured(Option<(f64, f64)>),
    /// A measured quantity in a scatter plot. The axis holds the data and no more.
    Fitted,
    /// A factor's levels, in proportion.
    Levels(Vec<f64>),
    /// A factor's names, from the top down.
    Names(Vec<String>),
}

/// An axis, fitted to its data.
pub(super) struct Scale {
    low: f64,
    high: f64,
    logarithmic: bool,
    /// Each tick's value and text.
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// A quantity, on an axis that holds the ends of `scale`, or else zero.
    pub(crate) fn measured(label: &str, scale: Option<(f64, f64)>) -> Self {
        Self { label: label.into(), kind: Kind::Measured(scale) }
    }

    pub(crate) fn fitted(label: &str) -> Self {
        Self { label: label.into(), kind: Kind::Fitted }
    }

    pub(crate) fn levels(label: &str, levels: Vec<f64>) -> Self {
        Self { label: label.into(), kind: Kind::Levels(levels) }
    }

    /// For the vertical axis only, where long names have room.
    pub(crate) fn named(label: &str, names: Vec<String>) -> Self {
        Self { label: label.into(), kind: Kind::Names(names) }
    }

    pub(super) fn names(&self) -> &[String] {
        if let Kind::Names(names) = &self.kind { names } else { &[] }
    }

    pub(super) fn is_factor(&self) -> bool {
        matches!(self.kind, Kind::Levels(_) | Kind::Names(_))
    }

    pub(super) fn is_fitted(&self) -> bool {
        matches!(self.kind, Kind::Fitted)
    }

    /// Its label, which says so if the scale is logarithmic.
    pub(super) fn text(&self, scale: &Scale) -> String {
        format!("{}{}", self.label, if scale.logarithmic { ", log scale" } else { "" })
    }

    pub(super) fn has_long_names(&self) -> bool {
        self.names().iter().any(|name| wrap(name, NAME_WIDTH).len() > 2)
    }

    /// A tick's text, as lines.
    pub(super) fn wrapped(&self, text: &str) -> Vec<String> {
        wrap(text, if self.has_long_names() { LONG_NAME_WIDTH } else { NAME_WIDTH })
    }

    /// The room that its ticks' text needs, if it is vertical.
    pub(super) fn tick_width(&self, scale: &Scale) -> f64 {
        let lines = scale.ticks.iter().flat_map(|(_, text)| self.wrapped(text));
        lines.map(|line| text_width(&line)).fold(28.0, f64::max).ceil()
    }

    /// The height that its names need, if it has names.
    pub(super) fn height(&self, series: usize) -> Option<f64> {
        let lines = self.names().iter().map(|name| self.wrapped(name).len()).max()?;
        let row = (13.0 * lines as f64 + 6.0).max(9.0 * series as f64 + 12.0);
        Some((row * self.names().len() as f64).max(90.0))
    }

    pub(super) fn scale(&self, spots: impl Iterator<Item = Spot>) -> Scale {
        let reach = |(low, high): (f64, f64), spot: Spot| {
            (low.min(spot.value - spot.error), high.max(spot.value + spot.error))
        };
        match &self.kind {
            Kind::Fitted => match spots.fold((f64::INFINITY, f64::NEG_INFINITY), reach) {
                (low, high) if low > high => Scale::around(0.0, 1.0),
                (low, high) if low > 0.0 && high >= LOGARITHMIC_FROM * low => Scale::logarithmic(low, high),
                (low, high) if high - low <= 1e-6 * high.abs() => {
                    let reach = (0.1 * high.abs()).max(1.0);
                    Scale::around(low - reach, high + reach)
                }
                (low, high) => Scale::around(low, high),
            },
            Kind::Measured(scale) => {
                let (low, high) = spots.fold(scale.unwrap_or((0.0, 0.0)), reach);
                Scale::around(low, if high > low { high } else { low + 1.0 })
            }
            Kind::Levels(levels) => {
                let (low, high) =
                    (levels.first().copied().unwrap_or(0.0), levels.last().copied().unwrap_or(0.0));
                let pad = if high > low { 0.06 * (high - low) } else { 1.0 };
                let ticks = levels.iter().map(|&level| (level, level.to_string())).collect();
                Scale { low: low - pad, high: high + pad, logarithmic: false, ticks }
            }
            Kind::Names(names) => {
                let ticks =
                    names.iter().enumerate().map(|(index, name)| (index as f64, name.clone())).collect();
                Scale { low: names.len() as f64 - 0.5, high: -0.5, logarithmic: false, ticks }
            }
        }
    }
}

impl Scale {
    /// Round ticks that reach past both ends, unless an end overshoots a tick by only a little.
    fn around(low: f64, high: f64) -> Self {
        let rough = (high - low) / 6.0;
        let power = 10_f64.powf(rough.log10().floor());
        let step = [1.0, 2.0, 5.0].into_iter().map(|times| times * power).find(|&step| step >= rough);
        let step = step.unwrap_or(10.0 * power);
        let (first, last) = ((low / step + 0.2).floor() as i64, (high / step - 0.2).ceil() as i64);
        let decimals = (-step.log10().floor()).max(0.0) as usize;
        let tick = |value: f64| (value, format!("{value:.decimals$}").replace('-', "−"));
        let (low, high) = (low.min(first as f64 * step), high.max(last as f64 * step));
        let pad = 0.035 * (high - low);
        Self {
            low: low - pad,
            high: high + pad,
            logarithmic: false,
            ticks: (first..=last).map(|n| tick(n as f64 * step)).collect(),
        }
    }

    /// Ticks at 1, 2 and 5 times the powers of ten, between two positive values.
    fn logarithmic(low: f64, high: f64) -> Self {
        let pad = (high / low).powf(0.06);
        let (low, high) = (low / pad, high * pad);
        let powers = low.log10().floor() as i32..=high.log10().floor() as i32;
        let ticks = powers.flat_map(|power| {
            let decimals = (-power).max(0) as usize;
            let values = [1.0, 2.0, 5.0].map(|times| times * 10_f64.powi(power));
            values.map(|value| (value, format!("{value:.decimals$}")))
        });
        let ticks = ticks.filter(|(value, _)| (low..=high).contains(value)).collect();
        Self { low, high, logarithmic: true, ticks }
    }

    /// How far along a value lies, from 0 to 1.
    pub(super) fn place(&self, value: f64) -> f64 {
        let along = |value: f64| if self.logarithmic { value.max(self.low).ln() } else { value };
        (along(value) - along(self.low)) / (along(self.high) - along(self.low))
    }

    pub(super) fn ends(&self) -> (f64, f64) {
        (self.low, self.high)
    }
}
