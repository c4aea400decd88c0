//! Lines of text in which `{Name}` is drawn as a key cap or a mouse button.

use std::sync::Arc;

use crate::input::{LEFT_CLICK, RIGHT_CLICK};
use crate::paint::colour::{DIM, GOLD, INK, RAISED, TEXT};
use crate::paint::{Area, Canvas, Point, Style, point};

/// Each piece of a line, and whether it is a key.
fn pieces(line: &str) -> impl Iterator<Item = (&str, bool)> {
    line.split(['{', '}']).zip([false, true].into_iter().cycle())
}

fn legend(canvas: &Canvas, key: &str) -> Arc<str> {
    match key {
        "Left" => "←".into(),
        "Right" => "→".into(),
        "Up" => "↑".into(),
        "Down" => "↓".into(),
        _ => canvas.legend(key),
    }
}

fn cap_style(style: Style) -> Style {
    Style::new(style.size * 0.85).bold().centred().tinted(INK)
}

/// The room that a picture of the mouse takes on a key's cap.
fn mouse_width(key: &str, style: Style) -> f32 {
    if key == LEFT_CLICK || key == RIGHT_CLICK { style.size } else { 0.0 }
}

fn width_of(canvas: &Canvas, piece: &str, is_key: bool, style: Style) -> f32 {
    if !is_key {
        return canvas.measure(piece, style);
    }
    let legend_width = canvas.measure(&legend(canvas, piece), cap_style(style));
    (legend_width + 9.0).max(style.size + 6.0) + mouse_width(piece, style)
}

/// A line's width.
pub(crate) fn measure(canvas: &Canvas, line: &str, style: Style) -> f32 {
    pieces(line).map(|(piece, is_key)| width_of(canvas, piece, is_key, style)).sum()
}

/// The largest style up to `style` in which a line is no wider than `width`.
pub(crate) fn fit(canvas: &Canvas, line: &str, width: f32, style: Style) -> Style {
    style.shrunk_until(|style| measure(canvas, line, style) <= width)
}

/// Draws a line that starts at `at`, shrunk to `width` if need be.
pub(crate) fn draw_within(canvas: &mut Canvas, line: &str, at: Point, width: f32, style: Style) {
    draw(canvas, line, at, fit(canvas, line, width, style));
}

/// Draws a line that starts at `at`.
pub(crate) fn draw(canvas: &mut Canvas, line: &str, mut at: Point, style: Style) {
    for (piece, is_key) in pieces(line) {
        let width = width_of(canvas, piece, is_key, style);
        if is_key {
            cap(
                canvas,
                piece,
                Area::new(at.x + 1.0, at.y - style.size / 2.0 - 2.0, width - 2.0, style.size + 4.0),
                style,
            );
        } else {
            canvas.text(piece, at, style);
        }
        at.x += width;
    }
}

/// Draws a line whose middle is at `at`.
pub(crate) fn centre(canvas: &mut Canvas, line: &str, at: Point, style: Style) {
    draw(canvas, line, at - point(measure(canvas, line, style) / 2.0, 0.0), style);
}

fn cap(canvas: &mut Canvas, key: &str, area: Area, style: Style) {
    canvas.panel(area.offset(point(0.0, 1.5)), DIM, DIM.with_alpha(0.7));
    canvas.panel(area, TEXT, TEXT);
    let mouse = mouse_width(key, style);
    canvas.text(&legend(canvas, key), area.center() + point(mouse / 2.0, 0.0), cap_style(style));
    if mouse > 0.0 {
        let body = Area::new(area.x + 2.5, area.y + 1.5, (mouse * 0.8).round(), area.h - 3.0);
        canvas.panel(body, RAISED, RAISED);
        let width = body.w / 2.0 - 1.0;
        let across = if key == RIGHT_CLICK { width } else { 0.0 };
        canvas.fill(Area::new(body.x + 1.0 + across, body.y + 1.0, width, body.h * 0.45), GOLD);
    }
}
