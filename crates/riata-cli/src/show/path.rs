//! A path, with a row for each lambda.

use riata::{Model, Options};
use riata_analysis::PathReport;

use super::table::{Column, render};
use super::text::{label, number, paragraph, percent, some_of};
use super::title;

const CHANGES_SHOWN: usize = 3;

pub fn path(report: &PathReport, options: &Options, all: bool) -> String {
    let (encoder, models) = (&report.encoder, &report.path.models);
    let changes = |at: usize| {
        let (before, now) = (at.checked_sub(1).map_or(&[][..], |before| &models[before].terms), &models[at].terms);
        let signed = |sign: char, terms: Vec<usize>| {
            terms.into_iter().map(move |term| format!("{sign}{}", label(&encoder.term_names()[term])))
        };
        let scales = &report.path.scales;
        let names = signed('+', only_in(now, before, scales)).chain(signed('-', only_in(before, now, scales)));
        some_of(&Vec::from_iter(names), if all { usize::MAX } else { CHANGES_SHOWN })
    };
    let flag = |model: &Model| if model.converged { "" } else { "NOT CONVERGED" }.to_owned();
    let columns = vec![
        Column::numbers("lambda", 5, models.iter().map(|model| model.lambda)),
        Column::right("terms", models.iter().map(|model| model.terms.len().to_string())),
        Column::right("explained", models.iter().map(|model| percent(model.deviance_explained, 1))),
        Column::right("gap", models.iter().map(|model| format!("{:.0e}", model.gap).replace("0e0", "0"))),
        Column::left("", models.iter().map(flag)),
        Column::left("enters (+) or leaves (-)", (0..models.len()).map(changes)),
    ];
    let tolerance = number(options.tol, 3);
    let certificate = match models.iter().filter(|model| !model.converged).count() {
        0 => format!("Certified optimal: every duality gap is within the tolerance of {tolerance}."),
        count => format!("NOT CONVERGED: the gap is above the tolerance of {tolerance} at {count} of these lambdas."),
    };
    let event = encoder.classes().map(|[_, event]| event.clone());
    let title = title(encoder.target(), encoder.log_target(), event, options, report.rows, encoder.term_count());
    [title, render(columns), paragraph(&certificate)].join("\n")
}

/// The terms of one model that another lacks. The largest come first, as between two lambdas they entered first.
fn only_in(terms: &[(usize, f64)], other: &[(usize, f64)], scales: &[f64]) -> Vec<usize> {
    let mut only = terms.to_vec();
    only.retain(|term| other.binary_search_by_key(&term.0, |other| other.0).is_err());
    let effect = |&(term, coefficient): &(usize, f64)| (coefficient * scales[term]).abs();
    only.sort_by(|a, b| effect(b).total_cmp(&effect(a)));
    only.into_iter().map(|(term, _)| term).collect()
}
