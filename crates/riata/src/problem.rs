//! One optimisation problem: the data under one weighting of the rows, with its penalty.

use std::borrow::Cow;

use crate::design::{Design, Panel, Profile};
use crate::error::{Error, Result};
use crate::loss::{Outcome, Output, Totals};
use crate::moments::Moments;
use crate::numeric::buffer::Grid;
use crate::options::{Family, Options};
use crate::penalty::Term;
use crate::probe::Passes;
use crate::solve::Point;
use crate::solve::streamed::Streamed;
use crate::watch::Watch;

/// The rows themselves. A fold or a subsample is the same rows with other weights.
pub(crate) struct Rows<'a> {
    pub design: &'a Design<'a>,
    pub outcome: &'a Outcome<'a>,
    /// They sum to 1.
    pub weights: Cow<'a, [f64]>,
}

impl<'a> Rows<'a> {
    pub fn panel(&self, columns: &[usize], profile: &Profile) -> Panel<'a> {
        Panel::new(self.design, columns, profile, &self.weights, None)
    }
}

/// What the solver reads.
pub(crate) enum Source<'a> {
    /// For squared error, the columns' covariances say everything.
    Covariance(Grid, Option<Rows<'a>>),
    Rows(Rows<'a>),
    /// Another loss, on rows that can only be passed over. The covariances serve all but the solver.
    Stream(Grid, Stream<'a>),
}

pub(crate) struct Stream<'a> {
    pub passes: &'a dyn Passes,
    /// The fold that is left out, and the weight of the other rows.
    pub fold: Option<usize>,
    pub weight: f64,
}

pub(crate) struct Problem<'a> {
    pub options: &'a Options,
    pub watch: &'a Watch,
    pub source: Source<'a>,
    /// Its gradient is that of the model with no terms.
    pub profile: Profile,
    /// Each column's standard deviation.
    pub scales: Vec<f64>,
    /// Each column's penalty at a lambda of 1.
    pub terms: Vec<Term>,
    pub l1_ratio: f64,
    pub null: Null,
    /// Whether no other problem is solved beside it.
    pub alone: bool,
}

/// The model with no terms.
#[derive(Clone, Copy)]
pub(crate) struct Null {
    pub level: f64,
    pub loss: f64,
    pub curvature: f64,
}

impl<'a> Problem<'a> {
    pub fn from_rows(rows: Rows<'a>, options: &'a Options, watch: &'a Watch) -> Result<Self> {
        let level = if options.fit_intercept { rows.outcome.best_constant(&rows.weights)? } else { 0.0 };
        let mut residual = vec![level; rows.weights.len()];
        let totals = rows.outcome.apply(Output::Residual, 0..residual.len(), &rows.weights, &mut residual);
        let null = Null { level, loss: totals.loss, curvature: totals.curvature };
        check_outcome(null.loss)?;
        let profile = Profile::new(rows.design.matrix, &rows.weights, &residual, options.fit_intercept, watch)?;
        Ok(Self::new(Source::Rows(rows), profile, null, options, watch))
    }

    /// The outcome is the last column of `moments`.
    pub fn from_moments(
        moments: Moments,
        rows: Option<Rows<'a>>,
        options: &'a Options,
        watch: &'a Watch,
    ) -> Result<Self> {
        watch.check()?;
        let columns = moments.width() - 1;
        let (mut centre, mut covariance) = moments.into_covariance(options.fit_intercept);
        let null = Null { level: centre[columns], loss: 0.5 * covariance.column(columns)[columns], curvature: 1.0 };
        check_outcome(null.loss)?;
        let gradient = covariance.column(columns)[..columns].to_vec();
        let variance = (0..columns).map(|column| covariance.column(column)[column]).collect();
        centre.truncate(columns);
        covariance.resize_square(columns);
        let profile = Profile { centred: options.fit_intercept, centre, variance, gradient };
        profile.check(|column| rows.as_ref().map_or(Ok(()), |rows| rows.design.matrix.check_column(column)))?;
        Ok(Self::new(Source::Covariance(covariance, rows), profile, null, options, watch))
    }

    fn new(source: Source<'a>, profile: Profile, null: Null, options: &'a Options, watch: &'a Watch) -> Self {
        let scales = profile.variance.iter().map(|variance| variance.sqrt()).collect();
        let mut problem =
            Self { options, watch, source, profile, scales, terms: Vec::new(), l1_ratio: f64::NAN, null, alone: false };
        problem.set_l1_ratio(options.l1_ratio);
        problem
    }

    pub fn set_l1_ratio(&mut self, l1_ratio: f64) {
        if std::mem::replace(&mut self.l1_ratio, l1_ratio) == l1_ratio {
            return;
        }
        let options = self.options;
        let ridge = (1.0 - l1_ratio) / if options.standardize && self.unit() > 0.0 { self.unit() } else { 1.0 };
        let term = |(column, &deviation): (usize, &f64)| {
            let (factor, lower, upper) = options.for_column(column);
            let scale = if options.standardize { deviation } else { 1.0 };
            let term = Term { l1: l1_ratio * factor * scale, l2: ridge * factor * scale * scale, lower, upper };
            if deviation == 0.0 { term.pinned() } else { term }
        };
        self.terms = self.scales.iter().enumerate().map(term).collect();
    }

    /// The size of a typical change in the linear predictor.
    pub fn unit(&self) -> f64 {
        if self.is_quadratic() { (2.0 * self.null.loss).sqrt() } else { 1.0 }
    }

    pub fn is_quadratic(&self) -> bool {
        self.options.family == Family::Gaussian
    }

    /// What these terms add to the linear predictor of a row at the columns' centres.
    pub fn at_centre(&self, terms: &[(usize, f64)]) -> f64 {
        terms.iter().map(|&(column, beta)| beta * self.profile.centre[column]).sum()
    }

    /// Each row's weighted residual or curvature at a solution.
    pub fn by_row(&self, rows: &Rows, point: &Point, output: Output) -> (Vec<f64>, Totals<f64>) {
        let (columns, beta): (Vec<usize>, Vec<f64>) = point.terms.iter().copied().unzip();
        let mut values = rows.panel(&columns, &self.profile).predict(0..rows.weights.len(), &beta, point.level);
        let totals = rows.outcome.apply(output, 0..values.len(), &rows.weights, &mut values);
        (values, totals)
    }

    /// The covariances of some columns, under other `shares` of the rows if there are rows.
    pub fn covariance(&self, columns: &[usize], shares: Option<&[f64]>) -> Grid {
        let size = columns.len();
        match &self.source {
            Source::Covariance(all, _) | Source::Stream(all, _) => {
                let mut part = Grid::zeroed(size, size);
                for (at, &column) in columns.iter().enumerate() {
                    part.column_mut(at)
                        .iter_mut()
                        .zip(columns)
                        .for_each(|(entry, &row)| *entry = all.column(column)[row]);
                }
                part
            }
            Source::Rows(rows) => {
                let slots: Vec<usize> = (0..size).collect();
                let mut part = rows
                    .panel(columns, &self.profile)
                    .covariance(shares.unwrap_or(&rows.weights), &slots, 0)
                    .covariance;
                part.mirror(0..size, |column| 0..column);
                part
            }
        }
    }

    pub fn rows(&self) -> Option<&Rows<'a>> {
        match &self.source {
            Source::Covariance(_, rows) => rows.as_ref(),
            Source::Rows(rows) => Some(rows),
            Source::Stream(..) => None,
        }
    }

    /// Makes a problem that was built from moments take its loss from a stream. Its null model has yet to be found.
    pub fn over(self, stream: Stream<'a>) -> Self {
        match self.source {
            Source::Covariance(covariance, _) => Self { source: Source::Stream(covariance, stream), ..self },
            _ => self,
        }
    }

    pub fn streamed(&self) -> Option<Streamed<'_>> {
        if let Source::Stream(_, stream) = &self.source { Some(Streamed { problem: self, stream }) } else { None }
    }
}

fn check_outcome(null_loss: f64) -> Result<()> {
    if null_loss == 0.0 || (1e-200..1e200).contains(&null_loss) {
        return Ok(());
    }
    Err(Error::input("y", "or the offset is too large or too small to compute with: rescale it"))
}
