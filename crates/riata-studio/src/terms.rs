//! All that the page knows of each term that it shows.

use riata::{Explanation, Model, Options, Result, Stability};
use serde::Serialize;

use crate::number::{Series, round};
use crate::runner::{Runner, Stage};
use crate::stops::coefficient;

const MAX_STAND_INS: usize = 3;
const MAX_NAME_CHARACTERS: usize = 120;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Term {
    name: String,
    scale: f64,
    /// An infinite bound is written as null.
    bounds: [f64; 2],
    coefficient: Series,
    /// The coefficient before it is refitted, where it is.
    shrunk: Option<Series>,
    least_squares: Series,
    threshold: Series,
    shrinkage: Series,
    /// What ridge at the same lambda would make of the same least-squares value, and by which factor.
    ridge: Series,
    ridge_shrinkage: Series,
    frequency: Option<f64>,
    group: Option<Group>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Group {
    frequency: f64,
    size: usize,
    stand_ins: Vec<StandIn>,
}

#[derive(Serialize)]
struct StandIn {
    name: String,
    /// Its position among the terms of the page, if it is one.
    term: Option<usize>,
    correlation: f64,
    replaces: f64,
}

pub(crate) struct Sources<'a> {
    pub columns: &'a [usize],
    pub scales: &'a [f64],
    pub models: &'a [Model],
    /// The same models before any refit.
    pub shrunk: &'a [Model],
    pub stability: Option<&'a Stability>,
}

pub(crate) fn describe(runner: &mut Runner, options: &Options, sources: &Sources) -> Result<Vec<Term>> {
    let Sources { columns, scales, models, shrunk, stability } = *sources;
    let own = runner.run(Stage::Thresholds, options)?.explain(shrunk, columns)?;
    let as_ridge = Options { l1_ratio: 0.0, ..options.clone() };
    let ridge = runner.run(Stage::Thresholds, &as_ridge)?.explain(shrunk, columns)?;
    let (names, refitted) = (runner.studio.names, runner.studio.options.relax);

    let term = |(at, &column): (usize, &usize)| {
        let along = |models: &[Model]| models.iter().map(|model| coefficient(model, column)).collect();
        let pick = |all: &[Vec<Explanation>], part: fn(&Explanation) -> f64| -> Series {
            all.iter().map(|at_stop| part(&at_stop[at])).collect()
        };
        Term {
            name: shorten(&names[column]),
            scale: round(scales[column]),
            bounds: [&options.lower, &options.upper].map(|bounds| *bounds.get(column).unwrap_or(&bounds[0])),
            coefficient: along(models),
            shrunk: refitted.then(|| along(shrunk)),
            least_squares: pick(&own, |why| why.least_squares),
            threshold: pick(&own, |why| why.threshold),
            shrinkage: pick(&own, |why| why.shrinkage),
            ridge: pick(&ridge, |why| why.result),
            ridge_shrinkage: pick(&ridge, |why| why.shrinkage),
            frequency: stability.map(|stability| stability.frequency[column]),
            group: stability.and_then(|stability| group(stability, column, columns, names)),
        }
    };
    Ok(columns.iter().enumerate().map(term).collect())
}

fn group(stability: &Stability, column: usize, shown: &[usize], names: &[String]) -> Option<Group> {
    let group = stability.stand_ins.iter().find(|group| group.column == column)?;
    let stand_in = |other: &riata::StandIn| StandIn {
        name: shorten(&names[other.column]),
        term: shown.iter().position(|&column| column == other.column),
        correlation: round(other.correlation),
        replaces: other.replaces,
    };
    let stand_ins = group.others.iter().take(MAX_STAND_INS).map(stand_in).collect();
    Some(Group { frequency: group.group_frequency, size: group.others.len(), stand_ins })
}

/// Cuts the middle out of a very long name, as levels of one column differ at the end.
pub(crate) fn shorten(name: &str) -> String {
    let (characters, half): (Vec<char>, _) = (name.chars().collect(), MAX_NAME_CHARACTERS / 2);
    if characters.len() <= MAX_NAME_CHARACTERS {
        return name.to_owned();
    }
    characters[..half].iter().chain(&['…']).chain(&characters[characters.len() - half..]).collect()
}
