//! `snapback init`.

use std::fs;
use std::path::{Component, Path, PathBuf};

use crate::builtin;
use anyhow::{Context, Result, bail};
use snapback_shared::document::Node;
use snapback_study::plan::{OWN_CONTENT, Overrides, Plan, STARTER};

/// Writes a commented plan.toml, its schema and editable content into a folder
#[derive(clap::Args)]
pub(super) struct Args {
    /// Where the files go; none is overwritten
    folder: PathBuf,
    /// A built-in plan's name, or a plan's file, to start from
    #[arg(long, value_name = "PLAN")]
    from: Option<String>,
}

const CONTENT_LINE: &str = "content = \"content\"    # levels, weapons, enemies, sprites and techniques that add to the built-in ones, or replace them";

const SCHEMA_FILE: &str = "plan.schema.json";
/// Starts the line by which editors find a TOML file's schema.
const SCHEMA_DIRECTIVE: &str = "#:schema ";

/// The plan's text, naming the schema and the content folder that are written beside it.
fn plan_text(plan: &Plan, root: &Node) -> String {
    let mut lines: Vec<&str> = plan.text.lines().collect();
    match root.get("content") {
        Some(node) => lines[node.line - 1] = CONTENT_LINE,
        None => lines.insert(lines.iter().take_while(|line| line.starts_with('#')).count(), CONTENT_LINE),
    }
    lines.retain(|line| !line.starts_with(SCHEMA_DIRECTIVE));
    format!("{SCHEMA_DIRECTIVE}./{SCHEMA_FILE}\n{}\n", lines.join("\n"))
}

/// The plan's own content or, if it has none, the built-in content.
fn content_files(plan: &Plan) -> Vec<(String, Vec<u8>)> {
    let sources = &plan.content.sources;
    let own: Vec<_> = sources.iter().filter(|source| source.file.starts_with(OWN_CONTENT)).collect();
    let copied = if own.is_empty() { sources.iter().collect() } else { own };
    let file = |name: &str| format!("content/{}", name.strip_prefix(OWN_CONTENT).unwrap_or(name));
    copied.into_iter().map(|source| (file(&source.file), source.text.clone().into_bytes())).collect()
}

/// The traces and files of text that the plan names by a path from its own folder.
fn named_files(plan: &Plan, folder: &Path) -> Result<Vec<(String, Vec<u8>)>> {
    let texts = plan.files.iter().map(|(name, text)| (name, Some(text)));
    let traces = plan.traces.values().map(|file| (&file.written, None));
    let mut files = Vec::new();
    for (name, text) in traces.chain(texts).map(|(name, text)| (name.trim().replace('\\', "/"), text)) {
        if Path::new(&name).components().any(|part| part == Component::ParentDir) {
            super::tell(&[format!("{name} is outside the plan's folder and is not copied; check its path")]);
        } else if Path::new(&name).is_relative() {
            let bytes = match text {
                Some(text) => text.clone().into_bytes(),
                None => fs::read(folder.join(&name)).with_context(|| format!("cannot read {name}"))?,
            };
            files.push((name, bytes));
        }
    }
    Ok(files)
}

pub(super) fn run(args: Args) -> Result<()> {
    let plan = match &args.from {
        Some(from) => Plan::load(from, builtin::sources(), &Overrides::default())?,
        None => Plan::parse("plan.toml", STARTER, None, builtin::sources(), &Overrides::default())?,
    };
    let root = Node::parse(&plan.name, &plan.text)?;
    let origin = args.from.as_ref().and_then(|from| Path::new(from).parent()).unwrap_or(Path::new(""));
    let mut files = content_files(&plan);
    files.extend(named_files(&plan, origin)?);
    files.push((SCHEMA_FILE.into(), super::schema::text().into_bytes()));
    files.push(("plan.toml".into(), plan_text(&plan, &root).into_bytes()));

    if let Some(taken) = files.iter().rev().map(|(name, _)| args.folder.join(name)).find(|path| path.exists())
    {
        bail!("{} already exists, so nothing was written; choose a new folder", taken.display());
    }
    for (name, bytes) in files {
        let path = args.folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(&args.folder))
            .and_then(|()| fs::write(&path, bytes))
            .with_context(|| format!("cannot write {}", path.display()))?;
    }
    let plan = args.folder.join("plan.toml");
    let content = args.folder.join("content");
    super::say(format!("Wrote {} and {}.", plan.display(), content.display()));
    super::say(format!("Edit them, then run: snapback check \"{}\"", plan.display()));
    Ok(())
}
