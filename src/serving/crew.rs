//! Bots that fill seats in real time.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use snapback_bots::Bot;
use snapback_shared::client::Failure;
use snapback_shared::client::remote::Remote;
use snapback_shared::protocol::greeting::Identity;
use snapback_shared::random::derive;

/// Bots that play as real UDP clients, each on its own threads. Dropping it sends them away.
pub struct Crew {
    stop: Arc<AtomicBool>,
    bots: Vec<JoinHandle<Result<(), Failure>>>,
}

impl Crew {
    /// Starts a bot for each identity. Each one's character follows from `seed`.
    pub fn start(server: SocketAddr, identities: Vec<Identity>, seed: u64) -> io::Result<Self> {
        let mut crew = Self { stop: Arc::default(), bots: Vec::new() };
        for (index, identity) in (0..).zip(identities) {
            let remote = Remote::join(server, identity)?;
            let stop = crew.stop.clone();
            let play = move || {
                remote.play(&mut Bot::new(derive(seed, "bot", index)), &|| stop.load(Ordering::Relaxed))
            };
            crew.bots.push(thread::Builder::new().name("bot".into()).spawn(play)?);
        }
        Ok(crew)
    }

    /// Waits until every bot's session is over, or `stop` says so. Each failure goes to `failed` as it happens.
    pub fn wait(&mut self, stop: &dyn Fn() -> bool, failed: &mut dyn FnMut(Failure)) {
        while !self.bots.is_empty() && !stop() {
            thread::sleep(std::time::Duration::from_millis(50));
            for bot in self.bots.extract_if(.., |bot| bot.is_finished()) {
                match bot.join() {
                    Ok(Ok(())) => {}
                    Ok(Err(failure)) => failed(failure),
                    Err(_) => failed(Failure::Protocol("a bot stopped".into())),
                }
            }
        }
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        for bot in self.bots.drain(..) {
            drop(bot.join());
        }
    }
}
