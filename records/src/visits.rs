//! The visits of a study's folder. Each is a small file in `visits/` that is written once and never changed, so any number of servers
//! can add them, and copies of the folder merge.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{fs, io};

use chrono::{SecondsFormat, Utc};
use serde::{Deserialize, Serialize};
use snapback_shared::protocol::greeting::{ClientKind, PlayerKind};
use snapback_shared::protocol::step::{Cause, Exit};
use snapback_study::entries::{Farewell, TokenDigest, Visit, VisitKind, same_id};

use crate::Error;
use crate::publish::Claim;

const FOLDER: &str = "visits";
const ENDING: &str = "json";

/// A visit's file. It may gain fields, and never changes.
#[derive(Serialize, Deserialize)]
struct Stored {
    /// Tells a visit from a copy of it.
    id: String,
    at: String,
    server: String,
    pilot: bool,
    token: String,
    participant: Option<String>,
    player: String,
    client: String,
    waited_s: u32,
    /// `came`, `seated`, `second_computer` or a way of ending.
    what: String,
    session: Option<String>,
    cause: Option<String>,
}

/// A stored visit.
#[derive(Clone, Debug)]
pub struct VisitRecord {
    pub(crate) id: String,
    /// When it was stored.
    pub at: String,
    /// The name of the series, or of the one session, that it was to.
    pub server: String,
    /// Whether that was a rehearsal.
    pub pilot: bool,
    /// The visit.
    pub visit: Visit,
}

impl From<&VisitRecord> for Stored {
    fn from(VisitRecord { id, at, server, pilot, visit }: &VisitRecord) -> Self {
        let (what, session, cause) = match &visit.kind {
            VisitKind::Came => ("came", None, None),
            VisitKind::Seated(session) => ("seated", Some(session.clone()), None),
            VisitKind::SecondComputer => ("second_computer", None, None),
            VisitKind::Unseated(Farewell { exit, cause }) => (exit.name(), None, *cause),
        };
        Self {
            id: id.clone(),
            at: at.clone(),
            server: server.clone(),
            pilot: *pilot,
            token: format!("{:016x}", visit.token.0),
            participant: visit.participant.clone(),
            player: visit.player.name().into(),
            client: visit.client.name().into(),
            waited_s: visit.waited_s,
            what: what.into(),
            session,
            cause: cause.map(|cause| cause.name().into()),
        }
    }
}

impl Stored {
    fn record(self) -> Option<VisitRecord> {
        let kind = match self.what.as_str() {
            "came" => VisitKind::Came,
            "seated" => VisitKind::Seated(self.session?),
            "second_computer" => VisitKind::SecondComputer,
            ending => VisitKind::Unseated(Farewell {
                exit: Exit::ALL.into_iter().find(|exit| exit.name() == ending)?,
                cause: Cause::ALL.into_iter().find(|cause| Some(cause.name()) == self.cause.as_deref()),
            }),
        };
        let visit = Visit {
            token: TokenDigest(u64::from_str_radix(&self.token, 16).ok()?),
            participant: self.participant,
            player: [PlayerKind::Human, PlayerKind::Bot].into_iter().find(|it| it.name() == self.player)?,
            client: [ClientKind::Native, ClientKind::Browser]
                .into_iter()
                .find(|it| it.name() == self.client)?,
            waited_s: self.waited_s,
            kind,
        };
        Some(VisitRecord { id: self.id, at: self.at, server: self.server, pilot: self.pilot, visit })
    }
}

fn read(path: &Path) -> Result<VisitRecord, Error> {
    let bytes = fs::read(path).map_err(|error| Error::unreadable(path, error))?;
    let record = serde_json::from_slice(&bytes).ok().and_then(Stored::record);
    record.ok_or_else(|| {
        Error::Refused(format!(
            "{} is damaged or is no visit's file. Restore it from a copy, or move it out of the folder",
            path.display()
        ))
    })
}

/// A folder's visits, each read once.
#[derive(Debug)]
pub(crate) struct Visits {
    folder: PathBuf,
    files: BTreeMap<PathBuf, Result<VisitRecord, Error>>,
}

impl Visits {
    pub(crate) fn unread(study: &Path) -> Self {
        Self { folder: study.join(FOLDER), files: BTreeMap::new() }
    }

    /// Of a study's folder, which need not exist.
    pub(crate) fn of_folder(study: &Path) -> Result<Self, Error> {
        let mut visits = Self::unread(study);
        visits.refresh()?;
        Ok(visits)
    }

    /// Takes in what has been added or removed, and tries again what could not be read.
    pub(crate) fn refresh(&mut self) -> Result<(), Error> {
        let present = crate::index::files_in(&self.folder, ENDING)?;
        self.files.retain(|path, found| found.is_ok() && present.contains(path));
        for path in present {
            self.files.entry(path).or_insert_with_key(|path| read(path));
        }
        Ok(())
    }

    pub(crate) fn add(&mut self, visit: &Visit, server: &str, pilot: bool, random: u64) -> Result<(), Error> {
        let now = Utc::now();
        let record = VisitRecord {
            id: format!("{}-{:08x}", now.format("%Y%m%d-%H%M%S%6f"), random >> 32),
            at: now.to_rfc3339_opts(SecondsFormat::Secs, true),
            server: server.into(),
            pilot,
            visit: visit.clone(),
        };
        // The study's folder is not made again if it has gone.
        if let Err(error) = fs::create_dir(&self.folder)
            && error.kind() != io::ErrorKind::AlreadyExists
        {
            return Err(Error::unwritable(&self.folder, error));
        }
        let path = self.folder.join(format!("{}.{ENDING}", record.id));
        let text =
            serde_json::to_string(&Stored::from(&record)).map_err(|error| Error::unwritable(&path, error))?;
        Claim::take(&path)?.replace(format!("{text}\n").as_bytes())?;
        self.files.insert(path, Ok(record));
        Ok(())
    }

    pub(crate) fn all(&self) -> Vec<&VisitRecord> {
        let by_id: BTreeMap<&str, &VisitRecord> =
            self.files.values().flatten().map(|it| (it.id.as_str(), it)).collect();
        by_id.into_values().collect()
    }

    /// The visits of those who got a seat in the session with this id.
    pub(crate) fn seated_in(&self, id: &str) -> impl Iterator<Item = &Visit> {
        let visits = self.files.values().flatten().map(|record| &record.visit);
        visits.filter(move |visit| matches!(&visit.kind, VisitKind::Seated(session) if session == id))
    }

    /// Why each file that could not be read could not.
    pub(crate) fn faults(&self) -> impl Iterator<Item = &Error> {
        self.files.values().filter_map(|found| found.as_ref().err())
    }

    /// The files that have this id, and those with no id that are of the same games. With `sessions`, it is only of the
    /// games that had a seat in those.
    pub(crate) fn files_of(&self, id: &str, sessions: Option<&BTreeSet<String>>) -> Vec<PathBuf> {
        let visits =
            || self.files.iter().filter_map(|(path, found)| Some((path, &found.as_ref().ok()?.visit)));
        let has_id = |visit: &Visit| visit.participant.as_deref().is_some_and(|own| same_id(own, id));
        let is_meant = |visit: &Visit| match (&visit.kind, sessions) {
            (_, None) | (VisitKind::SecondComputer, _) => true,
            (VisitKind::Seated(session), Some(sessions)) => sessions.contains(session),
            (VisitKind::Came | VisitKind::Unseated(_), Some(_)) => false,
        };
        let own = visits().filter(|(_, visit)| has_id(visit) && is_meant(visit));
        let tokens: BTreeSet<TokenDigest> = own.map(|(_, visit)| visit.token).collect();
        let is_theirs =
            |visit: &Visit| tokens.contains(&visit.token) && (has_id(visit) || visit.participant.is_none());
        visits().filter(|(_, visit)| is_theirs(visit)).map(|(path, _)| path.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_visit_as_it_was_first_stored_still_reads_and_a_copy_of_it_counts_once() {
        let study = tempfile::tempdir().unwrap();
        fs::create_dir(study.path().join("visits")).unwrap();
        let text = r#"{"id":"20261230-101500000001-0badcafe","at":"2026-12-30T10:15:00Z","server":"class","pilot":false,
            "token":"00000000000000ff","participant":"ann","player":"human","client":"browser","waited_s":12,
            "what":"screened_out","session":null,"cause":"frame_rate"}"#;
        for name in ["a.json", "a (conflicted copy).json"] {
            fs::write(study.path().join("visits").join(name), text).unwrap();
        }
        let expected = Visit {
            token: TokenDigest(255),
            participant: Some("ann".into()),
            player: PlayerKind::Human,
            client: ClientKind::Browser,
            waited_s: 12,
            kind: VisitKind::Unseated(Farewell { exit: Exit::ScreenedOut, cause: Some(Cause::FrameRate) }),
        };
        let mut visits = Visits::of_folder(study.path()).unwrap();
        visits.add(&expected, "class", false, 1).unwrap();
        let again = Visits::of_folder(study.path()).unwrap();
        assert_eq!(again.all().iter().map(|it| &it.visit).collect::<Vec<_>>(), [&expected; 2]);
        assert_eq!(again.files_of("ANN", None).len(), 3);
    }
}
