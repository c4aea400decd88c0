//! The console's seats: a card with a chart for each of a few, and a row for each of many.

use maud::{Markup, html};

use super::chart;
use super::forms::button;
use super::monitor::Monitor;
use crate::Order;
use crate::status::SeatStatus;

/// More seats than this are a table.
const MOST_CARDS: usize = 4;

pub(super) fn are_many(monitor: &Monitor) -> bool {
    monitor.status.seats.len() > MOST_CARDS
}

/// Each figure's line in the chart, its name and its value.
fn figures(seat: &SeatStatus) -> [(&'static str, &'static str, String); 5] {
    let shown = |value: Option<String>| value.unwrap_or("–".into());
    let ms = |value: Option<f64>| shown(value.map(|ms| format!("{ms:.1} ms")));
    [
        ("intended", "Intended", ms(seat.intended_ms)),
        ("measured", "Measured", ms(seat.measured_ms)),
        ("", "Real network", ms(seat.real_ms)),
        ("", "Frame rate", shown(seat.fps.map(|fps| format!("{fps} /s")))),
        ("", "Late inputs", shown(seat.late_inputs.map(|count| count.to_string()))),
    ]
}

fn who(number: usize, seat: &SeatStatus) -> Markup {
    html! {
        "Seat " (number)
        @if let Some(id) = &seat.participant { ": " (id) }
        @if let Some(kind) = seat.kind { " " span.tag { (kind.name()) } }
        @if seat.away { " " span.tag.bad { "not connected" } }
    }
}

fn free(number: usize, seat: &SeatStatus) -> Markup {
    html! { @if seat.can_free { (button(&Order::FreeSeat { seat: number }, "Free the seat")) } }
}

fn card(monitor: &Monitor, number: usize, seat: &SeatStatus) -> Markup {
    html! {
        section {
            .live.row #{ "seat-" (number) } {
                div { h2 { (who(number, seat)) } p.step { (seat.step) } }
                (free(number, seat))
            }
            .live #{ "link-" (number) } {
                dl { @for (line, name, value) in figures(seat) { div { dt class=(line) { (name) } dd { (value) } } } }
                (chart::delay(&monitor.samples[number - 1], monitor.now))
            }
        }
    }
}

fn row(number: usize, seat: &SeatStatus) -> Markup {
    html! {
        .line {
            .live.who #{ "seat-" (number) } {
                b { (who(number, seat)) } span.step { (seat.step) } (free(number, seat))
            }
            dl.live #{ "link-" (number) } {
                @for (_, name, value) in figures(seat) { div { dt { (name) } dd { (value) } } }
            }
        }
    }
}

pub(super) fn all(monitor: &Monitor) -> Markup {
    let seats = (1..).zip(&monitor.status.seats);
    html! {
        @if are_many(monitor) {
            section #roster { h2 { "Seats" } @for (number, seat) in seats { (row(number, seat)) } }
        } @else {
            #seats { @for (number, seat) in seats { (card(monitor, number, seat)) } }
        }
    }
}
