//! Which metrics mean anything in which game. The viewer of a clip has no hero, and a race has no boss.

use snapback_shared::protocol::message::Activity;

use super::metric::{Metric, Topic};

/// How the keys start of the measures that need no hero.
const OF_VIEWERS: [&str; 10] =
    ["wait_", "loss_", "outage_", "others_", "rtt_", "frame_", "link_", "bytes_", "packets_", "padding_"];
/// How the keys start of the measures that need weapons.
const OF_COMBAT: [&str; 7] = ["deaths", "falls", "damage_", "kills", "phantom_", "shots_", "hits_"];

/// Whether a round of this kind counts toward a metric.
pub fn applies(metric: &Metric, activity: Activity) -> bool {
    let among = |starts: &[&str]| starts.iter().any(|start| metric.key.starts_with(start));
    match (metric.topic, activity) {
        (Topic::Ratings | Topic::Traffic, _) => true,
        (_, Activity::Clip) => among(&OF_VIEWERS),
        (Topic::Interactions, _) => activity == Activity::Interactions,
        (Topic::Accuracy, _) => activity != Activity::Interactions,
        (Topic::Phases, _) => activity == Activity::Boss,
        _ if among(&["attempts_", "accepted_"]) => activity == Activity::Interactions,
        _ if among(&OF_COMBAT) => activity != Activity::Interactions,
        _ if among(&["progress_"]) => activity == Activity::Boss,
        _ if among(&["completed_"]) => !matches!(activity, Activity::FreeForAll | Activity::Practice),
        _ if among(&["score", "won"]) => !matches!(activity, Activity::Boss | Activity::Practice),
        _ => true,
    }
}
