//! The validated input of one call, from which the problems of all its folds and subsamples are made.

use std::borrow::Cow;

use crate::data::{Data, check_extent};
use crate::design::{Design, Matrix, Order};
use crate::error::{Error, Result};
use crate::loss::Outcome;
use crate::model::Model;
use crate::moments::{Moments, Summary, Survey};
use crate::options::{Family, Options, Solver};
use crate::probe::Passes;
use crate::problem::{Problem, Rows, Stream};
use crate::solve::Point;
use crate::tune::Folds;
use crate::watch::Watch;

/// Covariances may take this much memory, or half of the matrix's if that is more.
const COVARIANCE_BYTES: usize = 64 << 20;
const CACHE_BYTES: usize = 8 << 20;
/// Least squares goes through the covariances up to this many columns, whatever it costs: only that way is exact.
const LEAST_SQUARES_COLUMNS: usize = 8000;

/// The work that a call expects, which decides what is worth preparing.
#[derive(Clone, Copy)]
pub(crate) struct Plan {
    pub lambdas: usize,
    pub fits: usize,
    pub folded: bool,
}

pub(crate) struct Observations<'a> {
    pub data: Data<'a>,
    design: Design<'a>,
    pub outcome: Outcome<'a>,
    /// The weights, scaled to sum to 1.
    pub shares: Vec<f64>,
    pub folds: Option<Folds>,
    by_covariance: bool,
}

pub(crate) struct Study<'a> {
    pub options: &'a Options,
    pub watch: &'a Watch,
    pub columns: usize,
    /// The number of rows that have weight.
    pub rows: usize,
    pub total_weight: f64,
    pub observations: Option<Observations<'a>>,
    /// For each fold, if they are at hand.
    pub moments: Vec<Cow<'a, Moments>>,
    /// What a summary calls each of those folds: it may have empty ones too.
    fold_ids: Vec<usize>,
    /// The way back to the rows, for a loss that their moments do not settle.
    pub passes: Option<&'a dyn Passes>,
    has_offset: bool,
}

impl<'a> Study<'a> {
    pub fn of_data(data: Data<'a>, options: &'a Options, plan: Plan, watch: &'a Watch) -> Result<Self> {
        data.validate()?;
        let (shares, total_weight) = data.shares()?;
        let (columns, rows) = (data.x.columns(), shares.iter().filter(|&&share| share > 0.0).count());
        options.validate_columns(columns)?;
        let outcome = Outcome::new(options.family, data.y, data.offset, &shares, options.fit_intercept)?;
        let folds = plan.folded.then(|| Folds::new(&data, &outcome, &shares, options)).transpose()?;

        let fold_count = folds.as_ref().map_or(1, |folds| folds.count);
        let (by_covariance, shared) = choose_route(data.x, rows, fold_count, options, plan);
        if by_covariance && rows < shares.len() {
            data.x.check_finite()?;
        }
        // Only where most columns stay outside the working set is there anything to scan.
        let scanned = !by_covariance && options.solver == Solver::Auto && options.l1_ratio > 0.0 && columns > 256;
        let design = Design::new(data.x, if scanned { plan.lambdas * plan.fits } else { 0 }, watch);
        let observations = Observations { data, design, outcome, shares, folds, by_covariance };
        let moments = match &observations.folds {
            Some(folds) if by_covariance && shared => {
                observations.survey(&observations.shares, folds.count, &|row| folds.of_row[row] as usize)
            }
            _ => Vec::new(),
        };
        let (moments, has_offset) = (moments.into_iter().map(Cow::Owned).collect(), data.offset.is_some());
        Ok(Self {
            options,
            watch,
            columns,
            rows,
            total_weight,
            observations: Some(observations),
            moments,
            fold_ids: Vec::new(),
            passes: None,
            has_offset,
        })
    }

    pub fn of_summary(
        summary: &'a Summary,
        passes: Option<&'a dyn Passes>,
        options: &'a Options,
        plan: Plan,
        watch: &'a Watch,
    ) -> Result<Self> {
        let moments: Vec<_> = summary.folds.iter().filter(|fold| fold.weight() > 0.0).map(Cow::Borrowed).collect();
        let (columns, total_weight) = (summary.columns(), moments.iter().map(|fold| fold.weight()).sum());
        check_extent(summary.rows, columns, total_weight)?;
        options.validate_columns(columns)?;
        let passes = passes.filter(|_| options.family != Family::Gaussian);
        if options.family != Family::Gaussian && passes.is_none() {
            return Err(needs_rows("family"));
        }
        if let Some(option) = options.beyond_moments() {
            return Err(needs_rows(option));
        }
        let fold_ids = (0..summary.folds.len()).filter(|&fold| summary.folds[fold].weight() > 0.0).collect();
        if plan.folded && moments.len() < 2 {
            return Err(Error::input("folds", "must put rows with weight in at least two folds"));
        }
        let (rows, has_offset) = (summary.weighted_rows, summary.has_offset);
        Ok(Self {
            options,
            watch,
            columns,
            rows,
            total_weight,
            observations: None,
            moments,
            fold_ids,
            passes,
            has_offset,
        })
    }

    /// The rows, for the sake of this option.
    pub fn observations(&self, option: &'static str) -> Result<&Observations<'a>> {
        self.observations.as_ref().ok_or_else(|| needs_rows(option))
    }

    pub fn fold_count(&self) -> usize {
        self.observations.as_ref().and_then(|all| all.folds.as_ref()).map_or(self.moments.len(), |folds| folds.count)
    }

    /// The problem on all rows.
    pub fn whole(&self) -> Result<Problem<'_>> {
        match &self.observations {
            Some(all) if self.moments.is_empty() => self.weighted(all, all.shares.as_slice().into()),
            all => self.pooled(None, all.as_ref().map(|all| all.rows(all.shares.as_slice().into()))),
        }
    }

    /// The problem on the rows outside a fold.
    pub fn without(&self, fold: usize) -> Result<Problem<'_>> {
        match &self.observations {
            Some(all) if self.moments.is_empty() => {
                self.weighted(all, all.shares_where(|row| all.fold_of(row) != fold).0.into())
            }
            _ => self.pooled(Some(fold), None),
        }
    }

    pub fn weighted<'s>(&'s self, all: &'s Observations<'a>, shares: Cow<'s, [f64]>) -> Result<Problem<'s>> {
        if !all.by_covariance {
            return Problem::from_rows(all.rows(shares), self.options, self.watch);
        }
        let moments = all.survey(&shares, 1, &|_| 0).swap_remove(0);
        Problem::from_moments(moments, Some(all.rows(shares)), self.options, self.watch)
    }

    fn pooled<'s>(&'s self, without: Option<usize>, rows: Option<Rows<'s>>) -> Result<Problem<'s>> {
        let parts = self.moments.iter().enumerate().filter(|(fold, _)| Some(*fold) != without).map(|(_, part)| &**part);
        let moments = Moments::pooled(self.columns + 1, parts);
        let weight = moments.weight();
        let problem = Problem::from_moments(moments, rows, self.options, self.watch)?;
        Ok(match self.passes {
            Some(passes) => problem.over(Stream { passes, fold: without.map(|fold| self.fold_ids[fold]), weight }),
            None => problem,
        })
    }

    /// A lambda in the caller's convention over the same lambda inside.
    pub fn lambda_factor(&self) -> f64 {
        self.options.convention.factor(self.total_weight)
    }

    fn origin(&self) -> f64 {
        self.observations.as_ref().map_or(0.0, |all| all.outcome.origin)
    }

    /// A solution in the caller's terms, in which its lambda is `lambda`.
    pub fn model(&self, problem: &Problem, point: Point, lambda: f64) -> Model {
        Model {
            family: self.options.family,
            lambda,
            intercept: self.origin() + (point.level - problem.at_centre(&point.terms)),
            columns: self.columns,
            gap: point.gap,
            converged: point.gap <= self.options.tol,
            deviance: 2.0 * point.loss,
            deviance_explained: if problem.null.loss > 0.0 { 1.0 - point.loss / problem.null.loss } else { 0.0 },
            classes: self
                .observations
                .as_ref()
                .map_or((self.options.family == Family::Binomial).then_some([0.0, 1.0]), |all| all.outcome.classes),
            needs_offset: self.has_offset,
            terms: point.terms,
        }
    }

    /// The reverse of [`model`](Self::model), for a model that need not have come from this data.
    pub fn point(&self, problem: &Problem, model: &Model) -> Result<Point> {
        model.check(self.columns)?;
        let level = match self.options.fit_intercept && !problem.is_quadratic() {
            true => model.intercept + problem.at_centre(&model.terms),
            false => problem.null.level,
        };
        let lambda = model.lambda / self.lambda_factor();
        Ok(Point { lambda, terms: model.terms.clone(), level, loss: 0.5 * model.deviance, gap: model.gap })
    }
}

/// Whether to solve from the covariances of all columns, and whether every fold's can be kept from one pass.
fn choose_route(x: &Matrix, rows: usize, folds: usize, options: &Options, plan: Plan) -> (bool, bool) {
    let columns = x.columns();
    let room = COVARIANCE_BYTES.max(x.bytes() / 2) / size_of::<f64>() / columns.saturating_mul(columns);
    let (shared, fits) = if (2..=room).contains(&folds) { (true, folds + 1) } else { (false, 1) };
    // On sparse rows conjugate gradients can do without a factor, so that counts against the covariances.
    let factors = if x.is_sparse() { fits as f64 * (columns as f64).powi(3) / 16.0 } else { 0.0 };
    let by_covariance = Survey::cycles(x, if shared { folds } else { 1 }).0 + factors;
    // The rows cost about three cycles for each stored value and lambda. Before that come a few passes, which cost
    // more where the matrix is beyond the cache or its columns have to be gathered.
    let passes = if x.bytes() < CACHE_BYTES { 2 } else { 7 } * if x.order() == Order::RowMajor { 4 } else { 1 };
    let by_rows = (x.entries() + 4 * x.rows()) as f64 * ((passes + 3 * plan.lambdas) * fits) as f64;

    let exact =
        options.given_lambdas().is_some_and(|lambdas| lambdas.contains(&0.0)) && columns <= LEAST_SQUARES_COLUMNS;
    let possible =
        options.family == Family::Gaussian && options.solver == Solver::Auto && columns <= (2 * rows).max(32);
    (possible && (exact || (room >= 1 && by_covariance <= by_rows.max(1e5))), shared)
}

fn needs_rows(option: &'static str) -> Error {
    Error::option(option, "as it is set needs the rows themselves, and only their moments are at hand")
}

impl<'a> Observations<'a> {
    pub fn rows<'s>(&'s self, weights: Cow<'s, [f64]>) -> Rows<'s> {
        Rows { design: &self.design, outcome: &self.outcome, weights }
    }

    pub fn fold_of(&self, row: usize) -> usize {
        self.folds.as_ref().map_or(0, |folds| folds.of_row[row] as usize)
    }

    /// Weights that sum to 1 over the chosen rows, and those rows' share of all the weight.
    pub fn shares_where(&self, chosen: impl Fn(usize) -> bool) -> (Vec<f64>, f64) {
        let share = |(row, &share): (usize, &f64)| if chosen(row) { share } else { 0.0 };
        let mut shares: Vec<f64> = self.shares.iter().enumerate().map(share).collect();
        let total: f64 = shares.iter().sum();
        shares.iter_mut().for_each(|share| *share /= total);
        (shares, total)
    }

    fn survey(&self, weights: &[f64], folds: usize, fold_of: &(impl Fn(usize) -> usize + Sync)) -> Vec<Moments> {
        let (matrix, watch) = (self.data.x, self.design.watch);
        let columns: Vec<usize> = (0..matrix.columns()).collect();
        Survey { matrix, columns: &columns, target: Some(&self.outcome.y), first: 0, weights, watch }
            .by_fold(folds, fold_of)
    }
}
