//! The report's files. Each figure and table is added here as the page shows it, and all are saved at the end.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use maud::{Markup, html};
use snapback_records::Error;
use snapback_records::publish::Staging;

use super::analysis::ANOVA;
use super::chart::{Chart, pdf};
use super::latex;
use super::script::{self, SCRIPT};
use super::table::Table;
use crate::export::csv_text;

/// The page names its maker thus, which tells an earlier report from somebody else's `index.html`.
pub(super) const GENERATOR: &str = "Snapback report";
/// Names the hidden folder in which a report is written.
const KIND: &str = "report";
/// The page's name.
pub const PAGE: &str = "index.html";
/// That of the page with all else.
pub const APPENDIX: &str = "appendix.html";
const FOLDERS: [&str; 2] = ["figures", "tables"];

/// Whose data the next figures and tables show.
#[derive(Clone, Default)]
pub(super) struct Scope {
    /// The folder within `figures` and `tables`, with its slash; empty for the first group.
    pub folder: String,
    /// Ends each figure's name.
    pub suffix: String,
    /// Written in each figure's corner.
    pub stamp: Option<String>,
    /// Columns and values that lead each row of a CSV file.
    pub tags: Vec<(&'static str, String)>,
    /// Whether the answers are made up, which every table then says.
    pub mock: bool,
}

/// A CSV file's columns, and its rows as far as each has cells.
#[derive(Default)]
struct Sheet {
    header: Vec<String>,
    rows: Vec<Vec<String>>,
}

/// Figures and tables, by their paths from the page.
#[derive(Default)]
pub(super) struct Output {
    pub scope: Scope,
    /// Ends the page's links to them.
    query: String,
    pages: BTreeMap<&'static str, String>,
    /// As SVG, by their paths without an ending.
    figures: BTreeMap<String, String>,
    /// The tables that are meant for a paper.
    typeset: BTreeMap<String, String>,
    sheets: BTreeMap<String, Sheet>,
    /// What the script is to analyse.
    pub outcomes: Vec<String>,
}

/// A name that is safe as a file's on every system, and in a link.
fn file_name(name: &str) -> String {
    let safe = |letter: char| match letter {
        'a'..='z' | '0'..='9' | '_' | '-' => letter.to_string(),
        _ => format!("~{:x}", u32::from(letter)),
    };
    name.chars().map(safe).collect()
}

impl Output {
    /// For a page whose links need a query, such as `?token=1`.
    pub(super) fn with_query(query: &str) -> Self {
        Self { query: query.into(), ..Self::default() }
    }

    /// Adds one of the two pages.
    pub(super) fn page(&mut self, name: &'static str, page: Markup) {
        self.pages.insert(name, page.into_string());
    }

    /// The address of a place on one of them, from either.
    pub(super) fn address(&self, page: &str, anchor: &str) -> String {
        format!("{page}{}#{anchor}", self.query)
    }

    /// Adds a figure's files, and returns the figure for the page.
    pub(super) fn figure(&mut self, name: &str, chart: &Chart, caption: &str) -> Markup {
        self.drawing(name, chart.svg(self.scope.stamp.as_deref()), chart.is_wide(), caption)
    }

    /// The same for a figure that is no chart.
    pub(super) fn drawing(&mut self, name: &str, svg: Markup, is_wide: bool, caption: &str) -> Markup {
        let stem = format!("figures/{}{}{}", self.scope.folder, file_name(name), self.scope.suffix);
        let figure = html! {
            figure.wide[is_wide] {
                div.scroll { (svg) }
                figcaption { (caption) " " a href={ (stem) ".svg" (self.query) } { "SVG" } " " a href={ (stem) ".pdf" (self.query) } { "PDF" } }
            }
        };
        self.figures.insert(stem, svg.into_string() + "\n");
        figure
    }

    /// The id of a measure's results on the page.
    pub(super) fn anchor(&self, measure: &str) -> String {
        format!("results-{}{}{}", self.scope.folder.replace('/', "-"), file_name(measure), self.scope.suffix)
    }

    fn table_path(&self, name: &str) -> String {
        format!("tables/{}{name}.csv", self.scope.folder)
    }

    /// How many measures have a row whose cell in a column `fits`, in one of the scope's tables as far as that has been added.
    pub(super) fn measures_with(&self, table: &str, column: &str, fits: impl Fn(&str) -> bool) -> usize {
        let Some(sheet) = self.sheets.get(&self.table_path(table)) else { return 0 };
        let place = |name: &str| sheet.header.iter().position(|own| own == name);
        let measures = sheet.rows.iter().filter_map(|row| {
            row.get(place(column)?).filter(|cell| fits(cell))?;
            row.get(place("measure")?)
        });
        measures.collect::<BTreeSet<_>>().len()
    }

    /// Adds a table's rows to its file, and returns a link to that.
    pub(super) fn file(&mut self, table: &Table) -> Markup {
        let path = self.table_path(table.name);
        let link = html! { a href={ (path) (self.query) } { (table.name) ".csv" } };
        let sheet = self.sheets.entry(path).or_default();
        let tags = if table.name == ANOVA { &[] } else { &self.scope.tags[..] };
        let mut names: Vec<&str> = tags.iter().map(|&(name, _)| name).collect();
        names.extend(table.columns.iter().map(|&(name, _)| name));
        if self.scope.mock {
            names.push("mock_answers");
        }
        let places: Vec<Option<usize>> =
            names.iter().map(|name| (!name.is_empty()).then(|| sheet.column(name))).collect();
        for row in &table.rows {
            let mut values: Vec<String> = tags.iter().map(|(_, value)| value.clone()).collect();
            values.extend(row.iter().map(|value| value.exact()));
            if self.scope.mock {
                values.push("true".into());
            }
            let mut cells = vec![String::new(); sheet.header.len()];
            for (&place, value) in places.iter().zip(values) {
                if let Some(place) = place {
                    cells[place] = value;
                }
            }
            sheet.rows.push(cells);
        }
        link
    }

    /// Adds a table's rows to its file, and returns the table for the page, unless it is empty.
    pub(super) fn table(&mut self, heading: &str, table: &Table) -> Markup {
        let link = self.file(table);
        self.captioned(heading, table, link)
    }

    /// The same for a table that a paper may print, which also comes as LaTeX.
    pub(super) fn paper_table(&mut self, heading: &str, table: &Table) -> Markup {
        let link = self.file(table);
        if table.rows.is_empty() {
            return html! {};
        }
        let path = format!("tables/{}{}.tex", self.scope.folder, table.name);
        let links = html! { (link) " " a href={ (path) (self.query) } { "LaTeX" } };
        let caption =
            self.scope.stamp.as_ref().map_or(heading.into(), |stamp| format!("{heading} ({stamp})"));
        *self.typeset.entry(path).or_insert_with(|| latex::OPENING.into()) += &latex::table(&caption, table);
        self.captioned(heading, table, links)
    }

    fn captioned(&self, heading: &str, table: &Table, links: Markup) -> Markup {
        html! { @if !table.rows.is_empty() { p.caption { b { (heading) } " " (links) (self.mark()) } (table.html()) } }
    }

    /// What a table's caption ends with.
    pub(super) fn mark(&self) -> Markup {
        html! { @if self.scope.mock { " " mark { "MADE-UP ANSWERS" } } }
    }

    /// Links to every file but the page. The next report goes by them to remove this one.
    pub(super) fn index(&self) -> Markup {
        let figures =
            self.figures.keys().flat_map(|stem| ["svg", "pdf"].map(|ending| format!("{stem}.{ending}")));
        let tables: BTreeSet<&String> = self.sheets.keys().chain(self.typeset.keys()).collect();
        let paths = [APPENDIX, SCRIPT]
            .map(String::from)
            .into_iter()
            .chain(tables.into_iter().cloned())
            .chain(figures);
        html! { ul.files { @for path in paths { li { a href={ (path) (self.query) } { (path) } } } } }
    }

    /// Those of its files that are `wanted`, each with its path from the page.
    pub(super) fn files(self, wanted: impl Fn(&str) -> bool) -> Result<BTreeMap<String, Vec<u8>>, Error> {
        let mut files = BTreeMap::<String, Vec<u8>>::new();
        for (stem, svg) in self.figures {
            let path = format!("{stem}.pdf");
            if wanted(&path) {
                files.insert(
                    path.clone(),
                    pdf::of_svg(&svg).map_err(|cause| Error::unwritable(Path::new(&path), cause))?,
                );
            }
            files.insert(format!("{stem}.svg"), svg.into());
        }
        files.extend(self.sheets.into_iter().map(|(path, sheet)| (path, sheet.csv())));
        files.extend(self.typeset.into_iter().map(|(path, text)| (path, text.into())));
        files.extend(self.pages.into_iter().map(|(name, page)| (name.into(), page.into())));
        files.insert(SCRIPT.into(), script::whole(&self.outcomes).into());
        files.retain(|path, _| wanted(path));
        Ok(files)
    }

    /// Writes everything, in the place of an earlier report if there is one.
    pub(super) fn save(self, target: &Path) -> Result<PathBuf, Error> {
        let files = self.files(|_| true)?;
        let staging = Staging::begin(target, KIND)?;
        let earlier = earlier_files(target)?;
        let new = files.keys().filter(|path| *path != PAGE).map(|path| target.join(path));
        if let Some(path) =
            new.filter(|path| !earlier.contains(path)).find(|path| path.symlink_metadata().is_ok())
        {
            return Err(not_ours(&path));
        }
        for (path, bytes) in files {
            staging.write(&path, bytes)?;
        }
        staging.commit(&Vec::from_iter(earlier), PAGE)?;
        Ok(target.join(PAGE))
    }
}

impl Sheet {
    fn column(&mut self, name: &str) -> usize {
        self.header.iter().position(|own| own == name).unwrap_or_else(|| {
            self.header.push(name.into());
            self.header.len() - 1
        })
    }

    fn csv(self) -> Vec<u8> {
        let width = self.header.len();
        let rows = self.rows.into_iter().map(|mut row| {
            row.resize(width, String::new());
            row
        });
        csv_text(std::iter::once(self.header).chain(rows)).into()
    }
}

fn not_ours(path: &Path) -> Error {
    Error::Refused(format!(
        "{} is not part of an earlier Snapback report, and would be lost; choose another folder",
        path.display()
    ))
}

/// The files that an earlier report in this folder links to. They go, lest one of them pass for the new report's.
fn earlier_files(target: &Path) -> Result<BTreeSet<PathBuf>, Error> {
    let path = target.join(PAGE);
    let page = match fs::read(&path) {
        Ok(page) => String::from_utf8_lossy(&page).into_owned(),
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => String::new(),
        Err(error) => return Err(Error::unreadable(&path, error)),
    };
    if !page.is_empty() && !page.contains(&format!("<meta name=\"generator\" content=\"{GENERATOR}\">")) {
        return Err(not_ours(&path));
    }
    let links = page.split("<a href=\"").skip(1).filter_map(|rest| rest.split('"').next());
    let inside = links.filter(|link| {
        [SCRIPT, APPENDIX].contains(link)
            || link.split_once('/').is_some_and(|(folder, _)| FOLDERS.contains(&folder))
                && !link.contains("..")
    });
    Ok(inside.map(|link| target.join(link)).filter(|path| path.is_file()).collect())
}

/// The files of the report in `folder`, if there is one. Its page comes last, since it lists the others.
pub fn files_of_report(folder: &Path) -> Vec<PathBuf> {
    let mut files = Staging::leftovers(folder, KIND);
    let listed = earlier_files(folder).unwrap_or_default();
    if !listed.is_empty() {
        files.extend(listed);
        files.push(folder.join(PAGE));
    }
    files
}
