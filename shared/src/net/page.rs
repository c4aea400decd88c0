//! Runs [`Machine`]s in real time in a browser's page, which has one thread and no sockets. Datagrams for [`CHANNEL`]
//! go to the page's WebRTC channel, and the others to machines in the same page, as the tutorial's server is.

#![allow(unsafe_code, reason = "it is the only way to call the page's JavaScript, and to be called by it")]

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::net::{Ipv4Addr, SocketAddr, SocketAddrV4};
use std::rc::{Rc, Weak};

use super::Machine;
use super::transport::{MAX_DATAGRAM, is_greeting};
use crate::time::{MS, Micros, SECOND};

/// Stands for the server that the page came from.
pub const CHANNEL: SocketAddr = SocketAddr::V4(SocketAddrV4::new(Ipv4Addr::UNSPECIFIED, 0));

#[link(wasm_import_module = "env")]
unsafe extern "C" {
    safe fn page_time_ms() -> f64;
    /// Asks for [`snapback_poll`] after this long, in place of any earlier such request.
    safe fn page_wake_in(ms: f64);
    fn page_send(datagram: *const u8, length: usize, is_greeting: bool);
    /// Takes the next datagram that has come, and returns its length, or 0.
    fn page_receive(buffer: *mut u8, capacity: usize) -> usize;
}

struct Running {
    machine: Weak<RefCell<dyn Machine>>,
    address: SocketAddr,
    started: Micros,
    due: Micros,
    /// Whether it has used the channel, and so gets what comes over it.
    listens: bool,
}

thread_local! {
    static RUNNING: RefCell<Vec<Running>> = RefCell::default();
    static LAST_PORT: Cell<u16> = Cell::default();
}

/// The page's clock.
pub fn now() -> Micros {
    (page_time_ms() * MS as f64) as Micros
}

impl Running {
    fn receive(&mut self, from: SocketAddr, datagram: &[u8]) {
        let Some(machine) = self.machine.upgrade() else { return };
        machine.borrow_mut().receive(now() - self.started, from, datagram);
        self.due = 0;
    }

    fn poll(&mut self, local: &mut VecDeque<(SocketAddr, SocketAddr, Vec<u8>)>) {
        let Some(machine) = self.machine.upgrade() else { return };
        let due = machine.borrow_mut().poll(now() - self.started, &mut |to, datagram| {
            if to == CHANNEL {
                self.listens = true;
                // SAFETY: the page reads `length` bytes, before it returns.
                unsafe { page_send(datagram.as_ptr(), datagram.len(), is_greeting(datagram)) }
            } else {
                local.push_back((self.address, to, datagram.to_vec()));
            }
        });
        self.due = self.started.saturating_add(due);
    }
}

/// Does all that is due. The page calls it when a datagram has come, and when it was asked to.
#[unsafe(no_mangle)]
pub extern "C" fn snapback_poll() {
    RUNNING.with_borrow_mut(|all| {
        all.retain(|running| running.machine.strong_count() > 0);
        let (mut buffer, mut local) = ([0; MAX_DATAGRAM], VecDeque::new());
        loop {
            for running in all.iter_mut().filter(|it| it.due <= now()) {
                running.poll(&mut local);
            }
            if let Some((from, to, datagram)) = local.pop_front() {
                for running in all.iter_mut().filter(|it| it.address == to) {
                    running.receive(from, &datagram);
                }
                continue;
            }
            // SAFETY: the page writes `capacity` bytes at most, before it returns.
            match unsafe { page_receive(buffer.as_mut_ptr(), buffer.len()) } {
                0 => break,
                length => {
                    for running in all.iter_mut().filter(|it| it.listens) {
                        running.receive(CHANNEL, &buffer[..length]);
                    }
                }
            }
        }
        let wait = all.iter().map(|running| running.due - now()).fold(SECOND, Micros::min);
        page_wake_in(wait as f64 / MS as f64);
    });
}

/// A machine that the page drives until this is dropped.
pub struct Driver<M> {
    machine: Rc<RefCell<M>>,
    address: SocketAddr,
    started: Micros,
}

impl<M: Machine + 'static> Driver<M> {
    /// Starts driving `machine`. Its clock starts at 0.
    pub fn start(machine: M) -> Self {
        LAST_PORT.set(LAST_PORT.get().wrapping_add(1));
        let (address, started) = ((Ipv4Addr::LOCALHOST, LAST_PORT.get()).into(), now());
        let machine = Rc::new(RefCell::new(machine));
        let driven: Weak<RefCell<M>> = Rc::downgrade(&machine);
        RUNNING.with_borrow_mut(|all| {
            all.push(Running { machine: driven, address, started, due: 0, listens: false })
        });
        snapback_poll();
        Self { machine, address, started }
    }

    /// Where the page's other machines find it.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Visits the machine, with the time.
    pub fn with<T>(&self, visit: impl FnOnce(&mut M, Micros) -> T) -> T {
        let result = visit(&mut self.machine.borrow_mut(), now() - self.started);
        RUNNING.with_borrow_mut(|all| {
            for running in all.iter_mut().filter(|it| it.address == self.address) {
                running.due = 0;
            }
        });
        snapback_poll();
        result
    }

    /// Never: a panic stops the whole page.
    pub fn broken(&self) -> bool {
        false
    }
}
