//! The entry points.

use std::ops::ControlFlow;
use std::sync::Mutex;

use crate::data::Data;
use crate::error::{Error, Result};
use crate::explain::{Explanation, explain};
use crate::grid::{Lambdas, follow};
use crate::model::{Model, Path};
use crate::moments::Summary;
use crate::options::{Family, Options, Select, Solver};
use crate::probe::{self, Passes, Probe};
use crate::problem::Problem;
use crate::solve::streamed::find_nulls;
use crate::solve::textbook::{self, Pass};
use crate::solve::{Anchor, empty_model};
use crate::study::{Plan, Study};
use crate::tune::{Criterion, CrossValidation, Stability, criterion, cross_validate, needs_folds, stability};
use crate::watch::{Callback, Progress, supervise};

/// Fits one model: at [`lambda`](Options::lambda) if that is set, and otherwise at the one that
/// [`select`](Options::select) chooses.
pub fn fit(data: &Data, options: &Options) -> Result<Fit> {
    Run::new(data, options).fit()
}

/// Fits a model at each of a series of lambdas.
pub fn path(data: &Data, options: &Options) -> Result<Path> {
    Run::new(data, options).path()
}

/// Fits a path, and measures how well each of its lambdas predicts rows that were held out.
pub fn cv(data: &Data, options: &Options) -> Result<CrossValidation> {
    Run::new(data, options).cv()
}

/// A model, and how its lambda was chosen.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// The chosen model.
    pub model: Model,
    /// What it was chosen from.
    pub choice: Choice,
}

/// The ways to choose lambda.
#[derive(Clone, Debug, PartialEq)]
pub enum Choice {
    /// It was given, and the path has that one model.
    Given(Path),
    /// By `min` or `1se`.
    CrossValidation(CrossValidation),
    /// By `aic` or `bic`.
    Criterion(Criterion),
}

impl Fit {
    /// The path that the model is on.
    pub fn path(&self) -> &Path {
        match &self.choice {
            Choice::Given(path) => path,
            Choice::CrossValidation(cv) => &cv.path,
            Choice::Criterion(criterion) => &criterion.path,
        }
    }

    /// The cross-validation, if that chose the model.
    pub fn cv(&self) -> Option<&CrossValidation> {
        if let Choice::CrossValidation(cv) = &self.choice { Some(cv) } else { None }
    }

    /// Whether the model, and every fit that its choice rests on, has converged.
    pub fn converged(&self) -> bool {
        self.path().converged() && self.cv().is_none_or(|cv| cv.converged)
    }
}

#[derive(Clone, Copy)]
enum Input<'a> {
    Data(Data<'a>),
    Summary(&'a Summary),
}

/// A call with more to say than [`fit`], [`path`] and [`cv`] allow: progress, a warm start, or another question.
///
/// ```
/// use riata::{Data, Matrix, Options, Run};
///
/// let x = Matrix::column_major(4, 2, &[1.0, -1.0, 1.0, -1.0, 1.0, 1.0, -1.0, -1.0])?;
/// let data = Data::new(&x, &[2.5, -3.5, 1.5, -0.5]);
/// let path = riata::path(&data, &Options::default())?;
///
/// // The model between two lambdas of a path is solved from the nearer, never interpolated.
/// let options = Options { lambda: Some(0.5), ..Default::default() };
/// let fit = Run::new(&data, &options).start_from(path.nearest(0.5)).fit()?;
/// let why = Run::new(&data, &options).explain(&[fit.model], &[0])?[0][0];
/// assert!((why.least_squares - why.threshold - 1.5).abs() < 1e-12);
/// # Ok::<(), riata::Error>(())
/// ```
pub struct Run<'a> {
    input: Input<'a>,
    options: &'a Options,
    start: Option<&'a Model>,
    callback: Option<Box<Callback<'a>>>,
    passes: Option<Box<probe::Pass<'a>>>,
}

impl<'a> Run<'a> {
    /// A call on rows in memory.
    pub fn new(data: &Data<'a>, options: &'a Options) -> Self {
        Self { input: Input::Data(*data), options, start: None, callback: None, passes: None }
    }

    /// A call on the moments of rows, which is all that squared error needs. The folds are the summary's own.
    pub fn on_summary(summary: &'a Summary, options: &'a Options) -> Self {
        Self { input: Input::Summary(summary), options, start: None, callback: None, passes: None }
    }

    /// Lets a call on a summary fit the binomial and Poisson families, with a pass over the rows for each round of
    /// Newton's method. `pass` runs on this thread. It adds up [`Probe::tally`] over the batches that the summary was
    /// made of, in which a binomial outcome is 0 or 1, or gives `None` to cancel.
    pub fn with_passes(self, pass: impl FnMut(&Probe) -> Option<Vec<f64>> + Send + 'a) -> Self {
        Self { passes: Some(Box::new(pass)), ..self }
    }

    /// Starts a fit at a given lambda, or a path, from a model that is thought to be near. The answer is the same.
    pub fn start_from(self, start: Option<&'a Model>) -> Self {
        Self { start, ..self }
    }

    /// Calls back on this thread about twenty times a second. `Break` ends the call with [`Error::Cancelled`].
    pub fn on_progress(self, callback: impl FnMut(Progress) -> ControlFlow<()> + 'a) -> Self {
        Self { callback: Some(Box::new(callback)), ..self }
    }

    /// See [`fit`].
    pub fn fit(self) -> Result<Fit> {
        let (options, (rows, columns)) = (self.options, self.shape());
        let (index, choice) = match options.select {
            _ if options.lambda.is_some() => (0, Choice::Given(self.path()?)),
            Select::Min => self.cv().map(|cv| (cv.index_min, Choice::CrossValidation(cv)))?,
            Select::OneSe => self.cv().map(|cv| (cv.index_1se, Choice::CrossValidation(cv)))?,
            Select::Aic | Select::Bic => {
                self.one_mix()?;
                let plan = self.plan(needs_folds(options, rows, columns));
                self.execute(plan, criterion).map(|criterion| (criterion.index, Choice::Criterion(criterion)))?
            }
        };
        let model = match &choice {
            Choice::Given(path)
            | Choice::CrossValidation(CrossValidation { path, .. })
            | Choice::Criterion(Criterion { path, .. }) => path.models[index].clone(),
        };
        Ok(Fit { model, choice })
    }

    /// See [`path`].
    pub fn path(self) -> Result<Path> {
        self.one_mix()?;
        let (plan, start) = (self.plan(false), self.start);
        self.execute(plan, |study, whole| {
            let empty = empty_model(whole)?;
            let lambdas = Lambdas::new(study, whole, &empty);
            study.watch.plan(lambdas.inner.len());
            let warm = start.map(|model| Anchor::at(whole, &study.point(whole, model)?)).transpose()?;
            let start = warm.filter(|warm| warm.point.loss < empty.point.loss).unwrap_or(empty);
            let points = follow(whole, &lambdas.inner, &start, study.options.max_terms)?.0;
            if study.options.given_lambdas().is_some_and(|given| points.len() < given.len()) {
                return Err(Error::Separation);
            }
            Ok(lambdas.path(study, whole, points))
        })
    }

    /// See [`cv`].
    pub fn cv(self) -> Result<CrossValidation> {
        let plan = self.plan(true);
        self.execute(plan, |study, whole| cross_validate(study, whole, study.options.metric))
    }

    /// Counts how often each term is selected on half of the rows.
    pub fn stability(self) -> Result<Stability> {
        self.one_mix()?;
        let plan = Plan { lambdas: 16, fits: self.options.pairs.saturating_mul(2), folded: false };
        self.execute(plan, |study, whole| stability(study, whole))
    }

    /// Explains these columns' coefficients in each of some models, which were fitted with the same data and options.
    pub fn explain(self, models: &[Model], columns: &[usize]) -> Result<Vec<Vec<Explanation>>> {
        self.one_mix()?;
        let plan = Plan { lambdas: models.len().min(24), fits: 1, folded: false };
        self.execute(plan, |study, whole| explain(study, whole, models, columns))
    }

    /// Replays the textbook [`solver`](Options::solver) at [`lambda`](Options::lambda): its state at the start and
    /// after each of at most `passes` passes.
    pub fn trace(self, passes: usize) -> Result<Vec<Pass>> {
        let lambda = self.options.lambda.ok_or_else(|| Error::option("lambda", "must be set to trace a solver"))?;
        if self.options.solver == Solver::Auto {
            return Err(Error::option("solver", "must be one of the textbook's to be traced"));
        }
        let plan = self.plan(false);
        self.execute(plan, |study, whole| textbook::trace(whole, lambda / study.lambda_factor(), passes))
    }

    fn one_mix(&self) -> Result<()> {
        match self.options.l1_ratios {
            Some(_) => {
                Err(Error::option("l1_ratio", "can have several values only where cross-validation chooses one"))
            }
            None => Ok(()),
        }
    }

    /// The rows that have weight, and the columns.
    fn shape(&self) -> (usize, usize) {
        match self.input {
            Input::Data(Data { x, weights: None, .. }) => (x.rows(), x.columns()),
            Input::Data(Data { x, weights: Some(weights), .. }) => {
                (weights.iter().filter(|&&w| w > 0.0).count(), x.columns())
            }
            Input::Summary(summary) => (summary.weighted_rows, summary.columns()),
        }
    }

    fn plan(&self, folded: bool) -> Plan {
        let lambdas = self.options.given_lambdas().map_or(self.options.n_lambdas, <[f64]>::len);
        Plan { lambdas, fits: if folded { self.options.folds.saturating_add(1) } else { 1 }, folded }
    }

    fn execute<T: Send>(
        mut self,
        plan: Plan,
        work: impl FnOnce(&Study, &mut Problem) -> Result<T> + Send,
    ) -> Result<T> {
        let (input, options) = (self.input, self.options);
        options.validate()?;
        let entries = match input {
            Input::Data(data) => data.x.entries() + 8 * (data.x.rows() + data.x.columns()),
            Input::Summary(summary) => summary.columns().pow(2),
        };
        // Nothing bounds the time that a textbook method takes, so it always runs where it can be cancelled.
        let each = entries as f64 * (4.0 + plan.lambdas as f64 / 8.0) + 3000.0 * plan.lambdas as f64;
        let cycles = if options.solver == Solver::Auto { plan.fits as f64 * each } else { f64::INFINITY };
        let passes = self.passes.take().filter(|_| options.family != Family::Gaussian).map(Mutex::new);
        let passes = passes.as_ref().map(|passes| passes as &dyn Passes);
        supervise(options.threads, if passes.is_some() { 0.0 } else { cycles }, self.callback.as_deref_mut(), |watch| {
            let study = match input {
                Input::Data(data) => Study::of_data(data, options, plan, watch)?,
                Input::Summary(summary) => Study::of_summary(summary, passes, options, plan, watch)?,
            };
            let mut whole = Problem { alone: plan.fits == 1, ..study.whole()? };
            find_nulls(std::slice::from_mut(&mut whole))?;
            work(&study, &mut whole)
        })
    }
}
