//! The three losses. Each sees only the outcome and the linear predictor.

use std::borrow::Cow;
use std::ops::Range;

use bytemuck::cast_slice_mut;

use crate::error::{Error, Result};
use crate::numeric::elementary::{exp, ln_1p};
use crate::numeric::simd::{Extended, Octet, Pack, larger, smaller, vectorized};
use crate::options::Family;

/// Values that go through the link function at a time.
const BATCH: usize = 128;

impl Family {
    /// The mean of the outcome at this linear predictor: for [`Binomial`](Self::Binomial), a probability.
    pub fn mean(self, linear: f64) -> f64 {
        match self {
            Self::Gaussian => linear,
            Self::Binomial => 1.0 / (1.0 + (-linear).exp()),
            Self::Poisson => linear.exp(),
        }
    }

    /// The linear predictor that has this mean, which must be one that a model can reach.
    pub(crate) fn link(self, mean: f64) -> Result<f64> {
        match self {
            Self::Gaussian => Ok(mean),
            Self::Poisson if mean > 0.0 => Ok(mean.ln()),
            Self::Poisson => Err(Error::input("y", "has only counts of 0, so there is no rate to model")),
            Self::Binomial if mean > 0.0 && mean < 1.0 - 1e-14 => Ok((mean / (1.0 - mean)).ln()),
            Self::Binomial => Err(Error::input(
                "y",
                "has only one class among the rows with weight, and the binomial family needs two",
            )),
        }
    }
}

type Column = [f64; BATCH];

/// Some rows' values, spread over their lanes so that the costly loops run over plain arrays. Those loops are kept
/// short, which lets the processor overlap their rounds.
struct Batch {
    len: usize,
    y: Column,
    log_y: Column,
    linear: Column,
    residual: Column,
    /// Half the deviance.
    loss: Column,
    /// The variance function, which is the loss's second derivative.
    curvature: Column,
    /// See [`Totals::chi_square`].
    chi_square: Column,
}

impl Batch {
    #[inline(always)]
    fn gaussian(&mut self) {
        for i in 0..self.len.min(BATCH) {
            self.residual[i] = self.y[i] - self.linear[i];
            self.loss[i] = 0.5 * self.residual[i] * self.residual[i];
            (self.curvature[i], self.chi_square[i]) = (1.0, self.loss[i]);
        }
    }

    #[inline(always)]
    fn binomial(&mut self, simd: impl Extended) {
        let (rows, odds) = (0..self.len.min(BATCH), &mut self.log_y);
        for i in rows.clone() {
            odds[i] = exp(simd, -self.linear[i].abs());
        }
        for i in rows.clone() {
            self.loss[i] = ln_1p(simd, odds[i]);
        }
        for i in rows {
            let (odds, sign) = (odds[i], 2.0 * self.y[i] - 1.0);
            let (margin, both) = (sign * self.linear[i], 1.0 / (odds * (1.0 + odds)));
            let likelier = both * odds;
            let (miss, chi_square) =
                if margin >= 0.0 { (odds * likelier, odds) } else { (likelier, both * (1.0 + odds)) };
            (self.residual[i], self.chi_square[i]) = (sign * miss, chi_square);
            self.curvature[i] = odds * likelier * likelier;
            self.loss[i] += larger(-margin, 0.0);
        }
    }

    #[inline(always)]
    fn poisson(&mut self, simd: impl Extended) {
        for i in 0..self.len.min(BATCH) {
            self.curvature[i] = exp(simd, self.linear[i]);
        }
        for i in 0..self.len.min(BATCH) {
            let residual = self.y[i] - self.curvature[i];
            self.residual[i] = residual;
            self.loss[i] = larger(self.y[i] * (self.log_y[i] - self.linear[i]) - residual, 0.0);
            self.chi_square[i] = smaller(residual * (residual / self.curvature[i]), 1e300);
        }
    }
}

/// Weighted sums over rows.
#[derive(Clone, Copy)]
pub(crate) struct Totals<P> {
    pub loss: P,
    pub curvature: P,
    /// Shrinking the residuals by a share `s` to make them a dual point costs at most `s^2` times this in the gap.
    pub chi_square: P,
}

impl<P: Pack> Totals<P> {
    pub const ZERO: Self = Self { loss: P::ZERO, curvature: P::ZERO, chi_square: P::ZERO };

    pub fn add(&mut self, other: Self) {
        self.loss += other.loss;
        self.curvature += other.curvature;
        self.chi_square += other.chi_square;
    }

    pub fn lane(&self, lane: usize) -> Totals<f64> {
        Totals {
            loss: self.loss.lane(lane),
            curvature: self.curvature.lane(lane),
            chi_square: self.chi_square.lane(lane),
        }
    }
}

/// What [`Outcome::apply`] leaves in place of the linear predictors, each times its row's weight.
#[derive(Clone, Copy)]
pub(crate) enum Output {
    Residual,
    Curvature,
}

/// The outcome as the losses want it.
pub(crate) struct Outcome<'a> {
    pub family: Family,
    /// Binomial: 0 or 1. Gaussian: less the offset and `origin`, so that a large mean costs no digits.
    pub y: Cow<'a, [f64]>,
    /// What every intercept gets back.
    pub origin: f64,
    /// The two values of a binomial outcome, the event last.
    pub classes: Option<[f64; 2]>,
    /// These two are empty where they do not apply.
    offset: Cow<'a, [f64]>,
    log_y: Vec<f64>,
}

impl<'a> Outcome<'a> {
    pub fn new(
        family: Family,
        y: &'a [f64],
        offset: Option<&'a [f64]>,
        weights: &[f64],
        intercept: bool,
    ) -> Result<Self> {
        let mut outcome = Self::as_given(family, y, offset);
        match family {
            Family::Gaussian => {
                if let Some(offset) = offset {
                    outcome.offset = Cow::default();
                    outcome.y = y.iter().zip(offset).map(|(y, offset)| y - offset).collect();
                }
                if intercept {
                    let origin = origin(&outcome.y, weights);
                    outcome.y = outcome.y.iter().map(|y| y - origin).collect();
                    outcome.origin = origin;
                }
            }
            Family::Binomial => {
                let classes = two_classes(y)?;
                outcome.y = y.iter().map(|&y| f64::from(y == classes[1])).collect();
                outcome.classes = Some(classes);
            }
            Family::Poisson => {
                if let Some(row) = y.iter().position(|&y| y < 0.0) {
                    let problem = format!("{} is negative, and the poisson family needs counts of 0 or more", y[row]);
                    return Err(Error::Row { name: "y", row, problem });
                }
                outcome.log_y = y.iter().map(|&y| if y > 0.0 { y.ln() } else { 0.0 }).collect();
            }
        }
        Ok(outcome)
    }

    /// Some of the rows, which may well have one class only. So a binomial outcome must be 0 or 1 already.
    pub fn of_batch(family: Family, y: &'a [f64], offset: Option<&'a [f64]>) -> Result<Self> {
        if family != Family::Binomial {
            return Self::new(family, y, offset, &[], false);
        }
        if let Some(row) = y.iter().position(|&y| y != 0.0 && y != 1.0) {
            return Err(Error::Row { name: "y", row, problem: format!("{} is not a class: use 0 and 1", y[row]) });
        }
        Ok(Self::as_given(family, y, offset))
    }

    fn as_given(family: Family, y: &'a [f64], offset: Option<&'a [f64]>) -> Self {
        let offset = offset.unwrap_or_default().into();
        Self { family, y: y.into(), origin: 0.0, classes: None, offset, log_y: Vec::new() }
    }

    /// The outcome of these rows alone.
    pub fn subset(&self, rows: &[usize]) -> Outcome<'static> {
        let pick = |values: &[f64]| rows.iter().filter_map(|&row| values.get(row).copied()).collect::<Vec<f64>>();
        let (y, offset) = (pick(&self.y).into(), pick(&self.offset).into());
        Outcome { family: self.family, y, origin: self.origin, classes: self.classes, offset, log_y: pick(&self.log_y) }
    }

    pub fn offset(&self, row: usize) -> f64 {
        self.offset.get(row).copied().unwrap_or(0.0)
    }

    pub fn has_offset(&self) -> bool {
        !self.offset.is_empty()
    }

    /// Takes the linear predictors of these rows, without the offset, through the loss.
    pub fn apply<P: Pack>(&self, output: Output, rows: Range<usize>, weights: &[f64], linear: &mut [P]) -> Totals<P> {
        if linear.is_empty() {
            return Totals::ZERO;
        }
        let zeros = [0.0; BATCH];
        let mut batch = Batch {
            len: 0,
            y: zeros,
            log_y: zeros,
            linear: zeros,
            residual: zeros,
            loss: zeros,
            curvature: zeros,
            chi_square: zeros,
        };
        let (mut weight, mut offset, mut sums) = (zeros, zeros, Totals::<Octet>::ZERO);
        let step = BATCH / P::LANES;
        vectorized!(|simd| {
            for (start, linear) in rows.step_by(step).zip(linear.chunks_mut(step)) {
                let rows = start..start + linear.len();
                let linear: &mut [f64] = cast_slice_mut(linear);
                batch.len = linear.len();
                spread::<P>(&weights[rows.clone()], &mut weight);
                weight[linear.len()..].fill(0.0);
                spread::<P>(&self.y[rows.clone()], &mut batch.y);
                spread::<P>(self.log_y.get(rows.clone()).unwrap_or(&[]), &mut batch.log_y);
                spread::<P>(self.offset.get(rows).unwrap_or(&[]), &mut offset);
                for ((whole, linear), offset) in batch.linear.iter_mut().zip(&*linear).zip(&offset) {
                    *whole = linear + offset;
                }
                match self.family {
                    Family::Gaussian => batch.gaussian(),
                    Family::Binomial => batch.binomial(simd),
                    Family::Poisson => batch.poisson(simd),
                }
                let (weights, used) = (weight.as_chunks().0, batch.len.div_ceil(Octet::LANES));
                sums.loss += weighted_sum(&batch.loss, &weights[..used]);
                sums.curvature += weighted_sum(&batch.curvature, &weights[..used]);
                sums.chi_square += weighted_sum(&batch.chi_square, &weights[..used]);
                let result = match output {
                    Output::Residual => &batch.residual,
                    Output::Curvature => &batch.curvature,
                };
                for ((out, value), weight) in linear.iter_mut().zip(result).zip(&weight) {
                    *out = weight * value;
                }
            }
        });
        let fold = |sum: Octet| P::from_fn(|lane| sum.0[lane..].iter().step_by(P::LANES).sum());
        Totals { loss: fold(sums.loss), curvature: fold(sums.curvature), chi_square: fold(sums.chi_square) }
    }

    /// The linear predictors, without the offset, that leave these weighted residuals: NaN where there is none.
    pub fn invert<P: Pack>(&self, weights: &[f64], residual: &[P]) -> Vec<P> {
        let mut linear = vec![P::ZERO; residual.len()];
        for row in (0..residual.len()).filter(|&row| weights[row] > 0.0) {
            let (y, residual) = (self.y[row], residual[row] * weights[row].recip());
            let link = |lane: usize| match (self.family, residual.lane(lane)) {
                (Family::Gaussian, residual) => y - residual,
                (Family::Binomial, residual) => ((y - residual) / (1.0 - y + residual)).ln(),
                (Family::Poisson, residual) => (y - residual).ln(),
            };
            linear[row] = P::from_fn(link) - P::splat(self.offset(row));
        }
        linear
    }

    /// The best intercept of a model with no terms, for weights that sum to 1.
    pub fn best_constant(&self, weights: &[f64]) -> Result<f64> {
        let mean = weighted_mean(&self.y, weights);
        let offsets =
            || (0..weights.len()).filter(|&row| weights[row] > 0.0).map(|row| (weights[row], self.offset(row)));
        let highest = || offsets().map(|(_, offset)| offset).fold(f64::NEG_INFINITY, f64::max);
        let plain = self.family.link(mean)?;
        match self.family {
            _ if !self.has_offset() => Ok(plain),
            Family::Poisson => {
                let highest = highest();
                let exposure: f64 = offsets().map(|(weight, offset)| weight * (offset - highest).exp()).sum();
                Ok(plain - exposure.ln() - highest)
            }
            _ => {
                let lowest = offsets().map(|(_, offset)| offset).fold(f64::INFINITY, f64::min);
                Ok(self.balance(weights, plain - highest(), plain - lowest))
            }
        }
    }

    /// The intercept between `low` and `high` at which the residuals sum to zero: Newton's method, kept in the bracket.
    fn balance(&self, weights: &[f64], mut low: f64, mut high: f64) -> f64 {
        let mut level = low.midpoint(high);
        let mut residuals = vec![0.0; weights.len()];
        for _ in 0..200 {
            residuals.fill(level);
            let curvature = self.apply(Output::Residual, 0..weights.len(), weights, &mut residuals).curvature;
            let step = f64::total(&residuals) / curvature;
            if step.abs() <= 1e-13 * (1.0 + level.abs()) {
                break;
            }
            *(if step > 0.0 { &mut low } else { &mut high }) = level;
            level = if low < level + step && level + step < high { level + step } else { low.midpoint(high) };
        }
        level
    }
}

#[inline(always)]
fn weighted_sum(values: &Column, weights: &[[f64; Octet::LANES]]) -> Octet {
    let mut sum = Octet::ZERO;
    for (&values, &weights) in values.as_chunks().0.iter().zip(weights) {
        sum += Octet(values) * Octet(weights);
    }
    sum
}

#[inline(always)]
fn spread<P: Pack>(values: &[f64], out: &mut [f64; BATCH]) {
    for (lanes, &value) in out.chunks_exact_mut(P::LANES).zip(values) {
        lanes.fill(value);
    }
}

/// For weights that sum to 1. Equal values give exactly that value.
fn weighted_mean(values: &[f64], weights: &[f64]) -> f64 {
    let first = weights.iter().position(|&weight| weight > 0.0).map_or(0.0, |row| values[row]);
    first + values.iter().zip(weights).map(|(value, weight)| weight * (value - first)).sum::<f64>()
}

/// The mean if it is far from zero, where taking it off is exact, and otherwise zero.
fn origin(values: &[f64], weights: &[f64]) -> f64 {
    let mean = weighted_mean(values, weights);
    let spread: f64 = values.iter().zip(weights).map(|(value, weight)| weight * (value - mean).abs()).sum();
    if mean.abs() > 8.0 * spread { mean } else { 0.0 }
}

fn two_classes(y: &[f64]) -> Result<[f64; 2]> {
    let first = y[0];
    let Some(&second) = y.iter().find(|&&y| y != first) else {
        return Err(Error::input("y", format!("has only one class, {first}, and the binomial family needs two")));
    };
    if let Some(row) = y.iter().position(|&y| y != first && y != second) {
        let problem =
            format!("{} is a third class after {first} and {second}, and the binomial family takes two", y[row]);
        return Err(Error::Row { name: "y", row, problem });
    }
    Ok([first.min(second), first.max(second)])
}
