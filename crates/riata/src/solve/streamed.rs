//! Newton's method on rows that can only be passed over. Every lambda of every fold takes a step in each pass.

use std::rc::Rc;

use super::Point;
use super::anderson::Anderson;
use super::certificate::{Iterate, Judge};
use super::hessian::Hessian;
use super::lane::Lane;
use crate::error::{Error, Result};
use crate::loss::Totals;
use crate::model::densify;
use crate::numeric::buffer::Grid;
use crate::numeric::simd::{Octet, Pack};
use crate::options::{Family, Metric};
use crate::penalty::Term;
use crate::probe::{Question, Topic};
use crate::problem::{Null, Problem, Stream};

const MAX_PASSES: usize = 300;
/// The Hessians that one pass brings back may take this many values. Neighbouring lambdas, and all folds, share one.
const HESSIAN_VALUES: usize = 2 << 20;

/// A problem whose source is a stream.
#[derive(Clone, Copy)]
pub struct Streamed<'a> {
    pub problem: &'a Problem<'a>,
    pub stream: &'a Stream<'a>,
}

impl Streamed<'_> {
    fn questions<'i>(self, topic: Topic, iterates: impl IntoIterator<Item = &'i Iterate>) -> Vec<Question> {
        let models: Vec<_> = iterates.into_iter().map(|iterate| (iterate.beta.clone(), iterate.level)).collect();
        models
            .chunks(Octet::LANES)
            .map(|models| Question::new(topic, self.problem, self.stream.fold, models.to_vec()))
            .collect()
    }

    fn ask(self, questions: Vec<Question>) -> Result<impl Iterator<Item = f64> + use<>> {
        Ok(self.stream.passes.ask(self.problem.options.family, questions)?.into_iter().flatten())
    }

    /// Fills in an iterate from the answers, and gives the mean of y.
    fn read(self, iterate: &mut Iterate, answers: &mut impl Iterator<Item = f64>) -> f64 {
        let mut next = || answers.next().unwrap_or(f64::NAN) / self.stream.weight;
        let mean = next();
        (iterate.totals, iterate.sum) = (Totals { loss: next(), curvature: next(), chi_square: next() }, next());
        iterate.gradient = iterate.beta.iter().map(|_| next()).collect();
        mean
    }
}

/// Evaluates an iterate of each problem in one pass, and gives each problem's mean of y.
pub(super) fn evaluate(fits: &[Streamed], iterates: &mut [Iterate]) -> Result<Vec<f64>> {
    let questions = fits.iter().zip(&*iterates).flat_map(|(fit, iterate)| fit.questions(Topic::Gradient, [iterate]));
    let mut answers = fits[0].ask(questions.collect())?;
    Ok(fits.iter().zip(iterates).map(|(fit, iterate)| fit.read(iterate, &mut answers)).collect())
}

/// Finds the model with no terms of each problem that is streamed: moments know only that of squared error.
pub fn find_nulls(problems: &mut [Problem]) -> Result<()> {
    let fits: Vec<Streamed> = problems.iter().filter_map(Problem::streamed).collect();
    let Some(options) = fits.first().map(|fit| fit.problem.options) else { return Ok(()) };
    let mut iterates: Vec<Iterate> =
        fits.iter().map(|fit| Iterate::at(vec![0.0; fit.problem.terms.len()], 0.0)).collect();
    for pass in 0..MAX_PASSES {
        let means = evaluate(&fits, &mut iterates)?;
        let mut settled = true;
        for (iterate, mean) in iterates.iter_mut().zip(means).filter(|_| options.fit_intercept) {
            let newton = iterate.sum / iterate.totals.curvature;
            // Far away, matching the means on the scale of the link cannot overshoot. Without an offset it is exact.
            let fitted = match options.family {
                Family::Poisson => iterate.totals.curvature,
                _ => (mean - iterate.sum).clamp(1e-12, 1.0 - 1e-12),
            };
            let matched = options.family.link(mean)? - options.family.link(fitted)?;
            if newton.abs() > 1e-9 && pass + 1 < MAX_PASSES {
                iterate.level += if newton.abs() < 0.5 && pass > 0 { newton } else { matched };
                settled = false;
            }
        }
        if settled {
            break;
        }
    }
    for (problem, Iterate { level, gradient, totals, .. }) in problems.iter_mut().zip(iterates) {
        (problem.null, problem.profile.gradient) =
            (Null { level, loss: totals.loss, curvature: totals.curvature }, gradient);
    }
    Ok(())
}

/// The loss of each problem's points on the fold that it leaves out, summed with the rows' weights.
pub fn held_out_sums(fits: &[Streamed], points: &[Vec<&Point>], metric: Metric) -> Result<Vec<Vec<f64>>> {
    let questions = fits.iter().zip(points).flat_map(|(fit, points)| {
        let spread = |point: &&Point| Iterate::at(densify(&point.terms, fit.problem.terms.len()), point.level);
        fit.questions(Topic::Score(metric), &points.iter().map(spread).collect::<Vec<_>>())
    });
    let mut answers = fits[0].ask(questions.collect())?;
    Ok(points.iter().map(|points| answers.by_ref().take(points.len()).collect()).collect())
}

/// A Hessian as it was measured on one problem's rows.
struct Shape {
    scales: Vec<f64>,
    means: Vec<f64>,
    matrix: Grid,
}

impl Shape {
    fn read(problem: &Problem, answers: &mut impl Iterator<Item = f64>) -> Self {
        let width = problem.terms.len();
        let total = answers.next().unwrap_or(f64::NAN);
        let mut means: Vec<f64> = answers.by_ref().take(width).map(|sum| sum / total).collect();
        if !problem.options.fit_intercept {
            means.fill(0.0);
        }
        let mut matrix = Grid::zeroed(width, width);
        for (column, mean) in means.iter().enumerate() {
            for ((entry, other), sum) in
                matrix.column_mut(column).iter_mut().zip(&means).skip(column).zip(&mut *answers)
            {
                *entry = sum / total - mean * other;
            }
            // Sums about a fixed centre lose the variance of a column that is constant wherever there is curvature.
            matrix.column_mut(column)[column] += 1e-13 * (problem.profile.variance[column] + mean * mean);
        }
        matrix.mirror(0..width, |column| 0..column);
        Self { scales: problem.scales.clone(), means, matrix }
    }

    /// For another fold, in which a rare level can have quite another variance.
    fn adapted(&self, scales: &[f64]) -> Hessian {
        let stretches: Vec<f64> =
            scales.iter().zip(&self.scales).map(|(new, &old)| if old > 0.0 { new / old } else { 0.0 }).collect();
        let mut matrix = self.matrix.clone();
        for (column, factor) in stretches.iter().enumerate() {
            matrix
                .column_mut(column)
                .iter_mut()
                .zip(&stretches)
                .for_each(|(entry, stretch)| *entry *= factor * stretch);
            if *factor == 0.0 {
                matrix.column_mut(column)[column] = scales[column] * scales[column];
            }
        }
        Hessian::of_all(self.means.iter().zip(&stretches).map(|(mean, stretch)| mean * stretch).collect(), matrix)
    }
}

/// Solves every lambda for every problem, each from its own start. `terms` replaces the problems' own.
pub fn solve(
    fits: &[Streamed],
    terms: Option<&[Term]>,
    lambdas: &[f64],
    starts: &[&Point],
    tol: f64,
) -> Result<Vec<Vec<Point>>> {
    let judge =
        |fit: usize| Judge { terms: terms.unwrap_or(&fits[fit].problem.terms), ..Judge::of_all(fits[fit].problem) };
    let mut iterates: Vec<Iterate> = fits.iter().zip(starts).map(|(fit, start)| start.spread(fit.problem)).collect();
    let mut questions = fits[0].questions(Topic::Curvature, &iterates[..1]);
    questions.extend(fits.iter().zip(&iterates).flat_map(|(fit, iterate)| fit.questions(Topic::Gradient, [iterate])));
    let mut answers = fits[0].ask(questions)?;
    let first = Rc::new(Shape::read(fits[0].problem, &mut answers));
    fits.iter().zip(&mut iterates).for_each(|(fit, iterate)| _ = fit.read(iterate, &mut answers));

    let most = (HESSIAN_VALUES / first.scales.len().pow(2)).clamp(1, 12);
    let (group_size, count) = (lambdas.len().div_ceil(most), lambdas.len());
    let mut shapes = vec![first; count.div_ceil(group_size)];
    // A lane for each fit and lambda, with the step that it is about to try.
    let lane = |at: usize| (Lane::new(judge(at / count), lambdas[at % count], &iterates[at / count]), None);
    let mut lanes: Vec<(Lane, Option<Iterate>)> = (0..fits.len() * count).map(lane).collect();
    for _ in 0..MAX_PASSES {
        // Each group's Hessian is measured again at the middle of the first fit that still needs it.
        let mut anchors: Vec<Option<usize>> = vec![None; shapes.len()];
        for (fit, lanes) in lanes.chunks_mut(count).enumerate() {
            for (group, lanes) in lanes.chunks_mut(group_size).enumerate() {
                let open: Vec<usize> = (0..lanes.len()).filter(|&at| lanes[at].0.is_open(tol)).collect();
                let Some(middle) = open.get(open.len() / 2) else { continue };
                anchors[group].get_or_insert(fit * count + group * group_size + middle);
                let mut hessian = shapes[group].adapted(&fits[fit].problem.scales);
                for (lane, trial) in lanes.iter_mut().filter(|(lane, trial)| lane.is_open(tol) && trial.is_none()) {
                    let target =
                        hessian.minimise(judge(fit), &[lane.lambda], &lane.now, lane.inner_tol(tol)).swap_remove(0);
                    *trial = Some(lane.history.improve(judge(fit), lane.lambda, &lane.now, target));
                }
            }
        }
        if anchors.iter().all(Option::is_none) {
            break;
        }
        // Near the end a fresh Hessian gains less than the steps' history that it would spoil.
        anchors.iter_mut().for_each(|anchor| _ = anchor.take_if(|at| lanes[*at].0.is_settling()));
        let trials = |(fit, lanes): (&Streamed, &[(Lane, Option<Iterate>)])| {
            fit.questions(Topic::Gradient, lanes.iter().flat_map(|lane| &lane.1))
        };
        let mut questions: Vec<Question> = fits.iter().zip(lanes.chunks(count)).flat_map(trials).collect();
        questions.extend(
            anchors.iter().flatten().flat_map(|&at| fits[at / count].questions(Topic::Curvature, &lanes[at].1)),
        );
        let mut answers = fits[0].ask(questions)?;
        for (at, (lane, trial)) in lanes.iter_mut().enumerate() {
            *trial = trial.take().and_then(|mut trial| {
                fits[at / count].read(&mut trial, &mut answers);
                lane.offer(judge(at / count), trial)
            });
        }
        for (group, at) in anchors.iter().enumerate().filter_map(|(group, at)| Some((group, (*at)?))) {
            let shape = Shape::read(fits[at / count].problem, &mut answers);
            if lanes[at].1.is_none() {
                shapes[group] = shape.into();
                let users = lanes.iter_mut().enumerate().filter(|(at, _)| at % count / group_size == group);
                users.for_each(|(_, (lane, _))| lane.history = Anderson::default());
            }
        }
    }
    let point = |(lane, _): &(Lane, Option<Iterate>)| Point::new(lane.lambda, &lane.now);
    Ok(lanes.chunks(count).map(|lanes| lanes.iter().map(point).collect()).collect())
}

/// Fails if tightening the tolerance has moved the linear predictors by more than a finite optimum would.
pub(super) fn check_separation(problem: &Problem, rough: &Point, tight: &Point) -> Result<()> {
    let columns = Point::union([rough, tight], problem.terms.len());
    let moves: Vec<f64> = columns.iter().map(|&column| tight.coefficient(column) - rough.coefficient(column)).collect();
    let covariance = problem.covariance(&columns, None);
    let along = |at: usize| {
        moves[at] * covariance.column(at).iter().zip(&moves).map(|(entry, other)| entry * other).sum::<f64>()
    };
    if (0..moves.len()).map(along).sum::<f64>() > 1e-6 { Err(Error::Separation) } else { Ok(()) }
}
