//! Bonuses, from a measure of the export's `rounds`.

use std::collections::{BTreeMap, BTreeSet};

use snapback_records::Error;
use snapback_shared::document::unknown;
use snapback_study::entries::comparable_id;

use super::{Pilots, Roster, csv_text};
use crate::export;
use crate::sample::Sampler;

/// What is paid for a measure.
#[derive(Clone, Debug)]
pub struct Bonus {
    /// Its column in the export's `rounds`.
    pub measure: String,
    /// For each unit of it.
    pub rate: f64,
}

impl Bonus {
    /// What one round earns.
    fn of(&self, round: &export::Row) -> Result<f64, Error> {
        let Some(cell) = round.get(&self.measure) else {
            return Err(Error::Refused(unknown("measure", &self.measure, round.keys().map(String::as_str))));
        };
        let value = match cell.as_str() {
            "" => 0.0,
            number => number.parse().map_err(|_| {
                Error::Refused(format!(
                    "`{}` is no number, but holds `{number}`; name a measure such as kills",
                    self.measure
                ))
            })?,
        };
        Ok(self.rate * value)
    }
}

impl Roster {
    /// Lines of `id,amount`, for each of those to approve who has earned anything in the rounds that count.
    pub fn bonuses(&self, bonuses: &[Bonus], pilots: Pilots) -> Result<String, Error> {
        let mut amounts = BTreeMap::<String, f64>::new();
        let owed: BTreeSet<(&str, &str)> = self
            .rows_by_approval(pilots)
            .0
            .into_iter()
            .filter_map(|row| row.session.as_deref().zip(row.participant.as_deref()))
            .collect();
        let mut measured = BTreeSet::new();
        export::each_round(&self.sessions, Sampler::of_all(pilots == Pilots::Paid), &mut |round| {
            for bonus in bonuses {
                let earned = bonus.of(&round)?;
                if !round[&bonus.measure].is_empty() {
                    measured.insert(&bonus.measure);
                }
                if round["analysed"] == "true" && owed.contains(&(&round["session"], &round["participant"])) {
                    *amounts.entry(comparable_id(&round["participant"])).or_default() += earned;
                }
            }
            Ok(())
        })?;
        if let Some(bonus) = bonuses.iter().find(|bonus| !measured.contains(&bonus.measure)) {
            return Err(Error::Refused(format!(
                "no round of this study has a value of `{}`, so nobody would get a bonus",
                bonus.measure
            )));
        }
        let line = |id: &str| {
            let cents = (100.0 * amounts.get(&comparable_id(id))?).round();
            (cents > 0.0).then(|| [id.to_string(), format!("{:.2}", cents / 100.0)])
        };
        Ok(csv_text(self.approved(pilots).into_iter().filter_map(|(id, _)| line(id))))
    }
}
