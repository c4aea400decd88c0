//! The addresses that anyone can ask for. None of them tells anything of a session.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::Router;
use axum::body::{Bytes, to_bytes};
use axum::extract::{Query, Request, State};
use axum::http::header;
use axum::http::{HeaderMap, StatusCode};
use axum::response::IntoResponse;
use axum::routing::{get, post};
use miniz_oxide::deflate::compress_to_vec_zlib;
use serde::Deserialize;
use snapback_shared::protocol::encode;
use snapback_shared::random::Digest;

use super::offers::Answerer;
use super::{Invitation, page};
use crate::RunningHost;
use crate::http::with_headers;

const MOST_OFFER_BYTES: usize = 8 << 10;
const OFFER_TIME: Duration = Duration::from_secs(10);
/// The game is packed as the server starts. A higher level takes much longer, and saves little more.
const COMPRESSION_LEVEL: u8 = 6;
const SCRIPT: &str = "text/javascript; charset=utf-8";
/// The page may load, and send to, nothing but this server, and its address, with any id, is not passed on. Being
/// isolated from other sites also gives it a finer clock.
const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; connect-src 'self'; img-src data:; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("cache-control", "no-store"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-embedder-policy", "require-corp"),
];
const OWN_FILES: [(&str, &str, &str); 11] = [
    ("/page.css", "text/css; charset=utf-8", include_str!("page/page.css")),
    ("/main.js", SCRIPT, include_str!("page/main.js")),
    ("/channel.js", SCRIPT, include_str!("page/channel.js")),
    ("/game.js", SCRIPT, include_str!("page/game.js")),
    ("/messages.js", SCRIPT, include_str!("page/messages.js")),
    ("/computer.js", SCRIPT, include_str!("page/computer.js")),
    ("/field.js", SCRIPT, include_str!("page/field.js")),
    ("/keys.js", SCRIPT, include_str!("page/keys.js")),
    ("/link.js", SCRIPT, include_str!("page/link.js")),
    ("/presentation.js", SCRIPT, include_str!("page/presentation.js")),
    ("/token.js", SCRIPT, include_str!("page/token.js")),
];

struct Site {
    host: RunningHost,
    code: String,
    answerer: Answerer,
}

#[derive(Deserialize)]
struct Pass {
    code: String,
}

pub(crate) fn all(host: RunningHost, invitation: &Invitation) -> io::Result<Router> {
    let Invitation { code, language, addresses, client, gl_script, .. } = invitation;
    let file = |kind: &'static str, bytes: Bytes| get(async move || ([(header::CONTENT_TYPE, kind)], bytes));
    // A browser keeps the game for good, under a name that changes when the game does.
    let digest = client.iter().fold(Digest::default(), |digest, &byte| digest.with(byte.into()));
    let name = format!("game-{:016x}.wasm", digest.value());
    let whole = *client;
    let packed = Bytes::from(compress_to_vec_zlib(client, COMPRESSION_LEVEL));
    let game = async move |asked: HeaderMap| {
        let headers = [
            (header::CONTENT_TYPE, "application/wasm"),
            (header::CACHE_CONTROL, "max-age=31536000, immutable"),
            (header::VARY, "accept-encoding"),
        ];
        match asked.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok()) {
            Some(known) if known.contains("deflate") => {
                (headers, [(header::CONTENT_ENCODING, "deflate")], packed).into_response()
            }
            _ => (headers, whole).into_response(),
        }
    };
    let routes = Router::new()
        .route("/", file("text/html; charset=utf-8", page::render(language, &name, client.len()).into()))
        .route(&format!("/{name}"), get(game))
        .route("/gl.js", file(SCRIPT, Bytes::from_static(gl_script)))
        .route("/language", file("application/octet-stream", encode(language).into()))
        .route("/offer", post(take_offer))
        .fallback(async || (StatusCode::NOT_FOUND, "There is no such page.\n"));
    let routes = OWN_FILES
        .into_iter()
        .fold(routes, |routes, (path, kind, text)| routes.route(path, file(kind, text.into())));
    let site = Site { host, code: code.clone(), answerer: Answerer::new(addresses)? };
    Ok(with_headers(routes.with_state(Arc::new(site)), &HEADERS))
}

async fn take_offer(
    State(site): State<Arc<Site>>,
    Query(pass): Query<Pass>,
    request: Request,
) -> Result<String, (StatusCode, &'static str)> {
    let body = tokio::time::timeout(OFFER_TIME, to_bytes(request.into_body(), MOST_OFFER_BYTES)).await;
    let body = body.map_err(|_| (StatusCode::REQUEST_TIMEOUT, "The offer took too long to arrive.\n"))?;
    let body = body.map_err(|_| (StatusCode::PAYLOAD_TOO_LARGE, "The offer is too long.\n"))?;
    if !pass.code.trim().eq_ignore_ascii_case(&site.code) {
        return Err((StatusCode::FORBIDDEN, "The join code is wrong.\n"));
    } else if !site.host.with_channels(|channels, _| channels.has_room()) {
        return Err((
            StatusCode::SERVICE_UNAVAILABLE,
            "Too many people are arriving. Try again in a minute.\n",
        ));
    }
    let answered = site.answerer.answer(Instant::now(), &String::from_utf8_lossy(&body));
    let (rtc, answer) = answered.ok_or((StatusCode::BAD_REQUEST, "That is no offer of a data channel.\n"))?;
    site.host.with_channels(|channels, now| channels.add(now, (rtc, Instant::now()), site.answerer.local));
    Ok(answer)
}
