//! `snapback check`.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::builtin;
use anyhow::{Result, bail};
use snapback_lab::tryout::try_techniques;
use snapback_shared::content::{Content, FileKind, Source};
use snapback_shared::document::{Node, Problem};
use snapback_shared::language::{self, Language};
use snapback_shared::settings::Settings;
use snapback_shared::technique::Hook;
use snapback_shared::text;
use snapback_study::plan::{OWN_CONTENT, Overrides, Plan, TraceFile, is_content_file, read_content};

/// Checks plans, questionnaires, languages, content, techniques and traces; for a plan, prints its rounds, its course and its length
#[derive(clap::Args)]
pub(super) struct Args {
    /// Files, or built-in plans' names
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Checks plans for this many seats
    #[arg(long, value_name = "N")]
    players: Option<usize>,
    /// Checks plans and traces with this setting in every round
    #[arg(long, value_name = "KEY=VALUE", value_parser = super::assignment)]
    set: Vec<(String, String)>,
}

pub(super) fn run(args: Args) -> Result<()> {
    let overrides = Overrides { players: args.players, set: args.set, ..Overrides::default() };
    let mut problems = Vec::new();
    for file in &args.files {
        match check(file, &args.files, &overrides) {
            Ok(findings) => super::say(format!("{}: {findings}", file.display())),
            Err(problem) => problems.push(problem.to_string()),
        }
    }
    problems.dedup();
    if !problems.is_empty() {
        bail!("{}", problems.join("\n"));
    }
    Ok(())
}

/// What a file holds, and not its name, says which kind it is.
fn check(path: &Path, named: &[PathBuf], overrides: &Overrides) -> Result<String, Problem> {
    let file = path.display().to_string();
    if path.is_file() {
        if !is_content_file(path) && TraceFile::is_meant(path)? {
            return trace(path, overrides);
        }
        let source = Source { file: file.clone(), text: text::read(path)? };
        if source.is_technique() {
            return technique(path, &source, overrides);
        }
        let root = Node::parse(&file, &source.text)?;
        if root.get("item").is_some() {
            return questionnaire(path);
        } else if language::is_file_of_lines(&root) {
            return words(&root);
        } else if let Some(kind) = FileKind::of(&root) {
            return content_file(kind, &source, &root, &content_around(path, named)?);
        }
    }
    let plan = super::checked(&file, Plan::load(&file, builtin::sources(), overrides)?)?;
    super::try_out(&file, &plan)?;
    super::tell_notes(&plan);
    Ok(plan.outline())
}

/// A script by itself, as bots try it against enemies and against each other, on a link that needs some compensation.
fn technique(path: &Path, source: &Source, overrides: &Overrides) -> Result<String, Problem> {
    let content = Arc::new(read_content(builtin::sources(), Path::new(""), &[path.into()])?);
    let name = source.stem();
    let in_file = |cause: String| Problem::in_file(&source.file, cause);
    let mut rounds = Vec::new();
    for level in ["scrapyard", "duel"] {
        let usual = [
            ("level", level),
            ("technique", &name),
            ("latency_ms", "200"),
            ("prediction", "snap"),
            ("knockback", "true"),
        ];
        let pairs: Vec<_> = usual
            .iter()
            .map(|&(key, value)| (key.into(), value.into()))
            .chain(overrides.set.clone())
            .collect();
        let seat = Settings::resolve(&pairs)
            .and_then(|seat| content.admits(&seat, 2).map(|()| seat))
            .map_err(in_file)?;
        rounds.push(vec![seat; 2]);
    }
    let plan = Plan::of_rounds(&name, rounds, content);
    try_techniques(&plan)
        .map_err(|cause| Problem::in_file("tried by bots", cause.trim_start_matches(OWN_CONTENT)))?;
    let found = plan.content.techniques.iter().filter(|technique| technique.name == name);
    let hooks: Vec<String> = found.clone().flat_map(|it| it.hooks()).map(Hook::signature).collect();
    let params: Vec<String> =
        found.flat_map(|it| it.defaults()).map(|(key, value)| format!("; {key} = {value}")).collect();
    Ok(format!("the technique `{name}`, which bots have tried: {}{}", hooks.join(", "), params.concat()))
}

/// A questionnaire, as a plan would include it after each round.
fn questionnaire(path: &Path) -> Result<String, Problem> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let text = format!("[[after_round]]\nfile = '''{name}'''");
    let plan = Plan::parse("", &text, path.parent(), builtin::sources(), &Overrides::default())?;
    super::tell_undrawable(&serde_json::to_string(&plan.design()).unwrap_or_default());
    Ok(format!("a questionnaire; items: {}", plan.flow.after_round.len()))
}

fn words(root: &Node) -> Result<String, Problem> {
    let language = Language { code: String::new(), own: language::read_lines(root, "")? };
    super::tell_undrawable(&serde_json::to_string(&language).unwrap_or_default());
    let missing = language.missing();
    let list = if missing.is_empty() { String::new() } else { format!(" ({})", missing.join(", ")) };
    Ok(format!("lines of a language: {}; missing: {}{list}", language.own.len(), missing.len()))
}

fn trace(path: &Path, overrides: &Overrides) -> Result<String, Problem> {
    let mut settings = Settings::default();
    // A seat's own settings mean nothing without a plan.
    for (key, value) in overrides.set.iter().filter(|(key, _)| !key.contains('.')) {
        settings.set(key, value).map_err(|cause| Problem::in_file("--set", cause))?;
    }
    TraceFile::read_and_describe(path, &settings)
}

/// The content files that were named with `path`, or lie in its folder or in the `levels` and `sprites` around it.
fn siblings(path: &Path, named: &[PathBuf]) -> Vec<PathBuf> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
    let sorted = ["levels", "sprites"];
    let inside = folder.canonicalize().is_ok_and(|real| sorted.iter().any(|name| real.ends_with(name)));
    let top = if inside { folder.join("..") } else { folder.into() };
    let folders = [folder.into(), top.join(sorted[0]), top.join(sorted[1]), top];
    let beside = folders
        .iter()
        .filter_map(|folder| folder.read_dir().ok())
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let is_content = |file: &PathBuf| {
        let root = text::read(file).and_then(|text| Node::parse("", &text));
        root.is_ok_and(|root| FileKind::of(&root).is_some())
    };
    let mut seen = BTreeSet::from([path.canonicalize().ok()]);
    let all = named.iter().cloned().chain(beside.filter(|file| is_content_file(file)));
    all.filter(|file| seen.insert(file.canonicalize().ok())).filter(is_content).collect()
}

/// The built-in content with this file on top and, if it needs them, its siblings.
fn content_around(path: &Path, named: &[PathBuf]) -> Result<Content, Problem> {
    let read = |files: &[PathBuf]| read_content(builtin::sources(), Path::new(""), files);
    read(&[path.into()]).or_else(|mut alone| {
        // It goes first, so that a clash is laid at the sibling's door.
        read(&[vec![path.into()], siblings(path, named)].concat()).map_err(|together| {
            if together.file == alone.file {
                return together;
            }
            alone.cause += &format!("\n  (the files beside it could not be used: {together})");
            alone
        })
    })
}

fn content_file(kind: FileKind, source: &Source, root: &Node, content: &Content) -> Result<String, Problem> {
    let count = |key| root.get(key).and_then(|table| table.entries().ok()).map_or(0, <[_]>::len);
    Ok(match kind {
        FileKind::Sprites => format!("sprites: {}", count("sprite")),
        FileKind::Catalogue => {
            let kinds = [
                ("weapon", "weapons"),
                ("enemy", "enemies"),
                ("vfc", "VFC tables"),
                ("strategy", "levels with paths"),
                ("track", "tracks"),
            ];
            let held = kinds
                .iter()
                .filter(|(key, _)| count(key) > 0)
                .map(|(key, words)| format!("{words}: {}", count(key)));
            held.collect::<Vec<_>>().join(", ")
        }
        FileKind::Level => {
            let index = content.level_named(&source.stem()).map_err(|cause| root.problem(cause))?;
            let level = &content.levels[index];
            format!("the level \"{}\"; enemies in its waves: {}", level.title, level.spawns.len())
        }
    })
}
