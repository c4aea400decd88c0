//! `snapback._native`, on which the Python package rests. `snapback/_native.pyi` describes it.

#![cfg(feature = "extension")]

mod agents;
mod arrays;
mod batch;
mod episodes;
mod studies;

use std::ffi::OsString;
use std::fmt::Display;

use pyo3::exceptions::PyException;
use pyo3::prelude::*;

pyo3::create_exception!(
    snapback,
    SnapbackError,
    PyException,
    "Snapback refused something, or could not do it."
);

/// An error of ours, with its causes.
fn failure(error: impl Display) -> PyErr {
    SnapbackError::new_err(format!("{error:#}"))
}

/// Runs the `snapback` command, and returns its exit status.
#[pyfunction]
fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| snapback::commands::run([OsString::from("snapback")].into_iter().chain(arguments)))
}

#[pymodule(name = "_native")]
mod native {
    #[pymodule_export]
    use super::agents::join;
    #[pymodule_export]
    use super::arrays::{action_parts, tables, tile_grid, tile_names};
    #[pymodule_export]
    use super::batch::Batch;
    #[pymodule_export]
    use super::episodes::{Episodes, Game};
    #[pymodule_export]
    use super::studies::{export, report, simulate};
    #[pymodule_export]
    use super::{SnapbackError, run_command};
}
