//! Arrow batches, from any library that has the C stream interface or from NumPy columns.

use std::sync::Arc;

use arrow_array::ffi_stream::RecordBatchStreamReader;
use arrow_array::{
    ArrayRef, DictionaryArray, DurationMicrosecondArray, Float64Array, Int64Array, LargeStringArray, RecordBatch,
    RecordBatchIterator, RecordBatchReader, TimestampMicrosecondArray, new_null_array,
};
use arrow_schema::{ArrowError, DataType, Field, Schema};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

use crate::input::Vector;

pub type Batches = Box<dyn RecordBatchReader + Send>;

fn unreadable(error: ArrowError) -> PyErr {
    PyValueError::new_err(format!("the table cannot be read: {error}"))
}

/// Takes over the stream of an object that has `__arrow_c_stream__`.
pub fn stream(table: &Bound<PyAny>) -> PyResult<Batches> {
    let capsule = table.call_method0("__arrow_c_stream__")?.cast_into::<PyCapsule>()?;
    let pointer = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: by Arrow's PyCapsule interface, a capsule of this name points to a valid ArrowArrayStream, and it is
    // alive until this function returns. `from_raw` moves the stream out and marks the capsule's as released.
    #[allow(unsafe_code)]
    let reader = unsafe { RecordBatchStreamReader::from_raw(pointer.as_ptr().cast()) };
    Ok(Box::new(reader.map_err(unreadable)?))
}

/// The attributes of `riata._columns.Column`.
#[derive(FromPyObject)]
pub struct ColumnInput<'py> {
    name: String,
    kind: String,
    values: Values<'py>,
    missing: Vector<'py, bool>,
    levels: Vec<String>,
}

#[derive(FromPyObject)]
enum Values<'py> {
    Real(Vector<'py>),
    Whole(Vector<'py, i64>),
}

impl ColumnInput<'_> {
    fn array(&self) -> PyResult<ArrayRef> {
        let whole = match &self.values {
            Values::Real(values) => return Ok(Arc::new(Float64Array::from(values.as_slice()?.to_vec()))),
            Values::Whole(values) => values.as_slice()?,
        };
        let cells = whole.iter().zip(self.missing.as_slice()?).map(|(&value, missing)| (!missing).then_some(value));
        Ok(match self.kind.as_str() {
            "number" => Arc::new(Int64Array::from_iter(cells)),
            "date" => Arc::new(TimestampMicrosecondArray::from_iter(cells)),
            "duration" => Arc::new(DurationMicrosecondArray::from_iter(cells)),
            "text" => Arc::new(LargeStringArray::from_iter(cells.map(|code| self.levels.get(code? as usize)))),
            "category" => {
                let levels = Arc::new(LargeStringArray::from_iter_values(&self.levels));
                Arc::new(DictionaryArray::try_new(Int64Array::from_iter(cells), levels).map_err(unreadable)?)
            }
            // The encoder refuses a nested column, but only if it is used.
            _ => new_null_array(&DataType::new_list(DataType::Null, true), whole.len()),
        })
    }
}

/// The batches of a table, if there is one, with these columns beside its own or in place of those of the same name.
pub fn with_columns(table: Option<Batches>, columns: &[ColumnInput]) -> PyResult<Batches> {
    let named = |column: &ColumnInput| Ok((column.name.clone(), column.array()?));
    let added = columns.iter().map(named).collect::<PyResult<Vec<_>>>()?;
    let Some(mut table) = table else {
        let batch = RecordBatch::try_from_iter(added).map_err(unreadable)?;
        return Ok(Box::new(RecordBatchIterator::new([Ok(batch.clone())], batch.schema())));
    };
    let own = table.schema();
    let is_kept = |&at: &usize| added.iter().all(|(name, _)| name != own.field(at).name());
    let kept: Vec<usize> = (0..own.fields().len()).filter(is_kept).collect();
    let new_fields = added.iter().map(|(name, array)| Field::new(name, array.data_type().clone(), true));
    let fields = kept.iter().map(|&at| own.field(at).clone()).chain(new_fields);
    let schema = Arc::new(Schema::new(fields.collect::<Vec<_>>()));

    let (joined, mut rows) = (schema.clone(), 0);
    let batches = std::iter::from_fn(move || {
        let batch = table.next();
        let (start, length) = (rows, batch.iter().flatten().map(RecordBatch::num_rows).sum::<usize>());
        rows += length;
        let fits = |array: &ArrayRef| if batch.is_some() { array.len() >= rows } else { array.len() == rows };
        if let Some((name, array)) = added.iter().find(|(_, array)| !fits(array)) {
            let problem = format!("{name} has {} values, which is not one for each row", array.len());
            return Some(Err(ArrowError::InvalidArgumentError(problem)));
        }
        Some(batch?.and_then(|batch| {
            let new_columns = added.iter().map(|(_, array)| array.slice(start, length));
            let columns = kept.iter().map(|&at| batch.column(at).clone()).chain(new_columns);
            RecordBatch::try_new(joined.clone(), columns.collect())
        }))
    });
    Ok(Box::new(RecordBatchIterator::new(batches, schema)))
}
