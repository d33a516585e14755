//! Arithmetic that knows nothing of the lasso.

pub mod buffer;
pub mod cholesky;
pub mod elementary;
pub mod kernels;
pub mod parallel;
pub mod products;
pub mod simd;
pub mod singles;
pub mod wide;
