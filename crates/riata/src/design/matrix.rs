//! The caller's matrix.

use std::ops::Range;

use super::dense::{Dense, Order, Picks, Value, Values, each_precision, widen};
use super::sparse::{Index, Sparse};
use crate::error::{Error, Result};
use crate::numeric::parallel;
use crate::numeric::simd::vectorized;

/// A borrowed matrix with a row per observation and a column per predictor. It is never changed or densified.
///
/// ```
/// use riata::Matrix;
///
/// let by_row = Matrix::row_major(3, 2, &[1.0, 0.0, 0.0, 2.0, 3.0, 0.0])?;
/// let sparse = Matrix::csc(3, 2, &[0, 2, 3], &[0, 2, 1], &[1.0, 3.0, 2.0])?;
/// assert_eq!((by_row.rows(), sparse.columns()), (3, 2));
/// # Ok::<(), riata::Error>(())
/// ```
#[derive(Clone)]
pub struct Matrix<'a> {
    rows: usize,
    columns: usize,
    pub(super) storage: Storage<'a>,
}

#[derive(Clone)]
pub(super) enum Storage<'a> {
    Dense(Dense<'a>),
    Sparse(Sparse<'a>),
}

impl<'a> Matrix<'a> {
    /// A dense matrix stored one column after another.
    pub fn column_major<T: Value>(rows: usize, columns: usize, values: &'a [T]) -> Result<Self> {
        Self::dense(rows, columns, values, Order::ColumnMajor, rows)
    }

    /// A dense matrix stored one row after another.
    pub fn row_major<T: Value>(rows: usize, columns: usize, values: &'a [T]) -> Result<Self> {
        Self::dense(rows, columns, values, Order::RowMajor, columns)
    }

    fn dense<T: Value>(rows: usize, columns: usize, values: &'a [T], order: Order, stride: usize) -> Result<Self> {
        if rows.checked_mul(columns) != Some(values.len()) {
            return Err(Error::input(
                "x",
                format!("has {} values, which is not {rows} rows by {columns} columns", values.len()),
            ));
        }
        Ok(Self::from_dense(rows, columns, Dense { values: T::wrap(values), order, stride }))
    }

    pub(super) fn from_dense(rows: usize, columns: usize, dense: Dense<'a>) -> Self {
        Self { rows, columns, storage: Storage::Dense(dense) }
    }

    /// Compressed sparse columns: column `j` holds the entries from `starts[j]` up to `starts[j + 1]`.
    ///
    /// Entries may come in any order, and those that share a place are added. Sorted 32-bit indices and `f64` values
    /// are used in place; anything else is converted once.
    pub fn csc<T: Value>(
        rows: usize,
        columns: usize,
        starts: &[impl Index],
        row_indices: &'a [impl Index],
        values: &'a [T],
    ) -> Result<Self> {
        let sparse = Sparse::new(columns, rows, starts, row_indices, values)?.canonical();
        Ok(Self { rows, columns, storage: Storage::Sparse(sparse) })
    }

    /// Compressed sparse rows, which are regrouped into columns once.
    pub fn csr<T: Value>(
        rows: usize,
        columns: usize,
        starts: &[impl Index],
        column_indices: &[impl Index],
        values: &[T],
    ) -> Result<Self> {
        let sparse = Sparse::new(rows, columns, starts, column_indices, values)?.transposed(columns).canonical();
        Ok(Self { rows, columns, storage: Storage::Sparse(sparse) })
    }

    /// The number of observations.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// The number of predictors.
    pub fn columns(&self) -> usize {
        self.columns
    }

    pub(crate) fn is_sparse(&self) -> bool {
        matches!(self.storage, Storage::Sparse(_))
    }

    /// The number of stored values.
    pub(crate) fn entries(&self) -> usize {
        match &self.storage {
            Storage::Dense(_) => self.rows * self.columns,
            Storage::Sparse(sparse) => sparse.entries(),
        }
    }

    #[inline(always)]
    pub(crate) fn column_entries(&self, column: usize) -> usize {
        match &self.storage {
            Storage::Dense(_) => self.rows,
            Storage::Sparse(sparse) => sparse.column(column).0.len(),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        match &self.storage {
            Storage::Dense(dense) => dense.values.bytes(),
            Storage::Sparse(sparse) => sparse.entries() * (size_of::<u32>() + size_of::<f64>()),
        }
    }

    /// The direction in which values can be read without gaps.
    pub(crate) fn order(&self) -> Order {
        match &self.storage {
            Storage::Dense(dense) => dense.order,
            Storage::Sparse(_) => Order::ColumnMajor,
        }
    }

    /// One row, if rows are contiguous.
    #[inline(always)]
    pub(crate) fn row(&self, row: usize) -> Option<Values<'a>> {
        match &self.storage {
            Storage::Dense(dense) if dense.order == Order::RowMajor => Some(dense.line(row, 0..self.columns)),
            _ => None,
        }
    }

    /// Some rows of one column, zeros included; `scratch` holds them where they are not stored that way.
    #[inline(always)]
    pub(crate) fn column<'b>(&'b self, column: usize, rows: Range<usize>, scratch: &'b mut Vec<f64>) -> Values<'b> {
        match &self.storage {
            Storage::Dense(dense) if dense.order == Order::ColumnMajor => return dense.line(column, rows),
            Storage::Dense(dense) => {
                scratch.clear();
                scratch.extend(rows.map(|row| dense.values.get(row * dense.stride + column)));
            }
            Storage::Sparse(sparse) => {
                scratch.resize(rows.len(), 0.0);
                sparse.expand(column, rows, scratch);
            }
        }
        Values::Double(scratch)
    }

    /// Copies some rows of some columns into columns that are `stride` apart.
    pub(crate) fn copy_columns(&self, rows: Range<usize>, columns: &[usize], out: &mut [f64], stride: usize) {
        match &self.storage {
            Storage::Dense(dense) if dense.order == Order::RowMajor => dense.transpose(rows, columns, out, stride),
            _ => {
                let mut scratch = Vec::new();
                for (&column, out) in columns.iter().zip(out.chunks_mut(stride)) {
                    let values = self.column(column, rows.clone(), &mut scratch);
                    vectorized!(|_| values.pick(Picks::From(0), 0.0, &mut out[..rows.len()]));
                }
            }
        }
    }

    /// Visits the rows and values of a column less `origin`, skipping zeros that are not stored.
    #[inline(always)]
    pub(crate) fn visit_column(&self, column: usize, origin: f64, mut visit: impl FnMut(usize, f64)) {
        match &self.storage {
            Storage::Sparse(sparse) => sparse.visit(column, origin, self.rows, visit),
            Storage::Dense(dense) => {
                let (first, step) = match dense.order {
                    Order::ColumnMajor => (column * dense.stride, 1),
                    Order::RowMajor => (column, dense.stride),
                };
                each_precision!(dense.values, |values| {
                    for row in 0..self.rows {
                        visit(row, widen(values[first + row * step]) - origin);
                    }
                })
            }
        }
    }

    /// Adds to `out` these columns times their coefficients.
    pub(crate) fn add_columns(&self, columns: &[usize], coefficients: &[f64], out: &mut [f64]) {
        let Storage::Dense(dense) = &self.storage else {
            for (&column, &coefficient) in columns.iter().zip(coefficients) {
                self.visit_column(column, 0.0, |row, value| out[row] += coefficient * value);
            }
            return;
        };
        parallel::fill(out, 1, parallel::grain(columns.len()).clamp(512, 4096), |rows, out| match dense.order {
            Order::ColumnMajor => {
                let origins = vec![0.0; columns.len()];
                dense.combine(rows, super::dense::Run { columns, origins: &origins }, coefficients, out);
            }
            Order::RowMajor => each_precision!(dense.values, |values| {
                for (row, out) in rows.zip(out) {
                    let row = &values[row * dense.stride..];
                    *out +=
                        columns.iter().zip(coefficients).map(|(&column, beta)| widen(row[column]) * beta).sum::<f64>();
                }
            }),
        });
    }

    /// Fails on the first NaN or infinity in a column.
    pub(crate) fn check_column(&self, column: usize) -> Result<()> {
        let mut result = Ok(());
        self.visit_column(column, 0.0, |row, value| {
            if !value.is_finite() && result.is_ok() {
                result = Err(Error::Entry { row, column, value });
            }
        });
        result
    }

    /// Fails if any value is NaN or infinite.
    pub fn check_finite(&self) -> Result<()> {
        let values = match &self.storage {
            Storage::Dense(dense) => dense.values,
            Storage::Sparse(sparse) => Values::Double(sparse.values()),
        };
        let finite = vectorized!(|_| each_precision!(values, |values| {
            values.iter().fold(true, |finite, value| finite & value.is_finite())
        }));
        if finite { Ok(()) } else { (0..self.columns).try_for_each(|column| self.check_column(column)) }
    }
}
