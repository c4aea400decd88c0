//! The experimenter's console: a web page that shows a session and takes orders for it. It has a thread of its own,
//! which looks at the session twice a second; pages are drawn from that look, so no browser can hold up a tick.

mod chart;
mod downloads;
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
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use chrono::{SecondsFormat, Utc};
use snapback_shared::time::{MS, Micros};
use snapback_study::manipulation::ManipulationCheck;

use crate::http::{Closing, HttpThread};
use crate::{Order, RunningSession};
use monitor::Monitor;
use overview::Overview;
pub use overview::Series;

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
    /// If the sessions are a series'.
    overview: Option<Overview>,
    opened: AtomicBool,
}

/// What the requests about one session share.
struct Shared {
    session: RunningSession,
    /// What follows `?token=` in its addresses.
    token: String,
    monitor: Mutex<Monitor>,
    /// Of its plan, which all of a console's sessions have.
    manipulation: Arc<Mutex<ManipulationCheck>>,
    /// The latest forms to have been sent, so that one which is sent again does nothing.
    forms: Mutex<VecDeque<String>>,
}

impl Shared {
    fn monitor(&self) -> MutexGuard<'_, Monitor> {
        self.monitor.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn look(&self) {
        let (now, status, measured) = self.session.with_host(|host, number, now| {
            (now, host.status(now, number), host.visit(number).take_measured())
        });
        let mut manipulation = self.manipulation.lock().unwrap_or_else(PoisonError::into_inner);
        let spoilt: Vec<_> =
            measured.iter().filter_map(|seat| verdicts::judge(&mut manipulation, seat)).collect();
        let mut monitor = self.monitor();
        for warning in spoilt {
            monitor.warn(warning);
        }
        monitor.times.resize_with(status.actions.len(), || {
            Some(Utc::now().to_rfc3339_opts(SecondsFormat::Secs, true))
        });
        monitor.see(now, status);
        let unstored = monitor.take_unstored();
        if !unstored.is_empty() {
            self.session.with(|session, _| {
                for warning in unstored {
                    session.keep_warning(warning);
                }
            });
        }
    }

    /// Carries out an order, unless it was confirmed for a `seen` state of things that no longer holds.
    fn order(&self, order: Order, seen: Option<&str>) -> Result<(), Refusal> {
        let result = self.session.with_host(|host, number, now| {
            let asked = seen.and_then(|_| words::question(&order, &host.status(now, number)));
            if asked.is_some_and(|question| Some(&*question.state) != seen) {
                return Err(Refusal::Outdated);
            }
            host.order(now, number, order).map_err(Refusal::Impossible)
        });
        self.look();
        result
    }
}

impl Site {
    fn sessions(&self) -> Vec<Arc<Shared>> {
        self.sessions.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Carries out an order to all of a series.
    fn order_all(&self, overview: &Overview, order: &Order) -> Result<(), String> {
        let result = overview.series.host.with(|host, now| host.order_all(now, order));
        self.look();
        result
    }

    fn look(&self) {
        for session in self.sessions() {
            let is_finished = session.monitor().status.finished;
            if !is_finished || self.overview.is_none() {
                session.look();
            }
        }
    }

    async fn keep_looking(&self, mut closing: Closing) {
        self.look();
        while tokio::time::timeout(Duration::from_micros(LOOK_EVERY as u64), &mut closing).await.is_err() {
            self.look();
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
    _thread: HttpThread,
}

impl Console {
    /// Starts answering on `listener`, with a new secret token. A series' console lists its sessions, each from when it is
    /// [shown](Console::show); any other must be shown its one session at once.
    pub fn start(listener: TcpListener, series: Option<Series>) -> io::Result<Self> {
        let overview = series.map(Overview::new);
        let site = Arc::new(Site {
            token: format!("{:032x}", rand::random::<u128>()),
            sessions: Mutex::default(),
            overview,
            opened: AtomicBool::new(false),
        });
        let served = site.clone();
        let thread = HttpThread::start("console", listener, async move |listener, closing| {
            tokio::spawn(axum::serve(listener, routes::all(served.clone())).into_future());
            served.keep_looking(closing).await;
        })?;
        Ok(Self { site, _thread: thread })
    }

    /// Adds a session, knowing when each of its stored actions was done.
    pub fn show(&self, session: RunningSession, times: Vec<Option<String>>) {
        let (status, warnings, plan) = session.with_host(|host, number, now| {
            (host.status(now, number), host.session(number).progress().warnings.clone(), host.plan().clone())
        });
        let mut sessions = self.site.sessions.lock().unwrap_or_else(PoisonError::into_inner);
        let own = self.site.overview.as_ref().map(|_| format!("&session={}", sessions.len() + 1));
        let token = self.site.token.clone() + &own.unwrap_or_default();
        let mut monitor = Monitor::new(status);
        monitor.recall(warnings, times);
        let manipulation = match sessions.first() {
            Some(first) => first.manipulation.clone(),
            None => Arc::new(Mutex::new(ManipulationCheck::of(&plan))),
        };
        sessions.push(Arc::new(Shared {
            session,
            token,
            monitor: Mutex::new(monitor),
            manipulation,
            forms: Mutex::default(),
        }));
    }

    /// The secret that every request must carry, as `?token=`.
    pub fn token(&self) -> &str {
        &self.site.token
    }
}
