//! The schemas of the tables in which settings and labels stand, which are made from the table of settings.

use serde_json::{Map, Value, json};
use snapback_shared::settings::{Domain, Group, NAME, SETTINGS, Setting, Settings, VISIT};

use super::parts::{Definitions, closed_table, described, listed, number, one_or_list, single_value};
use crate::plan::declaration::SettingsTable;
use crate::plan::scripts;

/// The pattern of `p1`, `p2` and so on.
const SEAT: &str = "[pP][1-9][0-9]*";
/// The pattern of the `NAME` in `label.NAME`.
const OWN_NAME: &str = "[a-z][a-z0-9_]*";
/// The prefixes under which a plan's author chooses the names, each with its help.
const OPEN_PREFIXES: [(&str, &str); 2] = [
    ("label", "A factor that the game ignores, such as a device or a placebo, as in label.device."),
    ("param", "A number, a flag or a text that a technique's script reads, as in param.gain."),
];
/// Words that some setting takes besides those that its domain lists.
const ALIASES: [&str; 4] = ["on", "true", "false", "fiber"];

/// How many values a key has.
#[derive(Clone, Copy)]
enum Values {
    One,
    List,
}

/// The keys of a table that is being put together.
#[derive(Default)]
struct Entries {
    named: Map<String, Value>,
    by_pattern: Map<String, Value>,
}

impl Entries {
    /// These settings, and every label and parameter.
    fn of(
        settings: impl Iterator<Item = &'static Setting>,
        values: Values,
        definitions: &mut Definitions,
    ) -> Self {
        let mut entries = Self::default();
        for setting in settings {
            entries.named.insert(setting.key.into(), values.of_setting(setting, definitions));
        }
        for (prefix, help) in OPEN_PREFIXES {
            let each = described(help, values.of(single_value()));
            let mut table = closed_table(Map::new());
            table["patternProperties"] = json!({ format!("^{OWN_NAME}$"): each });
            entries.named.insert(prefix.into(), described(help, table));
            entries.by_pattern.insert(format!(r"^{prefix}\.{OWN_NAME}$"), each);
        }
        entries
    }

    /// Adds `p1.latency_ms`, of which TOML makes a table `p1`, and `"p1.latency_ms"`, which is one key.
    fn add_seats(&mut self, values: Values, definitions: &mut Definitions) {
        let own = SETTINGS.iter().filter(|setting| setting.group != Group::Round);
        let seat = Self::of(own.clone(), values, definitions);
        for setting in own {
            self.by_pattern.insert(format!(r"^{SEAT}\.{}$", setting.key), seat.named[setting.key].clone());
        }
        for (pattern, each) in &seat.by_pattern {
            self.by_pattern.insert(format!(r"^{SEAT}\.{}", pattern.trim_start_matches('^')), each.clone());
        }
        let help = "One seat's own settings, which beat those for all seats, as in p1.latency_ms.";
        let seat = definitions.add(&values.name("seat"), described(help, seat.into_table()));
        // An editor offers only keys that have a name, and most plans have two seats.
        for usual in ["p1", "p2"] {
            self.named.insert(usual.into(), seat.clone());
        }
        self.by_pattern.insert(format!("^{SEAT}$"), seat);
    }

    fn into_table(self) -> Value {
        let mut table = closed_table(self.named);
        table["patternProperties"] = json!(self.by_pattern);
        table
    }
}

impl Values {
    fn of(self, one: Value) -> Value {
        match self {
            Self::One => one,
            Self::List => one_or_list(one),
        }
    }

    /// The name of a definition.
    fn name(self, stem: &str) -> String {
        match self {
            Self::One => format!("one.{stem}"),
            Self::List => format!("list.{stem}"),
        }
    }

    fn of_setting(self, setting: &Setting, definitions: &mut Definitions) -> Value {
        let usual = (setting.get)(&Settings::default());
        let help = format!("{} It takes {}. The default is {usual}.", setting.help, setting.accepted());
        let one = definitions.add(&Self::One.name(setting.key), described(&help, value(setting, &usual)));
        match self {
            Self::One => one,
            Self::List => definitions.add(&self.name(setting.key), described(&help, one_or_list(one))),
        }
    }
}

/// One value of a setting whose default is `usual`.
fn value(setting: &Setting, usual: &str) -> Value {
    let takes = |text: &str| Settings::default().set(setting.key, text).is_ok();
    let mut schema = match (setting.domain)() {
        Domain::Name => single_value(),
        Domain::Words(words) if words == ["false", "true"] => json!({ "type": "boolean" }),
        Domain::Words(mut words) => {
            let aliases: Vec<&str> =
                ALIASES.into_iter().filter(|it| takes(it) && !words.contains(it)).collect();
            words.extend(aliases);
            json!({ "enum": listed(&words) })
        }
        Domain::Number(range) => {
            let kind = if setting.takes_fractions() { "number" } else { "integer" };
            let numbers =
                |least| json!({ "type": kind, "minimum": number(least), "maximum": number(*range.end()) });
            match setting.traits.least_limit {
                Some(least) if least > 1 => json!({ "anyOf": [{ "const": 0 }, numbers(least.into())] }),
                _ if usual.parse::<f64>().is_err() => {
                    json!({ "anyOf": [{ "const": usual }, numbers(*range.start())] })
                }
                _ => numbers(*range.start()),
            }
        }
    };
    schema["default"] = usual.parse().unwrap_or_else(|_| json!(usual));
    schema
}

pub(super) fn table(kind: SettingsTable, definitions: &mut Definitions) -> Value {
    match kind {
        SettingsTable::Defaults => with_seats(Values::One, definitions).into_table(),
        SettingsTable::Round => {
            let mut round = with_seats(Values::One, definitions);
            let help = "What figures and tables call this round; name all rounds or none.";
            round.named.insert(NAME.into(), described(help, single_value()));
            definitions.add_listed_table("round", round.into_table())
        }
        SettingsTable::Factors => with_seats(Values::List, definitions).into_table(),
        SettingsTable::When => {
            let mut when = Entries::of(SETTINGS.iter(), Values::List, definitions);
            let visits = one_or_list(json!({ "type": "integer", "minimum": 1 }));
            when.named.insert(NAME.into(), described("The names of rounds.", one_or_list(single_value())));
            when.named.insert(VISIT.into(), described("The numbers of visits, from 1.", visits));
            when.into_table()
        }
        SettingsTable::Step => {
            let mut step = super::properties(&scripts::OWN_KEYS, definitions);
            for setting in SETTINGS.iter().filter(|setting| setting.can_change_in_round()) {
                step.insert(setting.key.into(), Values::One.of_setting(setting, definitions));
            }
            definitions.add_listed_table("step", closed_table(step))
        }
    }
}

fn with_seats(values: Values, definitions: &mut Definitions) -> Entries {
    let mut entries = Entries::of(SETTINGS.iter(), values, definitions);
    entries.add_seats(values, definitions);
    entries
}

/// The key of a setting or a label, as a value.
pub(super) fn key() -> Value {
    let keys: Vec<&str> = SETTINGS.iter().map(|setting| setting.key).chain([NAME]).collect();
    let prefixes = OPEN_PREFIXES.map(|(prefix, _)| prefix).join("|");
    json!({ "anyOf": [{ "enum": keys }, { "type": "string", "pattern": format!(r"^({SEAT}|{prefixes})\.") }] })
}
