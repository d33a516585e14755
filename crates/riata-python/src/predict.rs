//! The calls that apply models which are already fitted.

use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;
use riata::{CrossValidation, Family, Metric, Path};
use riata_analysis::{Error, PredictOptions};

use crate::errors::{analysis_error, value_error};
use crate::input::{MatrixInput, ModelInput, Vector, optional_slice};
use crate::interrupt::Stop;
use crate::model_file;
use crate::options::choice;
use crate::source::Source;
use crate::table::TableInput;

type Numbers<'py> = Bound<'py, PyArray1<f64>>;

#[pyfunction]
pub fn linear_predictor<'py>(
    py: Python<'py>,
    model: ModelInput,
    x: MatrixInput,
    offset: Option<Vector>,
    names: Option<Bound<PyAny>>,
) -> PyResult<Numbers<'py>> {
    let (model, matrix, offset) = (model.model()?, x.builder()?, optional_slice(&offset)?);
    let linear = py.detach(|| model.linear_predictor(&matrix()?, offset));
    Ok(linear.map_err(|error| value_error(&error, names.as_ref()))?.into_pyarray(py))
}

/// The linear predictors of a table's rows, and a sentence for each column whose cells are unlike the training rows'.
#[pyfunction]
pub fn predict_table<'py>(
    model: &Bound<'py, PyAny>,
    table: TableInput,
    offset: Option<String>,
) -> PyResult<(Numbers<'py>, Vec<String>)> {
    let (py, model, stop) = (model.py(), model_file::complete(model)?, Stop::default());
    let (table, options, mut linear) =
        (table.open(&stop)?, PredictOptions { offset, ..Default::default() }, Vec::new());
    let surprises = stop.supervise(py, || {
        let surprises = model.predict_table(&table, &options, |batch| {
            linear.extend(batch.linear);
            Ok::<(), Error>(())
        });
        surprises.map_err(analysis_error)
    })?;
    Ok((linear.into_pyarray(py), surprises.iter().map(ToString::to_string).collect()))
}

#[pyfunction]
pub fn mean<'py>(family: &Bound<'py, PyAny>, linear: Vector) -> PyResult<Numbers<'py>> {
    let (py, family) = (family.py(), choice::<Family>("family", family)?);
    Ok(PyArray1::from_iter(py, linear.as_slice()?.iter().map(|&linear| family.mean(linear))))
}

#[pyfunction]
pub fn soft_threshold<'py>(z: Vector<'py>, threshold: Vector) -> PyResult<Numbers<'py>> {
    let pairs = z.as_slice()?.iter().zip(threshold.as_slice()?);
    Ok(PyArray1::from_iter(z.py(), pairs.map(|(&z, &threshold)| riata::soft_threshold(z, threshold))))
}

#[pyfunction]
pub fn held_out<'py>(data: Source, folds: Vector<'py, u32>, models: Vec<ModelInput>) -> PyResult<Numbers<'py>> {
    let cv = one_lambda(&folds, &models)?;
    Ok(data.with_rows(|data, _| cv.held_out(data, 0))?.into_pyarray(folds.py()))
}

#[pyfunction]
pub fn held_out_loss(
    data: Source,
    folds: Vector<u32>,
    models: Vec<ModelInput>,
    metric: &Bound<PyAny>,
) -> PyResult<f64> {
    let (cv, metric) = (one_lambda(&folds, &models)?, choice("metric", metric)?);
    let options = riata::Options { family: cv.path.models[0].family, metric, ..Default::default() };
    data.with_rows(|data, _| options.validate().and_then(|()| cv.held_out_loss(data, 0, metric)))
}

/// As much of a cross-validation as held-out predictions need: each row's fold, and each fold's model at one lambda.
fn one_lambda(folds: &Vector<u32>, models: &[ModelInput]) -> PyResult<CrossValidation> {
    let models = models.iter().map(ModelInput::model).collect::<PyResult<Vec<_>>>()?;
    Ok(CrossValidation {
        folds: folds.as_slice()?.to_vec(),
        fold_models: models.iter().map(|model| vec![model.clone()]).collect(),
        path: Path { models, l1_ratio: 1.0, lambda_max: 0.0, centres: Vec::new(), scales: Vec::new() },
        metric: Metric::default(),
        mean_loss: vec![0.0],
        std_error: Vec::new(),
        fold_losses: Vec::new(),
        null_loss: 0.0,
        index_min: 0,
        index_1se: 0,
        converged: true,
        mixes: Vec::new(),
    })
}
