//! Python's models as the command line's, which can be saved and can predict from tables.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use riata_analysis::{Class, Inputs, Model, Penalty, write_atomically};
use riata_table::Encoder;

use crate::errors::analysis_error;
use crate::input::ModelInput;
use crate::options;
use crate::output::{self, Record, record};

/// What `riata.Model._stored` gives: all that the model file holds beyond what predictions from a matrix need.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Stored<'py> {
    gap: f64,
    converged: bool,
    deviance: f64,
    deviance_explained: f64,
    l1_ratio: f64,
    penalty: Bound<'py, PyDict>,
    rows: u64,
    log_target: bool,
    names: Option<Vec<String>>,
    classes: Option<[ClassInput; 2]>,
    encoder: Option<String>,
}

#[derive(FromPyObject)]
enum ClassInput {
    Boolean(bool),
    Integer(i64),
    Number(f64),
    Text(String),
}

fn damaged(cause: serde_json::Error) -> PyErr {
    PyValueError::new_err(format!("the model's encoder is damaged: {cause}"))
}

pub fn complete(model: &Bound<PyAny>) -> PyResult<Model> {
    let stored: Stored = model.call_method0("_stored")?.extract()?;
    let Stored { gap, converged, deviance, deviance_explained, .. } = stored;
    let core = riata::Model { gap, converged, deviance, deviance_explained, ..model.extract::<ModelInput>()?.model()? };
    let penalty = Penalty::of(&options::parse(&stored.penalty)?, stored.l1_ratio);
    let mut model = Model::of_matrix(core, penalty, stored.rows, stored.names);
    model.log_target = stored.log_target;
    if let Some(text) = stored.encoder {
        let encoder: Encoder = serde_json::from_str(&text).map_err(damaged)?;
        model.classes = encoder.classes().map(|classes| classes.clone().map(Class::Text));
        model.inputs = Inputs::Table(Arc::new(encoder));
    } else if let Some(classes) = stored.classes {
        model.classes = Some(classes.map(|class| match class {
            ClassInput::Boolean(value) => Class::Boolean(value),
            ClassInput::Integer(value) => Class::Integer(value),
            ClassInput::Number(value) => Class::Number(value),
            ClassInput::Text(value) => Class::Text(value),
        }));
    }
    Ok(model)
}

/// The attributes of `riata._schema.Encoding`. The encoder goes as text, so that it pickles.
pub fn encoding<'py>(py: Python<'py>, encoder: &Encoder) -> PyResult<Record<'py>> {
    let names = encoder.term_names();
    record!(py, {
        encoder: serde_json::to_string(encoder).map_err(damaged)?,
        terms: names,
        target: encoder.target(),
        log_target: encoder.log_target(),
        classes: encoder.classes().cloned(),
        only_numbers: names.iter().enumerate().all(|(term, name)| encoder.columns_of(term) == [name.as_str()]),
    })
}

fn describe<'py>(py: Python<'py>, model: &Model) -> PyResult<Record<'py>> {
    let class = |class: &Class| match class {
        Class::Boolean(value) => value.into_bound_py_any(py),
        Class::Integer(value) => value.into_bound_py_any(py),
        Class::Number(value) => value.into_bound_py_any(py),
        Class::Text(value) => value.into_bound_py_any(py),
    };
    let Penalty { l1_ratio, convention, standardize, relax } = model.penalty;
    record!(py, {
        models: output::models(py, std::slice::from_ref(&model.core))?,
        l1_ratio: l1_ratio,
        penalty: record!(py, { convention: convention.to_string(), standardize: standardize, relax: relax })?,
        rows: model.rows,
        log_target: model.log_target,
        names: model.inputs.names(),
        classes: model.classes.iter().flatten().map(class).collect::<PyResult<Vec<_>>>()?,
        encoding: if let Inputs::Table(encoder) = &model.inputs { Some(encoding(py, encoder)?) } else { None },
    })
}

#[pyfunction]
pub fn model_text(model: &Bound<PyAny>) -> PyResult<String> {
    complete(model)?.to_json().map_err(analysis_error)
}

#[pyfunction]
pub fn model_from_text<'py>(py: Python<'py>, text: &str, name: &str) -> PyResult<Record<'py>> {
    describe(py, &Model::from_json(text.as_bytes(), name).map_err(analysis_error)?)
}

#[pyfunction]
pub fn load_model(py: Python, path: PathBuf) -> PyResult<Record> {
    describe(py, &py.detach(|| Model::load(&path)).map_err(analysis_error)?)
}

/// Writes the file whole or not at all.
#[pyfunction]
pub fn write_file(py: Python, path: PathBuf, text: &str) -> PyResult<()> {
    py.detach(|| write_atomically(&path, |file| file.write_all(text.as_bytes()))).map_err(analysis_error)
}
