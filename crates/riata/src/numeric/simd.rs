//! Vector instructions chosen at run time, and problems laid side by side in vector lanes.

use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};
use std::sync::LazyLock;

#[cfg(target_arch = "x86_64")]
use bytemuck::cast;
use bytemuck::{Pod, Zeroable};
use pulp::Arch;

/// The widest instructions that the processor has, unless `RIATA_SIMD` asks for `avx2` or `portable`.
pub static ARCH: LazyLock<Arch> = LazyLock::new(|| match std::env::var("RIATA_SIMD").as_deref() {
    Ok("portable") => Arch::Scalar,
    #[cfg(target_arch = "x86_64")]
    Ok("avx2") => pulp::x86::V3::try_new().map_or(Arch::Scalar, Arch::V3),
    _ => Arch::new(),
});

pub fn has_avx2_only() -> bool {
    match *ARCH {
        #[cfg(target_arch = "x86_64")]
        Arch::V3(_) => true,
        _ => false,
    }
}

/// Compiles the body once per instruction set and runs the best. Only what is inlined into it gains.
macro_rules! vectorized {
    (|$simd:pat_param| $body:expr) => {
        match *$crate::numeric::simd::ARCH {
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V4(simd) => $crate::numeric::simd::vectorized!(@run simd, $simd, $body),
            #[cfg(target_arch = "x86_64")]
            pulp::Arch::V3(simd) => $crate::numeric::simd::vectorized!(@run simd, $simd, $body),
            #[cfg(target_arch = "aarch64")]
            pulp::Arch::Neon(simd) => $crate::numeric::simd::vectorized!(@run simd, $simd, $body),
            _ => $crate::numeric::simd::vectorized!(@run pulp::Scalar, $simd, $body),
        }
    };
    (@run $token:expr, $simd:pat_param, $body:expr) => {
        pulp::Simd::vectorize($token, $crate::numeric::simd::once(#[inline(always)] || {
            let $simd = $token;
            $body
        }))
    };
}
pub(crate) use vectorized;

/// A closure that could be called again is called once through a shim, which need not be inlined. Everything behind
/// it would then be compiled without the vector instructions.
#[inline(always)]
pub fn once<R, F: FnOnce() -> R>(body: F) -> F {
    body
}

/// What the instruction sets offer beyond [`pulp::Simd`].
pub trait Extended: pulp::Simd {
    /// `a * b + c`, fused where the processor can.
    #[inline(always)]
    fn fused(self, a: f64, b: f64, c: f64) -> f64 {
        if Self::F64_LANES > 1 { a.mul_add(b, c) } else { a * b + c }
    }

    /// Adds to each sum the product of its own pair with the shared one.
    #[inline(always)]
    fn add_pair_products(self, mut sums: [i32; 16], pairs: &[[i16; 2]; 16], shared: [i16; 2]) -> [i32; 16] {
        for (sum, pair) in sums.iter_mut().zip(pairs) {
            *sum =
                sum.wrapping_add(i32::from(pair[0]) * i32::from(shared[0]) + i32::from(pair[1]) * i32::from(shared[1]));
        }
        sums
    }
}

impl Extended for pulp::Scalar {}

#[cfg(target_arch = "aarch64")]
impl Extended for pulp::aarch64::Neon {}

#[cfg(target_arch = "x86_64")]
impl Extended for pulp::x86::V3 {
    #[inline(always)]
    fn add_pair_products(self, sums: [i32; 16], pairs: &[[i16; 2]; 16], shared: [i16; 2]) -> [i32; 16] {
        let (mut sums, pairs): ([pulp::i32x8; 2], [pulp::i16x16; 2]) = (cast(sums), cast(*pairs));
        let shared = cast(self.splat_i32x8(cast(shared)));
        for half in 0..2 {
            sums[half] =
                self.wrapping_add_i32x8(sums[half], self.multiply_wrapping_add_adjacent_i16x16(pairs[half], shared));
        }
        cast(sums)
    }
}

#[cfg(target_arch = "x86_64")]
impl Extended for pulp::x86::V4 {
    #[inline(always)]
    fn add_pair_products(self, sums: [i32; 16], pairs: &[[i16; 2]; 16], shared: [i16; 2]) -> [i32; 16] {
        let products = self.multiply_wrapping_add_adjacent_i16x32(cast(*pairs), cast(self.splat_i32x16(cast(shared))));
        cast(self.wrapping_add_i32x16(cast(sums), products))
    }
}

/// One number for each of several problems that share a matrix, so that one pass over it serves them all.
pub trait Pack:
    Pod
    + Send
    + Sync
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Mul<f64, Output = Self>
    + AddAssign
    + SubAssign
{
    const LANES: usize;
    const ZERO: Self;

    fn lanes(&self) -> &[f64];

    fn lanes_mut(&mut self) -> &mut [f64];

    #[inline(always)]
    fn from_fn(mut value: impl FnMut(usize) -> f64) -> Self {
        let mut pack = Self::ZERO;
        for lane in 0..Self::LANES {
            pack.lanes_mut()[lane] = value(lane);
        }
        pack
    }

    /// A lane for each item; spare lanes repeat the last.
    #[inline(always)]
    fn gather<T>(items: &[T], value: impl Fn(&T) -> f64) -> Self {
        Self::from_fn(|lane| value(&items[lane.min(items.len() - 1)]))
    }

    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self::from_fn(|_| value)
    }

    #[inline(always)]
    fn lane(&self, lane: usize) -> f64 {
        self.lanes()[lane]
    }

    #[inline(always)]
    fn is_zero(&self) -> bool {
        self.lanes().iter().fold(true, |zero, &value| zero & (value == 0.0))
    }

    #[inline(always)]
    fn recip(self) -> Self {
        Self::from_fn(|lane| 1.0 / self.lane(lane))
    }

    #[inline(always)]
    fn total(packs: &[Self]) -> Self {
        packs.iter().fold(Self::ZERO, |sum, &pack| sum + pack)
    }
}

impl Pack for f64 {
    const LANES: usize = 1;
    const ZERO: Self = 0.0;

    #[inline(always)]
    fn lanes(&self) -> &[f64] {
        std::slice::from_ref(self)
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [f64] {
        std::slice::from_mut(self)
    }
}

/// Eight lanes: one cache line.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Octet(pub [f64; 8]);

impl Pack for Octet {
    const LANES: usize = 8;
    const ZERO: Self = Self([0.0; 8]);

    #[inline(always)]
    fn lanes(&self) -> &[f64] {
        &self.0
    }

    #[inline(always)]
    fn lanes_mut(&mut self) -> &mut [f64] {
        &mut self.0
    }
}

macro_rules! lanewise {
    ($operator:ident $method:ident $(, $assign:ident $assign_method:ident)?) => {
        impl $operator for Octet {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self::from_fn(|lane| self.0[lane].$method(other.0[lane]))
            }
        }
        $(impl $assign for Octet {
            #[inline(always)]
            fn $assign_method(&mut self, other: Self) {
                *self = self.$method(other);
            }
        })?
    };
}
lanewise!(Add add, AddAssign add_assign);
lanewise!(Sub sub, SubAssign sub_assign);
lanewise!(Mul mul);

impl Mul<f64> for Octet {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        self * Self::splat(factor)
    }
}

/// `f64::max` without its care for NaN, which keeps it from being one instruction.
#[inline(always)]
pub fn larger(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The counterpart of [`larger`].
#[inline(always)]
pub fn smaller(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}
