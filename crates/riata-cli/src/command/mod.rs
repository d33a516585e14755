//! What each command does, from its arguments to its output.

mod fit;
mod path;
mod predict;
mod studio;

use std::path::{Path, PathBuf};

use riata::{Options, Solver};
use riata_analysis::{Analysis, Error, ErrorKind, Settings};
use riata_table::Table;

use crate::args::{ProblemArgs, ReadingArgs, RunArgs};
use crate::console::Console;
use crate::failure::{Failure, Outcome};
use crate::show::text::number;
pub use {fit::fit, path::path, predict::predict, studio::studio};

fn open(data: &[PathBuf], reading: &ReadingArgs, console: &Console) -> Outcome<Table> {
    let console = console.clone();
    Ok(Table::open(data, &reading.options())?.watch(move |progress| console.reading(progress)))
}

/// Reads the table of a command that fits. `adjust` adds what only that command can be told.
fn analyse(
    problem: &ProblemArgs,
    reading: &ReadingArgs,
    run: &RunArgs,
    console: &Console,
    adjust: impl Fn(&mut Settings),
) -> Outcome<Analysis> {
    let settings_for = |columns: &[String]| {
        let mut settings = Settings { columns: problem.columns.options(columns), ..Settings::default() };
        problem.model.apply(&mut settings, columns);
        problem.grid.apply(&mut settings.options);
        problem.memory.apply(&mut settings);
        settings.options.threads = run.threads;
        adjust(&mut settings);
        settings
    };
    // Opening standard input reads all of it, which is a long wait to hear of a mistyped option.
    settings_for(&[]).validate()?;
    let table = open(&problem.data, reading, console)?;
    Ok(Analysis::new(&table, &settings_for(table.column_names()))?)
}

/// Refuses, before any work is done, an output that cannot be written or that would replace an input.
fn check_output<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a PathBuf>) -> Outcome {
    if output == Path::new("-") {
        return Err(Failure::usage("-o takes the name of a file. Results go to standard output without it."));
    }
    // Comparing opens both files, which for a named pipe would wait or take its data.
    let is_output = |input: &PathBuf| input.is_file() && same_file::is_same_file(input, output).unwrap_or(false);
    if output.is_file() && inputs.into_iter().any(is_output) {
        return Err(Failure::usage(format!("-o would overwrite the input {}. Give another name.", output.display())));
    }
    Ok(riata_analysis::check_writable(output)?)
}

fn not_converged(options: &Options, output: Option<&Path>) -> Failure {
    let advice = match options.solver {
        Solver::Auto => "Use a larger lambda or --tol, or drop columns that are nearly copies of others.",
        _ => "The textbook's methods are slow: use --solver auto, or a larger --tol.",
    };
    let unsaved = output.map(|path| format!(", so {} was not written", path.display())).unwrap_or_default();
    let message = format!("the fit did not converge to the tolerance of {}{unsaved}. {advice}", number(options.tol, 3));
    Error::new(ErrorKind::Data, message).into()
}
