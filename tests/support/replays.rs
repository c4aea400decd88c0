//! Playing a replay's round again.

use std::sync::Arc;

use snapback_shared::content::Content;
use snapback_shared::protocol::replay::{Replay, Rerun};
use snapback_shared::time::Tick;

pub trait FirstDifference {
    /// The first tick that does not come out as it was recorded, if there is one.
    fn first_difference(&self, content: &Arc<Content>) -> Result<Option<Tick>, String>;
}

impl FirstDifference for Replay {
    fn first_difference(&self, content: &Arc<Content>) -> Result<Option<Tick>, String> {
        Ok(if let Rerun::DiffersAt(tick) = self.resimulate(content)? { Some(tick) } else { None })
    }
}
