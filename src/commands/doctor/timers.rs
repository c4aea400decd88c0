//! How late the threads that drive a server are woken.

use std::io;
use std::net::{Ipv4Addr, SocketAddr, UdpSocket};
use std::time::Duration;

use snapback_shared::net::udp::Driver;
use snapback_shared::net::{Machine, Outbox};
use snapback_shared::random::Stream;
use snapback_shared::time::{MS, Micros, SECOND};

/// Asks to be woken as often as a session of two does, and at no rhythm.
struct Sleeper {
    due: Micros,
    waits: Stream,
    lateness: Vec<Micros>,
}

impl Machine for Sleeper {
    fn receive(&mut self, _: Micros, _: SocketAddr, _: &[u8]) {}

    fn poll(&mut self, now: Micros, _: &mut Outbox) -> Micros {
        if now >= self.due {
            self.lateness.push(now - self.due);
            self.due = now + MS + Micros::from(self.waits.below(6 * MS as u32));
        }
        self.due
    }
}

/// How late each waking was. The first second, in which the window opens, is left out.
pub(super) fn lateness(span: Duration) -> io::Result<Vec<Micros>> {
    let sleeper =
        Sleeper { due: SECOND, waits: Stream::new(1, "waits", 0), lateness: Vec::with_capacity(4096) };
    let driver = Driver::start(UdpSocket::bind((Ipv4Addr::LOCALHOST, 0))?, sleeper)?;
    std::thread::sleep(span);
    Ok(driver.with(|sleeper, _| std::mem::take(&mut sleeper.lateness)))
}
