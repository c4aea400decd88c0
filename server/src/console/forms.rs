//! The forms that give orders. Each is sent to the page's own address, which has the token.

use maud::{Markup, html};

use super::words::Question;
use crate::Order;

/// Tells one showing of a form from every other.
pub(super) fn once() -> Markup {
    html! { input type="hidden" name="once" value=(format!("{:016x}", rand::random::<u64>())); }
}

fn form(order: &Order, label: &str, enabled: bool, confirms: Option<&Question>) -> Markup {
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
            @if let Some(question) = confirms {
                input type="hidden" name="confirmed" value="true";
                input type="hidden" name="seen" value=(question.state);
                (once())
            }
            button.grave[confirms.is_some() || *order == Order::End] name="order" value=(name) disabled[!enabled] { (label) }
        }
    }
}

pub(super) fn button(order: &Order, label: &str) -> Markup {
    form(order, label, true, None)
}

/// One that keeps its place while it cannot be used, so that a double click never meets another there.
pub(super) fn standing_button(order: &Order, label: &str, enabled: bool) -> Markup {
    form(order, label, enabled, None)
}

pub(super) fn confirmation(order: &Order, question: &Question) -> Markup {
    form(order, &question.title, true, Some(question))
}
