//! Some columns of a sparse matrix, regrouped by row, so that threads can share out the rows.

use std::ops::Range;

use super::sparse::{Sparse, sparse_dot};
use crate::numeric::buffer::Grid;
use crate::numeric::parallel;
use crate::numeric::simd::{Octet, Pack, vectorized};

/// For a column that is in more than one of this many rows, following them all costs more than its share of one
/// product with eight such columns side by side.
const COMMON: usize = 7;

pub struct SparseRows {
    starts: Vec<usize>,
    slots: Vec<u32>,
    values: Vec<f64>,
}

impl SparseRows {
    /// Rows without weight stay empty. The first columns can come from `old`, with the new slot of each of its own.
    pub fn new(source: Source, weights: &[f64], old: Option<(&Self, Vec<Option<usize>>)>) -> Self {
        const GONE: u32 = u32::MAX;
        let Source { sparse, columns, origins } = source;
        let moved: Vec<u32> =
            old.iter().flat_map(|old| &old.1).map(|slot| slot.map_or(GONE, |slot| slot as u32)).collect();
        let rows = weights.len();
        let fresh = || columns.iter().zip(origins).enumerate().skip(moved.iter().filter(|&&slot| slot != GONE).count());
        let mut next = vec![0; rows];
        fresh().for_each(|(_, (&column, &origin))| sparse.visit(column, origin, rows, |row, _| next[row] += 1));

        // Entries that are not wanted are written too, and overwritten, which saves an unpredictable branch.
        let spare = old.as_ref().map_or(0, |old| old.0.entries()) + next.iter().sum::<usize>();
        let (mut starts, mut slots, mut values) = (vec![0; rows + 1], vec![0; spare + 1], vec![0.0; spare + 1]);
        for row in 0..rows {
            let mut place = starts[row];
            for (old_slots, old_values) in old.iter().flat_map(|old| old.0.rows(row..row + 1)) {
                for (&slot, &value) in old_slots.iter().zip(old_values) {
                    (slots[place], values[place]) = (moved[slot as usize], value);
                    place += usize::from(moved[slot as usize] != GONE);
                }
            }
            (starts[row + 1], next[row]) = if weights[row] > 0.0 { (place + next[row], place) } else { (place, spare) };
        }
        for (slot, (&column, &origin)) in fresh() {
            sparse.visit(column, origin, rows, |row, value| {
                let place = next[row];
                (slots[place], values[place]) = (slot as u32, value);
                next[row] += usize::from(place != spare);
            });
        }
        Self { starts, slots, values }
    }

    pub fn entries(&self) -> usize {
        self.starts[self.starts.len() - 1]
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
                scatter(slots, values, residual, out);
            }
        })
    }

    /// The weighted means of the columns at `slots`, and their covariances with those from `first` on.
    pub fn covariance(&self, source: Source, weights: &[f64], slots: &[usize], first: usize) -> (Vec<f64>, Grid) {
        let Source { sparse, columns, origins } = source;
        let mut means = vec![0.0; slots.len()];
        let (chosen, chosen_origins): (Vec<usize>, Vec<f64>) =
            slots.iter().map(|&slot| (columns[slot], origins[slot])).unzip();
        sparse.correlate(&chosen, &chosen_origins, weights, &mut means);
        // Rows without weight are empty here, but not in the matrix.
        let idle = 3 * weights.iter().filter(|&&weight| weight == 0.0).count();
        let mut cross = Grid::zeroed(slots.len(), slots.len() - first);
        let (out, stride) = cross.flat_mut();
        let per_row = self.entries() / weights.len() + 8;
        let grain = parallel::grain(2 * per_row * self.entries() / columns.len().max(1) + columns.len());
        // Each pair of fresh columns is summed once, by the one in the later slot.
        let last_old = slots[..first].iter().copied().max().unwrap_or(0);
        let (row_slots, row_values) = (&*self.slots, &*self.values);
        parallel::fill(out, stride, grain, |fresh, out| {
            let (mut sums, mut common) = (vec![0.0; columns.len()], Vec::new());
            for (index, out) in (first + fresh.start..).zip(out.chunks_mut(stride)) {
                if COMMON * sparse.column(chosen[index]).0.len() > weights.len() + idle {
                    common.push((index, out));
                    continue;
                }
                let last = slots[index].max(last_old);
                sums.fill(0.0);
                sparse.visit(chosen[index], chosen_origins[index], weights.len(), |row, value| {
                    let entries = self.starts[row]..self.starts[row + 1];
                    scatter(
                        &row_slots[entries.clone()],
                        &row_values[entries],
                        weights[row] * value,
                        &mut sums[..=last],
                    );
                });
                for ((out, &slot), mean) in out.iter_mut().zip(slots).zip(&means) {
                    *out = sums[slot] - mean * means[index];
                }
            }
            for group in common.chunks_mut(Octet::LANES) {
                let (mut weighted, mut sums) = (vec![Octet::ZERO; weights.len()], vec![Octet::ZERO; slots.len()]);
                for (lane, &(index, _)) in group.iter().enumerate() {
                    let place = |row: usize, value: f64| weighted[row].0[lane] = weights[row] * value;
                    sparse.visit(chosen[index], chosen_origins[index], weights.len(), place);
                }
                sparse.correlate(&chosen, &chosen_origins, &weighted, &mut sums);
                for (lane, (index, out)) in group.iter_mut().enumerate() {
                    out.iter_mut()
                        .zip(&sums)
                        .zip(&means)
                        .for_each(|((out, sum), mean)| *out = sum.0[lane] - mean * means[*index]);
                }
            }
        });
        for column in first..slots.len() {
            for row in (column + 1..slots.len()).filter(|&row| slots[row] > slots[column].max(last_old)) {
                out[(column - first) * stride + row] = out[(row - first) * stride + column];
            }
        }
        (means, cross)
    }
}

/// Adds a row times `factor` to `out`, as far as `out` reaches.
#[inline(always)]
fn scatter<P: Pack>(slots: &[u32], values: &[f64], factor: P, out: &mut [P]) {
    for (&slot, &value) in slots.iter().zip(values) {
        let Some(sum) = out.get_mut(slot as usize) else { break };
        *sum += factor * value;
    }
}

/// The columns that a [`SparseRows`] was made from.
pub struct Source<'a> {
    pub sparse: &'a Sparse<'a>,
    pub columns: &'a [usize],
    pub origins: &'a [f64],
}
