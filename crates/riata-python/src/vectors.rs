//! Arrow batches of Spark's rows as the core's matrices and data.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::types::{Float64Type, Int8Type, Int32Type};
use arrow_array::{Array, ArrowNativeTypeOp, ArrowPrimitiveType, RecordBatch};
use riata::{Data, Error, Matrix, Result};

const DENSE: i8 = 1;

fn refuse(name: &'static str, problem: impl Into<String>) -> Error {
    Error::Input { name, problem: problem.into() }
}

fn has_nulls(name: &'static str) -> Error {
    refuse(name, "has nulls: fill them in, or leave their rows out")
}

/// Lists of numbers, one for each row.
struct Lists<'a, T> {
    starts: &'a [i32],
    values: &'a [T],
}

impl<'a, T: ArrowNativeTypeOp> Lists<'a, T> {
    fn of<P: ArrowPrimitiveType<Native = T>>(array: &'a dyn Array) -> Option<Self> {
        let lists = array.as_list_opt::<i32>()?;
        Some(Self { starts: lists.value_offsets(), values: lists.values().as_primitive_opt::<P>()?.values() })
    }

    fn rows(&self, rows: Range<usize>) -> &'a [T] {
        &self.values[self.starts[rows.start] as usize..self.starts[rows.end] as usize]
    }

    fn row(&self, row: usize) -> &'a [T] {
        self.rows(row..row + 1)
    }
}

/// The column `x`, in the layout of Spark's `VectorUDT`.
pub struct Vectors<'a> {
    kinds: &'a [i8],
    sizes: &'a [i32],
    indices: Lists<'a, i32>,
    values: Lists<'a, f64>,
}

impl<'a> Vectors<'a> {
    pub fn of(batch: &'a RecordBatch) -> Result<Self> {
        let column = batch.column_by_name("x");
        if column.is_some_and(|column| column.null_count() > 0) {
            return Err(has_nulls("x"));
        }
        let read = || {
            let field = |name| column?.as_struct_opt()?.column_by_name(name);
            Some(Self {
                kinds: field("type")?.as_primitive_opt::<Int8Type>()?.values(),
                sizes: field("size")?.as_primitive_opt::<Int32Type>()?.values(),
                indices: Lists::of::<Int32Type>(field("indices")?)?,
                values: Lists::of::<Float64Type>(field("values")?)?,
            })
        };
        read().ok_or_else(|| refuse("x", "must hold vectors"))
    }

    pub fn size(&self, row: usize) -> usize {
        if self.kinds[row] == DENSE { self.values.row(row).len() } else { self.sizes[row].max(0) as usize }
    }

    /// The positions and values of a row's entries that are not zero, however it is stored.
    fn entries(&self, row: usize) -> impl Iterator<Item = (i64, f64)> {
        let (indices, values) = (self.indices.row(row), self.values.row(row));
        let position = move |at: usize| indices.get(at).map_or(at as i64, |&index| index.into());
        values.iter().enumerate().filter(|(_, value)| **value != 0.0).map(move |(at, &value)| (position(at), value))
    }

    pub fn with_matrix<T>(&self, columns: usize, work: impl FnOnce(&Matrix) -> Result<T>) -> Result<T> {
        let rows = self.kinds.len();
        if let Some(size) = (0..rows).map(|row| self.size(row)).find(|&size| size != columns) {
            return Err(refuse("x", format!("has a vector of size {size}, where the size must be {columns}")));
        }
        if self.kinds.iter().all(|&kind| kind == DENSE) {
            return work(&Matrix::row_major(rows, columns, self.values.rows(0..rows))?);
        }
        let (mut starts, mut entries) = (vec![0], (Vec::new(), Vec::new()));
        for row in 0..rows {
            entries.extend(self.entries(row));
            starts.push(entries.0.len() as i64);
        }
        work(&Matrix::csr::<f64>(rows, columns, &starts, &entries.0, &entries.1)?)
    }
}

pub fn numbers<'a>(batch: &'a RecordBatch, name: &'static str) -> Result<Option<&'a [f64]>> {
    let Some(column) = batch.column_by_name(name) else { return Ok(None) };
    let column = column.as_primitive_opt::<Float64Type>().ok_or_else(|| refuse(name, "must hold numbers"))?;
    if column.null_count() > 0 { Err(has_nulls(name)) } else { Ok(Some(column.values())) }
}

/// How rows without a fold of their own get one: by their content, so that no partitioning or retry can change it.
#[derive(Clone, Copy, pyo3::FromPyObject)]
pub struct Folding {
    pub count: usize,
    seed: u64,
}

impl Folding {
    fn by_content(self, entries: impl Iterator<Item = (i64, f64)>, y: f64) -> u64 {
        // Adding zero turns -0 into 0.
        let start = mix(mix(self.seed) ^ (y + 0.0).to_bits());
        let hash = entries.fold(start, |hash, (position, value)| mix(hash ^ mix(position as u64) ^ value.to_bits()));
        hash % self.count as u64
    }

    fn given(self, fold: f64) -> Result<u64> {
        match fold.fract() == 0.0 && (0.0..self.count as f64).contains(&fold) {
            true => Ok(fold as u64),
            false => Err(refuse("fold", format!("has {fold}, but numFolds allows 0 to {}", self.count - 1))),
        }
    }
}

/// A step of SplitMix64. Folds follow from it, so it must not change with a library's version.
fn mix(state: u64) -> u64 {
    let state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let state = (state ^ (state >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let state = (state ^ (state >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    state ^ (state >> 31)
}

/// Lends a batch with the columns `x` and `y`, and perhaps `weights`, `offset` and `fold`, as the core's data.
pub fn with_data<T>(
    batch: &RecordBatch,
    columns: usize,
    folding: Folding,
    work: impl FnOnce(&Data) -> Result<T>,
) -> Result<T> {
    let (vectors, y) = (Vectors::of(batch)?, numbers(batch, "y")?.ok_or_else(|| refuse("y", "is missing"))?);
    let folds: Vec<u64> = match numbers(batch, "fold")? {
        _ if folding.count <= 1 => vec![0; y.len()],
        Some(given) => given.iter().map(|&fold| folding.given(fold)).collect::<Result<_>>()?,
        None => y.iter().enumerate().map(|(row, &y)| folding.by_content(vectors.entries(row), y)).collect(),
    };
    let (weights, offset) = (numbers(batch, "weights")?, numbers(batch, "offset")?);
    vectors.with_matrix(columns, |x| work(&Data { x, y, weights, offset, groups: None, folds: Some(&folds) }))
}
