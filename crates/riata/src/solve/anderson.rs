//! Anderson acceleration: where a fixed-point iteration is heading, judged from its last few steps.

use super::Solved;
use super::certificate::{Iterate, Judge};
use crate::numeric::kernels::plain_dot;

const DEPTH: usize = 3;
/// With a larger error the iteration is too far from linear for its past to tell its future.
const NEAR: f64 = 0.05;

/// Recent targets of one iteration, each with the step that led to it in standardised units. The level comes last.
#[derive(Default)]
pub struct Anderson {
    recent: Vec<(Iterate, Vec<f64>)>,
    /// How many there have been in all.
    pub steps: usize,
}

impl Anderson {
    /// Mixes `target`, which one step from `from` has given, with the targets before it so that their steps cancel.
    /// No coefficient changes its sign.
    pub fn improve(&mut self, judge: Judge, lambda: f64, from: &Solved, mut target: Iterate) -> Iterate {
        if from.verdict.error > NEAR {
            self.recent.clear();
        }
        let from = &from.iterate;
        let moves = target.beta.iter().zip(&from.beta).zip(judge.scales).map(|((to, from), scale)| (to - from) * scale);
        let step: Vec<f64> = moves.chain([target.level - from.level]).collect();
        let plain = target.clone();
        // Gram-Schmidt on the differences of the steps, with the differences of the targets following.
        let mut basis: Vec<(Vec<f64>, Vec<f64>)> = Vec::new();
        let mut shift = vec![0.0; step.len()];
        for (old, old_step) in self.recent.iter().rev() {
            let mut apart: Vec<f64> = step.iter().zip(old_step).map(|(new, old)| new - old).collect();
            let mut moved: Vec<f64> = plain.beta.iter().zip(&old.beta).map(|(new, old)| new - old).collect();
            moved.push(plain.level - old.level);
            let whole = plain_dot(&apart, &apart);
            for (other, other_moved) in &basis {
                let share = plain_dot(&apart, other) / plain_dot(other, other);
                subtract(&mut apart, share, other);
                subtract(&mut moved, share, other_moved);
            }
            let left = plain_dot(&apart, &apart);
            if left > 1e-4 * whole {
                subtract(&mut shift, plain_dot(&step, &apart) / left, &moved);
                basis.push((apart, moved));
            }
        }
        for ((beta, term), shift) in target.beta.iter_mut().zip(judge.terms).zip(&shift) {
            if term.at(lambda).is_smooth_at(*beta) {
                *beta = term.at(lambda).piece(*beta, 0.0).clamp(*beta + shift);
            }
        }
        target.level += shift[step.len() - 1];
        self.recent.drain(..self.recent.len().saturating_sub(DEPTH - 1));
        self.recent.push((plain, step));
        self.steps += 1;
        target
    }
}

fn subtract(from: &mut [f64], factor: f64, values: &[f64]) {
    from.iter_mut().zip(values).for_each(|(from, value)| *from -= factor * value);
}
