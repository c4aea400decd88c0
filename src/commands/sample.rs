//! The flags that say who counts, which `report`, `export` and `power` share.

use std::path::PathBuf;

use snapback_analysis::sample::Rules;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct SampleArgs {
    /// A CSV file of what to leave out, with a column reason and any of session, round and participant; or Prolific's export
    #[arg(long, value_name = "FILE")]
    exclude: Option<PathBuf>,
    /// Take the same id in two sessions for two people; otherwise only someone's first session of a plan counts
    #[arg(long)]
    reused_ids: bool,
}

impl SampleArgs {
    pub(super) fn rules(&self) -> Rules {
        Rules { exclude: self.exclude.clone(), pilots: false, reused_ids: self.reused_ids }
    }
}
