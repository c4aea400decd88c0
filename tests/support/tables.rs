//! A study's export, as `snapback export` writes it and a CSV reader sees it.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

/// An export.
pub struct Tables(TempDir);

impl Tables {
    /// Exports a study's folder.
    pub fn of(study: &Path) -> Self {
        let folder = TempDir::new().unwrap();
        let mut export = Command::new(env!("CARGO_BIN_EXE_snapback"));
        let output =
            export.arg("export").arg(study).arg("--to").arg(folder.path().join("export")).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        Self(folder)
    }

    /// Each row of a table that passes every `column=value` of `filter`, as these columns' cells joined by `|`.
    pub fn select(&self, table: &str, columns: &str, filter: &str) -> Vec<String> {
        let path = self.0.path().join(format!("export/data/description-{table}_data.csv"));
        let rows = csv::Reader::from_path(path).unwrap().into_deserialize::<BTreeMap<String, String>>();
        let tests = || filter.split_whitespace().map(|test| test.split_once('=').unwrap());
        rows.map(Result::unwrap)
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
            let comment = super::script::comment(name);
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
