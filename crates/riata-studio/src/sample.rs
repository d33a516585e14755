//! Predicted against actual, for a sample of the rows.

use riata::{Data, Model, Result};
use serde::Serialize;

use crate::number::{round, round_within};
use crate::runner::{Runner, Stage};

const MAX_ROWS: usize = 500;
const CALIBRATION_BINS: usize = 10;

#[derive(Serialize)]
pub(crate) struct Sample {
    /// For the binomial family, 1 for the event and 0 otherwise.
    actual: Vec<f64>,
    /// For each stop.
    predicted: Vec<Vec<f64>>,
    /// For each stop of a binomial path, from all rows.
    calibration: Vec<Vec<Bin>>,
}

/// The rows whose predicted probabilities are alike.
#[derive(Clone, Copy, Default, Serialize)]
struct Bin {
    predicted: f64,
    actual: f64,
    /// Of all the weight.
    share: f64,
}

/// The rows that take part in the fit.
pub(crate) fn weighted_rows(data: &Data) -> Vec<usize> {
    (0..data.x.rows()).filter(|&row| weight(data, row) > 0.0).collect()
}

fn weight(data: &Data, row: usize) -> f64 {
    data.weights.map_or(1.0, |weights| weights[row])
}

pub(crate) fn predict(runner: &mut Runner, models: &[Model]) -> Result<Sample> {
    let data = runner.studio.data;
    // Shuffled even when all are shown, so that the page does not give away which row is which.
    let mut rows = weighted_rows(&data);
    fastrand::Rng::with_seed(runner.studio.options.seed).shuffle(&mut rows);
    rows.truncate(MAX_ROWS);

    let event = models[0].classes.map(|classes| classes[1]);
    let actual: Vec<f64> = data.y.iter().map(|&y| event.map_or(y, |event| f64::from(y == event))).collect();
    let extreme = |pick: fn(f64, f64) -> f64| rows.iter().map(|&row| actual[row]).reduce(pick).unwrap_or(0.0);
    let spread = extreme(f64::max) - extreme(f64::min);
    let sampled = |all: &[f64]| rows.iter().map(|&row| round_within(all[row], spread)).collect();

    let mut sample = Sample { actual: sampled(&actual), predicted: Vec::new(), calibration: Vec::new() };
    for (done, model) in models.iter().enumerate() {
        runner.poll(Stage::Predictions, done, models.len())?;
        let predicted = model.predict(data.x, data.offset)?;
        sample.predicted.push(sampled(&predicted));
        sample.calibration.extend(event.map(|_| calibrate(&data, &predicted, &actual)));
    }
    Ok(sample)
}

fn calibrate(data: &Data, predicted: &[f64], actual: &[f64]) -> Vec<Bin> {
    let mut sums = [Bin::default(); CALIBRATION_BINS];
    for (row, (&predicted, &actual)) in predicted.iter().zip(actual).enumerate() {
        let sum = &mut sums[((predicted * CALIBRATION_BINS as f64) as usize).min(CALIBRATION_BINS - 1)];
        let weight = weight(data, row);
        sum.predicted += weight * predicted;
        sum.actual += weight * actual;
        sum.share += weight;
    }
    let total: f64 = sums.iter().map(|sum| sum.share).sum();
    let mean = |sum: &Bin| Bin {
        predicted: round(sum.predicted / sum.share),
        actual: round(sum.actual / sum.share),
        share: round(sum.share / total),
    };
    sums.iter().filter(|sum| sum.share > 0.0).map(mean).collect()
}
