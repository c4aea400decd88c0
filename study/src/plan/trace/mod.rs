//! Reads a trace from the file that a measurement left. What the file holds, and not its name, tells its format.
//! What neither it nor the plan says is asked for. Only times and delays are kept, so no address goes any further.

mod clock;
mod delays;
mod frames;
mod heading;
mod irtt;
mod list;
mod number;
mod ping;
mod probes;
mod stated;
mod summary;
mod table;
mod unit;

use std::path::Path;

use snapback_shared::document::Problem;
use snapback_shared::net::trace::{LinkTrace, step_of};
use snapback_shared::settings::Settings;
use snapback_shared::text;

use stated::Source;
pub(super) use stated::{KEYS as STATED_KEYS, Stated};

/// irtt writes a kilobyte for each probe, so this is far more than a plan's other files may have.
const MAX_BYTES: usize = 256 << 20;

/// A trace, and how it was read.
#[derive(Clone, Debug)]
pub struct TraceFile {
    /// The path, as the plan or the command line gave it.
    pub written: String,
    /// What is played.
    pub trace: LinkTrace,
    /// The format, and whatever was taken to be as usual for it.
    how: String,
}

/// A trace, and how it was read.
type Reading = (LinkTrace, String);

fn text_of(path: &Path) -> Result<String, Problem> {
    let text = text::read_any_encoding(path, MAX_BYTES)?;
    // Excel's hint at the separator goes, and its line stays.
    let hint = if text.starts_with("sep=") { text.find('\n').unwrap_or(0) } else { 0 };
    Ok(without_colours(&text[hint..]))
}

/// A text without a terminal's colour codes, which would hide a line's timestamp.
fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let first = pieces.next().unwrap_or_default();
    let is_code = |letter: char| letter.is_ascii_digit() || letter == ';';
    let rest = pieces.map(|piece| piece.trim_start_matches(is_code).strip_prefix('m').unwrap_or(piece));
    [first].into_iter().chain(rest).collect()
}

/// Whether a line is a comment. A spreadsheet's error begins with `#` too.
fn is_comment(line: &str) -> bool {
    line.trim_start().starts_with('#') && !number::is_spreadsheet_error(line)
}

fn parse(source: &Source, text: &str) -> Result<Reading, Problem> {
    let (trace, how) = if frames::recognises(text) {
        return Err(source.problem("holds frame times, and no delays of a link; name it as a `frame_trace`"));
    } else if irtt::recognises(text) {
        irtt::parse(source, text)?
    } else if ping::recognises(text) {
        ping::parse(source, text)?
    } else {
        table::check_not_for_a_screen(source, text)?;
        match table::find(source, text) {
            Some(table) => table::parse(source, &table)?,
            None => list::parse(source, text)?,
        }
    };
    if trace.needs_step() && !source.has_step {
        return Err(source.problem(format!("was read as {how}, and has no times; {}", stated::SET_STEP)));
    }
    Ok((trace, how))
}

impl TraceFile {
    /// What a file of either kind holds, with no plan, for a round with these settings.
    pub fn read_and_describe(path: &Path, settings: &Settings) -> Result<String, Problem> {
        if frames::recognises(&text_of(path)?) {
            Ok(Self::read_frames(path, &path.display().to_string(), &Stated::default())?.describe_frames())
        } else {
            Ok(Self::read(path, settings)?.describe(settings))
        }
    }

    /// Reads a trace with no plan, for a round with these settings.
    pub fn read(path: &Path, settings: &Settings) -> Result<Self, Problem> {
        let file = Self::read_as_stated(path, &path.display().to_string(), &Stated::default(), &[settings])?;
        file.check_playable(settings)?;
        Ok(file)
    }

    /// Reads the trace at `path`, which its user wrote as `written`, for the seats that play it.
    pub(super) fn read_as_stated(
        path: &Path,
        written: &str,
        stated: &Stated,
        seats: &[&Settings],
    ) -> Result<Self, Problem> {
        let has_step = seats.iter().all(|seat| step_of(seat).is_some());
        let source = Source { file: &path.display().to_string(), written, stated, has_step };
        let (trace, how) = parse(&source, &text_of(path)?)?;
        Ok(Self { written: written.into(), trace, how })
    }

    /// A trace that comes from a session's record, and not from its file.
    pub(super) fn stored(written: &str, trace: LinkTrace) -> Self {
        Self { written: written.into(), trace, how: "the session stored it".into() }
    }

    /// Whether a file that is not named as TOML is meant as a trace, and not as a plan or content.
    pub fn is_meant(path: &Path) -> Result<bool, Problem> {
        let text = text_of(path)?;
        let mut code = text.lines().filter_map(|line| line.split('#').next()).map(str::trim);
        let first = code.find(|line| !line.is_empty()).unwrap_or_default();
        let begins_as_toml = first.contains('=') || first.starts_with('[') && first.ends_with(']');
        Ok(!begins_as_toml
            || irtt::recognises(&text)
            || frames::recognises(&text)
            || ping::recognises(&text)
            || table::recognises(&text))
    }
}

#[cfg(test)]
mod tests;
