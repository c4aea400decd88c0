//! Reads a plan from a file, a built-in name or text.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use snapback_shared::content::Source;
use snapback_shared::document::{self, Node, Problem, unknown};
use snapback_shared::net::trace::LinkTrace;
use snapback_shared::{settings, text};

use super::conditions::Rounds;
use super::declaration::{Key, Takes, has, names};
use super::files::Files;
use super::keys::{self, MAX_PLAYERS, MAX_ROWS, PLAYERS, REPEAT, TABLES, VALUES};
use super::{Order, Plan, content, scripts};

macro_rules! built_in {
    ($name:literal $(, $part:literal)*) => {
        ($name, concat!(
            include_str!(concat!("../../plans/", $name, ".toml"))
            $(, "\n", include_str!(concat!("../../plans/parts/", $part, ".toml")))*
        ))
    };
}

/// The built-in plans' names and texts. Those for people share their consent text and questions.
pub const BUILT_IN: &[(&str, &str)] = &[
    built_in!("classic", "pages", "background", "ratings"),
    built_in!("balanced", "pages", "background", "ratings"),
    built_in!("snap-backs", "pages", "background", "ratings"),
    built_in!("threshold", "pages", "background", "ratings"),
    built_in!("partner-lag", "pages", "background", "ratings", "partner"),
    built_in!("techniques", "pages", "background", "ratings"),
    built_in!("one-lagged"),
    built_in!("crowd"),
    built_in!("crowd-blind", "pages", "background"),
    built_in!("clips", "pages", "background"),
    built_in!("ranges", "pages", "background"),
    built_in!("demo"),
    built_in!("protocol", "pages"),
    built_in!("staircase", "pages", "background"),
    built_in!("aiming", "pages", "background"),
    built_in!("surges", "pages", "background", "ratings"),
    built_in!("netcodes", "pages", "background", "ratings"),
    built_in!("duel", "pages", "background"),
    built_in!("frame-times", "pages", "background"),
];

/// The plan that `init` writes.
pub const STARTER: &str = built_in!("starter", "pages", "background", "ratings").1;

pub(super) const ANALYSIS_KEYS: [Key; 1] = [Key::new(
    "primary",
    Takes::List(&Takes::Text),
    "The measures that the study is mainly about, as the report names them, such as deaths_per_min.",
)];

/// What the command line changes in a plan.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// `--players`.
    pub players: Option<usize>,
    /// `--seed`.
    pub seed: Option<u64>,
    /// Each `--set`, as key and value. It holds in every round, and beats a seat's own value.
    pub set: Vec<(String, String)>,
    /// The traces of a session that is resumed, by name. It goes on with them, however their files are read.
    pub stored_traces: BTreeMap<String, LinkTrace>,
    /// Its plan's name and text. If that is the built-in plan, it goes on with the text, whatever a later release has made of it.
    pub stored_text: Option<(String, String)>,
}

/// Catches keys on the wrong side of a table's heading, for which the nearest name would mislead.
fn check_keys(root: &Node) -> Result<(), Problem> {
    for entry in root.entries()? {
        if entry.key == "label" {
            return Err(entry.complaint(
                "belongs under [defaults], [factors], [between] or [[round]], as in label.device",
            ));
        } else if settings::find(&entry.key).is_ok() && entry.key != "script" {
            return Err(entry.complaint("is a setting; put it under [defaults], [factors] or [[round]]"));
        }
        let mut inner = entry.items().iter().flat_map(|table| table.entries().unwrap_or_default());
        let stray = inner.find(|inner| has(&VALUES, &inner.key) && inner.key != "name");
        if let Some(stray) = stray
            && has(&TABLES, &entry.key)
            && (entry.key != "words" || stray.entries().is_err())
        {
            return Err(stray.complaint("belongs at the top of the plan, above the first [table]"));
        }
    }
    root.only(&names(&keys::all())).map(drop)
}

fn seed(text: &str) -> Result<u64, String> {
    // Past 2^53, a number written with a point is no longer exact.
    text.trim().parse().or_else(|_| document::whole(text, 0..=1 << 53).map(|seed| seed as u64))
}

fn name(text: &str) -> Result<String, String> {
    let fit = (1..=80).contains(&text.trim().chars().count()) && !text.contains(char::is_control);
    if fit { Ok(text.trim().into()) } else { Err("must be one line of 1 to 80 characters".into()) }
}

/// The names of the primary outcomes. Only the report knows whether there are such measures.
fn primary(analysis: &Node) -> Result<Vec<String>, Problem> {
    analysis.only(&names(&ANALYSIS_KEYS))?;
    let mut names: Vec<String> = Vec::new();
    for item in analysis.items_of("primary") {
        let name = item.text()?.trim().to_string();
        if names.contains(&name) {
            return Err(item.complaint(format!("names {name} twice")));
        }
        names.push(name);
    }
    Ok(names)
}

impl Plan {
    /// Reads the file `plan` or, if there is no such file, the built-in plan of that name.
    pub fn load(plan: &str, builtin: Vec<Source>, overrides: &Overrides) -> Result<Self, Problem> {
        let plan = Self::load_to_resume(plan, builtin, overrides)?;
        match plan.flaw {
            Some(flaw) => Err(flaw),
            None => Ok(plan),
        }
    }

    /// The same, even if it has a [flaw](Plan::flaw).
    pub fn load_to_resume(plan: &str, builtin: Vec<Source>, overrides: &Overrides) -> Result<Self, Problem> {
        let path = Path::new(plan);
        let named = BUILT_IN.iter().find(|(name, _)| name.eq_ignore_ascii_case(plan));
        match named.filter(|_| !path.is_file()) {
            Some((name, text)) => {
                let stored = overrides.stored_text.as_ref().filter(|(stored, _)| stored == name);
                Self::parse(name, stored.map_or(text, |(_, text)| text), None, builtin, overrides)
            }
            None if path.is_dir() => {
                let example = path.join("plan.toml");
                Err(Problem::in_file(
                    plan,
                    format!("is a folder; name a plan, such as {}", example.display()),
                ))
            }
            None if !path.exists() && !plan.contains(['.', '/', '\\']) => {
                let cause = unknown("built-in plan", plan, BUILT_IN.iter().map(|&(name, _)| name));
                Err(Problem::in_file(plan, format!("no such file, and an {cause}")))
            }
            None => Self::parse(plan, &text::read(path)?, path.parent(), builtin, overrides),
        }
    }

    /// Reads a plan's text. `file` names it in messages. Its content folder, traces and texts are looked for in
    /// `folder`, or else in the working folder.
    pub fn parse(
        file: &str,
        text: &str,
        folder: Option<&Path>,
        builtin: Vec<Source>,
        overrides: &Overrides,
    ) -> Result<Self, Problem> {
        let root = Node::parse(file, text)?;
        if root.entries()?.is_empty() {
            return Err(Problem::in_file(
                file,
                "is empty; `snapback init FOLDER` writes a plan to start from",
            ));
        }
        check_keys(&root)?;
        let files = Files::new(folder);
        let folder = folder.unwrap_or(Path::new(""));
        let written_players = PLAYERS.whole_in(&root)? as usize;
        let players = overrides.players.unwrap_or(written_players);
        if !(1..=MAX_PLAYERS).contains(&players) {
            return Err(Problem::in_file(
                "--players",
                format!("must be from 1 to {MAX_PLAYERS}, not {players}"),
            ));
        }
        let orders = Order::named();
        let order = root.optional("order", |node| node.read(|text| document::choice(text, &orders)))?;
        let repeat = REPEAT.whole_in(&root)? as u32;
        let written_seed = root.optional("seed", |node| node.read(seed))?;
        let stem = || Path::new(file).file_stem().unwrap_or_default().to_string_lossy().into_owned();

        let mut notes = Vec::new();
        let content = Arc::new(content::of_plan(root.get("content"), folder, builtin, &mut notes)?);
        let scripts = scripts::read(&root)?;
        let mut rounds = Rounds::new(&content, &scripts, folder, written_players, players, &mut notes);
        let usual_order = if root.get("threshold").is_some() { Order::Shuffle } else { Order::Fixed };
        let (practice, conditions, arrangement) = rounds.resolve(&root, repeat, &overrides.set)?;
        let mut traces = rounds.traces;
        traces.read_stated(&root, folder, players < written_players)?;
        let mut plan = Self {
            name: root.optional("name", |node| node.read(name))?.unwrap_or_else(stem),
            text: text.into(),
            players,
            order: order.unwrap_or(usual_order),
            repeat,
            seed: overrides.seed.or(written_seed).unwrap_or(1),
            practice,
            conditions,
            arrangement,
            scripts,
            notes,
            primary: root.optional("analysis", primary)?.unwrap_or_default(),
            ..Self::of_rounds("", Vec::new(), content)
        };
        plan.take_traces(traces, &overrides.stored_traces)?;
        plan.take_threshold(&root)?;
        plan.check_scripts(&root)?;
        plan.take_completion(&root)?;
        if plan.rows() > MAX_ROWS {
            let cause = format!(
                "makes blocks that would take {} sessions to balance; write order = \"shuffle\"",
                plan.rows()
            );
            return Err(root.need("block_by")?.complaint(cause));
        }
        let overridden = players != written_players || !overrides.set.is_empty();
        plan.take_flow(&root, files, overridden)?;
        plan.check_judgement(&root)?;
        let for_all = |key: &str| {
            root.get("defaults").is_some_and(|defaults| defaults.get(key).is_some())
                || overrides.set.iter().any(|(set, _)| set == key)
        };
        plan.notes.extend(plan.no_effect_notes(for_all));
        Ok(plan)
    }
}
