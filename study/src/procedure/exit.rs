//! How a participant's part ended, which decides their completion code.

use snapback_shared::protocol::layout::Exit;
use snapback_shared::protocol::message::Parting;

use crate::entries::{Header, Progress};
use crate::plan::Condition;
use crate::threshold::Threshold;

/// The way of ending of someone who left a session for this reason. It takes the plan's task and conditions.
pub fn exit(
    why: Parting,
    (task, conditions): (Option<&Threshold>, &[Condition]),
    header: &Header,
    progress: &Progress,
) -> Exit {
    let played = progress.rounds();
    let has_unplayed = || match task {
        Some(task) => task.tracks(conditions, header, progress).iter().any(|track| track.next.is_some()),
        None => (1..=header.rounds() as u32).any(|round| !played.at(round).settled),
    };
    if why == Parting::Finished && played.ended && has_unplayed() { Exit::Released } else { Exit::of(why) }
}
