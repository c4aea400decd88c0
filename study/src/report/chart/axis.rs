//! Axes: their ranges and their ticks.

use super::Spot;
use super::style::{text_width, wrap};

/// Names on an axis are wrapped to this width.
pub const NAME_WIDTH: f64 = 150.0;

/// What an axis shows.
pub struct Axis {
    pub label: String,
    kind: Kind,
}

enum Kind {
    /// A measured quantity. The axis holds the data and these two values.
    Measured(Option<(f64, f64)>),
    /// A factor's levels, in proportion.
    Levels(Vec<f64>),
    /// A factor's names, from the top down.
    Names(Vec<String>),
}

/// An axis, fitted to its data.
pub struct Scale {
    low: f64,
    high: f64,
    /// Each tick's value and text.
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// A quantity, on an axis that holds the ends of `scale`, or else zero.
    pub fn measured(label: &str, scale: Option<(f64, f64)>) -> Self {
        Self { label: label.into(), kind: Kind::Measured(scale) }
    }

    pub fn levels(label: &str, levels: Vec<f64>) -> Self {
        Self { label: label.into(), kind: Kind::Levels(levels) }
    }

    /// For the vertical axis only, where long names have room.
    pub fn named(label: &str, names: Vec<String>) -> Self {
        Self { label: label.into(), kind: Kind::Names(names) }
    }

    pub(super) fn names(&self) -> &[String] {
        if let Kind::Names(names) = &self.kind { names } else { &[] }
    }

    pub(super) fn is_factor(&self) -> bool {
        !matches!(self.kind, Kind::Measured(_))
    }

    /// The height that its names need, if it has names.
    pub(super) fn height(&self, series: usize) -> Option<f64> {
        let lines = self.names().iter().map(|name| wrap(name, NAME_WIDTH).len()).max()?;
        let row = (13.0 * lines as f64 + 2.0).max(9.0 * series as f64 + 12.0);
        Some((row * self.names().len() as f64).max(90.0))
    }

    pub(super) fn scale(&self, spots: impl Iterator<Item = Spot>) -> Scale {
        match &self.kind {
            Kind::Measured(scale) => {
                let reach = |(low, high): (f64, f64), spot: Spot| {
                    (low.min(spot.value - spot.error), high.max(spot.value + spot.error))
                };
                let (low, high) = spots.fold(scale.unwrap_or((0.0, 0.0)), reach);
                Scale::around(low, if high > low { high } else { low + 1.0 })
            }
            Kind::Levels(levels) => {
                let (low, high) =
                    (levels.first().copied().unwrap_or(0.0), levels.last().copied().unwrap_or(0.0));
                let pad = if high > low { 0.06 * (high - low) } else { 1.0 };
                let ticks = levels.iter().map(|&level| (level, level.to_string())).collect();
                Scale { low: low - pad, high: high + pad, ticks }
            }
            Kind::Names(names) => {
                let ticks =
                    names.iter().enumerate().map(|(index, name)| (index as f64, name.clone())).collect();
                Scale { low: names.len() as f64 - 0.5, high: -0.5, ticks }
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
            ticks: (first..=last).map(|n| tick(n as f64 * step)).collect(),
        }
    }

    /// How far along a value lies, from 0 to 1.
    pub fn place(&self, value: f64) -> f64 {
        (value - self.low) / (self.high - self.low)
    }

    pub fn ends(&self) -> (f64, f64) {
        (self.low, self.high)
    }

    /// The room that its ticks' text needs beside a vertical axis.
    pub fn tick_width(&self) -> f64 {
        let lines = self.ticks.iter().flat_map(|(_, text)| wrap(text, NAME_WIDTH));
        lines.map(|line| text_width(&line)).fold(28.0, f64::max).ceil()
    }
}
