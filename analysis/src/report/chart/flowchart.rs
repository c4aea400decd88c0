//! Draws boxes that lead down from one to the next, with what falls away between them to the side.

use maud::{Markup, html};

use super::style::{self, path, wrap};
use super::{LINE_HEIGHT, MARGIN, SINGLE_WIDTH, canvas};

const PADDING: f64 = 7.0;
const GAP: f64 = 14.0;
const STAGE_WIDTH: f64 = 230.0;
/// Where the line between stages runs, and where the boxes beside it begin.
const SPINE: f64 = MARGIN + 50.0;
const ASIDE: f64 = SPINE + 50.0;
const HEAD: f64 = 5.0;

/// A box of the main line.
pub(crate) struct Stage {
    pub lines: Vec<String>,
    /// What falls away before the next.
    pub losses: Vec<String>,
}

/// A box with its text, and where it ends.
fn framed(lines: &[String], left: f64, top: f64, width: f64) -> (Markup, f64) {
    let lines: Vec<String> = lines.iter().flat_map(|line| wrap(line, width - 2.0 * PADDING)).collect();
    let height = LINE_HEIGHT * lines.len() as f64 + 2.0 * PADDING;
    let drawn = html! {
        rect x=(left) y=(top) width=(width) height=(height) fill="#fff" stroke="#444" {}
        (style::lines(&lines, left + PADDING, top + PADDING + 12.0, LINE_HEIGHT))
    };
    (drawn, top + height)
}

/// One that points down or to the right.
fn arrow(from: (f64, f64), (x, y): (f64, f64)) -> Markup {
    let barbs = if from.0 == x {
        [(x - HEAD, y - HEAD), (x + HEAD, y - HEAD)]
    } else {
        [(x - HEAD, y - HEAD), (x - HEAD, y + HEAD)]
    };
    html! { path d={ (path(&[from, (x, y)])) (path(&[barbs[0], (x, y), barbs[1]])) } fill="none" stroke="#444" {} }
}

/// The drawing. `stamp` is written in its corner.
pub(crate) fn svg(title: &str, stages: &[Stage], stamp: Option<&str>) -> Markup {
    let mut parts = Vec::new();
    let mut top = MARGIN + LINE_HEIGHT + GAP;
    for (index, stage) in stages.iter().enumerate() {
        let (own, bottom) = framed(&stage.lines, MARGIN, top, STAGE_WIDTH);
        parts.push(own);
        top = bottom + GAP;
        if !stage.losses.is_empty() {
            let (aside, end) = framed(&stage.losses, ASIDE, top, SINGLE_WIDTH - ASIDE - MARGIN);
            let middle = top.midpoint(end);
            parts.extend([aside, arrow((SPINE, middle), (ASIDE, middle))]);
            top = end;
        }
        if index + 1 < stages.len() {
            top += GAP;
            parts.push(arrow((SPINE, bottom), (SPINE, top)));
        }
    }
    canvas(&[title.into()], stamp, SINGLE_WIDTH, top, html! { @for part in parts { (part) } })
}
