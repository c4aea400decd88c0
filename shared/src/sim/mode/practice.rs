//! Practice: partners move and shoot, with unlimited ammunition, until the time is up.

use super::rules::{Rules, strengthen_enemies};

pub(super) const RULES: Rules = Rules {
    task: "Players moved and shot freely until the time was up.",
    partners: true,
    set_up: strengthen_enemies,
    ..Rules::PLAIN
};
