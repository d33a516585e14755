//! The lasso.
