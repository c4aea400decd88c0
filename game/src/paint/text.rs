//! Text, drawn at the window's resolution. A letter that the font lacks is drawn as an empty box.

use std::borrow::Cow;
use std::ops::Range;

use super::atlas::Key;
use super::canvas::corners;
use super::colour::{INK, TEXT};
use super::{Area, Canvas, Color, Point, point};

/// The smallest size to which text is shrunk to fit.
const LEAST_SIZE: f32 = 5.0;

/// How text looks.
#[derive(Clone, Copy)]
pub struct Style {
    /// The font's size, in the view's pixels.
    pub size: f32,
    /// Its colour.
    pub colour: Color,
    bold: bool,
    /// The part of a line that lies left of its position.
    anchor: f32,
    outlined: bool,
}

impl Style {
    /// Regular text that starts at its position.
    pub const fn new(size: f32) -> Self {
        Self { size, colour: TEXT, bold: false, anchor: 0.0, outlined: false }
    }

    /// In bold.
    pub const fn bold(self) -> Self {
        Self { bold: true, ..self }
    }

    /// Centred on its position.
    pub const fn centred(self) -> Self {
        Self { anchor: 0.5, ..self }
    }

    /// Ending at its position.
    pub const fn right(self) -> Self {
        Self { anchor: 1.0, ..self }
    }

    /// With a dark edge, to be read over the level.
    pub const fn outlined(self) -> Self {
        Self { outlined: true, ..self }
    }

    /// At another size.
    pub const fn sized(self, size: f32) -> Self {
        Self { size, ..self }
    }

    /// In another colour.
    pub const fn tinted(self, colour: Color) -> Self {
        Self { colour, ..self }
    }

    /// The largest style up to this one that `fits`, or else the smallest.
    pub(crate) fn shrunk_until(mut self, fits: impl Fn(Self) -> bool) -> Self {
        while self.size > LEAST_SIZE && !fits(self) {
            self.size -= 0.5;
        }
        self
    }

    /// The distance from one line to the next.
    pub fn leading(self) -> f32 {
        self.size * 1.35
    }
}

fn printable(letter: char) -> char {
    if letter.is_control() { ' ' } else { letter }
}

impl Canvas {
    fn size_px(&self, style: Style) -> f32 {
        (style.size * self.scale).round().max(1.0)
    }

    fn advance(&self, letter: char, style: Style) -> f32 {
        let font = self.fonts.face(style.bold);
        font.metrics(printable(letter), self.size_px(style)).advance_width / self.scale
    }

    /// The width of one line.
    pub fn measure(&self, text: &str, style: Style) -> f32 {
        text.chars().map(|letter| self.advance(letter, style)).sum()
    }

    /// Draws one line, whose capitals are centred on the height of `at`. Returns its width.
    pub fn text(&mut self, text: &str, at: Point, style: Style) -> f32 {
        let width = self.measure(text, style);
        let pen = self.snap(at + point(-width * style.anchor, style.size * 0.365));
        if style.outlined {
            let reach = (self.scale * (0.5 + style.size / 30.0)).round().max(1.0);
            let edge = style.tinted(INK.with_alpha(style.colour.a.powi(3)));
            for (x, y) in [(-1.0, 0.0), (1.0, 0.0), (0.0, -1.0), (-1.0, 1.0), (1.0, 1.0), (0.0, 2.0)] {
                self.glyphs(text, pen + point(x, y) * reach, edge);
            }
        }
        self.glyphs(text, pen, style);
        width
    }

    /// As [`Canvas::text`], but no wider than `width`: it is shrunk and, if that is not enough, cut short.
    pub(crate) fn text_within(&mut self, text: &str, at: Point, width: f32, style: Style) -> f32 {
        let style = style.shrunk_until(|style| self.measure(text, style) <= width);
        if self.measure(text, style) <= width {
            return self.text(text, at, style);
        }
        let mut left = width - self.advance('…', style);
        let kept = text.chars().take_while(|&letter| {
            left -= self.advance(letter, style);
            left >= 0.0
        });
        let short: String = kept.chain(['…']).collect();
        self.text(&short, at, style)
    }

    fn glyphs(&mut self, text: &str, mut pen: Point, style: Style) {
        let size_px = self.size_px(style);
        for letter in text.chars().map(printable) {
            let font = self.fonts.face(style.bold);
            let shape = font.metrics(letter, size_px);
            let key = Key::Glyph { letter, bold: style.bold, size_px: size_px as u32 };
            let pixels =
                || font.rasterize(letter, size_px).1.iter().flat_map(|&a| [255, 255, 255, a]).collect();
            if let Some(place) = self.atlas.place(key, shape.width, shape.height, pixels) {
                let (width, height) = (shape.width as f32, shape.height as f32);
                let (left, bottom) = (pen.x.round() + shape.xmin as f32, pen.y - shape.ymin as f32);
                let area = Area::new(left, bottom - height, width, height);
                self.push(corners(area), corners(place), [style.colour; 4]);
            }
            pen.x += shape.advance_width;
        }
    }

    /// The parts of `text` on each line. A line breaks after a space or, failing that, anywhere.
    pub fn wrap(&self, text: &str, width: f32, style: Style) -> Vec<Range<usize>> {
        let mut lines = Vec::new();
        let mut start = 0;
        let mut used = 0.0;
        let mut gap = None;
        for (index, letter) in text.char_indices() {
            let advance = self.advance(letter, style);
            if letter == '\n' {
                lines.push(start..index);
                start = index + 1;
                used = 0.0;
                gap = None;
                continue;
            } else if letter == ' ' {
                gap = Some(index);
            } else if used + advance > width && index > start {
                lines.push(start..gap.unwrap_or(index));
                start = gap.take().map_or(index, |gap| gap + 1);
                used = self.measure(&text[start..index], style);
            }
            used += advance;
        }
        lines.push(start..text.len());
        lines
    }

    /// The largest style up to `style` at which all of `text` fits in a box with no word broken, and the height
    /// that it takes.
    pub fn fit(&self, text: &str, room: Point, mut style: Style) -> (Style, f32) {
        // What is still too wide by then is an address, or a script without spaces, and may break.
        let whole_down_to = style.size * 0.7;
        loop {
            let height = self.wrap(text, room.x, style).len() as f32 * style.leading();
            let whole = style.size <= whole_down_to
                || text.split_whitespace().all(|word| self.measure(word, style) <= room.x);
            if (height <= room.y && whole) || style.size <= LEAST_SIZE {
                return (style, height);
            }
            style.size -= 0.5;
        }
    }

    /// Draws wrapped text from the top of `area`, shrunk if need be. Returns its height.
    pub fn paragraph(&mut self, text: &str, area: Area, style: Style) -> f32 {
        let (style, height) = self.fit(text, area.size(), style);
        for (row, line) in self.wrap(text, area.w, style).into_iter().enumerate() {
            let offset = point(area.w * style.anchor, (row as f32 + 0.5) * style.leading());
            // Scripts that have capitals mark a word that is broken.
            let has_case =
                |letter: Option<char>| letter.is_some_and(|it| it.is_lowercase() || it.is_uppercase());
            let broken =
                has_case(text[line.clone()].chars().last()) && has_case(text[line.end..].chars().next());
            let words =
                if broken { Cow::Owned(format!("{}-", &text[line])) } else { Cow::Borrowed(&text[line]) };
            self.text(&words, area.point() + offset, style);
        }
        height
    }

    /// As [`Canvas::paragraph`], halfway down `area`.
    pub fn label(&mut self, text: &str, area: Area, style: Style) {
        let (style, height) = self.fit(text, area.size(), style);
        self.paragraph(text, area.offset(point(0.0, (area.h - height) / 2.0)), style);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn wrapping_keeps_every_letter_of_any_script_within_the_width() {
        let mut canvas = Canvas::default();
        canvas.begin(point(1280.0, 720.0));
        let text = "Ärger über verzögerte Eingaben\nзадержка 遅延が気になりましたか遅延が気になりましたか";
        let lines = canvas.wrap(text, 80.0, Style::new(11.0));
        assert!(lines.iter().all(|line| canvas.measure(&text[line.clone()], Style::new(11.0)) <= 80.0));
        let kept: String = lines.into_iter().map(|line| &text[line]).collect();
        assert_eq!(kept.replace(' ', ""), text.replace([' ', '\n'], ""));
        canvas.text("遅", point(0.0, 0.0), Style::new(11.0));
        assert_eq!(canvas.quads(), 1, "a letter that the font lacks is drawn as a box");
    }

    #[test]
    fn a_long_word_keeps_within_any_width() {
        let mut canvas = Canvas::default();
        canvas.begin(point(1280.0, 720.0));
        let word = "Eingabeverzögerungsausgleichseinstellung";
        for width in [20.0, 60.0, 150.0, 400.0] {
            let drawn = canvas.text_within(word, point(0.0, 0.0), width, Style::new(11.0));
            assert!(drawn <= width && drawn > width / 2.0, "{drawn} in {width}");
        }
    }
}
