//! Takes connections from strangers, within limits. Each carries one request.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use axum::Router;
use axum::extract::{Extension, Request};
use axum::http::StatusCode;
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::TcpListener;
use tokio::time::{sleep, timeout};

/// Open connections: in all, and from any one address but a proxy's on this computer.
const MOST_OPEN: usize = 400;
const MOST_OPEN_EACH: usize = 200;
/// Requests in a minute from one address, which may be a whole class's, and the addresses that are counted.
const MOST_REQUESTS: u32 = 2000;
const MOST_ADDRESSES: usize = 10_000;
const MINUTE: Duration = Duration::from_secs(60);
const MOST_HEADER_BYTES: usize = 16 << 10;
/// For a request's headers to arrive, and for its whole exchange.
const HEADER_TIME: Duration = Duration::from_secs(10);
const EXCHANGE_TIME: Duration = Duration::from_secs(120);

#[derive(Default)]
struct Counts {
    open: Vec<IpAddr>,
    requests: HashMap<IpAddr, u32>,
    since: Option<Instant>,
}

impl Counts {
    fn open(&mut self, ip: IpAddr) -> bool {
        let own = self.open.iter().filter(|&&other| other == ip).count();
        let fits = self.open.len() < MOST_OPEN && (own < MOST_OPEN_EACH || ip.is_loopback());
        self.open.extend(fits.then_some(ip));
        fits
    }

    fn close(&mut self, ip: IpAddr) {
        let index = self.open.iter().position(|&other| other == ip);
        index.into_iter().for_each(|index| _ = self.open.swap_remove(index));
    }

    fn request(&mut self, now: Instant, ip: IpAddr) -> bool {
        if self.since.is_none_or(|since| now - since >= MINUTE) {
            (self.since, self.requests) = (Some(now), HashMap::new());
        } else if self.requests.len() >= MOST_ADDRESSES && !self.requests.contains_key(&ip) {
            return false;
        }
        let count = self.requests.entry(ip).or_default();
        *count = count.saturating_add(1);
        *count <= MOST_REQUESTS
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
    if lock(&visitor.1).request(Instant::now(), forwarded.unwrap_or(visitor.0)) {
        next.run(request).await
    } else {
        (StatusCode::TOO_MANY_REQUESTS, "Too many requests. Try again in a minute.\n").into_response()
    }
}

pub async fn serve(listener: TcpListener, routes: Router) {
    let (routes, counts) =
        (routes.layer(middleware::from_fn(count)), Arc::new(Mutex::new(Counts::default())));
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new())
        .header_read_timeout(HEADER_TIME)
        .max_buf_size(MOST_HEADER_BYTES)
        .keep_alive(false);
    loop {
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
        let (mut counts, now) = (Counts::default(), Instant::now());
        let [one, two, three] = [1, 2, 3].map(|last| IpAddr::from([192, 0, 2, last]));
        let opened = [one, two, three].map(|ip| (0..1000).filter(|_| counts.open(ip)).count());
        assert_eq!(opened, [200, 200, 0]);
        counts.close(one);
        assert!(counts.open(three));
        assert_eq!((0..3000).filter(|_| counts.request(now, one)).count(), 2000);
        assert!(counts.request(now, two) && counts.request(now + MINUTE, one));
    }
}
