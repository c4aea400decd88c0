//! A client in real time. Outside a browser it has its own threads, so that a slow frame never holds up the network.

#![cfg_attr(target_family = "wasm", allow(unused))]

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, ToSocketAddrs, UdpSocket};
use std::thread::sleep;
use std::time::{Duration, UNIX_EPOCH};

use super::{Client, Failure, Player, Standing};
#[cfg(target_family = "wasm")]
use crate::net::page::Driver;
#[cfg(not(target_family = "wasm"))]
use crate::net::{encryption::Encrypted, udp::Driver};
use crate::protocol::DEFAULT_PORT;
use crate::protocol::greeting::Identity;
use crate::protocol::step::Exit;
use crate::time::{MS, Micros};

/// How long a closing client waits for the server to acknowledge its goodbye.
const GOODBYE: Micros = 500 * MS;

/// A running client. In a browser, WebRTC encrypts for it.
#[cfg(target_family = "wasm")]
pub type Remote = Driver<Client>;

/// A running client.
#[cfg(not(target_family = "wasm"))]
pub struct Remote(Driver<Encrypted<Client>>);

/// The address of `HOST` or `HOST:PORT`.
pub fn resolve(server: &str) -> Result<SocketAddr, String> {
    let server = server.trim();
    let bare = server.trim_matches(['[', ']']);
    let lacks_port = bare.parse::<IpAddr>().is_ok() || !server.contains(':');
    let found = if lacks_port { (bare, DEFAULT_PORT).to_socket_addrs() } else { server.to_socket_addrs() };
    // Servers listen on IPv4 unless told otherwise, and `localhost` has an address of each kind.
    let address = found
        .map_err(|error| error.to_string())
        .and_then(|all| all.min_by_key(SocketAddr::is_ipv6).ok_or("it has no address".into()));
    address.map_err(|cause| {
        format!(
            "cannot find the server `{server}` ({cause}); give HOST or HOST:PORT, as the server prints it"
        )
    })
}

/// A socket from which to reach `server`, and the address to send to.
pub fn socket_toward(server: SocketAddr) -> io::Result<(UdpSocket, SocketAddr)> {
    let (server_ip, local): (IpAddr, IpAddr) = match server.ip() {
        IpAddr::V4(ip) if ip.is_unspecified() => (Ipv4Addr::LOCALHOST.into(), Ipv4Addr::LOCALHOST.into()),
        IpAddr::V4(ip) if ip.is_loopback() => (ip.into(), Ipv4Addr::LOCALHOST.into()),
        IpAddr::V4(ip) => (ip.into(), Ipv4Addr::UNSPECIFIED.into()),
        IpAddr::V6(ip) if ip.is_unspecified() => (Ipv6Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()),
        IpAddr::V6(ip) => (ip.into(), Ipv6Addr::UNSPECIFIED.into()),
    };
    Ok((UdpSocket::bind((local, 0))?, SocketAddr::new(server_ip, server.port())))
}

#[cfg(target_family = "wasm")]
impl Remote {
    /// Starts joining `server`.
    pub fn join(server: SocketAddr, identity: Identity) -> io::Result<Self> {
        let mut client = Client::new(server, identity, 0);
        client.run_in_browser();
        Ok(Self::start(client))
    }

    /// Says goodbye, once: a page cannot wait.
    pub fn leave(&self) {
        self.with(|client, _| client.leave());
    }
}

#[cfg(not(target_family = "wasm"))]
impl Remote {
    /// Starts joining `server`.
    pub fn join(server: SocketAddr, identity: Identity) -> io::Result<Self> {
        let (socket, server) = socket_toward(server)?;
        let code = identity.code.clone();
        Driver::start(socket, Encrypted::new(Client::new(server, identity, 0), &code)).map(Self)
    }

    /// Visits the client, with the time. The network waits meanwhile, so be brief.
    pub fn with<T>(&self, visit: impl FnOnce(&mut Client, Micros) -> T) -> T {
        self.0.with(|encrypted, now| visit(&mut encrypted.machine, now))
    }

    /// Whether one of its threads has died, which only a bug can cause.
    pub fn broken(&self) -> bool {
        self.0.broken()
    }

    /// Lets `player` play until the session is over, or `stop` says so.
    pub fn play(&self, player: &mut dyn Player, stop: &dyn Fn() -> bool) -> Result<(), Failure> {
        while !stop() && !self.broken() {
            let (next, standing) = self.with(|client, now| {
                let next = player.frame(now, client);
                client.note_shown(UNIX_EPOCH.elapsed().map_or(0, |since| since.as_micros() as i64));
                (next, client.standing().clone())
            });
            player.think();
            match standing {
                Standing::Failed(failure) => return Err(failure),
                Standing::Closed => {
                    return match self.with(|client, _| client.exit()) {
                        Some(Exit::ScreenedOut) => Err(Failure::ScreenedOut),
                        _ => Ok(()),
                    };
                }
                _ => sleep(Duration::from_micros((next - self.0.now()).max(0) as u64)),
            }
        }
        self.leave();
        if self.broken() { Err(Failure::Protocol("the network thread stopped".into())) } else { Ok(()) }
    }

    /// Says goodbye, so that the server need not wait to find out. Takes half a second at most.
    pub fn leave(&self) {
        let deadline = self.with(|client, now| {
            client.leave();
            now + GOODBYE
        });
        while self.with(|client, now| now < deadline && client.has_unsent()) {
            sleep(Duration::from_millis(2));
        }
    }
}
