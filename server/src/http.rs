//! What the console and the participants' page share: a thread that answers HTTP, and headers for every response.

use std::io;
use std::net::TcpListener;
use std::thread::{self, JoinHandle};

use axum::Router;
use axum::http::{HeaderName, HeaderValue};
use tokio::sync::oneshot;
use tower_http::set_header::SetResponseHeaderLayer;

/// Gives every response these headers, unless it has its own.
pub(crate) fn with_headers(mut routes: Router, headers: &[(&'static str, &'static str)]) -> Router {
    for (name, value) in headers {
        let (name, value) = (HeaderName::from_static(name), HeaderValue::from_static(value));
        routes = routes.layer(SetResponseHeaderLayer::if_not_present(name, value));
    }
    routes
}

/// Resolves when its thread is to end.
pub(crate) type Closing = oneshot::Receiver<()>;

/// A thread that answers on a port. Dropping it tells the thread to end, and waits for that.
pub(crate) struct HttpThread {
    closing: Option<oneshot::Sender<()>>,
    thread: Option<JoinHandle<()>>,
}

impl HttpThread {
    /// The thread ends with `work`, and so do any tasks that this has spawned.
    pub(crate) fn start<F: Future<Output = ()>>(
        name: &str,
        listener: TcpListener,
        work: impl FnOnce(tokio::net::TcpListener, Closing) -> F + Send + 'static,
    ) -> io::Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        listener.set_nonblocking(true)?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let (closing, is_closing) = oneshot::channel();
        let thread = thread::Builder::new()
            .name(name.into())
            .spawn(move || runtime.block_on(work(listener, is_closing)))?;
        Ok(Self { closing: Some(closing), thread: Some(thread) })
    }
}

impl Drop for HttpThread {
    fn drop(&mut self) {
        self.closing = None;
        if let Some(thread) = self.thread.take() {
            drop(thread.join());
        }
    }
}
