//! The files of text that a plan names: pages, questionnaires and languages.

use std::collections::BTreeMap;
use std::path::Path;

use snapback_shared::document::{Node, Problem};
use snapback_shared::text;

use super::content::beside;

/// Those that built-in plans name.
const BUILT_IN: [(&str, &str); 1] =
    [("feel-of-control.toml", include_str!("../../plans/feel-of-control.toml"))];

/// Reads them, and keeps what it has read.
pub(super) struct Files<'a> {
    /// The plan's folder, unless it has no file.
    folder: Option<&'a Path>,
    /// By their names as written.
    pub read: BTreeMap<String, String>,
}

impl<'a> Files<'a> {
    pub(super) fn new(folder: Option<&'a Path>) -> Self {
        Self { folder, read: BTreeMap::new() }
    }

    /// The path and the text of the file that a value names.
    pub(super) fn text(&mut self, named: &Node) -> Result<(String, String), Problem> {
        let written = named.text()?.trim();
        let path = beside(self.folder.unwrap_or(Path::new("")), written);
        let text = match BUILT_IN.iter().find(|(name, _)| self.folder.is_none() && *name == written) {
            Some((_, text)) => text.to_string(),
            None => text::read(&path).map_err(|problem| named.problem(problem.to_string()))?,
        };
        self.read.insert(written.into(), text.clone());
        Ok((path.display().to_string(), text))
    }

    /// That file, as TOML.
    pub(super) fn document(&mut self, named: &Node) -> Result<Node, Problem> {
        let (path, text) = self.text(named)?;
        Node::parse(&path, &text)
    }
}
