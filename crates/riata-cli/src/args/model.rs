//! The options that map onto the core's.

use clap::Args;
use riata::{Convention, Family, Metric, Options, Select, Solver};
use riata_analysis::Settings;

use super::lists::{Assignments, choice, column_names};

#[derive(Args)]
#[command(next_help_heading = "Model")]
pub struct ModelArgs {
    /// The kind of outcome: numbers, yes/no or counts
    #[arg(long, value_parser = choice::<Family>(), default_value_t = Options::default().family)]
    family: Family,
    /// The mix of penalties: 1 is the lasso and 0 is ridge. Of a list, cross-validation chooses one
    #[arg(long, value_name = "RATIOS", value_delimiter = ',', default_values_t = [Options::default().l1_ratio])]
    l1_ratio: Vec<f64>,
    /// Refit the kept terms without shrinkage
    #[arg(long)]
    relax: bool,
    /// Penalise coefficients in their own units, not as if each column had unit variance
    #[arg(long)]
    no_standardize: bool,
    /// Fit no intercept
    #[arg(long)]
    no_intercept: bool,
    /// Columns without a penalty, which are always kept
    #[arg(long, value_name = "COLUMNS")]
    unpenalized: Vec<String>,
    /// Multipliers of the penalty, such as age=0.5,dose=2
    #[arg(long, value_name = "COLUMN=X")]
    penalty_factors: Vec<Assignments>,
    /// Keep every coefficient at 0 or above
    #[arg(long)]
    nonnegative: bool,
    /// Lower bounds on coefficients, such as age=0
    #[arg(long, value_name = "COLUMN=X")]
    lower: Vec<Assignments>,
    /// Upper bounds on coefficients, such as age=2
    #[arg(long, value_name = "COLUMN=X")]
    upper: Vec<Assignments>,
    /// The method. All but auto are the textbook's, for comparison
    #[arg(long, value_parser = choice::<Solver>(), default_value_t = Options::default().solver)]
    solver: Solver,
    /// The largest relative duality gap that counts as converged
    #[arg(long, value_name = "GAP", allow_hyphen_values = true, default_value_t = Options::default().tol)]
    tol: f64,
}

impl ModelArgs {
    /// Applies these to the settings for a table with the given columns.
    pub fn apply(&self, settings: &mut Settings, columns: &[String]) {
        let options = &mut settings.options;
        match self.l1_ratio[..] {
            [l1_ratio] => options.l1_ratio = l1_ratio,
            _ => options.l1_ratios = Some(self.l1_ratio.clone()),
        }
        options.family = self.family;
        options.relax = self.relax;
        options.standardize &= !self.no_standardize;
        options.fit_intercept &= !self.no_intercept;
        options.solver = self.solver;
        options.tol = self.tol;
        settings.unpenalized = column_names(&self.unpenalized, columns);
        settings.penalty_factors = Assignments::join(&self.penalty_factors);
        settings.nonnegative = self.nonnegative;
        settings.lower = Assignments::join(&self.lower);
        settings.upper = Assignments::join(&self.upper);
    }
}

#[derive(Args)]
#[command(next_help_heading = "Lambda")]
pub struct GridArgs {
    /// Fit this lambda, and choose none
    #[arg(long, value_name = "X", allow_hyphen_values = true)]
    lambda: Option<f64>,
    /// The loss that lambda is weighed against: RSS/2n (as in scikit-learn and glmnet), RSS/2 or RSS/n
    #[arg(long, value_parser = choice::<Convention>(), default_value_t = Options::default().convention)]
    convention: Convention,
    /// These lambdas, separated by commas, in place of the automatic grid
    #[arg(long, value_name = "XS", value_delimiter = ',', allow_hyphen_values = true)]
    lambdas: Option<Vec<f64>>,
    /// The size of the automatic grid
    #[arg(long, value_name = "N", default_value_t = Options::default().n_lambdas)]
    n_lambdas: usize,
    /// The grid's last lambda over its first [default: by the shape of the table]
    #[arg(long, value_name = "X", allow_hyphen_values = true)]
    min_ratio: Option<f64>,
    /// End the grid before a model has more terms than this
    #[arg(long, value_name = "N")]
    max_terms: Option<usize>,
}

impl GridArgs {
    pub fn apply(&self, options: &mut Options) {
        options.lambda = self.lambda;
        options.convention = self.convention;
        options.lambdas.clone_from(&self.lambdas);
        options.n_lambdas = self.n_lambdas;
        options.min_ratio = self.min_ratio;
        options.max_terms = self.max_terms;
    }
}

#[derive(Args)]
#[command(next_help_heading = "Choosing lambda")]
pub struct TuningArgs {
    /// The rule. 1se is the simplest model within one standard error of min, the least held-out loss
    #[arg(long, value_name = "RULE", value_parser = choice::<Select>(), conflicts_with = "lambda")]
    #[arg(default_value_t = Options::default().select)]
    select: Select,
    /// The held-out loss that is compared
    #[arg(long, value_parser = choice::<Metric>(), default_value_t = Options::default().metric)]
    metric: Metric,
    /// The number of folds
    #[arg(long, value_name = "K", default_value_t = Options::default().folds)]
    folds: usize,
    /// Seeds the folds and the half-samples
    #[arg(long, value_name = "N", default_value_t = Options::default().seed)]
    seed: u64,
}

impl TuningArgs {
    pub fn apply(&self, options: &mut Options) {
        options.select = self.select;
        options.metric = self.metric;
        options.folds = self.folds;
        options.seed = self.seed;
    }
}

#[derive(Args)]
#[command(next_help_heading = "Stability")]
pub struct StabilityArgs {
    /// The number of pairs of half-samples
    #[arg(long, value_name = "N", default_value_t = Options::default().pairs)]
    pairs: usize,
    /// The share of half-samples that must select a term for it to be stable
    #[arg(long, value_name = "X", default_value_t = Options::default().cutoff)]
    cutoff: f64,
}

impl StabilityArgs {
    pub fn apply(&self, options: &mut Options) {
        options.pairs = self.pairs;
        options.cutoff = self.cutoff;
    }
}
