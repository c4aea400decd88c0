//! Answers a browser's offer of a WebRTC connection. The server is ICE-lite: it names its addresses and waits, so no
//! STUN server is needed, and it sends nothing to an address that has not sent to it.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use snapback_shared::net::udp::LARGEST_PACKET;
use str0m::change::SdpOffer;
use str0m::{Candidate, Rtc, RtcConfig, crypto};

/// A full datagram must fit in one packet.
const MTU: usize = 1400;
/// Of what a browser may be sent and has not acknowledged.
const MOST_BUFFERED: usize = 64 << 10;

pub(crate) struct Answerer {
    config: RtcConfig,
    /// The one that each connection knows of.
    pub local: SocketAddr,
    candidates: Vec<Candidate>,
}

fn without_candidates(description: &str) -> impl Iterator<Item = &str> {
    description.lines().filter(|line| !line.starts_with("a=candidate:"))
}

impl Answerer {
    /// Makes the one certificate, which also does all that is slow the first time.
    pub(crate) fn new(addresses: &[SocketAddr]) -> io::Result<Self> {
        let candidates: Vec<_> =
            addresses.iter().filter_map(|&address| Candidate::host(address, "udp").ok()).collect();
        let local = candidates
            .first()
            .ok_or(io::Error::other("this computer has no address to give to browsers"))?
            .addr();
        let provider = crypto::from_feature_flags();
        let certificate = provider
            .dtls_provider
            .generate_certificate()
            .ok_or(io::Error::other("cannot make a certificate"))?;
        let config = RtcConfig::new()
            .set_crypto_provider(Arc::new(provider))
            .set_dtls_cert(certificate)
            .set_ice_lite(true)
            .clear_codecs()
            .set_mtu(MTU..=LARGEST_PACKET)
            .set_sctp_max_buffered_amount(MOST_BUFFERED);
        Ok(Self { config, local, candidates })
    }

    /// The connection, and the answer. There is none unless the offer is of data channels alone.
    pub(crate) fn answer(&self, now: Instant, offer: &str) -> Option<(Rtc, String)> {
        let mut media = offer.lines().filter(|line| line.starts_with("m="));
        (media.next()?.starts_with("m=application ") && media.next().is_none()).then_some(())?;
        let offer = SdpOffer::from_sdp_string(
            &without_candidates(offer).map(|line| format!("{line}\r\n")).collect::<String>(),
        )
        .ok()?;
        let mut rtc = self.config.clone().build(now);
        rtc.add_local_candidate(self.candidates[0].clone());
        let answer = rtc.sdp_api().accept_offer(offer).ok()?.to_sdp_string();
        let candidates = (1..).zip(&self.candidates).map(|(rank, it): (u32, _)| {
            let (ip, port) = (it.addr().ip(), it.addr().port());
            format!(
                "a=candidate:{rank} 1 udp {} {ip} {port} typ host",
                self.candidates[0].prio() - 256 * rank
            )
        });
        let lines = without_candidates(&answer).map(String::from).chain(candidates);
        Some((rtc, lines.map(|line| line + "\r\n").collect()))
    }
}
