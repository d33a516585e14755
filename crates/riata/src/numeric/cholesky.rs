//! A Cholesky factor whose rows and columns come and go.

use pulp::Simd;

use super::buffer::Grid;
use super::kernels::{BLOCK, Plain, axpy_block, axpys, dot_block, dots};
use super::parallel;
use super::simd::{Octet, Pack, vectorized};

/// A column counts as dependent when the others leave less than this share of its squared length.
const DEPENDENT: f64 = 1e-11;

/// Solves go through this many columns at a time, so that threads can share what lies below them.
const PANEL: usize = 320;

/// The factor of `matrix[members, members] + diag(shifts)`, for a symmetric matrix that the caller holds.
#[derive(Default)]
pub struct Cholesky {
    lower: Grid,
    reciprocals: Vec<f64>,
    members: Vec<usize>,
    shifts: Vec<f64>,
}

impl Cholesky {
    pub fn len(&self) -> usize {
        self.members.len()
    }

    pub fn members(&self) -> &[usize] {
        &self.members
    }

    /// Follows a renumbering of the matrix.
    pub fn members_mut(&mut self) -> &mut [usize] {
        &mut self.members
    }

    pub fn shifts(&self) -> &[f64] {
        &self.shifts
    }

    pub fn clear(&mut self) {
        self.lower.resize_square(0);
        self.reciprocals.clear();
        self.members.clear();
        self.shifts.clear();
    }

    /// The least share of its squared length that any member has apart from those before it.
    pub fn independence(&self, matrix: &Grid) -> f64 {
        let share =
            |(&member, reciprocal): (&usize, &f64)| 1.0 / (reciprocal * reciprocal * matrix.column(member)[member]);
        self.members.iter().zip(&self.reciprocals).map(share).fold(1.0, f64::min)
    }

    /// Appends `(member, shift)` pairs, leaving out those that depend on the members before them. With `force`, the
    /// first is taken regardless, its shift raised just enough to keep the factor regular.
    pub fn append(&mut self, matrix: &Grid, mut entrants: &[(usize, f64)], mut force: bool) {
        while !entrants.is_empty() {
            let count = if entrants.len() < 3 { 1 } else { entrants.len().min(Octet::LANES) };
            let (block, rest) = entrants.split_at(count);
            if count == 1 {
                self.append_block::<f64>(matrix, block, force);
            } else {
                self.append_block::<Octet>(matrix, block, force);
            }
            (entrants, force) = (rest, false);
        }
    }

    fn append_block<P: Pack>(&mut self, matrix: &Grid, entrants: &[(usize, f64)], force: bool) {
        let old = self.len();
        let mut rows = vec![P::ZERO; old];
        for (lane, &(entrant, _)) in entrants.iter().enumerate() {
            let column = matrix.column(entrant);
            for (row, &member) in rows.iter_mut().zip(&self.members) {
                row.lanes_mut()[lane] = column[member];
            }
        }
        let mut explained = [P::ZERO; Octet::LANES];
        self.forward(&mut rows);
        vectorized!(|_| {
            for row in &rows {
                for (lane, explained) in explained.iter_mut().enumerate().take(P::LANES) {
                    *explained += *row * row.lane(lane);
                }
            }
        });

        self.lower.reserve_square(old + entrants.len(), matrix.columns() + old / 4);
        self.lower.resize_square(old + entrants.len());
        let (lower, stride) = self.lower.flat_mut();
        let mut taken: Vec<usize> = Vec::with_capacity(entrants.len());
        for (lane, &(entrant, mut shift)) in entrants.iter().enumerate() {
            let (column, at) = (matrix.column(entrant), old + taken.len());
            let mut pivot = column[entrant] + shift - explained[lane].lane(lane);
            for (k, &other) in (old..).zip(&taken) {
                let shared: f64 = (old..k).map(|j| lower[j * stride + at] * lower[j * stride + k]).sum();
                let entry = (column[self.members[k]] - explained[lane].lane(other) - shared) * self.reciprocals[k];
                lower[k * stride + at] = entry;
                pivot -= entry * entry;
            }
            let least = DEPENDENT * (column[entrant] + shift);
            if pivot <= least {
                if !(force && lane == 0 && least > 0.0) {
                    continue;
                }
                shift += least - pivot;
                pivot = least;
            }
            lower[at * stride + at] = pivot.sqrt();
            self.reciprocals.push(pivot.sqrt().recip());
            self.members.push(entrant);
            self.shifts.push(shift);
            taken.push(lane);
        }
        for (column, row) in lower.chunks_exact_mut(stride).zip(&rows) {
            for (entry, &lane) in column[old..].iter_mut().zip(&taken) {
                *entry = row.lane(lane);
            }
        }
        self.lower.resize_square(old + taken.len());
    }

    /// Removes the member at this position, by Givens rotations on the columns after it.
    pub fn remove(&mut self, position: usize) {
        let size = self.len();
        let mut leaving = self.lower.column(position).to_vec();
        self.members.remove(position);
        self.shifts.remove(position);
        self.reciprocals.pop();
        let (lower, stride) = self.lower.flat_mut();
        if position + 1 < size {
            for column in lower.chunks_exact_mut(stride).take(position) {
                column.copy_within(position + 1..size, position);
            }
        }
        vectorized!(|_| {
            for j in position + 1..size {
                let (before, after) = lower.split_at_mut(j * stride);
                let (source, target) = (&after[j..size], &mut before[(j - 1) * stride + j - 1..][..size - j]);
                let reciprocal = (source[0] * source[0] + leaving[j] * leaving[j]).sqrt().recip();
                let (cosine, sine) = (source[0] * reciprocal, leaving[j] * reciprocal);
                for ((target, &source), leaving) in target.iter_mut().zip(source).zip(&mut leaving[j..]) {
                    *target = cosine * source + sine * *leaving;
                    *leaving = cosine * *leaving - sine * source;
                }
                self.reciprocals[j - 1] = reciprocal;
            }
        });
        self.lower.resize_square(size - 1);
    }

    /// Solves the factored system in place.
    pub fn solve<P: Pack>(&self, vector: &mut [P]) {
        self.forward(vector);
        for start in (0..vector.len()).step_by(PANEL).rev() {
            let end = vector.len().min(start + PANEL);
            let (panel, rest) = vector[start..].split_at_mut(end - start);
            if !rest.is_empty() {
                let mut known = vec![P::ZERO; PANEL];
                parallel::fill(&mut known, 1, parallel::grain(3 * rest.len()), |part, known| {
                    dots(&Plain(|k| &self.lower.column(start + part.start + k)[end..]), rest, known);
                });
                panel.iter_mut().zip(known).for_each(|(value, known)| *value -= known);
            }
            vectorized!(|simd| self.backward_within(simd, start, panel));
        }
    }

    fn forward<P: Pack>(&self, vector: &mut [P]) {
        let zeros = vector.iter().take_while(|value| value.is_zero()).count();
        for start in (zeros / BLOCK * BLOCK..vector.len()).step_by(PANEL) {
            let end = vector.len().min(start + PANEL);
            let (panel, rest) = vector[start..].split_at_mut(end - start);
            vectorized!(|simd| self.forward_within(simd, start, panel));
            if !rest.is_empty() {
                let factors: Vec<P> = panel.iter().map(|&value| P::ZERO - value).collect();
                let pieces = if rest.len() * P::LANES.min(4) < 2 * PANEL { 1 } else { 2 };
                parallel::fill(rest, 1, rest.len() / pieces, |rows, rest| {
                    axpys(&Plain(|k| &self.lower.column(start + k)[end + rows.start..]), &factors, rest);
                });
            }
        }
    }

    /// The columns of one block, from below its diagonal part.
    #[inline(always)]
    fn below(&self, start: usize) -> [&[f64]; BLOCK] {
        let (lower, stride) = self.lower.flat();
        let mut lines: [&[f64]; BLOCK] = [&[]; BLOCK];
        for (k, line) in lines.iter_mut().enumerate() {
            *line = &lower[(start + k) * stride + start + BLOCK..];
        }
        lines
    }

    #[inline(always)]
    fn forward_within<S: Simd, P: Pack>(&self, simd: S, first: usize, vector: &mut [P]) {
        let (lower, stride) = self.lower.flat();
        for start in (0..vector.len()).step_by(BLOCK) {
            let end = vector.len().min(start + BLOCK);
            let (block, rest) = vector[start..].split_at_mut(end - start);
            let start = first + start;
            let mut factors = [P::ZERO; BLOCK];
            for k in 0..block.len() {
                let mut value = block[k];
                for j in 0..k {
                    value += factors[j] * lower[(start + j) * stride + start + k];
                }
                block[k] = value * self.reciprocals[start + k];
                factors[k] -= block[k];
            }
            if !rest.is_empty() {
                axpy_block(simd, self.below(start), &factors, rest);
            }
        }
    }

    #[inline(always)]
    fn backward_within<S: Simd, P: Pack>(&self, simd: S, first: usize, vector: &mut [P]) {
        let (lower, stride) = self.lower.flat();
        for start in (0..vector.len()).step_by(BLOCK).rev() {
            let end = vector.len().min(start + BLOCK);
            let (block, rest) = vector[start..].split_at_mut(end - start);
            let start = first + start;
            let known = if rest.is_empty() { [P::ZERO; BLOCK] } else { dot_block(simd, self.below(start), rest) };
            for k in (0..block.len()).rev() {
                let column = &lower[(start + k) * stride + start..][..block.len()];
                let mut value = block[k] - known[k];
                for j in (k + 1..block.len()).rev() {
                    value -= block[j] * column[j];
                }
                block[k] = value * self.reciprocals[start + k];
            }
        }
    }
}
