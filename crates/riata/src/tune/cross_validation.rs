//! Cross-validation of a path.

use super::fold::{Fold, advance, advance_streamed};
use super::score::score;
use crate::data::Data;
use crate::error::{Error, Result};
use crate::grid::Lambdas;
use crate::loss::Outcome;
use crate::model::{Model, Path};
use crate::options::Metric;
use crate::problem::Problem;
use crate::solve::{Anchor, Point, empty_model};
use crate::study::Study;

/// The automatic grid goes on at most this many times, and only while its last stretch gained this share of a standard error.
const EXTENSIONS: usize = 8;
const WORTHWHILE_GAIN: f64 = 1e-3;

/// A path, with how well each of its lambdas predicts rows that were held out.
#[derive(Clone, Debug, PartialEq)]
pub struct CrossValidation {
    /// The models on all rows. The losses below are in the same order.
    pub path: Path,
    /// What the losses measure.
    pub metric: Metric,
    /// The weighted mean held-out loss.
    pub mean_loss: Vec<f64>,
    /// The standard error of that mean over the folds.
    pub std_error: Vec<f64>,
    /// The losses of each fold.
    pub fold_losses: Vec<Vec<f64>>,
    /// The held-out loss of the intercept alone.
    pub null_loss: f64,
    /// The position of the least loss.
    pub index_min: usize,
    /// The position of the largest lambda whose loss is within one standard error of the least.
    pub index_1se: usize,
    /// Whether every fit of every fold has converged.
    pub converged: bool,
    /// Each `l1_ratio` that was tried, with its least loss. The rest describes the best of them.
    pub mixes: Vec<(f64, f64)>,
    /// The fold of each row, counted from 0. It is empty for a [`Summary`](crate::Summary).
    pub folds: Vec<u32>,
    /// With [`held_out`](crate::Options::held_out), the models that were fitted without each fold.
    pub fold_models: Vec<Vec<Model>>,
}

impl CrossValidation {
    /// The lambda with the least held-out loss.
    pub fn lambda_min(&self) -> f64 {
        self.path.models[self.index_min].lambda
    }

    /// The largest lambda whose held-out loss is within one standard error of the least.
    pub fn lambda_1se(&self) -> f64 {
        self.path.models[self.index_1se].lambda
    }

    /// Each row's linear predictor by the model at position `index` that was fitted without the row's fold.
    pub fn held_out(&self, data: &Data, index: usize) -> Result<Vec<f64>> {
        if self.fold_models.is_empty() || self.folds.len() != data.x.rows() || index >= self.mean_loss.len() {
            return Err(Error::option("held_out", "must have been set for a cross-validation of this data and lambda"));
        }
        let mut linear = vec![0.0; self.folds.len()];
        for (fold, models) in (0..).zip(&self.fold_models) {
            let all = models[index].linear_predictor(data.x, data.offset)?;
            (0..all.len()).filter(|&row| self.folds[row] == fold).for_each(|row| linear[row] = all[row]);
        }
        Ok(linear)
    }

    /// Any metric of the [`held_out`](Self::held_out) predictions, over all rows at once.
    pub fn held_out_loss(&self, data: &Data, index: usize, metric: Metric) -> Result<f64> {
        data.validate()?;
        let (mut linear, shares) = (self.held_out(data, index)?, data.shares()?.0);
        linear.iter_mut().zip(data.offset.unwrap_or_default()).for_each(|(linear, offset)| *linear -= offset);
        score(
            metric,
            &Outcome::new(self.path.models[index].family, data.y, data.offset, &shares, false)?,
            &shares,
            linear,
        )
    }
}

pub fn cross_validate(study: &Study, whole: &mut Problem, metric: Metric) -> Result<CrossValidation> {
    let mut with_mix = |l1_ratio: f64| {
        whole.set_l1_ratio(l1_ratio);
        one_mix(study, whole, metric)
    };
    let mixes = study.options.l1_ratios.as_deref().unwrap_or(std::slice::from_ref(&study.options.l1_ratio));
    let mut best = with_mix(mixes[0])?;
    for &l1_ratio in &mixes[1..] {
        let other = with_mix(l1_ratio)?;
        let (mixes, converged) = ([&best.mixes[..], &other.mixes].concat(), best.converged && other.converged);
        let better = other.mean_loss[other.index_min] < best.mean_loss[best.index_min];
        best = CrossValidation { mixes, converged, ..if better { other } else { best } };
    }
    whole.set_l1_ratio(best.path.l1_ratio);
    Ok(best)
}

fn one_mix(study: &Study, whole: &Problem, metric: Metric) -> Result<CrossValidation> {
    let options = study.options;
    let mut start = empty_model(whole)?;
    let mut lambdas = Lambdas::new(study, whole, &start);
    let mut folds: Vec<Fold> = (0..study.fold_count()).map(|_| Fold::default()).collect();
    let mut points: Vec<Point> = Vec::new();
    let mut extensions = if options.given_lambdas().is_none() && options.min_ratio.is_none() { EXTENSIONS } else { 0 };
    let (mean_loss, std_error) = loop {
        let fresh = &lambdas.inner[points.len()..];
        study.watch.plan(fresh.len() * (folds.len() + 1));
        let (reached, last) = match whole.streamed() {
            Some(streamed) => advance_streamed(study, streamed, &start.point, &mut folds, fresh, metric)?,
            None => advance(study, whole, &start, &mut folds, fresh, metric)?,
        };
        let earlier = points.len();
        let fits =
            |(at, point): &(usize, Point)| *at == 0 || point.terms.len() <= options.max_terms.unwrap_or(usize::MAX);
        points.extend((earlier..).zip(reached).take_while(fits).map(|(_, point)| point));
        points.truncate(folds.iter().map(|fold| fold.losses.len()).min().unwrap_or(0));

        let (mean_loss, std_error) = average(&folds, points.len());
        let (end, before) = (mean_loss[points.len() - 1], mean_loss[earlier.saturating_sub(1)]);
        let still_falling = least(&mean_loss) + 1 == lambdas.inner.len()
            && (earlier == 0 || before - end > WORTHWHILE_GAIN * std_error[points.len() - 1]);
        if extensions == 0 || !still_falling || end < 1e-12 * mean_loss[0] {
            break (mean_loss, std_error);
        }
        extensions -= 1;
        lambdas.extend(options.n_lambdas);
        start = Anchor::at(whole, &last)?;
    };

    let (count, min) = (points.len(), least(&mean_loss));
    let one_se = mean_loss.iter().position(|&loss| loss <= mean_loss[min] + std_error[min]).unwrap_or(min);
    let origins = lambdas.arrange((0..count).collect());
    let place = |at: usize| origins.iter().position(|&origin| origin == at).unwrap_or(0);
    let total: f64 = folds.iter().map(|fold| fold.weight).sum();
    let keep = |fold: &mut Fold| lambdas.arrange(fold.models.drain(..count).collect());
    Ok(CrossValidation {
        path: lambdas.path(study, whole, points),
        metric,
        mixes: vec![(whole.l1_ratio, mean_loss[min])],
        mean_loss: lambdas.arrange(mean_loss),
        std_error: lambdas.arrange(std_error),
        fold_losses: folds.iter().map(|fold| lambdas.arrange(fold.losses[..count].to_vec())).collect(),
        null_loss: folds.iter().map(|fold| fold.weight / total * fold.null_loss).sum(),
        index_min: place(min),
        index_1se: place(one_se),
        converged: folds.iter().all(|fold| fold.gaps[..count].iter().all(|&gap| gap <= options.tol)),
        folds: study
            .observations
            .as_ref()
            .and_then(|all| all.folds.as_ref())
            .map_or(Vec::new(), |folds| folds.of_row.clone()),
        fold_models: if options.held_out { folds.iter_mut().map(keep).collect() } else { Vec::new() },
    })
}

/// The weighted mean over the folds of each of the first `count` losses, and its standard error.
fn average(folds: &[Fold], count: usize) -> (Vec<f64>, Vec<f64>) {
    let total: f64 = folds.iter().map(|fold| fold.weight).sum();
    let summarise = |at: usize| {
        let mean: f64 = folds.iter().map(|fold| fold.weight / total * fold.losses[at]).sum();
        let spread =
            folds.iter().map(|fold| (fold.weight / total).sqrt() * (fold.losses[at] - mean)).fold(0.0, f64::hypot);
        (mean, spread / ((folds.len() - 1) as f64).sqrt())
    };
    (0..count).map(summarise).unzip()
}

/// The first position of the least value, which among falling lambdas is the simplest of the best models.
pub(super) fn least(values: &[f64]) -> usize {
    (0..values.len()).min_by(|&a, &b| values[a].total_cmp(&values[b])).unwrap_or(0)
}
