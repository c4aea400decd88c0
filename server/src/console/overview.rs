//! A series' own pages: the waiting room with the list of sessions, and the figures so far.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::extract::State;
use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use maud::{DOCTYPE, html};
use snapback_analysis::report;
use snapback_records::Listing;
use snapback_study::procedure::Completeness;

use super::{Site, words};
use crate::status::RoundState;
use crate::{LobbyStatus, RunningHost};

/// The report has its style within it, and loads nothing.
const REPORT_POLICY: &str =
    "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; frame-ancestors 'none'";
const REFRESH_S: u32 = 2;

/// What the console of a series shows besides its running sessions.
pub struct Series {
    /// Its host.
    pub host: RunningHost,
    /// The study's folder.
    pub folder: PathBuf,
    /// The sessions that had finished when this server started, and so have no console.
    pub finished: Vec<Listing>,
}

pub(super) struct Overview {
    series: Series,
    /// Whether a report is being made. One at a time leaves the sessions their processor.
    reporting: AtomicBool,
}

impl Overview {
    pub(super) fn new(series: Series) -> Self {
        Self { series, reporting: AtomicBool::new(false) }
    }

    pub(super) fn room(&self) -> LobbyStatus {
        self.series.host.with(|host, now| host.lobby_status(now))
    }
}

pub(super) fn page(site: &Site) -> String {
    let room = site.overview.as_ref().map(Overview::room).unwrap_or_default();
    let sessions = site.sessions();
    let finished = sessions.iter().filter(|session| session.monitor().status.finished).count();
    let earlier = site.overview.as_ref().map_or(&[][..], |overview| &overview.series.finished);
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="refresh" content=(REFRESH_S);
                title { (room.plan) " · Snapback console" }
                link rel="stylesheet" href={ "/console.css?token=" (site.token) };
            }
            body {
                header.row {
                    div {
                        h1 { (sessions.len() - finished) " running, " (earlier.len() + finished) " finished, " (room.sessions_left) " to come" }
                        p.quiet { "Plan " b { (room.plan) } " · join code " b { (room.code) } }
                    }
                    a href={ "/figures?token=" (site.token) } target="_blank" { "Figures so far" }
                }
                section #room {
                    h2 { "Waiting room" }
                    p {
                        (room.arriving) " arriving, " (room.waited_s.len()) " in the queue"
                        @if let Some(longest_s) = room.waited_s.iter().max() { ", the first for " (longest_s) " s" }
                        "."
                        @for (how, count) in &room.left { " Left as " (how.replace('_', " ")) ": " (count) "." }
                    }
                }
                section #sessions {
                    h2 { "Sessions" }
                    table {
                        thead { tr { th { "Session" } th { "Who" } th { "Rounds" } th { "State" } } }
                        tbody { @for listing in earlier {
                            @let who: Vec<_> = listing.people().map(|person| person.id.as_str()).collect();
                            tr {
                                td { (listing.header.name) }
                                td { (who.join(", ")) }
                                td { (listing.rounds_played) " of " (listing.header.rounds()) }
                                td { (if listing.completeness == Completeness::EndedEarly { "Ended early" } else { "Finished" }) ", before this server started" }
                            }
                        } @for session in &sessions {
                            @let monitor = session.monitor();
                            @let (status, warnings) = (&monitor.status, monitor.warnings());
                            @let who: Vec<_> = status.seats.iter().map(|seat| seat.participant.as_deref().unwrap_or("–")).collect();
                            tr {
                                td { a href={ "/?token=" (session.token) } { (status.name) } }
                                td { (who.join(", ")) }
                                td { (status.rounds.iter().filter(|it| matches!(it.state, RoundState::Played(_))).count()) " of " (status.rounds.len()) }
                                td { (words::session(status)) @for warning in warnings { p.warning { (warning) } } }
                            }
                        } }
                    }
                }
            }
        }
    };
    document.into_string()
}

pub(super) async fn figures(State(site): State<Arc<Site>>) -> Response {
    let Some(overview) = &site.overview else {
        return (
            StatusCode::NOT_FOUND,
            "Only a server with --sessions shows figures; use `snapback report`.\n",
        )
            .into_response();
    };
    if overview.reporting.swap(true, Ordering::Relaxed) {
        return (StatusCode::SERVICE_UNAVAILABLE, "The figures are being made; reload in a moment.\n")
            .into_response();
    }
    let pilots = site.sessions().iter().any(|session| session.monitor().status.pilot);
    let folder = overview.series.folder.clone();
    let owner = site.clone();
    let made = tokio::task::spawn_blocking(move || {
        let page = report::page(&[folder], &report::Options { pilots, ..Default::default() });
        if let Some(overview) = &owner.overview {
            overview.reporting.store(false, Ordering::Relaxed);
        }
        page.map_err(|error| error.to_string())
    });
    match made.await.unwrap_or_else(|error| Err(error.to_string())) {
        Ok(page) => ([(header::CONTENT_SECURITY_POLICY, REPORT_POLICY)], Html(page)).into_response(),
        Err(cause) => (StatusCode::INTERNAL_SERVER_ERROR, cause).into_response(),
    }
}
