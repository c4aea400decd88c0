//! The tutorial, played in virtual time by a scripted pupil.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use snapback::local_games::LocalGames;
use snapback_game::Launcher;
use snapback_game::tutorial::{Lesson, Script};
use snapback_lab::virtual_time::Lab;
use snapback_shared::client::view::{Controls, Cue, Select, View};
use snapback_shared::client::{Client, Player};
use snapback_shared::content::Content;
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::{Vec2, px};
use snapback_shared::physics::map::{Tile, cell_of};
use snapback_shared::protocol::step::{Reply, Step, Syllabus};
use snapback_shared::time::{Micros, SECOND, Tick, tick_time};

use crate::support::plan_reading::parse;

/// What a pupil does in a lesson, by the frame.
type Hands = Box<dyn Fn(Lesson, &View, Tick) -> Controls>;

struct Pupil {
    script: Rc<RefCell<Script>>,
    content: Arc<Content>,
    hands: Hands,
    view: View,
    frames: Tick,
    /// The lessons in which an enemy fired.
    shot_at: Rc<RefCell<Vec<Lesson>>>,
}

impl Player for Pupil {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        if let Some((key, Step::Ready { .. })) = client.step() {
            client.reply(key, Reply::Continue);
        }
        let mut script = self.script.borrow_mut();
        if client.view(now, &mut self.view) {
            script.observe(&self.view);
            // The window would begin the lesson again.
            if let Some(lesson) = script.lesson().filter(|_| self.view.me.life == 0) {
                let mut controls = (self.hands)(lesson, &self.view, self.frames);
                let ahead = cell_of(self.view.me.pos + Vec2::from_px(10, 8));
                let is_at_edge = self.content.levels[self.view.level].map.tile(ahead) == Tile::Open;
                // In that lesson, whoever jumps does so at the edge.
                if lesson == Lesson::Pit && !is_at_edge {
                    controls.pressed = controls.pressed.without(Buttons::JUMP);
                }
                client.control(now, controls);
                if self.view.cues.iter().any(|cue| matches!(cue, Cue::Fired { by: None, .. })) {
                    self.shot_at.borrow_mut().push(lesson);
                }
            }
        }
        self.frames += 1;
        tick_time(self.frames)
    }
}

fn script(syllabus: Syllabus, passed: usize) -> Script {
    Script::new(&LocalGames::new().unwrap().content(), syllabus, passed).unwrap()
}

/// The lesson at which a pupil stands after this long, if any is left, and those in which an enemy fired.
fn play(
    script: Script,
    seconds: Micros,
    hands: impl Fn(Lesson, &View, Tick) -> Controls + 'static,
) -> (Option<Lesson>, Vec<Lesson>) {
    let plan = Arc::new(LocalGames::new().unwrap().plan(&script.game()).unwrap());
    let script = Rc::new(RefCell::new(script));
    let shot_at = Rc::<RefCell<Vec<Lesson>>>::default();
    let pupil = Pupil {
        script: script.clone(),
        content: plan.content.clone(),
        hands: Box::new(hands),
        view: View::default(),
        frames: 0,
        shot_at: shot_at.clone(),
    };
    Lab::of_bots(&plan, 1, vec![Box::new(pupil)])
        .collect_until(|lab| lab.now > seconds * SECOND || script.borrow().lesson().is_none());
    let mut shot_at = shot_at.take();
    shot_at.dedup();
    (script.borrow().lesson(), shot_at)
}

fn lesson_after(
    seconds: Micros,
    hands: impl Fn(Lesson, &View, Tick) -> Controls + 'static,
) -> Option<Lesson> {
    play(script(Syllabus::ALL, 0), seconds, hands).0
}

/// Walks up to the nearest target and fires at it with a weapon.
fn attack(view: &View, weapon: u8, frame: Tick) -> Controls {
    let targets = view.enemies.iter().map(|(_, enemy)| enemy.pos - view.me.pos);
    let offset = targets.min_by_key(|offset| offset.length_squared()).unwrap_or(Vec2::from_px(200, -24));
    Controls {
        held: if offset.x > px(80) { Buttons::RIGHT } else { Buttons::NONE },
        pressed: Buttons::FIRE.when(frame.is_multiple_of(20) && offset.x <= px(100)),
        select: Some(Select::Weapon(weapon)),
        pointer: view.me.pos + offset - view.camera,
    }
}

/// What the prompt asks for.
fn obedient(lesson: Lesson, view: &View, frame: Tick) -> Controls {
    let now_and_then = |button: Buttons| button.when(frame.is_multiple_of(30));
    let keys = |held, pressed| Controls { held, pressed, ..Controls::default() };
    match lesson {
        Lesson::Run | Lesson::Bullet => keys(Buttons::RIGHT, Buttons::NONE),
        Lesson::Pit => keys(Buttons::RIGHT, Buttons::JUMP.when(view.me.grounded)),
        Lesson::Jump => keys(Buttons::RIGHT, now_and_then(Buttons::JUMP)),
        Lesson::Crouch => keys(Buttons::RIGHT | Buttons::CROUCH, Buttons::NONE),
        Lesson::Drop => keys(Buttons::RIGHT | Buttons::CROUCH, now_and_then(Buttons::JUMP)),
        Lesson::Hit(weapon) => attack(view, weapon, frame),
        Lesson::Reload => keys(Buttons::NONE, now_and_then(Buttons::RELOAD)),
        Lesson::Switch(weapon) => Controls { select: Some(Select::Weapon(weapon)), ..Controls::default() },
        Lesson::Scope(weapon) => {
            let controls = attack(view, weapon, frame);
            Controls { held: controls.held | Buttons::SCOPE, ..controls }
        }
    }
}

/// Everything that comes close to what the prompt asks for, and is not it.
fn wayward(lesson: Lesson, view: &View, frame: Tick) -> Controls {
    let without = |button: Buttons| {
        let all = Buttons::RIGHT | Buttons::FIRE | Buttons::CROUCH.when(frame % 120 < 60);
        let pressed = (Buttons::JUMP | Buttons::RELOAD).when(frame.is_multiple_of(25));
        Controls { held: all.without(button), pressed: pressed.without(button), ..Controls::default() }
    };
    match lesson {
        Lesson::Run | Lesson::Bullet => without(Buttons::RIGHT),
        Lesson::Jump | Lesson::Pit => without(Buttons::JUMP),
        Lesson::Crouch => without(Buttons::CROUCH),
        // Crouching and jumping, but never together.
        Lesson::Drop if frame % 240 < 120 => without(Buttons::JUMP),
        Lesson::Drop if frame % 240 < 130 => Controls::default(),
        Lesson::Drop => without(Buttons::CROUCH),
        // Hits with another weapon, and fires this one into the ground, well away from the targets.
        Lesson::Hit(weapon) if frame % 600 < 300 => attack(view, (weapon + 1) % 3, frame),
        Lesson::Hit(weapon) => Controls {
            held: if view.enemies.iter().any(|(_, it)| (it.pos - view.me.pos).within(px(150))) {
                Buttons::LEFT
            } else {
                Buttons::FIRE
            },
            select: Some(Select::Weapon(weapon)),
            pointer: view.me.pos - view.camera,
            ..Controls::default()
        },
        // Empties the clip, which then reloads by itself.
        Lesson::Reload => Controls { held: Buttons::FIRE, ..Controls::default() },
        Lesson::Switch(weapon) => attack(view, (weapon + 1) % 3, frame),
        // Hits without the scope, and misses with it.
        Lesson::Scope(weapon) if frame % 1200 < 900 => attack(view, weapon, frame),
        Lesson::Scope(_) => Controls { held: Buttons::SCOPE | Buttons::FIRE, ..Controls::default() },
    }
}

const LESSONS: [Lesson; 12] = [
    Lesson::Run,
    Lesson::Jump,
    Lesson::Crouch,
    Lesson::Drop,
    Lesson::Pit,
    Lesson::Bullet,
    Lesson::Hit(0),
    Lesson::Reload,
    Lesson::Switch(1),
    Lesson::Scope(1),
    Lesson::Switch(2),
    Lesson::Hit(2),
];

#[test]
fn a_pupil_who_follows_the_prompts_is_done_within_half_a_minute() {
    assert_eq!(script(Syllabus::ALL, 0).lessons(), LESSONS);
    assert_eq!(play(script(Syllabus::ALL, 0), 30, obedient), (None, vec![Lesson::Bullet]));
}

#[test]
fn it_can_be_taken_up_at_any_lesson() {
    for passed in 0..LESSONS.len() {
        // Someone who comes back with a full clip is told to fire first.
        let hands = |lesson, view: &View, frame| match lesson {
            Lesson::Reload if frame < 120 => {
                Controls { held: Buttons::FIRE.when(frame > 60), ..Controls::default() }
            }
            _ => obedient(lesson, view, frame),
        };
        assert_eq!(play(script(Syllabus::ALL, passed), 30, hands).0, None, "from {passed}");
    }
}

#[test]
fn it_teaches_only_what_the_plan_uses() {
    use Lesson::*;
    let cases: [(&str, &[Lesson]); 5] = [
        ("{ level = 'scrapyard' }", &LESSONS),
        ("{ level = 'range', weapons = 'awp' }", &[Scope(1), Reload]),
        ("{ level = 'range', weapons = 'grenade' }", &[Hit(2), Reload]),
        ("{ level = 'circuit' }", &[Run, Jump, Crouch, Drop]),
        (
            "{ level = 'tutorial', weapons = 'ak47' }, { level = 'range', weapons = 'grenade' }",
            &[Run, Jump, Crouch, Drop, Hit(0), Reload, Switch(2), Hit(2)],
        ),
    ];
    for (rounds, lessons) in cases {
        let script = script(parse(&format!("players = 1\nround = [{rounds}]")).unwrap().syllabus(), 0);
        assert_eq!(script.lessons(), lessons, "{rounds}");
        assert_eq!(play(script, 30, obedient).0, None, "{rounds}");
    }
}

#[test]
fn no_lesson_passes_without_its_action() {
    for refused in LESSONS {
        let hands = move |lesson, view: &View, frame| {
            if lesson == refused { wayward(lesson, view, frame) } else { obedient(lesson, view, frame) }
        };
        assert_eq!(lesson_after(60, hands), Some(refused));
    }
}

#[test]
fn it_can_still_be_finished_after_firing_more_than_any_reserve_holds() {
    // The grenades' reserve of 80 would last about 90 seconds.
    let hands = |lesson, view: &View, frame| match lesson {
        Lesson::Switch(1) if frame < 150 * 60 => Controls { held: Buttons::FIRE, ..attack(view, 2, frame) },
        _ => obedient(lesson, view, frame),
    };
    assert_eq!(lesson_after(180, hands), None);
}
