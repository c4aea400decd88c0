//! The folder that an export goes to. Only files that an export wrote are ever removed.

use std::path::{Path, PathBuf};
use std::{fs, io};

use snapback_records::Error;
use snapback_records::publish::Staging;
use snapback_study::plan::plan_id;

use super::tables;

/// Tells an export of ours, which may be replaced, from somebody's own data set.
pub(super) const TECHNIQUE: &str = "Snapback";
pub(super) const DESCRIPTION: &str = "dataset_description.json";
const MATERIALS: &str = "materials";
const DATA: &str = "data";
/// Names the hidden folder in which an export is written.
const KIND: &str = "export";

pub(super) fn table_file(table: &str) -> String {
    format!("{DATA}/description-{table}_data.csv")
}

/// The file with a plan as resolved.
pub(super) fn design_file(plan_id: &str) -> String {
    format!("{MATERIALS}/{plan_id}.json")
}

/// The file with a plan as written, by its text's digest.
pub(super) fn plan_text_file(digest: u64) -> String {
    format!("{MATERIALS}/plan-text-{digest:016x}.toml")
}

/// What a folder holds, as paths from it, with `data` and `materials` opened. Hidden files are left out, but for
/// those in these two, where an editor may have left a copy of a table.
fn contents(folder: &Path) -> io::Result<Vec<String>> {
    let mut found = Vec::new();
    for entry in folder.read_dir()? {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if [DATA, MATERIALS].contains(&name.as_str()) && folder.join(&name).is_dir() {
            for inner in folder.join(&name).read_dir()? {
                found.push(format!("{name}/{}", inner?.file_name().to_string_lossy()));
            }
        } else {
            found.push(name);
        }
    }
    found.retain(|path| !path.starts_with('.') && !path.ends_with("/.DS_Store"));
    // The description comes last: it is what shows that the others are an export's.
    found.sort_by_key(|path| path == DESCRIPTION);
    Ok(found)
}

/// Whether an export can write a file of this name.
fn exported(path: &str) -> bool {
    let digest = path.rsplit(['-', '.']).nth(1).and_then(|digits| u64::from_str_radix(digits, 16).ok());
    path == DESCRIPTION
        || tables::names().into_iter().any(|table| path == table_file(table))
        || digest.is_some_and(|it| path == design_file(&plan_id(it)) || path == plan_text_file(it))
}

/// The files of the export in `folder`, whole or cut short, if there is one.
pub fn files_of_export(folder: &Path) -> Vec<PathBuf> {
    let mut files = Staging::leftovers(folder, KIND);
    if holds_an_export(folder) {
        let own = contents(folder).unwrap_or_default().into_iter().filter(|path| exported(path));
        files.extend(own.map(|path| folder.join(path)));
    }
    files
}

fn holds_an_export(folder: &Path) -> bool {
    let bytes = fs::read(folder.join(DESCRIPTION)).unwrap_or_default();
    serde_json::from_slice::<serde_json::Value>(&bytes)
        .is_ok_and(|json| json["measurementTechnique"] == TECHNIQUE)
}

/// Begins an export to `target`, unless that would harm or publish a file of somebody's own.
pub(super) fn begin(target: &Path, public: bool) -> Result<Staging, Error> {
    let staging = Staging::begin(target, KIND)?;
    let found = contents(target).map_err(|error| Error::unreadable(target, error))?;
    let (ours, others): (Vec<_>, Vec<_>) = found.into_iter().partition(|path| exported(path));
    let refuse = |path: &String, why: &str| {
        Err(Error::Refused(format!("{} {why}; choose a new folder for --to", target.join(path).display())))
    };
    if let Some(path) = ours.last().filter(|_| !holds_an_export(target)) {
        return refuse(path, "would be overwritten, and is not part of an earlier export");
    } else if let Some(path) = others.first().filter(|_| public) {
        return refuse(path, "would be deposited with the public export");
    }
    Ok(staging)
}

/// Removes the earlier export, and moves the new one in.
pub(super) fn commit(staging: Staging, target: &Path) -> Result<(), Error> {
    let found = contents(target).map_err(|error| Error::unreadable(target, error))?;
    let earlier: Vec<PathBuf> =
        found.iter().filter(|path| exported(path)).map(|path| target.join(path)).collect();
    staging.commit(&earlier, DESCRIPTION)
}
