//! The `riata` command, as the wheel ships it.

use std::ffi::OsString;
use std::io::Write;

use pyo3::prelude::*;

#[pyfunction]
pub fn run_command(py: Python, args: Vec<OsString>) -> u8 {
    py.detach(|| {
        let status = riata_cli::run(args);
        // Only a Rust `main` does this on its way out. The command has already reported any failure to write.
        let _ = std::io::stdout().flush();
        status
    })
}
