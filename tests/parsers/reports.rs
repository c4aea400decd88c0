//! What a server does with the reports of a client under lockstep that is not honest, or not right.

use std::sync::Arc;

use snapback_shared::content::Content;
use snapback_shared::physics::command::Buttons;
use snapback_shared::protocol::body::Upward;
use snapback_shared::protocol::input::Input;
use snapback_shared::protocol::input_log::Run;
use snapback_shared::protocol::relay::{Exchange, Report};
use snapback_shared::random::Stream;
use snapback_shared::settings::{Netcode, Settings};
use snapback_shared::sim::Outcome;
use snapback_shared::time::{LAST_TICK, MS};
use snapback_study::entries::Entry;
use snapback_study::plan::Plan;

use crate::rogue::RogueClient;
use crate::support::seeded::{Dice, LIGHT, each_seed};

/// How the first attempt of 2 s ends, if it does within 130 s, for a client that sends these reports.
fn first_outcome(mut report: impl FnMut(u32) -> Report) -> Option<Outcome> {
    let settings =
        Settings { netcode: Netcode::Lockstep, duration_s: 2, countdown_s: 0, ..Settings::default() };
    let mut rogue = RogueClient::new(&Arc::new(Plan::of_rounds(
        "test",
        vec![vec![settings]],
        Arc::new(Content::read(LIGHT.sources.clone()).unwrap()),
    )));
    (1..6500).find_map(|step| {
        let mut report = report(step);
        report.exchange.attempt = 1;
        rogue.exchange_body(20 * MS, &Upward::Report(report));
        rogue
            .entries
            .iter()
            .find_map(|entry| if let Entry::Ended(ended) = entry { Some(ended.outcome) } else { None })
    })
}

/// Of a client that touches nothing, and claims this of its world.
fn idle(step: u32, checksum: (u32, u32)) -> Report {
    let run = Run { seat: 0, first: step.saturating_sub(6) * 2 + 1, inputs: vec![Input::default(); 12] };
    Report {
        exchange: Exchange { runs: vec![run], ..Exchange::default() },
        played: 2 * step,
        checksum,
        ..Report::default()
    }
}

#[test]
fn a_world_that_differs_interrupts_the_round() {
    // No round of 2 s has a 500th tick, so that claim is never put to the test.
    assert_eq!(first_outcome(|step| idle(step, (500, 1))), Some(Outcome::TimeUp));
    assert_eq!(first_outcome(|step| idle(step, (60, 1))), Some(Outcome::Interrupted));
}

#[test]
fn a_client_that_sends_no_inputs_holds_no_round_for_ever() {
    assert_eq!(
        first_outcome(|_| Report { checksum: (500, 1), ..Report::default() }),
        Some(Outcome::Interrupted)
    );
}

#[test]
fn no_report_panics_the_server() {
    each_seed(30, |seed| {
        let dice = &mut Stream::new(seed, "reports", 0);
        let outcome = first_outcome(|step| {
            let tick = |dice: &mut Stream| dice.pick(&[0, 1, step, 2 * step, LAST_TICK - 1]);
            let input = Input { held: Buttons(dice.below(32) as u8), ..Input::default() };
            let run = Run { seat: dice.index(4), first: tick(dice), inputs: vec![input; dice.index(13)] };
            let complete = (0..dice.index(5)).map(|_| tick(dice)).collect();
            let exchange =
                Exchange { attempt: 1, complete, runs: vec![run], stalled: dice.pick(&[0, 1 << 36]) };
            Report {
                exchange,
                played: tick(dice),
                is_finished: dice.one_in(99),
                checksum: (500, 1),
                fps: None,
            }
        });
        assert!(outcome.is_some());
    });
}
