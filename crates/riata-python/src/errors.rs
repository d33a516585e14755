//! Errors as Python's exceptions, in Python's words.

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use riata::Labels;
use riata_analysis::{ErrorKind, Spelling};

/// An error about a table or a file.
pub fn analysis_error(error: impl Into<riata_analysis::Error>) -> PyErr {
    let error = error.into();
    let message = error.spell(Spelling::Python).to_owned();
    if error.kind() == ErrorKind::Io { PyOSError::new_err(message) } else { PyValueError::new_err(message) }
}

/// The core's error, with Python's names for arguments and the user's for columns.
pub fn value_error(error: &riata::Error, column_names: Option<&Bound<PyAny>>) -> PyErr {
    PyValueError::new_err(error.describe(&PythonLabels(column_names)))
}

struct PythonLabels<'a, 'py>(Option<&'a Bound<'py, PyAny>>);

impl Labels for PythonLabels<'_, '_> {
    fn option(&self, name: &str) -> String {
        if name == "lambda" { "lam" } else { name }.to_owned()
    }

    fn input(&self, name: &str) -> String {
        if name == "x" { "X" } else { name }.to_owned()
    }

    fn column(&self, column: usize) -> String {
        match self.0.and_then(|names| names.get_item(column).ok()) {
            Some(name) => format!("column '{name}'"),
            None => format!("column {column}"),
        }
    }
}
