//! `serve --web`, and what a program without the browser client says to it.

use std::net::TcpListener;

use anyhow::Result;
use snapback_server::RunningHost;
use snapback_study::plan::Plan;

use super::Addresses;

/// Fails unless this program has the browser client.
pub(super) fn require() -> Result<()> {
    anyhow::ensure!(
        cfg!(feature = "web"),
        "this snapback was built without the browser client. To get it, run `rustup target add wasm32-unknown-unknown`, \
         and then `cargo install --locked --features web --path .` in Snapback's source folder"
    );
    Ok(())
}

/// Starts serving the page, and prints the link. It is served until what is returned is dropped.
#[cfg(feature = "web")]
pub(crate) fn open(
    listener: TcpListener,
    host: RunningHost,
    udp: Addresses,
    code: &str,
    plan: &Plan,
) -> Result<impl Sized + use<>> {
    use anyhow::Context;
    use snapback::serving::addresses::{own_addresses, reachable};
    use snapback_server::{Invitation, Web};

    let bound = listener.local_addr()?;
    let public = udp.public.filter(|_| !bound.ip().is_loopback());
    let page = public.map_or(reachable(bound), |public| (public.ip(), bound.port()).into());
    let invitation = Invitation {
        code: code.into(),
        language: plan.flow.language.clone(),
        addresses: udp.public.into_iter().chain(own_addresses(udp.bound)).collect(),
        client: include_bytes!(concat!(env!("OUT_DIR"), "/snapback.wasm")),
        gl_script: include_bytes!(concat!(env!("OUT_DIR"), "/gl.js")),
    };
    let web = Web::start(listener, host, invitation).context("cannot serve the game to browsers")?;
    super::say(format!("link: http://{page}/?{}", Web::query(code)));
    Ok(web)
}

#[cfg(not(feature = "web"))]
pub(super) fn open(_: TcpListener, _: RunningHost, _: Addresses, _: &str, _: &Plan) -> Result<()> {
    require()
}
