//! The lasso, the elastic net and ridge, for squared error, yes/no outcomes and counts. Every fit comes with its
//! duality gap, which proves how close to the optimum it is.
//!
//! ```
//! use riata::{Data, Matrix, Options};
//!
//! // Six rows of two columns, one column after the other.
//! let x = Matrix::column_major(6, 2, &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 2.0, 0.0, 1.0, 3.0, 0.0, 2.0])?;
//! let data = Data::new(&x, &[2.0, 1.0, 4.0, 7.0, 4.0, 8.0]);
//!
//! let model = riata::fit(&data, &Options { lambda: Some(0.5), ..Default::default() })?.model;
//! assert!(model.converged && (model.coefficients()[0] - 0.85925).abs() < 1e-5);
//! let predictions = model.predict(&x, None)?;
//!
//! // Without a lambda, cross-validation chooses one.
//! let chosen = riata::fit(&data, &Options { folds: 3, ..Default::default() })?;
//! assert_eq!(chosen.cv().map(|cv| cv.lambda_1se()), Some(chosen.model.lambda));
//! # Ok::<(), riata::Error>(())
//! ```
//!
//! [`fit`], [`path`] and [`cv`] take [`Data`] and [`Options`]. [`Run`] adds progress, cancellation, warm starts,
//! explanations and stability selection, and [`Summary`] fits rows that do not fit in memory.

mod data;
mod design;
mod error;
mod explain;
mod grid;
mod loss;
mod model;
mod moments;
mod numeric;
mod options;
mod penalty;
mod probe;
mod problem;
mod run;
mod solve;
mod study;
mod tune;
mod watch;

pub use data::Data;
pub use design::{Index, Matrix, Value};
pub use error::{Error, Labels, Result};
pub use explain::Explanation;
pub use model::{Model, Path};
pub use moments::Summary;
pub use options::{Convention, Family, Metric, Options, Select, Solver};
pub use penalty::soft_threshold;
pub use probe::Probe;
pub use run::{Choice, Fit, Run, cv, fit, path};
pub use solve::textbook::Pass;
pub use tune::{Criterion, CrossValidation, Dealer, Stability, StandIn, StandIns};
pub use watch::{Progress, pool};
