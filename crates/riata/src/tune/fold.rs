//! Taking the path on all rows, and that of every fold, through further lambdas.

use super::score::fold_losses;
use crate::error::{Error, Result};
use crate::grid::follow;
use crate::model::Model;
use crate::numeric::parallel;
use crate::options::Metric;
use crate::problem::Problem;
use crate::solve::streamed::{self, Streamed};
use crate::solve::{Anchor, Point, empty_model};
use crate::study::Study;

/// What one fold has found so far.
#[derive(Default)]
pub struct Fold {
    pub weight: f64,
    pub null_loss: f64,
    pub losses: Vec<f64>,
    pub gaps: Vec<f64>,
    pub models: Vec<Model>,
    last: Option<Point>,
}

/// Gives the solutions on all rows, and the one to go on from.
pub fn advance(
    study: &Study,
    whole: &Problem,
    start: &Anchor,
    folds: &mut [Fold],
    lambdas: &[f64],
    metric: Metric,
) -> Result<(Vec<Point>, Point)> {
    let on_all = || follow(whole, lambdas, start, study.options.max_terms);
    let mut on_folds = |lambdas: &[f64]| -> Result<()> {
        let advance = |(index, fold): (usize, &mut Fold)| {
            fold.advance(study, index, whole.l1_ratio, lambdas, metric).map_err(|cause| in_fold(index, cause))
        };
        parallel::map(folds.iter_mut().enumerate().collect(), advance).into_iter().collect()
    };
    if study.options.max_terms.is_some() {
        // Only the path on all rows knows where a limit on terms ends the grid.
        let reached = on_all()?;
        return on_folds(&lambdas[..reached.0.len()]).and(Ok(reached));
    }
    let (reached, scored) = parallel::join(on_all, || on_folds(lambdas));
    reached.and_then(|reached| scored.and(Ok(reached)))
}

/// As [`advance`], with all folds sharing each pass over the rows.
pub fn advance_streamed(
    study: &Study,
    whole: Streamed,
    start: &Point,
    folds: &mut [Fold],
    lambdas: &[f64],
    metric: Metric,
) -> Result<(Vec<Point>, Point)> {
    let mut problems = (0..folds.len()).map(|fold| study.without(fold)).collect::<Result<Vec<_>>>()?;
    problems.iter_mut().for_each(|problem| problem.set_l1_ratio(whole.problem.l1_ratio));
    streamed::find_nulls(&mut problems).map_err(|cause| match cause {
        Error::Input { .. } => Error::input("y", "has all its events in one cross-validation fold: use other folds"),
        other => other,
    })?;
    let fits: Vec<Streamed> = [whole].into_iter().chain(problems.iter().filter_map(Problem::streamed)).collect();
    let starts: Vec<&Point> =
        [start].into_iter().chain(folds.iter().map(|fold| fold.last.as_ref().unwrap_or(start))).collect();
    let mut paths = streamed::solve(&fits, None, lambdas, &starts, study.options.tol)?;
    let (reached, nulls) = (paths.remove(0), problems.iter().map(Point::null).collect::<Vec<_>>());
    let scored: Vec<Vec<&Point>> =
        paths.iter().zip(&nulls).map(|(path, null)| path.iter().chain([null]).collect()).collect();
    let sums = streamed::held_out_sums(&fits[1..], &scored, metric)?;
    for (index, (points, sums)) in paths.into_iter().zip(sums).enumerate() {
        let (weight, last) = (study.moments[index].weight(), points[points.len() - 1].clone());
        let losses = sums.iter().map(|sum| sum / weight).collect();
        folds[index].record(study, &problems[index], (points, last), (losses, weight));
    }
    let last = reached[reached.len() - 1].clone();
    Ok((reached, last))
}

fn in_fold(fold: usize, cause: Error) -> Error {
    match cause {
        Error::Input { .. } | Error::Separation => Error::Fold { fold, cause: Box::new(cause) },
        other => other,
    }
}

impl Fold {
    fn advance(&mut self, study: &Study, index: usize, l1_ratio: f64, lambdas: &[f64], metric: Metric) -> Result<()> {
        let mut problem = study.without(index)?;
        problem.set_l1_ratio(l1_ratio);
        let start = self.last.as_ref().map_or_else(|| empty_model(&problem), |last| Anchor::at(&problem, last))?;
        let (reached, null) = (follow(&problem, lambdas, &start, None)?, Point::null(&problem));
        let losses = fold_losses(study, &problem, index, &reached.0.iter().chain([&null]).collect::<Vec<_>>(), metric)?;
        self.record(study, &problem, reached, losses);
        Ok(())
    }

    /// The losses are those of the points, and then that of the intercept alone.
    fn record(
        &mut self,
        study: &Study,
        problem: &Problem,
        (points, last): (Vec<Point>, Point),
        (losses, weight): (Vec<f64>, f64),
    ) {
        (self.weight, self.null_loss, self.last) = (weight, losses[points.len()], Some(last));
        self.losses.extend(&losses[..points.len()]);
        self.gaps.extend(points.iter().map(|point| point.gap));
        if study.options.held_out {
            let model = |point: Point| {
                let lambda = point.lambda * study.lambda_factor();
                study.model(problem, point, lambda)
            };
            self.models.extend(points.into_iter().map(model));
        }
    }
}
