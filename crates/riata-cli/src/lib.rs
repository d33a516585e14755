//! The `riata` command as a library, so that the binary and the Python package ship the same one.

mod args;
mod command;
mod console;
mod failure;
mod show;

use std::ffi::OsString;

use clap::Parser;

use args::{Cli, Command};

/// Runs the command, given the program's name and then its arguments.
///
/// Returns the exit status: 0 when it is done, 1 for bad data or no convergence, and 2 for bad usage.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    let typed = Vec::from_iter(args);
    let outcome = match Cli::try_parse_from(&typed).map(|cli| cli.command) {
        Ok(Command::Fit(args)) => command::fit(&args),
        Ok(Command::Path(args)) => command::path(&args),
        Ok(Command::Predict(args)) => command::predict(&args),
        Ok(Command::Studio(args)) => command::studio(&args, &typed),
        Err(usage) => {
            // Nobody is left to tell if the help cannot be printed.
            let _ = usage.print();
            return if usage.use_stderr() { failure::BAD_USAGE } else { 0 };
        }
    };
    outcome.map_or_else(failure::Failure::report, |()| 0)
}
