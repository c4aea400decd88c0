//! One session, opened for the export.

use snapback_shared::random::Digest;

use super::target;
use crate::record::{Error, Gathered, Reader};

/// An open session, as the tables show it.
pub(super) struct Session {
    pub label: String,
    pub plan_id: String,
    pub record: Reader,
    /// Whether its id and seed are withheld.
    pub anonymous: bool,
}

impl Session {
    pub fn open(gathered: &Gathered) -> Result<Self, Error> {
        let (label, plan_id) = (gathered.label.clone(), format!("plan-{:016x}", gathered.fingerprint));
        Ok(Self { label, plan_id, record: gathered.open()?, anonymous: false })
    }

    /// Where its plan's text goes. One text can give several designs, and one design have several texts.
    pub fn plan_file(&self) -> String {
        let digest = Digest::default().with_text(&self.record.plan_text).value();
        format!("{}/plan-text-{digest:016x}.toml", target::MATERIALS)
    }
}
