//! The compiled part of the Python package: conversions between Python's objects and the core's.
//!
//! `python/riata/_core.pyi` gives the types of what goes in and out. NumPy is loaded on first use, not on import.

mod arrow;
mod calls;
mod command;
mod errors;
mod input;
mod interrupt;
mod model_file;
mod options;
mod output;
mod predict;
mod settings;
mod source;
mod spark;
mod table;
mod vectors;

/// The solver behind `riata`. It is private: use that package.
#[pyo3::pymodule]
mod _core {
    #[pymodule_export]
    use crate::calls::{cv, explain, fit, path, stability, studio};
    #[pymodule_export]
    use crate::command::run_command;
    #[pymodule_export]
    use crate::model_file::{load_model, model_from_text, model_text, write_file};
    #[pymodule_export]
    use crate::predict::{held_out, held_out_loss, linear_predictor, mean, predict_table, soft_threshold};
    #[pymodule_export]
    use crate::spark::{check_spark_options, merge_summaries, predict_vectors, summarise, tally};
    #[pymodule_export]
    use crate::table::Encoded;

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
}
