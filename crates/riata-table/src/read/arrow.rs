//! Arrow record batches, from memory, from Parquet or from a stream that was set aside.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::cast::AsArray;
use arrow_array::types::Float64Type;
use arrow_array::{Array, RecordBatch, RecordBatchReader};
use arrow_cast::cast;
use arrow_cast::display::{ArrayFormatter, FormatOptions};
use arrow_ipc::{reader::StreamReader, writer::StreamWriter};
use arrow_schema::{ArrowError, DataType, SchemaRef, TimeUnit};
use parquet::arrow::arrow_reader::{ParquetRecordBatchReader, ParquetRecordBatchReaderBuilder};
use parquet::file::reader::ChunkReader;
use tempfile::NamedTempFile;

use super::Chunk;
use super::bytes::{Bytes, Counter};
use crate::batch::{Batch, Column, TextBuilder, Want};
use crate::cell::Marks;
use crate::error::{Error, Result, option, quote};

pub(super) struct Columnar {
    schema: SchemaRef,
    rows: u64,
    store: Store,
}

enum Store {
    Held(Vec<RecordBatch>),
    Spooled(Bytes),
    Parquet(Bytes),
}

impl Columnar {
    pub fn hold(reader: impl RecordBatchReader) -> Result<Self> {
        let schema = reader.schema();
        let batches: Vec<RecordBatch> = reader.map(|batch| check(batch, &schema)).collect::<Result<_>>()?;
        let rows = batches.iter().map(|batch| batch.num_rows() as u64).sum();
        Ok(Self { schema, rows, store: Store::Held(batches) })
    }

    pub fn spool(reader: impl RecordBatchReader) -> Result<Self> {
        let (schema, mut rows) = (reader.schema(), 0);
        let file = NamedTempFile::new().map_err(Error::io)?;
        let mut writer = StreamWriter::try_new_buffered(file.as_file(), &schema).map_err(unreadable)?;
        for batch in reader {
            let batch = check(batch, &schema)?;
            rows += batch.num_rows() as u64;
            writer.write(&batch).map_err(unreadable)?;
        }
        writer.finish().and_then(|()| writer.flush()).map_err(unreadable)?;
        drop(writer);
        let length = file.as_file().metadata().map_err(Error::io)?.len();
        Ok(Self { schema, rows, store: Store::Spooled(Bytes::Temporary { file, length }) })
    }

    pub fn parquet(bytes: Bytes) -> Result<Self> {
        let (reader, rows) = bytes.reopen(open_parquet, open_parquet)??;
        Ok(Self { schema: reader.schema(), rows, store: Store::Parquet(bytes) })
    }

    pub fn column_names(&self) -> Vec<String> {
        self.schema.fields().iter().map(|field| field.name().clone()).collect()
    }

    /// pandas' categoricals and R's factors arrive as dictionaries.
    pub fn is_dictionary(&self, column: usize) -> bool {
        matches!(self.schema.field(column).data_type(), DataType::Dictionary(..))
    }

    pub fn total_bytes(&self) -> u64 {
        match &self.store {
            Store::Held(_) => self.rows * self.schema.fields().len() as u64 * size_of::<f64>() as u64,
            Store::Spooled(bytes) | Store::Parquet(bytes) => bytes.len(),
        }
    }

    pub fn chunks(&self, counter: Counter) -> Result<impl Iterator<Item = Result<Chunk>>> {
        let batches: Box<dyn Iterator<Item = Result<RecordBatch>>> = match &self.store {
            Store::Held(batches) => Box::new(batches.iter().cloned().map(Ok)),
            Store::Spooled(bytes) => {
                let reader = StreamReader::try_new(bytes.stored()?, None).map_err(unreadable)?;
                Box::new(reader.map(|batch| batch.map_err(unreadable)))
            }
            Store::Parquet(bytes) => {
                let (mut reader, _) = bytes.reopen(open_parquet, open_parquet)??;
                Box::new(std::iter::from_fn(move || guard(|| reader.next().transpose()).transpose()))
            }
        };
        let size = rows_per_chunk(self.schema.fields().len());
        let slices = batches.flat_map(move |batch| match batch {
            Ok(batch) => {
                let rows = batch.num_rows();
                (0..rows).step_by(size).map(|start| Ok(batch.slice(start, size.min(rows - start)))).collect()
            }
            Err(error) => vec![Err(error)],
        });
        let mut rows_read = 0;
        Ok(slices.map(move |batch| {
            let (batch, first_row) = (batch?, rows_read + 1);
            rows_read += batch.num_rows() as u64;
            counter.set((rows_read as f64 / self.rows as f64 * self.total_bytes() as f64) as u64);
            Ok(Chunk::Arrow { batch, first_row })
        }))
    }
}

fn check(batch: Result<RecordBatch, ArrowError>, schema: &SchemaRef) -> Result<RecordBatch> {
    let batch = batch.map_err(unreadable)?;
    let same_names =
        batch.schema().fields().iter().map(|field| field.name()).eq(schema.fields().iter().map(|field| field.name()));
    if same_names { Ok(batch) } else { Err(Error::data("its batches do not all have the same columns")) }
}

fn rows_per_chunk(columns: usize) -> usize {
    ((1 << 18) / columns.max(1)).clamp(64, 1 << 15)
}

fn unreadable(error: impl Display) -> Error {
    Error::data(format!("cannot be read: {}", crate::cell::tidy(&error.to_string())))
}

/// The Parquet decoder panics on some damaged pages.
fn guard<T, E: Display>(read: impl FnOnce() -> Result<T, E>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(read)).map_err(|_| unreadable("the Parquet data is damaged"))?.map_err(unreadable)
}

fn open_parquet(source: impl ChunkReader + 'static) -> Result<(ParquetRecordBatchReader, u64)> {
    guard(|| {
        let builder = ParquetRecordBatchReaderBuilder::try_new(source)?;
        let rows = builder.metadata().file_metadata().num_rows().max(0) as u64;
        let size = rows_per_chunk(builder.schema().fields().len());
        builder.with_batch_size(size).build().map(|reader| (reader, rows))
    })
}

pub(super) fn parse(
    batch: &RecordBatch,
    first_row: u64,
    wants: &[Want],
    also_missing: &[String],
    marks: Marks,
) -> Result<Batch> {
    let schema = batch.schema();
    let convert_one = |((array, field), &want): ((&arrow_array::ArrayRef, &arrow_schema::FieldRef), &Want)| {
        convert(array, want, also_missing).map_err(|_| {
            let (name, kind, drop) = (quote(field.name()), array.data_type(), option("drop"));
            Error::data(format!("column {name} holds {kind}, which is not numbers, dates or text. Give it to {drop}."))
        })
    };
    let columns = batch.columns().iter().zip(schema.fields()).zip(wants).map(convert_one).collect::<Result<_>>()?;
    Ok(Batch::new((first_row..).take(batch.num_rows()).collect(), columns, marks))
}

fn convert(array: &dyn Array, want: Want, also_missing: &[String]) -> Result<Column, ArrowError> {
    let per_second = |unit: &TimeUnit| match unit {
        TimeUnit::Second => 1.0,
        TimeUnit::Millisecond => 1e3,
        TimeUnit::Microsecond => 1e6,
        TimeUnit::Nanosecond => 1e9,
    };
    let ticks = |per_unit: f64| {
        let ticks = numbers(&cast(array, &DataType::Int64)?)?;
        Ok::<Vec<f64>, ArrowError>(ticks.into_iter().map(|ticks| ticks / per_unit).collect())
    };
    Ok(match (array.data_type(), want) {
        (_, Want::Nothing) => Column::Skipped,
        (DataType::Dictionary(_, values), _) => convert(&cast(array, values)?, want, also_missing)?,
        (DataType::Binary | DataType::LargeBinary | DataType::BinaryView, _) => {
            let strict = arrow_cast::CastOptions { safe: false, ..Default::default() };
            text(&arrow_cast::cast_with_options(array, &DataType::Utf8View, &strict)?, also_missing)?
        }
        (kind, _) if kind.is_nested() => return Err(ArrowError::CastError(kind.to_string())),
        (DataType::Date32, Want::Typed) => Column::Dates(ticks(1.0)?),
        (DataType::Date64, Want::Typed) => Column::Dates(ticks(86_400e3)?),
        (DataType::Timestamp(unit, _), Want::Typed) => Column::Dates(ticks(86_400.0 * per_second(unit))?),
        (DataType::Duration(unit) | DataType::Time32(unit) | DataType::Time64(unit), Want::Typed) => {
            Column::Numbers(ticks(per_second(unit))?)
        }
        // Writing a time in a named zone would need the zone database, so it is written in UTC.
        (DataType::Timestamp(unit, Some(_)), _) => {
            let utc = DataType::Timestamp(*unit, Some("+00:00".into()));
            text(&arrow_array::make_array(array.to_data().into_builder().data_type(utc).build()?), also_missing)?
        }
        (kind, Want::Typed) if kind.is_numeric() => {
            let mut values = numbers(array)?;
            for code in also_missing.iter().filter_map(|spelling| spelling.parse::<f64>().ok()) {
                values.iter_mut().filter(|value| **value == code).for_each(|value| *value = f64::NAN);
            }
            // As text, an infinity is reported like any other cell that is not a number.
            if values.iter().any(|value| value.is_infinite()) {
                text(array, also_missing)?
            } else {
                Column::Numbers(values)
            }
        }
        _ => text(array, also_missing)?,
    })
}

fn numbers(array: &dyn Array) -> Result<Vec<f64>, ArrowError> {
    let array = cast(array, &DataType::Float64)?;
    let array = array.as_primitive::<Float64Type>();
    Ok(match array.null_count() {
        0 => array.values().to_vec(),
        _ => array.iter().map(|value| value.unwrap_or(f64::NAN)).collect(),
    })
}

fn text(array: &dyn Array, also_missing: &[String]) -> Result<Column, ArrowError> {
    let formatter = ArrayFormatter::try_new(array, &FormatOptions::new().with_display_error(false))?;
    let (mut text, mut cell) = (TextBuilder::new(also_missing), String::new());
    for row in 0..array.len() {
        cell.clear();
        formatter.value(row).write(&mut cell)?;
        text.push(&cell);
    }
    Ok(Column::Text(Box::new(text.finish())))
}
