//! Prolific's export of a study's submissions. Only ids and statuses are read: the rest is about people.

use std::collections::BTreeMap;

use snapback_shared::document::Problem;
use snapback_study::entries::comparable_id;
use snapback_study::table::{Row, Table};

use super::{Exclusion, Exclusions, column, plain};

const COUNTING: [&str; 2] = ["APPROVED", "AWAITING REVIEW"];
/// The last two have not been submitted yet.
const NOT_COUNTING: [&str; 6] = ["RETURNED", "TIMED-OUT", "REJECTED", "SCREENED OUT", "ACTIVE", "RESERVED"];

pub(super) struct Columns {
    participant: usize,
    status: usize,
    /// One that the researcher has added.
    reason: Option<usize>,
}

fn is_among(statuses: &[&'static str], written: &str) -> Option<&'static str> {
    let spaced = |status: &str| status.replace(['-', '_'], " ");
    statuses.iter().copied().find(|status| spaced(status).eq_ignore_ascii_case(&spaced(written)))
}

impl Columns {
    /// The columns, if this row has their headings. Only a researcher's own list has sessions.
    pub(super) fn of(row: &Row) -> Option<Self> {
        if column(row, "session").is_some() {
            return None;
        }
        Some(Self {
            participant: column(row, "participant")?,
            status: column(row, "status")?,
            reason: column(row, "reason"),
        })
    }

    /// Why a row's participant is left out, if they are.
    fn reason(&self, row: &Row) -> Result<Option<String>, String> {
        let written = row.cell(self.status);
        let by_status = is_among(&NOT_COUNTING, written);
        if by_status.is_none() && is_among(&COUNTING, written).is_none() {
            return Err(format!(
                "the status `{written}` is unknown; write one that counts ({}) or one that does not ({})",
                COUNTING.join(", "),
                NOT_COUNTING.join(", ")
            ));
        }
        let own = self.reason.map(|column| row.cell(column)).filter(|reason| !["", "NA"].contains(reason));
        Ok(own.or(by_status).map(String::from))
    }

    pub(super) fn read(&self, table: &Table, file: String) -> Result<Exclusions, Problem> {
        if column(&table.headings, "round").is_some() {
            let cause = "Prolific's export leaves out whole participants; remove the column `round`";
            return Err(table.problem(&table.headings, cause));
        }
        let is_like_reason =
            |name: String| name != "reason" && (name.contains("reason") || name.contains("exclu"));
        if let Some(written) = table.headings.cells().find(|written| is_like_reason(plain(written))) {
            let cause =
                format!("the column `{written}` is not read; to leave people out by it, call it `reason`");
            return Err(table.problem(&table.headings, cause));
        }
        if let Some(row) =
            table.title.iter().find(|row| is_among(&NOT_COUNTING, row.cell(self.status)).is_some())
        {
            return Err(table.problem(row, "this line is above the headings; move it below them"));
        }
        // In a row whose cells have slipped, another column's would be taken for the id or the status.
        table.check_widths()?;
        let mut list = Exclusions { file, ..Exclusions::default() };
        let mut seen = BTreeMap::new();
        for row in &table.rows {
            let id = row.cell(self.participant);
            if id.is_empty() {
                return Err(table.problem(row, "this row has no participant's id; mend or remove it"));
            }
            let reason = self.reason(row).map_err(|cause| table.problem(row, cause))?;
            let earlier = seen.insert(comparable_id(id), (row.line, reason.is_some()));
            if let Some((line, _)) = earlier.filter(|&(_, left_out)| left_out != reason.is_some()) {
                let cause =
                    format!("`{id}` is on line {line} too, and only one of the two counts; remove the other");
                return Err(table.problem(row, cause));
            }
            list.recruited.push((row.line, id.into()));
            if let Some(reason) = reason {
                let participant = Some(id.into());
                list.entries.push(Exclusion {
                    line: row.line,
                    session_id: None,
                    round: None,
                    attempt: None,
                    participant,
                    reason,
                });
            }
        }
        Ok(list)
    }
}
