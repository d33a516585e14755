//! The compiled part of the Python package: conversions between Python's objects and the core's.
//!
//! `python/riata/_core.pyi` gives the types of what goes in and out. NumPy is loaded on first use, not on import.

mod calls;
mod command;
mod input;
mod options;
mod output;
mod predict;

/// The solver behind `riata`. It is private: use that package.
#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::calls::{cv, explain, fit, path, stability};
    #[pymodule_export]
    use crate::command::run_command;
    #[pymodule_export]
    use crate::predict::{held_out, held_out_loss, linear_predictor, mean, soft_threshold};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
