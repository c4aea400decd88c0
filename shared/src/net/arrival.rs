//! Receives a datagram, with how long it has waited in the socket. On a busy computer a thread can take milliseconds to wake, and
//! that wait would be added to the delay that the plan asks for. Only Linux is asked when a datagram came.

use std::io;
use std::net::{SocketAddr, UdpSocket};

use crate::time::Micros;

/// A datagram that is now in the caller's buffer.
pub(super) struct Received {
    pub length: usize,
    pub from: SocketAddr,
    pub waited: Micros,
}

/// Has the system note when each datagram comes.
#[cfg(target_os = "linux")]
pub(super) fn stamp(socket: &UdpSocket) {
    use nix::sys::socket::{setsockopt, sockopt};

    // Without it, a datagram is taken to have come when it is read.
    _ = setsockopt(socket, sockopt::ReceiveTimestampns, &true);
}

/// Waits for the next datagram.
#[cfg(target_os = "linux")]
pub(super) fn receive(socket: &UdpSocket, buffer: &mut [u8]) -> io::Result<Received> {
    use std::os::fd::AsRawFd;
    use std::time::{Duration, UNIX_EPOCH};

    use nix::sys::socket::{ControlMessageOwned, MsgFlags, SockaddrStorage, recvmsg};
    use nix::sys::time::TimeSpec;

    /// The stamp is by the time of day, which can be set. A longer wait than this is not believed.
    const LONGEST_WAIT: Duration = Duration::from_millis(20);

    let mut parts = [io::IoSliceMut::new(buffer)];
    let mut control = nix::cmsg_space!(TimeSpec);
    let message =
        recvmsg::<SockaddrStorage>(socket.as_raw_fd(), &mut parts, Some(&mut control), MsgFlags::empty())?;
    let waited = match message.cmsgs()?.next() {
        Some(ControlMessageOwned::ScmTimestampns(came)) => (UNIX_EPOCH + Duration::from(came)).elapsed().ok(),
        _ => None,
    };
    let from = message.address.and_then(|address| {
        let in_v6 = address.as_sockaddr_in6().map(|&it| SocketAddr::from(it));
        address.as_sockaddr_in().map(|&it| SocketAddr::from(it)).or(in_v6)
    });
    Ok(Received {
        length: message.bytes,
        from: from.ok_or(io::ErrorKind::InvalidData)?,
        waited: waited.filter(|&wait| wait <= LONGEST_WAIT).map_or(0, |wait| wait.as_micros() as Micros),
    })
}

#[cfg(not(target_os = "linux"))]
pub(super) fn stamp(_: &UdpSocket) {}

#[cfg(not(target_os = "linux"))]
pub(super) fn receive(socket: &UdpSocket, buffer: &mut [u8]) -> io::Result<Received> {
    socket.recv_from(buffer).map(|(length, from)| Received { length, from, waited: 0 })
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::time::{Duration, Instant};

    use super::*;

    #[test]
    fn a_datagram_that_is_read_late_has_waited_since_it_was_sent() {
        let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
        let address = socket.local_addr().unwrap();
        stamp(&socket);
        // A busy machine can oversleep past the longest wait, and the system takes a moment to begin stamping.
        let is_timed = |_| {
            let before = Instant::now();
            socket.send_to(b"late", address).unwrap();
            std::thread::sleep(Duration::from_millis(5));
            let Received { length, from, waited } = receive(&socket, &mut [0; 16]).unwrap();
            assert_eq!((length, from), (4, address));
            (5000..=before.elapsed().as_micros() as Micros).contains(&waited)
        };
        assert!((0..50).any(is_timed));
    }
}
