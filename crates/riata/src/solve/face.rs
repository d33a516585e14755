//! A step on one face of the penalty: the coefficients that are free to move, each within its smooth piece.

use super::active_set::Quadratic;
use crate::numeric::buffer::Grid;
use crate::numeric::cholesky::Cholesky;
use crate::numeric::kernels::{Plain, axpys, dots, plain_dot};
use crate::numeric::parallel;
use crate::numeric::simd::larger;
use crate::penalty::Piece;

const MAX_REFINEMENTS: usize = 12;

/// Every vector has an entry for each member of the factor.
pub struct Step {
    pub pieces: Vec<Piece>,
    pub pull: Vec<f64>,
    pub direction: Vec<f64>,
    /// The factored matrix times the direction.
    pub image: Vec<f64>,
}

impl Step {
    /// Makes up for stale ridge terms in the factor by conjugate gradients, which need no product with the matrix:
    /// it differs from the factored one only on the diagonal. Gives the number of solves.
    pub fn refine(&mut self, factor: &Cholesky, quadratic: &Quadratic) -> usize {
        let members = factor.members();
        let lacking: Vec<f64> =
            members.iter().zip(factor.shifts()).map(|(&j, shift)| quadratic.terms[j].l2 - shift).collect();
        let (mut left, mut heading, mut image) = (self.pull.clone(), self.direction.clone(), self.pull.clone());
        let mut size = plain_dot(&left, &heading);
        for solves in 1..MAX_REFINEMENTS {
            let product: Vec<f64> = (0..left.len()).map(|at| image[at] + lacking[at] * heading[at]).collect();
            let bend = plain_dot(&heading, &product);
            // Along a direction that only a forced shift keeps regular, the plain step is the safe one.
            if size <= 0.0 || bend < 0.05 * size {
                return solves;
            }
            let (length, kept) = (size / bend, f64::from(solves > 1));
            for at in 0..left.len() {
                self.direction[at] = kept * self.direction[at] + length * heading[at];
                self.image[at] = kept * self.image[at] + length * image[at];
                left[at] -= length * product[at];
            }
            if left.iter().zip(members).all(|(left, &j)| left.abs() <= quadratic.allowances[j]) {
                return solves;
            }
            let mut solved = left.clone();
            factor.solve(&mut solved);
            let momentum = plain_dot(&left, &solved) / size;
            size *= momentum;
            for at in 0..left.len() {
                (heading[at], image[at]) = (solved[at] + momentum * heading[at], left[at] + momentum * image[at]);
            }
        }
        MAX_REFINEMENTS
    }

    /// Moves along the step, and says whether every coefficient is still inside its piece.
    pub fn take(&self, factor: &Cholesky, quadratic: &mut Quadratic) -> bool {
        let (members, shifts) = (factor.members(), factor.shifts());
        let Step { pieces, pull, direction, image } = self;
        let (mut slope, mut bend, mut first_stop) = (0.0, 0.0, f64::INFINITY);
        for (at, &j) in members.iter().enumerate() {
            slope += pull[at] * direction[at];
            bend += (image[at] + (quadratic.terms[j].l2 - shifts[at]) * direction[at]) * direction[at];
            let end = if direction[at] > 0.0 { pieces[at].high } else { pieces[at].low };
            if direction[at] != 0.0 {
                first_stop = first_stop.min((end - quadratic.beta[j]) / direction[at]);
            }
        }
        let bend = larger(bend, 0.25 * slope);
        let change = |length: f64| length * (0.5 * length * bend - slope);
        // The coefficients that a step of this length takes out of their pieces, and the way back for each.
        let corrections = |length: f64| -> Vec<(usize, f64)> {
            let overshoot = |at: usize| {
                let target = quadratic.beta[members[at]] + length * direction[at];
                (at, pieces[at].clamp(target) - target)
            };
            (0..members.len()).map(overshoot).filter(|&(_, back)| back != 0.0).collect()
        };
        let projected_change = |length: f64, corrections: &[(usize, f64)]| {
            corrections.iter().fold(change(length), |change, &(at, back)| {
                let (column, ridge) = (quadratic.matrix.column(members[at]), quadratic.terms[members[at]].l2);
                let left = pull[at] - length * (image[at] + (ridge - shifts[at]) * direction[at]);
                let coupled: f64 = corrections.iter().map(|&(other, back)| column[members[other]] * back).sum();
                change + back * (0.5 * (coupled + ridge * back) - left)
            })
        };

        let best = if bend > 0.0 { slope / bend } else { 0.0 };
        let (mut length, mut back) = (best.min(first_stop), Vec::new());
        // A step far beyond the first stop runs along a null direction, where projection only multiplies rounding.
        for trial in [best, 0.5 * best, 0.2 * best].into_iter().filter(|&trial| first_stop < trial && first_stop > 1e-6)
        {
            let corrections = corrections(trial);
            if projected_change(trial, &corrections) < change(first_stop) {
                (length, back) = (trial, corrections);
                break;
            }
        }
        self.shift_gradient(factor, length, &back, quadratic);

        let mut whole = true;
        for (at, &j) in members.iter().enumerate() {
            let target = quadratic.beta[j] + length * direction[at];
            quadratic.beta[j] = pieces[at].arrive(quadratic.beta[j], target).unwrap_or(target);
            whole &= quadratic.terms[j].is_smooth_at(quadratic.beta[j]);
        }
        whole
    }

    /// The members' gradients follow from the system that was solved, so only the others need the matrix.
    fn shift_gradient(&self, factor: &Cholesky, length: f64, back: &[(usize, f64)], quadratic: &mut Quadratic) {
        let (members, matrix, gradient) = (factor.members(), quadratic.matrix, &mut *quadratic.gradient);
        let moves: Vec<f64> = self.direction.iter().map(|direction| -length * direction).collect();
        if 2 * members.len() <= gradient.len() + 16 {
            add_columns(matrix, members, &moves, gradient);
        } else {
            let (mut spread, mut held) = (vec![0.0; gradient.len()], vec![false; gradient.len()]);
            for (at, (&j, shift)) in members.iter().zip(factor.shifts()).enumerate() {
                (spread[j], held[j]) = (moves[at], true);
                gradient[j] -= length * self.image[at] + shift * moves[at];
            }
            let others: Vec<usize> = (0..gradient.len()).filter(|&j| !held[j]).collect();
            let mut changes = vec![0.0; others.len()];
            parallel::fill(&mut changes, 1, parallel::grain(spread.len() / 2), |part, changes| {
                dots(&Plain(|k| matrix.column(others[part.start + k])), &spread, changes);
            });
            others.iter().zip(changes).for_each(|(&j, change)| gradient[j] += change);
        }
        let (columns, moves): (Vec<usize>, Vec<f64>) = back.iter().map(|&(at, back)| (members[at], -back)).unzip();
        add_columns(matrix, &columns, &moves, gradient);
    }
}

pub fn add_columns(matrix: &Grid, columns: &[usize], factors: &[f64], out: &mut [f64]) {
    parallel::fill(out, 1, parallel::grain(columns.len() / 2), |rows, out| {
        axpys(&Plain(|k| &matrix.column(columns[k])[rows.start..]), factors, out);
    });
}
