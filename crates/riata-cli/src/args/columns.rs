//! Which columns do what.

use clap::Args;
use riata_table::EncodeOptions;

use super::lists::column_names;

#[derive(Args)]
#[command(next_help_heading = "Columns")]
pub struct ColumnArgs {
    /// The column to predict. Only LIBSVM needs none
    #[arg(short, long, value_name = "COLUMN")]
    target: Option<String>,
    /// Fit the target's logarithm, and predict in its own units
    #[arg(long)]
    log_target: bool,
    /// Columns that are no predictors, separated by commas
    #[arg(long, value_name = "COLUMNS")]
    drop: Vec<String>,
    /// The only predictors, besides those of --categorical
    #[arg(long, value_name = "COLUMNS")]
    features: Vec<String>,
    /// Columns whose values are levels, even if they are numbers
    #[arg(long, value_name = "COLUMNS")]
    categorical: Vec<String>,
    /// Add the product of each pair of terms
    #[arg(long)]
    interactions: bool,
    /// How much each row counts
    #[arg(long, value_name = "COLUMN")]
    weights: Option<String>,
    /// A known part of the linear predictor
    #[arg(long, value_name = "COLUMN")]
    offset: Option<String>,
    /// For poisson, the time or size that each count was observed over
    #[arg(long, value_name = "COLUMN")]
    exposure: Option<String>,
    /// For binomial, the value whose probability is predicted [default: the later in sorted order]
    #[arg(long, value_name = "VALUE")]
    event: Option<String>,
    /// Rows with the same value here share a fold
    #[arg(long, value_name = "COLUMN")]
    groups: Option<String>,
    /// Each row's fold, in place of random ones
    #[arg(long, value_name = "COLUMN")]
    fold_column: Option<String>,
}

impl ColumnArgs {
    /// The options for a table with these columns.
    pub fn options(&self, columns: &[String]) -> EncodeOptions {
        EncodeOptions {
            target: self.target.clone(),
            log_target: self.log_target,
            drop: column_names(&self.drop, columns),
            features: column_names(&self.features, columns),
            categorical: column_names(&self.categorical, columns),
            interactions: self.interactions,
            weights: self.weights.clone(),
            offset: self.offset.clone(),
            exposure: self.exposure.clone(),
            event: self.event.clone(),
            groups: self.groups.clone(),
            fold_column: self.fold_column.clone(),
            ..EncodeOptions::default()
        }
    }
}
