//! One session, opened for the export.

use std::collections::BTreeMap;

use snapback_records::{Error, Listing, Reader};
use snapback_shared::random::Digest;
use snapback_study::plan::Subscale;

use super::policy::Handling;
use super::target;
use crate::sample::{Sample, Sampler};

/// An open session, as the tables show it.
pub(super) struct Session {
    pub label: String,
    pub plan_id: String,
    pub record: Reader,
    pub sample: Sample,
    /// Whether its id and seed are withheld.
    pub anonymous: bool,
    /// What was done to each question's answers, by id. Empty unless the export is public.
    pub handlings: BTreeMap<String, Handling>,
    pub mock_answers: bool,
    /// The attention checks given and failed, by each participant's number. A public export may withhold their answers.
    pub checks: BTreeMap<u32, (usize, usize)>,
    /// The block at each position of the schedule.
    pub blocks: Vec<Option<u32>>,
    pub subscales: Vec<Subscale>,
}

impl Session {
    pub(super) fn open(listing: &Listing, sampler: &mut Sampler) -> Result<Self, Error> {
        let (record, sample) = sampler.open(listing)?;
        let checks = record
            .participants
            .iter()
            .map(|who| (who.number, record.attention_checks(&who.person.id)))
            .collect();
        let blocks =
            record.design.arrangement.blocks_of(&record.header.schedule, record.design.conditions.len());
        Ok(Self {
            label: listing.label.clone(),
            plan_id: snapback_study::plan::plan_id(listing.fingerprint),
            anonymous: false,
            handlings: BTreeMap::new(),
            mock_answers: record.has_mock_answers(),
            checks,
            blocks,
            subscales: record.design.flow.subscales(),
            record,
            sample,
        })
    }

    /// Where its plan's text goes. One text can give several designs, and one design have several texts.
    pub(super) fn plan_file(&self) -> String {
        target::plan_text_file(Digest::default().with_text(&self.record.plan_text).value())
    }
}
