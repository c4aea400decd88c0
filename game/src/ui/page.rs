//! The controls of one page: which has the keyboard, and which a click began on.

use macroquad::input::KeyCode;

use super::{BODY, Frame};
use crate::input::LEFT_CLICK;
use crate::paint::colour::{DIM, EDGE, GOLD, INK, PANEL, RAISED, TEXT};
use crate::paint::{Area, Point, Style, point};
use crate::sound::Effect;

/// Which arrow keys move between a page's controls. Tab always does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Arrows {
    All,
    UpDown,
    Sideways,
    Neither,
}

/// A page's controls are told apart by the order in which they are drawn.
#[derive(Default)]
pub(crate) struct Page {
    /// The control that has the keyboard.
    pub focus: Option<usize>,
    /// For this long after it appears it takes no click or Enter, which would have been meant for what came before.
    guard_s: f64,
    ignores_space: bool,
    shown_s: Option<f64>,
    takes_input: bool,
    drawn: usize,
    /// Where the left button went down, if it did so on this page.
    grip: Option<Point>,
    /// The ends of a click that finished in this frame.
    click: Option<(Point, Point)>,
}

impl Page {
    /// A page whose first control has the keyboard.
    pub(crate) fn new() -> Self {
        Self { focus: Some(0), ..Self::default() }
    }

    /// A page that appears while the player is still firing and jumping, so Space does not press its buttons.
    pub(crate) fn after_play() -> Self {
        Self { ignores_space: true, ..Self::new().guarded(0.9) }
    }

    /// The same, deaf to clicks and Enter at first.
    pub(crate) fn guarded(self, guard_s: f64) -> Self {
        Self { guard_s, ..self }
    }

    /// How long it has been showing.
    pub(crate) fn age_s(&self, frame: &Frame) -> f64 {
        self.shown_s.map_or(0.0, |then| frame.time_s - then)
    }

    /// Starts a frame. Call it before drawing any control.
    pub(crate) fn begin(&mut self, frame: &Frame, arrows: Arrows) {
        let input = frame.input;
        self.takes_input = self.shown_s.is_some() && self.age_s(frame) >= self.guard_s;
        self.shown_s.get_or_insert(frame.time_s);
        if input.hit(LEFT_CLICK) {
            self.grip = self.takes_input.then_some(input.pointer);
        }
        self.click = self.grip.take_if(|_| input.released).map(|from| (from, input.pointer));
        let mut step = 0;
        if input.struck(KeyCode::Tab) {
            step += if input.holds("Shift") { -1 } else { 1 };
        }
        if matches!(arrows, Arrows::All | Arrows::UpDown) {
            step += input.direction(&[KeyCode::Up], &[KeyCode::Down]);
        }
        if matches!(arrows, Arrows::All | Arrows::Sideways) {
            step += input.direction(&[KeyCode::Left], &[KeyCode::Right]);
        }
        let count = std::mem::take(&mut self.drawn) as isize;
        if step != 0 && count > 0 && self.takes_input {
            let from = self.focus.map_or(if step > 0 { -1 } else { 0 }, |focus| focus as isize);
            self.focus = Some((from + step).rem_euclid(count) as usize);
        }
    }

    /// Whether a click both began and ended in an area.
    pub(crate) fn clicked(&self, area: Area) -> bool {
        self.click.is_some_and(|(from, to)| area.contains(from) && area.contains(to))
    }

    /// Where the mouse is, while its button is down after going down in an area, and as it comes up.
    pub(crate) fn dragged(&self, frame: &Frame, area: Area) -> Option<Point> {
        let held = self.grip.filter(|_| frame.input.holds(LEFT_CLICK));
        let from = held.or(self.click.map(|(from, _)| from))?;
        area.contains(from).then_some(frame.input.pointer)
    }

    /// Whether a key went down, once the page takes input.
    pub(crate) fn hit(&self, frame: &Frame, key: &str) -> bool {
        self.takes_input && frame.input.hit(key)
    }

    fn entered(&self, frame: &Frame) -> bool {
        self.hit(frame, "Enter") || (!self.ignores_space && self.hit(frame, "Space"))
    }

    /// Adds a control, and returns whether it has the keyboard.
    pub(crate) fn control(&mut self, frame: &Frame, area: Area) -> bool {
        let pointed = frame.input.moved || frame.input.hit(LEFT_CLICK);
        if self.takes_input && pointed && area.contains(frame.input.pointer) {
            self.focus = Some(self.drawn);
        }
        self.drawn += 1;
        self.focus == Some(self.drawn - 1)
    }

    /// Adds a control that can be pressed. Returns whether it has the keyboard, and whether it was pressed.
    pub(crate) fn pressable(&mut self, frame: &mut Frame, area: Area) -> (bool, bool) {
        let focused = self.control(frame, area);
        let pressed = self.clicked(area) || (focused && self.entered(frame));
        if pressed {
            frame.play(Effect::Click);
        }
        (focused, pressed)
    }

    /// A button. Returns whether it was pressed.
    pub(crate) fn button(&mut self, frame: &mut Frame, area: Area, label: &str) -> bool {
        let (focused, pressed) = self.pressable(frame, area);
        Self::face(frame, area, label, focused);
        pressed
    }

    /// A button that the keyboard does not visit. Returns whether it was clicked.
    pub(crate) fn mouse_button(&self, frame: &mut Frame, area: Area, label: &str, lit: bool) -> bool {
        Self::face(frame, area, label, lit || area.contains(frame.input.pointer));
        if self.clicked(area) {
            frame.play(Effect::Click);
        }
        self.clicked(area)
    }

    fn face(frame: &mut Frame, area: Area, label: &str, lit: bool) {
        let (fill, edge, ink) = if lit { (GOLD, GOLD, INK) } else { (RAISED, EDGE, TEXT) };
        frame.canvas.panel(area, fill, edge);
        frame
            .canvas
            .fill(Area::new(area.x + 1.0, area.bottom() - 3.0, area.w - 2.0, 2.0), INK.with_alpha(0.25));
        let inside = Area::new(area.x + 4.0, area.y, area.w - 8.0, area.h - 1.0);
        frame.canvas.label(label, inside, BODY.bold().centred().tinted(ink));
    }

    /// A button that cannot be pressed yet.
    pub(crate) fn disabled(frame: &mut Frame, area: Area, label: &str) {
        frame.canvas.panel(area, PANEL, RAISED);
        frame.canvas.label(label, area, BODY.bold().centred().tinted(DIM.with_alpha(0.55)));
    }

    /// A row with a value that steps down or up. Returns whether it has the keyboard, and the step: -1, 0 or 1.
    pub(crate) fn stepper(
        &mut self,
        frame: &mut Frame,
        area: Area,
        label: &str,
        value: &str,
        style: Style,
    ) -> (bool, i32) {
        let focused = self.control(frame, area);
        if focused {
            frame.canvas.panel(area, RAISED, GOLD);
        }
        let middle = area.center().y;
        let span = style.size * 8.6;
        frame.canvas.text_within(label, point(area.x + 5.0, middle), area.w - span - 5.0, style);
        frame.canvas.label(
            value,
            Area::new(area.right() - span + 13.0, area.y, span - 26.0, area.h),
            style.bold().centred(),
        );
        let mut step = 0;
        for (way, key, tip) in
            [(-1, KeyCode::Left, area.right() - span + 5.0), (1, KeyCode::Right, area.right() - 5.0)]
        {
            frame.canvas.arrow(
                point(tip, middle),
                point(way as f32, 0.0),
                5.0,
                if focused { GOLD } else { EDGE },
            );
            let half =
                Area::new(area.right() - span * if way < 0 { 1.0 } else { 0.5 }, area.y, span / 2.0, area.h);
            if self.clicked(half) || (focused && frame.input.struck(key)) {
                step += way;
            }
        }
        if focused && step == 0 && self.entered(frame) {
            step = 1;
        }
        if step != 0 {
            frame.play(Effect::Click);
        }
        (focused, step)
    }
}
