//! How lambda was chosen, and how well the model predicts.

use riata::{Choice, Criterion, CrossValidation, Family, Metric, Select};
use riata_analysis::{Candidate, FitReport};

use super::plot::plot;
use super::table::{Column, render};
use super::text::{number, paragraph, percent};

pub fn section(report: &FitReport) -> String {
    match (&report.fit.choice, &report.candidates) {
        (Choice::CrossValidation(cv), Some(candidates)) => cross_validation(report, cv, candidates),
        (Choice::Criterion(found), _) => criterion(report, found),
        _ => {
            let (lambda, lambda_max) = (report.model.core.lambda, report.fit.path().lambda_max);
            let empty = match lambda_max.is_finite() && lambda_max > 0.0 {
                true => format!(" (no penalised term is left from {} on)", number(lambda_max, 6)),
                false => String::new(),
            };
            paragraph(&format!("Lambda is {}, as given{empty}.", number(lambda, 6))) + &in_sample(report)
        }
    }
}

fn in_sample(report: &FitReport) -> String {
    let model = &report.model.core;
    let explained = percent(model.deviance_explained, 1);
    paragraph(&match model.family {
        Family::Gaussian => {
            format!("On its own rows, none held out: R² {explained}, RMSE {}.", number(model.deviance.sqrt(), 4))
        }
        _ => format!("On its own rows, none held out, it explains {explained} of the deviance."),
    })
}

fn criterion(report: &FitReport, found: &Criterion) -> String {
    let (name, lambdas) = (report.options.select.to_string().to_uppercase(), found.path.lambdas());
    let curve = plot(&name, &lambdas, &found.values, &[(found.index, "best")]);
    let choice = format!("Lambda is {}, where {name} is least.\n", number(lambdas[found.index], 4));
    choice + &in_sample(report) + &curve
}

fn cross_validation(report: &FitReport, cv: &CrossValidation, candidates: &[Candidate; 2]) -> String {
    let is_gaussian = report.options.family == Family::Gaussian;
    // Each loss as people quote it.
    let (metric, quoted): (&str, fn(f64) -> f64) = match cv.metric {
        Metric::Deviance if is_gaussian => ("RMSE", f64::sqrt),
        Metric::Deviance => ("deviance", |loss| loss),
        Metric::Mae => ("MAE", |loss| loss),
        Metric::Auc => ("AUC", |loss| 1.0 - loss),
        Metric::Error => ("error rate", |loss| loss),
    };
    let measure = |of: Metric, get: fn(&Candidate) -> Option<f64>| {
        candidates.iter().map(get).chain((of == cv.metric).then(|| Some(quoted(cv.null_loss))))
    };
    let chosen = usize::from(report.options.select == Select::Min);
    let rule = |at: usize| ["1se", "min"][at].to_owned() + if at == chosen { " (chosen)" } else { "" };
    let baseline = match (report.options.fit_intercept, report.model.core.needs_offset, report.options.family) {
        (false, true, _) => "the offset alone",
        (false, false, _) => "the empty model",
        (true, true, _) | (true, _, Family::Binomial) => "the base rate",
        (true, false, _) => "the mean",
    };
    let decimals = |value: Option<f64>| value.map(|value| format!("{value:.3}")).unwrap_or_default();
    let share = |value: Option<f64>| value.map(|value| percent(value, 1)).unwrap_or_default();
    let gain = match cv.metric {
        Metric::Deviance if is_gaussian => "R²",
        Metric::Deviance => "explained",
        _ => "gain",
    };
    let columns = vec![
        Column::left("", [rule(0), rule(1), baseline.to_owned()]),
        Column::numbers("lambda", 4, candidates.iter().map(|candidate| candidate.lambda)),
        Column::right("terms", candidates.iter().map(|candidate| candidate.terms.to_string())),
        match is_gaussian {
            true => Column::numbers("RMSE", 4, measure(Metric::Deviance, |candidate| Some(candidate.deviance.sqrt()))),
            false => Column::numbers("deviance", 4, measure(Metric::Deviance, |candidate| Some(candidate.deviance))),
        },
        Column::numbers(
            "MAE",
            4,
            measure(Metric::Mae, |candidate| Some(candidate.loss)).filter(|_| cv.metric == Metric::Mae),
        ),
        Column::right("AUC", measure(Metric::Auc, |candidate| candidate.auc).map(decimals)),
        Column::right("error rate", measure(Metric::Error, |candidate| candidate.error_rate).map(share)),
        Column::right(gain, candidates.iter().map(|c| share(c.improvement))),
    ];

    let loss = match cv.metric {
        Metric::Deviance if is_gaussian => "squared error",
        Metric::Deviance => "deviance",
        Metric::Mae => "absolute error",
        Metric::Auc => "misranking (1 - AUC)",
        Metric::Error => "misclassification",
    };
    // The folds of an empty model can keep a term, and gain a little by it.
    let verdict = match candidates[chosen].improvement.filter(|&gain| gain >= 0.005 && candidates[chosen].terms > 0) {
        Some(gain) => format!("{} less {loss} than {baseline}", percent(gain, 0)),
        None => format!("no better than {baseline}"),
    };
    let curve: Vec<f64> = cv.mean_loss.iter().copied().map(quoted).collect();
    let marks = [(cv.index_1se, "1se"), (cv.index_min, "min")];
    let mut text = paragraph(&format!("On held-out rows ({} folds): {verdict}.", cv.fold_losses.len()));
    text += &render(columns);
    if cv.mixes.len() > 1 {
        let mix = |&(l1_ratio, loss): &(f64, f64)| format!("{} at {}", number(quoted(loss), 4), number(l1_ratio, 3));
        text +=
            &paragraph(&format!("Best {metric} by l1 ratio: {}.", Vec::from_iter(cv.mixes.iter().map(mix)).join(", ")));
    }
    text + &plot(metric, &cv.path.lambdas(), &curve, &marks)
}
