//! The network between here and a server, measured with probes that the server sends back.

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use snapback_shared::client::remote::socket_toward;
use snapback_shared::net::transport::{MAX_PAYLOAD, Transport};
use snapback_shared::net::udp::Driver;
use snapback_shared::net::{Machine, Outbox};
use snapback_shared::protocol::greeting::{self, Greeting, Probe};
use snapback_shared::time::{MS, Micros, SECOND};

const EVERY: Micros = 20 * MS;
/// One probe in so many is as large as a datagram can be.
const LARGE_EVERY: usize = 10;
/// What a large probe holds besides its padding.
const WRAPPING_BYTES: usize = 18;

/// What came back.
#[derive(Default)]
pub(super) struct Path {
    /// For each probe, unless it was lost.
    pub small: Vec<Option<Micros>>,
    pub large: Vec<Option<Micros>>,
    /// The server's protocol, if that is not ours.
    pub other_version: Option<u32>,
}

struct Prober {
    server: SocketAddr,
    transport: Transport,
    /// After this it only listens, so that a slow answer is not taken for a lost one.
    until: Micros,
    /// When each probe went, and its round trip.
    probes: Vec<(Micros, Option<Micros>)>,
    other_version: Option<u32>,
}

impl Machine for Prober {
    fn receive(&mut self, now: Micros, _: SocketAddr, datagram: &[u8]) {
        match self.transport.receive(now, datagram, |payload| greeting::read(payload).ok()) {
            Some(Greeting::Ours(Probe::Pong(number, _))) => {
                if let Some((sent, round_trip)) = self.probes.get_mut(usize::from(number)) {
                    round_trip.get_or_insert(now - *sent);
                }
            }
            Some(Greeting::Other(version)) => self.other_version = Some(version),
            _ => {}
        }
    }

    fn poll(&mut self, now: Micros, out: &mut Outbox) -> Micros {
        let due = self.probes.last().map_or(0, |&(sent, _)| sent + EVERY);
        if now >= self.until {
            return now + SECOND;
        } else if now < due {
            return due;
        }
        let number = self.probes.len();
        let padding_bytes =
            if number.is_multiple_of(LARGE_EVERY) { MAX_PAYLOAD - WRAPPING_BYTES } else { 40 };
        let padding = vec![0; padding_bytes];
        let probe = greeting::write(&Probe::Ping(number as u16, padding.into()));
        self.transport.send(now, probe, &mut |datagram| out(self.server, datagram));
        self.probes.push((now, None));
        now + EVERY
    }
}

pub(super) fn measure(server: SocketAddr, span: Duration) -> io::Result<Path> {
    let (socket, server) = socket_toward(server)?;
    let until = span.as_micros() as Micros - 3 * SECOND / 2;
    let prober =
        Prober { server, transport: Transport::default(), until, probes: Vec::new(), other_version: None };
    let driver = Driver::start(socket, prober)?;
    std::thread::sleep(span);
    Ok(driver.with(|prober, now| {
        // On a slow path the last answers are still on their way.
        let slowest = prober.probes.iter().filter_map(|&(_, round_trip)| round_trip).max().unwrap_or(0);
        prober.probes.retain(|&(sent, _)| sent + slowest + 10 * MS < now);
        let mut path = Path { other_version: prober.other_version, ..Path::default() };
        for (number, &(_, round_trip)) in prober.probes.iter().enumerate() {
            if number.is_multiple_of(LARGE_EVERY) {
                path.large.push(round_trip);
            } else {
                path.small.push(round_trip);
            }
        }
        path
    }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_largest_probe_just_fills_a_datagram() {
        let probe = Probe::Ping(u16::MAX, vec![0; MAX_PAYLOAD - WRAPPING_BYTES].into());
        assert_eq!(greeting::write(&probe).len(), MAX_PAYLOAD);
    }
}
