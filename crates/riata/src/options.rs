//! Every option, with its default and its valid range. The command line and Python map onto these.

use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use crate::error::{Error, Result};

const MAX_LAMBDAS: usize = 100_000;
const MAX_PAIRS: usize = 10_000;
const MAX_THREADS: usize = 1024;

macro_rules! choice {
    ($(#[$about:meta])* $name:ident { $($variants:tt)* }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames, Serialize, Deserialize)]
        #[strum(serialize_all = "kebab-case")]
        #[serde(rename_all = "kebab-case")]
        pub enum $name { $($variants)* }
    };
}

choice! {
    /// What kind of outcome is modelled.
    Family {
        /// Any number, by squared error.
        #[default]
        Gaussian,
        /// Any two values, by logistic regression. The larger is the event.
        Binomial,
        /// Counts or rates, with a log link.
        Poisson,
    }
}

choice! {
    /// How lambdas are meant, on the way in and on the way out.
    Convention {
        /// The loss is `RSS / 2n`, as in scikit-learn and glmnet.
        #[default]
        HalfMse,
        /// The loss is `RSS / 2`, as in most theory texts.
        HalfSse,
        /// The loss is `RSS / n`.
        Mse,
    }
}

choice! {
    /// The method that finds the coefficients. All but the default are the textbook's, for squared error only.
    Solver {
        /// The fast solver.
        #[default]
        Auto,
        /// Soft thresholding of each least-squares coefficient, for orthogonal columns.
        ClosedForm,
        /// Cyclic coordinate descent.
        Coordinate,
        /// Subgradient descent: slow, and without exact zeros.
        Subgradient,
    }
}

choice! {
    /// How [`fit`](crate::fit) chooses lambda.
    Select {
        /// The largest lambda whose held-out loss is within one standard error of the best.
        #[default]
        #[strum(serialize = "1se")]
        #[serde(rename = "1se")]
        OneSe,
        /// The least held-out loss.
        Min,
        /// Akaike's information criterion.
        Aic,
        /// The Bayesian information criterion.
        Bic,
    }
}

choice! {
    /// The held-out loss that cross-validation compares.
    Metric {
        /// Mean deviance: for squared error, the mean squared error.
        #[default]
        Deviance,
        /// Mean absolute error.
        Mae,
        /// One minus the area under the ROC curve; binomial only.
        Auc,
        /// The share of rows put in the wrong class; binomial only.
        Error,
    }
}

impl Convention {
    /// A lambda in this convention over the same lambda in `half-mse`.
    pub(crate) fn factor(self, total_weight: f64) -> f64 {
        match self {
            Self::HalfMse => 1.0,
            Self::HalfSse => total_weight,
            Self::Mse => 2.0,
        }
    }
}

/// What to fit and how. Set the fields that you need and take the rest from [`Default`]:
///
/// ```
/// let elastic_net = riata::Options { l1_ratio: 0.5, folds: 5, ..Default::default() };
/// assert!(elastic_net.standardize);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Options {
    /// The kind of outcome.
    pub family: Family,
    /// The mix of penalties: 1, the default, is the lasso and 0 is ridge.
    pub l1_ratio: f64,
    /// Several mixes in place of `l1_ratio`, of which cross-validation chooses one on the same folds.
    pub l1_ratios: Option<Vec<f64>>,
    /// Penalise columns as if they had unit variance. Coefficients stay in the caller's units. On by default.
    pub standardize: bool,
    /// Fit an unpenalised intercept. On by default.
    pub fit_intercept: bool,
    /// A multiplier of the penalty for each column, or one for all; 0 leaves a column unpenalised.
    pub penalty_factors: Vec<f64>,
    /// A lower bound for each coefficient, or one for all.
    pub lower: Vec<f64>,
    /// An upper bound for each coefficient, or one for all.
    pub upper: Vec<f64>,
    /// How lambdas are meant.
    pub convention: Convention,
    /// Makes [`fit`](crate::fit) solve this lambda, and choose none.
    pub lambda: Option<f64>,
    /// The lambdas of a path, in any order, in place of the automatic grid.
    pub lambdas: Option<Vec<f64>>,
    /// The size of the automatic grid: 100.
    pub n_lambdas: usize,
    /// The automatic grid's last lambda over its first. The default is 1e-4, or 1e-2 with more columns than rows, and
    /// lets cross-validation go further where the last lambda is the best.
    pub min_ratio: Option<f64>,
    /// End the automatic grid before the first model with more terms than this. In stability selection, the terms
    /// per half-sample; by default as many as keep the expected false selections to one.
    pub max_terms: Option<usize>,
    /// The number of cross-validation folds: 10.
    pub folds: usize,
    /// Seeds the assignment of rows to folds.
    pub seed: u64,
    /// What cross-validation compares.
    pub metric: Metric,
    /// How [`fit`](crate::fit) chooses lambda.
    pub select: Select,
    /// Keep each fold's models, for [`CrossValidation::held_out`](crate::CrossValidation::held_out).
    pub held_out: bool,
    /// Refit each model's terms without shrinkage. Where they separate the classes, the path ends.
    pub relax: bool,
    /// The pairs of half-samples in stability selection: 50.
    pub pairs: usize,
    /// The share of half-samples that must select a term for it to be stable: 0.75.
    pub cutoff: f64,
    /// The method.
    pub solver: Solver,
    /// The largest relative duality gap that counts as converged: 1e-6.
    pub tol: f64,
    /// The number of threads; by default one per core. Results do not depend on it.
    pub threads: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            family: Family::default(),
            l1_ratio: 1.0,
            l1_ratios: None,
            standardize: true,
            fit_intercept: true,
            penalty_factors: vec![1.0],
            lower: vec![f64::NEG_INFINITY],
            upper: vec![f64::INFINITY],
            convention: Convention::default(),
            lambda: None,
            lambdas: None,
            n_lambdas: 100,
            min_ratio: None,
            max_terms: None,
            folds: 10,
            seed: 0,
            metric: Metric::default(),
            select: Select::default(),
            held_out: false,
            relax: false,
            pairs: 50,
            cutoff: 0.75,
            solver: Solver::default(),
            tol: 1e-6,
            threads: None,
        }
    }
}

fn require(name: &'static str, holds: bool, rule: &str, value: impl std::fmt::Display) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::option(name, format!("must be {rule}, not {value}"))) }
}

impl Options {
    /// Checks all that can be checked without the data.
    pub fn validate(&self) -> Result<()> {
        for mix in self.l1_ratios.iter().flatten().chain([&self.l1_ratio]) {
            require("l1_ratio", (0.0..=1.0).contains(mix), "between 0 and 1", mix)?;
        }
        require(
            "l1_ratio",
            self.l1_ratios.as_ref().is_none_or(|mixes| !mixes.is_empty()),
            "at least one value",
            "none",
        )?;
        require("pairs", (1..=MAX_PAIRS).contains(&self.pairs), &format!("between 1 and {MAX_PAIRS}"), self.pairs)?;
        require("cutoff", self.cutoff > 0.5 && self.cutoff <= 1.0, "above 0.5 and at most 1", self.cutoff)?;
        require("tol", self.tol > 0.0 && self.tol.is_finite(), "a number above 0", self.tol)?;
        require("folds", self.folds >= 2, "at least 2", self.folds)?;
        let sizes = format!("between 1 and {MAX_LAMBDAS}");
        require("n_lambdas", (1..=MAX_LAMBDAS).contains(&self.n_lambdas), &sizes, self.n_lambdas)?;
        if let Some(ratio) = self.min_ratio {
            require("min_ratio", ratio > 0.0 && ratio < 1.0, "above 0 and below 1", ratio)?;
        }
        if let Some(threads) = self.threads {
            require("threads", (1..=MAX_THREADS).contains(&threads), &format!("between 1 and {MAX_THREADS}"), threads)?;
        }
        for (name, lambdas) in [("lambda", self.lambda.as_slice()), ("lambdas", self.lambdas.as_deref().unwrap_or(&[]))]
        {
            for &lambda in lambdas {
                require(name, lambda >= 0.0 && lambda.is_finite(), "finite and not negative", lambda)?;
            }
        }
        if let Some(lambdas) = &self.lambdas {
            require(
                "lambdas",
                (1..=MAX_LAMBDAS).contains(&lambdas.len()),
                &format!("{sizes} in number"),
                lambdas.len(),
            )?;
            if self.lambda.is_some() {
                return Err(Error::option("lambdas", "cannot be given together with a single lambda"));
            }
            if self.max_terms.is_some() {
                return Err(Error::option("max_terms", "ends the automatic grid only: given lambdas are all solved"));
            }
        }
        if self.family != Family::Binomial && matches!(self.metric, Metric::Auc | Metric::Error) {
            return Err(Error::option("metric", format!("{} needs the binomial family", self.metric)));
        }
        if self.family != Family::Gaussian && self.solver != Solver::Auto {
            let problem = format!("{} is for squared error only: use auto for the {} family", self.solver, self.family);
            return Err(Error::option("solver", problem));
        }
        Ok(())
    }

    /// The option, if any, that a [`Summary`](crate::Summary) and passes over the rows cannot serve as well as the
    /// rows in memory. Stability selection needs the rows too, and so do explanations, except for squared error.
    pub fn needs_rows(&self) -> Option<&'static str> {
        // From moments, least squares is only as accurate as the columns are far from dependent.
        let exact =
            self.family == Family::Gaussian && self.given_lambdas().is_some_and(|lambdas| lambdas.contains(&0.0));
        self.beyond_moments().or(exact.then_some("lambda"))
    }

    pub(crate) fn beyond_moments(&self) -> Option<&'static str> {
        let (quadratic, chosen) = (self.family == Family::Gaussian, self.lambda.is_none());
        let by_criterion = matches!(self.select, Select::Aic | Select::Bic);
        let needs = [
            ("solver", self.solver != Solver::Auto),
            ("metric", chosen && (self.metric == Metric::Auc || (quadratic && self.metric != Metric::Deviance))),
            ("relax", self.relax && !quadratic),
            ("select", chosen && by_criterion && !quadratic && self.l1_ratio < 1.0),
        ];
        needs.into_iter().find_map(|(option, needs)| needs.then_some(option))
    }

    pub(crate) fn given_lambdas(&self) -> Option<&[f64]> {
        self.lambda.as_ref().map(std::slice::from_ref).or(self.lambdas.as_deref())
    }

    /// Checks the options that have a value for each column.
    pub(crate) fn validate_columns(&self, columns: usize) -> Result<()> {
        let lists = [("penalty_factors", &self.penalty_factors), ("lower", &self.lower), ("upper", &self.upper)];
        for (name, values) in lists {
            if values.len() != 1 && values.len() != columns {
                let problem =
                    format!("has {} values for {columns} columns: give one each, or one for all", values.len());
                return Err(Error::option(name, problem));
            }
        }
        for column in 0..lists.iter().map(|(_, values)| values.len()).max().unwrap_or(0) {
            let (factor, lower, upper) = self.for_column(column);
            require("penalty_factors", factor >= 0.0 && factor.is_finite(), "finite and not negative", factor)?;
            require("lower", lower < f64::INFINITY, "a number or minus infinity", lower)?;
            require("upper", upper > f64::NEG_INFINITY, "a number or infinity", upper)?;
            if lower > upper {
                let problem = format!("has crossed bounds: its lower bound {lower} is above its upper bound {upper}");
                return Err(Error::Column { column, problem });
            }
        }
        Ok(())
    }

    /// A column's penalty factor, lower bound and upper bound.
    pub(crate) fn for_column(&self, column: usize) -> (f64, f64, f64) {
        let pick = |values: &[f64]| values[column.min(values.len() - 1)];
        (pick(&self.penalty_factors), pick(&self.lower), pick(&self.upper))
    }
}
