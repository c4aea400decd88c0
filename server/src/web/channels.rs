//! Each browser's WebRTC channel. To the host it is an address of its own, which no real datagram has.

use std::net::{Ipv6Addr, SocketAddr};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use snapback_shared::net::encryption::is_sealed;
use snapback_shared::net::transport::{MAX_DATAGRAM, admissible};
use snapback_shared::net::{Machine, Outbox};
use snapback_shared::time::{Micros, SECOND};
use str0m::channel::ChannelId;
use str0m::net::{Protocol, Receive};
use str0m::{Event, Input, Output, Rtc, RtcError};

use crate::keyring::Keyring;

/// The most channels, and the most of those that have been offered and not yet used.
const MOST: usize = 1000;
const MOST_UNANSWERED: usize = 100;
/// How long an offer stands, and how long a channel does that has not been heard.
const PATIENCE: Micros = 15 * SECOND;
/// The first 16 bits of the addresses that stand for channels: a range that is reserved for what is to be discarded.
const PREFIX: u16 = 0x100;
/// The least that DTLS and SCTP add to a message.
const WRAPPING_BYTES: usize = 48;
/// SCTP holds messages back after a loss. Beyond this many bytes, a datagram is better lost than late.
const MOST_HELD: usize = MAX_DATAGRAM / 2;

struct Channel {
    rtc: Rtc,
    /// The instant of the host's time 0.
    origin: Instant,
    /// What the host knows it by.
    address: SocketAddr,
    /// The socket, as `rtc` knows it. One that listens on every interface cannot tell where a datagram was sent.
    local: SocketAddr,
    open: Option<ChannelId>,
    heard: Micros,
    due: Micros,
    /// About how many bytes have been written and not yet sent, and never more than that.
    held: usize,
}

#[derive(Default)]
pub(crate) struct Channels {
    all: Vec<Box<Channel>>,
    made: u64,
    /// What has come over them, for the host.
    arrived: Vec<(SocketAddr, Vec<u8>)>,
}

fn is_channel(address: SocketAddr) -> bool {
    matches!(address, SocketAddr::V6(address) if address.ip().segments()[0] == PREFIX)
}

impl Channel {
    fn instant(&self, now: Micros) -> Instant {
        self.origin + Duration::from_micros(now as u64)
    }

    /// An error, or a panic over what a stranger sent, closes this channel alone.
    fn guarded(&mut self, work: impl FnOnce(&mut Self) -> Result<(), RtcError>) {
        if !matches!(catch_unwind(AssertUnwindSafe(|| work(self))), Ok(Ok(()))) {
            self.rtc.disconnect();
        }
    }

    fn flush(
        &mut self,
        now: Micros,
        arrived: &mut Vec<(SocketAddr, Vec<u8>)>,
        out: &mut Outbox,
    ) -> Result<(), RtcError> {
        loop {
            match self.rtc.poll_output()? {
                Output::Transmit(packet) => {
                    self.held =
                        self.held.saturating_sub(packet.contents.len().saturating_sub(WRAPPING_BYTES));
                    out(packet.destination, &packet.contents);
                }
                Output::Event(Event::ChannelOpen(id, _)) => _ = self.open.get_or_insert(id),
                Output::Event(Event::ChannelData(message)) if admissible(&message.data) => {
                    arrived.push((self.address, message.data))
                }
                Output::Event(Event::ChannelClose(_)) => self.rtc.disconnect(),
                Output::Event(_) => {}
                Output::Timeout(at) => {
                    let due = at
                        .saturating_duration_since(self.origin)
                        .as_micros()
                        .try_into()
                        .unwrap_or(Micros::MAX);
                    self.due = Micros::min(due.max(now), self.heard + PATIENCE) + 1;
                    return Ok(());
                }
            }
        }
    }

    fn write(&mut self, datagram: &[u8]) -> Result<(), RtcError> {
        let Some(mut channel) = self.open.and_then(|id| self.rtc.channel(id)) else { return Ok(()) };
        self.held = self.held.min(channel.buffered_amount());
        if self.held <= MOST_HELD && channel.write(true, datagram)? {
            self.held += datagram.len();
        }
        Ok(())
    }
}

impl Channels {
    /// Whether another offer can be taken.
    pub(crate) fn has_room(&self) -> bool {
        self.all.len() < MOST
            && self.all.iter().filter(|channel| channel.open.is_none()).count() < MOST_UNANSWERED
    }

    /// Takes a connection that has just answered an offer, with `local` as its candidate. Its time stands at `at`.
    pub(crate) fn add(&mut self, now: Micros, (rtc, at): (Rtc, Instant), local: SocketAddr) {
        self.made += 1;
        let address = (Ipv6Addr::from_bits(u128::from(PREFIX) << 112 | u128::from(self.made)), 1).into();
        let origin = at.checked_sub(Duration::from_micros(now as u64)).unwrap_or(at);
        self.all.push(Box::new(Channel {
            rtc,
            origin,
            address,
            local,
            open: None,
            heard: now,
            due: now,
            held: 0,
        }));
    }

    /// Takes a datagram off the wire. Returns false if it is a native game's.
    pub(crate) fn receive(&mut self, now: Micros, from: SocketAddr, datagram: &[u8]) -> bool {
        let is_native = admissible(datagram) || is_sealed(datagram);
        let Some(first) = self.all.first().filter(|_| !is_native) else { return is_channel(from) };
        let parsed =
            catch_unwind(AssertUnwindSafe(|| Receive::new(Protocol::Udp, from, first.local, datagram)));
        let Ok(Ok(received)) = parsed else { return true };
        let mut input = Input::Receive(first.instant(now), received);
        if let Some(channel) = self.all.iter_mut().find(|channel| channel.rtc.accepts(&input)) {
            if let Input::Receive(at, _) = &mut input {
                *at = channel.instant(now);
            }
            channel.guarded(|channel| channel.rtc.handle_input(input));
            channel.due = now;
            channel.heard = if channel.open.is_some() { now } else { channel.heard };
        }
        true
    }

    /// Gives `host` what has come, polls it, and sends what it has for browsers over their channels. The rest goes
    /// through `keyring`.
    pub(crate) fn poll(
        &mut self,
        now: Micros,
        host: &mut impl Machine,
        keyring: &mut Keyring,
        out: &mut Outbox,
    ) -> Micros {
        let Self { all, arrived, .. } = self;
        for channel in all.iter_mut().filter(|channel| channel.due <= now) {
            channel.guarded(|channel| {
                channel.flush(now, arrived, out)?;
                channel.rtc.handle_input(Input::Timeout(channel.instant(now)))?;
                channel.flush(now, arrived, out)
            });
        }
        all.retain(|channel| channel.rtc.is_alive() && now - channel.heard <= PATIENCE);
        for (from, datagram) in arrived.drain(..) {
            host.receive(now, from, &datagram);
        }
        let next = host.poll(now, &mut |to, datagram| {
            if !is_channel(to) {
                keyring.send(to, datagram, out);
            } else if let Some(channel) = all.iter_mut().find(|channel| channel.address == to) {
                channel.guarded(|channel| {
                    // So that SCTP knows when it sends this.
                    channel.rtc.handle_input(Input::Timeout(channel.instant(now)))?;
                    channel.flush(now, arrived, out)?;
                    channel.write(datagram)?;
                    channel.flush(now, arrived, out)
                });
            }
        });
        all.iter().map(|channel| channel.due).fold(if arrived.is_empty() { next } else { now }, Micros::min)
    }
}
