//! The frame being drawn, and plain shapes. Positions are in the view's pixels, whatever the window's size.

use std::f32::consts::TAU;

use macroquad::models::Vertex;

use super::atlas::Atlas;
use super::colour::BLACK;
use super::fonts::Fonts;
use super::words::Words;
use super::{Area, Color, Point, point};

/// The view's width.
pub const WIDTH: f32 = 640.0;
/// The view's height.
pub const HEIGHT: f32 = 360.0;

/// One frame's quads, in the window's pixels.
#[derive(Default)]
pub struct Canvas {
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) atlas: Atlas,
    pub(super) fonts: Fonts,
    pub(super) words: Words,
    /// Window pixels to one of the view's.
    pub(super) scale: f32,
    window: Point,
    corner: Point,
    white: Point,
}

pub(super) fn corners(area: Area) -> [Point; 4] {
    let (left, top, right, bottom) = (area.left(), area.top(), area.right(), area.bottom());
    [point(left, top), point(right, top), point(right, bottom), point(left, bottom)]
}

impl Canvas {
    /// The whole view.
    pub const ALL: Area = Area::new(0.0, 0.0, WIDTH, HEIGHT);

    /// Starts a frame for a window of this many pixels.
    pub fn begin(&mut self, window: Point) {
        self.vertices.clear();
        self.atlas.make_room();
        self.white = self.atlas.white();
        self.window = window;
        self.scale = (window.x / WIDTH).min(window.y / HEIGHT).max(0.1);
        self.corner = ((window - point(WIDTH, HEIGHT) * self.scale) / 2.0).round();
    }

    /// Ends the frame with the letterbox, so that no window shows more of the level than another.
    pub fn finish(&mut self) {
        let low = self.corner;
        let high = self.snap(point(WIDTH, HEIGHT));
        let all = self.window;
        for bar in [
            Area::new(0.0, 0.0, all.x, low.y),
            Area::new(0.0, high.y, all.x, all.y - high.y),
            Area::new(0.0, 0.0, low.x, all.y),
            Area::new(high.x, 0.0, all.x - high.x, all.y),
        ] {
            self.push(corners(bar), [self.white; 4], [BLACK; 4]);
        }
    }

    /// Draws a whole view, shrunk by `share`, with its top left corner at `at`. Nothing is cut off at its edges.
    pub fn inset(&mut self, at: Point, share: f32, draw: impl FnOnce(&mut Self)) {
        let whole_corner = self.corner;
        let whole_scale = self.scale;
        self.corner = self.snap(at);
        self.scale *= share;
        draw(self);
        self.corner = whole_corner;
        self.scale = whole_scale;
    }

    /// How many quads the frame has.
    pub fn quads(&self) -> usize {
        self.vertices.len() / 4
    }

    /// The point of the view that lies under a pixel of the window.
    pub fn to_view(&self, pixel: Point) -> Point {
        (pixel - self.corner) / self.scale
    }

    /// Where a part of the view lies, in shares of the window's width and height.
    #[cfg(target_family = "wasm")]
    pub(crate) fn share_of_window(&self, area: Area) -> Area {
        let corner = self.to_window(area.point()) / self.window;
        let size = area.size() * self.scale / self.window;
        Area::new(corner.x, corner.y, size.x, size.y)
    }

    pub(super) fn to_window(&self, at: Point) -> Point {
        self.corner + at * self.scale
    }

    /// Upright edges lie between the window's pixels, which keeps them sharp and tiles seamless.
    pub(super) fn snap(&self, at: Point) -> Point {
        (self.to_window(at) + 0.501).floor()
    }

    pub(super) fn push(&mut self, at: [Point; 4], uv: [Point; 4], colours: [Color; 4]) {
        self.vertices
            .extend((0..4).map(|i| Vertex::new(at[i].x, at[i].y, 0.0, uv[i].x, uv[i].y, colours[i])));
    }

    fn shape(&mut self, at: [Point; 4], colours: [Color; 4]) {
        self.push(at.map(|at| self.to_window(at)), [self.white; 4], colours);
    }

    /// Fills a box.
    pub fn fill(&mut self, area: Area, colour: Color) {
        self.push(corners(area).map(|at| self.snap(at)), [self.white; 4], [colour; 4]);
    }

    /// A box with an outline and notched corners.
    pub fn panel(&mut self, area: Area, fill: Color, edge: Color) {
        let Area { x, y, w, h } = area;
        self.fill(Area::new(x + 1.0, y + 1.0, w - 2.0, h - 2.0), fill);
        self.fill(Area::new(x + 1.0, y, w - 2.0, 1.0), edge);
        self.fill(Area::new(x + 1.0, y + h - 1.0, w - 2.0, 1.0), edge);
        self.fill(Area::new(x, y + 1.0, 1.0, h - 2.0), edge);
        self.fill(Area::new(x + w - 1.0, y + 1.0, 1.0, h - 2.0), edge);
    }

    /// A bar that is filled from the left by `share`, from 0 to 1.
    pub fn gauge(&mut self, area: Area, share: f32, colour: Color) {
        let rim = Area::new(area.x - 1.0, area.y - 1.0, area.w + 2.0, area.h + 2.0);
        self.panel(rim, super::colour::RAISED, super::colour::INK);
        let filled = Area { w: area.w * share.clamp(0.0, 1.0), ..area };
        self.fill(filled, colour);
        self.fill(Area { h: (area.h / 3.0).floor(), ..filled }, super::colour::WHITE.with_alpha(0.3));
    }

    /// A line whose colour runs from one end to the other.
    pub fn streak(&mut self, from: Point, to: Point, width: f32, [first, last]: [Color; 2]) {
        let side = (to - from).normalize_or_zero().perp() * width / 2.0;
        self.shape([from - side, from + side, to + side, to - side], [first, first, last, last]);
    }

    /// A line.
    pub fn line(&mut self, from: Point, to: Point, width: f32, colour: Color) {
        self.streak(from, to, width, [colour; 2]);
    }

    /// An arrowhead with its tip at `tip`.
    pub fn arrow(&mut self, tip: Point, direction: Point, size: f32, colour: Color) {
        let back = -direction.normalize_or_zero() * size;
        self.shape([tip, tip + back + back.perp() * 0.7, tip + back - back.perp() * 0.7, tip], [colour; 4]);
    }

    /// The band between two radii, with a colour for each, clockwise from the top for `share` of a turn.
    pub fn arc(&mut self, centre: Point, radii: [f32; 2], colours: [Color; 2], share: f32) {
        let pieces = (radii[1] + 12.0).min(64.0) as usize;
        let spoke = |piece: usize| Point::from_angle(TAU * (share * piece as f32 / pieces as f32 - 0.25));
        for piece in 0..pieces {
            let (a, b) = (spoke(piece), spoke(piece + 1));
            let at = [a * radii[0], b * radii[0], b * radii[1], a * radii[1]].map(|offset| centre + offset);
            self.shape(at, [colours[0], colours[0], colours[1], colours[1]]);
        }
    }

    /// A circle's outline.
    pub fn ring(&mut self, centre: Point, radius: f32, width: f32, colour: Color) {
        self.arc(centre, [(radius - width / 2.0).max(0.0), radius + width / 2.0], [colour; 2], 1.0);
    }

    /// A filled circle.
    pub fn disc(&mut self, centre: Point, radius: f32, colour: Color) {
        self.arc(centre, [0.0, radius], [colour; 2], 1.0);
    }

    /// A light that fades toward its rim.
    pub fn glow(&mut self, centre: Point, radius: f32, colour: Color) {
        self.arc(centre, [0.0, radius], [colour, colour.with_alpha(0.0)], 1.0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_view_is_centred_whole_in_a_window_of_any_shape() {
        let mut canvas = Canvas::default();
        canvas.begin(point(1280.0, 1024.0));
        assert_eq!(canvas.to_view(point(0.0, 152.0)), point(0.0, 0.0));
        assert_eq!(canvas.to_view(point(1280.0, 872.0)), point(WIDTH, HEIGHT));
        canvas.begin(point(3440.0, 1440.0));
        assert_eq!(canvas.to_view(point(440.0, 0.0)), point(0.0, 0.0));
    }
}
