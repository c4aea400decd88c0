//! Draws one panel: its axes, and each series' lines, error bars and markers.

use maud::{Markup, html};

use super::axis::Scale;
use super::labels::{self, Anchor, LABEL_PX, Point};
use super::style::{FONT_PX, Style, lines, path, text_width, wrap};
use super::{Chart, LINE_HEIGHT, MARGIN, Mark, Panel, Series};
use crate::stats::{Interval, Line};

const CAP: f64 = 2.5;

/// Where a panel's plot lies.
pub(super) struct Frame<'a> {
    pub chart: &'a Chart,
    pub x: &'a Scale,
    pub y: &'a Scale,
    pub left: f64,
    pub top: f64,
    pub width: f64,
    pub height: f64,
}

impl Frame<'_> {
    /// `leftmost` panels carry the vertical axis' text.
    pub(super) fn draw(&self, panel: &Panel, leftmost: bool) -> Markup {
        let title = wrap(&panel.title, self.width);
        let title_top = self.top - 6.0 - LINE_HEIGHT * (title.len() as f64 - 1.0);
        html! {
            g text-anchor="middle" font-style="italic" {
                (lines(&title, self.left + self.width / 2.0, title_top, LINE_HEIGHT))
            }
            (self.axes(leftmost))
            @if let Some(guide) = self.chart.guide {
                path d=(path(&self.stretch(guide, self.x.ends()))) stroke="#777" {}
            }
            @for (index, series) in panel.series.iter().enumerate() {
                (self.series(series, Style::nth(index), self.dodge(index, panel.series.len())))
            }
            (self.labels(panel))
        }
    }

    fn at(&self, x: f64, y: f64) -> Point {
        (self.left + self.width * self.x.place(x), self.top + self.height * (1.0 - self.y.place(y)))
    }

    /// Sets series a little apart along the factor's axis, so that equal means and their bars stay visible.
    fn dodge(&self, index: usize, count: usize) -> Point {
        let from_middle = index as f64 - (count as f64 - 1.0) / 2.0;
        if self.chart.x.is_factor() {
            (from_middle * (20.0 / count as f64).min(5.0), 0.0)
        } else if self.chart.y.is_factor() {
            (0.0, from_middle * 9.0)
        } else {
            (0.0, 0.0)
        }
    }

    /// The part of a line between two values of x that lies within the plot.
    fn stretch(&self, line: Line, (from, to): (f64, f64)) -> [Point; 2] {
        let (low, high) = self.y.ends();
        [from, to].map(|x| {
            let y = line.intercept + line.slope * x;
            let held = y.min(high).max(low);
            self.at(if line.slope == 0.0 { x } else { x + (held - y) / line.slope }, held)
        })
    }

    fn axes(&self, leftmost: bool) -> Markup {
        let (right, bottom) = (self.left + self.width, self.top + self.height);
        let mut grid = String::new();
        let mut written_to = f64::MIN;
        let mut outline = path(&[(self.left, self.top), (self.left, bottom), (right, bottom)]);
        let mut below = Vec::new();
        let mut beside = Vec::new();
        for (value, text) in &self.x.ticks {
            let x = self.at(*value, 0.0).0;
            let half = text_width(text) / 2.0;
            outline += &path(&[(x, bottom), (x, bottom + 4.0)]);
            if self.chart.y.is_factor() {
                grid += &path(&[(x, self.top), (x, bottom)]);
            }
            if x - half > written_to + 2.0 {
                below.push(lines(std::slice::from_ref(text), x, bottom + 17.0, 0.0));
                written_to = x + half;
            }
        }
        for (value, text) in &self.y.ticks {
            let y = self.at(0.0, *value).1;
            let text = self.chart.y.wrapped(text);
            outline += &path(&[(self.left - 4.0, y), (self.left, y)]);
            grid += &path(&[(self.left, y), (right, y)]);
            beside.push(lines(&text, self.left - 7.0, y + 10.5 - 6.5 * text.len() as f64, 13.0));
        }
        let turned = format!("translate({} {:.1}) rotate(-90)", MARGIN + 11.0, self.top + self.height / 2.0);
        html! {
            path d=(grid) stroke="#e6e6e6" {}
            path d=(outline) stroke="#444" fill="none" {}
            g text-anchor="middle" {
                @for tick in below { (tick) }
                (lines(&[self.chart.x.text(self.x)], self.left + self.width / 2.0, bottom + 35.0, 0.0))
                @if leftmost { text transform=(turned) { (self.chart.y.text(self.y)) } }
            }
            @if leftmost { g text-anchor="end" { @for tick in beside { (tick) } } }
        }
    }

    fn series(&self, series: &Series, style: Style, dodge: Point) -> Markup {
        let at = |x: f64, y: f64| (self.at(x, y).0 + dodge.0, self.at(x, y).1 + dodge.1);
        let centre = |mark: &Mark| at(mark.x.value, mark.y.value);
        let marks = || series.marks.iter().flatten();
        let mut bars = String::new();
        for Mark { x, y, .. } in marks() {
            for (dx, dy) in [(x.error, 0.0), (0.0, y.error)].into_iter().filter(|&reach| reach != (0.0, 0.0))
            {
                let ends = [at(x.value - dx, y.value - dy), at(x.value + dx, y.value + dy)];
                let (wide, tall) = if dx == 0.0 { (CAP, 0.0) } else { (0.0, CAP) };
                bars += &path(&ends);
                bars.extend(ends.map(|(x, y)| path(&[(x - wide, y - tall), (x + wide, y + tall)])));
            }
        }
        let span = marks().next().zip(marks().last()).map(|(first, last)| (first.x.value, last.x.value));
        let upper = series.band.iter().map(|(x, interval)| at(*x, interval.high));
        let outline: Vec<Point> =
            upper.chain(series.band.iter().rev().map(|(x, interval)| at(*x, interval.low))).collect();
        html! {
            @if !outline.is_empty() { path d=(path(&outline)) fill=(style.colour) fill-opacity="0.16" {} }
            @if let Some((root, interval)) = series.root {
                @let (x, y) = self.at(root, 0.0);
                g stroke=(style.colour) {
                    @if let Some(Interval { low, high }) = interval {
                        path d=(path(&[self.at(low, 0.0), self.at(high, 0.0)])) stroke-width="9" opacity="0.35" {}
                    }
                    path d=(path(&[(x, y - 8.0), (x, y + 8.0)])) stroke-width="2" {}
                }
            }
            @for run in series.marks.split(Option::is_none).filter(|run| series.joined && run.len() > 1) {
                (style.line(&run.iter().flatten().map(centre).collect::<Vec<_>>()))
            }
            @if let Some((fit, span)) = series.fit.zip(span) { (style.line(&self.stretch(fit, span))) }
            @if !series.curve.is_empty() { (style.line(&series.curve.iter().map(|&(x, y)| at(x, y)).collect::<Vec<_>>())) }
            @if !bars.is_empty() { path d=(bars) stroke=(style.colour) {} }
            @for (x, y) in marks().map(centre) { (style.marker(x, y)) }
        }
    }

    /// Writes every mark's label, with a line that leads to the mark.
    fn labels(&self, panel: &Panel) -> Markup {
        let marks = panel.series.iter().enumerate().flat_map(|(index, series)| {
            series.marks.iter().flatten().map(move |mark| (Style::nth(index).colour, mark))
        });
        let marks: Vec<_> = marks.collect();
        let anchors: Vec<Anchor> = marks
            .iter()
            .map(|(_, mark)| Anchor {
                at: self.at(mark.x.value, mark.y.value),
                label_width: text_width(&mark.label) * LABEL_PX / FONT_PX,
            })
            .collect();
        let placed =
            labels::place(&anchors, (self.left, self.top), (self.left + self.width, self.top + self.height));
        html! {
            @for ((colour, mark), label) in marks.iter().zip(placed) {
                @if let Some(label) = label {
                    g.label font-size=(LABEL_PX) text-anchor="middle" fill=(colour) {
                        path d=(path(&label.leader)) stroke=(colour) stroke-width="0.7" {}
                        @let half = text_width(&mark.label) * LABEL_PX / FONT_PX / 2.0;
                        rect x=(format!("{:.1}", label.centre.0 - half)) y=(format!("{:.1}", label.centre.1 - LABEL_PX / 2.0))
                            width=(format!("{:.1}", 2.0 * half)) height=(LABEL_PX) fill="#fff" fill-opacity="0.75" {}
                        (lines(std::slice::from_ref(&mark.label), label.centre.0, label.centre.1 + 3.8, 0.0))
                    }
                }
            }
        }
    }
}
