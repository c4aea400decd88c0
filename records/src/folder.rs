//! A study is a folder of sessions. This lists one for the server, and merges several for analysis.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use snapback_shared::protocol::greeting::PlayerKind;
use snapback_study::entries::{Header, Progress};
use snapback_study::plan::{Assignment, Order, Plan};

use crate::copies::divergence;
use crate::file::{Claim, ENDING, Error};
use crate::{Reader, withdrawn};

/// One session of a folder.
#[derive(Clone, Debug)]
pub struct Listing {
    /// What was fixed when it began.
    pub header: Header,
    /// How far it has come.
    pub progress: Progress,
    /// Its plan's.
    pub fingerprint: u64,
    /// Its file.
    pub path: PathBuf,
}

/// The session files in a folder, by name.
pub(super) fn files_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut files: Vec<PathBuf> = entries.map_err(|error| Error::unreadable(folder, error))?;
    files.retain(|path| {
        let hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        !hidden && path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(ENDING))
    });
    files.sort();
    Ok(files)
}

/// The session files in these folders, and those that are named outright. Each folder must have some.
pub(super) fn files_at(places: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for place in places {
        let found = if place.is_file() { vec![place.clone()] } else { files_in(place)? };
        if found.is_empty() {
            return Err(Error::Refused(format!(
                "{} holds no sessions (.{ENDING} files); name the folder that was given as --out",
                place.display()
            )));
        }
        files.extend(found);
    }
    Ok(files)
}

/// Every session in a folder, by file name; none if there is no such folder. Of several copies, only the fullest is listed.
pub fn survey(folder: &Path) -> Result<Vec<Listing>, Error> {
    let (mut listings, mut entries) = (Vec::<Listing>::new(), BTreeMap::new());
    for path in if folder.is_dir() { files_in(folder)? } else { Vec::new() } {
        let reader = Reader::open(&path)?;
        let (progress, fingerprint) = (reader.progress(), reader.design.fingerprint());
        let Reader { header, entries: count, .. } = reader;
        // Of equals, the one that a server would take up.
        let rank = (count, path.file_stem().is_some_and(|stem| *stem == *header.name));
        if entries.get(&header.id).is_none_or(|&known| known < rank) {
            entries.insert(header.id.clone(), rank);
            listings.retain(|other| other.header.id != header.id);
            listings.push(Listing { header, progress, fingerprint, path });
        }
    }
    Ok(listings)
}

/// The folder that a file is in.
pub(super) fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// A file beside this one that holds more of its session, if there is one.
pub(super) fn fuller_copy(session: &Reader) -> Option<PathBuf> {
    let folder = folder_of(&session.path);
    let holds_more = |other: Reader| other.header.id == session.header.id && other.entries > session.entries;
    files_in(folder).ok()?.into_iter().find(|path| Reader::open_as_stored(path).is_ok_and(holds_more))
}

impl Listing {
    /// Whether a server is writing it.
    pub fn is_running(&self) -> bool {
        Claim::is_taken(&self.path)
    }

    /// Whether it uses up its row of the square. A server that was stopped before anybody came does not.
    fn takes_row(&self, plan: &Plan) -> bool {
        let Self { header, progress, .. } = self;
        let ended_early = match &plan.threshold {
            Some(task) => {
                let tracks = task.tracks(&plan.conditions, header, progress);
                (progress.finished || progress.rounds().ended)
                    && tracks.iter().any(|track| track.next.is_some())
            }
            None => progress.ended_early(header.rounds()),
        };
        let abandoned = || self.progress.participants.is_empty() && !self.is_running();
        !(header.pilot || header.simulated || ended_early || abandoned())
    }
}

/// A station's rows in its order, each with the number of the share that it is in, from 0 for the station's own.
fn shares_of_station(plan: &Plan, place: u32, stations: u32) -> Vec<(usize, Option<u32>)> {
    let rows = plan.rows_of_station(place, stations);
    let with_share = |(index, &row): (usize, &u32)| (index * stations as usize / rows.len(), Some(row));
    rows.iter().enumerate().map(with_share).collect()
}

/// For a new session, the least-used group, and its least-used row. A station is dealt rows, and never groups, which must not go with a
/// place. Ties go to each group in turn, starting elsewhere at each station. Pilots take no row, and go through the groups
/// by themselves.
pub fn next_assignment(sessions: &[Listing], plan: &Plan, station: (u32, u32), pilot: bool) -> Assignment {
    let (fingerprint, groups, place) =
        (plan.fingerprint(), plan.arrangement.group_count(), station.0.saturating_sub(1));
    let dealt = match plan.order == Order::Latin && !pilot {
        true => shares_of_station(plan, place, station.1.max(1)),
        false => vec![(0, None)],
    };
    let counts = |session: &&Listing| if pilot { session.header.pilot } else { session.takes_row(plan) };
    let comparable = sessions.iter().filter(|session| session.fingerprint == fingerprint).filter(counts);
    // By id, so that a copy of a session does not count again.
    let headers: BTreeMap<&str, &Header> = comparable.map(|each| (&*each.header.id, &each.header)).collect();
    let taken = headers.into_values().filter(|header| dealt.iter().any(|(_, row)| *row == header.row)).map(
        |header| Assignment {
            group: plan.arrangement.group_of(&header.schedule, plan.conditions.len()),
            row: header.row,
        },
    );
    let taken: Vec<Assignment> = taken.collect();
    let first = place as usize + taken.len() / groups;
    let offers = (first..first + groups).flat_map(|turn| {
        dealt.iter().map(move |&(share, row)| (share, Assignment { group: turn % groups, row }))
    });
    let uses = |(share, offer): &(usize, Assignment)| {
        let count = |same: fn(&Assignment, &Assignment) -> bool| {
            taken.iter().filter(|used| same(used, offer)).count()
        };
        (count(|a, b| a.group == b.group), count(|a, b| a == b), *share, count(|a, b| a.row == b.row))
    };
    offers.min_by_key(uses).unwrap_or_default().1
}

/// One session of a study, not yet opened, so that a study of any size takes little memory.
#[derive(Clone, Debug)]
pub struct Gathered {
    /// Its name in tables: its own, with the start of its id added if another session has the same.
    pub label: String,
    /// What was fixed when it began.
    pub header: Header,
    /// Its plan's.
    pub fingerprint: u64,
    /// Its fullest copy.
    pub path: PathBuf,
    entries: u32,
    withdrawn: BTreeSet<u32>,
    /// The people who gave an id, each with their place in the order of joining.
    named: Vec<(u32, String)>,
}

impl Gathered {
    fn of(reader: Reader) -> Self {
        let Reader { header, entries, design, participants, path, .. } = reader;
        let people = participants
            .into_iter()
            .filter(|each| each.person.named && each.person.kind == PlayerKind::Human);
        let named = people.map(|each| (each.number, each.person.id)).collect();
        let (label, fingerprint) = (header.name.clone(), design.fingerprint());
        Self { label, header, fingerprint, path, entries, withdrawn: BTreeSet::new(), named }
    }

    /// The ids that its people gave.
    pub fn ids(&self) -> impl Iterator<Item = &str> {
        self.named.iter().map(|(_, id)| id.as_str())
    }

    /// Whether nothing at all has happened in it.
    pub fn is_empty(&self) -> bool {
        self.entries == 0
    }

    /// Opens it, without the participants that any copy or folder knows to have withdrawn.
    pub fn open(&self) -> Result<Reader, Error> {
        let mut reader = Reader::open_as_stored(&self.path)?;
        reader.hide(&self.withdrawn);
        Ok(reader)
    }
}

/// The sessions in these folders or files, by label. One that appears twice counts once, as its fuller copy. Any file
/// that is damaged or of a newer format makes this fail, as do copies that have diverged, and all of them are named.
pub fn gather(places: &[PathBuf]) -> Result<Vec<Gathered>, Error> {
    let files = files_at(places)?;
    let mut withdrawn = BTreeMap::<String, BTreeSet<u32>>::new();
    for folder in files.iter().filter_map(|path| path.parent()).collect::<BTreeSet<_>>() {
        for (id, numbers) in withdrawn::listed(folder)? {
            withdrawn.entry(id).or_default().extend(numbers);
        }
    }
    let (mut copies, mut faults) = (BTreeMap::<String, Vec<Gathered>>::new(), Vec::new());
    for path in files {
        match Reader::open_as_stored(&path) {
            Ok(reader) => {
                let gone = reader.participants.iter().filter(|each| each.withdrawn).map(|each| each.number);
                withdrawn.entry(reader.header.id.clone()).or_default().extend(gone);
                copies.entry(reader.header.id.clone()).or_default().push(Gathered::of(reader));
            }
            Err(fault) => faults.push(fault),
        }
    }
    let mut sessions = Vec::new();
    for (id, mut copies) in copies {
        copies.iter_mut().for_each(|copy| copy.withdrawn = withdrawn[&id].clone());
        match fullest(copies) {
            Ok(session) => sessions.push(session),
            Err(fault) => faults.push(fault),
        }
    }
    if faults.len() > 1 {
        return Err(Error::Refused(faults.iter().map(Error::to_string).collect::<Vec<_>>().join("\n")));
    }
    faults.pop().map_or(Ok(()), Err)?;
    label_namesakes(&mut sessions);
    Ok(sessions)
}

/// The one of a session's copies that holds all that the others do.
fn fullest(mut copies: Vec<Gathered>) -> Result<Gathered, Error> {
    copies.sort_by_key(|copy| std::cmp::Reverse(copy.entries));
    let fullest = copies.remove(0);
    for other in copies {
        if let Some(what) = divergence(&fullest.open()?, &other.open()?) {
            return Err(Error::Refused(format!(
                "{} and {} are copies of the session {} that went on separately, and have different {what}. Export \
                 each by itself to compare them, and move the one that is not to count out of the folder",
                fullest.path.display(),
                other.path.display(),
                fullest.header.name
            )));
        }
    }
    Ok(fullest)
}

/// Sorts sessions by label, with as much of their ids added as tells those of one name apart.
fn label_namesakes(sessions: &mut [Gathered]) {
    for id_chars in [6, usize::MAX] {
        sessions.sort_by(|a, b| a.label.cmp(&b.label));
        for namesakes in sessions.chunk_by_mut(|a, b| a.label == b.label).filter(|same| same.len() > 1) {
            for Gathered { label, header, .. } in namesakes {
                *label = format!("{}~{}", header.name, header.id.chars().take(id_chars).collect::<String>());
            }
        }
    }
}

/// Each id that was given more than once among these sessions, in any case of its letters, with where.
pub fn repeated_ids(sessions: &[Gathered]) -> Vec<String> {
    let mut uses = BTreeMap::<String, Vec<String>>::new();
    for session in sessions.iter().filter(|session| !session.header.pilot) {
        for (_, id) in session.named.iter().filter(|(number, _)| !session.withdrawn.contains(number)) {
            uses.entry(snapback_study::entries::comparable_id(id))
                .or_default()
                .push(format!("{id} in {}", session.label));
        }
    }
    uses.into_values().filter(|uses| uses.len() > 1).map(|uses| uses.join(", ")).collect()
}
