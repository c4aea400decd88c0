//! The console's addresses. One guard stands before all of them, those that do not exist included.

use std::collections::VecDeque;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex, PoisonError};

use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Query, Request, State};
use axum::http::StatusCode;
use axum::http::header;
use axum::middleware::{self, Next};
use axum::response::{Html, IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Extension, Json, Router};
use serde::{Deserialize, Serialize};
use snapback_study::entries::Action;
use subtle::ConstantTimeEq;

use super::overview::{self, Overview};
use super::page::{self, Page};
use super::{Refusal, Shared, Site, downloads, words};
use crate::Order;
use crate::http::with_headers;
use crate::status::Status;

/// Room for the longest note, with every character escaped.
const MAX_BODY_BYTES: usize = 64 << 10;
const REMEMBERED_FORMS: usize = 256;
/// The page may load, and send to, nothing but the console; and its address, which is the secret, is not passed on.
const HEADERS: [(&str, &str); 4] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; form-action 'self'; \
         base-uri 'none'; frame-ancestors 'none'",
    ),
    ("referrer-policy", "no-referrer"),
    ("cache-control", "no-store"),
    ("x-content-type-options", "nosniff"),
];

pub(super) fn all(site: Arc<Site>) -> Router {
    let file =
        |kind: &'static str, text: &'static str| get(async move || ([(header::CONTENT_TYPE, kind)], text));
    let routes = Router::new()
        .route("/", get(show).post(take_form))
        .route("/console.css", file("text/css; charset=utf-8", include_str!("console.css")))
        .route("/console.js", file("text/javascript; charset=utf-8", include_str!("console.js")))
        .route("/api/status", get(report))
        .route("/figures", get(downloads::figures))
        .route("/index.html", get(downloads::figures))
        .route("/appendix.html", get(downloads::figures))
        .route("/analysis.R", get(downloads::figures))
        .route("/figures/{*path}", get(downloads::figures))
        .route("/tables/{*path}", get(downloads::figures))
        .route("/report.zip", get(downloads::report))
        .route("/export.zip", get(downloads::export))
        .route("/roster.csv", get(downloads::roster))
        .route("/api/orders", post(take_json))
        .fallback(async || (StatusCode::NOT_FOUND, "The console has no such page.\n"))
        .layer(DefaultBodyLimit::max(MAX_BODY_BYTES))
        .layer(middleware::from_fn_with_state(site.clone(), guard))
        .with_state(site);
    with_headers(routes, &HEADERS)
}

#[derive(Deserialize)]
struct Pass {
    token: String,
    /// Which of a host's, from 1.
    session: Option<usize>,
}

/// The session that a request is about. On a host's own pages there is none.
type Chosen = Option<Extension<Arc<Shared>>>;

fn no_session() -> Response {
    (StatusCode::NOT_FOUND, "There is no such session. Choose one from the list, or add &session=NUMBER.\n")
        .into_response()
}

async fn guard(State(site): State<Arc<Site>>, mut request: Request, next: Next) -> Response {
    // Its timing must give none of the token away.
    let is_right = |pass: &Query<Pass>| pass.token.as_bytes().ct_eq(site.token.as_bytes()).into();
    let Some(pass) = Query::<Pass>::try_from_uri(request.uri()).ok().filter(is_right) else {
        let advice =
            "Open the whole address that `snapback serve` printed. Its token is new at every start.\n";
        return (StatusCode::FORBIDDEN, advice).into_response();
    };
    let number = if site.overview.is_some() { pass.session } else { Some(1) };
    if let Some(number) = number {
        let Some(session) = site.sessions().get(number.wrapping_sub(1)).cloned() else { return no_session() };
        request.extensions_mut().insert(session);
    }
    next.run(request).await
}

async fn show(State(site): State<Arc<Site>>, chosen: Chosen) -> Response {
    site.opened.store(true, Ordering::Relaxed);
    match (chosen, &site.overview) {
        (Some(shared), _) => {
            Html(Page { monitor: &shared.monitor(), token: &shared.token }.console(None, "")).into_response()
        }
        (None, Some(overview)) => Html(overview::page(&site, overview, None)).into_response(),
        (None, None) => no_session(),
    }
}

/// What the page's forms send.
#[derive(Deserialize)]
struct Form {
    order: String,
    round: Option<u32>,
    seat: Option<usize>,
    #[serde(default)]
    text: String,
    #[serde(default)]
    confirmed: bool,
    /// The state of things for which it was confirmed.
    seen: Option<String>,
    /// Which showing of the form it is.
    once: Option<String>,
}

impl Form {
    fn order(&self) -> Option<Order> {
        Some(match self.order.as_str() {
            "pause" => Order::Pause,
            "unpause" => Order::Unpause,
            "repeat" => Order::Repeat { round: self.round? },
            "skip" => Order::Skip { round: self.round? },
            "free_seat" => Order::FreeSeat { seat: self.seat? },
            // A browser sends each line break as two characters.
            "note" => Order::Note { text: self.text.replace("\r\n", "\n") },
            "end" => Order::End,
            _ => return None,
        })
    }
}

/// Whether a form was sent before, as by a double click or a reload. It is remembered if not.
fn is_resent(forms: &Mutex<VecDeque<String>>, once: &str) -> bool {
    let mut forms = forms.lock().unwrap_or_else(PoisonError::into_inner);
    let resent = forms.iter().any(|known| known == once);
    if !resent {
        forms.truncate(REMEMBERED_FORMS - 1);
        forms.push_front(once.into());
    }
    resent
}

async fn take_form(State(site): State<Arc<Site>>, chosen: Chosen, body: Bytes) -> Response {
    let form = serde_urlencoded::from_bytes::<Form>(&body).ok();
    let Some((order, form)) = form.and_then(|form| Some((form.order()?, form))) else {
        return (StatusCode::BAD_REQUEST, "That is no order that the console knows.\n").into_response();
    };
    match (chosen, &site.overview) {
        (Some(shared), _) => take_form_for_one(&shared, order, form),
        (None, Some(overview)) if order.holds_for_all() => take_form_for_all(&site, overview, &order, &form),
        (None, _) => no_session(),
    }
}

fn take_form_for_all(site: &Site, overview: &Overview, order: &Order, form: &Form) -> Response {
    if let Some(question) = words::question_for_all(order).filter(|_| !form.confirmed) {
        return Html(page::confirmation(&site.token, order, &question, false)).into_response();
    }
    let is_new = form.once.as_ref().is_none_or(|once| !is_resent(&overview.forms, once));
    if is_new && let Err(cause) = site.order_all(overview, order) {
        return (StatusCode::CONFLICT, Html(overview::page(site, overview, Some(&cause)))).into_response();
    }
    Redirect::to(&format!("/?token={}", site.token)).into_response()
}

fn take_form_for_one(shared: &Shared, order: Order, form: Form) -> Response {
    let ask = |code: StatusCode| {
        let question = words::question(&order, &shared.monitor().status)?;
        let page = page::confirmation(&shared.token, &order, &question, code != StatusCode::OK);
        Some((code, Html(page)).into_response())
    };
    if !form.confirmed
        && let Some(question) = ask(StatusCode::OK)
    {
        return question;
    }
    let once = form.once.map(|once| format!("{:016x}", u64::from_str_radix(&once, 16).unwrap_or_default()));
    let done = |taken: Option<&str>| {
        let taken = taken.map(|once| format!("&taken={once}")).unwrap_or_default();
        Redirect::to(&format!("/?token={}{taken}", shared.token)).into_response()
    };
    let is_so = match order {
        Order::Pause | Order::Unpause => shared.monitor().status.paused == (order == Order::Pause),
        _ => false,
    };
    // A note's form comes back with other words if it is corrected, and is then a new one.
    let sent = once.as_ref().map(|once| format!("{once} {}", form.text));
    if is_so || sent.as_ref().is_some_and(|sent| is_resent(&shared.forms, sent)) {
        let stored = note_of(&order).is_some_and(|note| shared.monitor().status.actions.contains(&note));
        return done(once.as_deref().filter(|_| stored));
    }
    match shared.order(order.clone(), form.seen.as_deref()) {
        Ok(()) => done(once.as_deref()),
        Err(Refusal::Outdated) => ask(StatusCode::CONFLICT).unwrap_or_else(|| done(None)),
        Err(Refusal::Impossible(cause)) => {
            let page =
                Page { monitor: &shared.monitor(), token: &shared.token }.console(Some(&cause), &form.text);
            (StatusCode::CONFLICT, Html(page)).into_response()
        }
    }
}

fn note_of(order: &Order) -> Option<Action> {
    if let Order::Note { text } = order { Some(Action::Note { text: text.clone() }) } else { None }
}

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    status: &'a Status,
    warnings: Vec<String>,
}

fn report_of(shared: &Shared) -> serde_json::Value {
    let monitor = shared.monitor();
    serde_json::json!(Report { status: &monitor.status, warnings: monitor.warnings() })
}

/// Of one session, or of all.
fn status_of(site: &Site, chosen: &Chosen) -> Response {
    let all = || {
        let sessions: Vec<_> = site.sessions().iter().map(|session| report_of(session)).collect();
        serde_json::json!({ "room": site.overview.as_ref().map(Overview::room), "sessions": sessions })
    };
    Json(chosen.as_ref().map_or_else(all, |shared| report_of(shared))).into_response()
}

async fn report(State(site): State<Arc<Site>>, chosen: Chosen) -> Response {
    status_of(&site, &chosen)
}

async fn take_json(State(site): State<Arc<Site>>, chosen: Chosen, body: Bytes) -> Response {
    let refuse =
        |code: StatusCode, cause: &str| (code, Json(serde_json::json!({ "error": cause }))).into_response();
    let order: Order = match serde_json::from_slice(&body) {
        Ok(order) => order,
        Err(error) => return refuse(StatusCode::BAD_REQUEST, &error.to_string()),
    };
    let result = match (&chosen, &site.overview) {
        (Some(shared), _) => shared.order(order, None),
        (None, Some(overview)) if order.holds_for_all() => {
            site.order_all(overview, &order).map_err(Refusal::Impossible)
        }
        (None, _) => return no_session(),
    };
    match result {
        Ok(()) => status_of(&site, &chosen),
        Err(Refusal::Impossible(cause)) => refuse(StatusCode::CONFLICT, &cause),
        Err(Refusal::Outdated) => refuse(StatusCode::CONFLICT, "things have changed"),
    }
}
