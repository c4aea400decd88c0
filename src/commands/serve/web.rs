//! `serve --web`, and what a program without the browser client says to it.

use std::net::TcpListener;

use crate::serving::Service;
use anyhow::Result;

use super::{Addresses, Printer};

/// The browser client, or nothing.
#[cfg(feature = "web")]
static CLIENT: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/snapback.wasm"));
#[cfg(not(feature = "web"))]
static CLIENT: &[u8] = &[];

/// Fails unless this program has the browser client.
pub(super) fn require() -> Result<()> {
    anyhow::ensure!(
        !CLIENT.is_empty(),
        "this snapback was built without the browser client. To get it, run `rustup target add wasm32-unknown-unknown`, \
         and then `cargo install --locked --features web --path .`, or `pip install .`, in Snapback's source folder"
    );
    Ok(())
}

/// Starts serving the page, and prints the link. It is served until what is returned is dropped.
#[cfg(feature = "web")]
pub(super) fn open(
    listener: TcpListener,
    service: &Service,
    udp: Addresses,
    open_files: u64,
    printer: &Printer,
) -> Result<impl Sized + use<>> {
    use crate::serving::addresses::{own_addresses, reachable};
    use anyhow::Context;
    use snapback_server::{Invitation, Web};

    let bound = listener.local_addr()?;
    let public = udp.public.filter(|_| !bound.ip().is_loopback());
    let page = public.map_or(reachable(bound), |public| (public.ip(), bound.port()).into());
    let code = &service.folder.code;
    let plan = service.host.with(|host, _| host.plan().clone());
    let invitation = Invitation {
        code: code.clone(),
        open_files,
        language: plan.flow.language.clone(),
        addresses: udp.public.into_iter().chain(own_addresses(udp.bound)).collect(),
        client: CLIENT,
        gl_script: include_bytes!(concat!(env!("OUT_DIR"), "/gl.js")),
    };
    let web = Web::start(listener, service.host.clone(), invitation)
        .context("cannot serve the game to browsers")?;
    printer.say(format!("link: http://{page}/?{}", Web::query(code)));
    Ok(web)
}

#[cfg(not(feature = "web"))]
pub(super) fn open(_: TcpListener, _: &Service, _: Addresses, _: u64, _: &Printer) -> Result<()> {
    require()
}
