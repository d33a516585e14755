//! The commands and their options. Every default comes from the library that uses it.

mod columns;
mod lists;
mod model;
mod reading;

use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use riata_analysis::Settings;

pub use columns::ColumnArgs;
pub use lists::column_names;
pub use model::{GridArgs, ModelArgs, StabilityArgs, TuningArgs};
pub use reading::ReadingArgs;

const EXAMPLES: &str = "\
Examples:
  riata fit houses.csv --target price -o model.json
  riata predict model.json new_houses.csv --keep id
  riata path houses.csv --target price
  riata studio houses.csv --target price -o page.html

`riata COMMAND --help` lists a command's options.
Exit status: 0 done, 1 bad data or no convergence, 2 bad usage.";

const FIT_EXAMPLES: &str = "\
Examples:
  Choose lambda by cross-validation, and save the model:
    riata fit houses.csv --target price --log-target -o model.json
  One lambda, and why each coefficient is what it is:
    riata fit houses.csv --target price --lambda 0.5 --explain
  A yes/no outcome, and how often each term is selected:
    riata fit loans.csv --target repaid --family binomial --event no --stability
  Counts per year insured:
    riata fit policies.csv --target claims --family poisson --exposure years
  The elastic net, with the mix chosen too:
    riata fit genes.csv.gz --target y --l1-ratio 0.1,0.5,1";

const PATH_EXAMPLES: &str = "\
Examples:
  The order in which the first ten terms enter:
    riata path houses.csv --target price --max-terms 10
  All coefficients at three lambdas:
    riata path houses.csv --target price --lambdas 1,0.5,0.1 --json";

const PREDICT_EXAMPLES: &str = "\
Examples:
  Predictions, each beside its row's id:
    riata predict model.json new_houses.csv --keep id -o prices.csv
  Probabilities and classes, for rows from another program:
    cat applications.csv | riata predict model.json - --class";

const STUDIO_EXAMPLES: &str = "\
Example:
  riata studio houses.csv --target price --log-target -o page.html";

/// The lasso, elastic net and ridge, from a table to predictions
#[derive(Parser)]
#[command(name = "riata", bin_name = "riata", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Fit a model, with lambda chosen by cross-validation, and report on it
    #[command(after_help = FIT_EXAMPLES, allow_negative_numbers = true)]
    Fit(Box<FitArgs>),
    /// Fit the whole path, and print a row for each lambda
    #[command(after_help = PATH_EXAMPLES, allow_negative_numbers = true)]
    Path(Box<PathArgs>),
    /// Predict each row of a table with a saved model, as CSV
    #[command(after_help = PREDICT_EXAMPLES, allow_negative_numbers = true)]
    Predict(Box<PredictArgs>),
    /// Write a page that shows the path, and whether to trust the selection
    #[command(after_help = STUDIO_EXAMPLES, allow_negative_numbers = true)]
    Studio(Box<StudioArgs>),
}

/// What every command that fits has.
#[derive(Args)]
pub struct ProblemArgs {
    /// CSV or other delimited text, gzip, Parquet, xlsx or LIBSVM; - is standard input. Several files are one table
    #[arg(required = true)]
    pub data: Vec<PathBuf>,
    #[command(flatten)]
    pub columns: ColumnArgs,
    #[command(flatten)]
    pub model: ModelArgs,
    #[command(flatten)]
    pub grid: GridArgs,
    #[command(flatten)]
    pub memory: MemoryArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Memory")]
pub struct MemoryArgs {
    /// Stream the table, however short it is [default: a long table is streamed]
    #[arg(long, conflicts_with = "no_stream")]
    stream: bool,
    /// Hold the table in memory, however long it is
    #[arg(long)]
    no_stream: bool,
    /// The most memory that the table may take, in MiB [default: what is free]
    #[arg(long, value_name = "MIB", value_parser = clap::value_parser!(u64).range(1..))]
    memory_limit: Option<u64>,
}

impl MemoryArgs {
    pub fn apply(&self, settings: &mut Settings) {
        settings.stream = (self.stream || self.no_stream).then_some(self.stream);
        if let Some(mebibytes) = self.memory_limit {
            settings.columns.memory_limit = mebibytes.saturating_mul(1 << 20);
        }
    }
}

#[derive(Args)]
pub struct FitArgs {
    #[command(flatten)]
    pub problem: ProblemArgs,
    #[command(flatten)]
    pub tuning: TuningArgs,
    /// Count how often each term is selected on half of the rows
    #[arg(long, help_heading = "Stability")]
    pub stability: bool,
    #[command(flatten)]
    pub resampling: StabilityArgs,
    #[command(flatten)]
    pub reading: ReadingArgs,
    /// Save the model, for `riata predict`
    #[arg(short, long, value_name = "MODEL.json", help_heading = "Output")]
    pub output: Option<PathBuf>,
    /// For each term, show its least-squares value given the others, its threshold and the result
    #[arg(long, help_heading = "Output")]
    pub explain: bool,
    #[command(flatten)]
    pub report: ReportArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct PathArgs {
    #[command(flatten)]
    pub problem: ProblemArgs,
    #[command(flatten)]
    pub reading: ReadingArgs,
    #[command(flatten)]
    pub report: ReportArgs,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct PredictArgs {
    /// A model file, as `riata fit -o` writes it
    pub model: PathBuf,
    /// The rows to predict; - is standard input. Only the columns that the model kept are needed
    #[arg(required = true)]
    pub data: Vec<PathBuf>,
    /// The column of offsets, if the model was fitted to a matrix with offsets
    #[arg(long, value_name = "COLUMN")]
    pub offset: Option<String>,
    #[command(flatten)]
    pub reading: ReadingArgs,
    /// Copy these columns to the output
    #[arg(long, value_name = "COLUMNS", help_heading = "Output")]
    pub keep: Vec<String>,
    /// Add the likelier class of a binomial model
    #[arg(long, help_heading = "Output")]
    pub class: bool,
    /// Add the linear predictor
    #[arg(long, help_heading = "Output")]
    pub linear: bool,
    /// Write to a file, whole or not at all
    #[arg(short, long, value_name = "FILE.csv", help_heading = "Output")]
    pub output: Option<PathBuf>,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
pub struct StudioArgs {
    #[command(flatten)]
    pub problem: ProblemArgs,
    #[command(flatten)]
    pub tuning: TuningArgs,
    #[command(flatten)]
    pub resampling: StabilityArgs,
    #[command(flatten)]
    pub reading: ReadingArgs,
    /// The page to write: one file that opens offline
    #[arg(short, long, value_name = "FILE.html", help_heading = "Output")]
    pub output: PathBuf,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct ReportArgs {
    /// Print one JSON object in place of the report
    #[arg(long)]
    pub json: bool,
    /// List every term and every note, even past one screen
    #[arg(long)]
    pub all: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct RunArgs {
    /// Print no notes, warnings or progress
    #[arg(short, long)]
    pub quiet: bool,
    /// The number of threads, on which no result depends [default: one per core]
    #[arg(long, value_name = "N")]
    pub threads: Option<usize>,
}
