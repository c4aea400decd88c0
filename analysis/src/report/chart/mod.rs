//! Draws a chart as SVG. Series differ in marker and dash as well as in colour, so they survive grey print.

mod axis;
pub(super) mod flowchart;
mod labels;
mod panel;
pub(super) mod pdf;
mod style;

use maud::{Markup, html};

pub(super) use axis::Axis;
use axis::Scale;
use panel::Frame;
use style::{FONT_PX, Style, text_width, wrap};

use super::shown::Shown;
use crate::stats::{Estimate, Interval, Line};

/// The width of a chart of one panel.
const SINGLE_WIDTH: f64 = 460.0;
/// The width of a scatter plot, or of several panels. It fits a printed page unscaled, so that its text stays legible.
const FULL_WIDTH: f64 = 690.0;
const PLOT_HEIGHT: f64 = 220.0;
const SCATTER_HEIGHT: f64 = 380.0;
const MARGIN: f64 = 10.0;
const LINE_HEIGHT: f64 = 16.0;
/// Room under a plot for its ticks and its label.
const FOOT: f64 = 46.0;
const PANEL_GAP: f64 = 22.0;
/// The least that prints at 8 pt.
const FOOTNOTE_PX: f64 = 11.0;
const KEY_WIDTH: f64 = 30.0;

/// A value, and how far its bar reaches to either side.
#[derive(Clone, Copy, Debug)]
pub(super) struct Spot {
    pub value: f64,
    pub error: f64,
}

impl From<f64> for Spot {
    fn from(value: f64) -> Self {
        Self { value, error: 0.0 }
    }
}

impl From<Shown> for Spot {
    fn from(shown: Shown) -> Self {
        Self { value: shown.mean, error: shown.reach.unwrap_or(0.0) }
    }
}

impl From<Estimate> for Spot {
    fn from(estimate: Estimate) -> Self {
        Shown::from(estimate).into()
    }
}

/// A point. On an axis of names, its value is the name's position.
pub(super) struct Mark {
    pub x: Spot,
    pub y: Spot,
    /// Written beside it.
    pub label: String,
}

/// Points of one style.
#[derive(Default)]
pub(super) struct Series {
    /// In order. `None` is a gap, which breaks the line.
    pub marks: Vec<Option<Mark>>,
    pub joined: bool,
    pub fit: Option<Line>,
    /// A line through points that have no markers.
    pub curve: Vec<(f64, f64)>,
    /// The interval about that line, at each x.
    pub band: Vec<(f64, Interval)>,
    /// A place on the line `y = 0`, and its interval if it has one.
    pub root: Option<(f64, Option<Interval>)>,
}

/// One plot. All of a chart's panels share its axes and its legend.
pub(super) struct Panel {
    pub title: String,
    pub series: Vec<Series>,
}

/// A figure.
pub(super) struct Chart {
    pub title: String,
    /// What the marks and bars are.
    pub footnote: String,
    pub x: Axis,
    pub y: Axis,
    /// The legend's title, and each series' name. A series with an empty name is left out.
    pub legend: Option<(String, Vec<String>)>,
    pub panels: Vec<Panel>,
    /// A line to compare with.
    pub guide: Option<Line>,
}

/// A whole drawing, under the lines of its title.
fn canvas(title: &[String], stamp: Option<&str>, width: f64, height: f64, body: Markup) -> Markup {
    html! {
        svg xmlns="http://www.w3.org/2000/svg" width=(width) height=(height) viewBox={ "0 0 " (width) " " (height) }
            role="img" font-family="Helvetica, Arial, sans-serif" font-size=(FONT_PX) fill="#222" {
            title { (title.join(" ")) }
            rect width=(width) height=(height) fill="#fff" {}
            g font-size="14" font-weight="bold" { (style::lines(title, MARGIN, MARGIN + 12.0, LINE_HEIGHT)) }
            @if let Some(stamp) = stamp {
                text x=(width - MARGIN) y=(MARGIN + 12.0) text-anchor="end" font-weight="bold" fill="#a33a00" { (stamp) }
            }
            (body)
        }
    }
}

impl Chart {
    /// Whether it needs the page's whole width.
    pub(super) fn is_wide(&self) -> bool {
        self.panels.len() > 1 || self.x.is_fitted() || self.y.has_long_names()
    }

    fn series(&self) -> impl Iterator<Item = &Series> {
        self.panels.iter().flat_map(|panel| &panel.series)
    }

    /// Its axes, fitted to all that is drawn.
    fn scales(&self) -> (Scale, Scale) {
        let marks = || self.series().flat_map(|series| series.marks.iter().flatten());
        let curves = || self.series().flat_map(|series| &series.curve);
        let level = self.guide.filter(|guide| guide.slope == 0.0).map(|guide| guide.intercept.into());
        let across = marks().map(|mark| mark.x).chain(curves().map(|&(x, _)| x.into()));
        let up = marks().map(|mark| mark.y).chain(curves().map(|&(_, y)| y.into()));
        let bands =
            self.series().flat_map(|series| &series.band).flat_map(|(_, it)| [it.low.into(), it.high.into()]);
        (self.x.scale(across), self.y.scale(up.chain(bands).chain(level)))
    }

    /// The drawing. `stamp` is written in its corner.
    pub(super) fn svg(&self, stamp: Option<&str>) -> Markup {
        let (x, y) = self.scales();
        let series = self.panels.iter().map(|panel| panel.series.len()).max().unwrap_or(1);
        let left = MARGIN + 32.0 + self.y.tick_width(&y);
        let usual_height = if self.y.is_fitted() { SCATTER_HEIGHT } else { PLOT_HEIGHT };
        let plot_height = self.y.height(series).unwrap_or(usual_height).max(text_width(&self.y.text(&y)));
        let needs_room = !self.y.names().is_empty() || self.x.is_fitted();
        let columns = if matches!(self.panels.len(), 3 | 5..) && !needs_room { 3 } else { 2 };
        let columns = if self.y.has_long_names() { 1 } else { self.panels.len().clamp(1, columns) };
        let whole = if self.is_wide() { FULL_WIDTH } else { SINGLE_WIDTH };
        let plot_width = ((whole - left) / columns as f64 - PANEL_GAP).floor();
        let width = left + columns as f64 * (plot_width + PANEL_GAP);
        let stamp_width = stamp.map_or(0.0, |stamp| 1.15 * text_width(stamp) + MARGIN);
        let title = wrap(&self.title, (width - 2.0 * MARGIN - stamp_width) / 1.2);
        let (legend, top) = self.legend(MARGIN + LINE_HEIGHT * title.len() as f64 + 6.0, width);
        let heads = self.panels.iter().map(|panel| wrap(&panel.title, plot_width).len()).max().unwrap_or(0);
        let head = 8.0 + LINE_HEIGHT * heads as f64;
        let row_height = head + plot_height + FOOT;
        let bottom = top + self.panels.len().div_ceil(columns) as f64 * row_height;
        let footnote = wrap(&self.footnote, (width - 2.0 * MARGIN) * FONT_PX / FOOTNOTE_PX);
        let height = bottom + 14.0 * footnote.len() as f64 + MARGIN;
        let body = html! {
            (legend)
            @for (index, panel) in self.panels.iter().enumerate() {
                @let left = left + (index % columns) as f64 * (plot_width + PANEL_GAP);
                @let top = top + (index / columns) as f64 * row_height + head;
                @let frame = Frame { chart: self, x: &x, y: &y, left, top, width: plot_width, height: plot_height };
                (frame.draw(panel, index % columns == 0))
            }
            g font-size=(FOOTNOTE_PX) fill="#555" { (style::lines(&footnote, MARGIN, bottom + 11.0, 14.0)) }
        };
        canvas(&title, stamp, width.round(), height.round(), body)
    }

    /// The legend from `top` down, and where it ends.
    fn legend(&self, top: f64, width: f64) -> (Markup, f64) {
        let Some((title, names)) = &self.legend else { return (html! {}, top) };
        let joined = self.series().any(|s| s.joined || s.fit.is_some() || !s.curve.is_empty());
        let (mut x, mut y) = (MARGIN + text_width(title) + 14.0, top + 8.0);
        let mut entries = Vec::new();
        for (index, name) in names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
            let lines = wrap(name, width - 2.0 * MARGIN - KEY_WIDTH);
            let needs = KEY_WIDTH + text_width(name);
            if x + needs > width - MARGIN {
                (x, y) = (MARGIN, y + LINE_HEIGHT);
            }
            let style = Style::nth(index);
            entries.push(html! {
                @if joined { (style.line(&[(x, y), (x + KEY_WIDTH - 4.0, y)])) }
                (style.marker(x + KEY_WIDTH / 2.0 - 2.0, y))
                (style::lines(&lines, x + KEY_WIDTH, y + 4.0, LINE_HEIGHT))
            });
            (x, y) = (x + needs + 12.0, y + LINE_HEIGHT * lines.len().saturating_sub(1) as f64);
        }
        (html! { text x=(MARGIN) y=(top + 12.0) { (title) ":" } @for entry in entries { (entry) } }, y + 10.0)
    }
}
