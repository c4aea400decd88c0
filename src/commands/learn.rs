//! `snapback learn`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use snapback_analysis::learn::Recordings;
use snapback_shared::content::learned::MAX_PATHS;

/// Learns strategy paths, or a clip's track, from the replays of recorded rounds
#[derive(clap::Args)]
pub(super) struct Args {
    /// Study folders, or single session files
    #[arg(required = true, value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// The level whose rounds are learned from
    #[arg(long, value_name = "NAME")]
    level: String,
    /// The new content file, for a plan's content folder
    #[arg(long, value_name = "FILE")]
    to: PathBuf,
    /// The most paths to keep
    #[arg(long, value_name = "N", default_value_t = 3, value_parser = clap::value_parser!(u8).range(1..=MAX_PATHS as i64))]
    paths: u8,
    /// Writes one hero's inputs as a track of this name, for the `watch` setting, in place of paths
    #[arg(long, value_name = "NAME", conflicts_with = "paths", value_parser = track_name)]
    track: Option<String>,
}

fn track_name(text: &str) -> Result<String, &'static str> {
    let plain = text.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_'));
    if plain && (1..=40).contains(&text.len()) && text != "none" {
        Ok(text.into())
    } else {
        Err("use 1 to 40 lower-case letters, digits or underscores, other than `none`")
    }
}

fn write_new(path: &Path, text: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        std::fs::create_dir_all(folder)?;
    }
    std::fs::File::create_new(path)?.write_all(text.as_bytes())
}

pub(super) fn run(args: Args) -> Result<()> {
    if args.to.exists() {
        bail!("{} exists; delete it, or name another file", args.to.display());
    }
    let recordings = Recordings::read(&args.folders, &args.level.to_lowercase())?;
    let text = match &args.track {
        Some(name) => recordings.track(name)?,
        None => recordings.strategy(args.paths.into())?,
    };
    write_new(&args.to, &text).with_context(|| format!("cannot write {}", args.to.display()))?;
    super::say(args.to.display());
    Ok(())
}
