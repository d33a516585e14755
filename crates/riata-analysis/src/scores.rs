//! Scores the predictions of held-out rows as they go by, in memory that does not grow with them.

use riata::{Family, Metric};
use riata_table::{Design, Origin};

use crate::rows;

/// How many of the rows with the largest losses are remembered.
const WORST_ROWS: usize = 5;
/// Predictions are ranked by which of this many bins they fall in.
const BINS: usize = 1 << 16;

/// One row, with its linear predictor by the model that was fitted without it.
pub(crate) struct Prediction {
    origin: Origin,
    weight: f64,
    y: f64,
    linear: f64,
    /// The weight times half the deviance.
    loss: f64,
}

impl Prediction {
    /// For each row that has weight.
    pub fn of_rows(design: &Design, family: Family, linear: Vec<f64>) -> impl Iterator<Item = Self> {
        let predict = move |(row, linear): (usize, f64)| {
            let (weight, y) = (rows::weight(design, row), design.y[row]);
            Self { origin: design.origins[row], weight, y, linear, loss: weight * loss(family, y, linear) }
        };
        linear.into_iter().enumerate().map(predict).filter(|prediction| prediction.weight > 0.0)
    }
}

pub(crate) struct Scores {
    pub rows: u64,
    /// The sum of the rows' losses.
    pub loss: f64,
    /// The largest of them, largest first.
    pub worst: Vec<(Origin, f64)>,
    weight: f64,
    misclassified: f64,
    /// For two classes, the weight of each in each bin of rising predictions.
    bins: Vec<[f64; 2]>,
}

impl Scores {
    pub fn new(family: Family) -> Self {
        let bins = if family == Family::Binomial { vec![[0.0; 2]; BINS] } else { Vec::new() };
        Self { rows: 0, loss: 0.0, worst: Vec::new(), weight: 0.0, misclassified: 0.0, bins }
    }

    pub fn add(&mut self, predictions: impl IntoIterator<Item = Prediction>) {
        for Prediction { origin, weight, y, linear, loss } in predictions {
            self.rows += 1;
            self.loss += loss;
            self.weight += weight;
            if self.worst.get(WORST_ROWS - 1).is_none_or(|last| loss > last.1) {
                self.worst.insert(self.worst.partition_point(|row| row.1 >= loss), (origin, loss));
                self.worst.truncate(WORST_ROWS);
            }
            if !self.bins.is_empty() {
                self.misclassified += weight * f64::from((linear > 0.0) != (y > 0.0));
                // This keeps rare events apart, where equal steps of probability would put them in a few bins.
                let place = 0.5 + 0.5 * linear / (1.0 + linear.abs());
                self.bins[((place * BINS as f64) as usize).min(BINS - 1)][usize::from(y > 0.0)] += weight;
            }
        }
    }

    /// The weighted mean of one of the metrics that a report gives beside the one that chose lambda.
    pub fn mean(&self, metric: Metric) -> f64 {
        match metric {
            Metric::Auc => {
                let (mut events, mut others, mut misranked) = (0.0, 0.0, 0.0);
                for [other, event] in &self.bins {
                    misranked += other * (events + 0.5 * event);
                    (events, others) = (events + event, others + other);
                }
                misranked / (events * others)
            }
            Metric::Error => self.misclassified / self.weight,
            _ => 2.0 * self.loss / self.weight,
        }
    }
}

/// Half a row's deviance.
fn loss(family: Family, y: f64, linear: f64) -> f64 {
    match family {
        Family::Gaussian => (y - linear).powi(2) / 2.0,
        Family::Binomial => linear.max(0.0) + (-linear.abs()).exp().ln_1p() - y * linear,
        Family::Poisson if y > 0.0 => y * (y.ln() - linear) - y + linear.exp(),
        Family::Poisson => linear.exp(),
    }
}
