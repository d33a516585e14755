//! Choosing lambda, and judging the choice.

mod criteria;
mod cross_validation;
mod fold;
mod folds;
mod freedom;
mod score;
mod stability;

pub use criteria::Criterion;
pub(crate) use criteria::{criterion, needs_folds};
pub use cross_validation::CrossValidation;
pub(crate) use cross_validation::cross_validate;
pub use folds::Dealer;
pub(crate) use folds::Folds;
pub(crate) use score::score;
pub(crate) use stability::stability;
pub use stability::{Stability, StandIn, StandIns};
