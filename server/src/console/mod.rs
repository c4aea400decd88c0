//! The experimenter's console: a web page that shows a session and takes orders for it. It has a thread of its own,
//! which looks at the session twice a second; pages are drawn from that look, so no browser can hold up a tick.

mod chart;
mod forms;
mod monitor;
mod page;
mod routes;
mod seats;
mod verdicts;
mod words;

use std::collections::VecDeque;
use std::io;
use std::net::TcpListener;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use chrono::{SecondsFormat, Utc};
use snapback_shared::time::{MS, Micros};
use snapback_study::intent::Intents;

use crate::{Order, Server};
use monitor::Monitor;

/// How often the session is looked at.
const LOOK_EVERY: Micros = 500 * MS;
/// How long a console that has been opened outlives its session, so that its page can show how that ended.
const LAST_LOOK: Duration = Duration::from_millis(1500);

/// Why an order was not carried out.
enum Refusal {
    /// It would now do something other than what was confirmed.
    Outdated,
    Impossible(String),
}

/// What the console's requests share.
struct Shared {
    server: Server,
    token: String,
    monitor: Mutex<Monitor>,
    intents: Mutex<Intents>,
    /// The latest forms to have been sent, so that one which is sent again does nothing.
    forms: Mutex<VecDeque<String>>,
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
        spoilt.into_iter().for_each(|warning| monitor.warn(warning));
        monitor.times.resize_with(status.actions.len(), || {
            Some(Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true))
        });
        monitor.see(now, status);
        let unstored = monitor.take_unstored();
        if !unstored.is_empty() {
            self.server
                .with(|session, _| unstored.into_iter().for_each(|warning| session.keep_warning(warning)));
        }
    }

    /// Carries out an order, unless it was confirmed for a `seen` state of things that no longer holds.
    fn order(&self, order: Order, seen: Option<&str>) -> Result<(), Refusal> {
        let result = self.server.with(|session, now| {
            let asked = seen.and_then(|_| words::question(&order, &session.status(now)));
            if asked.is_some_and(|question| Some(&*question.state) != seen) {
                return Err(Refusal::Outdated);
            }
            session.order(now, order).map_err(Refusal::Impossible)
        });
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
        let actions = server.with(|session, _| session.progress().actions.len());
        Self::resume(listener, server, vec![None; actions])
    }

    /// As [`Console::start`], knowing when each of the session's stored actions was done.
    #[doc(hidden)]
    pub fn resume(listener: TcpListener, server: Server, times: Vec<Option<String>>) -> io::Result<Self> {
        let (status, warnings) =
            server.with(|session, now| (session.status(now), session.progress().warnings.clone()));
        let mut monitor = Monitor::new(status);
        monitor.recall(warnings, times);
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let shared = Arc::new(Shared {
            token: format!("{:032x}", rand::random::<u128>()),
            monitor: Mutex::new(monitor),
            forms: Mutex::default(),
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
