//! Reads a trace from the file that a measurement left. What the file holds, and not its name, tells its format.
//! Only times and delays are kept, so no address in a log goes any further.

mod cell;
mod heading;
mod irtt;
mod list;
mod ping;
mod probes;
mod summary;
mod table;

use std::io::Read;
use std::path::Path;

use snapback_shared::document::Problem;
use snapback_shared::net::trace::{LinkTrace, Trace};
use snapback_shared::text;

/// irtt writes a kilobyte for each probe, so this is far more than a plan's other files may have.
const MAX_BYTES: usize = 256 << 20;

/// A trace, and how it was read.
#[derive(Clone, Debug)]
pub struct TraceFile {
    /// The path, as the plan or the command line gave it.
    pub written: String,
    /// What is played.
    pub trace: LinkTrace,
    /// The format, and whatever had to be assumed.
    how: String,
}

/// A trace, and how it was read.
type Reading = (LinkTrace, String);

fn bytes_of(path: &Path) -> Result<Vec<u8>, Problem> {
    let problem = |cause: String| Problem::in_file(&path.display().to_string(), cause);
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|opened| opened.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|error| problem(format!("cannot be read: {error}")))?;
    if bytes.len() > MAX_BYTES {
        Err(problem(format!(
            "is larger than the limit of {} MB; keep the part that is to be played",
            MAX_BYTES >> 20
        )))
    } else if bytes.starts_with(&[0x1f, 0x8b]) {
        Err(problem("is compressed; unpack it first, as with gunzip".into()))
    } else {
        Ok(bytes)
    }
}

fn decode(file: &str, bytes: &[u8]) -> Result<String, Problem> {
    // Windows writes ping's output in the language's old code page, and none of its words are needed.
    let text = text::decode_any_size(file, bytes).or_else(|problem| {
        Some(String::from_utf8_lossy(bytes).into_owned()).filter(|text| ping::recognises(text)).ok_or(problem)
    })?;
    // Excel's hint at the separator goes, and its line stays.
    let hint = if text.starts_with("sep=") { text.find('\n').unwrap_or(0) } else { 0 };
    Ok(without_colours(&text[hint..]))
}

/// A text without a terminal's colour codes, which would hide a line's timestamp.
fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\x1b[");
    let first = pieces.next().unwrap_or_default();
    let rest = pieces.map(|piece| piece.split_once('m').map_or(piece, |(_, after)| after));
    [first].into_iter().chain(rest).collect()
}

fn parse(file: &str, text: &str) -> Result<Reading, Problem> {
    if text.trim_start().starts_with('{') {
        irtt::parse(file, text)
    } else if ping::recognises(text) {
        ping::parse(file, text)
    } else if let Some(start) = table::recognise(text) {
        table::parse(file, text, start)
    } else {
        list::parse(file, text)
    }
}

impl TraceFile {
    /// Reads the trace at `path`, which its user wrote as `written`.
    pub fn read(path: &Path, written: &str) -> Result<Self, Problem> {
        let file = path.display().to_string();
        let (trace, how) = parse(&file, &decode(&file, &bytes_of(path)?)?)?;
        Ok(Self { written: written.into(), trace, how })
    }

    /// Whether a file that is not named as TOML is meant as a trace, and not as a plan or content.
    pub fn is_meant(path: &Path) -> Result<bool, Problem> {
        let text = decode(&path.display().to_string(), &bytes_of(path)?)?;
        let assigns = text.lines().any(|line| line.split('#').next().is_some_and(|code| code.contains('=')));
        Ok(!assigns
            || text.trim_start().starts_with('{')
            || ping::recognises(&text)
            || table::recognise(&text).is_some())
    }
}

/// The trace in a file of one-way delays, one to a line. A plan can name any other kind as its `trace`.
pub fn read_trace(path: &Path) -> Result<Trace, Problem> {
    let file = path.display().to_string();
    match TraceFile::read(path, &file)? {
        TraceFile { trace: LinkTrace::Plain(delays), .. } => Ok(delays),
        TraceFile { how, .. } => Err(Problem::in_file(
            &file,
            format!("is no plain list of one-way delays, but {how}; name it as a plan's `trace`"),
        )),
    }
}

#[cfg(test)]
mod tests;
