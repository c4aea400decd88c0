//! Holds the schema against the reader.

use std::path::Path;
use std::sync::LazyLock;

use serde_json::{Value, json};
use snapback_shared::content::{Content, Source};
use snapback_shared::document::Node;
use snapback_shared::keys::Bindings;

use super::schema;
use crate::plan::{BUILT_IN, Overrides, Plan, STARTER};

static SCHEMA: LazyLock<Value> = LazyLock::new(schema);

/// The built-in weapons and enemies and one level, with sprites of one pixel, since each plan reads its content anew.
static CONTENT: LazyLock<Vec<Source>> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let source = |path: &Path| Source {
        file: path.display().to_string(),
        text: std::fs::read_to_string(path).unwrap(),
    };
    let mut dots = String::from("[palette]\n[sprite]\n");
    for file in root.join("sprites").read_dir().unwrap() {
        let path = file.unwrap().path();
        if crate::plan::is_content_file(&path) {
            let sheet = Node::parse("sprites", &source(&path).text).unwrap();
            for sprite in sheet.get("sprite").iter().flat_map(|table| table.entries().unwrap()) {
                dots += &format!("{}.frames = ['.']\n", sprite.key);
            }
        }
    }
    let mut sources = vec![Source { file: "dots.toml".into(), text: dots }];
    sources.extend(
        ["weapons", "enemies", "scrapyard"].map(|name| source(&root.join(format!("levels/{name}.toml")))),
    );
    Content::read(sources.clone()).unwrap();
    sources
});

/// Each kind of table: the keys that lead to it, and a plan that ends within one.
const TABLES: [(&str, &str); 21] = [
    ("", ""),
    ("analysis", "[analysis]"),
    ("traces home", "[traces.home]"),
    ("keys", "[keys]"),
    ("screening", "[screening]"),
    ("completion", "[completion]"),
    ("script surge", "[[script.surge]]\nat_s = 1"),
    (
        "threshold",
        "players = 1\n[threshold]\nsetting = 'latency_ms'\ntask = 'yes-no'\nstart = 100\nsteps = 10",
    ),
    ("page", "[[page]]\nbefore = 'round'\ntext = 'Hello'"),
    ("page when", "[[page]]\nbefore = 'round'\ntext = 'Hello'\n[page.when]"),
    ("words", "[words]"),
    ("words consent", "[words.consent]"),
    ("defaults", "[defaults]"),
    ("defaults p2", "[defaults.p2]"),
    ("factors", "[factors]"),
    ("factors p2", "[factors.p2]"),
    ("round", "[[round]]"),
    ("consent", "[consent]"),
    ("closing", "[[closing]]\nid = 'a'\ntext = 'A?'\nkind = 'text'"),
    ("closing item", "[[closing]]\nkind = 'text'\n[[closing.item]]\nid = 'a'\ntext = 'A?'"),
    (
        "background eligible",
        "[[background]]\nid = 'a'\ntext = 'A?'\nkind = 'number'\nmin = 0\nmax = 9\n[background.eligible]",
    ),
];

/// The schema of one value: behind any reference, and within any list.
fn resolved(schema: &'static Value) -> &'static Value {
    if let Some(address) = schema["$ref"].as_str() {
        return resolved(SCHEMA.pointer(&address[1..]).expect(address));
    }
    if schema["type"] == "object" {
        return schema;
    }
    schema.get("items").or(schema.pointer("/anyOf/1/items")).map_or(schema, resolved)
}

/// The schema of `key` in a table, unless the table refuses it.
fn entry(table: &'static Value, key: &str) -> Option<&'static Value> {
    let any_name = Some(&table["additionalProperties"]).filter(|schema| schema.is_object());
    table["properties"].get(key).or(any_name).map(resolved)
}

fn schema_at(path: &str) -> &'static Value {
    path.split_whitespace().fold(&*SCHEMA, |table, key| entry(table, key).expect(path))
}

fn entries(path: &str) -> impl Iterator<Item = (&'static String, &'static Value)> {
    schema_at(path)["properties"].as_object().expect(path).iter().map(|(key, schema)| (key, resolved(schema)))
}

/// What the reader has against a plan whose last table has `key = value`, or nothing.
fn complaint(plan: &str, key: &str, value: &Value) -> String {
    let others: Vec<&str> = plan.lines().filter(|line| !line.starts_with(&format!("{key} ="))).collect();
    let text = format!("{}\n{key} = {value}", others.join("\n"));
    let read = Plan::parse("plan", &text, None, CONTENT.clone(), &Overrides::default());
    read.err().map(|problem| problem.cause).unwrap_or_default()
}

fn is_unknown(complaint: &str, key: &str) -> bool {
    let name = complaint.strip_prefix("unknown ").and_then(|rest| rest.split('`').nth(1));
    name.is_some_and(|name| name.rsplit('.').next() == Some(key))
}

#[test]
fn the_reader_knows_every_key_that_the_schema_offers() {
    for (path, plan) in TABLES {
        // The reader knows a prefix, such as `label`, only with a name after it.
        for (key, schema) in entries(path).filter(|(_, schema)| path.is_empty() || schema["type"] != "object")
        {
            let cause = complaint(plan, key, schema.get("default").unwrap_or(&json!(1)));
            let is_misplaced = cause.contains("cannot change within") || cause.contains("cannot follow");
            assert!(!is_unknown(&cause, key) && !is_misplaced, "{path} {key}: {cause}");
        }
    }
}

#[test]
fn a_misspelt_key_is_refused_by_both() {
    for (path, plan) in TABLES {
        let (key, _) = entries(path).next().unwrap();
        let misspelt = format!("{key}x");
        assert!(entry(schema_at(path), &misspelt).is_none(), "{path}");
        assert_eq!(schema_at(path)["additionalProperties"], false, "{path}");
        assert!(is_unknown(&complaint(plan, &misspelt, &json!(1)), &misspelt), "{path} {misspelt}");
    }
}

#[test]
fn a_range_ends_where_the_readers_does() {
    let has_fixed_ranges = |path: &str| ["", "traces home", "screening", "page", "defaults"].contains(&path);
    for (path, plan) in TABLES.into_iter().filter(|(path, _)| has_fixed_ranges(path)) {
        for (key, schema) in entries(path) {
            let Some((least, most)) = schema["minimum"].as_f64().zip(schema["maximum"].as_f64()) else {
                continue;
            };
            if key == "max_failed_checks" {
                // Without an attention check, it is refused before its value is read.
                continue;
            }
            let is_refused = |value: f64| complaint(plan, key, &json!(value)).contains("must be from");
            let refused = [least - 1.0, least, most, most + 1.0].map(is_refused);
            assert_eq!(refused, [true, false, false, true], "{path} {key}");
        }
    }
}

#[test]
fn the_reader_takes_every_word_that_the_schema_offers() {
    for (path, plan) in TABLES.into_iter().filter(|(path, _)| !path.starts_with("factors") && *path != "keys")
    {
        for (key, schema) in entries(path) {
            for word in schema["enum"].as_array().into_iter().flatten() {
                let cause = complaint(plan, key, word);
                assert!(
                    !cause.contains("unknown value") && !cause.contains("unknown setting"),
                    "{key}: {cause}"
                );
            }
        }
    }
}

#[test]
fn the_manuals_other_spellings_are_offered() {
    let takes = |path, value: Value| schema_at(path)["enum"].as_array().unwrap().contains(&value);
    assert!(takes("defaults prediction", json!(true)) && takes("factors prediction", json!("on")));
    assert!(takes("defaults network", json!("fiber")) && takes("keys reload", json!(5)));
    assert!(!takes("defaults netcode", json!("on")));
    assert_eq!(schema_at("defaults input_buffer_ms")["anyOf"][0]["const"], "auto");
}

#[test]
fn every_key_of_the_built_in_plans_is_in_the_schema() {
    fn check(node: &Node, schema: &'static Value) {
        for inner in node.items().iter().flat_map(|item| item.entries().unwrap_or_default()) {
            let is_by_pattern = node.key == "label" || inner.key.contains('.');
            if !is_by_pattern {
                check(
                    inner,
                    entry(schema, &inner.key).unwrap_or_else(|| panic!("{} {}", node.key, inner.key)),
                );
            }
        }
    }
    for (name, text) in BUILT_IN.iter().chain(&[("starter", STARTER)]) {
        check(&Node::parse(name, text).unwrap(), &SCHEMA);
    }
}

#[test]
fn every_action_has_a_key_in_the_schema() {
    let described = Bindings::default().describe();
    for action in described.split("; ").map(|part| part.split(':').next().unwrap().replace(' ', "_")) {
        assert!(entry(schema_at("keys"), &action).is_some(), "{action}");
    }
}

#[test]
fn every_key_has_a_description() {
    for (path, _) in TABLES {
        for (key, schema) in schema_at(path)["properties"].as_object().unwrap() {
            let shown =
                schema["$ref"].as_str().map_or(schema, |address| SCHEMA.pointer(&address[1..]).unwrap());
            assert!(shown["description"].as_str().is_some_and(|text| text.len() > 10), "{path} {key}");
        }
    }
}
