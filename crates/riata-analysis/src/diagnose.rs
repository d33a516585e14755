//! Signs that a model is not what its user thinks it is.

use riata::{CrossValidation, Family, Options};
use riata_table::{Encoder, Origin, quote};

use crate::labels::Names;
use crate::note::Note;
use crate::outline::{Outline, few_values};
use crate::scores::Scores;

/// A term that is this correlated with the target is suspected of being derived from it.
const COPY_CORRELATION: f64 = 0.995;
/// Such a term has a large effect, so only this many of the largest are looked at.
pub(crate) const COPY_CANDIDATES: usize = 10;
/// A row dominates if it has this share of the error, and this many times a row's average. Normal noise is that far
/// out in one row of 10,000.
const DOMINANT_SHARE: f64 = 0.05;
const DOMINANT_MULTIPLE: f64 = 15.0;

/// Squared error on a target of two values is seldom meant.
pub(crate) fn two_values(encoder: &Encoder, family: Family, y: &[f64]) -> Option<Note> {
    (family == Family::Gaussian && few_values(y).len() == 2).then(|| {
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

/// A warning if a term all but equals the target, up to their units.
pub(crate) fn copy_of_target(encoder: &Encoder, term: usize, correlations: [f64; 2]) -> Option<Note> {
    let found = correlations.into_iter().find(|correlation| correlation.abs() >= COPY_CORRELATION)?;
    Some(Note::warning(encoder.columns_of(term).first().copied(), |spelling| {
        format!(
            "{} all but equals the target (correlation {found:.4}). If it is derived from the target, or unknown \
             when you predict, leave it out with {}.",
            quote(&encoder.term_names()[term]),
            spelling.option("drop")
        )
    }))
}

/// Whether the ranges of the columns leave room for a row that dominates this mean squared error of these models.
/// In a long table they seldom do, which saves the pass that would look for one.
pub(crate) fn could_dominate<'a>(
    outline: &Outline,
    mut models: impl Iterator<Item = &'a riata::Model>,
    mean_square: f64,
) -> bool {
    let least = DOMINANT_SHARE * mean_square * outline.total_weight;
    models.any(|model| outline.largest_weight * outline.largest_residual(model).powi(2) >= least)
}

/// The few rows that cause much of the held-out deviance.
pub(crate) fn dominant_rows(scores: &Scores, model: &riata::Model, names: Names) -> Option<Note> {
    let (total, origins): (f64, Vec<Origin>) = (scores.loss, scores.worst.iter().map(|row| row.0).collect());
    let names = Names { origins: &origins, ..names };
    let least = total * DOMINANT_SHARE.max(DOMINANT_MULTIPLE / scores.rows as f64);
    let losses: Vec<_> = scores.worst.iter().map(|row| row.1).take_while(|&loss| loss > least).enumerate().collect();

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
