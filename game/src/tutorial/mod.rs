//! The tutorial's script: a state machine over views. Each lesson waits until it has seen its action.

mod course;

use std::sync::Arc;

use snapback_shared::client::view::{Cue, Phase, View};
use snapback_shared::content::Content;
use snapback_shared::content::weapon::Handling;
use snapback_shared::physics::geometry::{Vec2, px};
use snapback_shared::physics::map::{Tile, cell_of, centre_of};
use snapback_shared::protocol::rows::HeroState;
use snapback_shared::protocol::step::Syllabus;
use snapback_shared::sim::flight::Missile;

use crate::LocalGame;

/// One thing to learn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lesson {
    /// Run to a place.
    Run,
    /// Jump onto a ledge.
    Jump,
    /// Crawl through a gap.
    Crouch,
    /// Drop through a platform.
    Drop,
    /// Jump over a pit.
    Pit,
    /// Get past an enemy that shoots.
    Bullet,
    /// Hit a target with this weapon.
    Hit(u8),
    /// Reload a clip that is not empty.
    Reload,
    /// Take this weapon.
    Switch(u8),
    /// Hit a target through this weapon's scope.
    Scope(u8),
}

/// The first of the content's weapons of each kind that is taught.
fn weapons(content: &Content, syllabus: Syllabus) -> Vec<u8> {
    let kinds =
        [(syllabus.gun, Handling::Gun), (syllabus.scope, Handling::Scope), (syllabus.lob, Handling::Lob)];
    let first = |kind| content.weapons.iter().position(|weapon| weapon.handling() == kind);
    kinds
        .into_iter()
        .filter(|&(is_taught, _)| is_taught)
        .filter_map(|(_, kind)| Some(first(kind)? as u8))
        .collect()
}

fn lessons(content: &Content, syllabus: Syllabus) -> Vec<Lesson> {
    let mut lessons = Vec::new();
    if syllabus.moves {
        lessons.extend([Lesson::Run, Lesson::Jump, Lesson::Crouch]);
        lessons.extend(syllabus.platforms.then_some(Lesson::Drop));
        lessons.extend(syllabus.pits.then_some(Lesson::Pit));
        lessons.extend(syllabus.bullets.then_some(Lesson::Bullet));
    }
    for (place, weapon) in weapons(content, syllabus).into_iter().enumerate() {
        // Without its scope, such a weapon hits only by luck.
        let hit = if content.weapons[usize::from(weapon)].scope {
            Lesson::Scope(weapon)
        } else {
            Lesson::Hit(weapon)
        };
        lessons.extend(if place == 0 { [hit, Lesson::Reload] } else { [Lesson::Switch(weapon), hit] });
    }
    lessons
}

/// How far a player has come.
pub struct Script {
    /// With the level for the lessons that were left when it began.
    content: Arc<Content>,
    syllabus: Syllabus,
    lessons: Vec<Lesson>,
    passed: usize,
    /// The hero, and whether it was reloading, in the last view.
    before: Option<(HeroState, bool)>,
}

impl Script {
    /// For someone who has `passed` so many lessons already. There is none if no lesson is left.
    pub fn new(built_in: &Content, syllabus: Syllabus, passed: usize) -> Option<Self> {
        let lessons = lessons(built_in, syllabus);
        let left = lessons.get(passed..).filter(|left| !left.is_empty())?;
        let sources = built_in.sources.iter().cloned().chain([course::level(left)]).collect();
        let content = Arc::new(Content::read(sources).expect("every course is sound"));
        Some(Self { content, syllabus, lessons, passed, before: None })
    }

    /// The game in which it is played.
    pub fn game(&self) -> LocalGame {
        let name = |weapon: u8| self.content.weapons[usize::from(weapon)].name.as_str();
        let names: Vec<&str> = weapons(&self.content, self.syllabus).into_iter().map(name).collect();
        let loadout = if names.is_empty() { name(0).into() } else { names.join("+") };
        let settings = [
            ("level", "tutorial"),
            ("weapons", &loadout),
            ("duration_s", "3600"),
            ("countdown_s", "0"),
            ("prediction", "reconcile"),
        ];
        LocalGame { content: Some(self.content.clone()), ..LocalGame::solo(&settings, false) }
    }

    /// What it teaches.
    pub fn syllabus(&self) -> Syllabus {
        self.syllabus
    }

    /// Every lesson, in order.
    pub fn lessons(&self) -> &[Lesson] {
        &self.lessons
    }

    /// How many have been passed.
    pub fn passed(&self) -> usize {
        self.passed
    }

    /// The present lesson; `None` once all are passed.
    pub fn lesson(&self) -> Option<Lesson> {
        self.lessons.get(self.passed).copied()
    }

    /// The place to which the present lesson leads, if it leads anywhere.
    pub fn place(&self, view: &View) -> Option<Vec2> {
        self.marked(view, self.lesson()?.marker()?)
    }

    fn marked(&self, view: &View, marker: char) -> Option<Vec2> {
        self.content.levels[view.level].map.marked(marker).next().map(centre_of)
    }

    /// Whether the hero has yet to walk up to the targets.
    pub fn is_short_of_range(&self, view: &View) -> bool {
        self.marked(view, course::RANGE_MARKER).is_some_and(|start| view.me.pos.x < start.x)
    }

    /// Looks at the next view. Returns whether that passed a lesson.
    pub fn observe(&mut self, view: &View) -> bool {
        let before = self.before.replace((view.me, view.arms.reloading > 0));
        let Some((was, was_reloading)) = before else { return false };
        let Some(lesson) = self.lesson() else { return false };
        if view.phase != Phase::Playing {
            return false;
        }
        let me = &view.me;
        let map = &self.content.levels[view.level].map;
        let arrived = self.place(view).is_some_and(|place| me.pos.x >= place.x - px(8));
        let hit = |cue: &Cue, weapon| {
            matches!(*cue, Cue::Impact { by, missile, impact, .. }
                if by == Some(view.seat) && missile == Missile::Weapon(weapon) && impact.is_hit())
        };
        let passed = match lesson {
            // The level lets nobody reach these places without running, jumping and crawling.
            Lesson::Run | Lesson::Jump | Lesson::Crouch | Lesson::Pit | Lesson::Bullet => arrived,
            Lesson::Drop => {
                let floor =
                    self.place(view).and_then(|place| map.landing(cell_of(place))).map(|(x, y)| (x, y + 1));
                floor.is_some_and(|cell| map.tile(cell) == Tile::Platform && me.pos.y > centre_of(cell).y)
                    && me.pos.y > was.pos.y
            }
            Lesson::Hit(weapon) => view.cues.iter().any(|cue| hit(cue, weapon)),
            // An empty clip reloads by itself.
            Lesson::Reload => {
                view.arms.reloading > 0 && !was_reloading && view.arms.clips[usize::from(me.weapon)] > 0
            }
            Lesson::Switch(weapon) => me.weapon == weapon,
            Lesson::Scope(weapon) => view
                .cues
                .windows(2)
                .any(|pair| matches!(pair[0], Cue::Sniped { .. }) && hit(&pair[1], weapon)),
        };
        if passed {
            self.passed += 1;
        }
        passed
    }
}
