//! Vector lanes in single precision, for corrections that a pass in double precision will check.

use std::ops::{Add, AddAssign, Mul, Sub};

use bytemuck::{Pod, Zeroable};

use super::simd::Pack;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Singles<const N: usize>(pub [f32; N]);

impl<const N: usize> Singles<N> {
    pub const ZERO: Self = Self([0.0; N]);

    #[inline(always)]
    pub fn from_fn(value: impl Fn(usize) -> f32) -> Self {
        let mut out = Self::ZERO;
        for lane in 0..N {
            out.0[lane] = value(lane);
        }
        out
    }

    #[inline(always)]
    pub fn narrow(pack: impl Pack) -> Self {
        Self::from_fn(|lane| pack.lane(lane) as f32)
    }

    #[inline(always)]
    pub fn widen<P: Pack>(self) -> P {
        P::from_fn(|lane| self.0[lane % N].into())
    }

    /// The same numbers in as many lanes, or one number in all.
    #[inline(always)]
    pub fn spread<const M: usize>(self) -> Singles<M> {
        Singles::from_fn(|lane| self.0[lane % N])
    }

    /// Each lane, brought between those of `low` and `high`.
    #[inline(always)]
    pub fn clamp(self, low: Self, high: Self) -> Self {
        let capped = Self::from_fn(|lane| if self.0[lane] < high.0[lane] { self.0[lane] } else { high.0[lane] });
        Self::from_fn(|lane| if capped.0[lane] > low.0[lane] { capped.0[lane] } else { low.0[lane] })
    }

    #[inline(always)]
    pub fn is_zero(self) -> bool {
        self.0.iter().fold(true, |zero, &value| zero & (value == 0.0))
    }
}

macro_rules! lanewise {
    ($operator:ident $method:ident) => {
        impl<const N: usize> $operator for Singles<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::from_fn(|lane| self.0[lane].$method(other.0[lane]))
            }
        }

        impl<const N: usize> $operator<f32> for Singles<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                self.$method(Self([other; N]))
            }
        }
    };
}
lanewise!(Add add);
lanewise!(Sub sub);
lanewise!(Mul mul);

impl<const N: usize> AddAssign for Singles<N> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}
