//! A steady tick allocates nothing outside laminar.

use std::sync::Arc;

use snapback_bots::Bot;
use snapback_lab::virtual_time::Lab;
use snapback_shared::net::transport::Transport;

use crate::rig::ticks_played;
use crate::support::plan_reading::parse;

#[test]
fn a_steady_tick_allocates_only_laminars_buffers() {
    let (mut sender, mut receiver) = (Transport::default(), Transport::default());
    let mut pass =
        || sender.send(0, vec![0; 40], &mut |datagram| _ = receiver.receive(0, datagram, |_| Some(())));
    pass();
    let for_each_datagram = allocation_counter::measure(pass).count_total;

    let text = "players = 2\n[[round]]\nlatency_ms = 100\nprediction = 'reconcile'";
    let plan = Arc::new(parse(text).unwrap());
    let mut lab = Lab::of_bots(&plan, 1, vec![Box::new(Bot::new(1)), Box::new(Bot::new(2))]);
    lab.collect_until(|lab| ticks_played(lab) == 600);
    // Each seat sends one datagram a tick, and is sent one.
    let extra = (600..3000).map(|tick| {
        let allocations = allocation_counter::measure(|| {
            while ticks_played(&lab) == tick {
                lab.step();
            }
        });
        allocations.count_total.saturating_sub(4 * for_each_datagram)
    });
    // A tick is not steady when there are more enemies, or more of anything, than ever before.
    let unsteady = extra.filter(|&extra| extra > 0).count();
    assert!(unsteady < 2400 / 50, "{unsteady} of 2400 ticks allocated");
}
