//! The tables of exports and reports, as a CSV reader sees them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

use super::process::snapback;
use super::script::comment;

/// A table's cells by their columns' names.
pub type Row = BTreeMap<String, String>;

pub fn read_rows(table: &Path) -> Vec<Row> {
    csv::Reader::from_path(table).unwrap().deserialize().map(Result::unwrap).collect()
}

pub fn read_column(table: &Path, column: &str) -> Vec<String> {
    read_rows(table).iter().map(|row| row[column].clone()).collect()
}

/// The file of a table in an export's folder.
pub fn export_file(export: &Path, table: &str) -> PathBuf {
    export.join(format!("data/description-{table}_data.csv"))
}

/// An export, as `snapback export` writes it.
pub struct Tables(TempDir);

impl Tables {
    /// Exports a study's folder.
    pub fn of(study: &Path) -> Self {
        let folder = TempDir::new().unwrap();
        let output =
            snapback("export").arg(study).arg("--to").arg(folder.path().join("export")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Self(folder)
    }

    /// Each row of a table that passes every `column=value` of `filter`, as these columns' cells joined by `|`.
    pub fn select(&self, table: &str, columns: &str, filter: &str) -> Vec<String> {
        let rows = read_rows(&export_file(&self.0.path().join("export"), table));
        let tests = || filter.split_whitespace().map(|test| test.split_once('=').unwrap());
        rows.iter()
            .filter(|row| tests().all(|(column, value)| row[column] == value))
            .map(|row| columns.split(' ').map(|column| row[column].as_str()).collect::<Vec<_>>().join("|"))
            .collect()
    }

    /// The recorded orders of the one session, which must be finished, without their times.
    pub fn actions(&self) -> Vec<String> {
        let without_time = |line: &str| line.split_once(' ').unwrap().1.to_owned();
        self.select("sessions", "actions", "finished=true")[0].lines().map(without_time).collect()
    }

    /// Checks that `plan.toml` was finished by these people, with each round and each answer there once.
    pub fn assert_whole(&self, names: [&str; 2]) {
        assert_eq!(self.select("sessions", "finished complete", ""), ["true|true"]);
        assert_eq!(self.select("participants", "parted", ""), ["finished"; 2]);
        for name in names {
            let theirs = format!("participant={name}");
            let comment = comment(name);
            assert_eq!(
                self.select(
                    "rounds",
                    "round latency_ms outcome q_comment",
                    &format!("{theirs} analysed=true")
                ),
                [format!("2|0|time_up|{comment}"), format!("3|100|time_up|{comment}")]
            );
            assert_eq!(
                self.select("answers", "question round", &theirs).join(" "),
                "age| genres| smooth|2 comment|2 smooth|3 comment|3 hand| wish| optional|"
            );
        }
    }
}
