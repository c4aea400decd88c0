//! The game's own work for each frame of a boss fight: taking the client's view, and turning it into the quads
//! that go to GL. Two bots play in virtual time. Run it with `cargo bench --bench frame`.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;

use snapback::local_games::LocalGames;
use snapback_bots::Bot;
use snapback_game::paint::{Canvas, point};
use snapback_game::scene::Scene;
use snapback_game::{Company, LocalGame};
use snapback_lab::virtual_time::Lab;
use snapback_shared::client::view::Phase;
use snapback_shared::client::{Client, Player};
use snapback_shared::time::{Micros, SECOND, as_ms, percentile};

/// Each frame's time and quads.
type Samples = Rc<RefCell<Vec<(Micros, usize)>>>;

/// A bot whose every view is also drawn. Its thinking is timed too, so the figures err on the high side.
struct Watched {
    bot: Bot,
    scene: Scene,
    canvas: Canvas,
    samples: Samples,
}

impl Player for Watched {
    fn frame(&mut self, now: Micros, client: &mut Client) -> Micros {
        let began = Instant::now();
        let next = self.bot.frame(now, client);
        let view = self.bot.view();
        if client.round().is_some_and(|round| round.summary.is_none()) && view.phase == Phase::Playing {
            let time_s = now as f64 / SECOND as f64;
            self.canvas.begin(point(1920.0, 1080.0));
            self.scene.draw(&mut self.canvas, view, time_s);
            self.scene.reticle(&mut self.canvas, view, time_s);
            self.canvas.finish();
            if view.boss.is_some() {
                self.samples.borrow_mut().push((began.elapsed().as_micros() as Micros, self.canvas.quads()));
            }
        }
        next
    }
}

fn main() {
    let local = LocalGames::new().expect("the built-in content is sound");
    println!(
        "{:<10} {:>7} {:>7} {:>7} {:>7} {:>11}",
        "level", "frames", "p50 ms", "p99 ms", "max ms", "most quads"
    );
    for level in ["scrapyard", "foundry"] {
        let settings =
            [("level", level), ("duration_s", "300"), ("latency_ms", "100"), ("prediction", "smooth")];
        let game = LocalGame { company: Company::Bot, ..LocalGame::solo(&settings, false) };
        let plan = Arc::new(local.plan(&game).expect("the level is built in"));
        let samples = Samples::default();
        for seed in 1..=3 {
            let (scene, samples) = (Scene::new(plan.content.clone()), samples.clone());
            let watched = Watched { bot: Bot::new(seed), scene, canvas: Canvas::default(), samples };
            Lab::of_bots(&plan, seed, vec![Box::new(watched), Box::new(Bot::new(seed + 100))]).collect();
        }
        let (mut times, quads): (Vec<Micros>, Vec<usize>) = samples.take().into_iter().unzip();
        let [median, p99, most] =
            [50, 99, 100].map(|pct| as_ms(percentile(&mut times, pct).expect("the bots reach the boss")));
        let quads = quads.into_iter().max().unwrap_or(0);
        println!("{level:<10} {:>7} {median:>7.3} {p99:>7.3} {most:>7.3} {quads:>11}", times.len());
    }
}
