//! Losses on held-out rows.

use crate::error::{Error, Result};
use crate::loss::{Outcome, Output};
use crate::moments::Moments;
use crate::numeric::simd::{Octet, Pack};
use crate::options::Metric;
use crate::problem::Problem;
use crate::solve::Point;
use crate::study::Study;

/// Rows that are predicted at a time, of which only the held-out ones are kept.
const STRETCH: usize = 1 << 14;

/// The loss of each solution on the fold that `problem` leaves out, and that fold's weight.
pub fn fold_losses(
    study: &Study,
    problem: &Problem,
    fold: usize,
    points: &[&Point],
    metric: Metric,
) -> Result<(Vec<f64>, f64)> {
    if let Some(moments) = study.moments.get(fold).filter(|_| metric == Metric::Deviance) {
        let losses = points.chunks(Octet::LANES).flat_map(|points| mean_squares(moments, problem, points));
        return Ok((losses.collect(), moments.weight()));
    }
    let all = study.observations("metric")?;
    let (shares, weight) = all.shares_where(|row| all.fold_of(row) == fold);
    let held: Vec<usize> = (0..shares.len()).filter(|&row| shares[row] > 0.0).collect();
    let (outcome, held_shares) = (all.outcome.subset(&held), held.iter().map(|&row| shares[row]).collect::<Vec<_>>());
    let columns = Point::union(points.iter().copied(), study.columns);
    let panel = all.rows(shares.into()).panel(&columns, &problem.profile);
    let mut losses = Vec::with_capacity(points.len());
    for points in points.chunks(Octet::LANES) {
        study.watch.check()?;
        let mut beta = vec![Octet::ZERO; columns.len()];
        for (lane, point) in points.iter().enumerate() {
            point
                .terms
                .iter()
                .for_each(|&(column, value)| beta[columns.partition_point(|&c| c < column)].0[lane] = value);
        }
        let (level, mut linear) = (Octet::gather(points, |point| point.level), Vec::with_capacity(held.len()));
        for rows in held.chunk_by(|a, b| a / STRETCH == b / STRETCH) {
            let all = panel.predict(rows[0]..rows[rows.len() - 1] + 1, &beta, level);
            linear.extend(rows.iter().map(|row| all[row - rows[0]]));
        }
        for lane in 0..points.len() {
            losses.push(score(metric, &outcome, &held_shares, linear.iter().map(|pack| pack.lane(lane)).collect())?);
        }
    }
    Ok((losses, weight))
}

fn mean_squares(moments: &Moments, problem: &Problem, points: &[&Point]) -> Vec<f64> {
    let mut coefficients = vec![Octet::ZERO; moments.width()];
    coefficients[moments.width() - 1] = Octet::splat(-1.0);
    for (lane, point) in points.iter().enumerate() {
        point.terms.iter().for_each(|&(column, value)| coefficients[column].0[lane] = value);
    }
    let intercepts = Octet::gather(points, |point| point.level - problem.at_centre(&point.terms));
    moments.mean_square(&coefficients, intercepts).0[..points.len()].to_vec()
}

/// The weighted mean loss of linear predictors that lack the offset, for weights that sum to 1.
pub fn score(metric: Metric, outcome: &Outcome, shares: &[f64], mut linear: Vec<f64>) -> Result<f64> {
    let rows = 0..shares.len();
    let whole = |row: usize| linear[row] + outcome.offset(row);
    let mean = |loss: &dyn Fn(usize) -> f64| rows.clone().map(|row| shares[row] * loss(row)).sum();
    match metric {
        Metric::Deviance => Ok(2.0 * outcome.apply(Output::Residual, rows, shares, &mut linear).loss),
        Metric::Mae => Ok(mean(&|row| (outcome.y[row] - outcome.family.mean(whole(row))).abs().min(1e260))),
        Metric::Error => Ok(mean(&|row| f64::from((whole(row) > 0.0) != (outcome.y[row] > 0.0)))),
        Metric::Auc => misranked(rows.map(|row| (whole(row), outcome.y[row] > 0.0, shares[row])).collect()),
    }
}

/// The weighted share of pairs of an event and a non-event that are in the wrong order; a tie counts half.
fn misranked(mut rows: Vec<(f64, bool, f64)>) -> Result<f64> {
    rows.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let (mut events, mut others, mut wrong) = (0.0, 0.0, 0.0);
    for tied in rows.chunk_by(|a, b| a.0 == b.0) {
        let weight = |event: bool| tied.iter().filter(|row| row.1 == event).map(|row| row.2).sum::<f64>();
        wrong += weight(false) * (events + 0.5 * weight(true));
        (events, others) = (events + weight(true), others + weight(false));
    }
    if events * others == 0.0 {
        return Err(Error::option("metric", "auc needs both classes in every fold: use fewer folds or another metric"));
    }
    Ok(wrong / (events * others))
}
