//! The colours of everything that is not a sprite.

use super::Color;

/// The darkest ground.
pub const INK: Color = Color::from_hex(0x0a0e1a);
/// A card or a HUD box.
pub const PANEL: Color = Color::from_hex(0x141b2e);
/// A button or a field.
pub const RAISED: Color = Color::from_hex(0x222d4a);
/// Outlines.
pub const EDGE: Color = Color::from_hex(0x41537f);
/// Text.
pub const TEXT: Color = Color::from_hex(0xf0f4ff);
/// Text of less weight.
pub const DIM: Color = Color::from_hex(0xa3b1d0);
/// What is chosen, and the heroes' fire.
pub const GOLD: Color = Color::from_hex(0xffc83d);
/// Information.
pub const CYAN: Color = Color::from_hex(0x62d2ff);
/// Threats and errors.
pub const DANGER: Color = Color::from_hex(0xff5580);
/// Health and success.
pub const GOOD: Color = Color::from_hex(0x6fe3a1);
/// Leaves a sprite's colours as they are.
pub const WHITE: Color = Color::from_hex(0xffffff);
/// The letterbox.
pub const BLACK: Color = Color::from_hex(0);
