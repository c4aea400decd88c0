//! A series' results so far: the report's page and files, and the report, the export and the roster to keep. Each is made from the
//! folder when it is asked for, so none shows someone who has withdrawn since.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Write};
use std::path::Path;
use std::sync::{Arc, PoisonError};

use axum::extract::State;
use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use snapback_analysis::roster::Roster;
use snapback_analysis::{export, report, sample};
use snapback_records::Error;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{Series, Site};

/// The report has its style within it, and loads nothing.
const REPORT_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'";
const CSV: &str = "text/csv; charset=utf-8";
const ZIP: &str = "application/zip";

type Files = BTreeMap<String, Vec<u8>>;

/// Makes something from the study's folder, away from the thread that answers.
async fn made(
    site: Arc<Site>,
    make: impl FnOnce(&Series) -> Result<Response, Error> + Send + 'static,
) -> Response {
    let work = move || {
        let Some(overview) = &site.overview else {
            let advice = "Only a server with --sessions shows figures; use `snapback report`.\n";
            return (StatusCode::NOT_FOUND, advice).into_response();
        };
        let _turn = overview.analysing.lock().unwrap_or_else(PoisonError::into_inner);
        match make(&overview.series) {
            Ok(response) => response,
            Err(Error::NoSessions(_)) => {
                (StatusCode::NOT_FOUND, "No session has begun yet.\n").into_response()
            }
            Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, format!("{error}\n")).into_response(),
        }
    };
    tokio::task::spawn_blocking(work)
        .await
        .unwrap_or_else(|_| StatusCode::INTERNAL_SERVER_ERROR.into_response())
}

fn report_files(series: &Series, query: &str, wanted: impl Fn(&str) -> bool) -> Result<Files, Error> {
    let options = report::Options {
        sample: sample::Rules { pilots: series.pilot, ..Default::default() },
        ..Default::default()
    };
    report::files(std::slice::from_ref(&series.folder), &options, query, wanted)
}

/// The report's page at `/figures`, and the files that it links to.
pub(super) async fn figures(State(site): State<Arc<Site>>, address: Uri) -> Response {
    let query = format!("?token={}", site.token);
    made(site, move |series| {
        let path = Some(address.path().trim_start_matches('/'))
            .filter(|&path| path != "figures")
            .unwrap_or(report::PAGE);
        let kind = match path.rsplit('.').next() {
            Some("html") => "text/html; charset=utf-8",
            Some("svg") => "image/svg+xml",
            Some("pdf") => "application/pdf",
            Some("csv") => CSV,
            _ => "text/plain; charset=utf-8",
        };
        let headers = [(header::CONTENT_TYPE, kind), (header::CONTENT_SECURITY_POLICY, REPORT_POLICY)];
        Ok(match report_files(series, &query, |own| own == path)?.remove(path) {
            Some(bytes) => (headers, bytes).into_response(),
            None => (StatusCode::NOT_FOUND, "The report has no such file.\n").into_response(),
        })
    })
    .await
}

fn download(kind: &'static str, bytes: Vec<u8>) -> Response {
    ([(header::CONTENT_TYPE, kind), (header::CONTENT_DISPOSITION, "attachment")], bytes).into_response()
}

fn zipped(name: &str, files: Files) -> Result<Response, Error> {
    let now = zip::DateTime::try_from(chrono::Utc::now().naive_utc()).unwrap_or_default();
    let pack = || -> io::Result<Vec<u8>> {
        let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
        for (path, bytes) in files {
            archive
                .start_file(format!("{name}/{path}"), SimpleFileOptions::default().last_modified_time(now))?;
            archive.write_all(&bytes)?;
        }
        Ok(archive.finish()?.into_inner())
    };
    Ok(download(ZIP, pack().map_err(|error| Error::unwritable(Path::new(name), error))?))
}

pub(super) async fn report(State(site): State<Arc<Site>>) -> Response {
    made(site, |series| zipped("report", report_files(series, "", |_| true)?)).await
}

pub(super) async fn export(State(site): State<Arc<Site>>) -> Response {
    made(site, |series| {
        // Beside the sessions, so that their ids go to no other disk.
        let scratch = tempfile::Builder::new()
            .prefix(".download-")
            .tempdir_in(&series.folder)
            .map_err(|error| Error::unwritable(&series.folder, error))?;
        export::export(std::slice::from_ref(&series.folder), scratch.path(), &export::Options::default())?;
        let mut files = Files::new();
        for path in export::files_of_export(scratch.path()) {
            let name =
                path.strip_prefix(scratch.path()).unwrap_or(&path).to_string_lossy().replace('\\', "/");
            files.insert(name, std::fs::read(&path).map_err(|error| Error::unreadable(&path, error))?);
        }
        zipped("export", files)
    })
    .await
}

pub(super) async fn roster(State(site): State<Arc<Site>>) -> Response {
    made(site, |series| Ok(download(CSV, Roster::read(&series.folder)?.csv().into()))).await
}
