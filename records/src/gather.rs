//! Merges a study's folders for analysis.

use std::collections::BTreeMap;
use std::path::PathBuf;

use snapback_study::entries::comparable_id;

use crate::copies::divergence;
use crate::visits::Visits;
use crate::{Error, Index, Listing, VisitRecord, file};

/// The sessions in these folders or files, by label. One that appears twice counts once, as its fuller copy. Any file
/// that is damaged or of a newer format makes this fail, as do copies that have diverged, and all of them are named.
pub fn gather(places: &[PathBuf]) -> Result<Vec<Listing>, Error> {
    let index = Index::of_places(places)?;
    let mut faults: Vec<Error> = index.faults().cloned().collect();
    let mut sessions = Vec::new();
    for copies in index.copies() {
        match check_copies(&copies) {
            Ok(()) => sessions.push(copies[0].clone()),
            Err(fault) => faults.push(fault),
        }
    }
    Error::of_all(faults)?;
    label_namesakes(&mut sessions);
    Ok(sessions)
}

/// The visits to these folders, each once and the earliest first.
pub fn gather_visits(places: &[PathBuf]) -> Result<Vec<VisitRecord>, Error> {
    let mut by_id = BTreeMap::new();
    for place in places {
        let visits = Visits::of_folder(place)?;
        Error::of_all(visits.faults().cloned().collect())?;
        by_id.extend(visits.all().into_iter().map(|record| (record.id.clone(), record.clone())));
    }
    Ok(by_id.into_values().collect())
}

/// Checks that each of a session's copies is whole, and that the first holds all that the others do.
fn check_copies(copies: &[&Listing]) -> Result<(), Error> {
    let damage = copies
        .iter()
        .filter_map(|copy| file::open(&copy.path).and_then(|db| file::check(&db, &copy.path)).err());
    Error::of_all(damage.collect())?;
    let fullest = copies[0];
    for other in &copies[1..] {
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
    Ok(())
}

/// Sorts sessions by label, with as much of their ids added as tells those of one name apart.
fn label_namesakes(sessions: &mut [Listing]) {
    for id_chars in [6, usize::MAX] {
        sessions.sort_by(|a, b| a.label.cmp(&b.label));
        for namesakes in sessions.chunk_by_mut(|a, b| a.label == b.label).filter(|same| same.len() > 1) {
            for Listing { label, header, .. } in namesakes {
                *label = format!("{}~{}", header.name, header.id.chars().take(id_chars).collect::<String>());
            }
        }
    }
}

/// Each id that was given more than once among these sessions, in any case of its letters, with where. Planned visits are no repeats.
pub fn repeated_ids(sessions: &[Listing]) -> Vec<String> {
    let mut uses = BTreeMap::<(String, usize), Vec<String>>::new();
    for session in sessions.iter().filter(|session| !session.header.pilot) {
        for id in session.ids() {
            uses.entry((comparable_id(id), session.assignment.visit))
                .or_default()
                .push(format!("{id} in {}", session.label));
        }
    }
    uses.into_values().filter(|uses| uses.len() > 1).map(|uses| uses.join(", ")).collect()
}
