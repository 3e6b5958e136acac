//! The file tokenizers. A fault is raised as `ValueError(cause, line, token, text of the line)`.

use ::formats::{Column, Fault, basket, spmf};
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

type Numbers<'py> = Bound<'py, PyArray1<i64>>;
type Arrays<'py> = (Numbers<'py>, Numbers<'py>, Numbers<'py>, Numbers<'py>);
type Comments<'py> = (String, Numbers<'py>, Numbers<'py>);
type Coded<'py> = (Numbers<'py>, String, Numbers<'py>);

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(read_spmf, module)?)?;
    module.add_function(wrap_pyfunction!(read_basket, module)?)
}

/// Returns `(sequence, time, item, empty rows), (comments, their lines, their next sequences)`.
#[pyfunction]
fn read_spmf<'py>(py: Python<'py>, data: &[u8]) -> PyResult<(Arrays<'py>, Comments<'py>)> {
    let rows = py.detach(|| spmf::read(data)).map_err(raise)?;
    let array = |numbers: Vec<i64>| numbers.into_pyarray(py);
    let comments = rows.comments;
    Ok((
        (array(rows.sequence), array(rows.time), array(rows.item), array(rows.empty)),
        (text(&comments.text), array(comments.line), array(comments.next_sequence)),
    ))
}

/// Returns `sequence, time, item, empty rows`; the first three are `(values, words, first lines)`.
#[pyfunction]
fn read_basket<'py>(
    py: Python<'py>,
    data: &[u8],
    separators: &[u8],
) -> PyResult<(Coded<'py>, Coded<'py>, Coded<'py>, Numbers<'py>)> {
    let rows = py.detach(|| basket::read(data, separators)).map_err(raise)?;
    let coded = |column: Column| {
        (column.values.into_pyarray(py), text(&column.words), column.first_lines.into_pyarray(py))
    };
    Ok((coded(rows.sequence), coded(rows.time), coded(rows.item), rows.empty.into_pyarray(py)))
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn raise(fault: Fault) -> PyErr {
    PyValueError::new_err((format!("{:?}", fault.cause), fault.line, fault.token, fault.text))
}
