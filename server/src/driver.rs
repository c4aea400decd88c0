//! Sessions in real time. Their network has threads of its own, and each one's file is written from a thread of the
//! caller's, so a slow disk never holds up a tick.

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::mpsc::sync_channel;
use std::time::Duration;

use snapback_shared::net::Machine;
use snapback_shared::net::udp::Driver;
use snapback_shared::time::Micros;
use snapback_study::entries::Entry;

#[cfg(feature = "web")]
use crate::web::Channels;
use crate::{Host, Port, Session};

/// The longest that a caller is kept waiting.
const WATCH: Duration = Duration::from_millis(100);
/// How soon a failed write is tried again.
const RETRY: Duration = Duration::from_millis(500);

/// How [`RunningSession::run`] came to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The session ran to its end, and all is stored.
    Finished,
    /// It was told to stop. All is stored, and the session can be resumed.
    Stopped,
    /// It was told to stop, or broke, and the latest entries could not be stored, for this cause.
    Failed(String),
}

/// One of a running host's sessions.
#[derive(Clone)]
pub struct RunningSession {
    host: RunningHost,
    number: usize,
}

/// A running host. It stops when the last clone is dropped, and the last of its [`RunningSession`]s.
#[derive(Clone)]
pub struct RunningHost(Arc<Driver<Port>>);

impl RunningHost {
    /// Starts serving on `socket`.
    pub fn start(socket: UdpSocket, host: Host) -> io::Result<Self> {
        Driver::start(socket, Port::new(host)).map(|driver| Self(Arc::new(driver)))
    }

    /// Visits the host, with the time. The network waits meanwhile, so be brief.
    pub fn with<T>(&self, visit: impl FnOnce(&mut Host, Micros) -> T) -> T {
        self.0.with(|port, now| visit(&mut port.host, now))
    }

    #[cfg(feature = "web")]
    pub(crate) fn with_channels<T>(&self, visit: impl FnOnce(&mut Channels, Micros) -> T) -> T {
        self.0.with(|port, now| visit(&mut port.channels, now))
    }

    /// Where it listens.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.0.address()
    }

    /// One of its sessions.
    pub fn session(&self, number: usize) -> RunningSession {
        RunningSession { host: self.clone(), number }
    }

    /// Waits briefly for the host to want something. Returns false if its network has stopped.
    pub fn wait(&self) -> bool {
        self.0.wait_until(WATCH, |port| port.host.needs_attention());
        !self.0.broken()
    }
}

impl RunningSession {
    /// Visits the session, with the time. The network waits meanwhile, so be brief.
    pub fn with<T>(&self, visit: impl FnOnce(&mut Session, Micros) -> T) -> T {
        self.with_host(|host, number, now| visit(host.visit(number), now))
    }

    /// Likewise its host, with its number there.
    pub fn with_host<T>(&self, visit: impl FnOnce(&mut Host, usize, Micros) -> T) -> T {
        self.host.with(|host, now| visit(host, self.number, now))
    }

    /// Hands entries to `store` and lines to `log` until the session is over. Entries that `store` refuses are handed to
    /// it again. While there are none it is handed none, so that it can look after its file.
    pub fn run(&self, store: &mut dyn FnMut(&[Entry]) -> Result<(), String>, log: &dyn Fn(&str)) -> Ending {
        let driver = &self.host.0;
        let (wake, woken) = sync_channel(1);
        _ = wake.send(());
        driver.with(|port, _| port.writers.insert(self.number, wake));
        let mut entries = Vec::new();
        loop {
            if entries.is_empty() && woken.recv_timeout(WATCH).is_err() && !driver.broken() {
                // What fails here fails with the next entry too, and then holds the session.
                drop(store(&[]));
                continue;
            }
            let (notices, is_over) = self.with(|session, _| {
                entries.append(&mut session.take_entries());
                (session.take_notices(), session.over())
            });
            for line in &notices {
                log(line);
            }
            let mut result = Ok(());
            if !entries.is_empty() {
                result = store(&entries);
                let outcome = result.clone().map(|()| std::mem::take(&mut entries).len());
                self.with(|session, now| session.stored(now, outcome));
            }
            let is_broken = driver.broken() || self.with_host(|host, number, _| host.is_broken(number));
            match result {
                Err(cause) if is_over || is_broken => return Ending::Failed(cause),
                Err(_) => std::thread::sleep(RETRY),
                Ok(()) if is_broken => {
                    return Ending::Failed("an error in Snapback stopped the session".into());
                }
                Ok(()) if is_over && self.with(|session, _| session.finished()) => return Ending::Finished,
                Ok(()) if is_over => return Ending::Stopped,
                Ok(()) => {}
            }
        }
    }
}
