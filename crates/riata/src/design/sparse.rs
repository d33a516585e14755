//! Compressed sparse columns in one canonical form: 32-bit rows in rising order, none twice.

use std::borrow::Cow;
use std::ops::Range;

use super::dense::Value;
use crate::error::{Error, Result};
use crate::numeric::simd::{Pack, vectorized};

/// A type that a sparse matrix's indices can have.
pub trait Index: bytemuck::Pod + TryInto<usize> {}

impl Index for i32 {}
impl Index for u32 {}
impl Index for i64 {}
impl Index for u64 {}
impl Index for usize {}

/// A negative index becomes one that is out of range.
fn position(index: impl Index) -> usize {
    index.try_into().unwrap_or(usize::MAX)
}

#[derive(Clone)]
pub struct Sparse<'a> {
    starts: Vec<usize>,
    rows: Cow<'a, [u32]>,
    values: Cow<'a, [f64]>,
}

impl<'a> Sparse<'a> {
    /// Checks `lines` compressed lines of `length` places each, and borrows what is canonical already.
    pub fn new<T: Value, I: Index>(
        lines: usize,
        length: usize,
        starts: &[impl Index],
        indices: &'a [I],
        values: &'a [T],
    ) -> Result<Self> {
        let malformed = |problem: String| Err(Error::input("x", format!("is not a valid sparse matrix: {problem}")));
        if lines.max(length) > i32::MAX as usize {
            return Err(Error::input("x", format!("is sparse and has more than {} rows or columns", i32::MAX)));
        }
        let starts: Vec<usize> = starts.iter().map(|&start| position(start)).collect();
        if starts.len() != lines + 1 || starts[0] != 0 || !starts.is_sorted() {
            return malformed(format!("it needs {} rising index pointers, the first of them 0", lines + 1));
        }
        let stored = starts[lines];
        let (Some(indices), Some(values)) = (indices.get(..stored), values.get(..stored)) else {
            return malformed(format!("it has fewer than the {stored} indices and values that its pointers count"));
        };
        let rows: Cow<[u32]> = match size_of::<I>() {
            4 => bytemuck::cast_slice(indices).into(),
            _ => indices.iter().map(|&index| position(index).min(u32::MAX as usize) as u32).collect(),
        };
        if vectorized!(|_| rows.iter().fold(false, |beyond, &row| beyond | (row >= length as u32))) {
            return malformed(format!("it has an index that is negative or not below {length}"));
        }
        let values = match T::wrap(values).as_doubles() {
            Some(values) => values.into(),
            None => values.iter().map(|&value| value.into()).collect(),
        };
        Ok(Self { starts, rows, values })
    }

    pub fn entries(&self) -> usize {
        self.rows.len()
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    #[inline(always)]
    pub fn column(&self, column: usize) -> (&[u32], &[f64]) {
        let range = self.starts[column]..self.starts[column + 1];
        (&self.rows[range.clone()], &self.values[range])
    }

    fn columns(&self) -> impl Iterator<Item = (&[u32], &[f64])> {
        (0..self.starts.len() - 1).map(|column| self.column(column))
    }

    /// Swaps rows and columns, which also sorts each column.
    pub fn transposed(&self, length: usize) -> Sparse<'static> {
        let mut starts = vec![0; length + 1];
        for &row in self.rows.iter() {
            starts[row as usize + 1] += 1;
        }
        for line in 0..length {
            starts[line + 1] += starts[line];
        }
        let mut next = starts.clone();
        let (mut rows, mut values) = (vec![0; self.entries()], vec![0.0; self.entries()]);
        for (column, (old_rows, old_values)) in self.columns().enumerate() {
            for (&row, &value) in old_rows.iter().zip(old_values) {
                let place = &mut next[row as usize];
                (rows[*place], values[*place]) = (column as u32, value);
                *place += 1;
            }
        }
        Sparse { starts, rows: rows.into(), values: values.into() }
    }

    /// Sorts each column and adds up entries that share a place.
    pub fn canonical(self) -> Self {
        // One sweep counts the places where the rows fail to rise, all of which must be where a column starts.
        let falls =
            vectorized!(|_| self.rows.iter().zip(self.rows.get(1..).unwrap_or(&[])).filter(|(a, b)| a >= b).count());
        let starts = self.starts.windows(2).filter(|ends| 0 < ends[0] && ends[0] < ends[1]).map(|ends| ends[0]);
        if starts.filter(|&start| self.rows[start - 1] >= self.rows[start]).count() == falls {
            return self;
        }
        let (mut starts, mut rows, mut values) = (vec![0], Vec::new(), Vec::new());
        let mut entries: Vec<(u32, f64)> = Vec::new();
        for (old_rows, old_values) in self.columns() {
            entries.clear();
            entries.extend(old_rows.iter().copied().zip(old_values.iter().copied()));
            entries.sort_by_key(|entry| entry.0);
            for same in entries.chunk_by(|a, b| a.0 == b.0) {
                rows.push(same[0].0);
                values.push(same.iter().map(|entry| entry.1).sum());
            }
            starts.push(rows.len());
        }
        Self { starts, rows: rows.into(), values: values.into() }
    }

    /// Writes these rows of a column, zeros included.
    pub fn expand(&self, column: usize, range: Range<usize>, out: &mut [f64]) {
        out.fill(0.0);
        let (rows, values) = self.column(column);
        let first = rows.partition_point(|&row| (row as usize) < range.start);
        for (&row, &value) in
            rows[first..].iter().zip(&values[first..]).take_while(|(row, _)| (**row as usize) < range.end)
        {
            out[row as usize - range.start] = value;
        }
    }

    /// Visits the entries of a column less its origin: with an origin other than zero, those are all `length` rows.
    #[inline(always)]
    pub fn visit(&self, column: usize, origin: f64, length: usize, mut visit: impl FnMut(usize, f64)) {
        let (rows, values) = self.column(column);
        if origin == 0.0 {
            for (&row, &value) in rows.iter().zip(values) {
                visit(row as usize, value);
            }
        } else {
            let mut stored = rows.iter().zip(values).peekable();
            for row in 0..length {
                visit(row, stored.next_if(|(at, _)| **at as usize == row).map_or(0.0, |(_, &value)| value) - origin);
            }
        }
    }

    /// Sets `out` to the product of each column, less its origin, with `residual`.
    pub fn correlate<P: Pack>(&self, columns: &[usize], origins: &[f64], residual: &[P], out: &mut [P]) {
        vectorized!(|_| {
            for ((&column, &origin), out) in columns.iter().zip(origins).zip(out) {
                let mut sum = P::ZERO;
                if origin == 0.0 {
                    let (rows, values) = self.column(column);
                    sum = sparse_dot(rows, values, residual);
                } else {
                    self.visit(column, origin, residual.len(), |row, value| sum += residual[row] * value);
                }
                *out = sum;
            }
        })
    }
}

/// Two running sums, so that each addition need not wait for the last.
#[inline(always)]
pub fn sparse_dot<P: Pack>(indices: &[u32], values: &[f64], vector: &[P]) -> P {
    let ((index_pairs, last_index), (value_pairs, last_value)) = (indices.as_chunks::<2>(), values.as_chunks::<2>());
    let (mut even, mut odd) = (P::ZERO, P::ZERO);
    for (indices, values) in index_pairs.iter().zip(value_pairs) {
        even += vector[indices[0] as usize] * values[0];
        odd += vector[indices[1] as usize] * values[1];
    }
    if let (Some(&index), Some(&value)) = (last_index.first(), last_value.first()) {
        even += vector[index as usize] * value;
    }
    even + odd
}
