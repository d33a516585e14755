//! Results as dictionaries of arrays, whose keys are the attributes of Python's result classes.

use numpy::{Element, IntoPyArray, PyArray1, PyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use riata::{Choice, Criterion, CrossValidation, Explanation, Fit, Model, Path, Stability, StandIn, StandIns};

pub type Record<'py> = Bound<'py, PyDict>;

macro_rules! record {
    ($py:expr, { $($key:ident: $value:expr),* $(,)? }) => {{
        let record = pyo3::types::PyDict::new($py);
        $(record.set_item(pyo3::intern!($py, stringify!($key)), $value)?;)*
        PyResult::Ok(record)
    }};
}
pub(crate) use record;

fn array<'py, S, T: Element>(py: Python<'py>, items: &[S], field: impl Fn(&S) -> T) -> Bound<'py, PyArray1<T>> {
    PyArray1::from_iter(py, items.iter().map(field))
}

/// The coefficients go as compressed sparse rows, a row for each model.
pub fn models<'py>(py: Python<'py>, models: &[Model]) -> PyResult<Record<'py>> {
    let entries = models.iter().map(|model| model.terms.len()).sum();
    let (mut starts, mut columns, mut values) = (vec![0], Vec::with_capacity(entries), Vec::with_capacity(entries));
    for model in models {
        columns.extend(model.terms.iter().map(|term| term.0 as i64));
        values.extend(model.terms.iter().map(|term| term.1));
        starts.push(values.len() as i64);
    }
    record!(py, {
        family: models[0].family.to_string(),
        n_features: models[0].columns,
        needs_offset: models[0].needs_offset,
        lambdas: array(py, models, |model| model.lambda),
        intercept: array(py, models, |model| model.intercept),
        gap: array(py, models, |model| model.gap),
        converged: array(py, models, |model| model.converged),
        deviance: array(py, models, |model| model.deviance),
        deviance_explained: array(py, models, |model| model.deviance_explained),
        terms: (values.into_pyarray(py), columns.into_pyarray(py), starts.into_pyarray(py)),
    })
}

pub fn path(py: Python, path: Path) -> PyResult<Record> {
    let record = record!(py, {
        l1_ratio: path.l1_ratio,
        lambda_max: path.lambda_max,
        scales: path.scales.into_pyarray(py),
    })?;
    record.update(models(py, &path.models)?.as_mapping())?;
    Ok(record)
}

pub fn cross_validation(py: Python, cv: CrossValidation) -> PyResult<Record> {
    record!(py, {
        path: path(py, cv.path)?,
        metric: cv.metric.to_string(),
        mean_loss: cv.mean_loss.into_pyarray(py),
        std_error: cv.std_error.into_pyarray(py),
        fold_losses: PyArray2::from_vec2(py, &cv.fold_losses)?,
        null_loss: cv.null_loss,
        index_min: cv.index_min,
        index_1se: cv.index_1se,
        folds_converged: cv.converged,
        l1_ratio_losses: cv.mixes,
        folds: cv.folds.into_pyarray(py),
        fold_models: cv.fold_models.iter().map(|fold| models(py, fold)).collect::<PyResult<Vec<_>>>()?,
    })
}

fn criterion(py: Python, criterion: Criterion) -> PyResult<Record> {
    record!(py, {
        path: path(py, criterion.path)?,
        values: criterion.values.into_pyarray(py),
        degrees_of_freedom: criterion.degrees_of_freedom.into_pyarray(py),
        variance: criterion.variance,
        index: criterion.index,
    })
}

pub fn fit(py: Python, fit: Fit) -> PyResult<Record> {
    let index = fit.path().models.iter().position(|model| model.lambda == fit.model.lambda);
    match fit.choice {
        Choice::Given(given) => record!(py, { index: index, path: path(py, given)? }),
        Choice::CrossValidation(cv) => record!(py, { index: index, cv: cross_validation(py, cv)? }),
        Choice::Criterion(chosen) => record!(py, { index: index, criterion: criterion(py, chosen)? }),
    }
}

pub fn stability(py: Python, stability: Stability) -> PyResult<Record> {
    let other = |other: &StandIn| (other.column, other.correlation, other.replaces);
    let group =
        |group: &StandIns| (group.column, group.others.iter().map(other).collect::<Vec<_>>(), group.group_frequency);
    record!(py, {
        frequency: stability.frequency.into_pyarray(py),
        selected: array(py, &stability.selected, |&column| column as i64),
        cutoff: stability.cutoff,
        pairs: stability.pairs,
        terms_per_sample: stability.terms_per_sample,
        false_selections: stability.false_selections,
        stand_ins: stability.stand_ins.iter().map(group).collect::<Vec<_>>(),
        converged: stability.converged,
    })
}

pub fn explanation<'py>(py: Python<'py>, terms: &[Explanation]) -> PyResult<Record<'py>> {
    record!(py, {
        least_squares: array(py, terms, |term| term.least_squares),
        threshold: array(py, terms, |term| term.threshold),
        shrinkage: array(py, terms, |term| term.shrinkage),
        result: array(py, terms, |term| term.result),
        zero_at: array(py, terms, |term| term.zero_at.unwrap_or(f64::NAN)),
    })
}
