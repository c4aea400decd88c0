//! Takes connections from strangers, within limits. Each carries one request.

use std::net::IpAddr;
use std::num::NonZeroU32;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use axum::Router;
use axum::extract::{Extension, Request};
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use governor::{DefaultKeyedRateLimiter, Quota, RateLimiter};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};

/// Open connections. Any one address but a proxy's on this computer may have half.
const MOST_OPEN: u64 = 400;
/// They get at most one in so many of the files that the server may have open, so that sessions always have theirs.
const FILES_PER_CONNECTION: u64 = 4;
/// Requests at once from one address, which may be a whole class's. It gets as many more in each minute.
const MOST_REQUESTS: NonZeroU32 = NonZeroU32::new(2000).unwrap();
/// The addresses whose requests are counted. Any further one is refused until some have gone quiet.
const MOST_ADDRESSES: usize = 10_000;
const MOST_HEADER_BYTES: usize = 16 << 10;
/// For a request's headers to arrive, and for its whole exchange.
const HEADER_TIME: Duration = Duration::from_secs(10);
const EXCHANGE_TIME: Duration = Duration::from_secs(120);

struct Counts {
    most_open: usize,
    open: Vec<IpAddr>,
    requests: DefaultKeyedRateLimiter<IpAddr>,
}

impl Counts {
    fn new(open_files: u64) -> Self {
        let most_open = MOST_OPEN.min(open_files / FILES_PER_CONNECTION) as usize;
        Self { most_open, open: Vec::new(), requests: RateLimiter::keyed(Quota::per_minute(MOST_REQUESTS)) }
    }

    fn is_full(&self) -> bool {
        self.open.len() >= self.most_open
    }

    fn open(&mut self, ip: IpAddr) -> bool {
        let own = self.open.iter().filter(|&&other| other == ip).count();
        let fits = own < self.most_open / 2 || ip.is_loopback();
        if fits {
            self.open.push(ip);
        }
        fits
    }

    fn close(&mut self, ip: IpAddr) {
        if let Some(index) = self.open.iter().position(|&other| other == ip) {
            self.open.swap_remove(index);
        }
    }

    fn request(&self, ip: IpAddr) -> bool {
        if self.requests.len() >= MOST_ADDRESSES {
            self.requests.retain_recent();
        }
        self.requests.len() < MOST_ADDRESSES && self.requests.check_key(&ip).is_ok()
    }
}

/// One open connection. It is counted until the last clone is dropped.
struct Visitor(IpAddr, Arc<Mutex<Counts>>);

fn lock(counts: &Mutex<Counts>) -> MutexGuard<'_, Counts> {
    counts.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Drop for Visitor {
    fn drop(&mut self) {
        lock(&self.1).close(self.0);
    }
}

/// A proxy on this computer is believed about whom it speaks for. The last address is the one that it saw itself.
async fn count(Extension(visitor): Extension<Arc<Visitor>>, request: Request, next: Next) -> Response {
    let forwarded = request.headers().get("x-forwarded-for").filter(|_| visitor.0.is_loopback());
    let forwarded = forwarded.and_then(|value| value.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
    if lock(&visitor.1).request(forwarded.unwrap_or(visitor.0)) {
        next.run(request).await
    } else {
        (StatusCode::TOO_MANY_REQUESTS, "Too many requests. Try again in a minute.\n").into_response()
    }
}

pub(crate) async fn serve(listener: TcpListener, routes: Router, open_files: u64) {
    let routes = routes.layer(middleware::from_fn(count));
    let counts = Arc::new(Mutex::new(Counts::new(open_files)));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIME)
        .max_buf_size(MOST_HEADER_BYTES)
        .keep_alive(false);
    loop {
        // Further visitors wait their turn with the system, where they take none of the server's files.
        while lock(&counts).is_full() {
            sleep(Duration::from_millis(10)).await;
        }
        let Ok((stream, from)) = listener.accept().await else {
            // The system has run out of something.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        let ip = from.ip().to_canonical();
        if lock(&counts).open(ip) {
            let service = TowerToHyperService::new(
                routes.clone().layer(Extension(Arc::new(Visitor(ip, counts.clone())))),
            );
            tokio::spawn(timeout(EXCHANGE_TIME, http.serve_connection(TokioIo::new(stream), service)));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_address_cannot_use_up_what_is_for_all() {
        let mut counts = Counts::new(65_536);
        let [one, two, three] = [1, 2, 3].map(|last| IpAddr::from([192, 0, 2, last]));
        let opened = [one, two].map(|ip| (0..1000).filter(|_| counts.open(ip)).count());
        assert!(opened == [200, 200] && counts.is_full());
        counts.close(one);
        assert!(!counts.is_full() && counts.open(three));
        assert!((2000..3000).contains(&(0..4000).filter(|_| counts.request(one)).count()));
        assert!(counts.request(two));
    }
}
