//! The JSON Schema of a plan, with which an editor completes and explains one. It is made from the reader's own
//! declarations. It judges each key alone, so what depends on other keys or on files is left to the reader.

mod lines;
mod parts;
mod settings;
#[cfg(test)]
mod tests;

use serde_json::{Map, Value, json};

use super::declaration::{Key, SettingsTable, Takes, names};
use super::{keys, question, surveys};
use parts::{Definitions, closed_table, described, listed, number, one_or_list, single_value};

/// A description lists no more words than this. An editor still offers them all.
const MOST_WORDS_TOLD: usize = 8;

/// The schema of a plan's TOML, in draft 7 of JSON Schema.
pub fn schema() -> Value {
    let mut definitions = Definitions::default();
    let mut root = table(&keys::all(), &mut definitions);
    root["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    root["title"] = json!("A Snapback plan");
    root["description"] =
        json!("Says which rounds a study plays, and what its participants read and are asked.");
    root["definitions"] = definitions.into_json();
    root
}

fn properties(keys: &[Key], definitions: &mut Definitions) -> Map<String, Value> {
    let mut properties = Map::new();
    for key in keys {
        let mut property = described(key.help, value(key.name, &key.takes, definitions));
        // It is long, and every question and page has it.
        if matches!(key.takes, Takes::Settings(SettingsTable::When)) {
            property = definitions.add(key.name, property);
        }
        properties.insert(key.name.into(), property);
    }
    properties
}

fn needed(keys: &[Key]) -> Vec<&'static str> {
    keys.iter().filter(|key| key.is_needed).map(|key| key.name).collect()
}

fn table(keys: &[Key], definitions: &mut Definitions) -> Value {
    let mut table = closed_table(properties(keys, definitions));
    if keys.iter().any(|key| key.is_needed) {
        table["required"] = json!(needed(keys));
    }
    table
}

/// The schema of what the key `name` takes.
fn value(name: &str, takes: &Takes, definitions: &mut Definitions) -> Value {
    match takes {
        Takes::Text => single_value(),
        // With `maxLength`, the spaces that the reader trims would count.
        Takes::Wording(chars) => described(&format!("Up to {} characters.", chars.end()), single_value()),
        Takes::Identifier => {
            let mut name = described("Write it in small letters, digits and _.", single_value());
            name["pattern"] = json!("^[a-z0-9_]+$");
            name
        }
        Takes::Flag(usual) => with_default(json!({ "type": "boolean" }), json!(usual)),
        Takes::FlagWithoutDefault => json!({ "type": "boolean" }),
        Takes::Whole(range) => ranged("integer", (*range.start()).into(), (*range.end()).into()),
        Takes::WholeOr(range, usual) => {
            with_default(value(name, &Takes::Whole(range.clone()), definitions), json!(usual))
        }
        Takes::WholeFrom(least) => json!({ "type": "integer", "minimum": least }),
        Takes::Number(range) => ranged("number", *range.start(), *range.end()),
        Takes::Words(words) => one_of(&words()),
        Takes::List(Takes::Words(words)) => {
            // An editor offers the words for a lone value only through `anyOf`.
            let word = definitions.add(name, one_of(&words()));
            json!({ "anyOf": [word, { "type": "array", "items": word }] })
        }
        Takes::List(item) => {
            let item = value(name, item, definitions);
            let is_table = item["type"] == "object";
            one_or_list(if is_table { definitions.add_listed_table(name, item) } else { item })
        }
        Takes::Table(keys) => table(&keys(), definitions),
        Takes::TableOr(keys, other) => {
            let mut either = table(&keys(), definitions);
            either["type"] = json!(["string", "number", "boolean", "array", "object"]);
            either["if"] = json!({ "type": "object" });
            either["else"] = value(name, other, definitions);
            either
        }
        Takes::Named(each) => {
            json!({ "type": "object", "additionalProperties": value(name, each, definitions) })
        }
        Takes::Settings(kind) => settings::table(*kind, definitions),
        Takes::SettingKey => settings::key(),
        Takes::SurveyEntry => {
            let entry = survey_entry(definitions);
            definitions.add_listed_table("survey_entry", entry)
        }
        Takes::Item => item(definitions),
        Takes::Lines(keys) => lines::table(properties(&keys(), definitions)),
    }
}

fn ranged(kind: &str, least: f64, most: f64) -> Value {
    json!({
        "description": format!("From {least} to {most}."),
        "type": kind,
        "minimum": number(least),
        "maximum": number(most),
    })
}

fn with_default(mut schema: Value, usual: Value) -> Value {
    let before = schema["description"].as_str().unwrap_or_default();
    schema["description"] = json!(format!("{before} The default is {usual}.").trim());
    schema["default"] = usual;
    schema
}

fn one_of(words: &[&str]) -> Value {
    let choice = json!({ "enum": listed(words) });
    if words.len() > MOST_WORDS_TOLD {
        return choice;
    }
    let quoted: Vec<String> = words.iter().map(|word| format!("\"{word}\"")).collect();
    described(&format!("One of {}.", quoted.join(", ")), choice)
}

/// One table offers the keys of both a question and a questionnaire, since an editor cannot know which is being written.
fn survey_entry(definitions: &mut Definitions) -> Value {
    let of_question = question::keys();
    let of_questionnaire = surveys::questionnaire_keys();
    let mut entry = closed_table(properties(&[&of_question[..], &of_questionnaire].concat(), definitions));
    entry["if"] =
        json!({ "anyOf": [{ "required": [surveys::ITEM.name] }, { "required": [surveys::FILE.name] }] });
    entry["then"] = json!({ "propertyNames": { "enum": names(&of_questionnaire) } });
    entry["else"] =
        json!({ "propertyNames": { "enum": names(&of_question) }, "required": needed(&of_question) });
    entry
}

/// A question that can take its kind from its questionnaire.
fn item(definitions: &mut Definitions) -> Value {
    let mut keys = question::keys();
    for key in &mut keys {
        key.is_needed &= key.name != question::KIND.name;
    }
    table(&keys, definitions)
}
