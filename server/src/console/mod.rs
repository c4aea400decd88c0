//! The experimenter's console: a web page that shows a session and takes orders for it. It has a thread of its own,
//! which looks at the session twice a second; pages are drawn from that look, so no browser can hold up a tick.

mod chart;
mod monitor;
mod page;
mod routes;
mod verdicts;
mod words;

use std::io;
use std::net::TcpListener;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use snapback_shared::time::{MS, Micros};
use snapback_study::intent::Intents;

use crate::{Order, Server};
use monitor::Monitor;

/// How often the session is looked at.
const LOOK_EVERY: Micros = 500 * MS;
/// How long a console that has been opened outlives its session, so that its page can show how that ended.
const LAST_LOOK: Duration = Duration::from_millis(1500);

/// What the console's requests share.
struct Shared {
    server: Server,
    token: String,
    monitor: Mutex<Monitor>,
    intents: Mutex<Intents>,
    opened: AtomicBool,
    closing: AtomicBool,
}

impl Shared {
    fn monitor(&self) -> MutexGuard<'_, Monitor> {
        self.monitor.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn look(&self) {
        let (now, status, measured) =
            self.server.with(|session, now| (now, session.status(now), session.take_measured()));
        let mut intents = self.intents.lock().unwrap_or_else(PoisonError::into_inner);
        let spoilt: Vec<_> = measured.iter().filter_map(|seat| verdicts::judge(&mut intents, seat)).collect();
        let mut monitor = self.monitor();
        spoilt.into_iter().for_each(|spoilt| monitor.flag(spoilt));
        monitor.see(now, status);
    }

    fn order(&self, order: Order) -> Result<(), String> {
        let result = self.server.with(|session, now| session.order(now, order));
        self.look();
        result
    }

    async fn keep_looking(&self) {
        while !self.closing.load(Ordering::Relaxed) {
            self.look();
            tokio::time::sleep(Duration::from_micros(LOOK_EVERY as u64)).await;
        }
        self.look();
        if self.opened.load(Ordering::Relaxed) {
            tokio::time::sleep(LAST_LOOK).await;
        }
    }
}

/// A running console. It stops when it is dropped.
pub struct Console {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<()>>,
}

impl Console {
    /// Starts answering on `listener`, with a new secret token.
    pub fn start(listener: TcpListener, server: Server) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let shared = Arc::new(Shared {
            token: format!("{:032x}", rand::random::<u128>()),
            monitor: Mutex::new(Monitor::new(server.with(|session, now| session.status(now)))),
            intents: Mutex::new(Intents::of(&server.with(|session, _| session.plan()))),
            opened: AtomicBool::new(false),
            closing: AtomicBool::new(false),
            server,
        });
        runtime.spawn(axum::serve(listener, routes::all(shared.clone())).into_future());
        let looking = shared.clone();
        let thread = thread::Builder::new()
            .name("console".into())
            .spawn(move || runtime.block_on(looking.keep_looking()))?;
        Ok(Self { shared, thread: Some(thread) })
    }

    /// The secret that every request must carry, as `?token=`.
    pub fn token(&self) -> &str {
        &self.shared.token
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.shared.closing.store(true, Ordering::Relaxed);
        drop(self.thread.take().map(JoinHandle::join));
    }
}
