//! A series' sessions are named by a prefix and a number, so the folder alone says how far it has come.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail};
use snapback_records::publish::Claim;
use snapback_records::{Listing, check_session_name};
use snapback_study::plan::Plan;

use super::Opening;

/// The names of a series' sessions.
pub(super) struct Names {
    pub prefix: String,
}

impl Names {
    /// Unless it is given, the prefix is the same for the same command, and differs for another plan, station or purpose.
    pub(super) fn of(plan: &Plan, opening: &Opening) -> Result<Self> {
        let usual = || {
            let pilot = if opening.pilot { "pilot-" } else { "" };
            let (station, stations) = opening.station;
            let station = if stations > 1 { format!("-s{station}") } else { String::new() };
            format!("{pilot}{:06x}{station}", plan.fingerprint() >> 40)
        };
        let names = Self { prefix: opening.name.clone().unwrap_or_else(usual) };
        check_session_name(&names.name(1))?;
        Ok(names)
    }

    pub(super) fn name(&self, number: usize) -> String {
        format!("{}-{number:03}", self.prefix)
    }

    /// A session's number, if it is of this series.
    pub(super) fn number_of(&self, session: &Listing) -> Option<usize> {
        let name = &session.header.name;
        let digits = name.strip_prefix(&self.prefix)?.strip_prefix('-')?;
        digits.parse::<u16>().ok().map(usize::from).filter(|&number| self.name(number) == *name)
    }

    /// The join code, which is in the series' link and so must last. A session forgets it when it finishes.
    pub(super) fn lasting_code(
        &self,
        folder: &Path,
        given: Option<&str>,
        own: &[&Listing],
        new: String,
    ) -> Result<String> {
        let file = folder.join(format!(".{}.code", self.prefix));
        let kept = fs::read_to_string(&file).unwrap_or_default();
        let stored = own.iter().rev().map(|listing| listing.header.code.as_str());
        let known = given.into_iter().chain([kept.trim()]).chain(stored).find(|code| !code.is_empty());
        let code = known.map_or(new, String::from);
        if code != kept.trim() {
            fs::create_dir_all(folder).with_context(|| format!("cannot write to {}", folder.display()))?;
            Claim::wait_for(&file)?.replace(code.as_bytes())?;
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
