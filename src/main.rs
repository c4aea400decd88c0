//! The `snapback` command. Built for WebAssembly, it is the browser client.

#[cfg(target_family = "wasm")]
mod browser;

#[cfg(target_family = "wasm")]
use browser::main;

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    snapback::commands::run(std::env::args_os()).into()
}
