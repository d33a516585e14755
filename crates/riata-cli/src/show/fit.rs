//! The report on one model.

use riata::{Convention, Family};
use riata_analysis::{FitReport, KeptTerm, Model};
use riata_table::counted;

use super::table::{Column, render};
use super::text::{label, number, paragraph, percent};
use super::{choice, explain, stability, title};

/// What fits on one screen with the rest.
const TERMS_SHOWN: usize = 12;
const BAR_WIDTH: f64 = 10.0;

pub fn fit(report: &FitReport, all: bool) -> String {
    let model = &report.model;
    let event = model.classes.as_ref().map(|[_, event]| event.to_string());
    let target = model.target().unwrap_or_default();
    let sections = [
        Some(title(target, model.log_target, event, &report.options, model.rows, model.core.columns)),
        Some(choice::section(report)),
        Some(terms(report, all)),
        report.stability.as_ref().map(|found| stability::section(report, found, all)),
        report.explanations.as_ref().map(|explanations| explain::section(report, explanations)),
        Some(certificate(report)),
    ];
    sections.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

fn terms(report: &FitReport, all: bool) -> String {
    let (model, kept) = (&report.model, report.kept());
    // A line that says what is hidden takes the room of a term.
    let shown = if all || kept.len() <= TERMS_SHOWN + 1 { &kept[..] } else { &kept[..TERMS_SHOWN] };
    let bar = |term: &KeptTerm| {
        let halves = (2.0 * BAR_WIDTH * (term.effect / kept[0].effect).abs()).round().max(1.0) as usize;
        "━".repeat(halves / 2) + &"╸".repeat(halves % 2)
    };
    let intercept = report.options.fit_intercept.then_some(model.core.intercept);
    let names = shown.iter().map(|term| label(&model.term_name(term.index)));
    let mut columns = vec![
        Column::left("term", names.chain(intercept.map(|_| "(intercept)".to_owned()))),
        Column::numbers("coefficient", 5, shown.iter().map(|term| term.coefficient).chain(intercept)),
    ];
    columns.extend(multipliers(model, shown));
    if let Some(stability) = &report.stability {
        columns.push(Column::right("selected", shown.iter().map(|term| percent(stability.frequency[term.index], 0))));
    }
    columns.push(Column::numbers("per SD", 3, shown.iter().map(|term| term.effect)));
    columns.push(Column::left("", shown.iter().map(bar)));

    let dropped = model.core.columns - kept.len();
    let mut text = format!("Kept {} and dropped {dropped}", counted(kept.len() as u64, "term"));
    text += if kept.len() > 1 { ". Largest effect per standard deviation (SD) first:\n" } else { ":\n" };
    text +=
        &if kept.is_empty() && intercept.is_none() { "  every coefficient is 0\n".to_owned() } else { render(columns) };
    if shown.len() < kept.len() {
        text += &format!("  ... and {} smaller terms (--all lists them)\n", kept.len() - shown.len());
    }
    text
}

/// Where coefficients are on a log scale, what one unit of each term does on the scale that people think in.
fn multipliers(model: &Model, terms: &[KeptTerm]) -> Option<Column> {
    let ratios = |header| Column::numbers(header, 5, terms.iter().map(|term| term.coefficient.exp()));
    let change = |term: &KeptTerm| {
        format!("{}{}%", if term.coefficient > 0.0 { "+" } else { "" }, number(100.0 * term.coefficient.exp_m1(), 3))
    };
    match model.core.family {
        Family::Gaussian => model.log_target.then(|| Column::right("per unit", terms.iter().map(change))),
        Family::Binomial => Some(ratios("odds ratio")),
        Family::Poisson => Some(ratios("rate ratio")),
    }
}

fn certificate(report: &FitReport) -> String {
    let (gap, tol) = (report.model.core.gap, report.options.tol);
    let measure = if report.model.core.lambda == 0.0 { "optimality residual" } else { "duality gap" };
    let found = format!("{measure} {}", number(gap, 2));
    let tolerance = format!("the tolerance of {}", number(tol, 3));
    let convention = match report.options.convention {
        Convention::HalfMse => String::new(),
        other => format!(" Lambdas are in the {other} convention."),
    };
    paragraph(&match (report.converged(), report.fit.model.converged) {
        (true, _) => format!("Certified optimal: {found}, within {tolerance}.{convention}"),
        (false, false) => format!("NOT CONVERGED: {found}, above {tolerance}. Do not use this model."),
        (false, true) => format!("NOT CONVERGED: some fits behind this report are above {tolerance}. Do not use it."),
    })
}
