//! Some columns of a sparse matrix, regrouped by row, so that threads can share out the rows.

use std::ops::Range;

use super::sparse::{Sparse, sparse_dot};
use crate::numeric::buffer::{Buffer, Grid};
use crate::numeric::parallel;
use crate::numeric::simd::{Pack, vectorized};

pub struct SparseRows {
    starts: Vec<usize>,
    slots: Buffer<u32>,
    values: Buffer<f64>,
}

impl SparseRows {
    /// Rows without weight stay empty.
    pub fn new(sparse: &Sparse, columns: &[usize], origins: &[f64], weights: &[f64]) -> Self {
        let rows = weights.len();
        let mut starts = vec![0; rows + 1];
        for (&column, &origin) in columns.iter().zip(origins) {
            sparse.visit(column, origin, rows, |row, _| starts[row + 1] += 1);
        }
        for row in 0..rows {
            starts[row + 1] = starts[row] + if weights[row] > 0.0 { starts[row + 1] } else { 0 };
        }
        // Entries of weightless rows all land in one spare place, which saves an unpredictable branch.
        let spare = starts[rows];
        let mut next: Vec<usize> = (0..rows).map(|row| if weights[row] > 0.0 { starts[row] } else { spare }).collect();
        let (mut slots, mut values) = (Buffer::zeroed(spare + 1), Buffer::zeroed(spare + 1));
        let (slot_places, value_places) = (&mut *slots, &mut *values);
        for (slot, (&column, &origin)) in columns.iter().zip(origins).enumerate() {
            sparse.visit(column, origin, rows, |row, value| {
                let place = next[row];
                (slot_places[place], value_places[place]) = (slot as u32, value);
                next[row] += usize::from(place != spare);
            });
        }
        Self { starts, slots, values }
    }

    pub fn entries(&self) -> usize {
        self.slots.len() - 1
    }

    /// The number of pairs of entries that share a row.
    pub fn pairs(&self) -> f64 {
        self.starts.windows(2).map(|ends| (ends[1] - ends[0]).pow(2)).sum::<usize>() as f64
    }

    #[inline(always)]
    fn rows(&self, rows: Range<usize>) -> impl Iterator<Item = (&[u32], &[f64])> {
        let (slots, values) = (&*self.slots, &*self.values);
        self.starts[rows.start..=rows.end]
            .windows(2)
            .map(move |ends| (&slots[ends[0]..ends[1]], &values[ends[0]..ends[1]]))
    }

    pub fn combine<P: Pack>(&self, rows: Range<usize>, coefficients: &[P], out: &mut [P]) {
        vectorized!(|_| {
            for ((slots, values), out) in self.rows(rows).zip(out) {
                *out += sparse_dot(slots, values, coefficients);
            }
        })
    }

    pub fn correlate<P: Pack>(&self, rows: Range<usize>, residual: &[P], out: &mut [P]) {
        vectorized!(|_| {
            for ((slots, values), &residual) in self.rows(rows).zip(residual) {
                for (&slot, &value) in slots.iter().zip(values) {
                    out[slot as usize] += residual * value;
                }
            }
        })
    }

    /// The weighted sum of squares of each column less its `drift`.
    pub fn squares<P: Pack>(&self, weights: &[P], drifts: &[f64]) -> Vec<P> {
        let total = P::total(weights);
        let mut out: Vec<P> = drifts.iter().map(|drift| total * (drift * drift)).collect();
        vectorized!(|_| {
            for ((slots, values), &weight) in self.rows(0..weights.len()).zip(weights) {
                for (&slot, &value) in slots.iter().zip(values) {
                    out[slot as usize] += weight * (value * (value - 2.0 * drifts[slot as usize]));
                }
            }
        });
        out
    }

    /// The weighted means of the columns at `slots`, and their covariances with those from `first` on.
    pub fn covariance(&self, source: Source, weights: &[f64], slots: &[usize], first: usize) -> (Vec<f64>, Grid) {
        let Source { sparse, columns, origins } = source;
        let mut means = vec![0.0; slots.len()];
        sparse.correlate(
            &slots.iter().map(|&slot| columns[slot]).collect::<Vec<_>>(),
            &slots.iter().map(|&slot| origins[slot]).collect::<Vec<_>>(),
            weights,
            &mut means,
        );
        let mut cross = Grid::zeroed(slots.len(), slots.len() - first);
        let (out, stride) = cross.flat_mut();
        let per_row = self.entries() / weights.len() + 8;
        let grain = parallel::grain(2 * per_row * self.entries() / columns.len().max(1) + columns.len());
        let (row_slots, row_values) = (&*self.slots, &*self.values);
        parallel::fill(out, stride, grain, |fresh, out| {
            let mut sums = vec![0.0; columns.len()];
            for (index, out) in (first + fresh.start..).zip(out.chunks_mut(stride)) {
                sums.fill(0.0);
                sparse.visit(columns[slots[index]], origins[slots[index]], weights.len(), |row, value| {
                    let (factor, entries) = (weights[row] * value, self.starts[row]..self.starts[row + 1]);
                    for (&slot, &other) in row_slots[entries.clone()].iter().zip(&row_values[entries]) {
                        sums[slot as usize] += factor * other;
                    }
                });
                for ((out, &slot), mean) in out.iter_mut().zip(slots).zip(&means) {
                    *out = sums[slot] - mean * means[index];
                }
            }
        });
        (means, cross)
    }
}

/// The columns that a [`SparseRows`] was made from.
pub struct Source<'a> {
    pub sparse: &'a Sparse<'a>,
    pub columns: &'a [usize],
    pub origins: &'a [f64],
}
