//! The schema of `[words]`, which is made from the English lines.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};
use snapback_shared::language::Language;

use super::parts::{closed_table, described};

/// A table with the keys in `own`, and one for each line.
pub(super) fn table(mut own: Map<String, Value>) -> Value {
    let mut groups = BTreeMap::<&str, Map<String, Value>>::new();
    for (key, english) in Language::default().shipped().into_iter().flatten() {
        let (group, name) = key.split_once('.').expect("every line is in a table");
        let line = described(&format!("In English: {english}"), json!({ "type": "string" }));
        groups.entry(group).or_default().insert(name.into(), line);
    }
    let mut in_quotes = Map::new();
    for (group, lines) in groups {
        let names: Vec<&str> = lines.keys().map(String::as_str).collect();
        let line = described("A line that the game says.", json!({ "type": "string" }));
        in_quotes.insert(format!(r"^{group}\.({})$", names.join("|")), line);
        let help = format!("The lines that `snapback words` prints under [{group}].");
        own.insert(group.into(), described(&help, closed_table(lines)));
    }
    let mut table = closed_table(own);
    table["patternProperties"] = json!(in_quotes);
    table
}
