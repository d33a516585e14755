//! Frames, Arrow streams and files, encoded as the command line does it.

use std::path::PathBuf;

use arrow_array::RecordBatchIterator;
use arrow_schema::ArrowError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use riata::Choice;
use riata_analysis::{Analysis, Note, Spelling, Topic};
use riata_table::Table;

use crate::arrow::{self, ColumnInput};
use crate::errors::analysis_error;
use crate::interrupt::{Interruption, Stop};
use crate::output::{self, Record, record};
use crate::{model_file, options, settings};

/// What messages call a table that is no file.
const NAME: &str = "X";

/// The attributes of `riata._tables.Table`.
#[derive(FromPyObject)]
pub struct TableInput<'py> {
    paths: Vec<PathBuf>,
    stream: Option<Bound<'py, PyAny>>,
    in_memory: bool,
    columns: Vec<ColumnInput<'py>>,
    reading: Bound<'py, PyDict>,
}

impl TableInput<'_> {
    pub fn open(&self, stop: &Stop) -> PyResult<Table> {
        let (py, reading, stop) = (self.reading.py(), settings::reading(&self.reading)?, stop.clone());
        let (paths, in_memory, interruption) = (&self.paths, self.in_memory, Interruption::default());
        let table = if paths.is_empty() {
            let batches = arrow::with_columns(self.stream.as_ref().map(arrow::stream).transpose()?, &self.columns)?;
            // The batches are drawn on this thread, as whatever makes them may be tied to it.
            py.detach(|| {
                let schema = batches.schema();
                let batches = batches.map(|batch| match interruption.poll().is_break() {
                    true => Err(ArrowError::CDataInterface("interrupted".to_owned())),
                    false => batch,
                });
                let take = if in_memory { Table::from_arrow } else { Table::from_arrow_stream };
                take(NAME, RecordBatchIterator::new(batches, schema), &reading)
            })
        } else {
            py.detach(|| Table::open(paths, &reading))
        };
        Ok(interruption.or(table.map_err(analysis_error))?.watch(move |_| stop.poll()))
    }
}

/// A table that is ready for the solver.
#[pyclass(frozen, module = "riata._core")]
pub struct Encoded {
    pub analysis: Analysis,
    pub stop: Stop,
}

#[pymethods]
impl Encoded {
    #[new]
    fn new(table: TableInput, columns: &Bound<PyDict>, keywords: &Bound<PyDict>) -> PyResult<Self> {
        let (settings, stop) = (settings::parse(columns, options::parse(keywords)?)?, Stop::default());
        // A stream can be read only once, so it is not spent on a call that is bound to fail.
        settings.validate().map_err(analysis_error)?;
        let table = table.open(&stop)?;
        let analysis = stop.supervise(columns.py(), || Analysis::new(&table, &settings).map_err(analysis_error))?;
        Ok(Self { analysis, stop })
    }

    /// What was learned of the table, and the options that were given by name, by term.
    fn describe<'py>(&self, py: Python<'py>) -> PyResult<Record<'py>> {
        let (analysis, options) = (&self.analysis, self.analysis.options());
        let by_term = |values: &[f64]| numpy::PyArray1::from_slice(py, values);
        record!(py, {
            encoding: model_file::encoding(py, analysis.encoder())?,
            rows: analysis.rows(),
            notes: notes(analysis.notes()),
            options: record!(py, {
                penalty_factors: by_term(&options.penalty_factors),
                lower: by_term(&options.lower),
                upper: by_term(&options.upper),
            })?,
        })
    }

    /// As `fit`, with the warnings of the command line's report.
    fn fit<'py>(&self, py: Python<'py>) -> PyResult<Record<'py>> {
        let Self { analysis, stop } = self;
        let mut report = stop.supervise(py, || analysis.fit(&mut |_, _| stop.poll()).map_err(analysis_error))?;
        if let (Choice::CrossValidation(cv), false) = (&mut report.fit.choice, analysis.options().held_out) {
            cv.fold_models.clear();
        }
        let record = output::fit(py, report.fit)?;
        record.set_item("notes", notes(&report.notes))?;
        Ok(record)
    }
}

/// Each sentence, and whether it is so important that a summary shows it.
fn notes(notes: &[Note]) -> Vec<(&str, bool)> {
    let is_important = |note: &Note| matches!(note.topic, Topic::LeftOut | Topic::Warning);
    notes.iter().map(|note| (note.spell(Spelling::Python), is_important(note))).collect()
}
