//! How each mode is shown, a file for each.

mod boss;
mod clip;
pub(crate) mod duel;
mod free_for_all;
mod interactions;
mod laps;
mod practice;
pub(crate) mod range;

use snapback_shared::sim::mode::Mode;

use super::presentation::Presentation;

pub(crate) fn presentation(mode: Mode) -> &'static Presentation {
    match mode {
        Mode::Boss => &boss::PRESENTATION,
        Mode::Practice => &practice::PRESENTATION,
        Mode::FreeForAll => &free_for_all::PRESENTATION,
        Mode::Duel => &duel::PRESENTATION,
        Mode::Laps => &laps::PRESENTATION,
        Mode::Interactions => &interactions::PRESENTATION,
        Mode::Range => &range::PRESENTATION,
        Mode::Clip => &clip::PRESENTATION,
    }
}
