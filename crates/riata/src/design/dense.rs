//! Dense storage in either order and either precision, read where it lies.

use std::ops::Range;

use crate::numeric::kernels::{Lines, axpys, dots};
use crate::numeric::simd::{Pack, vectorized};

/// A type that a matrix can hold: `f64` or `f32`.
pub trait Value: Copy + Into<f64> + Sync {
    #[doc(hidden)]
    fn wrap(values: &[Self]) -> Values<'_>;
}

impl Value for f64 {
    fn wrap(values: &[Self]) -> Values<'_> {
        Values::Double(values)
    }
}

impl Value for f32 {
    fn wrap(values: &[Self]) -> Values<'_> {
        Values::Single(values)
    }
}

/// Numbers of either precision.
#[derive(Clone, Copy)]
pub enum Values<'a> {
    Double(&'a [f64]),
    Single(&'a [f32]),
}

/// Compiles the body for each precision.
macro_rules! each_precision {
    ($values:expr, |$slice:ident| $body:expr) => {
        match $values {
            $crate::design::Values::Double($slice) => $body,
            $crate::design::Values::Single($slice) => $body,
        }
    };
}
pub(super) use each_precision;

#[inline(always)]
pub(super) fn widen(value: impl Value) -> f64 {
    value.into()
}

/// Positions to read, with the common case of adjacent ones kept apart because it is a plain copy.
#[derive(Clone, Copy)]
pub enum Picks<'a> {
    From(usize),
    Listed(&'a [usize]),
}

impl<'a> Picks<'a> {
    pub fn of(positions: &'a [usize]) -> Self {
        match positions.first() {
            Some(&first) if positions.iter().copied().eq(first..first + positions.len()) => Self::From(first),
            _ => Self::Listed(positions),
        }
    }
}

impl<'a> Values<'a> {
    #[inline(always)]
    pub fn part(self, range: Range<usize>) -> Self {
        each_precision!(self, |values| Value::wrap(&values[range]))
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> f64 {
        each_precision!(self, |values| widen(values[index]))
    }

    #[inline(always)]
    pub fn as_doubles(self) -> Option<&'a [f64]> {
        match self {
            Self::Double(values) => Some(values),
            Self::Single(_) => None,
        }
    }

    pub fn bytes(self) -> usize {
        each_precision!(self, |values| size_of_val(values))
    }

    /// Fills `out` with the picked values, less `origin`.
    #[inline(always)]
    pub fn pick(self, picks: Picks, origin: f64, out: &mut [f64]) {
        each_precision!(self, |values| match picks {
            Picks::From(first) => {
                for (out, &value) in out.iter_mut().zip(&values[first..]) {
                    *out = widen(value) - origin;
                }
            }
            Picks::Listed(positions) => {
                for (out, &position) in out.iter_mut().zip(positions) {
                    *out = widen(values[position]) - origin;
                }
            }
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    ColumnMajor,
    RowMajor,
}

#[derive(Clone, Copy)]
pub struct Dense<'a> {
    pub values: Values<'a>,
    pub order: Order,
    /// The distance between contiguous lines.
    pub stride: usize,
}

/// Columns, each less its origin. In a row-major matrix they must be adjacent.
#[derive(Clone, Copy)]
pub struct Run<'a> {
    pub columns: &'a [usize],
    pub origins: &'a [f64],
}

impl Run<'_> {
    pub fn part(self, range: Range<usize>) -> Self {
        Self { columns: &self.columns[range.clone()], origins: &self.origins[range] }
    }
}

impl<'a> Dense<'a> {
    /// A part of one column of a column-major matrix, or of one row of a row-major one.
    #[inline(always)]
    pub fn line(&self, line: usize, part: Range<usize>) -> Values<'a> {
        self.values.part(line * self.stride + part.start..line * self.stride + part.end)
    }

    /// Adds to `out` the columns times their coefficients, on these rows.
    pub fn combine<P: Pack>(&self, rows: Range<usize>, run: Run, coefficients: &[P], out: &mut [P]) {
        match self.order {
            Order::ColumnMajor => axpys(&ColumnLines { dense: self, rows, run }, coefficients, out),
            Order::RowMajor => dots(&RowLines::new(self, rows.start, run), coefficients, out),
        }
    }

    /// Adds to `out` the product of each column with `residual`, on these rows.
    pub fn correlate<P: Pack>(&self, rows: Range<usize>, run: Run, residual: &[P], out: &mut [P]) {
        match self.order {
            Order::ColumnMajor => dots(&ColumnLines { dense: self, rows, run }, residual, out),
            Order::RowMajor => axpys(&RowLines::new(self, rows.start, run), residual, out),
        }
    }

    /// Copies any columns of a row-major matrix into columns that are `stride` apart.
    pub fn transpose(&self, rows: Range<usize>, columns: &[usize], out: &mut [f64], stride: usize) {
        // Eight rows at a time, so that each column receives a whole cache line.
        const ROWS: usize = 8;
        each_precision!(self.values, |values| {
            for first in rows.clone().step_by(ROWS) {
                let count = ROWS.min(rows.end - first);
                let lines: [_; ROWS] = std::array::from_fn(|k| &values[(first + k.min(count - 1)) * self.stride..]);
                for (&column, out) in columns.iter().zip(out.chunks_mut(stride)) {
                    let picked: [f64; ROWS] = std::array::from_fn(|k| widen(lines[k][column]));
                    let out = &mut out[first - rows.start..];
                    if count == ROWS {
                        out[..ROWS].copy_from_slice(&picked);
                    } else {
                        out[..count].copy_from_slice(&picked[..count]);
                    }
                }
            }
        })
    }
}

struct ColumnLines<'a> {
    dense: &'a Dense<'a>,
    rows: Range<usize>,
    run: Run<'a>,
}

impl Lines for ColumnLines<'_> {
    #[inline(always)]
    fn borrow(&self, line: usize) -> Option<&[f64]> {
        self.dense
            .line(self.run.columns[line], self.rows.clone())
            .as_doubles()
            .filter(|_| self.run.origins[line] == 0.0)
    }

    fn stage(&self, line: usize, part: Range<usize>, out: &mut [f64]) {
        let values = self.dense.line(self.run.columns[line], self.rows.clone());
        vectorized!(|_| values.pick(Picks::From(part.start), self.run.origins[line], out))
    }
}

struct RowLines<'a> {
    dense: &'a Dense<'a>,
    first_row: usize,
    columns: Range<usize>,
    origins: &'a [f64],
    shifted: bool,
}

impl<'a> RowLines<'a> {
    fn new(dense: &'a Dense<'a>, first_row: usize, run: Run<'a>) -> Self {
        let first = run.columns.first().copied().unwrap_or(0);
        debug_assert!(run.columns.iter().copied().eq(first..first + run.columns.len()));
        let shifted = run.origins.iter().any(|&origin| origin != 0.0);
        Self { dense, first_row, columns: first..first + run.columns.len(), origins: run.origins, shifted }
    }
}

impl Lines for RowLines<'_> {
    #[inline(always)]
    fn borrow(&self, line: usize) -> Option<&[f64]> {
        self.dense.line(self.first_row + line, self.columns.clone()).as_doubles().filter(|_| !self.shifted)
    }

    fn stage(&self, line: usize, part: Range<usize>, out: &mut [f64]) {
        let values = self.dense.line(self.first_row + line, self.columns.clone()).part(part.clone());
        vectorized!(|_| each_precision!(values, |values| {
            for ((out, &value), origin) in out.iter_mut().zip(values).zip(&self.origins[part]) {
                *out = widen(value) - origin;
            }
        }))
    }
}
