//! The tutorial's prompts: one at a time, above all that a lesson is about.

use std::fmt::Display;

use snapback_shared::client::view::View;

use super::Choice;
use super::dialog::notice;
use crate::bindings::Action::{Crouch, Fire, Jump, Left, Reload, Right, Scope};
use crate::paint::colour::{GOLD, GOOD, INK, PANEL};
use crate::paint::{Area, Color, Point, WIDTH, point};
use crate::scene::pixels;
use crate::sound::Effect;
use crate::tutorial::{Lesson, Script};
use crate::ui::{BODY, Frame, MIDDLE, NOTE, Page, keys};

/// How long a passed lesson is celebrated.
const PRAISE_S: f64 = 0.9;
/// The top of the prompt's box. No target, marker or jump reaches up to it.
const PROMPT_TOP_PX: f32 = 78.0;

pub(super) struct Prompts {
    script: Script,
    passed_s: f64,
    /// The last page, once the last lesson has been celebrated.
    last_page: Option<Page>,
}

impl Prompts {
    pub(super) fn new(script: Script) -> Self {
        Self { script, passed_s: f64::MIN, last_page: None }
    }

    /// The lessons that need not be done again. The last is, so that there is a tutorial to go back to.
    pub(super) fn passed(&self) -> usize {
        self.script.passed().min(self.script.lessons().len() - 1)
    }

    /// The tutorial from the present lesson on.
    pub(super) fn rest(&self) -> Choice {
        Choice::Tutorial { syllabus: self.script.syllabus(), passed: self.passed() }
    }

    pub(super) fn is_finished(&self) -> bool {
        self.last_page.is_some()
    }

    /// Watches a view, and draws over it. Returns whether the player has left the last page.
    pub(super) fn frame(&mut self, frame: &mut Frame, view: &View) -> bool {
        if self.script.observe(view) {
            self.passed_s = frame.time_s;
            frame.play(Effect::Success);
        }
        let praised = frame.time_s - self.passed_s < PRAISE_S;
        let Some(lesson) = self.script.lesson() else {
            if praised {
                return false;
            }
            frame.options.tutored = true;
            frame.veil();
            let page = self.last_page.get_or_insert_with(Page::after_play);
            let words = &frame.word(if self.script.syllabus().boss {
                "tutorial.done_text"
            } else {
                "tutorial.done_without_boss"
            });
            return notice(frame, page, &frame.word("tutorial.done"), words, &frame.word("button.continue"));
        };
        self.progress(frame);
        let hero = pixels(view.me.pos - view.camera);
        let lines = self.prompt(frame, lesson, view);
        let bob = point(0.0, 3.0 * (frame.time_s * 5.0).sin() as f32);
        if let Some(place) = self.script.place(view) {
            let tip = pixels(place - view.camera) + bob + point(0.0, -2.0);
            frame.canvas.arrow(tip + point(0.0, 2.5), Point::Y, 14.0, INK);
            frame.canvas.arrow(tip, Point::Y, 10.0, GOOD);
        }
        bubble(frame, &lines, hero, if praised { GOOD } else { GOLD });
        if praised {
            frame.canvas.text("✔", hero + point(20.0, -40.0), BODY.sized(18.0).outlined().tinted(GOOD));
        }
        false
    }

    fn progress(&self, frame: &mut Frame) {
        let count = self.script.lessons().len();
        frame.canvas.text_within(
            &frame.word("tutorial.title"),
            point(MIDDLE, 13.0),
            300.0,
            BODY.sized(10.0).bold().centred().outlined(),
        );
        for index in 0..count {
            let area = Area::new(MIDDLE + 14.0 * (index as f32 - count as f32 / 2.0) + 1.5, 24.0, 11.0, 4.0);
            frame.canvas.gauge(area, if index < self.script.passed() { 1.0 } else { 0.0 }, GOOD);
        }
    }

    /// What to do, and a line of advice. Both follow what the player has in hand, so that nobody gets stuck.
    fn prompt(&self, frame: &Frame, lesson: Lesson, view: &View) -> [String; 2] {
        let cap = |action| frame.options.keys.cap(action);
        let weapon = |index: u8| &frame.art.content.weapons[usize::from(index)];
        let in_hand = view.me.weapon;
        let (what, advice) = match lesson {
            Lesson::Run => ("tutorial.run", Some("tutorial.run_advice")),
            Lesson::Jump => ("tutorial.jump", Some("tutorial.jump_advice")),
            Lesson::Crouch => ("tutorial.crouch", None),
            Lesson::Drop => ("tutorial.drop", Some("tutorial.drop_advice")),
            Lesson::Pit => ("tutorial.pit", Some("tutorial.pit_advice")),
            Lesson::Bullet => ("tutorial.bullet", Some("tutorial.bullet_advice")),
            Lesson::Switch(index) | Lesson::Hit(index) | Lesson::Scope(index) if index != in_hand => {
                let key = format!("{{{}}}", index + 1);
                let mut name = frame.canvas.name("weapon", &weapon(index).title).to_string();
                if weapon(index).scope {
                    name = frame.phrase("tutorial.sniper_rifle", &[("weapon", &name)]);
                }
                let what = frame.phrase("tutorial.switch", &[("key", &key), ("weapon", &name)]);
                return [what, frame.word("tutorial.switch_advice").to_string()];
            }
            Lesson::Hit(_) | Lesson::Scope(_) if self.script.is_short_of_range(view) => {
                ("tutorial.approach", None)
            }
            Lesson::Hit(index) if weapon(index).fall_px_s2 > 0 => {
                ("tutorial.lob", Some("tutorial.lob_advice"))
            }
            Lesson::Hit(_) | Lesson::Switch(_) => ("tutorial.hit", Some("tutorial.hit_advice")),
            Lesson::Reload if view.arms.clips[usize::from(in_hand)] == weapon(in_hand).clip => {
                ("tutorial.fire_and_reload", None)
            }
            Lesson::Reload => ("tutorial.reload", None),
            Lesson::Scope(_) if view.scoped => ("tutorial.snipe", Some("tutorial.snipe_advice")),
            Lesson::Scope(_) => ("tutorial.scope", Some("tutorial.scope_advice")),
        };
        let caps = [
            ("left", Left),
            ("right", Right),
            ("jump", Jump),
            ("crouch", Crouch),
            ("fire", Fire),
            ("scope", Scope),
            ("reload", Reload),
        ]
        .map(|(name, action)| (name, cap(action)));
        let values = caps.each_ref().map(|(name, cap)| (*name, cap as &dyn Display));
        [Some(what), advice].map(|key| key.map(|key| frame.phrase(key, &values)).unwrap_or_default())
    }
}

/// The prompt's box, which follows the hero across the view.
fn bubble(frame: &mut Frame, [what, advice]: &[String; 2], hero: Point, edge: Color) {
    let most = WIDTH - 34.0;
    let style = keys::fit(frame.canvas, what, most, BODY.sized(12.0).bold());
    let note = keys::fit(frame.canvas, advice, most, NOTE);
    let width =
        keys::measure(frame.canvas, what, style).max(keys::measure(frame.canvas, advice, note)) + 22.0;
    let height = if advice.is_empty() { 28.0 } else { 43.0 };
    let area =
        Area::new((hero.x - width / 2.0).min(WIDTH - width - 6.0).max(6.0), PROMPT_TOP_PX, width, height);
    frame.canvas.panel(area, PANEL.with_alpha(0.93), edge);
    keys::centre(frame.canvas, what, point(area.center().x, area.y + 13.5), style);
    keys::centre(frame.canvas, advice, point(area.center().x, area.y + 32.5), note);
}
