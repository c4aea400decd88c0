//! An agent's hands: which keys are down, and where the mouse is.

use snapback_shared::client::view::{Controls, Select};
use snapback_shared::content::weapon::MAX_WEAPONS;
use snapback_shared::physics::VIEW;
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::{UNITS, Vec2};

const WIDTH_PX: i64 = (VIEW.x / UNITS) as i64;
const HEIGHT_PX: i64 = (VIEW.y / UNITS) as i64;

/// A whole number for each of [`Action::PARTS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Action([i64; Action::PARTS.len()]);

impl Action {
    /// Each part's name, and how many values it has, from 0. `move` is 1 for left and 2 for right. `weapon` is a number key, or 0.
    pub const PARTS: [(&str, i64); 9] = [
        ("move", 3),
        ("jump", 2),
        ("crouch", 2),
        ("fire", 2),
        ("scope", 2),
        ("reload", 2),
        ("weapon", MAX_WEAPONS as i64 + 1),
        ("aim_x", WIDTH_PX),
        ("aim_y", HEIGHT_PX),
    ];

    /// No key is down, and the mouse is in the middle.
    pub const REST: Self = Self([0, 0, 0, 0, 0, 0, 0, WIDTH_PX / 2, HEIGHT_PX / 2]);

    /// From its parts, or what is wrong with them.
    pub fn new(parts: &[i64]) -> Result<Self, String> {
        let Ok(parts) = <[i64; Self::PARTS.len()]>::try_from(parts) else {
            let names = Self::PARTS.map(|(name, _)| name).join(", ");
            return Err(format!(
                "an action has {} numbers ({names}), not {}",
                Self::PARTS.len(),
                parts.len()
            ));
        };
        for (value, (name, count)) in parts.into_iter().zip(Self::PARTS) {
            if !(0..count).contains(&value) {
                return Err(format!("an action's `{name}` must be from 0 to {}, not {value}", count - 1));
            }
        }
        Ok(Self(parts))
    }

    fn buttons(self) -> Buttons {
        let [way, jump, crouch, fire, scope, reload, ..] = self.0;
        Buttons::LEFT.when(way == 1)
            | Buttons::RIGHT.when(way == 2)
            | Buttons::JUMP.when(jump == 1)
            | Buttons::CROUCH.when(crouch == 1)
            | Buttons::FIRE.when(fire == 1)
            | Buttons::SCOPE.when(scope == 1)
            | Buttons::RELOAD.when(reload == 1)
    }

    /// What a frame reads of it. As on a keyboard, a key is pressed only if it was up `before`.
    pub(super) fn controls(self, before: Self) -> Controls {
        let [.., weapon, aim_x, aim_y] = self.0;
        let [.., weapon_before, _, _] = before.0;
        Controls {
            held: self.buttons().among(Buttons::HOLDABLE),
            pressed: self.buttons().without(before.buttons()),
            select: (weapon > 0 && weapon != weapon_before).then(|| Select::Weapon(weapon as u8 - 1)),
            pointer: Vec2::from_px(aim_x as i32, aim_y as i32),
        }
    }
}
