//! What a group keeps of each of its sessions.

use std::collections::BTreeMap;

use snapback_records::Reader;
use snapback_study::plan::Order;
use snapback_study::procedure::Completeness;

use super::member::Member;
use crate::threshold::Estimate;

/// A track of a threshold task, and the cell that it was played in.
pub(super) struct CellTrack {
    pub cell: usize,
    pub estimate: Estimate,
}

/// What a group keeps of one session.
#[derive(Default)]
pub(super) struct Session {
    pub label: String,
    pub members: Vec<Member>,
    /// Its group of `[between]`, in words.
    pub assigned: Option<String>,
    /// Its visit, from 0.
    pub visit: usize,
    /// See [`super::mixture::kind_of_session`].
    pub kind: String,
    /// See [`Header::simulation`](snapback_study::entries::Header::simulation).
    pub simulation: Option<String>,
    /// Its seed, if it is simulated.
    pub simulated_seed: Option<u64>,
    /// Its row of the Williams square, if it had one.
    pub row: Option<u32>,
    /// Whether the same people played all its rounds.
    was_played_whole: bool,
    /// How many those are, unless that depends on the answers.
    planned_rounds: Option<usize>,
    /// The condition that was played at each position, by its number within that group.
    pub order: BTreeMap<u32, u32>,
    /// In a threshold task.
    pub tracks: Vec<CellTrack>,
}

impl Session {
    pub(super) fn new(label: &str, reader: &Reader) -> Self {
        let Reader { design, header, .. } = reader;
        let rows = design.arrangement.rows(design.conditions.len());
        let row = header.row.unwrap_or(1).saturating_sub(1) % rows + 1;
        Self {
            label: label.into(),
            assigned: design.arrangement.groups.get(design.assignment_of(header).group).cloned(),
            visit: design.assignment_of(header).visit,
            simulation: header.simulation().map(str::to_owned),
            simulated_seed: header.simulated.then_some(header.seed),
            row: (design.order == Order::Latin).then_some(row),
            was_played_whole: reader.completeness() == Completeness::Complete,
            planned_rounds: design.threshold.is_none().then(|| header.counted_slots().count()),
            ..Self::default()
        }
    }

    /// Takes in a track, unless it has that condition's already.
    pub(super) fn add_track(&mut self, cell: usize, estimate: &Estimate) {
        if self.tracks.iter().all(|known| known.estimate.track.condition != estimate.track.condition) {
            self.tracks.push(CellTrack { cell, estimate: estimate.clone() });
        }
    }

    /// Whether all its rounds count for one of its players.
    pub(super) fn is_complete(&self) -> bool {
        match self.planned_rounds {
            Some(planned) => self.members.iter().any(|member| member.positions.len() == planned),
            None => self.was_played_whole,
        }
    }

    /// Those of its players who had a role.
    pub(super) fn members_in(&self, role: usize) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(move |member| member.role == role)
    }
}
