//! The calls that solve.

use pyo3::prelude::*;
use pyo3::types::PyDict;
use riata::{Family, Run};
use riata_studio::{Call, Studio, Target};

use crate::input::ModelInput;
use crate::options::parse;
use crate::output::{self, Record, record};
use crate::source::Source;

#[pyfunction]
pub fn fit<'py>(data: Source, keywords: &Bound<'py, PyDict>) -> PyResult<Record<'py>> {
    output::fit(keywords.py(), data.solve(&parse(keywords)?, None, |run| run.fit())?)
}

#[pyfunction]
pub fn path<'py>(data: Source, keywords: &Bound<'py, PyDict>, start: Option<ModelInput>) -> PyResult<Record<'py>> {
    let start = start.map(|start| start.model()).transpose()?;
    output::path(keywords.py(), data.solve(&parse(keywords)?, start.as_ref(), |run| run.path())?)
}

#[pyfunction]
pub fn cv<'py>(data: Source, keywords: &Bound<'py, PyDict>) -> PyResult<Record<'py>> {
    output::cross_validation(keywords.py(), data.solve(&parse(keywords)?, None, |run| run.cv())?)
}

#[pyfunction]
pub fn stability<'py>(data: Source, keywords: &Bound<'py, PyDict>) -> PyResult<Record<'py>> {
    output::stability(keywords.py(), data.solve(&parse(keywords)?, None, |run| run.stability())?)
}

#[pyfunction]
pub fn explain<'py>(data: Source, keywords: &Bound<'py, PyDict>, model: ModelInput) -> PyResult<Record<'py>> {
    let model = model.model()?;
    let columns: Vec<usize> = (0..model.columns).collect();
    let (options, models) = (&parse(keywords)?, &[model]);
    // Moments explain squared error alone.
    let explanations = match options.family {
        Family::Gaussian => data.solve(options, None, |run| run.explain(models, &columns))?,
        _ => data.with_rows(|data, poll| Run::new(data, options).on_progress(|_| poll()).explain(models, &columns))?,
    };
    output::explanation(keywords.py(), &explanations[0])
}

/// The attributes of `riata._studio.Wording`.
#[derive(FromPyObject)]
pub struct Wording {
    names: Vec<String>,
    target: String,
    logged: bool,
    event: Option<String>,
    call: String,
}

#[pyfunction]
pub fn studio<'py>(data: Source, keywords: &Bound<'py, PyDict>, wording: Wording) -> PyResult<Record<'py>> {
    let (py, options) = (keywords.py(), &parse(keywords)?);
    let target = Target { name: &wording.target, logged: wording.logged, event: wording.event.as_deref() };
    let page = data.with_rows(|&data, poll| {
        Studio { data, options, names: &wording.names, target, call: Call::Python(&wording.call) }
            .render_with(|_, _| poll())
    })?;
    record!(py, { html: page.html, notes: page.notes, fit: output::fit(py, page.fit)? })
}
