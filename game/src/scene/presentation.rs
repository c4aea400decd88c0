//! What a mode declares for the window: its words, its keys, and what it adds to the picture.

use snapback_shared::protocol::rows::HeroState;
use snapback_shared::protocol::step::RoundLabel;
use snapback_shared::sim::Seat;

use super::context::Context;
use super::effects::Effects;
use crate::paint::Canvas;

/// What the keys do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Keys {
    Nothing,
    Move,
    /// The number keys do these actions too.
    Act(&'static [&'static str]),
    Fight,
    /// Only the mouse is needed.
    Aim,
}

/// How a hero without a gun is drawn.
pub(super) struct BareArm {
    /// Turns the hero, since nobody aims.
    pub turn: fn(&Context, Seat, &HeroState) -> HeroState,
    /// Draws the arm of a hero who began its last action this many seconds ago.
    pub draw: fn(&mut Canvas, &Context, &HeroState, f64),
}

/// How one mode is shown. Its words are given by their keys.
pub(crate) struct Presentation {
    /// The Ready screen's title.
    pub title: fn(&Canvas, RoundLabel) -> String,
    /// What to do, in a sentence.
    pub goal: &'static str,
    pub keys: Keys,
    /// The title for a round that was completed.
    pub completed: &'static str,
    /// The label of the kills in the summary, if that shows the fighting.
    pub kills: Option<&'static str>,
    /// Whether the player has a weapon, and something to aim it at.
    pub(super) shows_weapons: fn(&Context) -> bool,
    pub(super) bare_arm: Option<BareArm>,
    /// Draws what goes behind the heroes.
    pub(super) ground: fn(&mut Canvas, &Context),
    pub(super) enemies: fn(&mut Canvas, &Context, &Effects),
    /// Draws what goes over the picture, besides health and weapons.
    pub(super) hud: fn(&mut Canvas, &Context, &Effects),
}

impl Presentation {
    /// A fight with nothing added. Each mode says how it differs.
    pub(super) const PLAIN: Self = Self {
        title: round_title,
        goal: "",
        keys: Keys::Fight,
        completed: "summary.completed",
        kills: Some("summary.kills"),
        shows_weapons: |context| context.rules.weapons,
        bare_arm: None,
        ground: |_, _| {},
        enemies: super::characters::enemies,
        hud: |_, _, _| {},
    };
}

fn round_title(canvas: &Canvas, RoundLabel { practice, number, of, .. }: RoundLabel) -> String {
    let key = match (practice, of) {
        (true, 1) => "lobby.only_practice",
        (true, _) => "lobby.practice",
        (false, _) => "lobby.round",
    };
    canvas.phrase(key, &[("number", &number), ("of", &of)])
}
