//! Numbers of twice the precision, as unevaluated sums of two (Dekker 1971).

use std::ops::{Add, Mul};

#[derive(Clone, Copy)]
pub struct Wide {
    high: f64,
    low: f64,
}

impl Wide {
    pub const ZERO: Self = Self { high: 0.0, low: 0.0 };

    pub fn sum(a: f64, b: f64) -> Self {
        let high = a + b;
        let from_b = high - a;
        Self { high, low: (a - (high - from_b)) + (b - from_b) }
    }

    pub fn product(a: f64, b: f64) -> Self {
        Self { high: a * b, low: a.mul_add(b, -(a * b)) }
    }

    pub fn value(self) -> f64 {
        self.high + self.low
    }
}

impl Add for Wide {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let sum = Self::sum(self.high, other.high);
        Self::sum(sum.high, sum.low + self.low + other.low)
    }
}

impl Mul<f64> for Wide {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        let product = Self::product(self.high, factor);
        Self::sum(product.high, self.low.mul_add(factor, product.low))
    }
}
