//! The console's pages. `maud` escapes every value, so what people typed stays text.

use maud::{DOCTYPE, Markup, html};
use snapback_shared::protocol::question::MAX_TEXT_CHARS;

use super::forms::{self, button, standing_button};
use super::monitor::Monitor;
use super::seats;
use super::words::{self, Question};
use crate::Order;
use crate::status::{RoundState, RoundStatus, Status, TrackStatus};

/// A whole page. `token` is what follows `?token=` in its addresses.
pub(super) fn document(title: &str, token: &str, body: Markup) -> String {
    let document = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Snapback console" }
                link rel="stylesheet" href={ "/console.css?token=" (token) };
            }
            body { (body) script src={ "/console.js?token=" (token) } {} }
        }
    };
    document.into_string()
}

/// Asks whether an order is meant, or `again` if things have changed since it was confirmed.
pub(super) fn confirmation(token: &str, order: &Order, question: &Question, again: bool) -> String {
    let body = html! {
        section #confirmation {
            @if again { p.warning role="alert" { "Not done: things have changed since you were asked. This is what it would do now." } }
            h1 { (question.title) "?" }
            p { (question.effect) }
            .row { (forms::confirmation(order, question)) a href={ "/?token=" (token) } { "Cancel" } }
        }
    };
    document(&question.title, token, body)
}

/// What the script shows while the server does not answer, if that `matters`.
pub(super) fn silence(matters: bool) -> Markup {
    html! {
        @if matters {
            #silent.live.warning role="alert" {
                "The server does not answer, so this page is out of date. If the server was started again, "
                "open the new address that it printed."
            }
        } @else { #silent.live {} }
    }
}

/// Why the last order was refused, if it was.
pub(super) fn refusal(cause: Option<&str>) -> Markup {
    html! { @if let Some(cause) = cause { #refusal.warning role="alert" { "Not done: " (cause) "." } } }
}

/// What a session's page is drawn from.
pub(super) struct Page<'a> {
    pub monitor: &'a Monitor,
    pub token: &'a str,
}

impl Page<'_> {
    /// The console, with why the last order was refused and the note that was refused with it.
    pub(super) fn console(&self, refused: Option<&str>, note: &str) -> String {
        let status = &self.monitor.status;
        let body = html! {
            (self.heading())
            (silence(!status.finished))
            (refusal(refused))
            #warnings.live { @for warning in self.monitor.warnings() { p.warning { (warning) } } }
            @if !seats::are_many(self.monitor) { (seats::all(self.monitor)) }
            #below { (self.schedule()) (self.notes(note)) }
            @if seats::are_many(self.monitor) { (seats::all(self.monitor)) }
        };
        document(&status.name, self.token, body)
    }

    fn heading(&self) -> Markup {
        let status = &self.monitor.status;
        html! {
            header.row {
                div {
                    h1 #state.live { (words::session(status)) }
                    p.quiet {
                        "Session " b { (status.name) } " · plan " b { (status.plan) } " · join code " b { (status.code) }
                        @if let Some((token, _)) = self.token.split_once('&') { " · " a href={ "/?token=" (token) } { "All sessions" } }
                        @if status.pilot { " · " b { "pilot, not analysed" } }
                    }
                }
                #orders.live.row {
                    @if !status.finished && !status.ended {
                        (standing_button(&Order::Pause, "Pause", !status.paused))
                        (standing_button(&Order::Unpause, "Go on", status.paused))
                        (button(&Order::End, "End the session"))
                    }
                }
            }
        }
    }

    fn schedule(&self) -> Markup {
        let Status { rounds, usual, tracks, .. } = &self.monitor.status;
        let rounds: Vec<_> = rounds.iter().filter(|round| round.practice || tracks.is_empty()).collect();
        let played = rounds.iter().filter(|round| matches!(round.state, RoundState::Played(_))).count();
        html! {
            section #schedule.live {
                @if !tracks.is_empty() { (track_table(tracks)) }
                @if !rounds.is_empty() {
                    .row {
                        h2 { "Schedule: " (played) " of " (rounds.len()) " played" }
                        progress value=(played) max=(rounds.len()) {}
                    }
                    @if !usual.is_empty() { p.quiet { "Unless a round says otherwise: " (usual) } }
                    table {
                        thead { tr { th { "Round" } th { "Condition" } th { "State" } th {} } }
                        tbody { @for (round, each) in (1..).zip(rounds) { (round_row(round, each)) } }
                    }
                }
            }
        }
    }

    fn notes(&self, note: &str) -> Markup {
        let status = &self.monitor.status;
        let history: Vec<_> = words::history(status).into_iter().zip(&self.monitor.times).collect();
        html! {
            section {
                h2 { label for="note" { "Notes and orders" } }
                p #closed.live.quiet { @if status.finished { "The session is over, so it takes no more notes." } }
                form method="post" {
                    (forms::once())
                    // A browser drops one line break that comes first.
                    textarea #note name="text" rows="3" autocomplete="off" required readonly[status.finished] data-most=(MAX_TEXT_CHARS)
                        data-session=(status.name) placeholder="A note is stored with the session. Leave names out." { "\n" (note) }
                    p #trouble role="alert" {}
                    button name="order" value="note" hidden[status.finished] { "Add the note" }
                }
                ol #history.live reversed {
                    @for (line, at) in history.iter().rev() {
                        li { @if let Some(at) = at { time datetime=(at) title=(at) { (time_of_day(at)) } " " } (line) }
                    }
                }
            }
        }
    }
}

/// Of a time in RFC 3339. The script puts the reader's own time in its place.
fn time_of_day(at: &str) -> String {
    at.split_once('T').map_or(at, |(_, time)| time).replace('Z', " UTC")
}

fn track_table(tracks: &[TrackStatus]) -> Markup {
    html! {
        h2 { "Tracks" }
        table {
            thead { tr { th { "Condition" } th { "Trials" } th { "Reversals" } th { "Next value" } } }
            tbody { @for track in tracks { tr {
                td { (track.condition) }
                td { (track.trials) }
                td { @if let Some((so_far, all)) = track.reversals { (so_far) " of " (all) } }
                td { @if let Some(value) = track.next { (value) } @else { "ended" } }
            } } }
        }
    }
}

fn round_row(round: u32, each: &RoundStatus) -> Markup {
    html! {
        tr.playing[each.state == RoundState::Playing] #{ "round-" (round) } {
            td { (round) }
            td.condition {
                @if each.differs.is_empty() { span.quiet { "as usual" } } @else {
                    @for part in each.differs.split_inclusive('=') { (part) wbr; }
                }
                @if each.practice { " " span.tag { "practice" } }
            }
            td {
                (words::round(each.state))
                @if each.attempts > 1 { " " span.tag { (each.attempts) " attempts" } }
            }
            td {
                @if each.can_repeat { (button(&Order::Repeat { round }, "Repeat")) }
                @if each.can_skip { (button(&Order::Skip { round }, words::skip_label(each))) }
            }
        }
    }
}
