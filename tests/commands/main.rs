//! The `snapback` command as a real process, with real files, sockets, windows and browsers.

mod authoring;
mod console;
mod encryption;
mod fixture;
mod lab_folders;
mod manual;
mod own_techniques;
mod ping_study;
mod recovery;
mod recruiting;
mod refusals;
mod replay;
mod series;
mod simulate;
#[path = "../support/mod.rs"]
pub mod support;
mod unattended;
mod versions;
mod window;
mod withdrawal;
