//! The `snapback` command. Built for WebAssembly, it is the browser client.

#[cfg(target_family = "wasm")]
mod browser;
#[cfg(not(target_family = "wasm"))]
mod commands;

#[cfg(target_family = "wasm")]
use browser::main;

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    match <commands::Cli as clap::Parser>::parse().run() {
        Ok(()) => std::process::ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("snapback: {error:#}");
            std::process::ExitCode::FAILURE
        }
    }
}
