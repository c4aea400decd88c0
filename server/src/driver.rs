//! A session in real time. Its network has threads of its own, and the disk is written from the caller's, so a
//! slow disk never holds up a tick.

use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::time::Duration;

use snapback_shared::net::udp::Driver;
use snapback_shared::time::Micros;
use snapback_study::record::Entry;

use crate::Session;

/// How often the caller's wish to stop is looked at.
const WATCH: Duration = Duration::from_millis(100);
/// How soon a failed write is tried again.
const RETRY: Duration = Duration::from_millis(500);

/// How [`Server::run`] came to its end.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The session ran to its end, and all is stored.
    Finished,
    /// It was told to stop. All is stored, and the session can be resumed.
    Stopped,
    /// It was told to stop, or broke, and the latest entries could not be stored, for this cause.
    Failed(String),
}

/// A running session. It stops when the last clone is dropped.
#[derive(Clone)]
pub struct Server(Arc<Driver<Session>>);

impl Server {
    /// Starts serving on `socket`. A session that is not recorded needs nothing more.
    pub fn start(socket: UdpSocket, session: Session) -> io::Result<Self> {
        Driver::start(socket, session).map(|driver| Self(Arc::new(driver)))
    }

    /// Where it listens.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.0.address()
    }

    /// Visits the session, with the time. The network waits meanwhile, so be brief.
    pub fn with<T>(&self, visit: impl FnOnce(&mut Session, Micros) -> T) -> T {
        self.0.with(visit)
    }

    /// Hands entries to `store` and lines to `log` until the session is over, or `stop` says so. Entries that
    /// `store` refuses are handed to it again. While there are none it is handed none, so that it can look after its file.
    pub fn run(
        &self,
        store: &mut dyn FnMut(&[Entry]) -> Result<(), String>,
        log: &mut dyn FnMut(&str),
        stop: &dyn Fn() -> bool,
    ) -> Ending {
        let mut entries = Vec::new();
        loop {
            self.0.wait(WATCH);
            let (notices, over) = self.with(|session, now| {
                if stop() {
                    session.stop(now);
                }
                entries.append(&mut session.take_entries());
                (session.take_notices(), session.over())
            });
            notices.iter().for_each(|line| log(line));
            let mut result = Ok(());
            if !entries.is_empty() {
                result = store(&entries);
                let outcome = result.clone().map(|()| std::mem::take(&mut entries).len());
                self.with(|session, now| session.stored(now, outcome));
            } else {
                // What fails here fails with the next entry too, and then holds the session.
                drop(store(&[]));
            }
            match result {
                Err(cause) if over => return Ending::Failed(cause),
                Err(_) => std::thread::sleep(RETRY),
                Ok(()) if self.0.broken() => return Ending::Failed("the network thread stopped".into()),
                Ok(()) if over && self.with(|session, _| session.finished()) => return Ending::Finished,
                Ok(()) if over => return Ending::Stopped,
                Ok(()) => {}
            }
        }
    }
}
