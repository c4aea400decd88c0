//! A series' own page: the orders for all of it, the waiting room, and the list of sessions.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Mutex;

use maud::{Markup, html};
use snapback_records::Listing;
use snapback_shared::protocol::step::Exit;
use snapback_study::procedure::Completeness;

use super::forms::standing_button;
use super::monitor::Monitor;
use super::{Site, page, words};
use crate::status::{RoundState, SeatStatus};
use crate::{LobbyStatus, Order, RunningHost};

/// Someone whose step has waited this long for any input may need help.
const STUCK_S: u32 = 120;

/// What the console of a series shows besides its running sessions.
pub struct Series {
    /// Its host.
    pub host: RunningHost,
    /// The study's folder.
    pub folder: PathBuf,
    /// The sessions that had finished when this server started, and so have no console.
    pub finished: Vec<Listing>,
    /// Whether its sessions are rehearsals.
    pub pilot: bool,
}

pub(super) struct Overview {
    pub series: Series,
    /// Held while a report or an export is made. One at a time leaves the sessions their processor.
    pub analysing: Mutex<()>,
    /// The latest forms to have been sent, so that one which is sent again does nothing.
    pub forms: Mutex<VecDeque<String>>,
}

impl Overview {
    pub(super) fn new(series: Series) -> Self {
        Self { series, analysing: Mutex::default(), forms: Mutex::default() }
    }

    pub(super) fn room(&self) -> LobbyStatus {
        self.series.host.with(|host, now| host.lobby_status(now))
    }
}

/// How much a session needs the experimenter, the most first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Need {
    Storage,
    Person,
    Warning,
    Nothing,
    Over,
}

fn stuck_min(seat: &SeatStatus) -> Option<u32> {
    seat.idle_s.filter(|&idle_s| idle_s >= STUCK_S).map(|idle_s| idle_s / 60)
}

fn need(monitor: &Monitor) -> Need {
    let status = &monitor.status;
    if status.storage_trouble.is_some() {
        Need::Storage
    } else if status.finished {
        Need::Over
    } else if status.seats.iter().any(|seat| seat.away || stuck_min(seat).is_some()) {
        Need::Person
    } else if !monitor.warnings().is_empty() {
        Need::Warning
    } else {
        Need::Nothing
    }
}

fn person(id: &str, ending: Option<Exit>, seat: Option<&SeatStatus>) -> Markup {
    html! {
        div {
            (id)
            @if let Some(ending) = ending.filter(|&ending| ending != Exit::Finished) { " " span.tag { (ending.name()) } }
            @if let Some(seat) = seat.filter(|_| ending.is_none()) {
                @if seat.away { " " span.tag.bad { "not connected" } } @else { " " span.quiet { (seat.step) } }
                @if let Some(minutes) = stuck_min(seat) { " " span.tag.bad { "no input for " (minutes) " min" } }
            }
        }
    }
}

fn row(number: usize, token: &str, monitor: &Monitor) -> Markup {
    let status = &monitor.status;
    let played = status.rounds.iter().filter(|it| matches!(it.state, RoundState::Played(_))).count();
    html! {
        tr {
            td { a #{ "session-" (number) } href={ "/?token=" (token) } { (status.name) } }
            td { @for it in &status.people { (person(&it.participant, it.ending, status.seats.get(it.seat - 1))) } }
            td { (played) " of " (status.rounds.len()) }
            td {
                (words::session(status))
                @if let Some((gravest, others)) = monitor.warnings().split_first() {
                    p.warning { (gravest) @if !others.is_empty() { " Its own console has " (others.len()) " more." } }
                }
            }
        }
    }
}

fn earlier_row(listing: &Listing) -> Markup {
    let state = if listing.completeness == Completeness::EndedEarly { "Ended early" } else { "Finished" };
    html! {
        tr {
            td { (listing.header.name) }
            td { @for it in listing.people() { (person(&it.id, it.exit, None)) } }
            td { (listing.rounds_played) " of " (listing.header.rounds()) }
            td { (state) ", before this server started" }
        }
    }
}

fn waiting_room(room: &LobbyStatus) -> Markup {
    html! {
        section #room.live {
            h2 {
                "Waiting room"
                @if room.closed { " " span.tag { "closed" } } @else if room.paused { " " span.tag { "paused" } }
            }
            p {
                (room.arriving) " arriving, " (room.waited_s.len()) " in the queue"
                @if let Some(longest_s) = room.waited_s.iter().max() { ", the first for " (longest_s) " s" }
                "."
                @for (how, count) in &room.left { " Left as " (how.replace('_', " ")) ": " (count) "." }
            }
        }
    }
}

/// With why the last order was refused.
pub(super) fn page(site: &Site, overview: &Overview, refusal: Option<&str>) -> String {
    let room = overview.room();
    let mut rows = Vec::new();
    for (number, session) in (1..).zip(site.sessions()) {
        let monitor = session.monitor();
        rows.push((need(&monitor), row(number, &session.token, &monitor)));
    }
    rows.sort_by_key(|(need, _)| *need);
    let running = site.sessions().iter().filter(|session| !session.monitor().status.finished).count();
    let takes_orders = !room.ended && (running > 0 || !room.closed);
    let address = |path: &str| format!("/{path}?token={}", site.token);
    let body = html! {
        header.row {
            div {
                h1 #state.live { (room.sessions_complete) " of " (room.sessions_wanted) " complete, " (running) " running" }
                p.quiet { "Plan " b { (room.plan) } " · join code " b { (room.code) } }
            }
            #orders.live.row {
                (standing_button(&Order::Pause, "Pause all", takes_orders && !room.paused))
                (standing_button(&Order::Unpause, "Go on", takes_orders && room.paused))
                (standing_button(&Order::End, "End all", takes_orders))
            }
        }
        (page::silence(true))
        (page::refusal(refusal))
        #warnings.live { @for warning in &room.warnings { p.warning { (warning) "." } } }
        p #results {
            a href=(address("figures")) target="_blank" { "Figures so far" } " · Download the "
            a href=(address("report.zip")) { "report" } ", the "
            a href=(address("export.zip")) { "export" } " or the "
            a href=(address("roster.csv")) { "roster" }
        }
        (waiting_room(&room))
        section #sessions.live {
            h2 { "Sessions" }
            table {
                thead { tr { th { "Session" } th { "Who" } th { "Rounds" } th { "State" } } }
                tbody {
                    @for (_, row) in rows { (row) }
                    @for listing in &overview.series.finished { (earlier_row(listing)) }
                }
            }
        }
    };
    page::document(&room.plan, &site.token, body)
}
