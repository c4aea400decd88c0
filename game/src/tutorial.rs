//! The tutorial's script: a state machine over views. Each lesson waits until it has seen its action.

use std::sync::Arc;

use snapback_shared::client::view::{Cue, Phase, View};
use snapback_shared::content::Content;
use snapback_shared::physics::geometry::{Vec2, px};
use snapback_shared::physics::map::{Tile, cell_of, centre_of};
use snapback_shared::protocol::rows::HeroState;
use snapback_shared::sim::flight::Missile;

use crate::LocalGame;

/// The tutorial's game.
pub fn game() -> LocalGame {
    LocalGame::solo(
        &[("level", "tutorial"), ("duration_s", "3600"), ("countdown_s", "0"), ("prediction", "reconcile")],
        false,
    )
}

/// One thing to learn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lesson {
    /// Run to the marker `r`.
    Run,
    /// Jump onto the ledge at `j`.
    Jump,
    /// Crawl through the gap that ends at `c`.
    Crouch,
    /// Drop through the platform at `d`.
    Drop,
    /// Hit a target with this weapon.
    Hit(u8),
    /// Reload a clip that is not empty.
    Reload,
    /// Take this weapon.
    Switch(u8),
    /// Hit a target through this weapon's scope.
    Scope(u8),
}

/// How far a player has come.
pub struct Script {
    content: Arc<Content>,
    lessons: Vec<Lesson>,
    passed: usize,
    /// The hero, and whether it was reloading, in the last view.
    before: Option<(HeroState, bool)>,
}

impl Script {
    /// The lessons for this content's weapons.
    pub fn new(content: Arc<Content>) -> Self {
        let mut lessons =
            vec![Lesson::Run, Lesson::Jump, Lesson::Crouch, Lesson::Drop, Lesson::Hit(0), Lesson::Reload];
        for (index, weapon) in (0..).zip(&content.weapons).skip(1) {
            // Without its scope, such a weapon hits only by luck.
            lessons.extend([
                Lesson::Switch(index),
                if weapon.scope { Lesson::Scope(index) } else { Lesson::Hit(index) },
            ]);
        }
        Self { content, lessons, passed: 0, before: None }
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
        let marker = match self.lesson()? {
            Lesson::Run => 'r',
            Lesson::Jump => 'j',
            Lesson::Crouch => 'c',
            Lesson::Drop => 'd',
            _ => return None,
        };
        self.content.levels[view.level].map.marked(marker).next().map(centre_of)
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
            Lesson::Run | Lesson::Jump | Lesson::Crouch => arrived,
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
