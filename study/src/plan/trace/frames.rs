//! Reads a `frame_trace`: the time of every frame, as PresentMon and MangoHud log them.

use std::path::Path;

use snapback_shared::client::frame_times::LONGEST_FRAME;
use snapback_shared::document::Problem;
use snapback_shared::net::trace::LinkTrace;
use snapback_shared::time::{MS, Micros, SECOND, as_ms, percentile};

use super::number::{self, Cell, short};
use super::stated::{Source, Stated};
use super::{TraceFile, text_of};
use crate::measures::{mean, standard_deviation};
use crate::table::{Row, Table};

/// The headings of frame times, in any case.
const HEADINGS: [&str; 3] = ["MsBetweenPresents", "FrameTime", "frame_ms"];
/// PresentMon's columns that tell one window's frames from another's.
const OWNERS: [&str; 3] = ["Application", "ProcessID", "SwapChainAddress"];
/// Every client is sent them all.
const MOST_FRAMES: usize = 100_000;
/// A log whose lines last this many times as long as its frames has left some out.
const SAMPLED: f64 = 1.25;

fn column(headings: &Row, name: &str) -> Option<usize> {
    headings.cells().position(|heading| heading.eq_ignore_ascii_case(name))
}

fn times_column(headings: &Row) -> Option<usize> {
    HEADINGS.iter().find_map(|name| column(headings, name))
}

fn find(file: &str, text: &str) -> Option<Table> {
    Table::find(file, text, |row, _, _| times_column(row).is_some())
}

pub(super) fn recognises(text: &str) -> bool {
    find("", text).is_some()
}

/// A column's numbers, each with its line. PresentMon writes `NA` where it has none.
fn numbers(source: &Source, table: &Table, column: usize, most: f64) -> Result<Vec<(usize, f64)>, Problem> {
    let cells = table.rows.iter().map(|row| Cell { line: row.line, text: row.cell(column) });
    let cells: Vec<Cell> = cells.filter(|cell| cell.text != "NA").collect();
    let mark = number::decimal_mark(source, &cells, Some(table.separator), most)?;
    let read = |cell: &Cell| match mark.number(cell.text) {
        Some(number) if number >= 0.0 => Ok((cell.line, number)),
        _ => {
            let heading = table.headings.cell(column);
            Err(source.problem_at(
                cell.line,
                format!("`{}` under `{heading}` is no number from 0 up", short(cell.text)),
            ))
        }
    };
    cells.iter().map(read).collect()
}

fn check_one_window(table: &Table) -> Result<(), Problem> {
    for column in OWNERS.iter().filter_map(|name| column(&table.headings, name)) {
        if let Some(other) = table.rows.iter().find(|row| row.cell(column) != table.rows[0].cell(column)) {
            let heading = table.headings.cell(column);
            let cause = format!(
                "`{heading}` changes here, so the file has the frames of several windows; keep the rows of one"
            );
            return Err(table.problem(other, cause));
        }
    }
    Ok(())
}

/// How many microseconds one of the `times` stands for. MangoHud has written both units, and the frame rate beside them.
fn unit(source: &Source, table: &Table, times: &[(usize, f64)]) -> Result<f64, Problem> {
    let Some(column) = column(&table.headings, "fps") else { return Ok(MS as f64) };
    let rates = numbers(source, table, column, 10_000.0)?;
    let second = mean(rates.iter().zip(times).map(|((_, fps), (_, time))| fps * time));
    Ok(if second.is_some_and(|second| second > 30_000.0) { 1.0 } else { MS as f64 })
}

/// MangoHud logs only some frames unless it is told otherwise. Its `elapsed` is in nanoseconds.
fn check_every_frame(source: &Source, table: &Table, frames: &[Micros]) -> Result<(), Problem> {
    let Some(column) = column(&table.headings, "elapsed") else { return Ok(()) };
    let elapsed = numbers(source, table, column, f64::MAX)?;
    let span =
        elapsed.first().zip(elapsed.last()).map_or(0.0, |((_, first), (_, last))| (last - first) / 1000.0);
    if span > SAMPLED * frames.iter().sum::<Micros>() as f64 {
        return Err(source.problem("has only a sample of its frames; capture it again with log_interval=0"));
    }
    Ok(())
}

fn parse(source: &Source, text: &str) -> Result<(Vec<Micros>, String), Problem> {
    source.allow_only(&["decimal"], "a file of frame times")?;
    let lacking =
        || source.problem(format!("has no column of frame times, which is headed {}", HEADINGS.join(" or ")));
    let table = find(source.file, text).ok_or_else(lacking)?;
    let column = times_column(&table.headings).ok_or_else(lacking)?;
    table.check_quotes()?;
    table.check_widths()?;
    check_one_window(&table)?;
    let times = numbers(source, &table, column, as_ms(LONGEST_FRAME))?;
    let unit = unit(source, &table, &times)?;
    let mut frames = Vec::new();
    for (line, time) in times {
        match (time * unit).round() as Micros {
            // The first frame has none before it.
            0 => {}
            time @ ..=LONGEST_FRAME => frames.push(time),
            _ => {
                let cause = format!(
                    "this frame lasts over {} s; cut the file to the play that you mean",
                    LONGEST_FRAME / SECOND
                );
                return Err(source.problem_at(line, cause));
            }
        }
    }
    if !(2..=MOST_FRAMES).contains(&frames.len()) {
        return Err(
            source.problem(format!("must have from 2 to {MOST_FRAMES} frames, and has {}", frames.len()))
        );
    }
    check_every_frame(source, &table, &frames)?;
    Ok((
        frames,
        format!("the column `{}`, in {}", table.headings.cell(column), if unit == 1.0 { "µs" } else { "ms" }),
    ))
}

impl TraceFile {
    /// Reads the frame times at `path`, which its user wrote as `written`.
    pub(in crate::plan) fn read_frames(path: &Path, written: &str, stated: &Stated) -> Result<Self, Problem> {
        let source = Source { file: &path.display().to_string(), written, stated, has_step: true };
        let (frames, how) = parse(&source, &text_of(path)?)?;
        Ok(Self { written: written.into(), trace: LinkTrace::Plain(frames.into()), how })
    }

    /// Its frame times, if it is a `frame_trace`.
    pub(in crate::plan) fn frame_times(&self) -> Option<&[Micros]> {
        if let LinkTrace::Plain(times) = &self.trace { Some(times) } else { None }
    }

    /// Those in words, and how they were read.
    pub(in crate::plan) fn describe_frames(&self) -> String {
        let mut times = self.frame_times().unwrap_or_default().to_vec();
        let sd = standard_deviation(times.iter().copied().map(as_ms)).unwrap_or(0.0);
        let [median, longest] = [50, 100].map(|pct| percentile(&mut times, pct).map_or(0.0, as_ms));
        format!(
            "{} frames in {:.1} s; median {median} ms, standard deviation {sd:.2} ms, longest {longest} ms; read as {}",
            times.len(),
            as_ms(times.iter().sum()) / 1000.0,
            self.how
        )
    }
}
