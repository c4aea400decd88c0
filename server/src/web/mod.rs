//! Serves the game to browsers: the page over HTTP, and then datagrams over a WebRTC channel on the host's own UDP port.
//! The link emulator and all else are above that channel, and know nothing of it.

mod channels;
mod listener;
mod offers;
mod page;
mod routes;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::Duration;

pub(crate) use channels::Channels;
use snapback_shared::language::Language;

use crate::RunningHost;

/// How soon its thread notices that it should stop.
const WATCH: Duration = Duration::from_millis(100);

/// What browsers are given.
pub struct Invitation {
    /// The join code.
    pub code: String,
    /// The plan's.
    pub language: Language,
    /// Where browsers may find the host's UDP port, the likeliest first.
    pub addresses: Vec<SocketAddr>,
    /// The game, as WebAssembly.
    pub client: &'static [u8],
    /// The script with which it draws.
    pub gl_script: &'static [u8],
}

/// A running web server. It stops when it is dropped.
pub struct Web {
    closing: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

impl Web {
    /// Starts answering on `listener`.
    pub fn start(listener: TcpListener, host: RunningHost, invitation: Invitation) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        runtime.spawn(listener::serve(listener, routes::all(host, &invitation)?));
        let closing = Arc::new(AtomicBool::new(false));
        let is_closing = closing.clone();
        let run = async move {
            while !is_closing.load(Ordering::Relaxed) {
                tokio::time::sleep(WATCH).await;
            }
        };
        Ok(Self {
            closing,
            thread: Some(thread::Builder::new().name("web".into()).spawn(move || runtime.block_on(run))?),
        })
    }

    /// The query that takes someone straight into the game.
    pub fn query(code: &str) -> String {
        serde_urlencoded::to_string([("code", code)]).unwrap_or_default()
    }
}

impl Drop for Web {
    fn drop(&mut self) {
        self.closing.store(true, Ordering::Relaxed);
        drop(self.thread.take().map(JoinHandle::join));
    }
}
