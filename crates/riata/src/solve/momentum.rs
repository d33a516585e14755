//! A free first guess at the next lambda's solution.
//!
//! The lasso's path is a straight line until the active set changes, and the gradient of a quadratic is linear in the
//! coefficients. So both can be carried on from the last step without a look at the matrix.

use super::active_set::Quadratic;
use super::face::add_columns;

/// The last solution, and the step that led to it.
#[derive(Default)]
pub struct Momentum {
    lambda: f64,
    beta: Vec<f64>,
    /// The changes of lambda, the coefficients and the gradient.
    step: Option<(f64, Vec<f64>, Vec<f64>)>,
}

impl Momentum {
    /// Runs `solve`, telling it whether `quadratic` has first been moved on toward the solution at `lambda`.
    pub fn around(&mut self, lambda: f64, quadratic: &mut Quadratic, solve: impl FnOnce(&mut Quadratic, bool)) {
        let goes_on = lambda < self.lambda && *quadratic.beta == *self.beta;
        let gradient = goes_on.then(|| quadratic.gradient.to_vec());
        let step = self.step.take().filter(|step| goes_on && lambda - self.lambda >= 1.5 * step.0);
        if let Some((by, beta, gradient)) = &step {
            carry_on(quadratic, (lambda - self.lambda) / by, beta, gradient);
        }
        solve(quadratic, step.is_some());
        let change = |new: &[f64], old: &[f64]| new.iter().zip(old).map(|(new, old)| new - old).collect();
        self.step = gradient
            .map(|old| (lambda - self.lambda, change(quadratic.beta, &self.beta), change(quadratic.gradient, &old)));
        self.lambda = lambda;
        (*quadratic.beta).clone_into(&mut self.beta);
    }
}

fn carry_on(quadratic: &mut Quadratic, reach: f64, beta: &[f64], gradient: &[f64]) {
    quadratic.gradient.iter_mut().zip(gradient).for_each(|(value, change)| *value += reach * change);
    let (mut stopped, mut overshoots) = (Vec::new(), Vec::new());
    for (j, &change) in beta.iter().enumerate().filter(|(_, change)| **change != 0.0) {
        let (term, old) = (quadratic.terms[j], quadratic.beta[j]);
        let (target, piece) = (old + reach * change, term.piece(old, change));
        quadratic.beta[j] = if term.is_smooth_at(old) { piece.arrive(old, target).unwrap_or(target) } else { old };
        if quadratic.beta[j] != target {
            stopped.push(j);
            overshoots.push(target - quadratic.beta[j]);
        }
    }
    add_columns(quadratic.matrix, &stopped, &overshoots, quadratic.gradient);
}
