//! Iterates side by side in vector lanes.

use std::borrow::Borrow;

use super::certificate::Iterate;
use crate::loss::Totals;
use crate::numeric::simd::Pack;

/// The loss and its gradient for each lane.
pub struct Evaluation<P> {
    pub gradient: Vec<P>,
    pub sum: P,
    pub totals: Totals<P>,
}

impl<P: Pack> Evaluation<P> {
    pub fn store(&self, lane: usize, iterate: &mut Iterate) {
        iterate.gradient = unpack(&self.gradient, lane);
        iterate.sum = self.sum.lane(lane);
        iterate.totals = self.totals.lane(lane);
    }
}

/// The coefficients and levels of as many iterates as fit; spare lanes repeat the last.
pub fn pack<P: Pack>(iterates: &[impl Borrow<Iterate>]) -> (Vec<P>, P) {
    let iterates: Vec<&Iterate> = iterates.iter().map(Borrow::borrow).collect();
    let beta = (0..iterates[0].beta.len()).map(|slot| P::gather(&iterates, |iterate| iterate.beta[slot])).collect();
    (beta, P::gather(&iterates, |iterate| iterate.level))
}

pub fn unpack<P: Pack>(packs: &[P], lane: usize) -> Vec<f64> {
    packs.iter().map(|pack| pack.lane(lane)).collect()
}
