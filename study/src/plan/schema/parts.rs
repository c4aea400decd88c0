//! The pieces of JSON Schema that a plan's schema is put together from.

use serde_json::{Map, Value, json};

/// Schemas that are written once, and referred to from several places.
#[derive(Default)]
pub(super) struct Definitions(Map<String, Value>);

impl Definitions {
    /// Returns a reference to `schema`, which is kept under `name` unless it is there already under any.
    pub(super) fn add(&mut self, name: &str, schema: Value) -> Value {
        let known = self.0.iter().find(|(_, known)| **known == schema);
        let name = known.map_or(name, |(name, _)| name).to_string();
        let kept = self.0.entry(&name).or_insert_with(|| schema.clone());
        assert!(*kept == schema, "two definitions are called `{name}`");
        reference(&name)
    }

    /// The same for a table that is written as `[[name]]`.
    pub(super) fn add_listed_table(&mut self, name: &str, mut table: Value) -> Value {
        // Taplo looks for such a table's keys one list too deep, and without this neither completes nor explains
        // them. It allows nothing more, since a table has no items.
        table["items"] = reference(name);
        self.add(name, table)
    }

    pub(super) fn into_json(self) -> Value {
        Value::Object(self.0)
    }
}

fn reference(name: &str) -> Value {
    json!({ "$ref": format!("#/definitions/{name}") })
}

/// `schema`, with `help` in front of any description that it has.
pub(super) fn described(help: &str, mut schema: Value) -> Value {
    debug_assert!(schema.get("$ref").is_none(), "draft 7 ignores what stands beside a reference");
    let rest = schema["description"].as_str().unwrap_or_default();
    schema["description"] = json!(format!("{help} {rest}").trim());
    schema
}

/// A table with no other keys than these.
pub(super) fn closed_table(properties: Map<String, Value>) -> Value {
    json!({ "type": "object", "properties": properties, "additionalProperties": false })
}

/// The reader takes a number or a flag for text, as in `choices = [1, 2]`.
pub(super) fn single_value() -> Value {
    json!({ "type": ["string", "number", "boolean"] })
}

/// With `anyOf`, an editor would mark the whole list, and not say what is wrong in it.
pub(super) fn one_or_list(item: Value) -> Value {
    json!({ "items": item, "if": { "type": "array" }, "else": item })
}

/// A number that has no point if it is whole.
pub(super) fn number(value: f64) -> Value {
    if value.fract() == 0.0 { json!(value as i64) } else { json!(value) }
}

/// The values that stand for these words. A flag or a digit needs no quotes.
pub(super) fn listed(words: &[&str]) -> Vec<Value> {
    let mut values = Vec::new();
    for word in words {
        values.push(json!(word));
        values.extend(word.parse::<Value>().ok());
    }
    values
}
