//! What a technique's `adapt` changed in a seat's round. The plan cannot say, so the record does.

use snapback_shared::settings::Settings;
use snapback_shared::time::Tick;

use crate::script::Phase;

/// A tick of play, and the keys and values that were new from then on.
pub type Adaptation = (Tick, Vec<(String, String)>);

/// The phases of the first `ticks` of a round that began with the `planned` settings.
pub(crate) fn phases(planned: &Settings, ticks: Tick, adaptations: &[Adaptation]) -> Vec<Phase> {
    let mut phases = Vec::new();
    let mut settings = planned.clone();
    let mut since = 0;
    for (tick, changes) in adaptations.iter().take_while(|(tick, _)| *tick < ticks) {
        if *tick > since {
            phases.push(Phase { settings: settings.clone(), ticks: tick - since });
            since = *tick;
        }
        for (key, value) in changes {
            // The server took each of them.
            drop(settings.set(key, value));
        }
    }
    phases.push(Phase { settings, ticks: ticks - since });
    phases
}
