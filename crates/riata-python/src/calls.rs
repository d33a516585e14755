//! The calls that solve.

use std::ops::ControlFlow;

use pyo3::prelude::*;
use pyo3::types::PyDict;
use riata::Run;

use crate::input::{DataInput, ModelInput};
use crate::options;
use crate::output::{self, Record};

/// Runs without the GIL, but takes it now and then to let Python's signal handlers, such as Ctrl-C's, end the call.
fn solve<T: Send>(
    data: &DataInput,
    keywords: &Bound<PyDict>,
    start: Option<ModelInput>,
    work: impl FnOnce(Run) -> riata::Result<T> + Send,
) -> PyResult<T> {
    let (options, start) = (options::parse(keywords)?, start.map(|start| start.model()).transpose()?);
    let mut interruption = None;
    let result = data.detached(|data| {
        let poll = |_| {
            interruption = Python::try_attach(|py| py.check_signals()).and_then(Result::err);
            if interruption.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        work(Run::new(data, &options).start_from(start.as_ref()).on_progress(poll))
    });
    interruption.map_or(result, Err)
}

#[pyfunction]
pub fn fit<'py>(data: DataInput, keywords: &Bound<'py, PyDict>) -> PyResult<Record<'py>> {
    output::fit(keywords.py(), solve(&data, keywords, None, |run| run.fit())?)
}

#[pyfunction]
pub fn path<'py>(data: DataInput, keywords: &Bound<'py, PyDict>, start: Option<ModelInput>) -> PyResult<Record<'py>> {
    output::path(keywords.py(), solve(&data, keywords, start, |run| run.path())?)
}

#[pyfunction]
pub fn cv<'py>(data: DataInput, keywords: &Bound<'py, PyDict>) -> PyResult<Record<'py>> {
    output::cross_validation(keywords.py(), solve(&data, keywords, None, |run| run.cv())?)
}

#[pyfunction]
pub fn stability<'py>(data: DataInput, keywords: &Bound<'py, PyDict>) -> PyResult<Record<'py>> {
    output::stability(keywords.py(), solve(&data, keywords, None, |run| run.stability())?)
}

#[pyfunction]
pub fn explain<'py>(data: DataInput, keywords: &Bound<'py, PyDict>, model: ModelInput) -> PyResult<Record<'py>> {
    let model = model.model()?;
    let columns: Vec<usize> = (0..model.columns).collect();
    let explanations = solve(&data, keywords, None, |run| run.explain(&[model], &columns))?;
    output::explanation(keywords.py(), &explanations[0])
}
