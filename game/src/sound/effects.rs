//! The sound effects, each a few layered tones. Those that come many times a second are short and
//! quiet, so that the rare ones which matter are heard over them.

use super::synth::Tone;
use super::synth::Wave::{Noise, Pulse, Saw, Sine, Triangle};

/// A sound that plays once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// One round of automatic fire.
    Rifle,
    /// A sniper rifle's crack and its echo.
    Sniper,
    /// A grenade leaves its tube.
    Launcher,
    /// An enemy fires.
    EnemyShot,
    /// A shot strikes an enemy.
    Hit,
    /// A shot strikes a weak point.
    WeakHit,
    /// A hero takes damage.
    Hurt,
    /// A hero dies.
    Death,
    /// A hero leaves the ground.
    Jump,
    /// A hero comes down.
    Land,
    /// An enemy or a grenade blows up.
    Explosion,
    /// A boss or a weak point blows up.
    BigExplosion,
    /// A clip is changed.
    Reload,
    /// Another weapon is drawn.
    Switch,
    /// The trigger is pulled with no ammunition.
    Empty,
    /// One count of a countdown.
    Beep,
    /// The end of a countdown.
    Go,
    /// A choice in a menu.
    Click,
    /// A task or a level is completed.
    Success,
}

impl Effect {
    /// How far its pitch strays from one play to the next, so that repeats do not drone. Signals that
    /// are notes stay in tune.
    pub(super) fn pitch_spread(self) -> f32 {
        match self {
            Effect::Beep | Effect::Go | Effect::Click | Effect::Success | Effect::WeakHit => 0.0,
            _ => 0.05,
        }
    }

    pub(super) fn tones(self) -> &'static [Tone] {
        match self {
            Effect::Rifle => RIFLE,
            Effect::Sniper => SNIPER,
            Effect::Launcher => LAUNCHER,
            Effect::EnemyShot => ENEMY_SHOT,
            Effect::Hit => HIT,
            Effect::WeakHit => WEAK_HIT,
            Effect::Hurt => HURT,
            Effect::Death => DEATH,
            Effect::Jump => JUMP,
            Effect::Land => LAND,
            Effect::Explosion => EXPLOSION,
            Effect::BigExplosion => BIG_EXPLOSION,
            Effect::Reload => RELOAD,
            Effect::Switch => SWITCH,
            Effect::Empty => EMPTY,
            Effect::Beep => BEEP,
            Effect::Go => GO,
            Effect::Click => CLICK,
            Effect::Success => SUCCESS,
        }
    }
}

const RIFLE: &[Tone] = &[
    Tone::new(Noise, 11000.0, 0.11, 0.3).slide_to(2000.0).low_pass(5500.0),
    Tone::new(Pulse(0.3), 620.0, 0.08, 0.15).slide_to(110.0),
    Tone::new(Sine, 170.0, 0.09, 0.3).slide_to(60.0),
];
const SNIPER: &[Tone] = &[
    Tone::new(Noise, 20000.0, 0.12, 0.45).slide_to(5000.0),
    Tone::new(Saw, 2400.0, 0.2, 0.22).slide_to(90.0),
    Tone::new(Sine, 140.0, 0.3, 0.45).slide_to(38.0),
    Tone::new(Noise, 4500.0, 0.65, 0.22).slide_to(700.0).low_pass(2000.0).after(0.08),
];
const LAUNCHER: &[Tone] = &[
    Tone::new(Sine, 300.0, 0.2, 0.6).slide_to(70.0),
    Tone::new(Triangle, 190.0, 0.16, 0.25).slide_to(520.0).after(0.03),
    Tone::new(Noise, 3000.0, 0.2, 0.3).slide_to(800.0).low_pass(1500.0),
];
const ENEMY_SHOT: &[Tone] = &[
    Tone::new(Pulse(0.5), 1300.0, 0.17, 0.15).slide_to(340.0).low_pass(3500.0),
    Tone::new(Saw, 1380.0, 0.17, 0.1).slide_to(320.0).low_pass(3500.0),
];
const HIT: &[Tone] = &[
    Tone::new(Noise, 9000.0, 0.04, 0.2),
    Tone::new(Triangle, 930.0, 0.07, 0.28).slide_to(620.0),
    Tone::new(Sine, 2270.0, 0.05, 0.1),
];
const WEAK_HIT: &[Tone] = &[
    Tone::new(Noise, 14000.0, 0.04, 0.2),
    Tone::new(Pulse(0.5), 1174.7, 0.06, 0.16).sustain(0.4),
    Tone::new(Triangle, 1760.0, 0.2, 0.32).after(0.04),
];
const HURT: &[Tone] = &[
    Tone::new(Saw, 420.0, 0.26, 0.3).slide_to(110.0).sustain(0.2),
    Tone::new(Pulse(0.2), 590.0, 0.22, 0.17).slide_to(150.0).sustain(0.2),
    Tone::new(Noise, 5000.0, 0.14, 0.3).slide_to(900.0),
];
const DEATH: &[Tone] = &[
    Tone::new(Noise, 6000.0, 0.55, 0.45).slide_to(300.0).low_pass(3500.0),
    Tone::new(Pulse(0.25), 740.0, 0.13, 0.2).slide_to(520.0).sustain(0.5),
    Tone::new(Pulse(0.25), 554.0, 0.13, 0.2).slide_to(390.0).sustain(0.5).after(0.14),
    Tone::new(Pulse(0.25), 415.0, 0.7, 0.22).slide_to(45.0).sustain(0.12).vibrato(0.1).after(0.28),
];
const JUMP: &[Tone] = &[
    Tone::new(Pulse(0.25), 210.0, 0.13, 0.13).slide_to(620.0).sustain(0.2).low_pass(3000.0),
    Tone::new(Noise, 6000.0, 0.09, 0.07).slide_to(12000.0),
];
const LAND: &[Tone] = &[
    Tone::new(Sine, 150.0, 0.08, 0.28).slide_to(60.0),
    Tone::new(Noise, 2400.0, 0.06, 0.15).low_pass(1400.0),
];
const EXPLOSION: &[Tone] = &[
    Tone::new(Noise, 5000.0, 0.5, 0.5).slide_to(300.0).low_pass(3000.0),
    Tone::new(Sine, 130.0, 0.35, 0.45).slide_to(36.0),
];
const BIG_EXPLOSION: &[Tone] = &[
    Tone::new(Noise, 7000.0, 0.6, 0.55).slide_to(400.0).low_pass(4000.0),
    Tone::new(Sine, 110.0, 1.0, 0.55).slide_to(28.0),
    Tone::new(Noise, 3500.0, 0.7, 0.45).slide_to(250.0).low_pass(2200.0).after(0.18),
    Tone::new(Noise, 1800.0, 1.4, 0.5).slide_to(110.0).low_pass(900.0).after(0.38),
];
const RELOAD: &[Tone] = &[
    Tone::new(Noise, 7000.0, 0.04, 0.28),
    Tone::new(Pulse(0.2), 330.0, 0.05, 0.12).slide_to(200.0),
    Tone::new(Noise, 2500.0, 0.1, 0.08).slide_to(7000.0).sustain(0.8).after(0.12),
    Tone::new(Noise, 12000.0, 0.05, 0.32).after(0.25),
    Tone::new(Pulse(0.2), 520.0, 0.06, 0.14).slide_to(700.0).after(0.25),
];
const SWITCH: &[Tone] = &[
    Tone::new(Noise, 10000.0, 0.03, 0.2),
    Tone::new(Saw, 300.0, 0.07, 0.12).slide_to(700.0).sustain(0.6),
    Tone::new(Pulse(0.3), 990.0, 0.05, 0.14).after(0.07),
];
const EMPTY: &[Tone] = &[Tone::new(Noise, 8000.0, 0.02, 0.25), Tone::new(Pulse(0.12), 190.0, 0.05, 0.16)];
const BEEP: &[Tone] = &[Tone::new(Pulse(0.5), 587.3, 0.14, 0.2).sustain(0.5).low_pass(3000.0)];
const GO: &[Tone] = &[
    Tone::new(Pulse(0.5), 1174.7, 0.45, 0.16).sustain(0.15).low_pass(4000.0),
    Tone::new(Pulse(0.25), 880.0, 0.45, 0.1).sustain(0.15).low_pass(4000.0),
    Tone::new(Triangle, 293.7, 0.45, 0.2).sustain(0.15),
];
const CLICK: &[Tone] = &[Tone::new(Triangle, 880.0, 0.05, 0.3).slide_to(1320.0)];
const SUCCESS: &[Tone] = &[
    Tone::new(Pulse(0.25), 523.3, 0.12, 0.18).sustain(0.3),
    Tone::new(Pulse(0.25), 698.5, 0.12, 0.18).sustain(0.3).after(0.08),
    Tone::new(Pulse(0.25), 880.0, 0.12, 0.18).sustain(0.3).after(0.16),
    Tone::new(Pulse(0.25), 1046.5, 0.55, 0.18).vibrato(0.008).after(0.24),
    Tone::new(Triangle, 349.2, 0.55, 0.28).after(0.24),
];
