//! Signs that a model is not what its user thinks it is.

use riata::{CrossValidation, Family, Options};
use riata_table::{Design, Encoder, quote};

use crate::labels::Names;
use crate::note::Note;
use crate::report::KeptTerm;

/// A term that is this correlated with the target is suspected of being derived from it.
const COPY_CORRELATION: f64 = 0.995;
/// Such a term has a large effect, so only this many of the largest are looked at.
const COPY_CANDIDATES: usize = 10;
/// A row dominates if it has this share of the error, and this many times a row's average. Normal noise is that far
/// out in one row of 10,000.
const DOMINANT_SHARE: f64 = 0.05;
const DOMINANT_MULTIPLE: f64 = 15.0;
const DOMINANT_ROWS: usize = 5;

/// Squared error on a target of two values is seldom meant.
pub(crate) fn two_values(encoder: &Encoder, family: Family, y: &[f64]) -> Option<Note> {
    let first = y.first()?;
    let second = y.iter().find(|&value| value != first)?;
    (family == Family::Gaussian && y.iter().all(|value| value == first || value == second)).then(|| {
        Note::warning(Some(encoder.target()), |spelling| {
            let (target, binomial) = (quote(encoder.target()), spelling.option("family=binomial"));
            format!("{target} has only two values. For a yes/no outcome, give {binomial}.")
        })
    })
}

/// A grid that the user cut short, where the held-out loss was still falling by more than its standard error.
pub(crate) fn short_grid(cv: &CrossValidation, options: &Options) -> Option<Note> {
    let (lambdas, best) = (cv.path.lambdas(), cv.lambda_1se());
    let is_last = best > 0.0 && lambdas.len() > 1 && lambdas.iter().all(|&lambda| lambda >= best);
    let limit = match options {
        Options { lambdas: Some(_), .. } => "lambdas",
        Options { min_ratio: Some(_), max_terms: None, .. } => "min_ratio",
        _ => return None,
    };
    is_last.then(|| {
        Note::warning(None, |spelling| {
            format!("the best lambda is the smallest that was tried. Go lower with {}.", spelling.option(limit))
        })
    })
}

/// Kept terms that all but equal the target, up to their units.
pub(crate) fn copies_of_target(encoder: &Encoder, design: &Design, kept: &[KeptTerm]) -> Vec<Note> {
    let original: Option<Vec<f64>> = encoder.log_target().then(|| design.y.iter().map(|y| y.exp()).collect());
    let check = |term: &KeptTerm| {
        let values = design.x.column(term.index);
        let mut correlations = original.iter().chain([&design.y]).map(|target| correlation(&values, target));
        let found = correlations.find(|correlation| correlation.abs() >= COPY_CORRELATION)?;
        Some(Note::warning(encoder.columns_of(term.index).first().copied(), |spelling| {
            format!(
                "{} all but equals the target (correlation {found:.4}). If it is derived from the target, or unknown \
                 when you predict, leave it out with {}.",
                quote(&encoder.term_names()[term.index]),
                spelling.option("drop")
            )
        }))
    };
    kept.iter().take(COPY_CANDIDATES).filter_map(check).collect()
}

/// NaN if either is constant.
fn correlation(first: &[f64], second: &[f64]) -> f64 {
    let [mean_first, mean_second] = [first, second].map(|values| values.iter().sum::<f64>() / values.len() as f64);
    let (mut cross, mut square_first, mut square_second) = (0.0, 0.0, 0.0);
    for (a, b) in first.iter().zip(second).map(|(a, b)| (a - mean_first, b - mean_second)) {
        (cross, square_first, square_second) = (cross + a * b, square_first + a * a, square_second + b * b);
    }
    cross / (square_first.sqrt() * square_second.sqrt())
}

/// The few rows that cause much of the held-out deviance, given each row's held-out linear predictor.
pub(crate) fn dominant_rows(design: &Design, model: &riata::Model, linear: &[f64], names: Names) -> Option<Note> {
    let weight = |row: usize| design.weights.as_ref().map_or(1.0, |weights| weights[row]);
    let losses = (0..linear.len()).filter(|&row| weight(row) > 0.0);
    let mut losses: Vec<_> =
        losses.map(|row| (row, weight(row) * loss(model.family, design.y[row], linear[row]))).collect();
    let total: f64 = losses.iter().map(|(_, loss)| loss).sum();
    let least = total * DOMINANT_SHARE.max(DOMINANT_MULTIPLE / losses.len() as f64);
    losses.retain(|&(_, loss)| loss > least);
    losses.sort_by(|a, b| b.1.total_cmp(&a.1));
    losses.truncate(DOMINANT_ROWS);

    let share = |loss: f64| format!("{:.0}%", 100.0 * loss / total);
    let sentence = match losses[..] {
        [] => return None,
        // What is left of a perfect fit is rounding.
        _ if model.deviance_explained > 1.0 - 1e-9 => return None,
        [(row, loss)] => format!("{} causes {} of the held-out error. Check it", names.row(row), share(loss)),
        _ => {
            let each: Vec<_> =
                losses.iter().map(|&(row, loss)| format!("{} ({})", names.row(row), share(loss))).collect();
            let together = share(losses.iter().map(|(_, loss)| loss).sum());
            format!("{} rows cause {together} of the held-out error: {}. Check them", each.len(), each.join(", "))
        }
    };
    Some(Note::warning(None, |_| format!("{sentence} for mistakes.")))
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
