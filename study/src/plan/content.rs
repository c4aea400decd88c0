//! A plan's own content: the files of a folder, on top of the built-in ones.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use snapback_shared::content::{Content, FileKind, MAX_CONTENT_BYTES, Source};
use snapback_shared::document::{Node, Problem};
use snapback_shared::{technique, text};

use super::looks_like_plan;

/// What the names of a plan's own files start with, among the content's sources.
pub const OWN_CONTENT: &str = "content/";
const MAX_DEPTH: usize = 4;
const MAX_FILES: usize = 2000;

/// The file that a plan in `folder` names. Either slash parts folders, so that plans move between systems.
pub(super) fn beside(folder: &Path, written: &str) -> PathBuf {
    folder.join(if cfg!(windows) { written.trim().into() } else { written.trim().replace('\\', "/") })
}

/// Whether a file's name is that of a content file. Hidden files are editors' and systems' own.
pub fn is_content_file(path: &Path) -> bool {
    let ends_in = |wanted: &str| path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case(wanted));
    !hidden(path) && (ends_in("toml") || ends_in(technique::ENDING))
}

fn hidden(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

/// Adds the files in and below `folder`.
fn walk(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<(), Problem> {
    let problem = |cause: String| Problem::in_file(&folder.display().to_string(), cause);
    let unreadable = |error| problem(format!("cannot be read: {error}"));
    for entry in folder.read_dir().map_err(unreadable)? {
        let path = entry.map_err(unreadable)?.path();
        if hidden(&path) {
            continue;
        } else if files.len() >= MAX_FILES || depth > MAX_DEPTH {
            let limits = format!("{MAX_FILES} files, {MAX_DEPTH} folders deep");
            return Err(problem(format!("takes the content folder past its limit of {limits}")));
        } else if path.is_dir() {
            walk(&path, depth + 1, files)?;
        } else {
            files.push(path);
        }
    }
    Ok(())
}

/// What a file defines, such as "weapon `awp`", each with its definition.
pub(super) fn definitions<'a>(source: &Source, root: &'a Node) -> Vec<(String, &'a Node)> {
    if FileKind::of(root) == Some(FileKind::Level) {
        return vec![(format!("level `{}`", source.stem()), root)];
    }
    let tables = ["weapon", "enemy", "sprite", "vfc", "strategy", "track"]
        .into_iter()
        .filter_map(|kind| root.get(kind));
    let named = |table: &'a Node| {
        let entries = table.entries().unwrap_or_default().iter();
        entries.map(|entry| (format!("{} `{}`", table.key, entry.key), entry))
    };
    tables.flat_map(named).collect()
}

/// The built-in content with `files` on top; plans among them are passed over. Messages name each file in full,
/// but the content knows it only from `base` on, since a whole path can hold a user's name.
pub fn read_content(builtin: Vec<Source>, base: &Path, files: &[PathBuf]) -> Result<Content, Problem> {
    let mut sources = builtin;
    let mut bytes = 0;
    let mut defined = BTreeMap::new();
    let mut in_full = BTreeMap::new();
    for path in files {
        let full = path.display().to_string();
        let short = path.strip_prefix(base).unwrap_or(path).to_string_lossy().replace('\\', "/");
        let source = Source { file: format!("{OWN_CONTENT}{short}"), text: text::read(path)? };
        bytes += source.text.len();
        if bytes > MAX_CONTENT_BYTES {
            return Err(Problem::in_file(
                &full,
                format!("takes the content past {} MB", MAX_CONTENT_BYTES >> 20),
            ));
        }
        let names = if source.is_technique() {
            vec![(format!("technique `{}`", source.stem()), None)]
        } else {
            let root = Node::parse(&full, &source.text)?;
            if FileKind::of(&root).is_none() && looks_like_plan(&root) {
                continue;
            }
            definitions(&source, &root).into_iter().map(|(name, node)| (name, Some(node.line))).collect()
        };
        for (name, line) in names {
            if let Some(other) = defined.insert(name.clone(), full.clone()) {
                let cause = format!("the {name} is also defined in {other}; keep one of them");
                return Err(Problem { line, ..Problem::in_file(&full, cause) });
            }
        }
        in_full.insert(source.file.clone(), full);
        // An unchanged copy of a built-in file, as `init` writes, need not be sent and stored twice.
        if !sources.iter().any(|known| known.stem() == source.stem() && known.text == source.text) {
            sources.push(source);
        }
    }
    let name_in_full = |file: &mut String| {
        if let Some(full) = in_full.get(file) {
            file.clone_from(full);
        }
    };
    let told_in_full = |mut problem: Problem| {
        name_in_full(&mut problem.file);
        problem
    };
    let mut content = Content::read(sources).map_err(told_in_full)?;
    for technique in content.techniques.iter().filter(|it| in_full.contains_key(&it.source.file)) {
        technique.check().map_err(told_in_full)?;
    }
    for level in &mut content.levels {
        name_in_full(&mut level.source.0);
    }
    for level in &content.levels {
        level.check_reachable(&content)?;
    }
    Ok(content)
}

/// The content of a plan in `folder`, whose `content` key is `node`.
pub(super) fn of_plan(
    node: Option<&Node>,
    folder: &Path,
    builtin: Vec<Source>,
    notes: &mut Vec<String>,
) -> Result<Content, Problem> {
    let Some(node) = node else { return Content::read(builtin) };
    let own = beside(folder, node.text()?);
    if !own.is_dir() {
        return Err(node.complaint(format!("must be a folder, and {} is not one", own.display())));
    }
    let mut files = Vec::new();
    walk(&own, 0, &mut files)?;
    files.sort();
    let (files, others): (Vec<_>, Vec<_>) = files.into_iter().partition(|path| is_content_file(path));
    let misnamed = |path: &&PathBuf| path.file_stem().is_some_and(|stem| is_content_file(Path::new(stem)));
    let unread = |path: &PathBuf| {
        format!("{} is not read, since its name does not end in .toml or .rhai", path.display())
    };
    notes.extend(others.iter().filter(misnamed).map(unread));
    if files.is_empty() {
        notes.push(format!("the content folder {} holds no .toml or .rhai file", own.display()));
    }
    read_content(builtin, &own, &files)
}
