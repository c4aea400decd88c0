//! The console's pages. `maud` escapes every value, so what people typed stays text.

use maud::{DOCTYPE, Markup, html};
use snapback_shared::protocol::question::MAX_TEXT_CHARS;

use super::chart;
use super::monitor::Monitor;
use super::words::{self, Question};
use crate::Order;
use crate::status::{RoundState, SeatStatus};

/// Fetches the page every second and swaps in those `live` parts that have changed. The rest is left alone, so a
/// note that is being typed, or a button that is being pressed, is not disturbed.
pub const SCRIPT: &str = r#"async function refresh() {
  const text = await fetch(location.href, { signal: AbortSignal.timeout(4000) })
    .then((reply) => reply.ok && reply.text(), () => false).catch(() => false);
  document.body.classList.toggle("stale", !text);
  for (const part of new DOMParser().parseFromString(text || "", "text/html").querySelectorAll(".live")) {
    const shown = document.getElementById(part.id);
    if (!shown.isEqualNode(part)) shown.replaceWith(part);
  }
  setTimeout(refresh, 1000);
}
setTimeout(refresh, 1000);
"#;

/// What a page is drawn from.
pub struct Page<'a> {
    pub monitor: &'a Monitor,
    pub token: &'a str,
}

/// A form that gives an order. It is sent to the page's own address, which has the token.
fn button(order: &Order, label: &str, confirmed: bool) -> Markup {
    let (name, number) = match *order {
        Order::Pause => ("pause", None),
        Order::Unpause => ("unpause", None),
        Order::Repeat { round } => ("repeat", Some(("round", round as usize))),
        Order::Skip { round } => ("skip", Some(("round", round as usize))),
        Order::FreeSeat { seat } => ("free_seat", Some(("seat", seat))),
        Order::Note { .. } => ("note", None),
        Order::End => ("end", None),
    };
    html! {
        form method="post" {
            @if let Some((key, number)) = number { input type="hidden" name=(key) value=(number); }
            @if confirmed { input type="hidden" name="confirmed" value="true"; }
            button.grave[confirmed || *order == Order::End] name="order" value=(name) { (label) }
        }
    }
}

impl Page<'_> {
    fn address(&self, path: &str) -> String {
        format!("/{path}?token={}", self.token)
    }

    fn document(&self, body: Markup) -> String {
        let document = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title { (self.monitor.status.name) " · Snapback console" }
                    link rel="stylesheet" href=(self.address("console.css"));
                }
                body { (body) }
            }
        };
        document.into_string()
    }

    /// Asks whether an order is meant.
    pub fn confirmation(&self, order: &Order, question: &Question) -> String {
        self.document(html! {
            section #confirmation {
                h1 { (question.title) "?" }
                p { (question.effect) }
                .row { (button(order, &question.title, true)) a href=(self.address("")) { "Cancel" } }
            }
        })
    }

    /// The console, with why the last order was refused and the note that was refused with it.
    pub fn console(&self, refusal: Option<&str>, note: &str) -> String {
        let status = &self.monitor.status;
        self.document(html! {
            (self.heading())
            @if !status.finished {
                #silent.live.warning role="alert" {
                    "The server does not answer, so this page is out of date. If the server was started again, "
                    "open the new address that it printed."
                }
            } @else { #silent.live {} }
            @if let Some(refusal) = refusal { #refusal.warning role="alert" { "Not done: " (refusal) "." } }
            #warnings.live { @for warning in self.monitor.warnings() { p.warning { (warning) } } }
            #seats { @for (index, seat) in status.seats.iter().enumerate() { (self.seat(index, seat)) } }
            #below { (self.schedule()) (self.notes(note)) }
            script src=(self.address("console.js")) {}
        })
    }

    fn heading(&self) -> Markup {
        let status = &self.monitor.status;
        html! {
            header.row {
                div {
                    h1 #state.live { (words::session(status)) }
                    p.quiet {
                        "Session " b { (status.name) } " · plan " b { (status.plan) } " · join code " b { (status.code) }
                        @if status.pilot { " · " b { "pilot, not analysed" } }
                    }
                }
                #orders.live.row {
                    @if !status.finished && !status.ended {
                        @if status.paused { (button(&Order::Unpause, "Go on", false)) }
                        @else { (button(&Order::Pause, "Pause", false)) }
                        (button(&Order::End, "End the session", false))
                    }
                }
            }
        }
    }

    fn seat(&self, index: usize, seat: &SeatStatus) -> Markup {
        let number = index + 1;
        let ms = |value: Option<f64>| value.map(|ms| format!("{ms:.1} ms"));
        let facts = [
            ("intended", "Intended", ms(seat.intended_ms)),
            ("measured", "Measured", ms(seat.measured_ms)),
            ("", "Real network", ms(seat.real_ms)),
            ("", "Frame rate", seat.fps.map(|fps| format!("{fps} /s"))),
            ("", "Late inputs", seat.late_inputs.map(|count| count.to_string())),
        ];
        html! {
            section {
                .live.row #{ "seat-" (number) } {
                    div {
                        h2 {
                            "Seat " (number)
                            @if let Some(id) = &seat.participant { ": " (id) }
                            @if let Some(kind) = seat.kind { " " span.tag { (kind.name()) } }
                            @if seat.away { " " span.tag.bad { "not connected" } }
                        }
                        p.step { (seat.step) }
                    }
                    @if seat.can_free { (button(&Order::FreeSeat { seat: number }, "Free the seat", false)) }
                }
                .live #{ "link-" (number) } {
                    dl {
                        @for (line, name, value) in facts {
                            div { dt class=(line) { (name) } dd { (value.as_deref().unwrap_or("–")) } }
                        }
                    }
                    (chart::delay(&self.monitor.samples[index], self.monitor.now))
                }
            }
        }
    }

    fn schedule(&self) -> Markup {
        let rounds = &self.monitor.status.rounds;
        let played = rounds.iter().filter(|round| matches!(round.state, RoundState::Played(_))).count();
        html! {
            section #schedule.live {
                .row {
                    h2 { "Schedule: " (played) " of " (rounds.len()) " played" }
                    progress value=(played) max=(rounds.len()) {}
                }
                table {
                    thead { tr { th { "Round" } th { "Condition" } th { "State" } th { "Attempts" } th {} } }
                    tbody {
                        @for (round, each) in (1..).zip(rounds) {
                            tr.playing[each.state == RoundState::Playing] #{ "round-" (round) } {
                                td { (round) }
                                td { (each.condition) @if each.practice { " " span.tag { "practice" } } }
                                td { (words::round(each.state)) }
                                td { @if each.attempts > 0 { (each.attempts) } }
                                td {
                                    @if each.can_repeat { (button(&Order::Repeat { round }, "Repeat", false)) }
                                    @if each.can_skip { (button(&Order::Skip { round }, "Skip", false)) }
                                }
                            }
                        }
                    }
                }
            }
        }
    }

    fn notes(&self, note: &str) -> Markup {
        html! {
            section {
                h2 { label for="note" { "Notes and orders" } }
                form method="post" {
                    textarea #note name="text" rows="3" required maxlength=(MAX_TEXT_CHARS)
                        placeholder="A note is stored with the session. Leave names out." { (note) }
                    button name="order" value="note" { "Add the note" }
                }
                ol #history.live reversed {
                    @for action in self.monitor.status.actions.iter().rev() { li { (words::done(action)) } }
                }
            }
        }
    }
}
