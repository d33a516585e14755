//! The lasso, the elastic net and ridge on the same lambdas.

use riata::{Model, Options, Result};
use serde::Serialize;

use crate::number::Series;
use crate::runner::{Runner, Stage};
use crate::stops::coefficient;

/// The elastic net that is shown, unless the user's own model is one.
const EVEN_MIX: f64 = 0.5;
/// Ridge keeps every column, so a very wide path is solved in stretches of at most this many coefficients.
const STRETCH_COEFFICIENTS: usize = 20_000_000;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Panel {
    l1_ratio: f64,
    /// The number of terms at each stop; none where the fit failed or did not converge.
    kept: Vec<Option<usize>>,
    /// For each term that has a line, its coefficient times its column's standard deviation.
    effects: Vec<Series>,
}

/// The terms that have a line, and what puts them on one axis.
pub(crate) struct Lines<'a> {
    pub columns: &'a [usize],
    pub scales: &'a [f64],
}

/// The three panels. `own` is the path that `options` give.
pub(crate) fn compare(runner: &mut Runner, options: &Options, own: &[Model], lines: &Lines) -> Result<Vec<Panel>> {
    let mixed = if options.l1_ratio > 0.0 && options.l1_ratio < 1.0 { options.l1_ratio } else { EVEN_MIX };
    let lambdas: Vec<f64> = own.iter().map(|model| model.lambda).collect();
    let mut panels = Vec::new();
    for (name, l1_ratio) in [("the lasso", 1.0), ("the elastic net", mixed), ("ridge", 0.0)] {
        let mut points: Vec<Option<Point>> = Vec::new();
        if l1_ratio == options.l1_ratio {
            points.extend(own.iter().map(|model| lines.point(model)));
        }
        let mut last = None;
        for stretch in stretches(&lambdas[points.len()..], lines.scales.len()) {
            let options = Options { l1_ratio, lambdas: Some(stretch.to_vec()), ..options.clone() };
            let path = runner.run(Stage::Paths, &options)?.start_from(last.as_ref()).path();
            let Some(mut path) = runner.optional(&format!("Part of the path of {name}"), path)? else { break };
            points.extend(path.models.iter().map(|model| lines.point(model)));
            last = path.models.pop();
        }
        points.resize_with(lambdas.len(), || None);
        let line =
            |at: usize| points.iter().map(|point| point.as_ref().map_or(0.0, |point| point.effects[at])).collect();
        panels.push(Panel {
            l1_ratio,
            kept: points.iter().map(|point| point.as_ref().map(|point| point.kept)).collect(),
            effects: (0..lines.columns.len()).map(line).collect(),
        });
    }
    Ok(panels)
}

/// A lambda of zero stands alone: it may have no solution, and it changes how the solver goes about the rest.
fn stretches(lambdas: &[f64], columns: usize) -> impl Iterator<Item = &[f64]> {
    let length = (STRETCH_COEFFICIENTS / columns).max(1);
    lambdas.chunk_by(|_, &next| next > 0.0).flat_map(move |part| part.chunks(length))
}

struct Point {
    kept: usize,
    effects: Vec<f64>,
}

impl Lines<'_> {
    fn point(&self, model: &Model) -> Option<Point> {
        let effects = self.columns.iter().map(|&column| coefficient(model, column) * self.scales[column]);
        model.converged.then(|| Point { kept: model.terms.len(), effects: effects.collect() })
    }
}
