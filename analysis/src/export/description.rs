//! `dataset_description.json`: the schema.org `Dataset` that Psych-DS asks for.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::column::{Column, Table};
use super::data_type::DataType;
use super::inventory::Inventory;
use super::target::TECHNIQUE;

/// What every public export leaves out.
pub(super) const PUBLIC: &str = "Ids and session names are new. Withheld are dates, notes, the consent text and the debrief, \
    completion codes, the plan's comments, the folders in its paths, and the choices of withheld questions.";

fn variables(tables: &[Table]) -> Vec<Value> {
    let mut named: Vec<(&Column, String, DataType)> = Vec::new();
    for column in tables.iter().flat_map(|table| &table.columns) {
        let Some((_, help, data_type)) = named.iter_mut().find(|(known, ..)| known.name == column.name)
        else {
            named.push((column, column.help.clone(), column.data_type));
            continue;
        };
        *data_type = data_type.widened(column.data_type);
        if !help.contains(&column.help) {
            *help += &format!(" In another table: {}", column.help);
        }
    }
    let variable = |(column, help, data_type): (&Column, String, DataType)| {
        let mut variable = json!({
            "@type": "PropertyValue",
            "name": column.name,
            "description": help,
            "additionalType": data_type.name(),
        });
        if !column.unit.is_empty() {
            variable["unitText"] = column.unit.into();
        }
        variable
    };
    named.into_iter().map(variable).collect()
}

pub(super) fn json(
    tables: &[Table],
    inventory: &Inventory,
    versions: &BTreeSet<String>,
    public: bool,
) -> Value {
    let list = |names: &BTreeSet<String>| names.iter().cloned().collect::<Vec<_>>().join(", ");
    let mut description = format!(
        "Play and ratings under emulated network conditions, recorded by Snapback {} and exported by Snapback {}.",
        list(versions),
        env!("CARGO_PKG_VERSION")
    );
    if inventory.has_bots {
        description +=
            " Rows whose player_kind is bot were played by a program, and are no evidence about people.";
    }
    if inventory.mock_answers {
        description += " Where mock_answers is true, every answer is made up, to rehearse the analysis.";
    }
    for table in tables {
        description += &format!(" The table {} has {}.", table.name, table.help);
    }
    description += " The folder materials holds each plan, as written and as resolved. A value that does not exist \
                    is an empty cell. Text that a spreadsheet would run as a formula has an apostrophe put before it.";
    if public {
        description += &format!(" {PUBLIC}");
        for (ground, questions) in inventory.withheld() {
            description += &format!(" Answers withheld {}: {questions}.", ground.words());
        }
        description += " A withheld answer has no row, and item_order does not count it.";
    }
    let mut dataset = json!({
        "@context": "https://schema.org/",
        "@type": "Dataset",
        "name": format!("Snapback study: {}", list(&inventory.plan_names)),
        "description": description,
        "measurementTechnique": TECHNIQUE,
        "variableMeasured": variables(tables),
    });
    let cautions = inventory.cautions();
    if !cautions.is_empty() {
        dataset["disambiguatingDescription"] = cautions.into();
    }
    dataset
}
