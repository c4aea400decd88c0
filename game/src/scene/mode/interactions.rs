//! The interaction game: the heroes' bare arms and their four actions, and the player's scoresheet.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use snapback_shared::client::view::{Phase, Scoresheet};
use snapback_shared::physics::geometry::TURN;
use snapback_shared::physics::movement::shoulder;
use snapback_shared::protocol::rows::HeroState;
use snapback_shared::sim::Seat;
use snapback_shared::sim::interaction::{ACT_TICKS, Act, MOVE_BETWEEN, TO_WIN};
use snapback_shared::time::TICK_HZ;

use crate::paint::colour::{CYAN, DANGER, DIM, EDGE, GOLD, GOOD, INK, PANEL, TEXT};
use crate::paint::{Area, Canvas, Point, Pose, Style, WIDTH, point};
use crate::scene::context::{Context, length_px, radians};
use crate::scene::effects::Effects;
use crate::scene::hud;
use crate::scene::presentation::{BareArm, Keys, Presentation};

/// The keys of the actions' names, by [`Act::ALL`].
const ACT_NAMES: [&str; 4] =
    ["interactions.punch", "interactions.handshake", "interactions.roshambo", "interactions.wave"];
const ACT_S: f64 = ACT_TICKS as f64 / TICK_HZ as f64;
/// How long a correction of the score stays marked.
const CORRECTION_S: f64 = 1.6;
const CARD: Point = point(138.0, 30.0);
const CARDS_TOP: f32 = 28.0;
const WORDS: Style = Style::new(9.0).bold().centred().outlined();

pub(super) const PRESENTATION: Presentation = Presentation {
    goal: "interactions.goal",
    keys: Keys::Act(&ACT_NAMES),
    completed: "interactions.completed",
    kills: None,
    bare_arm: Some(BareArm { turn: turned, draw: arm }),
    hud: draw_hud,
    ..Presentation::PLAIN
};

fn draw_hud(canvas: &mut Canvas, context: &Context, effects: &Effects) {
    hud::clock(canvas, context);
    if let Some(sheet) = &context.view.scoresheet {
        scoresheet(canvas, context, sheet, effects);
    }
    hud::announce(canvas, context, effects);
}

/// The hero, facing the way it runs or else the nearest other, since nobody aims here.
fn turned(context: &Context, seat: Seat, hero: &HeroState) -> HeroState {
    let view = context.view;
    let all = view.heroes.iter().copied().chain([(view.seat, view.me)]);
    let gaps =
        all.filter(|(other, state)| *other != seat && state.alive).map(|(_, other)| other.pos - hero.pos);
    let nearest = gaps.min_by_key(|gap| gap.length_squared()).map_or(0, |gap| gap.x);
    let way = if hero.vel.x == 0 || hero.acting.is_some() { nearest } else { hero.vel.x };
    HeroState { aim: if way < 0 { TURN / 2 } else { 0 }, ..*hero }
}

/// An arm's angle below the level, its length and its hand, when an action is `done` from 0 to 1.
fn arm_pose(act: Act, done: f32) -> (f32, f32, &'static str) {
    let swing = |times: f32| (done * times * TAU).sin();
    match act {
        Act::Punch => (0.0, 4.0 + 20.0 * (done * PI).sin().abs().powi(2), "hand_fist"),
        Act::Handshake => (0.3 + 0.25 * swing(3.0), 13.0, "hand_open"),
        Act::Roshambo => {
            let hands = ["hand_fist", "hand_open", "hand_scissors"];
            (-0.4 - 0.35 * swing(3.0), 12.0, hands[((done * 3.0) as usize).min(2)])
        }
        Act::Wave => (0.35 - FRAC_PI_2 + 0.45 * swing(2.0), 19.0, "hand_open"),
    }
}

/// The arm of a hero who began its last action `since_s` ago.
fn arm(canvas: &mut Canvas, context: &Context, hero: &HeroState, since_s: f64) {
    // Others' states and cues can be an update apart, so the motion loops for as long as the state lasts.
    let done = (since_s.min(context.time_s) / ACT_S).fract() as f32;
    let (dip, reach, hand) = hero.acting.map_or((1.2, 5.0, "hand_fist"), |act| arm_pose(act, done));
    let flip = radians(hero.aim).cos() < 0.0;
    let from = context.place(shoulder(hero.pos, hero.crouched));
    let wrist = from + Point::from_angle(if flip { PI - dip } else { dip }) * reach;
    canvas.line(from, wrist, 5.0, INK);
    canvas.line(from, wrist, 3.0, DIM);
    let scale = if hero.acting.is_some() { 1.0 } else { 0.7 };
    let pose = Pose { flip, angle: if flip { -dip } else { dip }, scale, ..Pose::PLAIN };
    canvas.sprite(context.art, context.art.named(hand), wrist, pose);
    if let Some(act) = hero.acting {
        canvas.text_within(
            &canvas.word(ACT_NAMES[act as usize]),
            over(context, hero, 54.0),
            102.0,
            WORDS.sized(8.0).tinted(GOLD),
        );
    }
}

/// A place for words above a hero, which keeps them in view.
fn over(context: &Context, hero: &HeroState, height: f32) -> Point {
    let at = context.place(hero.pos) - point(0.0, height);
    point(at.x.clamp(52.0, WIDTH - 52.0), at.y)
}

/// A card for each action, and what to do next.
fn scoresheet(canvas: &mut Canvas, context: &Context, sheet: &Scoresheet, effects: &Effects) {
    let playing = context.view.phase == Phase::Playing;
    for (index, discarded_s) in effects.discarded_s.into_iter().enumerate() {
        let left = WIDTH / 2.0 + (index as f32 - 2.0) * (CARD.x + 4.0) + 2.0;
        let fresh = (1.0 - (context.time_s - discarded_s) / CORRECTION_S).max(0.0) as f32;
        card(canvas, Area::new(left, CARDS_TOP, CARD.x, CARD.y), index, sheet, playing, fresh > 0.0);
        if fresh > 0.0 {
            let style = WORDS.tinted(DANGER.with_alpha((4.0 * fresh).min(1.0)));
            canvas.text_within(
                &canvas.word("interactions.discarded"),
                point(left + CARD.x / 2.0, CARDS_TOP + CARD.y + 8.0),
                CARD.x,
                style,
            );
            canvas.text("−1", over(context, &context.view.me, 82.0 - 16.0 * fresh), style.sized(14.0));
        }
    }
    if playing {
        advice(canvas, sheet);
    }
}

fn advice(canvas: &mut Canvas, sheet: &Scoresheet) {
    let at = point(WIDTH / 2.0, CARDS_TOP + CARD.y + 22.0);
    if sheet.to_go > 0 {
        let words = canvas.phrase("interactions.move_on", &[("px", &length_px(sheet.to_go).ceil())]);
        canvas.text_within(&words, at, hud::LINE_WIDTH, WORDS.tinted(CYAN));
        let share = 1.0 - sheet.to_go as f32 / MOVE_BETWEEN as f32;
        canvas.gauge(Area::new(at.x - 60.0, at.y + 9.0, 120.0, 3.0), share, CYAN);
    } else if sheet.possible.contains(&true) {
        canvas.text_within(&canvas.word("interactions.act"), at, hud::LINE_WIDTH, WORDS.tinted(GOLD));
    } else {
        canvas.text_within(&canvas.word("interactions.approach"), at, hud::LINE_WIDTH, WORDS);
    }
}

fn card(canvas: &mut Canvas, area: Area, index: usize, sheet: &Scoresheet, playing: bool, corrected: bool) {
    let score = sheet.scores[index];
    let lit = playing && sheet.possible[index];
    let (edge, ink) = if corrected {
        (DANGER, DANGER)
    } else if score >= TO_WIN {
        (EDGE, GOOD)
    } else if lit {
        (GOLD, TEXT)
    } else {
        (EDGE, DIM)
    };
    canvas.panel(area, PANEL.with_alpha(0.88), edge);
    let key = Area::new(area.x + 4.0, area.y + 6.0, 16.0, 18.0);
    canvas.panel(key, if lit { GOLD } else { PANEL }, edge);
    let digit = Style::new(10.0).bold().centred().tinted(if lit { INK } else { DIM });
    canvas.text(&(index + 1).to_string(), key.center(), digit);
    let style = Style::new(8.5).bold().tinted(ink);
    canvas.text_within(
        &canvas.word(ACT_NAMES[index]),
        point(area.x + 25.0, area.y + 9.0),
        area.w - 28.0,
        style,
    );
    let bar = Area::new(area.x + 26.0, area.y + 19.0, 64.0, 4.0);
    canvas.gauge(bar, score as f32 / TO_WIN as f32, if corrected { DANGER } else { GOOD });
    canvas.text(&format!("{score} / {TO_WIN}"), point(area.right() - 5.0, area.y + 21.0), style.right());
}
