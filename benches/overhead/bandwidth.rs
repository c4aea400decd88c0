//! UDP payload for each player, in virtual time, where the datagrams are the same as on a real network.

use std::sync::Arc;

use snapback::builtin;
use snapback_lab::simulation::Simulation;
use snapback_lab::virtual_time::Lab;
use snapback_shared::client::view::{Controls, View};
use snapback_shared::client::{Client, Player};
use snapback_shared::content::{Content, Source};
use snapback_shared::physics::command::Buttons;
use snapback_shared::physics::geometry::{Vec2, px};
use snapback_shared::protocol::step::{Reply, Step};
use snapback_shared::random::Stream;
use snapback_shared::settings::Settings;
use snapback_shared::time::{Micros, SECOND, TICK_HZ, tick_time};
use snapback_study::entries::Entry;
use snapback_study::plan::Plan;

/// Always runs and moves the mouse. About once a second it turns, jumps, and fires a shot.
struct Idler {
    stream: Stream,
    frames: u32,
    controls: Controls,
    view: View,
}

impl Player for Idler {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        if let Some((key, Step::Ready { .. })) = client.step() {
            client.reply(key, Reply::Continue);
        }
        client.view(now, &mut self.view);
        let [turn, jump, fire] = [(); 3].map(|()| self.stream.below(TICK_HZ) == 0);
        if turn {
            self.controls.held =
                if self.controls.held == Buttons::RIGHT { Buttons::LEFT } else { Buttons::RIGHT };
        }
        self.controls.pressed = Buttons::JUMP.when(jump) | Buttons::FIRE.when(fire);
        self.controls.pointer = Vec2::from_px(320, 200) + Vec2::polar(self.frames as i32 * 12, px(140));
        client.control(now, self.controls);
        self.frames += 1;
        tick_time(self.frames)
    }
}

fn empty_map(update_hz: u32, latency_ms: u32) {
    let open = ".".repeat(150);
    let text = format!(
        "map = '''\n{}{open}S{open}\n{}\n'''",
        format!("{open}.{open}\n").repeat(20),
        "#".repeat(301)
    );
    let sources = [builtin::sources(), vec![Source { file: "empty.toml".into(), text }]].concat();
    let settings =
        Settings { level: "empty".into(), duration_s: 60, update_hz, latency_ms, ..Settings::default() };
    let plan = Plan::of_rounds(
        "empty",
        vec![vec![settings; 2]],
        Arc::new(Content::read(sources).expect("the level is right")),
    );
    let idler = |seat| {
        Box::new(Idler {
            stream: Stream::new(1, "idler", seat),
            frames: 0,
            controls: Controls::default(),
            view: View::default(),
        }) as _
    };
    for entry in Lab::of_bots(&Arc::new(plan), 1, (0..2).map(idler).collect()).collect() {
        if let Entry::Ended(ended) = entry {
            let down = ended.measures.iter().filter_map(|seat| seat.bytes_down).fold(0.0, f64::max) / 60.0;
            println!("empty map, {update_hz} updates a second, {latency_ms:>3} ms: {down:.0} bytes/s down");
        }
    }
}

/// The busier seat's traffic from the boss's entrance to the round's end, over five sessions.
fn boss_fight(level: &str, latency_ms: u32) {
    let plan = super::plan(&format!(
        "players = 2\n[[round]]\nlevel = '{level}'\nlatency_ms = {latency_ms}\nprediction = 'reconcile'"
    ));
    let simulation = Simulation::new(plan, false);
    let mut bytes = [[0; 2]; 2];
    let mut time = 0;
    for session in 1..=5 {
        let mut lab = simulation.lab(session);
        let carried =
            |lab: &Lab| [0, 1].map(|seat| [lab.desks[seat].down.carried, lab.desks[seat].up.carried]);
        lab.collect_until(|lab| lab.session().world().is_some_and(|world| world.boss_phase));
        let (before, start) = (carried(&lab), lab.now);
        lab.collect_until(|lab| lab.session().world().is_none());
        time += lab.now - start;
        for (total, (after, before)) in bytes
            .as_flattened_mut()
            .iter_mut()
            .zip(carried(&lab).as_flattened().iter().zip(before.as_flattened()))
        {
            *total += after - before;
        }
    }
    let [down, up] = [0, 1].map(|way| bytes[0][way].max(bytes[1][way]) as f64 * SECOND as f64 / time as f64);
    println!(
        "boss of {level:<9} 60 updates a second, {latency_ms:>3} ms: {down:.0} bytes/s down, {up:.0} up"
    );
}

pub(crate) fn run() {
    for (update_hz, latency_ms) in [(25, 0), (25, 100), (50, 0), (50, 100)] {
        empty_map(update_hz, latency_ms);
    }
    for level in ["scrapyard", "foundry"] {
        for latency_ms in [0, 100, 400, 800] {
            boss_fight(level, latency_ms);
        }
    }
}
