//! The words at the points of a scale or a slider.

use crate::paint::colour::{GOLD, TEXT};
use crate::paint::{Area, Canvas, Style};
use crate::ui::BODY;

/// A label that is wider than this would no longer seem to belong to its point.
const WIDEST: f32 = 170.0;

pub(super) struct Labels<'a> {
    /// One for each point. Most may be empty.
    pub names: &'a [String],
    /// How far the first and the last point are from the sides of the labels' area.
    pub inset: f32,
    /// The point whose label is lit.
    pub chosen: Option<usize>,
}

impl Labels<'_> {
    /// Each label's point, box and style. A label may use the room up to halfway to the next one.
    fn set_out(&self, canvas: &Canvas, area: Area, size: f32) -> Vec<(usize, Area, Style)> {
        let step = (area.w - 2.0 * self.inset) / (self.names.len().max(2) - 1) as f32;
        let x_of = |index: usize| area.x + self.inset + step * index as f32;
        let named: Vec<usize> =
            (0..self.names.len()).filter(|&index| !self.names[index].is_empty()).collect();
        let style = BODY.sized(size);
        let place = |(order, &index): (usize, &usize)| {
            let x = x_of(index);
            let left = order.checked_sub(1).map_or(area.x, |before| (x_of(named[before]) + x) / 2.0) + 2.0;
            let right = named.get(order + 1).map_or(area.right(), |&after| (x_of(after) + x) / 2.0) - 2.0;
            let around = (2.0 * (x - left).min(right - x)).min(WIDEST);
            let all = (right - left).min(WIDEST);
            let cramped = around < all - 1.0 && canvas.measure(&self.names[index], style) > around;
            if cramped && index == 0 {
                (index, Area { x: left, w: all, ..area }, style)
            } else if cramped && index + 1 == self.names.len() {
                (index, Area { x: right - all, w: all, ..area }, style.right())
            } else {
                (index, Area { x: x - around / 2.0, w: around, ..area }, style.centred())
            }
        };
        let placed: Vec<_> = named.iter().enumerate().map(place).collect();
        // One size for all labels, so that none stands out.
        let all_fit = |common: Style| {
            placed.iter().all(|&(index, area, _)| {
                let (fitted, _) = canvas.fit(&self.names[index], area.size(), common);
                fitted.size == common.size
            })
        };
        let size = style.shrunk_until(all_fit).size;
        let lit = |index| if self.chosen == Some(index) { GOLD } else { TEXT };
        placed
            .into_iter()
            .map(|(index, area, style)| (index, area, style.sized(size).tinted(lit(index))))
            .collect()
    }

    /// Draws them from the top of `area`.
    pub(super) fn below(&self, canvas: &mut Canvas, area: Area, size: f32) {
        for (index, area, style) in self.set_out(canvas, area, size) {
            canvas.paragraph(&self.names[index], area, style);
        }
    }

    /// Draws them down to one line, in as little of the top of `area` as they need. Returns that height.
    pub(super) fn above(&self, canvas: &mut Canvas, area: Area, size: f32) -> f32 {
        let placed = self.set_out(canvas, area, size);
        let heights: Vec<f32> = placed
            .iter()
            .map(|&(index, area, style)| canvas.fit(&self.names[index], area.size(), style).1)
            .collect();
        let tallest = heights.iter().copied().fold(0.0, f32::max);
        for ((index, area, style), height) in placed.into_iter().zip(heights) {
            canvas.paragraph(&self.names[index], Area { y: area.y + tallest - height, ..area }, style);
        }
        tallest.min(area.h)
    }
}
