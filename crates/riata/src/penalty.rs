//! The penalty and the bounds on one coefficient.

use crate::numeric::simd::{larger, smaller};

/// Moves `z` toward zero by `threshold`, and to exactly zero if it is no further away than that.
///
/// ```
/// assert_eq!(riata::soft_threshold(2.0, 0.5), 1.5);
/// assert_eq!(riata::soft_threshold(-0.3, 0.5), 0.0);
/// ```
#[inline(always)]
pub fn soft_threshold(z: f64, threshold: f64) -> f64 {
    if z.abs() <= threshold { 0.0 } else { z - threshold.copysign(z) }
}

/// `l1 |beta| + l2 beta^2 / 2` between two bounds, in the units of the caller's column.
///
/// Throughout the crate a *gradient* is `x'r`, the rate at which the loss falls as a coefficient rises.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Term {
    pub l1: f64,
    pub l2: f64,
    pub lower: f64,
    pub upper: f64,
}

/// An interval on which a term is smooth.
#[derive(Clone, Copy, Default)]
pub(crate) struct Piece {
    pub low: f64,
    pub high: f64,
}

impl Term {
    #[inline(always)]
    pub fn at(self, lambda: f64) -> Self {
        Self { l1: lambda * self.l1, l2: lambda * self.l2, ..self }
    }

    pub fn is_penalised(self) -> bool {
        self.l1 > 0.0 || self.l2 > 0.0
    }

    pub fn is_unbounded(self) -> bool {
        self.lower.is_infinite() && self.upper.is_infinite()
    }

    /// Whether it has neither a penalty nor bounds.
    pub fn is_free(self) -> bool {
        !self.is_penalised() && self.is_unbounded()
    }

    /// The coefficient of an empty model: zero, or the bound nearest to it.
    #[inline(always)]
    pub fn rest(self) -> f64 {
        self.clamp(0.0)
    }

    /// The same term, unable to leave its rest.
    pub fn pinned(self) -> Self {
        Self { lower: self.rest(), upper: self.rest(), ..self }
    }

    pub fn can_move(self) -> bool {
        self.lower < self.upper
    }

    #[inline(always)]
    pub fn clamp(self, beta: f64) -> f64 {
        larger(smaller(beta, self.upper), self.lower)
    }

    #[inline(always)]
    pub fn value(self, beta: f64) -> f64 {
        self.l1 * beta.abs() + 0.5 * self.l2 * beta * beta
    }

    /// Whether `beta` is neither at a bound nor at the kink.
    #[inline(always)]
    pub fn is_smooth_at(self, beta: f64) -> bool {
        (self.lower < beta) & (beta < self.upper) & ((beta != 0.0) | (self.l1 == 0.0))
    }

    /// The part of the gradient that penalty and bounds do not balance. It is zero for every term at the optimum.
    #[inline(always)]
    pub fn imbalance(self, beta: f64, gradient: f64) -> f64 {
        let pull = gradient - self.l2 * beta;
        let up = pull - if beta >= 0.0 { self.l1 } else { -self.l1 };
        let down = pull + if beta <= 0.0 { self.l1 } else { -self.l1 };
        let up = if beta < self.upper { larger(up, 0.0) } else { 0.0 };
        let down = if beta > self.lower { smaller(down, 0.0) } else { 0.0 };
        up + down
    }

    /// The strongest gradient between `low` and `high` in a direction in which a zero coefficient may move.
    #[inline(always)]
    pub fn push(self, low: f64, high: f64) -> f64 {
        let up = if self.upper > 0.0 { high } else { f64::NEG_INFINITY };
        let down = if self.lower < 0.0 { -low } else { f64::NEG_INFINITY };
        larger(up, down)
    }

    /// The piece that `beta` is in, or from the kink the one that `direction` leads into.
    #[inline(always)]
    pub fn piece(self, beta: f64, direction: f64) -> Piece {
        let positive = (beta > 0.0) | ((beta == 0.0) & (direction > 0.0));
        let kinked = self.l1 > 0.0;
        Piece {
            low: if kinked & positive { larger(self.lower, 0.0) } else { self.lower },
            high: if kinked & !positive { smaller(self.upper, 0.0) } else { self.upper },
        }
    }

    /// The best coefficient for a column of this curvature whose least-squares value, given the others, is `z`.
    pub fn minimiser(self, z: f64, curvature: f64) -> f64 {
        if curvature == 0.0 {
            return self.rest();
        }
        let threshold = self.l1 / curvature;
        // A threshold that is met up to rounding is met.
        let shrunk = if z.abs() <= threshold * (1.0 + 1e-12) { 0.0 } else { soft_threshold(z, threshold) };
        self.clamp(shrunk * (curvature / (curvature + self.l2)))
    }
}

impl Piece {
    /// The end at which a move from `from` to `to` stops, if it reaches one or comes within rounding of it.
    #[inline(always)]
    pub fn arrive(self, from: f64, to: f64) -> Option<f64> {
        let end = if to > from { self.high } else { self.low };
        (end.is_finite() && to != from && (self.clamp(to) - end).abs() <= 1e-12 * (from - end).abs()).then_some(end)
    }

    #[inline(always)]
    pub fn clamp(self, beta: f64) -> f64 {
        larger(smaller(beta, self.high), self.low)
    }
}
