//! Each coefficient as the soft thresholding of its least-squares value.

use riata::{Explanation, Family};
use riata_analysis::FitReport;

use super::table::{Column, render};
use super::text::{label, paragraph};

pub fn section(report: &FitReport, explanations: &[Explanation]) -> String {
    let options = &report.options;
    let has_ridge = options.l1_ratio < 1.0;
    let has_bounds = options.lower.iter().chain(&options.upper).any(|bound| bound.is_finite());
    let is_orthogonal = explanations.iter().any(|term| term.zero_at.is_some());
    let sentences = [
        (
            true,
            "Why: each term's least-squares value, given the other coefficients, moves toward 0 by its threshold and stops at 0.",
        ),
        (has_ridge, "Ridge then multiplies it by the shrinkage."),
        (has_bounds, "The result is kept within its bounds."),
        (options.relax, "The kept terms were refitted, so they have no threshold, and the others stay at 0."),
        (options.family != Family::Gaussian, "Least squares uses the fit's final working weights and response."),
        (is_orthogonal, "The columns are orthogonal, so each is 0 from a lambda of its own on."),
    ];
    let caption: Vec<&str> =
        sentences.into_iter().filter_map(|(applies, sentence)| applies.then_some(sentence)).collect();
    let column =
        |header, get: &dyn Fn(&Explanation) -> Option<f64>| Column::numbers(header, 5, explanations.iter().map(get));
    let columns = vec![
        Column::left("term", explanations.iter().map(|term| label(&report.model.term_name(term.column)))),
        column("least squares", &|term| Some(term.least_squares)),
        column("threshold", &|term| Some(term.threshold)),
        column("shrinkage", &|term| has_ridge.then_some(term.shrinkage)),
        column("result", &|term| Some(term.result)),
        column("0 from lambda", &|term| term.zero_at),
    ];
    paragraph(&caption.join(" ")) + &render(columns) + "A zero describes this fit. It is no proof of no association.\n"
}
