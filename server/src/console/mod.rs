//! The experimenter's console: a web page that shows a session and takes orders for it. It has a thread of its own,
//! which looks at the session twice a second; pages are drawn from that look, so no browser can hold up a tick.

mod chart;
mod forms;
mod monitor;
mod overview;
mod page;
mod routes;
mod seats;
mod verdicts;
mod words;

use std::collections::VecDeque;
use std::io;
use std::net::TcpListener;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use chrono::{SecondsFormat, Utc};
use snapback_records::Listing;
use snapback_shared::time::{MS, Micros};
use snapback_study::intent::Intents;

use crate::{Order, RunningHost, Server};
use monitor::Monitor;
use overview::Overview;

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

/// All that a console shows.
struct Site {
    token: String,
    sessions: Mutex<Vec<Arc<Shared>>>,
    /// If the sessions are a host's.
    overview: Option<Overview>,
    opened: AtomicBool,
    closing: AtomicBool,
}

/// What the requests about one session share.
struct Shared {
    server: Server,
    /// What follows `?token=` in its addresses.
    token: String,
    monitor: Mutex<Monitor>,
    /// Of its plan, which all of a console's sessions have.
    intents: Arc<Mutex<Intents>>,
    /// The latest forms to have been sent, so that one which is sent again does nothing.
    forms: Mutex<VecDeque<String>>,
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
}

impl Site {
    fn sessions(&self) -> Vec<Arc<Shared>> {
        self.sessions.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn look(&self) {
        let running = self
            .sessions()
            .into_iter()
            .filter(|session| !session.monitor().status.finished || self.overview.is_none());
        running.for_each(|session| session.look());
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
    site: Arc<Site>,
    thread: Option<JoinHandle<()>>,
}

impl Console {
    /// Starts answering on `listener`, with a new secret token.
    pub fn start(listener: TcpListener, server: Server) -> io::Result<Self> {
        let actions = server.with(|session, _| session.progress().actions.len());
        Self::resume(listener, server, vec![None; actions])
    }

    /// As [`Console::start`], knowing when each of the session's stored actions was done.
    pub fn resume(listener: TcpListener, server: Server, times: Vec<Option<String>>) -> io::Result<Self> {
        let console = Self::open(listener, None)?;
        console.show(server, times);
        Ok(console)
    }

    /// A console that lists a host's sessions, each from when it is [shown](Console::show). They are stored in `folder`,
    /// with those that `finished` earlier.
    pub fn of_host(
        listener: TcpListener,
        host: RunningHost,
        folder: PathBuf,
        finished: Vec<Listing>,
    ) -> io::Result<Self> {
        Self::open(listener, Some(Overview { host, folder, finished, reporting: AtomicBool::new(false) }))
    }

    fn open(listener: TcpListener, overview: Option<Overview>) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let (token, (sessions, opened, closing)) =
            (format!("{:032x}", rand::random::<u128>()), Default::default());
        let site = Arc::new(Site { token, sessions, overview, opened, closing });
        runtime.spawn(axum::serve(listener, routes::all(site.clone())).into_future());
        let looking = site.clone();
        let thread = thread::Builder::new()
            .name("console".into())
            .spawn(move || runtime.block_on(looking.keep_looking()))?;
        Ok(Self { site, thread: Some(thread) })
    }

    /// Adds a session, knowing when each of its stored actions was done.
    pub fn show(&self, server: Server, times: Vec<Option<String>>) {
        let (status, warnings, plan) = server
            .with(|session, now| (session.status(now), session.progress().warnings.clone(), session.plan()));
        let mut sessions = self.site.sessions.lock().unwrap_or_else(PoisonError::into_inner);
        let own = self.site.overview.as_ref().map(|_| format!("&session={}", sessions.len() + 1));
        let (token, mut monitor) = (self.site.token.clone() + &own.unwrap_or_default(), Monitor::new(status));
        monitor.recall(warnings, times);
        let intents = sessions
            .first()
            .map_or_else(|| Arc::new(Mutex::new(Intents::of(&plan))), |first| first.intents.clone());
        sessions.push(Arc::new(Shared {
            server,
            token,
            monitor: Mutex::new(monitor),
            intents,
            forms: Mutex::default(),
        }));
    }

    /// The secret that every request must carry, as `?token=`.
    pub fn token(&self) -> &str {
        &self.site.token
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.site.closing.store(true, Ordering::Relaxed);
        drop(self.thread.take().map(JoinHandle::join));
    }
}
