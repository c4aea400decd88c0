//! A series' sessions are named by a prefix and a number, so the folder alone says how far it has come.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use snapback_records::publish::Claim;
use snapback_records::{Error, Listing, check_session_name, session_path};
use snapback_study::plan::Plan;

use super::Opening;

/// The names of a series' sessions, which only one server gives at a time.
pub(super) struct Names {
    pub prefix: String,
    /// The highest number that this server has seen or given. That session's file may have been moved away since.
    latest: usize,
    code_file: PathBuf,
    claim: Claim,
}

fn name(prefix: &str, number: usize) -> String {
    format!("{prefix}-{number:03}")
}

impl Names {
    /// Unless it is given, the prefix is the same for the same command, and differs for another plan, station or purpose.
    pub(super) fn claim(folder: &Path, plan: &Plan, opening: &Opening) -> Result<Self> {
        let usual = || {
            let pilot = if opening.pilot { "pilot-" } else { "" };
            let (station, stations) = opening.station;
            let station = if stations > 1 { format!("-s{station}") } else { String::new() };
            format!("{pilot}{:06x}{station}", plan.fingerprint() >> 40)
        };
        let prefix = opening.name.clone().unwrap_or_else(usual);
        check_session_name(&name(&prefix, 1))?;
        fs::create_dir_all(folder).map_err(|error| Error::unwritable(folder, error))?;
        let code_file = folder.join(format!(".{prefix}.code"));
        let claim = match Claim::take(&code_file) {
            Err(Error::Held(_)) => bail!(
                "another server is running the series {prefix} in {}; stop it, or choose another name with --session",
                folder.display()
            ),
            taken => taken?,
        };
        Ok(Self { prefix, latest: 0, code_file, claim })
    }

    /// Fails if the folder is no longer the one that the series is in. A copy that is put in its place will do.
    pub(super) fn check_folder(&mut self, folder: &Path, code: &str) -> Result<()> {
        let has_code = fs::read_to_string(&self.code_file).is_ok_and(|kept| kept.trim() == code);
        if !has_code && self.claim.is_in_place() {
            self.claim.replace(code.as_bytes())?;
        } else if !has_code || !self.claim.renew() {
            bail!("the study's folder is no longer at {}; put it back there", folder.display());
        }
        Ok(())
    }

    /// Whether a file is named as one of this series' is.
    pub(super) fn is_own_file(&self, path: &Path) -> bool {
        path.file_stem().and_then(|stem| self.number_in(stem.to_str()?)).is_some()
    }

    /// Sees to it that no later session has the name of this one.
    pub(super) fn reserve(&mut self, session: &Listing) {
        self.latest = self.latest.max(self.number_of(session).unwrap_or(0));
    }

    /// The next name that no session or file has had.
    pub(super) fn next(&mut self, folder: &Path, sessions: &[&Listing]) -> String {
        for session in sessions {
            self.reserve(session);
        }
        loop {
            self.latest += 1;
            let next = name(&self.prefix, self.latest);
            if !session_path(folder, &next).is_ok_and(|path| path.exists()) {
                return next;
            }
        }
    }

    /// A session's number, if it is of this series.
    pub(super) fn number_of(&self, session: &Listing) -> Option<usize> {
        self.number_in(&session.header.name)
    }

    fn number_in(&self, own: &str) -> Option<usize> {
        let digits = own.strip_prefix(&self.prefix)?.strip_prefix('-')?;
        digits.parse::<u16>().ok().map(usize::from).filter(|&number| name(&self.prefix, number) == own)
    }

    /// The join code, which is in the series' link and so must last. A session forgets it when it finishes.
    pub(super) fn lasting_code(&self, given: Option<&str>, own: &[&Listing], new: String) -> Result<String> {
        let kept = fs::read_to_string(&self.code_file).unwrap_or_default();
        let stored = own.iter().rev().map(|listing| listing.header.code.as_str());
        let known = given.into_iter().chain([kept.trim()]).chain(stored).find(|code| !code.is_empty());
        let code = known.map_or(new, String::from);
        if code != kept.trim() {
            self.claim.replace(code.as_bytes())?;
        }
        Ok(code)
    }
}

/// Refuses to go on with a series whose sessions were of another kind.
pub(super) fn check_fit(own: &[&Listing], plan: &Plan, pilot: bool) -> Result<()> {
    let fingerprint = plan.fingerprint();
    if let Some(odd) = own.iter().find(|it| it.finished && it.fingerprint != fingerprint) {
        bail!("session {} had another plan; choose another name with --session", odd.header.name);
    } else if let Some(odd) = own.iter().find(|it| it.header.pilot != pilot) {
        let flag = if odd.header.pilot { "with" } else { "without" };
        bail!(
            "session {} began {flag} --pilot; do the same, or choose another name with --session",
            odd.header.name
        );
    }
    Ok(())
}
