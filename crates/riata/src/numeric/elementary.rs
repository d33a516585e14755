//! Exponential and logarithm without branches or calls, so that loops over them vectorise.

use std::f64::consts::{LN_2, LOG2_E, SQRT_2};

use super::simd::{Extended, larger, smaller};

/// Arguments are cut off here, which leaves room to multiply and add the results.
const EXP_LIMIT: f64 = 600.0;

const RECIPROCAL_FACTORIALS: [f64; 14] = {
    let mut terms = [1.0; 14];
    let mut k = 1;
    while k < terms.len() {
        terms[k] = terms[k - 1] / k as f64;
        k += 1;
    }
    terms
};

/// `e^x`, always positive and finite.
#[inline(always)]
pub fn exp(simd: impl Extended, x: f64) -> f64 {
    // Adding 1.5 * 2^52 rounds to an integer, and leaves it in the low bits.
    const ROUNDER: f64 = 6755399441055744.0;
    // ln 2 in two parts, the first short enough that its multiples are exact.
    const LN_2_HEAD: f64 = 0.693359375;
    const LN_2_TAIL: f64 = -2.1219444005469057e-4;

    let x = larger(smaller(x, EXP_LIMIT), -EXP_LIMIT);
    let rounded = simd.fused(x, LOG2_E, ROUNDER);
    let power = rounded - ROUNDER;
    let rest = simd.fused(power, -LN_2_TAIL, simd.fused(power, -LN_2_HEAD, x));
    polynomial(simd, RECIPROCAL_FACTORIALS, rest) * f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52)
}

/// `ln(1 + x)` for `x` between 0 and 1, by the series of `2 atanh`.
#[inline(always)]
pub fn ln_1p(simd: impl Extended, x: f64) -> f64 {
    const ODD_RECIPROCALS: [f64; 10] =
        [1.0, 1.0 / 3.0, 0.2, 1.0 / 7.0, 1.0 / 9.0, 1.0 / 11.0, 1.0 / 13.0, 1.0 / 15.0, 1.0 / 17.0, 1.0 / 19.0];

    let halved = if x > SQRT_2 - 1.0 { 1.0 } else { 0.0 };
    let s = (x - halved) / (x + 2.0 + halved);
    2.0 * s * polynomial(simd, ODD_RECIPROCALS, s * s) + halved * LN_2
}

/// Even and odd powers in separate chains, which halves the wait for each result.
#[inline(always)]
fn polynomial<const N: usize>(simd: impl Extended, coefficients: [f64; N], x: f64) -> f64 {
    let square = x * x;
    let (mut even, mut odd) = (coefficients[N - 2], coefficients[N - 1]);
    for k in (0..N / 2 - 1).rev() {
        even = simd.fused(even, square, coefficients[2 * k]);
        odd = simd.fused(odd, square, coefficients[2 * k + 1]);
    }
    simd.fused(odd, x, even)
}

#[cfg(test)]
mod tests {
    use crate::numeric::simd::vectorized;

    #[test]
    fn they_match_the_standard_library() {
        let (exp, ln_1p) = (|x| vectorized!(|simd| super::exp(simd, x)), |x| vectorized!(|simd| super::ln_1p(simd, x)));
        let mut random = fastrand::Rng::with_seed(0);
        for _ in 0..100_000 {
            let x = (random.f64() - 0.5) * 1200.0 * random.f64().powi(4);
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-15, "exp({x})");
            let small = (-x.abs()).exp();
            assert!((ln_1p(small) / small.ln_1p() - 1.0).abs() < 1e-15, "ln_1p({small})");
        }
        assert!(exp(1e300).is_finite() && exp(-1e300) > 0.0);
    }
}
