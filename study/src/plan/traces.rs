//! A plan's traces: their names, which never hold an absolute path, what it says of each, and how each is played.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use snapback_shared::document::{Node, Problem, Value, unknown};
use snapback_shared::net::trace::{LinkTrace, step_of};
use snapback_shared::settings::{FILE_SETTINGS, Settings};
use snapback_shared::time::Micros;

use super::content::beside;
use super::trace::Stated;
use super::{Plan, TraceFile};

/// A file that a plan or `--set` names.
struct Named {
    written: String,
    path: PathBuf,
    /// What its `[traces."FILE"]` says, if it has one.
    stated: Option<Stated>,
}

/// The trace files that were named, by the value of `trace` or `frame_trace`.
#[derive(Default)]
pub(super) struct NamedTraces(BTreeMap<String, Named>);

/// The last part of a path, if it is absolute. The rest can tell who and where a researcher is.
fn shortened(written: &str) -> Option<&str> {
    let path = written.trim();
    let absolute = Path::new(path).is_absolute() || path.starts_with(['/', '\\']);
    if absolute { path.rsplit(['/', '\\']).find(|part| !part.is_empty()) } else { None }
}

impl Named {
    /// Whether this is the file that a plan in `folder` means by `key`.
    fn is_called(&self, folder: &Path, key: &str) -> bool {
        let is_same_file =
            |real: PathBuf| beside(folder, key).canonicalize().is_ok_and(|other| other == real);
        [Some(&*self.written), shortened(&self.written)].contains(&Some(key))
            || self.path.canonicalize().is_ok_and(is_same_file)
    }
}

impl NamedTraces {
    /// Notes a file that a setting names, and returns the name by which it is known.
    pub(super) fn add(&mut self, folder: &Path, written: &str) -> String {
        if let Some((name, _)) = self.0.iter().find(|(_, file)| file.written == written) {
            return name.clone();
        }
        let wanted = shortened(written).unwrap_or(written);
        let mut names =
            (1..).map(|count| if count == 1 { wanted.into() } else { format!("{wanted} ({count})") });
        let name = names.find(|name| !self.0.contains_key(name) && !name.eq_ignore_ascii_case("none"));
        let name = name.unwrap_or_default();
        self.0.insert(
            name.clone(),
            Named { written: written.into(), path: beside(folder, written), stated: None },
        );
        name
    }

    /// Reads a plan's `[traces]`. Unless `--players` has dropped seats, and their files, each must have a use.
    pub(super) fn read_stated(
        &mut self,
        root: &Node,
        folder: &Path,
        seats_dropped: bool,
    ) -> Result<(), Problem> {
        for entry in root.optional("traces", Node::entries)?.unwrap_or_default() {
            let stated = Stated::read(entry)?;
            let mut used = false;
            for file in self.0.values_mut().filter(|file| file.is_called(folder, &entry.key)) {
                if file.stated.replace(stated.clone()).is_some() {
                    return Err(
                        entry.problem(format!("[traces] has two tables for {}; keep one", file.written))
                    );
                }
                used = true;
            }
            if !used && !seats_dropped {
                let which = unknown("trace", &entry.key, self.0.values().map(|file| &*file.written));
                return Err(entry.problem(format!(
                    "no round plays this file, so name it as a `trace` or remove its table: {which}"
                )));
            }
        }
        Ok(())
    }
}

/// The paths of traces, content and files of text in a plan.
pub fn paths_in(root: &Node) -> Vec<&str> {
    let mut found = Vec::new();
    find_paths(root, false, &mut found);
    if let Some(Value::Table(described)) = root.get("traces").map(|table| &table.value) {
        found.extend(described.iter().map(|file| file.key.trim()));
    }
    found
}

fn find_paths<'a>(node: &'a Node, is_path: bool, found: &mut Vec<&'a str>) {
    let key = node.key.rsplit('.').next().unwrap_or_default();
    let is_path = is_path || FILE_SETTINGS.contains(&key) || ["content", "file"].contains(&key);
    match &node.value {
        Value::Scalar(text) if is_path => found.push(text.trim()),
        Value::Scalar(_) => {}
        Value::List(nodes) | Value::Table(nodes) => {
            for node in nodes {
                find_paths(node, is_path, found);
            }
        }
    }
}

impl Plan {
    /// The trace that these settings name.
    pub fn trace(&self, settings: &Settings) -> Option<LinkTrace> {
        Some(self.traces.get(&settings.trace)?.trace.clone())
    }

    /// The times of each `frame_trace`, by name. They are kept as a plain trace.
    pub fn frame_traces(&self) -> BTreeMap<String, Vec<Micros>> {
        let names: BTreeSet<&String> =
            self.practice.iter().chain(&self.conditions).flatten().map(|seat| &seat.frame_trace).collect();
        names
            .into_iter()
            .filter_map(|name| Some((name.clone(), self.traces.get(name)?.frame_times()?.into())))
            .collect()
    }

    /// Every trace, by name.
    pub fn all_traces(&self) -> BTreeMap<String, LinkTrace> {
        self.traces.iter().map(|(name, file)| (name.clone(), file.trace.clone())).collect()
    }

    /// Adds a trace that comes from no file.
    pub fn add_trace(&mut self, name: &str, trace: LinkTrace) {
        self.traces.insert(name.into(), TraceFile::stored(name, trace));
    }

    /// Reads the traces that its rounds name from the working folder, for a plan that was not read from a text.
    pub fn load_traces(&mut self) -> Result<(), Problem> {
        let mut named = NamedTraces::default();
        let files =
            self.conditions.iter_mut().flatten().flat_map(|seat| [&mut seat.trace, &mut seat.frame_trace]);
        for file in files.filter(|file| *file != "none") {
            *file = named.add(Path::new(""), file);
        }
        self.take_traces(named, &BTreeMap::new())
    }

    /// Reads the files that its rounds use. A trace that a session has `stored` is played whatever its file holds.
    pub(super) fn take_traces(
        &mut self,
        named: NamedTraces,
        stored: &BTreeMap<String, LinkTrace>,
    ) -> Result<(), Problem> {
        for (name, Named { written, path, stated }) in named.0 {
            let all_seats = self.practice.iter().chain(&self.conditions).flatten();
            let seats: Vec<&Settings> = all_seats.clone().filter(|seat| seat.trace == name).collect();
            let stated = stated.unwrap_or_default();
            let read = match (seats.is_empty(), all_seats.clone().any(|seat| seat.frame_trace == name)) {
                (true, false) => continue,
                (true, true) => TraceFile::read_frames(&path, &written, &stated),
                (false, false) => TraceFile::read_as_stated(&path, &written, &stated, &seats),
                (false, true) => Err(Problem::in_file(
                    &written,
                    "is named as a `trace` and as a `frame_trace`; it can be only one",
                )),
            };
            let file = match (read, stored.get(&name)) {
                (Ok(file), Some(stored)) if file.trace == *stored => file,
                (_, Some(stored)) => {
                    self.notes.push(format!(
                        "{written} is not read as it was when the session began, so the session goes on with the \
                         trace that it stored; run `snapback check` on the plan before you begin another"
                    ));
                    TraceFile::stored(&written, stored.clone())
                }
                (read, None) => read?,
            };
            let mut checked = BTreeSet::new();
            for seat in seats {
                if checked.insert((step_of(seat), seat.countdown_s + seat.duration_s)) {
                    file.check_playable(seat)?;
                }
            }
            self.traces.insert(name, file);
        }
        Ok(())
    }

    /// How each trace was read, a line for each step that it is played at.
    pub fn trace_lines(&self) -> Vec<String> {
        let mut told = BTreeSet::new();
        let mut lines = Vec::new();
        for seat in self.practice.iter().chain(&self.conditions).flatten() {
            if let Some(file) =
                self.traces.get(&seat.frame_trace).filter(|_| told.insert((&seat.frame_trace, None)))
            {
                lines.push(format!("{}: {}.", seat.frame_trace, file.describe_frames()));
            }
            let Some(file) = self.traces.get(&seat.trace) else { continue };
            let step = step_of(seat).filter(|_| !file.trace.has_times());
            if told.insert((&seat.trace, step)) {
                lines.push(format!("{}: {}.", seat.trace, file.describe(seat)));
            }
        }
        lines
    }

    /// Its text as a record keeps it, with each absolute path cut down to its last part.
    pub fn text_to_store(&self) -> String {
        let Ok(root) = Node::parse("", &self.text) else { return self.text.clone() };
        let mut paths = paths_in(&root);
        paths.retain(|path| shortened(path).is_some());
        paths.sort_by_key(|path| std::cmp::Reverse(path.len()));
        paths.into_iter().fold(self.text.clone(), |text, path| {
            let short = shortened(path).unwrap_or(path);
            text.replace(path, short).replace(&path.replace('\\', "\\\\"), short)
        })
    }
}
