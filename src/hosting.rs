//! What hosting any game takes: addresses to listen on and to give out, and bots to fill seats.

use std::io;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};

use snapback_bots::Bot;
use snapback_shared::client::Failure;
use snapback_shared::client::remote::Remote;
use snapback_shared::protocol::greeting::Identity;
use snapback_shared::random::derive;

/// Reads `IP:PORT`, `HOST:PORT`, an IP or a port.
pub fn listen_address(text: &str, default_ip: IpAddr, default_port: u16) -> Result<SocketAddr, String> {
    let by_name = || text.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6);
    (text
        .trim_start_matches(':')
        .parse()
        .ok()
        .map(|port| SocketAddr::new(default_ip, port))
        .filter(|_| !text.starts_with("::")))
    .or_else(|| text.parse().ok().map(|ip| SocketAddr::new(ip, default_port)))
    .or_else(by_name)
    .ok_or_else(|| format!("write it as IP:PORT, as in {}", SocketAddr::new(default_ip, default_port)))
}

/// Each address of a server that listens on `bound`, the likeliest to be reached first.
pub fn own_addresses(bound: SocketAddr) -> Vec<SocketAddr> {
    if !bound.ip().is_unspecified() {
        return vec![bound];
    }
    let mut interfaces = if_addrs::get_if_addrs().unwrap_or_default();
    interfaces.retain(|interface| interface.ip().is_ipv4() == bound.is_ipv4() && !interface.is_link_local());
    interfaces.sort_by_key(|interface| (interface.is_loopback(), !interface.is_oper_up()));
    interfaces.iter().map(|interface| SocketAddr::new(interface.ip(), bound.port())).collect()
}

/// The address at which other computers find a server that listens on `bound`.
pub fn reachable(bound: SocketAddr) -> SocketAddr {
    own_addresses(bound).first().copied().unwrap_or(bound)
}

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
            let (remote, stop) = (Remote::join(server, identity)?, crew.stop.clone());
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
                bot.join()
                    .unwrap_or_else(|_| Err(Failure::Protocol("a bot stopped".into())))
                    .unwrap_or_else(&mut *failed);
            }
        }
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.stop.store(true, Ordering::Relaxed);
        self.bots.drain(..).for_each(|bot| drop(bot.join()));
    }
}
