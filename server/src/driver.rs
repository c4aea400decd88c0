//! Sessions in real time. Their network has threads of its own, and each one's file is written from a thread of the
//! caller's, so a slow disk never holds up a tick.

use std::collections::BTreeMap;
use std::io;
use std::net::{SocketAddr, UdpSocket};
use std::sync::Arc;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::time::Duration;

use snapback_shared::net::udp::Driver;
use snapback_shared::net::{Machine, Outbox};
use snapback_shared::time::Micros;
use snapback_study::entries::Entry;

#[cfg(feature = "web")]
use crate::web::Channels;
use crate::{Host, Session};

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

/// What is behind the socket: a host, and the channels by which browsers reach it.
struct Port {
    host: Host,
    /// What wakes the thread that stores each session. They do not wait on the host itself: one that had it as it lost
    /// the processor to another's write would hold up every datagram.
    writers: BTreeMap<usize, SyncSender<()>>,
    #[cfg(feature = "web")]
    channels: Channels,
}

impl Machine for Port {
    fn receive(&mut self, now: Micros, from: SocketAddr, datagram: &[u8]) {
        #[cfg(feature = "web")]
        if self.channels.receive(now, from, datagram) {
            return;
        }
        self.host.receive(now, from, datagram);
    }

    fn poll(&mut self, now: Micros, out: &mut Outbox) -> Micros {
        #[cfg(feature = "web")]
        let next = self.channels.poll(now, &mut self.host, out);
        #[cfg(not(feature = "web"))]
        let next = self.host.poll(now, out);
        let writers = self.host.roused().iter().filter_map(|number| self.writers.get(number));
        writers.for_each(|writer| _ = writer.try_send(()));
        next
    }

    fn needs_attention(&self) -> bool {
        self.host.needs_attention()
    }
}

/// A running session. It stops when the last clone is dropped.
#[derive(Clone)]
pub struct Server(Arc<Driver<Port>>, usize);

/// A running host. It stops when the last clone is dropped, and the last of its sessions' servers.
#[derive(Clone)]
pub struct RunningHost(Arc<Driver<Port>>);

impl RunningHost {
    /// Starts serving on `socket`.
    pub fn start(socket: UdpSocket, host: Host) -> io::Result<Self> {
        let port = Port {
            host,
            writers: BTreeMap::new(),
            #[cfg(feature = "web")]
            channels: Channels::default(),
        };
        Driver::start(socket, port).map(|driver| Self(Arc::new(driver)))
    }

    /// Visits the host, with the time. The network waits meanwhile, so be brief.
    pub fn with<T>(&self, visit: impl FnOnce(&mut Host, Micros) -> T) -> T {
        self.0.with(|port, now| visit(&mut port.host, now))
    }

    #[cfg(feature = "web")]
    pub(crate) fn with_channels<T>(&self, visit: impl FnOnce(&mut Channels, Micros) -> T) -> T {
        self.0.with(|port, now| visit(&mut port.channels, now))
    }

    /// The server of one of its sessions.
    pub fn server(&self, number: usize) -> Server {
        Server(self.0.clone(), number)
    }

    /// Waits briefly for the host to want something. Returns false if its network has stopped.
    pub fn wait(&self) -> bool {
        self.0.wait_until(WATCH, |port| port.host.has_news());
        !self.0.broken()
    }
}

impl Server {
    /// Starts serving on `socket`. A session that is not recorded needs nothing more.
    pub fn start(socket: UdpSocket, session: Session) -> io::Result<Self> {
        Ok(RunningHost::start(socket, Host::of_one(session))?.server(0))
    }

    /// Where it listens.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.0.address()
    }

    /// Visits the session, with the time. The network waits meanwhile, so be brief.
    pub fn with<T>(&self, visit: impl FnOnce(&mut Session, Micros) -> T) -> T {
        self.0.with(|port, now| visit(port.host.visit(self.1), now))
    }

    /// The host that it is a session of.
    pub fn host(&self) -> RunningHost {
        RunningHost(self.0.clone())
    }

    fn broken(&self) -> bool {
        self.0.broken() || self.0.with(|port, _| port.host.is_broken(self.1))
    }

    /// Hands entries to `store` and lines to `log` until the session is over, or `stop` says so. Entries that
    /// `store` refuses are handed to it again. While there are none it is handed none, so that it can look after its file.
    pub fn run(
        &self,
        store: &mut dyn FnMut(&[Entry]) -> Result<(), String>,
        log: &mut dyn FnMut(&str),
        stop: &dyn Fn() -> bool,
    ) -> Ending {
        let (mut entries, (wake, woken)) = (Vec::new(), sync_channel(1));
        _ = wake.send(());
        self.0.with(|port, _| port.writers.insert(self.1, wake));
        loop {
            if entries.is_empty() && woken.recv_timeout(WATCH).is_err() && !stop() && !self.0.broken() {
                // What fails here fails with the next entry too, and then holds the session.
                drop(store(&[]));
                continue;
            }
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
            }
            match result {
                Err(cause) if over => return Ending::Failed(cause),
                Err(_) => std::thread::sleep(RETRY),
                Ok(()) if self.broken() => {
                    return Ending::Failed("an error in Snapback stopped the session".into());
                }
                Ok(()) if over && self.with(|session, _| session.finished()) => return Ending::Finished,
                Ok(()) if over => return Ending::Stopped,
                Ok(()) => {}
            }
        }
    }
}
