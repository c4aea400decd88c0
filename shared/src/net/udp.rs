//! Runs a [`Machine`] in real time on a UDP socket. One thread waits for datagrams and another for deadlines,
//! because a socket's own timeout is only as fine as the system's tick. Its owner visits it between the two.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use super::Machine;
use super::arrival::{self, Received};
use crate::time::{MS, Micros};

/// Room for a browser's packets. It is more than any datagram of ours, so one that is too long is seen to be.
pub const LARGEST_PACKET: usize = 1500;
/// How often in a row a machine is polled that has more to do at once.
const MOST_TURNS: usize = 64;
/// How long the threads are given to stop. A firewall could keep the listening one from being woken.
const STOPPING: Duration = Duration::from_secs(1);
/// How late a timed wait can end. Windows rounds it up to 15.6 ms, and macOS puts timers off to save power.
const COARSE_WAIT: Micros = if cfg!(any(windows, target_os = "macos")) { 18 * MS } else { 0 };

struct Polled<M> {
    machine: M,
    deadline: Micros,
}

struct Shared<M> {
    socket: UdpSocket,
    started: Instant,
    polled: Mutex<Polled<M>>,
    deadline_moved: Condvar,
    attention: Condvar,
    stopping: AtomicBool,
}

/// A machine and the threads that drive it. Dropping it stops them.
pub struct Driver<M> {
    shared: Arc<Shared<M>>,
    threads: Vec<JoinHandle<()>>,
}

impl<M> Shared<M> {
    fn now(&self) -> Micros {
        self.started.elapsed().as_micros() as Micros
    }

    fn lock(&self) -> MutexGuard<'_, Polled<M>> {
        self.polled.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sends the socket an empty datagram of its own. It has no timeout, since Windows can lose datagrams when one runs out.
    fn wake_listener(&self) {
        let Ok(own) = self.socket.local_addr() else { return };
        let hosts: &[IpAddr] = match own.ip() {
            host if !host.is_unspecified() => &[host],
            IpAddr::V4(_) => &[Ipv4Addr::LOCALHOST.into()],
            IpAddr::V6(_) => &[Ipv6Addr::LOCALHOST.into(), Ipv4Addr::LOCALHOST.to_ipv6_mapped().into()],
        };
        for &host in hosts {
            drop(self.socket.send_to(&[], (host, own.port())));
        }
    }
}

impl<M: Machine> Shared<M> {
    /// Returns whether the deadline came nearer.
    fn poll(&self, polled: &mut Polled<M>) -> bool {
        let before = polled.deadline;
        for _ in 0..MOST_TURNS {
            let now = self.now();
            // A datagram that cannot be sent is a lost one, which the protocol survives.
            polled.deadline =
                polled.machine.poll(now, &mut |to, datagram| drop(self.socket.send_to(datagram, to)));
            if polled.machine.needs_attention() {
                self.attention.notify_all();
            }
            if polled.deadline > now {
                break;
            }
        }
        polled.deadline < before
    }

    fn visit<T>(&self, visit: impl FnOnce(&mut M) -> T) -> T {
        let mut polled = self.lock();
        let result = visit(&mut polled.machine);
        if self.poll(&mut polled) {
            drop(polled);
            self.deadline_moved.notify_one();
        }
        result
    }

    fn listen(&self) {
        let mut buffer = [0; LARGEST_PACKET];
        let mut arrived = 0;
        loop {
            let received = arrival::receive(&self.socket, &mut buffer);
            if self.stopping.load(Ordering::Relaxed) {
                return;
            }
            // Errors are the system's reports on earlier datagrams, such as Windows' `ConnectionReset`. None ends the socket.
            if let Ok(Received { length, from, waited }) = received {
                arrived = (self.now() - waited).max(arrived);
                self.visit(|machine| machine.receive(arrived, from, &buffer[..length]));
            }
        }
    }

    fn keep_time(&self) {
        let mut polled = self.lock();
        while !self.stopping.load(Ordering::Relaxed) {
            let wait = polled.deadline - self.now();
            if wait <= 0 {
                self.poll(&mut polled);
                continue;
            }
            #[cfg(any(windows, target_os = "macos"))]
            if wait <= COARSE_WAIT {
                drop(polled);
                approach(wait);
                polled = self.lock();
                continue;
            }
            let wait = Duration::from_micros((wait - COARSE_WAIT) as u64);
            polled = self.deadline_moved.wait_timeout(polled, wait).unwrap_or_else(PoisonError::into_inner).0;
        }
    }
}

/// Waits for a deadline that is near, or for a part of that so that a nearer one is seen. It spins for the last stretch.
#[cfg(any(windows, target_os = "macos"))]
fn approach(wait: Micros) {
    const LAST_STRETCH: Micros = 1500;
    if wait > LAST_STRETCH {
        spin_sleep::native_sleep(Duration::from_micros(250));
    } else {
        spin_sleep::sleep(Duration::from_micros(wait as u64));
    }
}

impl<M: Machine + Send + 'static> Driver<M> {
    /// Starts driving `machine`. Its clock starts at 0.
    pub fn start(socket: UdpSocket, machine: M) -> io::Result<Self> {
        arrival::stamp(&socket);
        let shared = Arc::new(Shared {
            socket,
            started: Instant::now(),
            polled: Mutex::new(Polled { machine, deadline: 0 }),
            deadline_moved: Condvar::new(),
            attention: Condvar::new(),
            stopping: AtomicBool::new(false),
        });
        let mut driver = Self { shared, threads: Vec::new() };
        for (name, work) in [("listen", Shared::listen as fn(&Shared<M>)), ("keep time", Shared::keep_time)] {
            let shared = driver.shared.clone();
            let run = move || {
                super::thread_priority::raise_thread_priority();
                work(&shared);
            };
            driver.threads.push(thread::Builder::new().name(name.into()).spawn(run)?);
        }
        Ok(driver)
    }

    /// The socket's own address.
    pub fn address(&self) -> io::Result<SocketAddr> {
        self.shared.socket.local_addr()
    }

    /// The machine's clock.
    pub fn now(&self) -> Micros {
        self.shared.now()
    }

    /// Visits the machine, with the time. The network waits meanwhile, so be brief.
    pub fn with<T>(&self, visit: impl FnOnce(&mut M, Micros) -> T) -> T {
        self.shared.visit(|machine| visit(machine, self.now()))
    }

    /// Waits until the machine needs attention, or for `timeout` at most.
    pub fn wait(&self, timeout: Duration) {
        self.wait_until(timeout, M::needs_attention);
    }

    /// Waits until something `holds`, or for `timeout` at most. That is looked at whenever the machine needs attention.
    pub fn wait_until(&self, timeout: Duration, holds: impl Fn(&M) -> bool) {
        let is_waiting = |polled: &mut Polled<M>| !holds(&polled.machine);
        drop(self.shared.attention.wait_timeout_while(self.shared.lock(), timeout, is_waiting));
    }

    /// Whether one of its threads has died, which only a bug can cause.
    pub fn broken(&self) -> bool {
        self.threads.iter().any(JoinHandle::is_finished)
    }
}

impl<M> Drop for Driver<M> {
    fn drop(&mut self) {
        let polled = self.shared.lock();
        self.shared.stopping.store(true, Ordering::Relaxed);
        drop(polled);
        self.shared.deadline_moved.notify_one();
        let began = Instant::now();
        while !self.threads.iter().all(JoinHandle::is_finished) && began.elapsed() < STOPPING {
            self.shared.wake_listener();
            thread::sleep(Duration::from_millis(1));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Idle;

    impl Machine for Idle {
        fn receive(&mut self, _: Micros, _: SocketAddr, _: &[u8]) {}

        fn poll(&mut self, now: Micros, _: &mut crate::net::Outbox) -> Micros {
            now + 3600 * crate::time::SECOND
        }
    }

    #[test]
    fn a_driver_that_hears_nothing_lets_go_of_its_socket_when_it_is_dropped() {
        let driver = Driver::start(UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap(), Idle).unwrap();
        let shared = Arc::downgrade(&driver.shared);
        drop(driver);
        assert!(shared.upgrade().is_none());
    }
}
