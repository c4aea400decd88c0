//! The folder that an export goes to. Files are written aside and then moved in, so old and new never mix, and
//! only files that an export wrote are ever removed.

use std::path::{Path, PathBuf};
use std::{fs, io};

use snapback_records::Error;
use snapback_records::lock::Lock;

use super::tables;

/// Tells an export of ours, which may be replaced, from somebody's own data set.
pub(super) const TECHNIQUE: &str = "Snapback";
pub(super) const DESCRIPTION: &str = "dataset_description.json";
const MATERIALS: &str = "materials";
const DATA: &str = "data";
/// The hidden folder in which an export is written.
const ASIDE: &str = ".export";

pub(super) fn table_file(table: &str) -> String {
    format!("{DATA}/description-{table}_data.csv")
}

pub(super) fn plan_id(fingerprint: u64) -> String {
    format!("plan-{fingerprint:016x}")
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
    let mut files = Vec::new();
    for place in [folder.join(ASIDE)].into_iter().chain(holds_an_export(folder).then(|| folder.into())) {
        let own = contents(&place).unwrap_or_default().into_iter().filter(|path| exported(path));
        files.extend(own.map(|path| place.join(path)));
    }
    files
}

fn holds_an_export(folder: &Path) -> bool {
    let bytes = fs::read(folder.join(DESCRIPTION)).unwrap_or_default();
    serde_json::from_slice::<serde_json::Value>(&bytes)
        .is_ok_and(|json| json["measurementTechnique"] == TECHNIQUE)
}

/// A hidden folder inside the target, which is removed when this is dropped.
pub(super) struct Staging {
    target: PathBuf,
    aside: PathBuf,
    /// Has a second export to the same folder wait its turn.
    _lock: Lock,
}

impl Staging {
    pub fn begin(target: &Path, public: bool) -> Result<Self, Error> {
        let failed = |error| Error::unwritable(target, error);
        fs::create_dir_all(target).map_err(failed)?;
        let lock = Lock::wait_for(&target.join(".export.lock")).map_err(failed)?;
        let (ours, others): (Vec<_>, Vec<_>) =
            contents(target).map_err(failed)?.into_iter().partition(|path| exported(path));
        let refuse = |path: &String, why| {
            Err(Error::Refused(format!(
                "{} {why}; choose a new folder for --to",
                target.join(path).display()
            )))
        };
        if let Some(path) = ours.last().filter(|_| !holds_an_export(target)) {
            return refuse(path, "would be overwritten, and is not part of an earlier export");
        } else if let Some(path) = others.first().filter(|_| public) {
            return refuse(path, "would be deposited with the public export");
        }
        let staging = Self { target: target.into(), aside: target.join(ASIDE), _lock: lock };
        // An export that was killed leaves one behind.
        drop(fs::remove_dir_all(&staging.aside));
        [DATA, MATERIALS]
            .iter()
            .try_for_each(|folder| fs::create_dir_all(staging.path(folder)))
            .map_err(failed)?;
        Ok(staging)
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.aside.join(file)
    }

    /// Writes a file, unless it has been written.
    pub fn write(&self, file: &str, text: &str) -> Result<(), Error> {
        let path = self.path(file);
        if path.exists() {
            Ok(())
        } else {
            fs::write(&path, text).map_err(|error| Error::unwritable(&path, error))
        }
    }

    /// Removes the earlier export, and moves the new one in.
    pub fn commit(self) -> Result<(), Error> {
        let list = |folder| contents(folder).map_err(|error| Error::unreadable(folder, error));
        for old in list(&self.target)?.iter().filter(|path| exported(path)).map(|path| self.target.join(path))
        {
            fs::remove_file(&old).map_err(|error| Error::unwritable(&old, error))?;
        }
        for file in list(&self.aside)?.iter().rev() {
            let new = self.target.join(file);
            let moved = fs::create_dir_all(new.parent().unwrap_or(&new))
                .and_then(|()| fs::rename(self.path(file), &new));
            moved.map_err(|error| Error::unwritable(&new, error))?;
        }
        Ok(())
    }
}

impl Drop for Staging {
    fn drop(&mut self) {
        drop(fs::remove_dir_all(&self.aside));
    }
}
