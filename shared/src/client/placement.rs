//! The hooks of a technique that run in each frame: where the own hero and the others are drawn, and where the aim is.

use super::context::Context;
use super::view::View;
use crate::physics::geometry::{Rect, Vec2};
use crate::physics::movement::hit_box;
use crate::protocol::rows::HeroState;
use crate::settings::Sight;
use crate::sim::EntityId;
use crate::sim::sight::see_each_other;
use crate::technique::{self, Hook, Record, Run};
use crate::time::Micros;

/// What a script is told of a frame, besides its view.
#[derive(Clone, Copy)]
pub(super) struct FrameFacts {
    /// By the round's clock.
    pub time: Micros,
    pub since_last: Micros,
    pub round_trip: Micros,
    /// How long ago the server's world was as the others are drawn.
    pub age: Micros,
    /// The own hero, as the server last told of it.
    pub received: HeroState,
}

/// Another hero or an enemy that a script has moved.
pub(super) struct Moved {
    pub id: EntityId,
    /// Where it would have been, and where it was put.
    usual: Rect,
    pub pos: Vec2,
    /// A hero's.
    pub life: Option<u32>,
}

/// What a script did to a frame.
#[derive(Default)]
pub(super) struct Effect {
    /// Whether it put anything where it would not have been.
    pub has_moved: bool,
    /// Those whom it moved, and who would have been in sight.
    pub moved: Vec<Moved>,
}

/// A script's work on one frame.
pub(super) struct Placement<'a> {
    run: &'a mut Run,
    facts: FrameFacts,
    context: Context<'a>,
    effect: Effect,
}

impl<'a> Placement<'a> {
    pub(super) fn new(run: &'a mut Run, facts: FrameFacts, context: Context<'a>) -> Self {
        Self { run, facts, context, effect: Effect::default() }
    }

    /// The script's `frame`, with the others that are `wanted`.
    fn frame(&self, view: &View, wanted: impl Fn(Rect) -> bool) -> Record {
        let FrameFacts { time, since_last, round_trip, age, received } = self.facts;
        let heroes = view.heroes.iter().copied().filter(|(_, hero)| wanted(hit_box(hero.pos, hero.crouched)));
        let enemies =
            view.enemies.iter().copied().filter(|(_, it)| wanted(Rect { centre: it.pos, half: it.half }));
        self.run
            .basics()
            .with_time("time_ms", time)
            .with_time("dt_ms", since_last)
            .with_time("round_trip_ms", round_trip)
            .with_time("age_ms", age)
            .with("hero", Record::of_hero(view.seat, &view.me, false))
            .with("received", Record::of_hero(view.seat, &received, false))
            .with(
                "others",
                technique::others(heroes, enemies, self.context.rules.rivals, self.context.content),
            )
    }

    fn place(&mut self, hook: Hook, arguments: &[&Record], usual: Vec2) -> Vec2 {
        let point = self.run.place(hook, arguments).unwrap_or(usual);
        self.effect.has_moved |= point != usual;
        point
    }

    /// Places the own hero and the others, in a view of the whole world.
    pub(super) fn place_bodies(&mut self, view: &mut View) {
        if !self.run.has(Hook::OwnHero) && !self.run.has(Hook::Other) {
            return;
        }
        let frame = self.frame(view, |_| true);
        if self.run.has(Hook::OwnHero) && view.me.alive {
            view.me.pos = self.place(Hook::OwnHero, &[&frame], view.me.pos);
        }
        if self.run.has(Hook::Other) {
            self.place_others(&frame, view);
        }
    }

    fn place_others(&mut self, frame: &Record, view: &mut View) {
        let Context { rules, settings, level, .. } = self.context;
        let has_cover = rules.rivals && settings.sight == Sight::Line;
        let me = (view.me.pos, view.me.crouched);
        for (seat, hero) in view.heroes.iter_mut().filter(|(_, hero)| hero.alive) {
            let entity = Record::of_hero(*seat, hero, rules.rivals);
            let pos = self.place(Hook::Other, &[frame, &entity], hero.pos);
            if pos != hero.pos && (!has_cover || see_each_other(&level.map, me, (hero.pos, hero.crouched))) {
                let usual = hit_box(hero.pos, hero.crouched);
                self.effect.moved.push(Moved { id: *seat as EntityId, usual, pos, life: Some(hero.life) });
            }
            hero.pos = pos;
        }
        // Weak points follow their enemy, in the list and on the screen.
        let mut shift = Vec2::ZERO;
        for (id, enemy) in &mut view.enemies {
            if enemy.part.is_none() {
                let entity = Record::of_enemy(*id, enemy, self.context.content);
                shift = self.place(Hook::Other, &[frame, &entity], enemy.pos) - enemy.pos;
                if shift != Vec2::ZERO {
                    let usual = Rect { centre: enemy.pos, half: enemy.half };
                    self.effect.moved.push(Moved { id: *id, usual, pos: enemy.pos + shift, life: None });
                }
            }
            enemy.pos += shift;
        }
        view.find_boss();
    }

    /// What it has done to a view that is finished.
    pub(super) fn finish(mut self, view: &View) -> Effect {
        self.effect.moved.retain(|moved| view.shows(moved.usual));
        self.effect
    }

    /// Where the player aims, who points at `pointed`, in a view that has its camera and its usual aim.
    pub(super) fn aim(&mut self, pointed: Vec2, view: &View) -> Vec2 {
        if !self.run.has(Hook::Aim) {
            return view.aim;
        }
        let frame = self.frame(view, |rect| view.window().overlaps(rect));
        self.place(Hook::Aim, &[&frame.with_point("pointer", pointed).with_point("aim", view.aim)], view.aim)
    }
}
