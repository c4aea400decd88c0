//! How series and text look.

use maud::{Markup, html};

pub(super) const FONT_PX: f64 = 12.0;
/// Okabe and Ito's palette for colour-blind readers, without its yellow, which fades on white.
const COLOURS: [&str; 7] = ["#0072b2", "#d55e00", "#009e73", "#000000", "#cc79a7", "#e69f00", "#56b4e9"];
const DASHES: [&str; 5] = ["none", "6 3", "2 2.5", "8 3 2 3", "11 4"];
/// A circle, a square, a triangle and a diamond, each from its centre.
const SHAPES: [&str; 4] = [
    "m-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0z",
    "m-3.2-3.2h6.4v6.4h-6.4z",
    "m0-4.4l4.2 7.4h-8.4z",
    "m0-4.4l4.4 4.4l-4.4 4.4l-4.4-4.4z",
];

/// One series' look.
#[derive(Clone, Copy)]
pub(super) struct Style {
    pub colour: &'static str,
    dash: &'static str,
    shape: &'static str,
    hollow: bool,
}

impl Style {
    pub(super) fn nth(index: usize) -> Self {
        Self {
            colour: COLOURS[index % COLOURS.len()],
            dash: DASHES[index % DASHES.len()],
            shape: SHAPES[index % SHAPES.len()],
            hollow: (index + index / SHAPES.len()) % 2 == 1,
        }
    }

    pub(super) fn marker(self, x: f64, y: f64) -> Markup {
        let path = format!("M{x:.1} {y:.1}{}", self.shape);
        let fill = if self.hollow { "#fff" } else { self.colour };
        html! { path d=(path) fill=(fill) stroke=(self.colour) stroke-width="1.4" {} }
    }

    pub(super) fn line(self, points: &[(f64, f64)]) -> Markup {
        html! { path d=(path(points)) fill="none" stroke=(self.colour) stroke-width="1.6" stroke-dasharray=(self.dash) {} }
    }
}

/// The data of a path through these points.
pub(super) fn path(points: &[(f64, f64)]) -> String {
    let steps: Vec<String> = points.iter().map(|(x, y)| format!("{x:.1} {y:.1}")).collect();
    format!("M{}", steps.join("L"))
}

/// Lines of text, from the first one's baseline down.
pub(super) fn lines(lines: &[String], x: f64, y: f64, step: f64) -> Markup {
    html! {
        @for (index, line) in lines.iter().enumerate() {
            text x=(format!("{x:.1}")) y=(format!("{:.1}", y + index as f64 * step)) { (line) }
        }
    }
}

/// A generous guess, since the reader's fonts are unknown.
pub(super) fn text_width(text: &str) -> f64 {
    let ems = text.chars().map(|letter| match letter {
        ' ' | ',' | '.' | ':' | '(' | ')' | 'f' | 'i' | 'j' | 'l' | 'r' | 't' => 0.32,
        'A'..='Z' | 'm' | 'w' | '%' => 0.76,
        '=' => 0.95,
        '0'..='9' => 0.64,
        '\u{2e80}'.. => 1.0,
        _ => 0.58,
    });
    FONT_PX * ems.sum::<f64>()
}

/// Breaks text into lines, at a comma where it can, and never inside `key = value`.
pub(super) fn wrap(text: &str, width: f64) -> Vec<String> {
    let pieces = text.split_inclusive(", ").flat_map(|phrase| {
        if phrase.contains(" = ") && text_width(phrase) <= width {
            vec![phrase]
        } else {
            phrase.split_inclusive(' ').collect()
        }
    });
    let mut lines: Vec<String> = Vec::new();
    for piece in pieces {
        match lines.last_mut() {
            Some(line) if text_width(line) + text_width(piece.trim_end()) <= width => line.push_str(piece),
            _ => lines.push(piece.into()),
        }
    }
    lines.iter().map(|line| line.trim_end().into()).collect()
}
