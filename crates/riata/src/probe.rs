//! Questions put to rows that are never in memory together, one pass for each.

use std::sync::Mutex;

use serde::{Deserialize, Serialize};

use crate::data::Data;
use crate::design::{Design, Panel, Profile};
use crate::error::{Error, Result};
use crate::loss::{Outcome, Output, Totals};
use crate::numeric::parallel;
use crate::numeric::simd::{Octet, Pack};
use crate::options::{Family, Metric};
use crate::problem::Problem;
use crate::tune::score;
use crate::watch::Watch;

/// What one pass over the rows has to find out, for many lambdas and folds at once; see
/// [`Run::with_passes`](crate::Run::with_passes). It serialises, for other processes that run the same version.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Probe {
    family: Family,
    questions: Vec<Question>,
}

/// Sums over some rows, for up to eight models, with the rows' weights as they are given.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Question {
    topic: Topic,
    /// The fold that the models leave out.
    fold: Option<u64>,
    centre: Vec<f64>,
    variance: Vec<f64>,
    /// Each model's coefficients, and its linear predictor at the centre.
    models: Vec<(Vec<f64>, f64)>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(crate) enum Topic {
    /// For each model: the sums of y, of the loss, its curvature, chi-square and residual; then the gradient.
    Gradient,
    /// For one model, with each row weighted by its curvature: the total, the sums of the centred columns, and the
    /// lower triangle of their products.
    Curvature,
    /// For each model, its loss on the fold that it leaves out.
    Score(Metric),
}

impl Question {
    pub fn new(topic: Topic, problem: &Problem, fold: Option<usize>, models: Vec<(Vec<f64>, f64)>) -> Self {
        let Profile { centre, variance, .. } = &problem.profile;
        Self { topic, fold: fold.map(|fold| fold as u64), centre: centre.clone(), variance: variance.clone(), models }
    }

    fn answer_len(&self) -> usize {
        let width = self.centre.len();
        match self.topic {
            Topic::Gradient => self.models.len() * (5 + width),
            Topic::Curvature => (width + 1) * (width + 2) / 2,
            Topic::Score(_) => self.models.len(),
        }
    }

    fn answer(&self, design: &Design, outcome: &Outcome, batch: &Data) -> Result<Vec<f64>> {
        let (rows, width) = (batch.y.len(), self.centre.len());
        let counts = |row: usize| {
            (batch.folds.map(|folds| folds[row]).is_some_and(|fold| Some(fold) == self.fold))
                == matches!(self.topic, Topic::Score(_))
        };
        let weights: Vec<f64> =
            (0..rows).map(|row| if counts(row) { batch.weights.map_or(1.0, |all| all[row]) } else { 0.0 }).collect();
        if weights.iter().all(|&weight| weight == 0.0) {
            return Ok(vec![0.0; self.answer_len()]);
        }
        let profile = Profile {
            centred: true,
            centre: self.centre.clone(),
            variance: self.variance.clone(),
            gradient: Vec::new(),
        };
        let columns: Vec<usize> = (0..width).collect();
        let panel = Panel::new(design, &columns, &profile, &weights, None);
        let beta: Vec<Octet> =
            columns.iter().map(|&column| Octet::gather(&self.models, |model| model.0[column])).collect();
        let level = Octet::gather(&self.models, |model| model.1);
        let mut answer = Vec::with_capacity(self.answer_len());
        match self.topic {
            Topic::Gradient => {
                let link = |rows, linear: &mut [Octet]| outcome.apply(Output::Residual, rows, &weights, linear);
                let (gradient, sum, totals) = panel.round_trip(&beta, level, &link, &Totals::add);
                let outcomes = weights.iter().zip(batch.y).map(|(weight, y)| weight * y).sum();
                for lane in 0..self.models.len() {
                    answer.push(outcomes);
                    answer.extend(
                        [totals.loss, totals.curvature, totals.chi_square, sum]
                            .iter()
                            .chain(&gradient)
                            .map(|pack| pack.lane(lane)),
                    );
                }
            }
            Topic::Curvature => {
                let mut shares = panel.predict(0..rows, &self.models[0].0, self.models[0].1);
                let total = outcome.apply(Output::Curvature, 0..rows, &weights, &mut shares).curvature;
                shares.iter_mut().for_each(|share| *share /= total);
                let block = panel.covariance(&shares, &columns, 0);
                answer.extend([1.0].iter().chain(&block.means).map(|mean| total * mean));
                for (column, mean) in block.means.iter().enumerate() {
                    let below = block.covariance.column(column).iter().zip(&block.means).skip(column);
                    answer.extend(below.map(|(covariance, other)| total * (covariance + mean * other)));
                }
            }
            Topic::Score(metric) => {
                let linear = panel.predict(0..rows, &beta, level);
                for lane in 0..self.models.len() {
                    answer.push(score(metric, outcome, &weights, linear.iter().map(|pack| pack.lane(lane)).collect())?);
                }
            }
        }
        Ok(answer)
    }
}

impl Probe {
    /// The answer for one batch of rows. Those of all batches are to be added up, element by element.
    pub fn tally(&self, batch: &Data) -> Result<Vec<f64>> {
        batch.validate()?;
        let width = batch.x.columns();
        let fits = |question: &Question| {
            let mut lengths = question
                .models
                .iter()
                .map(|model| model.0.len())
                .chain([question.centre.len(), question.variance.len()]);
            (1..=Octet::LANES).contains(&question.models.len()) && lengths.all(|length| length == width)
        };
        if !self.questions.iter().all(fits) {
            return Err(Error::input("x", format!("has {width} columns, which is not what the first pass saw")));
        }
        let (outcome, watch) = (Outcome::of_batch(self.family, batch.y, batch.offset)?, Watch::default());
        let design = Design::new(batch.x, 0, &watch);
        let answers =
            parallel::map(self.questions.iter().collect(), |question| question.answer(&design, &outcome, batch));
        Ok(answers.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }
}

pub(crate) type Pass<'a> = dyn FnMut(&Probe) -> Option<Vec<f64>> + Send + 'a;

/// The caller's way over the rows.
pub(crate) trait Passes: Sync {
    fn ask(&self, family: Family, questions: Vec<Question>) -> Result<Vec<Vec<f64>>>;
}

impl Passes for Mutex<Box<Pass<'_>>> {
    fn ask(&self, family: Family, questions: Vec<Question>) -> Result<Vec<Vec<f64>>> {
        let probe = Probe { family, questions };
        let sums = self.lock().ok().and_then(|mut pass| pass(&probe)).ok_or(Error::Cancelled)?;
        if sums.len() != probe.questions.iter().map(Question::answer_len).sum() {
            return Err(Error::input("x", "gave a pass whose sums are not those that were asked for"));
        }
        let mut sums = sums.into_iter();
        Ok(probe.questions.iter().map(|question| sums.by_ref().take(question.answer_len()).collect()).collect())
    }
}
