//! A plan's traces: their names, which never hold an absolute path, and how each is played.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use snapback_shared::document::{Node, Problem, Value};
use snapback_shared::net::trace::{LinkTrace, step_of};
use snapback_shared::settings::Settings;

use super::content::beside;
use super::{Plan, TraceFile};

/// Trace files, by the value of the `trace` setting.
pub type TraceFiles = BTreeMap<String, TraceFile>;

/// The last part of a path, if it is absolute. The rest can tell who and where a researcher is.
fn shortened(written: &str) -> Option<&str> {
    let path = written.trim();
    let absolute = Path::new(path).is_absolute() || path.starts_with(['/', '\\']);
    absolute.then(|| path.rsplit(['/', '\\']).find(|part| !part.is_empty()))?
}

/// Reads the trace that a setting names, unless it has been, and returns the name by which it is known.
pub(super) fn load(files: &mut TraceFiles, folder: &Path, written: &str) -> Result<String, Problem> {
    if let Some((name, _)) = files.iter().find(|(_, file)| file.written == written) {
        return Ok(name.clone());
    }
    let file = TraceFile::read(&beside(folder, written), written)?;
    let wanted = shortened(written).unwrap_or(written);
    let names = (1..).map(|count| if count == 1 { wanted.into() } else { format!("{wanted} ({count})") });
    let name = names.into_iter().find(|name| !files.contains_key(name) && !name.eq_ignore_ascii_case("none"));
    let name = name.unwrap_or_default();
    files.insert(name.clone(), file);
    Ok(name)
}

/// The paths of traces, content and files of text in a plan.
pub(crate) fn paths_in(root: &Node) -> Vec<&str> {
    let mut found = Vec::new();
    find_paths(root, false, &mut found);
    if let Some(Value::Table(described)) = root.get("traces").map(|table| &table.value) {
        found.extend(described.iter().map(|file| file.key.trim()));
    }
    found
}

fn find_paths<'a>(node: &'a Node, is_path: bool, found: &mut Vec<&'a str>) {
    let is_path =
        is_path || ["trace", "content", "file"].contains(&node.key.rsplit('.').next().unwrap_or_default());
    match &node.value {
        Value::Scalar(text) if is_path => found.push(text.trim()),
        Value::Scalar(_) => {}
        Value::List(nodes) | Value::Table(nodes) => {
            nodes.iter().for_each(|node| find_paths(node, is_path, found))
        }
    }
}

impl Plan {
    /// The trace that these settings name.
    #[doc(hidden)]
    pub fn trace(&self, settings: &Settings) -> Option<LinkTrace> {
        self.trace_named(&settings.trace)
    }

    fn trace_named(&self, name: &str) -> Option<LinkTrace> {
        let plain = self.traces.get(name).cloned().map(LinkTrace::Plain);
        plain.or_else(|| Some(self.trace_files.get(name)?.trace.clone()))
    }

    /// Every trace, by name.
    pub(crate) fn all_traces(&self) -> BTreeMap<String, LinkTrace> {
        let names = self.traces.keys().chain(self.trace_files.keys());
        names.filter_map(|name| Some((name.clone(), self.trace_named(name)?))).collect()
    }

    /// Reads the traces that its rounds name from the working folder, for a plan that was not read from a text.
    #[doc(hidden)]
    pub fn load_traces(&mut self) -> Result<(), Problem> {
        let mut files = TraceFiles::new();
        for seat in self.conditions.iter_mut().flatten().filter(|seat| seat.trace != "none") {
            seat.trace = load(&mut files, Path::new(""), &seat.trace)?;
        }
        self.take_traces(files)
    }

    /// Keeps the files that its rounds use, unless one cannot be played.
    pub(super) fn take_traces(&mut self, mut files: TraceFiles) -> Result<(), Problem> {
        let mut checked = BTreeSet::new();
        for seat in self.practice.iter().chain(&self.conditions).flatten() {
            let use_of_it = (&seat.trace, step_of(seat), seat.countdown_s + seat.duration_s);
            let Some(file) = files.get(&seat.trace).filter(|_| checked.insert(use_of_it)) else { continue };
            if let Some(obstacle) = file.obstacle(seat) {
                return Err(Problem::in_file(&file.written, obstacle));
            }
        }
        files.retain(|name, _| checked.iter().any(|(used, ..)| *used == name));
        for (name, file) in &files {
            if let LinkTrace::Plain(delays) = &file.trace {
                self.traces.insert(name.clone(), delays.clone());
            }
        }
        self.trace_files = files;
        Ok(())
    }

    /// How each trace was read, a line for each step that it is played at.
    #[doc(hidden)]
    pub fn trace_lines(&self) -> Vec<String> {
        let mut told = BTreeSet::new();
        let line = |seat: &Settings| {
            let file = self.trace_files.get(&seat.trace)?;
            let step = step_of(seat).filter(|_| !file.trace.has_times());
            told.insert((seat.trace.clone(), step))
                .then(|| format!("{}: {}.", seat.trace, file.describe(seat)))
        };
        self.practice.iter().chain(&self.conditions).flatten().filter_map(line).collect()
    }

    /// Its text as a record keeps it, with each absolute path cut down to its last part.
    pub(crate) fn text_to_store(&self) -> String {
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
