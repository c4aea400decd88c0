//! What the index knows of one session's file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use snapback_shared::protocol::greeting::PlayerKind;
use snapback_shared::protocol::step::Exit;
use snapback_shared::sim::Seat;
use snapback_study::entries::Header;
use snapback_study::plan::Assignment;
use snapback_study::procedure::Completeness;
use snapback_study::session_kind::SessionKind;

use crate::copies::count_erasures;
use crate::publish::Claim;
use crate::{Error, Reader, file};

/// Someone who has had a seat.
#[derive(Clone, Debug)]
pub struct Listed {
    /// Their place in the order of joining, from 1.
    pub number: u32,
    /// Their id.
    pub id: String,
    /// Whether they gave it.
    pub named: bool,
    /// A human or a bot.
    pub kind: PlayerKind,
    /// Their seat.
    pub seat: Seat,
    /// Whether a round has begun with them in it.
    pub has_played: bool,
    /// How their part ended, if it has.
    pub exit: Option<Exit>,
}

/// The summary of one session's file. It is small, so that a study of any size takes little memory.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// The file.
    pub path: PathBuf,
    /// Its name in tables: its own, with the start of its id added if another session has the same.
    pub label: String,
    /// What was fixed when it began.
    pub header: Header,
    /// Its group, visit and row.
    pub assignment: Assignment,
    /// When it began, unless it is simulated.
    pub started_at: Option<String>,
    /// Its plan's.
    pub fingerprint: u64,
    /// How many entries were stored. Of two copies, the fuller has more.
    pub entries: u32,
    /// How many people, notes and texts withdrawals have erased from this file.
    pub erasures: usize,
    /// Whether it is over.
    pub finished: bool,
    /// How much of it was played.
    pub completeness: Completeness,
    /// How many seats it has.
    pub seats: usize,
    /// Whether any round has begun.
    pub has_attempts: bool,
    /// Who plays in it, and in what.
    pub kind: SessionKind,
    /// How many of its rounds were played to their end.
    pub rounds_played: usize,
    /// Whether it has rounds that this release would make under other rules.
    pub has_earlier_rules: bool,
    /// Everyone in the file, in the order of joining.
    pub joined: Vec<Listed>,
    /// The numbers of those whom any copy or folder knows to have withdrawn.
    pub withdrawn: BTreeSet<u32>,
}

impl Listing {
    /// Reads a file's summary, and none of its shots, events or replays.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let reader = Reader::of(file::open(path)?, path)?;
        let progress = reader.progress();
        let rounds = progress.rounds();
        let positions = 1..=reader.header.rounds() as u32;
        let joined = reader.participants.iter().map(|it| Listed {
            number: it.number,
            id: it.person.id.clone(),
            named: it.person.named,
            kind: it.person.kind,
            seat: it.person.seat,
            has_played: progress.attempts.iter().any(|attempt| attempt.has(&it.person.id)),
            exit: it.exit,
        });
        Ok(Self {
            path: path.into(),
            label: reader.header.name.clone(),
            fingerprint: reader.design.fingerprint(),
            assignment: reader.design.assignment_of(&reader.header),
            started_at: reader.started_at.clone(),
            entries: reader.entries,
            erasures: count_erasures(&reader),
            finished: reader.finished,
            completeness: reader.completeness(),
            seats: reader.design.players,
            has_attempts: !reader.attempts.is_empty(),
            kind: reader.kind(),
            rounds_played: positions.filter(|&position| rounds.at(position).standing.is_some()).count(),
            has_earlier_rules: reader.has_earlier_rules(),
            joined: joined.collect(),
            withdrawn: reader.participants.iter().filter(|it| it.withdrawn).map(|it| it.number).collect(),
            header: reader.header,
        })
    }

    /// Those who have not withdrawn.
    pub fn people(&self) -> impl Iterator<Item = &Listed> {
        self.joined.iter().filter(|person| !self.withdrawn.contains(&person.number))
    }

    /// The ids that those gave, bots aside.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.people().filter(|it| it.named && it.kind == PlayerKind::Human).map(|it| it.id.as_str())
    }

    /// Whether nothing at all has happened in it.
    pub fn is_empty(&self) -> bool {
        self.entries == 0
    }

    /// Whether a server is writing it.
    pub fn is_running(&self) -> bool {
        Claim::is_taken(&self.path)
    }

    /// Opens it, without those who have withdrawn.
    pub fn open(&self) -> Result<Reader, Error> {
        let mut reader = Reader::of(file::open(&self.path)?, &self.path)?;
        reader.hide(&self.withdrawn);
        Ok(reader)
    }
}
