//! What Spark's executors do with their batches, and what its driver does with their sums.

use arrow_array::RecordBatch;
use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use riata::{Error, Labels, Model, Options, Probe, Run, Summary};

use crate::input::{ModelInput, Vector};
use crate::interrupt::Interruption;
use crate::vectors::{Folding, Vectors, numbers, with_data};
use crate::{arrow, options};

/// Every task holds the moments of all folds, and sends half of that.
const MAX_SUMMARY_BYTES: f64 = (1 << 30) as f64;

type Array<'py, T = f64> = Bound<'py, PyArray1<T>>;

struct SparkLabels;

impl Labels for SparkLabels {
    fn option(&self, name: &str) -> String {
        match name {
            "lambda" => "regParam",
            "lambdas" => "regParams",
            "l1_ratio" => "elasticNetParam",
            "n_lambdas" => "numLambdas",
            "min_ratio" => "minRatio",
            "folds" => "numFolds",
            other => other,
        }
        .to_owned()
    }

    fn input(&self, name: &str) -> String {
        match name {
            "x" => "featuresCol",
            "y" => "labelCol",
            "weights" => "weightCol",
            "offset" => "offsetCol",
            "fold" => "foldCol",
            other => other,
        }
        .to_owned()
    }

    /// A row's place in its batch would mean nothing to the user.
    fn row(&self, _: usize) -> String {
        "some row".to_owned()
    }

    fn column(&self, column: usize) -> String {
        format!("feature {column}")
    }
}

fn spark_error(error: Error) -> PyErr {
    PyValueError::new_err(error.describe(&SparkLabels))
}

/// Calls `each` without the GIL on every batch of a stream that has rows.
fn for_batches(stream: &Bound<PyAny>, mut each: impl FnMut(&RecordBatch) -> riata::Result<()> + Send) -> PyResult<()> {
    let batches = arrow::stream(stream)?;
    stream.py().detach(|| {
        for batch in batches {
            // This is Spark's failure and not the data's, so it must fail the task and have it tried again.
            let batch = batch.map_err(|cause| pyo3::exceptions::PyOSError::new_err(cause.to_string()))?;
            if batch.num_rows() > 0 {
                each(&batch).map_err(spark_error)?;
            }
        }
        Ok(())
    })
}

fn empty_summary(columns: usize, folds: usize) -> riata::Result<Summary> {
    let most = (MAX_SUMMARY_BYTES / (size_of::<f64>() * folds) as f64).sqrt() as usize;
    if columns > most {
        let problem = format!(
            "has {columns} features, and the limit is {most} with this number of folds. Use fewer, or collect the \
             rows for riata.fit"
        );
        return Err(Error::Input { name: "x", problem });
    }
    Ok(Summary::new(columns, folds))
}

/// Finds bad options before any pass is paid for.
#[pyfunction]
pub fn check_spark_options(keywords: &Bound<PyDict>) -> PyResult<()> {
    options::parse(keywords)?.validate().map_err(spark_error)
}

/// The moments of a partition, its number of features and its rows in each fold, unless it has no rows.
#[pyfunction]
pub fn summarise<'py>(
    stream: &Bound<'py, PyAny>,
    folding: Folding,
) -> PyResult<Option<(Array<'py>, usize, Array<'py, u64>)>> {
    let (py, mut found) = (stream.py(), None);
    for_batches(stream, |batch| {
        let (summary, rows) = match &mut found {
            Some(found) => found,
            None => found.insert((empty_summary(Vectors::of(batch)?.size(0), folding.count)?, vec![0; folding.count])),
        };
        with_data(batch, summary.columns(), folding, |data| {
            data.folds.into_iter().flatten().for_each(|&fold| rows[fold as usize] += 1);
            summary.add(data)
        })
    })?;
    Ok(found.map(|(summary, rows)| (summary.to_numbers().into_pyarray(py), summary.columns(), rows.into_pyarray(py))))
}

#[pyfunction]
pub fn merge_summaries<'py>(first: Vector<'py>, second: Vector) -> PyResult<Array<'py>> {
    let read = |numbers: &Vector| Summary::from_numbers(numbers.as_slice()?).map_err(spark_error);
    let mut merged = read(&first)?;
    merged.merge(&read(&second)?).map_err(spark_error)?;
    Ok(merged.to_numbers().into_pyarray(first.py()))
}

/// A partition's answer to a probe, unless it has no rows.
#[pyfunction]
pub fn tally<'py>(
    stream: &Bound<'py, PyAny>,
    folding: Folding,
    columns: usize,
    probe: &str,
) -> PyResult<Option<Array<'py>>> {
    let probe: Probe = serde_json::from_str(probe)
        .map_err(|cause| PyValueError::new_err(format!("the driver's question cannot be read: {cause}")))?;
    let mut sums: Option<Vec<f64>> = None;
    for_batches(stream, |batch| {
        let tally = with_data(batch, columns, folding, |data| probe.tally(data))?;
        let sums = sums.get_or_insert_with(|| vec![0.0; tally.len()]);
        sums.iter_mut().zip(tally).for_each(|(sum, part)| *sum += part);
        Ok(())
    })?;
    Ok(sums.map(|sums| sums.into_pyarray(stream.py())))
}

/// The linear predictor of each row.
#[pyfunction]
pub fn predict_vectors<'py>(model: ModelInput, stream: &Bound<'py, PyAny>) -> PyResult<Array<'py>> {
    let (model, mut linear) = (model.model()?, Vec::new());
    for_batches(stream, |batch| {
        let offset = numbers(batch, "offset")?;
        linear.extend(Vectors::of(batch)?.with_matrix(model.columns, |x| model.linear_predictor(x, offset))?);
        Ok(())
    })?;
    Ok(linear.into_pyarray(stream.py()))
}

/// The attributes of `riata._inputs.Moments`.
#[derive(FromPyObject)]
pub struct MomentsInput<'py> {
    summary: Vector<'py>,
    tally: Py<PyAny>,
}

impl MomentsInput<'_> {
    pub fn solve<T: Send>(
        &self,
        options: &Options,
        start: Option<&Model>,
        ask: impl FnOnce(Run) -> riata::Result<T> + Send,
    ) -> PyResult<T> {
        let (numbers, tally, interruption) = (self.summary.as_slice()?, &self.tally, Interruption::default());
        let pass = |probe: &Probe| {
            let text = serde_json::to_string(probe).ok()?;
            let sums = |py: Python| Ok(tally.bind(py).call1((text,))?.extract::<Vector>()?.as_array().to_vec());
            interruption.catch(Python::attach(sums))
        };
        let result = self.summary.py().detach(|| {
            let summary = Summary::from_numbers(numbers)?;
            ask(Run::on_summary(&summary, options)
                .with_passes(pass)
                .start_from(start)
                .on_progress(|_| interruption.poll()))
        });
        interruption.or(result.map_err(spark_error))
    }
}
