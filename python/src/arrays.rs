//! Observations and actions as NumPy arrays.

use numpy::ndarray::{ArrayView, IxDyn};
use numpy::{Element, PyArray, PyArray1, PyArrayMethods, ToPyArray};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyString};
use snapback_lab::agent::observation::{TABLES, TILE_GRID, TILE_NAMES, Table};
use snapback_lab::agent::{Action, Observation};

const TILES: &str = "tiles";

/// A table's name, its rows unless it is a single one, and each column's name and bounds.
type Layout = (&'static str, Option<usize>, Vec<(&'static str, f32, f32)>);

/// Those of an observation, but for the tiles.
#[pyfunction]
pub(crate) fn tables() -> Vec<Layout> {
    let layout = |table: Table| {
        (table.name, table.rows, table.columns().map(|it| (it.name, it.low, it.high)).collect())
    };
    TABLES.map(layout).into()
}

/// The rows and the columns of the tiles.
#[pyfunction]
pub(crate) fn tile_grid() -> (usize, usize) {
    TILE_GRID.into()
}

/// What each value of a tile stands for.
#[pyfunction]
pub(crate) fn tile_names() -> Vec<&'static str> {
    TILE_NAMES.into()
}

/// Each part of an action, with how many values it has.
#[pyfunction]
pub(crate) fn action_parts() -> Vec<(&'static str, i64)> {
    Action::PARTS.into()
}

/// The keys of an observation, made once: a step is short enough for that to matter.
fn keys(py: Python<'_>) -> &'static [Py<PyString>] {
    static KEYS: PyOnceLock<Vec<Py<PyString>>> = PyOnceLock::new();
    let names = TABLES.map(|table| table.name).into_iter().chain([TILES]);
    KEYS.get_or_init(py, || names.map(|name| PyString::intern(py, name).unbind()).collect())
}

fn array<'py, T: Element>(py: Python<'py>, rows: Option<usize>, values: &[T]) -> Bound<'py, PyAny> {
    match rows {
        None => PyArray::from_slice(py, values).into_any(),
        Some(rows) => {
            let table = ArrayView::from_shape((rows, values.len() / rows), values);
            table.expect("a table's rows are of one length").to_pyarray(py).into_any()
        }
    }
}

/// One observation, in arrays of its own.
pub(crate) fn of_one<'py>(py: Python<'py>, observation: &Observation) -> PyResult<Bound<'py, PyDict>> {
    let arrays = PyDict::new(py);
    let keys = keys(py);
    for ((key, table), values) in keys.iter().zip(TABLES).zip(&observation.tables) {
        arrays.set_item(key, array(py, table.rows, values))?;
    }
    arrays.set_item(&keys[TABLES.len()], array(py, Some(TILE_GRID[0]), &observation.tiles))?;
    Ok(arrays)
}

/// Many observations, one after another in each table.
pub(crate) struct Stack {
    count: usize,
    tables: [Vec<f32>; TABLES.len()],
    tiles: Vec<u8>,
}

impl Stack {
    pub(crate) fn of<'a>(observations: impl ExactSizeIterator<Item = &'a Observation>) -> Self {
        let count = observations.len();
        let mut tables = TABLES.map(|table| Vec::with_capacity(count * table.size()));
        let mut tiles = Vec::with_capacity(count * TILE_GRID[0] * TILE_GRID[1]);
        for observation in observations {
            for (all, one) in tables.iter_mut().zip(&observation.tables) {
                all.extend_from_slice(one);
            }
            tiles.extend_from_slice(&observation.tiles);
        }
        Self { count, tables, tiles }
    }

    /// Hands its memory to arrays whose first axis is the observation.
    pub(crate) fn into_arrays(self, py: Python<'_>) -> PyResult<Bound<'_, PyDict>> {
        let arrays = PyDict::new(py);
        let keys = keys(py);
        for ((key, table), values) in keys.iter().zip(TABLES).zip(self.tables) {
            let shape: Vec<usize> =
                [self.count].into_iter().chain(table.rows).chain([table.width()]).collect();
            arrays.set_item(key, PyArray::from_vec(py, values).reshape(IxDyn(&shape))?)?;
        }
        let [rows, columns] = TILE_GRID;
        arrays.set_item(
            &keys[TABLES.len()],
            PyArray::from_vec(py, self.tiles).reshape([self.count, rows, columns])?,
        )?;
        Ok(arrays)
    }
}

/// From an array or any other sequence of whole numbers.
pub(crate) fn action(given: &Bound<'_, PyAny>) -> PyResult<Action> {
    let action = if let Ok(array) = given.cast::<PyArray1<i64>>()
        && let Ok(parts) = array.readonly().as_slice()
    {
        Action::new(parts)
    } else if let Ok(parts) = given.extract::<Vec<i64>>() {
        Action::new(&parts)
    } else {
        Err(format!(
            "an action is {} whole numbers, as snapback.action makes them, not {}",
            Action::PARTS.len(),
            given.repr()?
        ))
    };
    action.map_err(PyValueError::new_err)
}
